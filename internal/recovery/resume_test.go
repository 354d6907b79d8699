//go:build cgo

package recovery

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/snowmend/snowmend/generate"
	"github.com/snowmend/snowmend/generate/query"
	"github.com/snowmend/snowmend/internal/ledger"
	"github.com/snowmend/snowmend/schema"
)

var nextWindow = query.Window{Since: startPlus(7 * day), Until: startPlus(9 * day)}

func TestResumedRunKeepsItsOptions(t *testing.T) {
	for name, window := range map[string]query.Window{"later window": nextWindow, "same window": {Since: start, Until: startPlus(7 * day)}} {
		t.Run(name, func(t *testing.T) {
			runOnProtocols(t, fastProtocols, func(env *fixture) {
				env.loadRows(valid("old", startPlus(-20*day)), repairable("old", startPlus(3*day)))
				defaults := env.request
				env.request.Lookback, env.request.KeepLoadTstamp = 30*day, true
				createUnfinishedRun(env)
				env.request, env.options = defaults, Options{}
				env.request.Window = window
				env.assertCounts(env.requireApply().Resumed[0], 1, 2, 0)
				env.assertGoodRows("a0 a1 old")
				for _, row := range requireValue(env.target.ReadRows(env.Context(), env.Good)) {
					if loadTstamp := requireValue(time.Parse(time.RFC3339Nano, row["load_tstamp"].(string))); loadTstamp.After(startPlus(7 * day)) {
						env.Errorf("load_tstamp was not kept: %v", row)
					}
				}
				if again := env.requireApply(); len(again.Resumed) > 0 {
					env.Error("the window was finished twice")
				}
			})
		})
	}
}

func TestRestoreOptions(t *testing.T) {
	criteria := []schema.Criterion{requireValue(schema.ParseCriterion("iglu:com.acme/user/jsonschema/1-*-*"))}
	original := generate.Input{Window: nextWindow, Lookback: day, KeepLoadTstamp: true, AddColumns: true, AllowPossibleDuplicates: true, SkipSchemas: criteria, LegacySchemas: criteria}
	originalOptions := Options{Limits: Limits{MaxRows: 1}, BatchRows: 2, RowsPerSecond: 3}
	run := &ledger.Run{Window: nextWindow, Options: encodeOptions(original, originalOptions)}
	in, options, err := restoreOptions(run, generate.Input{}, Options{})
	if err != nil || !reflect.DeepEqual(in, original) || !reflect.DeepEqual(options, originalOptions) {
		t.Errorf("restored %+v and %+v (%v)", in, options, err)
	}

	run.Options = `{"lookback_ns": 5, "max_rows": 1, "batch_rows": 2, "rows_per_second": 3}`
	overrides := Options{Limits: Limits{MaxRows: 4}, BatchRows: 5, RowsPerSecond: 6}
	in, options, err = restoreOptions(run, original, overrides)
	if err != nil || !reflect.DeepEqual(in, generate.Input{Window: nextWindow, Lookback: day}) || !reflect.DeepEqual(options, overrides) {
		t.Errorf("with overrides, restored %+v and %+v (%v)", in, options, err)
	}
}

func TestMaxRowsBoundsTheWholeCommand(t *testing.T) {
	runOnProtocols(t, []protocol{duckDB}, func(env *fixture) {
		createUnfinishedRun(env)
		env.loadRows(series("b", 2, startPlus(8*day), time.Second)...)
		env.request.Window, env.options.MaxRows = nextWindow, 2
		_, err := env.tryApply(nil)
		if env.assertError(err, ErrPartial); !strings.Contains(err.Error(), "3 events, more than --max-rows 2") {
			env.Error(err)
		}
		env.assertGoodRows("a0 a1")
	})
}

