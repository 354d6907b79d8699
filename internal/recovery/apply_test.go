//go:build cgo

package recovery

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/snowmend/snowmend/generate/query"
	"github.com/snowmend/snowmend/internal/ledger"
	"github.com/snowmend/snowmend/internal/recovery/recoverytest"
	"github.com/snowmend/snowmend/internal/simulate"
	"github.com/snowmend/snowmend/schema/table"
	"github.com/snowmend/snowmend/warehouse"
)

// createUnfinishedRun crashes a run after the first of two batches, a0 and a1.
func createUnfinishedRun(env *fixture) *ledger.Run {
	env.loadRows(series("a", 2, startPlus(time.Hour), day)...)
	env.options.BatchRows = 1
	initialEvents := requireValue(env.ListEventIDs(env.Context(), env.Good))
	_, err := env.tryApply(withCrash(runBefore("insert keys", 2, crashBefore)))
	env.assertError(err, errCrashed)
	env.assertGoodRows("a0 " + initialEvents)
	env.advanceLockClock(day)
	return env.listRuns()[0]
}

func TestARerunFirstFinishesTheLastWindow(t *testing.T) {
	runOnProtocols(t, fastProtocols, func(env *fixture) {
		crashed := createUnfinishedRun(env)
		env.loadRows(repairable("b", startPlus(8*day)))
		env.request.Window = query.Window{Since: startPlus(7 * day), Until: startPlus(9 * day)}
		if preview := requireValue(env.newRunner(nil).DryRun(env.Context(), env.request, env.options)); !strings.Contains(fmt.Sprint(preview.Warnings), crashed.ID) {
			env.Errorf("a dry run warned of %q", preview.Warnings)
		}
		report := env.requireApply()
		env.assertGoodRows("a0 a1 b")
		env.assertLedger("a0 a1 b")
		env.assertCounts(report, 1, 0, 0)
		env.assertCounts(report.Resumed[0], 1, 1, 0)
		if crashed := env.listRuns()[0]; crashed.State != ledger.Interrupted || crashed.FinishedBy != report.Resumed[0].Run {
			env.Errorf("the crashed run is recorded as %+v", crashed)
		}
		if again := env.requireApply(); len(again.Resumed) > 0 {
			env.Error("the window was finished twice")
		}
	})
}

func TestAWindowIsNotFinished(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		change   func(*fixture, *ledger.Run) hook
		expected string
	}{
		"by other rules": {func(env *fixture, _ *ledger.Run) hook { env.request.Rules = parseRules(mapSevenRecipe); return nil }, "a0"},
		"under --expect": {func(env *fixture, _ *ledger.Run) hook {
			env.options.Expect = requireValue(env.request.BuildPlan(env.Context(), env.session)).Hash
			return nil
		}, "a0"},
		"once undone": {func(env *fixture, crashed *ledger.Run) hook { env.requireUndo(crashed.ID); return nil }, ""},
		"if undone while waiting for the lock": {func(env *fixture, crashed *ledger.Run) hook {
			return runBefore("update lock", 1, func(*call) error { env.requireUndo(crashed.ID); return nil })
		}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			env := newFixture(t, duckDB)
			crashed := createUnfinishedRun(env)
			env.request.Window = query.Window{Since: startPlus(7 * day), Until: startPlus(9 * day)}
			_, err := env.tryApply(c.change(env, crashed))
			env.requireNoError(err)
			env.assertGoodRows(c.expected)
		})
	}
}

func TestRejectionAfterAResumedRunReportsThatRun(t *testing.T) {
	runOnProtocols(t, []protocol{duckDB}, func(env *fixture) {
		createUnfinishedRun(env)
		env.loadRows(series("b", 2, startPlus(8*day), time.Second)...)
		env.request.Window, env.options.MaxRows = query.Window{Since: startPlus(7 * day), Until: startPlus(9 * day)}, 1
		report, err := env.tryApply(nil)
		if env.assertError(err, ErrPartial); IsRejection(err) {
			env.Error("the error says that nothing was written")
		}
		env.assertCounts(report, 1, 1, 0)
		env.assertGoodRows("a0 a1")
	})
}

