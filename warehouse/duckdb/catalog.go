//go:build cgo

package duckdb

import (
	"cmp"
	"context"
	"fmt"

	"github.com/snowmend/snowmend/internal/hint"
	"github.com/snowmend/snowmend/schema/table"
	"github.com/snowmend/snowmend/warehouse"
)

// DuckDB ignores the case of names, quoted or not.
const tableQuery = `
SELECT table_catalog, table_schema, table_name, t.table_type, t.table_comment,
       c.column_name, c.data_type, c.is_nullable, c.is_generated
FROM information_schema.tables AS t
JOIN information_schema.columns AS c USING (table_catalog, table_schema, table_name)
WHERE lower(table_catalog) = lower(%s) AND lower(table_schema) = lower(%s) AND lower(table_name) = lower(%s)
ORDER BY c.ordinal_position`

func (s *session) ResolveName(text string) (table.Name, error) {
	name, err := s.dialect.ParseName(text)
	if err != nil {
		return name, err
	}
	name.Catalog = cmp.Or(name.Catalog, s.defaults.Catalog)
	name.Schema = cmp.Or(name.Schema, s.defaults.Schema)
	return name, nil
}

func (s *session) ReadTable(ctx context.Context, name table.Name) (*table.Table, error) {
	text := s.dialect.QuoteText
	query := fmt.Sprintf(tableQuery,
		text(cmp.Or(name.Catalog, s.defaults.Catalog)), text(cmp.Or(name.Schema, s.defaults.Schema)), text(name.Name))
	definition := &table.Table{}
	err := s.RunQuery(ctx, warehouse.Statement{SQL: query}, func(row warehouse.Row) error {
		definition.Name = parseTableName(row)
		definition.View = row[3].String == "VIEW"
		definition.Comment = row[4].String
		columnType, err := table.ParseType(row[6].String, s.dialect.TypeNames)
		if err != nil {
			return fmt.Errorf("column %s of %s: %w", row[5].String, name, err)
		}
		definition.Columns = append(definition.Columns, table.Field{
			Name: row[5].String, Type: columnType, NotNull: row[7].String == "NO", Generated: row[8].String == "ALWAYS",
		})
		return nil
	})
	if err != nil {
		return nil, err
	}
	if len(definition.Columns) == 0 {
		return nil, s.buildMissingTableError(ctx, name)
	}
	return definition, nil
}

// buildMissingTableError returns ErrNoTable for name, with the closest match among the existing tables.
func (s *session) buildMissingTableError(ctx context.Context, name table.Name) error {
	tables, err := s.listTables(ctx, "true")
	if err != nil {
		return err
	}
	known := make([]string, len(tables))
	for i, table := range tables {
		known[i] = table.Schema + "." + table.Name
	}
	return fmt.Errorf("%w: %s%s", warehouse.ErrNoTable, name, hint.FormatSuggestion(name.Schema+"."+name.Name, known))
}

func (s *session) FindTablesWithColumn(ctx context.Context, column string) ([]table.Name, error) {
	return s.listTables(ctx, "lower(column_name) = lower("+s.dialect.QuoteText(column)+")")
}

func (s *session) listTables(ctx context.Context, condition string) ([]table.Name, error) {
	query := "SELECT DISTINCT table_catalog, table_schema, table_name FROM information_schema.columns WHERE " + condition + " ORDER BY ALL"
	var names []table.Name
	err := s.RunQuery(ctx, warehouse.Statement{SQL: query}, func(row warehouse.Row) error {
		names = append(names, parseTableName(row))
		return nil
	})
	return names, err
}

func parseTableName(row warehouse.Row) table.Name {
	return table.Name{Catalog: row[0].String, Schema: row[1].String, Name: row[2].String}
}
