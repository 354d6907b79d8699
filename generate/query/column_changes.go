package query

import (
	"slices"

	"github.com/snowmend/snowmend/generate/expr"
	"github.com/snowmend/snowmend/generate/recipe"
	"github.com/snowmend/snowmend/generate/route"
)

// RenderColumnChanges renders the query that groups the events to insert by which steps of "fix_columns" changed them. It is empty if no
// rule has such steps. Its columns are a text with 1 or 0 for each step of all rules, in order; the event count; and two
// samples, or "" unless hasValues. A sample is formatStepPairs of each step's column, in clear text.
func (s *Statements) RenderColumnChanges(hasValues bool) (string, error) {
	e := s.buildBoundEvents()
	if e.columnRepair == nil {
		return "", nil
	}
	steps := e.columnRepair.Steps
	values := expr.Text("")
	if hasValues {
		values = formatStepPairs(steps)
	}
	marks := expr.MapSlice(steps, func(step route.StepValues) *expr.Expr { return expr.If(step.IsChanged, expr.Text("1"), expr.Text("0")) })
	e.after.AddStage("column_samples", "Which steps of fix_columns changed the event, and how.")
	return e.Dialect.Render("column_changes", e.compileOutcomes(
		expr.Item{Value: e.after.AddColumn("step_marks", expr.Concat(append(marks, expr.Text(""))...))}, expr.Item{Value: e.after.AddColumn("step_values", values)}))
}

// formatStepPairs is the text of a JSON array with an item for each of steps: [BEFORE, AFTER], or [] if it changed nothing.
func formatStepPairs(steps []route.StepValues) *expr.Expr {
	format := func(value *expr.Expr) *expr.Expr { return expr.Coalesce(expr.JSONText(value), expr.Text("null")) }
	var parts []*expr.Expr
	separator := "[["
	for _, step := range steps {
		pair := expr.Concat(format(step.Before), expr.Text(","), format(step.After))
		parts, separator = append(parts, expr.Text(separator), expr.If(step.IsChanged, pair, expr.Text(""))), "],["
	}
	return expr.Concat(append(parts, expr.Text("]]"))...)
}

// ListMaskedColumns lists the atomic columns whose samples may not be shown: those that the PII rules cover, those that "fix_columns"
// sets from an entity if the pipeline has any PII rule, and those that it copies to or from any of these.
func (s *Statements) ListMaskedColumns() []string {
	config := s.recovery.PII
	var steps []recipe.Step
	for _, r := range s.recovery.Routes {
		steps = append(steps, r.Rule.FixColumns...)
	}
	masked := slices.Clone(config.Columns)
	for previousCount := -1; previousCount < len(masked); {
		previousCount = len(masked)
		for _, step := range steps {
			linked := []string{step.Path[0].Key}
			if step.From != nil {
				linked = append(linked, (*step.From)[0].Key)
			} else if step.Column != "" {
				linked = append(linked, step.Column)
			}
			isMasked := func(column string) bool { return slices.Contains(masked, column) }
			if slices.ContainsFunc(linked, isMasked) || step.Entity != nil && len(config.Columns)+len(config.Rules) > 0 {
				masked = append(masked, slices.DeleteFunc(linked, isMasked)...)
			}
		}
	}
	return masked
}
