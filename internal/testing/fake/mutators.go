package fake

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/iancoleman/strcase"

	"github.com/snowmend/snowmend/generate/check"
	"github.com/snowmend/snowmend/internal/simulate"
	"github.com/snowmend/snowmend/schema"
)

// losslessMutators write a value in another notation. Each picks one of its variants at random.
var losslessMutators = []mutator{
	{kind: "number as text", mutate: onValue(func(f Faker, _ field, number json.Number) (any, any) {
		text := string(number)
		return number, simulate.PickOne(f, text, " "+text, text+"\n", strings.Replace("+"+text, "+-", "-", 1))
	})},
	{kind: "number with separators", mutate: onValue(func(f Faker, _ field, _ json.Number) (any, any) {
		whole, cents := f.IntN(900)+100, 1+2*f.IntN(45)
		if f.IntN(2) == 0 {
			return json.Number(fmt.Sprintf("%d.%02d", whole/10, cents)), fmt.Sprintf("%d,%02d", whole/10, cents)
		}
		return json.Number(fmt.Sprintf("12%d.%02d", whole, cents)), fmt.Sprintf(simulate.PickOne(f, "12,%d.%02d", "12.%d,%02d"), whole, cents)
	})},
	{kind: "integer with a zero fraction", mutate: onValue(func(f Faker, _ field, number json.Number) (any, any) {
		if !isInteger(number) {
			return nil, nil
		}
		return number, simulate.PickOne[any](f, number+".0", string(number)+".0", string(number)+".00")
	})},
	{kind: "text as a number", mutate: onValue(func(f Faker, _ field, _ string) (any, any) {
		text := strconv.Itoa(f.IntN(1e6))
		return text, json.Number(text)
	})},
	{kind: "boolean as text or a digit", mutate: onValue(func(f Faker, _ field, value bool) (any, any) {
		variants := map[bool][]any{true: {"true", "True", "TRUE", json.Number("1"), "1", "yes", "Y", "on"}, false: {"false", "False", "FALSE", json.Number("0"), "0", "no", "N", "off"}}
		return value, simulate.PickOne(f, variants[value]...)
	})},
	{kind: "surrounding whitespace", mutate: onValue(func(f Faker, _ field, text string) (any, any) {
		text = strings.TrimSpace(text)
		return text, simulate.PickOne(f, " "+text, text+" ", "\t"+text+"\r\n")
	})},
	{kind: "letter case", mutate: onValue(func(f Faker, target field, text string) (any, any) {
		switch lower, upper := strings.ToLower(text), strings.ToUpper(text); {
		case target.limits.Enum != nil:
			return text, simulate.PickOne(f, lower, upper, " "+upper, strcase.ToCamel(text), strcase.ToSnake(text), strcase.ToScreamingKebab(text))
		case target.limits.Pattern == nil:
			return nil, nil
		case text == upper:
			return upper, lower
		default:
			return lower, upper
		}
	})},
	{kind: "JSON text", mutate: func(f Faker, target field) (any, any) { return target.value, f.encodeContainer(target.value) }},
	{kind: "JSON text with a number as text", mutate: onMember(
		func(target field, key string, member any) bool {
			_, isNumber := member.(json.Number)
			return isNumber && check.GetLimits(check.GetMemberNode(target.node, key)).Types&schema.TypeString == 0
		},
		func(_ Faker, object map[string]any, key string) (any, any) {
			return object, string(simulate.EncodeJSON(withMember(object, key, fmt.Sprint(object[key]))))
		})},
	{kind: "array as an object", mutate: onValue(func(f Faker, _ field, items []any) (any, any) {
		if len(items) == 0 {
			return nil, nil
		}
		items = slices.Repeat(items, simulate.PickOne(f, 1, 6)) // past ten keys, their text order differs from their numeric order
		return items, indexItems(items)
	})},
	{kind: "array as delimited text", mutate: onValue(func(f Faker, target field, _ []any) (any, any) {
		items, texts := f.generatePlainItems(target, 2+f.IntN(3))
		if f.IntN(6) == 0 {
			return items, "[" + strings.Join(texts, ", ") + "]"
		}
		return items, strings.Join(texts, simulate.PickOne(f, ",", ", ", ";", "|"))
	})},
	{kind: "array as its only item", mutate: onValue(func(f Faker, target field, _ []any) (any, any) {
		if items, _ := f.generatePlainItems(target, 1); items != nil {
			return items, items.([]any)[0]
		}
		return nil, nil
	})},
	{kind: "null as text", mutate: onMember(
		func(target field, key string, _ any) bool {
			return check.AdmitsNull(check.GetMemberNode(target.node, key))
		},
		func(f Faker, object map[string]any, key string) (any, any) {
			return withMember(object, key, nil), withMember(object, key, simulate.PickOne(f, "null", "undefined", "None"))
		})},
	{kind: "null omitted", mutate: onMember(
		func(target field, key string, _ any) bool {
			return check.RequiresKey(target.node, key) && check.AdmitsNull(check.GetMemberNode(target.node, key))
		},
		func(_ Faker, object map[string]any, key string) (any, any) {
			return withMember(object, key, nil), withoutMember(object, key)
		})},
	{kind: "null for an absent property", mutate: onMember(
		func(target field, key string, _ any) bool { return !check.RequiresKey(target.node, key) },
		func(_ Faker, object map[string]any, key string) (any, any) {
			return withoutMember(object, key), withMember(object, key, nil)
		})},
	{kind: "key in another naming style", mutate: onMember(hasValue, func(f Faker, object map[string]any, key string) (any, any) {
		variant := simulate.PickOne(f, strcase.ToSnake, strcase.ToLowerCamel, strcase.ToCamel, strcase.ToKebab, strcase.ToScreamingSnake, strings.ToLower)(key)
		if _, isTaken := object[variant]; isTaken {
			return nil, nil
		}
		return object, withMember(withoutMember(object, key), variant, object[key])
	})},
	{kind: "UUID notation", mutate: onFormat("uuid", func(f Faker, text string) (any, any) {
		return text, simulate.PickOne(f, strings.ReplaceAll(text, "-", ""), "{"+text+"}", "urn:uuid:"+text)
	})},
	{kind: "Unix time", mutate: onFormat("date-time", func(f Faker, _ string) (any, any) {
		at := f.generateTime()
		return at.Format("2006-01-02T15:04:05.000Z"),
			simulate.PickOne[any](f, simulate.FormatInteger(at.Unix()), simulate.FormatInteger(at.UnixMilli()), strconv.FormatInt(at.UnixMilli(), 10))
	})},
	{kind: "offset notation", mutate: onFormat("date-time", func(f Faker, _ string) (any, any) {
		local := f.generateTime().Format(localTimeLayout)
		if f.IntN(4) == 0 {
			return local + "Z", local + " UTC"
		}
		return local + "+02:00", local + simulate.PickOne(f, "+0200", " +02:00", "+02")
	})},
	{kind: "date notation", mutate: onFormat("date", func(f Faker, text string) (any, any) {
		return text, strings.ReplaceAll(text, "-", simulate.PickOne(f, "/", ".", ""))
	})},
	{kind: "URL not escaped", mutate: onFormat("uri", func(Faker, string) (any, any) {
		return "https://example.com/a%20b?c=d%7Ce", "https://example.com/a b?c=d|e"
	})},
}

