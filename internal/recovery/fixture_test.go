//go:build cgo

package recovery

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/snowmend/snowmend/generate"
	"github.com/snowmend/snowmend/generate/pii"
	"github.com/snowmend/snowmend/generate/query"
	"github.com/snowmend/snowmend/generate/recipe"
	"github.com/snowmend/snowmend/internal/ledger"
	"github.com/snowmend/snowmend/internal/recovery/recoverytest"
	"github.com/snowmend/snowmend/internal/testing/engine/engines"
	"github.com/snowmend/snowmend/schema/table"
	"github.com/snowmend/snowmend/templates"
	"github.com/snowmend/snowmend/warehouse"
)

func TestMain(m *testing.M) { os.Exit(engines.RunMain(m)) }

const (
	day       = 24 * time.Hour
	testLease = 5 * time.Minute
)

// start is where the tests' windows begin.
var start = time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC)

func startPlus(offset time.Duration) time.Time { return start.Add(offset) }

var valid, repairable, unrepairable, series = recoverytest.NewValidEvent, recoverytest.NewRepairableEvent, recoverytest.NewUnrepairableEvent, recoverytest.NewEventSeries

// protocol is an engine, and whether runs may use its transactions. DuckDB without them takes Databricks' way.
type protocol struct {
	target         *engines.Target
	noTransactions bool
}

var (
	duckDB                    = protocol{target: engines.DuckDB}
	duckDBWithoutTransactions = protocol{target: engines.DuckDB, noTransactions: true}
	bigQuery                  = protocol{target: engines.BigQuery}
	snowflake                 = protocol{target: engines.Snowflake}
	databricks                = protocol{target: engines.Databricks, noTransactions: true}

	embedded = []protocol{duckDB, duckDBWithoutTransactions}
	// fastProtocols leaves out Spark, where a run takes many seconds.
	fastProtocols = []protocol{duckDB, duckDBWithoutTransactions, bigQuery, snowflake}
)

func (p protocol) String() string {
	if p == duckDBWithoutTransactions {
		return "duckdb without transactions"
	}
	return p.target.Name
}

// runOnProtocols runs test in a new fixture for each of protocols.
func runOnProtocols(t *testing.T, protocols []protocol, test func(*fixture)) {
	t.Parallel()
	for _, p := range protocols {
		t.Run(p.String(), func(t *testing.T) {
			t.Parallel()
			test(newFixture(t, p))
		})
	}
}

// fixture is a pair of tables, and the request and options of the runs on them.
type fixture struct {
	*testing.T
	protocol
	recoverytest.Fixture
	session warehouse.Warehouse // the test's own
	dialect *templates.Dialect
	request Request
	options Options
}

func newFixture(t *testing.T, p protocol) *fixture {
	p.target.RequireEngine(t)
	env := &fixture{T: t, protocol: p, session: requireValue(p.target.Open(t.Context(), warehouse.Options{})), dialect: requireValue(templates.LoadDialect(p.target.Name))}
	schemaName := requireValue(p.target.NewSchema(t.Context()))
	t.Cleanup(func() {
		if p.target == engines.DuckDB { // whose catalog slows as it grows
			env.requireNoError(env.session.RunStatement(context.Background(), warehouse.Statement{SQL: "DROP SCHEMA " + env.dialect.QuoteIdentifier(schemaName.Schema) + " CASCADE"}))
		}
		env.session.Close()
	})
	env.Fixture = recoverytest.Fixture{Engine: p.target, Style: p.target.Style, Good: schemaName.WithName(env.dialect.FoldName("events")), Failed: schemaName.WithName(env.dialect.FoldName("failed"))}
	env.requireNoError(env.CreateBoth(t.Context()))
	env.request = Request{GoodName: env.Good, FailedName: env.Failed, Input: generate.Input{
		Rules: parseRules(recoverytest.Recipe), Schemas: recoverytest.ParseSchemas(recoverytest.UserSchema), PII: &pii.Config{},
		Window: query.Window{Since: start, Until: startPlus(7 * day)}, Lookback: 3 * day,
	}}
	return env
}

func parseRules(text string) []recipe.Rule {
	return requireValue(recipe.Parse("fix.yaml", []byte(text)))
}

