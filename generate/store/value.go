// Package store puts data into a live table's columns as the loaders would: a repaired
// payload by its schema, and the rest of a failed row by name. Each conversion
// comes with the violations that say when it would lose something.
package store

import (
	"strings"

	"github.com/snowmend/snowmend/generate/check"
	"github.com/snowmend/snowmend/generate/expr"
	"github.com/snowmend/snowmend/schema"
	"github.com/snowmend/snowmend/schema/loader"
	"github.com/snowmend/snowmend/schema/table"
)

// Loader is how a table's loader stores values.
type Loader struct {
	Regex          expr.Regex
	DropsNullItems bool
	FractionDigits int
	// MayBeRounded, if set, is true for a row whose payloads were sent with a number that reading them rounds.
	MayBeRounded *expr.Expr
	// Legacy stores a JSON string without its quotes, and no schema version.
	Legacy bool
}

// Slot is the location of a value: what the loader derives from the schema, and what the table really has.
type Slot struct {
	Derived, Live table.Type
	// Schema is what the value has been validated against; nil for nothing.
	Schema *schema.Node
	Path   schema.Path
	// Version, for an entity, is what goes in its _schema_version.
	Version string
	IsItem  bool // of a typed array
}

func (s Slot) getFieldSlot(derived, live table.Field, key string) Slot {
	return Slot{Derived: derived.Type, Live: live.Type, Schema: s.Schema.FindProperty(key), Path: s.Path.AppendKey(key)}
}

func (s Slot) getItemSlot() Slot {
	item := Slot{Derived: *s.Derived.Element, Live: *s.Live.Element, Path: s.Path.AppendItems(), IsItem: true}
	if s.Schema != nil {
		item.Schema = s.Schema.Items
	}
	return item
}

func isUntyped(t table.Type) bool {
	return t.Kind == table.JSON || t.Kind == table.JSONObject || t.Kind == table.JSONArray
}

// holdsJSON reports whether the value is stored whole.
func (s Slot) holdsJSON() bool {
	return isUntyped(s.Live) || s.Live.Kind == table.String && s.Derived.Kind == table.JSON
}

// getAcceptedTypes gives the JSON types, besides null, that the slot can take.
func (s Slot) getAcceptedTypes() schema.JSONTypes {
	// A loader with no arrays of arrays declares one level, in which no inner array has a place.
	if s.IsItem && s.Derived.Kind == table.Array && s.Live.Kind != table.Array {
		return 0
	}
	switch s.Live.Kind {
	case table.JSONObject:
		return schema.TypeObject
	case table.JSONArray:
		return schema.TypeArray
	case table.JSON, table.String:
		if s.holdsJSON() {
			return check.AllTypes
		}
		return schema.TypeString
	case table.Date, table.Timestamp, table.ZonedTimestamp:
		return schema.TypeString
	case table.Bool:
		return schema.TypeBoolean
	case table.Int32, table.Int64, table.Double, table.Decimal:
		return schema.TypeNumber
	case table.Struct:
		if s.Derived.Kind == table.Struct {
			return schema.TypeObject
		}
	case table.Array:
		if s.Derived.Kind == table.Array {
			return schema.TypeArray
		}
	}
	return 0
}

// ConvertPayload converts a whole payload that has no Violations.
func (l Loader) ConvertPayload(payload *expr.Expr, s Slot) *expr.Expr {
	switch {
	case s.getAcceptedTypes() == schema.TypeObject && s.Live.Kind == table.Struct:
		return l.convertObject(payload, s)
	case s.holdsJSON() && s.Version != "" && !l.Legacy:
		versioned := expr.SetMember(payload, loader.VersionField, expr.ToJSON(expr.Text(s.Version)))
		return l.convertWhole(expr.If(expr.IsJSONType(payload, schema.TypeObject), versioned, payload), s)
	case s.holdsJSON():
		return l.convertWhole(payload, s)
	}
	return l.ConvertValue(payload, s)
}

// ConvertValue converts a value that has no Violations. An absent or null one is SQL NULL.
func (l Loader) ConvertValue(value *expr.Expr, s Slot) *expr.Expr {
	if s.getAcceptedTypes() == 0 {
		return expr.Null(s.Live)
	}
	if s.holdsJSON() {
		return expr.If(hasValue(value), l.convertWhole(value, s), nil)
	}
	switch s.Live.Kind {
	case table.String:
		return expr.GetScalarText(value)
	case table.Date:
		return expr.Parse(expr.GetScalarText(value), s.Live)
	case table.Timestamp, table.ZonedTimestamp:
		return expr.ConvertTimestamp(check.ParseDateTime(l.Regex, expr.GetScalarText(value), l.FractionDigits), s.Live)
	case table.Struct:
		return expr.If(expr.IsJSONType(value, schema.TypeObject), l.convertObject(value, s), nil)
	case table.Array:
		var kept func(*expr.Expr) *expr.Expr
		if l.DropsNullItems {
			kept = hasValue
		}
		items := expr.FilterMap("x", expr.ListItems(value), kept, func(item *expr.Expr) *expr.Expr { return l.ConvertValue(item, s.getItemSlot()) })
		return expr.If(expr.IsJSONType(value, schema.TypeArray), items, nil)
	}
	return expr.Convert(value, s.Live)
}

func (l Loader) convertWhole(value *expr.Expr, s Slot) *expr.Expr {
	switch {
	case isUntyped(s.Live):
		return expr.ToUntyped(value, s.Live)
	case l.Legacy:
		return expr.If(expr.IsJSONType(value, schema.TypeString|schema.TypeNumber), expr.ExactText(value), expr.JSONText(value))
	}
	return expr.JSONText(value)
}

// convertObject has every field of the live struct, in its order, since some warehouses match fields by position.
func (l Loader) convertObject(object *expr.Expr, s Slot) *expr.Expr {
	return expr.NewRecord(expr.MapSlice(s.Live.Fields, func(live table.Field) expr.Item {
		return expr.Item{Name: live.Name, Value: l.fieldValue(object, s, live)}
	})...)
}

func (l Loader) fieldValue(object *expr.Expr, s Slot, live table.Field) *expr.Expr {
	derived := s.Derived.FindField(live.Name)
	switch {
	case l.isVersion(s, live.Name):
		return expr.Text(s.Version)
	case derived == nil:
		return expr.Null(live.Type)
	case len(derived.Keys) == 1:
		return l.ConvertValue(expr.GetMember(object, derived.Keys[0]), s.getFieldSlot(*derived, live, derived.Keys[0]))
	}
	// Several keys feed the field, and the first that fits wins.
	var candidates []expr.When
	for _, key := range derived.Keys {
		slot := s.getFieldSlot(*derived, live, key)
		candidates = append(candidates, expr.When{If: l.isUsable(expr.GetMember(object, key), slot), Then: l.ConvertValue(expr.GetMember(object, key), slot)})
	}
	return expr.Case(candidates, nil)
}

func (l Loader) isVersion(s Slot, field string) bool {
	return s.Version != "" && !l.Legacy && strings.EqualFold(field, loader.VersionField)
}

func (l Loader) isUsable(value *expr.Expr, s Slot) *expr.Expr {
	return expr.And(hasValue(value), expr.IsNull(l.CheckValue(value, s).FindFirst()))
}

// hasValue is true for a value that is present and not null, and otherwise false or NULL.
func hasValue(value *expr.Expr) *expr.Expr { return expr.Not(expr.IsJSONType(value, schema.TypeNull)) }
