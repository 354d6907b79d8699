//go:build cgo

package evaluate

import (
	"fmt"
	"strings"
	"testing"

	"github.com/snowmend/snowmend/generate/recipe"
	"github.com/snowmend/snowmend/internal/simulate"
	"github.com/snowmend/snowmend/schema"
)

func TestExamplesCheckEntitiesAndColumns(t *testing.T) {
	user, err := simulate.ParseSchema(userURI, []byte(`{"type": "object", "properties": {"id": {"type": "integer"}}}`))
	if err != nil {
		t.Fatal(err)
	}
	const entity = `entities: {schema: "` + userURI + `", data: {id: `
	// An empty note stands for a pass.
	examples := []struct{ keys, expectedNote string }{
		{entity + `7}}, expect_columns: {txn_id: 7}`, ""},
		{`expect_columns: {}`, ""},
		{`columns: {etl_tstamp: "2026-01-01T00:00:00Z", app_id: a}, expect_columns: {true_tstamp: "2026-01-01T01:00:00+01:00"}`, ""},
		{entity + `7}}, expect_columns: {txn_id: 8}`, "txn_id: expected 8, got 7"},
		{entity + `7}}, expect_columns: {}`, "txn_id: expected nothing, got 7"},
		{entity + `seven}}`, "breaks type at id"},
		{`entities: {schema: "iglu:com.acme/other/jsonschema/1-0-0", data: {}}`, "no step of the rule reads it"},
	}
	text := fmt.Sprintf(`rules:
- match: {enrichment: weather}
  discard: true
  fix_columns: [{set: txn_id, entity: %q, from: id}, {set: true_tstamp, from: etl_tstamp, if: {app_id: a}}]
  examples:`, userURI)
	for _, example := range examples {
		text += "\n  - {data: {}, expect: discarded, " + example.keys + "}"
	}
	rules, err := recipe.Parse("r.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	statuses, err := RunExamples(t.Context(), rules, schema.NewSet(user), nil, UserSQL{})
	if err != nil || len(statuses) != len(examples) {
		t.Fatal(statuses, err)
	}
	for i, example := range examples {
		if actual := statuses[i]; (actual.Status == Passed) != (example.expectedNote == "") || !strings.Contains(strings.Join(actual.Notes, "\n"), example.expectedNote) {
			t.Errorf("%s: %s %q, expected the note %q", example.keys, actual.Status, actual.Notes, example.expectedNote)
		}
	}
}
