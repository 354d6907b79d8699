package step

import (
	"github.com/snowmend/snowmend/generate/expr"
	"github.com/snowmend/snowmend/schema"
)

const (
	// jsonTextPattern matches the start of an object or an array, also one that was encoded twice.
	jsonTextPattern = `^\s*"?\s*[\[{]`
	// hugeExponentPattern finds a number that may be outside a double's range.
	hugeExponentPattern = `[:,\[]\s*-?[\d.]+[eE][+-]?\d{3}`
	stringToken         = `"([^"\\]|\\.)*"`
)

// convertStructure is JSON text as an object or array, or an object with the keys "0" to "n" as an array.
// It is NULL unless the result has one of the types, and nil if they have neither.
func (s stepContext) convertStructure(old *expr.Expr, types schema.JSONTypes) *expr.Expr {
	if types &= schema.TypeObject | schema.TypeArray; types == 0 {
		return nil
	}
	value := expr.BindValue("parsed_value", expr.If(expr.IsJSONType(old, schema.TypeString), s.parseJSONText(old), old))
	branches := []expr.When{{If: expr.IsJSONType(value, types), Then: value}}
	if types == schema.TypeArray {
		branches = append(branches, expr.When{If: s.hasIndexKeys(value), Then: expr.ArrayOf(expr.ListIndexedMembers(value))})
	}
	return expr.Case(branches, nil)
}

// parseJSONText is the object or array in a string, or NULL.
func (s stepContext) parseJSONText(value *expr.Expr) *expr.Expr {
	re, text := s.Checker.Regex, expr.BindValue("string_text", expr.If(expr.IsJSONType(value, schema.TypeString), expr.GetScalarText(value), nil))
	limit := expr.Int(expr.MaxBracketCount)
	isShallow := expr.Or(expr.Compare(expr.Length(text), expr.AtMost, limit), expr.Compare(expr.Length(re.ReplacePattern(text, `[^\[{]+`, "")), expr.AtMost, limit))
	isReadable := expr.And(re.MatchPattern(text, `^\s*[\[{]`), expr.Not(re.MatchPattern(text, hugeExponentPattern)), isShallow)
	jsonText := expr.BindValue("json_text", expr.If(isReadable, text, nil))
	if !s.stripsNulls() {
		return expr.ParseStrictJSON(jsonText)
	}
	// Each pattern also matches every other string whole, so that no match starts inside one.
	// The first removes the null members that follow a comma, and the second those that do not.
	withoutNulls := re.ReplacePattern(jsonText, `(`+stringToken+`)|,\s*`+stringToken+`\s*:\s*null`, `\1`)
	withoutNulls = re.ReplacePattern(withoutNulls, stringToken+`\s*:\s*null\s*,?|(`+stringToken+`)`, `\2`)
	return expr.If(expr.NotNull(expr.ParseStrictJSON(jsonText)), expr.ParseJSON(expr.BindValue("without_nulls", withoutNulls)), nil)
}

// hasIndexKeys is true for an object whose keys are "0" to "n", each once, or that has none.
func (s stepContext) hasIndexKeys(object *expr.Expr) *expr.Expr {
	keys := expr.BindValue("object_keys", expr.ListKeys(object))
	keyCount := expr.BindValue("key_count", expr.CountItems(keys))
	hasOtherKey := expr.Any("k", keys, func(key *expr.Expr) *expr.Expr {
		index := expr.If(s.Checker.Regex.MatchPattern(key, `^(0|[1-9]\d{0,8})$`), expr.Convert(expr.ParseNumber(key), expr.Int64), nil)
		return expr.Not(expr.IsTrue(expr.Compare(index, expr.Less, keyCount)))
	})
	return expr.And(expr.IsJSONType(object, schema.TypeObject), expr.Not(expr.IsTrue(hasOtherKey)), expr.Compare(expr.CountDistinct(keys), expr.Equal, keyCount))
}
