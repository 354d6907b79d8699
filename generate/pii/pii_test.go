package pii

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/snowmend/snowmend/schema"
)

func loadEdited(t *testing.T, old, replacement string) (*Config, error) {
	text, err := os.ReadFile("testdata/enrichment.json")
	if err != nil || !strings.Contains(string(text), old) {
		t.Fatalf("cannot edit %q: %v", old, err)
	}
	path := filepath.Join(t.TempDir(), "pii.json")
	if err := os.WriteFile(path, []byte(strings.Replace(string(text), old, replacement, 1)), 0o600); err != nil {
		t.Fatal(err)
	}
	return Load(path)
}

func TestLoad(t *testing.T) {
	criterion, _ := schema.ParseCriterion("iglu:com.acme/user/jsonschema/1-*-*")
	expected := &Config{Hash: "SHA-256", Salt: "pepper123", AnonymousOnly: true, Columns: []string{"user_id"}, Rules: []Rule{{"contexts", criterion, "$.email"}}}
	actual, err := loadEdited(t, "", "\uFEFF")
	if diff := cmp.Diff(expected, actual); diff != "" {
		t.Error(diff, err)
	}
	if hashed, _ := json.Marshal(actual); strings.Contains(string(hashed), "pepper") {
		t.Errorf("the salt is in %s", hashed)
	}
	if actual, err := loadEdited(t, `"enabled": true`, `"enabled": false`); !cmp.Equal(actual, &Config{}) {
		t.Errorf("disabled: actual %v, %v", actual, err)
	}
	if actual, err := loadEdited(t, `, "salt": "pepper123"`, ""); err != nil || actual.Salt != "" {
		t.Errorf("no salt: actual %v, %v", actual, err)
	}
}

func TestLoadErrorsOmitTheSalt(t *testing.T) {
	for _, c := range []struct{ old, replacement, expected string }{
		{`"pepper123"`, `pepper123!`, "pii.json:14:81: expected a comma"},
		{`"pepper123"`, `${SNOWMEND_TEST_UNSET}`, "pii.json:14:72: the environment variable SNOWMEND_TEST_UNSET is not set"},
		{`"enabled": true`, `"enabled": "true"`, "pii.json:6:16: unexpected string"},
		{`"enabled": true,`, ``, "data.enabled is missing"},
		{`pii_enrichment_config/`, `anon_ip/`, "not a PII enrichment's"},
		{`"pii"`, `"fields"`, "parameters.pii"},
		{`SHA-256`, `SHA256`, "hashFunction must be one of"},
		{`"json"`, `"jsn"`, `pii[1]: needs either`},
		{`"contexts"`, `"context"`, `did you mean "contexts"?`},
		{`1-*-*`, `1`, "schemaCriterion"},
		{`"jsonPath"`, `"path"`, "jsonPath is missing"},
		{`user_id`, `userid`, "not an atomic column"},
	} {
		_, err := loadEdited(t, c.old, c.replacement)
		if message := fmt.Sprint(err); !strings.Contains(message, c.expected) || strings.Contains(message, "pepper") {
			t.Errorf("%s: actual %v, expected %q", c.replacement, err, c.expected)
		}
	}
}

func TestParsePaths(t *testing.T) {
	for path, expected := range map[string][][]Selector{
		`$`:                   {nil},
		`$.a.b-c`:             {{{Key: "a"}, {Key: "b-c"}}},
		`$.data.['x', "y,z"]`: {{{Key: "data"}, {Key: "x"}}, {{Key: "data"}, {Key: "y,z"}}},
		`$.a[*].*`:            {{{Key: "a"}, {All: true}, {All: true}}},
		`$.[0, 2]`:            {{{Index: new(0)}}, {{Index: new(2)}}},
		`$..email`:            {{{Key: "email", Deep: true}}},
		`$..['a','b']`:        {{{Key: "a", Deep: true, RequiredKeys: []string{"a", "b"}}}, {{Key: "b", Deep: true, RequiredKeys: []string{"a", "b"}}}},
		`$..['a','b'].c`:      {{{Key: "a", Deep: true}, {Key: "c"}}, {{Key: "b", Deep: true}, {Key: "c"}}},
		`$['*']`:              {{{Key: "*"}}},
		`$.a[?(@.b)]`:         nil, `$.a[1:]`: nil, `$.a[-1]`: nil, `$.a.length()`: nil, `$.`: nil, `$a`: nil, `$...a`: nil, `$.a b`: nil,
	} {
		actual, err := Rule{JSONPath: path}.ParsePaths()
		if diff := cmp.Diff(expected, actual); diff != "" || (err != nil) != (expected == nil) {
			t.Errorf("%s: %v\n%s", path, err, diff)
		}
	}
}

func FuzzPaths(f *testing.F) {
	f.Add(`$..a['b','c'][0,1].*`)
	f.Fuzz(func(t *testing.T, path string) {
		if paths, err := (Rule{JSONPath: path}).ParsePaths(); (err == nil) != (len(paths) > 0) || len(paths) > maxPaths {
			t.Errorf("%d paths, and %v", len(paths), err)
		}
	})
}
