package store

import (
	"slices"

	"github.com/snowmend/snowmend/schema/table"
)

// ExtendColumn gives a column as a loader would leave it for values of another type,
// with the fields that it has to add. Loaders only ever append nullable fields.
func ExtendColumn(column table.Field, required table.Type) (table.Field, []table.Addition) {
	var additions []table.Addition
	column.Type = extendType(column.Type, required, []table.Field{column}, &additions)
	return column, additions
}

func extendType(live, required table.Type, parents []table.Field, additions *[]table.Addition) table.Type {
	switch {
	case live.Kind == table.Array && required.Kind == table.Array:
		live.Element = new(extendType(*live.Element, *required.Element, parents, additions))
	case live.Kind == table.Struct && required.Kind == table.Struct:
		live.Fields = slices.Clone(live.Fields)
		for _, field := range required.Fields {
			if own := live.FindField(field.Name); own != nil {
				own.Type = extendType(own.Type, field.Type, append(slices.Clip(parents), *own), additions)
				continue
			}
			field.NotNull = false
			live.Fields = append(live.Fields, field)
			*additions = append(*additions, table.Addition{Parents: parents, Field: field})
		}
	}
	return live
}

// JSONAsText gives a derived type as loaders make it where they keep JSON in strings.
func JSONAsText(t table.Type) table.Type {
	switch t.Kind {
	case table.JSON:
		t.Kind = table.String
	case table.Array:
		t.Element = new(JSONAsText(*t.Element))
	case table.Struct:
		t.Fields = slices.Clone(t.Fields)
		for i := range t.Fields {
			t.Fields[i].Type = JSONAsText(t.Fields[i].Type)
		}
	}
	return t
}
