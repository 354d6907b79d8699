//go:build cgo

package e2e

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/snowmend/snowmend/internal/simulate"
	"github.com/snowmend/snowmend/internal/testing/engine/engines"
	"github.com/snowmend/snowmend/schema/validate"
)

// boundaryStrings are texts at the edges of the formats and patterns, where engines' regular expressions and date parsers differ.
var boundaryStrings = []string{
	"", " ", "\n", "abc", "abc\n", "abc\r\n", "\nabc", "ABC", "abc123", "é", "😀", "😀😀", "a b", "a\u00a0b", "a\u2028b", "١٢٣", "123", "1.5",
	"2024-02-29", "2023-02-29", "2024-13-01", "2024-1-1", "0001-01-01", "9999-12-31", "1582-10-10", "2024-02-29\n", "10:20:30", "25:61:61.5", "10:20:30Z",
	"2024-02-29T10:20:30Z", "2024-02-29t10:20:30z", "2024-02-29T10:20:30", "2024-02-29T24:00:00Z", "2016-12-31T23:59:60Z", "2024-02-29 10:20:30Z",
	"2024-02-29T10:20:30.1+05:45", "2024-02-29T10:20:30+14:00", "2024-02-29T10:20:30+19:00", "2024-02-29T10:20:30+0100", "2024-02-30T10:20:30Z",
	"0a8e2f3c-5b1d-4c7e-9f60-1a2b3c4d5e6f", "0A8E2F3C-5B1D-4C7E-9F60-1A2B3C4D5E6F", "0a8e2f3c5b1d4c7e9f601a2b3c4d5e6f",
	"ann@example.com", "Ann@EXAMPLE.COM", "ann@example.nosuchtld", "a@b", "Ann <ann@example.com>", `"a b"@example.com`, "ann@[192.0.2.7]", "zoë@example.com",
	"https://example.com/a?b=c#d", "https://example.com/a b", "https://example.com/é", "//example.com", "mailto:ann@example.com", "https://example.com/{a}",
	"192.0.2.7", "192.0.2.256", "192.000.2.7", "::ffff:192.0.2.7", "2001:db8::7", "2001:db8::7::8", "::", "shop.example.com", "-shop.example.com", "shop_1",
	"P1DT2H", "P", "#336699", "rgb(1, 2, 3)", "red", "+44 20 7946 0000", "color: red",
}

// TestFormatsAndPatterns compares each engine's result for boundaryStrings with the validator's.
func TestFormatsAndPatterns(t *testing.T) {
	keywords := map[string][]string{
		"format":  {"date", "date-time", "time", "uuid", "email", "uri", "ipv4", "ipv6", "hostname", "duration", "color", "phone", "style", "alpha", "regex"},
		"pattern": {`^abc$`, `^.$`, `^a.b$`, `^\d+$`, `^\w+$`, `a\sb`, `^[^a-z]*$`, `(?i)^abc`, `^$|^\p{L}$`, `^.{2}$`},
	}
	engines.RunOnEach(t, func(t *testing.T, target *engines.Target) {
		properties := map[string]any{}
		for keyword, values := range keywords {
			for i, value := range values {
				properties[fmt.Sprint(keyword, i)] = map[string]any{"type": "string", keyword: value}
			}
		}
		parse := func(properties map[string]any) schemaCase {
			document := simulate.EncodeJSON(map[string]any{"type": "object", "properties": properties})
			return schemaCase{name: "texts", schema: requireValue(simulate.ParseSchema(expandURI("texts/1-0-0"), document)), entity: true}
		}
		for name, property := range properties {
			if err := findPlanError(t, target, parse(map[string]any{name: property})); err != nil {
				t.Logf("rejected %v: %v", property, err)
				delete(properties, name)
			}
		}
		if len(properties) < 20 {
			t.Error("too many formats and patterns were rejected")
		}
		testCase := parse(properties)
		for _, text := range boundaryStrings {
			// One event has text in every property that accepts it; each property that rejects it gets its own event.
			valid := map[string]any{}
			for _, name := range slices.Sorted(maps.Keys(properties)) {
				data := map[string]any{name: text}
				if len(validate.FindViolations(testCase.schema, data)) == 0 {
					valid[name] = text
				} else {
					testCase.samples = append(testCase.samples, sample{name: fmt.Sprint(properties[name]), sent: data, expected: data})
				}
			}
			testCase.samples = append(testCase.samples, sample{sent: valid, expected: valid, valid: true})
		}
		for samples := range slices.Chunk(testCase.samples, getMaxEventCount(target)) {
			testCase.samples = samples
			runSchemaCases(t, target, []schemaCase{testCase}, 1)
		}
	})
}
