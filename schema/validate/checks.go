package validate

import (
	"encoding/json"
	"fmt"
	"math/big"
	"slices"
	"strings"

	"github.com/xeipuuv/gojsonschema"

	"github.com/snowmend/snowmend/internal/jsonfile"
	"github.com/snowmend/snowmend/internal/regex"
	"github.com/snowmend/snowmend/schema"
)

// checkSeparator separates the keyword from its argument in the name of a custom check.
const checkSeparator = " as Enrich: "

// registerCustomChecks returns subschemas for the keywords of node that gojsonschema evaluates differently from Enrich.
// They are registered as custom formats, which gojsonschema applies to strings and numbers.
func registerCustomChecks(node *schema.Node) []any {
	var checks []any
	add := func(keyword string, argument any, check checker) {
		name := fmt.Sprint(keyword, checkSeparator, argument)
		gojsonschema.FormatCheckers.Add(name, check)
		checks = append(checks, jsonObject{"format": name})
	}
	if format, enforced := LookupFormat(node.Format); enforced {
		add("format", node.Format, newStringChecker(format.compileMatcher()))
	}
	if node.Pattern != nil {
		if pattern, err := regex.ParseJava(*node.Pattern); err == nil {
			add("pattern", *node.Pattern, newStringChecker(pattern.MatchString))
		}
	}
	bound := func(keyword string, limit json.Number, validSign int, exclusive bool) {
		if limit != "" {
			add(keyword, []any{limit, exclusive}, newNumberChecker(func(number *big.Rat) bool {
				sign := number.Cmp(jsonfile.ParseExact(limit))
				return sign == validSign || sign == 0 && !exclusive
			}))
		}
	}
	bound("minimum", node.Minimum, +1, node.ExclusiveMinimum)
	bound("maximum", node.Maximum, -1, node.ExclusiveMaximum)
	if divisor := node.MultipleOf; divisor != "" {
		add("multipleOf", divisor, newNumberChecker(func(number *big.Rat) bool { return new(big.Rat).Quo(number, jsonfile.ParseExact(divisor)).IsInt() }))
	}
	// gojsonschema's own enum rounds numbers to doubles.
	var enumNumbers []json.Number
	for _, value := range node.Enum {
		if number, ok := value.(json.Number); ok {
			enumNumbers = append(enumNumbers, number)
		}
	}
	if enumNumbers != nil {
		add("enum", enumNumbers, newNumberChecker(func(number *big.Rat) bool {
			return slices.ContainsFunc(enumNumbers, func(allowed json.Number) bool { return number.Cmp(jsonfile.ParseExact(allowed)) == 0 })
		}))
	}
	return checks
}

type checker func(value any) bool

// IsFormat makes a checker a gojsonschema.FormatChecker.
func (testCase checker) IsFormat(value any) bool { return testCase(value) }

func newStringChecker(test func(string) bool) checker {
	return func(value any) bool {
		text, applies := value.(string)
		return !applies || test(text)
	}
}

// newNumberChecker applies test to numbers, after rounding off the digit that markDecimals appended.
func newNumberChecker(test func(*big.Rat) bool) checker {
	return func(value any) bool {
		number, applies := value.(*big.Rat)
		return !applies || test(jsonfile.ParseExact(json.Number(number.FloatString(jsonfile.MaxDigits))))
	}
}

// markDecimals appends a digit beyond jsonfile.MaxDigits to numbers such as 1.0 and 1e2, so that gojsonschema
// does not treat them as integers. It mutates value; ok is false if a number is out of range.
func markDecimals(value any) (marked any, ok bool) {
	switch value := value.(type) {
	case json.Number:
		if !jsonfile.IsWithinRange(value) {
			return nil, false
		}
		if strings.ContainsAny(string(value), ".eE") && jsonfile.ParseExact(value).IsInt() {
			return json.Number(jsonfile.ParseExact(value).FloatString(jsonfile.MaxDigits) + "1"), true
		}
	case []any:
		for i := range value {
			if value[i], ok = markDecimals(value[i]); !ok {
				return nil, false
			}
		}
	case jsonObject:
		for key := range value {
			if value[key], ok = markDecimals(value[key]); !ok {
				return nil, false
			}
		}
	}
	return value, true
}
