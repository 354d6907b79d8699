package suggest

import (
	"encoding/json"
	"fmt"
	"math/big"
	"regexp"
	"strconv"
	"strings"

	"github.com/snowmend/snowmend/generate/check"
	"github.com/snowmend/snowmend/internal/simulate"
	"github.com/snowmend/snowmend/schema"
)

func hasType(node *schema.Node, value any) bool {
	types := schema.TypeObject
	switch value := value.(type) {
	case nil:
		types = schema.TypeNull
	case bool:
		types = schema.TypeBoolean
	case string:
		types = schema.TypeString
	case []any:
		types = schema.TypeArray
	case json.Number:
		if types = schema.TypeNumber; !strings.ContainsAny(string(value), ".eE") {
			types |= schema.TypeInteger
		}
	}
	return check.GetLimits(node).Types&types != 0
}

// decodeContainer predicts the cast of JSON text to an object or array, and of an object with the keys "0" to "n" to an array.
func decodeContainer(node *schema.Node, value any) (any, bool) {
	if hasType(node, value) {
		return nil, false
	}
	switch value := value.(type) {
	case string:
		decoded, ok := decodeJSONContainer(unquoteJSON.replaceMatches(value))
		return decoded, ok && hasType(node, decoded)
	case map[string]any:
		items := make([]any, len(value))
		for i := range items {
			var present bool
			if items[i], present = value[strconv.Itoa(i)]; !present {
				return nil, false
			}
		}
		return items, hasType(node, items)
	}
	return nil, false
}

// unquoteJSON removes one level of quoting from JSON text that was encoded twice. Its first alternative keeps any other text whole.
var unquoteJSON = compileReplacements(`^(([^"]|"[^\[{])[\s\S]*)$|^"|"$|\\(["\\/])`, `\1\3`)[0]

// listDecodeSteps returns the steps for which decodeContainer predicts the result.
func (v pathValue) listDecodeSteps() option {
	if text, _ := v.data.(string); unquoteJSON.replaceMatches(text) != text {
		return option{newReplace(v.path, unquoteJSON.pattern.String(), unquoteJSON.with, whenInvalid), newCast(v.path)}
	}
	return option{newCast(v.path)}
}

func decodeJSONContainer(text string) (any, bool) {
	decoded, _ := simulate.DecodeJSON(text) // nil if text is not JSON
	_, isObject := decoded.(map[string]any)
	_, isArray := decoded.([]any)
	return decoded, isObject || isArray
}

// The exponent is limited as in cast, which also keeps a big.Rat small.
var numberPattern = regexp.MustCompile(`^-?(0|[1-9]\d{0,40})(\.\d{1,40})?([eE][+-]?\d\d?)?$`)

// parseNumber reads a JSON number, or a string that holds one.
func parseNumber(value any) (*big.Rat, bool) {
	if text := fmt.Sprint(value); numberPattern.MatchString(text) {
		return new(big.Rat).SetString(text)
	}
	return nil, false
}

// predictCast returns the result of a cast without arguments on a scalar, and false if that leaves the scalar unchanged.
func predictCast(node *schema.Node, value any) (any, bool) {
	types, text := check.GetLimits(node).Types, fmt.Sprint(value)
	number, isNumber := parseNumber(value)
	switch word := strings.ToLower(text); {
	case hasType(node, value):
		return value, false
	case isNumber && types&schema.TypeNumber != 0:
		return json.Number(text), true
	case isNumber && types&schema.TypeInteger != 0 && number.IsInt():
		return json.Number(number.RatString()), true
	case types&schema.TypeBoolean != 0 && (word == "true" || word == "false" || word == "0" || word == "1"):
		return word == "true" || word == "1", true
	case types&schema.TypeString != 0:
		return text, true
	case types&schema.TypeArray != 0:
		return []any{value}, true
	}
	return value, false
}

// listCastSteps returns the steps, if any, that give data the type of v's schema.
// It reports false if there are none, or if the result would be an invalid string.
func (v pathValue) listCastSteps(data any) (option, bool) {
	result, isCast := predictCast(v.node, data)
	_, isText := result.(string)
	_, isNumber := parseNumber(data)
	switch {
	case isCast:
		return option{newCast(v.path)}, !isText || v.isValid(result)
	case hasType(v.node, data):
		return nil, v.isValid(data)
	}
	return option{newCandidate(castsWithArguments, "cast", v.path, "round: down").asLossy()}, isNumber && v.admitsType(schema.TypeInteger)
}
