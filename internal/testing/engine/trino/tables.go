package trino

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/snowmend/snowmend/internal/testing/engine"
	"github.com/snowmend/snowmend/schema/table"
	"github.com/snowmend/snowmend/warehouse"
)

// CreateTable partitions an events table as the Lake Loader does. Trino cannot declare a nested NOT NULL.
func (e *Engine) CreateTable(ctx context.Context, definition *table.Table) error {
	var columns []string
	for _, column := range definition.Columns {
		text := e.dialect.QuoteIdentifier(column.Name) + " " + e.dialect.TypeName(column.Type)
		if column.NotNull {
			text += " NOT NULL"
		}
		columns = append(columns, text)
	}
	columns[0] += " COMMENT " + e.dialect.QuoteText(definition.Comment)
	sql := fmt.Sprintf("CREATE TABLE %s (%s)", e.dialect.QuoteTable(definition.Name), strings.Join(columns, ", "))
	if definition.FindColumn("load_tstamp") != nil && definition.FindColumn("event_name") != nil {
		sql += " WITH (partitioning = ARRAY['day(load_tstamp)', 'event_name'])"
	}
	return e.RunSQL(ctx, sql)
}

func (e *Engine) readColumns(ctx context.Context, name table.Name) ([]table.Field, error) {
	definition, err := e.catalog.ReadColumns(ctx, name.WithName(strings.ToLower(name.Name)))
	if err != nil {
		return nil, err
	}
	return definition.Columns, nil
}

// Load implements engine.Engine.
func (e *Engine) Load(ctx context.Context, name table.Name, rows []engine.Row) error {
	columns, err := e.readColumns(ctx, name)
	if err != nil {
		return err
	}
	output, err := os.CreateTemp("", "snowmend-rows-")
	if err != nil {
		return err
	}
	defer os.Remove(output.Name())
	file := warehouse.RowFile{Path: output.Name(), RowCount: int64(len(rows)), Table: name}
	for _, column := range columns {
		for _, row := range rows {
			if row[column.Name] != nil {
				file.Columns = append(file.Columns, column)
				break
			}
		}
	}
	if len(file.Columns) == 0 {
		file.Columns = columns[:1]
	}
	encoder := json.NewEncoder(output)
	for _, row := range rows {
		err = errors.Join(err, encoder.Encode(encodeValue(row, table.Type{Kind: table.Struct, Fields: file.Columns})))
	}
	if err := errors.Join(err, output.Close()); err != nil {
		return err
	}
	return e.catalog.LoadRows(ctx, file)
}

// encodeValue converts a value of an engine.Row to that of a warehouse.RowFile.
func encodeValue(value any, t table.Type) any {
	switch value := value.(type) {
	case json.RawMessage:
		if value != nil {
			return string(value)
		}
	case json.Number:
		return string(value)
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = encodeValue(item, *t.Element)
		}
		return items
	case map[string]any:
		members := map[string]any{}
		for _, field := range t.Fields {
			if key := strings.ToLower(field.Name); value[key] != nil {
				members[key] = encodeValue(value[key], field.Type)
			}
		}
		return members
	}
	return value
}

// ReadRows implements engine.Engine.
func (e *Engine) ReadRows(ctx context.Context, name table.Name) (rows []engine.Row, err error) {
	columns, err := e.readColumns(ctx, name)
	if err != nil {
		return nil, err
	}
	// A scalar is selected unconverted, since compiling a cast for each column would take most of the time.
	selected := make([]string, len(columns))
	for i, column := range columns {
		if selected[i] = e.dialect.QuoteIdentifier(column.Name); isNested(column.Type) {
			selected[i] = fmt.Sprintf("json_format(CAST(CAST(%s AS %s) AS JSON))", selected[i], renderTextType(column.Type))
		} else if column.Type.Kind == table.Date {
			selected[i] = "CAST(" + selected[i] + " AS VARCHAR)"
		}
	}
	query := warehouse.Statement{SQL: "SELECT " + strings.Join(selected, ", ") + " FROM " + e.dialect.QuoteTable(name), ReadsNoData: true}
	err = e.session.RunQuery(ctx, query, func(cells warehouse.Row) error {
		row := engine.Row{}
		for i, column := range columns {
			if !cells[i].Valid {
				continue
			}
			var value any = cells[i].String
			if isNested(column.Type) {
				if err := json.Unmarshal([]byte(cells[i].String), &value); err != nil {
					return err
				}
			}
			row[column.Name] = decodeValue(value, column.Type)
		}
		rows = append(rows, row)
		return nil
	})
	return rows, err
}

func isNested(t table.Type) bool { return t.Kind == table.Array || t.Kind == table.Struct }

// renderTextType is t with VARCHAR for each scalar, and fields named by their index.
func renderTextType(t table.Type) string {
	switch t.Kind {
	case table.Array:
		return "ARRAY(" + renderTextType(*t.Element) + ")"
	case table.Struct:
		fields := make([]string, len(t.Fields))
		for i, field := range t.Fields {
			fields[i] = fmt.Sprintf("f%d %s", i, renderTextType(field.Type))
		}
		return "ROW(" + strings.Join(fields, ", ") + ")"
	}
	return "VARCHAR"
}

// decodeValue converts a value of renderTextType(t) to that of an engine.Row.
func decodeValue(value any, t table.Type) any {
	switch value := value.(type) {
	case []any:
		for i := range value {
			value[i] = decodeValue(value[i], *t.Element)
		}
	case map[string]any:
		members := map[string]any{}
		for i, field := range t.Fields {
			if member := value[fmt.Sprint("f", i)]; member != nil {
				members[strings.ToLower(field.Name)] = decodeValue(member, field.Type)
			}
		}
		return members
	case string:
		switch t.Kind {
		case table.Bool:
			return value == "true"
		case table.Int32, table.Int64, table.Double, table.Decimal:
			return json.Number(value)
		case table.Timestamp:
			for _, layout := range []string{time.RFC3339Nano, "2006-01-02 15:04:05.999999 UTC", "2006-01-02 15:04:05.999999"} {
				if instant, err := time.Parse(layout, value); err == nil {
					return instant.UTC().Format(time.RFC3339Nano)
				}
			}
		}
	}
	return value
}
