package expr

import (
	"time"

	"github.com/snowmend/snowmend/schema/table"
)

// Concat joins texts.
func Concat(texts ...*Expr) *Expr {
	if len(texts) == 1 {
		return texts[0]
	}
	return newNode(OpConcat, String, texts...)
}

// Length counts code points.
func Length(text *Expr) *Expr { return newNode("length", Int64, text) }

// Left is the first n code points.
func Left(text, n *Expr) *Expr { return newNode("left", String, text, n) }

// Upper is text in upper case. Dialects may differ on a letter with no one-to-one mapping, such as ß.
func Upper(text *Expr) *Expr { return newNode("upper", String, text) }

// Lower is text in lower case, with the same latitude as Upper.
func Lower(text *Expr) *Expr { return newNode("lower", String, text) }

// StartsWith tests for a prefix.
func StartsWith(text *Expr, prefix string) *Expr {
	return newNode("starts_with", Bool, text, Text(prefix))
}

// Contains tests for a substring.
func Contains(text, part *Expr) *Expr { return newNode("contains", Bool, text, part) }

// SplitPart is the nth part between separators, from 1. That part has to exist.
func SplitPart(text *Expr, separator string, n int) *Expr {
	return &Expr{Op: "split_part", Type: String, Args: []*Expr{text, Text(separator)}, Index: n}
}

// SplitText lists the parts between the occurrences of a separator, which is literal text and not empty.
// It keeps empty parts, at either end too. For an empty text, the result is unspecified.
func SplitText(text *Expr, separator string) *Expr {
	return newNode("split", ListOf(String), text, Text(separator))
}

// MatchRegex finds a pattern, written in the dialect's flavour, anywhere in text.
func MatchRegex(text *Expr, pattern string) *Expr {
	return newNode(opMatches, Bool, text, Text(pattern))
}

// Replace replaces every match. Pattern and replacement are in the dialect's flavour.
func Replace(text *Expr, pattern, replacement string) *Expr {
	return newNode(opReplace, String, text, Text(pattern), Text(replacement))
}

// ComputeDigest is the lower-case hex digest of UTF-8 text, by one of the dialect's hashes.
func ComputeDigest(algorithm string, text *Expr) *Expr {
	return newNode("digest", String, text).withText(algorithm)
}

// Cast converts between scalar types where that cannot fail, such as a number to text or to a wider number.
func Cast(e *Expr, t table.Type) *Expr { return newNode("cast", t, e) }

// Parse reads a date (2006-01-02) or a timestamp (upper-case RFC 3339, at most six decimals).
// It is NULL for a date that does not exist. For any other text the result is unspecified.
// A dialect with small number types, such as SMALLINT, also reads numbers with it.
func Parse(text *Expr, t table.Type) *Expr { return newNode("parse", t, text) }

// Operator is an arithmetic operator, as SQL writes it.
type Operator string

// The operators. Callers keep their operands in range.
const (
	Plus  Operator = "+"
	Minus Operator = "-"
	Times Operator = "*"
	Over  Operator = "/" // for doubles
)

// ApplyOperator combines numbers from the left.
func ApplyOperator(operator Operator, operands ...*Expr) *Expr {
	if len(operands) == 1 {
		return operands[0]
	}
	return newNode(OpArith, operands[0].Type, operands...).withText(string(operator))
}

// Remainder is what is left of a decimal after division by a positive one.
func Remainder(a, b *Expr) *Expr { return newNode("remainder", a.Type, a, b) }

// Abs is a double's magnitude.
func Abs(n *Expr) *Expr { return newNode("abs", n.Type, n) }

// Floor rounds a double below 2^53 down.
func Floor(n *Expr) *Expr { return newNode("floor", n.Type, n) }

// Ceil rounds a double below 2^53 up.
func Ceil(n *Expr) *Expr { return newNode("ceil", n.Type, n) }

// Round rounds a double below 2^53 to a whole one, halves away from zero.
func Round(n *Expr) *Expr { return newNode("round", n.Type, n) }

// ToDouble is the double nearest to a decimal.
func ToDouble(decimal *Expr) *Expr { return newNode("to_double", Double, decimal) }

// NewTimeLiteral is a literal of a timestamp type, or the UTC date for a date type.
func NewTimeLiteral(at time.Time, t table.Type) *Expr {
	layout := "2006-01-02 15:04:05.999999"
	if t.Kind == table.Date {
		layout = time.DateOnly
	}
	return newNode("instant", t).withText(at.UTC().Format(layout))
}

// Now is the warehouse's clock, as a Timestamp in UTC whatever the session's zone.
func Now() *Expr { return newNode("now", Timestamp) }

// ConvertTimestamp returns the same instant in another timestamp type, whatever the session's zone.
func ConvertTimestamp(at *Expr, t table.Type) *Expr {
	if at.Type.Kind == t.Kind {
		return at
	}
	return newNode("rezone", t, at)
}

// ToMicros is a timestamp's Unix time in microseconds.
func ToMicros(at *Expr) *Expr { return newNode("micros", Int64, ConvertTimestamp(at, Timestamp)) }

// FromMicros is the opposite of ToMicros, for the years 1 to 9999.
func FromMicros(n *Expr) *Expr { return newNode("from_micros", Timestamp, n) }

// ISOText formats a timestamp as 2006-01-02T15:04:05.000Z.
func ISOText(at *Expr) *Expr { return newNode("iso_text", String, ConvertTimestamp(at, Timestamp)) }
