package expr

import (
	"regexp"
	"slices"
)

// Java's matcher recurses on each turn of a repeated group, and after some thousands it overflows its stack,
// which fails the statement. So a dialect with that matcher skips the match for a long text, and returns any result.

var repeatedGroup = regexp.MustCompile(`\)(\*|\+|\{\d+,)`)

// RepeatsGroup reports whether e is a MatchRegex or Replace whose pattern repeats a group.
func (e *Expr) RepeatsGroup() bool {
	return (e.Op == opMatches || e.Op == opReplace) && repeatedGroup.MatchString(e.Args[1].Text)
}

// ExceedsRegexLimit is true where evaluating e, a lowered expression, passes such a pattern more than maxLength characters.
// It is False if e has no such pattern.
func ExceedsRegexLimit(e *Expr, maxLength int) *Expr {
	if e == nil {
		return False
	}
	parts := MapSlice(e.Args, func(arg *Expr) *Expr { return ExceedsRegexLimit(arg, maxLength) })
	switch {
	case e.RepeatsGroup():
		return Or(parts[0], Compare(Length(e.Args[0]), Greater, Int(maxLength)))
	case !slices.ContainsFunc(parts, func(part *Expr) bool { return part != False }):
		return False
	case e.Var != nil:
		return Or(parts[0], e.testAnyBinding(Or(parts[1:]...)))
	case e.Op == OpCase:
		var branches []When
		for i := 1; i < len(parts); i += 2 {
			branches = append(branches, When{If: parts[i], Then: True}, When{If: e.Args[i], Then: parts[i+1]})
		}
		return buildTestCase(branches, parts[0])
	case e.Op == OpCoalesce:
		var branches []When
		for i, arg := range e.Args {
			branches = append(branches, When{If: parts[i], Then: True}, When{If: NotNull(arg), Then: False})
		}
		return buildTestCase(branches, False)
	}
	return Or(parts...)
}

// testAnyBinding is true if a test of the variable that e binds is, for any value that it takes.
func (e *Expr) testAnyBinding(test *Expr) *Expr {
	if test == False {
		return False
	}
	bound := &Expr{Op: opAny, Type: Bool, Var: e.Var, Args: []*Expr{e.Args[0], test}}
	if e.Op == OpLet {
		bound.Op = OpLet
	}
	return bound
}

// buildTestCase is a Case of tests, without the last branches where those can only return False.
func buildTestCase(branches []When, otherwise *Expr) *Expr {
	for last := len(branches) - 1; otherwise == False && last >= 0; last-- {
		if branches[last].If != False && branches[last].Then != False {
			break
		}
		branches = branches[:last]
	}
	return Case(branches, otherwise)
}
