package schema

import (
	"errors"
	"fmt"
	"slices"
)

// MaxVersions limits version probing, in case a registry returns a schema for every request.
const MaxVersions = 1000

var (
	// ErrNotFound means that every registry answered, and none has the schema.
	ErrNotFound = errors.New("schema not found")
	// ErrInvalidSchema means that a registry has the schema, and that Enrich would reject it.
	ErrInvalidSchema = errors.New("invalid schema")
	// ErrTooManyVersions means that a schema has more than MaxVersions.
	ErrTooManyVersions = fmt.Errorf("the schema has more than the limit of %d versions", MaxVersions)
)

// Set is a fixed collection of schemas. A nil Set is empty.
type Set struct {
	schemas map[Key]*Schema // includes invalid schemas, which only ListFamily returns
	keys    []Key           // ascending
}

// NewSet returns a set of schemas. If two have the same key, the last is kept.
func NewSet(schemas ...*Schema) *Set {
	set := &Set{schemas: make(map[Key]*Schema, len(schemas))}
	for _, schema := range schemas {
		set.schemas[schema.Key] = schema
	}
	for key := range set.schemas {
		if set.FindSchema(key) != nil {
			set.keys = append(set.keys, key)
		}
	}
	slices.SortFunc(set.keys, Key.Compare)
	return set
}

// FindSchema returns a schema, or nil.
func (s *Set) FindSchema(key Key) *Schema {
	if s == nil || s.schemas[key] == nil || s.schemas[key].Invalid != nil {
		return nil
	}
	return s.schemas[key]
}

// ListKeys lists every key in ascending order.
func (s *Set) ListKeys() []Key {
	if s == nil {
		return nil
	}
	return slices.Clone(s.keys)
}

// ListMatching lists the keys that match, in ascending order.
func (s *Set) ListMatching(criterion Criterion) []Key {
	return slices.DeleteFunc(s.ListKeys(), func(key Key) bool { return !criterion.MatchesKey(key) })
}

// ListFamily returns the versions that a typed loader merges for key: from the first of its model up to key.
func (s *Set) ListFamily(key Key) ([]*Schema, error) {
	if s.FindSchema(key) == nil {
		return nil, fmt.Errorf("%s: %w", key, ErrNotFound)
	}
	family, gap, err := ProbeFamily(key, func(earlier Key) (*Schema, error) { return s.schemas[earlier], nil })
	if gap != nil {
		return nil, fmt.Errorf("no loader can type %s, because the earlier version %s is missing: publish it", key, gap)
	}
	return family, err
}

// ProbeFamily finds versions as loaders do: it raises the addition until one is absent, then the revision.
// It stops at a gap, a version that must exist and does not. find returns nil for an absent version.
func ProbeFamily(key Key, find func(Key) (*Schema, error)) (family []*Schema, gap *Version, err error) {
	for next := (Version{Model: key.Version.Model}); next.Compare(key.Version) <= 0; {
		found, err := find(key.WithVersion(next))
		switch {
		case err != nil:
			return nil, nil, err
		case len(family) >= MaxVersions:
			return nil, nil, ErrTooManyVersions
		case found != nil:
			family = append(family, found)
			next.Addition++
		case next.Addition == 0 || next.Revision == key.Version.Revision:
			return family, &next, nil
		default:
			next.Revision, next.Addition = next.Revision+1, 0
		}
	}
	return family, nil, nil
}
