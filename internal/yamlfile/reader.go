package yamlfile

import (
	"slices"
	"strings"

	"github.com/snowmend/snowmend/internal/hint"
)

// Reader checks the kinds of nodes. It records each problem and continues with a zero value.
// A nil node is an absent value, which is not an error.
type Reader struct{ Problems }

// ReadFields reads a map that may have only keys. description names the map in messages.
func (r *Reader) ReadFields(node *Node, description string, keys ...string) map[string]*Node {
	fields := map[string]*Node{}
	for _, pair := range r.ReadPairs(node, description) {
		if slices.Contains(keys, pair.Key.Text) {
			fields[pair.Key.Text] = pair.Value
		} else {
			r.AddProblem(pair.Key.At, "%s has no key %q%s", description, pair.Key.Text, FormatHint(pair.Key.Text, keys))
		}
	}
	return fields
}

// ReadPairs reads a map with any keys.
func (r *Reader) ReadPairs(node *Node, description string) []Pair {
	if node == nil {
		return nil
	}
	if node.Kind != Map {
		r.AddProblem(node.At, "%s must be a map of key: value, not %s", description, node.describeKind())
	}
	return node.Pairs
}

// ReadText reads a scalar that is not empty.
func (r *Reader) ReadText(node *Node, description string) (string, bool) {
	switch {
	case node == nil:
	case node.Kind != Scalar:
		r.AddProblem(node.At, "%s must be text, not %s", description, node.describeKind())
	case node.IsNull() || strings.TrimSpace(node.Text) == "":
		r.AddProblem(node.At, "%s is empty", description)
	default:
		return node.Text, true
	}
	return "", false
}

// ReadChoice reads one of a few words.
func (r *Reader) ReadChoice(node *Node, description string, words ...string) string {
	word, ok := r.ReadText(node, description)
	if ok && !slices.Contains(words, word) {
		r.AddProblem(node.At, "%s cannot be %q%s", description, word, FormatHint(word, words))
		return ""
	}
	return word
}

// ListItems returns a list's items. Anything else stands for a list of one.
func (n *Node) ListItems() []*Node {
	switch {
	case n == nil:
		return nil
	case n.Kind == List:
		return n.Items
	}
	return []*Node{n}
}

// FormatHint ends a message about an unknown word with the nearest known one, or else with all of them.
func FormatHint(word string, known []string) string {
	if nearest := hint.FormatSuggestion(word, known); nearest != "" {
		return nearest
	}
	return "; use one of " + strings.Join(known, ", ")
}

func (n *Node) describeKind() string {
	switch {
	case n.Kind == List:
		return "a list"
	case n.Kind == Map:
		return "a map"
	case n.IsNull():
		return "empty"
	}
	return "text"
}
