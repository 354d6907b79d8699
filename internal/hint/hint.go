// Package hint finds the closest match for a misspelled word.
package hint

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

// maxEditDistance prevents false matches between long words, which often share most of their letters.
const maxEditDistance = 4

// FindNearest returns the candidate closest to word, ignoring letter case, if its edit distance is small enough
// for a typo. Ties go to the first candidate.
func FindNearest(word string, candidates []string) (string, bool) {
	word = strings.ToLower(word)
	length := utf8.RuneCountInString(word)
	nearest, bestDistance, found := "", min((length+2)/3, maxEditDistance)+1, false
	for _, candidate := range candidates {
		if gap := utf8.RuneCountInString(candidate) - length; max(gap, -gap) >= bestDistance {
			continue
		}
		if edits := levenshtein.ComputeDistance(word, strings.ToLower(candidate)); edits < bestDistance {
			nearest, bestDistance, found = candidate, edits, true
		}
	}
	return nearest, found
}

// FormatSuggestion returns `; did you mean "x"?` for the end of a message, or "" if nothing is close.
func FormatSuggestion(word string, candidates []string) string {
	nearest, found := FindNearest(word, candidates)
	if !found {
		return ""
	}
	return fmt.Sprintf("; did you mean %q?", nearest)
}
