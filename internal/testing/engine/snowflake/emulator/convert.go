//go:build cgo

package emulator

import (
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
)

// coercions and casts are from the table in Snowflake's "Data type conversion". They leave out what
// depends on the session's time zone, and the coercions that would hide a missing cast in generated SQL.
var (
	coercions = map[kind][]kind{
		boolean: {variant},
		number:  {float, variant},
		float:   {number, variant},
		object:  {variant},
		array:   {variant},
		variant: {object, array},
	}
	casts = map[kind][]kind{
		text:      {boolean, number, float, date, timestamp, zoned, variant},
		boolean:   {text, number},
		number:    {text, boolean},
		float:     {text},
		date:      {text, timestamp, variant},
		timestamp: {text, date, variant},
		object:    {text},
		array:     {text},
		variant:   {text, boolean, number, float, date, timestamp, zoned},
		zoned:     {variant},
	}
)

func isCoercible(from, to dataType) bool {
	return from.hasKind(null, to.kind) || slices.Contains(coercions[from.kind], to.kind)
}

func isCastable(from, to dataType) bool {
	return isCoercible(from, to) || slices.Contains(casts[from.kind], to.kind) || from.utc && to.hasKind(timestamp)
}

// convertValue casts a value, or raises as Snowflake does.
func convertValue(value any, from, to dataType) any {
	if value == nil || to.hasKind(variant) {
		return value
	}
	if value == (jsonNull{}) {
		return nil
	}
	var converted any
	switch to.kind {
	case text:
		converted = toText(value, from, to)
	case boolean:
		converted = toBoolean(value)
	case number:
		converted = toNumber(value, to)
	case float:
		converted = toFloat(value)
	case date, timestamp, zoned:
		converted = toTime(value, to)
	case object:
		converted = selectIf(typeOf(value) == "OBJECT", value, nil)
	case array:
		converted = selectIf[any](typeOf(value) == "ARRAY", value, []any{value})
	}
	switch {
	case converted != nil:
	case from.hasKind(text) && to.hasKind(number, float):
		raiseError(100038, "22018", "Numeric value '%s' is not recognized", value)
	default:
		raiseInvalidValue("Failed to cast value %s to %s", formatJSON(value, wireFormat), to.kind)
	}
	return converted
}

func toText(value any, from, to dataType) string {
	var result string
	switch v := value.(type) {
	case string:
		result = v
	case *big.Rat:
		result = v.FloatString(selectIf(from.hasKind(number), from.scale, scaleOf(v)))
	case float64: // Snowflake promises no number of digits, so the emulator returns few
		result = strconv.FormatFloat(v, 'g', selectIf(from.hasKind(float), 10, 15), 64)
	case day:
		result = v.Format(time.DateOnly)
	case time.Time:
		result = v.Format(shownTime)
	default:
		result = formatJSON(v, toJSON)
	}
	if to.length > 0 && utf8.RuneCountInString(result) > to.length {
		raiseError(100078, "22000", "String '%s' is too long and would be truncated", result)
	}
	return result
}

func toBoolean(value any) any {
	switch v := value.(type) {
	case bool:
		return v
	case *big.Rat:
		return v.Sign() != 0
	case string:
		switch strings.ToLower(v) {
		case "true", "t", "yes", "y", "on", "1":
			return true
		case "false", "f", "no", "n", "off", "0":
			return false
		}
	}
	return nil
}

var numeral = regexp.MustCompile(`^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,4})?$`)

func toNumber(value any, to dataType) any {
	var exact *big.Rat
	switch v := value.(type) {
	case *big.Rat:
		exact = v
	case bool:
		exact = newIntegerRat(selectIf(v, 1, 0))
	case float64:
		exact, _ = new(big.Rat).SetString(strconv.FormatFloat(v, 'e', -1, 64))
	case string:
		if v = strings.TrimSpace(v); numeral.MatchString(v) {
			exact, _ = new(big.Rat).SetString(v)
		}
	}
	if exact == nil {
		return nil
	}
	return roundToType(exact, to)
}

// roundToType rounds half away from zero to a type's scale, and raises past its precision.
func roundToType(exact *big.Rat, to dataType) *big.Rat {
	if !exact.IsInt() {
		exact, _ = new(big.Rat).SetString(exact.FloatString(to.scale))
	}
	integer := new(big.Int).Quo(exact.Num(), exact.Denom())
	if integer.Sign() != 0 && len(integer.Abs(integer).String()) > to.precision-to.scale {
		raiseError(100039, "22003", "Numeric value '%s' is out of range", exact.FloatString(to.scale))
	}
	return exact
}

func toFloat(value any) any {
	switch v := value.(type) {
	case float64:
		return v
	case *big.Rat:
		nearest, _ := v.Float64()
		return nearest
	case string:
		if parsed, err := strconv.ParseFloat(strings.TrimSpace(v), 64); err == nil && !strings.ContainsAny(v, "xX_") {
			return parsed
		}
	}
	return nil
}

var timeLayouts = []string{time.RFC3339, "2006-01-02 15:04:05Z07:00", "2006-01-02 15:04:05 -07:00", "2006-01-02T15:04:05", time.DateTime,
	"2006-01-02 15:04", time.DateOnly, "02-January-2006", "02-Jan-2006"}

// toTime ignores a text's offset unless the type has a zone, as Snowflake does.
func toTime(value any, to dataType) any {
	var instant time.Time
	switch v := value.(type) {
	case time.Time:
		instant = v
	case day:
		instant = v.Time
	case string:
		layout := slices.IndexFunc(timeLayouts, func(layout string) bool {
			var err error
			instant, err = time.Parse(layout, v)
			return err == nil
		})
		switch {
		case layout < 0:
			return nil
		case to.hasKind(zoned) && !strings.Contains(timeLayouts[layout], "07:00"):
			rejectStatement("a time without an offset would be read in the session's time zone")
		case !to.hasKind(zoned):
			_, offset := instant.Zone()
			instant = instant.Add(time.Duration(offset) * time.Second)
		}
	default:
		return nil
	}
	if to.hasKind(date) {
		return day{instant.UTC().Truncate(24 * time.Hour)}
	}
	return instant.UTC()
}

// fixedPoint reads a JSON or SQL numeral that has no exponent and fits NUMBER.
func fixedPoint(literal string) (*big.Rat, bool) {
	integer, fraction, _ := strings.Cut(strings.TrimLeft(literal, "-0"), ".")
	fraction = strings.TrimRight(fraction, "0")
	if strings.ContainsAny(literal, "eE") || len(integer)+len(fraction) > 38 || len(fraction) > 37 {
		return nil, false
	}
	return new(big.Rat).SetString(literal)
}

func scaleOf(exact *big.Rat) int {
	if exact.IsInt() {
		return 0
	}
	scale, _ := exact.FloatPrec()
	return scale
}

func newIntegerRat[T int | int64](n T) *big.Rat { return new(big.Rat).SetInt64(int64(n)) }

func intOf(value any) int { return int(value.(*big.Rat).Num().Int64()) }
