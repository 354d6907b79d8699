package regex

import (
	"cmp"
	"errors"
	"regexp/syntax"
	"slices"
)

// expandDollars returns $ its meaning in Java: the end of the text, or a line end just before it,
// though not between \r and \n.
func expandDollars(tree *syntax.Regexp) (*syntax.Regexp, error) {
	switch {
	case !containsNode(tree, isDollar):
		return tree, nil
	case !areDollarsTrailing(tree):
		return nil, errors.New("$ before the end of the pattern is not supported")
	case !containsNode(tree, matchesCarriageReturn):
		return replaceDollars(tree, mustParse(`(?:\r\n|[`+lineEnds+`])?\z`)), nil
	}
	// A final \n gets a choice of its own, in which what comes before it is not \r.
	text, empty := excludeTrailingCarriageReturn(replaceDollars(tree, mustParse(``)))
	return buildAlternation(
		replaceDollars(tree, mustParse(`(?:\r\n|[\r\x{85}\x{2028}\x{2029}])?\z`)),
		buildConcatenation(buildAlternation(text, empty), mustParse(`\n\z`)),
	), nil
}

func mustParse(source string) *syntax.Regexp {
	tree, err := parseTree(source)
	if err != nil {
		panic(err)
	}
	return tree
}

func containsNode(re *syntax.Regexp, predicate func(*syntax.Regexp) bool) bool {
	return predicate(re) || slices.ContainsFunc(re.Sub, func(sub *syntax.Regexp) bool { return containsNode(sub, predicate) })
}

func isDollar(re *syntax.Regexp) bool {
	return re.Op == syntax.OpEndText && re.Flags&syntax.WasDollar != 0
}

func matchesCarriageReturn(re *syntax.Regexp) bool {
	return re.Op == syntax.OpAnyChar || re.Op == syntax.OpAnyCharNotNL ||
		re.Op == syntax.OpCharClass && containsRune(re.Rune, '\r') || re.Op == syntax.OpLiteral && slices.Contains(re.Rune, '\r')
}

// areDollarsTrailing reports whether nothing is left to match after any $, which would take look-ahead.
func areDollarsTrailing(re *syntax.Regexp) bool {
	for i, sub := range re.Sub {
		followed := isRepetition(re) || re.Op == syntax.OpConcat && i < len(re.Sub)-1
		if followed && containsNode(sub, isDollar) || !areDollarsTrailing(sub) {
			return false
		}
	}
	return true
}

func replaceDollars(re, substitute *syntax.Regexp) *syntax.Regexp {
	if isDollar(re) {
		return substitute
	}
	copied := *re
	copied.Sub = nil
	for _, sub := range re.Sub {
		copied.Sub = append(copied.Sub, replaceDollars(sub, substitute))
	}
	return &copied
}

// excludeTrailingCarriageReturn splits a tree into its matches that end in a character other than \r,
// and its empty matches. Either is nil if there are none.
func excludeTrailingCarriageReturn(re *syntax.Regexp) (text, empty *syntax.Regexp) {
	switch re.Op {
	case syntax.OpNoMatch:
	case syntax.OpLiteral:
		if re.Rune[len(re.Rune)-1] != '\r' {
			text = re
		}
	case syntax.OpCharClass:
		text = &syntax.Regexp{Op: syntax.OpCharClass, Rune: removeRune(re.Rune, '\r')}
	case syntax.OpAnyChar:
		text = mustParse(`[^\r]`)
	case syntax.OpAnyCharNotNL:
		text = mustParse(`[^\r\n]`)
	case syntax.OpCapture, syntax.OpAlternate:
		for _, sub := range re.Sub {
			subText, subEmpty := excludeTrailingCarriageReturn(sub)
			text, empty = buildAlternation(text, subText), buildAlternation(empty, subEmpty)
		}
	case syntax.OpConcat:
		empty = mustParse(``)
		for i, sub := range re.Sub {
			subText, subEmpty := excludeTrailingCarriageReturn(sub)
			text = buildAlternation(buildConcatenation(append(slices.Clone(re.Sub[:i]), subText)...), buildConcatenation(text, subEmpty))
			empty = buildConcatenation(empty, subEmpty)
		}
	case syntax.OpStar, syntax.OpPlus, syntax.OpQuest, syntax.OpRepeat:
		minCount, maxCount := getRepeatBounds(re)
		subText, subEmpty := excludeTrailingCarriageReturn(re.Sub[0])
		if empty = subEmpty; minCount == 0 {
			empty = mustParse(``)
		}
		if maxCount != 0 {
			allButLast := &syntax.Regexp{Op: syntax.OpRepeat, Min: max(minCount-1, 0), Max: max(maxCount-1, -1), Sub: re.Sub}
			text = buildConcatenation(allButLast, subText)
		}
	default:
		empty = re
	}
	return text, empty
}

func isRepetition(re *syntax.Regexp) bool {
	return re.Op == syntax.OpStar || re.Op == syntax.OpPlus || re.Op == syntax.OpRepeat
}

// getRepeatBounds returns the repetition counts of re; maxCount is -1 if unbounded.
func getRepeatBounds(re *syntax.Regexp) (minCount, maxCount int) {
	switch re.Op {
	case syntax.OpStar:
		return 0, -1
	case syntax.OpPlus:
		return 1, -1
	case syntax.OpQuest:
		return 0, 1
	}
	return re.Min, re.Max
}

func buildAlternation(a, b *syntax.Regexp) *syntax.Regexp {
	if a == nil || b == nil {
		return cmp.Or(a, b)
	}
	return &syntax.Regexp{Op: syntax.OpAlternate, Sub: []*syntax.Regexp{a, b}}
}

func buildConcatenation(parts ...*syntax.Regexp) *syntax.Regexp {
	if slices.Contains(parts, nil) {
		return nil
	}
	return &syntax.Regexp{Op: syntax.OpConcat, Sub: parts}
}
