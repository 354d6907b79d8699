package schema

import "encoding/json"

// JSONTypes is a set of JSON Schema's types.
type JSONTypes uint8

// TypeNumber admits whole numbers too; TypeInteger admits only those.
const (
	TypeNull JSONTypes = 1 << iota
	TypeBoolean
	TypeInteger
	TypeNumber
	TypeString
	TypeArray
	TypeObject
)

// Node is one JSON Schema, draft 4. A zero field is an absent keyword.
// JSON values are nil, bool, json.Number, string, []any and map[string]any.
type Node struct {
	Types    JSONTypes `json:"Types"`
	Nullable bool      `json:"Nullable"` // "nullable": true, with which Enrich lets null pass "type" and "enum"
	Enum     []any     `json:"Enum"`
	// ParentNullable is true if the schema that directly contains this one, or refers to it with $ref, is Nullable.
	// Enrich then lets null pass this node's "type", but not its "enum". It is derived, so it is not hashed.
	ParentNullable bool `json:"-"`

	Minimum          json.Number `json:"Minimum"`
	Maximum          json.Number `json:"Maximum"`
	MultipleOf       json.Number `json:"MultipleOf"`
	ExclusiveMinimum bool        `json:"ExclusiveMinimum"`
	ExclusiveMaximum bool        `json:"ExclusiveMaximum"`

	MinLength *int    `json:"MinLength"`
	MaxLength *int    `json:"MaxLength"`
	Pattern   *string `json:"Pattern"`
	Format    string  `json:"Format"`

	Items           *Node   `json:"Items"` // "items" as one schema
	Tuple           []*Node `json:"Tuple"` // "items" as a list; non-nil even when empty
	AdditionalItems *Node   `json:"AdditionalItems"`
	ClosedItems     bool    `json:"ClosedItems"` // "additionalItems": false
	MinItems        *int    `json:"MinItems"`
	MaxItems        *int    `json:"MaxItems"`
	UniqueItems     bool    `json:"UniqueItems"`

	Properties           []Property   `json:"Properties"`        // in the document's order
	PatternProperties    []Property   `json:"PatternProperties"` // Name is the pattern
	AdditionalProperties *Node        `json:"AdditionalProperties"`
	Closed               bool         `json:"Closed"` // "additionalProperties": false
	Required             []string     `json:"Required"`
	MinProperties        *int         `json:"MinProperties"`
	MaxProperties        *int         `json:"MaxProperties"`
	Dependencies         []Dependency `json:"Dependencies"`

	AllOf []*Node `json:"AllOf"`
	AnyOf []*Node `json:"AnyOf"`
	OneOf []*Node `json:"OneOf"`
	Not   *Node   `json:"Not"`

	// Ref is what a local "$ref" points to, so nodes can form cycles. Enrich takes a remote one as {}.
	Ref *Node `json:"Ref"`
}

// Property is a named schema.
type Property struct {
	Name   string `json:"Name"`
	Schema *Node  `json:"Schema"`
}

// Dependency is what an object must satisfy once it has the property Name.
type Dependency struct {
	Name     string   `json:"Name"`
	Required []string `json:"Required"`
	Schema   *Node    `json:"Schema"`
}

// FindProperty finds a declared property's schema, or returns nil. The node may be nil.
func (n *Node) FindProperty(name string) *Node {
	if n == nil {
		return nil
	}
	for _, property := range n.Properties {
		if property.Name == name {
			return property.Schema
		}
	}
	return nil
}
