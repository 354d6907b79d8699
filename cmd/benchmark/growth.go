//go:build cgo && unix

package main

import (
	"fmt"
	"strings"
)

// growth is a workload of one schema that grows along one dimension, to show that cost is linear in it.
type growth struct {
	// Properties is the schema's "properties", as JSON.
	Properties string
	// Payload is a failure's data, as SQL over the row's number i.
	Payload string
	// Steps and PIIPaths are the rule's steps, as YAML, and the paths that the PII rules cover.
	Steps, PIIPaths []string
	// RuleKey is one more key of the rule, as YAML.
	RuleKey string
}

// buildFlatGrowth has count properties of one JSON type, each sent as the text of a number.
func buildFlatGrowth(count int, jsonType string) *growth {
	var properties, members []string
	for n := range count {
		properties = append(properties, fmt.Sprintf(`"p%d": {"type": %q}`, n, jsonType))
		members = append(members, fmt.Sprintf("'p%d', (i + %[1]d)::VARCHAR", n))
	}
	return &growth{Properties: "{" + strings.Join(properties, ", ") + "}", Payload: "json_object(" + strings.Join(members, ", ") + ")"}
}

func buildCastGrowth(stepCount int) *growth {
	g := buildFlatGrowth(stepCount, "integer")
	for n := range stepCount {
		g.Steps = append(g.Steps, fmt.Sprintf("{cast: p%d}", n))
	}
	return g
}

func buildPIIGrowth(ruleCount int) *growth {
	g := buildFlatGrowth(ruleCount, "string")
	for n := range ruleCount {
		g.PIIPaths = append(g.PIIPaths, fmt.Sprintf("$.p%d", n))
	}
	return g
}

func buildMapGrowth(valueCount int) *growth {
	var pairs []string
	for n := range valueCount {
		pairs = append(pairs, fmt.Sprintf("old%d: new%[1]d", n))
	}
	return &growth{
		Properties: `{"kind": {"type": "string"}}`, Payload: fmt.Sprintf("json_object('kind', 'old' || i %% %d)", valueCount),
		Steps: []string{"{map: kind, values: {" + strings.Join(pairs, ", ") + "}}"},
	}
}

// buildDepthGrowth nests arrays of objects.
func buildDepthGrowth(depth int) *growth {
	const scalars, values = `"id": {"type": "integer"}, "displayName": {"type": "string", "maxLength": 64}`, "'id', i, 'displayName', 'name ' || i"
	g := &growth{Properties: "{" + scalars + "}", Payload: "json_object(" + values + ")"}
	for range depth {
		g.Properties = fmt.Sprintf(`{%s, "children": {"type": "array", "items": {"type": "object", "additionalProperties": false, "properties": %s}}}`, scalars, g.Properties)
		g.Payload = fmt.Sprintf("json_object(%s, 'children', [%s])", values, g.Payload)
	}
	return g
}
