package pseudonym

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/snowmend/snowmend/generate/diagnostic"
	"github.com/snowmend/snowmend/generate/pii"
	"github.com/snowmend/snowmend/generate/recipe"
	"github.com/snowmend/snowmend/generate/route"
	"github.com/snowmend/snowmend/internal/simulate"
	"github.com/snowmend/snowmend/schema"
	"github.com/snowmend/snowmend/schema/table"
)

// In each case, every "secret" has to be masked and every "public" shown.
func TestMaskPayloads(t *testing.T) {
	const (
		userURI, otherURI = "iglu:com.acme/user/jsonschema/1-0-0", "iglu:com.acme/other/jsonschema/1-0-0"
		user, other       = `match: {schema: "` + userURI + `"}`, `match: {schema: "` + otherURI + `"}`
		envelope          = `{"schema": "` + userURI + `", "data": {"email": "secret"}}`
	)
	config := &pii.Config{Columns: []string{"user_id", "domain_sessionid"}}
	var schemas []*schema.Schema
	for _, uri := range []string{userURI, otherURI} {
		parsed, err := simulate.ParseSchema(uri, []byte(`{"type": "object", "properties": {"public key": {}}}`))
		if err != nil {
			t.Fatal(err)
		}
		schemas = append(schemas, parsed)
	}
	for _, path := range []string{"$.email", "$.contacts[*].phone", "$.list[1]", "$.address"} {
		config.Rules = append(config.Rules, pii.Rule{Field: "contexts", Schema: schemas[0].Key.ToCriterion(), JSONPath: path})
	}
	for name, testCase := range map[string]struct{ rule, tracked, repaired string }{
		"rename":          {user + `, fix: [{rename: a, to: b}, {rename: b, to: email}]`, `{"a": "secret", "n": "public"}`, `{"email": "secret"}`},
		"rename a parent": {user + `, fix: [{rename: people, to: contacts}]`, `{"people": [{"phone": "secret", "kind": "public"}]}`, `{}`},
		"set from":        {user + `, fix: [{set: copy, from: a}, {set: email, from: a}]`, `{"a": "secret"}`, `{"a": "secret", "copy": "secret"}`},
		"set the root":    {user + `, fix: [{set: $, from: inner}]`, `{"inner": {"email": "secret", "n": "public"}}`, `{"email": "secret"}`},
		"set a column":    {user + `, fix: [{set: owner, column: user_id}], pii: target`, `{}`, `{"owner": "secret"}`},
		"set an entity's": {other + `, fix: [{set: a, entity: "` + userURI + `", from: email}, {rename: a, to: b}], pii: target`, `{"n": "public"}`, `{"b": "secret"}`},
		"malformed URI":   {`match: {schema: com.acme/user/1.0}, to: "` + otherURI + `", pii: target`, `{"email": "secret", "n": "public"}`, `{"email": "secret"}`},
		"move a member":   {user + `, fix: [{rename: address.city, to: city}]`, `{"address": {"city": "secret"}}`, `{"city": "secret"}`},
		"remove":          {user + `, fix: [{remove: contacts}]`, `{"contacts": [{"phone": "secret"}], "list": ["secret"]}`, `{}`},
		"to covered":      {other + `, to: "` + userURI + `"`, `{"email": "secret", "n": "public"}`, `{}`},
		"to uncovered":    {user + `, to: "` + otherURI + `", pii: target, fix: [{rename: email, to: name}]`, `{"email": "secret"}`, `{"name": "secret"}`},
		"sql":             {user + `, pii: target, fix: [{sql: $, expr: value}]`, `{"x": "secret"}`, `{"y": "secret"}`},
		"JSON as text":    {user, `"{\"email\": \"secret\"}"`, `[{"email": "secret"}]`},
		"otherwise":       {user + `, otherwise: discard`, `{"email": "secret", "n": "public"}`, `null`},
		"discard":         {`match: {type: NotJSON}, discard: true`, `{"contexts": "{\"email\": \"secret"}`, `null`},
		"envelope":        {other, `{"items": [` + envelope + `], "n": "public"}`, envelope},
		"atomic":          {`match: {source: atomic_field}, fix: [{truncate: page_title}]`, `{"sid": "secret", "user_id": "secret", "cx": "secret", "page_title": "public"}`, `{}`},
		"keys":            {other, `{"secret@example.com": "public", "a secret": "public", "public key": 1, "public_id": 1}`, `{"n": {"a secret": 1}}`},
	} {
		rules, err := recipe.Parse("recipe.yaml", []byte("rules: [{"+testCase.rule+"}]"))
		if err != nil {
			t.Fatal(name, err)
		}
		routes := route.BuildRoutes(rules, schema.NewSet(schemas...), &table.Table{}, &diagnostic.Collector{})
		var payloads [2]any
		if err := json.Unmarshal([]byte("["+testCase.tracked+","+testCase.repaired+"]"), &payloads); err != nil {
			t.Fatal(name, err)
		}
		payloads[0], payloads[1] = MaskPayloads(config, routes[len(routes)-1], payloads[0], payloads[1])
		actual := string(simulate.EncodeJSON(payloads))
		if strings.Contains(actual, "secret") || strings.Count(actual, "public") != strings.Count(testCase.tracked+testCase.repaired, "public") {
			t.Errorf("%s: masked as %s", name, actual)
		}
	}
}
