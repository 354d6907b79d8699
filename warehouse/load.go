package warehouse

import (
	"context"
	"strings"

	"github.com/snowmend/snowmend/schema/table"
)

// Loader is a warehouse that can append rows from a local file.
type Loader interface {
	// LoadRows appends the rows of file to file.Table, leaving its other columns NULL. It converts no value with loss and skips no row.
	//
	// It need not be atomic: after an error any subset of the rows may be stored, but each of them whole and once. The caller finds out
	// which by reading the table, so a driver never resends a write whose outcome is unknown. Errors quote no value from the file.
	LoadRows(ctx context.Context, file RowFile) error
	// GetMaxRowBytes returns the length of the longest line of a RowFile that LoadRows is certain to accept.
	GetMaxRowBytes() int
}

// RowFile is a local file of rows: UTF-8, with one JSON object and a line feed for each row.
//
// An object's keys are column or struct field names in lower case. An absent key is SQL NULL, and so is a null item of an array.
// A value follows the kind of its column or field:
//
//	string                         a string
//	bool                           true or false
//	int32, int64, decimal          a string in plain notation, such as "-12.50", that fits the type exactly
//	double                         a string that holds a JSON number, such as "1.5e-7"
//	date                           a string, 2006-01-02
//	timestamp, zoned_timestamp     a string, RFC 3339 with Z and at most 6 decimals
//	struct                         an object
//	array                          an array
//	json, json_object, json_array  the JSON value itself
type RowFile struct {
	Path     string
	RowCount int64
	Table    table.Name
	// Columns are the table's columns that occur in the file, in table order, as ReadTable returned them.
	Columns []table.Field
}

// ToTextType returns the shape of t, with text at every leaf and its fields in lower case.
func ToTextType(t table.Type) table.Type {
	switch t.Kind {
	case table.Array:
		return table.Type{Kind: table.Array, Element: new(ToTextType(*t.Element))}
	case table.Struct:
		fields := make([]table.Field, len(t.Fields))
		for i, field := range t.Fields {
			fields[i] = table.Field{Name: strings.ToLower(field.Name), Type: ToTextType(field.Type)}
		}
		return table.Type{Kind: table.Struct, Fields: fields}
	}
	return table.Type{Kind: table.String}
}
