package zetasql

import (
	"fmt"
	"iter"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// Message is a request, by field name. A value is a string (an enum's name too), a bool, a Message,
// an encoded message as []byte, or a slice of strings, Messages or encoded messages.
type Message map[string]any

func (m Message) encodeFields(descriptor protoreflect.MessageDescriptor) []byte {
	var wire []byte
	for name, value := range m {
		field := descriptor.Fields().ByName(protoreflect.Name(name))
		switch values := value.(type) {
		case []string:
			wire = appendFields(wire, field, values...)
		case []Message:
			wire = appendFields(wire, field, values...)
		case [][]byte:
			wire = appendFields(wire, field, values...)
		default:
			wire = appendFields(wire, field, value)
		}
	}
	return wire
}

func appendFields[T any](wire []byte, field protoreflect.FieldDescriptor, values ...T) []byte {
	for _, value := range values {
		switch value := any(value).(type) {
		case bool:
			wire = appendVarint(wire, field.Number(), protowire.EncodeBool(value))
		case string:
			if enum := field.Enum(); enum != nil {
				wire = appendVarint(wire, field.Number(), uint64(enum.Values().ByName(protoreflect.Name(value)).Number()))
			} else {
				wire = appendBytes(wire, field.Number(), []byte(value))
			}
		case []byte:
			wire = appendBytes(wire, field.Number(), value)
		case Message:
			wire = appendBytes(wire, field.Number(), value.encodeFields(field.Message()))
		default:
			panic(fmt.Sprintf("%s cannot hold a %T", field.FullName(), value))
		}
	}
	return wire
}

func appendVarint(wire []byte, number protowire.Number, value uint64) []byte {
	return protowire.AppendVarint(protowire.AppendTag(wire, number, protowire.VarintType), value)
}

func appendBytes(wire []byte, number protowire.Number, value []byte) []byte {
	return protowire.AppendBytes(protowire.AppendTag(wire, number, protowire.BytesType), value)
}

// Node is a message or scalar in a reply. It is decoded on demand, because syntax trees run to megabytes.
// The trees' inheritance is hidden: a node has its parents' fields, and "Any" wrappers are stepped through.
// The zero Node stands for an absent field.
type Node struct {
	field  protoreflect.FieldDescriptor
	kind   protoreflect.MessageDescriptor
	bytes  []byte
	number uint64
}

// scanFields yields the fields of an encoded message, without their descriptors.
func scanFields(wire []byte) iter.Seq2[protowire.Number, Node] {
	return func(yield func(protowire.Number, Node) bool) {
		for rest := wire; len(rest) > 0; {
			number, encoding, size := protowire.ConsumeTag(rest)
			rest = rest[size:]
			var node Node
			switch encoding {
			case protowire.VarintType:
				node.number, size = protowire.ConsumeVarint(rest)
			case protowire.Fixed64Type:
				node.number, size = protowire.ConsumeFixed64(rest)
			case protowire.BytesType:
				node.bytes, size = protowire.ConsumeBytes(rest)
			default:
				size = protowire.ConsumeFieldValue(number, encoding, rest)
			}
			rest = rest[size:]
			if !yield(number, node) {
				return
			}
		}
	}
}

// IterateChildren yields the fields that are set, by name.
func (n Node) IterateChildren() iter.Seq2[string, Node] {
	return func(yield func(string, Node) bool) { n.yieldChildren(yield) }
}

func (n Node) yieldChildren(yield func(string, Node) bool) bool {
	if n.kind == nil {
		return true
	}
	for number, child := range scanFields(n.bytes) {
		if child.field = n.kind.Fields().ByNumber(number); child.field == nil {
			continue
		}
		child.kind = child.field.Message()
		name := string(child.field.Name())
		if name == "parent" {
			if !child.yieldChildren(yield) {
				return false
			}
		} else if !yield(name, child.unwrapNode()) {
			return false
		}
	}
	return true
}

func (n Node) unwrapNode() Node {
	if strings.HasPrefix(n.GetKind(), "Any") {
		for _, inner := range n.IterateChildren() {
			return inner
		}
	}
	return n
}

// GetField follows a path of field names.
func (n Node) GetField(path ...string) Node {
	if len(path) == 0 {
		return n
	}
	for name, child := range n.IterateChildren() {
		if name == path[0] {
			return child.GetField(path[1:]...)
		}
	}
	return Node{}
}

// GetList reads a repeated field.
func (n Node) GetList(field string) []Node {
	var items []Node
	for name, child := range n.IterateChildren() {
		if name == field {
			items = append(items, child)
		}
	}
	return items
}

// WalkTree visits a tree's messages from the top, leaving out types and signatures, which are most of its bulk.
func (n Node) WalkTree(visit func(Node)) {
	visit(n)
	for _, child := range n.IterateChildren() {
		if child.IsSyntax() {
			child.WalkTree(visit)
		}
	}
}

// IsSyntax reports whether the node is a part of a parsed or resolved statement that can have others in it.
func (n Node) IsSyntax() bool {
	kind := n.GetKind()
	return strings.HasPrefix(kind, "AST") || strings.HasPrefix(kind, "Resolved") && kind != "ResolvedColumn"
}

// GetKind names a message's type, such as ResolvedTableScan.
func (n Node) GetKind() string {
	if n.kind == nil {
		return ""
	}
	return strings.TrimSuffix(string(n.kind.Name()), "Proto")
}

// IsSet reports whether the field is set.
func (n Node) IsSet() bool { return n.field != nil }

// AsInt reads an integer.
func (n Node) AsInt() int64 { return int64(n.number) }

// AsBool reads a boolean.
func (n Node) AsBool() bool { return n.number != 0 }

// AsText reads a string, or an enum's name.
func (n Node) AsText() string {
	if n.IsSet() && n.field.Enum() != nil {
		return string(n.field.Enum().Values().ByNumber(protoreflect.EnumNumber(n.number)).Name())
	}
	return string(n.bytes)
}

// AsValue reads a ValueProto, or a table's row.
func (n Node) AsValue() Value { return n.bytes }

// GetSpan returns the byte offsets of a parsed node in its SQL.
func (n Node) GetSpan() (start, end int) {
	location := n.GetField("parse_location_range")
	return int(location.GetField("start").AsInt()), int(location.GetField("end").AsInt())
}
