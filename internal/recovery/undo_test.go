//go:build cgo

package recovery

import (
	"testing"
	"time"

	"github.com/snowmend/snowmend/internal/ledger"
	"github.com/snowmend/snowmend/internal/recovery/recoverytest"
)

func TestAnErasedEventStaysErased(t *testing.T) {
	runOnProtocols(t, fastProtocols, func(env *fixture) {
		env.loadRows(repairable("a", startPlus(time.Hour)), repairable("erased", startPlus(time.Hour)))
		first := env.requireApply().Run
		env.eraseRow("erased")
		if report := env.requireApply(); report.Erased != 1 || report.Duplicates != 2 {
			env.Errorf("reported %+v", report)
		}
		if undone := env.requireUndo(first); undone.Deleted != 1 || undone.Missing != 1 {
			env.Errorf("undid %+v", undone)
		}
		env.assertCounts(env.requireApply(), 1, 1, 0)
		env.assertGoodRows("a")

		_, err := env.tryUndo(nil, UndoOptions{Forget: true}, first)
		env.requireNoError(err)
		env.assertGoodRows("a")
		env.assertCounts(env.requireApply(), 1, 1, 0)
		env.assertGoodRows("a erased")
	})
}

func TestAnEventErasedAfterACrashStaysErased(t *testing.T) {
	runOnProtocols(t, embedded, func(env *fixture) {
		env.loadRows(series("a", 3, startPlus(time.Hour), time.Second)...)
		_, err := env.tryApply(withCrash(runBefore("insert events", 1, crashAfter)))
		env.assertError(err, errCrashed)
		env.eraseRow("a0")
		env.advanceLockClock(day)
		env.assertCounts(env.requireApply(), 0, 3, 0)

		id := env.listRuns()[0].ID
		_, err = env.tryUndo(withCrash(runBefore("delete events", 1, crashBefore)), UndoOptions{}, id)
		env.assertError(err, errCrashed)
		env.eraseRow("a1")
		env.advanceLockClock(day)
		env.requireUndo(id)
		env.requireApply()
		env.assertGoodRows("a2")
	})
}

func TestUndoThatCrashedAfterDeletingReportsItsRows(t *testing.T) {
	runOnProtocols(t, []protocol{duckDBWithoutTransactions, bigQuery}, func(env *fixture) {
		env.loadRows(repairable("a", startPlus(time.Hour)))
		id := env.requireApply().Run
		_, err := env.tryUndo(withCrash(runBefore("delete events", 1, crashAfter)), UndoOptions{}, id)
		env.assertError(err, errCrashed)
		env.advanceLockClock(day)
		if undone := env.requireUndo(id); undone.Deleted != 1 || undone.Missing != 0 {
			env.Errorf("undid %+v", undone)
		}
		env.assertCounts(env.requireApply(), 1, 0, 0)
	})
}

func TestUndoDeletesOnlyItsOwnRowsInOneStatement(t *testing.T) {
	runOnProtocols(t, fastProtocols, func(env *fixture) {
		var ids []string
		for _, name := range []string{"kept", "stays", "now"} {
			env.loadRows(repairable(name, startPlus(time.Hour)))
			env.request.KeepLoadTstamp = name != "now"
			ids = append(ids, env.requireApply().Run)
		}
		// The loader's own copy of a recovered event, and its row of the very same moment.
		env.loadRows(valid("kept", startPlus(2*time.Hour)), valid("loader", startPlus(time.Hour)))

		preview, err := env.tryUndo(nil, UndoOptions{DryRun: true}, ids[0], ids[2])
		env.requireNoError(err)
		env.assertGoodRows("kept kept loader now stays")
		var deletes int
		undone, err := env.tryUndo(func(c *call) error {
			if c.changesGood() {
				deletes++
			}
			return c.sendToWarehouse()
		}, UndoOptions{}, ids[0], ids[2])
		if env.requireNoError(err); deletes != 1 || preview.Deleted != 2 || undone.Deleted != 2 || undone.Status != ledger.Undone {
			env.Errorf("%d statements undid %+v, after a preview of %+v", deletes, undone, preview)
		}
		env.assertGoodRows("kept loader stays")
		env.assertLedger("stays")
	})
}

