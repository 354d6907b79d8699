package importer

import (
	"bytes"
	"encoding/json"
	"maps"
	"math/big"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/snowmend/snowmend/generate/store"
	"github.com/snowmend/snowmend/internal/simulate"
	"github.com/snowmend/snowmend/internal/testing/fake"
	"github.com/snowmend/snowmend/schema"
	"github.com/snowmend/snowmend/schema/iglu"
	"github.com/snowmend/snowmend/schema/schematest"
	"github.com/snowmend/snowmend/schema/table"
	"github.com/snowmend/snowmend/templates"
)

const testURI = "iglu:com.acme/test/jsonschema/1-0-0"

var stylesByDialect = map[string][]simulate.Style{
	"duckdb": {simulate.Lake}, "bigquery": {simulate.BigQuery, simulate.BigQueryLegacy}, "snowflake": {simulate.Snowflake},
}

func newTestConverter(resolver *iglu.Resolver, dialect string, style simulate.Style) *converter {
	good := &table.Table{}
	if style == simulate.BigQueryLegacy {
		good.Columns = []table.Field{{Name: "contexts_com_acme_other_1_0_0"}}
	}
	layout := store.Options{Dialect: schematest.Must(templates.LoadDialect(dialect)), Target: good}
	return newConverter(&columnPlanner{resolver: resolver, layout: layout, columns: map[columnKey]*column{}}, 1, 1<<20)
}

func newTestEvent() simulate.Enriched {
	return simulate.Enriched{Atomic: simulate.Row{"event_id": "e", "collector_tstamp": "2026-03-01T10:00:00Z", "v_collector": "c", "v_etl": "e"}}
}

func convertOneLine(t testing.TB, c *converter, line string) *chunk {
	output := acquireChunk("input")
	if err := c.convertLine(t.Context(), []byte(line), Location{}, output); err != nil {
		t.Fatal(err)
	}
	return output
}

// normalizeValue removes the differences between engine.Row and warehouse.RowFile, and the order of keys in JSON text.
func normalizeValue(value any) any {
	switch value := value.(type) {
	case json.RawMessage:
		return normalizeValue(schematest.Must(simulate.DecodeJSON(string(value))))
	case json.Number:
		return schematest.Must(parseRational(string(value)))
	case string:
		if decoded, err := simulate.DecodeJSON(value); err == nil {
			return normalizeValue(decoded)
		}
	case []any:
		items := []any{}
		for _, item := range value {
			items = append(items, normalizeValue(item))
		}
		return items
	case map[string]any:
		members := map[string]any{}
		for key, member := range value {
			members[key] = normalizeValue(member)
		}
		return members
	}
	return value
}

func parseRational(number string) (string, error) {
	var exact big.Rat
	err := exact.UnmarshalText([]byte(number))
	return exact.String(), err
}

// assertLoaderRow expects each loader's columns for data as an event and as entities, or a LoaderError where that loader rejects it.
func assertLoaderRow(t *testing.T, resolver *iglu.Resolver, key schema.Key, payloads ...any) {
	t.Helper()
	schemas := schematest.Must(resolver.CollectSchemas(t.Context(), []schema.Criterion{key.ToCriterion()}))
	for dialect, styles := range stylesByDialect {
		for _, style := range styles {
			loader, c := simulate.Loader{Style: style, Schemas: schemas}, newTestConverter(resolver, dialect, style)
			for _, payload := range payloads {
				event, data := newTestEvent(), simulate.Data{Schema: key.String(), Data: payload}
				event.Event, event.Entities, event.Derived = &data, []simulate.Data{data, data}, []simulate.Data{data}
				output := convertOneLine(t, c, event.FormatLoaderBadRow())
				expected, loaderErr := loader.BuildRow(event, time.Date(2026, 3, 1, 10, 0, 0, 0, time.UTC))
				if len(output.skipped) > 0 {
					if loaderErr == nil {
						t.Errorf("%s, %s: skipped: %v", key, style, output.skipped[0].err)
					}
					continue
				}
				actual := schematest.Must(simulate.DecodeJSON(string(output.text))).(map[string]any)
				if isRejected := actual[table.FailureColumn].([]any)[0].(map[string]any)["schema"] == key.String(); isRejected != (loaderErr != nil) {
					t.Errorf("%s, %s: isRejected is %v for %s; the loader gives %v", key, style, isRejected, simulate.EncodeJSON(payload), loaderErr)
				}
				maps.DeleteFunc(actual, func(name string, _ any) bool {
					return slices.Contains([]string{table.FailureColumn, store.ImportID, store.ImportRowHash}, name)
				})
				if diff := cmp.Diff(normalizeValue(expected), normalizeValue(actual)); loaderErr == nil && diff != "" {
					t.Errorf("%s, %s: %s", key, style, diff)
				}
			}
		}
	}
}

