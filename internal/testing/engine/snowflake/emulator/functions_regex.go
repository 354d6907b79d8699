//go:build cgo

package emulator

import (
	"regexp"
	"strings"
)

func regexFunction(name string) builtin {
	switch name {
	case "REGEXP_LIKE":
		return func(args []expression) expression {
			checkArgumentCount(args, 2, 3)
			if len(args) == 3 && args[2].literal != "s" {
				rejectStatement("the emulator knows only the parameter 's'")
			}
			whole := regexp.MustCompile(selectIf(len(args) == 3, "^(?s:", "^(?:") + compilePOSIXPattern(args[1]).String() + ")$")
			return newStrictBuiltin(booleanType, 0, listTypes(textType), func(v []any) any { return whole.MatchString(v[0].(string)) })(args[:1])
		}
	case "REGEXP_REPLACE":
		return func(args []expression) expression {
			checkArgumentCount(args, 3, 3)
			pattern := compilePOSIXPattern(args[1])
			return newStrictBuiltin(textType, 0, listTypes(textType, textType, textType), func(v []any) any {
				return pattern.ReplaceAllString(v[0].(string), replacement.ReplaceAllStringFunc(v[2].(string), goReplacement))
			})(args)
		}
	}
	return nil
}

var (
	// atoms are a pattern's escapes and bracket expressions, inside which "?" is no operator.
	atoms = regexp.MustCompile(`(?s)\\.|\[\^?\]?(\[:\w+:\]|\\.|[^\]])*\]`)
	// Snowflake lists these escapes of letters only; \n is in its example for matching a line end.
	unlistedEscape = regexp.MustCompile(`\\[0-9AC-CE-RT-VX-Zac-ce-mo-rt-vx-z]`)
	perlOnly       = regexp.MustCompile(`[(*+?}]\?`)
	replacement    = regexp.MustCompile(`\\[0-9\\]|\$`)
)

// compilePOSIXPattern compiles a pattern that conforms to "String functions (regular expressions)".
func compilePOSIXPattern(e expression) *regexp.Regexp {
	source, _ := e.literal.(string)
	if source == "" {
		rejectStatement("the emulator takes only a constant pattern that is not empty")
	}
	if unlistedEscape.MatchString(strings.ReplaceAll(source, `\\`, "")) || perlOnly.MatchString(atoms.ReplaceAllString(source, "a")) {
		rejectStatement("Invalid regular expression: '%s' is not POSIX ERE", source)
	}
	pattern, err := regexp.Compile(source)
	if err != nil {
		rejectStatement("Invalid regular expression: %v", err)
	}
	pattern.Longest()
	return pattern
}

func goReplacement(sequence string) string {
	switch sequence {
	case "$":
		return "$$"
	case `\\`:
		return `\`
	}
	return "${" + sequence[1:] + "}"
}
