package regex_test

import (
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"regexp"
	"regexp/syntax"
	"strconv"
	"strings"
	"testing"

	"github.com/snowmend/snowmend/internal/regex"
	"github.com/snowmend/snowmend/internal/testing/engine"
)

var (
	sharedAtoms = strings.Fields(`a b k 1 - é 😀 . \. \d \w \W \s \S \n \r \$ \\ \x41 [ab] [^a] [a-c] [^\n] [\w.-] [\^\]] [-^] [\\\[] [^\s\d] [\x00-\x7F] [a&] [\s\S] ^ $`)
	javaAtoms   = append(strings.Fields(`\h \v \u00e9 \uD83D\uDE00 \p{Alpha} \P{Digit} [\p{Upper}1] \p{Lu} \Qa.\E \012 \A \z \Z [(?s)] []a]`), sharedAtoms...)
	goAtoms     = append(strings.Fields(`\b \B (?i:k) (?s:.) (?m:^) (?m:$) [[:upper:]]`), sharedAtoms...)
	quantifiers = []string{"", "", "", "", "*", "+", "?", "{2}", "{1,2}", "{2,}", "+?"}
	letters     = []rune("aaabbkKA1-.^]\\&$ \n\n\r\r\v\u0085\u2028é\u212A😀")
)

// patternCount is the number of random patterns in each test.
const patternCount = 400

type generator struct{ *rand.Rand }

func newGenerator() generator { return generator{rand.New(rand.NewPCG(1, 2))} }

func (g generator) generatePattern(atoms []string, depth int) string {
	var text string
	for range 1 + g.IntN(3) {
		atom := atoms[g.IntN(len(atoms))]
		if depth > 0 && g.IntN(4) == 0 {
			atom = []string{"(", "(?:"}[g.IntN(2)] + g.generatePattern(atoms, depth-1) + ")"
		}
		text += atom + quantifiers[g.IntN(len(quantifiers))]
	}
	if g.IntN(5) == 0 {
		text += "|" + g.generatePattern(atoms, 0)
	}
	return text
}

// generateTexts omits supplementary characters if pattern has a word boundary,
// because Java's search also starts between the two halves of a surrogate pair.
func (g generator) generateTexts(pattern string) []string {
	alphabet := letters
	if strings.Contains(pattern, `\B`) || strings.Contains(pattern, `\b`) {
		alphabet = letters[:len(letters)-1]
	}
	texts := []string{"", "\r\n", "a\r\n", "a\n"}
	for range 20 {
		var text []rune
		for range 1 + g.IntN(4) {
			text = append(text, alphabet[g.IntN(len(alphabet))])
		}
		texts = append(texts, string(text))
	}
	return texts
}

// javaCase is an input for the JDK's regex engine, and the expected result.
type javaCase struct {
	source, expected string
	fields           []string
}

func assertJavaResults(t *testing.T, cases []javaCase) {
	t.Helper()
	if _, err := exec.LookPath("javac"); err != nil {
		engine.RequireStarted(t, fmt.Errorf("a JDK: %w", engine.ErrNotInstalled))
	}
	var input strings.Builder
	for _, testCase := range cases {
		var fields []string
		for _, field := range testCase.fields {
			fields = append(fields, base64.StdEncoding.EncodeToString([]byte(field)))
		}
		input.WriteString(strings.Join(fields, " ") + "\n")
	}
	java := exec.Command("java", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "testdata/Oracle.java")
	java.Stdin = strings.NewReader(input.String())
	output, err := java.Output()
	if err != nil {
		t.Fatal(err)
	}
	results, mismatchCount := strings.Split(string(output), "\n"), 0
	for i, testCase := range cases {
		actual, _ := base64.StdEncoding.DecodeString(results[i])
		if string(actual) != testCase.expected {
			t.Errorf("%s as %+q: Java returned %q, expected %q", testCase.source, testCase.fields, actual, testCase.expected)
			if mismatchCount++; mismatchCount == 10 {
				t.FailNow()
			}
		}
	}
	t.Logf("Java evaluated %d cases", len(cases))
}

// checkSearch checks the RE2 and POSIX renderings against expectedMatch, and returns the cases for the Java rendering.
func checkSearch(t *testing.T, source string, pattern *regex.Pattern, texts []string, expectedMatch func(string) bool) []javaCase {
	t.Helper()
	var cases []javaCase
	for _, flavour := range []regex.Flavour{regex.RE2, regex.POSIX, regex.Java} {
		rendered, err := pattern.RenderSearch(flavour)
		if err != nil {
			if flavour != regex.POSIX || !strings.Contains(source, "(?m") {
				t.Fatalf("%s in %s: %v", source, flavour, err)
			}
			continue
		}
		if flavour == regex.Java {
			for _, text := range texts {
				cases = append(cases, javaCase{source: source, fields: []string{rendered, text}, expected: strconv.FormatBool(expectedMatch(text))})
			}
			continue
		}
		if _, err := syntax.Parse(strings.NewReplacer(`\\`, `\\`, `\b`, "b", `\B`, "B").Replace(rendered), syntax.POSIX); err != nil && flavour == regex.POSIX {
			t.Fatalf("%s as %q is not POSIX: %v", source, rendered, err)
		}
		engine := regexp.MustCompile(rendered)
		for _, text := range texts {
			if engine.MatchString(text) != expectedMatch(text) {
				t.Fatalf("%s as %s %q on %q: expected %v", source, flavour, rendered, text, expectedMatch(text))
			}
		}
	}
	return cases
}