func TestDrainingFinishesTheBatchAndCancellingDropsIt(t *testing.T) {
	runOnProtocols(t, fastProtocols, func(env *fixture) {
		env.loadRows(series("a", 3, startPlus(time.Hour), day)...)
		env.options.BatchRows = 1
		for _, c := range []struct {
			cancels  bool
			inserted int64
			expected string
		}{{true, 0, ""}, {false, 1, "a0"}} {
			signalled, signal := context.WithCancel(env.Context())
			r, ctx := env.newRunner(runBefore("insert events", 1, func(*call) error { signal(); return nil })), env.Context()
			if r.Drain = signalled; c.cancels {
				ctx = signalled
			}
			report, err := r.ApplyRequest(ctx, env.request, env.options)
			env.assertError(err, context.Canceled)
			if report.Status != ledger.Interrupted || report.Inserted != c.inserted || report.Remaining != 3-c.inserted {
				env.Errorf("reported %+v", report)
			}
			env.assertGoodRows(c.expected)
		}
		env.assertCounts(env.requireApply(), 2, 1, 0) // at once, so the lock was released
		env.assertLedger("a0 a1 a2")
	})
}

func TestOnlyConsecutiveErrorsEndARun(t *testing.T) {
	runOnProtocols(t, []protocol{duckDB}, func(env *fixture) {
		env.loadRows(series("a", maxAttempts+1, startPlus(time.Hour), time.Hour)...)
		env.options.BatchRows = 1
		failing := func(fails func(n int) bool) hook {
			var n int
			return func(c *call) error {
				if c.changesGood() {
					if n++; fails(n) {
						return warehouse.ErrTransient
					}
				}
				return c.sendToWarehouse()
			}
		}
		report, err := env.tryApply(failing(func(int) bool { return true }))
		if env.assertError(err, warehouse.ErrTransient); report.Status != ledger.Failed || report.Remaining != maxAttempts+1 {
			env.Errorf("reported %+v", report)
		}
		report, err = env.tryApply(failing(func(n int) bool { return n%2 == 0 }))
		env.requireNoError(err)
		env.assertCounts(report, maxAttempts+1, 0, 0)
	})
}

func TestAnEventThatTheLoaderDeliversMidRunIsADuplicate(t *testing.T) {
	runOnProtocols(t, fastProtocols, func(env *fixture) {
		env.loadRows(series("a", 2, startPlus(time.Hour), time.Second)...)
		report, err := env.tryApply(runBefore("insert events", 1, func(*call) error {
			return env.Load(env.Context(), valid("a1", time.Now().Truncate(time.Millisecond)))
		}))
		env.requireNoError(err)
		env.assertCounts(report, 1, 1, 0)
		env.assertGoodRows("a0 a1")
		env.requireUndo(report.Run)
		env.assertGoodRows("a1")
	})
}

func TestAColumnAddedMidRunIsNotDropped(t *testing.T) {
	runOnProtocols(t, fastProtocols, func(env *fixture) {
		env.loadRows(repairable("a", startPlus(time.Hour)))
		report, err := env.tryApply(runBefore("create work", 1, func(*call) error {
			for _, tableName := range []table.Name{env.Good, env.Failed} {
				if patcher, ok := env.session.(warehouse.Patcher); ok {
					env.requireNoError(patcher.PatchSchema(env.Context(), tableName, []table.Addition{{Field: table.Field{Name: "user_id", Type: table.Type{Kind: table.String}}}}))
				} else {
					env.runSQL("ALTER TABLE %s ADD COLUMN user_id VARCHAR", tableName)
				}
			}
			env.runSQL("UPDATE %s SET user_id = 'ann' WHERE TRUE", env.Failed)
			return nil
		}))
		env.requireNoError(err)
		env.assertCounts(report, 1, 0, 0)
		if row := requireValue(env.target.ReadRows(env.Context(), env.Good))[0]; row["user_id"] != "ann" {
			env.Errorf("stored %v", row)
		}
	})
}

