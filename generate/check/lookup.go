package check

import (
	"reflect"
	"slices"
	"strings"

	"github.com/snowmend/snowmend/generate/expr"
	"github.com/snowmend/snowmend/internal/regex"
	"github.com/snowmend/snowmend/schema"
)

// Forbidden is the schema of a path where no value may be.
var Forbidden = &schema.Node{Not: &schema.Node{}}

// isOpen reports whether a node has no keyword that matters.
func isOpen(node *schema.Node) bool { return node == nil || reflect.ValueOf(*node).IsZero() }

// GetNodeAt is what a schema demands at a path: nil for nothing, or Forbidden.
// Under alternatives, it admits what any of them admits there.
func GetNodeAt(node *schema.Node, path schema.Path) *schema.Node {
	for _, segment := range path {
		if segment.Each {
			node = GetItemNode(node)
		} else {
			node = GetMemberNode(node, segment.Key)
		}
	}
	return node
}

// GetMemberNode is what a schema demands of one member of an object.
func GetMemberNode(node *schema.Node, key string) *schema.Node {
	return collectBelow(node, schema.TypeObject, nil, func(object *schema.Node) *schema.Node {
		var parts []*schema.Node
		if declared := object.FindProperty(key); declared != nil {
			parts = append(parts, declared)
		}
		for _, property := range object.PatternProperties {
			pattern, err := regex.ParseJava(property.Name)
			if err != nil {
				parts = append(parts, nil) // it may match, so the key may be declared
			} else if pattern.MatchString(key) {
				parts = append(parts, property.Schema)
			}
		}
		switch {
		case len(parts) > 0:
			return allOf(parts)
		case strings.HasPrefix(key, CommentKeyPrefix):
			return nil
		case object.Closed:
			return Forbidden
		}
		return object.AdditionalProperties
	})
}

// GetItemNode is what a schema demands of every item of an array.
func GetItemNode(node *schema.Node) *schema.Node {
	return collectBelow(node, schema.TypeArray, nil, func(array *schema.Node) *schema.Node {
		if array.Tuple == nil {
			return array.Items
		}
		if array.ClosedItems {
			return anyOf(array.Tuple)
		}
		return anyOf(append(slices.Clip(array.Tuple), array.AdditionalItems))
	})
}

// collectBelow collects the results of own for a node and for each schema that it is combined with.
func collectBelow(node *schema.Node, container schema.JSONTypes, inside []*schema.Node, own func(*schema.Node) *schema.Node) *schema.Node {
	switch {
	case node == nil || slices.Contains(inside, node):
		return nil
	case node == Forbidden || node.Types != 0 && node.Types&container == 0:
		return Forbidden
	}
	inside = append(slices.Clip(inside), node)
	each := func(nodes []*schema.Node) []*schema.Node {
		return expr.MapSlice(nodes, func(part *schema.Node) *schema.Node { return collectBelow(part, container, inside, own) })
	}
	parts := append(each(listConjuncts(node)), own(node))
	for _, alternatives := range listDisjuncts(node) {
		parts = append(parts, anyOf(each(alternatives)))
	}
	return allOf(parts)
}

func listConjuncts(node *schema.Node) []*schema.Node {
	if node.Ref == nil {
		return node.AllOf
	}
	return append(slices.Clip(node.AllOf), node.Ref)
}

func listDisjuncts(node *schema.Node) [][]*schema.Node {
	return slices.DeleteFunc([][]*schema.Node{node.AnyOf, node.OneOf}, func(list []*schema.Node) bool { return list == nil })
}

func allOf(parts []*schema.Node) *schema.Node {
	parts = slices.DeleteFunc(slices.Clone(parts), isOpen)
	switch {
	case slices.Contains(parts, Forbidden):
		return Forbidden
	case len(parts) == 0:
		return nil
	case len(parts) == 1:
		return parts[0]
	}
	return &schema.Node{AllOf: parts}
}

func anyOf(alternatives []*schema.Node) *schema.Node {
	alternatives = slices.DeleteFunc(slices.Clone(alternatives), func(n *schema.Node) bool { return n == Forbidden })
	switch {
	case slices.ContainsFunc(alternatives, isOpen):
		return nil
	case len(alternatives) == 0:
		return Forbidden
	case len(alternatives) == 1:
		return alternatives[0]
	}
	return &schema.Node{AnyOf: alternatives}
}

// ListParts lists a node and all the schemas that it is combined with.
func ListParts(node *schema.Node) []*schema.Node {
	return collectReachable(node, func(n *schema.Node) []*schema.Node { return slices.Concat(listConjuncts(n), n.AnyOf, n.OneOf) })
}

// ListConjuncts lists a node and the schemas that a value has to pass along with it.
func ListConjuncts(node *schema.Node) []*schema.Node { return collectReachable(node, listConjuncts) }

func collectReachable(node *schema.Node, next func(*schema.Node) []*schema.Node) []*schema.Node {
	if node == nil {
		return nil
	}
	found := []*schema.Node{node}
	for i := 0; i < len(found); i++ {
		for _, part := range next(found[i]) {
			found = expr.AppendOnce(found, part)
		}
	}
	return found
}

// ListDeclaredKeys lists the names of the properties that a schema or any of its parts declares.
func ListDeclaredKeys(node *schema.Node) []string {
	var names []string
	for _, part := range ListParts(node) {
		for _, property := range part.Properties {
			names = expr.AppendOnce(names, property.Name)
		}
	}
	return names
}

// RequiresKey reports whether every object that passes the schema has the member.
func RequiresKey(node *schema.Node, key string) bool {
	return collectBelow(node, schema.TypeObject, nil, func(object *schema.Node) *schema.Node {
		if slices.Contains(object.Required, key) {
			return Forbidden
		}
		return nil
	}) == Forbidden
}

// ListClosedParts lists the parts of a schema that between them declare every key it allows, comment keys aside.
// It is empty if the schema allows any key.
func ListClosedParts(node *schema.Node) []*schema.Node {
	undeclared := collectBelow(node, schema.TypeObject, nil, func(object *schema.Node) *schema.Node {
		if object.Closed {
			return Forbidden
		}
		return nil
	})
	switch {
	case undeclared != Forbidden:
		return nil
	case node.Closed:
		return []*schema.Node{node}
	}
	return slices.DeleteFunc(ListParts(node), func(part *schema.Node) bool { return !part.Closed })
}
