package simulate

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
	"time"

	"github.com/snowmend/snowmend/schema/table"
)

var errTypeMismatch = errors.New("the value does not fit its type")

// castValue returns what a typed loader stores for a JSON value. It never coerces.
func (s Style) castValue(value any, t table.Type) (any, error) {
	if value == nil {
		return nil, nil
	}
	if t.Kind == table.JSON {
		return s.castJSON(value), nil
	}
	switch value := value.(type) {
	case bool:
		if t.Kind == table.Bool {
			return value, nil
		}
	case json.Number:
		if _, isValid := FormatNumber(value, t); isValid {
			return value, nil
		}
	case string:
		return s.castText(value, t.Kind)
	case []any:
		if t.Kind == table.Array {
			return s.castItems(value, t)
		}
	case map[string]any:
		if t.Kind == table.Struct {
			return s.castMembers(value, t)
		}
	}
	return nil, errTypeMismatch
}

func (s Style) castJSON(value any) any {
	if s != BigQueryLegacy {
		return EncodeJSON(value)
	}
	if text, ok := value.(string); ok {
		return text
	}
	return string(EncodeJSON(value))
}

// FormatNumber returns a JSON number as a value of type t, in plain notation unless t is a double.
// isValid is false if t cannot hold it exactly.
func FormatNumber(value json.Number, t table.Type) (text string, isValid bool) {
	text = string(value)
	switch t.Kind {
	case table.Double:
		_, err := value.Float64()
		return text, err == nil
	case table.Int32, table.Int64:
		bitSize := 64
		if t.Kind == table.Int32 {
			bitSize = 32
		}
		if text, isValid = formatPlain(text, 0); isValid {
			_, err := strconv.ParseInt(text, 10, bitSize)
			return text, err == nil
		}
	case table.Decimal:
		text, isValid = formatPlain(text, t.Scale)
		whole, _, _ := strings.Cut(strings.TrimLeft(text, "-0"), ".")
		return text, isValid && len(whole) <= t.Precision-t.Scale
	}
	return "", false
}

// formatPlain returns a JSON number with no exponent. isExact is false if it has more than scale decimals.
func formatPlain(number string, scale int) (text string, isExact bool) {
	if _, fraction, _ := strings.Cut(number, "."); len(fraction) <= scale && !strings.ContainsAny(number, "eE") {
		return number, true
	}
	// No integer or decimal type has the range of a double, and a larger exponent would make a huge fraction.
	approximate, err := strconv.ParseFloat(number, 64)
	if mantissa, _, _ := strings.Cut(strings.ToLower(number), "e"); err != nil || approximate == 0 {
		return "0", err == nil && strings.Trim(mantissa, "-0.") == ""
	}
	exact, ok := new(big.Rat).SetString(number)
	if !ok {
		return "", false
	}
	decimalCount, _ := exact.FloatPrec()
	return exact.FloatString(scale), decimalCount <= scale
}

// ParseTimestamp reads a date-time as a loader does, keeping fractionDigits decimals of a second.
func ParseTimestamp(text string, fractionDigits int) (at time.Time, isValid bool) {
	at, err := time.Parse(time.RFC3339Nano, strings.ToUpper(text))
	at = at.UTC().Truncate(time.Duration(math.Pow10(9 - fractionDigits)))
	return at, err == nil && at.Year() >= 1 && at.Year() <= 9999
}

func (s Style) castText(text string, kind table.Kind) (any, error) {
	switch kind {
	case table.String:
		return text, nil
	case table.Date:
		if _, err := time.Parse(time.DateOnly, text); err == nil {
			return text, nil
		}
	case table.Timestamp:
		fractionDigits := 6
		if s.isBigQuery() {
			fractionDigits = 3
		}
		if at, isValid := ParseTimestamp(text, fractionDigits); isValid {
			return FormatTime(at), nil
		}
	}
	return nil, errTypeMismatch
}

func (s Style) castItems(items []any, t table.Type) (any, error) {
	if s.isBigQuery() && t.Element.Kind == table.Array && len(items) > 0 {
		return nil, errors.New("BigQuery has no arrays of arrays")
	}
	stored := []any{}
	for _, item := range items {
		value, err := s.castValue(item, *t.Element)
		if err == nil && value == nil && t.ElementNotNull {
			err = errTypeMismatch
		}
		if err != nil {
			return nil, err
		}
		if value != nil || !s.isBigQuery() {
			stored = append(stored, value)
		}
	}
	return stored, nil
}

func (s Style) castMembers(members map[string]any, t table.Type) (any, error) {
	stored := map[string]any{}
	for _, field := range t.Fields {
		keys := field.Keys
		if len(keys) == 0 {
			keys = []string{field.Name}
		}
		// Among name variants, the first value that casts is used; otherwise an absent variant makes the field NULL.
		var value any
		absent := false
		for _, key := range keys {
			absent = absent || members[key] == nil
			if value == nil {
				value, _ = s.castValue(members[key], field.Type)
			}
		}
		if value == nil && (!absent || field.NotNull) {
			return nil, fmt.Errorf("%s: %w", field.Name, errTypeMismatch)
		}
		if value != nil {
			stored[field.Name] = value
		}
	}
	return stored, nil
}
