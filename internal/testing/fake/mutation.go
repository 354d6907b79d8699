package fake

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/snowmend/snowmend/internal/simulate"

	"github.com/snowmend/snowmend/schema"
	"github.com/snowmend/snowmend/schema/validate"
)

// Step is one recipe step, as decoded YAML.
type Step = map[string]any

// MutatePayload makes data invalid for s, and returns the steps that repair it.
// If s allows every mutation, it returns data and no steps.
func (f Faker) MutatePayload(s *schema.Schema, data any) (mutated any, fix []Step) {
	members, ok := simulate.CloneJSON(data).(map[string]any)
	if !ok {
		return data, nil
	}
	const undeclaredKey = "undeclaredProperty"
	path := func(key string) string { return schema.Path{}.AppendKey(key).String() }
	keys := slices.Sorted(maps.Keys(members))
	f.Shuffle(len(keys), func(i, j int) { keys[i], keys[j] = keys[j], keys[i] })
	cast, renamed := false, false
	for _, key := range keys {
		node := simulate.FindNode(s.Root, schema.Path{{Key: key}})
		only := node.Types &^ schema.TypeNull
		_, isBool := members[key].(bool)
		_, isNumber := members[key].(json.Number)
		switch {
		case !cast && (isBool && only == schema.TypeBoolean || isNumber && (only == schema.TypeInteger || only == schema.TypeNumber)):
			cast, members[key] = true, string(simulate.EncodeJSON(members[key]))
			fix = append(fix, Step{"cast": path(key)})
		case !renamed && members[key] != nil && s.Root.FindProperty(key) != nil:
			renamed, members[key+"Old"] = true, members[key]
			delete(members, key)
			fix = append(fix, Step{"rename": path(key + "Old"), "to": path(key)})
		}
	}
	if s.Root.Closed {
		members[undeclaredKey] = true
		fix = append(fix, simulate.PickOne(f, Step{"remove": undeclaredKey}, Step{"prune": "$"}))
	}
	if len(validate.FindViolations(s, members)) == 0 {
		return data, nil
	}
	return members, fix
}

// ListInvalidValues returns values likely to cause coercion, overflow or an error in a warehouse.
func ListInvalidValues() []any {
	values, _ := simulate.DecodeJSON(`[null, true, false, 0, -1, 7, 1.5, -0.001, 2147483648, 9007199254740993, 9223372036854775807, 9223372036854775808,
		-9223372036854775809, 1.5e300, 1e-300, 123456789012345678901234567890123456789012345,
		"", " ", "12", " 12", "1.5", "0x10", "1_000", "1e3", "NaN", "Infinity", "true", "null", "[1]", "{\"a\": 1}", "'; --", "\\", "\\u12", "a\nb", "😀", "a\u0000b",
		"0000-01-01T00:00:00+01:00", "9999-12-31T23:59:59-05:00", "2016-12-31T23:59:60Z", "2026-01-02 03:04:05Z", "2026-01-02t03:04:05z",
		"2026-02-30", "2026-01-02", "0000-00-00", "2026-01-02T03:04:05", "2026-01-02T25:00:00Z", "2026-01-02T03:04:05+99:99", "2026-01-02T03:04:05Z",
		[], [null], [[]], [1, "a", {}], [[1], [2]], {}, {"": 1}, {"a": {"a": {"a": []}}}, {"a.b": 1, "$": 2, "a\"b": 3, "a\\b": 4}]`)
	return append(values.([]any), strings.Repeat("long ", 60))
}

// CorruptValue replaces, adds or removes one value somewhere in data. The result may still be valid.
func (f Faker) CorruptValue(data any) any {
	data = simulate.CloneJSON(data)
	switch value := data.(type) {
	case []any:
		if len(value) > 0 && f.IntN(4) > 0 {
			i := f.IntN(len(value))
			if f.IntN(4) == 0 {
				return append(value, value[i])
			}
			value[i] = f.CorruptValue(value[i])
			return value
		}
	case map[string]any:
		key := simulate.PickOne(f, append(slices.Sorted(maps.Keys(value)), "undeclaredProperty")...)
		if _, present := value[key]; present && f.IntN(5) == 0 {
			delete(value, key)
		} else {
			value[key] = f.CorruptValue(value[key])
		}
		return value
	}
	return simulate.PickOne(f, ListInvalidValues()...)
}

// GenerateSchema makes a random schema for an object, as a JSON value.
func (f Faker) GenerateSchema() map[string]any { return f.generateObjectSchema(0) }

func (f Faker) generateObjectSchema(depth int) map[string]any {
	names := []string{"id", "userName", "order", "address1", "$price", "1st", "HTTPStatus", "odd.key", "café"}
	properties, required := map[string]any{}, []any{}
	for _, i := range f.Perm(len(names))[:2+f.IntN(4-depth)] {
		properties[names[i]] = f.generatePropertySchema(depth)
		if f.IntN(3) == 0 {
			required = append(required, names[i])
		}
	}
	node := map[string]any{"type": "object", "properties": properties, "additionalProperties": f.IntN(3) == 0}
	if len(required) > 0 {
		node["required"] = required
	}
	return node
}

func (f Faker) generatePropertySchema(depth int) any {
	if depth < 2 {
		switch f.IntN(8) {
		case 0:
			return f.generateObjectSchema(depth + 1)
		case 1:
			return map[string]any{"type": "array", "items": f.generateObjectSchema(depth + 1), "maxItems": simulate.FormatInteger(3)}
		case 2:
			return map[string]any{"type": "array", "items": f.generatePropertySchema(2), "minItems": simulate.FormatInteger(f.IntN(2))}
		}
	}
	leaves, _ := simulate.DecodeJSON(`[
		{"type": "string"}, {"type": ["string", "null"], "maxLength": 5}, {"type": "string", "minLength": 2, "maxLength": 9},
		{"type": "string", "pattern": "^[a-c]{2}-\\d+$"}, {"type": "string", "format": "date"}, {"type": ["string", "null"], "format": "date-time"},
		{"type": "string", "format": "uuid"}, {"type": "string", "format": "uri"}, {"type": "string", "format": "ipv4"},
		{"type": "integer"}, {"type": ["integer", "null"], "minimum": 0, "maximum": 100}, {"type": "integer", "multipleOf": 7},
		{"type": "number"}, {"type": "number", "minimum": 0, "exclusiveMinimum": true}, {"type": "number", "multipleOf": 0.01, "minimum": -5, "maximum": 9999},
		{"type": "boolean"}, {"enum": ["a", "b", null]}, {"enum": [1, 7]}, {"enum": ["12", 7, true]}, {"type": ["string", "integer"]}, {"type": "object"}, {},
		{"oneOf": [{"type": "string", "maxLength": 3}, {"type": "null"}]}, {"anyOf": [{"type": "boolean"}, {"type": "number", "maximum": 5}]},
		{"type": "string", "not": {"enum": ["", "null"]}}]`)
	return simulate.PickOne(f, leaves.([]any)...)
}
