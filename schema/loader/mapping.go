package loader

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/snowmend/snowmend/internal/jsonfile"
	"github.com/snowmend/snowmend/naming"
	"github.com/snowmend/snowmend/schema"
	"github.com/snowmend/snowmend/schema/table"
)

// deriveType returns the type that typed loaders derive from the constraints, or nil if they create no field.
func (constraints *typeConstraints) deriveType() (t *table.Type, nullable bool) {
	nullable = constraints.allowsTypes(schema.TypeNull)
	switch {
	case constraints.hasOnlyType(schema.TypeObject):
		return constraints.deriveObjectType(), nullable
	case constraints.hasOnlyType(schema.TypeArray):
		return constraints.deriveArrayType(), nullable
	case constraints.hasOnlyType(schema.TypeString) && constraints.format == "date":
		return &table.Type{Kind: table.Date}, nullable
	case constraints.hasOnlyType(schema.TypeString) && constraints.format == "date-time":
		return &table.Type{Kind: table.Timestamp}, nullable
	case constraints.hasOnlyType(schema.TypeString):
		return &table.Type{Kind: table.String}, nullable
	case constraints.hasOnlyType(schema.TypeBoolean):
		return &table.Type{Kind: table.Bool}, nullable
	case constraints.hasOnlyType(schema.TypeInteger), constraints.hasOnlyType(schema.TypeNumber), constraints.hasOnlyType(numericTypes):
		return constraints.deriveNumberType(), nullable
	case constraints.enumerated:
		return deriveEnumType(constraints.enum), containsNull(constraints.enum)
	}
	return &table.Type{Kind: table.JSON}, nullable
}

func (constraints *typeConstraints) deriveObjectType() *table.Type {
	if len(constraints.properties) == 0 && !constraints.closed {
		return &table.Type{Kind: table.JSON}
	}
	var fields []table.Field
	for _, key := range slices.Sorted(maps.Keys(constraints.properties)) {
		if t, nullable := constraints.properties[key].deriveType(); t != nil {
			fields = append(fields, table.Field{Type: *t, NotNull: !nullable && slices.Contains(constraints.required, key), Keys: []string{key}})
		}
	}
	if fields == nil {
		return nil
	}
	return buildStructType(fields)
}

// buildStructType names and sorts fields that have one key each. Keys with the same name become one field,
// typed as the key that sorts first.
func buildStructType(fields []table.Field) *table.Type {
	for i := range fields {
		fields[i].Name = naming.NormalizeProperty(fields[i].Keys[0])
	}
	slices.SortFunc(fields, func(a, b table.Field) int {
		if a.Name == b.Name {
			return strings.Compare(a.Keys[0], b.Keys[0])
		}
		return strings.Compare(a.Name, b.Name)
	})
	t := &table.Type{Kind: table.Struct}
	for _, field := range fields {
		if last := len(t.Fields) - 1; last >= 0 && t.Fields[last].Name == field.Name {
			t.Fields[last].Keys = append(t.Fields[last].Keys, field.Keys...)
		} else {
			t.Fields = append(t.Fields, field)
		}
	}
	return t
}

func (constraints *typeConstraints) deriveArrayType() *table.Type {
	if constraints.items == nil {
		return &table.Type{Kind: table.Array, Element: &table.Type{Kind: table.JSON}}
	}
	element, nullable := constraints.items.deriveType()
	if element == nil {
		return nil
	}
	return &table.Type{Kind: table.Array, Element: element, ElementNotNull: !nullable}
}

func (constraints *typeConstraints) deriveNumberType() *table.Type {
	bounded := constraints.minimum != "" && constraints.maximum != ""
	isInteger := constraints.hasOnlyType(schema.TypeInteger) || constraints.multipleOf != "" && jsonfile.ParseExact(constraints.multipleOf).IsInt()
	switch {
	case isInteger && bounded:
		return selectIntegerType(constraints.minimum, constraints.maximum)
	case isInteger:
		return &table.Type{Kind: table.Int64}
	case bounded && constraints.multipleOf != "":
		return selectDecimalType(constraints.minimum, constraints.maximum, jsonfile.CountDecimals(constraints.multipleOf))
	}
	return &table.Type{Kind: table.Double}
}

func deriveEnumType(values []any) *table.Type {
	numbers, allNumbers := castEnumValues[json.Number](values)
	if _, allStrings := castEnumValues[string](values); !allNumbers && allStrings {
		return &table.Type{Kind: table.String}
	}
	if !allNumbers {
		return &table.Type{Kind: table.JSON}
	}
	maxMagnitude, scale := json.Number("0"), 0
	for _, number := range numbers {
		maxMagnitude = maxNumber(maxMagnitude, json.Number(strings.TrimPrefix(string(number), "-")))
		scale = max(scale, jsonfile.CountDecimals(number))
	}
	if scale == 0 {
		return selectIntegerType(maxMagnitude, maxMagnitude)
	}
	return selectDecimalType(maxMagnitude, maxMagnitude, scale)
}

func containsNull(enum []any) bool {
	return slices.ContainsFunc(enum, func(value any) bool { return value == nil })
}

// castEnumValues returns an enum's values other than null, if they all have one type.
func castEnumValues[T any](values []any) ([]T, bool) {
	var typed []T
	for _, value := range values {
		if v, ok := value.(T); ok {
			typed = append(typed, v)
		} else if value != nil {
			return nil, false
		}
	}
	return typed, true
}

func selectIntegerType(minimum, maximum json.Number) *table.Type {
	within := func(lowest, highest json.Number) bool {
		return jsonfile.CompareNumbers(minimum, lowest) >= 0 && jsonfile.CompareNumbers(maximum, highest) <= 0
	}
	switch {
	case within("-2147483648", "2147483647"):
		return &table.Type{Kind: table.Int32}
	case within("-9223372036854775808", "9223372036854775807"):
		return &table.Type{Kind: table.Int64}
	}
	return selectDecimalType(minimum, maximum, 0)
}

func selectDecimalType(minimum, maximum json.Number, scale int) *table.Type {
	digits := max(jsonfile.CountWholeDigits(minimum), jsonfile.CountWholeDigits(maximum)) + scale
	for _, precision := range []int{9, 18, 38} {
		if digits <= precision {
			return &table.Type{Kind: table.Decimal, Precision: precision, Scale: scale}
		}
	}
	return &table.Type{Kind: table.Double}
}
