//go:build cgo

package recovery

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/snowmend/snowmend/generate/check"
	"github.com/snowmend/snowmend/generate/query"
	"github.com/snowmend/snowmend/internal/ledger"
	"github.com/snowmend/snowmend/internal/recovery/recoverytest"
	"github.com/snowmend/snowmend/warehouse"
)

const typeErrorRecipe = "rules: [{match: {schema: \"" + recoverytest.UserURI + "\", keyword: type}, fix: [{cast: id}]}]"

// newUnmatchedEvent breaks "maximum", which typeErrorRecipe does not match.
func newUnmatchedEvent(name string, loaded time.Time) recoverytest.Event {
	return recoverytest.Event{Name: name, ID: json.Number("1000000"), Loaded: loaded}
}

func TestEveryReportCountsUnmatchedRows(t *testing.T) {
	runOnProtocols(t, fastProtocols, func(env *fixture) {
		env.request.Rules = parseRules(typeErrorRecipe)
		assertUnmatched := func(report *Report, status string, expected int64) {
			env.Helper()
			if report.Status != status || report.Unmatched != expected {
				env.Errorf("report = %+v, expected %s with %d unmatched", report, status, expected)
			}
		}
		env.loadRows(newUnmatchedEvent("x", startPlus(time.Hour)), newUnmatchedEvent("outside", startPlus(-time.Hour)))
		assertUnmatched(env.requireApply(), ledger.Done, 1)
		assertUnmatched(env.requireTick(startPlus(61*time.Minute)), Idle, 1)

		env.loadRows(repairable("a", startPlus(time.Hour)), newUnmatchedEvent("y", startPlus(time.Hour)))
		assertUnmatched(env.requireTick(startPlus(62*time.Minute)), ledger.Done, 2)
		assertUnmatched(env.requireTick(startPlus(63*time.Minute)), Idle, 2)

		// A matched row that is committed after the evaluation is not unmatched.
		report, err := env.tryApply(runBefore("create work", 1, func(c *call) error {
			if err := c.sendToWarehouse(); err != nil {
				return err
			}
			c.run = func(context.Context, warehouse.Warehouse) error { return nil }
			return env.Load(env.Context(), repairable("late", startPlus(time.Hour)))
		}))
		env.requireNoError(err)
		env.assertCounts(report, 0, 1, 0)
		assertUnmatched(report, ledger.Done, 2)
	})
}

func (env *fixture) tryPostRunTick(h hook, offset time.Duration) (*Report, error) {
	request := env.request
	request.Window.Until = startPlus(offset)
	return env.newRunner(h).RunTick(env.Context(), request, WatchOptions{Recipes: []string{"recipes"}, Overlap: time.Hour, HasPostRun: true}, env.options)
}

func TestPostRunStaysPendingAfterACrash(t *testing.T) {
	runOnProtocols(t, fastProtocols, func(env *fixture) {
		env.options.Note = "it's \"a\"\n\\ ${note}; --"
		env.loadRows(repairable("a", startPlus(time.Hour)), unrepairable("held", startPlus(time.Hour)))
		_, err := env.tryPostRunTick(withCrash(runBefore("insert events", 1, crashAfter)), 2*time.Hour)
		env.assertError(err, errCrashed)
		env.advanceLockClock(day)

		// The next tick finds only a duplicate, so the crashed run's report is the only one with these rows.
		pending := requireValue(env.tryPostRunTick(nil, 3*time.Hour)).PendingPostRuns
		if len(pending) != 1 {
			env.Fatalf("pending = %+v, expected one report", pending)
		}
		env.assertCounts(pending[0], 1, 0, 1)
		if r := pending[0]; r.Status != ledger.Interrupted || len(r.Days) != 1 || r.Reasons[0].Keyword != "type" || r.Recovered.DBT == "" ||
			!r.Recovered.FirstCollected.Equal(startPlus(time.Hour-time.Second)) {
			env.Errorf("report = %+v", r)
		}
		if note := env.listRuns()[0].Note; note != env.options.Note {
			env.Errorf("note = %q", note)
		}
		env.requireNoError(env.newRunner(nil).CompletePostRun(env.Context(), env.Good, pending[0].Run))
		if pending = requireValue(env.tryPostRunTick(nil, 4*time.Hour)).PendingPostRuns; len(pending) > 0 {
			env.Errorf("pending = %+v, expected none", pending)
		}
	})
}

func TestStoredReasonsAreBoundedAndMasked(t *testing.T) {
	reasons := []ReasonCount{{query.HoldReason{Reason: check.Unmatched, Schema: "ann@example.com"}, 2}}
	for i := range 1000 {
		reasons = append(reasons, ReasonCount{query.HoldReason{Reason: check.Invalid, Schema: recoverytest.UserURI, Path: fmt.Sprint("key_", i)}, 1})
	}
	stored := buildStoredReasons(reasons)
	var eventCount int64
	for _, reason := range stored {
		eventCount += reason.Events
	}
	if text := fmt.Sprint(stored); len(stored) != maxStoredReasons+1 || eventCount != 1002 || strings.Contains(text, "ann@") || !strings.Contains(text, recoverytest.UserURI) {
		t.Errorf("%d reasons of %d events: %.200s", len(stored), eventCount, text)
	}
}
