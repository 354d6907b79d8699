package expr

import (
	"sync"

	"github.com/snowmend/snowmend/internal/regex"
)

// Regex renders snowmend's own regular expressions, written in Go's syntax, in a dialect's flavour.
// Users' patterns can be refused, so they go through package regex, whose errors get a position.
type Regex regex.Flavour

// MatchPattern finds the pattern anywhere in text.
func (r Regex) MatchPattern(text *Expr, source string) *Expr {
	return MatchRegex(text, requirePattern(ownPattern(source).RenderSearch(regex.Flavour(r))))
}

// ReplacePattern replaces every match; \1 in with stands for the first group.
func (r Regex) ReplacePattern(text *Expr, source, with string) *Expr {
	pattern, replacement, err := ownPattern(source).RenderReplacement(regex.Flavour(r), with)
	return Replace(text, requirePattern(pattern, err), replacement)
}

var ownPatterns sync.Map

func ownPattern(source string) *regex.Pattern {
	if pattern, ok := ownPatterns.Load(source); ok {
		return pattern.(*regex.Pattern)
	}
	pattern := requirePattern(regex.ParseGo(source))
	ownPatterns.Store(source, pattern)
	return pattern
}

func requirePattern[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
