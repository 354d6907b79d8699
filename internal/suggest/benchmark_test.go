//go:build cgo && unix

package suggest

import (
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/snowmend/snowmend/generate/pii"
	"github.com/snowmend/snowmend/generate/query"
	"github.com/snowmend/snowmend/internal/demo"
	"github.com/snowmend/snowmend/internal/inspect"
	"github.com/snowmend/snowmend/schema/iglu"
	"github.com/snowmend/snowmend/schema/table"
	"github.com/snowmend/snowmend/templates"
	"github.com/snowmend/snowmend/warehouse"
	"github.com/snowmend/snowmend/warehouse/duckdb"
)

// Each copy of the demo's events has an id of its own, and so has the error message of each of its failures.
const multiply = `
CREATE TABLE SIDE.many AS
SELECT e.* REPLACE (
  CAST(CAST(md5(event_id || n) AS UUID) AS VARCHAR) AS event_id, md5(event_fingerprint || n) AS event_fingerprint FAILURES)
FROM range(1000) copies(n), SIDE.events e LIMIT 1000000`

const distinctMessages = `, list_transform(` + table.FailureColumn + `, lambda f: struct_update(f,
  errors := list_transform(f.errors, lambda e: replace(e, '"message":"', '"message":"' || n || left(event_id, 8))))) AS ` + table.FailureColumn

// BenchmarkMillion runs on the demo's events, copied until each table has a million rows.
func BenchmarkMillion(b *testing.B) {
	directory, now := b.TempDir(), time.Now().UTC()
	mustSucceed(demo.BuildDirectory(b.Context(), directory, now))
	address := duckdb.Scheme + filepath.Join(directory, "shop.duckdb")
	session := mustSucceed(duckdb.Open(b.Context(), address, warehouse.Options{}))
	for side, failures := range map[string]string{"atomic": "", "atomic_failed": distinctMessages} {
		assertNoError(b, session.RunStatement(b.Context(), warehouse.Statement{SQL: strings.NewReplacer("SIDE", side, "FAILURES", failures).Replace(multiply)}))
	}
	assertNoError(b, session.Close())

	runBenchmark := func(name string, run func(*testing.B, *inspect.Scope)) {
		b.Run(name, func(b *testing.B) {
			start := cpuTime()
			for b.Loop() {
				session := mustSucceed(duckdb.Open(b.Context(), address, warehouse.Options{ReadOnly: true}))
				table := func(name string) *table.Table {
					return mustSucceed(session.ReadTable(b.Context(), mustSucceed(session.ResolveName(name))))
				}
				run(b, &inspect.Scope{
					Warehouse: session, Dialect: mustSucceed(templates.LoadDialect("duckdb")), Good: table("atomic.many"), Failed: table("atomic_failed.many"),
					Window: query.Window{Since: now.Add(-7 * day), Until: now}, Lookback: 3 * day,
				})
				assertNoError(b, session.Close())
			}
			b.ReportMetric((cpuTime()-start).Seconds()/float64(b.N), "cpu-s/op")
		})
	}
	runBenchmark("inspect", func(b *testing.B, scope *inspect.Scope) {
		if found := mustSucceed(inspect.Inspect(b.Context(), scope, 50)); found.Events != 1_000_000 {
			b.Fatalf("counted %d events", found.Events)
		}
	})
	runBenchmark("suggest", func(b *testing.B, scope *inspect.Scope) {
		request := Request{Resolver: mustSucceed(iglu.NewResolver([]string{directory})), PII: &pii.Config{}, Stage: "stage"}
		if suggestion := mustSucceed(Suggest(b.Context(), scope, request)); suggestion.Stage == "" {
			b.Fatalf("no rule in:\n%s", suggestion.Recipe)
		}
	})
}

func cpuTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // fails only for a bad argument
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
