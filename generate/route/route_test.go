package route

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/snowmend/snowmend/generate/diagnostic"
	"github.com/snowmend/snowmend/generate/expr"
	"github.com/snowmend/snowmend/generate/recipe"
	"github.com/snowmend/snowmend/schema"
	"github.com/snowmend/snowmend/schema/table"
	"github.com/snowmend/snowmend/templates"
)

// buildTestRoutes has the schema user in the versions 1-0-0, which 1-0-1 supersedes, 1-0-1, and 2-0-0, which alone has a name.
func buildTestRoutes(t *testing.T, rulesYAML string) (Routes, *diagnostic.Collector) {
	t.Helper()
	var schemas []*schema.Schema
	for version, extra := range map[string][2]string{
		"1-0-0": {`"$supersededBy": "1-0-1",`}, "1-0-1": {}, "2-0-0": {"", `, "name": {"type": "string", "maxLength": 9}`},
	} {
		key, _ := schema.ParseKey("iglu:com.example/user/jsonschema/" + version)
		parsed, err := schema.Parse(key, fmt.Appendf(nil, `{
			"$schema": "http://iglucentral.com/schemas/com.snowplowanalytics.self-desc/schema/jsonschema/1-0-0#", %s
			"self": {"vendor": "com.example", "name": "user", "format": "jsonschema", "version": %q},
			"type": "object", "additionalProperties": false, "properties": {"id": {"type": "integer"}%s}}`, extra[0], version, extra[1]))
		if err != nil {
			t.Fatal(err)
		}
		schemas = append(schemas, parsed)
	}
	rules, err := recipe.Parse("fix.yaml", []byte(strings.ReplaceAll("rules:"+rulesYAML, "USER", "iglu:com.example/user/jsonschema")))
	if err != nil {
		t.Fatal(err)
	}
	diagnostics := &diagnostic.Collector{}
	return BuildRoutes(rules, schema.NewSet(schemas...), &table.Table{}, diagnostics), diagnostics
}

const mixedRules = `
  - {match: {schema: USER/2-0-1}, to: USER/2-0-0, fix: [{rename: userName, to: name}, {cast: id}, {truncate: name, when: invalid}]}
  - {match: {schema: "USER/1-*-*", keyword: type}, otherwise: discard}
  - {match: {type: NotJSON}, discard: true}
  - {match: {source: atomic_field, path: vp}, fix: [{set: br_viewheight, value: 0}]}`

func TestBuildRoutesNumbersFirstRoutesByTheirRules(t *testing.T) {
	routes, diagnostics := buildTestRoutes(t, mixedRules)
	var actual []string
	for _, r := range routes {
		actual = append(actual, fmt.Sprint(r.ID, " ", Routes{r}.FormatComment(), " ", r.Superseded != nil))
	}
	expected := []string{
		"1 Rule 1: com.example/user 2-0-0 false", "2 Rule 2: com.example/user 1-0-1 true", "5 Rule 2: com.example/user 1-0-1 false",
		"3 Rule 3: may not be discarded, so the event is held false", "6 Rule 3: discarded false", "4 Rule 4: atomic columns false",
	}
	if diff := cmp.Diff(expected, actual); diff != "" || diagnostics.GetError() != nil {
		t.Error(diff, diagnostics.GetError())
	}
}

func TestDescribeRules(t *testing.T) {
	routes, _ := buildTestRoutes(t, mixedRules)
	expected := []string{
		"Rule 1: com.example/user 2-0-1 becomes 2-0-0; rename userName to name; cast id to integer; truncate name to 9 when invalid.",
		"Rule 2: com.example/user 1-*-* (keyword type) is validated again; discard what stays invalid.",
		"Rule 3: a failure (type NotJSON) is discarded.",
		"Rule 4: an atomic column (path vp) is repaired; set br_viewheight to 0.",
	}
	if diff := cmp.Diff(expected, routes.DescribeRules()); diff != "" {
		t.Error(diff)
	}
}

func TestDescribeRulesNamesEveryOption(t *testing.T) {
	routes, _ := buildTestRoutes(t, `
  - match: {schema: com.example/user/2.0}
    to: USER/2-0-0
    where: {app_id: ios}
    fix:
      - {scale: id, factor: 1e-2, if: {name: [a, null], id: [1, 2, 3, 4, 5, 6]}}
      - {split: name}
      - {trim: name}
      - {upper: name}
      - {cast: name, offset: "+01:00"}
      - {set: id, entity: "USER/1-*-*", from: id, when: missing}
  - {match: {enrichment: unnamed}, discard: true}
  - {match: {enrichment: weather}, discard: true, fix_columns: [{set: se_value, value: 1}]}`)
	expected := []string{
		`Rule 1: data with the malformed URI "com.example/user/2.0" (filtered on app_id) becomes com.example/user 2-0-0; ` +
			`scale id by a factor of 0.01 if id is one of 6 values and name is "a" or missing; split name into an array at each ","; ` +
			`trim name of white space at both ends; convert name to upper case; cast name to string, with the offset +01:00 where it has none; ` +
			`set id from id in the event's entity com.example/user 1-*-* when missing.`,
		"Rule 2: an enrichment failure that names no enrichment is discarded.",
		"Rule 3: a failure of the enrichment weather is discarded; in the event's columns, set se_value to 1.",
	}
	if diff := cmp.Diff(expected, routes.DescribeRules()); diff != "" {
		t.Error(diff)
	}
}

func TestNewSplitterSplitsOnlyMatchableEntities(t *testing.T) {
	for rulesYAML, expected := range map[string][2]bool{
		" [{match: {schema: USER/2-0-0}}]":                   {true, false},
		" [{match: {type: EnrichmentError}, discard: true}]": {false, false},
		" [{match: {source: atomic_field}, discard: true}]":  {false, true},
		" [{match: {type: ValidationError}, discard: true}]": {true, true},
	} {
		routes, _ := buildTestRoutes(t, rulesYAML)
		if splitter := routes.NewSplitter("re2"); [2]bool{splitter.Wrappers, splitter.Atomic} != expected {
			t.Errorf("%s: %+v, expected wrappers and atomic to be %v", rulesYAML, splitter, expected)
		}
	}
}

func TestInvalidRulesAreReported(t *testing.T) {
	dialect, _ := templates.LoadDialect("duckdb")
	for rulesYAML, expected := range map[string]string{
		` [{match: {schema: "USER/*-*-*"}, fix: [{truncate: name}]}]`:                           "", // it suits one of the versions
		` [{match: {schema: "USER/1-*-*"}, fix: [{truncate: name}]}]`:                           "fix.yaml:1:",
		` [{match: {schema: USER/3-0-0}}]`:                                                      "the registries have no schema",
		` [{match: {schema: "iglu:com.snowplowanalytics.snowplow/contexts/jsonschema/1-*-*"}}]`: "is a wrapper",
	} {
		routes, diagnostics := buildTestRoutes(t, rulesYAML)
		Compiler{Dialect: dialect, Diagnostics: diagnostics}.CompileRepairs(routes, expr.ReadAlias("payload", expr.JSON))
		if err := diagnostics.GetError(); (err == nil) != (expected == "") || err != nil && !strings.Contains(err.Error(), expected) {
			t.Errorf("%s: error %v, expected %q", rulesYAML, err, expected)
		}
	}
}
