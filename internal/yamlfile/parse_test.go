package yamlfile

import (
	"fmt"
	"strings"
	"testing"
)

func TestParseErrors(t *testing.T) {
	nestedAliases, merges := "a0: &a0 [x, x]\n", "a0: &a0 {x: 1}\n"
	var nestedMaps string
	for i := 1; i < 200; i++ {
		nestedAliases += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i, i-1)
		merges += fmt.Sprintf("a%d: &a%[1]d {<<: [*a%d, *a%[2]d]}\n", i, i-1)
		nestedMaps += strings.Repeat(" ", i) + "a:\n"
	}
	for name, testCase := range map[string]struct{ text, expected string }{
		"aliases":         {nestedAliases, "aliases are expanded"},
		"merges":          {merges, "aliases are expanded"},
		"aliased text":    {"a: &a " + strings.Repeat("x", 100_000) + "\nb: [" + strings.Repeat("*a,", 1000) + "]", "aliases are expanded"},
		"its own alias":   {"a: &a [*a]", "no anchor"},
		"brackets":        {strings.Repeat("[", 10_000), "levels deep"},
		"dashes":          {strings.Repeat("- ", 10_000), "levels deep"},
		"entries":         {strings.Repeat("-\n", maxEntries+1), "split it"},
		"colon in a key":  {"{12:30: noon}", "f:1:4: put a space after this colon"},
		"colon in a list": {"{a: [b:c]}", "put a space after this colon"},
		"no-break space":  {"a: \u00A0b", `f:1:4: this text holds a no-break`},
		"curly quotes":    {"a: “b”", "curly quotes"},
		"fence":           {"```yaml\na: b\n```", "remove the ```"},
		"indents":         {nestedMaps, "levels deep"},
	} {
		var r Reader
		if root := r.Parse("f", []byte(testCase.text)); root != nil || !strings.Contains(r.Error(), testCase.expected) {
			t.Errorf("%s: actual %v", name, r.GetError())
		}
	}
}

func TestMergeKeepsTheMapsOwnEntries(t *testing.T) {
	var r Reader
	root := r.Parse("f", []byte("base: &base {a: 1, b: 2}\nderived:\n  <<: *base\n  b: 3\n"))
	derived := r.ReadFields(r.ReadFields(root, "the file", "base", "derived")["derived"], "derived", "a", "b")
	if r.GetError() != nil || derived["a"].Text != "1" || derived["b"].Text != "3" {
		t.Errorf("actual %v, %v", derived, r.GetError())
	}
}
