package templates

import (
	"slices"
	"strings"
)

// Templates write each expression on one line, however long. This file breaks those lines.

const (
	maxLineWidth = 120
	indentWidth  = 2
	// maxIndent keeps space for deeply nested expressions.
	maxIndent = 60
	// minRemainingWidth is the least that has to be left of a line for a multi-line term to start on it.
	minRemainingWidth = 40
)

// indentLines indents all lines but the first, which the caller has positioned.
func indentLines(spaces int, sql string) string {
	return strings.ReplaceAll(sql, "\n", "\n"+strings.Repeat(" ", spaces))
}

// breakLongLines lays out a rendered statement, and restores its protected text.
func breakLongLines(sql string) string {
	var p printer
	for line := range strings.SplitSeq(sql, "\n") {
		content := strings.TrimLeft(line, " ")
		p.startLine(len(line) - len(content))
		if strings.HasPrefix(content, "-- ") {
			p.writeComment(content[len("-- "):])
		} else {
			p.printTerms(parseTerms(content), p.indent, 0)
		}
	}
	return strings.TrimSpace(p.String())
}

type printer struct {
	strings.Builder
	indent, column int // of the current line
}

func (p *printer) startLine(indent int) {
	p.indent = min(indent, maxIndent)
	p.WriteString("\n" + strings.Repeat(" ", p.indent))
	p.column = p.indent
}

func (p *printer) writeText(text string) {
	p.WriteString(text)
	p.column += measureText(text)
}

// writeComment wraps text between words.
func (p *printer) writeComment(text string) {
	line := ""
	for i, word := range strings.Split(text, " ") {
		if i > 0 && p.indent+measureText(formatComment(line+" "+word)) > maxLineWidth {
			p.writeText(formatComment(line))
			p.startLine(p.indent)
			line = ""
		} else if i > 0 {
			line += " "
		}
		line += word
	}
	p.writeText(formatComment(line))
}

// breakLevel ranks the spaces between terms. A sequence is broken at those of the lowest level that it has.
type breakLevel int

const (
	beforeClause breakLevel = iota // always broken
	afterComma
	beforeThen
	beforeOr
	beforeAnd
	beforeConcatenation
	betweenWords
)

func classifySpace(before, after *term) breakLevel {
	switch word := after.getWord(); {
	case before.getWord() == "DELETE":
		return betweenWords
	case before.isComment || after.isComment || slices.Contains([]string{"WHEN", "ELSE", "FROM", "WHERE", "ORDER"}, word):
		return beforeClause
	case strings.HasSuffix(before.parts[len(before.parts)-1].text, ","):
		return afterComma
	case word == "THEN":
		return beforeThen
	case word == "OR":
		return beforeOr
	case word == "AND":
		return beforeAnd
	case word == "||":
		return beforeConcatenation
	}
	return betweenWords
}

func splitTerms(terms []*term) (segments [][]*term, level breakLevel) {
	level = betweenWords
	for i := 1; i < len(terms); i++ {
		level = min(level, classifySpace(terms[i-1], terms[i]))
	}
	start := 0
	for i := 1; i < len(terms); i++ {
		// An alias stays on the last line of its value.
		if classifySpace(terms[i-1], terms[i]) == level && terms[i].getWord() != "AS" && terms[i-1].getWord() != "AS" {
			segments, start = append(segments, terms[start:i]), i
		}
	}
	return append(segments, terms[start:]), level
}

// printTerms prints terms from the current column. Further lines start at indent, or deeper where they continue an
// expression. The last line leaves trailingWidth columns free.
func (p *printer) printTerms(terms []*term, indent, trailingWidth int) {
	if p.column+measureTerms(terms)+trailingWidth <= maxLineWidth {
		p.writeFlat(terms)
		return
	}
	segments, level := splitTerms(terms)
	if len(segments) == 1 {
		p.printTerm(terms[0], trailingWidth+measureTerms(terms)-terms[0].width)
		for _, aliasTerm := range terms[1:] {
			p.writeText(" ")
			p.printTerm(aliasTerm, trailingWidth)
		}
		return
	}
	if level > afterComma || level == afterComma && terms[0].getWord() == "SELECT" {
		indent += indentWidth
	}
	previousWasBroken := false
	for i, segment := range segments {
		width, reserved := measureTerms(segment), 0
		if i == len(segments)-1 {
			reserved = trailingWidth
		}
		fitsHere := p.column+1+width+reserved <= maxLineWidth
		// A term that needs several lines anyway starts where it is.
		startsHere := (level == beforeThen || level == betweenWords) && indent+width+reserved > maxLineWidth &&
			p.column+max(minRemainingWidth, measureOpening(segment)) < maxLineWidth
		switch {
		case i == 0:
		case level != beforeClause && (!previousWasBroken || level == betweenWords) && (fitsHere || startsHere):
			p.writeText(" ")
		default:
			p.startLine(indent)
		}
		previousWasBroken = p.column+width+reserved > maxLineWidth
		p.printTerms(segment, p.indent, reserved)
	}
}

func (p *printer) writeFlat(terms []*term) {
	for i, t := range terms {
		if i > 0 {
			p.writeText(" ")
		}
		for _, part := range t.parts {
			p.writeText(part.text)
			p.writeFlat(part.inner)
			p.writeText(part.closing)
		}
	}
}

func (p *printer) printTerm(t *term, trailingWidth int) {
	if t.isComment {
		if p.column > p.indent {
			p.startLine(p.indent + indentWidth)
		}
		p.writeComment(t.parts[0].text)
		return
	}
	remainingWidth := t.width
	for _, part := range t.parts {
		remainingWidth -= part.width
		p.printPart(part, min(remainingWidth+trailingWidth, maxIndent))
	}
}

func (p *printer) printPart(part part, trailingWidth int) {
	inner, indent := part.inner, p.indent
	fits := p.column+part.width+trailingWidth <= maxLineWidth
	switch {
	case fits || inner == nil:
		p.writeText(part.text)
		p.writeFlat(inner)
		p.writeText(part.closing)
	case part.text == caseOpening:
		p.writeText("CASE")
		operandCount := slices.IndexFunc(inner, func(t *term) bool { return t.isComment || t.getWord() == "WHEN" })
		if operandCount > 0 {
			p.writeText(" ")
			p.printTerms(inner[:operandCount], indent, 0)
		}
		for _, clause := range splitClauses(inner[max(operandCount, 0):]) {
			p.startLine(indent + indentWidth)
			p.printTerms(clause, p.indent, 0)
		}
		if part.closing != "" {
			p.startLine(indent)
			p.writeText(strings.TrimSpace(part.closing))
		}
	default:
		p.writeText(part.text)
		if len(inner) > 1 || p.column+max(minRemainingWidth, measureOpening(inner)) > maxLineWidth {
			p.startLine(indent + indentWidth)
		}
		p.printTerms(inner, p.indent, trailingWidth+len(part.closing))
		p.writeText(part.closing)
	}
}

func splitClauses(terms []*term) [][]*term {
	if segments, level := splitTerms(terms); level == beforeClause {
		return segments
	}
	return [][]*term{terms}
}
