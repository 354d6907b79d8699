//go:build cgo

package emulator

import (
	"encoding/json"
	"errors"
	"io"
	"maps"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A value is nil for SQL NULL, or a bool, *big.Rat, float64, string, day, time.Time,
// []any, map[string]any or jsonNull. In an array, nil is what Snowflake shows as undefined.
type (
	jsonNull struct{}
	day      struct{ time.Time }
)

// Stored JSON encodes non-JSON values as strings that start with this noncharacter.
const tag = "\uFDD0"

// jsonFormat is a serialization format for semi-structured values.
type jsonFormat int

const (
	storageFormat jsonFormat = iota // loses nothing
	wireFormat                      // in a result
	toJSON                          // as TO_JSON does, with 16 digits of a double
)

func formatJSON(value any, format jsonFormat) string {
	var out strings.Builder
	writeJSON(&out, value, format)
	return out.String()
}

func writeJSON(out *strings.Builder, value any, format jsonFormat) {
	switch v := value.(type) {
	case nil:
		out.WriteString(selectIf(format == storageFormat, `"`+tag+`u"`, "undefined"))
	case jsonNull:
		out.WriteString("null")
	case bool:
		out.WriteString(strconv.FormatBool(v))
	case *big.Rat:
		out.WriteString(v.FloatString(scaleOf(v)))
	case float64:
		// Snowflake writes 16 digits. A result here has a 17th where v needs it, so that tests can read what was stored.
		formatted := strconv.FormatFloat(v, 'e', 15, 64)
		if parsed, _ := strconv.ParseFloat(formatted, 64); parsed != v && format != toJSON {
			formatted = strconv.FormatFloat(v, 'e', -1, 64)
		}
		out.WriteString(formatted)
	case string:
		writeString(out, selectIf(format == storageFormat && strings.HasPrefix(v, tag), tag+"s"+v, v))
	case day:
		writeString(out, selectIf(format == storageFormat, tag+"d", "")+v.Format(time.DateOnly))
	case time.Time:
		writeString(out, selectIf(format == storageFormat, tag+"t"+v.Format(exactTime), v.Format(shownTime)))
	case []any:
		out.WriteByte('[')
		for i, item := range v {
			out.WriteString(selectIf(i > 0, ",", ""))
			writeJSON(out, item, format)
		}
		out.WriteByte(']')
	case map[string]any:
		out.WriteByte('{')
		for i, key := range slices.Sorted(maps.Keys(v)) {
			out.WriteString(selectIf(i > 0, ",", ""))
			writeString(out, key)
			out.WriteByte(':')
			writeJSON(out, v[key], format)
		}
		out.WriteByte('}')
	}
}

func writeString(out *strings.Builder, text string) {
	var quoted strings.Builder
	encoder := json.NewEncoder(&quoted)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // any string can be encoded
	out.WriteString(strings.TrimSuffix(quoted.String(), "\n"))
}

// readJSON parses a document. Like Snowflake, it rejects a repeated key.
func readJSON(text string, format jsonFormat) (any, error) {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	value, err := readValue(decoder, format)
	if err != nil {
		return nil, err
	}
	if _, err := decoder.Token(); err != io.EOF {
		return nil, errors.New("more than one document in the input")
	}
	return value, nil
}

func readValue(decoder *json.Decoder, format jsonFormat) (any, error) {
	token, err := decoder.Token()
	switch t := token.(type) {
	case nil:
		return jsonNull{}, err
	case json.Number:
		if exact, ok := fixedPoint(string(t)); ok {
			return exact, nil
		}
		return t.Float64()
	case string:
		if tagged, ok := strings.CutPrefix(t, tag); ok && format == storageFormat {
			return decodeTaggedValue(tagged[0], tagged[1:]), nil
		}
	case json.Delim:
		return readContainer(decoder, t == '{', format)
	}
	return token, nil
}

func readContainer(decoder *json.Decoder, isObject bool, format jsonFormat) (any, error) {
	items, members := []any{}, map[string]any{}
	for decoder.More() {
		var key json.Token
		var err error
		if isObject {
			if key, err = decoder.Token(); err != nil {
				return nil, err
			}
		}
		value, err := readValue(decoder, format)
		if err != nil {
			return nil, err
		}
		if name, ok := key.(string); !ok {
			items = append(items, value)
		} else if members[name] == nil {
			members[name] = value
		} else {
			return nil, errors.New("duplicate object attribute " + strconv.Quote(name))
		}
	}
	_, err := decoder.Token()
	return selectIf[any](isObject, members, items), err
}

func decodeTaggedValue(letter byte, text string) any {
	switch letter {
	case 's':
		return text
	case 'd':
		return decodeValue(text, dateType)
	case 't':
		return decodeValue(text, timestampType)
	}
	return nil
}

// typeOf names a value's type as TYPEOF does.
func typeOf(value any) string {
	switch v := value.(type) {
	case bool:
		return "BOOLEAN"
	case *big.Rat:
		return selectIf(v.IsInt(), "INTEGER", "DECIMAL")
	case float64:
		return "DOUBLE"
	case string:
		return "VARCHAR"
	case day:
		return "DATE"
	case time.Time:
		return "TIMESTAMP_NTZ"
	case []any:
		return "ARRAY"
	case map[string]any:
		return "OBJECT"
	}
	return "NULL_VALUE"
}

func selectIf[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}
