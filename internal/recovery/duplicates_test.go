//go:build cgo

package recovery

import (
	"errors"
	"testing"
	"time"

	"github.com/snowmend/snowmend/generate"
	"github.com/snowmend/snowmend/generate/check"
	"github.com/snowmend/snowmend/internal/recovery/recoverytest"
	"github.com/snowmend/snowmend/schema/table"
	"github.com/snowmend/snowmend/warehouse"
)

func (env *fixture) updateEvent(table table.Name, eventID, assignments string) {
	env.Helper()
	env.runSQL("UPDATE %s SET "+assignments+" WHERE event_id = "+env.dialect.QuoteText(eventID), table)
}

func (env *fixture) formatTimestamp(at time.Time) string {
	return "CAST('" + at.Format(time.DateTime) + "' AS " + env.dialect.TypeName(table.Type{Kind: table.Timestamp}) + ")"
}

func (env *fixture) assertHeld(report *Report, reason check.Reason, eventCount int64) {
	env.Helper()
	if len(report.Reasons) != 1 || report.Reasons[0].Reason != reason || report.Reasons[0].Events != eventCount {
		env.Fatalf("reasons = %+v, expected %d of %s", report.Reasons, eventCount, reason)
	}
}

func TestPossibleDuplicateIsHeldUntilAllowed(t *testing.T) {
	runOnProtocols(t, append([]protocol{databricks}, fastProtocols...), func(env *fixture) {
		// "replayed" has a good copy, and "pair" has two failed copies.
		env.loadRows(valid("replayed", startPlus(time.Hour)), repairable("pair", startPlus(time.Hour)))
		env.updateEvent(env.Good, "replayed", "event_fingerprint = 'edited'")
		env.updateEvent(env.Failed, "pair", "event_fingerprint = 'edited'")
		env.loadRows(repairable("replayed", startPlus(time.Hour)), repairable("pair", startPlus(time.Hour)))
		report := env.requireApply()
		env.assertCounts(report, 1, 0, 2)
		env.assertHeld(report, check.PossibleDuplicate, 2)

		// Only the ledger has the other copies now.
		env.eraseRow("replayed")
		env.eraseRow("pair")
		env.runSQL("DELETE FROM %s WHERE event_fingerprint = 'edited'", env.Failed)
		env.assertHeld(env.requireApply(), check.PossibleDuplicate, 2)
		env.assertGoodRows("")

		env.request.AllowPossibleDuplicates = true
		allowed := env.requireApply()
		env.assertGoodRows("pair replayed")
		if allowed.Plan == report.Plan {
			env.Error("AllowPossibleDuplicates is not in the plan's hash")
		}
	})
}

func TestLedgerKeyWithoutCollectorTstampMatchesByItsEventKey(t *testing.T) {
	runOnProtocols(t, fastProtocols, func(env *fixture) {
		env.loadRows(repairable("a", startPlus(time.Hour)))
		env.updateEvent(env.Failed, "a", "event_fingerprint = NULL")
		env.requireApply()
		env.eraseRow("a")
		env.updateEvent(env.resolveName("snowmend_keys"), "a", "collector_tstamp = NULL") // as format 1 stored it
		env.updateEvent(env.Failed, "a", "event_fingerprint = 'replayed'")
		env.assertHeld(env.requireApply(), check.PossibleDuplicate, 1)
	})
}

func TestBatchSkipsAPossibleDuplicateThatArrivesMidRun(t *testing.T) {
	runOnProtocols(t, embedded, func(env *fixture) {
		env.runSQL("ALTER TABLE %s ALTER load_tstamp DROP NOT NULL", env.Good)
		env.loadRows(repairable("a", startPlus(time.Hour)), repairable("b", startPlus(time.Hour)), repairable("c", startPlus(time.Hour)))
		env.options.BatchRows = 1
		report, err := env.tryApply(runBefore("insert events", 2, func(*call) error {
			env.loadRows(valid("c", startPlus(time.Hour)))
			env.updateEvent(env.Good, "c", "event_fingerprint = 'edited', load_tstamp = NULL")
			return nil
		}))
		env.requireNoError(err)
		env.assertHeld(report, check.PossibleDuplicate, 1)
		env.assertGoodRows("a b c")
	})
}

