package snowflake

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/snowmend/snowmend/schema/table"
	"github.com/snowmend/snowmend/warehouse"
)

// Each view has its own literal filter: INFORMATION_SCHEMA refuses a query that reads too much of it.
const columnsQuery = `SELECT c.column_name, c.data_type, c.character_maximum_length, c.numeric_precision, c.numeric_scale,
  c.is_nullable, c.kind, t.table_type, t.comment
FROM %[1]s.INFORMATION_SCHEMA.COLUMNS AS c, %[1]s.INFORMATION_SCHEMA.TABLES AS t
WHERE c.table_schema = %[2]s AND c.table_name = %[3]s AND t.table_schema = %[2]s AND t.table_name = %[3]s
ORDER BY c.ordinal_position`

func (s *session) ResolveName(text string) (table.Name, error) {
	name, err := s.dialect.ParseName(text)
	if err != nil {
		return name, err
	}
	name.Catalog, name.Schema = cmp.Or(name.Catalog, s.defaults.Catalog), cmp.Or(name.Schema, s.defaults.Schema)
	if name.Catalog == "" || name.Schema == "" {
		return name, fmt.Errorf("the table %s needs a database and schema; write DATABASE.SCHEMA.TABLE, or give connection %q a database and schema that its role can use",
			text, s.connection.name)
	}
	return name, nil
}

func (s *session) ReadTable(ctx context.Context, name table.Name) (*table.Table, error) {
	definition := &table.Table{Name: name}
	query := fmt.Sprintf(columnsQuery, s.dialect.QuoteIdentifier(name.Catalog), s.dialect.QuoteText(name.Schema), s.dialect.QuoteText(name.Name))
	err := s.RunQuery(ctx, warehouse.Statement{SQL: query}, func(row warehouse.Row) error {
		typeText := row[1].String
		switch typeText {
		case "TEXT":
			typeText += "(" + row[2].String + ")"
		case "NUMBER":
			typeText += "(" + row[3].String + "," + row[4].String + ")"
		}
		columnType, err := table.ParseType(typeText, s.dialect.TypeNames)
		definition.Columns = append(definition.Columns, table.Field{
			Name: row[0].String, Type: columnType, NotNull: row[5].String == "NO", Generated: row[6].String == "VIRTUAL_COLUMN",
		})
		definition.View, definition.Comment = strings.HasSuffix(row[7].String, "VIEW"), row[8].String
		return err
	})
	if err == nil && definition.Columns == nil {
		err = fmt.Errorf("%w: %s is missing, or hidden from the role; it needs USAGE on the schema and SELECT on the table", warehouse.ErrNoTable, name)
	}
	if err != nil {
		return nil, err
	}
	return definition, nil
}

// FindTablesWithColumn looks in the connection's database, as each database has its own catalog.
func (s *session) FindTablesWithColumn(ctx context.Context, column string) ([]table.Name, error) {
	if s.defaults.Catalog == "" {
		return nil, errors.New("cannot list tables without a database; give the Snowflake connection one that its role can use")
	}
	query := fmt.Sprintf("SELECT table_schema, table_name FROM %s.INFORMATION_SCHEMA.COLUMNS WHERE column_name = %s ORDER BY 1, 2",
		s.dialect.QuoteIdentifier(s.defaults.Catalog), s.dialect.QuoteText(strings.ToUpper(column)))
	var names []table.Name
	err := s.RunQuery(ctx, warehouse.Statement{SQL: query}, func(row warehouse.Row) error {
		names = append(names, table.Name{Catalog: s.defaults.Catalog, Schema: row[0].String, Name: row[1].String})
		return nil
	})
	return names, err
}
