// Package hocon reads the subset of HOCON that Snowplow's resolver and enrichment files use. JSON is part of that subset.
// No error quotes a file's content, which may hold an API key or a salt.
package hocon

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/snowmend/snowmend/internal/textfile"
)

const (
	maxBytes = 1 << 20 // of a file, and again of all the values substituted into it
	maxDepth = 128
)

// Document is a parsed file, with environment variables substituted.
type Document struct {
	path, text string
	root       *value
	// substitutions maps each substituted value to its variable's name.
	substitutions map[string]string
}

// ReadFile parses the file at path. A syntax error or an unset variable is reported as path:line:column.
func ReadFile(path string) (*Document, error) {
	text, err := textfile.Read(path, maxBytes)
	if err != nil {
		return nil, err
	}
	return parseDocument(path, string(text), os.LookupEnv)
}

// HasKey reports whether the root object has the key.
func (d *Document) HasKey(key string) bool { return d.root.members[key] != nil }

// ListSecrets returns the values that were substituted from the environment.
func (d *Document) ListSecrets() []string { return slices.Sorted(maps.Keys(d.substitutions)) }

// DecodeInto stores the document in target, as json.Unmarshal does.
func (d *Document) DecodeInto(target any) error {
	var output encoder
	output.writeValue(d.root)
	err := json.Unmarshal(output.text, target)
	mismatch, isMismatch := errors.AsType[*json.UnmarshalTypeError](err)
	if !isMismatch {
		return err
	}
	// The error's offset is inside the value or at its end.
	next, _ := slices.BinarySearch(output.outputOffsets, int(mismatch.Offset))
	actualType, _, _ := strings.Cut(mismatch.Value, " ")
	return d.newError(output.sourceOffsets[max(next-1, 0)], "unexpected %s for %q", actualType, mismatch.Field)
}

// WrapError prefixes an error about the decoded content with the file's path, and shows each substituted value that it quotes as ${NAME}.
func (d *Document) WrapError(err error) error {
	var replacements []string
	longestFirst := func(a, b string) int { return len(b) - len(a) }
	for _, secret := range slices.SortedFunc(maps.Keys(d.substitutions), longestFirst) {
		reference, quoted := "${"+d.substitutions[secret]+"}", strconv.Quote(secret)
		replacements = append(replacements, quoted[1:len(quoted)-1], reference, secret, reference)
	}
	return fmt.Errorf("%s: %s", d.path, strings.NewReplacer(replacements...).Replace(err.Error()))
}

func (d *Document) newError(offset int, format string, args ...any) error {
	before := d.text[:offset]
	line, column := 1+strings.Count(before, "\n"), 1+utf8.RuneCountInString(before[strings.LastIndexByte(before, '\n')+1:])
	return fmt.Errorf("%s:%d:%d: %s", d.path, line, column, fmt.Sprintf(format, args...))
}
