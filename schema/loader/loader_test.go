package loader

import (
	"fmt"
	"strings"
	"testing"

	"github.com/snowmend/snowmend/schema"
	"github.com/snowmend/snowmend/schema/schematest"
	"github.com/snowmend/snowmend/schema/table"
)

func mergeDocuments(documents ...string) Mapping {
	var family []*schema.Schema
	for _, document := range documents {
		family = append(family, schematest.ParseSchema(document))
	}
	return MergeVersions(family)
}

// Each schema is typed as a required property, so that its nullability shows.
func TestTypeMapping(t *testing.T) {
	const closed = `{"type": "object", "additionalProperties": false}`
	for _, testCase := range []struct{ schema, typed, legacy string }{
		{`{"type": "string", "format": "uuid", "enum": ["a", null]}`, "string!", "string!"},
		{`{"type": ["string", "null"], "format": "date"}`, "date", "date"},
		{`{"type": "string", "format": "date-time"}`, "timestamp!", "timestamp!"},
		{`{"type": "boolean", "nullable": true}`, "bool!", "bool!"},
		{`{"type": "integer", "minimum": 0}`, "int64!", "int64!"},
		{`{"type": "integer", "minimum": 0, "maximum": 100}`, "int32!", "int64!"},
		{`{"type": "integer", "minimum": -2147483648, "maximum": 2147483647}`, "int32!", "int64!"},
		{`{"type": "integer", "minimum": 0, "maximum": 2147483648}`, "int64!", "int64!"},
		{`{"type": "integer", "minimum": 0, "maximum": 9223372036854775807}`, "int64!", "int64!"},
		{`{"type": "integer", "minimum": 0, "maximum": 9223372036854775808}`, "decimal(38,0)!", "int64!"},
		{`{"type": "integer", "minimum": 0, "maximum": 1e38}`, "double!", "int64!"},
		{`{"type": "number", "multipleOf": 2.0}`, "int64!", "double!"},
		{`{"type": "number", "multipleOf": 0.01}`, "double!", "double!"},
		{`{"type": "number", "multipleOf": 0.01, "minimum": 0, "maximum": 9999999}`, "decimal(9,2)!", "double!"},
		{`{"type": "number", "multipleOf": 0.01, "minimum": 0, "maximum": 10000000}`, "decimal(18,2)!", "double!"},
		{`{"type": "number", "multipleOf": 1e-9, "minimum": -0.5, "maximum": 0.5}`, "decimal(9,9)!", "double!"},
		{`{"type": ["integer", "number"]}`, "double!", "double!"},
		{`{"type": "number", "enum": [1.5, 20]}`, "double!", "double!"},
		{`{"enum": [1.5, 20]}`, "decimal(9,1)!", "double!"},
		{`{"enum": [1, null]}`, "int32", "int64"},
		{`{"enum": [-2147483648]}`, "int64!", "int64!"},
		{`{"enum": ["a", null]}`, "string", "string"},
		{`{"enum": ["a", 1]}`, "json!", "json!"},
		{`{"enum": [true]}`, "json!", "json!"},
		{`{"type": ["string", "integer"]}`, "json!", "json!"},
		{`{"type": "null"}`, "json", "json"},
		{`{"properties": {"a": {"type": "string"}}}`, "json", "json!"},
		{`{"allOf": [{"type": "string"}]}`, "json", "json!"},
		{`{"$ref": "#"}`, "json", "json!"},
		{`{"type": "object"}`, "json!", "json!"},
		{closed, "nothing", "json!"},
		{schematest.BuildObjectSchema(`"a": ` + closed), "nothing", "{a:json}!"},
		{schematest.BuildObjectSchema(`"a": ` + closed + `, "b": {}`), "{b:json}!", "{a:json b:json}!"},
		{`{"type": "array"}`, "[json]!", "json!"},
		{`{"type": "array", "items": ` + closed + `}`, "nothing", "[json]"},
		{`{"type": "array", "items": {"type": "array", "items": {"type": "string"}}}`, "[[string!]!]!", "[string]"},
		{`{"type": "array", "items": [{"type": "string"}, {"type": "null"}]}`, "[string]!", "json!"},
		{`{"type": "array", "items": [{"type": "integer"}], "additionalItems": {"type": "number"}}`, "[double!]!", "json!"},
		{`{"oneOf": [{"type": "string"}, {"type": "null"}]}`, "string", "json!"},
		{`{"oneOf": [{"type": "string"}, {"type": "number"}]}`, "json!", "json!"},
		{`{"oneOf": [{"type": "string", "format": "date"}], "anyOf": [{"type": "null"}]}`, "date", "json!"},
		{`{"type": "string", "anyOf": [{"format": "date"}, {"format": "date-time"}]}`, "string!", "string!"},
		{`{"type": "integer", "minimum": 0, "anyOf": [{"maximum": 5}, {"maximum": 9}]}`, "int32!", "int64!"},
		{`{"type": "integer", "minimum": 0, "anyOf": [{"maximum": 5}, {}]}`, "int64!", "int64!"},
		{`{"enum": [1, "a", "b"], "oneOf": [{"enum": ["a"]}, {"enum": ["b", 2]}]}`, "string!", "json!"},
		{`{"type": "number", "oneOf": [{"type": "integer"}]}`, "json!", "double!"},
		{`{"anyOf": [{"type": "array", "items": {"type": "boolean"}}, {"type": "null"}]}`, "[bool!]", "json!"},
		{`{"anyOf": [{"type": "array", "items": {"type": "boolean"}}, {"type": "array"}]}`, "[json]!", "json!"},
		{
			`{"oneOf": [` + schematest.BuildObjectSchema(`"a": {"type": "string"}, "b": {"type": "boolean"}`, "a", "b") + `,` + schematest.BuildObjectSchema(`"a": {"type": "string"}`, "a") + `]}`,
			"{a:string! b:bool}!", "json!",
		},
		{`{"type": "object", "oneOf": [{"properties": {"a": {"type": "string"}}}, {"properties": {"b": {"type": "number"}}}]}`, "{a:string b:double}!", "json!"},
		{`{"oneOf": [` + schematest.BuildObjectSchema(`"a": {"type": "string"}`) + `, {"type": "object"}]}`, "{a:json}!", "json!"},
		{`{"oneOf": [` + schematest.BuildObjectSchema(`"a": {"type": "string"}`) + `, {"type": "object", "additionalProperties": {"type": "string"}}]}`, "{a:string}!", "json!"},
	} {
		t.Run(testCase.schema, func(t *testing.T) {
			document := schematest.BuildObjectSchema(`"p": `+testCase.schema, "p")
			schematest.AssertEqual(t, schematest.FormatType(mergeDocuments(document).Type), strings.Replace("{p:"+testCase.typed+"}", "{p:nothing}", "nothing", 1))
			schematest.AssertEqual(t, schematest.FormatType(DeriveLegacyType(schematest.ParseSchema(document))), "{p:"+testCase.legacy+"}")
		})
	}
}

