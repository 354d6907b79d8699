package simulate_test

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/snowmend/snowmend/internal/testing/fake"

	"github.com/google/go-cmp/cmp"

	"github.com/snowmend/snowmend/generate/pii"
	"github.com/snowmend/snowmend/internal/simulate"
	"github.com/snowmend/snowmend/schema"
	"github.com/snowmend/snowmend/schema/table"
)

const (
	itemURI  = "iglu:com.acme/item/jsonschema/1-0-0"
	itemText = `{"type": "object", "required": ["userId"], "properties": {"userId": {"type": ["string", "null"]}, "any": {},
		"at": {"type": "string", "format": "date-time"}, "list": {"type": "array", "items": {"type": ["integer", "null"]}}}}`
	itemColumn = "contexts_com_acme_item_1"
)

func requireValue[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newEnricher() simulate.Enricher {
	return simulate.Enricher{Schemas: schema.NewSet(requireValue(simulate.ParseSchema(itemURI, []byte(itemText))))}
}

func trackItems(payloads ...string) simulate.Tracked {
	var items []simulate.Data
	for _, payload := range payloads {
		items = append(items, simulate.Data{Schema: itemURI, Data: requireValue(simulate.DecodeJSON(payload))})
	}
	return simulate.Tracked{Atomic: simulate.Row{"etl_tstamp": "2026-01-02T03:04:05Z"}, Contexts: simulate.WrapEntities(items...)}
}

func TestEachLoaderWritesItsOwnRow(t *testing.T) {
	e := newEnricher()
	event := requireValue(e.EnrichEvent(trackItems(`{"userId": null, "any": "abc", "at": "2022-02-02T12:02:03.123456+03:00", "list": [1, null], "undeclared": 1}`)))
	for style, added := range map[simulate.Style][2]string{
		simulate.Lake:           {itemColumn, `[{"_schema_version":"1-0-0","any":"abc","at":"2022-02-02T09:02:03.123456Z","list":[1,null]}]`},
		simulate.BigQuery:       {itemColumn, `[{"_schema_version":"1-0-0","any":"abc","at":"2022-02-02T09:02:03.123Z","list":[1]}]`},
		simulate.BigQueryLegacy: {itemColumn + "_0_0", `[{"any":"abc","at":"2022-02-02T09:02:03.123Z","list":[1]}]`},
		simulate.Snowflake:      {itemColumn, `[{"_schema_version":"1-0-0","any":"abc","at":"2022-02-02T12:02:03.123456+03:00","list":[1,null],"undeclared":1}]`},
	} {
		loader := simulate.Loader{Style: style, Schemas: e.Schemas}
		row := requireValue(loader.BuildRow(event, time.Time{}))
		if actual := string(simulate.EncodeJSON(row[added[0]])); actual != added[1] {
			t.Errorf("%s wrote %s, expected %s", style, actual, added[1])
		}
		if loader.BuildTable(table.Name{}).FindColumn(added[0]) == nil {
			t.Errorf("%s made no column %s", style, added[0])
		}
	}
}

func TestFailuresUseEnrichKeywords(t *testing.T) {
	event := requireValue(newEnricher().EnrichEvent(trackItems(`{}`, `{"userId": "a"}`, `{"userId": "b", "list": [1, "x"]}`, `{"userId": "c", "at": "noon"}`)))
	var actual [][2]any
	for _, failure := range event.Failures {
		actual = append(actual, [2]any{failure.Problems[0]["keyword"], failure.Problems[0]["path"]})
	}
	if diff := cmp.Diff([][2]any{{"required", "$"}, {"unionType", "$.list[1]"}, {"dateTime", "$.at"}}, actual); diff != "" {
		t.Error(diff)
	}
	if len(event.Entities) != 1 {
		t.Errorf("kept %v", event.Entities)
	}
}

func TestOnlyValidDataIsPseudonymised(t *testing.T) {
	e := newEnricher()
	e.PII = pii.Config{Hash: "MD5", Salt: "c", Rules: []pii.Rule{{Field: "contexts", Schema: requireValue(schema.ParseCriterion(itemURI)), JSONPath: "$.userId"}}}
	event := requireValue(e.EnrichEvent(trackItems(`{"userId": "ab"}`, `{"userId": "ab", "at": 1}`)))
	added := []any{
		map[string]any{"userId": "900150983cd24fb0d6963f7d28e17f72"}, // RFC 1321's digest of "abc"
		map[string]any{"userId": "ab", "at": json.Number("1")},
	}
	if diff := cmp.Diff(added, []any{event.Entities[0].Data, event.Failures[0].Data}); diff != "" {
		t.Error(diff)
	}
}

func TestFakerIsRepeatable(t *testing.T) {
	generate := func(seed uint64) string {
		faker := fake.New(seed)
		s := requireValue(simulate.ParseSchema(itemURI, simulate.EncodeJSON(faker.GenerateSchema())))
		data, ok := faker.GeneratePayload(s)
		if !ok {
			t.Errorf("seed %d: no payload for %s", seed, s.Raw)
		}
		return string(simulate.EncodeJSON(faker.CorruptValue(data)))
	}
	for seed := range uint64(50) {
		if first, second := generate(seed), generate(seed); first != second {
			t.Errorf("seed %d gave %s, then %s", seed, first, second)
		}
	}
}
