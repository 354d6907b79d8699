package yamlfile

import (
	"slices"
	"strings"

	"github.com/goccy/go-yaml/token"
)

// checkTokens rejects tokens that the parser would misread, and input that exceeds maxDepth or maxEntries.
func (b *builder) checkTokens(tokens token.Tokens) bool {
	var brackets, entries int
	var indents []int
	for _, t := range tokens {
		switch t.Type {
		case token.SequenceStartType, token.MappingStartType:
			brackets++
		case token.SequenceEndType, token.MappingEndType:
			brackets = max(0, brackets-1)
		case token.SequenceEntryType, token.MappingKeyType, token.MappingValueType:
			if brackets == 0 {
				outer, _ := slices.BinarySearch(indents, getEntryColumn(t))
				indents = append(indents[:outer], getEntryColumn(t))
				entries++
			}
		}
		switch {
		case brackets+len(indents) > maxDepth:
			b.AddProblem(b.getPosition(t), "nested more than %d levels deep", maxDepth)
		case entries > maxEntries:
			b.AddProblem(b.getPosition(t), "the file has more than %d keys and list items outside brackets; split it", maxEntries)
		case isColonInsideScalar(t):
			b.AddProblem(b.getPosition(t), "put a space after this colon, or put the text that holds it in quotes")
		case isPlainScalar(t) && strings.ContainsAny(t.Value, "\u00A0\u202F\u200B\uFEFF"):
			b.AddProblem(b.getPosition(t), "this text holds a no-break or invisible space, as text from a web page may; retype it, or put it in quotes if it is intentional")
		case isPlainScalar(t) && strings.IndexAny(t.Value, "“”„‘’") == 0:
			b.AddProblem(b.getPosition(t), `YAML takes curly quotes for part of the text; use " or '`)
		default:
			continue
		}
		return false
	}
	return true
}

func getEntryColumn(t *token.Token) int {
	if t.Type == token.MappingValueType && t.Prev != nil {
		return t.Prev.Position.Column
	}
	return t.Position.Column
}

// isColonInsideScalar finds the first colon of {12:30: noon}. YAML takes it for text, but the parser for the end of a key.
func isColonInsideScalar(t *token.Token) bool {
	return t.Type == token.MappingValueType && t.Prev != nil && t.Next != nil && !isQuoted(t.Prev) &&
		strings.IndexAny(t.Next.Origin, " \t\n,]}") != 0 && t.Next.Position.Line == t.Position.Line
}

func isQuoted(t *token.Token) bool {
	return t.Type == token.SingleQuoteType || t.Type == token.DoubleQuoteType
}

// isPlainScalar reports whether a token is text that is neither in quotes nor in a block.
func isPlainScalar(t *token.Token) bool {
	return t.Type == token.StringType && t.PreviousType() != token.LiteralType && t.PreviousType() != token.FoldedType
}
