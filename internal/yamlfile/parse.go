// Package yamlfile parses hand-written YAML, keeping positions and collecting all errors.
package yamlfile

import (
	"errors"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
)

// The limits on one file.
const (
	MaxBytes   = 1 << 20
	maxValues  = 200_000 // with aliases expanded
	maxEntries = 20_000  // keys and list items outside brackets
	maxDepth   = 100
)

// Kind is the shape of a node.
type Kind int

// The shapes.
const (
	Scalar Kind = iota
	List
	Map
)

// Node is a YAML value, with aliases and merge keys resolved.
type Node struct {
	At    Position
	Kind  Kind
	Text  string // Scalar, as written
	Plain bool   // Scalar: written without quotes
	Items []*Node
	Pairs []Pair

	expandedSize int // values in it, with aliases expanded; a long text counts as several
}

// Pair is an entry of a map. Its key is a scalar.
type Pair struct{ Key, Value *Node }

// IsNull reports whether the node is null, or was left empty.
func (n *Node) IsNull() bool {
	return n.Plain && slices.Contains([]string{"", "~", "null", "Null", "NULL"}, n.Text)
}

// Parse parses the single document in text. If text is invalid, it records the problem and returns nil.
func (r *Reader) Parse(file string, text []byte) *Node {
	source := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text))
	b := builder{Reader: r, file: file, anchors: map[string]*Node{}}
	tokens := lexer.Tokenize(source)
	if !b.checkTokens(tokens) {
		return nil
	}
	parsed, err := parser.Parse(tokens, 0, parser.AllowDuplicateMapKey())
	if err != nil {
		b.addSyntaxError(err, source)
		return nil
	}
	documents := slices.DeleteFunc(parsed.Docs, func(d *ast.DocumentNode) bool {
		return d.Body == nil || d.Body.Type() == ast.DirectiveType
	})
	if len(documents) == 0 {
		return &Node{At: Position{File: file}, Plain: true}
	}
	if len(documents) > 1 {
		r.AddProblem(b.getPosition(documents[1].Body.GetToken()), "a second YAML document starts here; remove the --- or put it in a file of its own")
	}
	root := b.buildNode(documents[0].Body)
	if root.expandedSize > maxValues {
		r.AddProblem(Position{File: file}, "holds more than %d values once its aliases are expanded", maxValues)
		return nil
	}
	if b.hasUnreadableNode {
		return nil
	}
	return root
}

func (b *builder) addSyntaxError(err error, source string) {
	cause, ok := errors.AsType[yaml.Error](err)
	if !ok || cause.GetToken() == nil {
		b.AddProblem(Position{File: b.file}, "not valid YAML: %v", err)
		return
	}
	at, hintText := b.getPosition(cause.GetToken()), ""
	if lines := strings.Split(source, "\n"); at.Line >= 1 && at.Line <= len(lines) {
		switch line := lines[at.Line-1]; {
		case strings.HasPrefix(strings.TrimLeft(line, " "), "\t"):
			hintText = "; indent with spaces, not tabs"
		case strings.HasPrefix(line, "```"):
			hintText = "; remove the ``` lines around the YAML"
		case strings.Contains(line, "\t"):
			hintText = `; this line has a tab, which in double quotes is written \t`
		case strings.Contains(line, "[*]"):
			hintText = `; inside { }, a path with [*] needs quotes, as in "tags[*]"`
		case strings.Contains(line, `\`) && strings.Contains(line, `"`):
			hintText = `; put text that has backslashes in single quotes, as in '\d+'`
		}
	}
	message, _, _ := strings.Cut(cause.GetMessage(), `: "`) // what follows quotes the file, which may hold a secret
	b.AddProblem(at, "not valid YAML: %s%s", message, hintText)
}