// lossyMutators remove information, so no lossless step can repair their result.
var lossyMutators = []mutator{
	{"time without its offset", true, onFormat("date-time", func(f Faker, _ string) (any, any) {
		local := f.generateTime().Format(localTimeLayout)
		return local + "+01:00", simulate.PickOne(f, local, strings.Replace(local, "T", " ", 1), local[:len(time.DateOnly)])
	})},
	{"number in another unit", true, onValue(func(f Faker, target field, _ json.Number) (any, any) {
		maximum, err := target.limits.Maximum.Int64()
		if err != nil || maximum < 1 {
			return nil, nil
		}
		return target.limits.Maximum, target.limits.Maximum + simulate.PickOne[json.Number](f, "00", "000")
	})},
	{"integer with a fraction", true, onValue(func(f Faker, target field, number json.Number) (any, any) {
		if target.limits.Types&(schema.TypeNumber|schema.TypeString) != 0 {
			return nil, nil
		}
		return number, simulate.PickOne[any](f, number+".5", string(number)+".25")
	})},
	{"boolean as another number", true, onValue(func(f Faker, _ field, value bool) (any, any) {
		return value, simulate.PickOne[any](f, json.Number("2"), json.Number("-1"), "maybe")
	})},
	{"truncated JSON text", true, func(f Faker, target field) (any, any) {
		if text, ok := f.encodeContainer(target.value).(string); ok {
			return target.value, text[:strings.LastIndexAny(text, "]}")]
		}
		return nil, nil
	}},
	{"array as an object with a gap", true, onValue(func(_ Faker, _ field, items []any) (any, any) {
		if len(items) < 2 {
			return nil, nil
		}
		return items, withoutMember(indexItems(items), "0")
	})},
	{"required value omitted", true, onMember(
		func(target field, key string, member any) bool {
			return member != nil && check.RequiresKey(target.node, key) && !check.AdmitsNull(check.GetMemberNode(target.node, key))
		},
		func(_ Faker, object map[string]any, key string) (any, any) { return object, withoutMember(object, key) })},
}

