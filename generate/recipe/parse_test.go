package recipe

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/snowmend/snowmend/schema"
)

const user = `match: {schema: "iglu:com.acme/user/jsonschema/1-0-0"}`

func withRule(rule string) string { return "rules:\n- {" + rule + "}" }
func withStep(step string) string { return withRule(user + ", fix: [{" + step + "}]") }
func withAtomicStep(step string) string {
	return withRule("match: {source: atomic_field}, fix: [{" + step + "}]")
}

func requireValue[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func readFullRecipe() []byte { return requireValue(os.ReadFile("testdata/all-keys.yaml")) }

func TestParseReadsEveryKey(t *testing.T) {
	rules, err := Parse("r.yaml", readFullRecipe())
	if err != nil {
		t.Fatal(err)
	}
	path := func(text string) schema.Path { return requireValue(schema.ParsePath(text)) }
	where := Where{SQL: "user_id IS NOT NULL", Columns: []ColumnFilter{
		{Column: "app_id", Values: []Value{{"web"}, {"ios"}}}, {Column: "platform", Values: []Value{{"mob"}}},
	}}
	steps := []Step{
		{Verb: Rename, When: Always, Path: path("items[*].Sku"), To: path("items[*].sku")},
		{Verb: Remove, When: Always, Path: schema.Path{{Key: "odd.key"}}},
		{Verb: Prune, When: Always},
		{Verb: Set, When: Invalid, Path: path("country"), Value: &Value{}},
		{Verb: Set, When: Missing, Path: path("a"), From: new(path("b.c"))},
		{Verb: Set, When: Always, Path: path("app"), Column: "app_id"},
		{Verb: Map, When: Always, Path: path("kind"), Values: []Swap{
			{Value{"cell"}, Value{"mobile"}}, {Value{unquoted("1")}, Value{"one"}}, {Value{"1"}, Value{"text"}},
		}},
		{Verb: Replace, When: Always, Path: path("phone"), Pattern: `(\d+) `, With: `\1`},
		{Verb: Cast, When: Always, Path: path("at"), Epoch: EpochMillis},
		{Verb: Cast, When: Always, Path: path("count"), Round: RoundDown},
		{Verb: Truncate, When: Always, Path: path("tags[*]"), Length: new(10)},
		{Verb: Clamp, When: Always, Path: path("duration")},
		{Verb: Split, When: Always, Path: path("tags"), Separator: ";", If: []Condition{{path("kind"), []Value{{"a"}, {}}}}},
		{Verb: Scale, When: Always, Path: path("items[*].price"), Factor: "0.01", If: []Condition{{path("currency"), []Value{{"EUR"}}}, {path("items[*].unit"), []Value{{"cent"}}}}},
		{Verb: Lower, When: Always, Path: path("a")},
		{Verb: Upper, When: Always, Path: path("a")},
		{Verb: Trim, When: Always, Path: path("a")},
		{Verb: Cast, When: Always, Path: path("at"), Offset: "Z"},
		{Verb: Set, When: Always, Path: path("a"), Entity: &EntityPath{requireValue(schema.ParseCriterion("iglu:com.example/account/jsonschema/1-*-*")), path("b.c")}},
		{Verb: SQL, When: Always, Path: path("name"), Expr: "upper(value)\n"},
	}
	userKey := requireValue(schema.ParseKey("iglu:com.example/user/jsonschema/2-0-0"))
	expected := []Rule{{
		Where: where, As: SourceEntity, OtherwiseDiscard: true, PIITarget: true, Unchecked: []string{"pattern"}, Fix: steps,
		Match: Match{Schema: new(requireValue(schema.ParseCriterion("iglu:com.example/user/jsonschema/2-*-*"))), Type: "Validation", Source: SourceEntity, Keyword: "type", Path: new(path("tags[*]"))},
		To:    &userKey,
		Examples: []Example{
			{
				Data: Value{map[string]any{"a": unquoted("1")}}, Expect: &Value{map[string]any{"a": unquoted("2")}},
				Schema: new(requireValue(schema.ParseKey("iglu:com.example/user/jsonschema/2-0-1"))), Columns: map[string]Value{"app_id": {"web"}},
			},
			{Data: Value{map[string]any{}}, Held: "required"},
			{Data: Value{[]any{}}, Discarded: true},
		},
	}, {
		Where: where, Match: Match{Schema: new(requireValue(schema.ParseCriterion("iglu:com.example/account/jsonschema/1-0-0")))}, Fix: steps,
	}, {
		Where: where, Match: Match{Type: "EnrichmentError: iab", Source: "user_ipaddress"}, Discard: true,
	}, {
		Where: where, Match: Match{Source: SourceAtomic, Path: new(path("vp"))},
		Fix: []Step{{Verb: Set, When: Always, Path: path("br_viewheight"), Value: &Value{unquoted("0")}}},
	}, {
		Where: where, Match: Match{Schema: new(userKey.ToCriterion()), MalformedURI: "com.example/user/jsonschema/2.0.0"}, To: &userKey,
	}, {
		Where: Where{SQL: "(user_id IS NOT NULL\n) AND (se_value > 0\n)", Columns: []ColumnFilter{
			{Column: "app_id", Values: []Value{{"ios"}}}, {Column: "event", Values: []Value{{"struct"}}}, where.Columns[1],
		}},
		Match: Match{Type: "EnrichmentError: ", Enrichment: UnnamedEnrichment}, Discard: true,
		FixColumns: []Step{{Verb: Set, When: Always, Path: path("se_label"), From: new(path("se_action"))}},
		Examples: []Example{{
			Data: Value{map[string]any{}}, Discarded: true, ExpectColumns: map[string]Value{"se_label": {"a"}}, Entities: []ExampleEntity{{userKey, Value{map[string]any{}}}},
		}},
	}}
	if diff := cmp.Diff(expected, rules, cmp.AllowUnexported(Value{}), cmpopts.IgnoreTypes(Position{}), cmpopts.EquateEmpty()); diff != "" {
		t.Error(diff)
	}
	if actual := fmt.Sprint(rules[0].FormatName(), " ", rules[0].Fix[1].At, " ", rules[0].Fix[10].At); actual != "r.yaml:4 r.yaml:12:9 r.yaml:21:9" {
		t.Errorf("positions: %s", actual)
	}
}

// invalidRecipes lists each invalid recipe with its only message. The editor schema also rejects those with inShape set.
var invalidRecipes = []struct {
	text, expected string
	inShape        bool
}{
	{"# nothing\n", `a recipe starts with "rules:"`, true},
	{"- match: {}", `a recipe starts with "rules:"`, true},
	{"where: {app_id: web}", "has no rules", true},
	{"rule: []", `1:1: a recipe has no key "rule"; did you mean "rules"?`, true},
	{withRule(user) + "\n---\nrules: []", "4:6: a second YAML document", false},
	{"rules:\n\t- a", "not tabs", false},
	{withStep("cast: tags[*]"), "needs quotes", false},
	{withStep(`replace: a, pattern: "\d", with: x`), "single quotes", false},
	{withStep("set: a, value: *x"), "no anchor of this name", false},
	{withStep("set: a, value: !!binary aa"), "this tag is not supported", false},
	{withRule(user + ", as: event, as: entity"), `"as" is given twice, first on line 2`, false},
	{withRule("discard: true"), `needs "match"`, true},
	{withRule("match: {}, discard: true"), "match is empty", true},
	{withRule(`match: "iglu:a/b/jsonschema/1-0-0"`), "write {schema:", true},
	{withRule("match: {schema: com.acme/user}"), "com.acme/user", true},
	{withRule("match: {keyword: type}"), `match needs "schema"`, false},
	{withRule("match: {type: Validaton}, discard: true"), `no failure type starts with "Validaton"`, false},
	{withRule("match: {type: EnrichmentError}"), "cannot be run again", false},
	{withRule("match: {source: context}, discard: true"), `did you mean "contexts"?`, false},
	{withRule("match: {keyword: unionType}, discard: true"), `JSON Schema's, "type"`, true},
	{withRule("match: {keyword: maxlength}, discard: true"), `did you mean "maxLength"?`, true},
	{withRule("match: {source: unstruct}, discard: true"), "event cannot be discarded", false},
	{withRule(user + ", as: event, otherwise: discard"), "event cannot be discarded", false},
	{withRule(`match: {type: "EnrichmentError: pii"}, discard: true`), "PII enrichment", false},
	{withRule(user + `, to: "iglu:a/b/jsonschema/1-*-*"`), "1-*-*", true},
	{withRule(user + ", discard: true, fix: [{cast: a}]"), `"fix" is not allowed`, false},
	{withRule(user + ", discard: maybe"), "true or false", true},
	{withRule(user + ", unchecked: [patern]"), `did you mean "pattern"?`, true},
	{withRule(user + ", examples: [{data: {}}]"), `an example needs`, true},
	{withRule(user + ", examples: [{data: {}, expect: held}]"), `{held: KEYWORD}`, false},
	{withRule("match: {source: atomic_field}"), `needs "fix" or`, false},
	{withRule("match: {source: atomic_field, path: page_titel}, discard: true"), `did you mean "page_title"?`, false},
	{"where: {appid: web}\n" + withRule(user), `1:9: "appid" is not an atomic column; did you mean "app_id"?`, false},
	{"where: {app_id: []}\n" + withRule(user), "list is empty", true},
	{"where: {app_id: null}\n" + withRule(user), "takes a value", true},
	{withAtomicStep("set: event_id, value: a"), "cannot change event_id", false},
	{withAtomicStep("truncate: Event_Fingerprint"), "cannot change event_fingerprint", false},
	{withRule("match: {source: atomic_field}, discard: true, examples: [{data: {}, expect: discarded}]"), "one column or tracker parameter", false},
	{withAtomicStep("prune: page_url"), "does not apply", false},
	{withAtomicStep("set: vp, value: 1"), "tracker parameter", false},
	{withRule(user + ", fix: [prune]"), "a step is a map", true},
	{withStep("truncat: a"), `did you mean "truncate"?`, true},
	{withStep("cast:a"), "space after this colon", false},
	{withStep("cast: a, clamp: a"), "two steps", true},
	{withStep("cast: [a, b]"), "one path", true},
	{withStep("cast: a, rond: up"), `did you mean "round"?`, true},
	{withStep("cast: a, round: half"), "use one of nearest, down, up", true},
	{withStep("clamp: a, when: missing"), "does nothing", false},
	{withStep("rename: a"), `needs "to"`, true},
	{withStep("rename: a, to: a"), "to itself", false},
	{withStep(`rename: "a[*]", to: b`), "end in a name", false},
	{withStep(`rename: "a[*].x", to: "b[*].x"`), "same array item", false},
	{withStep(`set: x, from: "a[*].x"`), "same array item", false},
	{withStep("remove: $"), "whole payload", false},
	{withStep("set: a"), "exactly one", true},
	{withStep("set: a, value: 1, from: b"), "exactly one", true},
	{withStep("set: a, value: "), "value is empty", false},
	{withStep("map: a, values: {}"), "values is empty", true},
	{withStep("map: a, values: {b, c: d}"), "mapped to nothing", false},
	{withStep("replace: a, pattern: 'x*', with: y"), "empty string", false},
	{withStep("replace: a, pattern: '(x)', with: $1"), `written '\1'`, false},
	{withStep("truncate: a, length: -1"), "whole number", true},
	{withStep("scale: a"), `needs "factor"`, true},
	{withStep("scale: a, factor: 0"), "other than 0", true},
	{withStep("scale: a, factor: 1/3"), "such as 0.01", false},
	{withStep("scale: a, factor: 0.3333333333333333"), "at most 15 digits", false},
	{withStep("scale: a, factor: 1e99999999999"), "at most 15 digits", false},
	{withStep(`split: a, separator: ""`), "separator is empty", true},
	{withStep("cast: a, offset: Europe/Oslo"), `such as "+01:00"`, true},
	{withStep(`cast: a, offset: "+19:00"`), `such as "+01:00"`, false},
	{withStep("trim: a, if: b"), "if takes paths", true},
	{withStep("trim: a, if: {}"), "if takes paths", true},
	{withStep("trim: a, if: {b: []}"), "list is empty", true},
	{withStep("trim: a, if: {b: {c: 1}}"), "takes a value", true},
	{withStep("trim: a, if: {b: }"), "write null", false},
	{withStep(`trim: "a[*].x", if: {"b[*].x": 1}`), "same item", false},
	{withStep(`set: a, entity: "iglu:a/b/jsonschema/1-*-*", value: 1`), `needs "from"`, true},
	{withStep(`set: a, entity: "iglu:a/b/jsonschema/1-*-*", from: "b[*]"`), "cannot have [*]", false},
	{withAtomicStep("split: page_url"), "does not apply", false},
	{withAtomicStep("trim: page_url, if: {appid: a}"), `did you mean "app_id"?`, false},
	{withRule(user + ", fix_columns: [{set: collector_tstamp, from: etl_tstamp}]"), "cannot change collector_tstamp", false},
	{withRule(user + ", discard: true, pii: target"), `no "fix_columns"`, false},
	{withRule(user + ", examples: [{data: {}, expect: {}, entities: [{data: {}}]}]"), `needs "schema" and "data"`, true},
	{withRule("match: {schema: a/b/jsonschema/1-0-0}, discard: true"), `the rule needs "to"`, true},
	{withRule(`match: {schema: "a/b/jsonschema/1-*-*"}, to: "iglu:a/b/jsonschema/1-0-0"`), `must start with "iglu:"`, false},
	{withRule("match: {enrichment: weather}"), "cannot be run again", false},
	{withRule("match: {enrichment: weather, type: NotIglu}, discard: true"), "contradicts", false},
	{withRule(`match: {enrichment: "EnrichmentError: weather"}, discard: true`), "only the id", false},
	{withRule("match: {enrichment: pii}, discard: true"), "PII enrichment", false},
	{"where: {app_id: web}\n" + withRule(user+", where: {app_id: ios}"), "allows none", false},
	{withRule(user) + "\n- {" + user + ", where: {app_id: ios}}", "can never match", false},
}

func TestEachInvalidRecipeReportsOneProblem(t *testing.T) {
	for _, invalidRecipe := range invalidRecipes {
		_, err := Parse("r.yaml", []byte(invalidRecipe.text))
		problems, _ := errors.AsType[Problems](err)
		if len(problems) != 1 || !strings.Contains(err.Error(), invalidRecipe.expected) {
			t.Errorf("%s\n actual: %v\nwant: %s", invalidRecipe.text, err, invalidRecipe.expected)
		}
	}
}

func TestParseReturnsAllProblemsAndTheValidRules(t *testing.T) {
	rules, err := Parse("r.yaml", []byte(`rules:
  - match: {shema: x}
    fix:
      - cast: a
        when: never
  - `+user+`
  - match: {source: atomic_field}
    fix: [{truncate: page_titel}]
`))
	expected := `r.yaml:2:13: match has no key "shema"; did you mean "schema"?
r.yaml:5:15: when cannot be "never"; use one of always, missing, invalid
r.yaml:8:22: "page_titel" is not an atomic column; did you mean "page_title"?`
	if fmt.Sprint(err) != expected || len(rules) != 1 || rules[0].FormatName() != "r.yaml:6" {
		t.Errorf("actual %d rules and\n%v", len(rules), err)
	}
}

func TestLayoutDoesNotChangeTheHashedForm(t *testing.T) {
	hashed := func(text string) string {
		return string(requireValue(json.Marshal(requireValue(Parse(text[:9], []byte(text))))))
	}
	clean := string(readFullRecipe())
	for name, text := range map[string]string{
		"CRLF": strings.ReplaceAll(clean, "\n", "\r\n"), "markers": "%YAML 1.2\n---\n" + clean + "...\n",
		"blank lines": "\n\n" + strings.ReplaceAll(clean, "\n  - ", "\n\n  - "), "quotes": strings.ReplaceAll(clean, "mobile", `"mobile"`),
	} {
		if hashed(text) != hashed(clean) {
			t.Errorf("%s changed the rules", name)
		}
	}
	if hashed(withStep("set: a, value: 7")) == hashed(withStep(`set: a, value: "7"`)) {
		t.Error(`7 and "7" hash alike`)
	}
}

func TestEveryOptionChangesTheHashedForm(t *testing.T) {
	const entity, to = `entity: "iglu:a/b/jsonschema/1-`, `}, to: "iglu:com.acme/user/jsonschema/1-0-0"`
	recipesByForm := map[string]string{}
	for _, text := range []string{
		withStep("lower: a"), withStep("upper: a"), withStep("trim: a"), withStep("trim: a, if: {b: 1}"), withStep("trim: a, if: {b: 2}"), withStep("trim: a, if: {c: 1}"),
		withStep("split: a"), withStep("split: a, separator: ;"), withStep("scale: a, factor: 2"), withStep("scale: a, factor: -2"),
		withStep("cast: a"), withStep("cast: a, offset: Z"), withStep(`cast: a, offset: "+01:00"`),
		withStep("set: a, from: b"), withStep("set: a, from: b, " + entity + `0-0"`), withStep("set: a, from: c, " + entity + `0-0"`), withStep("set: a, from: b, " + entity + `*-*"`),
		withRule(user), withRule(user + ", where: {app_id: a}"), withRule(user + ", where: {sql: a}"), withRule(user + ", fix_columns: [{trim: app_id}]"), withStep("trim: app_id"),
		withRule(`match: {type: "EnrichmentError: "}, discard: true`), withRule("match: {enrichment: unnamed}, discard: true"), withRule("match: {enrichment: a}, discard: true"),
		withRule(`match: {schema: "iglu:com.acme/user/jsonschema/1-0-0"` + to), withRule("match: {schema: a" + to), withRule("match: {schema: b" + to),
	} {
		form := string(requireValue(json.Marshal(requireValue(Parse("r.yaml", []byte(text))))))
		if other, found := recipesByForm[form]; found {
			t.Errorf("these hash alike:\n%s\n%s", other, text)
		}
		recipesByForm[form] = text
	}
}

func FuzzParse(f *testing.F) {
	f.Add(readFullRecipe())
	for _, invalidRecipe := range invalidRecipes {
		f.Add([]byte(invalidRecipe.text))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		rules, err := Parse("r.yaml", text)
		if _, isProblems := errors.AsType[Problems](err); !isProblems && (err != nil || len(rules) == 0) {
			t.Fatalf("%d rules, and %v", len(rules), err)
		}
		if _, err := json.Marshal(rules); err != nil {
			t.Fatal(err)
		}
	})
}
