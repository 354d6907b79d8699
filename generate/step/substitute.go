package step

import (
	"github.com/snowmend/snowmend/generate/expr"
	"github.com/snowmend/snowmend/internal/regex"
	"github.com/snowmend/snowmend/schema"
)

// mapValue is the map step.
func (s stepContext) mapValue(old *expr.Expr) change {
	matchesValue := newValueMatcher(old)
	var branches []expr.When
	for _, swap := range s.Values {
		branches = append(branches, expr.When{If: matchesValue(swap.From), Then: s.buildLiteral(swap.To.ResolveFor(s.node))})
	}
	if len(branches) == 1 {
		return change{branches[0].If, branches[0].Then}
	}
	return change{expr.NotNull(old), expr.Case(branches, old)}
}

// replaceMatches replaces every match in a string.
func (s stepContext) replaceMatches(old *expr.Expr) change {
	var pattern, replacement string
	parsed, err := regex.ParseGo(s.Pattern)
	if err == nil {
		pattern, replacement, err = parsed.RenderReplacement(regex.Flavour(s.Checker.Regex), s.With)
	}
	if err != nil {
		return s.reportProblem("the pattern %q cannot be used: %v", s.Pattern, err)
	}
	return editText(func(text *expr.Expr) *expr.Expr { return expr.Replace(text, pattern, replacement) })(old)
}

// applyUserSQL runs the user's expression, in which "value" is a string's content or any other value's JSON text.
// A NULL result leaves the value alone.
func (s stepContext) applyUserSQL(old *expr.Expr) change {
	text := expr.If(expr.IsJSONType(old, schema.TypeObject|schema.TypeArray), expr.JSONText(old), expr.GetScalarText(old))
	raw := expr.NewGuardedSQL(expr.NewRawSQL(s.Expr, expr.String))
	result := expr.BindVariable("value", text, expr.If(expr.NotNull(raw), expr.ToJSON(raw), nil))
	return change{expr.NotNull(old), expr.Coalesce(result, old)}
}
