package databricks

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/snowmend/snowmend/schema/table"
	"github.com/snowmend/snowmend/warehouse"
)

func (s *session) readDefaults(ctx context.Context) error {
	return s.RunQuery(ctx, warehouse.Statement{SQL: "SELECT current_catalog(), current_schema()"}, func(row warehouse.Row) error {
		s.defaults = table.Name{Catalog: row[0].String, Schema: row[1].String}
		return nil
	})
}

// ResolveName folds quoted names too, as the catalog does, so that a table has one name and therefore one lock.
func (s *session) ResolveName(text string) (table.Name, error) {
	name, err := s.dialect.ParseName(text)
	if err != nil {
		return table.Name{}, err
	}
	return table.Name{
		Catalog: strings.ToLower(cmp.Or(name.Catalog, s.defaults.Catalog)),
		Schema:  strings.ToLower(cmp.Or(name.Schema, s.defaults.Schema)),
		Name:    strings.ToLower(name.Name),
	}, nil
}

func (s *session) FindTablesWithColumn(ctx context.Context, column string) ([]table.Name, error) {
	var names []table.Name
	query := "SELECT table_catalog, table_schema, table_name FROM system.information_schema.columns WHERE lower(column_name) = " +
		s.dialect.QuoteText(strings.ToLower(column)) + " ORDER BY 1, 2, 3"
	err := s.RunQuery(ctx, warehouse.Statement{SQL: query}, func(row warehouse.Row) error {
		names = append(names, table.Name{Catalog: row[0].String, Schema: row[1].String, Name: row[2].String})
		return nil
	})
	return names, err
}

// ReadTable reads the catalog, and verifies its columns against those that a query returns.
func (s *session) ReadTable(ctx context.Context, name table.Name) (*table.Table, error) {
	table, err := s.readVerifiedTable(ctx, name)
	if errors.Is(err, errStaleCatalog) {
		// A loader may have added a column between the two reads.
		return s.readVerifiedTable(ctx, name)
	}
	return table, err
}

func (s *session) readVerifiedTable(ctx context.Context, name table.Name) (*table.Table, error) {
	rowType, err := s.readRowType(ctx, name)
	if err != nil {
		return nil, err
	}
	described, err := s.describeAsJSON(ctx, name)
	if rejected, ok := errors.AsType[*rejectionError](err); ok && rejected.hasConditionPrefix("UNSUPPORTED_FEATURE", "PARSE_SYNTAX_ERROR") {
		// AS JSON needs runtime 16.2, and is not supported for every table type.
		described, err = s.readInformationSchema(ctx, name)
	}
	if err != nil {
		return nil, err
	}
	table := described.buildTable(name)
	if err := s.verifyColumns(table, rowType); err != nil {
		return nil, err
	}
	return table, nil
}

// queryText returns the first column of a result, with a newline between rows.
func (s *session) queryText(ctx context.Context, query warehouse.Statement) (string, error) {
	var lines []string
	err := s.RunQuery(ctx, query, func(row warehouse.Row) error {
		lines = append(lines, row[0].String)
		return nil
	})
	return strings.Join(lines, "\n"), err
}

// description is the catalog's metadata for a table.
type description struct {
	Type, Location, Comment string
	PartitionColumns        []string `json:"partition_columns"`
	columns                 []table.Field
}

// describeAsJSON is preferred because the plain DESCRIBE truncates wide structs, and
// information_schema omits the Hive metastore and nested NOT NULL constraints.
func (s *session) describeAsJSON(ctx context.Context, name table.Name) (*description, error) {
	document, err := s.queryText(ctx, warehouse.Statement{SQL: "DESCRIBE TABLE EXTENDED " + s.dialect.QuoteTable(name) + " AS JSON"})
	if err != nil {
		return nil, err
	}
	var described struct {
		description
		Columns []describedField
	}
	if err = json.Unmarshal([]byte(document), &described); err == nil {
		described.columns, err = s.readFields(described.Columns)
	}
	if err != nil {
		return nil, wrapIncompleteDescription(name, err)
	}
	return &described.description, nil
}

func wrapIncompleteDescription(name table.Name, cause error) error {
	return fmt.Errorf("the description of %s is incomplete, so its columns cannot be trusted: %w", name, cause)
}

type describedField struct {
	Name     string
	Type     *describedType
	Nullable *bool
}

