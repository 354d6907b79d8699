package loader

import (
	"encoding/json"
	"slices"

	"github.com/snowmend/snowmend/internal/jsonfile"
	"github.com/snowmend/snowmend/schema"
	"github.com/snowmend/snowmend/schema/table"
)

// DeriveLegacyType is the type of a version's column in the BigQuery loader's legacy mode.
// Where that mode keeps JSON text in a STRING, the kind here is JSON.
func DeriveLegacyType(s *schema.Schema) *table.Type {
	t, _ := deriveLegacyNodeType(s.Root)
	return t
}

func deriveLegacyNodeType(node *schema.Node) (t *table.Type, nullable bool) {
	constraints := readScalarConstraints(node)
	nullable = node.Types&schema.TypeNull != 0
	switch {
	case constraints.hasOnlyType(schema.TypeObject) && len(node.Properties) > 0:
		var fields []table.Field
		for _, property := range node.Properties {
			t, nullable := deriveLegacyNodeType(property.Schema)
			required := !nullable && slices.Contains(node.Required, property.Name)
			fields = append(fields, table.Field{Type: *t, NotNull: required, Keys: []string{property.Name}})
		}
		return buildStructType(fields), nullable
	case constraints.hasOnlyType(schema.TypeArray) && node.Items != nil:
		// A repeated field is never required, and never repeated twice.
		if t, _ = deriveLegacyNodeType(node.Items); t.Kind == table.Array {
			return t, true
		}
		return &table.Type{Kind: table.Array, Element: t}, true
	case constraints.hasOnlyType(schema.TypeObject), constraints.hasOnlyType(schema.TypeArray):
	case constraints.hasOnlyType(schema.TypeString), constraints.hasOnlyType(schema.TypeBoolean):
		return constraints.deriveType()
	case constraints.hasOnlyType(schema.TypeInteger):
		return &table.Type{Kind: table.Int64}, nullable
	case constraints.hasOnlyType(schema.TypeNumber), constraints.hasOnlyType(numericTypes):
		return &table.Type{Kind: table.Double}, nullable
	case constraints.enumerated:
		return &table.Type{Kind: deriveLegacyEnumKind(node.Enum)}, containsNull(node.Enum)
	}
	return &table.Type{Kind: table.JSON}, nullable
}

func deriveLegacyEnumKind(values []any) table.Kind {
	if _, allStrings := castEnumValues[string](values); allStrings {
		return table.String
	}
	numbers, allNumbers := castEnumValues[json.Number](values)
	switch {
	case !allNumbers:
		return table.JSON
	case slices.ContainsFunc(numbers, func(number json.Number) bool { return !jsonfile.ParseExact(number).IsInt() }):
		return table.Double
	}
	return table.Int64
}
