package pseudonym

import (
	"slices"

	"github.com/snowmend/snowmend/generate/expr"
	"github.com/snowmend/snowmend/generate/recipe"
	"github.com/snowmend/snowmend/generate/route"
	"github.com/snowmend/snowmend/schema"
)

// A failed row's atomic columns and valid entities are hashed already, so a step that copies from them may copy a digest.

// listCopiedPaths lists where a set step puts the values that the PII rules may cover in the entity that it reads.
func (p Policy) listCopiedPaths(s recipe.Step) []JSONPath {
	if s.Entity == nil {
		return nil
	}
	var paths []JSONPath
	for _, rule := range p.Config.Rules {
		if rule.Field != piiFields[recipe.SourceEvent] && overlapsCriterion(rule.Schema, s.Entity.Schema) {
			paths = append(paths, p.parsePaths(rule, s.At)...)
		}
	}
	return movePaths(paths, s.Entity.Path, s.Path)
}

func overlapsCriterion(a, b schema.Criterion) bool {
	overlaps := func(x, y int) bool { return x == y || x == schema.Any || y == schema.Any }
	return a.Vendor == b.Vendor && a.Name == b.Name && a.Format == b.Format &&
		overlaps(a.Version.Model, b.Version.Model) && overlaps(a.Version.Revision, b.Version.Revision) && overlaps(a.Version.Addition, b.Version.Addition)
}

// testCopiedDigest is true for a digest that a set step read from an entity. The form is tested too, since
// one column holds the entities of several versions and sources, of which a PII rule may cover only some.
func (p Policy) testCopiedDigest(s recipe.Step, isDigest func(*expr.Expr) *expr.Expr, text *expr.Expr) *expr.Expr {
	return expr.And(isDigest(text), expr.Contains(expr.JSONText(p.ReadEntity(s)), expr.Concat(expr.Text(`"`), text)))
}

// getSourceColumn is the column that a step of "fix_columns" copies, or "".
func getSourceColumn(s recipe.Step) string {
	if s.From != nil {
		return (*s.From)[0].Key
	}
	return s.Column
}

// copiesCoveredValue reports whether a step of "fix_columns" reads a value that the PII rules cover.
func (p Policy) copiesCoveredValue(s recipe.Step) bool {
	return slices.Contains(p.Config.Columns, getSourceColumn(s)) || len(p.listCopiedPaths(s)) > 0
}

// CheckColumnSteps rejects a rule whose "fix_columns" edits a digest, or moves one out of the PII rules' reach.
func (p Policy) CheckColumnSteps(rule *recipe.Rule) {
	for _, s := range rule.FixColumns {
		column := s.Path[0].Key
		switch isCovered := slices.Contains(p.Config.Columns, column); {
		case isCovered && s.Verb != recipe.Set && s.Verb != recipe.Remove:
			p.Diagnostics.RejectPlan("%s: the pipeline hashes %s, so %s would edit a digest; only set and remove apply to that column", s.At, column, s.Verb)
		case !isCovered && !rule.PIITarget && p.copiesCoveredValue(s):
			p.rejectMove(rule, "the column "+column)
		}
	}
}

// HashColumnValue hashes what a set step of a rule's "fix_columns" writes. It returns value itself where nothing is to be hashed.
func (p Policy) HashColumnValue(rule *recipe.Rule, s recipe.Step, value *expr.Expr) *expr.Expr {
	column := s.Path[0].Key
	if !slices.Contains(p.Config.Columns, column) || slices.Contains(p.Config.Columns, getSourceColumn(s)) || s.Value != nil && s.Value.IsNull() {
		return value
	}
	h := Hasher{Algorithm: p.Config.Hash, Salt: p.Salt, Regex: p.Regex, LowerCase: column == route.SessionIDColumn}
	// With "pii: target", another step may have put a digest in the source column.
	if len(p.listCopiedPaths(s)) > 0 || s.From != nil && rule.PIITarget && slices.ContainsFunc(rule.FixColumns, p.copiesCoveredValue) {
		h.HashedTests = append(h.HashedTests, h.IsDigest(false))
	}
	return h.hashBelow(value, &schema.Node{Types: schema.TypeString}, nil)
}
