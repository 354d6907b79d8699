package check

import (
	"slices"

	"github.com/snowmend/snowmend/generate/expr"
	"github.com/snowmend/snowmend/schema"
)

func (s checkedValue) withSibling(node *schema.Node) checkedValue {
	s.beside = append(slices.Clip(s.beside), node)
	return s
}

func (c *Checker) checkCombinations(s checkedValue, node *schema.Node) Violations {
	s = s.withSibling(node)
	violations := c.listViolations(s, node.Ref)
	for _, part := range node.AllOf {
		violations = append(violations, c.listViolations(s, part)...)
	}
	applies := expr.True
	if !s.present {
		applies = expr.NotNull(s.value)
	}
	s.present = true
	if node.AnyOf != nil {
		violations.AddKeyword(expr.And(applies, expr.Not(expr.Or(c.testAlternatives(s, node.AnyOf)...))), "anyOf", s.path)
	}
	if node.OneOf != nil {
		violations.AddKeyword(expr.And(applies, c.notExactlyOne(s, node.OneOf)), "oneOf", s.path)
	}
	if node.Not != nil {
		violations.AddKeyword(expr.And(applies, c.testAlternativesStrictly(s, []*schema.Node{node.Not})[0]), "not", s.path)
	}
	return violations
}

// testAlternatives tests a value against each alternative. No test is ever NULL.
func (c *Checker) testAlternatives(s checkedValue, alternatives []*schema.Node) []*expr.Expr {
	return expr.MapSlice(alternatives, func(node *schema.Node) *expr.Expr { return expr.IsNull(c.listViolations(s, node).FindFirst()) })
}

// testAlternativesStrictly is for keywords that a match can break, where exempting an absent member would hold a valid event.
func (c *Checker) testAlternativesStrictly(s checkedValue, alternatives []*schema.Node) []*expr.Expr {
	defer func(strict bool) { c.strict = strict }(c.strict)
	c.strict = true
	return c.testAlternatives(s, alternatives)
}

func (c *Checker) notExactlyOne(s checkedValue, alternatives []*schema.Node) *expr.Expr {
	exemptCount := c.exemptCount
	passes := c.testAlternatives(s, alternatives)
	if c.exemptCount == exemptCount {
		return expr.Compare(countTrue(passes), expr.NotEqual, expr.Int(1))
	}
	several := expr.Compare(countTrue(c.testAlternativesStrictly(s, alternatives)), expr.Greater, expr.Int(1))
	return expr.Or(several, expr.Not(expr.Or(passes...)))
}

func countTrue(tests []*expr.Expr) *expr.Expr {
	ones := expr.MapSlice(tests, func(test *expr.Expr) *expr.Expr { return expr.If(test, expr.Int(1), expr.Int(0)) })
	return expr.ApplyOperator(expr.Plus, ones...)
}
