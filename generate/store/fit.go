package store

import (
	"math"
	"slices"

	"github.com/snowmend/snowmend/generate/check"
	"github.com/snowmend/snowmend/generate/expr"
	"github.com/snowmend/snowmend/schema"
	"github.com/snowmend/snowmend/schema/table"
)

func addConversionViolation(violations *check.Violations, broken *expr.Expr, keyword string, path schema.Path) {
	violations.AddReason(broken, check.DoesNotFit, keyword, path)
}

// addMissingColumn adds the violation of data that the table has no column or field for.
func addMissingColumn(violations *check.Violations, hasData *expr.Expr, path schema.Path) {
	violations.AddReason(hasData, check.NoColumn, "", path)
}

// CheckPayload are Violations for a whole payload, which a loader never stores as NULL.
func (l Loader) CheckPayload(payload *expr.Expr, s Slot) check.Violations {
	var violations check.Violations
	if check.AdmitsNull(s.Schema) {
		addConversionViolation(&violations, expr.IsJSONType(payload, schema.TypeNull), "type", s.Path)
	}
	return append(violations, l.CheckValue(payload, s)...)
}

// CheckValue say when a valid value cannot be stored as it is. They leave out what validation has shown already.
func (l Loader) CheckValue(value *expr.Expr, s Slot) check.Violations {
	var violations check.Violations
	accepted := s.getAcceptedTypes()
	if accepted != check.AllTypes && !check.IsWithinTypes(s.Schema, accepted) {
		addConversionViolation(&violations, expr.Not(expr.IsJSONType(value, accepted|schema.TypeNull)), "type", s.Path)
	}
	if accepted == 0 {
		return violations
	}
	if s.holdsJSON() && l.MayBeRounded != nil {
		hasFraction := l.Regex.MatchPattern(expr.JSONText(value), `\d[.eE]|\d{38}`)
		addConversionViolation(&violations, expr.And(l.MayBeRounded, hasFraction), "multipleOf", s.Path)
	}
	switch s.Live.Kind {
	case table.String:
		if s.Live.Length > 0 {
			addConversionViolation(&violations, expr.Compare(expr.Length(l.ConvertValue(value, s)), expr.Greater, expr.Int(s.Live.Length)), "maxLength", s.Path)
		}
	case table.Date, table.Timestamp, table.ZonedTimestamp:
		addConversionViolation(&violations, l.unreadableTime(value, s), "format", s.Path)
	case table.Int32, table.Int64, table.Double, table.Decimal:
		violations = append(violations, l.checkNumber(value, s)...)
	case table.Struct:
		violations = append(violations, l.checkFields(value, s)...)
	case table.Array:
		violations.AddNullable(expr.FindFirst("x", expr.ListItems(value), func(item *expr.Expr) *expr.Expr { return l.checkItem(item, s).FindFirst() }))
	}
	return violations
}

func (l Loader) unreadableTime(value *expr.Expr, s Slot) *expr.Expr {
	text, format, readable := expr.GetScalarText(value), "date", expr.NotNull(l.ConvertValue(value, s))
	if s.Live.Kind != table.Date {
		// Enrich takes a space for the T, which the loaders do not.
		format, readable = "date-time", expr.And(readable, expr.Not(expr.Contains(text, expr.Text(" "))))
	}
	if s.Schema == nil || s.Schema.Format != format {
		readable = expr.And(readable, check.HasFormat(l.Regex, text, format))
	}
	return expr.And(expr.NotNull(text), expr.Not(readable))
}

// doubleDigits is how many digits of a fraction are sure to survive a warehouse's JSON.
const doubleDigits = 15

func (l Loader) checkNumber(value *expr.Expr, s Slot) check.Violations {
	var violations check.Violations
	size := expr.Abs(expr.Convert(value, expr.Double))
	isNumber := expr.NotNull(expr.GetScalarText(value))
	switch s.Live.Kind {
	case table.Double:
		if !isBounded(s.Schema, math.MaxFloat64) {
			finite := expr.IsTrue(expr.Compare(size, expr.AtMost, expr.Float(math.MaxFloat64)))
			addConversionViolation(&violations, expr.And(isNumber, expr.Not(finite)), "maximum", s.Path)
		}
	case table.Decimal:
		if limit := math.Pow10(s.Live.Precision - s.Live.Scale); !isBounded(s.Schema, limit) {
			addConversionViolation(&violations, expr.Compare(size, expr.AtLeast, expr.Float(limit)), "maximum", s.Path)
		}
		if s.Live.Scale > 0 || !check.IsWithinTypes(s.Schema, schema.TypeInteger) {
			addConversionViolation(&violations, expr.Or(check.IsInexact(value, s.Live), l.maybeRounded(value, s)), "multipleOf", s.Path)
		}
	default:
		if !check.IsWithinTypes(s.Schema, schema.TypeInteger) {
			inexact := expr.Or(check.IsInexact(value, expr.NewDecimalType(0)), expr.Compare(size, expr.AtLeast, expr.Float(check.MaxExactDouble)))
			addConversionViolation(&violations, expr.And(expr.Not(expr.IsInteger(value)), inexact), "type", s.Path)
		}
		limit := math.Exp2(63)
		if s.Live.Kind == table.Int32 {
			limit = math.Exp2(31)
		}
		if !isBounded(s.Schema, limit) {
			addConversionViolation(&violations, expr.And(isNumber, expr.IsNull(expr.Convert(value, s.Live))), "maximum", s.Path)
		}
	}
	return violations
}

