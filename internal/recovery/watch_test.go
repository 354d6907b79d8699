//go:build cgo

package recovery

import (
	"strings"
	"testing"
	"time"

	"github.com/snowmend/snowmend/internal/recovery/recoverytest"
)

// tryTick is a tick at a time. As with --since 7d, its window starts a week before that, or at start.
func (env *fixture) tryTick(h hook, now time.Time) (*Report, error) {
	request := env.request
	request.Window.Since, request.Window.Until = maxTime(start, now.Add(-7*day)), now
	return env.newRunner(h).RunTick(env.Context(), request, WatchOptions{Recipes: []string{"recipes"}, Overlap: time.Hour}, env.options)
}

func (env *fixture) requireTick(now time.Time) *Report {
	env.Helper()
	report, err := env.tryTick(nil, now)
	env.requireNoError(err)
	return report
}

const mapSevenRecipe = "rules:\n  - match: {schema: \"" + recoverytest.UserURI + "\"}\n    fix: [{map: id, values: {seven: 7}}, {cast: id}]\n"

func TestAnIdleTickNeverReadsTheGoodTable(t *testing.T) {
	runOnProtocols(t, fastProtocols, func(env *fixture) {
		env.loadRows(repairable("a", startPlus(time.Hour)), unrepairable("held", startPlus(time.Hour)))
		env.assertCounts(env.requireTick(startPlus(61*time.Minute)), 1, 0, 1)
		// The first still has both rows in its overlap, and the last has none.
		for _, now := range []time.Duration{75 * time.Minute, 3 * time.Hour, 4 * time.Hour} {
			var scans int
			report, err := env.tryTick(func(c *call) error {
				if strings.Contains(c.sql, env.dialect.QuoteTable(env.Good)) || c.writes && c.describeWrites() != "update watches" {
					env.Errorf("an idle tick ran: %s", c.sql)
				}
				scans += strings.Count(c.sql, env.dialect.QuoteTable(env.Failed))
				return c.sendToWarehouse()
			}, startPlus(now))
			if env.requireNoError(err); report.Status != Idle || scans != 2 { // one reads only load_tstamp
				env.Errorf("%d scans gave %+v", scans, report)
			}
		}
	})
}

func TestWatchRecoversLateCommits(t *testing.T) {
	runOnProtocols(t, fastProtocols, func(env *fixture) {
		env.loadRows(repairable("before", startPlus(-time.Hour)), repairable("a", startPlus(time.Hour)))
		env.requireTick(startPlus(5 * time.Hour))
		env.assertGoodRows("a")

		env.loadRows(repairable("late", startPlus(4*time.Hour+time.Minute)), repairable("later", startPlus(2*time.Hour)))
		env.requireTick(startPlus(5*time.Hour + 15*time.Minute))
		env.assertGoodRows("a late")
		env.requireTick(startPlus(30 * time.Hour))
		env.assertGoodRows("a late later") // by the sweep

		env.loadRows(repairable("outage", startPlus(2*day)), repairable("new", startPlus(40*day)))
		env.requireTick(startPlus(41 * day))
		env.assertGoodRows("a late later outage new")
		env.assertLedger("a late later outage new")
	})
}

func TestARowCommittedDuringATickIsTakenByTheNext(t *testing.T) {
	runOnProtocols(t, embedded, func(env *fixture) {
		env.loadRows(repairable("a", startPlus(time.Hour)))
		_, err := env.tryTick(runBefore("insert events", 1, func(*call) error { return env.Load(env.Context(), repairable("b", startPlus(time.Hour))) }), startPlus(61*time.Minute))
		env.requireNoError(err)
		env.assertCounts(env.requireTick(startPlus(62*time.Minute)), 1, 1, 0)
		env.assertGoodRows("a b")
	})
}

func TestWatchRewindsForRepairableHeldEvents(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		stuck           recoverytest.Event
		corrupt, repair func(*fixture)
		goesBackUntil   time.Time
	}{
		"recipe": {unrepairable("stuck", startPlus(2*day)), func(*fixture) {}, func(env *fixture) { env.request.Rules = parseRules(mapSevenRecipe) }, start},
		"schema": {recoverytest.Event{Name: "stuck", ID: "1000000", Loaded: startPlus(2 * day)}, func(*fixture) {}, func(env *fixture) {
			env.request.Schemas = recoverytest.ParseSchemas(strings.Replace(recoverytest.UserSchema, "999999", "9999999", 1))
		}, startPlus(2 * day)},
		"column": {repairable("stuck", startPlus(2*day)), func(env *fixture) {
			env.runSQL("ALTER TABLE %s ADD COLUMN contexts_com_acme_page_1 STRUCT(_schema_version VARCHAR, url VARCHAR)[]", env.Failed)
			env.runSQL("UPDATE %s SET contexts_com_acme_page_1 = [{_schema_version: '1-0-0', url: 'u'}] WHERE event_id = 'stuck'", env.Failed)
		}, func(env *fixture) {
			env.runSQL("ALTER TABLE %s ADD COLUMN contexts_com_acme_page_1 STRUCT(_schema_version VARCHAR, url VARCHAR)[]", env.Good)
		}, startPlus(2 * day)},
	} {
		t.Run(name, func(t *testing.T) {
			env := newFixture(t, duckDB)
			env.loadRows(repairable("a", startPlus(day)), c.stuck, repairable("b", startPlus(19*day)))
			c.corrupt(env)
			for _, now := range []time.Duration{3 * day, 10 * day, 20 * day} {
				env.requireTick(startPlus(now))
			}
			env.assertGoodRows("a b")
			c.repair(env)
			if report := env.requireTick(startPlus(20*day + time.Minute)); report.Window.Since != c.goesBackUntil {
				t.Errorf("went back to %s, expected %s", report.Window.Since, c.goesBackUntil)
			}
			env.assertGoodRows("a b stuck")
			if report := env.requireTick(startPlus(20*day + 2*time.Minute)); report.Status != Idle {
				t.Errorf("went back again: %+v", report)
			}
		})
	}
}

