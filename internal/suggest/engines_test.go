//go:build cgo

package suggest

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/snowmend/snowmend/internal/inspect"
	"github.com/snowmend/snowmend/internal/recovery"
	"github.com/snowmend/snowmend/internal/report"
	"github.com/snowmend/snowmend/internal/simulate"
	"github.com/snowmend/snowmend/internal/testing/engine/engines"
	"github.com/snowmend/snowmend/schema"
)

var shopSchemas = map[string]string{
	"cart/1-0-0": `"additionalProperties": false, "properties": {"id": {"type": "string", "format": "uuid"},
		"items": {"type": "array", "items": {"type": "object", "properties": {"price": {"type": "number"}}}}}`,
	"job/1-0-0": `"required": ["status"], "properties": {"status": {"type": "integer"}, "name": {"type": "string"}}`,
	"job/1-0-1": `"required": ["status"], "properties": {"status": {"type": ["integer", "null"]}, "name": {"type": "string"}}`,
}

const shopEvents = `
{"entities": [{"schema": "com.acme/cart/1-0-0", "data": {"items": [{"price": "1.5"}, {"price": 2}, {"price": "3"}]}},
	{"schema": "com.acme/cart/1-0-0", "data": {"items": [{"price": 1}, {"price": "2"}]}}], "times": 3, "daysAgo": 2}
{"entities": [{"schema": "com.acme/cart/1-0-0", "data": {"items": [{"price": "4"}], "it's": "secret"}}], "columns": {"app_id": "ios"}}
{"entities": [{"schema": "com.acme/cart/1-0-0", "data": {"id": "secret"}}], "columns": {"app_id": null}}
{"id": "again", "event": {"schema": "com.acme/job/1-0-0", "data": {"status": null, "name": "secret"}}}
{"id": "again", "event": {"schema": "com.acme/job/1-0-1", "data": {"status": null}}}
{"event": {"schema": "com.acme/job/1-0-0", "data": {"status": null, "name": "secret"}}, "times": 2}
{"entities": [{"schema": "com.acme/cart/1-0-0", "data": {}}, {"schema": "no uri", "data": {"a": "secret"}}]}
{"entities": [{"schema": "com.acme/job/1-0-1", "data": {"status": 1}}, {"schema": "no uri", "data": {}}]}
{"params": {"vp": "1280x-20", "se_va": "secret"}, "columns": {"geo_region": "secret"}}
{"enrichmentFailure": {"id": "iab-spiders-and-robots", "field": "user_ipaddress", "value": "secret"}}
{"entities": [{"schema": "com.acme/cart/1-0-0", "data": {"id": 1}}], "daysAgo": 9}`

func TestEachWarehouse(t *testing.T) {
	engines.RunOnEach(t, func(t *testing.T, target *engines.Target) {
		r := newFixture(t, target, target.Style, shopSchemas, shopEvents)
		t.Run("inspect", func(t *testing.T) { assertInspection(t, r, true) })
		t.Run("suggest", func(t *testing.T) { assertSuggestion(t, r) })
	})
}

func TestLegacyColumns(t *testing.T) {
	t.Parallel()
	assertInspection(t, newFixture(t, engines.BigQuery.RequireEngine(t), simulate.BigQueryLegacy, shopSchemas, shopEvents), false)
}

func summarizeInspection(inspection *inspect.Inspection) []string {
	lines := []string{fmt.Sprintf("all %d/%d", inspection.Recovered, inspection.Events)}
	for _, f := range inspection.Causes {
		origin := strings.NewReplacer("iglu:com.acme/", "", "/jsonschema", "").Replace(f.FormatOrigin())
		lines = append(lines, fmt.Sprintf("%s|%s %d/%d %v days:%d", origin, f.FormatViolation(), f.Recovered, f.Events, f.AppIDs, len(f.Days)))
	}
	slices.Sort(lines[1:])
	return lines
}