func TestResumedRunKeepsItsMaxRows(t *testing.T) {
	runOnProtocols(t, []protocol{duckDB}, func(env *fixture) {
		env.options.MaxRows = 2
		createUnfinishedRun(env)
		env.loadRows(repairable("late", startPlus(day)), repairable("b", startPlus(8*day)))
		env.request.Window, env.options.MaxRows = nextWindow, 0
		if warnings := fmt.Sprint(env.requireApply().Warnings); !strings.Contains(warnings, "3 events, more than --max-rows 2") {
			env.Errorf("warnings = %s", warnings)
		}
		env.assertGoodRows("a0 b")
		env.options.MaxRows = 2
		env.requireApply()
		env.assertGoodRows("a0 a1 b late")
	})
}

func TestPermanentErrorBlocksNoOtherWindow(t *testing.T) {
	runOnProtocols(t, embedded, func(env *fixture) {
		env.runSQL("CREATE UNIQUE INDEX one_per_instant ON %s (collector_tstamp)", env.Good)
		env.loadRows(valid("ok", startPlus(time.Hour)), repairable("a", startPlus(time.Hour)), repairable("b", startPlus(8*day)))
		failed, err := env.tryApply(nil)
		if err == nil || failed.Status != ledger.Failed {
			env.Fatalf("report = %+v (%v), expected a failed run", failed, err)
		}
		env.request.Window = nextWindow
		for _, expectedResumed := range []int{1, 0} {
			report := env.requireApply()
			if len(report.Resumed) != expectedResumed || !strings.Contains(fmt.Sprint(report.Warnings), "the window of run "+failed.Run+" is unfinished") {
				env.Errorf("report = %+v", report)
			}
			env.assertGoodRows("b ok")
		}

		env.eraseRow("ok")
		env.request.Window = failed.Window
		env.requireApply()
		env.assertGoodRows("a b")
		env.request.Window = nextWindow
		if report := env.requireApply(); len(report.Warnings)+len(report.Resumed) > 0 {
			env.Errorf("after the window was finished, report = %+v", report)
		}
	})
}

func TestEveryWindowIsResumedAfterAnOutage(t *testing.T) {
	runOnProtocols(t, []protocol{duckDB}, func(env *fixture) {
		env.loadRows(series("a", 3, startPlus(time.Hour), day)...)
		errOutage := errors.New("outage")
		for i := range time.Duration(3) {
			env.request.Window = query.Window{Since: startPlus(i * day), Until: startPlus((i + 1) * day)}
			_, err := env.tryApply(func(c *call) error {
				if c.changesGood() {
					return errOutage
				}
				return c.sendToWarehouse()
			})
			env.assertError(err, errOutage)
		}
		env.request.Window = nextWindow
		env.requireApply()
		env.assertGoodRows("a0 a1 a2")
	})
}

func TestDecliningAResumedWindowStopsTheCommand(t *testing.T) {
	runOnProtocols(t, []protocol{duckDB}, func(env *fixture) {
		createUnfinishedRun(env)
		errDeclined := errors.New("declined")
		env.request.Window, env.options.Confirm = nextWindow, func(*Report) error { return errDeclined }
		_, err := env.tryApply(nil)
		env.assertError(err, errDeclined)
		env.assertGoodRows("a0")
	})
}

func TestEmptyUnfinishedWindowIsClosedWithoutConfirmation(t *testing.T) {
	for name, window := range map[string]query.Window{"later window": nextWindow, "same window": {Since: start, Until: startPlus(7 * day)}} {
		t.Run(name, func(t *testing.T) {
			env := newFixture(t, duckDB)
			createUnfinishedRun(env)
			env.runSQL("DELETE FROM %s WHERE event_id = 'a1'", env.Failed)
			env.request.Window, env.options.Confirm = window, func(*Report) error { return errors.New("unexpected question") }
			env.requireApply()
			if run := env.listRuns()[0]; run.State != ledger.Interrupted || run.FinishedBy == "" {
				t.Errorf("run = %+v", run)
			}
		})
	}
}
