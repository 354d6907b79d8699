package ducktable

import (
	"encoding/json"
	"strings"

	"github.com/snowmend/snowmend/schema/table"
)

func convertToText(value any) any {
	switch value := value.(type) {
	case json.Number:
		return string(value)
	case json.RawMessage:
		return string(value)
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = convertToText(item)
		}
		return items
	case map[string]any:
		fields := make(map[string]any, len(value))
		for name, field := range value {
			fields[name] = convertToText(field)
		}
		return fields
	}
	return value
}

// convertFromText converts, in place, a value that was read as warehouse.ToTextType(t).
func convertFromText(value any, t table.Type) any {
	switch value := value.(type) {
	case []any:
		for i, item := range value {
			value[i] = convertFromText(item, *t.Element)
		}
	case map[string]any:
		for name, field := range value {
			value[name] = convertFromText(field, t.FindField(name).Type)
		}
	case string:
		switch t.Kind {
		case table.Bool:
			return value == "true"
		case table.Int32, table.Int64, table.Double, table.Decimal:
			return json.Number(value)
		case table.Timestamp, table.ZonedTimestamp:
			return strings.Replace(strings.TrimSuffix(value, "+00"), " ", "T", 1) + "Z"
		case table.JSON:
			return json.RawMessage(value)
		}
	}
	return value
}