func TestAFailingFirstTickKeepsItsStart(t *testing.T) {
	runOnProtocols(t, embedded, func(env *fixture) {
		env.loadRows(series("a", 2, startPlus(time.Hour), time.Second)...)
		env.options.MaxRows = 1
		_, err := env.tryTick(nil, startPlus(day))
		env.assertRejection(err, "--max-rows")
		env.options.MaxRows = 0
		env.requireTick(startPlus(30 * day))
		env.assertGoodRows("a0 a1")
	})
}

func TestAClockThatIsAheadDoesNotMoveTheCursorPastThePresent(t *testing.T) {
	runOnProtocols(t, fastProtocols, func(env *fixture) {
		env.requireTick(startPlus(time.Hour))
		if report := env.requireTick(time.Now().Add(365 * day)); report.Window.Until.After(time.Now()) {
			env.Fatalf("the cursor is at %s", report.Window.Until)
		}
		env.loadRows(repairable("a", time.Now().Add(-time.Second).Truncate(time.Millisecond)))
		env.requireTick(time.Now())
		env.assertGoodRows("a")
	})
}

func TestWatchRejectsUndoneRules(t *testing.T) {
	t.Parallel()
	const another = "  - {match: {type: EnrichmentError}, discard: true}\n"
	for name, c := range map[string]struct {
		first, then string
		expected    string // or else a rejection
	}{
		"the same":       {first: recoverytest.Recipe, then: recoverytest.Recipe},
		"a comment":      {first: recoverytest.Recipe, then: "# new\n" + recoverytest.Recipe},
		"one more rule":  {first: recoverytest.Recipe, then: recoverytest.Recipe + another},
		"one rule fewer": {first: recoverytest.Recipe + another, then: recoverytest.Recipe, expected: "a"},
		"another step":   {first: recoverytest.Recipe, then: mapSevenRecipe, expected: "a"},
	} {
		t.Run(name, func(t *testing.T) {
			env := newFixture(t, duckDB)
			env.loadRows(repairable("a", startPlus(time.Hour)))
			env.request.Rules = parseRules(c.first)
			env.requireUndo(env.requireTick(startPlus(day)).Run)
			env.request.Rules = parseRules(c.then)
			_, err := env.tryTick(nil, startPlus(3*day))
			if env.assertGoodRows(c.expected); c.expected != "" {
				env.requireNoError(err)
				return
			}
			env.assertRejection(err, "was undone")
			env.requireApply()
			env.loadRows(repairable("b", startPlus(8*day)))
			env.requireTick(startPlus(9 * day))
			env.assertGoodRows("a b")
		})
	}
}

func TestWatchReappliesUndoneEventsAfterARecipeChange(t *testing.T) {
	runOnProtocols(t, []protocol{duckDB}, func(env *fixture) {
		env.loadRows(repairable("a", startPlus(time.Hour)))
		wrong := env.requireTick(startPlus(day)).Run
		env.request.Rules = parseRules(mapSevenRecipe)
		env.assertCounts(env.requireTick(startPlus(9*day)), 0, 1, 0)
		env.requireUndo(wrong)
		env.assertCounts(env.requireTick(startPlus(9*day+time.Minute)), 1, 0, 0)
		env.assertGoodRows("a")
	})
}

func TestATickThatWaitsForAnUndoDoesNotRedoIt(t *testing.T) {
	runOnProtocols(t, embedded, func(env *fixture) {
		env.loadRows(repairable("a", startPlus(time.Hour)))
		id := env.requireTick(startPlus(61 * time.Minute)).Run
		env.loadRows(repairable("b", startPlus(62*time.Minute)))
		_, err := env.tryTick(runBefore("update lock", 1, func(*call) error { env.requireUndo(id); return nil }), startPlus(63*time.Minute))
		env.assertRejection(err, "was undone")
		env.assertGoodRows("")
	})
}

func TestAnOvertakenTickDoesNotMoveTheCursorBack(t *testing.T) {
	runOnProtocols(t, embedded, func(env *fixture) {
		env.requireTick(startPlus(time.Hour))
		_, err := env.tryTick(runBefore("update watches", 1, func(*call) error { env.requireTick(startPlus(9 * time.Hour)); return nil }), startPlus(2*time.Hour))
		env.requireNoError(err)
		if since := env.requireTick(startPlus(10 * time.Hour)).Window.Since; since != startPlus(8*time.Hour) {
			env.Errorf("the next tick began at %s", since)
		}
	})
}

func TestWatchSeesAnArrivalThatReplacesADeletedRow(t *testing.T) {
	runOnProtocols(t, append([]protocol{databricks}, fastProtocols...), func(env *fixture) {
		env.loadRows(repairable("a", startPlus(time.Hour)))
		env.requireTick(startPlus(61 * time.Minute))
		env.runSQL("DELETE FROM %s WHERE event_id = 'a'", env.Failed)
		env.loadRows(repairable("b", startPlus(time.Hour)))
		env.requireTick(startPlus(62 * time.Minute))
		env.assertGoodRows("a b")
		if report := env.requireTick(startPlus(63 * time.Minute)); report.Status != Idle {
			env.Errorf("report = %+v, expected an idle tick", report)
		}
	})
}
