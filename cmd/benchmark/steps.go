//go:build cgo && unix

package main

import (
	"fmt"
	"strings"
)

// stepProperties is a payload's properties: the schema of each, and a valid value as SQL over the row's number i.
var stepProperties = []struct{ name, schema, value string }{
	{"id", `{"type": "integer"}`, "i"},
	{"label", `{"type": "string"}`, "'label ' || hash(i) % 300"},
	{"currency", `{"enum": ["EUR", "USD"]}`, "['EUR', 'USD'][1 + i % 2]"},
	{"total", `{"type": "number", "maximum": 1000}`, "hash(i) % 50000 / 100"},
	{"isNew", `{"type": "boolean"}`, "i % 2 = 0"},
	{"placedAt", `{"type": "string", "format": "date-time"}`, "strftime(make_timestamp(i * 1000000), '%Y-%m-%dT%H:%M:%SZ')"},
	{"tags", `{"type": "array", "items": {"type": "string"}}`, "['red', 'tag ' || hash(i) % 99, 'new']"},
	{"address", `{"type": "object", "properties": {"city": {"type": "string"}, "zip": {"type": "integer"}}}`, "json_object('city', 'City ' || hash(i) % 900, 'zip', i)"},
}

// newStepScenario has 200,000 failures of one schema, in each of which property is sent as value. ruleKey is the rest of the rule.
func newStepScenario(name, property, value, ruleKey string) scenario {
	var schemas, members []string
	for _, p := range stepProperties {
		if p.name == property {
			p.value = value
		}
		schemas, members = append(schemas, fmt.Sprintf("%q: %s", p.name, p.schema)), append(members, fmt.Sprintf("'%s', %s", p.name, p.value))
	}
	g := &growth{Properties: "{" + strings.Join(schemas, ", ") + "}", Payload: "json_object(" + strings.Join(members, ", ") + ")", RuleKey: ruleKey}
	if property == "$" {
		g.Payload = fmt.Sprintf(value, g.Payload)
	}
	return scenario{"step-" + name, workload{schemas: 1, growth: g}, []string{"apply"}}
}

// stepScenarios time one step each. None should take twice as long as step-none, which only validates.
var stepScenarios = []scenario{
	newStepScenario("none", "", "", ""),
	newStepScenario("where", "", "", "where: {app_id: shop}"),
	newStepScenario("if", "label", "'n/a'", "fix: {set: label, value: none, if: {currency: [EUR, USD]}}"),
	newStepScenario("lower", "label", "'LABEL ' || hash(i) % 300", "fix: {lower: label}"),
	newStepScenario("upper", "currency", "['eur', 'usd'][1 + i % 2]", "fix: {upper: currency}"),
	newStepScenario("trim", "label", "' label ' || hash(i) % 300 || ' '", "fix: {trim: label}"),
	newStepScenario("split", "tags", "'red, tag ' || hash(i) % 99 || ', new'", "fix: {split: tags}"),
	newStepScenario("scale", "total", "hash(i) % 50000", "fix: {scale: total, factor: 0.01}"),
	newStepScenario("flag", "isNew", "i % 2", "fix: {cast: isNew}"),
	newStepScenario("offset", "placedAt", "strftime(make_timestamp(i * 1000000), '%Y-%m-%d %H:%M:%S')", `fix: {cast: placedAt, offset: "+01:00"}`),
	newStepScenario("json", "address", "json_object('city', 'City ' || hash(i) % 900, 'zip', i)::VARCHAR", "fix: {cast: address}"),
	newStepScenario("json-root", "$", "to_json(%s::VARCHAR)", "fix: {cast: $}"),
	newStepScenario("indexed", "tags", "json_object('0', 'red', '1', 'tag ' || hash(i) % 99, '2', 'new')", "fix: {cast: tags}"),
	newStepScenario("entity", "label", "NULL", `fix: {set: label, entity: "iglu:com.example/sibling0/jsonschema/1-*-*", from: label}`),
	newStepScenario("columns", "", "", "fix_columns: [{set: tr_currency, value: EUR, when: missing}, {upper: page_title}]"),
}
