package schema

import (
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/snowmend/snowmend/internal/jsonfile"
)

// builder turns a document into nodes, and links each $ref once every id is known.
type builder struct {
	text         []byte
	nodes        map[*jsonfile.Element]*Node
	origins      map[*Node]*jsonfile.Element
	elementsByID map[string]*jsonfile.Element // by absolute id
	references   []reference
	err          error // the first
}

type reference struct {
	from    *Node
	keyword keyword
}

// buildNodes returns the nodes that could be built from document, and the first error.
func buildNodes(text []byte, document *jsonfile.Element) (*Node, error) {
	// A document with no id still needs an absolute base for relative ids to resolve against.
	base := &url.URL{Scheme: "schema", Path: "/"}
	b := &builder{
		text: text, nodes: map[*jsonfile.Element]*Node{}, origins: map[*Node]*jsonfile.Element{},
		elementsByID: map[string]*jsonfile.Element{base.String(): document},
	}
	root := b.buildNode(document, base)
	// Following a reference can build more nodes, and so append more references.
	for i := 0; i < len(b.references) && b.err == nil; i++ {
		b.references[i].from.Ref = b.resolveReference(b.references[i].keyword)
	}
	if b.err == nil {
		(&expansion{builder: b}).visitNode(root, 0)
	}
	b.markNullableParents(root)
	return root, b.err
}

// markNullableParents sets ParentNullable. Enrich gives a $ref's target whichever parent it resolves first,
// so a node with several parents is marked only if all of them are nullable.
func (b *builder) markNullableParents(root *Node) {
	hasNonNullableParent := map[*Node]bool{root: true}
	for parent := range b.origins {
		for _, child := range slices.Concat(parent.listValueSubschemas(), parent.listChildSubschemas()) {
			if child != nil {
				hasNonNullableParent[child] = hasNonNullableParent[child] || !parent.Nullable
				child.ParentNullable = !hasNonNullableParent[child]
			}
		}
	}
}

func (b *builder) recordError(element *jsonfile.Element, format string, args ...any) {
	if b.err == nil {
		b.err = jsonfile.NewErrorAt(b.text, element.Offset, format, args...)
	}
}

func (b *builder) buildNode(e *jsonfile.Element, base *url.URL) *Node {
	if built := b.nodes[e]; built != nil {
		return built
	}
	node := &Node{}
	b.nodes[e], b.origins[node] = node, e
	// In draft 4, an id beside a $ref does not change the base of that $ref.
	if id := e.GetText("id"); id != "" && e.Members["$ref"] == nil {
		if scope, err := base.Parse(id); err == nil {
			base = scope
			if b.elementsByID[base.String()] == nil {
				b.elementsByID[base.String()] = e
			}
		}
	}
	for _, name := range e.Keys {
		keyword{e.Members[name], name, base, b}.readInto(node)
	}
	if bound := e.Members["exclusiveMaximum"]; bound != nil && node.Maximum == "" {
		b.recordError(bound, `"exclusiveMaximum" requires a "maximum" in the same schema`)
	}
	node.ExclusiveMinimum = node.ExclusiveMinimum && node.Minimum != ""
	return node
}

func (b *builder) resolveReference(ref keyword) *Node {
	address, err := ref.base.Parse(ref.readString())
	if err != nil {
		ref.checkRequirement(false, "a URI, such as #/definitions/address")
		return nil
	}
	// Parse keeps the base's fragment for an empty one.
	if _, fragment, _ := strings.Cut(ref.readString(), "#"); fragment == "" {
		address.Fragment, address.RawFragment = "", ""
	}
	if element := b.elementsByID[address.String()]; element != nil {
		return b.nodes[element]
	}
	pointer := address.Fragment
	address.Fragment, address.RawFragment = "", ""
	document := b.elementsByID[address.String()]
	if document == nil && (address.Scheme == "http" || address.Scheme == "https") {
		return &Node{}
	}
	target := resolvePointer(document, pointer)
	if target == nil || !target.IsObject {
		b.recordError(ref.Element, "$ref %q resolves to no schema in this document", ref.readString())
		return nil
	}
	return b.buildNode(target, address)
}

var pointerEscapes = strings.NewReplacer("~1", "/", "~0", "~")

// resolvePointer follows a JSON pointer, or returns nil.
func resolvePointer(e *jsonfile.Element, pointer string) *jsonfile.Element {
	steps := strings.Split(pointer, "/")
	if steps[0] != "" {
		return nil
	}
	for _, step := range steps[1:] {
		if e == nil {
			break
		}
		if index, err := strconv.Atoi(step); err == nil && index >= 0 && index < len(e.Items) {
			e = e.Items[index]
		} else {
			e = e.Members[pointerEscapes.Replace(step)]
		}
	}
	return e
}

// expansion traverses a schema through every $ref, to enforce maxExpansion and jsonfile.MaxDepth.
type expansion struct {
	*builder
	ancestors  []*Node
	visitCount int
}

// visitNode traverses node, which applies to the same value as ancestors[sameValueIndex:].
func (x *expansion) visitNode(node *Node, sameValueIndex int) {
	if node == nil || x.err != nil || x.origins[node] == nil {
		return
	}
	x.visitCount++
	switch seen := slices.Index(x.ancestors, node); {
	case seen >= sameValueIndex:
		x.recordError(x.origins[x.ancestors[len(x.ancestors)-1]], "$ref forms a cycle, so validation would never terminate")
	case seen >= 0:
		// Recursion into a child value terminates, because values are finite.
	case x.visitCount > maxExpansion:
		x.recordError(x.origins[x.ancestors[0]], "expands past the limit of %d schemas once every $ref is followed", maxExpansion)
	case len(x.ancestors) >= jsonfile.MaxDepth:
		x.recordError(x.origins[node], "nested deeper than the limit of %d levels once every $ref is followed", jsonfile.MaxDepth)
	default:
		x.ancestors = append(x.ancestors, node)
		for _, next := range node.listValueSubschemas() {
			x.visitNode(next, sameValueIndex)
		}
		for _, next := range node.listChildSubschemas() {
			x.visitNode(next, len(x.ancestors))
		}
		x.ancestors = x.ancestors[:len(x.ancestors)-1]
	}
}

// listValueSubschemas lists the schemas that apply to the node's own value. Some may be nil.
func (n *Node) listValueSubschemas() []*Node {
	nodes := slices.Concat([]*Node{n.Ref, n.Not}, n.AllOf, n.AnyOf, n.OneOf)
	for _, dependency := range n.Dependencies {
		nodes = append(nodes, dependency.Schema)
	}
	return nodes
}

// listChildSubschemas lists the schemas that apply to items and members. Some may be nil.
func (n *Node) listChildSubschemas() []*Node {
	nodes := append([]*Node{n.Items, n.AdditionalItems, n.AdditionalProperties}, n.Tuple...)
	for _, property := range slices.Concat(n.Properties, n.PatternProperties) {
		nodes = append(nodes, property.Schema)
	}
	return nodes
}