// maybeRounded is true for a fraction with so many digits that reading the JSON may have rounded it.
func (l Loader) maybeRounded(value *expr.Expr, s Slot) *expr.Expr {
	const defaultScale = 6
	scale := s.Derived.Scale
	limit := math.Pow10(doubleDigits - min(scale, defaultScale))
	long := []*expr.Expr{l.MayBeRounded}
	if !isBounded(s.Schema, limit) {
		long = append(long, expr.Compare(expr.Abs(expr.Convert(value, expr.Double)), expr.AtLeast, expr.Float(limit)))
	}
	if scale > defaultScale {
		long = append(long, l.Regex.MatchPattern(expr.Coalesce(expr.ExactText(value), expr.GetScalarText(value)), `[1-9](\.?\d){15}`))
	}
	return expr.And(expr.Or(long...), expr.Not(expr.IsInteger(value)))
}

// isBounded reports whether validation has kept a number's magnitude below a limit.
func isBounded(node *schema.Node, limit float64) bool {
	if node == nil {
		return false
	}
	least, noMinimum := node.Minimum.Float64()
	most, noMaximum := node.Maximum.Float64()
	return noMinimum == nil && noMaximum == nil && -limit < least && most < limit
}

func (l Loader) checkItem(item *expr.Expr, array Slot) check.Violations {
	var violations check.Violations
	s := array.getItemSlot()
	if array.Live.ElementNotNull && !l.DropsNullItems && check.AdmitsNull(s.Schema) {
		addConversionViolation(&violations, expr.IsJSONType(item, schema.TypeNull), "required", s.Path)
	}
	return append(violations, l.CheckValue(item, s)...)
}

func (l Loader) checkFields(object *expr.Expr, s Slot) check.Violations {
	var violations check.Violations
	for _, derived := range s.Derived.Fields {
		live := s.Live.FindField(derived.Name)
		switch {
		case l.isVersion(s, derived.Name):
		case live == nil:
			for _, key := range derived.Keys {
				addMissingColumn(&violations, hasValue(expr.GetMember(object, key)), s.Path.AppendKey(key))
			}
		default:
			violations = append(violations, l.checkKeyVariants(object, s, derived, *live)...)
		}
	}
	for _, live := range s.Live.Fields {
		if l.needsValue(live) && !l.isVersion(s, live.Name) {
			violations = append(violations, checkRequiredField(object, s, live)...)
		}
	}
	return violations
}

// needsValue reports whether NULL is refused. Where an array holds no NULLs, NULL is stored as an empty one.
func (l Loader) needsValue(live table.Field) bool {
	return live.NotNull && (live.Type.Kind != table.Array || !l.DropsNullItems)
}

func (l Loader) checkKeyVariants(object *expr.Expr, s Slot, derived, live table.Field) check.Violations {
	var violations check.Violations
	for _, key := range derived.Keys {
		violations = append(violations, l.CheckValue(expr.GetMember(object, key), s.getFieldSlot(derived, live, key))...)
	}
	if len(derived.Keys) == 1 || violations == nil {
		return violations
	}
	var usable []*expr.Expr
	for _, key := range derived.Keys {
		usable = append(usable, l.isUsable(expr.GetMember(object, key), s.getFieldSlot(derived, live, key)))
	}
	return violations.OnlyWhen(expr.Not(expr.IsTrue(expr.Or(usable...))))
}

// requiresValue reports whether every object that is valid for node has a member key that is not null.
func requiresValue(node *schema.Node, key string) bool {
	return node != nil && slices.Contains(node.Required, key) && !check.AdmitsNull(node.FindProperty(key))
}

// checkRequiredField is the violation of a NOT NULL field that would get no value.
func checkRequiredField(object *expr.Expr, s Slot, live table.Field) check.Violations {
	var keys []string
	if derived := s.Derived.FindField(live.Name); derived != nil {
		keys = derived.Keys
	}
	var filled []*expr.Expr
	for _, key := range keys {
		if requiresValue(s.Schema, key) {
			return nil
		}
		filled = append(filled, hasValue(expr.GetMember(object, key)))
	}
	var violations check.Violations
	empty := expr.And(expr.IsJSONType(object, schema.TypeObject), expr.Not(expr.IsTrue(expr.Or(filled...))))
	addConversionViolation(&violations, empty, "required", s.Path.AppendKey(append(slices.Clip(keys), live.Name)[0]))
	return violations
}
