package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/snowmend/snowmend/internal/evaluate"
)

func readExampleRecipes(t *testing.T) map[string]string {
	files, _ := filepath.Glob("../../examples/recipes/*.yaml")
	if len(files) == 0 {
		t.Fatal("no example recipes")
	}
	recipes := map[string]string{}
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		recipes[filepath.Base(file)] = string(text)
	}
	return recipes
}

func TestExampleRecipesPass(t *testing.T) {
	for name, text := range readExampleRecipes(t) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			command := exec.Command("snowmend", "test", "--json", "recipes/"+name)
			command.Dir = "../../examples"
			output, err := command.Output()
			var report testReport
			if err != nil || json.Unmarshal(output, &report) != nil {
				t.Fatalf("%v\n%s", err, output)
			}
			if expected := strings.Count(text, "expect:"); evaluate.Available && report.Passed != expected {
				t.Errorf("%d of %d examples passed\n%s", report.Passed, expected, output)
			}
		})
	}
}

func TestTheRecipePageShowsTheExampleFiles(t *testing.T) {
	page, err := os.ReadFile("../../docs/recipes.md")
	if err != nil {
		t.Fatal(err)
	}
	undocumented := readExampleRecipes(t)
	for _, block := range regexp.MustCompile("(?s)(?:/([\\w.]+)\\):\n\n)?```yaml\n(.*?)```").FindAllStringSubmatch(string(page), -1) {
		if name, text := block[1], block[2]; text != undocumented[name] {
			t.Errorf("this is not the example file %q:\n%s", name, text)
		}
		delete(undocumented, block[1])
	}
	for name := range undocumented {
		t.Errorf("the page does not show %s", name)
	}
}
