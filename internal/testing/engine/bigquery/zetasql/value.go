package zetasql

import (
	"math"
	"math/big"
	"slices"
	"time"

	"google.golang.org/protobuf/encoding/protowire"
)

// Value is an encoded ValueProto, which is how the evaluator takes and returns data. Empty is NULL.
type Value []byte

// ValueProto's field numbers. Rows, arrays and structs all list their items in field 1.
const (
	itemField   protowire.Number = 1
	stringField protowire.Number = 8
	arrayField  protowire.Number = 13
	structField protowire.Number = 14
)

// String makes a STRING.
func String(text string) Value { return appendBytes(nil, stringField, []byte(text)) }

// NewArray makes an ARRAY.
func NewArray(items []Value) Value { return appendBytes(nil, arrayField, EncodeRow(items)) }

// NewStruct makes a STRUCT.
func NewStruct(fields []Value) Value { return appendBytes(nil, structField, EncodeRow(fields)) }

// EncodeRow encodes a table's row.
func EncodeRow(cells []Value) []byte {
	var wire []byte
	for _, cell := range cells {
		wire = appendBytes(wire, itemField, cell)
	}
	return wire
}

func (v Value) getContent() Node {
	for _, node := range scanFields(v) {
		return node
	}
	return Node{}
}

// IsNull reports whether the value is SQL NULL.
func (v Value) IsNull() bool { return len(v) == 0 }

// GetItems reads an ARRAY or a STRUCT.
func (v Value) GetItems() []Value {
	var items []Value
	for _, item := range scanFields(v.getContent().bytes) {
		items = append(items, item.bytes)
	}
	return items
}

// AsText reads a STRING, BYTES or JSON.
func (v Value) AsText() string { return string(v.getContent().bytes) }

// AsInt reads an INT64, or a BOOL as 0 or 1.
func (v Value) AsInt() int64 { return v.getContent().AsInt() }

// AsFloat reads a FLOAT64.
func (v Value) AsFloat() float64 { return math.Float64frombits(v.getContent().number) }

// AsTime reads a TIMESTAMP, or a DATE as its midnight in UTC.
func (v Value) AsTime() time.Time {
	const secondsField, secondsPerDay = 1, 24 * 60 * 60
	seconds, nanoseconds := v.AsInt()*secondsPerDay, int64(0)
	for number, part := range scanFields(v.getContent().bytes) {
		if number == secondsField {
			seconds = part.AsInt()
		} else {
			nanoseconds = part.AsInt()
		}
	}
	return time.Unix(seconds, nanoseconds).UTC()
}

// AsDecimal reads a NUMERIC (scale 9) or a BIGNUMERIC (scale 38): a scaled integer in little-endian two's complement.
func (v Value) AsDecimal(scale int64) *big.Rat {
	digits := slices.Clone(v.getContent().bytes)
	slices.Reverse(digits)
	scaled := new(big.Int).SetBytes(digits)
	if len(digits) > 0 && digits[0] >= 0x80 {
		scaled.Sub(scaled, new(big.Int).Lsh(big.NewInt(1), uint(8*len(digits))))
	}
	return new(big.Rat).SetFrac(scaled, new(big.Int).Exp(big.NewInt(10), big.NewInt(scale), nil))
}
