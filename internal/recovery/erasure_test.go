//go:build cgo

package recovery

import (
	"errors"
	"testing"
	"time"
)

func TestErasedDuplicateStaysErased(t *testing.T) {
	runOnProtocols(t, append([]protocol{databricks}, fastProtocols...), func(env *fixture) {
		env.loadRows(valid("erased", startPlus(time.Hour)), repairable("erased", startPlus(time.Hour)), repairable("erased", startPlus(2*time.Hour)), repairable("a", startPlus(time.Hour)))
		first := env.requireApply()
		env.assertCounts(first, 1, 2, 0)
		if undone := env.requireUndo(first.Run); undone.Deleted != 1 || undone.Missing != 0 {
			env.Errorf("undone = %+v", undone)
		}
		env.assertGoodRows("erased")
		env.eraseRow("erased")
		if report := env.requireApply(); report.Erased != 2 || report.Foreign != 0 {
			env.Errorf("report = %+v", report)
		}
		env.assertGoodRows("a")

		requireValue(env.tryUndo(nil, UndoOptions{Forget: true}, first.Run))
		env.requireApply()
		env.assertGoodRows("a erased")
	})
}

func TestDuplicateIsRecordedWithoutConfirmation(t *testing.T) {
	runOnProtocols(t, []protocol{duckDB}, func(env *fixture) {
		env.loadRows(valid("erased", startPlus(time.Hour)), repairable("erased", startPlus(time.Hour)))
		env.options.Confirm = func(*Report) error { return errors.New("unexpected question") }
		// A row that arrives after the count must not be inserted unconfirmed.
		_, err := env.tryApply(runBefore("create work", 1, func(*call) error { return env.Load(env.Context(), repairable("late", startPlus(day))) }))
		env.assertRejection(err, "not confirmed")
		env.runSQL("DELETE FROM %s WHERE event_id = 'late'", env.Failed)

		env.assertCounts(env.requireApply(), 0, 1, 0)
		env.eraseRow("erased")
		env.assertCounts(env.requireApply(), 0, 1, 0)
		env.assertGoodRows("")
	})
}

func TestUndoKeepsTheKeyOfAnEventThatTheLoaderDeliveredToo(t *testing.T) {
	runOnProtocols(t, fastProtocols, func(env *fixture) {
		env.loadRows(repairable("a", startPlus(time.Hour)))
		runID := env.requireApply().Run
		env.loadRows(valid("a", time.Now().Add(time.Second).Truncate(time.Millisecond)))
		env.assertCounts(env.requireApply(), 0, 1, 0)
		env.requireUndo(runID)
		env.assertGoodRows("a")
		env.eraseRow("a")
		env.requireApply()
		env.assertGoodRows("")
	})
}

func TestRebuildingTheGoodTableInAnotherCaseKeepsItsLedger(t *testing.T) {
	runOnProtocols(t, embedded, func(env *fixture) {
		env.loadRows(repairable("a", startPlus(time.Hour)), repairable("erased", startPlus(time.Hour)))
		runID := env.requireApply().Run
		env.eraseRow("erased")
		env.runSQL("ALTER TABLE %s RENAME TO backup", env.Good)
		env.runSQL("CREATE TABLE "+env.dialect.QuoteTable(env.resolveName("EVENTS"))+" AS FROM %s", env.resolveName("backup"))
		env.assertCounts(env.requireApply(), 0, 2, 0)
		env.assertGoodRows("a")
		env.requireUndo(runID)
		env.assertGoodRows("")
	})
}
