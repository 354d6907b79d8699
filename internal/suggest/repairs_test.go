//go:build cgo

package suggest

import (
	"cmp"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/snowmend/snowmend/generate/recipe"
	"github.com/snowmend/snowmend/internal/evaluate"
	"github.com/snowmend/snowmend/internal/simulate"
)

// valueCase is the JSON of a value as sent, after the unedited recipe, and after the one from --lossy.
// An empty result means that the event is held, except that lossy defaults to lossless.
type valueCase struct{ sent, lossless, lossy string }

const (
	stringArray = `{"type": "array", "items": {"type": "string"}}`
	dateTime    = `{"type": ["string", "null"], "format": "date-time"}`
)

// propertyCases each define a required property. All of a case's values fail under one schema, so one rule has to suit them all.
var propertyCases = []struct {
	name, property string
	values         []valueCase
	phrase         string
}{
	{name: "separators", property: stringArray, values: []valueCase{
		{sent: `"a, b"`, lossless: `["a", "b"]`}, {sent: `"a|b"`, lossless: `["a", "b"]`}, {sent: `"[a, b]"`, lossless: `["a", "b"]`},
		{sent: `"a b"`, lossless: `["a b"]`}, {sent: `""`, lossless: `[]`}, {sent: `"[\"a,b\"]"`, lossless: `["a,b"]`},
		{sent: `"\"[\\\"a\\\\\\\\n\\\"]\""`, lossless: `["a\\n"]`}, {sent: `"[\"a\\\\n\"]"`, lossless: `["a\\n"]`},
		{sent: `"[\"a\",\"b"`}, {sent: `"['a', 'b']"`},
	}, phrase: "starts like JSON"},
	{name: "separator_in_json", property: stringArray, values: []valueCase{
		{sent: `"a,b"`}, {sent: `"[\"a;b\"]"`, lossless: `["a;b"]`}, {sent: `"a;b"`},
	}},
	{name: "quoted_separator", property: stringArray, values: []valueCase{{sent: `"a,b"`}, {sent: `"\"a,b\",c"`}}, phrase: "Guess: in some values, the separator may be part of an item"},
	{name: "url_with_comma", property: stringArray, values: []valueCase{{sent: `"https://example.com/?a=1,2"`}}},
	{name: "enum_items", property: `{"type": "array", "items": {"enum": ["read", "write"]}}`, values: []valueCase{
		{sent: `"read write"`, lossless: `["read", "write"]`}, {sent: `["READ", "write"]`, lossless: `["read", "write"]`},
	}},
	{name: "invalid_item", property: `{"type": "array", "items": {"type": "integer"}}`, values: []valueCase{
		{sent: `"1;2"`, lossless: `[1, 2]`}, {sent: `[1, "secret", "3"]`, lossy: `[1, 3]`},
	}},
	{name: "enum_variants", property: `{"enum": ["InProgress", "Done", "A+", "A-"]}`, values: []valueCase{
		{sent: `"in_progress"`, lossless: `"InProgress"`}, {sent: `" DONE"`, lossless: `"Done"`}, {sent: `"a-"`, lossless: `"A-"`}, {sent: `"A"`},
	}, phrase: "not variants of any value in the enum"},
	{name: "nullable_enum", property: `{"enum": ["a", null]}`, values: []valueCase{{sent: `"None"`, lossless: `null`}}},
	{name: "enum_with_none", property: `{"enum": ["none", null]}`, values: []valueCase{{sent: `"None"`, lossless: `"none"`}}},
	{name: "tuple", property: `{"type": "array", "items": [{"type": "integer"}]}`, values: []valueCase{{sent: `["1"]`}}, phrase: "one alternative or tuple position"},
	{name: "currency_code", property: `{"type": "string", "pattern": "^[A-Z]{3}$"}`, values: []valueCase{{sent: `" eur"`, lossless: `"EUR"`}, {sent: `"euro"`}}},
	{name: "mixed_case", property: `{"type": "string", "pattern": "^a[A-Za-z]+$"}`, values: []valueCase{{sent: `"ABC"`}}, phrase: "Guess: the schema also admits other letter cases"},
	{name: "numbers", property: `{"type": ["number", "null"]}`, values: []valueCase{
		{sent: `"12,50"`, lossless: `12.5`}, {sent: `"1,234,567"`, lossless: `1234567`}, {sent: `"-.5"`, lossless: `-0.5`}, {sent: `"undefined"`, lossless: `null`},
		{sent: `"$5"`, lossy: `5`}, {sent: `"007"`, lossy: `7`}, {sent: `"1,234"`}, {sent: `"secret"`},
	}, phrase: "Guess: the comma may separate thousands"},
	{name: "unix_times", property: dateTime, values: []valueCase{
		{sent: `1767225600`, lossless: `"2026-01-01T00:00:00.000Z"`}, {sent: `"1767225600123"`, lossless: `"2026-01-01T00:00:00.123Z"`},
		{sent: `"2026-01-01 01:00+01:00"`, lossless: `"2026-01-01T01:00:00+01:00"`}, {sent: `"2026-01-01 01:00:00+01"`, lossless: `"2026-01-01T01:00:00+01:00"`},
	}},
	{name: "not_unix_times", property: dateTime, values: []valueCase{{sent: `1767225600`}, {sent: `20260101`}}, phrase: "would become wrong dates"},
	{name: "time_for_integer", property: `{"type": "integer"}`, values: []valueCase{{sent: `"2026-01-01T00:00:00Z"`}}, phrase: "{cast: value, epoch: ms}"},
	{name: "dates", property: `{"type": "string", "format": "date"}`, values: []valueCase{
		{sent: `"2026/03/02"`, lossless: `"2026-03-02"`}, {sent: `"2026-03-02T10:00:00Z"`, lossy: `"2026-03-02"`}, {sent: `"02/03/2026"`},
	}, phrase: "in no known notation"},
	{name: "percent", property: `{"type": ["number", "null"], "maximum": 1}`, values: []valueCase{{sent: `45`}}, phrase: "{scale: value, factor: 0.01, when: invalid}"},
	{name: "cents", property: `{"type": "object", "properties": {"total": {"type": "number", "maximum": 1000}, "currency": {"enum": ["EUR", "JPY"]}}}`,
		values: []valueCase{{sent: `{"total": 1999, "currency": "EUR"}`}}, phrase: `{scale: value.total, factor: 0.01, if: {value.currency: "EUR"}}`},
	{name: "impossible_time", property: dateTime, values: []valueCase{{sent: `"2026-02-30T01:00:00"`, lossy: `null`}}},
	{name: "above_maximum", property: `{"type": "number", "maximum": 100}`, values: []valueCase{{sent: `101`, lossy: `100`}, {sent: `500`, lossy: `100`}}},
	{name: "free_text", property: `{"type": "string", "maxLength": 12}`, values: []valueCase{
		{sent: `"a long line of text"`, lossy: `"a long line "`}, {sent: `"  a short line  "`, lossless: `"a short line"`}, {sent: `"411.0x914.000"`, lossless: `"411x914"`},
	}},
	{name: "structured_text", property: `{"type": "string", "maxLength": 20}`, values: []valueCase{
		{sent: `"51.50732191,-0.12764741"`}, {sent: `"{\"a\": \"a long line of text\"}"`}, {sent: `"firstname.lastname@example.com"`},
		{sent: `"6ba7b810-9dad-41d1-80b4-00c04fd430c8"`}, {sent: `"https://example.com/a/long/path"`}, {sent: `"a long line of text and more"`},
		{sent: `"https://example.com/?a=1"`, lossy: `"https://example.com/"`},
	}, phrase: "a prefix would be a wrong value"},
	{name: "country_code", property: `{"type": ["string", "null"], "maxLength": 2}`, values: []valueCase{{sent: `"Germany"`, lossy: `null`}}},
	{name: "nested_null", property: `{"type": "object", "properties": {"inner": {"type": "object", "required": ["a"], "properties": {"a": {"type": ["integer", "null"]}}},
		"n": {"type": "integer"}}}`, values: []valueCase{
		{sent: `{"inner": {}}`, lossless: `{"inner": {"a": null}}`}, {sent: `{"n": "1"}`, lossless: `{"n": 1}`}, {sent: `{"inner": {"a": "secret"}}`, lossy: `{"inner": {"a": null}}`},
	}},
	{name: "nested_json", property: `{"type": "array", "items": {"type": "object", ` + closed + `"properties": {"itemTags": ` + stringArray + `, "on": {"type": "boolean"}}}}`, values: []valueCase{
		{sent: `{"0": "{\"item_tags\": \"a,b\", \"on\": \"Yes\"}"}`, lossless: `[{"itemTags": ["a", "b"], "on": true}]`},
	}},
}

