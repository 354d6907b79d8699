package schema

import (
	"encoding/json"
	"maps"
	"math"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/snowmend/snowmend/internal/hint"
	"github.com/snowmend/snowmend/internal/jsonfile"
)

// JSONTypeNames maps the values of the "type" keyword to their types.
var JSONTypeNames = map[string]JSONTypes{
	"null": TypeNull, "boolean": TypeBoolean, "integer": TypeInteger, "number": TypeNumber,
	"string": TypeString, "array": TypeArray, "object": TypeObject,
}

// keyword is one member of a schema. Its read methods validate it against Enrich's copy of the draft 4 metaschema.
type keyword struct {
	*jsonfile.Element
	name    string
	base    *url.URL
	builder *builder
}

func (k keyword) readInto(node *Node) {
	switch k.name {
	case "type":
		node.Types = k.readTypes()
	case "nullable":
		node.Nullable = k.Token == true || k.Token == "true"
	case "enum":
		k.readDistinctItems()
		node.Enum, _ = k.ToValue().([]any)
	case "minimum":
		node.Minimum = k.readNumber()
	case "maximum":
		node.Maximum = k.readNumber()
	case "multipleOf":
		node.MultipleOf = k.readDivisor()
	case "exclusiveMinimum":
		// Enrich's metaschema lacks this keyword, so a later draft's number passes there and has no effect.
		node.ExclusiveMinimum = k.Token == true
	case "exclusiveMaximum":
		node.ExclusiveMaximum = k.readBoolean()
	case "minLength":
		node.MinLength = k.readCount()
	case "maxLength":
		node.MaxLength = k.readCount()
	case "pattern":
		node.Pattern = new(k.readString())
	case "format":
		node.Format = k.readString()
	case "items":
		if k.IsArray {
			node.Tuple = k.readSchemas()
		} else {
			node.Items = k.readSchema()
		}
	case "additionalItems":
		node.AdditionalItems, node.ClosedItems = k.readSchemaOrBoolean()
	case "minItems":
		node.MinItems = k.readCount()
	case "maxItems":
		node.MaxItems = k.readCount()
	case "uniqueItems":
		node.UniqueItems = k.readBoolean()
	case "properties":
		node.Properties = k.readProperties()
	case "patternProperties":
		node.PatternProperties = k.readProperties()
	case "additionalProperties":
		node.AdditionalProperties, node.Closed = k.readSchemaOrBoolean()
	case "required":
		node.Required = k.readStrings()
	case "minProperties":
		node.MinProperties = k.readCount()
	case "maxProperties":
		node.MaxProperties = k.readCount()
	case "dependencies":
		node.Dependencies = k.readDependencies()
	case "allOf":
		node.AllOf = k.readSchemas()
	case "anyOf":
		node.AnyOf = k.readSchemas()
	case "oneOf":
		node.OneOf = k.readSchemas()
	case "not":
		node.Not = k.readSchema()
	case "$ref":
		k.builder.references = append(k.builder.references, reference{node, k})
	case "definitions":
		k.readProperties()
	case "id", "$schema", "title", "description":
		k.readString()
	}
}

func (k keyword) checkRequirement(ok bool, requirement string) {
	if !ok {
		k.builder.recordError(k.Element, "%q must be %s", k.name, requirement)
	}
}

// newChild returns the keyword for value, an item or member of k's value.
func (k keyword) newChild(name string, value *jsonfile.Element) keyword {
	return keyword{value, name, k.base, k.builder}
}

func (k keyword) readString() string {
	text, ok := k.Token.(string)
	k.checkRequirement(ok, "a string")
	return text
}

func (k keyword) readBoolean() bool {
	value, ok := k.Token.(bool)
	k.checkRequirement(ok, "true or false")
	return value
}

func (k keyword) readNumber() json.Number {
	number, ok := k.Token.(json.Number)
	k.checkRequirement(ok, "a number")
	return number
}

// readDivisor drops a zero, which Enrich accepts and ignores.
func (k keyword) readDivisor() json.Number {
	number := k.readNumber()
	if number == "" || jsonfile.ParseExact(number).Sign() == 0 {
		return ""
	}
	k.checkRequirement(jsonfile.ParseExact(number).Sign() > 0, "above zero")
	return number
}

func (k keyword) readCount() *int {
	number, _ := k.Token.(json.Number)
	k.checkRequirement(number != "" && !strings.ContainsAny(string(number), "-.eE"), "a whole number, 0 or more")
	count, _ := strconv.ParseUint(string(number), 10, 64) // saturates
	return new(int(min(count, math.MaxInt32)))
}

func (k keyword) readDistinctItems() []*jsonfile.Element {
	k.checkRequirement(len(k.Items) > 0, "a list of one or more values")
	seen := make(map[any]bool, len(k.Items))
	for _, item := range k.Items {
		var identity any = item.Token
		if item.IsObject || item.IsArray {
			identity = [1]string{string(item.FormatCanonical())}
		}
		k.newChild(k.name, item).checkRequirement(!seen[identity], "free of duplicates")
		seen[identity] = true
	}
	return k.Items
}

func (k keyword) readStrings() []string {
	var texts []string
	for _, item := range k.readDistinctItems() {
		text, ok := item.Token.(string)
		k.newChild(k.name, item).checkRequirement(ok, "a list of strings")
		texts = append(texts, text)
	}
	return texts
}

func (k keyword) readTypes() JSONTypes {
	element := []*jsonfile.Element{k.Element}
	if k.IsArray {
		element = k.readDistinctItems()
	}
	var types JSONTypes
	for _, item := range element {
		name, _ := item.Token.(string)
		if JSONTypeNames[name] == 0 {
			known := slices.Sorted(maps.Keys(JSONTypeNames))
			k.newChild(k.name, item).checkRequirement(false, `among "`+strings.Join(known, `", "`)+`"`+hint.FormatSuggestion(name, known))
		}
		types |= JSONTypeNames[name]
	}
	return types
}

func (k keyword) readSchema() *Node {
	k.checkRequirement(k.IsObject, "a schema, in braces")
	return k.builder.buildNode(k.Element, k.base)
}

func (k keyword) readSchemaOrBoolean() (*Node, bool) {
	if allowed, ok := k.Token.(bool); ok {
		return nil, !allowed
	}
	k.checkRequirement(k.IsObject, "true, false or a schema")
	return k.readSchema(), false
}

func (k keyword) readSchemas() []*Node {
	k.checkRequirement(len(k.Items) > 0, "a list of one or more schemas")
	nodes := make([]*Node, len(k.Items))
	for i, item := range k.Items {
		k.newChild(k.name, item).checkRequirement(item.IsObject, "a list of schemas")
		nodes[i] = k.builder.buildNode(item, k.base)
	}
	return nodes
}

func (k keyword) readProperties() []Property {
	k.checkRequirement(k.IsObject, "an object")
	var properties []Property
	for _, name := range k.Keys {
		properties = append(properties, Property{name, k.newChild(name, k.Members[name]).readSchema()})
	}
	return properties
}

func (k keyword) readDependencies() []Dependency {
	k.checkRequirement(k.IsObject, "an object")
	var dependencies []Dependency
	for _, name := range k.Keys {
		if dependency := k.newChild(name, k.Members[name]); dependency.IsArray {
			dependencies = append(dependencies, Dependency{Name: name, Required: dependency.readStrings()})
		} else {
			dependencies = append(dependencies, Dependency{Name: name, Schema: dependency.readSchema()})
		}
	}
	return dependencies
}
