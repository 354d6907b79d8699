//go:build cgo

package ledger

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/snowmend/snowmend/internal/testing/engine"
	"github.com/snowmend/snowmend/internal/testing/engine/engines"
)

// createFormat1Ledger creates the columns of format 1, with one run and one watch. lockHolder may be empty.
func (f *fixture) createFormat1Ledger(lockHolder string) {
	scope, one := f.good.Name.Name, json.Number("1")
	f.createTable("snowmend_keys", "good_table run_id batch_id event_id event_key load_tstamp:time state")
	f.createTable("snowmend_runs", `good_table run_id format_version:int state command_name run_by failed_table recipe_files window_since:time
		window_until:time plan_hash rule_hashes schema_hash job_hash matched_rows:int inserted_rows:int duplicate_rows:int held_rows:int
		deleted_rows:int started_at:time ended_at:time undone_at:time finished_by`,
		engine.Row{"good_table": scope, "run_id": "old", "format_version": one, "state": Done, "inserted_rows": one})
	f.createTable("snowmend_watches", `good_table watch_id start_at:time cursor_at:time oldest_held_at:time swept_at:time matching_hash holding_hash
		counted_rows:int counted_since:time`, engine.Row{"good_table": scope, "watch_id": "watch", "cursor_at": "2026-03-01T00:00:00Z"})
	f.createTable("snowmend_lock_events", "format_version:int run_id run_by process_id generation:int expires_at:time last_batch",
		engine.Row{"format_version": one, "run_id": lockHolder, "process_id": getProcessID(), "generation": one, "expires_at": "2999-01-01T00:00:00Z"})
}

// assertFormat1Rows also asserts the lock row's format_version.
func (f *fixture) assertFormat1Rows(expectedFormat int64) {
	f.Helper()
	store := f.openLedger()
	if exists := requireValue(store.CheckExists(f.Context())); !exists || store.format != expectedFormat {
		f.Fatalf("exists = %t in format %d, expected format %d", exists, store.format, expectedFormat)
	}
	if runs := requireValue(store.ListRuns(f.Context(), Done)); len(runs) != 1 || runs[0].ID != "old" || runs[0].Inserted != 1 || runs[0].Options != "" {
		f.Errorf("runs = %+v", runs)
	}
	if watch := requireValue(store.FindWatch(f.Context(), "watch")); !watch.Cursor.Equal(time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC)) {
		f.Errorf("watch = %+v", watch)
	}
}

// assertMigrates takes the lock, and asserts that the old rows and the columns of format 2 can be read.
func (f *fixture) assertMigrates(store *Ledger) {
	f.Helper()
	lock := f.acquireLock(store, f.buildLockOptions("new"))
	f.requireNoError(lock.BeginRun(f.Context(), &Run{ID: "new", State: Running, Options: `{"a":"'"}`, ResumedRun: "old"}, false))
	f.assertFormat1Rows(Format)
	if run := requireValue(lock.ListRuns(f.Context(), Running))[0]; run.Options != `{"a":"'"}` || run.ResumedRun != "old" {
		f.Errorf("run = %+v", run)
	}
}

func TestTakingTheLockMigratesFormat1(t *testing.T) {
	engines.RunOnEach(t, func(t *testing.T, engine *engines.Target) {
		f := newFixture(t, engine)
		f.createFormat1Ledger("")
		f.assertFormat1Rows(1)
		f.assertMigrates(f.openLedger())
	})
}

func TestMigrationSurvivesACrashAtEveryStatement(t *testing.T) {
	for crashIndex := 0; ; crashIndex++ {
		f, statementCount := newFixture(t, engines.DuckDB), 0
		f.createFormat1Ledger("")
		store := f.openInterceptedLedger(func(string) error {
			if statementCount++; statementCount > crashIndex {
				return errInjected
			}
			return nil
		})
		lock, err := store.TryLock(t.Context(), f.buildLockOptions("crashed"))
		if err == nil {
			lock.stopRenewing()
			f.assertFormat1Rows(Format)
			return
		}
		if !errors.Is(err, errInjected) {
			t.Fatal(err)
		}
		f.assertFormat1Rows(1)
		f.assertMigrates(f.openLedger())
	}
}

func TestMigrationToleratesAConcurrentMigration(t *testing.T) {
	f := newFixture(t, engines.DuckDB)
	f.createFormat1Ledger("")
	f.assertMigrates(f.openInterceptedLedger(func(sql string) error {
		if strings.HasPrefix(sql, "ALTER") {
			return f.openLedger().migrateSharedTables(t.Context())
		}
		return nil
	}))
}

func TestMigrationWaitsForAFormat1LockHolder(t *testing.T) {
	f := newFixture(t, engines.DuckDB)
	f.createFormat1Ledger("active")
	store := f.openInterceptedLedger(func(sql string) error { return fmt.Errorf("unexpected write: %s", sql) })
	if _, err := store.TryLock(t.Context(), f.buildLockOptions("new")); !errors.Is(err, ErrHeld) {
		t.Fatalf("TryLock = %v, expected ErrHeld", err)
	}
	f.assertFormat1Rows(1)
}

func TestDroppingTheLockTableHidesNoRun(t *testing.T) {
	engines.RunOnEach(t, func(t *testing.T, engine *engines.Target) {
		f := newFixture(t, engine)
		f.createFormat1Ledger("")
		store := f.openLedger()
		f.requireNoError(store.runTemplate(t.Context(), "drop_table", store.lock))
		f.assertFormat1Rows(0)

		sibling := *store.good
		sibling.Name = f.resolveName("other")
		if requireValue(requireValue(New(store.session, &sibling)).CheckExists(t.Context())) {
			t.Error("a table with no run has a ledger")
		}
		f.assertMigrates(store)
	})
}

func TestScopeFollowsTheCaseSensitivityOfTableNames(t *testing.T) {
	engines.RunOnEach(t, func(t *testing.T, engine *engines.Target) {
		f := newFixture(t, engine)
		f.createFormat1Ledger("")
		store := f.openLedger()
		variant := *store.good
		variant.Name.Name = "Events"
		actual := len(requireValue(requireValue(New(store.session, &variant)).ListRuns(t.Context())))
		if expected := map[string]int{"duckdb": 1, "databricks": 1, "trino": 1, "athena": 1}[engine.Name]; actual != expected {
			t.Errorf("%s has %d runs, expected %d", variant.Name, actual, expected)
		}
	})
}
