package route

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/snowmend/snowmend/generate/recipe"
	"github.com/snowmend/snowmend/generate/step"
	"github.com/snowmend/snowmend/schema/table"
)

// These texts go into SQL comments. They name no file or line, so that editing a recipe's comments changes no SQL.

// FormatComment names the routes that share a branch of a CASE, one to a line.
func (routes Routes) FormatComment() string {
	lines := make([]string, len(routes))
	for i, r := range routes {
		action := [...]string{RepairAtomic: "atomic columns", Discard: "discarded", HoldEssential: "may not be discarded, so the event is held"}[r.Action]
		if r.Action == RepairData {
			action = step.DescribeSchema(r.Target.Key.ToCriterion())
		}
		lines[i] = fmt.Sprintf("Rule %d: %s", r.RuleIndex+1, action)
	}
	return strings.Join(lines, "\n")
}

// DescribeRules has one sentence for each rule.
func (routes Routes) DescribeRules() (sentences []string) {
	for _, own := range GroupBy(routes, func(r *Route) *recipe.Rule { return r.Rule }) {
		last := own[len(own)-1]
		clauses := []string{describeMatch(last.Rule) + describeOutcome(last)}
		for i := range last.Rule.Fix {
			clauses = append(clauses, step.DescribeStep(last.Rule.Fix, i, last.Target.Root))
		}
		if last.Rule.OtherwiseDiscard {
			clauses = append(clauses, "discard what stays invalid")
		}
		for i := range last.Rule.FixColumns {
			clauses = append(clauses, DescribeColumnStep(last.Rule, i))
		}
		sentences = append(sentences, fmt.Sprintf("Rule %d: %s.", last.RuleIndex+1, strings.Join(clauses, "; ")))
	}
	return sentences
}

// DescribeColumnStep summarizes what rule.FixColumns[index] does.
func DescribeColumnStep(rule *recipe.Rule, index int) string {
	return "in the event's columns, " + step.DescribeStep(rule.FixColumns, index, buildColumnsSchema(rule.FixColumns, &table.Table{}).Root)
}

func describeMatch(rule *recipe.Rule) string {
	match, subject := rule.Match, "a failure"
	qualifiers := map[string]string{"type": match.Type, "source": string(match.Source), "keyword": match.Keyword}
	switch {
	case rule.IsAtomic():
		subject, qualifiers["source"] = "an atomic column", ""
	case match.MalformedURI != "":
		subject = fmt.Sprintf("data with the malformed URI %q", match.MalformedURI)
	case match.Schema != nil:
		subject = step.DescribeSchema(*match.Schema)
	case match.Enrichment == recipe.UnnamedEnrichment:
		subject, qualifiers["type"] = "an enrichment failure that names no enrichment", ""
	case match.Enrichment != "":
		subject, qualifiers["type"] = "a failure of the enrichment "+match.Enrichment, ""
	}
	if match.Path != nil {
		qualifiers["path"] = match.Path.String()
	}
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(qualifiers)) {
		if qualifiers[name] != "" {
			parts = append(parts, name+" "+qualifiers[name])
		}
	}
	for _, filter := range rule.Where.Columns {
		parts = append(parts, "filtered on "+filter.Column)
	}
	if rule.Where.SQL != "" {
		parts = append(parts, "filtered by SQL")
	}
	if parts == nil {
		return subject
	}
	return subject + " (" + strings.Join(parts, ", ") + ")"
}

func describeOutcome(r *Route) string {
	target := r.Rule.To
	if r.Superseded != nil {
		if _, isExact := r.Rule.Match.Schema.GetExactKey(); isExact || target != nil {
			target = &r.Target.Key
		}
	}
	switch tracked := r.Rule.Match.Schema; {
	case r.Rule.Discard:
		return " is discarded"
	case r.Rule.IsAtomic():
		return " is repaired"
	case target == nil:
		return " is validated again"
	case target.Vendor == tracked.Vendor && target.Name == tracked.Name && r.Match.MalformedURI == "":
		return " becomes " + target.Version.String()
	}
	return " becomes " + step.DescribeSchema(target.ToCriterion())
}
