//go:build cgo

package suggest

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/snowmend/snowmend/generate/pii"
	"github.com/snowmend/snowmend/internal/simulate"
	"github.com/snowmend/snowmend/internal/testing/engine/engines"
	"github.com/snowmend/snowmend/schema"
	"github.com/snowmend/snowmend/schema/iglu"
)

const closed = `"additionalProperties": false, `

func buildEntityEvents(uri string, payloads ...string) (events string) {
	for _, payload := range payloads {
		events += `{"entities": [{"schema": "com.acme/` + uri + `", "data": ` + payload + "}]}\n"
	}
	return events
}

var suggestions = []struct {
	name    string
	schemas map[string]string
	traffic string
	rules   string // with # before those that only --lossy has
	phrases []string
}{{
	name: "several repairs of one payload, and of one value",
	schemas: map[string]string{"order/1-0-0": closed + `"properties": {"lineItems": {"type": "array", "items": {"type": "object", ` + closed + `
		"properties": {"unit_price": {"type": "integer", "minimum": 0}}}}, "state": {"enum": ["open", "a.b"]}, "note": {"type": "string"}}`},
	traffic: buildEntityEvents("order/1-0-0",
		`{"line_items": [{"UnitPrice": "3"}], "state": "OPEN", "note": null}`, `{"line_items": [{"UnitPrice": "-3"}]}`),
	rules: `- match: {schema: "order/1-0-0"}
		fix:
		- {rename: line_items, to: lineItems}
		- {remove: note, when: missing}
		- {lower: state, when: invalid}
		- {rename: "lineItems[*].UnitPrice", to: "lineItems[*].unit_price"}
		- {cast: "lineItems[*].unit_price"}
		#- {clamp: "lineItems[*].unit_price"}`,
	phrases: []string{"Repairs 1 of 2 sampled (50%). Still held: minimum at lineItems[*].unit_price.", "it repairs 2 of 2"},
}, {
	name:    "no value is invented, and a key that only payloads have is not shown",
	schemas: map[string]string{"login/1-0-0": closed + `"required": ["method"], "properties": {"method": {"type": "string"}}`},
	traffic: `{"event": {"schema": "com.acme/login/1-0-0", "data": {"secret@example.com": 1}}}`,
	phrases: []string{"No rule for", "- required at method: the schema requires a value", "{set: method, value: VALUE, when: missing}", "- additionalProperties: the schema forbids"},
}, {
	name: "keys of a map are not made into paths",
	schemas: map[string]string{"scores/1-0-0": `"properties": {"by": {"type": "object", "additionalProperties": {"type": "integer"}},
		"n": {"type": "integer"}}`},
	traffic: buildEntityEvents("scores/1-0-0", `{"by": {"secret": "1"}}`, `{"n": "1"}`),
	rules: `- match: {schema: "scores/1-0-0"}
		fix:
		- {cast: n}
		#otherwise: discard`,
	phrases: []string{"1 of them by discarding the entity"},
}, {
	name:    "a step that repairs no sample is left out",
	schemas: map[string]string{"job/1-0-0": `"required": ["id"], "properties": {"id": {"type": "integer"}, "n": {"type": "integer"}}`},
	traffic: `{"event": {"schema": "com.acme/job/1-0-0", "data": {"id": "1"}}} {"event": {"schema": "com.acme/job/1-0-0", "data": {"n": "1"}}}`,
	rules: `- match: {schema: "job/1-0-0"}
		fix:
		- {cast: id}`,
}, {
	name: "a version that would only ignore the property is no repair",
	schemas: map[string]string{
		"page/1-0-0": `"properties": {"id": {"type": "string"}}`,
		"page/1-0-1": `"properties": {"id": {"type": "string"}, "depth": {"type": "integer"}}`,
	},
	traffic: buildEntityEvents("page/1-0-1", `{"id": "a", "depth": "secret"}`),
	rules: `#- match: {schema: "page/1-0-1"}
		#fix:
		#- {remove: depth, when: invalid}`,
}, {
	name: "the nearest version, and a hint when the error recurs",
	schemas: map[string]string{
		"tab/1-0-0": closed + `"properties": {"id": {"type": "string"}}`,
		"tab/1-0-1": closed + `"properties": {"id": {"type": "string"}, "pinned": {"type": "boolean"}}`,
		"tab/1-0-2": closed + `"properties": {"id": {"type": "string"}, "pinned": {"type": "boolean"}, "muted": {"type": "boolean"}}`,
		"tab/2-0-0": closed + `"properties": {"pinned": {"type": "boolean"}}`,
	},
	traffic: buildEntityEvents("tab/1-0-0", `{"pinned": true}`) + `{"entities": [{"schema": "com.acme/tab/1-0-0", "data": {"pinned": false}}], "daysAgo": 3}`,
	rules: `- match: {schema: "tab/1-0-0"}
		to: "tab/1-0-1"`,
	phrases: []string{`"$supersedes": ["1-0-0"] to version 1-0-1`, "stage --add-columns"},
}, {
	name:    "a misspelt vendor along with a cast, and a schema that is like no other",
	schemas: map[string]string{"basket/1-0-0": closed + `"properties": {"total": {"type": "number"}}`},
	traffic: `{"entities": [{"schema": "com.amce/basket/1-0-0", "data": {"total": "1"}}], "times": 2}` + buildEntityEvents("weather/1-0-0", `{"total": 1}`),
	rules: `- match: {schema: "iglu:com.amce/basket/1-0-0"}
		to: "basket/1-0-0"
		fix:
		- {cast: total}
		#- match: {schema: "weather/1-0-0"}
		#discard: true`,
	phrases: []string{"No registry has this schema"},
}, {
	name:    "a step that the generator cannot do falls back to the next",
	schemas: map[string]string{"bid/1-0-0": `"properties": {"price": {"type": ["number", "null"], "minimum": 0, "exclusiveMinimum": true}}`},
	traffic: buildEntityEvents("bid/1-0-0", `{"price": 0}`),
	rules: `#- match: {schema: "bid/1-0-0"}
		#fix:
		#- {set: price, value: null, when: invalid}`,
}, {
	name:    "a schema that cannot be checked affects no other rule",
	schemas: map[string]string{"code/1-0-0": `"properties": {"id": {"type": "string", "pattern": "(a)\\1"}}`, "n/1-0-0": `"properties": {"n": {"type": "integer"}}`},
	traffic: buildEntityEvents("code/1-0-0", `{"id": 1}`) + buildEntityEvents("n/1-0-0", `{"n": "1"}`),
	rules: `- match: {schema: "n/1-0-0"}
		fix:
		- {cast: n}`,
	phrases: []string{"cannot check pattern"},
}, {
	name:    "special characters in keys and enum values stay text",
	schemas: map[string]string{"odd/1-0-0": closed + `"properties": {"a b\n#": {"enum": ["x\\1: {Y}"]}, "null": {"type": "boolean"}}`},
	traffic: buildEntityEvents("odd/1-0-0", `{"A_B": "X\\1: {Y}", "null": "TRUE"}`),
	rules: `- match: {schema: "odd/1-0-0"}
		fix:
		- {rename: A_B, to: "[\"a b\\n#\"]"}
		- {replace: "[\"a b\\n#\"]", pattern: '(?i)^x\\1: \{Y\}$', with: 'x\\1: {Y}'}
		- {cast: "null"}`,
}, {
	name:    "a key that is not an identifier is pruned, and never renamed",
	schemas: map[string]string{"key/1-0-0": closed + `"properties": {"annsecretcom": {"type": "integer"}, "annSecret": {"type": "integer"}}`},
	traffic: buildEntityEvents("key/1-0-0", `{"ann@secret.com": 1}`, `{"ann\u009bsecret": 1}`, `{"ann`+strings.Repeat("_", 500)+`secret": 1}`, `{"<masked>": 1}`),
	rules: `#- match: {schema: "key/1-0-0"}
		#fix:
		#- {prune: $}`,
	phrases: []string{"it repairs 4 of 4"},
}, {
	name: "a row with no event type is never recovered",
	traffic: `{"enrichmentFailure": {"id": "", "field": "event"}, "columns": {"event": null}} {"params": {"e": "secret"}}
		{"enrichmentFailure": {"id": "", "field": "unstruct_event"}}`,
	// Enrich adds an unnamed failure to that of e. The rule for it cannot let in a row whose event is NULL.
	rules: `#- match: {enrichment: unnamed}
		#discard: true`,
	phrases: []string{"could not determine the type", "would not be the event"},
}, {
	name:    "a standard schema is neither renamed nor discarded when Iglu Central is not set",
	traffic: `{"entities": [{"schema": "sp/web_page/1-0-0", "data": {"id": "a"}}]}`,
	phrases: []string{"No rule for", "add https://iglucentral.com"},
}, {
	name: "enrichments, atomic columns and data with no schema",
	traffic: `{"enrichmentFailure": {"id": "", "field": "page_url", "value": "secret"}, "times": 9} {"enrichmentFailure": {"id": "weather", "field": "page_url"}}
		{"enrichmentFailure": {"id": "Javascript enrichment"}} {"enrichmentFailure": {"id": ""}}
		{"params": {"se_va": "secret"}, "times": 3} {"params": {"ev_va": "secret"}, "times": 2} {"params": {"eid": "secret"}}
		{"contexts": "secret", "times": 2}`,
	rules: `#- match: {source: atomic_field, keyword: type, path: se_value}
		#discard: true
		#- match: {enrichment: unnamed, source: page_url}
		#discard: true
		#- match: {type: NotJSON, source: contexts}
		#discard: true
		#- match: {enrichment: unnamed}
		#discard: true
		#- match: {enrichment: weather}
		#discard: true`,
	phrases: []string{"should have hidden", "cannot run an enrichment again", "would not be the event"},
}}

