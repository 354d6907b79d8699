// Package fake generates random schemas, payloads and mutations for tests.
package fake

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math/big"
	"regexp/syntax"
	"slices"
	"strings"

	"github.com/snowmend/snowmend/internal/simulate"

	"github.com/snowmend/snowmend/schema"
	"github.com/snowmend/snowmend/schema/validate"
)

// Faker generates payloads, mutations and schemas deterministically from a seed.
type Faker struct{ simulate.Faker }

// New returns a Faker with the given seed.
func New(seed uint64) Faker { return Faker{simulate.NewFaker(seed)} }

// GeneratePayload makes data that is valid for a schema, or reports that it found none.
// Early tries fill most optional properties, and later ones fewer.
func (f Faker) GeneratePayload(s *schema.Schema) (any, bool) {
	const maxAttempts = 60
	for attempt := range maxAttempts {
		data := f.generateValue(s.Root, 0.9*float64(maxAttempts-attempt)/maxAttempts, 0)
		if data != nil && len(validate.FindViolations(s, data)) == 0 {
			return data, true
		}
	}
	return nil, false
}

const maxDepth = 8 // schemas can be recursive

func (f Faker) generateValue(node *schema.Node, fillProbability float64, depth int) any {
	if node == nil {
		node = &schema.Node{}
	}
	if depth > maxDepth {
		return nil
	}
	node = f.flattenNode(node)
	if len(node.Enum) > 0 {
		return simulate.CloneJSON(simulate.PickOne(f, node.Enum...))
	}
	switch f.pickType(node) {
	case schema.TypeBoolean:
		return f.IntN(2) == 0
	case schema.TypeInteger:
		return f.generateNumber(node, "1")
	case schema.TypeNumber:
		return f.generateNumber(node, "0.125")
	case schema.TypeString:
		return f.generateString(node)
	case schema.TypeArray:
		items := make([]any, f.generateLength(node.MinItems, node.MaxItems, 3))
		for i := range items {
			item := node.Items
			if len(node.Tuple) > 0 {
				item = node.Tuple[min(i, len(node.Tuple)-1)]
			}
			items[i] = f.generateValue(item, fillProbability, depth+1)
		}
		return items
	case schema.TypeObject:
		return f.generateObject(node, fillProbability, depth)
	}
	return nil
}

// flattenNode approximately merges $ref, allOf and one alternative into node; GeneratePayload validates the result.
func (f Faker) flattenNode(node *schema.Node) *schema.Node {
	parts := slices.Clone(node.AllOf)
	if node.Ref != nil {
		parts = append(parts, node.Ref)
	}
	if alternatives := slices.Concat(node.OneOf, node.AnyOf); len(alternatives) > 0 {
		parts = append(parts, simulate.PickOne(f, alternatives...))
	}
	for _, part := range parts {
		merged := *f.flattenNode(part)
		if merged.Types == 0 {
			merged, part = *node, new(merged)
		} else {
			part = node
		}
		merged.Properties = slices.Concat(merged.Properties, part.Properties)
		merged.Required = slices.Concat(merged.Required, part.Required)
		merged.Format = cmp.Or(merged.Format, part.Format)
		node = &merged
	}
	return node
}

func (f Faker) pickType(node *schema.Node) schema.JSONTypes {
	if node.Types == 0 && len(node.Properties) > 0 {
		return schema.TypeObject
	}
	var options []schema.JSONTypes
	for option := schema.TypeBoolean; option <= schema.TypeObject; option <<= 1 {
		if node.Types == 0 || node.Types&option != 0 {
			options = append(options, option)
		}
	}
	if len(options) == 0 || node.Types&schema.TypeNull != 0 && f.IntN(6) == 0 {
		return schema.TypeNull
	}
	return simulate.PickOne(f, options...)
}

func (f Faker) generateObject(node *schema.Node, fillProbability float64, depth int) any {
	members := map[string]any{}
	for _, property := range node.Properties {
		if slices.Contains(node.Required, property.Name) || f.Float64() < fillProbability {
			members[property.Name] = f.generateValue(property.Schema, fillProbability, depth+1)
		}
	}
	for _, name := range node.Required {
		if _, ok := members[name]; !ok {
			members[name] = f.generateValue(node.AdditionalProperties, fillProbability, depth+1)
		}
	}
	for _, property := range node.PatternProperties {
		if f.Float64() < fillProbability {
			members[f.generatePatternMatch(property.Name)] = f.generateValue(property.Schema, fillProbability, depth+1)
		}
	}
	if !node.Closed && f.Float64() < fillProbability/2 {
		members["undeclaredKey"] = f.generateValue(node.AdditionalProperties, fillProbability/2, depth+1)
	}
	return members
}

