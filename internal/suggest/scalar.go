package suggest

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/iancoleman/strcase"

	"github.com/snowmend/snowmend/generate/check"
	"github.com/snowmend/snowmend/internal/regex"
	"github.com/snowmend/snowmend/schema"
)

// conversion is a predicted value, with the steps that produce it.
type conversion struct {
	data  any
	steps option
}

func (c conversion) appendSteps(data any, steps ...candidate) conversion {
	return conversion{data, slices.Concat(c.steps, option(steps))}
}

// addScalarRepairs tries trim, then a change of letter case or notation, then cast. It lists the shorter sequences first.
func (v pathValue) addScalarRepairs(f *finding) {
	conversions := []conversion{{data: v.data}}
	if text, isText := v.data.(string); isText {
		if trimmed := strings.TrimSpace(text); trimmed != text && trimmed != "" {
			conversions = append(conversions, conversions[0].appendSteps(trimmed, newCandidate(trims, "trim", v.path, v.listGuards()...)))
		}
		base := conversions[len(conversions)-1]
		conversions = slices.Concat(conversions, v.listCaseConversions(base), v.listEnumConversions(base), v.listNotationConversions(base))
	}
	for _, c := range conversions {
		casts, ok := v.listCastSteps(c.data)
		steps := slices.Concat(c.steps, casts)
		if ok && len(steps) > 0 {
			f.repairs = append(f.repairs, steps)
		}
	}
	if f.repairs == nil {
		v.addTimeRepairs(f, conversions)
	}
	slices.SortStableFunc(f.repairs, func(a, b option) int { return cmp.Compare(a.getMode(), b.getMode()) })
}

// listGuards returns the arguments that keep a step off valid values. An atomic rule reads only values that failed.
func (v pathValue) listGuards() []string {
	if v.target.isAtomic() {
		return nil
	}
	return []string{whenInvalid}
}

// listCaseConversions returns lower or upper, whichever makes base valid.
func (v pathValue) listCaseConversions(base conversion) (conversions []conversion) {
	text := base.data.(string)
	for verb, convert := range map[string]func(string) string{"lower": strings.ToLower, "upper": strings.ToUpper} {
		converted := convert(text)
		// With mixed case in an enum, listEnumConversions covers more of its values.
		isUniform := !slices.ContainsFunc(v.listEnumTexts(), func(allowed string) bool { return convert(allowed) != allowed })
		if converted == text || !isUniform || !v.isValid(converted) {
			continue
		}
		step := newCandidate(convertsCase, verb, v.path, v.listGuards()...)
		if v.hasValidCaseVariant(converted) {
			step = step.asGuess("the schema also admits other letter cases, so the original case is unknown")
		}
		conversions = append(conversions, base.appendSteps(converted, step))
	}
	slices.SortFunc(conversions, func(a, b conversion) int { return cmp.Compare(a.data.(string), b.data.(string)) })
	return conversions
}

// hasValidCaseVariant reports whether text stays valid when the case of one of its first letters is inverted.
func (v pathValue) hasValidCaseVariant(text string) bool {
	const maxTested = 64
	chars := []rune(text)
	for i, char := range chars[:min(len(chars), maxTested)] {
		variant := slices.Clone(chars)
		if variant[i] = unicode.SimpleFold(char); variant[i] != char && v.isValid(string(variant)) {
			return true
		}
	}
	return false
}

func (v pathValue) listEnumTexts() (texts []string) {
	for _, part := range check.ListParts(v.node) {
		for _, allowed := range part.Enum {
			if text, isText := allowed.(string); isText && !slices.Contains(texts, text) {
				texts = append(texts, text)
			}
		}
	}
	return texts
}

var wordsPattern = regexp.MustCompile(`^[A-Za-z\d]+([ _-][A-Za-z\d]+)*$`)

// buildEnumPattern matches allowed in any letter case and, where it consists of words, with any separator between them.
func buildEnumPattern(allowed string) string {
	if !wordsPattern.MatchString(allowed) || strings.ToLower(allowed) == strings.ToUpper(allowed) {
		return "(?i)^" + regex.QuoteLiteral(allowed) + "$"
	}
	// A separator between digits is significant: v1-2 is not v12.
	words := strings.Split(strcase.ToSnake(allowed), "_")
	pattern := words[0]
	for i, word := range words[1:] {
		if pattern += "[ _-]"; !unicode.IsDigit(rune(word[0])) || !unicode.IsDigit(rune(words[i][len(words[i])-1])) {
			pattern += "?"
		}
		pattern += word
	}
	return "(?i)^" + pattern + "$"
}

// listEnumConversions replaces a name variant of an enum value, with a pattern built from the schema's value.
// A short enum is covered whole, since a sample can miss its rarer values.
func (v pathValue) listEnumConversions(base conversion) []conversion {
	const shortEnum = 8
	texts, name := v.listEnumTexts(), normalizeName(base.data.(string))
	result := conversion{steps: slices.Clone(base.steps)}
	for _, allowed := range texts {
		if strings.ToLower(allowed) == strings.ToUpper(allowed) || len(texts) > shortEnum && normalizeName(allowed) != name {
			continue
		}
		pattern := regexp.MustCompile(buildEnumPattern(allowed))
		if slices.ContainsFunc(texts, func(other string) bool { return other != allowed && pattern.MatchString(other) }) {
			continue
		}
		if pattern.MatchString(base.data.(string)) {
			result.data = allowed
		}
		result.steps = append(result.steps, newReplace(v.path, pattern.String(), strings.ReplaceAll(allowed, `\`, `\\`)))
	}
	if result.data == nil {
		return nil
	}
	return []conversion{result}
}

// admitsType reports whether the schema at v.path admits any of types.
func (v pathValue) admitsType(types schema.JSONTypes) bool { return v.limits.Types&types != 0 }
