package step

import (
	"slices"

	"github.com/snowmend/snowmend/generate/check"
	"github.com/snowmend/snowmend/generate/expr"
	"github.com/snowmend/snowmend/generate/recipe"
	"github.com/snowmend/snowmend/schema"
)

// testIf tests those entries of the step's "if" that are directly in an object: the payload, or an item of the arrays at itemPath.
func (s stepContext) testIf(object *expr.Document, itemPath schema.Path) *expr.Expr {
	var tests []*expr.Expr
	for _, condition := range s.If {
		arrays, keys := recipe.SplitAtArrays(condition.Path)
		if !slices.Equal(arrays, itemPath) {
			continue
		}
		value := object.Read(keys)
		if s.Atomic {
			value = expr.Coalesce(value, ConvertColumn(s.ReadColumn(keys[0].Key)))
		}
		alternatives := expr.MapSlice(condition.Values, newValueMatcher(value))
		if slices.ContainsFunc(condition.Values, recipe.Value.IsNull) {
			alternatives = append(alternatives, expr.IsNull(value))
		}
		tests = append(tests, expr.Or(alternatives...))
	}
	return expr.And(tests...)
}

// newValueMatcher returns a test of value against a recipe's constant. An unquoted 1 stands for
// the number and for the string, since a value that is still to be repaired is not bound by the schema.
func newValueMatcher(value *expr.Expr) func(recipe.Value) *expr.Expr {
	text := expr.BindValue("text_value", expr.If(expr.IsJSONType(value, schema.TypeString), expr.GetScalarText(value), nil))
	number := expr.BindValue("number_value", expr.If(expr.IsJSONType(value, schema.TypeNumber), expr.Convert(value, expr.Double), nil))
	return func(constant recipe.Value) *expr.Expr {
		var tests []*expr.Expr
		resolved := constant.ResolveFor(nil)
		if exact, isDouble := check.AsExactDouble(resolved); isDouble {
			tests = append(tests, expr.Compare(number, expr.Equal, expr.Float(exact)))
		} else if _, isText := resolved.(string); !isText {
			tests = append(tests, check.EqualsConstant(value, resolved))
		}
		if constantText, isScalar := constant.GetText(); isScalar {
			tests = append(tests, expr.InTexts(text, constantText))
		}
		return expr.Or(tests...)
	}
}

// editBelow is editAt for the value at path[:depth], which also tests the step's "if" in each array item on the way.
func (s stepContext) editBelow(value *expr.Expr, path schema.Path, depth int, edit edit) change {
	keys, rest := splitAtFirstArray(path[depth:])
	if len(rest) == 0 {
		return s.editAt(value, keys, edit)
	}
	depth += len(keys) + 1
	return s.editAt(value, path[depth-len(keys)-1:depth], func(item *expr.Expr) change {
		c := s.editBelow(item, path, depth, edit)
		c.when = expr.And(s.testIf(expr.NewDocument(item), path[:depth]), c.when)
		return c
	})
}

// testAnyValue is true if a value at the step's path, below the object at s.Path[:depth], meets the step's conditions and passes test.
func (s stepContext) testAnyValue(object *expr.Document, depth int, test func(*expr.Expr) *expr.Expr) *expr.Expr {
	keys, rest := splitAtFirstArray(s.Path[depth:])
	value, meetsIf := object.Read(keys), s.testIf(object, s.Path[:depth])
	if len(rest) == 0 {
		return expr.And(meetsIf, test(value), s.buildCondition(value))
	}
	return expr.And(meetsIf, expr.Any("x", expr.ListItems(value), func(item *expr.Expr) *expr.Expr {
		return s.testAnyValue(expr.NewDocument(item), depth+len(keys)+1, test)
	}))
}
