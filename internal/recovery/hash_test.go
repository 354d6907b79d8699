package recovery

import (
	"encoding/json"
	"fmt"
	"testing"
	"time"

	"github.com/snowmend/snowmend/generate"
	"github.com/snowmend/snowmend/generate/pii"
	"github.com/snowmend/snowmend/generate/query"
	"github.com/snowmend/snowmend/generate/recipe"
	"github.com/snowmend/snowmend/internal/ledger"
	"github.com/snowmend/snowmend/schema"
	"github.com/snowmend/snowmend/schema/table"
	"github.com/snowmend/snowmend/templates"
)

// hashedRecipe sets every field of a rule, a match and a step.
const hashedRecipe = `
where: {app_id: [web, 7], sql: "user_id IS NOT NULL"}
rules:
  - match: {schema: "iglu:com.example/user/jsonschema/1-*-*", type: Validation, source: contexts, keyword: type, path: "tags[*]"}
    to: iglu:com.example/user/jsonschema/1-0-0
    as: entity
    otherwise: discard
    pii: target
    unchecked: [pattern]
    fix:
      - {rename: "items[*].Sku", to: "items[*].sku"}
      - {remove: '["odd.key"]'}
      - {prune: $}
      - {set: name, value: {first: Ann, numbers: [1, "1", 1.5, true]}, when: invalid}
      - {set: name, from: b.c, when: missing}
      - {set: app, column: app_id}
      - {map: kind, values: {cell: mobile, 1: one, "1": null}}
      - {replace: phone, pattern: '(\d+) <&>', with: '\1'}
      - {cast: count, epoch: ms, round: down}
      - {truncate: name, length: 10}
      - {clamp: count}
      - {sql: name, expr: upper(value)}
  - match: {type: "EnrichmentError: iab"}
    discard: true
  - match: {source: atomic_field}
    fix: [{truncate: page_title}, {set: br_viewheight, value: 0}, {set: platform, value: web}, {cast: tr_total}, {cast: true_tstamp}]
`

const hashedSchema = `{
  "$schema": "http://iglucentral.com/schemas/com.snowplowanalytics.self-desc/schema/jsonschema/1-0-0#",
  "self": {"vendor": "com.example", "name": "user", "format": "jsonschema", "version": "%s"}, %s
  "type": "object", "properties": {"count": {"type": "integer", "minimum": 0}}
}`

// hashedNode sets every field of a schema.Node.
const hashedNode = `{
  "type": ["object", "array"], "nullable": true, "enum": [1, "a"], "minimum": 1, "maximum": 9, "multipleOf": 2,
  "exclusiveMinimum": true, "exclusiveMaximum": true, "minLength": 1, "maxLength": 9, "pattern": "a", "format": "uuid",
  "items": [{"items": {}}, {"items": [{}], "additionalItems": false}], "additionalItems": {}, "minItems": 1, "maxItems": 9,
  "uniqueItems": true, "properties": {"a": {"additionalProperties": false}}, "patternProperties": {"b": {}},
  "additionalProperties": {}, "required": ["a"], "minProperties": 1, "maxProperties": 9,
  "dependencies": {"a": ["b"], "b": {}}, "allOf": [{}], "anyOf": [{}], "oneOf": [{}], "not": {}, "$ref": "#/properties/a"
}`

