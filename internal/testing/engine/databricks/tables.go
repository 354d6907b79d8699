package databricks

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/snowmend/snowmend/internal/testing/engine"
	"github.com/snowmend/snowmend/schema/table"
	"github.com/snowmend/snowmend/warehouse"
)

// CreateTable makes a Delta table as the Lake Loader does. Only the local engine takes PipelineOwned to mean a streaming table.
func (e *testEngine) CreateTable(ctx context.Context, table *table.Table) error {
	var columns []string
	for _, column := range table.Columns {
		definition := e.dialect.QuoteIdentifier(column.Name) + " " + e.renderColumnType(column)
		if column.NotNull {
			definition += " NOT NULL"
		}
		if column.Generated {
			definition += " GENERATED ALWAYS AS (CAST(load_tstamp AS DATE))"
		}
		columns = append(columns, definition)
	}
	sql := fmt.Sprintf("CREATE TABLE %s (%s) COMMENT %s", e.dialect.QuoteTable(table.Name), strings.Join(columns, ", "), e.dialect.QuoteText(table.Comment))
	if by := table.FindColumn(table.Partition.Column); by != nil {
		sql += " PARTITIONED BY (" + e.dialect.QuoteIdentifier(by.Name) + ")"
	}
	if table.PipelineOwned {
		sql += " TBLPROPERTIES ('pipelines.pipelineId' = 'test')"
	}
	return e.inSession(ctx, func(session warehouse.Warehouse) error {
		return session.RunStatement(ctx, warehouse.Statement{SQL: sql})
	})
}

// renderColumnType keeps nested NOT NULL constraints where Delta supports them: in a NOT NULL struct, outside arrays.
// The loaders' struct columns are nullable, and so have none.
func (e *testEngine) renderColumnType(column table.Field) string {
	if column.Type.Kind != table.Struct || !column.NotNull {
		return e.dialect.TypeName(jsonAsText(column.Type))
	}
	fields := make([]string, len(column.Type.Fields))
	for i, field := range column.Type.Fields {
		if fields[i] = e.dialect.QuoteIdentifier(field.Name) + ": " + e.renderColumnType(field); field.NotNull {
			fields[i] += " NOT NULL"
		}
	}
	return "STRUCT<" + strings.Join(fields, ", ") + ">"
}

// jsonAsText returns the type in which the loaders store t.
func jsonAsText(t table.Type) table.Type {
	switch t.Kind {
	case table.JSON, table.JSONObject, table.JSONArray:
		return table.Type{Kind: table.String}
	case table.Array:
		t.Element = new(jsonAsText(*t.Element))
	case table.Struct:
		fields := make([]table.Field, len(t.Fields))
		for i, field := range t.Fields {
			fields[i] = table.Field{Name: field.Name, Type: jsonAsText(field.Type)}
		}
		t.Fields = fields
	}
	return t
}

func (e *testEngine) Load(ctx context.Context, name table.Name, rows []engine.Row) error {
	return e.inSession(ctx, func(session warehouse.Warehouse) error {
		definition, err := session.ReadTable(ctx, name)
		if err != nil {
			return err
		}
		record := table.Type{Kind: table.Struct}
		var columns []string
		for _, column := range definition.Columns {
			if !column.Generated {
				record.Fields = append(record.Fields, column)
				columns = append(columns, e.dialect.QuoteIdentifier(column.Name))
			}
		}
		stored := make([]any, len(rows))
		for i, row := range rows {
			stored[i] = toStored(row, record)
		}
		document, err := json.Marshal(stored)
		if err != nil {
			return err
		}
		return session.RunStatement(ctx, warehouse.Statement{SQL: fmt.Sprintf("INSERT INTO %s (%s) SELECT inline(from_json(%s, %s, map('mode', 'FAILFAST')))",
			e.dialect.QuoteTable(name), strings.Join(columns, ", "), e.dialect.QuoteText(string(document)),
			e.dialect.QuoteText(e.dialect.TypeName(table.Type{Kind: table.Array, Element: &record})))})
	})
}

// toStored renames a value's fields to the catalog's names, and encodes values of string columns as JSON text.
func toStored(value any, t table.Type) any {
	switch value := value.(type) {
	case json.RawMessage:
		if t.Kind == table.String && value != nil {
			return string(value)
		}
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = toStored(item, *t.Element)
		}
		return items
	case map[string]any:
		fields := map[string]any{}
		for _, field := range t.Fields {
			if member := value[strings.ToLower(field.Name)]; member != nil {
				fields[field.Name] = toStored(member, field.Type)
			}
		}
		return fields
	}
	return value
}

func (e *testEngine) ReadRows(ctx context.Context, name table.Name) (rows []engine.Row, err error) {
	err = e.inSession(ctx, func(session warehouse.Warehouse) error {
		definition, err := session.ReadTable(ctx, name)
		if err != nil {
			return err
		}
		query := `SELECT to_json(struct(*), map('timestampFormat', 'yyyy-MM-dd\'T\'HH:mm:ss.SSSSSSXXX')) FROM ` + e.dialect.QuoteTable(name)
		return session.RunQuery(ctx, warehouse.Statement{SQL: query}, func(result warehouse.Row) error {
			row, err := fromStored(json.RawMessage(result[0].String), table.Type{Kind: table.Struct, Fields: definition.Columns})
			if err == nil {
				rows = append(rows, row.(engine.Row))
			}
			return err
		})
	})
	return rows, err
}

func fromStored(text json.RawMessage, t table.Type) (value any, err error) {
	if text == nil || string(text) == "null" {
		return nil, nil
	}
	switch t.Kind {
	case table.Struct:
		var members map[string]json.RawMessage
		err, fields := json.Unmarshal(text, &members), map[string]any{}
		for _, field := range t.Fields {
			if member := members[field.Name]; member != nil && err == nil {
				fields[strings.ToLower(field.Name)], err = fromStored(member, field.Type)
			}
		}
		return fields, err
	case table.Array:
		var texts []json.RawMessage
		err := json.Unmarshal(text, &texts)
		items := make([]any, len(texts))
		for i := 0; i < len(texts) && err == nil; i++ {
			items[i], err = fromStored(texts[i], *t.Element)
		}
		return items, err
	case table.JSON:
		return text, nil
	case table.Int32, table.Int64, table.Double, table.Decimal:
		return json.Number(text), nil
	case table.Timestamp:
		var instant time.Time
		err := json.Unmarshal(text, &instant)
		return instant.UTC().Format(time.RFC3339Nano), err
	}
	err = json.Unmarshal(text, &value)
	return value, err
}
