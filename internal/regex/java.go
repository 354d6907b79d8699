package regex

import (
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf16"
)

// ParseJava reads a schema's pattern with the meaning that Java, and so Enrich, gives it.
// The error names the construct that a warehouse cannot check.
func ParseJava(source string) (*Pattern, error) {
	var t translator
	if err := t.translateSource(source); err != nil {
		return nil, err
	}
	tree, err := parseTree(t.text.String())
	if err != nil {
		return nil, err
	}
	if t.ignoresCase {
		if t.hasNonASCII {
			return nil, errors.New("(?i) with characters beyond ASCII is not supported")
		}
		foldOnlyASCII(tree)
	}
	if tree, err = expandDollars(tree); err != nil {
		return nil, err
	}
	return compileTree(tree)
}

// javaToken splits off an escape, a group of flags, a group's name, a repetition count, an opening bracket, && or one character.
var javaToken = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)^(?:\\Q.*?(?:\\E|$)|\\u[dD][89abAB][[:xdigit:]]{2}\\u[[:xdigit:]]{4}|\\u[[:xdigit:]]{4}` +
		`|\\[pPx]\{[^}]*\}|\\x..|\\[pP].|\\0[0-3]?[0-7]{1,2}|\\.|\(\?[a-zA-Z-]+[:)]|\(\?P?<\w+>|\{\d+(?:,\d*)?\}|\[\^?\]?|&&|.)`)
})

const lineEnds = `\n\r\x{85}\x{2028}\x{2029}`

// translator rewrites Java's syntax as Go's, wherever the two differ.
type translator struct {
	text                     strings.Builder
	inClass, dotAll          bool
	ignoresCase, hasNonASCII bool
	groupNames               []string
	rangeState               rangeState
}

// rangeState is the position within a range of a character class, such as a-z.
type rangeState int

const (
	outsideRange rangeState = iota
	afterRangeStart
	afterRangeHyphen
)

// newJavaSyntaxError is for a pattern that Go's parser would accept.
func newJavaSyntaxError(format string, args ...any) error {
	return fmt.Errorf("invalid in Java, so Enrich cannot use the schema: "+format, args...)
}

// trackRange rejects a range that ends in a class, such as [a-\s].
func (t *translator) trackRange(token, remainder string) error {
	isClass := len(token) > 1 && token[0] == '\\' && strings.Contains("dDsSwWhHvVpP", token[1:2])
	switch {
	case t.rangeState == afterRangeHyphen && isClass:
		return fmt.Errorf("a range that ends in %s is not supported", token)
	case token == `\v` && strings.HasPrefix(remainder, "-"): // Java takes it for U+000B alone
		return errors.New(`a range that starts with \v is not supported`)
	case t.rangeState == afterRangeHyphen, isClass, token == "]":
		t.rangeState = outsideRange
	case t.rangeState == afterRangeStart && token == "-":
		t.rangeState = afterRangeHyphen
	default:
		t.rangeState = afterRangeStart
	}
	return nil
}

func (t *translator) translateSource(source string) error {
	for source != "" {
		token := javaToken().FindString(source)
		if t.inClass && (token[0] == '(' || token[0] == '{') {
			token = token[:1]
		}
		if t.inClass {
			if err := t.trackRange(token, source[len(token):]); err != nil {
				return err
			}
		}
		source = source[len(token):]
		if !t.inClass && strings.HasPrefix(token, "(?") && strings.HasSuffix(token, ")") && strings.IndexAny(source, "*+?{") == 0 {
			return fmt.Errorf("a repetition of %s is not supported", token) // Go would repeat what precedes the flags
		}
		rendered, err := t.translateToken(token)
		if err != nil {
			return err
		}
		t.hasNonASCII = t.hasNonASCII || strings.ContainsFunc(token, func(char rune) bool { return char > unicode.MaxASCII })
		t.text.WriteString(rendered)
	}
	return nil
}

func (t *translator) translateToken(token string) (string, error) {
	switch {
	case token[0] == '\\' && len(token) > 1:
		return t.translateEscape(token)
	case t.inClass && (token[0] == '[' || token == "&&"):
		return "", errors.New("a character class inside another, or joined by &&, is not supported")
	case t.inClass:
		t.inClass = token != "]"
	case token[0] == '[':
		if t.inClass = true; strings.HasSuffix(token, "]") {
			t.rangeState = afterRangeStart
		}
	case token == "{":
		return "", newJavaSyntaxError(`{ must start a repetition such as {0,3}; write \{ for the character`)
	case token[0] == '{':
		return leadingZeros().ReplaceAllString(token, "$1"), nil // Go would take {01} for literal text
	case strings.HasPrefix(token, "(?") && strings.HasSuffix(token, ">"):
		return "(", t.addGroupName(token)
	case token == "." && !t.dotAll:
		return "[^" + lineEnds + "]", nil
	case strings.HasPrefix(token, "(?"):
		flags := token[2 : len(token)-1]
		leading := t.text.Len() == 0 && strings.HasSuffix(token, ")") && strings.Trim(flags, "is") == ""
		if !leading && strings.Trim(flags, "i-") != "" {
			return "", fmt.Errorf("the flags in %s are not supported", token)
		}
		t.dotAll = t.dotAll || strings.Contains(flags, "s")
		t.ignoresCase = t.ignoresCase || strings.Contains(flags, "i")
	}
	return token, nil
}

var leadingZeros = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\b0+(\d)`) })

