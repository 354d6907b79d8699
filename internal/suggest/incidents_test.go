//go:build cgo

package suggest

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/snowmend/snowmend/internal/inspect"
	"github.com/snowmend/snowmend/internal/testing/engine/engines"
	"github.com/snowmend/snowmend/schema/iglu"
)

var reportedSchemas = map[string]string{
	"order/1-0-0": closed + `"properties": {"address": {"type": "object", "properties": {"city": {"type": "string"}}}, "isNew": {"type": "boolean"},
		"tags": {"type": "array", "items": {"type": "string"}}, "brands": {"type": "array", "items": {"type": "object", "properties": {"n": {"type": "integer"}}}},
		"created_at": {"type": "string", "format": "date-time"}, "resolution": {"type": "string", "maxLength": 20}}`,
	"session/1-0-0": `"required": ["id", "previousSessionId"], "properties": {"id": {"type": "string"}, "previousSessionId": {"type": ["string", "null"]}}`,
	"user/1-0-0":    `"properties": {"name": {"type": "string"}}`,
	"score/1-0-0":   `"properties": {"n": {"type": "number"}}`,
}

// reportedFailure is the members of an event as sent, and as repaired in the given mode. repaired is empty if the event must be held.
type reportedFailure struct {
	id, sent, repaired string
	mode               mode
}

func formatEntities(nameAndData ...string) string {
	var entities []string
	for i := 0; i < len(nameAndData); i += 2 {
		uri := nameAndData[i]
		if !strings.Contains(uri, "/") {
			uri = "com.acme/" + uri + "/1-0-0"
		}
		entities = append(entities, fmt.Sprintf(`{"schema": %q, "data": %s}`, uri, nameAndData[i+1]))
	}
	return `"entities": [` + strings.Join(entities, ", ") + "]"
}

func listReportedFailures() []reportedFailure {
	order := func(data string) string { return formatEntities("order", data) }
	var indexed, items []string
	for i := range 12 {
		indexed, items = append(indexed, fmt.Sprintf(`"%d": {"n": %[1]d}`, i)), append(items, fmt.Sprintf(`{"n": %d}`, i))
	}
	withSibling := func(uri string) string { return formatEntities(uri, `{"name": "a"}`, "order", `{"isNew": true}`) }
	return []reportedFailure{
		{id: "data as JSON text", sent: order(`"{\"isNew\": false}"`), repaired: order(`{"isNew": false}`)},
		{id: "property as JSON text", sent: order(`{"address": "{\"city\": \"Oslo\"}"}`), repaired: order(`{"address": {"city": "Oslo"}}`)},
		{id: "array as an object", sent: order(`{"brands": {` + strings.Join(indexed, ",") + `}}`), repaired: order(`{"brands": [` + strings.Join(items, ",") + `]}`)},
		{id: "boolean as 1", sent: order(`{"isNew": 1}`), repaired: order(`{"isNew": true}`)},
		{id: "delimited list", sent: order(`{"tags": "a,b,c"}`), repaired: order(`{"tags": ["a", "b", "c"]}`)},
		{id: "list as JSON text", sent: order(`{"tags": "[\"a\",\"b\"]"}`), repaired: order(`{"tags": ["a", "b"]}`)},
		{id: "quantity 2.0", sent: `"params": {"ti_qu": "2.0"}`, repaired: `"params": {"ti_qu": "2"}`},
		{id: "null omitted", sent: formatEntities("session", `{"id": "a"}`), repaired: formatEntities("session", `{"id": "a", "previousSessionId": null}`)},
		{id: "URI without a scheme", sent: withSibling("com.acme/user/jsonschema/1-0-0"), repaired: withSibling("user")},
		{id: "version with dots", sent: withSibling("iglu:com.acme/user/jsonschema/1.0.0"), repaired: withSibling("user")},

		{id: "fractional size", sent: `"params": {"ds": "1280x2400.25"}`, repaired: `"params": {"ds": "1280x2400"}`, mode: withLoss},
		{id: "long resolution", sent: order(`{"resolution": "411.42857142857144x914.2857142857143"}`), repaired: order(`{"resolution": "411x914"}`), mode: withLoss},
		{id: "text that is not JSON", sent: order(`{"address": "secret"}`), repaired: order(`{}`), mode: withLoss},
		{id: "gap in the keys", sent: order(`{"brands": {"0": {"n": 0}, "2": {"n": 2}}}`), repaired: order(`{}`), mode: withLoss},
		{id: "boolean as 2", sent: order(`{"isNew": 2}`), repaired: order(`{}`), mode: withLoss},

		{id: "time without an offset", sent: order(`{"created_at": "2026-03-02T01:30:00"}`)},
		{id: "invalid schema", sent: formatEntities("score", `{"n": 1}`) + `, "invalidSchema": "com.acme/score/1-0-0"`},
	}
}

