package table

import (
	"fmt"
	"strings"

	"github.com/snowmend/snowmend/schema"
)

// scanGroup reads a balanced group in parentheses or angle brackets, delimiters included.
func (p *typeParser) scanGroup() string {
	p.skipSpace()
	start := p.rest
	if !p.acceptSymbol("(") && !p.acceptSymbol("<") {
		return ""
	}
	for open := 1; open > 0 && p.err == nil; {
		p.scanUntil(func(r rune) bool { return strings.ContainsRune("()<>'\"`", r) })
		switch {
		case p.acceptSymbol("("), p.acceptSymbol("<"):
			open++
		case p.acceptSymbol(")"), p.acceptSymbol(">"):
			open--
		default:
			p.scanQuoted()
		}
	}
	return p.getTextSince(start)
}

// scanQuoted reads text in any quotes, inside which a doubled quote stands for one.
func (p *typeParser) scanQuoted() string {
	if p.rest == "" || !strings.ContainsRune("'\"`", rune(p.rest[0])) {
		p.recordExpected("a quote")
		return ""
	}
	quote := p.rest[0]
	var text strings.Builder
	for i := 1; i < len(p.rest); i++ {
		testCase, hasNext := p.rest[i], i+1 < len(p.rest)
		switch {
		case hasNext && (testCase == quote && p.rest[i+1] == quote || testCase == '\\' && quote == '\''):
			i++
		case testCase == quote:
			p.rest = p.rest[i+1:]
			return text.String()
		}
		text.WriteByte(p.rest[i])
	}
	p.recordError(errTruncated)
	return ""
}

func (p *typeParser) scanWord() string {
	p.skipSpace()
	return p.scanUntil(func(r rune) bool { return r == '-' || !schema.IsWordCharacter(r) })
}

func (p *typeParser) acceptWord(expected string) bool {
	before := p.rest
	if strings.EqualFold(p.scanWord(), expected) {
		return true
	}
	p.rest = before
	return false
}

func (p *typeParser) scanUntil(stop func(rune) bool) string {
	end := strings.IndexFunc(p.rest, stop)
	if end < 0 {
		end = len(p.rest)
	}
	scanned := p.rest[:end]
	p.rest = p.rest[end:]
	return scanned
}

func (p *typeParser) acceptSymbol(symbol string) (found bool) {
	p.skipSpace()
	p.rest, found = strings.CutPrefix(p.rest, symbol)
	return found
}

func (p *typeParser) requireSymbol(symbol string) {
	if !p.acceptSymbol(symbol) {
		p.recordExpected(symbol)
	}
}

func (p *typeParser) skipSpace() { p.rest = strings.TrimLeft(p.rest, " \t\r\n") }

func (p *typeParser) getTextSince(start string) string {
	return strings.TrimSpace(start[:len(start)-len(p.rest)])
}

func (p *typeParser) recordExpected(description string) {
	if p.rest == "" || strings.HasPrefix(p.rest, "...") || strings.HasPrefix(p.rest, "…") {
		p.recordError(errTruncated)
	}
	p.recordError(fmt.Errorf("expected %s at %.20q", description, p.rest))
}

func (p *typeParser) recordError(err error) {
	if p.err == nil {
		p.err = err
	}
	p.rest = ""
}
