package pseudonym

import (
	"fmt"
	"math"
	"slices"

	"github.com/snowmend/snowmend/generate/diagnostic"
	"github.com/snowmend/snowmend/generate/expr"
	"github.com/snowmend/snowmend/generate/failure"
	"github.com/snowmend/snowmend/generate/pii"
	"github.com/snowmend/snowmend/generate/recipe"
	"github.com/snowmend/snowmend/generate/route"
	"github.com/snowmend/snowmend/generate/step"
	"github.com/snowmend/snowmend/schema"
	"github.com/snowmend/snowmend/schema/table"
)

// Policy applies the pipeline's PII rules to routes.
type Policy struct {
	Config      *pii.Config
	Regex       expr.Regex
	Salt        *expr.Expr
	Failed      *table.Table
	Diagnostics *diagnostic.Collector
	// StripsNulls is true if an absent member may have been tracked as null.
	StripsNulls bool
	// Tracked is the payload before the steps, and Revalidation tests whether Enrich had hashed it.
	Tracked      *expr.Expr
	Revalidation failure.Revalidation
	// ReadEntity is the value that a set step reads from an entity.
	ReadEntity func(set recipe.Step) *expr.Expr
}

// piiFields are the PII rules' names for the sources.
var piiFields = map[recipe.Source]string{
	recipe.SourceEvent: "unstruct_event", recipe.SourceEntity: "contexts", recipe.SourceDerived: "derived_contexts",
}

// HashPayload hashes a route's repaired payload, which comes from one of the sources.
// It is nil where the PII rules cover nothing in it.
func (p Policy) HashPayload(r *route.Route, sources []recipe.Source, f failure.Failure, payload *expr.Expr) *expr.Expr {
	var branches []expr.When
	for _, source := range sources {
		if hashed := p.hashFromSource(r, source, payload); hashed != payload {
			branches = append(branches, expr.When{If: expr.InTexts(f.Source, source), Then: hashed})
		}
	}
	if branches == nil {
		return nil
	}
	return expr.Case(branches, payload)
}

// CoversRoute reports whether any PII rule applies to a route's data from one of the sources.
func (p Policy) CoversRoute(r *route.Route, sources []recipe.Source) bool {
	return slices.ContainsFunc(sources, func(source recipe.Source) bool { return len(p.listTargetPaths(r, source)) > 0 })
}

// listPaths lists what the PII rules cover in data from a source, by those whose schema criterion applies.
func (p Policy) listPaths(r *route.Route, source recipe.Source, applies func(schema.Criterion) bool) []JSONPath {
	var paths []JSONPath
	if source == recipe.SourceAtomic {
		for _, column := range p.Config.Columns {
			if r.Target.Root.FindProperty(column) != nil {
				paths = append(paths, JSONPath{{Key: column}})
			}
		}
	}
	for _, rule := range p.Config.Rules {
		if rule.Field == piiFields[source] && applies(rule.Schema) {
			paths = append(paths, p.parsePaths(rule, r.Rule.At)...)
		}
	}
	return paths
}

func (p Policy) parsePaths(rule pii.Rule, at recipe.Position) (paths []JSONPath) {
	rulePaths, err := rule.ParsePaths()
	if err != nil {
		p.Diagnostics.RejectPlan("%s: %v", at, err)
	}
	for _, path := range rulePaths {
		paths = append(paths, path)
	}
	return paths
}

// listTargetPaths lists what the PII rules cover in a route's data under its target schema.
func (p Policy) listTargetPaths(r *route.Route, source recipe.Source) []JSONPath {
	return p.listPaths(r, source, func(covered schema.Criterion) bool { return covered.MatchesKey(r.Target.Key) })
}

// listTrackedPaths lists what the PII rules may cover in a route's data as it was tracked.
// Enrich matches them after supersession, which is known only for the schemas that were fetched.
func (p Policy) listTrackedPaths(r *route.Route, source recipe.Source) []JSONPath {
	return p.listPaths(r, source, func(covered schema.Criterion) bool {
		if r.Rule.To != nil {
			return canSupersede(covered, *r.Match.Schema) || r.Match.MentionsSchema(covered.Vendor, covered.Name)
		}
		return covered.MatchesKey(r.Target.Key) || r.Superseded != nil && covered.MatchesKey(*r.Superseded)
	})
}

// canSupersede reports whether covered includes a version that one of the tracked ones is, or that could supersede one.
func canSupersede(covered, tracked schema.Criterion) bool {
	replaceWildcards := func(version schema.Version, replacement int) schema.Version {
		for _, part := range []*int{&version.Model, &version.Revision, &version.Addition} {
			if *part == schema.Any {
				*part = replacement
			}
		}
		return version
	}
	return covered.Vendor == tracked.Vendor && covered.Name == tracked.Name && covered.Format == tracked.Format &&
		replaceWildcards(covered.Version, math.MaxInt32).Compare(replaceWildcards(tracked.Version, 0)) >= 0
}

