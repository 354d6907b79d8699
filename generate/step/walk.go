package step

import (
	"slices"

	"github.com/snowmend/snowmend/generate/expr"
	"github.com/snowmend/snowmend/schema"
)

// applyTo is the value after the change. A removal cannot be applied to the value itself.
func (c change) applyTo(old *expr.Expr) *expr.Expr { return expr.If(c.when, c.to, old) }

// editAt turns an edit of the values at a path into a change of the value that holds them.
// The edit's condition has to imply that its value is present.
func (e *Editor) editAt(value *expr.Expr, path schema.Path, edit edit) change {
	if len(path) == 0 {
		return edit(value)
	}
	if path[0].Each {
		return eachItem(value, func(item *expr.Expr) change { return e.editAt(item, path[1:], edit) })
	}
	c := e.editAt(expr.GetMember(value, path[0].Key), path[1:], edit)
	c.to = e.putMember(value, path[0].Key, c.to)
	return c
}

func eachItem(array *expr.Expr, edit edit) change {
	var c change
	edited := expr.MapItems("x", expr.ListItems(array), func(item *expr.Expr) *expr.Expr {
		c = edit(item)
		return c.applyTo(item)
	})
	switch {
	case c.when == expr.False:
		return unchanged
	case c.to == nil:
		edited = expr.FilterMap("x", expr.ListItems(array), func(item *expr.Expr) *expr.Expr {
			return expr.Not(expr.IsTrue(edit(item).when))
		}, nil)
	}
	return change{expr.IsJSONType(array, schema.TypeArray), expr.ArrayOf(edited)}
}

// putMember sets a member, or removes it when the value is nil.
func (e *Editor) putMember(object *expr.Expr, key string, value *expr.Expr) *expr.Expr {
	switch {
	case value == nil || value == null && e.stripsNulls():
		return expr.RemoveMember(object, key)
	case e.stripsNulls() && mayBeNull(value):
		value = expr.BindValue("new_value", value)
		return expr.If(expr.IsJSONType(value, schema.TypeNull), expr.RemoveMember(object, key), expr.SetMember(object, key, value))
	}
	return expr.SetMember(object, key, value)
}

// stripsNulls reports whether the payload is stored as it stands, so a step must not leave a null member in it.
func (e *Editor) stripsNulls() bool { return e.Checker.StripsNulls && !e.Atomic }

// mayBeNull reports whether a new value can be JSON's null, which comes only from the recipe itself.
func mayBeNull(value *expr.Expr) bool {
	if value != nil && (value.Op == expr.OpCase || value.Op == expr.OpCoalesce) {
		return slices.ContainsFunc(value.Args, mayBeNull)
	}
	return value == null
}

// isMissing is true for an absent or null value, and otherwise false.
func isMissing(value *expr.Expr) *expr.Expr {
	return expr.Or(expr.IsNull(value), expr.IsJSONType(value, schema.TypeNull))
}

// writeBelow changes a member so that it has value at a path of keys, and creates the missing objects on the way.
// A nil member is known to be absent.
func (e *Editor) writeBelow(member *expr.Expr, keys schema.Path, value *expr.Expr) change {
	when := expr.True
	for depth := len(keys) - 1; depth >= 0; depth-- {
		object := expr.JSONLiteral("{}")
		if member != nil {
			parent := expr.GetPath(member, keys[:depth])
			when = expr.And(expr.Or(expr.IsNull(parent), expr.IsJSONType(parent, schema.TypeObject|schema.TypeNull)), when)
			object = expr.If(isMissing(parent), object, parent)
		}
		value = e.putMember(object, keys[depth].Key, value)
	}
	return change{when, value}
}

// splitAtFirstArray cuts a path before its first [*], so that only keys are left.
func splitAtFirstArray(path schema.Path) (keys, rest schema.Path) {
	end := slices.IndexFunc(path, func(segment schema.Segment) bool { return segment.Each })
	if end < 0 {
		return path, nil
	}
	return path[:end], path[end:]
}
