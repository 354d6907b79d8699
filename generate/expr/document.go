package expr

import (
	"slices"
	"strings"

	"github.com/snowmend/snowmend/schema"
)

// Document is a JSON value under a series of edits. It keeps edited members as separate expressions, and rebuilds
// an object only when that is read, so edits of different members do not depend on each other.
type Document struct {
	value      *Expr
	editedKeys []string
	members    map[string]*Document
	// mayRemove is set if value can be NULL where the unedited member is present.
	mayRemove bool
}

// NewDocument starts with no edits.
func NewDocument(value *Expr) *Document { return &Document{value: value} }

// TakeSnapshot returns a copy that can be read without affecting the expressions that d builds later.
func (d *Document) TakeSnapshot() *Document {
	clone := &Document{value: d.value, editedKeys: slices.Clone(d.editedKeys), members: map[string]*Document{}, mayRemove: d.mayRemove}
	for key, member := range d.members {
		clone.members[key] = member.TakeSnapshot()
	}
	return clone
}

// Read returns the current value at a path of keys.
func (d *Document) Read(keys schema.Path) *Expr {
	if len(keys) == 0 {
		d.rebuildObject()
		return d.value
	}
	if member := d.members[keys[0].Key]; member != nil {
		return member.Read(keys[1:])
	}
	return GetPath(d.value, keys)
}

// GetPath follows a path of keys.
func GetPath(value *Expr, keys schema.Path) *Expr {
	for _, segment := range keys {
		value = GetMember(value, segment.Key)
	}
	return value
}

// IsObject tests whether the document is an object, which no edit of a member changes.
func (d *Document) IsObject() *Expr { return IsJSONType(d.value, schema.TypeObject) }

// Write replaces the value at a path of keys. The new value has to be NULL where its parent is not an object.
// With mayRemove, NULL removes a member; otherwise it has to be NULL only where the member is absent.
func (d *Document) Write(keys schema.Path, value *Expr, mayRemove bool) {
	if len(keys) == 0 {
		*d = Document{value: value, mayRemove: d.mayRemove || mayRemove}
		return
	}
	key := keys[0].Key
	if d.members == nil {
		d.members = map[string]*Document{}
	}
	if d.members[key] == nil {
		d.editedKeys, d.members[key] = append(d.editedKeys, key), NewDocument(GetMember(d.value, key))
	}
	d.members[key].Write(keys[1:], value, mayRemove)
}

func (d *Document) rebuildObject() {
	needsEscapes := func(key string) bool { return key == "" || strings.ContainsAny(key, `"\`) }
	object, remainingKeys := d.value, d.editedKeys
	if keys := slices.DeleteFunc(slices.Clone(d.editedKeys), needsEscapes); len(keys) > 1 {
		values := MapSlice(keys, func(key string) *Expr { return d.members[key].Read(nil) })
		object = BindValue("edited", If(d.IsObject(), withMembers(object, keys, values), object))
		remainingKeys = slices.DeleteFunc(remainingKeys, func(key string) bool { return !needsEscapes(key) })
	}
	for _, key := range remainingKeys {
		value := d.members[key].Read(nil)
		branches := []When{{If: NotNull(value), Then: SetMember(object, key, value)}}
		if d.members[key].mayRemove {
			branches = append(branches, When{If: d.IsObject(), Then: RemoveMember(object, key)})
		}
		object = BindValue("edited", Case(branches, object))
	}
	*d = Document{value: object, mayRemove: d.mayRemove}
}
