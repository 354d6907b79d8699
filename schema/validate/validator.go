package validate

import (
	"encoding/json"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strconv"
	"sync"
	"weak"

	"github.com/xeipuuv/gojsonschema"

	"github.com/snowmend/snowmend/internal/regex"
	"github.com/snowmend/snowmend/schema"
)

type jsonObject = map[string]any

// validators caches each root's validator for as long as the root is reachable.
var validators sync.Map

func getValidator(root *schema.Node) *gojsonschema.Schema {
	key := weak.Make(root)
	validator, found := validators.Load(key)
	if !found {
		validator = compileValidator(root)
		validators.Store(key, validator)
		runtime.AddCleanup(root, validators.Delete, any(key))
	}
	return validator.(*gojsonschema.Schema)
}

// compileValidator translates root into a self-contained schema on which gojsonschema's results match Enrich's.
func compileValidator(root *schema.Node) *gojsonschema.Schema {
	t := translator{definitions: jsonObject{}, numbers: map[*schema.Node]int{}}
	document := jsonObject{"allOf": []any{t.buildReference(root)}, "definitions": t.definitions}
	loader := gojsonschema.NewSchemaLoader()
	loader.Draft, loader.AutoDetect = gojsonschema.Draft4, false
	validator, err := loader.Compile(gojsonschema.NewGoLoader(document))
	if err != nil {
		panic(fmt.Sprintf("schema: a parsed schema does not compile: %v", err))
	}
	return validator
}

type translator struct {
	definitions jsonObject
	numbers     map[*schema.Node]int
}

func (t translator) buildReference(target *schema.Node) jsonObject {
	number, known := t.numbers[target]
	if !known {
		number = len(t.numbers)
		t.numbers[target] = number
		t.definitions[strconv.Itoa(number)] = t.translateNode(target)
	}
	return jsonObject{"$ref": "#/definitions/" + strconv.Itoa(number)}
}

func (t translator) translateNode(node *schema.Node) jsonObject {
	out := jsonObject{}
	// gojsonschema ignores the siblings of a $ref, and rejects an upper bound below a sibling lower bound.
	all, upperBounds := append(t.translateNodes(node.AllOf), registerCustomChecks(node)...), jsonObject{}
	if node.Ref != nil {
		all = append(all, t.buildReference(node.Ref))
	}
	if node.Types != 0 {
		out["type"] = listTypeNames(node)
	}
	setIfPresent(out, "uniqueItems", node.UniqueItems)
	setIfPresent(out, "minLength", node.MinLength)
	setIfPresent(upperBounds, "maxLength", node.MaxLength)
	setIfPresent(out, "minItems", node.MinItems)
	setIfPresent(upperBounds, "maxItems", node.MaxItems)
	setIfPresent(out, "minProperties", node.MinProperties)
	setIfPresent(upperBounds, "maxProperties", node.MaxProperties)
	if len(upperBounds) > 0 {
		all = append(all, upperBounds)
	}
	for name, list := range map[string][]any{
		"allOf": all, "anyOf": t.translateNodes(node.AnyOf), "oneOf": t.translateNodes(node.OneOf), "items": t.translateNodes(node.Tuple),
		"enum": roundEnumValues(node),
	} {
		if len(list) > 0 {
			out[name] = list
		}
	}
	for name, child := range map[string]*schema.Node{
		"not": node.Not, "items": node.Items, "additionalItems": node.AdditionalItems, "additionalProperties": node.AdditionalProperties,
	} {
		if child != nil {
			out[name] = t.translateNode(child)
		}
	}
	if node.ClosedItems {
		out["additionalItems"] = false
	}
	t.addObjectKeywords(out, node)
	return out
}

func (t translator) translateNodes(nodes []*schema.Node) []any {
	var out []any
	for _, node := range nodes {
		out = append(out, t.translateNode(node))
	}
	return out
}

func (t translator) addObjectKeywords(out jsonObject, node *schema.Node) {
	if node.Closed {
		out["additionalProperties"] = false
	}
	if node.Required != nil {
		out["required"] = node.Required
	}
	properties, patterns, dependencies := jsonObject{}, jsonObject{}, jsonObject{}
	if node.Closed || node.AdditionalProperties != nil {
		patterns["^#"] = jsonObject{} // Enrich exempts these keys from additionalProperties
	}
	for _, property := range node.Properties {
		properties[property.Name] = t.translateNode(property.Schema)
	}
	for _, property := range node.PatternProperties {
		rendered, err := convertToRE2(property.Name)
		if err != nil {
			// Without the pattern, the set of additional properties is unknown.
			delete(out, "additionalProperties")
			continue
		}
		translated := t.translateNode(property.Schema)
		if existing := patterns[rendered]; existing != nil {
			translated = jsonObject{"allOf": []any{existing, translated}}
		}
		patterns[rendered] = translated
	}
	for _, dependency := range node.Dependencies {
		if dependencies[dependency.Name] = dependency.Required; dependency.Schema != nil {
			dependencies[dependency.Name] = t.translateNode(dependency.Schema)
		}
	}
	for name, members := range map[string]jsonObject{"properties": properties, "patternProperties": patterns, "dependencies": dependencies} {
		if len(members) > 0 {
			out[name] = members
		}
	}
}

func convertToRE2(java string) (string, error) {
	pattern, err := regex.ParseJava(java)
	if err != nil {
		return "", err
	}
	return pattern.RenderSearch(regex.RE2)
}

func listTypeNames(node *schema.Node) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(schema.JSONTypeNames)), func(name string) bool {
		return node.Types&schema.JSONTypeNames[name] == 0 && (name != "null" || !node.Nullable && !node.ParentNullable)
	})
}

// roundEnumValues returns node's enum with numbers as doubles and without duplicates, which gojsonschema rejects.
func roundEnumValues(node *schema.Node) []any {
	values := node.Enum
	if values != nil && node.Nullable {
		values = append(slices.Clip(values), nil)
	}
	var rounded []any
	text, _ := json.Marshal(values) // decoded JSON, with numbers in range, goes both ways
	_ = json.Unmarshal(text, &rounded)
	seen := map[string]bool{}
	return slices.DeleteFunc(rounded, func(value any) bool {
		text, _ := json.Marshal(value)
		repeated := seen[string(text)]
		seen[string(text)] = true
		return repeated
	})
}

func setIfPresent[T comparable](out jsonObject, name string, value T) {
	var absent T
	if value != absent {
		out[name] = value
	}
}
