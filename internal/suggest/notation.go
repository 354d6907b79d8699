package suggest

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/snowmend/snowmend/schema"
)

// notation is another way to write a value, and the replace steps that convert it to the standard one.
type notation struct {
	// types are those of which the schema must admit one; format, if set, is the one that it must require.
	types  schema.JSONTypes
	format string
	// replacements are independent of each other. Those that match a value are proposed.
	replacements []replacement
	mode         mode
	guessReason  string
}

type replacement struct {
	pattern *regexp.Regexp
	with    string // with \1 for a group
}

// compileReplacements takes a pattern and its replacement for each item.
func compileReplacements(texts ...string) (replacements []replacement) {
	for pair := range slices.Chunk(texts, 2) {
		replacements = append(replacements, replacement{regexp.MustCompile(pair[0]), pair[1]})
	}
	return replacements
}

func (r replacement) replaceMatches(text string) string {
	return r.pattern.ReplaceAllString(text, strings.NewReplacer(`\1`, "${1}", `\2`, "${2}", `\3`, "${3}", `\4`, "${4}", `\5`, "${5}").Replace(r.with))
}

const (
	numeric     = schema.TypeInteger | schema.TypeNumber
	localTime   = `(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d:[\d.]+)`
	hexadecimal = `[\dA-Fa-f]`
)

// listNotations returns the notations in order of preference. No pattern holds a value from a payload.
var listNotations = sync.OnceValue(func() []notation {
	convert := func(types schema.JSONTypes, mode mode, texts ...string) notation {
		return notation{types: types, mode: mode, replacements: compileReplacements(texts...)}
	}
	guess := func(types schema.JSONTypes, reason string, texts ...string) notation {
		return notation{types: types, mode: withGuesses, guessReason: reason, replacements: compileReplacements(texts...)}
	}
	forURI := func(n notation) notation {
		n.format = "uri"
		return n
	}
	uuidGroups := strings.ReplaceAll(`(H{8})-?(H{4})-?(H{4})-?(H{4})-?(H{12})`, "H", hexadecimal)
	return []notation{
		convert(schema.TypeBoolean, lossless, `(?i)^(yes|y|on|t)$`, "true", `(?i)^(no|n|off|f)$`, "false"),

		convert(numeric, lossless, `^\+(\d+(\.\d+)?)$`, `\1`),
		convert(numeric, lossless, `^(-?)(\.\d+)$`, `\10\2`),
		// Exactly three digits after a comma could be a fraction or a group of thousands.
		convert(numeric, lossless, `^(-?\d+),(\d\d?|\d{4,})$`, `\1.\2`),
		convert(numeric, lossless, `^(-?\d{1,3}),(\d{3}\.\d+)$`, `\1\2`, `^(-?\d{1,3}),(\d{3}),(\d{3}(\.\d+)?)$`, `\1\2\3`),
		convert(numeric, lossless, `^(-?\d{1,3})\.(\d{3}),(\d+)$`, `\1\2.\3`),
		guess(numeric, "the comma may separate thousands or start a fraction", `^(-?[1-9]\d{0,2}),(\d{3})$`, `\1\2`),
		convert(numeric, withLoss, `^0+(\d+(\.\d+)?)$`, `\1`),
		convert(numeric, withLoss, `^[$€£¥] ?(\d+(\.\d\d?)?)$`, `\1`, `^(\d+(\.\d\d?)?) ?[$€£¥]$`, `\1`, `^(\d+(\.\d+)?)px$`, `\1`),

		convert(schema.TypeString, lossless, `^[{(]?`+uuidGroups+`[})]?$`, `\1-\2-\3-\4-\5`),
		convert(schema.TypeString, lossless, `^urn:uuid:(`+hexadecimal+`{8}-)`, `\1`),
		convert(schema.TypeString, lossless, `^`+localTime+` ?([+-]\d\d):?(\d\d)$`, `\1T\2\3:\4`, `^`+localTime+` ?([+-]\d\d)$`, `\1T\2\3:00`),
		convert(schema.TypeString, lossless, `^`+localTime+` ?(UTC|GMT|-00:?00)$`, `\1T\2Z`),
		convert(schema.TypeString, lossless, `^(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d)(Z|[+-]\d\d:\d\d)$`, `\1T\2:00\3`),
		convert(schema.TypeString, lossless, `^([12]\d{3})[/.]?([01]\d)[/.]?([0-3]\d)$`, `\1-\2-\3`),
		convert(schema.TypeString, withLoss, `^(\d{4}-\d\d-\d\d)[T ]\d\d:\d\d[\d:.Z+-]*$`, `\1`),
		convert(schema.TypeString, lossless, `^(\d+)(\.0+)? ?[xX×*] ?(\d+)(\.0+)?$`, `\1x\3`),
		convert(schema.TypeString, withLoss, `^(\d+)(\.\d+)?x(\d+)(\.\d+)?$`, `\1x\3`),

		forURI(convert(schema.TypeString, lossless, ` `, "%20", `\|`, "%7C", `\{`, "%7B", `\}`, "%7D", `\^`, "%5E", `"`, "%22", `<`, "%3C", `>`, "%3E")),
		forURI(guess(schema.TypeString, "the URL has no scheme, which may have been http", `^([\w-]+(\.[\w-]+)+(/\S*)?)$`, `https://\1`)),
		// Without its query, a URL that is too long still identifies the same page.
		convert(schema.TypeString, withLoss, `^(https?://[^\s?#]+)[?#]\S*$`, `\1`),
	}
})

// listNotationConversions converts base from each notation that it is written in.
func (v pathValue) listNotationConversions(base conversion) (conversions []conversion) {
	for _, n := range listNotations() {
		// A notation for numbers or booleans must not shorten a string to its maxLength.
		if !v.admitsType(n.types) || n.types != schema.TypeString && v.admitsType(schema.TypeString) || n.format != "" && n.format != v.limits.Format {
			continue
		}
		result := base
		for _, r := range n.replacements {
			if replaced := r.replaceMatches(result.data.(string)); replaced != result.data {
				step := newReplace(v.path, r.pattern.String(), r.with, v.listGuards()...)
				step.mode, step.guessReason = n.mode, n.guessReason
				result = result.appendSteps(replaced, step)
			}
		}
		if result.data != base.data {
			conversions = append(conversions, result)
		}
	}
	return conversions
}
