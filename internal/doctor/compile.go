package doctor

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/snowmend/snowmend/generate"
	"github.com/snowmend/snowmend/generate/pii"
	"github.com/snowmend/snowmend/generate/query"
	"github.com/snowmend/snowmend/generate/recipe"
	"github.com/snowmend/snowmend/internal/recovery"
	"github.com/snowmend/snowmend/schema"
	"github.com/snowmend/snowmend/schema/table"
	"github.com/snowmend/snowmend/warehouse"
)

// RecipesCheck is the name of the check that CompileRecipes makes.
const RecipesCheck = "recipes"

// placeholderSalt is bound in place of the real salt, so that no error can quote a secret.
const placeholderSalt = "snowmend-doctor-salt"

var (
	//go:embed samples/order.json
	sampleSchema []byte
	//go:embed samples/payload.yaml
	samplePayloadRecipe []byte
	//go:embed samples/atomic.yaml
	sampleAtomicRecipe []byte

	sampleKey = schema.Key{Vendor: "com.example", Name: "snowmend_doctor", Format: "jsonschema", Version: schema.Version{Model: 1}}
)

// CompileSamples compiles two built-in recipes against the tables. The first has steps and PII rules inside a payload array.
// No table has its column, so it is a SELECT; the second repairs an atomic column, and so is an INSERT into the good table.
func (target Target) CompileSamples(ctx context.Context, goodName, failedName table.Name) Finding {
	const check = "compile"
	good, goodErr := target.ReadTable(ctx, goodName)
	failed, failedErr := target.ReadTable(ctx, failedName)
	if goodErr != nil || failedErr != nil {
		return NewFinding(check, Skipped, "the good or the failed table cannot be read")
	}
	parsedSchema, schemaErr := schema.Parse(sampleKey, sampleSchema)
	payloadRules, payloadErr := recipe.Parse("doctor", samplePayloadRecipe)
	atomicRules, atomicErr := recipe.Parse("doctor", sampleAtomicRecipe)
	if err := errors.Join(schemaErr, payloadErr, atomicErr); err != nil {
		return NewErrorFinding(check, err)
	}
	good.PipelineOwned = false // the planned column is never added
	now := time.Now().UTC().Truncate(time.Second)
	input := generate.Input{
		Dialect: target.SQL, Good: good, Failed: failed, Schemas: schema.NewSet(parsedSchema),
		Window: query.Window{Since: now.Add(-time.Hour), Until: now}, Lookback: time.Hour,
		PII: &pii.Config{Hash: "SHA-256", Salt: placeholderSalt, Columns: []string{"page_title"}, Rules: []pii.Rule{
			{Field: "contexts", Schema: sampleKey.ToCriterion(), JSONPath: "$.email"},
			{Field: "contexts", Schema: sampleKey.ToCriterion(), JSONPath: "$.items[*].recipient"},
		}},
	}
	for _, sample := range []struct {
		name       string
		rules      []recipe.Rule
		addColumns bool
	}{{"payload", payloadRules, true}, {"atomic column", atomicRules, false}} {
		input.Rules, input.AddColumns = sample.rules, sample.addColumns
		plan, err := generate.New(input)
		if err != nil {
			return NewFinding(check, Failed, "no statement can be generated for these tables: %v", err)
		}
		if _, err := target.compilePlan(ctx, plan); err != nil {
			return NewFinding(check, Failed, "%s did not compile the sample %s repair: %v\nIf the checks above pass, %s", target.SQL.Title, sample.name, err, bugReportHint)
		}
	}
	return NewFinding(check, OK, "%s compiles generated statements with steps, PII rules and a payload array against both tables", target.SQL.Title)
}

// CompileRecipes compiles the statement that request generates.
func (target Target) CompileRecipes(ctx context.Context, request recovery.Request) Finding {
	request.PII = new(*request.PII)
	request.PII.Salt = placeholderSalt
	plan, err := request.BuildPlan(ctx, target.Warehouse)
	if err != nil {
		return NewErrorFinding(RecipesCheck, err)
	}
	rules := english.Plural(len(request.Rules), "rule", "")
	statementKind, err := target.compilePlan(ctx, plan)
	if err != nil {
		return NewErrorFinding(RecipesCheck, fmt.Errorf("%s did not compile the %s for %s: %w", target.SQL.Title, statementKind, rules, err))
	}
	return NewFinding(RecipesCheck, OK, "%s compiles the %s for %s", target.SQL.Title, statementKind, rules)
}

// compilePlan compiles the plan's INSERT, or only its SELECT if the good table lacks a column or cannot be written.
func (target Target) compilePlan(ctx context.Context, plan *generate.Plan) (statementKind string, err error) {
	compile := func(sql string, renderErr error) error {
		if renderErr != nil {
			return renderErr
		}
		return target.compileStatement(ctx, recovery.BindSalt(plan, sql))
	}
	if len(plan.Additions) == 0 && !plan.Good.View && warehouse.CheckWritable(plan.Good) == nil {
		if err := compile(plan.Statements.RenderBoundInsert(plan.Good.Name, nil)); !errors.Is(err, warehouse.ErrDenied) {
			return "INSERT", err
		}
	}
	return "SELECT", compile(plan.Statements.RenderBoundSelect())
}

func (target Target) compileStatement(ctx context.Context, statement warehouse.Statement) error {
	statement.ReadsNoData = true
	if compiler, ok := target.Warehouse.(warehouse.Compiler); ok {
		return compiler.CompileStatement(ctx, statement)
	}
	statement.SQL = "EXPLAIN " + statement.SQL
	return target.RunQuery(ctx, statement, func(warehouse.Row) error { return nil })
}
