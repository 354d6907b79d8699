package snowflake

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/snowmend/snowmend/internal/testing/engine"
	"github.com/snowmend/snowmend/schema/table"
	"github.com/snowmend/snowmend/warehouse"
)

const rowsPerInsert = 500

func (e *testEngine) CreateTable(ctx context.Context, table *table.Table) error {
	columns := make([]string, len(table.Columns))
	for i, column := range table.Columns {
		columns[i] = e.dialect.QuoteIdentifier(strings.ToUpper(column.Name)) + " " + e.dialect.TypeName(column.Type)
		if column.NotNull {
			columns[i] += " NOT NULL"
		}
	}
	return e.execStatement(ctx, fmt.Sprintf("CREATE TABLE %s (%s) COMMENT = %s",
		e.dialect.QuoteTable(table.Name), strings.Join(columns, ", "), e.dialect.QuoteText(table.Comment)))
}

// Load binds the rows as one JSON array, and casts each member to its column's type.
func (e *testEngine) Load(ctx context.Context, name table.Name, rows []engine.Row) error {
	return e.withSession(ctx, func(session warehouse.Warehouse) error {
		table, err := session.ReadTable(ctx, name)
		if err != nil {
			return err
		}
		for batch := range slices.Chunk(rows, rowsPerInsert) {
			insert, err := e.buildInsert(table, batch)
			if err == nil {
				err = session.RunStatement(ctx, insert)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

func (e *testEngine) buildInsert(definition *table.Table, rows []engine.Row) (warehouse.Statement, error) {
	var keys, names, values []string
	for _, row := range rows {
		for key := range row {
			if slices.Contains(keys, key) {
				continue
			}
			column := definition.FindColumn(key)
			if column == nil {
				return warehouse.Statement{}, fmt.Errorf("%s has no column %s", definition.Name, key)
			}
			value := "STRIP_NULL_VALUE(GET(value, " + e.dialect.QuoteText(key) + "))"
			if kind := column.Type.Kind; kind == table.Timestamp || kind == table.ZonedTimestamp || kind == table.Date {
				value += "::VARCHAR"
			}
			keys, names = append(keys, key), append(names, e.dialect.QuoteIdentifier(column.Name))
			values = append(values, value+"::"+e.dialect.TypeName(column.Type))
		}
	}
	encoded, err := json.Marshal(rows)
	return warehouse.Statement{
		SQL: fmt.Sprintf("INSERT INTO %s (%s) SELECT %s FROM TABLE(FLATTEN(INPUT => PARSE_JSON(:batch)))",
			e.dialect.QuoteTable(definition.Name), strings.Join(names, ", "), strings.Join(values, ", ")),
		Params: map[string]string{"batch": string(encoded)},
	}, err
}

func (e *testEngine) ReadRows(ctx context.Context, name table.Name) (rows []engine.Row, err error) {
	err = e.withSession(ctx, func(session warehouse.Warehouse) error {
		table, err := session.ReadTable(ctx, name)
		if err != nil {
			return err
		}
		return session.RunQuery(ctx, warehouse.Statement{SQL: "SELECT * FROM " + e.dialect.QuoteTable(table.Name)}, func(stored warehouse.Row) error {
			row := engine.Row{}
			for i, column := range table.Columns {
				if !stored[i].Valid {
					continue
				}
				if row[strings.ToLower(column.Name)], err = parseValue(stored[i].String, column.Type.Kind); err != nil {
					return fmt.Errorf("%s: %w", column.Name, err)
				}
			}
			rows = append(rows, row)
			return nil
		})
	})
	return rows, err
}

// parseValue reads database/sql's text for a value.
func parseValue(text string, kind table.Kind) (any, error) {
	switch kind {
	case table.Bool:
		return text == "true" || text == "1", nil
	case table.Int32, table.Int64, table.Double, table.Decimal:
		return json.Number(text), nil
	case table.Date:
		return text[:len(time.DateOnly)], nil
	case table.Timestamp, table.ZonedTimestamp:
		timestamp, err := time.Parse(time.RFC3339, text)
		return timestamp.UTC().Format(time.RFC3339Nano), err
	case table.JSON, table.JSONObject, table.JSONArray:
		if !json.Valid([]byte(text)) { // as when an array holds undefined, which no loader writes
			return nil, fmt.Errorf("not JSON: %s", text)
		}
		return json.RawMessage(text), nil
	}
	return text, nil
}
