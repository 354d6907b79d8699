package hocon

import (
	"encoding/json"
	"regexp"
	"strings"
	"sync"
	"unicode"
)

// reservedCharacters cannot be part of an unquoted string.
const reservedCharacters = "$\"{}[]:=,+#`^?!@*&\\"

var (
	quotedPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^"(?:[^"\\\n]|\\.)*"`) })
	numberPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][-+]?\d+)?`) })
)

// scanner reads a document's tokens.
type scanner struct {
	*Document
	offset int
}

func (s *scanner) getRemainder() string { return s.text[s.offset:] }

func (s *scanner) hasPrefix(prefix string) bool { return strings.HasPrefix(s.getRemainder(), prefix) }

func (s *scanner) isAtAny(characters string) bool {
	return s.offset < len(s.text) && strings.IndexByte(characters, s.text[s.offset]) >= 0
}

func (s *scanner) consumePrefix(prefix string) bool {
	found := s.hasPrefix(prefix)
	if found {
		s.offset += len(prefix)
	}
	return found
}

func (s *scanner) consumeWhile(matches func(rune) bool) string {
	start := s.offset
	s.offset = len(s.text) - len(strings.TrimLeftFunc(s.getRemainder(), matches))
	return s.text[start:s.offset]
}

// isWhitespace follows HOCON, which adds the byte order mark and U+001C to U+001F, and leaves out U+0085.
func isWhitespace(char rune) bool {
	return unicode.IsSpace(char) && char != '\u0085' || char == '\uFEFF' || '\x1c' <= char && char <= '\x1f'
}

// scanSpaces reads the whitespace up to the end of the line.
func (s *scanner) scanSpaces() string {
	return s.consumeWhile(func(char rune) bool { return char != '\n' && isWhitespace(char) })
}

// skipIgnored skips whitespace and comments, and reports whether they included a newline.
func (s *scanner) skipIgnored() (hasNewline bool) {
	for {
		hasNewline = strings.Contains(s.consumeWhile(isWhitespace), "\n") || hasNewline
		if !s.hasPrefix("#") && !s.hasPrefix("//") {
			return hasNewline
		}
		s.consumeWhile(func(char rune) bool { return char != '\n' })
	}
}

// scanUnquoted returns "" where no unquoted string starts.
func (s *scanner) scanUnquoted() string {
	start, remainder := s.offset, s.getRemainder()
	s.offset = len(s.text)
	for i, char := range remainder {
		if isWhitespace(char) || strings.ContainsRune(reservedCharacters, char) || strings.HasPrefix(remainder[i:], "//") {
			s.offset = start + i
			break
		}
	}
	return s.text[start:s.offset]
}

// scanQuoted reads a JSON string or a triple-quoted string.
func (s *scanner) scanQuoted() (string, error) {
	const tripleQuote = `"""`
	start := s.offset
	if s.consumePrefix(tripleQuote) {
		length := strings.Index(s.getRemainder(), tripleQuote)
		if length < 0 {
			return "", s.newError(start, `this string has no closing """`)
		}
		s.offset += length
		s.consumeWhile(func(char rune) bool { return char == '"' }) // any quotes before the last three are content
		return s.text[start+len(tripleQuote) : s.offset-len(tripleQuote)], nil
	}
	literal := quotedPattern().FindString(s.getRemainder())
	if literal == "" {
		return "", s.newError(start, "this string has no closing quote on its line")
	}
	var text string
	if json.Unmarshal([]byte(literal), &text) != nil {
		return "", s.newError(start, `this string has an invalid escape sequence or a control character; write a backslash as \\`)
	}
	s.offset += len(literal)
	return text, nil
}
