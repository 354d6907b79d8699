package inspect

import (
	"testing"
	"unicode/utf8"

	"github.com/snowmend/snowmend/generate/recipe"
)

func FuzzYAMLScalarRoundTrip(f *testing.F) {
	for _, seed := range []string{"", "a.b", "$", "null", "True", "1e3", "~", "a: b #c", `{"\'}`, "*a", "a\n- b", "\x00\x7f\u0085\u2028\ufeff", "é😀\U000e0001"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if !utf8.ValidString(text) {
			t.Skip("JSON holds only Unicode")
		}
		rules, err := recipe.Parse("r", []byte(`rules: [{match: {schema: "iglu:a/b/jsonschema/1-0-0"}, fix: [{set: a, value: `+FormatYAMLScalar(text)+"}]}]"))
		if err != nil || rules[0].Fix[0].Value.ResolveFor(nil) != any(text) {
			t.Fatalf("%s is not read as %q: %v", FormatYAMLScalar(text), text, err)
		}
	})
}
