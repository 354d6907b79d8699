//go:build cgo

package evaluate

import (
	"encoding/json"
	"fmt"
	"strconv"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/snowmend/snowmend/generate/check"
	"github.com/snowmend/snowmend/generate/query"
	"github.com/snowmend/snowmend/generate/recipe"
	"github.com/snowmend/snowmend/internal/simulate"
	"github.com/snowmend/snowmend/schema"
)

const userURI = "iglu:com.acme/user/jsonschema/1-0-0"

// buildMixedCases returns count cases that cycle through repaired, held, discarded and unmatched, with their expected outcomes.
func buildMixedCases(t testing.TB, count int) (rules []recipe.Rule, schemas *schema.Set, cases []Case, expected []Outcome) {
	user, err := simulate.ParseSchema(userURI, []byte(`{"type": "object", "properties": {"id": {"type": "integer"}}}`))
	if err != nil {
		t.Fatal(err)
	}
	schemas = schema.NewSet(user)
	rules, err = recipe.Parse("r.yaml", fmt.Appendf(nil, "rules: [{match: {schema: %q}, fix: {cast: id}}, {match: {type: NotIglu}, discard: true}]", userURI))
	if err != nil {
		t.Fatal(err)
	}
	for i := range count {
		number, invalidPayload := strconv.Itoa(i), map[string]any{"id": "none"}
		var failure simulate.Failure
		var outcome Outcome
		switch i % 4 {
		case 0:
			failure = BuildFailure(schemas, recipe.SourceEvent, simulate.Data{Schema: userURI, Data: map[string]any{"id": number}})
			outcome = Outcome{Payload: map[string]any{"id": json.Number(number)}}
		case 1:
			failure = BuildFailure(schemas, recipe.SourceDerived, simulate.Data{Schema: userURI, Data: invalidPayload})
			outcome = Outcome{Payload: invalidPayload, Held: &query.HoldReason{Reason: check.Invalid, Schema: userURI, Path: "id", Keyword: "type"}}
		case 2:
			failure, outcome = newMinimalFailure("NotIglu", recipe.SourceEntity, simulate.Data{Data: invalidPayload}), Outcome{Rule: 1, Discarded: true}
		case 3:
			failure, outcome = newMinimalFailure("NotJSON", recipe.SourceEntity, simulate.Data{Data: invalidPayload}), Outcome{Rule: NoRule}
		}
		cases, expected = append(cases, Case{Failure: failure}), append(expected, outcome)
	}
	return rules, schemas, cases, expected
}

func TestRunReturnsOneOutcomePerCase(t *testing.T) {
	rules, schemas, cases, expected := buildMixedCases(t, 400)
	actual, err := Run(t.Context(), rules, schemas, cases)
	if diff := cmp.Diff(expected, actual); err != nil || diff != "" {
		t.Error(err, diff)
	}
}

func BenchmarkRun(b *testing.B) {
	rules, schemas, cases, _ := buildMixedCases(b, 5000)
	for b.Loop() {
		if _, err := Run(b.Context(), rules, schemas, cases); err != nil {
			b.Fatal(err)
		}
	}
}
