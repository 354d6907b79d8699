package simulate

import (
	"sync"

	"github.com/snowmend/snowmend/schema"
)

const (
	snowplow          = "com.snowplowanalytics.snowplow"
	eventWrapper      = "iglu:" + snowplow + "/unstruct_event/jsonschema/"
	entityWrapper     = "iglu:" + snowplow + "/contexts/jsonschema/"
	atomicURI         = "iglu:" + snowplow + "/atomic/jsonschema/1-0-0"
	validationInfoURI = "iglu:com.snowplowanalytics.iglu/validation_info/jsonschema/1-0-0"
)

// FailureURI is the schema of a failure entity.
const FailureURI = "iglu:" + snowplow + "/failure/jsonschema/1-0-0"

const envelope = `{"type": "object", "required": ["schema", "data"], "additionalProperties": false, "properties": {"data": {},
	"schema": {"type": "string", "pattern": "^iglu:[a-zA-Z0-9_.-]+/[a-zA-Z0-9_-]+/[a-zA-Z0-9_-]+/[0-9]+-[0-9]+-[0-9]+$"}}}`

// loadBuiltinSchemas returns the subset of the pipeline's own schemas that affects validation or column types.
var loadBuiltinSchemas = sync.OnceValue(func() *schema.Set {
	var schemas []*schema.Schema
	for uri, document := range map[string]string{
		eventWrapper + "1-0-0":  envelope,
		entityWrapper + "1-0-0": `{"type": "array", "minItems": 1, "items": ` + envelope + `}`,
		entityWrapper + "1-0-1": `{"type": "array", "items": ` + envelope + `}`,
		validationInfoURI: `{"type": "object", "required": ["originalSchema", "validatedWith"],
			"properties": {"originalSchema": {"type": "string"}, "validatedWith": {"type": "string"}}}`,
		FailureURI: `{"type": "object", "required": ["failureType", "errors", "timestamp", "componentName", "componentVersion"], "properties": {
			"failureType": {"type": "string"}, "errors": {"type": "array", "items": {"type": "object"}}, "schema": {"type": ["string", "null"]},
			"data": {"type": ["object", "null"]}, "timestamp": {"type": "string", "format": "date-time"},
			"componentName": {"type": "string"}, "componentVersion": {"type": "string"}}}`,
	} {
		parsed, err := ParseSchema(uri, []byte(document))
		if err != nil {
			panic(err)
		}
		schemas = append(schemas, parsed)
	}
	return schema.NewSet(schemas...)
})

// ParseSchema reads the schema that a URI names.
func ParseSchema(uri string, document []byte) (*schema.Schema, error) {
	key, err := schema.ParseKey(uri)
	if err != nil {
		return nil, err
	}
	return schema.Parse(key, document)
}

// FindBuiltinSchemas returns the pipeline's own schemas if key is one of them, and otherwise nil.
func FindBuiltinSchemas(key schema.Key) *schema.Set {
	if loadBuiltinSchemas().FindSchema(key) == nil {
		return nil
	}
	return loadBuiltinSchemas()
}

// selectRegistry returns set, unless only the built-in schemas contain key.
func selectRegistry(set *schema.Set, key schema.Key) *schema.Set {
	if set.FindSchema(key) == nil && loadBuiltinSchemas().FindSchema(key) != nil {
		return loadBuiltinSchemas()
	}
	return set
}