type describedType struct {
	Name                     string
	Length, Precision, Scale int
	Fields                   []describedField
	Element                  *describedType `json:"element_type"`
	ElementNullable          *bool          `json:"element_nullable"`
	Key                      *describedType `json:"key_type"`
	Value                    *describedType `json:"value_type"`
}

func (described *description) buildTable(name table.Name) *table.Table {
	definition := &table.Table{
		Name: name, Columns: described.columns, Comment: described.Comment,
		View:             strings.HasSuffix(described.Type, "VIEW"),
		PipelineOwned:    described.Type == "STREAMING_TABLE",
		WriteRestriction: described.findWriteRestriction(),
	}
	for i := range definition.Columns {
		propagateNotNull(&definition.Columns[i])
	}
	// The catalog does not mark generated columns. The Lake Loader's is NOT NULL, so
	// leaving it out of an INSERT either fills it or fails, and never stores a wrong date.
	if day := definition.FindColumn("load_tstamp_date"); day != nil && day.Type.Kind == table.Date && day.NotNull {
		day.Generated = true
	}
	for _, partition := range described.PartitionColumns {
		if column := definition.FindColumn(partition); column != nil && column.Type.Kind == table.Date {
			definition.Partition = table.Partition{Column: column.Name, Span: 24 * time.Hour}
			break
		}
	}
	return definition
}

// findWriteRestriction detects a table that a writer outside the workspace, such as the Lake Loader, may share on S3.
// Databricks serializes S3 commits only within a workspace, so two writers can overwrite each other's Delta log entry.
func (described *description) findWriteRestriction() string {
	if !strings.HasPrefix(described.Type, "EXTERNAL") {
		return ""
	}
	const consequence = "where a concurrent commit by its loader can corrupt the table or lose data. " +
		"Run snowmend stage to recover into a managed table, and read both tables through a UNION ALL view"
	switch scheme, _, _ := strings.Cut(strings.ToLower(described.Location), ":"); scheme {
	case "s3", "s3a", "s3n":
		return "it is an external table on S3, " + consequence
	case "dbfs", "":
		return fmt.Sprintf("it is an external table whose location %q may be on S3, %s. "+
			"If it is on Azure or Google Cloud, register it with its abfss:// or gs:// location", described.Location, consequence)
	}
	return ""
}

// propagateNotNull marks a struct with a NOT NULL field as NOT NULL, since a NULL struct violates that constraint in Delta.
func propagateNotNull(field *table.Field) {
	for i := range field.Type.Fields {
		propagateNotNull(&field.Type.Fields[i])
		field.NotNull = field.NotNull || field.Type.Fields[i].NotNull
	}
}

func (s *session) readFields(described []describedField) ([]table.Field, error) {
	if len(described) == 0 {
		return nil, errors.New("no fields are listed")
	}
	fields := make([]table.Field, len(described))
	for i, field := range described {
		fieldType, err := s.readType(field.Type)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", field.Name, err)
		}
		fields[i] = table.Field{Name: field.Name, Type: fieldType, NotNull: isFalse(field.Nullable)}
	}
	return fields, nil
}

func (s *session) readType(described *describedType) (table.Type, error) {
	if described == nil {
		return table.Type{}, errors.New("a type is missing")
	}
	switch described.Name {
	case "struct":
		fields, err := s.readFields(described.Fields)
		return table.Type{Kind: table.Struct, Fields: fields}, err
	case "array":
		element, err := s.readType(described.Element)
		return table.Type{Kind: table.Array, Element: &element, ElementNotNull: isFalse(described.ElementNullable)}, err
	case "map":
		key, keyErr := s.readType(described.Key)
		value, valueErr := s.readType(described.Value)
		if err := errors.Join(keyErr, valueErr); err != nil {
			return table.Type{}, err
		}
		return table.Type{Kind: table.Other, Name: fmt.Sprintf("MAP<%s, %s>", s.dialect.TypeName(key), s.dialect.TypeName(value))}, nil
	case "decimal":
		return table.Type{Kind: table.Decimal, Precision: described.Precision, Scale: described.Scale}, nil
	}
	scalar, err := table.ParseType(strings.ToUpper(described.Name), s.dialect.TypeNames)
	scalar.Length = described.Length
	return scalar, err
}

func isFalse(flag *bool) bool { return flag != nil && !*flag }
