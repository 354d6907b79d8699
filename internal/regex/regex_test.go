package regex_test

import (
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/snowmend/snowmend/internal/regex"
)

func TestSearchIsReadable(t *testing.T) {
	pattern, err := regex.ParseJava(`^(?:ab|cd)+[a-z0-9-_.]{2,3}\d$`)
	if err != nil {
		t.Fatal(err)
	}
	for flavour, expected := range map[regex.Flavour]string{
		regex.RE2:   `^(?:ab|cd)+[\-.0-9_a-z]{2,3}[0-9](?:\r\n|[\n\r\x{85}\x{2028}\x{2029}])?$`,
		regex.Java:  `^(?:ab|cd)+[\-.0-9_a-z]{2,3}[0-9](?:\r\n|[\n\r\x{85}\x{2028}\x{2029}])?\z`,
		regex.POSIX: "^(ab|cd)+[.0-9_a-z-]{2,3}[0-9](\r\n|[\n\r\u0085\u2028\u2029])?$",
	} {
		if actual, err := pattern.RenderSearch(flavour); actual != expected || err != nil {
			t.Errorf("%s: actual %q, %v; expected %q", flavour, actual, err, expected)
		}
	}
}

func TestParseJavaNamesUnsupportedConstructs(t *testing.T) {
	for source, expected := range map[string]string{
		`^(?!x)`: "look-around", `(?<=a)b`: "look-around", `(a)\1`: "back-reference", `(a)\12`: "back-reference",
		`a++`: "repetition", `[a[b]]`: "inside another", `[a-z&&[^b]]`: "&&", `a$b?`: "$ before the end",
		`(?m)^a`: "(?m)", `(?i)é`: "beyond ASCII", `\p{IsAlphabetic}`: "IsAlphabetic", `(`: "missing closing",
	} {
		if _, err := regex.ParseJava(source); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%s: actual %v, expected %q", source, err, expected)
		}
	}
}

func TestReplacementRejectsNonPortablePatterns(t *testing.T) {
	for _, testCase := range []struct {
		source, with string
		flavour      regex.Flavour
		expected     string
	}{
		{`a*`, "", regex.RE2, "empty string"},
		{`(a)`, `\2`, regex.RE2, `no group for \2`},
		{`a+?`, "", regex.POSIX, "longest match"},
		{`a|ab`, "", regex.POSIX, "longest match"},
		{`(?m)^a`, "", regex.POSIX, "(?m)"},
		{strings.Repeat(`(?:ab)+`, 9) + `(c)`, `\1`, regex.POSIX, "past the ninth"},
	} {
		pattern, err := regex.ParseGo(testCase.source)
		if err != nil {
			t.Fatal(err)
		}
		if _, _, err := pattern.RenderReplacement(testCase.flavour, testCase.with); err == nil || !strings.Contains(err.Error(), testCase.expected) {
			t.Errorf("%s: actual %v, expected %q", testCase.source, err, testCase.expected)
		}
	}
}

func TestEveryPatternInIgluCentral(t *testing.T) {
	corpus := os.Getenv("SNOWMEND_CORPUS")
	if corpus == "" {
		t.Skip("SNOWMEND_CORPUS is not set")
	}
	sources := map[string]bool{}
	err := filepath.WalkDir(filepath.Join(corpus, "iglu-central", "schemas"), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := os.ReadFile(path)
		var document any
		if json.Unmarshal(text, &document) == nil {
			collectPatterns(document, sources)
		}
		return err
	})
	if err != nil || len(sources) < 20 {
		t.Fatalf("found %d patterns: %v", len(sources), err)
	}
	texts := []string{"", "1.2.3", "1.2.3\n", "1-0-2", "1-0-2\n\n", "1280x720", "a_b-c.d", "a b", "$.a", "s3://b", "QUJD", "iglu:com.acme/a/jsonschema/1-0-*"}
	for source := range sources {
		pattern, err := regex.ParseJava(source)
		if err != nil {
			t.Fatalf("%s: %v", source, err)
		}
		checkSearch(t, source, pattern, texts, pattern.MatchString)
	}
}

func collectPatterns(value any, sources map[string]bool) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			collectPatterns(item, sources)
		}
	case map[string]any:
		if source, ok := value["pattern"].(string); ok {
			sources[source] = true
		}
		byPattern, _ := value["patternProperties"].(map[string]any)
		for source := range byPattern {
			sources[source] = true
		}
		for _, member := range value {
			collectPatterns(member, sources)
		}
	}
}
