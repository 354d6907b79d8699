package pseudonym

import (
	"fmt"
	"slices"

	"github.com/snowmend/snowmend/generate/check"
	"github.com/snowmend/snowmend/generate/expr"
	"github.com/snowmend/snowmend/generate/failure"
	"github.com/snowmend/snowmend/generate/pii"
	"github.com/snowmend/snowmend/generate/recipe"
	"github.com/snowmend/snowmend/generate/route"
	"github.com/snowmend/snowmend/schema"
)

// CheckRoute is the first reason why a route's repaired payload cannot be hashed as Enrich would,
// NULL with none, or nil where there can be none.
func (p Policy) CheckRoute(r *route.Route, sources []recipe.Source, f failure.Failure, repaired *expr.Expr) *expr.Expr {
	var violations check.Violations
	for _, source := range sources {
		isSource := expr.InTexts(f.Source, source)
		if r.Rule.Digests == "" {
			isAmbiguous := expr.And(isSource, p.Revalidation.IsPossible, expr.Not(p.Revalidation.IsCertain), p.testTrackedDigests(r, source))
			violations.AddReason(isAmbiguous, check.AmbiguousPII, "", nil)
		}
		if slices.ContainsFunc(p.listTargetPaths(r, source), JSONPath.hasSearch) {
			// expandSearch follows the schema, which does not describe an object or array under a comment key.
			hasNestedComment := p.Regex.MatchPattern(expr.JSONText(repaired), `[{,]\s*"`+check.CommentKeyPrefix+`([^"\\]|\\.)*":\s*[\[{]`)
			violations.AddKeyword(expr.And(isSource, hasNestedComment), "additionalProperties", nil)
		}
	}
	return violations.FindFirst()
}

// TestLoaderDigest is true where a loader rejected the data and text, at a covered path, is a digest. Enrich validated the clear value.
func (p Policy) TestLoaderDigest(r *route.Route, f failure.Failure, path schema.Path, text *expr.Expr) *expr.Expr {
	selected := path
	if len(path) > 0 && path[len(path)-1].Each { // a rule for an array hashes its strings
		selected = path[:len(path)-1]
	}
	var sources []recipe.Source
	for _, source := range []recipe.Source{recipe.SourceEvent, recipe.SourceEntity} {
		if covers := p.listTargetPaths(r, source); isCovered(covers, toJSONPath(path)) || isCovered(covers, toJSONPath(selected)) {
			sources = append(sources, source)
		}
	}
	if sources == nil {
		return expr.False
	}
	isDigest := Hasher{Algorithm: p.Config.Hash, Regex: p.Regex}.IsDigest(false)
	return expr.IsTrue(expr.And(expr.InTexts(f.Type, recipe.LoaderError), expr.InTexts(f.Source, sources...), isDigest(text)))
}

// testKeepsDigests is true where the digests in tracked data from a source count as Enrich's own.
func (p Policy) testKeepsDigests(r *route.Route, source recipe.Source) *expr.Expr {
	isDecided := p.Revalidation.IsCertain
	if r.Rule.Digests == recipe.KeepDigests {
		isDecided = expr.True
	}
	keepsDigests := expr.And(p.Revalidation.IsPossible, isDecided, p.testTrackedDigests(r, source))
	return expr.BindValue("keeps_digests", keepsDigests)
}

// testTrackedDigests is true where the event or a tracked entity has a covered value of a digest's form that may be hashed again.
// It reads the payload before the steps, which may change that form.
func (p Policy) testTrackedDigests(r *route.Route, source recipe.Source) *expr.Expr {
	if source != recipe.SourceEvent && source != recipe.SourceEntity {
		return expr.False
	}
	target := p.listTargetPaths(r, source)
	var tests []*expr.Expr
	for _, tracked := range p.listTrackedPaths(r, source) {
		if slices.ContainsFunc(target, func(path JSONPath) bool { return CanReach([]JSONPath{tracked}, r.Rule.Fix, path) }) {
			tests = append(tests, p.containsDigest(p.Tracked, tracked))
		}
	}
	return expr.Or(tests...)
}

// containsDigest tests what a path selects in a value of any shape. Below "..", it tests every string.
func (p Policy) containsDigest(value *expr.Expr, path JSONPath) *expr.Expr {
	quotedDigest := fmt.Sprintf(`"[0-9a-f]{%d}"`, hexDigits[p.Config.Hash])
	switch {
	case len(path) == 0:
		return expr.And(expr.IsJSONType(value, schema.TypeString|schema.TypeArray), p.Regex.MatchPattern(expr.JSONText(value), quotedDigest))
	case path[0].Deep:
		return p.Regex.MatchPattern(expr.JSONText(value), quotedDigest)
	case path[0].All:
		return expr.Or(
			expr.Any("x", expr.ListItems(value), func(item *expr.Expr) *expr.Expr { return p.containsDigest(item, path[1:]) }),
			expr.Any("e", expr.ListEntries(value), func(entry *expr.Expr) *expr.Expr { return p.containsDigest(expr.GetField(entry, "val"), path[1:]) }))
	case path[0].Index != nil:
		return p.containsDigest(expr.GetItem(expr.ListItems(value), *path[0].Index), path[1:])
	}
	return p.containsDigest(expr.GetMember(value, path[0].Key), path[1:])
}

func (p JSONPath) hasSearch() bool {
	return slices.ContainsFunc(p, func(s pii.Selector) bool { return s.Deep })
}
