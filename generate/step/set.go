package step

import (
	"github.com/snowmend/snowmend/generate/check"
	"github.com/snowmend/snowmend/generate/expr"
	"github.com/snowmend/snowmend/generate/recipe"
	"github.com/snowmend/snowmend/schema"
	"github.com/snowmend/snowmend/schema/table"
)

// setValue writes a value, and is the one step that works on an absent one.
func (s stepContext) setValue(object *expr.Document) objectChange {
	_, keys := recipe.SplitAtArrays(s.Path)
	available, value := s.readSource(object)
	if s.ProtectValue != nil {
		value = s.ProtectValue(s.Step, value)
	}
	when := expr.And(available, s.buildSetCondition(object, keys))
	if len(keys) == 0 {
		return objectChange{when, []assignment{{value: value}}}
	}
	member := s.writeBelow(object.Read(keys[:1]), keys[1:], value)
	return objectChange{expr.And(object.IsObject(), member.when, when), []assignment{{keys[:1], member.to}}}
}

// readSource returns the value to write, and the condition that there is one.
func (s stepContext) readSource(object *expr.Document) (available, value *expr.Expr) {
	switch {
	case s.From != nil:
		_, keys := recipe.SplitAtArrays(*s.From)
		value = object.Read(keys)
		return expr.NotNull(value), value
	case s.Column != "":
		column := s.ReadColumn(s.Column)
		return expr.NotNull(column), ConvertColumn(column)
	case s.Entity != nil:
		value = s.ReadEntity(s.Step)
		return expr.NotNull(value), value
	}
	return expr.True, s.buildLiteral(s.Value.ResolveFor(s.node))
}

// ConvertColumn is an atomic column's value as JSON, or NULL.
func ConvertColumn(column *expr.Expr) *expr.Expr {
	scalar := column
	if kind := column.Type.Kind; kind == table.Timestamp || kind == table.ZonedTimestamp {
		scalar = expr.ISOText(column)
	}
	return expr.If(expr.NotNull(column), expr.ToJSON(scalar), nil)
}

// buildSetCondition is the step's "when". An absent value is invalid where the schema requires it of an object that is there.
func (s stepContext) buildSetCondition(object *expr.Document, keys schema.Path) *expr.Expr {
	old := object.Read(keys)
	present := expr.And(expr.NotNull(old), s.buildCondition(old))
	switch {
	case s.Atomic:
		return present
	case s.When == recipe.Missing:
		return isMissing(old)
	case s.When != recipe.Invalid:
		return expr.True
	case len(keys) == 0:
		return expr.Or(expr.IsNull(old), present)
	}
	last := len(s.Path) - 1
	isExempt := s.Checker.StripsNulls && check.AdmitsNull(s.node)
	if isExempt || !check.RequiresKey(check.GetNodeAt(s.Root, s.Path[:last]), s.Path[last].Key) {
		return present
	}
	if len(keys) == 1 { // the step tests that the object is one
		return expr.Or(present, expr.IsNull(old))
	}
	return expr.Or(present, expr.And(expr.IsNull(old), expr.IsJSONType(object.Read(keys[:len(keys)-1]), schema.TypeObject)))
}
