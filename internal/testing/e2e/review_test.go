//go:build cgo

package e2e

import (
	"fmt"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/snowmend/snowmend/generate"
	"github.com/snowmend/snowmend/generate/check"
	"github.com/snowmend/snowmend/generate/pii"
	"github.com/snowmend/snowmend/generate/query"
	"github.com/snowmend/snowmend/generate/recipe"
	"github.com/snowmend/snowmend/internal/recovery"
	"github.com/snowmend/snowmend/internal/recovery/recoverytest"
	"github.com/snowmend/snowmend/internal/report"
	"github.com/snowmend/snowmend/internal/simulate"
	"github.com/snowmend/snowmend/internal/testing/engine/engines"
	"github.com/snowmend/snowmend/warehouse"
)

const reviewRecipe = `rules:
  - match: {schema: "` + recoverytest.UserURI + `", keyword: type}
    fix: [{replace: id, pattern: "#", with: ""}, {cast: id}, {replace: email, pattern: "ann", with: "bob"}]
    fix_columns: [{upper: app_id}, {trim: app_id}, {replace: app_id, pattern: "OP", with: "IP"}]
`

// TestReviewQueries checks the queries that held, the unmatched count and the reviewer's page read.
func TestReviewQueries(t *testing.T) {
	engines.RunOnEach(t, func(t *testing.T, target *engines.Target) {
		ctx, schemaName := t.Context(), requireValue(target.NewSchema(t.Context()))
		fixture := recoverytest.Fixture{Engine: target, Style: target.Style, Good: schemaName.WithName("events"), Failed: schemaName.WithName("failed")}
		requireNoError(t, fixture.CreateBoth(ctx))
		loaded := since.Add(time.Hour)
		requireNoError(t, fixture.Load(ctx,
			recoverytest.Event{Name: "repaired", ID: "#7", Loaded: loaded},
			recoverytest.Event{Name: "old", ID: "#x", Loaded: loaded},
			recoverytest.Event{Name: "new", ID: "#y", Loaded: loaded.Add(time.Minute)},
			recoverytest.Event{Name: "large", ID: "1000000", Loaded: loaded.Add(time.Hour)},
			recoverytest.Event{Name: "unmatched", ID: requireValue(simulate.DecodeJSON("1000000")), Loaded: loaded},
			recoverytest.Event{Name: "outside", ID: "#7", Loaded: until},
		))
		session := requireValue(target.Open(ctx, warehouse.Options{}))
		defer session.Close()
		schemas := recoverytest.ParseSchemas(recoverytest.UserSchema)
		plan, err := recovery.Request{GoodName: fixture.Good, FailedName: fixture.Failed, Input: generate.Input{
			Rules: requireValue(recipe.Parse("fix.yaml", []byte(reviewRecipe))), Schemas: schemas, Window: query.Window{Since: since, Until: until}, Lookback: time.Hour,
			PII: &pii.Config{Hash: "SHA-256", Salt: "pepper", Rules: []pii.Rule{{Field: "contexts", Schema: schemas.ListKeys()[0].ToCriterion(), JSONPath: "$.email"}}},
		}}.BuildPlan(ctx, session)
		requireNoError(t, err)

		counts, err := recovery.CountOutcomes(ctx, session, plan)
		if requireNoError(t, err); counts.Matched != 4 || counts.Held != 3 || counts.Unmatched != 1 {
			t.Errorf("counts = %+v", counts)
		}

		held, err := report.ListHeld(ctx, session, plan, query.HeldFilter{Reasons: []check.Reason{check.Invalid}, LimitPerReason: 1, Limit: 9, HasPayloads: true})
		requireNoError(t, err)
		actual := []string{fmt.Sprint(held.TotalCount)}
		for _, e := range held.Events {
			actual = append(actual, fmt.Sprintf("%s %s %s %s %s %s %s %s",
				e.EventID, e.Collected[11:], e.AppID, e.Keyword, e.Path, e.Rule, simulate.EncodeJSON(e.Tracked), simulate.EncodeJSON(e.Repaired)))
		}
		if diff := cmp.Diff([]string{
			"3",
			`old 00:59:59Z shop type id fix.yaml:2 {"email":"(not shown)","id":"#x"} {"email":"(not shown)","id":"x"}`,
			`large 01:59:59Z shop maximum id fix.yaml:2 {"email":"(not shown)","id":"1000000"} {"email":"(not shown)","id":1000000}`,
		}, actual); diff != "" {
			t.Errorf("held events (-expected +actual):\n%s", diff)
		}

		samples, err := report.ReadSamples(ctx, session, plan)
		requireNoError(t, err)
		columnCounts, err := report.ReadColumnSteps(ctx, session, plan, samples)
		requireNoError(t, err)
		if diff := cmp.Diff(map[report.SampleKey]int64{{StepIndex: 3}: 1, {StepIndex: 5}: 1}, columnCounts); diff != "" {
			t.Errorf("column step counts (-expected +actual):\n%s", diff)
		}
		if diff := cmp.Diff(report.Samples{
			{StepIndex: 3}:  {{{Path: "app_id", Before: `"shop"`, After: `"SHOP"`}}},
			{StepIndex: 5}:  {{{Path: "app_id", Before: `"SHOP"`, After: `"SHIP"`}}},
			{StepIndex: 0}:  {{{Path: "$.id", Before: `"#7"`, After: `"7"`}}},
			{StepIndex: 1}:  {{{Path: "$.id", Before: `"7"`, After: `7`}}},
			{StepIndex: 2}:  {{{Path: "$.email", Before: "(not shown)", After: "(not shown)"}}},
			{StepIndex: -1}: {{{Path: "$.email", Before: "(not shown)", After: "(hashed)"}, {Path: "$.id", Before: `"#7"`, After: `7`}}},
		}, samples); diff != "" {
			t.Errorf("samples (-expected +actual):\n%s", diff)
		}
	})
}
