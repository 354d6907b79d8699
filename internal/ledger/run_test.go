//go:build cgo

package ledger

import (
	"errors"
	"maps"
	"reflect"
	"testing"
	"time"

	"github.com/snowmend/snowmend/generate/expr"
	"github.com/snowmend/snowmend/generate/query"
	"github.com/snowmend/snowmend/internal/testing/engine"
	"github.com/snowmend/snowmend/internal/testing/engine/engines"
	"github.com/snowmend/snowmend/warehouse"
)

var testTime = time.Date(2026, 3, 1, 0, 0, 0, 1000, time.UTC)

func TestRunRoundTripsAndBeginRunIsIdempotent(t *testing.T) {
	engines.RunOnEach(t, func(t *testing.T, engine *engines.Target) {
		f := newFixture(t, engine)
		lock := f.acquireLock(f.openLedger(), f.buildLockOptions("run"))
		expected := &Run{
			ID: "run", State: Running, Command: "apply", UserName: `o'neil\`, FailedTable: "failed", Recipes: "a.yaml, b.yaml",
			Window: query.Window{Since: testTime, Until: testTime.Add(time.Hour)}, Plan: "plan", RuleHashes: []string{"a", "b"},
			SchemaHash: "schemas", Job: "job", Options: "{}", ResumedRun: "old", Matched: 6, Inserted: 3, Duplicates: 2, Held: 1, Started: testTime,
		}
		f.requireNoError(lock.BeginRun(t.Context(), expected, false))
		f.requireNoError(lock.BeginRun(t.Context(), expected, true))
		if actual := requireValue(lock.ListRuns(t.Context())); !reflect.DeepEqual(actual, []*Run{expected}) {
			t.Errorf("runs = %+v, expected %+v", actual, expected)
		}
		f.requireNoError(lock.DiscardRun(t.Context(), expected))
		if actual := requireValue(lock.ListRuns(t.Context())); len(actual) != 0 {
			t.Errorf("runs = %+v after DiscardRun", actual)
		}
	})
}

func TestLockIsExclusiveUntilReleased(t *testing.T) {
	f := newFixture(t, engines.DuckDB)
	first := f.acquireLock(f.openLedger(), f.buildLockOptions("first"))
	if _, err := f.openLedger().TryLock(t.Context(), f.buildLockOptions("second")); !errors.Is(err, ErrHeld) {
		t.Fatalf("TryLock = %v, expected ErrHeld", err)
	}
	f.requireNoError(first.ReleaseLock(t.Context(), first.session))
	second := f.acquireLock(f.openLedger(), f.buildLockOptions("second"))
	if err := first.BeginRun(t.Context(), &Run{ID: "first", State: Running}, false); !errors.Is(err, warehouse.ErrRowCount) {
		t.Errorf("BeginRun = %v after ReleaseLock, expected ErrRowCount", err)
	}
	if err := first.ReassertOwnership(t.Context(), first.session); !errors.Is(err, ErrLost) {
		t.Errorf("ReassertOwnership = %v, expected ErrLost", err)
	}
	if runs := requireValue(second.ListRuns(t.Context())); len(runs) != 0 {
		t.Errorf("the previous holder wrote %+v", runs)
	}
}

// nonTransactionalSession hides the session's warehouse.Transactor implementation.
type nonTransactionalSession struct{ warehouse.Warehouse }

// createCrashedRun stores a run in state Running with three pending keys. Only "present" has a row, and "delayed" is of an older batch.
func (f *fixture) createCrashedRun() *Lock {
	store := f.openLedger()
	lock := f.acquireLock(store.WithSession(nonTransactionalSession{store.session}), f.buildLockOptions("next"))
	f.requireNoError(lock.BeginRun(f.Context(), &Run{ID: "crashed", State: Running}, false))
	loadTstamp := testTime.Format(time.RFC3339Nano)
	f.requireNoError(f.engine.Load(f.Context(), f.good.Name, []engine.Row{{"event_id": "present", "collector_tstamp": loadTstamp, "load_tstamp": loadTstamp}}))
	var eventKey string
	f.requireNoError(lock.queryTemplate(f.Context(), "selection", tableView{
		Table: f.good.Name, Items: []expr.Item{{Name: "event_key", Value: query.BuildEventKey(lock.good, "")}}, Where: expr.True,
	}, func(row warehouse.Row) error {
		eventKey = row[0].String
		return nil
	}))
	for eventID, batchID := range map[string]string{"present": "crashed/2", "missing": "crashed/2", "delayed": "crashed/1"} {
		row := key{run: "crashed", batch: batchID, eventID: eventID, eventKey: eventKey, state: pending, written: testTime}
		f.requireNoError(lock.runTemplate(f.Context(), "insert_row", tableView{Table: lock.keys, Items: lock.addScopeColumn(buildLiterals(row.listFields()))}))
	}
	f.requireNoError(lock.advanceGeneration(f.Context(), expr.Item{Name: "last_batch", Value: expr.Text("crashed/2")}))
	return lock
}

func (f *fixture) assertKeyStates(lock *Lock, expected map[string]keyState) {
	f.Helper()
	actual := map[string]keyState{}
	for _, row := range requireValue(readRecords[key](f.Context(), lock.Ledger, lock.keys, expr.True)) {
		actual[row.eventID] = row.state
	}
	if !maps.Equal(actual, expected) {
		f.Errorf("key states = %v, expected %v", actual, expected)
	}
}

func TestCloseCrashedRunsReconcilesPendingKeys(t *testing.T) {
	f := newFixture(t, engines.DuckDB)
	lock := f.createCrashedRun()
	requireValue(lock.CloseCrashedRuns(t.Context()))
	if runs := requireValue(lock.ListRuns(t.Context(), Interrupted)); len(runs) != 1 || runs[0].Inserted != 1 {
		t.Errorf("interrupted runs = %+v, expected one with 1 inserted row", runs)
	}
	f.assertKeyStates(lock, map[string]keyState{"present": committed, "missing": absent})
}

func TestUndoKeepsKeysWithoutARowUnlessForgetIsSet(t *testing.T) {
	for forget, expectedKeys := range map[bool]map[string]keyState{false: {"missing": absent}, true: {}} {
		f := newFixture(t, engines.DuckDB)
		lock := f.createCrashedRun()
		runs := requireValue(lock.CloseCrashedRuns(t.Context()))
		if actual := requireValue(lock.CountRemaining(t.Context(), runs)); actual != (RemainingCounts{Keys: 2, Rows: 1}) {
			t.Errorf("CountRemaining = %+v, expected 2 keys and 1 row", actual)
		}
		f.requireNoError(lock.UndoRuns(t.Context(), runs, forget))
		f.assertKeyStates(lock, expectedKeys)
		if rows := requireValue(f.engine.ReadRows(t.Context(), f.good.Name)); len(rows) != 0 {
			t.Errorf("good rows = %v after UndoRuns", rows)
		}
		if undone := requireValue(lock.ListRuns(t.Context(), Undone)); len(undone) != 1 || undone[0].Deleted != 1 {
			t.Errorf("undone runs = %+v, expected one with 1 deleted row", undone)
		}
	}
}

func TestAdvanceWatchIgnoresAStaleCursor(t *testing.T) {
	f := newFixture(t, engines.DuckDB)
	lock := f.acquireLock(f.openLedger(), f.buildLockOptions("run"))
	initial := requireValue(lock.StartWatch(t.Context(), &Watch{ID: "watch", Cursor: testTime}))
	expected := Watch{ID: "watch", Cursor: testTime.Add(time.Hour), MatchingHash: "a", HoldingHash: "b", OverlapRowCount: 2, Checksum: -3}
	f.requireNoError(lock.AdvanceWatch(t.Context(), initial, &expected))
	f.requireNoError(lock.AdvanceWatch(t.Context(), initial, &Watch{ID: "watch", Cursor: testTime.Add(time.Minute)}))
	if actual := requireValue(lock.StartWatch(t.Context(), initial)); *actual != expected {
		t.Errorf("watch = %+v, expected %+v", actual, expected)
	}
}
