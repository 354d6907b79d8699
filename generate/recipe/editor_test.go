package recipe

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/xeipuuv/gojsonschema"

	"github.com/snowmend/snowmend/internal/yamlfile"
)

const editorSchema = "../../docs/recipe.schema.json"

func TestEditorSchemaAgreesWithTheParser(t *testing.T) {
	published := requireValue(gojsonschema.NewSchema(gojsonschema.NewBytesLoader(requireValue(os.ReadFile(editorSchema)))))
	check := func(text []byte) *gojsonschema.Result {
		document := newValue(new(yamlfile.Reader).Parse("r.yaml", text)).ResolveFor(nil)
		return requireValue(published.Validate(gojsonschema.NewGoLoader(document)))
	}
	for _, file := range append(requireValue(filepath.Glob("../../examples/recipes/*.yaml")), "testdata/all-keys.yaml") {
		if result := check(requireValue(os.ReadFile(file))); !result.Valid() {
			t.Errorf("%s: %v", file, result.Errors())
		}
	}
	for _, invalidRecipe := range invalidRecipes {
		if invalidRecipe.inShape && check([]byte(invalidRecipe.text)).Valid() {
			t.Errorf("an editor would accept %s", invalidRecipe.text)
		}
	}
}

func TestEditorSchemaHasEveryStepAndKeyword(t *testing.T) {
	var published struct {
		Definitions map[string]struct {
			Enum       []string
			Properties map[string]any
		}
	}
	if err := json.Unmarshal(requireValue(os.ReadFile(editorSchema)), &published); err != nil {
		t.Fatal(err)
	}
	if actual := published.Definitions["keyword"].Enum; !slices.Equal(actual, keywords) {
		t.Errorf("keywords: %v", actual)
	}
	for _, verb := range verbs {
		argumentKeys := arguments[Verb(verb)]
		for _, key := range slices.Concat([]string{verb, "when", "if"}, argumentKeys.required, argumentKeys.optional) {
			if published.Definitions[verb].Properties[key] == nil {
				t.Errorf("%s lacks %s", verb, key)
			}
		}
	}
}
