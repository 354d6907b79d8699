package yamlfile

import (
	"maps"
	"slices"

	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/token"

	"github.com/snowmend/snowmend/internal/hint"
)

const bytesPerValue = 64

// builder turns the parser's tree into nodes. An alias shares its anchor's node, so nothing is expanded.
type builder struct {
	*Reader
	file              string
	anchors           map[string]*Node
	hasUnreadableNode bool // further checks would report misleading errors
}

func (b *builder) getPosition(t *token.Token) Position {
	if t == nil {
		return Position{File: b.file}
	}
	return Position{File: b.file, Line: t.Position.Line, Column: t.Position.Column}
}

func (b *builder) buildNode(source ast.Node) *Node {
	if source == nil {
		return &Node{At: b.getPosition(nil), Plain: true, expandedSize: 1}
	}
	t := source.GetToken()
	node := &Node{At: b.getPosition(t), expandedSize: 1}
	switch source := source.(type) {
	case *ast.AnchorNode:
		node = b.buildNode(source.Value)
		b.anchors[source.Name.GetToken().Value] = node
		return node
	case *ast.AliasNode:
		name := source.Value.GetToken().Value
		if anchored := b.anchors[name]; anchored != nil {
			return anchored
		}
		b.markUnreadable(node, "no anchor of this name comes before this alias; text that starts with * needs quotes"+
			hint.FormatSuggestion(name, slices.Sorted(maps.Keys(b.anchors))))
	case *ast.TagNode:
		inner := b.buildNode(source.Value)
		if node.Text = inner.Text; t.Value != "!!str" || inner.Kind != Scalar {
			b.markUnreadable(node, "this tag is not supported; text that starts with ! needs quotes")
		}
	case *ast.MappingKeyNode:
		return b.buildNode(source.Value)
	case *ast.MappingNode:
		b.fillMap(node, source.Values)
		if !source.IsFlowStyle && len(source.Values) > 0 {
			node.At = b.getPosition(source.Values[0].Key.GetToken())
		}
	case *ast.MappingValueNode:
		b.fillMap(node, []*ast.MappingValueNode{source})
		node.At = b.getPosition(source.Key.GetToken())
	case *ast.SequenceNode:
		node.Kind = List
		for _, item := range source.Values {
			node.Items = append(node.Items, node.addChildSize(b.buildNode(item)))
		}
	case *ast.LiteralNode:
		node.Text = source.Value.Value
	default:
		node.Plain = !isQuoted(t)
		if t.Type != token.ImplicitNullType {
			node.Text = t.Value
		}
	}
	node.expandedSize += len(node.Text) / bytesPerValue
	return node
}

func (b *builder) markUnreadable(node *Node, message string) {
	b.AddProblem(node.At, "%s", message)
	b.hasUnreadableNode = true
}

func (n *Node) addChildSize(child *Node) *Node {
	n.expandedSize = min(n.expandedSize+child.expandedSize, maxValues+1)
	return child
}

func (b *builder) fillMap(node *Node, entries []*ast.MappingValueNode) {
	node.Kind = Map
	type identity struct {
		text     string
		isString bool // 1 and "1" are different keys
	}
	first := map[identity]*Node{}
	var merged []*Node
	for _, entry := range entries {
		key, value := node.addChildSize(b.buildNode(entry.Key)), node.addChildSize(b.buildNode(entry.Value))
		id := identity{key.Text, !key.Plain || entry.Key.Type() == ast.StringType}
		switch {
		case entry.Key.IsMergeKey() && value.Kind == List:
			merged = append(merged, value.Items...)
		case entry.Key.IsMergeKey():
			merged = append(merged, value)
		case key.Kind != Scalar:
			b.markUnreadable(key, "a key must be text")
		case first[id] != nil:
			b.AddProblem(key.At, "%q is given twice, first on line %d", key.Text, first[id].At.Line)
		default:
			first[id] = key
			node.Pairs = append(node.Pairs, Pair{key, value})
		}
	}
	if node.expandedSize <= maxValues {
		b.applyMergeKeys(node, merged)
	}
}

// applyMergeKeys adds the entries that "<<" brings in, unless the map has its own.
func (b *builder) applyMergeKeys(node *Node, others []*Node) {
	has := map[string]bool{}
	for _, pair := range node.Pairs {
		has[pair.Key.Text] = true
	}
	for _, other := range others {
		if other.Kind != Map {
			b.markUnreadable(other, "<< merges only maps")
		}
		for _, pair := range other.Pairs {
			if !has[pair.Key.Text] {
				has[pair.Key.Text] = true
				node.Pairs = append(node.Pairs, pair)
			}
		}
	}
}
