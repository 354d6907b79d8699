package schema_test

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/snowmend/snowmend/internal/jsonfile"
	"github.com/snowmend/snowmend/schema"
	"github.com/snowmend/snowmend/schema/schematest"
)

func TestParsePath(t *testing.T) {
	root := schema.Path{}
	for _, testCase := range []struct {
		text, canonical string
		expected        schema.Path
	}{
		{"$", "$", root},
		{"a.b", "a.b", root.AppendKey("a").AppendKey("b")},
		{"$.a", "a", root.AppendKey("a")},
		{"items[*].sku", "items[*].sku", root.AppendKey("items").AppendItems().AppendKey("sku")},
		{"$[*][*]", "[*][*]", root.AppendItems().AppendItems()},
		{`["odd.key"].b`, `["odd.key"].b`, root.AppendKey("odd.key").AppendKey("b")},
		{`a["plain"]`, "a.plain", root.AppendKey("a").AppendKey("plain")},
		{`["$"][""]["<\"]"]`, `["$"][""]["<\"]"]`, root.AppendKey("$").AppendKey("").AppendKey(`<"]`)},
		{"$price.café", "$price.café", root.AppendKey("$price").AppendKey("café")},
		{"first name", `["first name"]`, root.AppendKey("first name")},
	} {
		actual := schematest.Must(schema.ParsePath(testCase.text))
		if !slices.Equal(actual, testCase.expected) || actual.String() != testCase.canonical {
			t.Errorf("%s: actual %#v, formatted as %s", testCase.text, actual, actual)
		}
	}
	for text, cause := range map[string]string{
		"": "whole payload", "a..b": "between two keys", "a.": "between two keys", "a[0]": "items[*]", "a['b']": "double quotes",
		`a["b"`: "double quotes", "a[*]b": "put a dot", "a.*": "write [*]", "a. b": `[" b"]`,
		strings.Repeat("a.", jsonfile.MaxDepth) + "a": "limit of 128 levels",
	} {
		_, err := schema.ParsePath(text)
		schematest.AssertError(t, err, cause)
	}
}

func TestChildPathsDoNotAlias(t *testing.T) {
	parent := append(make(schema.Path, 0, 4), schema.Segment{Key: "a"})
	first, second := parent.AppendKey("b"), parent.AppendItems()
	schematest.AssertEqual(t, []schema.Path{first, second}, "[a.b a[*]]")
}

func FuzzParsePath(f *testing.F) {
	for _, seed := range []string{"$", "a.b", "items[*].sku", `["odd.key"]`, `$["\u0000"][*]`, "a[", "$.$"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var paths []schema.Path
		if path, err := schema.ParsePath(text); err == nil {
			paths = append(paths, path)
		}
		if utf8.ValidString(text) {
			paths = append(paths, schema.Path{}.AppendKey(text).AppendItems().AppendKey(text))
		}
		for _, path := range paths {
			if reparsed, err := schema.ParsePath(path.String()); err != nil || !slices.Equal(reparsed, path) {
				t.Errorf("%#v came back as %#v, %v", path, reparsed, err)
			}
		}
	})
}