func newTestResolver(t testing.TB) *iglu.Resolver {
	directory := t.TempDir()
	schematest.WriteFile(t, directory+"/schemas/com.acme/test/jsonschema/1-0-0", schematest.BuildObjectSchema(`"id": {"type": "integer", "minimum": 0, "maximum": 9},
		"userId": {"type": "string"}, "user_id": {"type": "string"}, "price": {"type": "number", "multipleOf": 0.01, "minimum": 0, "maximum": 99}, "ratio": {"type": "number"},
		"at": {"type": "string", "format": "date-time"}, "day": {"type": "string", "format": "date"}, "any": {}, "isSet": {"type": "boolean"},
		"texts": {"type": "array", "items": {"type": "string"}}, "sparse": {"type": "array", "items": {"type": ["string", "null"]}},
		"matrix": {"type": "array", "items": {"type": "array", "items": {"type": "integer"}}}`, "id"))
	return schematest.Must(iglu.NewResolver([]string{directory}))
}

func TestEdgeCasesMatchLoaders(t *testing.T) {
	var payloads []any
	for _, members := range []string{
		`"id": 5.0`, `"id": 5.5`, `"id": 1e1`, `"id": 2147483648`, `"id": "1"`, `"id": null`, `"id": 1e999999`, `"undeclared": 1`, `"_schema_version": "9"`,
		`"userId": "a"`, `"user_id": "b"`, `"userId": 1`, `"userId": 1, "user_id": 2`, `"userId": 1, "user_id": "b"`,
		`"price": 1.230`, `"price": 1.234`, `"price": 12E-1`, `"price": -0.0`, `"price": 10000000`, `"ratio": 1e-400`, `"isSet": 1`,
		`"at": "2026-03-01t12:00:00.1234567+02:00"`, `"at": "2026-03-01T12:00:00"`, `"at": "0000-01-01T00:00:00Z"`, `"day": "2026-02-30"`, `"day": 1`,
		`"any": "text"`, `"any": {"a": null, "b": [null, {"c": null}]}`, `"texts": []`, `"texts": [null]`, `"texts": "a"`, `"sparse": [null, "a"]`, `"matrix": []`, `"matrix": [[1], []]`,
	} {
		payloads = append(payloads, schematest.Must(simulate.DecodeJSON(`{"id": 1, `+members+`}`)))
	}
	assertLoaderRow(t, newTestResolver(t), schematest.Must(schema.ParseKey(testURI)), append(payloads, "text", []any{})...)
}

func TestIgluCentralMatchesLoaders(t *testing.T) {
	const stride = 7
	resolver := schematest.Must(iglu.NewResolver([]string{schematest.RequireCorpus(t, "iglu-central")}))
	for i, key := range schematest.Must(resolver.ListKeys(t.Context())) {
		if i%stride != 0 || simulate.FindBuiltinSchemas(key) != nil {
			continue
		}
		if payload, ok := fake.New(uint64(i)).GeneratePayload(schematest.Must(resolver.FetchSchema(t.Context(), key))); ok {
			assertLoaderRow(t, resolver, key, payload)
		}
	}
}

// TestRowKeyIsStable guards the keys that users' tables hold.
func TestRowKeyIsStable(t *testing.T) {
	event := newTestEvent()
	event.Entities = []simulate.Data{{Schema: testURI, Data: map[string]any{"id": "1"}}}
	actual := convertOneLine(t, newTestConverter(newTestResolver(t), "duckdb", simulate.Lake), event.FormatLoaderBadRow(testURI)).rows[0].key
	if expected := (rowKey{1772359200000000, 4077021815281101207}); actual != expected {
		t.Errorf("actual %v, expected %v", actual, expected)
	}
}

// FuzzConvertLine expects any line to be accounted for, and every row to be one line of JSON.
func FuzzConvertLine(f *testing.F) {
	event := newTestEvent()
	event.Entities = []simulate.Data{{Schema: testURI, Data: map[string]any{"id": 1, "any": []any{"a"}}}}
	f.Add(event.FormatLoaderBadRow(testURI))
	event.Atomic["derived_tstamp"], event.Atomic["etl_tstamp"], event.Atomic["tr_total"] = "2026-03-01T10:00:00Z", "2026-03-01T10:00:00Z", json.Number("1.5")
	event.Failures = []simulate.Failure{{Type: "ValidationError", Problems: []simulate.Problem{{"keyword": "atomic_field_length_exceeded", "path": "page_url"}}}}
	f.Add(event.FormatEnrichBadRow(nil))
	c := newTestConverter(newTestResolver(f), "bigquery", simulate.BigQuery)
	f.Fuzz(func(t *testing.T, line string) {
		output := convertOneLine(t, c, line)
		if line != "" && len(output.rows)+len(output.skipped) == 0 || bytes.Count(output.text, []byte("\n")) != len(output.rows) {
			t.Errorf("%d rows and %d skipped lines: %s", len(output.rows), len(output.skipped), output.text)
		}
		for row := range bytes.Lines(output.text) {
			if !json.Valid(row) {
				t.Errorf("not JSON: %s", row)
			}
		}
	})
}
