package importer

import (
	"bytes"
	"encoding/json/jsontext"
	"iter"
	"strconv"
	"unicode/utf16"
)

// maxDepth is below every warehouse's limit on nested JSON, and ten times Enrich's default.
const maxDepth = 400

// document is JSON text with the position of each value in it. An import reads every byte of its input but uses a third of it, and copies
// most of that unchanged, so nothing is decoded until it is required.
type document struct {
	text  []byte
	nodes []node // in text order; an object's children are its keys and values in turn
}

type node struct {
	start, end int32
	next       int32 // the index of the first node after this one's descendants
	hasEscapes bool
}

// value is a node of a document. The zero value is an absent member, which reads as null.
type value struct {
	*document
	index int32
}

// parseValue parses the value that starts at offset in UTF-8 text, replacing the document's content.
// It returns the offset after the value and any white space, or that of the first invalid byte.
func (d *document) parseValue(text []byte, offset int) (root value, end int, isValid bool) {
	d.text, d.nodes = text, d.nodes[:0]
	end, isValid = d.scanValue(offset, 0)
	return value{d, 0}, end, isValid
}

// peekByte returns 0, which is valid nowhere in JSON, at the end of the text.
func (d *document) peekByte(offset int) byte {
	if offset < len(d.text) {
		return d.text[offset]
	}
	return 0
}

func (d *document) skipSpace(offset int) int {
	for c := d.peekByte(offset); c <= ' ' && (c == ' ' || c == '\t' || c == '\r' || c == '\n'); c = d.peekByte(offset) {
		offset++
	}
	return offset
}

func (d *document) scanValue(offset, depth int) (end int, isValid bool) {
	offset = d.skipSpace(offset)
	index, hasEscapes := len(d.nodes), false
	d.nodes = append(d.nodes, node{})
	switch d.peekByte(offset) {
	case '"':
		end, hasEscapes, isValid = d.scanString(offset + 1)
	case 'n':
		end, isValid = d.scanLiteral(offset, "null")
	case 't':
		end, isValid = d.scanLiteral(offset, "true")
	case 'f':
		end, isValid = d.scanLiteral(offset, "false")
	case '{':
		end, isValid = d.scanChildren(offset+1, '}', depth+1)
	case '[':
		end, isValid = d.scanChildren(offset+1, ']', depth+1)
	default:
		end, isValid = scanNumber(d.text, offset)
	}
	if !isValid {
		return end, false
	}
	d.nodes[index] = node{int32(offset), int32(end), int32(len(d.nodes)), hasEscapes}
	return d.skipSpace(end), true
}

func (d *document) scanLiteral(offset int, literal string) (end int, isValid bool) {
	if end = offset + len(literal); end > len(d.text) || string(d.text[offset:end]) != literal {
		return offset, false
	}
	return end, true
}

func (d *document) scanChildren(offset int, closer byte, depth int) (end int, isValid bool) {
	if offset = d.skipSpace(offset); depth > maxDepth {
		return offset, false
	} else if d.peekByte(offset) == closer {
		return offset + 1, true
	}
	for {
		if closer == '}' {
			if offset = d.skipSpace(offset); d.peekByte(offset) != '"' {
				return offset, false
			}
			if offset, isValid = d.scanValue(offset, depth); !isValid || d.peekByte(offset) != ':' {
				return offset, false
			}
			offset++
		}
		if offset, isValid = d.scanValue(offset, depth); isValid && d.peekByte(offset) == closer {
			return offset + 1, true
		} else if !isValid || d.peekByte(offset) != ',' {
			return offset, false
		}
		offset++
	}
}

var isPlainStringByte = func() (table [256]bool) {
	for c := range table {
		table[c] = c >= ' ' && c != '"' && c != '\\'
	}
	return table
}()

func (d *document) scanString(offset int) (end int, hasEscapes, isValid bool) {
	for text := d.text; ; hasEscapes = true {
		for offset < len(text) && isPlainStringByte[text[offset]] {
			offset++
		}
		if c := d.peekByte(offset); c == '"' {
			return offset + 1, hasEscapes, true
		} else if c != '\\' {
			return offset, hasEscapes, false
		}
		switch d.peekByte(offset + 1) {
		case '"', '\\', '/', 'b', 'f', 'n', 'r', 't':
			offset += 2
			continue
		}
		// An unpaired surrogate has no UTF-8 form, so no warehouse can store it.
		unit, isValid := d.scanCodeUnit(offset)
		if utf16.IsSurrogate(unit) {
			low, _ := d.scanCodeUnit(offset + 6)
			if isValid = utf16.DecodeRune(unit, low) != '\ufffd'; isValid {
				offset += 6
			}
		}
		if !isValid {
			return offset, hasEscapes, false
		}
		offset += 6
	}
}

