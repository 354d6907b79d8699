//go:build cgo

package e2e

import (
	"flag"
	"os"
	"regexp"
	"testing"

	"github.com/snowmend/snowmend/internal/testing/engine/engines"
)

func TestMain(m *testing.M) { os.Exit(engines.RunMain(m)) }

// targets are for the tests that only plan, and so start no engine.
var targets = []*engines.Target{engines.DuckDB, engines.BigQuery, engines.Snowflake, engines.Databricks}

// engineCoverage sets the number of generated cases per engine, and the minimums that docs/testing.md states.
var engineCoverage = map[string]struct {
	centralStride int // every centralStride-th Iglu Central schema is tested
	randomSchemas int
	minRoundTrips int // the minimum number of Iglu Central schemas that must be tested
	draft4Percent int // the least share of the draft 4 suite that the dialect must check
}{
	"duckdb":     {1, 40, 655, 100},
	"bigquery":   {14, 20, 48, 100},
	"snowflake":  {14, 20, 48, 96},
	"databricks": {55, 10, 12, 100},
	"trino":      {165, 10, 4, 100},
	"athena":     {165, 10, 4, 100},
}

var runsAll = flag.Bool("all", false, "run every scenario, also on an engine that by default runs a sample")

var centralStride = flag.Int("stride", 0, "test every Nth Iglu Central schema, instead of the engine's default spread")

// sampledTests match the names of the tests that a slow engine runs without -all.
var sampledTests = map[string]*regexp.Regexp{
	"trino": regexp.MustCompile(`^(TestBinary|TestTrino|TestUnsetSaltFails|TestIgluCentral)|^TestCases/trino/(duplicates|relaxed-fields|trino-numbers)$|^TestDraft4/trino/additionalItems_0$`),
}

func skipUnlessSampled(t *testing.T, target *engines.Target) {
	t.Helper()
	if pattern := sampledTests[target.Name]; pattern != nil && !*runsAll && !pattern.MatchString(t.Name()) {
		t.Skipf("%s runs this only with -all", target.Name)
	}
}

func getCorpusDirectory(t *testing.T) string {
	t.Helper()
	directory := os.Getenv("SNOWMEND_CORPUS")
	if directory == "" {
		t.Skip("SNOWMEND_CORPUS does not name the directory with Iglu Central and the draft 4 test suite")
	}
	return directory
}

func requireNoError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// requireValue is for what can fail only through a mistake in a test's own input.
func requireValue[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