const localTimeLayout = "2006-01-02T15:04:05"

func hasValue(_ field, _ string, member any) bool { return member != nil }

func (f Faker) generateTime() time.Time {
	return time.Unix(1_500_000_000+f.Int64N(400_000_000), 0).UTC()
}

// encodeContainer returns an object or array as compact, indented or twice encoded JSON text, and nil for any other value.
func (f Faker) encodeContainer(value any) any {
	_, isObject := value.(map[string]any)
	if _, isArray := value.([]any); !isObject && !isArray {
		return nil
	}
	compact := string(simulate.EncodeJSON(value))
	indented, _ := json.MarshalIndent(value, "", "  ") // a decoded value always encodes
	return simulate.PickOne(f, compact, compact, compact, compact, string(indented), string(indented), " "+compact+"\n", string(simulate.EncodeJSON(compact)))
}

func indexItems(items []any) map[string]any {
	object := map[string]any{}
	for i, item := range items {
		object[strconv.Itoa(i)] = item
	}
	return object
}

// generatePlainItems returns count scalar items without separators for an array field, and their texts. items is nil if its items are not scalars.
func (f Faker) generatePlainItems(target field, count int) (items any, texts []string) {
	node := check.GetItemNode(target.node)
	limits := check.GetLimits(node)
	var values []any
	for range count {
		value := f.generateValue(node, 0, 0)
		// Where a schema admits strings, the text of a number or boolean does not show its type.
		if limits.Types&schema.TypeString != 0 && limits.Enum == nil && limits.Format == "" && limits.Pattern == nil {
			value = simulate.PickOne(f, "red", "dark blue", "größe", "a1", "x_y")
		}
		switch value.(type) {
		case nil, []any, map[string]any:
			return nil, nil
		}
		values, texts = append(values, value), append(texts, fmt.Sprint(value))
	}
	return values, texts
}

// ParameterMutant is the valid and the mutated text of a tracker parameter.
type ParameterMutant struct{ Parameter, Original, Sent string }

// ListParameterMutants lists the mutations of tracker parameters that lose no information.
func ListParameterMutants() (mutants []ParameterMutant) {
	const uuid = "6ba7b810-9dad-41d1-80b4-00c04fd430c8"
	// Each list starts with the valid text.
	variants := map[string][]string{
		"tid vid ti_qu pp_mix pp_max pp_miy pp_may": {"12", "12.0", "12.00", " 12", "1.2e1"},
		"se_va tr_tt tr_tx tr_sh ti_pr":             {"1234.5", "1234,5", "1,234.50", "1.234,50", "1234.5 "},
		"res vp ds":                                 {"1280x720", "1280.0x720.0", "1280 x 720", "1280X720", "1280×720", "1280*720"},
		"cookie f_pdf f_java":                       {"1", "true", "True", "yes", " 1"},
		"dtm stm ttm":                               {"1767225600000", "1767225600000.0", "1767225600.0", "2026-01-01T00:00:00Z", "2026-01-01T01:00:00+0100"},
		"p":                                         {"web", "WEB", "Web", "web "},
		"sid":                                       {uuid, strings.ReplaceAll(uuid, "-", ""), "{" + uuid + "}", " " + uuid},
	}
	for _, names := range slices.Sorted(maps.Keys(variants)) {
		for name := range strings.FieldsSeq(names) {
			for _, sent := range variants[names][1:] {
				mutants = append(mutants, ParameterMutant{name, variants[names][0], sent})
			}
		}
	}
	return mutants
}