// requireValue panics if a setup call returns an error.
func requireValue[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (env *fixture) requireNoError(err error) {
	env.Helper()
	if err != nil {
		env.Fatal(err)
	}
}

func (env *fixture) assertError(err, expected error) {
	env.Helper()
	if !errors.Is(err, expected) {
		env.Fatalf("error = %v, expected %v", err, expected)
	}
}

func (env *fixture) assertRejection(err error, text string) {
	env.Helper()
	if !IsRejection(err) || !strings.Contains(err.Error(), text) {
		env.Fatalf("error = %v, expected a rejection with %q", err, text)
	}
}

func (env *fixture) loadRows(events ...recoverytest.Event) {
	env.Helper()
	env.requireNoError(env.Load(env.Context(), events...))
}

func (env *fixture) resolveName(name string) table.Name {
	return env.Good.WithName(env.dialect.FoldName(name))
}

// runSQL runs SQL in which %s is a table.
func (env *fixture) runSQL(sql string, table table.Name) {
	env.Helper()
	if session, ok := env.session.(warehouse.Refresher); ok {
		env.requireNoError(session.RefreshSession(env.Context()))
	}
	requireValue(env.session.ReadTable(env.Context(), table)) // tells BigQuery's session where it is
	env.requireNoError(env.session.RunStatement(env.Context(), warehouse.Statement{SQL: fmt.Sprintf(sql, env.dialect.QuoteTable(table))}))
}

func (env *fixture) eraseRow(name string) {
	env.runSQL("DELETE FROM %s WHERE event_id = "+env.dialect.QuoteText(name), env.Good)
}

// newRunner makes a run whose calls go through a hook, which may be nil.
func (env *fixture) newRunner(hook hook) *Runner {
	connect := func(ctx context.Context) (warehouse.Warehouse, error) { return env.openHookedSession(ctx, hook) }
	r := &Runner{
		Session: requireValue(connect(env.Context())), Connect: connect, ID: NewRunID(time.Now()), UserName: "ann@laptop", Log: slog.New(slog.DiscardHandler),
		Drain: context.Background(), Lease: testLease, Timeout: time.Hour, RetryDelay: time.Millisecond,
	}
	env.Cleanup(func() { r.Close() })
	return r
}

func (env *fixture) tryApply(hook hook) (*Report, error) {
	return env.newRunner(hook).ApplyRequest(env.Context(), env.request, env.options)
}

func (env *fixture) requireApply() *Report {
	env.Helper()
	report, err := env.tryApply(nil)
	env.requireNoError(err)
	return report
}

func (env *fixture) tryUndo(hook hook, options UndoOptions, ids ...string) (*UndoReport, error) {
	return env.newRunner(hook).UndoRuns(env.Context(), env.Good, ids, options)
}

func (env *fixture) requireUndo(ids ...string) *UndoReport {
	env.Helper()
	undone, err := env.tryUndo(nil, UndoOptions{}, ids...)
	env.requireNoError(err)
	return undone
}

// assertGoodRows asserts exactly these rows in the good table.
func (env *fixture) assertGoodRows(names string) {
	env.Helper()
	expected := strings.Join(slices.Sorted(strings.FieldsSeq(names)), " ")
	if actual := requireValue(env.ListEventIDs(env.Context(), env.Good)); actual != expected {
		env.Fatalf("the good table has %q, expected %q", actual, expected)
	}
}

func (env *fixture) assertCounts(report *Report, inserted, duplicates, held int64) {
	env.Helper()
	if expected := (Counts{inserted + duplicates + held, inserted, duplicates, held}); report.Counts != expected || report.Remaining != 0 {
		env.Fatalf("counted %+v with %d remaining, expected %+v", report.Counts, report.Remaining, expected)
	}
}

func (env *fixture) listRuns() []*ledger.Run {
	session := requireValue(env.target.Open(env.Context(), warehouse.Options{}))
	defer session.Close()
	return requireValue(ledger.Read(env.Context(), session, requireValue(session.ReadTable(env.Context(), env.Good)), func(store *ledger.Ledger) ([]*ledger.Run, error) {
		return store.ListRuns(env.Context())
	}))
}

// assertLedger asserts that the ledger is at rest, with a key for each of these inserted events, counted by the run that owns it.
func (env *fixture) assertLedger(names string) {
	env.Helper()
	var keys []string
	owned := map[any]int64{}
	for _, key := range requireValue(env.target.ReadRows(env.Context(), env.resolveName("snowmend_keys"))) {
		// A pending key that arrived late blocks nothing, and the next run drops it.
		if key["state"] != query.PendingKey && key["state"] != query.ObservedKey {
			keys = append(keys, key["event_id"].(string))
			owned[key["run_id"]]++
		}
	}
	if slices.Sort(keys); !slices.Equal(keys, slices.Sorted(strings.FieldsSeq(names))) {
		env.Errorf("the ledger has the keys %v, expected %s", keys, names)
	}
	for _, run := range env.listRuns() {
		if run.State == ledger.Running || run.State == ledger.Undoing || run.Inserted-run.Deleted != owned[run.ID] {
			env.Errorf("a run with %d keys is recorded as %+v", owned[run.ID], run)
		}
		if run.State == ledger.Done && run.Matched != run.Inserted+run.Duplicates+run.Held {
			env.Errorf("the counts do not add up: %+v", run)
		}
	}
}

// advanceLockClock moves the lock's expiry earlier by wait, if the lock table exists.
func (env *fixture) advanceLockClock(wait time.Duration) {
	env.Helper()
	lock := env.resolveName("snowmend_lock_events")
	if _, err := env.session.ReadTable(env.Context(), lock); errors.Is(err, warehouse.ErrNoTable) {
		return
	}
	if expires, set := requireValue(env.target.ReadRows(env.Context(), lock))[0]["expires_at"].(string); set {
		sooner := requireValue(time.Parse(time.RFC3339Nano, expires)).Add(-wait)
		env.runSQL("UPDATE %s SET expires_at = CAST('"+sooner.Format(time.DateTime)+"' AS "+env.dialect.TypeName(table.Type{Kind: table.Timestamp})+") WHERE TRUE", lock)
	}
}