func TestJavaPatternsPreserveSemantics(t *testing.T) {
	g := newGenerator()
	var cases []javaCase
	for accepted := 0; accepted < patternCount; {
		source := []string{"", "", "^", "^", "(?i)", "(?s)^"}[g.IntN(6)] + g.generatePattern(javaAtoms, 2) + []string{"", "$"}[g.IntN(2)]
		pattern, err := regex.ParseJava(source)
		if err != nil {
			continue
		}
		accepted++
		texts := g.generateTexts(source)
		for _, text := range texts {
			cases = append(cases, javaCase{source, strconv.FormatBool(pattern.MatchString(text)), []string{source, text}})
		}
		cases = append(cases, checkSearch(t, source, pattern, texts, pattern.MatchString)...)
	}
	assertJavaResults(t, cases)
}

// Random sequences of fragments reach the syntax that only one of Java and Go accepts.
func TestAcceptedPatternsAreValidInJava(t *testing.T) {
	fragments := strings.Fields(`a A z 1 - - ^ [ [ [^ ] ] ( ) ) { } , {1} {01} {,3} {1,} {1,02} * ? | & \ \0 \01 \s \d \h \v \w \t \b \_ \E \Q \x \x{41}
		(?P<n> (?<n> (?<n>a) (?<_n> (?<1> (?: (?i) (?-i) (?i-) (?-) (?) \pL \pl \p{Greek} \p{IsGreek} \p{^L} \p{Any} \p{Letter} \p{IsL} \p{lu} \p{Alpha}`)
	g := newGenerator()
	var cases []javaCase
	for len(cases) < 100*patternCount {
		var source string
		for range 1 + g.IntN(5) {
			source += fragments[g.IntN(len(fragments))]
		}
		source = fmt.Sprintf([]string{"%s", "^[%s]"}[g.IntN(2)], source)
		if pattern, err := regex.ParseJava(source); err == nil {
			texts := []string{"a", "A1", "-", "a{01}", "\t", "^"}
			if !strings.Contains(source, `\b`) { // before Java 19, \b takes any letter for a word character
				texts = append(texts, "α")
			}
			for _, text := range texts {
				cases = append(cases, javaCase{source, strconv.FormatBool(pattern.MatchString(text)), []string{source, text}})
			}
		}
	}
	assertJavaResults(t, cases)
}

func TestPatternsReportedAsInvalidInJavaAreInvalid(t *testing.T) {
	var cases []javaCase
	for _, source := range []string{`^{.*}$`, `a{,3}`, `a{`, `(?P<n>a)`, `(?<a_b>a)`, `(?<n>a)(?<n>b)`, `\p{Greek}`, `\0`} {
		if _, err := regex.ParseJava(source); !strings.Contains(fmt.Sprint(err), "invalid in Java") {
			t.Errorf("Java(%q): %v", source, err)
		}
		cases = append(cases, javaCase{source, "error", []string{source, ""}})
	}
	assertJavaResults(t, cases)
}

func TestGoPatternsPreserveSemantics(t *testing.T) {
	g := newGenerator()
	var cases []javaCase
	for range patternCount {
		source := g.generatePattern(goAtoms, 2)
		pattern, err := regex.ParseGo(source)
		if err != nil {
			t.Fatalf("%s: %v", source, err)
		}
		texts := g.generateTexts(source)
		cases = append(cases, checkSearch(t, source, pattern, texts, regexp.MustCompile(source).MatchString)...)
		cases = append(cases, checkReplacement(t, source, pattern, texts)...)
	}
	assertJavaResults(t, cases)
}

func checkReplacement(t *testing.T, source string, pattern *regex.Pattern, texts []string) []javaCase {
	t.Helper()
	substitute, template := `<$\\>`, `<$$\>`
	if pattern.CountGroups() > 0 {
		substitute, template = `<\10>`, `<${1}0>`
	}
	original := regexp.MustCompile(source)
	asTemplate := strings.NewReplacer("$", "$$", `\\`, `\`, `\1`, "${1}", `\2`, "${2}", `\3`, "${3}", `\4`, "${4}",
		`\5`, "${5}", `\6`, "${6}", `\7`, "${7}", `\8`, "${8}", `\9`, "${9}")
	var cases []javaCase
	for _, flavour := range []regex.Flavour{regex.RE2, regex.POSIX, regex.Java} {
		rendered, replacement, err := pattern.RenderReplacement(flavour, substitute)
		if err != nil {
			continue
		}
		for _, text := range texts {
			expected := original.ReplaceAllString(text, template)
			if flavour == regex.Java {
				cases = append(cases, javaCase{source: source, fields: []string{rendered, text, replacement}, expected: expected})
			} else if actual := regexp.MustCompile(rendered).ReplaceAllString(text, asTemplate.Replace(replacement)); actual != expected {
				t.Fatalf("%s as %s %q with %q on %q: actual %q, expected %q", source, flavour, rendered, replacement, text, actual, expected)
			}
		}
	}
	return cases
}

func FuzzJava(f *testing.F) {
	for _, seed := range append(javaAtoms, `^(a|b$)`, `(?i)[^k]+$`, `[a-z0-9-_.]{1,3}`) {
		f.Add(seed, "a\r\n")
	}
	f.Fuzz(func(t *testing.T, source, text string) {
		if pattern, err := regex.ParseJava(source); err == nil {
			checkSearch(t, source, pattern, []string{text}, pattern.MatchString)
		}
	})
}