func TestAFieldAddedBetweenBatchesCorruptsNoRow(t *testing.T) {
	runOnProtocols(t, embedded, func(env *fixture) {
		env.loadRows(series("a", 2, startPlus(time.Hour), day)...)
		env.options.BatchRows = 1
		report, err := env.tryApply(runBefore("insert events", 2, func(*call) error {
			env.runSQL("ALTER TABLE %s ADD COLUMN "+recoverytest.UserColumn+".element.age BIGINT", env.Good)
			return warehouse.ErrTableChanged // as Delta would say
		}))
		env.requireNoError(err)
		env.assertCounts(report, 2, 0, 0)
		env.assertLedger("a0 a1")
		for _, row := range requireValue(env.target.ReadRows(env.Context(), env.Good)) {
			if user := row[recoverytest.UserColumn].([]any)[0].(map[string]any); fmt.Sprint(user["id"], user["email"], user["age"]) != "7ann@example.com<nil>" {
				env.Errorf("stored %s", simulate.EncodeJSON(user))
			}
		}
	})
}

func TestMoreBatchesDoNotMeanMoreScans(t *testing.T) {
	runOnProtocols(t, fastProtocols, func(env *fixture) {
		env.loadRows(series("a", 4, startPlus(time.Hour), day)...)
		env.loadRows(valid("old", startPlus(time.Hour)))
		env.options.BatchRows = 1
		var batches, wholeWindow, wholeLookback, timestampScanCount int
		_, err := env.tryApply(func(c *call) error {
			if c.hasWrite("insert events") {
				batches++
			}
			if strings.HasPrefix(c.sql, "SELECT MIN(") && !strings.Contains(c.sql, table.FailureColumn) {
				timestampScanCount++
				return c.sendToWarehouse()
			}
			// A batch names its own slice of the failed table, and only the good table's last minutes.
			if strings.Contains(c.sql, env.dialect.QuoteTable(env.Failed)) && !c.hasWrite("insert events") {
				wholeWindow++
			}
			if strings.Contains(c.sql, startPlus(-env.request.Lookback).Format(time.DateOnly)) {
				wholeLookback++
			}
			return c.sendToWarehouse()
		})
		if env.requireNoError(err); batches != 4 || wholeWindow != 1 || wholeLookback != 1 || timestampScanCount != 1 {
			env.Errorf("%d batches read the window %d times, its timestamps %d times and the lookback %d times", batches, wholeWindow, timestampScanCount, wholeLookback)
		}
		env.assertGoodRows("a0 a1 a2 a3 old")
	})
}

func TestRejectedRunWritesNothing(t *testing.T) {
	runOnProtocols(t, fastProtocols, func(env *fixture) {
		env.loadRows(series("a", 2, startPlus(time.Hour), time.Second)...)
		declined := errors.New("declined")
		env.options.Confirm = func(*Report) error { return declined }
		_, err := env.tryApply(func(c *call) error {
			if c.writes {
				env.Errorf("wrote before asking: %s", c.sql)
			}
			return c.sendToWarehouse()
		})
		env.assertError(err, declined)

		env.options = Options{Limits: Limits{MaxRows: 2}}
		env.requireApply()
		env.loadRows(series("b", 3, startPlus(time.Hour), time.Second)...)
		_, err = env.tryApply(nil)
		env.assertRejection(err, "3 events, more than --max-rows 2")
		if env.assertGoodRows("a0 a1"); len(env.listRuns()) != 1 {
			env.Error("the refused run is on record")
		}
	})
}

func TestEventsThatSomethingElseRecoveredAreWarnedOf(t *testing.T) {
	runOnProtocols(t, []protocol{duckDB}, func(env *fixture) {
		env.loadRows(append(series("a", 20, startPlus(time.Hour), time.Second), valid("a0", startPlus(time.Hour)))...)
		if report := env.requireApply(); report.Foreign != 1 || len(report.Warnings) > 0 {
			env.Errorf("at 5%%: %+v", report)
		}
		env.loadRows(repairable("b", startPlus(time.Hour)), valid("b", startPlus(time.Hour)))
		if report := env.requireApply(); report.Foreign != 2 || len(report.Warnings) != 1 {
			env.Errorf("over 5%%: %+v", report)
		}
	})
}
