//go:build cgo

package e2e

import (
	"encoding/json"
	"fmt"
	"math/big"
	"time"

	"github.com/snowmend/snowmend/internal/simulate"
	"github.com/snowmend/snowmend/schema/table"
)

// The types that values are compared as, so that no two kinds of value are ever equal.
type (
	exactNumber string
	jsonValue   struct{ Value any }
)

// normalizeRow converts row to a form that is independent of the engine, omitting NULLs.
func normalizeRow(row simulate.Row, definition *table.Table, style simulate.Style) map[string]any {
	return normalizeValue(row, table.Type{Kind: table.Struct, Fields: definition.Columns}, style).(map[string]any)
}

func normalizeValue(value any, t table.Type, style simulate.Style) any {
	if value == nil {
		return nil
	}
	if t.Kind == table.JSON || t.Kind == table.JSONObject || t.Kind == table.JSONArray {
		if decoded, err := simulate.DecodeJSON(fmt.Sprintf("%s", value)); err == nil {
			return jsonValue{normalizeJSON(decoded)}
		}
		return value
	}
	switch value := value.(type) {
	case json.Number:
		if t.Kind == table.Double {
			return requireValue(value.Float64())
		}
		return normalizeJSON(value)
	case string:
		if at, err := time.Parse(time.RFC3339Nano, value); err == nil && t.Kind == table.Timestamp {
			return simulate.FormatTime(at)
		}
	case []any:
		if len(value) == 0 && (style == simulate.BigQuery || style == simulate.BigQueryLegacy) {
			return nil // BigQuery stores a NULL array as an empty one
		}
		items := make([]any, len(value))
		for i, item := range value {
			if items[i] = item; t.Element != nil {
				items[i] = normalizeValue(item, *t.Element, style)
			}
		}
		return items
	case map[string]any:
		fields := map[string]any{}
		for name, member := range value {
			var fieldType table.Type
			if field := t.FindField(name); field != nil {
				fieldType = field.Type
			}
			if member = normalizeValue(member, fieldType, style); member != nil {
				fields[name] = member
			}
		}
		return fields
	}
	return value
}

func normalizeJSON(value any) any {
	switch value := value.(type) {
	case json.Number:
		exact, _ := new(big.Rat).SetString(string(value))
		digits, _ := exact.FloatPrec()
		return exactNumber(exact.FloatString(digits))
	case []any:
		for i, item := range value {
			value[i] = normalizeJSON(item)
		}
	case map[string]any:
		for key, member := range value {
			value[key] = normalizeJSON(member)
		}
	}
	return value
}
