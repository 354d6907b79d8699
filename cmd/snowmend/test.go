package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/snowmend/snowmend/generate/pii"
	"github.com/snowmend/snowmend/generate/recipe"
	"github.com/snowmend/snowmend/generate/route"
	"github.com/snowmend/snowmend/internal/console"
	"github.com/snowmend/snowmend/internal/evaluate"
	"github.com/snowmend/snowmend/schema"
	"github.com/snowmend/snowmend/schema/iglu"
	"github.com/snowmend/snowmend/templates"
)

func init() {
	commands["test"] = command{help: "Check recipes and run their examples, with no warehouse.", grammar: &testCommand{}}
}

type testCommand struct {
	recipeArguments
}

func (*testCommand) Help() string {
	return `Reports all recipe errors at once. Then it runs the examples through the real generated SQL, on an embedded DuckDB. It needs only the iglu setting; if a warehouse or pii is set, it also finds what those would refuse.

	snowmend test fix.yaml
	snowmend test recipes/ --iglu ../schema-registry --dialect snowflake`
}

type testReport struct {
	Status   evaluate.Status           `json:"status"`
	Rules    int                       `json:"rules"`
	Passed   int                       `json:"passed"`
	Failed   int                       `json:"failed"`
	Skipped  int                       `json:"skipped"`
	Examples []*evaluate.ExampleStatus `json:"examples"`
}

func (c *testCommand) Run(a *app) error {
	rules, err := c.loadRules()
	parseProblems, inRecipe := errors.AsType[recipe.Problems](err)
	if err != nil && !inRecipe {
		return err
	}
	dialect, err := a.findConfiguredDialect()
	if err != nil {
		return err
	}
	schemas, resolver, err := c.validateRules(a, rules, dialect)
	userSQL, sqlErr := evaluate.CheckUserSQL(a.ctx, rules, dialect)
	ruleProblems, _ := errors.AsType[recipe.Problems](err)
	sqlProblems, _ := errors.AsType[recipe.Problems](sqlErr)
	if err := cmp.Or(slices.Concat(parseProblems, ruleProblems, sqlProblems).GetError(), err, sqlErr); err != nil {
		return err
	}
	results, err := evaluate.RunExamples(a.ctx, rules, schemas, resolver, userSQL)
	if err != nil {
		return err
	}

	counts := map[evaluate.Status]int{}
	for _, result := range results {
		counts[result.Status]++
	}
	report := testReport{evaluate.Passed, len(rules), counts[evaluate.Passed], counts[evaluate.Failed], counts[evaluate.Skipped], results}
	var failure error
	if report.Failed > 0 {
		report.Status, failure = evaluate.Failed, fmt.Errorf("%s failed", english.Plural(report.Failed, "example", ""))
	} else if report.Skipped > 0 {
		report.Status = evaluate.Incomplete
	}
	return cmp.Or(a.PrintResult(report, func() { report.printText(a) }), failure)
}

// validateRules validates rules against their schemas, and against the dialect and PII configuration if those are set.
func (*testCommand) validateRules(a *app, rules []recipe.Rule, dialect *templates.Dialect) (schemas *schema.Set, resolver *iglu.Resolver, err error) {
	if len(route.ListRequiredSchemas(rules)) > 0 {
		if resolver, err = a.newResolver(); err != nil {
			return nil, nil, err
		}
	}
	piiConfig := &pii.Config{}
	if a.settings.PII != "" {
		if piiConfig, err = a.loadPIIConfig(); err != nil {
			return nil, nil, err
		}
	}
	dialectName := "duckdb"
	if dialect != nil {
		dialectName = dialect.Name
	}
	schemas, problems, err := evaluate.ReviewRules(a.ctx, rules, resolver, dialectName, piiConfig)
	return schemas, resolver, cmp.Or(problems.GetError(), err)
}

// findConfiguredDialect returns nil if neither the dialect nor the warehouse setting names one.
func (a *app) findConfiguredDialect() (*templates.Dialect, error) {
	scheme, _, _ := strings.Cut(a.settings.Warehouse, ":")
	if a.settings.Dialect == "" && !slices.Contains(templates.ListDialects(), scheme) {
		return nil, nil
	}
	dialect, err := templates.LoadDialect(cmp.Or(a.settings.Dialect, scheme))
	return dialect, a.settings.WrapError("dialect", err)
}

func (r testReport) printText(a *app) {
	styles := map[evaluate.Status]console.Style{evaluate.Passed: console.Green, evaluate.Failed: console.Red, evaluate.Skipped: console.Yellow}
	for _, result := range r.Examples {
		a.PrintStyled(styles[result.Status], "%-8s", result.Status)
		a.Printf("%s\n", result.Example)
		for _, note := range result.Notes {
			a.Printf("%8s%s\n", "", console.EscapeControls(note))
		}
	}
	a.Printf("Checked %s. ", english.Plural(r.Rules, "rule", ""))
	if len(r.Examples) == 0 {
		a.Printf("There are no examples to run.\n")
		return
	}
	a.Printf("Examples: %d passed, %d failed, %d skipped.\n", r.Passed, r.Failed, r.Skipped)
	if r.Status == evaluate.Incomplete {
		a.PrintStyled(console.Yellow, "Incomplete: %s did not check anything.\n", english.Plural(r.Skipped, "skipped example", ""))
	}
}
