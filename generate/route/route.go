// Package route decides what happens to each failure: which rule takes it, to which schema, and by which steps.
package route

import (
	"cmp"
	"slices"

	"github.com/snowmend/snowmend/generate/diagnostic"
	"github.com/snowmend/snowmend/generate/expr"
	"github.com/snowmend/snowmend/generate/failure"
	"github.com/snowmend/snowmend/generate/recipe"
	"github.com/snowmend/snowmend/schema"
	"github.com/snowmend/snowmend/schema/table"
)

// Action is what happens to the failures that take a route.
type Action int

// The actions.
const (
	RepairData Action = iota
	RepairAtomic
	Discard
	HoldEssential // the rule discards, but this failure may not be discarded
)

// Route is a rule, narrowed to one action and one target schema.
type Route struct {
	// ID is the rule's number, from 1, for its first route. Further routes are numbered after the last rule.
	ID        int
	Rule      *recipe.Rule
	RuleIndex int
	Action    Action
	Match     recipe.Match
	Target    *schema.Schema // nil unless the route repairs
	// Superseded is the version that was requested, where the registry supersedes it with Target.
	Superseded *schema.Key
}

// Routes are in the order in which they are tried.
type Routes []*Route

// BuildRoutes makes the routes of rules whose rows go to the table target.
func BuildRoutes(rules []recipe.Rule, schemas *schema.Set, target *table.Table, diagnostics *diagnostic.Collector) Routes {
	var routes Routes
	lastID := len(rules)
	for i := range rules {
		base := Route{Rule: &rules[i], RuleIndex: i, Match: rules[i].Match}
		var own Routes
		switch {
		case base.Rule.Discard:
			own = Routes{base.withAction(HoldEssential), base.withAction(Discard)}
		case base.Rule.IsAtomic():
			base.Target = buildColumnsSchema(base.Rule.Fix, target)
			own = Routes{base.withAction(RepairAtomic)}
		default:
			own = buildDataRoutes(base, schemas, diagnostics)
		}
		for j, r := range own {
			if r.ID = i + 1; j > 0 {
				lastID++
				r.ID = lastID
			}
		}
		routes = append(routes, own...)
	}
	return routes
}

func (r Route) withAction(action Action) *Route {
	r.Action = action
	return &r
}

// GetTargetCriterion returns the schemas that a rule repairs data to, if any.
func GetTargetCriterion(rule *recipe.Rule) (schema.Criterion, bool) {
	switch {
	case rule.Discard || rule.IsAtomic():
		return schema.Criterion{}, false
	case rule.To != nil:
		return rule.To.ToCriterion(), true
	}
	return *rule.Match.Schema, true
}

// ListRequiredSchemas lists the schemas that rules require from the registries.
func ListRequiredSchemas(rules []recipe.Rule) []schema.Criterion {
	var required []schema.Criterion
	for i := range rules {
		if criterion, ok := GetTargetCriterion(&rules[i]); ok && !slices.Contains(required, criterion) {
			required = append(required, criterion)
		}
		for _, s := range rules[i].ListSteps() {
			if s.Entity != nil {
				required = expr.AppendOnce(required, s.Entity.Schema)
			}
		}
	}
	return required
}

func buildDataRoutes(base Route, schemas *schema.Set, diagnostics *diagnostic.Collector) (routes Routes) {
	criterion, _ := GetTargetCriterion(base.Rule)
	if isTarget := failure.IsWrapperSchema(criterion); isTarget || failure.IsWrapperSchema(*base.Match.Schema) || failure.MentionsWrapper(base.Match) {
		diagnostics.RejectPlan("%s: %s is a wrapper, and storing it would skip the validation and PII hashing of the data inside; match the schemas of that data, which are taken item by item",
			base.Rule.At, map[bool]string{true: criterion.String(), false: base.Match.FormatSchema()}[isTarget])
		return nil
	}
	keys := schemas.ListMatching(criterion)
	if len(keys) == 0 {
		diagnostics.ReportProblem(base.Rule.At, "the registries have no schema %s, so this rule can never repair anything; publish it, or say which to use with \"to\"", criterion)
	}
	for _, key := range keys {
		r := base.withAction(RepairData)
		if r.Rule.To == nil {
			r.Match.Schema = new(key.ToCriterion())
		}
		r.Target = schemas.FindSchema(key)
		if newer := r.Target.SupersededBy; newer != nil {
			r.Target, r.Superseded = schemas.FindSchema(key.WithVersion(*newer)), &key
		}
		if r.Target == nil {
			diagnostics.ReportProblem(r.Rule.At, "%s is superseded by a version that the registry does not have", key)
			continue
		}
		routes = append(routes, r)
	}
	return routes
}

// FilterBy lists the routes that pass a test.
func (routes Routes) FilterBy(test func(*Route) bool) Routes {
	return slices.DeleteFunc(slices.Clone(routes), func(r *Route) bool { return !test(r) })
}

// GroupBy gathers the routes that have equal keys, in the order of their first members.
func GroupBy[K comparable](routes Routes, getKey func(*Route) K) []Routes {
	var groups []Routes
	indexes := map[K]int{}
	for _, r := range routes {
		key := getKey(r)
		if _, known := indexes[key]; !known {
			indexes[key], groups = len(groups), append(groups, nil)
		}
		groups[indexes[key]] = append(groups[indexes[key]], r)
	}
	return groups
}

// FindByID returns nil for an id that no route has.
func (routes Routes) FindByID(id int) *Route {
	if i := slices.IndexFunc(routes, func(r *Route) bool { return r.ID == id }); i >= 0 {
		return routes[i]
	}
	return nil
}

// ContainsID tests whether id is that of one of the routes.
func (routes Routes) ContainsID(id *expr.Expr) *expr.Expr {
	return expr.In(id, expr.MapSlice(routes, func(r *Route) *expr.Expr { return expr.Int(r.ID) })...)
}

// NewSplitter splits only the kinds of failure entity whose parts some rule can match.
func (routes Routes) NewSplitter(re expr.Regex) failure.Splitter {
	splitter := failure.Splitter{Regex: re}
	for _, r := range routes {
		match := r.Rule.Match
		matchesAnyFailure := match.Schema == nil && !match.IsEnrichmentOnly()
		splitter.Atomic = splitter.Atomic || r.Rule.IsAtomic() || matchesAnyFailure && match.Source == ""
		splitter.Wrappers = splitter.Wrappers || !r.Rule.IsAtomic() && (matchesAnyFailure || match.Schema != nil)
	}
	return splitter
}

// SelectID is the ID of the first route that matches a failure, or NULL.
func (routes Routes) SelectID(re expr.Regex, f failure.Failure, scopes Scopes) *expr.Expr {
	var branches []expr.When
	for _, r := range routes {
		matches := expr.And(scopes.testRule(r.Rule), f.MatchRule(re, r.Match))
		if r.Action == HoldEssential {
			matches = expr.And(matches, f.IsEssential(re, r.Match))
		}
		branches = append(branches, expr.When{If: matches, Then: expr.Int(r.ID), Note: Routes{r}.FormatComment()})
	}
	return cmp.Or(expr.Case(branches, nil), expr.Null(expr.Int64))
}
