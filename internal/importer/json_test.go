package importer

import (
	"bytes"
	"encoding/json/jsontext"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/snowmend/snowmend/templates"
)

// FuzzParseValue compares the parser, and the text that is rebuilt from its nodes, with the standard library's.
func FuzzParseValue(f *testing.F) {
	for _, seed := range []string{
		` {"a" : [1, -0.5e+3, true, false, null, {}], "é\n" : "\ud83d\ude00\/", "": [[]], "a": "{"} `, `"\ud83d"`, `"\ude00\ud83d"`, `"\u12"`, `"\u+123"`, `"\x"`, "\"\n\"",
		`{"a":1,}`, `[1,]`, `[1 2]`, `{"a"}`, `{1:2}`, `01`, `-`, `1.`, `1e`, `+1`, `.5`, `nul`, `truex`, `"`, ``, `{"a":`, "1\x00", strings.Repeat("[", maxDepth) + strings.Repeat("]", maxDepth),
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		if !utf8.Valid(text) || bytes.Count(text, []byte("["))+bytes.Count(text, []byte("{")) > maxDepth {
			t.Skip()
		}
		root, end, isValid := new(document).parseValue(text, 0)
		expected := jsontext.Value(bytes.Clone(text))
		if isValid = isValid && end == len(text); isValid != expected.IsValid(jsontext.AllowDuplicateNames(true)) {
			t.Fatalf("isValid is %v for %q", isValid, text)
		}
		if isValid && expected.Compact() == nil {
			if actual := (encoder{dialect: &templates.Dialect{}}).appendCompact(nil, root, ""); !bytes.Equal(actual, expected) {
				t.Errorf("actual %s, expected %s", actual, expected)
			}
		}
	})
}

func TestNestingPastLimitIsInvalid(t *testing.T) {
	text := strings.Repeat("[", maxDepth+1) + strings.Repeat("]", maxDepth+1)
	if _, _, isValid := new(document).parseValue([]byte(text), 0); isValid {
		t.Errorf("a depth of %d is valid", maxDepth+1)
	}
}
