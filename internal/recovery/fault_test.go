//go:build cgo

package recovery

import (
	"errors"
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/snowmend/snowmend/internal/ledger"
	"github.com/snowmend/snowmend/internal/testing/engine/engines"
	"github.com/snowmend/snowmend/warehouse"
)

var everyFault = flag.Bool("every-fault", false, "give every write every fault, and not just one of them, which takes minutes")

// fault is what happens to one call.
type fault string

const (
	refused  fault = "refused"    // it does not run
	lost     fault = "lost reply" // it runs, and the run is not told
	crash    fault = "crash"      // the process ends after it, with no clean-up
	delayed  fault = "delayed"    // it reaches the warehouse during the retry
	orphaned fault = "orphaned"   // the process ends, and it reaches the warehouse during the next run
	slow     fault = "slow"       // it passes its fence at once, and commits during the retry
	slowest  fault = "slowest"    // it passes its fence at once, and commits after the retry
)

// scenario is a command whose final state must be the same after any injected fault.
type scenario struct {
	name    string
	prepare func(*fixture) (run func(hook) error)
	verify  func(*fixture)
}

// loadMixture loads one event per outcome, on two days. After recovery the good table has a, b, c and ok.
func loadMixture(env *fixture) {
	env.loadRows(valid("ok", startPlus(time.Hour)), repairable("ok", startPlus(time.Hour)), unrepairable("held", startPlus(time.Hour)),
		repairable("a", startPlus(time.Hour)), repairable("b", startPlus(2*time.Hour)), repairable("c", startPlus(day)), repairable("a", startPlus(day)))
}

func assertMixtureRecovered(env *fixture) {
	env.Helper()
	env.assertGoodRows("a b c ok")
	env.assertLedger("a b c")
}

// assertMixtureCounts passes on a run's error, and demands that a report of success accounts for the mixture.
func (env *fixture) assertMixtureCounts(report *Report, err error) error {
	if err == nil && report.Status != Idle {
		env.assertCounts(report, report.Inserted, 5-report.Inserted, 1)
	}
	return err
}

// Together, the scenarios cover both values of KeepLoadTstamp on each protocol.
var scenarios = []scenario{
	{"apply", func(env *fixture) func(hook) error {
		loadMixture(env)
		env.options.BatchRows, env.request.KeepLoadTstamp = 2, env.noTransactions
		return func(h hook) error { return env.assertMixtureCounts(env.tryApply(h)) }
	}, assertMixtureRecovered},

	{"undo", func(env *fixture) func(hook) error {
		loadMixture(env)
		env.request.KeepLoadTstamp = !env.noTransactions
		id := env.requireApply().Run
		env.eraseRow("b")
		return func(h hook) error {
			_, err := env.tryUndo(h, UndoOptions{}, id)
			return err
		}
	}, func(env *fixture) {
		env.assertGoodRows("ok")
		env.assertLedger("b")
	}},

	{"watch", func(env *fixture) func(hook) error {
		loadMixture(env)
		env.request.KeepLoadTstamp = !env.noTransactions
		return func(h hook) error { return env.assertMixtureCounts(env.tryTick(h, startPlus(2*day))) }
	}, func(env *fixture) {
		assertMixtureRecovered(env)
		if report := env.requireTick(startPlus(2*day + time.Minute)); report.Status != Idle || report.Window.Since != startPlus(2*day-time.Hour) {
			env.Errorf("the cursor has not moved: %+v", report)
		}
	}},
}

// selectFaults returns the faults to inject into a call. A crash at a read is equivalent to one at the preceding write.
func selectFaults(p protocol, scenarioName string, earlier []string, shape string) []fault {
	faults := []fault{refused, lost, crash, delayed, orphaned}
	if p == duckDBWithoutTransactions && strings.HasPrefix(shape, "insert") {
		faults = append(faults, slow, slowest)
	}
	embedded := p.target == engines.DuckDB
	if shape == "read" {
		if embedded && (*everyFault || len(earlier)%4 == 0) {
			return []fault{refused}
		}
		return nil
	}
	if *everyFault {
		return faults
	}

	// The sample has every fault where rows are at stake, and one for each other write.
	changesGood := strings.Contains(shape, "events")
	repeatsApply := scenarioName == "watch" && !strings.Contains(shape, "watches") && !changesGood
	switch first := !slices.Contains(earlier, shape); {
	case repeatsApply, !first && !embedded:
		return nil
	case first && scenarioName != "watch" && embedded && (changesGood || strings.HasPrefix(shape, "insert")):
		return faults
	case first && scenarioName != "watch" && changesGood:
		return []fault{lost, orphaned}
	}
	faultIndex := 1 + len(earlier)%(len(faults)-1)
	return faults[faultIndex : faultIndex+1]
}