func TestGoodRowWithoutLoadTstampIsFound(t *testing.T) {
	runOnProtocols(t, append([]protocol{databricks}, fastProtocols...), func(env *fixture) {
		table := requireValue(env.session.ReadTable(env.Context(), env.Good))
		for i := range table.Columns {
			table.Columns[i].NotNull = false
		}
		table.Partition.Required = env.protocol == bigQuery
		env.runSQL("DROP TABLE %s", env.Good)
		env.requireNoError(env.target.CreateTable(env.Context(), table))
		env.loadRows(valid("a", startPlus(time.Hour)), repairable("a", startPlus(time.Hour)), repairable("b", startPlus(time.Hour)))
		loadTstamp := table.FindColumn("load_tstamp").Type
		env.runSQL("UPDATE %s SET load_tstamp = CAST(NULL AS "+env.dialect.TypeName(loadTstamp)+") WHERE load_tstamp > "+env.formatTimestamp(start), env.Good)
		env.assertCounts(env.requireApply(), 1, 1, 0)
	})
}

func TestLookbackExtendsToTheOldestCandidate(t *testing.T) {
	runOnProtocols(t, fastProtocols, func(env *fixture) {
		env.loadRows(valid("copied", startPlus(-20*day)))
		hashWithoutExtension := requireValue(env.request.BuildPlan(env.Context(), env.session)).Hash
		for eventID, age := range map[string]time.Duration{"copied": 20 * day, "late": 89 * day, "too_old": 91 * day} {
			env.loadRows(repairable(eventID, startPlus(-age)))
			env.updateEvent(env.Failed, eventID, "load_tstamp = "+env.formatTimestamp(startPlus(day)))
		}
		offline := requireValue(env.request.BuildPlan(env.Context(), env.session)).Input
		offline.OldestCandidate = time.Time{}
		env.assertHeld(requireValue(CountOutcomes(env.Context(), env.session, requireValue(generate.New(offline)))), check.BeforeLookback, 3)

		env.options.Expect = hashWithoutExtension
		report := env.requireApply()
		env.assertCounts(report, 1, 1, 1)
		env.assertHeld(report, check.BeforeLookback, 1)

		env.options.Expect, env.request.Lookback = "", 100*day
		env.requireApply()
		env.assertGoodRows("copied late too_old")
	})
}

func TestUnmatchedRowDoesNotExtendTheLookback(t *testing.T) {
	runOnProtocols(t, []protocol{duckDB}, func(env *fixture) {
		env.loadRows(repairable("a", startPlus(time.Hour)), repairable("unmatched", startPlus(-20*day)))
		env.updateEvent(env.Failed, "unmatched", "load_tstamp = '2026-03-02', "+table.FailureColumn+" = NULL")
		if oldest := requireValue(env.request.BuildPlan(env.Context(), env.session)).OldestCandidate; !oldest.IsZero() {
			env.Errorf("OldestCandidate = %s, expected zero", oldest)
		}
	})
}

// A join on event_id alone would produce ten billion rows here.
func TestOneEventIDWithManyCopies(t *testing.T) {
	runOnProtocols(t, []protocol{duckDB}, func(env *fixture) {
		env.loadRows(valid("a", startPlus(time.Hour)), repairable("a", startPlus(time.Hour)))
		for table, prefix := range map[table.Name]string{env.Good: "good", env.Failed: "failed"} {
			env.runSQL("INSERT INTO %s SELECT t.* REPLACE ('"+prefix+"' || range AS event_fingerprint) FROM %[1]s t, range(100000)", table)
		}
		env.assertCounts(env.requireApply(), 0, 1, 100_000)
	})
}

func TestAddedColumnIsNotAConcurrentChange(t *testing.T) {
	runOnProtocols(t, []protocol{duckDB}, func(env *fixture) {
		env.runSQL("ALTER TABLE %s DROP COLUMN "+recoverytest.UserColumn, env.Good)
		env.loadRows(repairable("a", startPlus(time.Hour)))
		env.request.AddColumns = true
		permanentErr := errors.New("permission denied")
		_, err := env.tryApply(runBefore("insert events", 1, func(*call) error { return permanentErr }))
		if !errors.Is(err, permanentErr) || errors.Is(err, warehouse.ErrTableChanged) {
			env.Errorf("err = %v, expected only %v", err, permanentErr)
		}
	})
}
