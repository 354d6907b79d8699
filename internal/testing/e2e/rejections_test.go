//go:build cgo

package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/snowmend/snowmend/generate/recipe"
	"github.com/snowmend/snowmend/internal/simulate"
	"github.com/snowmend/snowmend/internal/testing/engine/engines"
	"github.com/snowmend/snowmend/schema"
)

// TestRejectedRules plans rules against the pii case's tables and PII rules, in every dialect. It needs no engine.
func TestRejectedRules(t *testing.T) {
	const (
		user          = `match: {schema: "iglu:com.acme/user/jsonschema/1-0-0", source: contexts}`
		lookup        = `"iglu:com.acme/lookup/jsonschema/1-0-0"`
		nonconforming = `match: {schema: "iglu:com.acme/odd/jsonschema/1-0-0"}, as: entity`
		wrapper       = `"iglu:com.snowplowanalytics.snowplow/contexts/jsonschema/1-0-1"`
		anyUser       = `match: {schema: "iglu:com.acme/user/jsonschema/1-0-0"}`
		leak          = "pii: target"
	)
	addSchema := func(property string) func(*scenario) {
		return func(s *scenario) {
			document := `{"type": "object", "properties": {"a": ` + property + `}}`
			s.schemas = append(s.schemas, requireValue(simulate.ParseSchema(expandURI("odd/1-0-0"), []byte(document))))
			s.columnsFor = []schemaUsage{{expandURI("odd/1-0-0"), true}}
		}
	}
	path := func(jsonPath string) func(*scenario) { return func(s *scenario) { s.pii.Rules[0].JSONPath = jsonPath } }
	for _, test := range []struct {
		rule     string
		change   func(*scenario)
		expected string // substring of the error; empty if the rule is allowed
	}{
		{user + `, fix: [{rename: email, to: name}]`, nil, leak},
		{user + `, fix: [{set: name, from: email}]`, nil, leak},
		{user + `, fix: [{rename: email, to: spare}, {rename: spare, to: name}]`, nil, leak},
		{user + `, fix: [{rename: "contacts[*].phone", to: "contacts[*].kind"}]`, nil, leak},
		{user + `, fix: [{set: extra.copy, from: contacts}]`, nil, leak},
		{user + `, fix: [{set: extra.copy, from: $}]`, nil, leak},
		{user + `, fix: [{rename: extra, to: extra.inner}]`, nil, leak},
		{user + `, fix: [{set: name, column: user_id}]`, nil, leak},
		{user + `, fix: [{sql: $, expr: value}]`, nil, leak},
		{user + `, fix: [{sql: contacts, expr: value}]`, nil, leak},
		{user + `, fix: [{sql: email, expr: value}]`, nil, ""},
		{user + `, to: ` + lookup, func(s *scenario) { // a later version may supersede the tracked one
			s.pii.Rules = s.pii.Rules[:2]
			for i := range s.pii.Rules {
				s.pii.Rules[i].Schema.Version = schema.Version{Model: 1, Addition: 1}
			}
		}, leak},
		{user + `, to: ` + lookup, nil, leak},
		{user + `, to: ` + lookup + `, pii: target`, nil, ""},
		{user + `, fix: [{rename: "contacts[*].phone", to: "contacts[*].fax"}]`, nil, ""},
		{user, func(s *scenario) {
			s.pii.Hash, s.columnsFor, s.events = "MD2", []schemaUsage{{expandURI("user/1-0-0"), true}}, nil
		}, "MD2"},
		{`match: {schema: ` + wrapper + `}, as: event`, func(s *scenario) { s.addColumns = true }, "is a wrapper"},
		{`match: {schema: "iglu:com.snowplowanalytics.snowplow/unstruct_event/jsonschema/*-*-*"}, to: ` + lookup, nil, "is a wrapper"},
		{user + `, to: ` + wrapper, nil, "is a wrapper"},
		{`match: {schema: "com.snowplowanalytics.snowplow/contexts/jsonschema/1-0-1"}, to: ` + lookup, nil, "is a wrapper"},
		{`match: {schema: "com.acme/User/jsonschema/1.0", source: contexts}, to: ` + lookup, nil, leak},
		{user + `, fix: [{remove: email, if: {age: 1}}, {rename: email, to: name}]`, nil, leak},
		{user + `, fix: [{cast: extra}]`, path("$.extra"), leak},
		{user + `, fix: [{cast: extra}]`, nil, ""},
		{user + `, fix: [{set: name, entity: ` + lookup + `, from: email}]`, nil, leak},
		{user + `, fix: [{set: extra, entity: ` + lookup + `, from: $}]`, nil, leak},
		{user + `, fix: [{set: email, entity: ` + lookup + `, from: email}]`, nil, ""},
		{user + `, fix: [{set: email, entity: ` + lookup + `, from: mail}]`, nil, "does not declare the property mail"},
		{user + `, fix: [{set: email, entity: "iglu:com.acme/none/jsonschema/1-*-*", from: email}]`, nil, "no schema"},
		{user + `, fix_columns: [{set: app_id, from: user_id}]`, nil, leak},
		{user + `, fix_columns: [{set: app_id, column: user_id}]`, nil, leak},
		{user + `, fix_columns: [{set: app_id, entity: ` + lookup + `, from: email}]`, nil, leak},
		{user + `, fix_columns: [{set: app_id, from: user_id}], pii: target`, nil, ""},
		{user + `, fix_columns: [{upper: user_id}]`, nil, "would edit a digest"},
		{user + `, fix_columns: [{set: platform, value: toaster}]`, nil, "can never be valid"},
		{user + `, fix: [{split: name}]`, nil, "does not allow an array"},
		{user + `, fix: [{cast: name, offset: Z}]`, nil, "offset needs"},
		{user + `, fix: [{trim: name, if: {emial: a}}]`, nil, `did you mean "email"`},
		{anyUser + `, as: event`, nil, `remove "as"`},
		{anyUser, nil, ""}, // as that error advises
		{user + `, fix: [{remove: name}]`, path("$..['owner','name']"), leak},
		{user, path("$..token"), "list the exact paths"},
		{user, func(s *scenario) {
			s.columnsFor, s.events = []schemaUsage{{expandURI("user/1-0-0"), true}}, nil
			path("$.contacts[?(@.kind)].phone")(s)
		}, "?("},
		{user, func(s *scenario) { s.goodOverrides.Lacks = []string{"contexts_com_acme_user_1"} }, "--add-columns"},
		{user + `, fix: [{set: age, value: old}]`, nil, "can never be valid"},
		{user + `, fix: [{set: nosuch, value: 1}, {truncate: name}]`, nil, "has no maxLength"}, // all errors are reported together
		{user + `, fix: [{rename: mail, to: emial}]`, nil, `did you mean "email"`},
		{nonconforming, addSchema(`{"type": "string", "pattern": "^(?!no)"}`), "unchecked: [pattern]"},
		{nonconforming + `, unchecked: [pattern]`, addSchema(`{"type": "string", "pattern": "^(?!no)"}`), ""},
		{nonconforming, addSchema(`{"$ref": "#"}`), "recursive"},
	} {
		for _, target := range append(targets, engines.Trino) {
			s := readCase(t, filepath.Join(casesDirectory, "pii"), target.Name)
			s.rules = requireValue(recipe.Parse("recipe.yaml", []byte("rules: [{"+test.rule+"}]")))
			if test.change != nil {
				test.change(s)
			}
			if _, err := s.renderInsert(t, target); (err == nil) != (test.expected == "") || err != nil && !strings.Contains(err.Error(), test.expected) {
				t.Errorf("%s on %s: actual %v, expected %q", test.rule, target.Name, err, test.expected)
			}
		}
	}
}
