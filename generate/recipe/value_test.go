package recipe

import (
	"encoding/json"
	"testing"

	"github.com/snowmend/snowmend/schema"
)

func TestScalarsResolveToTheSchemaType(t *testing.T) {
	const text, integer, stringOrInteger = `{"type":"string"}`, `{"type":"integer"}`, `{"type":["string","integer"]}`
	for _, c := range []struct{ written, schema, expected string }{
		{"0x0", text, `"0x0"`}, {"007", text, `"007"`}, {"1.10", text, `"1.10"`}, {"true", text, `"true"`},
		{"null", text, `null`}, {`"null"`, text, `"null"`}, {"2026-01-02", text, `"2026-01-02"`}, {".inf", `{}`, `".inf"`},
		{"007", integer, `7`}, {"0x10", integer, `16`}, {"+0", integer, `0`}, {`"7"`, integer, `"7"`}, {"1.5", integer, `1.5`},
		{"1_000", integer, `"1_000"`}, {"0xZ", integer, `"0xZ"`}, {"e5", integer, `"e5"`}, {"!!str 7", integer, `"7"`},
		{"7", stringOrInteger, `7`}, {"007", stringOrInteger, `"007"`}, {"1.5", stringOrInteger, `"1.5"`},
		{"-.5", `{"type":"number"}`, `-0.5`}, {"12345678901234567890.10", `{"type":"number"}`, `12345678901234567890.10`},
		{"no", `{"type":"boolean"}`, `false`}, {"NO", `{}`, `"NO"`}, {"True", `{}`, `true`}, {"007", `{}`, `"007"`}, {"1e3", `{}`, `1e3`},
		{"1", `{"enum":["1","2"]}`, `"1"`}, {"1", `{"oneOf":[{"type":"null"},` + text + `]}`, `"1"`},
		{"{a: [1], b: 1}", `{"properties":{"a":{"items":{"$ref":"#/definitions/s"}}},"definitions":{"s":` + text + `}}`, `{"a":["1"],"b":1}`},
		{"{x1: 1, y: 01}", `{"patternProperties":{"^x":` + text + `},"additionalProperties":` + integer + `}`, `{"x1":"1","y":1}`},
	} {
		rules, err := Parse("r.yaml", []byte(withStep("set: a, value: "+c.written)))
		if err != nil {
			t.Errorf("%s: %v", c.written, err)
			continue
		}
		actual := requireValue(json.Marshal(rules[0].Fix[0].Value.ResolveFor(requireValue(schema.ParseNode([]byte(c.schema))))))
		if string(actual) != c.expected {
			t.Errorf("%s for %s: actual %s, expected %s", c.written, c.schema, actual, c.expected)
		}
	}
}