func newDuckDBFixture(t *testing.T, schemas map[string]string, events string) *fixture {
	t.Helper()
	return newFixture(t, engines.DuckDB.RequireEngine(t), simulate.Lake, schemas, events)
}

func assertPhrases(t *testing.T, suggestion *Suggestion, phrases ...string) {
	t.Helper()
	prose := strings.Join(strings.Fields(strings.ReplaceAll(suggestion.Recipe, "#", "")), " ")
	for _, phrase := range phrases {
		if !strings.Contains(prose, phrase) {
			t.Errorf("no %q in:\n%s", phrase, suggestion.Recipe)
		}
	}
}

func TestSuggestions(t *testing.T) {
	for _, c := range suggestions {
		t.Run(c.name, func(t *testing.T) {
			r := newDuckDBFixture(t, c.schemas, c.traffic)
			suggestion := r.runSuggest()
			if diff := cmp.Diff(removeIndentation(c.rules), extractRules(suggestion.Recipe)); diff != "" {
				t.Error(diff, suggestion.Recipe)
			}
			assertPhrases(t, suggestion, c.phrases...)
			if !strings.Contains(c.rules, "#") {
				return
			}
			r.Lossy = true
			if diff := cmp.Diff(extractRules(uncommentRules(suggestion.Recipe)), extractRules(r.runSuggest().Recipe)); diff != "" {
				t.Error("--lossy is not the same as deleting each #:", diff)
			}
		})
	}
}

