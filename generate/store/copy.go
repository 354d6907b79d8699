package store

import (
	"slices"
	"strings"

	"github.com/snowmend/snowmend/generate/check"
	"github.com/snowmend/snowmend/generate/expr"
	"github.com/snowmend/snowmend/schema"
	"github.com/snowmend/snowmend/schema/table"
)

// CopyValue gives a failed row's value in the good table's type. Structs are rebuilt by name,
// because each table has the fields that its own loader has needed, in the order that it needed them.
func (l Loader) CopyValue(value *expr.Expr, to table.Type) *expr.Expr {
	from := value.Type
	switch {
	case sameShape(from, to):
		return value
	case from.Kind == table.Struct && to.Kind == table.Struct:
		return expr.If(expr.NotNull(value), l.copyFields(value, to), nil)
	case from.Kind == table.Array && to.Kind == table.Array:
		return expr.MapItems("x", value, func(item *expr.Expr) *expr.Expr { return l.CopyValue(item, *to.Element) })
	case isTimestamp(from) && isTimestamp(to):
		return expr.ConvertTimestamp(value, to)
	case isWidening(from, to):
		return expr.Cast(value, to)
	case isUnusualNumber(from, to):
		return expr.Parse(expr.Cast(value, expr.String), to)
	}
	if asJSON, slot, ok := viaJSON(value, to, nil); ok {
		return l.ConvertValue(asJSON, slot)
	}
	return expr.Null(to)
}

func (l Loader) copyFields(record *expr.Expr, to table.Type) *expr.Expr {
	items := make([]expr.Item, len(to.Fields))
	for i, field := range to.Fields {
		items[i] = expr.Item{Name: field.Name, Value: expr.Null(field.Type)}
		if value := expr.GetField(record, field.Name); value != nil {
			items[i].Value = l.CopyValue(value, field.Type)
		}
	}
	return expr.NewRecord(items...)
}

// CheckCopy says when CopyValue would lose something or break a constraint. A nil "to" is no column at all.
func (l Loader) CheckCopy(value *expr.Expr, from table.Field, to *table.Field, path schema.Path) check.Violations {
	var violations check.Violations
	if to == nil {
		addMissingColumn(&violations, HasData(value), path)
		return violations
	}
	if l.needsValue(*to) && !from.NotNull {
		addConversionViolation(&violations, expr.IsNull(value), "required", path)
	}
	switch source, target := from.Type, to.Type; {
	case source.Kind == table.Struct && target.Kind == table.Struct:
		violations = append(violations, l.checkCopiedFields(value, target, path).OnlyWhen(expr.NotNull(value))...)
	case source.Kind == table.Array && target.Kind == table.Array:
		violations.AddNullable(expr.FindFirst("x", value, func(item *expr.Expr) *expr.Expr {
			return l.CheckCopy(item, getElementField(source), new(getElementField(target)), path.AppendItems()).FindFirst()
		}))
	case source.Kind == table.String && target.Kind == table.String:
		if target.Length > 0 && (source.Length == 0 || source.Length > target.Length) {
			addConversionViolation(&violations, expr.Compare(expr.Length(value), expr.Greater, expr.Int(target.Length)), "maxLength", path)
		}
	case sameShape(source, target), isTimestamp(source) && isTimestamp(target), isWidening(source, target):
	case isUnusualNumber(source, target):
		same := expr.Compare(expr.Cast(l.CopyValue(value, target), expr.String), expr.Equal, expr.Cast(value, expr.String))
		addConversionViolation(&violations, expr.And(expr.NotNull(value), expr.Not(expr.IsTrue(same))), "type", path)
	default:
		asJSON, slot, ok := viaJSON(value, target, path)
		if !ok {
			addConversionViolation(&violations, HasData(value), "type", path)
			break
		}
		addConversionViolation(&violations, expr.And(expr.NotNull(value), expr.IsNull(asJSON)), "type", path)
		violations = append(violations, l.CheckValue(asJSON, slot)...)
	}
	return violations
}

func (l Loader) checkCopiedFields(record *expr.Expr, to table.Type, path schema.Path) check.Violations {
	var violations check.Violations
	for _, field := range record.Type.Fields {
		violations = append(violations, l.CheckCopy(expr.GetField(record, field.Name), field, to.FindField(field.Name), path.AppendKey(field.Name))...)
	}
	for _, field := range to.Fields {
		if l.needsValue(field) && record.Type.FindField(field.Name) == nil {
			addConversionViolation(&violations, expr.True, "required", path.AppendKey(field.Name))
		}
	}
	return violations
}

// HasData is true for a stored value that says something, and otherwise false or NULL.
func HasData(value *expr.Expr) *expr.Expr {
	if value.Type.Kind == table.Array {
		return expr.NotEmpty(value)
	}
	return expr.NotNull(value)
}

func getElementField(array table.Type) table.Field {
	return table.Field{Type: *array.Element, NotNull: array.ElementNotNull}
}

func sameShape(a, b table.Type) bool {
	sameField := func(x, y table.Field) bool { return strings.EqualFold(x.Name, y.Name) && sameShape(x.Type, y.Type) }
	return a.Kind == b.Kind && a.Precision == b.Precision && a.Scale == b.Scale && a.Name == b.Name &&
		slices.EqualFunc(a.Fields, b.Fields, sameField) && (a.Element == nil || sameShape(*a.Element, *b.Element))
}

func isTimestamp(t table.Type) bool {
	return t.Kind == table.Timestamp || t.Kind == table.ZonedTimestamp
}

func isNumber(t table.Type) bool {
	return t.Kind == table.Int32 || t.Kind == table.Int64 || t.Kind == table.Double || t.Kind == table.Decimal
}

// isUnusualNumber is for number types that today's loaders do not use, as older tables have them. Those convert by way of text.
func isUnusualNumber(from, to table.Type) bool {
	unusual := func(t table.Type) bool {
		return t.Kind == table.Other && slices.Contains([]string{"TINYINT", "SMALLINT", "BYTE", "SHORT", "FLOAT"}, strings.ToUpper(t.Name))
	}
	return unusual(from) && (isNumber(to) || unusual(to)) || isNumber(from) && unusual(to)
}

func isWidening(from, to table.Type) bool {
	if from.Kind == table.Decimal && to.Kind == table.Decimal {
		return to.Scale >= from.Scale && to.Precision-to.Scale >= from.Precision-from.Scale
	}
	return from.Kind == table.Int32 && (to.Kind == table.Int64 || to.Kind == table.Double)
}

// viaJSON converts between two number types, or two ways to store JSON, as if the value had just been tracked.
func viaJSON(value *expr.Expr, to table.Type, path schema.Path) (*expr.Expr, Slot, bool) {
	from := value.Type
	switch {
	case isNumber(from) && isNumber(to):
		return expr.ToJSON(value), Slot{Derived: from, Live: to, Path: path}, true
	case isUntyped(from) && (isUntyped(to) || to.Kind == table.String), from.Kind == table.String && isUntyped(to):
		return expr.AsJSON(value), Slot{Derived: expr.JSON, Live: to, Path: path}, true
	}
	return nil, Slot{}, false
}
