package validate

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/snowmend/snowmend/schema"
	"github.com/snowmend/snowmend/schema/schematest"
)

func formatViolations(parsedSchema *schema.Schema, data string) string {
	var found []string
	for _, violation := range FindViolations(parsedSchema, schematest.DecodeJSON(data)) {
		found = append(found, violation.Keyword+" "+violation.Path.String())
	}
	return strings.Join(found, ", ")
}

func TestViolationsMatchEnrich(t *testing.T) {
	for _, testCase := range []struct{ schema, data, expected string }{
		{`{"const": 1, "contains": {"type": "null"}, "if": {}, "then": {"type": "null"}}`, `[2]`, ""},
		{`{"$ref": "#/definitions/a", "maxItems": 0, "definitions": {"a": {"items": {"type": "string"}}}}`, `[1]`, "maxItems $, type [*]"},
		{`{"type": "string", "enum": ["a"], "nullable": true}`, `null`, ""},
		{`{"type": "string", "nullable": false}`, `null`, "type $"},
		{`{"type": "string", "nullable": "true"}`, `null`, ""},
		{`{"nullable": true, "properties": {"a": {"type": ["string", "integer"]}, "b": {"enum": [1]}}}`, `{"a": null, "b": null}`, "enum b"},
		{`{"nullable": true, "items": {"type": "array", "items": {"type": "string"}}}`, `[null, [null]]`, "type [*][*]"},
		{`{"nullable": true, "anyOf": [{"type": "string"}], "allOf": [{"type": "integer"}]}`, `null`, ""},
		{`{"nullable": true, "anyOf": [{"enum": ["a"]}]}`, `null`, "anyOf $, enum $"},
		{`{"nullable": true, "oneOf": [{"type": "string"}, {"type": "integer"}]}`, `null`, "oneOf $"},
		{`{"nullable": true, "not": {"type": "string"}}`, `null`, "not $"},
		{`{"items": {"nullable": true, "$ref": "#/definitions/a"}, "definitions": {"a": {"type": "string"}}}`, `[null]`, ""},
		{`{"nullable": true, "items": {"$ref": "#/definitions/a"}, "definitions": {"a": {"type": "string"}}}`, `[null]`, "type [*]"},
		{`{"items": [{"nullable": true, "$ref": "#/definitions/a"}, {"$ref": "#/definitions/a"}], "definitions": {"a": {"type": "string"}}}`, `[null]`, "type [*]"},
		{`{"type": "array", "items": {"nullable": true, "$ref": "#"}}`, `[null]`, "type [*]"},
		{`{"additionalProperties": false}`, `{"#a": 1, "#": 1, "a#": 1}`, `additionalProperties ["a#"]`},
		{`{"additionalProperties": {"type": "string"}}`, `{"#a": 1, "b": 1}`, "type b"},
		{`{"additionalProperties": false, "properties": {"#a": {"type": "null"}}, "patternProperties": {"^#": {"minimum": 2}}}`, `{"#a": 1}`, `minimum ["#a"], type ["#a"]`},
		{`{"items": {"type": ["integer", "string"]}}`, `[1, "1.0", 123456789012345678901234567890]`, ""},
		{`{"type": "integer"}`, `1.0`, "type $"},
		{`{"type": "integer"}`, `1e2`, "type $"},
		{`{"type": ["integer", "number"]}`, `1.0`, ""},
		{`{"items": {"format": "uuid", "pattern": "a"}}`, `[1, null, true, {}, []]`, ""},
		{`{"format": "uuid"}`, `"2EB8AA08-AA98-11EA-B4AA-73B441D16380"`, ""},
		{`{"format": "date-time"}`, `"2024-01-01"`, "format $"},
		{`{"format": "regex"}`, `"("`, ""},
		{`{"pattern": "^a$"}`, `"a\n"`, ""},
		{`{"pattern": "^a$"}`, `"a\n\n"`, "pattern $"},
		{`{"pattern": "^(a)\\1$", "maxLength": 1}`, `"bb"`, "maxLength $"},
		{`{"patternProperties": {"^a$": {"type": "null"}}, "additionalProperties": false}`, `{"a\n": 1}`, `type ["a\n"]`},
		{`{"maxLength": 1}`, `"😀"`, ""},
		{`{"minLength": 2, "maxLength": 0}`, `"a"`, "maxLength $, minLength $"},
		{`{"multipleOf": 0.01}`, `19.99`, ""},
		{`{"multipleOf": 0, "minimum": 5, "exclusiveMinimum": 7}`, `5`, ""},
		{`{"enum": [9007199254740993, 1]}`, `9007199254740992`, "enum $"},
		{`{"enum": [1]}`, `1.0`, ""},
		{`{"uniqueItems": true}`, `["1", 1, true]`, ""},
		{`{"items": {"minimum": -1, "maximum": 1, "multipleOf": 1}}`, `[-1.0, 0.0, 1.0, 10e-1]`, ""},
		{`{"minimum": 1, "exclusiveMinimum": true}`, `1.0`, "minimum $"},
		{`{"oneOf": [{"type": "integer"}, {"type": "number"}]}`, `1.0`, ""},
		{`{"enum": [9007199254740993, 9007199254740992, null], "nullable": true}`, `9007199254740992`, ""},
		{`{"maximum": 1}`, `1e999999999`, "type $"},
	} {
		if actual := formatViolations(schematest.ParseSchema(testCase.schema), testCase.data); actual != testCase.expected {
			t.Errorf("%s on %s: actual %q, expected %q", testCase.schema, testCase.data, actual, testCase.expected)
		}
	}
}