func TestFieldsSortByFinalNameAndCollide(t *testing.T) {
	actual := mergeDocuments(schematest.BuildObjectSchema(`"user_id": {"type": "integer"}, "Zebra": {}, "userId": {"type": "string"}, "1st": {}, "$a": {}`, "userId")).Type
	schematest.AssertEqual(t, schematest.FormatType(actual), "{_1st:json _a:json user_id:string! zebra:json}")
	schematest.AssertEqual(t, actual.FindField("user_id").Keys, "[userId user_id]")
}

func TestMergeVersions(t *testing.T) {
	const text, emptyObject = `{"type": "string"}`, `{"type": "object", "additionalProperties": false}`
	one := func(version string) string { return schematest.BuildObjectSchema(`"a": ` + version) }
	for name, testCase := range map[string]struct {
		versions []string
		expected string
		breaking bool
	}{
		"new fields go last and are nullable": {
			[]string{schematest.BuildObjectSchema(`"m": `+text+`, "n": `+text, "m", "n"), schematest.BuildObjectSchema(`"a": `+text+`, "m": `+text+`, "z": `+text, "a", "m")},
			"{m:string! n:string a:string z:string}", false,
		},
		"inside arrays too": {
			[]string{one(`{"type": "array", "items": ` + schematest.BuildObjectSchema(`"y": {}`) + `}`), one(`{"type": "array", "items": ` + schematest.BuildObjectSchema(`"x": {}`) + `}`)},
			"{a:[{y:json x:json}!]}", false,
		},
		"length and nullability": {[]string{schematest.BuildObjectSchema(`"a": `+text, "a"), one(`{"type": ["string", "null"], "maxLength": 9}`)}, "{a:string}", false},
		"int to long":            {[]string{one(`{"type": "integer", "minimum": 0, "maximum": 9}`), one(`{"type": "integer"}`)}, "{a:int64}", true},
		"a new format":           {[]string{one(text), one(`{"type": "string", "format": "date-time"}`)}, "{a:timestamp}", true},
		"another decimal":        {[]string{one(`{"enum": [1.5]}`), one(`{"enum": [1.25]}`)}, "{a:decimal(9,2)}", true},
		"a first property":       {[]string{`{"type": "object"}`, one(text)}, "{a:string}", true},
		"back to the main column": {
			[]string{one(text), schematest.BuildObjectSchema(`"a": {}, "lost": {}`), schematest.BuildObjectSchema(`"b": ` + text)}, "{a:string b:string}", false,
		},
		"after a version that yields nothing": {[]string{emptyObject, schematest.BuildObjectSchema(`"a": `+text, "a")}, "{a:string!}", false},
		"a last version that yields nothing":  {[]string{one(text), emptyObject}, "nothing", false},
	} {
		t.Run(name, func(t *testing.T) {
			actual := mergeDocuments(testCase.versions...)
			schematest.AssertEqual(t, []any{schematest.FormatType(actual.Type), actual.Breaking}, []any{testCase.expected, testCase.breaking})
		})
	}
	schematest.AssertEqual(t, mergeDocuments(schematest.BuildObjectSchema(`"user_id": {}`), schematest.BuildObjectSchema(`"userId": {}`)).Type.Fields[0].Keys, "[userId user_id]")
}

