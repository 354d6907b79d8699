// Package schema parses Iglu schemas, schema keys and JSON paths.
package schema

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
)

// Any is the wildcard for one part of a Criterion's version.
const Any = -1

// Version is a SchemaVer.
type Version struct {
	Model    int `json:"Model"`
	Revision int `json:"Revision"`
	Addition int `json:"Addition"`
}

func parseVersionPattern(text string) (Version, bool) {
	parts := strings.Split(text, "-")
	if len(parts) != 3 {
		return Version{}, false
	}
	var numbers [3]int
	for i, part := range parts {
		number, err := strconv.ParseUint(part, 10, 31)
		switch {
		case part == "*":
			numbers[i] = Any
		case err != nil || strconv.FormatUint(number, 10) != part:
			return Version{}, false
		default:
			numbers[i] = int(number)
		}
	}
	return Version{numbers[0], numbers[1], numbers[2]}, numbers[0] != 0
}

// String returns "1-0-2", with * for Any.
func (v Version) String() string {
	part := func(n int) string {
		if n == Any {
			return "*"
		}
		return strconv.Itoa(n)
	}
	return part(v.Model) + "-" + part(v.Revision) + "-" + part(v.Addition)
}

// Compare orders versions numerically.
func (v Version) Compare(other Version) int {
	return cmp.Or(cmp.Compare(v.Model, other.Model), cmp.Compare(v.Revision, other.Revision), cmp.Compare(v.Addition, other.Addition))
}

func (v Version) isExact() bool {
	return v.Model != Any && v.Revision != Any && v.Addition != Any
}

// Key names one version of a schema.
type Key struct {
	Vendor  string  `json:"Vendor"`
	Name    string  `json:"Name"`
	Format  string  `json:"Format"`
	Version Version `json:"Version"`
}

// ParseKey reads a URI such as iglu:com.acme/order/jsonschema/1-0-2.
func ParseKey(uri string) (Key, error) {
	criterion, err := ParseCriterion(uri)
	if err != nil {
		return Key{}, err
	}
	key, exact := criterion.GetExactKey()
	if !exact {
		return Key{}, fmt.Errorf("%q must name one version, with no *", uri)
	}
	return key, nil
}

// String returns the key's iglu: URI.
func (k Key) String() string { return "iglu:" + k.FormatPath() }

// Compare orders keys by vendor, name, format and version.
func (k Key) Compare(other Key) int {
	return cmp.Or(cmp.Compare(k.Vendor, other.Vendor), cmp.Compare(k.Name, other.Name),
		cmp.Compare(k.Format, other.Format), k.Version.Compare(other.Version))
}

// ToCriterion returns the criterion that matches this key alone.
func (k Key) ToCriterion() Criterion { return Criterion(k) }

// WithVersion names another version of the same schema.
func (k Key) WithVersion(version Version) Key {
	k.Version = version
	return k
}

// FormatPath returns the key's path in a registry, relative to schemas/.
func (k Key) FormatPath() string {
	return k.Vendor + "/" + k.Name + "/" + k.Format + "/" + k.Version.String()
}

// Criterion matches versions of one schema. Any part of its version may be Any.
type Criterion struct {
	Vendor  string  `json:"Vendor"`
	Name    string  `json:"Name"`
	Format  string  `json:"Format"`
	Version Version `json:"Version"`
}

// ParseCriterion reads a URI that may have * for any part of its version.
func ParseCriterion(uri string) (Criterion, error) {
	bad := func(reason string) (Criterion, error) {
		return Criterion{}, fmt.Errorf("%q is not an Iglu URI: %s, as in iglu:com.acme/order/jsonschema/1-0-2", uri, reason)
	}
	rest, ok := strings.CutPrefix(uri, "iglu:")
	if !ok {
		return bad(`it must start with "iglu:"`)
	}
	parts := strings.Split(rest, "/")
	if len(parts) != 4 {
		return bad("it needs a vendor, a name, a format and a version")
	}
	// A vendor of only dots would allow path traversal out of the registry's directory.
	if !isWord(strings.ReplaceAll(parts[0], ".", "")) {
		return bad("the vendor takes letters, digits, dots, - and _")
	}
	if !isWord(parts[1]) || !isWord(parts[2]) {
		return bad("the name and format take letters, digits, - and _")
	}
	version, ok := parseVersionPattern(parts[3])
	if !ok {
		return bad("the version is three numbers with no leading zeros, counted from 1-0-0")
	}
	return Criterion{parts[0], parts[1], parts[2], version}, nil
}

func isWord(text string) bool {
	return text != "" && strings.TrimFunc(text, IsWordCharacter) == ""
}

// IsWordCharacter reports whether r is an ASCII letter or digit, - or _.
func IsWordCharacter(r rune) bool {
	return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || r == '-' || r == '_'
}

// String returns the criterion's iglu: URI.
func (testCase Criterion) String() string { return Key(testCase).String() }

// MatchesKey reports whether the key is one of the criterion's versions.
func (testCase Criterion) MatchesKey(key Key) bool {
	return testCase.CoversCriterion(key.ToCriterion())
}

// CoversCriterion reports whether c matches every key that other matches.
func (testCase Criterion) CoversCriterion(other Criterion) bool {
	covers := func(pattern, part int) bool { return pattern == Any || pattern == part }
	return testCase.Vendor == other.Vendor && testCase.Name == other.Name && testCase.Format == other.Format &&
		covers(testCase.Version.Model, other.Version.Model) &&
		covers(testCase.Version.Revision, other.Version.Revision) &&
		covers(testCase.Version.Addition, other.Version.Addition)
}

// GetExactKey returns the only key that the criterion matches, if it has no wildcard.
func (testCase Criterion) GetExactKey() (Key, bool) {
	if !testCase.Version.isExact() {
		return Key{}, false
	}
	return Key(testCase), true
}
