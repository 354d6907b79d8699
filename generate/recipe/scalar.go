package recipe

import (
	"cmp"
	"encoding/json"
	"math/big"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/snowmend/snowmend/internal/regex"
	"github.com/snowmend/snowmend/schema"
)

// unquoted is a plain YAML scalar whose type (string, number or boolean) depends on the target schema.
type unquoted string

var decimalPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:\+|(-))?0*([0-9]*)(?:\.|(\.[0-9]+))?([eE][-+]?[0-9]+)?$`)
})

func (u unquoted) MarshalJSON() ([]byte, error) {
	return json.Marshal(map[string]string{"\x00unquoted": string(u)})
}

func (u unquoted) isAmbiguous() bool {
	_, isNumber := u.parseNumber()
	_, isBoolean := u.parseBoolean()
	return isNumber || isBoolean
}

// convertTo converts u to one of types, or to any type if types is 0. A syntax that JSON lacks,
// such as 007 or yes, remains a string if types allows strings.
func (u unquoted) convertTo(types schema.JSONTypes) any {
	var typed any
	var isAllowed, isCanonical bool
	if number, ok := u.parseNumber(); ok {
		typed, isCanonical = number, string(number) == string(u)
		isAllowed = types&schema.TypeNumber != 0 || types&schema.TypeInteger != 0 && !strings.ContainsAny(string(number), ".eE")
	} else {
		typed, _ = u.parseBoolean()
		isCanonical = strings.EqualFold(string(u), "true") || strings.EqualFold(string(u), "false")
		isAllowed = types&schema.TypeBoolean != 0
	}
	allowsString := types&schema.TypeString != 0
	if isAllowed && isCanonical || !allowsString && (isAllowed || isCanonical) {
		return typed
	}
	return string(u)
}

func (u unquoted) parseNumber() (json.Number, bool) {
	text := string(u)
	if strings.HasPrefix(text, "0x") || strings.HasPrefix(text, "0o") {
		integer, ok := new(big.Int).SetString(text, 0)
		return json.Number(integer.String()), ok
	}
	parts := decimalPattern().FindStringSubmatch(text)
	if parts == nil || !strings.ContainsAny(strings.TrimSuffix(text, parts[4]), "0123456789") {
		return "", false
	}
	return json.Number(parts[1] + cmp.Or(parts[2], "0") + parts[3] + parts[4]), true
}

func (u unquoted) parseBoolean() (value, ok bool) {
	switch strings.ToLower(string(u)) {
	case "true", "yes", "on":
		return true, true
	case "false", "no", "off":
		return false, true
	}
	return false, false
}

// appendAlternatives appends node to list, with its $ref, allOf, anyOf and oneOf schemas, recursively.
func appendAlternatives(list []*schema.Node, node *schema.Node) []*schema.Node {
	if node == nil || slices.Contains(list, node) {
		return list
	}
	list = append(list, node)
	for _, other := range slices.Concat([]*schema.Node{node.Ref}, node.AllOf, node.AnyOf, node.OneOf) {
		list = appendAlternatives(list, other)
	}
	return list
}

func listChildSchemas(parents []*schema.Node, child func(*schema.Node) *schema.Node) []*schema.Node {
	var children []*schema.Node
	for _, parent := range parents {
		children = appendAlternatives(children, child(parent))
	}
	return children
}

func getItemSchema(array *schema.Node, index int) *schema.Node {
	if index < len(array.Tuple) {
		return array.Tuple[index]
	}
	return cmp.Or(array.Items, array.AdditionalItems)
}

func getMemberSchema(object *schema.Node, key string) *schema.Node {
	if declared := object.FindProperty(key); declared != nil {
		return declared
	}
	for _, property := range object.PatternProperties {
		if pattern, err := regex.ParseJava(property.Name); err == nil && pattern.MatchString(key) {
			return property.Schema
		}
	}
	return object.AdditionalProperties
}

// collectAllowedTypes returns the union of the declared types of nodes and the types of their enum members.
func collectAllowedTypes(nodes []*schema.Node) schema.JSONTypes {
	var types schema.JSONTypes
	for _, node := range nodes {
		types |= node.Types
		for _, member := range node.Enum {
			switch member.(type) {
			case string:
				types |= schema.TypeString
			case json.Number:
				types |= schema.TypeNumber
			case bool:
				types |= schema.TypeBoolean
			}
		}
	}
	return types
}