func TestAsEntity(t *testing.T) {
	event := mergeDocuments(schematest.BuildObjectSchema(`"_a": {}, "_schema_version": {"type": "integer"}`)).Type
	schematest.AssertEqual(t, schematest.FormatType(new(ToEntityType(*event))), "[{_schema_version:string! _a:json}!]")
	schematest.AssertEqual(t, schematest.FormatType(event), "{_a:json _schema_version:int64}")
	schematest.AssertEqual(t, schematest.FormatType(new(ToEntityType(table.Type{Kind: table.JSON}))), "[json!]")
}

func TestColumnNames(t *testing.T) {
	key := schematest.NewKey("2-1-3")
	schematest.AssertEqual(t, FormatColumnName(key, false), "unstruct_event_com_acme_order_2")
	schematest.AssertEqual(t, FormatLegacyColumnName(key, true), "contexts_com_acme_order_2_1_3")
	schematest.AssertEqual(t, FormatRecoveredPrefix(key, true), "contexts_com_acme_order_2_recovered_2_1_3_")
}

// The hashes are those that the tests of Snowplow's loaders expect.
func TestRecoveredColumnName(t *testing.T) {
	for jsonType, hash := range map[string]string{"number": "e7cf2565", "boolean": "cacf6738"} {
		document := fmt.Sprintf(`{"$schema": %q, "self": {}, "required": ["col_a"], "type": "object", "properties": {"col_a": {"type": %q}}}`, "http://iglucentral.com/schemas/com.snowplowanalytics.self-desc/schema/jsonschema/1-0-0#", jsonType)
		name, isExact := ComputeRecoveredColumnName(schematest.Must(schema.Parse(schematest.NewKey("1-0-1"), []byte(document))), false)
		schematest.AssertEqual(t, []any{name, isExact}, []any{"unstruct_event_com_acme_order_1_recovered_1_0_1_" + hash, true})
	}
	for _, document := range []string{schematest.BuildObjectSchema(`"a": {}, "b": {}, "c": {}, "d": {}, "e": {}`), `{"maximum": 1e3}`, `{"minimum": 1.0}`} {
		if _, isExact := ComputeRecoveredColumnName(schematest.ParseSchema(document), false); isExact {
			t.Errorf("isExact = true for %s, expected false", document)
		}
	}
}