// TestReportedFailures applies the unedited recipe, then the one from --lossy, and compares whole rows with the loader's.
func TestReportedFailures(t *testing.T) {
	var sent, repaired string
	failures := listReportedFailures()
	for _, f := range failures {
		if sent += fmt.Sprintf(`{"id": %q, %s}`, f.id, f.sent); f.repaired != "" {
			repaired += fmt.Sprintf(`{"id": %q, %s}`, f.id, f.repaired)
		}
	}
	engines.RunOnEach(t, func(t *testing.T, target *engines.Target) {
		r := newFixture(t, target, target.Style, reportedSchemas, sent)
		invalidSchema := `{"type": "object", "properties": {"n": {"type": "number", "maximum": "9"}}}`
		assertNoError(t, os.WriteFile(filepath.Join(r.directory, "schemas/com.acme/score/jsonschema/1-0-0"), []byte(invalidSchema), 0o644))
		expected := r.loadExpectedRows(repaired)
		expectedLossless := maps.Clone(expected)
		for _, f := range failures {
			if (expected[f.id] == nil) != (f.repaired == "") {
				t.Fatalf("the repaired form of %q is invalid", f.id)
			} else if f.mode != lossless {
				delete(expectedLossless, f.id)
			}
		}
		for _, expectedRows := range []map[string]any{expectedLossless, expected} {
			suggestion := r.runSuggest()
			r.applyRecipe(suggestion.Recipe)
			r.assertRows(expectedRows, suggestion.Recipe)
			assertPhrases(t, suggestion, "Guess: the times have no UTC offset", `"maximum" must be a number`)
			if guess := `#- {cast: created_at, offset: "+00:00"}`; !strings.Contains(extractRules(suggestion.Recipe), guess) {
				t.Errorf("no %s in:\n%s", guess, suggestion.Recipe)
			}
			r.Lossy = true
		}

		inspection := mustSucceed(inspect.Inspect(t.Context(), r.Scope, 50))
		report := inspect.NewReport(t.Context(), inspection, func() (*iglu.Resolver, error) { return r.Resolver, nil }, strings.Clone)
		if actual := report.InvalidSchemas["iglu:com.acme/score/jsonschema/1-0-0"]; !strings.Contains(actual, `"maximum" must be a number`) {
			t.Errorf("the invalid schema is described as %q", actual)
		}
		for i, cause := range inspection.Causes {
			if isUnrecovered := cause.Recovered < cause.Events; isUnrecovered != (i < 2) {
				t.Errorf("cause %d is %+v, expected the two unrecovered causes first", i, cause)
			}
		}
	})
}

func TestACorrectedGuessIsApplied(t *testing.T) {
	event := func(data string) string { return `{"id": "a", ` + formatEntities("order", data) + "}" }
	r := newDuckDBFixture(t, reportedSchemas, event(`{"created_at": "2026-03-02 01:30:00"}`))
	suggestion := r.runSuggest()
	if suggestion.Rules[0].Status != Guess || suggestion.Stage != "" {
		t.Errorf("the rule is %+v, expected a guess", suggestion.Rules[0])
	}
	text := strings.Replace(uncommentRules(suggestion.Recipe), `"+00:00"`, `"+01:00"`, 1)
	r.applyRecipe(text)
	r.assertRows(r.loadExpectedRows(event(`{"created_at": "2026-03-02T00:30:00Z"}`)), text)
}
