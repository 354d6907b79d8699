package route

import (
	"fmt"
	"slices"

	"github.com/snowmend/snowmend/generate/check"
	"github.com/snowmend/snowmend/generate/expr"
	"github.com/snowmend/snowmend/generate/recipe"
	"github.com/snowmend/snowmend/generate/step"
	"github.com/snowmend/snowmend/schema"
)

// The steps of "fix_columns" run once for each event, after its failures are repaired, on a payload of the columns that they name.

// EventInputs is what those steps read from an event.
type EventInputs struct {
	// ReadColumn is a column after the event's failures are repaired.
	ReadColumn func(name string, at recipe.Position) *expr.Expr
	// TakesRoute tests whether one of the event's failures takes one of a rule's routes.
	TakesRoute func(own Routes) *expr.Expr
	// HashedColumns hold digests.
	HashedColumns []string
	// ProtectValue applies the PII rules to the value that one of a rule's set steps writes.
	ProtectValue func(rule *recipe.Rule, set recipe.Step, value *expr.Expr) *expr.Expr
}

// ColumnRepair is the result of all rules' "fix_columns".
type ColumnRepair struct {
	// Route is an atomic route whose target covers the columns that the steps write.
	Route *Route
	// Payload has only the columns that changed, with null for NULL.
	Payload *expr.Expr
	// FindViolation takes a column that holds Payload.
	FindViolation func(payload *expr.Expr) *expr.Expr
	// Steps has the written column's values for each step of all rules, in order, for samples.
	Steps []StepValues
}

// StepValues are a JSON value before and after a step, and the test of whether they differ.
type StepValues struct{ Before, After, IsChanged *expr.Expr }

// CompileColumnRepair applies the rules' "fix_columns" in the order of the rules. It is nil if no rule has any.
func (c Compiler) CompileColumnRepair(routes Routes, in EventInputs) *ColumnRepair {
	groups := GroupBy(routes.FilterBy(func(r *Route) bool { return len(r.Rule.FixColumns) > 0 }), func(r *Route) *recipe.Rule { return r.Rule })
	if len(groups) == 0 {
		return nil
	}
	allSteps := slices.Concat(expr.MapSlice(groups, func(own Routes) []recipe.Step { return own[0].Rule.FixColumns })...)
	target := c.buildWrittenSchema(allSteps, in.HashedColumns)
	columns := readNamedColumns(allSteps, in)
	checker := &check.Checker{Regex: expr.Regex(c.Dialect.Regex), UTF16: true}
	editor := &step.Editor{Checker: checker, Root: target.Root, ReadEntity: c.ReadEntity}
	changeTests := map[string][]*expr.Expr{}
	var stepValues []StepValues
	for _, own := range groups {
		rule, steps := own[0].Rule, expr.MapSlice(own[0].Rule.FixColumns, replaceColumnSource)
		editor.Applies = in.TakesRoute(own)
		editor.ProtectValue = func(set recipe.Step, value *expr.Expr) *expr.Expr { return in.ProtectValue(rule, set, value) }
		editor.LintSteps(steps, target)
		for i, s := range steps {
			comment := fmt.Sprintf("Rule %d: %s", own[0].RuleIndex+1, step.DescribeStep(steps, i, target.Root))
			before := columns.Read(s.Path)
			isChanged := editor.ApplyStep(columns, steps, i, comment)
			changeTests[s.Path[0].Key] = append(changeTests[s.Path[0].Key], isChanged)
			stepValues = append(stepValues, StepValues{before, columns.Read(s.Path), isChanged})
		}
	}
	for _, problem := range editor.Problems {
		c.Diagnostics.ReportProblem(problem.At, "%s", problem.Message)
	}
	changed := expr.NewDocument(expr.JSONLiteral("{}"))
	for _, column := range target.Root.Properties {
		path := schema.Path{{Key: column.Name}}
		value := expr.If(expr.Or(changeTests[column.Name]...), expr.Coalesce(columns.Read(path), step.NewLiteral(nil)), expr.Null(expr.JSON))
		changed.Write(path, expr.BindValue("changed_value", value), false)
	}
	return &ColumnRepair{
		Route: &Route{Action: RepairAtomic, Target: target}, Payload: changed.Read(nil), Steps: stepValues,
		FindViolation: func(payload *expr.Expr) *expr.Expr {
			return expr.Coalesce(editor.Violations.FindFirst(), checker.FindViolation(payload, target.Root, nil))
		},
	}
}

// buildWrittenSchema covers exactly the columns that the steps write.
func (c Compiler) buildWrittenSchema(steps []recipe.Step, hashedColumns []string) *schema.Schema {
	written := buildColumnsSchema(steps, c.Target)
	written.Root.Properties = slices.DeleteFunc(written.Root.Properties, func(column schema.Property) bool {
		return !slices.ContainsFunc(steps, func(s recipe.Step) bool { return s.Path[0].Key == column.Name })
	})
	for _, column := range written.Root.Properties {
		if live := c.Target.FindColumn(column.Name); column.Name == "event" || live != nil && live.NotNull {
			column.Schema.Nullable = false
		}
		if slices.Contains(hashedColumns, column.Name) {
			column.Schema.Format = ""
		}
	}
	return written
}

// replaceColumnSource turns "column" into "from", so that both read the column as it has been edited.
func replaceColumnSource(s recipe.Step) recipe.Step {
	if s.Column != "" {
		s.From, s.Column = &schema.Path{{Key: s.Column}}, ""
	}
	return s
}

// readNamedColumns returns a payload with a member for each column that the steps read or write, unless it is NULL.
func readNamedColumns(steps []recipe.Step, in EventInputs) *expr.Document {
	columns, isRead := expr.NewDocument(expr.JSONLiteral("{}")), map[string]bool{}
	for _, s := range expr.MapSlice(steps, replaceColumnSource) {
		paths := append(expr.MapSlice(s.If, func(condition recipe.Condition) schema.Path { return condition.Path }), s.Path)
		if s.From != nil {
			paths = append(paths, *s.From)
		}
		for _, path := range paths {
			if name := path[0].Key; !isRead[name] {
				isRead[name] = true
				columns.Write(path, expr.BindValue("column_value", step.ConvertColumn(in.ReadColumn(name, s.At))), true)
			}
		}
	}
	return columns
}