func (t *translator) addGroupName(token string) error {
	name, hasJavaPrefix := strings.CutPrefix(token, "(?<")
	if !hasJavaPrefix || !unicode.IsLetter(rune(name[0])) || strings.Contains(name, "_") || slices.Contains(t.groupNames, name) {
		return newJavaSyntaxError("%s must be (?<name>, with a unique name of letters and digits that starts with a letter", token)
	}
	t.groupNames = append(t.groupNames, name)
	return nil
}

func (t *translator) translateEscape(token string) (string, error) {
	switch token[1] {
	case 's':
		return t.renderClassMembers("[:space:]"), nil
	case 'S':
		return t.renderClassMembers("[:^space:]"), nil
	case 'h':
		return t.renderClassMembers(`\t \xA0\x{1680}\x{180E}\x{202F}\x{205F}\x{3000}\x{2000}-\x{200A}`), nil
	case 'v':
		return t.renderClassMembers(`\x{85}\x{2028}\x{2029}\n-\r`), nil
	case 'e':
		return `\x1B`, nil
	case 'Z':
		return "$", nil
	case 'p', 'P':
		return t.translateProperty(token)
	case 'u':
		var units []uint16
		for digits := range strings.SplitSeq(token[2:], `\u`) {
			unit, err := strconv.ParseUint(digits, 16, 16)
			if err != nil {
				return "", errors.New(`\u needs four hexadecimal digits`)
			}
			units = append(units, uint16(unit))
		}
		if len(units) == 1 {
			return t.renderCodePoint(uint64(units[0])), nil
		}
		return t.renderCodePoint(uint64(utf16.Decode(units)[0])), nil
	case 'x':
		if code, err := strconv.ParseUint(strings.Trim(token[2:], "{}"), 16, 32); err == nil {
			return t.renderCodePoint(code), nil
		}
	case '0':
		if len(token) == 2 {
			return "", newJavaSyntaxError(`\0 must be followed by an octal digit`)
		}
		if code, err := strconv.ParseUint(token[1:], 8, 32); err == nil {
			return t.renderCodePoint(code), nil
		}
	case '1', '2', '3', '4', '5', '6', '7', '8', '9':
		return "", fmt.Errorf("a back-reference, %s, is not supported", token)
	}
	return token, nil
}

func (t *translator) renderCodePoint(code uint64) string {
	t.hasNonASCII = t.hasNonASCII || code > unicode.MaxASCII
	return fmt.Sprintf(`\x{%X}`, code)
}

// translateProperty renders \p{…}. Java's POSIX names, such as Alpha, stand for ASCII alone.
func (t *translator) translateProperty(token string) (string, error) {
	name := strings.Trim(token[2:], "{}")
	if slices.Contains(strings.Fields("Lower Upper ASCII Alpha Digit Alnum Punct Graph Print Blank Cntrl XDigit Space"), name) {
		if token[1] == 'P' {
			name = "^" + name
		}
		return t.renderClassMembers("[:" + strings.ToLower(name) + ":]"), nil
	}
	t.hasNonASCII = true
	bare, hasPrefix := strings.CutPrefix(name, "Is")
	switch isScript := unicode.Scripts[bare] != nil; {
	case isScript && !hasPrefix:
		return "", newJavaSyntaxError("a script's name must start with Is, as in %s{Is%s}", token[:2], name)
	case isScript, unicode.Categories[bare] != nil:
		return token[:2] + "{" + bare + "}", nil
	}
	return "", fmt.Errorf("the character property %s is not supported", token)
}

func (t *translator) renderClassMembers(members string) string {
	if t.inClass {
		return members
	}
	return "[" + members + "]"
}

// foldOnlyASCII undoes what Go's (?i) does and Java's does not: taking the Kelvin sign for k, and the long s for s.
func foldOnlyASCII(re *syntax.Regexp) {
	for _, sub := range re.Sub {
		foldOnlyASCII(sub)
	}
	strip := func(set []rune) []rune { return removeRune(removeRune(set, '\u212A'), '\u017F') }
	switch {
	case re.Op == syntax.OpLiteral:
		letters := &syntax.Regexp{Op: syntax.OpConcat}
		for _, char := range re.Rune {
			letters.Sub = append(letters.Sub, &syntax.Regexp{Op: syntax.OpCharClass, Rune: strip(listCaseVariants(char, re.Flags))})
		}
		*re = *letters
	case re.Op == syntax.OpCharClass && containsRune(re.Rune, unicode.MaxRune):
		re.Rune = complementSet(strip(complementSet(re.Rune)))
	case re.Op == syntax.OpCharClass:
		re.Rune = strip(re.Rune)
	}
}
