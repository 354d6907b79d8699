// Package loader maps schemas to columns by the loaders' rules.
package loader

import (
	"slices"

	"github.com/snowmend/snowmend/schema"
	"github.com/snowmend/snowmend/schema/table"
)

// VersionField is the first field of every entity outside legacy columns.
const VersionField = "_schema_version"

// Mapping describes how the BigQuery, Lake and Databricks loaders store one version of a schema.
type Mapping struct {
	Type     *table.Type // nil if the version yields nothing, so that its data is not loaded
	Breaking bool        // the version cannot join its model's column, and goes to a _recovered_ one
	// History has the type of that column after each version that it stores.
	History []table.Type
}

// MergeVersions merges family, a model's versions in ascending order, into the event type that stores the last version.
// For an entity, convert the type to an array.
func MergeVersions(family []*schema.Schema) Mapping {
	var accumulated *table.Type
	var last Mapping
	var history []table.Type
	for _, version := range family {
		current, _ := readConstraints(version.Root).deriveType()
		last = Mapping{Type: current}
		switch {
		case current == nil:
			continue
		case accumulated == nil:
			accumulated = current
		default:
			if merged := mergeTypes(*accumulated, *current); merged != nil {
				accumulated, last.Type = merged, merged
			} else {
				last.Breaking, last.History = true, []table.Type{*current}
				continue
			}
		}
		history = append(history, *accumulated)
		last.History = history
	}
	return last
}

// mergeTypes merges a later version's type into an earlier one, or returns nil if the change is breaking.
func mergeTypes(earlier, later table.Type) *table.Type {
	if earlier.Kind != later.Kind || earlier.Precision != later.Precision || earlier.Scale != later.Scale {
		return nil
	}
	switch earlier.Kind {
	case table.Array:
		element := mergeTypes(*earlier.Element, *later.Element)
		if element == nil {
			return nil
		}
		return &table.Type{Kind: table.Array, Element: element, ElementNotNull: earlier.ElementNotNull && later.ElementNotNull}
	case table.Struct:
		return mergeFields(earlier.Fields, later.Fields)
	}
	return &earlier
}

func mergeFields(earlier, later []table.Field) *table.Type {
	fields := slices.Clone(earlier)
	indexesByName := make(map[string]int, len(fields))
	for i := range fields {
		indexesByName[fields[i].Name], fields[i].NotNull = i, false
	}
	for _, field := range later {
		i, known := indexesByName[field.Name]
		if !known {
			field.NotNull = false
			fields = append(fields, field)
			continue
		}
		merged := mergeTypes(earlier[i].Type, field.Type)
		if merged == nil {
			return nil
		}
		fields[i].Type, fields[i].NotNull = *merged, earlier[i].NotNull && field.NotNull
		fields[i].Keys = slices.Compact(slices.Sorted(slices.Values(slices.Concat(earlier[i].Keys, field.Keys))))
	}
	return &table.Type{Kind: table.Struct, Fields: fields}
}

// ToEntityType turns an event's type into that of an entity column: an array whose structs start with VersionField.
func ToEntityType(t table.Type) table.Type {
	if t.Kind == table.Struct {
		current := slices.DeleteFunc(slices.Clone(t.Fields), func(field table.Field) bool { return field.Name == VersionField })
		t.Fields = slices.Insert(current, 0, table.Field{Name: VersionField, Type: table.Type{Kind: table.String}, NotNull: true})
	}
	return table.Type{Kind: table.Array, Element: &t, ElementNotNull: true}
}
