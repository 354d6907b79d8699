package step

import (
	"github.com/snowmend/snowmend/generate/check"
	"github.com/snowmend/snowmend/generate/expr"
	"github.com/snowmend/snowmend/schema"
)

// whiteSpace lists Unicode's white space and the byte order mark, for a character class.
const whiteSpace = `\t-\r \x{85}\x{A0}\x{1680}\x{2000}-\x{200A}\x{2028}\x{2029}\x{202F}\x{205F}\x{3000}\x{FEFF}`

// editText returns the edit that applies transform to a string.
func editText(transform func(text *expr.Expr) *expr.Expr) edit {
	return func(old *expr.Expr) change {
		return change{expr.IsJSONType(old, schema.TypeString), expr.ToJSON(transform(expr.GetScalarText(old)))}
	}
}

// trimText anchors the trailing space at the character before it, so that a backtracking matcher takes linear time.
func (s stepContext) trimText(text *expr.Expr) *expr.Expr {
	return s.Checker.Regex.ReplacePattern(text, `^[`+whiteSpace+`]+|([^`+whiteSpace+`])[`+whiteSpace+`]+$`, `\1`)
}

// splitString makes an array of a string's parts. Text that starts as JSON does is left for cast.
func (s stepContext) splitString(old *expr.Expr) change {
	if s.node == check.Forbidden || check.GetLimits(s.node).Types&schema.TypeArray == 0 {
		return s.reportProblem("the schema does not allow an array at %s; check the path", s.Path)
	}
	re, text := s.Checker.Regex, expr.GetScalarText(old)
	items := expr.MapItems("piece", expr.SplitText(text, s.Separator), func(part *expr.Expr) *expr.Expr {
		return s.convertItem(expr.BindValue("item_value", expr.ToJSON(s.trimText(part))), check.GetItemNode(s.node), schema.TypeString)
	})
	isList := expr.And(expr.IsJSONType(old, schema.TypeString), expr.Not(re.MatchPattern(text, jsonTextPattern)))
	return change{isList, expr.If(re.MatchPattern(text, `[^`+whiteSpace+`]`), expr.ArrayOf(items), expr.JSONLiteral("[]"))}
}
