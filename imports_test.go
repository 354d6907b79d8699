package snowmend_test

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/snowmend/snowmend/"

// layers run from the top down. A package may import only from the layers below its own.
var layers = [][]string{
	{"cmd/snowmend", "cmd/benchmark"},
	{"internal/setup", "internal/suggest", "internal/report", "internal/doctor", "internal/demo", "internal/metrics"},
	{"internal/importer"},
	{"internal/inspect"},
	{"internal/evaluate", "internal/manifest"},
	{"internal/recovery"},
	{"internal/ledger", "internal/ducktable", "internal/simulate", "internal/settings", "internal/console"},
	{"internal/manifest/redshift"},
	{"internal/manifest/enriched"},
	{"warehouse/athena"},
	{"warehouse/trino", "warehouse/bigquery", "warehouse/databricks", "warehouse/duckdb", "warehouse/snowflake"},
	{"warehouse"},
	{"generate", "generate/probe"},
	{"generate/query"},
	{"generate/pseudonym", "generate/store"},
	{"generate/route"},
	{"generate/failure", "generate/step"},
	{"generate/check", "templates"},
	{"generate/expr", "generate/diagnostic"},
	{"generate/recipe", "generate/pii"},
	{"schema/iglu", "schema/validate", "schema/loader", "schema/export"},
	{"schema/table"},
	{"schema", "internal/yamlfile"},
	{"internal/hocon", "internal/jsonfile", "internal/datafile"},
	{"naming", "internal/regex", "internal/exit", "internal/hint", "internal/textfile"},
}

// findLayerIndex returns the index of pkg in layers, or -1.
func findLayerIndex(pkg string) int {
	return slices.IndexFunc(layers, func(layer []string) bool { return slices.Contains(layer, pkg) })
}

// isTestSupport reports whether a package is there only for tests to import.
func isTestSupport(pkg string) bool {
	return strings.HasPrefix(pkg, "internal/testing/") || strings.HasSuffix(pkg, "test")
}

// visitProductImports reads the files themselves, so that no build tag hides one.
func visitProductImports(t *testing.T, visit func(file, imported string)) {
	t.Helper()
	visited := 0
	err := fs.WalkDir(os.DirFS("."), ".", func(file string, _ fs.DirEntry, err error) error {
		pkg := path.Dir(file)
		if err != nil || pkg == "." || path.Ext(file) != ".go" || strings.HasSuffix(file, "_test.go") || isTestSupport(pkg) {
			return err
		}
		parsed, err := parser.ParseFile(token.NewFileSet(), file, nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		for _, spec := range parsed.Imports {
			visited++
			visit(file, strings.Trim(spec.Path.Value, `"`))
		}
		return nil
	})
	if err != nil || visited == 0 {
		t.Fatalf("read %d imports: %v", visited, err)
	}
}

func TestImportsRunDownwards(t *testing.T) {
	visitProductImports(t, func(file, imported string) {
		from := findLayerIndex(path.Dir(file))
		if from < 0 {
			t.Fatalf("add %s to layers and to docs/architecture.md", path.Dir(file))
		}
		if localPackage, ok := strings.CutPrefix(imported, module); ok && findLayerIndex(localPackage) <= from {
			t.Errorf("%s imports %s, which is not below it", file, localPackage)
		}
	})
}

func TestProductCodeImportsNoTestCode(t *testing.T) {
	visitProductImports(t, func(file, imported string) {
		if localPackage, ok := strings.CutPrefix(imported, module); ok && isTestSupport(localPackage) || imported == "testing" {
			t.Errorf("%s imports %s, which is for tests", file, imported)
		}
	})
}

func TestOnlyTheCommandImportsCloudDrivers(t *testing.T) {
	driver := regexp.MustCompile(`^` + module + `warehouse/(bigquery|databricks|snowflake)$`)
	visitProductImports(t, func(file, imported string) {
		if driver.MatchString(imported) && path.Dir(file) != "cmd/snowmend" {
			t.Errorf("%s imports %s; take a warehouse.Warehouse instead", file, imported)
		}
	})
}

func TestTheGeneratorDoesNoIO(t *testing.T) {
	visitProductImports(t, func(file, imported string) {
		// The recipe parser reads its own input files.
		if strings.HasPrefix(file, "generate/") && path.Dir(file) != "generate/recipe" && slices.Contains([]string{"os", "net", "net/http", "database/sql"}, imported) {
			t.Errorf("%s imports %s", file, imported)
		}
	})
}

func TestGoModReplacesNothing(t *testing.T) {
	text, err := os.ReadFile("go.mod")
	if err != nil {
		t.Fatal(err)
	}
	if regexp.MustCompile(`(?m)^\s*replace\b`).Match(text) {
		t.Error("go.mod has a replace directive, with which go install refuses a module")
	}
}
