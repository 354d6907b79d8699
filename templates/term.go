package templates

import (
	"encoding/hex"
	"strings"
	"unicode/utf8"
)

// Literals, names, users' SQL and comments are passed through templates and layout as hex between two
// markers, so that nothing in them is parsed as a space, a bracket or the end of a line.
const (
	textMarker    = '\x00'
	commentMarker = '\x01'
)

func protectText(text string) string {
	return string(textMarker) + hex.EncodeToString([]byte(text)) + string(textMarker)
}

func protectComment(text string) string {
	return string(commentMarker) + hex.EncodeToString([]byte(text)) + string(commentMarker)
}

// restoreText is the opposite of protectText, for text that needs no layout.
func restoreText(sql string) string {
	pieces := strings.Split(sql, string(textMarker))
	for i := 1; i < len(pieces); i += 2 {
		decoded, _ := hex.DecodeString(pieces[i]) // protectText wrote it
		pieces[i] = string(decoded)
	}
	return strings.Join(pieces, "")
}

// term is SQL with no space outside its brackets, or a comment.
type term struct {
	parts     []part
	width     int // on one line
	isComment bool
}

// part is text, or brackets around other terms. CASE and END count as brackets.
type part struct {
	text, closing string
	inner         []*term
	width         int
}

const caseOpening, caseClosing = "CASE ", " END"

var closingBrackets = map[byte]string{'(': ")", '[': "]", '{': "}"}

func (t *term) getWord() string {
	if t.isComment {
		return ""
	}
	return t.parts[0].text
}

func measureText(text string) int { return utf8.RuneCountInString(text) }

func measureTerms(terms []*term) int {
	width := max(len(terms)-1, 0)
	for _, t := range terms {
		width += t.width
	}
	return width
}

// measureOpening is the width of terms up to their first opening bracket.
func measureOpening(terms []*term) (width int) {
	for _, t := range terms {
		for _, part := range t.parts {
			if width += measureText(part.text); part.inner != nil {
				return width
			}
		}
		width++
	}
	return width
}

// parseTerms reads one line. Brackets that are opened or closed on another line are allowed.
func parseTerms(line string) []*term {
	terms, _ := (&termParser{line}).parseUntil("")
	return terms
}

type termParser struct{ rest string }

// parseUntil reads terms up to and including closing, and returns that unless the line ends first.
func (p *termParser) parseUntil(closing string) (terms []*term, found string) {
	var current *term
	for p.rest != "" {
		if closing != "" && strings.HasPrefix(p.rest, closing) {
			p.rest = p.rest[len(closing):]
			return terms, closing
		}
		if p.rest[0] == ' ' {
			p.rest, current = p.rest[1:], nil
			continue
		}
		if p.rest[0] == commentMarker {
			comment := part{text: p.readProtected()}
			terms, current = append(terms, &term{parts: []part{comment}, width: maxLineWidth + 1, isComment: true}), nil
			continue
		}
		if current == nil {
			current = &term{}
			terms = append(terms, current)
		}
		next := p.readPart()
		next.width = measureText(next.text) + measureTerms(next.inner) + len(next.closing)
		current.parts, current.width = append(current.parts, next), current.width+next.width
	}
	return terms, ""
}

func (p *termParser) readPart() (next part) {
	length := 1
	switch first := p.rest[0]; {
	case first == textMarker:
		return part{text: p.readProtected()}
	case strings.HasPrefix(p.rest, caseOpening):
		next.text, p.rest = caseOpening, p.rest[len(caseOpening):]
		next.inner, next.closing = p.parseUntil(caseClosing)
		return next
	case closingBrackets[first] != "":
		next.text, p.rest = p.rest[:1], p.rest[1:]
		next.inner, next.closing = p.parseUntil(closingBrackets[first])
		return next
	case first == '\'': // a template's own literal
		for ; length < len(p.rest) && p.rest[length] != '\''; length++ {
			if p.rest[length] == '\\' {
				length++
			}
		}
		length = min(length+1, len(p.rest))
	default:
		for length < len(p.rest) && !strings.ContainsRune(" ()[]{}'\x00\x01", rune(p.rest[length])) {
			length++
		}
	}
	next.text, p.rest = p.rest[:length], p.rest[length:]
	return next
}

func (p *termParser) readProtected() string {
	encoded, rest, _ := strings.Cut(p.rest[1:], p.rest[:1])
	decoded, _ := hex.DecodeString(encoded) // protectText or protectComment wrote it
	p.rest = rest
	return string(decoded)
}
