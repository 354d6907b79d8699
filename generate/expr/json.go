package expr

import (
	"github.com/snowmend/snowmend/schema"
	"github.com/snowmend/snowmend/schema/table"
)

// A JSON expression is SQL NULL where a value is absent. JSON's null is a value.

// JSONLiteral is a constant, from its JSON text.
func JSONLiteral(text string) *Expr { return newNode("json_literal", JSON, Text(text)) }

// ParseJSON is NULL for text that is not JSON.
func ParseJSON(text *Expr) *Expr { return newNode("parse_json", JSON, text) }

// MaxBracketCount is the most "[" and "{" characters that the text of ParseStrictJSON may have. It bounds an engine's recursion.
const MaxBracketCount = 2000

// ParseStrictJSON is ParseJSON for text that no pipeline has parsed. It is also NULL for what lenient parsers accept: NaN and
// Infinity, a trailing comma, text after the value, and a key that is repeated in an object at any depth. A template may repeat its operand.
func ParseStrictJSON(text *Expr) *Expr { return newNode("parse_strict_json", JSON, text) }

// ParseNumber is ParseJSON for text that is a JSON number. For other text the result is unspecified.
func ParseNumber(text *Expr) *Expr { return newNode("parse_number", JSON, text) }

// AsJSON reads a stored value that is JSON, in whichever type the table keeps it.
func AsJSON(stored *Expr) *Expr {
	switch stored.Type.Kind {
	case table.JSON:
		return stored
	case table.String:
		return ParseJSON(stored)
	}
	return newNode("from_untyped", JSON, stored)
}

// ToUntyped stores JSON in a column of kind JSON, JSONObject or JSONArray.
func ToUntyped(value *Expr, t table.Type) *Expr {
	if t.Kind == table.JSON {
		return value
	}
	return newNode("to_untyped", t, value)
}

// JSONText formats a value compactly. A string keeps its quotes.
func JSONText(value *Expr) *Expr { return newNode("json_text", String, value) }

// FormatCanonical formats a value so that the order of keys makes no difference.
func FormatCanonical(value *Expr) *Expr { return newNode("canonical", String, value) }

// ToJSON makes a text, number or Boolean that is not NULL into JSON.
func ToJSON(scalar *Expr) *Expr { return newNode("to_json", JSON, scalar) }

// IsJSONType tests a value's JSON type, with TypeInteger read as TypeNumber. Its Index holds the types.
func IsJSONType(value *Expr, types schema.JSONTypes) *Expr {
	if types&schema.TypeInteger != 0 {
		types = types&^schema.TypeInteger | schema.TypeNumber
	}
	if types == 0 {
		return False
	}
	return &Expr{Op: OpIs, Type: Bool, Args: []*Expr{newNode(opJSONType, String, value)}, Index: int(types)}
}

// IsInteger tests for a number written with no fraction or exponent.
// A warehouse that does not keep that syntax accepts any integer.
func IsInteger(value *Expr) *Expr { return newNode(opIsInteger, Bool, value) }

// GetScalarText is a string's content, or the text of a number or Boolean.
// It is NULL for null, and unspecified for an array or object.
func GetScalarText(value *Expr) *Expr { return newNode(opScalar, String, value) }

// ExactText is GetScalarText, but never formats a number with other digits than it has: it is NULL where it cannot keep them.
func ExactText(value *Expr) *Expr { return newNode(opExactText, String, value) }

// Convert reads a JSON number as a number type, or a JSON Boolean as Bool. It may round.
// It is NULL for null and out of the type's range, and unspecified for other JSON types.
func Convert(value *Expr, t table.Type) *Expr { return newNode(opConvert, t, value) }

// GetMember reads a member. It is NULL when that is absent, or object is no object.
func GetMember(object *Expr, key string) *Expr { return newNode(opGet, JSON, object).withText(key) }

// ListKeys lists an object's keys. For other JSON types, it is empty or NULL.
func ListKeys(object *Expr) *Expr { return newNode("keys", ListOf(String), object) }

// FindUndeclaredKey is the least key of an object that is not in declaredKeys, or NULL.
// For a non-object, the result is unspecified.
func FindUndeclaredKey(object *Expr, declaredKeys []string) *Expr {
	return &Expr{Op: "undeclared_key", Type: String, Args: []*Expr{object}, Names: declaredKeys}
}

// FindUndeclaredKeyAfterComments is for an object whose FindUndeclaredKey starts with "#". It is an undeclared key
// that does not, or NULL. The keys that start with "#" sort together, so the greatest key decides.
func FindUndeclaredKeyAfterComments(object *Expr, declaredKeys []string) *Expr {
	return &Expr{Op: "undeclared_key_after_comments", Type: String, Args: []*Expr{object}, Names: declaredKeys}
}

// ListEntries lists an object's members as records of "name" and "val". For other JSON types, it is empty or NULL.
func ListEntries(object *Expr) *Expr {
	entry := table.Type{Kind: table.Struct, Fields: []table.Field{{Name: "name", Type: String}, {Name: "val", Type: JSON}}}
	return newNode("entries", ListOf(entry), object)
}

// ListIndexedMembers lists the values of an object whose keys are "0" to "n", in numeric order, with null as JSON's null.
// It is empty for {}. For any other value, the result is unspecified.
func ListIndexedMembers(object *Expr) *Expr { return newNode("indexed_members", ListOf(JSON), object) }

// NewEntry makes a record like those of ListEntries.
func NewEntry(name, value *Expr) *Expr { return NewRecord(Item{"name", name}, Item{"val", value}) }

// ObjectOf is the opposite of ListEntries.
func ObjectOf(entries *Expr) *Expr { return newNode("object_of", JSON, entries) }

// SetMember sets a member to a value that is not NULL. For a non-object, the result is unspecified.
func SetMember(object *Expr, key string, value *Expr) *Expr {
	return newNode("with", JSON, object, value).withText(key)
}

// RemoveMember removes a member, if it is there. For a non-object, the result is unspecified.
func RemoveMember(object *Expr, key string) *Expr {
	return newNode("without", JSON, object).withText(key)
}

// withMembers sets the member of each key, or removes it where its value is NULL. It may reorder the keys, none of
// which may be empty or contain a quote or a backslash. For a non-object, the result is unspecified.
func withMembers(object *Expr, keys []string, values []*Expr) *Expr {
	return &Expr{Op: "with_members", Type: JSON, Args: append([]*Expr{object}, values...), Names: keys}
}

// ListItems lists an array's items. For other JSON types, it is empty or NULL.
func ListItems(array *Expr) *Expr { return newNode("items", ListOf(JSON), array) }

// ArrayOf is the opposite of ListItems.
func ArrayOf(items *Expr) *Expr { return newNode("array_of", JSON, items) }
