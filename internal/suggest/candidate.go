package suggest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/snowmend/snowmend/internal/inspect"
	"github.com/snowmend/snowmend/schema"
)

// mode selects the lines of a rule. Each mode includes the lines of those before it.
type mode int

const (
	lossless mode = iota
	withLoss
	withGuesses // evaluated, but always commented out
)

// phase orders the steps on one path, so that each reads the result of the earlier ones.
type phase int

const (
	renames phase = iota
	setsNull
	trims
	convertsCase
	replaces
	splits
	convertsSeconds
	convertsMillis
	casts
	castsWithArguments
	scales
	// The remaining phases run after the conversions of all paths, so they see only values that are still invalid.
	limits
	prunes
	dropsValue
)

// candidate is a step that may repair a violation.
type candidate struct {
	text  string // the step as a YAML flow map; the candidate's identity
	path  schema.Path
	phase phase
	// mode is the least mode that may have the step.
	mode mode
	// guessReason is printed above a step whose mode is withGuesses.
	guessReason string
}

const whenInvalid = "when: invalid"

// newCandidate returns a lossless step. Each of arguments is a YAML "key: value" pair.
func newCandidate(phase phase, verb string, path schema.Path, arguments ...string) candidate {
	pairs := append([]string{verb + ": " + formatPath(path)}, arguments...)
	return candidate{text: "{" + strings.Join(pairs, ", ") + "}", path: path, phase: phase}
}

func newCast(path schema.Path) candidate { return newCandidate(casts, "cast", path) }

func newReplace(path schema.Path, pattern, replacement string, arguments ...string) candidate {
	return newCandidate(replaces, "replace", path, append([]string{"pattern: " + formatPattern(pattern), "with: " + formatPattern(replacement)}, arguments...)...)
}

func (c candidate) asLossy() candidate {
	c.mode = withLoss
	return c
}

func (c candidate) asGuess(reason string) candidate {
	c.mode, c.guessReason = withGuesses, reason
	return c
}

// compareCandidates sorts conversions from the root down, since an inner path exists only once the outer value is converted.
// It sorts the steps that drop data from the leaves up, so that they drop as little as possible.
func compareCandidates(a, b candidate) int {
	if a.phase >= limits || b.phase >= limits {
		return cmp.Or(cmp.Compare(a.phase, b.phase), cmp.Compare(len(b.path), len(a.path)), cmp.Compare(a.text, b.text))
	}
	return cmp.Or(cmp.Compare(len(a.path), len(b.path)), cmp.Compare(a.phase, b.phase), cmp.Compare(a.text, b.text))
}

// option is a set of steps that are added together.
type option []candidate

func (o option) getMode() mode {
	return slices.MaxFunc(o, func(a, b candidate) int { return cmp.Compare(a.mode, b.mode) }).mode
}

func formatPath(path schema.Path) string { return inspect.FormatYAMLScalar(path.String()) }

// formatPattern formats text as a YAML scalar, in single quotes where that avoids doubling backslashes.
func formatPattern(text string) string {
	if strings.Contains(text, `\`) && !strings.ContainsFunc(text, func(char rune) bool { return char < ' ' || char > '~' || char == '\'' }) {
		return "'" + text + "'"
	}
	return inspect.FormatYAMLScalar(text)
}

// formatCondition formats a step's "if" argument. value is YAML.
func formatCondition(path schema.Path, value string) string {
	return fmt.Sprintf("if: {%s: %s}", formatPath(path), value)
}