func TestRepairedValues(t *testing.T) {
	documents, events := map[string]string{}, ""
	var sent []simulate.Data
	for _, c := range propertyCases {
		documents[c.name+"/1-0-0"] = `"required": ["value"], "properties": {"value": ` + c.property + "}"
		for _, value := range c.values {
			data := simulate.Data{Schema: "iglu:com.acme/" + c.name + "/jsonschema/1-0-0", Data: mustSucceed(simulate.DecodeJSON(`{"value": ` + value.sent + "}"))}
			// Distinct days put the values in distinct sample buckets.
			events, sent = events+fmt.Sprintf(`{"event": %s, "daysAgo": %d}`, simulate.EncodeJSON(data), len(sent)%7), append(sent, data)
		}
	}
	r := newDuckDBFixture(t, documents, events)
	var cases []evaluate.Case
	for _, data := range sent {
		cases = append(cases, evaluate.Case{Failure: evaluate.BuildFailure(r.schemas, recipe.SourceEvent, data)})
	}
	for _, r.Lossy = range []bool{false, true} {
		suggestion := r.runSuggest()
		outcomes := mustSucceed(evaluate.Run(t.Context(), mustSucceed(recipe.Parse("fix.yaml", []byte(suggestion.Recipe))), r.schemas, cases))
		for _, c := range propertyCases {
			assertPhrases(t, suggestion, c.phrase)
			for i, value := range c.values {
				expected := value.lossless
				if r.Lossy {
					expected = cmp.Or(value.lossy, expected)
				}
				if isRepaired(outcomes[i]) != (expected != "") || expected != "" && !isEqualJSON(`{"value": `+expected+"}", outcomes[i].Payload) {
					t.Errorf("%s, lossy=%t: %s gives %s (held: %v), expected %s", c.name, r.Lossy, value.sent, simulate.EncodeJSON(outcomes[i].Payload), outcomes[i].Held, cmp.Or(expected, "held"))
				}
			}
			outcomes = outcomes[len(c.values):]
		}
		if t.Failed() {
			t.Fatal(suggestion.Recipe)
		}
	}
}

