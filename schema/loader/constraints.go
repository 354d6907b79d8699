package loader

import (
	"cmp"
	"encoding/json"
	"maps"
	"reflect"
	"slices"

	"github.com/snowmend/snowmend/internal/jsonfile"
	"github.com/snowmend/snowmend/schema"
)

const numericTypes = schema.TypeInteger | schema.TypeNumber

// typeConstraints holds the keywords that typed loaders read, with tuples and alternatives merged. It is immutable.
// Merging can leave types or enum empty, which differs from absent.
type typeConstraints struct {
	typed, enumerated bool
	types             schema.JSONTypes
	enum              []any

	minimum, maximum, multipleOf json.Number
	format                       string
	items                        *typeConstraints

	properties map[string]*typeConstraints
	required   []string
	closed     bool
	additional *typeConstraints
}

// readScalarConstraints copies the keywords of node that have no subschemas.
func readScalarConstraints(node *schema.Node) *typeConstraints {
	return &typeConstraints{
		typed: node.Types != 0, types: node.Types, enumerated: node.Enum != nil, enum: node.Enum,
		minimum: node.Minimum, maximum: node.Maximum, multipleOf: node.MultipleOf, format: node.Format,
	}
}

func readConstraints(node *schema.Node) *typeConstraints {
	if node == nil {
		return nil
	}
	constraints := readScalarConstraints(node)
	constraints.required = node.Required
	constraints.closed = node.Closed || node.Types&schema.TypeObject != 0 && declaresProperties(node)
	if !constraints.closed {
		constraints.additional = readConstraints(node.AdditionalProperties)
	}
	constraints.properties = make(map[string]*typeConstraints, len(node.Properties))
	for _, property := range node.Properties {
		constraints.properties[property.Name] = readConstraints(property.Schema)
	}
	constraints.items = readConstraints(node.Items)
	if node.Tuple != nil {
		constraints.items = readConstraints(node.AdditionalItems)
		for _, item := range node.Tuple {
			constraints.items = mergeOptional(constraints.items, readConstraints(item), unionConstraints)
		}
	}
	var merged *typeConstraints
	for _, alternative := range slices.Concat(node.OneOf, node.AnyOf) {
		merged = mergeOptional(merged, intersectConstraints(constraints, readConstraints(alternative)), unionConstraints)
	}
	return cmp.Or(merged, constraints)
}

func declaresProperties(node *schema.Node) bool {
	return len(node.Properties) > 0 || slices.ContainsFunc(slices.Concat(node.OneOf, node.AnyOf), declaresProperties)
}

func (constraints *typeConstraints) allowsTypes(types schema.JSONTypes) bool {
	return !constraints.typed || constraints.types&types != 0
}

// hasOnlyType reports whether the types, ignoring null, equal only.
func (constraints *typeConstraints) hasOnlyType(only schema.JSONTypes) bool {
	return constraints.types&^schema.TypeNull == only
}

// intersectConstraints describes the values that fit both a parent and one of its alternatives.
func intersectConstraints(parent, alternative *typeConstraints) *typeConstraints {
	constraints := &typeConstraints{
		typed: parent.typed || alternative.typed, types: parent.types | alternative.types,
		enumerated: parent.enumerated || alternative.enumerated, enum: slices.Concat(parent.enum, alternative.enum),
		minimum:    mergeOptional(parent.minimum, alternative.minimum, maxNumber),
		maximum:    mergeOptional(parent.maximum, alternative.maximum, minNumber),
		multipleOf: mergeOptional(parent.multipleOf, alternative.multipleOf, minNumber),
		format:     cmp.Or(parent.format, alternative.format),
		items:      mergeOptional(parent.items, alternative.items, intersectConstraints),
		properties: map[string]*typeConstraints{},
		required:   slices.Concat(parent.required, alternative.required),
		closed:     parent.closed || alternative.closed,
	}
	if parent.typed && alternative.typed {
		constraints.types = parent.types & alternative.types
	}
	if parent.enumerated && alternative.enumerated {
		constraints.enum = intersectLists(parent.enum, alternative.enum)
	}
	if !constraints.closed {
		constraints.additional = mergeOptional(parent.additional, alternative.additional, intersectConstraints)
	}
	maps.Copy(constraints.properties, parent.properties)
	for name, property := range alternative.properties {
		constraints.properties[name] = mergeOptional(constraints.properties[name], property, intersectConstraints)
	}
	return constraints
}