// generateLength returns a length between minimum and maximum, at most spread above minimum.
func (f Faker) generateLength(minimum, maximum *int, spread int) int {
	low := 0
	if minimum != nil {
		low = *minimum
	}
	if maximum != nil {
		spread = max(0, min(spread, *maximum-low))
	}
	return low + f.IntN(spread+1)
}

// generateNumber picks a multiple of the step, often one at a bound.
func (f Faker) generateNumber(node *schema.Node, step json.Number) json.Number {
	if node.MultipleOf != "" {
		step = node.MultipleOf
	}
	unit, _ := new(big.Rat).SetString(string(step))
	value := new(big.Rat).Mul(unit, big.NewRat(int64(f.IntN(2000)-200), 1))
	for _, bound := range []struct {
		limit     json.Number
		exclusive bool
		inward    int64
	}{{node.Minimum, node.ExclusiveMinimum, 1}, {node.Maximum, node.ExclusiveMaximum, -1}} {
		limit, ok := new(big.Rat).SetString(string(bound.limit))
		// A bound of over 15 digits loses precision as a double, so it is not sampled.
		if ok && (int64(limit.Cmp(value)) != -bound.inward || f.IntN(8) == 0 && limit.Num().BitLen() < 48) {
			value = limit
			if bound.exclusive {
				value.Add(value, new(big.Rat).Mul(unit, big.NewRat(bound.inward, 1)))
			}
		}
	}
	digits, _ := value.FloatPrec()
	return json.Number(value.FloatString(digits))
}

func (f Faker) generateString(node *schema.Node) string {
	if node.Pattern != nil {
		return f.generatePatternMatch(*node.Pattern)
	}
	day := fmt.Sprintf("20%02d-%02d-%02d", f.IntN(40), 1+f.IntN(12), 1+f.IntN(28))
	switch node.Format {
	case "date":
		return day
	case "date-time":
		return day + simulate.PickOne(f, "T10:20:30Z", "T23:59:59.999Z", "T00:30:00.123456+03:00", "T22:00:00-05:30")
	case "uuid":
		return f.GenerateUUID()
	}
	if sample, ok := map[string]string{
		"time": "10:20:30", "email": "ann@example.com", "uri": "https://example.com/a?b=c#d", "hostname": "shop.example.com",
		"ipv4": "192.0.2.7", "ip-address": "192.0.2.7", "ipv6": "2001:db8::7", "duration": "P1DT2H", "color": "#336699",
		"alpha": "abc", "alphanumeric": "abc123", "phone": "+44 20 7946 0000", "utc-millisec": "1700000000000", "style": "color: red",
	}[node.Format]; ok {
		return sample
	}
	letters := make([]rune, f.generateLength(node.MinLength, node.MaxLength, 12))
	for i := range letters {
		letters[i] = simulate.PickOne(f, []rune("abcdefgXYZ0123456789 _-'\"\\\n$%{}é日😀")...)
	}
	return string(letters)
}

// generatePatternMatch makes a string for a pattern, or an empty one if Go cannot read it.
func (f Faker) generatePatternMatch(pattern string) string {
	var text strings.Builder
	if parsed, err := syntax.Parse(pattern, syntax.Perl); err == nil {
		f.writePatternMatch(parsed, &text)
	}
	return text.String()
}

func (f Faker) writePatternMatch(re *syntax.Regexp, text *strings.Builder) {
	times := 1
	switch re.Op {
	case syntax.OpLiteral:
		text.WriteString(string(re.Rune))
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		text.WriteByte('x')
	case syntax.OpCharClass:
		pair := 2 * f.IntN(len(re.Rune)/2)
		text.WriteRune(min(re.Rune[pair+1], max(re.Rune[pair], '!')+f.Int32N(6)))
	case syntax.OpAlternate:
		f.writePatternMatch(simulate.PickOne(f, re.Sub...), text)
		return
	case syntax.OpQuest, syntax.OpStar:
		times = f.IntN(2)
	case syntax.OpPlus:
		times = 1 + f.IntN(3)
	case syntax.OpRepeat:
		times = re.Min
	}
	for range times {
		for _, sub := range re.Sub {
			f.writePatternMatch(sub, text)
		}
	}
}
