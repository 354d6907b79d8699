// Package ducktable creates, loads and reads DuckDB tables as a loader would. Rows have the format that engine.Row describes.
package ducktable

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/snowmend/snowmend/generate/store"
	"github.com/snowmend/snowmend/schema/table"
	"github.com/snowmend/snowmend/templates"
	"github.com/snowmend/snowmend/warehouse"
)

// Tables works through one DuckDB session.
type Tables struct {
	session warehouse.Warehouse
	dialect *templates.Dialect
}

// NewTables wraps a DuckDB session.
func NewTables(session warehouse.Warehouse) (*Tables, error) {
	dialect, err := templates.LoadDialect(session.GetDialectName())
	return &Tables{session, dialect}, err
}

// CreateSchema makes the table's schema if it is missing.
func (t *Tables) CreateSchema(ctx context.Context, table table.Name) error {
	name := t.dialect.QuoteIdentifier(table.Schema)
	if table.Catalog != "" {
		name = t.dialect.QuoteIdentifier(table.Catalog) + "." + name
	}
	return t.runSQL(ctx, "CREATE SCHEMA IF NOT EXISTS "+name)
}

// ConvertToLakeTable returns definition as the Lake Loader would create it, with JSON stored as text.
func ConvertToLakeTable(definition *table.Table) *table.Table {
	loaded := *definition
	loaded.Columns = store.JSONAsText(table.Type{Kind: table.Struct, Fields: definition.Columns}).Fields
	return &loaded
}

// CreateTable makes a table in a schema that exists.
func (t *Tables) CreateTable(ctx context.Context, table *table.Table) error {
	columns := make([]string, len(table.Columns))
	for i, column := range table.Columns {
		columns[i] = t.dialect.QuoteIdentifier(column.Name) + " " + t.dialect.TypeName(column.Type)
		if column.NotNull {
			columns[i] += " NOT NULL"
		}
	}
	return t.runSQL(ctx, fmt.Sprintf("CREATE TABLE %s (%s)", t.dialect.QuoteTable(table.Name), strings.Join(columns, ", ")))
}

// Load appends rows. Every value is sent as text, so that no number is converted to a double.
func (t *Tables) Load(ctx context.Context, name table.Name, rows []map[string]any) (err error) {
	table, err := t.session.ReadTable(ctx, name)
	if err != nil || len(rows) == 0 {
		return err
	}
	file, err := os.CreateTemp("", "snowmend-rows-*.json")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close(), os.Remove(file.Name())) }()

	buffer := bufio.NewWriter(file)
	encoder := json.NewEncoder(buffer)
	usedColumns := map[string]bool{}
	for _, row := range rows {
		for column := range row {
			usedColumns[column] = true
		}
		if err := encoder.Encode(convertToText(row)); err != nil {
			return err
		}
	}
	if err := buffer.Flush(); err != nil {
		return err
	}

	var columns []string
	for key := range usedColumns {
		column := table.FindColumn(key)
		if column == nil {
			return fmt.Errorf("%s has no column %s", name, key)
		}
		columns = append(columns, t.dialect.QuoteText(key)+": "+t.dialect.QuoteText(t.dialect.TypeName(warehouse.ToTextType(column.Type))))
	}
	return t.runSQL(ctx, fmt.Sprintf("INSERT INTO %s BY NAME FROM read_json(%s, format = 'newline_delimited', columns = {%s})",
		t.dialect.QuoteTable(table.Name), t.dialect.QuoteText(file.Name()), strings.Join(columns, ", ")))
}

// ReadRows reads a whole table. SQL NULLs are absent keys.
func (t *Tables) ReadRows(ctx context.Context, name table.Name) ([]map[string]any, error) {
	table, err := t.session.ReadTable(ctx, name)
	if err != nil {
		return nil, err
	}
	cells := make([]string, len(table.Columns))
	for i, column := range table.Columns {
		cells[i] = fmt.Sprintf("to_json(%s::%s)::VARCHAR", t.dialect.QuoteIdentifier(column.Name), t.dialect.TypeName(warehouse.ToTextType(column.Type)))
	}
	query := fmt.Sprintf("SELECT %s FROM %s", strings.Join(cells, ", "), t.dialect.QuoteTable(table.Name))
	var rows []map[string]any
	err = t.session.RunQuery(ctx, warehouse.Statement{SQL: query}, func(cells warehouse.Row) error {
		row := map[string]any{}
		for i, cell := range cells {
			if !cell.Valid {
				continue
			}
			var value any
			if err := json.Unmarshal([]byte(cell.String), &value); err != nil {
				return err
			}
			row[strings.ToLower(table.Columns[i].Name)] = convertFromText(value, table.Columns[i].Type)
		}
		rows = append(rows, row)
		return nil
	})
	return rows, err
}

func (t *Tables) runSQL(ctx context.Context, sql string) error {
	return t.session.RunStatement(ctx, warehouse.Statement{SQL: sql})
}
