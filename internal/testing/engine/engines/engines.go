//go:build cgo

// Package engines runs tests on each dialect's engine. An engine starts on first use and serves the whole test binary.
//
// SNOWMEND_TEST_ENGINES lists the engines to use, and SNOWMEND_TEST_WAREHOUSE names a real warehouse to use instead.
package engines

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/snowmend/snowmend/internal/simulate"
	"github.com/snowmend/snowmend/internal/testing/engine"
	"github.com/snowmend/snowmend/internal/testing/engine/athena"
	"github.com/snowmend/snowmend/internal/testing/engine/bigquery"
	"github.com/snowmend/snowmend/internal/testing/engine/databricks"
	"github.com/snowmend/snowmend/internal/testing/engine/duckdb"
	"github.com/snowmend/snowmend/internal/testing/engine/snowflake"
	"github.com/snowmend/snowmend/internal/testing/engine/trino"
)

// Target is a dialect, and the engine that runs it.
type Target struct {
	engine.Engine
	Name  string
	Style simulate.Style // of its loader

	start  func(context.Context) (engine.Engine, error)
	attach func(ctx context.Context, address string) (engine.Engine, error)
	// isOptional is set if the target runs only when SNOWMEND_TEST_ENGINES names it.
	isOptional bool

	once sync.Once
	err  error
}

// The targets, which a test has to Use before it touches their engines.
var (
	DuckDB     = &Target{Name: "duckdb", Style: simulate.Lake, start: duckdb.StartServer, attach: duckdb.AttachAccount}
	BigQuery   = &Target{Name: "bigquery", Style: simulate.BigQuery, start: bigquery.StartServer, attach: bigquery.AttachAccount}
	Snowflake  = &Target{Name: "snowflake", Style: simulate.Snowflake, start: snowflake.StartServer, attach: snowflake.AttachAccount}
	Databricks = &Target{Name: "databricks", Style: simulate.LakeDatabricks, start: databricks.StartServer, attach: databricks.AttachAccount}
	Trino      = &Target{Name: "trino", Style: simulate.Lake, start: trino.StartServer, attach: trino.AttachAccount}
	// Athena shares nearly all of its SQL with Trino.
	Athena = &Target{Name: "athena", Style: simulate.Lake, start: athena.StartServer, attach: athena.AttachAccount, isOptional: true}

	all = []*Target{DuckDB, BigQuery, Snowflake, Databricks, Trino, Athena}
)

// RunMain is for TestMain: it runs the tests, stops the engines that they started, and returns the exit status.
func RunMain(m interface{ Run() int }) int {
	for _, name := range listSelectedEngines() {
		// A misspelt engine must not pass by running nothing.
		if !slices.ContainsFunc(all, func(target *Target) bool { return target.Name == name }) {
			fmt.Fprintf(os.Stderr, "there is no engine %q; check SNOWMEND_TEST_ENGINES and SNOWMEND_TEST_WAREHOUSE\n", name)
			return 2
		}
	}
	status := m.Run()
	for _, target := range all {
		if target.Engine != nil && target.err == nil {
			if err := target.Close(); err != nil {
				fmt.Fprintf(os.Stderr, "close %s: %v\n", target.Name, err)
				status = 1
			}
		}
	}
	return status
}

func listSelectedEngines() []string {
	if name, _, ok := strings.Cut(os.Getenv("SNOWMEND_TEST_WAREHOUSE"), ":"); name != "" || ok {
		return []string{name}
	}
	return strings.FieldsFunc(os.Getenv("SNOWMEND_TEST_ENGINES"), func(r rune) bool { return r == ',' || r == ' ' })
}

func (target *Target) isChosen() bool {
	names := listSelectedEngines()
	return len(names) == 0 && !target.isOptional || slices.Contains(names, target.Name)
}

// RequireEngine starts the engine if need be. It skips the test if the engine is not chosen, or not installed.
func (target *Target) RequireEngine(t testing.TB) *Target {
	t.Helper()
	if !target.isChosen() {
		t.Skipf("%s is not among the chosen engines", target.Name)
	}
	target.once.Do(func() {
		if address := os.Getenv("SNOWMEND_TEST_WAREHOUSE"); address != "" {
			target.Engine, target.err = target.attach(context.Background(), address)
		} else {
			target.Engine, target.err = target.start(context.Background())
		}
	})
	engine.RequireStarted(t, target.err)
	return target
}

// RunOnEach runs a test on the chosen engines, side by side.
func RunOnEach(t *testing.T, test func(*testing.T, *Target)) {
	t.Parallel()
	for _, target := range all {
		if target.isChosen() {
			t.Run(target.Name, func(t *testing.T) {
				t.Parallel()
				test(t, target.RequireEngine(t))
			})
		}
	}
}
