package table

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/snowmend/snowmend/internal/jsonfile"
)

// TypeNames maps a dialect's upper-case catalog type names, without parameters, to kinds.
// A name with its parameters, such as "NUMBER(38,0)", may be listed too, and then comes first.
type TypeNames map[string]Kind

var errTruncated = errors.New("it is truncated; export the whole type (on Databricks, full_data_type)")

// ParseType reads a type in any catalog's syntax: STRUCT<a INT64 NOT NULL>, STRUCT(a INTEGER)[], struct<a:int>,
// array(row(a bigint)), ARRAY<…>, VARCHAR(9) or DECIMAL(18,2). A name that the dialect does not list has the kind Other.
// A decimal with no parameters is BigQuery's: NUMERIC is (38,9) and BIGNUMERIC (76,38).
func ParseType(text string, names TypeNames) (Type, error) {
	p := typeParser{rest: text, names: names}
	t := p.parseType(1)
	p.parseModifiers()
	if p.skipSpace(); p.rest != "" {
		p.recordExpected("the end")
	}
	if p.err != nil {
		return Type{}, fmt.Errorf("cannot read the type %.60q: %w", text, p.err)
	}
	return t, nil
}

// typeParser keeps its first error and discards the remaining text, so that every loop terminates.
type typeParser struct {
	rest  string
	names TypeNames
	err   error
}

func (p *typeParser) parseType(depth int) Type {
	if depth > jsonfile.MaxDepth {
		p.recordError(fmt.Errorf("it is nested deeper than the limit of %d levels", jsonfile.MaxDepth))
		return Type{}
	}
	p.skipSpace()
	start := p.rest
	t := p.parseBaseType(depth)
	for ; p.acceptSymbol("["); depth++ {
		if depth >= jsonfile.MaxDepth {
			return p.parseType(depth + 1)
		}
		if p.acceptSymbol("]") {
			t = Type{Kind: Array, Element: new(t)}
			continue
		}
		p.scanWord()
		p.requireSymbol("]")
		t = Type{Kind: Other, Name: p.getTextSince(start)}
	}
	return t
}

func (p *typeParser) parseBaseType(depth int) Type {
	start := p.rest
	name := strings.ToUpper(p.scanWord())
	switch {
	case name == "":
		p.recordExpected("a type")
		return Type{}
	case name == "STRUCT" && p.acceptSymbol("<"):
		return p.parseStructType(">", depth)
	case (name == "STRUCT" || name == "ROW") && p.acceptSymbol("("):
		return p.parseStructType(")", depth)
	case name == "ARRAY" && p.acceptSymbol("<"):
		t := Type{Kind: Array, Element: new(p.parseType(depth + 1))}
		t.ElementNotNull = p.parseModifiers()
		p.requireSymbol(">")
		return t
	case name == "ARRAY" && p.acceptSymbol("("):
		t := Type{Kind: Array, Element: new(p.parseType(depth + 1))}
		p.requireSymbol(")")
		return t
	}
	name += p.scanNameSuffix()
	parameters := p.scanGroup()
	name += p.scanNameSuffix() // as in TIMESTAMP(3) WITH TIME ZONE
	t, known := p.names.lookupScalar(name, parameters)
	switch {
	case known:
		return t
	case parameters == "" && (name == "STRUCT" || name == "ARRAY" || name == "RECORD"):
		p.recordError(errTruncated)
	}
	return Type{Kind: Other, Name: p.getTextSince(start)}
}

func (names TypeNames) lookupScalar(name, parameters string) (Type, bool) {
	parameters = strings.ReplaceAll(parameters, " ", "")
	kind, known := names[name+parameters]
	if !known {
		kind, known = names[name]
	}
	var numbers []int
	for part := range strings.FieldsFuncSeq(parameters, func(r rune) bool { return strings.ContainsRune("(,)", r) }) {
		number, err := strconv.ParseUint(part, 10, 31)
		known = known && err == nil
		numbers = append(numbers, int(number))
	}
	t := Type{Kind: kind}
	switch {
	case !known || kind == Other || kind == Struct || kind == Array:
		return Type{}, false
	case kind == String && len(numbers) > 0 && !slices.Contains(unlimitedLengths, numbers[0]):
		t.Length = numbers[0]
	case kind == Decimal && len(numbers) > 0:
		t.Precision, t.Scale = numbers[0], append(numbers, 0)[1]
	case kind == Decimal && strings.HasPrefix(name, "BIG"):
		t.Precision, t.Scale = 76, 38
	case kind == Decimal && name == "NUMERIC":
		t.Precision, t.Scale = 38, 9
	case kind == Decimal:
		return Type{}, false
	}
	return t, true
}

// unlimitedLengths are what Snowflake reports for a string that was declared with no length.
var unlimitedLengths = []int{16 << 20, 128 << 20}

func (p *typeParser) parseStructType(closer string, depth int) Type {
	t := Type{Kind: Struct}
	if p.acceptSymbol(closer) {
		return t
	}
	for more := true; more; more = p.acceptSymbol(",") {
		field := Field{Name: p.parseFieldName()}
		p.acceptSymbol(":")
		field.Type = p.parseType(depth + 1)
		field.NotNull = p.parseModifiers()
		t.Fields = append(t.Fields, field)
	}
	p.requireSymbol(closer)
	return t
}

func (p *typeParser) parseFieldName() string {
	if p.skipSpace(); strings.HasPrefix(p.rest, `"`) || strings.HasPrefix(p.rest, "`") {
		return p.scanQuoted()
	}
	if strings.HasPrefix(p.rest, "...") {
		p.recordError(errTruncated)
	}
	name := p.scanUntil(func(r rune) bool { return r <= ' ' || strings.ContainsRune(":,<>()", r) })
	if name == "" {
		p.recordExpected("a field name")
	}
	return name
}

// parseModifiers reads what may follow a type, and reports whether that includes NOT NULL.
func (p *typeParser) parseModifiers() (notNull bool) {
	for {
		switch {
		case p.acceptWord("NOT"):
			if notNull = true; !p.acceptWord("NULL") {
				p.recordExpected("NULL")
			}
		case p.acceptWord("OPTIONS"):
			p.scanGroup()
		case p.acceptWord("COMMENT"), p.acceptWord("COLLATE"):
			if p.scanWord() == "" {
				p.scanQuoted()
			}
		default:
			return notNull
		}
	}
}

// scanNameSuffix reads the rest of a name such as DOUBLE PRECISION.
func (p *typeParser) scanNameSuffix() string {
	var words strings.Builder
	for {
		before := p.rest
		switch word := strings.ToUpper(p.scanWord()); word {
		case "", "NOT", "OPTIONS", "COMMENT", "COLLATE":
			p.rest = before
			return words.String()
		default:
			words.WriteString(" " + word)
		}
	}
}
