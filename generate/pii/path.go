package pii

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

const maxPaths = 1000

// Selector is one step of a JSON path: a key, an index, or all.
type Selector struct {
	Key   string
	Index *int // counted from 0
	All   bool // [*] or .*: every item or member
	Deep  bool // .. before it: at any depth
	// RequiredKeys are set for a union of keys that ends a path after "..": it selects only in objects that have them all.
	RequiredKeys []string
}

const quotedKey = `'[^'\\]*'|"[^"\\]*"`

var (
	// A step is up to two dots, and then a star, keys or indexes in brackets, or a bare key.
	stepPattern = sync.OnceValue(func() *regexp.Regexp {
		list := func(item string) string { return `\[ *((?:` + item + `)(?: *, *(?:` + item + `))*) *\]` }
		return regexp.MustCompile(`^(\.{0,2})(?:(\*|\[ *\* *\])|` + list(quotedKey) + `|` + list(`[0-9]{1,9}`) + `|([^.\[\]()\s]+))`)
	})
	keyPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(quotedKey) })
)

// ParsePaths reads the rule's Jayway JSON path, as one path for each combination of its unions' selectors.
// Filters, slices and functions are an error.
func (r Rule) ParsePaths() ([][]Selector, error) {
	rest := strings.TrimSpace(r.JSONPath)
	if strings.HasPrefix(rest, "$") || strings.HasPrefix(rest, "@") {
		rest = rest[1:]
	} else {
		rest = "." + rest
	}
	paths := [][]Selector{nil}
	for rest != "" {
		step := stepPattern().FindStringSubmatch(rest)
		if step == nil || step[1] == "" && rest[0] != '[' {
			return nil, fmt.Errorf("the PII rule for %s has the JSON path %q, of which %q cannot be done in SQL; only keys, indexes, * and .. can", r.Schema, r.JSONPath, rest)
		}
		rest = rest[len(step[0]):]
		var requiredKeys []string
		if union := parseSelectors(step); step[1] == ".." && step[3] != "" && rest == "" && len(union) > 1 {
			for _, selector := range union {
				requiredKeys = append(requiredKeys, selector.Key)
			}
		}
		var extendedPaths [][]Selector
		for _, path := range paths {
			for _, selector := range parseSelectors(step) {
				selector.Deep, selector.RequiredKeys = step[1] == "..", requiredKeys
				extendedPaths = append(extendedPaths, append(slices.Clone(path), selector))
			}
			if len(extendedPaths) > maxPaths {
				return nil, fmt.Errorf("the PII rule for %s stands for more than %d paths", r.Schema, maxPaths)
			}
		}
		paths = extendedPaths
	}
	return paths, nil
}

func parseSelectors(step []string) []Selector {
	all, keys, indexes, bare := step[2], step[3], step[4], step[5]
	var selectors []Selector
	switch {
	case keys != "":
		for _, quoted := range keyPattern().FindAllString(keys, -1) {
			selectors = append(selectors, Selector{Key: quoted[1 : len(quoted)-1]})
		}
	case indexes != "":
		for digits := range strings.SplitSeq(indexes, ",") {
			index, _ := strconv.Atoi(strings.TrimSpace(digits))
			selectors = append(selectors, Selector{Index: &index})
		}
	default:
		selectors = append(selectors, Selector{Key: bare, All: all != ""})
	}
	return selectors
}