func (p Policy) hashFromSource(r *route.Route, source recipe.Source, payload *expr.Expr) *expr.Expr {
	tracked, target := p.listTrackedPaths(r, source), p.listTargetPaths(r, source)
	root := r.Target.Root
	if len(r.Rule.Unchecked) > 0 {
		root = nil
	}
	p.rejectLeaks(r, tracked, target, root)

	document, keepsDigests := expr.NewDocument(payload), p.testKeepsDigests(r, source)
	for _, path := range target {
		if err := p.newHasher(r, source, tracked, path, keepsDigests).HashSelection(document, root, path); err != nil {
			p.Diagnostics.RejectPlan("%s: the PII rule for %s at %s cannot be done in SQL: %v", r.Rule.At, r.Target.Key, path.ToSchemaPath(), err)
		}
	}
	return document.Read(nil)
}

// newHasher skips what Enrich has hashed: derived entities, atomic columns that failed only by their length, the columns and entity values that steps copy,
// and tracked data where keepsDigests is true.
func (p Policy) newHasher(r *route.Route, source recipe.Source, tracked []JSONPath, path JSONPath, keepsDigests *expr.Expr) Hasher {
	h := Hasher{Algorithm: p.Config.Hash, Salt: p.Salt, Regex: p.Regex, StripsNulls: p.StripsNulls}
	h.LowerCase = source == recipe.SourceAtomic && path[0].Key == route.SessionIDColumn
	isTruncated := false
	for i, s := range r.Rule.Fix {
		if CanReach(p.listCopiedPaths(s), r.Rule.Fix[i+1:], path) {
			h.HashedTests = append(h.HashedTests, func(text *expr.Expr) *expr.Expr { return p.testCopiedDigest(s, h.IsDigest(isTruncated), text) })
		}
		if !CanReach([]JSONPath{toJSONPath(s.Path)}, r.Rule.Fix[i+1:], path) {
			continue
		}
		isTruncated, h.IsUpperCased = isTruncated || s.Verb == recipe.Truncate, h.IsUpperCased || s.Verb == recipe.Upper
		if p.copiesHashedColumn(s) {
			column := route.ReadFailedColumn(p.Failed, s.Column, s.At, p.Diagnostics)
			h.HashedTests = append(h.HashedTests, func(text *expr.Expr) *expr.Expr {
				if isTruncated {
					return expr.Compare(text, expr.Equal, expr.Left(column, expr.Length(text)))
				}
				return expr.Compare(text, expr.Equal, column)
			})
		}
	}
	if source == recipe.SourceAtomic || source == recipe.SourceDerived && CanReach(tracked, r.Rule.Fix, path) {
		h.HashedTests = append(h.HashedTests, h.IsDigest(isTruncated))
	} else if keepsDigests != expr.False && CanReach(tracked, r.Rule.Fix, path) {
		isDigest := h.IsDigest(isTruncated)
		h.HashedTests = append(h.HashedTests, func(text *expr.Expr) *expr.Expr { return expr.And(keepsDigests, isDigest(text)) })
	}
	return h
}

func (p Policy) copiesHashedColumn(s recipe.Step) bool {
	return slices.Contains(p.Config.Columns, s.Column)
}

// rejectLeaks rejects a rule that moves a value out of the PII rules' reach.
func (p Policy) rejectLeaks(r *route.Route, tracked, target []JSONPath, root *schema.Node) {
	if r.Rule.PIITarget {
		return
	}
	rejectMove := func(path schema.Path) { p.rejectMove(r.Rule, fmt.Sprintf("%s in %s", path, r.Target.Key)) }
	if path, leaks := findParsedText(tracked, r.Rule.Fix, r.Target.Root); leaks {
		rejectMove(path)
	}
	if path, leaks := FindLeak(tracked, target, r.Rule.Fix, root); leaks {
		rejectMove(path.ToSchemaPath())
	}
	for i, s := range r.Rule.Fix {
		final, _ := step.TraceDestination(s.Path, r.Rule.Fix[i+1:])
		if p.copiesHashedColumn(s) && !isCovered(target, toJSONPath(final)) {
			rejectMove(final)
		}
		if copied := p.listCopiedPaths(s); len(copied) > 0 {
			if path, leaks := FindLeak(copied, target, r.Rule.Fix[i+1:], root); leaks {
				rejectMove(path.ToSchemaPath())
			}
		}
	}
}

func (p Policy) rejectMove(rule *recipe.Rule, destination string) {
	p.Diagnostics.RejectPlan("%s: this rule can move a value that the PII rules cover to %s, where they do not. Cover it there too, or add \"pii: target\" to the rule to store it as the target's rules say",
		rule.At, destination)
}
