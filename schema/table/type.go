package table

import "strings"

// Kind is a family of column types, common to all warehouses.
type Kind string

// The kinds that a loader derives from a schema, and those that only a live table has.
const (
	String    Kind = "string"
	Bool      Kind = "bool"
	Int32     Kind = "int32"
	Int64     Kind = "int64"
	Double    Kind = "double"
	Decimal   Kind = "decimal"
	Date      Kind = "date"
	Timestamp Kind = "timestamp" // the type in which the warehouse's loader stores UTC
	JSON      Kind = "json"
	Struct    Kind = "struct"
	Array     Kind = "array"

	ZonedTimestamp Kind = "zoned_timestamp" // an instant, where the loader's own type has no zone
	JSONObject     Kind = "json_object"     // an untyped object, with its keys as tracked
	JSONArray      Kind = "json_array"      // an untyped array
	Other          Kind = "other"           // known only by Type.Name; copied between equal types
)

// Type is the type of a column or nested field: as a live table has it, or as a loader derives it.
type Type struct {
	Kind           Kind    `json:"Kind"`
	Length         int     `json:"Length"`         // String: the most characters it holds; 0 for no limit
	Precision      int     `json:"Precision"`      // Decimal
	Scale          int     `json:"Scale"`          // Decimal
	Fields         []Field `json:"Fields"`         // Struct, in stored order
	Element        *Type   `json:"Element"`        // Array
	ElementNotNull bool    `json:"ElementNotNull"` // Array
	Name           string  `json:"Name"`           // Other: the catalog's type name
}

// Field is a column, or a field of a struct.
type Field struct {
	Name    string `json:"Name"` // in the catalog's letter case
	Type    Type   `json:"Type"`
	NotNull bool   `json:"NotNull"`
	// Generated marks a column that the warehouse fills, which an INSERT leaves out.
	Generated bool `json:"Generated"`
	// Keys, on a type derived from a schema, are the property names that feed the field.
	Keys []string `json:"Keys"`
}

// FindField finds a struct's field whatever its letter case, or returns nil.
func (t Type) FindField(name string) *Field {
	return findField(t.Fields, name)
}

func findField(fields []Field, name string) *Field {
	for i := range fields {
		if strings.EqualFold(fields[i].Name, name) {
			return &fields[i]
		}
	}
	return nil
}

// Addition is a column or nested field that a table lacks.
type Addition struct {
	// Parents lead from the column down to the struct that gains the field; none for a new column.
	Parents []Field
	Field   Field
}
