package route

import (
	"fmt"
	"slices"

	"github.com/snowmend/snowmend/generate/check"
	"github.com/snowmend/snowmend/generate/diagnostic"
	"github.com/snowmend/snowmend/generate/expr"
	"github.com/snowmend/snowmend/generate/failure"
	"github.com/snowmend/snowmend/generate/recipe"
	"github.com/snowmend/snowmend/generate/step"
	"github.com/snowmend/snowmend/schema"
	"github.com/snowmend/snowmend/schema/table"
	"github.com/snowmend/snowmend/templates"
)

// Compiler compiles the steps and the validation of routes.
type Compiler struct {
	Dialect        *templates.Dialect
	Failed, Target *table.Table
	Failure        failure.Failure
	Diagnostics    *diagnostic.Collector
	// ReadEntity is step.Editor's.
	ReadEntity func(set recipe.Step) *expr.Expr
}

// Repair is the result of a route's steps.
type Repair struct {
	Payload *expr.Expr
	// IsChanged tests, for each of the rule's steps, whether it changed the payload.
	IsChanged []*expr.Expr
	// Snapshots are the payload before and after each of the rule's steps, for samples.
	Snapshots [][2]*expr.Document
	// Violation is NULL unless a step had to skip a value. It is nil where none can.
	Violation *expr.Expr
}

// CompileRepairs compiles the steps of the routes that have any. It reports the steps that suit none
// of their rule's targets: a wildcard's versions need not all have a use for each.
func (c Compiler) CompileRepairs(routes Routes, payload *expr.Expr) map[*Route]Repair {
	repairs := map[*Route]Repair{}
	for _, own := range GroupBy(routes.FilterBy(func(r *Route) bool { return len(r.Rule.Fix) > 0 }), func(r *Route) *recipe.Rule { return r.Rule }) {
		var shared recipe.Problems
		for i, r := range slices.Backward(own) {
			var problems recipe.Problems
			if repairs[r], problems = c.compileRepair(r, payload); i == len(own)-1 {
				shared = problems
			}
			shared = slices.DeleteFunc(slices.Clone(shared), func(problem recipe.Problem) bool { return !hasProblemAt(problems, problem.At) })
		}
		for _, problem := range shared {
			c.Diagnostics.ReportProblem(problem.At, "%s", problem.Message)
		}
	}
	return repairs
}

func hasProblemAt(problems recipe.Problems, at recipe.Position) bool {
	return slices.ContainsFunc(problems, func(problem recipe.Problem) bool { return problem.At == at })
}

// compileRepair leaves out the steps that do not suit the route's target, and returns their problems.
func (c Compiler) compileRepair(r *Route, payload *expr.Expr) (Repair, recipe.Problems) {
	root, steps := r.Target.Root, r.Rule.Fix
	editor := &step.Editor{
		Checker: c.newChecker(r), Root: root, Atomic: r.Action == RepairAtomic, ReadEntity: c.ReadEntity,
		ReadColumn: func(name string) *expr.Expr { return ReadFailedColumn(c.Failed, name, r.Rule.At, c.Diagnostics) },
	}
	editor.LintSteps(steps, r.Target)
	if editor.Atomic {
		payload = expr.BindValue("failed_columns", buildAtomicPayload(editor.Checker.Regex, root, c.Failure.Parameter, payload))
		steps = addParsingSteps(steps, root)
	}
	var isChanged []*expr.Expr
	var snapshots [][2]*expr.Document
	document := expr.NewDocument(payload)
	for i, s := range steps {
		description := step.DescribeStep(steps, i, root)
		comment := fmt.Sprintf("Step %d: %s", len(isChanged)+1, description)
		before := document.TakeSnapshot()
		switch {
		case editor.Atomic && s.At == (recipe.Position{}):
			editor.ApplyStep(document, steps, i, "As Enrich does: "+description)
		case hasProblemAt(editor.Problems, s.At):
			editor.ApplyStep(expr.NewDocument(payload), steps, i, comment) // only to find its other problems
			isChanged = append(isChanged, expr.False)
		default:
			isChanged = append(isChanged, editor.ApplyStep(document, steps, i, comment))
		}
		if len(snapshots) < len(isChanged) {
			snapshots = append(snapshots, [2]*expr.Document{before, document.TakeSnapshot()})
		}
	}
	return Repair{document.Read(nil), isChanged, snapshots, editor.Violations.FindFirst()}, editor.Problems
}

func (c Compiler) newChecker(r *Route) *check.Checker {
	checker := &check.Checker{Regex: expr.Regex(c.Dialect.Regex), StripsNulls: c.Dialect.StripsNulls, Unchecked: r.Rule.Unchecked}
	if r.Action == RepairAtomic {
		checker.StripsNulls, checker.UTF16 = false, true
		checker.GetMaxLength = func(path schema.Path, defaultLimit int) *expr.Expr {
			return c.buildAtomicLimit(r, path[0].Key, defaultLimit)
		}
	}
	return checker
}

// buildAtomicLimit is the smaller of the column's length and the limit that Enrich reported, unless a step sets its own.
func (c Compiler) buildAtomicLimit(r *Route, column string, defaultLimit int) *expr.Expr {
	reported := c.Failure.MaxLength
	branches := []expr.When{{If: expr.IsNull(reported), Then: expr.Int(defaultLimit)}}
	if live := c.Target.FindColumn(column); live != nil && live.Type.Length > 0 {
		branches = append(branches, expr.When{If: expr.Compare(reported, expr.Greater, expr.Int(live.Type.Length)), Then: expr.Int(live.Type.Length)})
	}
	for _, s := range r.Rule.Fix {
		if s.Length != nil && s.Path[0].Key == column {
			length := expr.Int(min(*s.Length, defaultLimit))
			branches = append(branches, expr.When{If: expr.Compare(reported, expr.Less, length), Then: length})
		}
	}
	return expr.Case(branches, reported)
}

// CompileValidation is the first violation of a route's target schema by a repaired payload, or NULL. testDigest is check.Checker's.
func (c Compiler) CompileValidation(r *Route, payload *expr.Expr, testDigest func(schema.Path, *expr.Expr) *expr.Expr) *expr.Expr {
	checker := c.newChecker(r)
	checker.TestDigest = testDigest
	violation := checker.FindPayloadViolation(payload, r.Target.Root)
	for _, unsupported := range checker.Unsupported {
		c.Diagnostics.RejectPlan("%s: %s cannot check %s at %s in %s: %s. To let the data in without that check, add \"unchecked: [%s]\" to the rule",
			r.Rule.At, c.Dialect.Title, unsupported.Keyword, unsupported.Path, r.Target.Key, unsupported.Cause, unsupported.Keyword)
	}
	if r.Action != RepairAtomic {
		return violation
	}
	unrepaired := check.NewViolation(check.Invalid, expr.Coalesce(c.Failure.Keyword, expr.Text("type")), expr.Coalesce(c.Failure.Parameter, expr.Text("$")))
	return expr.If(expr.IsNull(payload), unrepaired, violation)
}