func (d *document) scanCodeUnit(offset int) (unit rune, isValid bool) {
	if offset+6 > len(d.text) || string(d.text[offset:offset+2]) != `\u` {
		return 0, false
	}
	parsed, err := strconv.ParseUint(string(d.text[offset+2:offset+6]), 16, 16)
	return rune(parsed), err == nil
}

func scanNumber(text []byte, offset int) (end int, isValid bool) {
	skipOneOf := func(a, b byte) bool {
		if offset < len(text) && (text[offset] == a || text[offset] == b) {
			offset++
			return true
		}
		return false
	}
	skipDigits := func() bool {
		start := offset
		for offset < len(text) && text[offset] >= '0' && text[offset] <= '9' {
			offset++
		}
		return offset > start
	}
	skipOneOf('-', '-')
	isValid = (skipOneOf('0', '0') || skipDigits()) && (!skipOneOf('.', '.') || skipDigits())
	if isValid && skipOneOf('e', 'E') {
		skipOneOf('+', '-')
		isValid = skipDigits()
	}
	return offset, isValid
}

// getKind returns the first byte of the value's text, with '0' for every number.
func (v value) getKind() jsontext.Kind {
	if v.document == nil {
		return jsontext.KindNull
	}
	if first := v.text[v.nodes[v.index].start]; first != '-' && (first < '0' || first > '9') {
		return jsontext.Kind(first)
	}
	return jsontext.KindNumber
}

func (v value) isNull() bool { return v.getKind() == jsontext.KindNull }

func (v value) isEmptyObject() bool {
	return v.getKind() == jsontext.KindBeginObject && v.nodes[v.index].next == v.index+1
}

// getJSON returns the value's text as it is in the document.
func (v value) getJSON() []byte {
	if v.document == nil {
		return []byte("null")
	}
	return v.text[v.nodes[v.index].start:v.nodes[v.index].end]
}

// getText returns a string's content, and nil for any other kind.
func (v value) getText() []byte {
	if v.getKind() != jsontext.KindString {
		return nil
	}
	quoted := v.getJSON()
	if !v.nodes[v.index].hasEscapes {
		return quoted[1 : len(quoted)-1]
	}
	return v.appendText(nil)
}

// appendText appends a string's content.
func (v value) appendText(buffer []byte) []byte {
	buffer, _ = jsontext.AppendUnquote(buffer, v.getJSON()) // parseValue has validated it
	return buffer
}

// listMembers yields an object's keys and values, and nothing for any other kind.
func (v value) listMembers() iter.Seq2[value, value] {
	return func(yield func(key, member value) bool) {
		if v.getKind() != jsontext.KindBeginObject {
			return
		}
		for i := v.index + 1; i < v.nodes[v.index].next && yield(value{v.document, i}, value{v.document, i + 1}); {
			i = v.nodes[i+1].next
		}
	}
}

// listItems yields an array's items, and nothing for any other kind.
func (v value) listItems() iter.Seq[value] {
	return func(yield func(item value) bool) {
		if v.getKind() != jsontext.KindBeginArray {
			return
		}
		for i := v.index + 1; i < v.nodes[v.index].next && yield(value{v.document, i}); {
			i = v.nodes[i].next
		}
	}
}

// findMember returns an object's last member called name, as the pipeline's parser does.
func (v value) findMember(name string) (found value) {
	for key, member := range v.listMembers() {
		if string(key.getText()) == name {
			found = member
		}
	}
	return found
}

// appendSeparator appends a comma, unless buffer ends with an opening bracket.
func appendSeparator(buffer []byte) []byte {
	if bytes.HasSuffix(buffer, []byte("{")) || bytes.HasSuffix(buffer, []byte("[")) {
		return buffer
	}
	return append(buffer, ',')
}

// appendKey appends the start of an object's member. name must require no escapes.
func appendKey(buffer []byte, name string) []byte {
	return append(append(append(appendSeparator(buffer), '"'), name...), '"', ':')
}

// appendQuoted appends text, which must require no escapes, as a JSON string.
func appendQuoted[Text string | []byte](buffer []byte, text Text) []byte {
	return append(append(append(buffer, '"'), text...), '"')
}