func TestRunOnAnotherGoodTableBlocksNothing(t *testing.T) {
	runOnProtocols(t, fastProtocols, func(env *fixture) {
		env.loadRows(repairable("a", startPlus(time.Hour)))
		stagingRequest := env.request
		stagingRequest.GoodName = env.resolveName("staging")
		env.requireNoError(env.CreateTable(env.Context(), stagingRequest.GoodName, recoverytest.UserURI))
		// It crashes with its lock held.
		stagingRunner := env.newRunner(withCrash(runBefore("drop work", 1, crashBefore)))
		_, err := stagingRunner.ApplyRequest(env.Context(), stagingRequest, env.options)
		env.assertError(err, errCrashed)

		env.requireUndo(env.requireApply().Run)
		env.assertCounts(env.requireApply(), 1, 0, 0)
		_, err = env.tryUndo(nil, UndoOptions{}, stagingRunner.ID)
		env.assertError(err, ErrNoRun)
		if env.assertGoodRows("a"); requireValue(env.ListEventIDs(env.Context(), stagingRequest.GoodName)) != "a" {
			env.Error("the staging table's row was deleted")
		}
	})
}

func TestUndoRejectsIndistinguishableRows(t *testing.T) {
	runOnProtocols(t, append([]protocol{databricks}, fastProtocols...), func(env *fixture) {
		env.loadRows(repairable("a", startPlus(time.Hour)), repairable("b", startPlus(time.Hour)))
		env.request.KeepLoadTstamp = true
		runID := env.requireApply().Run
		env.loadRows(valid("a", startPlus(time.Hour)))
		for _, options := range []UndoOptions{{DryRun: true}, {}} {
			_, err := env.tryUndo(nil, options, runID)
			env.assertRejection(err, `for 1 of these events, such as event_id "a"`)
		}
		env.assertGoodRows("a a b")
		env.assertLedger("a b")
	})
}

func TestUndoRejectsARowThatArrivesBeforeItsDelete(t *testing.T) {
	runOnProtocols(t, []protocol{duckDB, snowflake}, func(env *fixture) {
		env.loadRows(repairable("a", startPlus(time.Hour)))
		env.request.KeepLoadTstamp = true
		runID := env.requireApply().Run
		_, err := env.tryUndo(runBefore("delete events", 1, func(*call) error { return env.Load(env.Context(), valid("a", startPlus(time.Hour))) }), UndoOptions{}, runID)
		env.assertRejection(err, "cannot tell which row")
		env.assertGoodRows("a a")
	})
}

func TestDroppingTheLockTableAfterACrashLosesNoKey(t *testing.T) {
	runOnProtocols(t, embedded, func(env *fixture) {
		env.loadRows(series("a", 2, startPlus(time.Hour), day)...)
		env.options.BatchRows = 1
		_, err := env.tryApply(withCrash(runBefore("insert events", 2, crashAfter)))
		env.assertError(err, errCrashed)
		env.runSQL("DROP TABLE %s", env.resolveName("snowmend_lock_events"))
		env.requireUndo(env.listRuns()[0].ID)
		env.assertGoodRows("")
		env.assertLedger("")
	})
}

func TestUndoKeepsAReplayOfAnErasedRow(t *testing.T) {
	runOnProtocols(t, append([]protocol{databricks}, fastProtocols...), func(env *fixture) {
		env.runSQL("DROP TABLE %s", env.Good)
		env.runSQL("DROP TABLE %s", env.Failed)
		env.HasETLTstamp, env.request.KeepLoadTstamp = true, true
		env.requireNoError(env.CreateBoth(env.Context()))
		loaded := startPlus(time.Hour)
		env.loadRows(repairable("own", loaded), repairable("replayed", loaded), repairable("both", loaded), repairable("old_own", loaded), repairable("old_replayed", loaded))
		runID := env.requireApply().Run
		env.runSQL("UPDATE %s SET etl_micros = NULL, collector_tstamp = NULL WHERE event_id IN ('old_own', 'old_replayed')", env.resolveName("snowmend_keys")) // as in format 1

		env.runSQL("DELETE FROM %s WHERE event_id IN ('replayed', 'old_replayed')", env.Good)
		replay := func(name string, delay time.Duration) recoverytest.Event {
			event := valid(name, loaded)
			event.EnrichDelay = delay
			return event
		}
		env.loadRows(replay("replayed", time.Millisecond), replay("both", time.Millisecond), replay("old_replayed", day))
		if undone := env.requireUndo(runID); undone.Deleted != 3 || undone.Missing != 2 {
			env.Errorf("undid %+v", undone)
		}
		env.assertGoodRows("both old_replayed replayed")
	})
}
