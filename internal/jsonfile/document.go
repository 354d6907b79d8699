// Package jsonfile parses JSON with positions, exact numbers and limits on size and depth.
package jsonfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/dustin/go-humanize"
)

// MaxBytes limits a document. The largest schema in Iglu Central is 32 KiB.
const MaxBytes = 2 << 20

// MaxDepth limits the levels of JSON, and again of schemas once every $ref is followed.
const MaxDepth = 128

// Element is a JSON value with its member order and source offset.
type Element struct {
	Token    json.Token // a scalar, or the json.Delim that opens an object or array
	Offset   int
	Keys     []string // an object's, in the document's order
	Members  map[string]*Element
	Items    []*Element
	IsObject bool
	IsArray  bool
}

// PositionError is an error at a line and column of a document.
type PositionError struct {
	Line, Column int
	Cause        error
}

func (e *PositionError) Error() string { return fmt.Sprintf("%d:%d: %v", e.Line, e.Column, e.Cause) }

// NewErrorAt returns a *PositionError for the byte offset in text.
func NewErrorAt(text []byte, offset int, format string, args ...any) error {
	before := text[:min(max(offset, 0), len(text))]
	lineStart := bytes.LastIndexByte(before, '\n') + 1
	return &PositionError{1 + bytes.Count(before, []byte("\n")), 1 + utf8.RuneCount(before[lineStart:]), fmt.Errorf(format, args...)}
}

// WrapWithName puts a document's name before one of its errors, as name:line:column where that is known.
func WrapWithName(name string, err error) error {
	if positioned := (*PositionError)(nil); errors.As(err, &positioned) {
		return fmt.Errorf("%s:%w", name, err)
	}
	return fmt.Errorf("%s: %w", name, err)
}

// UnmarshalStrictly is json.Unmarshal with errors that give a line and column.
func UnmarshalStrictly(text []byte, target any) error {
	err := json.Unmarshal(text, target)
	if syntax := (*json.SyntaxError)(nil); errors.As(err, &syntax) {
		return NewErrorAt(text, int(syntax.Offset)-1, "not valid JSON: %v", err)
	}
	if mismatch := (*json.UnmarshalTypeError)(nil); errors.As(err, &mismatch) {
		kind, _, _ := strings.Cut(mismatch.Value, " ")
		return NewErrorAt(text, int(mismatch.Offset)-1, "unexpected %s for %q", kind, mismatch.Field)
	}
	return err
}

// ReadDocument reads a schema's JSON, within the limits.
func ReadDocument(text []byte) (*Element, error) {
	if len(text) > MaxBytes {
		return nil, fmt.Errorf("larger than the limit of %s", humanize.IBytes(MaxBytes))
	}
	if !json.Valid(text) {
		return nil, UnmarshalStrictly(text, new(json.RawMessage))
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	document, err := readElement(decoder, text, 1)
	if err == nil && !document.IsObject {
		return nil, NewErrorAt(text, document.Offset, "a schema must be a JSON object")
	}
	return document, err
}

// FindNextValue is the offset at which a decoder's next value starts.
func FindNextValue(text []byte, decoder *json.Decoder) int {
	return len(text) - len(bytes.TrimLeft(text[decoder.InputOffset():], " \t\r\n,:"))
}

func readElement(decoder *json.Decoder, text []byte, depth int) (*Element, error) {
	offset := FindNextValue(text, decoder)
	if depth > MaxDepth {
		return nil, NewErrorAt(text, offset, "nested deeper than the limit of %d levels", MaxDepth)
	}
	token, err := decoder.Token()
	if err != nil {
		return nil, err
	}
	if number, ok := token.(json.Number); ok && !IsWithinRange(number) {
		return nil, NewErrorAt(text, offset, "a number is past the limit of %d digits, or of 1.8e308", MaxDigits)
	}
	e := &Element{Token: token, Offset: offset, IsObject: token == json.Delim('{'), IsArray: token == json.Delim('[')}
	if !e.IsObject && !e.IsArray {
		return e, nil
	}
	if e.IsObject {
		e.Members = map[string]*Element{}
	}
	for decoder.More() {
		var key json.Token
		if e.IsObject {
			if key, err = decoder.Token(); err != nil {
				return nil, err
			}
		}
		child, err := readElement(decoder, text, depth+1)
		if err != nil {
			return nil, err
		}
		e.addChild(key, child)
	}
	_, err = decoder.Token()
	return e, err
}

// addChild appends an item, or sets a member. Of two members with one key the last wins, as in Enrich.
func (e *Element) addChild(key json.Token, child *Element) {
	name, isMember := key.(string)
	if !isMember {
		e.Items = append(e.Items, child)
		return
	}
	if e.Members[name] == nil {
		e.Keys = append(e.Keys, name)
	}
	e.Members[name] = child
}

// GetText returns a string member, or "".
func (e *Element) GetText(key string) string {
	if member := e.Members[key]; member != nil {
		text, _ := member.Token.(string)
		return text
	}
	return ""
}

// ToValue converts to nil, bool, json.Number, string, []any or map[string]any.
func (e *Element) ToValue() any {
	switch {
	case e.IsObject:
		object := make(map[string]any, len(e.Members))
		for key, member := range e.Members {
			object[key] = member.ToValue()
		}
		return object
	case e.IsArray:
		array := make([]any, len(e.Items))
		for i, item := range e.Items {
			array[i] = item.ToValue()
		}
		return array
	}
	return e.Token
}

// FormatCanonical is the same for documents that differ only in white space and the order of members.
func (e *Element) FormatCanonical() []byte {
	text, _ := json.Marshal(e.ToValue()) // what was decoded always encodes
	return text
}
