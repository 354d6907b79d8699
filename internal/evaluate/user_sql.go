package evaluate

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/snowmend/snowmend/generate/recipe"
	"github.com/snowmend/snowmend/templates"
	"github.com/snowmend/snowmend/warehouse"
	"github.com/snowmend/snowmend/warehouse/duckdb"
)

// UserSQL records which of the rules' sql steps DuckDB can evaluate.
type UserSQL struct {
	// errorsByExpression has DuckDB's message for each expression that it cannot evaluate.
	errorsByExpression map[string]string
	// isForeign is true unless the expressions were written for DuckDB.
	isForeign bool
}

// CheckUserSQL checks the syntax of the rules' sql steps and SQL conditions. dialect is nil if none is configured.
// The error is a recipe.Problems if one does not parse.
func CheckUserSQL(ctx context.Context, rules []recipe.Rule, dialect *templates.Dialect) (UserSQL, error) {
	checker := sqlChecker{dialect: dialect, UserSQL: UserSQL{errorsByExpression: map[string]string{}, isForeign: true}}
	if Available && slices.ContainsFunc(rules, func(rule recipe.Rule) bool { return rule.Where.SQL != "" || len(listExpressions(&rule)) > 0 }) {
		var err error
		if checker.session, err = duckdb.Open(ctx, duckdb.Memory, warehouse.Options{}); err != nil {
			return UserSQL{}, err
		}
		defer checker.session.Close()
		if err := disableExternalAccess(ctx, checker.session); err != nil {
			return UserSQL{}, err
		}
		checker.isForeign = dialect == nil || dialect.Name != checker.session.GetDialectName()
	}
	var problems recipe.Problems
	for i, rule := range rules {
		if rule.Where.SQL != "" && (i == 0 || rules[i-1].Where.SQL != rule.Where.SQL) {
			if problem := checker.findSyntaxError(ctx, rule.Where.SQL); problem != "" {
				problems.AddProblem(rule.At, `the sql in this rule's "where" does not parse: %s`, problem)
			}
		}
		for _, step := range rule.ListSteps() {
			if step.Verb == recipe.SQL {
				checker.checkStep(ctx, step, &problems)
			}
		}
	}
	if ctx.Err() != nil {
		return UserSQL{}, ctx.Err()
	}
	return checker.UserSQL, problems.GetError()
}

// disableExternalAccess keeps a recipe's SQL from reaching any file or host through session, a DuckDB.
func disableExternalAccess(ctx context.Context, session warehouse.Warehouse) error {
	return session.RunStatement(ctx, warehouse.Statement{SQL: "SET GLOBAL enable_external_access = false"})
}

type sqlChecker struct {
	UserSQL
	dialect *templates.Dialect
	session warehouse.Warehouse // nil in a build without DuckDB
}

func (c sqlChecker) checkStep(ctx context.Context, step recipe.Step, problems *recipe.Problems) {
	if problem := c.findSyntaxError(ctx, step.Expr); problem != "" {
		problems.AddProblem(step.At, "expr does not parse: %s", problem)
		return
	}
	message := c.compileExpression(ctx, step.Expr)
	// A function that the sandbox lacks, a Catalog Error, may be a macro in the user's database.
	if !c.isForeign && strings.HasPrefix(message, "Binder Error") {
		problems.AddProblem(step.At, "DuckDB rejects expr, in which only \"value\" can be read: %s", message)
	}
	c.errorsByExpression[step.Expr] = message
}

// findSyntaxError returns "" if expression may be valid in the dialect or, if that is unknown, in any.
func (c sqlChecker) findSyntaxError(ctx context.Context, expression string) string {
	escapeModes := []bool{false, true}
	if c.dialect != nil {
		escapeModes = []bool{c.dialect.Quoting.TextEscapes[`\`] != ""}
	}
	var problem string
	for _, hasBackslashEscapes := range escapeModes {
		scan := scanExpression(expression, hasBackslashEscapes)
		if !c.isForeign {
			scan.normalized = expression
		}
		if problem = scan.problem; problem == "" && scan.normalized != "" {
			if detail, isSyntaxError := strings.CutPrefix(c.compileExpression(ctx, scan.normalized), "Parser Error: "); isSyntaxError {
				problem = detail
			}
		}
		if problem == "" {
			break
		}
	}
	return problem
}

// compileExpression returns DuckDB's error message for expression in the position of a step's, or "".
func (c sqlChecker) compileExpression(ctx context.Context, expression string) string {
	if c.session == nil {
		return ""
	}
	sql := fmt.Sprintf("SELECT list_transform([''], lambda value: try((%s\n))) WHERE FALSE", expression)
	if err := c.session.RunQuery(ctx, warehouse.Statement{SQL: sql}, func(warehouse.Row) error { return nil }); err != nil {
		return strings.TrimPrefix(err.Error(), "DuckDB: ")
	}
	return ""
}

func listExpressions(rule *recipe.Rule) (expressions []string) {
	for _, step := range rule.ListSteps() {
		if step.Verb == recipe.SQL {
			expressions = append(expressions, step.Expr)
		}
	}
	return expressions
}

// findEvaluationError returns DuckDB's message for the first of rule's expressions that it cannot evaluate, or "".
func (u UserSQL) findEvaluationError(rule *recipe.Rule) string {
	for _, expression := range listExpressions(rule) {
		if message := u.errorsByExpression[expression]; message != "" {
			return message
		}
	}
	return ""
}

// disableUnsupportedSteps copies rules, with a no-op for each sql step that DuckDB cannot evaluate.
func (u UserSQL) disableUnsupportedSteps(rules []recipe.Rule) []recipe.Rule {
	rules = slices.Clone(rules)
	for i := range rules {
		for _, steps := range []*[]recipe.Step{&rules[i].Fix, &rules[i].FixColumns} {
			*steps = slices.Clone(*steps)
			for j, step := range *steps {
				if u.errorsByExpression[step.Expr] != "" {
					(*steps)[j].Expr = "CAST(NULL AS VARCHAR)"
				}
			}
		}
	}
	return rules
}

// dialectDependentPattern matches what DuckDB accepts with another meaning than some warehouse: escapes, array indexes, and these functions.
var dialectDependentPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)[\\\[]|\b(regexp\w*|md5|sha\w*|format|json\w*|to_\w+|date\w*)\s*\(`)
})

// qualifyResult notes that DuckDB evaluated another dialect's expression, and skips a failed example whose result may depend on that.
func (u UserSQL) qualifyResult(t exampleRun) {
	expressions := listExpressions(t.rule)
	if !u.isForeign || len(expressions) == 0 {
		return
	}
	t.Notes = append(t.Notes, "DuckDB evaluated its sql step, and your warehouse's functions may differ; try it with snowmend stage")
	if t.Status == Failed && slices.ContainsFunc(expressions, dialectDependentPattern().MatchString) {
		t.Status = Skipped
	}
}
