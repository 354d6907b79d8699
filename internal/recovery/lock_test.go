//go:build cgo

package recovery

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/snowmend/snowmend/generate/query"
	"github.com/snowmend/snowmend/internal/ledger"
	"github.com/snowmend/snowmend/warehouse"
)

func TestEightRunsRaceWhileALoaderAppends(t *testing.T) {
	runOnProtocols(t, fastProtocols, func(env *fixture) {
		events := series("a", 12, startPlus(time.Hour), day/2)
		env.loadRows(events...)
		env.request.KeepLoadTstamp, env.options.BatchRows = true, 2

		var runGroup sync.WaitGroup
		var inserted atomic.Int64
		ids := make([]string, 8)
		for i := range ids {
			request, r := env.request, env.newRunner(nil)
			request.Window = query.Window{Since: startPlus(time.Duration(i) * day / 2), Until: startPlus(time.Duration(i+5) * day / 2)}
			r.LockTimeout, r.RetryDelay, ids[i] = 5*time.Minute, 20*time.Millisecond, r.ID
			runGroup.Go(func() {
				report, err := r.ApplyRequest(env.Context(), request, env.options)
				if err != nil {
					env.Error(err)
					return
				}
				for _, run := range append(report.Resumed, report) {
					inserted.Add(run.Inserted)
				}
			})
		}
		var loaded, recovered string
		for i, event := range events {
			// Only its event_id tells this row from a recovered one.
			name := fmt.Sprint("loader", i)
			env.loadRows(valid(name, event.Loaded))
			loaded, recovered = loaded+name+" ", recovered+event.Name+" "
		}
		runGroup.Wait()
		env.assertGoodRows(loaded + recovered)
		if env.assertLedger(recovered); inserted.Load() != 12 || len(env.listRuns()) != 8 {
			env.Errorf("%d runs reported %d events", len(env.listRuns()), inserted.Load())
		}
		env.requireUndo(ids...)
		env.assertGoodRows(loaded)
	})
}

func TestErrHeldNamesTheLockHolder(t *testing.T) {
	runOnProtocols(t, fastProtocols, func(env *fixture) {
		env.loadRows(repairable("a", startPlus(time.Hour)))
		var second error
		report, err := env.tryApply(runBefore("insert events", 1, func(*call) error {
			_, second = env.tryApply(func(c *call) error {
				if c.writes {
					env.Errorf("the second run executed: %s", c.sql)
				}
				return c.sendToWarehouse()
			})
			return nil
		}))
		env.requireNoError(err)
		if env.assertError(second, ledger.ErrHeld); !strings.Contains(second.Error(), report.Run+" by ann@laptop") {
			env.Error(second)
		}
		env.assertGoodRows("a")
	})
}

func TestARunThatHasLostItsLockCannotWrite(t *testing.T) {
	runOnProtocols(t, fastProtocols, func(env *fixture) {
		env.loadRows(repairable("a", startPlus(time.Hour)))
		// The rival's window is empty, so that nothing but the fence stands in the way.
		takeOver := func(*call) error {
			env.advanceLockClock(day)
			_, err := env.tryTick(nil, start)
			return err
		}
		report, err := env.tryApply(runBefore("insert events", 1, takeOver))
		if env.assertError(err, ledger.ErrLost); report.Inserted != 0 || report.Status != ledger.Interrupted {
			env.Errorf("reported %+v", report)
		}
		env.assertGoodRows("")
		env.assertLedger("")

		id := env.requireApply().Run
		_, err = env.tryUndo(runBefore("delete events", 1, func(*call) error {
			env.advanceLockClock(day)
			env.requireApply()
			return nil
		}), UndoOptions{}, id)
		env.assertError(err, ledger.ErrLost)
		env.assertGoodRows("a")
		env.requireUndo(id)
		env.assertGoodRows("")
		env.assertLedger("")
	})
}

func TestNonTransactionalWriteRequiresALeaseLongerThanTheTimeout(t *testing.T) {
	runOnProtocols(t, []protocol{duckDBWithoutTransactions}, func(env *fixture) {
		env.loadRows(repairable("a", startPlus(time.Hour)))
		stall := func(expected string) func(*call) error {
			return func(c *call) error {
				env.advanceLockClock(2 * testLease)
				env.requireNoError(c.sendToWarehouse())
				env.assertGoodRows(expected)
				env.advanceLockClock(-2 * testLease)
				return warehouse.ErrTransient
			}
		}
		report, err := env.tryApply(runBefore("insert events", 1, stall("")))
		env.requireNoError(err)
		_, err = env.tryUndo(runBefore("delete events", 1, stall("a")), UndoOptions{}, report.Run)
		env.requireNoError(err)
		env.assertGoodRows("")
	})
}

func TestALiveRunRenewsItsLease(t *testing.T) {
	runOnProtocols(t, []protocol{duckDB}, func(env *fixture) {
		env.loadRows(repairable("a", startPlus(time.Hour)))
		renewed := make(chan error)
		r := env.newRunner(runBefore("create work", 1, func(*call) error {
			env.advanceLockClock(day)
			return <-renewed
		}))
		r.Lease = 40 * time.Millisecond
		var connections int
		r.Connect = func(ctx context.Context) (warehouse.Warehouse, error) {
			connections++
			return env.openHookedSession(ctx, func(c *call) error {
				if connections == 1 {
					return warehouse.ErrTransient
				}
				startTime, err := time.Now(), c.sendToWarehouse()
				if expires := requireValue(env.target.ReadRows(env.Context(), env.resolveName("snowmend_lock_events")))[0]["expires_at"]; requireValue(time.Parse(time.RFC3339Nano, expires.(string))).Before(startTime) {
					return err
				}
				select {
				case renewed <- err:
				default:
				}
				return err
			})
		}
		_, err := r.ApplyRequest(env.Context(), env.request, env.options)
		env.requireNoError(err)
		env.assertGoodRows("a")
	})
}

// Spark is too slow for one fixture per fault, so one fixture receives them in sequence.
func TestFaultsOnDatabricks(t *testing.T) {
	runOnProtocols(t, []protocol{databricks}, func(env *fixture) {
		env.loadRows(valid("ok", startPlus(time.Hour)), repairable("a", startPlus(time.Hour)), repairable("b", startPlus(day)))
		env.options.BatchRows, env.request.KeepLoadTstamp = 1, true

		// The first batch's reply is lost, and the second is still on its way when the process dies.
		var batches int
		var late func()
		_, err := env.tryApply(withCrash(func(c *call) (err error) {
			if !c.changesGood() {
				return c.sendToWarehouse()
			}
			batches++
			late, err = env.injectFault(c, map[int]fault{1: lost, 2: orphaned}[batches])
			return err
		}))
		env.assertError(err, errCrashed)
		env.advanceLockClock(2 * testLease)
		_, err = env.tryApply(nil)
		env.assertError(err, ledger.ErrHeld)

		env.advanceLockClock(day)
		report, err := env.tryTick(runBefore("drop work", 1, func(*call) error { late(); return nil }), startPlus(2*day))
		env.requireNoError(err)
		env.assertCounts(report, 1, 1, 0)
		env.assertGoodRows("a b ok")

		env.eraseRow("a")
		_, err = env.tryUndo(runBefore("delete events", 1, loseReply), UndoOptions{}, env.listRuns()[0].ID, report.Run)
		env.requireNoError(err)
		env.assertGoodRows("ok")
		env.assertLedger("a")
	})
}
