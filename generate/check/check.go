// Package check compiles JSON Schema, draft 4, into expressions with the outcomes of Enrich's validator.
package check

import (
	"slices"

	"github.com/snowmend/snowmend/generate/expr"
	"github.com/snowmend/snowmend/schema"
)

// Checker compiles the checks of one rule.
type Checker struct {
	Regex expr.Regex
	// StripsNulls is true if an absent member may have been tracked as null.
	StripsNulls bool
	// UTF16 counts lengths in UTF-16 units rather than code points.
	UTF16 bool
	// GetMaxLength, if set, returns the limit that applies at a path instead of the schema's maxLength.
	GetMaxLength func(path schema.Path, schemaLimit int) *expr.Expr
	// TestDigest, if set, tests the text at a path for being the digest of a value that passed the string keywords. It is never NULL.
	TestDigest func(path schema.Path, text *expr.Expr) *expr.Expr
	// Unchecked are keywords that may be skipped where they cannot be checked.
	Unchecked []string
	// Unsupported collects the others that cannot be checked.
	Unsupported []UnsupportedKeyword

	inside      []*schema.Node // the schemas being compiled, to find recursion
	strict      bool           // treat an absent member as absent, ignoring StripsNulls
	exemptCount int            // how many required members StripsNulls has exempted
}

// UnsupportedKeyword is a keyword that SQL cannot check.
type UnsupportedKeyword struct {
	Keyword string
	Path    schema.Path
	Cause   string
}

// checkedValue is a value under validation.
type checkedValue struct {
	value   *expr.Expr
	path    schema.Path
	present bool           // it cannot be SQL NULL
	beside  []*schema.Node // other schemas that it has to pass too
}

// FindViolation is NULL if the value is absent or valid, and otherwise its first violation.
// It is nil when every value is valid.
func (c *Checker) FindViolation(value *expr.Expr, node *schema.Node, path schema.Path) *expr.Expr {
	return c.listViolations(checkedValue{value: value, path: path}, node).FindFirst()
}

// FindPayloadViolation is FindViolation for a whole payload, which may not be absent.
func (c *Checker) FindPayloadViolation(payload *expr.Expr, root *schema.Node) *expr.Expr {
	var violations Violations
	violations.AddKeyword(expr.IsNull(payload), "type", nil)
	return append(violations, c.listViolations(checkedValue{value: payload, present: true}, root)...).FindFirst()
}

// listViolations are in order: each may count on the value having passed those before it.
func (c *Checker) listViolations(s checkedValue, node *schema.Node) Violations {
	if node == nil {
		return nil
	}
	if slices.Contains(c.inside, node) {
		c.reportUnsupported("$ref", s.path, "it is recursive")
		return nil
	}
	c.inside = append(c.inside, node)
	defer func() { c.inside = c.inside[:len(c.inside)-1] }()

	var violations Violations
	if types := GetTypes(node); types != 0 {
		violations.AddKeyword(expr.Not(HasType(s.value, types)), "type", s.path)
	}
	if node.Enum != nil {
		violations.AddKeyword(notListed(s.value, node), "enum", s.path)
	}
	return slices.Concat(violations, c.checkNumber(s, node), c.checkString(s, node),
		c.checkArray(s, node), c.checkObject(s, node), c.checkCombinations(s, node))
}

func (c *Checker) reportUnsupported(keyword string, path schema.Path, cause string) {
	known := func(r UnsupportedKeyword) bool { return r.Keyword == keyword && r.Cause == cause }
	if !slices.Contains(c.Unchecked, keyword) && !slices.ContainsFunc(c.Unsupported, known) {
		c.Unsupported = append(c.Unsupported, UnsupportedKeyword{Keyword: keyword, Path: path, Cause: cause})
	}
}

// GetTypes are those that a node's own "type" admits; none means all.
func GetTypes(node *schema.Node) schema.JSONTypes {
	if node == nil || node.Types == 0 {
		return 0
	}
	if node.Nullable || node.ParentNullable {
		return node.Types | schema.TypeNull
	}
	return node.Types
}

// IsWithinTypes reports whether a value that passes the node is null or of one of the types.
func IsWithinTypes(node *schema.Node, types schema.JSONTypes) bool {
	if types&schema.TypeNumber != 0 {
		types |= schema.TypeInteger
	}
	return GetTypes(node) != 0 && GetTypes(node)&^(types|schema.TypeNull) == 0
}

// HasType tests a present value against a "type" keyword.
func HasType(value *expr.Expr, types schema.JSONTypes) *expr.Expr {
	if types&(schema.TypeInteger|schema.TypeNumber) == schema.TypeInteger {
		return expr.Or(expr.IsInteger(value), expr.IsJSONType(value, types&^schema.TypeInteger))
	}
	return expr.IsJSONType(value, types)
}

// buildTypeGuard is the condition under which keywords for one JSON type apply.
// Where the node's own type leaves only null besides, there is none: all tests of null are NULL.
func buildTypeGuard(value *expr.Expr, node *schema.Node, types schema.JSONTypes) *expr.Expr {
	switch {
	case IsWithinTypes(node, types):
		return expr.True
	case GetTypes(node) != 0 && GetTypes(node)&types == 0:
		return expr.False
	}
	return expr.IsJSONType(value, types)
}
