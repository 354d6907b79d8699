package recipe

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
)

func setUpDirectory(t *testing.T, files map[string]string) {
	t.Chdir(t.TempDir())
	if err := os.MkdirAll("recipes/empty", 0o700); err != nil {
		t.Fatal(err)
	}
	for name, text := range files {
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func buildRecipeForSchema(name string) string {
	return withRule(strings.Replace(user, "user", name, 1))
}

func TestLoadOrdersRulesByArgumentThenFileName(t *testing.T) {
	setUpDirectory(t, map[string]string{
		"z.yaml": "\uFEFF" + buildRecipeForSchema("z"), "recipes/b.YML": buildRecipeForSchema("b"), "recipes/a.yaml": buildRecipeForSchema("a"),
		"recipes/.swap.yaml": "[", "recipes/snowmend.yaml": "good: events", "recipes/notes.txt": "[",
	})
	rules, err := Load([]string{"z.yaml", "recipes/", "./recipes/a.yaml"})
	var names []string
	for _, rule := range rules {
		names = append(names, rule.FormatName())
	}
	if actual := strings.Join(names, " "); err != nil || actual != "z.yaml:2 recipes/a.yaml:2 recipes/b.YML:2" {
		t.Errorf("actual %s, %v", actual, err)
	}
	_, err = Load([]string{"absent.yaml", "recipes/empty"})
	if actual := fmt.Sprint(err); !strings.Contains(actual, "absent.yaml: cannot read") || !strings.Contains(actual, "contains no .yaml") {
		t.Errorf("actual %v", err)
	}
}

func TestShadowedRules(t *testing.T) {
	rule := func(where, match string) string {
		return "where: {" + where + "}\n" + withRule("discard: true, match: {"+match+"}")
	}
	const one, all = `schema: "iglu:a/b/jsonschema/1-0-1"`, `schema: "iglu:a/b/jsonschema/1-*-*"`
	for _, c := range []struct {
		first, second string
		shadowed      bool
	}{
		{rule("", all), rule("", one), true},
		{rule("", one), rule("", all), false},
		{rule("", one), rule("", one+", keyword: type, path: a"), true},
		{rule("", one+", path: a"), rule("", one+", path: b"), false},
		{rule("", "type: Not"), rule("", "type: NotIglu"), true},
		{rule("", "type: NotIglu"), rule("", "type: Not"), false},
		{rule("app_id: [web, ios]", one), rule("app_id: web, platform: mob", one), true},
		{rule("app_id: web", one), rule("app_id: [web, ios]", one), false},
		{rule("app_id: web", one), rule("", one), false},
		{rule("sql: a", one), rule("sql: b", one), false},
	} {
		setUpDirectory(t, map[string]string{"1.yaml": c.first, "2.yaml": c.second})
		_, err := Load([]string{"."})
		named := strings.HasPrefix(fmt.Sprint(err), "2.yaml:3:3: this rule can never match, because the rule at 1.yaml:3 ")
		if named != c.shadowed || (err != nil) != c.shadowed {
			t.Errorf("%s\nthen\n%s\ngot %v", c.first, c.second, err)
		}
	}
}

func TestFromFlags(t *testing.T) {
	rules, err := FromFlags("iglu:a/b/jsonschema/1-*-*", "iglu:a/b/jsonschema/2-0-0")
	if err != nil || rules[0].FormatName() != "--schema" || rules[0].To.Version.Model != 2 {
		t.Errorf("actual %v, %v", rules, err)
	}
	if _, err := FromFlags("iglu:a/b/jsonschema/1-0-0", "b"); !strings.HasPrefix(fmt.Sprint(err), "--to: ") {
		t.Errorf("actual %v", err)
	}
}

func TestFindSkippedDirectories(t *testing.T) {
	t.Chdir(t.TempDir())
	recipe := &fstest.MapFile{Data: []byte(buildRecipeForSchema("a"))}
	err := os.CopyFS(".", fstest.MapFS{
		"recipes/a.yaml": recipe, "recipes/web/a.yaml": recipe, "recipes/web/b.yaml": recipe, "recipes/apps/ios/a.yml": recipe,
		"recipes/.archive/a.yaml": recipe, "recipes/ci/build.yaml": {Data: []byte("jobs: []")},
	})
	if err != nil {
		t.Fatal(err)
	}
	for arguments, expected := range map[string]string{
		"recipes":                    "recipes/apps/ios recipes/web",
		"recipes ./recipes/web/":     "recipes/apps/ios",
		"recipes recipes/web/a.yaml": "recipes/apps/ios recipes/web",
		"recipes/web absent":         "",

		"recipes/apps recipes/apps/ios/a.yml": "",
	} {
		if actual := filepath.ToSlash(strings.Join(FindSkippedDirectories(strings.Fields(arguments)), " ")); actual != expected {
			t.Errorf("FindSkippedDirectories(%s) = %q, expected %q", arguments, actual, expected)
		}
	}
}
