package step

import (
	"bytes"
	"encoding/json"
	"maps"

	"github.com/snowmend/snowmend/generate/expr"
)

var null = expr.JSONLiteral("null")

// NewLiteral is a JSON constant.
func NewLiteral(value any) *expr.Expr {
	if value == nil {
		return null
	}
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		panic(err) // recipes and schemas contain only JSON values
	}
	return expr.JSONLiteral(string(bytes.TrimSpace(text.Bytes())))
}

// buildLiteral is a recipe's value as the loader would store it.
func (e *Editor) buildLiteral(value any) *expr.Expr {
	if e.stripsNulls() {
		value = withoutNulls(value)
	}
	return NewLiteral(value)
}

func withoutNulls(value any) any {
	switch value := value.(type) {
	case []any:
		return expr.MapSlice(value, withoutNulls)
	case map[string]any:
		members := make(map[string]any, len(value))
		for key, member := range value {
			members[key] = withoutNulls(member)
		}
		maps.DeleteFunc(members, func(_ string, member any) bool { return member == nil })
		return members
	}
	return value
}
