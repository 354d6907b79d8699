package suggest

import (
	"regexp"
	"slices"
	"strings"

	"github.com/snowmend/snowmend/generate/check"
	edit "github.com/snowmend/snowmend/generate/step"
	"github.com/snowmend/snowmend/internal/inspect"
	"github.com/snowmend/snowmend/internal/regex"
)

const (
	comma = ","
	space = " "

	severalSeparatorsReason = "the values use several separators, and this step makes one item of a list with another"
)

var separators = []string{comma, ";", "|", "\t", "\n", space}

// bracketedList matches [a, b], which is how Java, Kotlin and Dart format a list of strings.
var bracketedList = regexp.MustCompile(`^\[([A-Za-z_][^\[\]{}"']*)\]$`)

// jsonStart matches the start of JSON text, also of text that was encoded twice.
var jsonStart = regexp.MustCompile(`^\s*"?\s*[\[{]`)

// addListRepairs converts text that is not JSON to the array that the schema requires.
func (v pathValue) addListRepairs(f *finding, text string) {
	var prefix option
	if parts := bracketedList.FindStringSubmatch(text); parts != nil {
		text, prefix = parts[1], option{newReplace(v.path, bracketedList.String(), `\1`)}
	} else if jsonStart.MatchString(text) {
		f.reason = malformedJSONReason
		return
	}
	found := v.listSeparators(text)
	switch {
	case len(found) == 0 && strings.TrimSpace(text) != "" && prefix == nil:
		f.repairs = []option{{newCast(v.path)}}
		if strings.Contains(text, space) {
			f.conflicts = v.listSplitConflicts([]string{space}, "some values contain spaces that do not separate items")
		}
	case len(found) > 1 || len(found) == 1 && v.splitsStructure(text, found[0]):
		f.conflicts = v.listSplitConflicts(separators, "in some values, the separator may be part of an item")
		f.repairs = []option{append(prefix, v.buildSplit(found[0]))}
	default:
		separator := append(found, comma)[0]
		others := slices.DeleteFunc(slices.Clone(separators), func(other string) bool { return other == separator || other == comma })
		for _, other := range others {
			f.conflicts = append(f.conflicts, v.buildSplit(other).asGuess(severalSeparatorsReason))
		}
		// The first split makes every string an array, so values with different separators need a common one.
		f.repairs = []option{append(prefix, v.buildSplit(separator))}
		if separator != comma {
			f.repairs = append(f.repairs, append(prefix, v.buildSeparatorReplace(separator), v.buildSplit(comma)))
			f.conflictsIfUnrepaired = []candidate{v.buildSplit(comma).asGuess(severalSeparatorsReason)}
		}
	}
}

// listSeparators lists the separators in text. A space counts only if it is the sole one, and the items are invalid without it.
func (v pathValue) listSeparators(text string) []string {
	found := slices.DeleteFunc(slices.Clone(separators), func(separator string) bool { return separator == space || !strings.Contains(text, separator) })
	isValidList := func(separator string) bool { return v.isValid(v.predictSplit(text, separator)) }
	if valid := slices.DeleteFunc(slices.Clone(found), func(separator string) bool { return !isValidList(separator) }); len(valid) > 0 {
		return valid
	}
	if !edit.IsListText(text) && !isValidList(comma) && isValidList(space) {
		return []string{space}
	}
	return found
}

func (v pathValue) predictSplit(text, separator string) (items []any) {
	for part := range strings.SplitSeq(text, separator) {
		item, _ := predictCast(check.GetItemNode(v.node), strings.TrimSpace(part))
		items = append(items, item)
	}
	return items
}

// splitsStructure reports whether separator occurs inside quotes, brackets, a URL or a number of text.
func (v pathValue) splitsStructure(text, separator string) bool {
	parts := strings.Split(text, separator)
	isUnbalanced := func(part string) bool {
		count := func(char string) int { return strings.Count(part, char) }
		return count(`"`) > 0 || count("(") != count(")") || count("[") != count("]") || count("{") != count("}")
	}
	isURL := func(part string) bool { return strings.Contains(part, "://") }
	return slices.ContainsFunc(parts, isUnbalanced) || groupedNumber.MatchString(text) ||
		slices.ContainsFunc(parts, isURL) && slices.ContainsFunc(parts, func(part string) bool { return !isURL(part) })
}

// groupedNumber matches 1,000 and 1,234.50, but not 100,200.
var groupedNumber = regexp.MustCompile(`^\d{1,3}(,\d{3})*(,0\d\d(,\d{3})*|,\d{3}\.\d+)$`)

func (v pathValue) buildSplit(separator string) candidate {
	if separator == comma {
		return newCandidate(splits, "split", v.path)
	}
	return newCandidate(splits, "split", v.path, "separator: "+inspect.FormatYAMLScalar(separator))
}

// buildSeparatorReplace replaces separator by a comma. It would also edit JSON text, so that conflicts with it.
func (v pathValue) buildSeparatorReplace(separator string) candidate {
	return newReplace(v.path, regex.QuoteLiteral(separator), comma)
}

func (v pathValue) listSplitConflicts(separators []string, reason string) (conflicts []candidate) {
	for _, separator := range separators {
		conflicts = append(conflicts, v.buildSplit(separator).asGuess(reason), v.buildSeparatorReplace(separator).asGuess(reason))
	}
	return conflicts
}

// listJSONTextConflicts lists the steps for lists that would corrupt v, which is JSON text, before it is cast.
func (v pathValue) listJSONTextConflicts() (conflicts []candidate) {
	const reason = "some of the values are JSON text, which this would change"
	text, _ := v.data.(string)
	for _, separator := range separators {
		if strings.Contains(text, separator) {
			conflicts = append(conflicts, v.buildSeparatorReplace(separator).asGuess(reason))
		}
	}
	if bracketedList.MatchString(text) {
		conflicts = append(conflicts, newReplace(v.path, bracketedList.String(), `\1`).asGuess(reason))
	}
	return conflicts
}