// unionConstraints describes the values that fit one alternative or another.
// Keywords about a JSON type that only one of them admits are that one's alone.
func unionConstraints(a, b *typeConstraints) *typeConstraints {
	constraints := &typeConstraints{typed: a.typed && b.typed, enumerated: a.enumerated && b.enumerated}
	if constraints.typed {
		constraints.types = a.types | b.types
	}
	if constraints.enumerated {
		constraints.enum = slices.Concat(a.enum, b.enum)
	}
	x, y := selectByTypes(numericTypes, a, b)
	constraints.minimum, constraints.maximum = mergeRequired(x.minimum, y.minimum, minNumber), mergeRequired(x.maximum, y.maximum, maxNumber)
	if x.multipleOf != "" && y.multipleOf != "" && jsonfile.CompareNumbers(x.multipleOf, y.multipleOf) == 0 {
		constraints.multipleOf = x.multipleOf
	}
	if x, y = selectByTypes(schema.TypeString, a, b); x.format == y.format {
		constraints.format = x.format
	}
	if x, y = selectByTypes(schema.TypeArray, a, b); x == y {
		constraints.items = x.items
	} else {
		constraints.items = mergeRequired(x.items, y.items, unionConstraints)
	}
	if x, y = selectByTypes(schema.TypeObject, a, b); x == y {
		constraints.properties, constraints.required, constraints.closed, constraints.additional = x.properties, x.required, x.closed, x.additional
	} else {
		constraints.unionObjects(x, y)
	}
	return constraints
}

// selectByTypes returns a and b if both allow types; otherwise the one that does, or empty constraints, twice.
func selectByTypes(types schema.JSONTypes, a, b *typeConstraints) (*typeConstraints, *typeConstraints) {
	switch {
	case a.allowsTypes(types) && b.allowsTypes(types):
		return a, b
	case a.allowsTypes(types):
		return a, a
	case b.allowsTypes(types):
		return b, b
	}
	empty := &typeConstraints{}
	return empty, empty
}

func (constraints *typeConstraints) unionObjects(a, b *typeConstraints) {
	constraints.required = intersectLists(a.required, b.required)
	constraints.closed = a.closed && b.closed
	if a.closed || b.closed {
		constraints.additional = cmp.Or(a.additional, b.additional)
	} else {
		constraints.additional = mergeRequired(a.additional, b.additional, unionConstraints)
	}
	// allowed returns an alternative's constraints on the property name: nil if forbidden, empty if unconstrained.
	allowed := func(alternative *typeConstraints, name string) *typeConstraints {
		if declared := alternative.properties[name]; declared != nil || alternative.closed {
			return declared
		}
		return cmp.Or(alternative.additional, &typeConstraints{})
	}
	constraints.properties = map[string]*typeConstraints{}
	for _, declared := range []map[string]*typeConstraints{a.properties, b.properties} {
		for name := range declared {
			if constraints.properties[name] == nil {
				constraints.properties[name] = mergeOptional(allowed(a, name), allowed(b, name), unionConstraints)
			}
		}
	}
}

// mergeOptional merges two keywords, or takes the one that is present.
func mergeOptional[T comparable](a, b T, merge func(a, b T) T) T {
	var absent T
	if a == absent || b == absent {
		return cmp.Or(a, b)
	}
	return merge(a, b)
}

// mergeRequired merges two keywords, and is absent if one of them is.
func mergeRequired[T comparable](a, b T, merge func(a, b T) T) T {
	var absent T
	if a == absent || b == absent {
		return absent
	}
	return merge(a, b)
}

func intersectLists[T any](a, b []T) []T {
	return slices.DeleteFunc(slices.Clone(a), func(x T) bool {
		return !slices.ContainsFunc(b, func(y T) bool { return reflect.DeepEqual(x, y) })
	})
}

func minNumber(a, b json.Number) json.Number {
	return slices.MinFunc([]json.Number{a, b}, jsonfile.CompareNumbers)
}

func maxNumber(a, b json.Number) json.Number {
	return slices.MaxFunc([]json.Number{a, b}, jsonfile.CompareNumbers)
}
