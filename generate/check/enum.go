package check

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/snowmend/snowmend/generate/expr"
	"github.com/snowmend/snowmend/schema"
)

func notListed(value *expr.Expr, node *schema.Node) *expr.Expr {
	var texts []string
	var others []*expr.Expr
	admitsNull := node.Nullable
	for _, constant := range node.Enum {
		switch constant := constant.(type) {
		case nil:
			admitsNull = true
		case string:
			texts = append(texts, constant)
		default:
			others = append(others, EqualsConstant(value, constant))
		}
	}
	listedText := expr.InTexts(expr.GetScalarText(value), texts...)
	if len(texts) > 0 && IsWithinTypes(node, schema.TypeString) && (admitsNull || GetTypes(node)&schema.TypeNull == 0) {
		return expr.Not(listedText)
	}
	if admitsNull {
		others = append(others, EqualsConstant(value, nil))
	}
	listed := expr.Or(append(others, expr.And(expr.IsJSONType(value, schema.TypeString), listedText))...)
	return expr.And(expr.NotNull(value), expr.Not(expr.IsTrue(listed)))
}

// EqualsConstant is true when a value is the JSON constant, and otherwise false or NULL.
func EqualsConstant(value *expr.Expr, constant any) *expr.Expr {
	switch constant := constant.(type) {
	case string:
		return expr.And(expr.IsJSONType(value, schema.TypeString), expr.InTexts(expr.GetScalarText(value), constant))
	case json.Number:
		return expr.And(expr.IsJSONType(value, schema.TypeNumber), compareNumber(value, expr.Equal, constant))
	case bool:
		truth := expr.Convert(value, expr.Bool)
		if !constant {
			truth = expr.Not(truth)
		}
		return expr.And(expr.IsJSONType(value, schema.TypeBoolean), truth)
	case []any:
		items := expr.ListItems(value)
		tests := []*expr.Expr{expr.IsJSONType(value, schema.TypeArray), hasSize(items, len(constant))}
		for i, item := range constant {
			tests = append(tests, EqualsConstant(expr.GetItem(items, i), item))
		}
		return expr.And(tests...)
	case map[string]any:
		tests := []*expr.Expr{expr.IsJSONType(value, schema.TypeObject), hasSize(expr.ListKeys(value), len(constant))}
		for _, key := range slices.Sorted(maps.Keys(constant)) {
			tests = append(tests, EqualsConstant(expr.GetMember(value, key), constant[key]))
		}
		return expr.And(tests...)
	}
	return expr.IsJSONType(value, schema.TypeNull)
}

func hasSize(list *expr.Expr, size int) *expr.Expr {
	return expr.Compare(expr.CountItems(list), expr.Equal, expr.Int(size))
}
