package evaluate

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// No parser of a cloud warehouse is available offline. This file finds the errors that every dialect rejects,
// and reduces an expression that uses only their common syntax to one that DuckDB's parser can decide.

// tokenPatterns is indexed by whether a backslash escapes in quotes. Its groups are: space or a comment;
// a token whose extent depends on the dialect; a quoted text or name; a number; a word; anything else.
var tokenPatterns = sync.OnceValue(func() map[bool]*regexp.Regexp {
	compile := func(quoted string) *regexp.Regexp {
		return regexp.MustCompile(`^(?s:(\s+|--[^\n]*|/\*.*?\*/)|([#$]|//|'''|"""|[a-zA-Z]{1,2}['"])|(` + quoted + "|`[^`]*`" +
			`)|(\d+\.?\d*(?:[eE][-+]?\d+)?\w*|\.\d+)|([\pL_][\pL\d_]*)|(/\*|[<>=!|&^~:]+|.))`)
	}
	return map[bool]*regexp.Regexp{
		false: compile(`'(?:[^']|'')*'|"(?:[^"]|"")*"`),
		true:  compile(`'(?:[^'\\]|''|\\.)*'|"(?:[^"\\]|""|\\.)*"`),
	}
})

var (
	commonKeywords  = strings.Fields("CASE WHEN THEN ELSE AND OR NOT IS IN LIKE BETWEEN")
	commonOperands  = strings.Fields("VALUE NULL TRUE FALSE END")
	commonOperators = strings.Fields("( ) , + - * / = <> != < <= > >= ||")
)

// syntaxScan is the result of scanExpression.
type syntaxScan struct {
	// problem describes an error in any dialect, or is empty.
	problem string
	// normalized is the expression with placeholders for its literals and function names, or empty if it may use a dialect's own syntax.
	normalized string
}

func scanExpression(text string, hasBackslashEscapes bool) syntaxScan {
	var tokens, brackets []string
	isCommon, isAfterOperand := true, false
	for rest := text; rest != ""; {
		groups := tokenPatterns()[hasBackslashEscapes].FindStringSubmatch(rest)
		token, isOperand := strings.ToUpper(groups[0]), true
		rest = rest[len(groups[0]):]
		switch {
		case groups[1] != "":
			continue
		case groups[2] != "":
			return syntaxScan{}
		case groups[3] != "":
			// Some dialects concatenate adjacent literals.
			isCommon, token = isCommon && (len(tokens) == 0 || tokens[len(tokens)-1] != "''"), "''"
		case groups[4] != "":
			token = "1"
		case slices.Contains(commonOperands, token):
		case slices.Contains(commonKeywords, token):
			isOperand = token == "NOT" && isAfterOperand // an infix operator such as RLIKE may follow
		case groups[5] != "":
			isCommon, token = isCommon && !isAfterOperand && strings.HasPrefix(strings.TrimSpace(rest), "("), "f"
		case slices.Contains([]string{`'`, `"`, "`", "/*"}, token):
			return syntaxScan{problem: fmt.Sprintf("%s is not closed", token)}
		case token == ";":
			return syntaxScan{problem: "it has a semicolon"}
		default:
			isCommon, isOperand = isCommon && slices.Contains(commonOperators, token), token == ")"
			if strings.Contains("([{", token) {
				brackets = append(brackets, token)
			} else if i := strings.Index(")]}", token); i >= 0 {
				if len(brackets) == 0 || brackets[len(brackets)-1] != "([{"[i:i+1] {
					return syntaxScan{problem: fmt.Sprintf("%s has no opening bracket", token)}
				}
				brackets = brackets[:len(brackets)-1]
			}
		}
		tokens, isAfterOperand = append(tokens, token), isOperand
	}
	switch {
	case len(brackets) > 0:
		return syntaxScan{problem: fmt.Sprintf("%s is not closed", brackets[len(brackets)-1])}
	case !isCommon:
		return syntaxScan{}
	}
	return syntaxScan{normalized: strings.Join(tokens, " ")}
}