func TestARareCauseIsSampledAndWeighted(t *testing.T) {
	r := newDuckDBFixture(t, map[string]string{"n/1-0-0": `"required": ["n"], "properties": {"n": {"type": "integer"}, "on": {"type": "boolean"}}`},
		`{"entities": [{"schema": "com.acme/n/1-0-0", "data": {"n": "1"}}], "times": 1000}`+buildEntityEvents("n/1-0-0", `{"n": 1, "on": "true"}`, `{}`))
	assertPhrases(t, r.runSuggest(), "1,002 failures", "{cast: on}", "or about 1,001 of the failures")
}

func TestARuleThatWouldLeakIsCommentedOut(t *testing.T) {
	r := newDuckDBFixture(t, map[string]string{
		"user/1-0-0": closed + `"properties": {"email": {"type": "string"}}`,
		"user/2-0-0": closed + `"properties": {"email": {"type": "string"}, "age": {"type": "integer"}}`,
	}, buildEntityEvents("user/1-0-0", `{"email": "secret", "age": 3}`))
	r.PII = &pii.Config{Hash: "SHA-256", Rules: []pii.Rule{
		{Field: "contexts", Schema: mustSucceed(schema.ParseCriterion("iglu:com.acme/user/jsonschema/1-*-*")), JSONPath: "$.email"},
	}}
	suggestion := r.runSuggest()
	if suggestion.Rules[0].Status != Refused || suggestion.Stage != "" || !strings.HasPrefix(extractRules(suggestion.Recipe), "#") {
		t.Errorf("the rule is not commented out:\n%s", suggestion.Recipe)
	}
	assertPhrases(t, suggestion, "pii: target")
}

func TestRegistriesOverHTTP(t *testing.T) {
	r := newDuckDBFixture(t, map[string]string{"ErrorContext/1-0-0": closed + `"properties": {"code": {"type": "integer"}}`},
		buildEntityEvents("ErrorContext/1-0-0", `{"code": 1}`)+buildEntityEvents("errors_context/1-0-0", `{"code": 2}`))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if document, err := os.ReadFile(filepath.Join(r.directory, filepath.Clean(request.URL.Path))); err != nil {
			w.WriteHeader(http.StatusNotFound)
		} else {
			_, _ = w.Write(document)
		}
	}))
	defer server.Close()
	r.Resolver = mustSucceed(iglu.NewResolver([]string{server.URL}))
	// With no list, the name comes from the good table's column.
	assertPhrases(t, r.runSuggest(), `to: "iglu:com.acme/ErrorContext/jsonschema/1-0-0"`)

	// A registry that does not answer must not pass for one that lacks the schema, whose data --lossy would discard.
	server.Close()
	if _, err := Suggest(t.Context(), r.Scope, r.Request); !errors.Is(err, iglu.ErrUnreachable) {
		t.Errorf("actual %v", err)
	}
}