func TestAFaultAtEveryStatement(t *testing.T) {
	t.Parallel()
	protocols := fastProtocols
	if *everyFault {
		protocols = append([]protocol{databricks}, fastProtocols...)
	}
	for _, p := range protocols {
		for _, s := range scenarios {
			t.Run(p.String()+"/"+s.name, func(t *testing.T) {
				t.Parallel()
				var shapes []string
				env := newFixture(t, p)
				env.requireNoError(s.prepare(env)(func(c *call) error {
					shapes = append(shapes, c.describeWrites())
					return c.sendToWarehouse()
				}))
				s.verify(env)
				for i, shape := range shapes {
					for _, f := range selectFaults(p, s.name, shapes[:i], shape) {
						t.Run(fmt.Sprintf("%d %s/%s", i, shape, f), func(t *testing.T) {
							t.Parallel()
							s.runWithFault(newFixture(t, p), i, f)
						})
					}
				}
			})
		}
	}
}

// runWithFault injects f into the call at index target, reruns the command if it failed, and verifies the final state.
func (s scenario) runWithFault(env *fixture, target int, f fault) {
	run, calls := s.prepare(env), 0
	var late func()
	arrive := func() {
		if late != nil {
			late()
			late = nil
		}
	}
	// The worst moment is when the same work is about to be done again.
	deliverBeforeWrite := func(c *call) error {
		if c.changesGood() && f != slowest {
			arrive()
		}
		return c.sendToWarehouse()
	}
	err := run(withCrash(func(c *call) (err error) {
		if calls++; calls-1 != target {
			return deliverBeforeWrite(c)
		}
		late, err = env.injectFault(c, f)
		return err
	}))

	isWriteInProgress := errors.Is(err, ledger.ErrWriteInProgress) && f != refused && f != lost
	if isWriteInProgress {
		env.advanceLockClock(2 * testLease)
		env.assertError(run(nil), ledger.ErrHeld)
		if f == slow || f == slowest {
			arrive() // a statement cannot outlast its timeout
		}
	}
	if isWriteInProgress || f == crash || f == orphaned {
		env.advanceLockClock(day)
		err = run(deliverBeforeWrite)
	}
	env.requireNoError(err)
	arrive()
	s.verify(env)
	if f == slowest {
		for _, row := range requireValue(env.target.ReadRows(env.Context(), env.resolveName("snowmend_runs"))) {
			if row["state"] == ledger.Running {
				env.Errorf("the next run would take this for a crashed run: %v", row)
			}
		}
	}
}

// injectFault returns c's error, and a function that completes the delayed statement, if any.
func (env *fixture) injectFault(c *call, f fault) (late func(), err error) {
	switch f {
	case refused:
		return nil, warehouse.ErrTransient
	case lost:
		return nil, loseReply(c)
	case crash:
		return nil, crashAfter(c)
	}
	session := c.detachSession()
	finish := func() { _ = c.run(env.Context(), session) } // nobody hears how it went
	if f == slow || f == slowest {
		env.requireNoError(session.RunStatement(env.Context(), warehouse.Statement{SQL: "BEGIN"}))
		env.requireNoError(c.run(env.Context(), session))
		finish = func() { env.requireNoError(session.RunStatement(env.Context(), warehouse.Statement{SQL: "COMMIT"})) }
	}
	if err = warehouse.ErrUnknownOutcome; f == orphaned {
		err = errCrashed
	}
	return func() {
		finish()
		session.Close()
	}, err
}
