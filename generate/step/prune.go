package step

import (
	"slices"

	"github.com/snowmend/snowmend/generate/check"
	"github.com/snowmend/snowmend/generate/expr"
	"github.com/snowmend/snowmend/schema"
)

// maxPruneDepth ends the descent into a recursive schema. Validation decides about what lies deeper.
const maxPruneDepth = 15

// pruneProperties deletes, at and below the path, the properties that the schema forbids.
func (s stepContext) pruneProperties(old *expr.Expr) change {
	if s.node == check.Forbidden {
		return s.removeValue(old)
	}
	pruned := s.pruneValue(old, s.node, nil)
	if pruned == old {
		return unchanged
	}
	return change{expr.NotNull(old), pruned}
}

// pruneValue returns its input expression where the schema forbids nothing.
func (s stepContext) pruneValue(value *expr.Expr, node *schema.Node, inside []*schema.Node) *expr.Expr {
	if node == nil || node == check.Forbidden || len(inside) > maxPruneDepth || slices.Contains(inside, node) {
		return value
	}
	inside = append(slices.Clip(inside), node)
	var branches []expr.When

	entries := expr.ListEntries(value)
	kept := expr.FilterMap("e", entries,
		func(entry *expr.Expr) *expr.Expr { return s.allowsKey(node, expr.GetField(entry, "name")) },
		func(entry *expr.Expr) *expr.Expr { return s.pruneEntry(entry, node, inside) })
	if kept != entries {
		branches = append(branches, expr.When{If: expr.IsJSONType(value, schema.TypeObject), Then: expr.ObjectOf(kept)})
	}

	items := expr.ListItems(value)
	edited := expr.MapItems("x", items, func(item *expr.Expr) *expr.Expr { return s.pruneValue(item, check.GetItemNode(node), inside) })
	if edited != items {
		branches = append(branches, expr.When{If: expr.IsJSONType(value, schema.TypeArray), Then: expr.ArrayOf(edited)})
	}
	return expr.Case(branches, value)
}

func (s stepContext) allowsKey(node *schema.Node, key *expr.Expr) *expr.Expr {
	declared := expr.MapSlice(check.ListClosedParts(node), func(closed *schema.Node) *expr.Expr {
		return expr.Not(s.Checker.IsAdditionalKey(closed, key, s.Path))
	})
	if len(declared) == 0 {
		return expr.True
	}
	return expr.Or(declared...)
}

func (s stepContext) pruneEntry(entry *expr.Expr, node *schema.Node, inside []*schema.Node) *expr.Expr {
	key, value := expr.GetField(entry, "name"), expr.GetField(entry, "val")
	var branches []expr.When
	add := func(applies *expr.Expr, member *schema.Node) {
		if pruned := s.pruneValue(value, member, inside); pruned != value {
			branches = append(branches, expr.When{If: applies, Then: pruned})
		}
	}
	for _, name := range check.ListDeclaredKeys(node) {
		add(expr.InTexts(key, name), check.GetMemberNode(node, name))
	}
	for _, part := range check.ListConjuncts(node) {
		for _, property := range part.PatternProperties {
			only := &schema.Node{PatternProperties: []schema.Property{property}}
			add(s.Checker.DeclaresKey(only, key, s.Path), property.Schema)
		}
		if part.AdditionalProperties != nil {
			add(s.Checker.IsAdditionalKey(part, key, s.Path), part.AdditionalProperties)
		}
	}
	if len(branches) == 0 {
		return entry
	}
	return expr.NewEntry(key, expr.Case(branches, value))
}

func (s stepContext) removeValue(old *expr.Expr) change {
	if len(s.Path) == 0 {
		return s.reportProblem("the whole payload cannot be removed; use discard")
	}
	return change{when: expr.NotNull(old)}
}
