package schema_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/xeipuuv/gojsonschema"

	"github.com/snowmend/snowmend/internal/jsonfile"
	"github.com/snowmend/snowmend/schema"
	"github.com/snowmend/snowmend/schema/loader"
	"github.com/snowmend/snowmend/schema/schematest"
	"github.com/snowmend/snowmend/schema/validate"
)

func TestParseKeepsTheDocumentsOrderAndNumbers(t *testing.T) {
	root := schematest.ParseSchema(`{"type": ["object", "null"], "additionalProperties": false,
		"properties": {"z": {"maximum": 9007199254740993, "maxLength": 0}, "a": {"$ref": "#"}}}`).Root
	schematest.AssertEqual(t, []any{root.Types == schema.TypeObject|schema.TypeNull, root.Closed, root.Properties[0].Name}, "[true true z]")
	schematest.AssertEqual(t, []any{root.FindProperty("z").Maximum, *root.FindProperty("z").MaxLength}, "[9007199254740993 0]")
	if root.FindProperty("a").Ref != root {
		t.Error("# is not the root")
	}
}

func TestRawIgnoresSpaceAndOrder(t *testing.T) {
	schematest.AssertEqual(t, string(schematest.ParseSchema("{\r\n \"type\": \"number\", \"maximum\": 1.50 }").Raw), `{"maximum":1.50,"type":"number"}`)
}

func TestParseErrorsHavePositionAndCause(t *testing.T) {
	for document, expected := range map[string]string{
		"{\n  \"type\": \"strnig\"}":     `1-0-0:2:11: "type" must be among`,
		`{"type": ["null", "int eger"]}`: `did you mean "integer"?`,
		"{\"type\": \"object\",\n}":      "1-0-0:2:1: not valid JSON",
		``:                               "not valid JSON",
		`[]`:                             "must be a JSON object",
		`{"properties": {"é": {"required": true}}}`:      `:1:35: "required" must be a list`,
		`{"properties": {"a": "string"}}`:                `"a" must be a schema`,
		`{"$ref": "#/definitions/absent"}`:               "resolves to no schema",
		`{"$ref": "file:///schema.json"}`:                "resolves to no schema",
		`{"$ref": "iglu:com.acme/a/jsonschema/1-0-0"}`:   "resolves to no schema",
		`{"allOf": [{"$ref": "#"}]}`:                     "cycle",
		`{"$schema": "https://example.com/draft/2020#"}`: "does not know this $schema",
		`{"$supersededBy": "1-0-0"}`:                     "later than 1-0-0",
		`{"maximum": 1e999999999999}`:                    "limit of 1000 digits",
	} {
		_, err := schema.Parse(schematest.NewKey("1-0-0"), []byte(document))
		schematest.AssertError(t, err, expected)
	}
}

func TestParseAgreesWithDraft4sMetaschema(t *testing.T) {
	// gojsonschema holds a copy of this document, and does not fetch it.
	metaschema := schematest.Must(gojsonschema.NewSchema(gojsonschema.NewReferenceLoader("http://json-schema.org/draft-04/schema")))
	values := []string{
		`null`, `true`, `-1`, `2`, `1.5`, `"string"`, `"a"`, `[]`, `["string"]`, `["a", "a"]`, `[1]`, `[{}]`, `[{"type": 1}]`,
		`{}`, `{"type": 1}`, `{"a": {}}`, `{"a": {"type": 1}}`, `{"a": ["b"]}`, `{"a": []}`,
	}
	for _, keyword := range strings.Fields(`type enum minimum maximum exclusiveMaximum multipleOf minLength maxLength pattern
		format items additionalItems minItems maxItems uniqueItems properties patternProperties additionalProperties required
		minProperties maxProperties dependencies allOf anyOf oneOf not definitions id title description default unknown`) {
		for _, value := range values {
			document := fmt.Sprintf(`{%q: %s}`, keyword, value)
			_, err := schema.ParseNode([]byte(document))
			if valid := schematest.Must(metaschema.Validate(gojsonschema.NewStringLoader(document))).Valid(); valid != (err == nil) {
				t.Errorf("%s: metaschema validity = %v, ParseNode error = %v", document, valid, err)
			}
		}
	}
}

func TestLimits(t *testing.T) {
	chain := func(links int, link string) string {
		document := `{"$ref": "#/definitions/0", "definitions": {`
		for i := range links {
			document += fmt.Sprintf(`"%d": `+link+",", i, i+1)
		}
		return document + fmt.Sprintf(`"%d": {}}}`, links)
	}
	for limit, document := range map[string]string{
		"limit of 2.0 MiB":        `{"title": "` + strings.Repeat("a", jsonfile.MaxBytes) + `"}`,
		"limit of 128 levels":     strings.Repeat(`{"not":`, 200) + "{}" + strings.Repeat("}", 200),
		"128 levels once every":   chain(200, `{"$ref": "#/definitions/%d"}`),
		"limit of 100000 schemas": chain(40, `{"items": {"$ref": "#/definitions/%[2]d"}, "not": {"$ref": "#/definitions/%[2]d"}}`),
	} {
		_, err := schema.ParseNode([]byte(document))
		schematest.AssertError(t, err, limit)
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{
		`{"type":"object","properties":{"a":{"$ref":"#"},"b":{"enum":[1.5,null]}},"required":["a"],"additionalProperties":false}`,
		`{"oneOf":[{"type":"number","multipleOf":0.1,"minimum":0,"maximum":9},{"items":[{"id":"#x"},{"$ref":"#x"}]}]}`,
		`{"patternProperties":{"^a":{"pattern":"b$","format":"email"}},"dependencies":{"a":["b"],"id":{"maxLength":0,"minLength":1}}}`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, document string) {
		parsedSchema, err := schema.ParseLeniently(schematest.NewKey("1-0-0"), []byte(document), "fuzzed")
		if err != nil {
			return
		}
		if loader.MergeVersions([]*schema.Schema{parsedSchema, parsedSchema}).Breaking {
			t.Error("a schema breaks itself")
		}
		if parsedSchema.Invalid == nil {
			loader.DeriveLegacyType(parsedSchema)
			loader.ComputeRecoveredColumnName(parsedSchema, true)
			validate.FindViolations(parsedSchema, schematest.DecodeJSON(document))
			schematest.AssertEqual(t, string(schematest.Must(schema.Parse(parsedSchema.Key, parsedSchema.Raw)).Raw), string(parsedSchema.Raw))
		}
	})
}
