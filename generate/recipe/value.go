package recipe

import (
	"encoding/json"

	"github.com/snowmend/snowmend/internal/yamlfile"
	"github.com/snowmend/snowmend/schema"
)

// Value is a YAML value that preserves the source text and quoting of its scalars. The zero Value is null.
type Value struct {
	data any // JSON, in which a scalar may also be unquoted
}

func newValue(node *yamlfile.Node) Value {
	switch {
	case node.Kind == yamlfile.List:
		items := make([]any, len(node.Items))
		for i, item := range node.Items {
			items[i] = newValue(item).data
		}
		return Value{items}
	case node.Kind == yamlfile.Map:
		members := make(map[string]any, len(node.Pairs))
		for _, pair := range node.Pairs {
			members[pair.Key.Text] = newValue(pair.Value).data
		}
		return Value{members}
	case node.IsNull():
		return Value{}
	case node.Plain && unquoted(node.Text).isAmbiguous():
		return Value{unquoted(node.Text)}
	}
	return Value{node.Text}
}

// ResolveFor returns v as JSON, with each unquoted scalar converted to the type that target declares at its path.
// Where target declares no type, JSON numbers and booleans keep their type, and other scalars are strings.
func (v Value) ResolveFor(target *schema.Node) any {
	return resolveScalars(v.data, appendAlternatives(nil, target))
}

// IsNull reports whether v is null.
func (v Value) IsNull() bool { return v.data == nil }

// GetText returns a scalar's source text, or false for null, a list or a map.
func (v Value) GetText() (string, bool) {
	switch data := v.data.(type) {
	case unquoted:
		return string(data), true
	case string:
		return data, true
	}
	return "", false
}

// MarshalJSON is input to the plan hash, so it distinguishes 7 from "7".
func (v Value) MarshalJSON() ([]byte, error) { return json.Marshal(v.data) }

func resolveScalars(data any, targets []*schema.Node) any {
	switch data := data.(type) {
	case unquoted:
		return data.convertTo(collectAllowedTypes(targets))
	case []any:
		items := make([]any, len(data))
		for i, item := range data {
			items[i] = resolveScalars(item, listChildSchemas(targets, func(n *schema.Node) *schema.Node { return getItemSchema(n, i) }))
		}
		return items
	case map[string]any:
		members := make(map[string]any, len(data))
		for key, member := range data {
			members[key] = resolveScalars(member, listChildSchemas(targets, func(n *schema.Node) *schema.Node { return getMemberSchema(n, key) }))
		}
		return members
	}
	return data
}