func buildHashedInput(t *testing.T) generate.Input {
	t.Helper()
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	rules, err := recipe.Parse("fix.yaml", []byte(hashedRecipe))
	check(err)
	var schemas []*schema.Schema
	for version, supersession := range map[string]string{"1-0-0": `"$supersededBy": "1-0-1",`, "1-0-1": ""} {
		key, err := schema.ParseKey("iglu:com.example/user/jsonschema/" + version)
		check(err)
		parsed, err := schema.Parse(key, fmt.Appendf(nil, hashedSchema, version, supersession))
		check(err)
		schemas = append(schemas, parsed)
	}
	dialect, err := templates.LoadDialect("duckdb")
	check(err)
	buildTable := func(schemaName string, columnTypes ...string) *table.Table {
		definition := &table.Table{Name: table.Name{Catalog: "Shop", Schema: schemaName, Name: "events"}}
		columnTypes = append([]string{"event_id", "VARCHAR", "collector_tstamp", "TIMESTAMP", "load_tstamp", "TIMESTAMP",
			"app_id", "VARCHAR(255)", "page_title", "VARCHAR(100)", "tr_total", "DECIMAL(18,2)"}, columnTypes...)
		for i := 0; i < len(columnTypes); i += 2 {
			columnType, err := table.ParseType(columnTypes[i+1], dialect.TypeNames)
			check(err)
			definition.Columns = append(definition.Columns, table.Field{Name: columnTypes[i], Type: columnType, NotNull: i == 0})
		}
		return definition
	}
	good := buildTable("atomic", "contexts_com_example_user_1", "STRUCT(_schema_version VARCHAR, count BIGINT)[]", "shard", "SMALLINT",
		"contexts_com_snowplowanalytics_iglu_validation_info_1", "STRUCT(original_schema VARCHAR, validated_with VARCHAR)[]")
	good.Columns = append(good.Columns, table.Field{
		Name: "computed", Generated: true, Keys: []string{"key"},
		Type: table.Type{Kind: table.Array, Element: &table.Type{Kind: table.Bool}, ElementNotNull: true},
	})
	criteria := []schema.Criterion{{Vendor: "com.example", Name: "noise", Format: "jsonschema", Version: schema.Version{Model: 1, Revision: 2, Addition: schema.Any}}}
	since := time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC)
	return generate.Input{
		Rules: rules, Schemas: schema.NewSet(schemas...), Dialect: dialect, Good: good,
		Failed: buildTable("atomic_failed", table.FailureColumn, `STRUCT("schema" VARCHAR, failure_type VARCHAR, data VARCHAR, errors VARCHAR[])[]`),
		Window: query.Window{Since: since, Until: since.AddDate(0, 0, 7)}, Lookback: 72 * time.Hour,
		PII: &pii.Config{
			Hash: "SHA-256", Salt: "not hashed", AnonymousOnly: true, Columns: []string{"user_id"},
			Rules: []pii.Rule{{Field: "contexts", Schema: criteria[0], JSONPath: "$.email"}},
		},
		SkipSchemas: criteria, LegacySchemas: criteria, KeepLoadTstamp: true,
	}
}

// The expected values are those that release 0.1.0 computes and stores. They may never change.
func TestStoredHashesAreStable(t *testing.T) {
	in := buildHashedInput(t)
	plan, err := generate.New(in)
	if err != nil {
		t.Fatal(err)
	}
	node, err := schema.ParseNode([]byte(hashedNode))
	if err != nil {
		t.Fatal(err)
	}
	ruleHashes, _ := json.Marshal(generate.ComputeRuleHashes(in.Rules))
	undoneRuns := []*ledger.Run{{ID: "20260301-000000-abcdef", State: ledger.Undone, Inserted: 1, FailedTable: in.Failed.Name.String()}}
	in.AddColumns = true
	for _, testCase := range []struct{ name, actual, expected string }{
		{"plan_hash", plan.Hash, "341714271607b04a"},
		{"rule_hashes", string(ruleHashes), `["13f536d0cee58e75","ef11a5949c90eafc","0116a6fed4bff52d"]`},
		{"schema_hash", generate.ComputeSchemaHash(in.Schemas), "6e40af598680c36d"},
		{"job_hash", computeJobHash(in), "cbcafcf23d2951cd"},
		{"matching_hash", computeMatchingHash(in, undoneRuns), "1081cd876f67ebcf"},
		{"holding_hash", computeHoldingHash(in), "538bd996a7e078ea"},
		{"watch_id", computeWatchID(in.Failed.Name, []string{"b.yaml", "a.yaml"}), "5251b252e694e42b"},
		{"schema.Node", generate.ComputeDigest(node), "2b5b06cce7cef424"},
	} {
		if testCase.actual != testCase.expected {
			t.Errorf("%s = %s, expected %s", testCase.name, testCase.actual, testCase.expected)
		}
	}
}
