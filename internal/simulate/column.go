package simulate

import (
	"fmt"
	"slices"

	"github.com/snowmend/snowmend/schema"
	"github.com/snowmend/snowmend/schema/loader"
	"github.com/snowmend/snowmend/schema/table"
)

// columnKey is a schema URI and whether it is used as an entity.
type columnKey struct {
	uri    string
	entity bool
}

// resolveColumn returns the column for a schema's data, typed for that version, and adds it to the table.
// It is nil for data that the loader leaves out.
func (l *Loader) resolveColumn(uri string, entity bool) (*table.Field, error) {
	if column, ok := l.columnCache[columnKey{uri, entity}]; ok {
		return column, nil
	}
	key, err := schema.ParseKey(uri)
	if err != nil {
		return nil, err
	}
	column, err := l.deriveColumn(key, entity)
	if err != nil {
		return nil, err
	}
	if l.columnCache == nil {
		l.columnCache = map[columnKey]*table.Field{}
	}
	l.columnCache[columnKey{uri, entity}] = column
	if column != nil {
		l.columns = mergeFields(l.columns, []table.Field{{Name: column.Name, Type: l.Style.getDeclaredType(column.Type)}})
	}
	return column, nil
}

func (l *Loader) deriveColumn(key schema.Key, entity bool) (*table.Field, error) {
	skipped := slices.ContainsFunc(l.Skip, func(skip schema.Criterion) bool { return skip.MatchesKey(key) })
	if skipped && l.Style != BigQueryLegacy {
		return nil, nil
	}
	column := &table.Field{Name: loader.FormatColumnName(key, entity)}
	if l.Style == Snowflake {
		column.Type.Kind = map[bool]table.Kind{false: table.JSONObject, true: table.JSONArray}[entity]
		return column, nil
	}

	schemas := selectRegistry(l.Schemas, key)
	found := schemas.FindSchema(key)
	if found == nil {
		return nil, fmt.Errorf("the loader cannot find %s", key)
	}
	if l.Style == BigQueryLegacy {
		column.Name, column.Type = loader.FormatLegacyColumnName(key, entity), *loader.DeriveLegacyType(found)
		if entity {
			column.Type = table.Type{Kind: table.Array, Element: new(column.Type)}
		}
		return column, nil
	}

	family, err := schemas.ListFamily(key)
	if err != nil {
		return nil, err
	}
	loaded := loader.MergeVersions(family)
	if loaded.Type == nil {
		return nil, nil
	}
	if loaded.Breaking {
		column.Name, _ = loader.ComputeRecoveredColumnName(found, entity) // any hash will do: such a column is found by its prefix
	}
	column.Type = *loaded.Type
	if entity {
		column.Type = loader.ToEntityType(column.Type)
	}
	return column, nil
}

// getDeclaredType is the type that the loader gives a column in its table.
func (s Style) getDeclaredType(t table.Type) table.Type {
	if t.Kind == table.JSON && s == BigQueryLegacy {
		t.Kind = table.String
	}
	if t.Element != nil {
		t.Element = new(s.getDeclaredType(*t.Element))
		if s.isBigQuery() && t.Element.Kind == table.Array {
			return *t.Element
		}
	}
	t.Fields = slices.Clone(t.Fields)
	for i, field := range t.Fields {
		t.Fields[i] = table.Field{Name: field.Name, Type: s.getDeclaredType(field.Type), NotNull: field.NotNull}
	}
	return t
}

func (s Style) isBigQuery() bool { return s == BigQuery || s == BigQueryLegacy }

// mergeFields keeps the order of existing, and appends the new fields in added.
func mergeFields(existing, added []table.Field) []table.Field {
	merged := slices.Clone(existing)
	for _, field := range added {
		i := slices.IndexFunc(merged, func(old table.Field) bool { return old.Name == field.Name })
		if i < 0 {
			field.NotNull = false
			merged = append(merged, field)
			continue
		}
		merged[i].NotNull = merged[i].NotNull && field.NotNull
		merged[i].Type = mergeTypes(merged[i].Type, field.Type)
	}
	return merged
}

func mergeTypes(existing, added table.Type) table.Type {
	if existing.Element != nil && added.Element != nil {
		existing.Element = new(mergeTypes(*existing.Element, *added.Element))
		existing.ElementNotNull = existing.ElementNotNull && added.ElementNotNull
	}
	existing.Fields = mergeFields(existing.Fields, added.Fields)
	return existing
}