func isEqualJSON(expected string, actual any) bool {
	return reflect.DeepEqual(normalizeJSON(mustSucceed(simulate.DecodeJSON(expected))), normalizeJSON(actual))
}

func TestLossyAtomicRepairs(t *testing.T) {
	var sent, repaired string
	for i, pair := range [][2]string{
		{`"params": {"vp": "1280x-20"}`, `"params": {"vp": "1280x0"}`},
		{`"params": {"res": "1280xsecret"}`, `"columns": {"dvce_screenwidth": 1280}`},
		{`"params": {"ds": "1280.5X720"}`, `"params": {"ds": "1280x720"}`},
		{`"params": {"ds": "1280"}`, `"params": {}`}, // never 1280x1280
		{`"params": {"pp_may": "10.7"}`, `"params": {"pp_may": "10"}`},
		{`"params": {"dtm": "1767225600000.5"}`, `"params": {"dtm": "1767225600000"}`},
		{`"params": {"tr_tt": "$5.50", "se_va": "secret"}`, `"params": {"tr_tt": "5.5"}`},
		{`"columns": {"tr_currency": " EUR"}`, `"columns": {"tr_currency": "EUR"}`},
		{`"columns": {"geo_country": "Germany", "user_id": "@300"}`, `"columns": {}`},
		{`"columns": {"mkt_term": "` + strings.Repeat("😀", 200) + `"}`, `"columns": {"mkt_term": "` + strings.Repeat("😀", 127) + `"}`},
	} {
		sent, repaired = sent+fmt.Sprintf(`{"id": "%d", %s}`, i, pair[0]), repaired+fmt.Sprintf(`{"id": "%d", %s}`, i, pair[1])
	}
	r := newDuckDBFixture(t, nil, sent)
	r.Lossy = true
	text := r.runSuggest().Recipe
	r.applyRecipe(text)
	r.assertRows(r.loadExpectedRows(repaired), text)
}

func TestLoaderErrors(t *testing.T) {
	const rejectedEvent = `{"id": "event", "loaderError": {"schema": "iglu:com.snowplowanalytics.snowplow.badrows/loader_runtime_error/jsonschema/1-0-1"}}`
	entity := func(id, n string) string {
		return fmt.Sprintf(`{"id": %q, "loaderError": {"schema": "com.acme/%[1]s/1-0-0", "data": {"n": %s}}}`, id, n)
	}
	document := `"properties": {"n": {"type": "integer"}}`
	r := newDuckDBFixture(t, map[string]string{"valid/1-0-0": document, "invalid/1-0-0": document, "time/1-0-0": `"properties": {"n": ` + dateTime + "}"},
		rejectedEvent+entity("valid", "1")+entity("invalid", `"2"`)+entity("time", `"2026-01-01 10:00:00Z"`))
	suggestion := r.runSuggest()
	assertPhrases(t, suggestion, "A loader rejected the whole event", "A loader rejected data that is valid")
	r.applyRecipe(suggestion.Recipe)
	expected := `{"id": "event"}`
	for id, n := range map[string]string{"valid": "1", "invalid": "2", "time": `"2026-01-01T10:00:00Z"`} {
		expected += fmt.Sprintf(`{"id": %q, %s}`, id, formatEntities(id, `{"n": `+n+"}"))
	}
	r.assertRows(r.loadExpectedRows(expected), suggestion.Recipe)
}

func TestCorrectURI(t *testing.T) {
	for uri, expected := range map[string]string{
		"com.acme/a/jsonschema/1-0-2": "1-0-2", " IGLU://com.acme/a/json-schema/v1.0.2.json": "1-0-2", "iglu:com.acme/a/2": "2-0-0",
		"iglu:com.acme/a/jsonschema/01-00-10": "1-0-10", "iglu:com.acme/a/jsonschema/0-0-1": "1-0-0",
		"": "", "ann@example.com": "", "iglu:com.acme/a/jsonschema/1-0-*": "", "com.snowplowanalytics.snowplow/contexts/jsonschema/1-0-0": "",
	} {
		if key, ok := correctURI(uri); ok != (expected != "") || ok && key.String() != "iglu:com.acme/a/jsonschema/"+expected {
			t.Errorf("correctURI(%q) = %s, %t; expected version %q", uri, key, ok, expected)
		}
	}
}