func TestViolationPaths(t *testing.T) {
	parsedSchema := schematest.ParseSchema(`{"required": ["id"], "additionalProperties": false, "dependencies": {"0": ["mate"]}, "properties": {
		"id": {},
		"items": {"items": {"properties": {"a.b": {"allOf": [{"minimum": 1}]}}, "required": ["sku"]}},
		"0": {"additionalProperties": {"not": {}}},
		"pair": {"items": [{}], "additionalItems": false, "uniqueItems": true},
		"either": {"oneOf": [{}, {}], "anyOf": [{"type": "string"}]}}}`)
	schematest.AssertEqual(t, formatViolations(parsedSchema, `{"items": [{"a.b": 0}, {"a.b": 0}], "0": {"1": 1}, "undeclared": 1, "pair": [1, 1], "either": 1}`),
		`not 0.1, anyOf either, oneOf either, type either, required id, required items[*].sku, minimum items[*]["a.b"], `+
			`dependencies mate, additionalItems pair, uniqueItems pair, additionalProperties undeclared`)
}

func TestFindViolationsAcceptsGoValues(t *testing.T) {
	parsedSchema := schematest.ParseSchema(`{"additionalProperties": {"type": "integer", "maximum": 1}}`)
	schematest.AssertEqual(t, FindViolations(parsedSchema, map[string]any{"a": 1, "b": 2.0}), "[{maximum b}]")
}

func TestRemoteReferencesAreNotFetched(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("fetched") }))
	defer server.Close()
	parsedSchema := schematest.ParseSchema(fmt.Sprintf(`{"id": "%s/base", "properties": {"a": {"$ref": "%[1]s/a#"}, "b": {"$ref": "b", "type": "null"}}}`, server.URL))
	schematest.AssertEqual(t, formatViolations(parsedSchema, `{"a": 1, "b": 1}`), "type b")
}

func TestDraft4Suite(t *testing.T) {
	// Enrich applies the siblings of a $ref, and treats a remote document as {}.
	departures := []string{
		"ref.json/ref valid, maxItems ignored", "ref.json/remote ref invalid", "definitions.json/invalid definition schema",
	}
	cases := 0
	for _, path := range schematest.Must(filepath.Glob(filepath.Join(schematest.RequireCorpus(t, "json-schema-draft4"), "*.json"))) {
		var groups []struct {
			Schema json.RawMessage
			Tests  []struct {
				Description string
				Data        json.RawMessage
				Valid       bool
			}
		}
		if err := json.Unmarshal(schematest.Must(os.ReadFile(path)), &groups); err != nil {
			t.Fatal(err)
		}
		file := filepath.Base(path)
		for _, group := range groups {
			parsed := &schema.Schema{Root: schematest.Must(schema.ParseNode(group.Schema))}
			for _, testCase := range group.Tests {
				expected := testCase.Valid != slices.Contains(departures, file+"/"+testCase.Description) || file == "refRemote.json"
				if actual := formatViolations(parsed, string(testCase.Data)); (actual == "") != expected {
					t.Errorf("%s/%s: actual %q, expected valid = %v", file, testCase.Description, actual, expected)
				}
				cases++
			}
		}
	}
	if t.Logf("%d cases", cases); cases < 500 {
		t.Error("too few cases")
	}
}
