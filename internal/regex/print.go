package regex

import (
	"errors"
	"fmt"
	"regexp/syntax"
	"slices"
	"strings"
)

// printer renders a syntax tree in one flavour.
type printer struct {
	flavour Flavour
	// captures maps the source's group numbers to the printed ones.
	// It is nil for a search, where groups and laziness make no difference.
	captures map[int]int
	groups   int
	text     strings.Builder
	err      error
}

// precedence is the binding strength of the operator that encloses a subexpression.
type precedence int

const (
	lowestPrecedence precedence = iota
	concatPrecedence            // an alternation needs parentheses
	repeatPrecedence            // all but one character or group needs them
)

// Java's own \b takes letters beyond ASCII for word characters, up to version 18.
const (
	javaBoundary   = `(?:(?<=\w)(?!\w)|(?<!\w)(?=\w))`
	javaNoBoundary = `(?:(?<=\w)(?=\w)|(?<!\w)(?!\w))`
)

var errLongestMatch = errors.New("this warehouse always takes the longest match; write it without a lazy quantifier such as *?, and put longer alternatives first")

func (p *printer) printTree(tree *syntax.Regexp) (string, error) {
	if !slices.Contains([]Flavour{RE2, Java, POSIX}, p.flavour) {
		return "", fmt.Errorf("unknown flavour of regular expression %q", p.flavour)
	}
	p.printNode(tree, lowestPrecedence)
	if p.text.Len() == 0 {
		return "^", p.err // in Snowflake the empty pattern matches nothing
	}
	return p.text.String(), p.err
}

func (p *printer) printNode(re *syntax.Regexp, outer precedence) {
	switch re.Op {
	case syntax.OpCapture:
		p.printCapture(re, outer)
	case syntax.OpLiteral:
		p.printGroupIf(outer == repeatPrecedence && len(re.Rune) > 1, func() {
			for _, char := range re.Rune {
				p.printClass(listCaseVariants(char, re.Flags))
			}
		})
	case syntax.OpCharClass:
		p.printClass(re.Rune)
	case syntax.OpNoMatch:
		p.printClass(nil)
	case syntax.OpAnyChar:
		p.printClass(complementSet(nil))
	case syntax.OpAnyCharNotNL:
		p.printClass(complementSet([]rune{'\n', '\n'}))
	case syntax.OpConcat:
		p.printGroupIf(outer == repeatPrecedence, func() {
			for _, sub := range re.Sub {
				p.printNode(sub, concatPrecedence)
			}
		})
	case syntax.OpAlternate:
		p.printAlternation(re.Sub, outer)
	case syntax.OpStar, syntax.OpPlus, syntax.OpQuest, syntax.OpRepeat:
		p.printGroupIf(outer == repeatPrecedence, func() { p.printRepetition(re) })
	default:
		p.printGroupIf(outer == repeatPrecedence, func() { p.text.WriteString(p.renderAssertion(re.Op)) })
	}
}

func (p *printer) printCapture(re *syntax.Regexp, outer precedence) {
	if p.captures == nil {
		p.printNode(re.Sub[0], outer)
		return
	}
	p.groups++
	p.captures[re.Cap] = p.groups
	p.text.WriteByte('(')
	p.printNode(re.Sub[0], lowestPrecedence)
	p.text.WriteByte(')')
}

func (p *printer) printGroupIf(needed bool, printBody func()) {
	switch {
	case !needed:
		printBody()
		return
	case p.flavour == POSIX:
		p.groups++
		p.text.WriteString("(")
	default:
		p.text.WriteString("(?:")
	}
	printBody()
	p.text.WriteString(")")
}

func (p *printer) printAlternation(choices []*syntax.Regexp, outer precedence) {
	if p.flavour == POSIX {
		if p.captures != nil && slices.ContainsFunc(choices[:len(choices)-1], matchesEmpty) {
			p.err = errLongestMatch
		}
		// POSIX has no empty alternative.
		if rest := slices.DeleteFunc(slices.Clone(choices), isBlank); len(rest) < len(choices) {
			if len(rest) > 0 {
				either := &syntax.Regexp{Op: syntax.OpAlternate, Sub: rest}
				p.printNode(&syntax.Regexp{Op: syntax.OpQuest, Sub: []*syntax.Regexp{either}}, outer)
			}
			return
		}
	}
	p.printGroupIf(outer != lowestPrecedence, func() {
		for i, choice := range choices {
			if i > 0 {
				p.text.WriteByte('|')
			}
			p.printNode(choice, lowestPrecedence)
		}
	})
}

// isBlank reports whether a tree is nothing but empty groups.
func isBlank(re *syntax.Regexp) bool {
	if len(re.Sub) == 0 {
		return re.Op == syntax.OpEmptyMatch
	}
	return !slices.ContainsFunc(re.Sub, func(sub *syntax.Regexp) bool { return !isBlank(sub) })
}

func (p *printer) printRepetition(re *syntax.Regexp) {
	if isBlank(re) {
		p.printNode(re.Sub[0], concatPrecedence)
		return
	}
	p.printNode(re.Sub[0], repeatPrecedence)
	switch minCount, maxCount := getRepeatBounds(re); {
	case minCount == 0 && maxCount < 0:
		p.text.WriteByte('*')
	case minCount == 1 && maxCount < 0:
		p.text.WriteByte('+')
	case minCount == 0 && maxCount == 1:
		p.text.WriteByte('?')
	case minCount == maxCount:
		fmt.Fprintf(&p.text, "{%d}", minCount)
	case maxCount < 0:
		fmt.Fprintf(&p.text, "{%d,}", minCount)
	default:
		fmt.Fprintf(&p.text, "{%d,%d}", minCount, maxCount)
	}
	if re.Flags&syntax.NonGreedy != 0 && p.captures != nil {
		if p.flavour == POSIX {
			p.err = errLongestMatch
		}
		p.text.WriteByte('?')
	}
}

func (p *printer) renderAssertion(op syntax.Op) string {
	pick := func(standard, java string) string {
		if p.flavour == Java {
			return java
		}
		return standard
	}
	if p.flavour == POSIX && (op == syntax.OpBeginLine || op == syntax.OpEndLine) {
		p.err = errors.New("this warehouse has no (?m) flag")
	}
	switch op {
	case syntax.OpBeginText:
		return "^"
	case syntax.OpEndText:
		return pick("$", `\z`)
	case syntax.OpBeginLine:
		return pick("(?m:^)", `(?:^|(?<=\n))`)
	case syntax.OpEndLine:
		return pick("(?m:$)", `(?=\n|\z)`)
	case syntax.OpWordBoundary:
		return pick(`\b`, javaBoundary)
	case syntax.OpNoWordBoundary:
		return pick(`\B`, javaNoBoundary)
	}
	return ""
}
