package templates

import (
	"strings"
	"testing"
)

func TestBreakLongLines(t *testing.T) {
	name := strings.Repeat("n", 50)
	for _, testCase := range []struct{ name, input, expected string }{
		{"a short line is kept", "SELECT f(a, b)", "SELECT f(a, b)"},
		{"a list is packed", "SELECT N, N, N", "SELECT N, N,\n  N"},
		{"arguments are indented", "f(N, N, N) AS a", "f(\n  N, N,\n  N) AS a"},
		{"a comment breaks a CASE", "CASE a " + protectComment("Rule 1") + " WHEN 1 THEN b ELSE c END", "CASE a\n  -- Rule 1\n  WHEN 1 THEN b\n  ELSE c\nEND"},
		{"OR is broken before AND", "N AND N OR N AND N", "N AND N\n  OR N AND N"},
		{"a comment is wrapped", "-- N N N", "-- N N\n-- N"},
		{"protected text is never broken", protectText("'N, (N) N\nCASE '"), "'N, (N) N\nCASE '"},
		{"a template's literal is never broken", `'N, \' N N'`, `'N, \' N N'`},
	} {
		expand := func(text string) string {
			return strings.NewReplacer("WHEN", "WHEN", "THEN", "THEN", "END", "END", "AND", "AND", "N", name).Replace(text)
		}
		input, expected := expand(testCase.input), expand(testCase.expected)
		if strings.ContainsRune(input, textMarker) {
			input = protectText(expected)
		}
		if actual := breakLongLines(input); actual != expected {
			t.Errorf("%s: actual\n%s\nexpected\n%s", testCase.name, actual, expected)
		}
	}
}

// FuzzBreakLongLines asserts that layout changes only white space, and never a user's text.
func FuzzBreakLongLines(f *testing.F) {
	f.Add("SELECT CASE WHEN f([a, {b: c}]) OR d THEN e END AS x, (SELECT y FROM z WHERE", "it's ), \n\x00")
	f.Add(") CASE END ( CASE ] AS AS", "")
	f.Fuzz(func(t *testing.T, sql, userText string) {
		if strings.ContainsFunc(sql, func(r rune) bool { return r < ' ' || r > '~' || r == '\'' || r == '-' }) {
			t.Skip("templates write no such character outside a literal or a comment")
		}
		literal := "'" + userText + "'"
		sql = strings.Repeat(sql+" ", 4)
		actual := breakLongLines(sql + protectText(literal) + " " + sql)
		removeSpaces := func(text string) string { return strings.Join(strings.Fields(text), "") }
		if !strings.Contains(actual, literal) || removeSpaces(actual) != removeSpaces(sql+literal+sql) {
			t.Errorf("%q with %q became %q", sql, literal, actual)
		}
	})
}
