// Package step turns a recipe's steps into expressions that edit a JSON payload.
package step

import (
	"fmt"
	"slices"

	"github.com/snowmend/snowmend/generate/check"
	"github.com/snowmend/snowmend/generate/expr"
	"github.com/snowmend/snowmend/generate/recipe"
	"github.com/snowmend/snowmend/schema"
)

// Editor compiles the steps of one rule for one target schema.
type Editor struct {
	Checker *check.Checker
	Root    *schema.Node
	// ReadColumn reads an atomic column, for set.
	ReadColumn func(name string) *expr.Expr
	// ReadEntity reads a value of a valid entity as JSON, for set. It is NULL where there is none.
	ReadEntity func(set recipe.Step) *expr.Expr
	// Applies, if set, is a condition on every step.
	Applies *expr.Expr
	// ProtectValue, if set, transforms the value that a set step writes.
	ProtectValue func(set recipe.Step, value *expr.Expr) *expr.Expr
	// Atomic is true if the payload holds the atomic columns that failed. No step adds another.
	Atomic bool
	// Problems collects the steps that cannot be done.
	Problems recipe.Problems
	// Violations collects the tests for a value that a step has to change, and cannot.
	Violations check.Violations
}

// change is an edit of one value: under a condition, it is replaced or, with no new value, removed.
// The new value is never SQL NULL while the condition is true.
type change struct {
	when, to *expr.Expr
}

var unchanged = change{when: expr.False}

// edit returns the change to make to a value.
type edit func(old *expr.Expr) change

// stepContext is a step along with the schema of the value that it works on.
type stepContext struct {
	*Editor
	recipe.Step
	node *schema.Node
}

// objectChange is an edit of several members of one object, under one condition.
type objectChange struct {
	when        *expr.Expr
	assignments []assignment
}

// assignment replaces the value at a path of keys, or with a nil value removes it.
type assignment struct {
	keys  schema.Path
	value *expr.Expr
}

// ApplyStep edits the payload by steps[index], under a comment, and returns the test of whether that changed the payload.
// The later steps determine the value's final path, and so which schema it has to fit.
func (e *Editor) ApplyStep(payload *expr.Document, steps []recipe.Step, index int, comment string) (isChanged *expr.Expr) {
	final, _ := TraceDestination(steps[index].Path, steps[index+1:])
	s := stepContext{Editor: e, Step: steps[index], node: check.GetNodeAt(e.Root, final)}
	c := s.compileStep(payload)
	if c.when == expr.False {
		return expr.False
	}
	c.when = expr.And(e.Applies, s.testIf(payload, nil), c.when)
	if s.Verb == recipe.Scale {
		s.checkProducts(payload, c)
	}
	comparedKeys, _ := splitAtFirstArray(s.Path)
	before := payload.Read(comparedKeys)
	if len(c.assignments) > 1 {
		c.when = expr.BindValue(string(s.Verb)+"_applies", c.when)
	}
	for _, a := range c.assignments {
		value := a.value
		if value == nil || len(a.keys) > 0 && value == null && e.stripsNulls() {
			value = expr.Null(expr.JSON)
		} else if len(a.keys) > 0 && e.stripsNulls() && mayBeNull(value) {
			value = expr.BindValue("new_value", value)
			value = expr.If(expr.Not(expr.IsJSONType(value, schema.TypeNull)), value, nil)
		}
		edited := expr.Case([]expr.When{{If: c.when, Then: value, Note: comment}}, payload.Read(a.keys))
		payload.Write(a.keys, expr.BindValue("after_"+string(s.Verb), edited), value != a.value)
	}
	format := func(value *expr.Expr) *expr.Expr { return expr.Coalesce(expr.FormatCanonical(value), expr.Text("")) }
	return expr.Compare(format(before), expr.NotEqual, format(payload.Read(comparedKeys)))
}

// compileStep returns the step as a change of the smallest part of the payload that it has to rewrite.
func (s stepContext) compileStep(payload *expr.Document) objectChange {
	path, editValue := s.Path, func(old *expr.Expr) change {
		c := map[recipe.Verb]edit{
			recipe.Remove: s.removeValue, recipe.Prune: s.pruneProperties, recipe.Map: s.mapValue, recipe.Replace: s.replaceMatches,
			recipe.Cast: s.castValue, recipe.Truncate: s.truncateValue, recipe.Clamp: s.clampNumber, recipe.SQL: s.applyUserSQL,
			recipe.Split: s.splitString, recipe.Scale: s.scaleNumber, recipe.Lower: editText(expr.Lower), recipe.Upper: editText(expr.Upper), recipe.Trim: editText(s.trimText),
		}[s.Verb](old)
		c.when = expr.And(c.when, s.buildCondition(old))
		return c
	}
	if editObject := map[recipe.Verb]func(*expr.Document) objectChange{recipe.Rename: s.renameValue, recipe.Set: s.setValue}[s.Verb]; editObject != nil {
		if path, _ = recipe.SplitAtArrays(s.Path); len(path) == 0 {
			return editObject(payload)
		}
		editValue = func(item *expr.Expr) change { return s.mergeAssignments(item, editObject(expr.NewDocument(item))) }
	}
	keys, _ := splitAtFirstArray(path)
	c := s.editBelow(payload.Read(keys), path, len(keys), editValue)
	return objectChange{c.when, []assignment{{keys, c.to}}}
}

// mergeAssignments turns a change of an object's members into a change of the object.
func (e *Editor) mergeAssignments(object *expr.Expr, c objectChange) change {
	for _, a := range c.assignments {
		if len(a.keys) == 0 {
			object = a.value
		} else {
			object = e.putMember(object, a.keys[0].Key, a.value)
		}
	}
	return change{c.when, object}
}

// buildCondition is the step's "when", for a value that is present.
func (s stepContext) buildCondition(value *expr.Expr) *expr.Expr {
	switch s.When {
	case recipe.Missing:
		return expr.IsJSONType(value, schema.TypeNull)
	case recipe.Invalid:
		if s.node == check.Forbidden {
			return expr.True
		}
		return expr.NotNull(s.Checker.FindViolation(value, s.node, s.Path))
	}
	return expr.True
}

func (s stepContext) reportProblem(format string, args ...any) change {
	s.Problems = expr.AppendOnce(s.Problems, recipe.Problem{At: s.At, Message: fmt.Sprintf(format, args...)})
	return unchanged
}

// TraceDestination follows a value through later steps. It reports false if one of them may remove it.
func TraceDestination(path schema.Path, later []recipe.Step) (final schema.Path, stays bool) {
	stays = true
	for _, step := range later {
		if !HasPrefix(path, step.Path) {
			continue
		}
		switch step.Verb {
		case recipe.Rename:
			path = slices.Concat(step.To, path[len(step.Path):])
		case recipe.Remove, recipe.Prune:
			stays = false
		}
	}
	return path, stays
}

// HasPrefix reports whether path is at or below prefix.
func HasPrefix(path, prefix schema.Path) bool {
	return len(path) >= len(prefix) && slices.Equal(path[:len(prefix)], prefix)
}
