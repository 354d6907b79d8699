//go:build cgo

package emulator

import (
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"time"
)

// kind is a data type's name in INFORMATION_SCHEMA.
type kind string

const (
	null      kind = "NULL" // the type of a bare NULL, which takes any other
	text      kind = "TEXT"
	boolean   kind = "BOOLEAN"
	number    kind = "NUMBER"
	float     kind = "FLOAT"
	date      kind = "DATE"
	timestamp kind = "TIMESTAMP_NTZ"
	zoned     kind = "TIMESTAMP_TZ" // kept as an instant, without its offset
	variant   kind = "VARIANT"
	object    kind = "OBJECT"
	array     kind = "ARRAY"
)

type dataType struct {
	kind             kind
	precision, scale int  // number
	length           int  // text; 0 for the default
	utc              bool // zoned: its offset is known to be zero
}

var (
	nullType, textType, booleanType    = dataType{kind: null}, dataType{kind: text}, dataType{kind: boolean}
	floatType, integerType             = dataType{kind: float}, newDecimalType(0)
	dateType, timestampType, zonedType = dataType{kind: date}, dataType{kind: timestamp}, dataType{kind: zoned}
	variantType, objectType, arrayType = dataType{kind: variant}, dataType{kind: object}, dataType{kind: array}
)

func newDecimalType(scale int) dataType { return dataType{kind: number, precision: 38, scale: scale} }

func (t dataType) hasKind(kinds ...kind) bool { return slices.Contains(kinds, t.kind) }

// typeNames are by sqlglot's names. A bare TIMESTAMP is absent, because a parameter determines its type.
var typeNames = map[string]dataType{
	"VARCHAR": textType, "TEXT": textType, "BOOLEAN": booleanType, "DOUBLE": floatType,
	"DECIMAL": integerType, "INT": integerType, "BIGINT": integerType, "SMALLINT": integerType,
	"DATE": dateType, "TIMESTAMPNTZ": timestampType, "TIMESTAMPTZ": zonedType, "TIMESTAMPLTZ": zonedType,
	"VARIANT": variantType, "OBJECT": objectType, "ARRAY": arrayType,
}

func readType(n node) dataType {
	t, known := typeNames[n.getText("this")]
	if !known {
		rejectStatement("the emulator does not accept the type %s", n.getText("this"))
	}
	for i, parameter := range n.getList("expressions") {
		size, _ := strconv.Atoi(parameter.getChild("this").getText("this"))
		switch {
		case t.hasKind(text):
			t.length = size
		case t.hasKind(number) && i == 0 && size >= 1 && size <= 38:
			t.precision = size
		case t.hasKind(number) && i == 1 && size <= min(t.precision, 37):
			t.scale = size
		default:
			rejectStatement("the emulator does not accept these parameters of %s", t.kind)
		}
	}
	return t
}

// getDuckDBType names the DuckDB type that holds this one.
func (t dataType) getDuckDBType() string {
	switch t.kind {
	case boolean, date:
		return string(t.kind)
	case number:
		return fmt.Sprintf("DECIMAL(38,%d)", t.scale)
	case float:
		return "DOUBLE"
	case timestamp, zoned:
		return "TIMESTAMP"
	}
	return "VARCHAR"
}

const (
	exactTime = "2006-01-02 15:04:05.999999"
	shownTime = "2006-01-02 15:04:05.000"
)

// encodeValue formats value as text that DuckDB casts to t.getDuckDBType() without loss.
func encodeValue(value any, t dataType) string {
	switch t.kind {
	case text:
		return value.(string)
	case date:
		return value.(day).Format(time.DateOnly)
	case timestamp, zoned:
		return value.(time.Time).UTC().Format(exactTime)
	}
	return formatJSON(value, storageFormat)
}

// decodeValue reads DuckDB's text for a value of type t.
func decodeValue(encoded string, t dataType) any {
	var value any
	var err error
	switch t.kind {
	case text:
		value = encoded
	case number:
		value, _ = new(big.Rat).SetString(encoded)
	case float:
		value, err = strconv.ParseFloat(encoded, 64)
	case date:
		var midnight time.Time
		midnight, err = time.Parse(time.DateOnly, encoded)
		value = day{midnight}
	case timestamp, zoned:
		value, err = time.Parse(exactTime, encoded)
	default:
		value, err = readJSON(encoded, storageFormat)
	}
	if err != nil {
		raiseInvalidValue("the emulator cannot hold this %s: %v", t.kind, err)
	}
	return value
}

// findCommonType is the type of a CASE, COALESCE or UNION. Snowflake would also mix text with
// other types, by conversions that fail on some rows, so the emulator asks for a cast.
func findCommonType(a, b dataType) dataType {
	switch {
	case a.hasKind(null):
		return b
	case b.hasKind(null):
		return a
	case a.hasKind(number) && b.hasKind(number):
		return newDecimalType(max(a.scale, b.scale))
	case a.kind == b.kind:
		return dataType{kind: a.kind, utc: a.utc && b.utc}
	case a.hasKind(number, float) && b.hasKind(number, float):
		return floatType
	case a.hasKind(variant) && b.hasKind(object, array), b.hasKind(variant) && a.hasKind(object, array):
		return selectIf(a.hasKind(variant), b, a) // the stricter of the two coercions
	}
	rejectStatement("the emulator asks for a cast between %s and %s", a.kind, b.kind)
	return nullType
}
