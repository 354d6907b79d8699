package store

import (
	"slices"

	"github.com/snowmend/snowmend/generate/check"
	"github.com/snowmend/snowmend/generate/expr"
	"github.com/snowmend/snowmend/generate/failure"
	"github.com/snowmend/snowmend/generate/recipe"
	"github.com/snowmend/snowmend/generate/route"
	"github.com/snowmend/snowmend/schema"
	"github.com/snowmend/snowmend/schema/table"
)

// CheckRoute is the first reason why the table cannot take a route's valid payload, NULL with none, or nil where there can be none.
// With isHashed, the payload may no longer pass its schema.
func (l *Layout) CheckRoute(r *route.Route, f failure.Failure, payload *expr.Expr, isHashed bool) *expr.Expr {
	if r.Action == route.RepairAtomic {
		return l.checkAtomicColumns(r, payload).FindFirst()
	}
	columns := l.columns[r]
	hasColumn := expr.False
	var violations check.Violations
	mayBeRounded := l.testRounding(f)
	if mayBeRounded != nil && !columns.IsSkipped && slices.ContainsFunc(r.Rule.Fix, func(s recipe.Step) bool { return s.Verb == recipe.Scale || s.Verb == recipe.Cast && s.Round == "" }) {
		addConversionViolation(&violations, mayBeRounded, "multipleOf", nil) // the step may have read a rounded number
	}
	for _, d := range []*Destination{columns.Event, columns.Entity} {
		if d == nil {
			continue
		}
		isKind := failure.IsEvent(f.Source)
		if d.entity {
			isKind = failure.IsEntity(f.Source)
		}
		hasColumn = expr.Or(hasColumn, isKind)
		slot, loader := l.GetSlot(d, r.Target), l.NewLoader(d)
		if loader.MayBeRounded = mayBeRounded; isHashed || len(r.Rule.Unchecked) > 0 {
			slot.Schema = nil
		}
		if columns.Event == nil || columns.Entity == nil {
			isKind = expr.True // data of the other kind has no column
		}
		violations = append(violations, loader.CheckPayload(payload, slot).OnlyWhen(isKind)...)
	}
	lacksColumn := expr.Not(expr.IsTrue(hasColumn))
	if r.Superseded != nil && l.validationInfo == nil && !l.isValidationInfoSkipped {
		lacksColumn = expr.True
	} else if columns.IsSkipped {
		return nil
	}
	return append(check.Violations{{If: lacksColumn, Then: check.NewConstantViolation(check.NoColumn, "", "")}}, violations...).FindFirst()
}

// testRounding is true where a failure's data, as the text that is stored, has a number that reading it rounds.
// It is nil for a dialect whose loader has rounded those already.
func (l *Layout) testRounding(f failure.Failure) *expr.Expr {
	if l.Dialect.RoundedNumber == "" {
		return nil
	}
	text := f.StoredData
	if text.Type.Kind != table.String {
		text = expr.Cast(text, expr.String)
	}
	return expr.BindValue("has_long_number", expr.Regex(l.Dialect.Regex).MatchPattern(text, l.Dialect.RoundedNumber))
}

func newAtomicSlot(live table.Field, node *schema.Node) Slot {
	atomic, _ := table.LookupAtomicColumn(live.Name)
	return Slot{Derived: atomic.Type, Live: live.Type, Schema: node, Path: schema.Path{{Key: atomic.Name}}}
}

// newAtomicLoader keeps milliseconds, as Enrich does.
func (l *Layout) newAtomicLoader() Loader {
	return Loader{Regex: expr.Regex(l.Dialect.Regex), FractionDigits: 3}
}

func (l *Layout) checkAtomicColumns(r *route.Route, payload *expr.Expr) (violations check.Violations) {
	for _, column := range r.Target.Root.Properties {
		value := expr.GetMember(payload, column.Name)
		if live := l.Table.FindColumn(column.Name); live != nil {
			violations = append(violations, l.newAtomicLoader().CheckValue(value, newAtomicSlot(*live, column.Schema))...)
		} else {
			addMissingColumn(&violations, hasValue(value), schema.Path{{Key: column.Name}})
		}
	}
	return violations
}

// ConvertAtomicColumn is the value that an atomic route's payload has for a column, or NULL.
func (l *Layout) ConvertAtomicColumn(payload *expr.Expr, live table.Field) *expr.Expr {
	slot := newAtomicSlot(live, nil)
	value := l.newAtomicLoader().ConvertValue(expr.GetPath(payload, slot.Path), slot)
	if slot.Path[0].Key == route.SessionIDColumn {
		return expr.Lower(value)
	}
	return value
}
