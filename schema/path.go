package schema

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/snowmend/snowmend/internal/jsonfile"
)

// Segment is one step into a JSON value: a property, or each item of an array.
type Segment struct {
	Key  string `json:"Key"`
	Each bool   `json:"Each"`
}

// Path locates a value inside a JSON value. The empty path is the root.
type Path []Segment

// ParsePath reads a.b, items[*].sku, ["odd.key"] or $. Any path may start with $.
func ParsePath(text string) (Path, error) {
	if text == "$" {
		return nil, nil
	}
	rest := text
	switch {
	case text == "" || !utf8.ValidString(text):
		return nil, fmt.Errorf("%q is not a path: write a.b, items[*].sku, or $ for the whole payload", text)
	case strings.HasPrefix(text, "$."), strings.HasPrefix(text, "$["):
		rest = text[1:]
	case text[0] != '[':
		rest = "." + text
	}
	var path Path
	for rest != "" {
		segment, after, err := cutSegment(rest)
		if err != nil {
			return nil, fmt.Errorf("%q is not a path: %w", text, err)
		}
		if path, rest = append(path, segment), after; len(path) > jsonfile.MaxDepth {
			return nil, fmt.Errorf("the path is longer than the limit of %d levels", jsonfile.MaxDepth)
		}
	}
	return path, nil
}

func cutSegment(text string) (Segment, string, error) {
	if rest, ok := strings.CutPrefix(text, "[*]"); ok {
		return Segment{Each: true}, rest, nil
	}
	if strings.HasPrefix(text, `["`) {
		var key string
		decoder := json.NewDecoder(strings.NewReader(text[1:]))
		if decoder.Decode(&key) == nil {
			if rest, ok := strings.CutPrefix(text[1+decoder.InputOffset():], "]"); ok {
				return Segment{Key: key}, rest, nil
			}
		}
	}
	if text[0] == '[' {
		return Segment{}, "", errors.New(`brackets hold * for every item, or a key in double quotes: items[*], ["odd.key"]`)
	}
	if text[0] != '.' {
		return Segment{}, "", errors.New("put a dot between ] and the next key")
	}
	key, rest := text[1:], ""
	if end := strings.IndexAny(key, ".["); end >= 0 {
		key, rest = key[:end], key[end:]
	}
	if key == "" {
		return Segment{}, "", errors.New("a dot must be between two keys")
	}
	if strings.ContainsAny(key, `]"*`) || key != strings.TrimSpace(key) {
		return Segment{}, "", fmt.Errorf("write [*] for every item, or [%s] for this literal key", QuoteJSON(key))
	}
	return Segment{Key: key}, rest, nil
}

// String returns the canonical form, which ParsePath accepts.
func (p Path) String() string {
	if len(p) == 0 {
		return "$"
	}
	var out strings.Builder
	for i, segment := range p {
		switch {
		case segment.Each:
			out.WriteString("[*]")
		case !isPlainKey(segment.Key):
			out.WriteString("[" + QuoteJSON(segment.Key) + "]")
		case i > 0:
			out.WriteString("." + segment.Key)
		default:
			out.WriteString(segment.Key)
		}
	}
	return out.String()
}

// AppendKey returns a new path to a property of the value at p.
func (p Path) AppendKey(key string) Path { return append(slices.Clip(p), Segment{Key: key}) }

// AppendItems returns a new path to each item of the array at p.
func (p Path) AppendItems() Path { return append(slices.Clip(p), Segment{Each: true}) }

func isPlainKey(key string) bool {
	return key != "" && key != "$" && !strings.ContainsFunc(key, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_-$", r)
	})
}

// QuoteJSON encodes text as a JSON string, without escaping <, > and &.
func QuoteJSON(text string) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // a string always encodes
	return strings.TrimSuffix(out.String(), "\n")
}
