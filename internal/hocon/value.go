package hocon

import "encoding/json"

// value is an object if members is not nil, a scalar if literal is not empty, and otherwise an array.
type value struct {
	offset  int    // in the source text
	literal string // as JSON
	items   []*value
	keys    []string // in the source's order
	members map[string]*value
	// blocksMerge marks an object that replaced a value of another type, and so hides all earlier definitions of its key.
	blocksMerge bool
}

func newObject(offset int) *value { return &value{offset: offset, members: map[string]*value{}} }

func newString(offset int, text string) *value {
	return &value{offset: offset, literal: encodeString(text)}
}

func encodeString(text string) string {
	literal, _ := json.Marshal(text) // a string always encodes
	return string(literal)
}

// setMember applies HOCON's rule for duplicate keys: two objects are merged, and otherwise the later value is kept.
func (v *value) setMember(key string, member *value) {
	previous := v.members[key]
	switch {
	case previous == nil:
		v.keys, v.members[key] = append(v.keys, key), member
	case previous.members != nil && member.members != nil && !member.blocksMerge:
		for _, childKey := range member.keys {
			previous.setMember(childKey, member.members[childKey])
		}
	default:
		v.members[key], member.blocksMerge = member, true
	}
}

// encoder writes JSON, and records where each value starts in the output and in the source.
type encoder struct {
	text                         []byte
	outputOffsets, sourceOffsets []int
}

func (e *encoder) writeValue(v *value) {
	e.outputOffsets, e.sourceOffsets = append(e.outputOffsets, len(e.text)), append(e.sourceOffsets, v.offset)
	switch {
	case v.literal != "":
		e.writeText(v.literal)
	case v.members != nil:
		e.writeText("{")
		for i, key := range v.keys {
			if i > 0 {
				e.writeText(",")
			}
			e.writeText(encodeString(key) + ":")
			e.writeValue(v.members[key])
		}
		e.writeText("}")
	default:
		e.writeText("[")
		for i, item := range v.items {
			if i > 0 {
				e.writeText(",")
			}
			e.writeValue(item)
		}
		e.writeText("]")
	}
}

func (e *encoder) writeText(text string) { e.text = append(e.text, text...) }
