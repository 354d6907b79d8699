package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/snowmend/snowmend/generate/recipe"
	"github.com/snowmend/snowmend/generate/route"
	"github.com/snowmend/snowmend/generate/step"
	"github.com/snowmend/snowmend/internal/recovery"
)

// Rule is a rule's description, counts and samples.
type Rule struct {
	recovery.RuleCounts
	// Summary is the rule's sentence in the SQL header, and Explanation the same for a reader who knows no recipes.
	Summary, Explanation string
	Steps                []Step
	Samples              []Sample
}

// Step is a step's description, count and samples.
type Step struct {
	recovery.StepCount
	Explanation string
	Lossy       bool
	Samples     []Sample
}

var verbExplanations = map[recipe.Verb]string{
	"rename":   "Moves the value to another property.",
	"remove":   "Deletes the value.",
	"prune":    "Deletes the properties that the schema does not allow.",
	"set":      "Writes a constant, or a copy of another value.",
	"map":      "Replaces each listed value with its counterpart, and leaves other values as they are.",
	"replace":  "Replaces the parts of a text that match a pattern.",
	"cast":     "Converts the value to the type that the schema requires, where it has an equivalent in that type.",
	"truncate": "Cuts off the end of a text or list that is too long.",
	"clamp":    "Replaces a number outside the schema's range with the nearest allowed one.",
	"split":    "Turns a text into a list, at each separator.",
	"scale":    "Multiplies a number by a factor.",
	"lower":    "Converts a text to lower case.",
	"upper":    "Converts a text to upper case.",
	"trim":     "Deletes the white space at both ends of a text.",
	"sql":      "Replaces the value with the result of the recipe's own SQL expression.",
}

var conditionExplanations = map[recipe.When]string{
	recipe.Missing: " Only where the value is absent or null.",
	recipe.Invalid: " Only where the value breaks the schema.",
}

// ListRules lists the plan's rules.
func (p *Page) ListRules() []Rule {
	summaries := recovery.DescribeRules(p.Plan.Routes)
	views := make([]Rule, len(p.Plan.Rules))
	for i, own := range route.GroupBy(p.Plan.Routes, func(r *route.Route) int { return r.RuleIndex }) {
		last := own[len(own)-1]
		view := Rule{RuleCounts: p.Report.Rules[i], Summary: summaries[i], Explanation: explainRule(last.Rule), Samples: p.Samples[SampleKey{i, wholeRule}]}
		for j, s := range last.Rule.ListSteps() {
			key := SampleKey{i, j}
			count := recovery.StepCount{Changed: p.ColumnStepCounts[key]}
			if payloadStepCount := len(last.Rule.Fix); j < payloadStepCount {
				count = recovery.StepCount{Step: step.DescribeStep(last.Rule.Fix, j, last.Target.Root), Changed: view.RuleCounts.Steps[j].Changed}
			} else {
				count.Step = route.DescribeColumnStep(last.Rule, j-payloadStepCount)
			}
			view.Steps = append(view.Steps, Step{count, verbExplanations[s.Verb] + conditionExplanations[s.When], isLossy(s), p.Samples[key]})
		}
		views[i] = view
	}
	return views
}

func isLossy(s recipe.Step) bool {
	overwrites := s.When != recipe.Missing && (s.Verb == recipe.Set || s.Verb == recipe.Remove)
	return overwrites || s.Round != "" || slices.Contains([]recipe.Verb{recipe.Truncate, recipe.Clamp, recipe.Prune}, s.Verb)
}

func explainRule(rule *recipe.Rule) string {
	if len(rule.FixColumns) > 0 {
		return explainDataRepair(rule) + " Then it edits the event's own columns."
	}
	return explainDataRepair(rule)
}

func explainDataRepair(rule *recipe.Rule) string {
	if rule.Discard {
		return "Lets the event in without the data that failed, which is not stored."
	}
	subject, action, target := "the data that failed", "Validates %s again, unchanged, against %s.", "its schema"
	if rule.IsAtomic() {
		subject, target = "the column's value", "the column's type and length"
	} else if rule.To != nil {
		target = rule.To.String() + ", and stores it as that schema"
	}
	if len(rule.Fix) > 0 {
		action = "Edits %s by the steps below, in order, then validates it against %s."
	}
	sentences := []string{fmt.Sprintf(action, subject, target), "If it is still invalid, the event is held."}
	if rule.OtherwiseDiscard {
		sentences[1] = "If it is still invalid, the event goes in without it."
	}
	if len(rule.Unchecked) > 0 {
		sentences = append(sentences, fmt.Sprintf("Does not check %s.", strings.Join(rule.Unchecked, ", ")))
	}
	if rule.PIITarget {
		sentences = append(sentences, "Hashes only what the PII rules cover in the target, even if they covered more as tracked.")
	}
	return strings.Join(sentences, " ")
}
