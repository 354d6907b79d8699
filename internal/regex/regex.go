// Package regex renders one regular expression for several engines, with the same semantics in each.
package regex

import (
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
)

// Flavour is the syntax that an engine reads.
type Flavour string

// The flavours. POSIX is the extended syntax, with \b and \B.
const (
	RE2   Flavour = "re2"
	Java  Flavour = "java"
	POSIX Flavour = "posix"
)

// Pattern is a parsed regular expression.
type Pattern struct {
	tree    *syntax.Regexp
	matcher *regexp.Regexp
}

// ParseGo reads a pattern with the meaning that Go and RE2 give it.
func ParseGo(source string) (*Pattern, error) {
	tree, err := parseTree(source)
	if err != nil {
		return nil, err
	}
	return compileTree(tree)
}

// QuoteLiteral returns the pattern that matches exactly the text.
func QuoteLiteral(text string) string { return regexp.QuoteMeta(text) }

// MatchString reports whether the pattern matches anywhere in the text.
func (p *Pattern) MatchString(text string) bool { return p.matcher.MatchString(text) }

// CountGroups counts the capturing groups.
func (p *Pattern) CountGroups() int { return p.tree.MaxCap() }

// RenderSearch renders a pattern that finds a match in exactly the same strings.
func (p *Pattern) RenderSearch(flavour Flavour) (string, error) {
	return (&printer{flavour: flavour}).printTree(p.tree)
}

// RenderReplacement renders a pattern that matches the same spans, and the text that replaces them.
// In with, \1 to \9 stand for groups and \\ for a backslash; all else is literal.
func (p *Pattern) RenderReplacement(flavour Flavour, substitute string) (pattern, replacement string, err error) {
	if matchesEmpty(p.tree) {
		return "", "", errors.New("it can match the empty string, which warehouses replace in different ways; make it match at least one character, with + for *")
	}
	if containsNode(p.tree, func(re *syntax.Regexp) bool { return isRepetition(re) && matchesEmpty(re.Sub[0]) }) {
		return "", "", errors.New("it repeats something that can match the empty string, as (a*)+ does, which warehouses treat in different ways")
	}
	out := &printer{flavour: flavour, captures: map[int]int{}}
	if pattern, err = out.printTree(p.tree); err != nil {
		return "", "", err
	}
	var text strings.Builder
	for i := 0; i < len(substitute); i++ {
		char, rest := substitute[i], substitute[i+1:]
		if char == '\\' && rest != "" && '1' <= rest[0] && rest[0] <= '9' {
			reference, err := out.renderReference(int(rest[0]-'0'), rest[1:])
			if err != nil {
				return "", "", err
			}
			text.WriteString(reference)
			i++
			continue
		}
		if char == '\\' && strings.HasPrefix(rest, `\`) {
			i++
		}
		if char == '\\' || char == '$' && flavour == Java {
			text.WriteByte('\\')
		}
		text.WriteByte(char)
	}
	return pattern, text.String(), nil
}

// renderReference renders a use of a group in a replacement, given the text that follows it.
func (p *printer) renderReference(group int, following string) (string, error) {
	number, ok := p.captures[group]
	switch {
	case !ok:
		return "", fmt.Errorf(`it has no group for \%d`, group)
	case number > 9:
		return "", fmt.Errorf(`this warehouse counts every parenthesis as a group, which puts \%d past the ninth`, group)
	case p.flavour != Java:
		return fmt.Sprintf(`\%d`, number), nil
	case following != "" && '0' <= following[0] && following[0] <= '9':
		// Java would read the digit as part of the group's number.
		return fmt.Sprintf(`$%d\`, number), nil
	}
	return fmt.Sprintf("$%d", number), nil
}

func parseTree(source string) (*syntax.Regexp, error) {
	tree, err := syntax.Parse(source, syntax.Perl)
	cause, ok := errors.AsType[*syntax.Error](err)
	if !ok {
		return tree, err
	}
	for _, opening := range []string{"(?=", "(?!", "(?<=", "(?<!"} {
		if strings.HasPrefix(cause.Expr, opening) {
			return nil, fmt.Errorf("look-around, %s…), is not supported", opening)
		}
	}
	if cause.Code == syntax.ErrInvalidEscape && len(cause.Expr) == 2 && strings.Contains("123456789k", cause.Expr[1:]) {
		return nil, fmt.Errorf("a back-reference, %s, is not supported", cause.Expr)
	}
	return nil, fmt.Errorf("%s: %s", cause.Code, cause.Expr)
}

func compileTree(tree *syntax.Regexp) (*Pattern, error) {
	matcher, err := regexp.Compile(tree.String())
	if err != nil {
		return nil, err
	}
	return &Pattern{tree: tree, matcher: matcher}, nil
}

// matchesEmpty reports whether a match can be zero characters long.
func matchesEmpty(re *syntax.Regexp) bool {
	switch re.Op {
	case syntax.OpNoMatch, syntax.OpLiteral, syntax.OpCharClass, syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return false
	case syntax.OpCapture, syntax.OpPlus:
		return matchesEmpty(re.Sub[0])
	case syntax.OpRepeat:
		return re.Min == 0 || matchesEmpty(re.Sub[0])
	case syntax.OpConcat:
		return !slices.ContainsFunc(re.Sub, func(sub *syntax.Regexp) bool { return !matchesEmpty(sub) })
	case syntax.OpAlternate:
		return slices.ContainsFunc(re.Sub, matchesEmpty)
	}
	return true
}
