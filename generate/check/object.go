package check

import (
	"slices"

	"github.com/snowmend/snowmend/generate/expr"
	"github.com/snowmend/snowmend/schema"
)

func (c *Checker) checkObject(s checkedValue, node *schema.Node) Violations {
	violations := c.checkMembers(s, node)
	violations.addBounds(expr.CountItems(expr.ListKeys(s.value)), "Properties", node.MinProperties, node.MaxProperties, s.path)
	if node.Closed {
		violations = append(violations, c.checkUndeclaredKeys(s, node)...)
	}
	violations.AddNullable(expr.FindFirst("e", expr.ListEntries(s.value), func(entry *expr.Expr) *expr.Expr {
		return c.checkEntry(entry, node, s.path).FindFirst()
	}))
	return violations.OnlyWhen(s.isContainer(node, schema.TypeObject))
}

func (c *Checker) checkMembers(s checkedValue, node *schema.Node) Violations {
	var violations Violations
	lacks := func(name string) *expr.Expr {
		if c.mayHaveBeenNull(name, append(slices.Clip(s.beside), node)) {
			return expr.False
		}
		return expr.IsNull(expr.GetMember(s.value, name))
	}
	for _, name := range node.Required {
		violations.AddKeyword(lacks(name), "required", s.path.AppendKey(name))
	}
	for _, property := range node.Properties {
		member := checkedValue{value: expr.GetMember(s.value, property.Name), path: s.path.AppendKey(property.Name)}
		violations = append(violations, c.listViolations(member, property.Schema)...)
	}
	for _, dependency := range node.Dependencies {
		var needs Violations
		for _, name := range dependency.Required {
			needs.AddKeyword(lacks(name), "dependencies", s.path.AppendKey(name))
		}
		needs = append(needs, c.listViolations(s.withSibling(node), dependency.Schema)...)
		violations = append(violations, needs.OnlyWhen(expr.NotNull(expr.GetMember(s.value, dependency.Name)))...)
	}
	return violations
}

func (c *Checker) mayHaveBeenNull(name string, objects []*schema.Node) bool {
	refusesNull := func(object *schema.Node) bool { return !AdmitsNull(GetMemberNode(object, name)) }
	if !c.StripsNulls || c.strict || slices.ContainsFunc(objects, refusesNull) {
		return false
	}
	c.exemptCount++
	return true
}

// checkUndeclaredKeys names a property that a closed object should not have.
func (c *Checker) checkUndeclaredKeys(s checkedValue, node *schema.Node) Violations {
	leastKey := expr.BindValue("least_key", expr.FindUndeclaredKey(s.value, listPropertyNames(node)))
	key := expr.If(expr.StartsWith(leastKey, CommentKeyPrefix), expr.FindUndeclaredKeyAfterComments(s.value, listPropertyNames(node)), leastKey)
	if len(node.PatternProperties) > 0 {
		key = expr.FindFirst("k", expr.ListKeys(s.value), func(key *expr.Expr) *expr.Expr {
			return expr.If(c.IsAdditionalKey(node, key, s.path), key, nil)
		})
	}
	if key == nil {
		return nil
	}
	key = expr.BindValue("undeclared_key", key)
	return Violations{{If: expr.NotNull(key), Then: newUndeclaredKeyViolation(s.path, key)}}
}

func listPropertyNames(node *schema.Node) []string {
	return expr.MapSlice(node.Properties, func(property schema.Property) string { return property.Name })
}

// CommentKeyPrefix starts the keys that Enrich exempts from additionalProperties.
const CommentKeyPrefix = "#"

// IsAdditionalKey tests whether a node's additionalProperties applies to a key.
func (c *Checker) IsAdditionalKey(node *schema.Node, key *expr.Expr, path schema.Path) *expr.Expr {
	return expr.Not(expr.Or(c.DeclaresKey(node, key, path), expr.StartsWith(key, CommentKeyPrefix)))
}

// DeclaresKey tests whether a node's properties or patternProperties take in a key.
func (c *Checker) DeclaresKey(node *schema.Node, key *expr.Expr, path schema.Path) *expr.Expr {
	tests := []*expr.Expr{expr.InTexts(key, listPropertyNames(node)...)}
	for _, property := range node.PatternProperties {
		matches := c.matchPattern(key, property.Name, "patternProperties", path)
		if matches == nil {
			return expr.True
		}
		tests = append(tests, matches)
	}
	return expr.Or(tests...)
}

// checkEntry checks a member whose key is known only when the SQL runs.
func (c *Checker) checkEntry(entry *expr.Expr, node *schema.Node, path schema.Path) Violations {
	key := expr.GetField(entry, "name")
	member := checkedValue{value: expr.GetField(entry, "val"), path: path.AppendKey("*"), present: true}
	var violations Violations
	for _, property := range node.PatternProperties {
		if matches := c.matchPattern(key, property.Name, "patternProperties", path); matches != nil {
			violations = append(violations, c.listViolations(member, property.Schema).OnlyWhen(matches)...)
		}
	}
	if node.AdditionalProperties != nil {
		undeclared := c.IsAdditionalKey(node, key, path)
		violations = append(violations, c.listViolations(member, node.AdditionalProperties).OnlyWhen(undeclared)...)
	}
	return violations
}
