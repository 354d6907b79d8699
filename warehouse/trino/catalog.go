package trino

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/snowmend/snowmend/schema/table"
	"github.com/snowmend/snowmend/templates"
	"github.com/snowmend/snowmend/warehouse"
)

// NotIcebergRestriction is the table.Table.WriteRestriction of a table in another format.
const NotIcebergRestriction = "it is not an Iceberg table, and in Delta, Hudi or Hive format a concurrent commit by its loader can corrupt it or lose data. " +
	"Run snowmend stage with --table in an Iceberg catalog, and read both tables through a UNION ALL view"

// Runner sends SQL to an engine.
type Runner interface {
	RunQuery(ctx context.Context, query warehouse.Statement, handleRow func(warehouse.Row) error) error
	RunStatement(ctx context.Context, statement warehouse.Statement) error
}

// Catalog implements the methods of a warehouse that need only Trino's SQL, whichever protocol carries it.
type Catalog struct {
	// Name is the default catalog.
	Name    string
	Dialect *templates.Dialect
	Runner  Runner
}

// GetDialectName implements warehouse.Warehouse.
func (c Catalog) GetDialectName() string { return c.Dialect.Name }

// ResolveName folds quoted names too, as the engine does, so that a table has one name and therefore one lock.
func (c Catalog) ResolveName(text string) (table.Name, error) {
	name, err := c.Dialect.ParseName(strings.ToLower(text))
	if err == nil && name.Schema == "" {
		return table.Name{}, fmt.Errorf("%q has no schema; write schema.table or catalog.schema.table", text)
	}
	name.Catalog = cmp.Or(name.Catalog, c.Name)
	return name, err
}

// FindTablesWithColumn searches the default catalog.
func (c Catalog) FindTablesWithColumn(ctx context.Context, column string) ([]table.Name, error) {
	rows, err := c.queryMetadata(ctx, "SELECT table_schema, table_name FROM %s.information_schema.columns WHERE column_name = %s ORDER BY 1, 2",
		c.Dialect.QuoteIdentifier(c.Name), c.Dialect.QuoteText(strings.ToLower(column)))
	var names []table.Name
	for _, row := range rows {
		names = append(names, table.Name{Catalog: c.Name, Schema: row[0], Name: row[1]})
	}
	return names, err
}

func (c Catalog) queryMetadata(ctx context.Context, format string, quoted ...any) (rows [][]string, err error) {
	err = c.Runner.RunQuery(ctx, warehouse.Statement{SQL: fmt.Sprintf(format, quoted...), ReadsNoData: true}, func(row warehouse.Row) error {
		rows = append(rows, row.ListTexts())
		return nil
	})
	return rows, err
}

// ReadColumns reads information_schema, since SHOW CREATE TABLE requires ownership. The table's Comment is that of its first column,
// which is where the template create_staging puts it.
func (c Catalog) ReadColumns(ctx context.Context, name table.Name) (*table.Table, error) {
	rows, err := c.queryMetadata(ctx, "SELECT ordinal_position, column_name, data_type, is_nullable, comment FROM %s.information_schema.columns "+
		"WHERE table_schema = %s AND table_name = %s", c.Dialect.QuoteIdentifier(name.Catalog), c.Dialect.QuoteText(name.Schema), c.Dialect.QuoteText(name.Name))
	if err == nil && len(rows) == 0 {
		// information_schema also omits a table that fails to load, which must not pass for a missing one.
		err = cmp.Or(c.probeTable(ctx, name), fmt.Errorf("%w: %s exists, but information_schema lists no column of it", warehouse.ErrTransient, name))
	}
	if err != nil {
		return nil, err
	}
	// An ORDER BY would add a stage to the query.
	slices.SortFunc(rows, func(a, b []string) int { return cmp.Or(len(a[0])-len(b[0]), strings.Compare(a[0], b[0])) })
	definition := &table.Table{Name: name, Comment: rows[0][4]}
	for _, row := range rows {
		definition.Columns = append(definition.Columns, table.Field{Name: row[1], Type: c.parseType(row[2]), NotNull: row[3] == "NO"})
	}
	return definition, nil
}

func (c Catalog) probeTable(ctx context.Context, name table.Name) error {
	_, err := c.queryMetadata(ctx, "SELECT 1 FROM %s LIMIT 0", c.Dialect.QuoteTable(name))
	return err
}

// unquotedFieldPattern matches a field's name, which may contain spaces, and the first word of its type.
var unquotedFieldPattern = regexp.MustCompile(`(\(|, )([^(),]+) (\w+)`)

// parseType returns the kind Other if unquoted field names with commas or parentheses make text ambiguous. Such a column is only copied.
func (c Catalog) parseType(text string) table.Type {
	quoted := text
	if !strings.Contains(text, `"`) {
		quoted = unquotedFieldPattern.ReplaceAllString(text, `$1"$2" $3`)
	}
	parsed, err := table.ParseType(quoted, c.Dialect.TypeNames)
	if err != nil {
		return table.Type{Kind: table.Other, Name: text}
	}
	return parsed
}

func (s *session) checkCatalog(ctx context.Context) error {
	rows, err := s.queryMetadata(ctx, "SHOW CATALOGS")
	var names []string
	for _, row := range rows {
		if names = append(names, row[0]); row[0] == s.Name {
			return nil
		}
	}
	return cmp.Or(err, error(warehouse.AddressError(fmt.Sprintf("%s has no catalog %q that this user can access; it has %s", s.server, s.Name, strings.Join(names, ", ")))))
}

func (s *session) ReadTable(ctx context.Context, name table.Name) (*table.Table, error) {
	isIceberg, err := s.isIcebergTable(ctx, name)
	if err != nil {
		return nil, err
	}
	definition, err := s.ReadColumns(ctx, name)
	if err != nil || isIceberg {
		return definition, err
	}
	rows, err := s.queryMetadata(ctx, "SELECT 1 FROM %s.information_schema.tables WHERE table_schema = %s AND table_name = %s AND table_type = 'VIEW'",
		s.Dialect.QuoteIdentifier(name.Catalog), s.Dialect.QuoteText(name.Schema), s.Dialect.QuoteText(name.Name))
	if definition.View = len(rows) > 0; !definition.View {
		definition.WriteRestriction = NotIcebergRestriction
	}
	return definition, err
}

// isIcebergTable looks for a metadata table that only Iceberg has, since a catalog can redirect a table to another connector.
func (s *session) isIcebergTable(ctx context.Context, name table.Name) (bool, error) {
	if s.icebergTables[name] {
		return true, nil
	}
	if err := s.probeTable(ctx, name); err != nil {
		return false, err
	}
	err := s.probeTable(ctx, name.WithName(name.Name+"$snapshots"))
	if err != nil && (errors.Is(err, warehouse.ErrTransient) || ctx.Err() != nil) {
		return false, err
	}
	s.icebergTables[name] = err == nil || errors.Is(err, warehouse.ErrDenied) // access is checked only for a table that exists
	return s.icebergTables[name], nil
}