func assertInspection(t *testing.T, r *fixture, withSamples bool) {
	inspection, err := inspect.Inspect(t.Context(), r.Scope, 50)
	assertNoError(t, err)
	expected := []string{
		"all 1/12",
		"EnrichmentError: iab-spiders-and-robots in user_ipaddress| 0/1 map[web:1] days:1",
		"ValidationError in atomic_field|maxLength at geo_region 0/1 map[web:1] days:1",
		"ValidationError in atomic_field|type at se_value 0/1 map[web:1] days:1",
		"ValidationError in atomic_field|type at vp 0/1 map[web:1] days:1",
		"cart/1-0-0  ValidationError in contexts| 0/1 map[web:1] days:1",
		"cart/1-0-0  ValidationError in contexts|additionalProperties at <masked> 0/1 map[ios:1] days:1",
		"cart/1-0-0  ValidationError in contexts|format at id 0/1 map[:1] days:1",
		"cart/1-0-0  ValidationError in contexts|type at items[*].price 0/4 map[ios:1 web:3] days:2",
		"job/1-0-0  ValidationError in unstruct|type at status 1/3 map[web:3] days:1",
		"job/1-0-1  ValidationError in contexts| 0/1 map[web:1] days:1",
		"no uri  NotIglu in contexts| 0/2 map[web:2] days:1",
	}
	if diff := cmp.Diff(expected, summarizeInspection(inspection)); diff != "" {
		t.Fatal(diff)
	}
	mostFrequent := inspection.Causes[0]
	if mostFrequent.Events != 4 || mostFrequent.LastSeen.Sub(mostFrequent.FirstSeen) != 2*day || r.Window.Until.Sub(mostFrequent.LastSeen).Minutes() != 1 {
		t.Errorf("the most frequent cause is %+v", mostFrequent)
	}
	if !withSamples {
		return
	}
	assertNoError(t, inspection.AddSamples(t.Context(), r.Scope))
	for _, finding := range inspection.Causes {
		if len(finding.Samples) == 0 || len(finding.Samples) > inspect.ExamplesPerCause {
			t.Errorf("%+v has %d samples", finding.Cause, len(finding.Samples))
		} else if sample := finding.Samples[0]; finding.Path == "id" && (string(sample.Data) != `{"id":"secret"}` || !strings.Contains(sample.Message, "secret")) {
			t.Errorf("the sample is %s: %s", sample.Data, sample.Message)
		}
	}
}

func assertSuggestion(t *testing.T, r *fixture) {
	r.t, r.Schemas, r.AppIDs = t, []schema.Criterion{mustSucceed(schema.ParseCriterion("iglu:com.acme/cart/jsonschema/1-*-*")),
		mustSucceed(schema.ParseCriterion("iglu:com.acme/job/jsonschema/1-0-0"))}, []string{"web", "ios"}
	suggestion := r.runSuggest()
	expected := removeIndentation(`
		- match: {schema: "cart/1-0-0"}
		fix:
		- {cast: "items[*].price"}
		#- {prune: $}
		- match: {schema: "job/1-0-0"}
		to: "job/1-0-1"`)
	if diff := cmp.Diff(expected, extractRules(suggestion.Recipe)); diff != "" {
		t.Fatal(diff, suggestion.Recipe)
	}
	if cart, job := suggestion.Rules[0], suggestion.Rules[1]; cart.Failures != 8 || job.Failures != 2 || cart.Repaired != cart.Sampled-1 || job.Repaired != job.Sampled {
		t.Errorf("the rules are measured as %+v", suggestion.Rules)
	}

	// The warehouse's SQL must agree with the in-memory evaluation.
	plan := r.buildPlan(suggestion.Recipe)
	counted, err := recovery.CountOutcomes(t.Context(), r.Warehouse, plan)
	assertNoError(t, err)
	if expected := (recovery.Counts{Matched: 8, Inserted: 5, Duplicates: 1, Held: 2}); counted.Counts != expected {
		t.Errorf("the recipe gives %+v, expected %+v", counted.Counts, expected)
	}
	samples, err := report.ReadSamples(t.Context(), r.Warehouse, plan)
	assertNoError(t, err)
	expectedSamples := []report.Sample{
		{{Path: "$.items[0].price", Before: `"1.5"`, After: "1.5"}, {Path: "$.items[2].price", Before: `"3"`, After: "3"}},
		{{Path: "$.items[1].price", Before: `"2"`, After: "2"}},
	}
	ruleSamples := samples[report.SampleKey{RuleIndex: 0, StepIndex: -1}]
	// The order of samples depends on the warehouse's hash function.
	slices.SortFunc(ruleSamples, func(a, b report.Sample) int { return len(b) - len(a) })
	if diff := cmp.Diff(expectedSamples, ruleSamples); diff != "" {
		t.Error(diff)
	}
}
