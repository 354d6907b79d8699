package regex

import (
	"fmt"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"
)

// A set of characters is held as regexp/syntax holds it: the low and high ends of sorted ranges.

func complementSet(set []rune) []rune {
	var gaps []rune
	next := rune(0)
	for pair := range slices.Chunk(set, 2) {
		if pair[0] > next {
			gaps = append(gaps, next, pair[0]-1)
		}
		next = pair[1] + 1
	}
	if next <= unicode.MaxRune {
		gaps = append(gaps, next, unicode.MaxRune)
	}
	return gaps
}

func containsRune(set []rune, char rune) bool {
	for pair := range slices.Chunk(set, 2) {
		if pair[0] <= char && char <= pair[1] {
			return true
		}
	}
	return false
}

func removeRune(set []rune, char rune) []rune {
	var rest []rune
	for pair := range slices.Chunk(set, 2) {
		if pair[0] < char {
			rest = append(rest, pair[0], min(pair[1], char-1))
		}
		if pair[1] > char {
			rest = append(rest, max(pair[0], char+1), pair[1])
		}
	}
	return rest
}

// listCaseVariants is the set that one character of a literal matches.
func listCaseVariants(char rune, flags syntax.Flags) []rune {
	set := []rune{char, char}
	if flags&syntax.FoldCase != 0 {
		for other := unicode.SimpleFold(char); other != char; other = unicode.SimpleFold(other) {
			set = append(set, other, other)
		}
	}
	slices.Sort(set)
	return set
}

// printClass prints what matches one character of the set.
func (p *printer) printClass(set []rune) {
	negated := containsRune(set, 0)
	if negated {
		set = complementSet(set)
	}
	set = trimSurrogates(set)
	switch {
	case len(set) == 0 && negated && p.flavour == POSIX:
		p.printGroupIf(true, func() { p.text.WriteString(".|\n") })
	case len(set) == 0 && negated:
		p.text.WriteString("(?s:.)")
	case len(set) == 0:
		p.printGroupIf(true, func() { p.text.WriteString("a^") })
	case len(set) == 2 && set[0] == set[1] && !negated:
		p.text.WriteString(p.escapeCharacter(set[0], `\.+*?()|[]{}^$`))
	default:
		p.printBrackets(set, negated)
	}
}

func (p *printer) printBrackets(set []rune, negated bool) {
	var first, last string
	special := `\[]^-&`
	if p.flavour == POSIX {
		// POSIX has no escapes in brackets: ] must come first, ^ later and - last.
		special = `\`
		if containsRune(set, ']') {
			first = "]"
		}
		for _, char := range "^-" {
			if containsRune(set, char) {
				last += string(char)
			}
		}
		if set = removeRune(removeRune(removeRune(set, ']'), '^'), '-'); len(set) == 0 && first == "" && last == "^-" {
			last = "-^"
		}
	}
	p.text.WriteByte('[')
	if negated {
		p.text.WriteByte('^')
	}
	p.text.WriteString(first)
	for pair := range slices.Chunk(set, 2) {
		p.text.WriteString(p.escapeCharacter(pair[0], special))
		if pair[1] > pair[0]+1 {
			p.text.WriteByte('-')
		}
		if pair[1] > pair[0] {
			p.text.WriteString(p.escapeCharacter(pair[1], special))
		}
	}
	p.text.WriteString(last + "]")
}

// trimSurrogates moves the range bounds in set off surrogate code points, which valid text cannot contain.
func trimSurrogates(set []rune) []rune {
	var kept []rune
	for pair := range slices.Chunk(set, 2) {
		low, high := pair[0], pair[1]
		if utf16.IsSurrogate(low) {
			low = 0xE000
		}
		if utf16.IsSurrogate(high) {
			high = 0xD7FF
		}
		if low <= high {
			kept = append(kept, low, high)
		}
	}
	return kept
}

func (p *printer) escapeCharacter(char rune, special string) string {
	switch {
	case strings.ContainsRune(special, char):
		return `\` + string(char)
	case p.flavour == POSIX, unicode.IsPrint(char) && !unicode.IsMark(char):
		return string(char)
	case char == '\n':
		return `\n`
	case char == '\r':
		return `\r`
	case char == '\t':
		return `\t`
	}
	return fmt.Sprintf(`\x{%X}`, char)
}
