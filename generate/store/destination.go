package store

import (
	"regexp"
	"slices"
	"strings"

	"github.com/snowmend/snowmend/generate/diagnostic"
	"github.com/snowmend/snowmend/generate/expr"
	"github.com/snowmend/snowmend/generate/recipe"
	"github.com/snowmend/snowmend/schema"
	"github.com/snowmend/snowmend/schema/loader"
	"github.com/snowmend/snowmend/schema/table"
)

// Destination is the column in which a loader puts one schema version, as an event or as an entity.
type Destination struct {
	Column  string
	derived table.Type // of one payload
	// history has derived as it was after each version, any of which the loader may have created the column from.
	history []table.Type
	entity  bool
	legacy  bool
	unnamed bool // the column would have to be made, and its name cannot be worked out
}

// LoaderColumn is a Destination with its types.
type LoaderColumn struct {
	table.Field            // as the loader would create it
	Derived     table.Type // of one payload
	IsLegacy    bool
}

// ResolveLoaderColumn returns the column in which the loader of options.Target stores a schema's data, or nil if it stores none.
func ResolveLoaderColumn(options Options, target *schema.Schema, entity bool) (*LoaderColumn, error) {
	l := newLayout(options, &diagnostic.Collector{})
	d, err := l.resolveDestination(target, entity)
	if d == nil {
		return nil, err
	}
	stored, err := l.deriveColumnType(d)
	return &LoaderColumn{Field: l.newColumn(d.Column, stored).Field, Derived: d.derived, IsLegacy: d.legacy}, err
}

// resolveDestination is nil for data that the loader does not store.
func (l *Layout) resolveDestination(target *schema.Schema, entity bool) (*Destination, error) {
	key := target.Key
	d := &Destination{Column: loader.FormatColumnName(key, entity), derived: expr.JSON, entity: entity}
	if l.isLegacy(key, entity) {
		d.Column, d.derived, d.legacy = loader.FormatLegacyColumnName(key, entity), *loader.DeriveLegacyType(target), true
		return d, nil
	}
	if slices.ContainsFunc(l.SkipSchemas, func(skipped schema.Criterion) bool { return skipped.MatchesKey(key) }) {
		return nil, nil
	}
	if l.Dialect.UntypedColumns {
		return d, nil
	}
	family, err := l.Schemas.ListFamily(key)
	if target.Key == validationInfo.Key {
		family, err = []*schema.Schema{target}, nil
	}
	if err != nil {
		return nil, err
	}
	loaded := loader.MergeVersions(family)
	if loaded.Type == nil {
		return nil, nil
	}
	d.derived, d.history = *loaded.Type, loaded.History
	if loaded.Breaking {
		l.findRecoveredColumn(d, target)
	}
	return d, nil
}

func (l *Layout) findRecoveredColumn(d *Destination, target *schema.Schema) {
	name, isCertain := loader.ComputeRecoveredColumnName(target, d.entity)
	d.Column, d.unnamed = name, !isCertain
	prefix := loader.FormatRecoveredPrefix(target.Key, d.entity)
	for _, table := range []*table.Table{l.Table, l.Failed} {
		var found []string
		for _, column := range table.Columns {
			if lower := strings.ToLower(column.Name); strings.HasPrefix(lower, prefix) {
				found = append(found, lower)
			}
		}
		switch {
		case slices.Contains(found, name):
			d.unnamed = false
			return
		case len(found) == 1 && !isCertain:
			d.Column, d.unnamed = found[0], false
			return
		case len(found) == 1 && table == l.Table:
			d.Column = found[0]
			return
		}
	}
}

var (
	selfDescribing = regexp.MustCompile(`(?i)^(contexts|unstruct_event)_`)
	legacyVersion  = regexp.MustCompile(`_\d+_\d+_\d+$`)
)

// isLegacy decides from the table which mode its loader is in, unless the setting says.
func (l *Layout) isLegacy(key schema.Key, entity bool) bool {
	if !l.Dialect.LegacyColumns {
		return false
	}
	if slices.ContainsFunc(l.LegacySchemas, func(legacy schema.Criterion) bool { return legacy.MatchesKey(key) }) {
		return true
	}
	modern := loader.FormatColumnName(key, entity)
	ofModel, anyLegacy, anyModern := false, false, false
	for _, column := range l.Table.Columns {
		if selfDescribing.MatchString(column.Name) {
			legacy := legacyVersion.MatchString(column.Name)
			ofModel = ofModel || legacy && strings.HasPrefix(strings.ToLower(column.Name), modern+"_")
			anyLegacy, anyModern = anyLegacy || legacy, anyModern || !legacy
		}
	}
	if l.Table.FindColumn(modern) != nil {
		if ofModel {
			l.diagnostics.AddWarning(recipe.Position{}, "%s has both %s and legacy columns for it; using the former, since legacy_columns does not list %s", l.Table.Name, modern, key)
		}
		return false
	}
	return ofModel || anyLegacy && !anyModern
}

// deriveColumnType is the type that the loader would give the column.
func (l *Layout) deriveColumnType(d *Destination) (table.Type, error) {
	t := d.derived
	switch {
	case l.Dialect.UntypedColumns && d.entity:
		return table.Type{Kind: table.JSONArray}, nil
	case l.Dialect.UntypedColumns:
		return table.Type{Kind: table.JSONObject}, nil
	case d.entity && d.legacy:
		t = expr.ListOf(t)
	case d.entity:
		t = loader.ToEntityType(t)
	}
	if d.legacy || !l.Dialect.StoresJSON {
		t = JSONAsText(t)
	}
	return l.Dialect.GetStoredType(t)
}

// GetSlot is where one payload of the target schema goes in the destination's column.
func (l *Layout) GetSlot(d *Destination, target *schema.Schema) Slot {
	s := Slot{Derived: d.derived, Live: l.Table.FindColumn(d.Column).Type, Schema: target.Root}
	if d.entity {
		s.Version = target.Key.Version.String()
		if s.IsItem = s.Live.Kind == table.Array; s.IsItem {
			s.Live = *s.Live.Element
		} else {
			s.Live = expr.JSON
		}
	}
	return s
}

// NewLoader returns the loader of a destination's column, or with nil, that of any other.
func (l *Layout) NewLoader(d *Destination) Loader {
	loader := Loader{Regex: expr.Regex(l.Dialect.Regex), DropsNullItems: l.Dialect.DropsNullItems, FractionDigits: l.Dialect.FractionDigits, Legacy: d != nil && d.legacy}
	if l.Table.FindColumn(LoadDate) != nil {
		loader.FractionDigits = 6 // only the Lake Loader makes that column
	}
	return loader
}

// IsColumn reports whether the data goes to the column of this name. A nil destination has none.
func (d *Destination) IsColumn(name string) bool {
	return d != nil && strings.EqualFold(d.Column, name)
}
