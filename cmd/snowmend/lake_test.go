//go:build unix && cgo

package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/snowmend/snowmend/internal/exit"
	"github.com/snowmend/snowmend/internal/recovery/recoverytest"
	"github.com/snowmend/snowmend/internal/simulate"
	"github.com/snowmend/snowmend/internal/testing/engine"
	"github.com/snowmend/snowmend/internal/testing/engine/athena"
	"github.com/snowmend/snowmend/internal/testing/engine/trino"
	"github.com/snowmend/snowmend/schema/table"
)

func startAthena(t *testing.T, server engine.Engine) *athena.Engine {
	front, err := athena.StartBefore(server.(*trino.Engine))
	engine.RequireStarted(t, err)
	t.Cleanup(func() { _ = front.StopService() })
	return front
}

// testCommands runs every command through Athena's driver, whose SQL Trino runs, and with -exhaustive through Trino's too.
func testCommands(t *testing.T, server engine.Engine) {
	t.Parallel()
	t.Run("athena", func(t *testing.T) {
		front := startAthena(t, server)
		front.Service.SetIntercept(func(request athena.Request) athena.Outcome {
			if strings.Contains(request.QueryString, "pepper") {
				t.Error("the salt is in a query's text")
			}
			return athena.Outcome{}
		})
		runLakeScript(t, front, "athena")
	})
	if *isExhaustive {
		t.Run("trino", func(t *testing.T) { runLakeScript(t, server, "trino") })
	}
}

func runLakeScript(t *testing.T, testEngine engine.Engine, dialect string) {
	namespace, err := testEngine.NewSchema(t.Context())
	engine.RequireStarted(t, err)
	testscript.Run(t, testscript.Params{
		Files:     []string{"../../testdata/lake.txtar"},
		Condition: func(name string) (bool, error) { return name == dialect, nil },
		Setup: func(env *testscript.Env) error {
			settings, err := testEngine.ListEnvironment(t.Context())
			env.Vars = append(append(env.Vars, settings...), "SCHEMA="+namespace.Schema, "DIALECT="+dialect)
			return errors.Join(err, loadLakeFixture(t.Context(), testEngine, namespace, env.WorkDir))
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": assertExitStatus, "remember": scriptCommands["remember"],
			// print-users TABLE prints each row's event_id and user entity.
			"print-users": func(script *testscript.TestScript, _ bool, args []string) {
				rows, err := testEngine.ReadRows(t.Context(), namespace.WithName(args[0]))
				script.Check(err)
				lines := []string{"users:\n"}
				for _, row := range rows {
					lines = append(lines, fmt.Sprintf("%s %s\n", row["event_id"], simulate.EncodeJSON(row[recoverytest.UserColumn])))
				}
				slices.Sort(lines[1:])
				fmt.Fprint(script.Stdout(), strings.Join(lines, ""))
			},
		},
	})
}

// loadLakeFixture makes a good table with no user column, two failed events, and a file with one bad row.
func loadLakeFixture(ctx context.Context, testEngine engine.Engine, namespace table.Name, directory string) error {
	fixture := recoverytest.Fixture{Engine: testEngine, Style: simulate.Lake, Good: namespace.WithName("events"), Failed: namespace.WithName("failed")}
	loadedAt := time.Now().Add(-2 * time.Hour).Truncate(time.Millisecond)
	badRow, err := simulate.Enricher{Schemas: recoverytest.ParseSchemas(recoverytest.UserSchema)}.EnrichEvent(simulate.Tracked{
		Contexts: simulate.WrapEntities(simulate.Data{Schema: recoverytest.UserURI, Data: map[string]any{"id": "8"}}),
		Atomic: simulate.Row{
			"event": "page_view", "event_id": "from-file", "v_collector": "collector", "v_etl": "enrich", "txn_id": json.Number("5"),
			"collector_tstamp": simulate.FormatTime(loadedAt), "etl_tstamp": simulate.FormatTime(loadedAt),
		},
	})
	if err != nil {
		return err
	}
	return errors.Join(
		writeFixtureFiles(directory), os.Remove(filepath.Join(directory, "snowmend.yaml")),
		os.WriteFile(filepath.Join(directory, "bad.json"), []byte(badRow.FormatEnrichBadRow(map[string]any{})), 0o600),
		fixture.CreateTable(ctx, fixture.Good), fixture.CreateTable(ctx, fixture.Failed, "iglu:com.snowplowanalytics.snowplow/failure/jsonschema/1-0-0"),
		fixture.Load(ctx, recoverytest.NewRepairableEvent("repairable", loadedAt), recoverytest.NewUnrepairableEvent("unrepairable", loadedAt)))
}

func newAthenaDeployment(t *testing.T, server engine.Engine, events ...recoverytest.Event) (*deployment, *athena.Service) {
	front := startAthena(t, server)
	return newDeployment(t, func(context.Context) (engine.Engine, error) { return sharedEngine{front}, nil }, simulate.Lake, events...), front.Service
}

// The first INSERT is rejected as if it had too many partitions, and the response to the next is lost.
func testPartitionLimit(t *testing.T, server engine.Engine) {
	d, service := newAthenaDeployment(t, server, newDailyEvents(2)...)
	outcomes := []athena.Outcome{{FailureReason: "ICEBERG_TOO_MANY_OPEN_PARTITIONS: Exceeded limit of 100 open writers for partitions."}, {DropsResponse: true}}
	service.SetIntercept(func(request athena.Request) (outcome athena.Outcome) {
		if goodWritePattern.MatchString(request.QueryString) && len(outcomes) > 0 {
			outcome, outcomes = outcomes[0], outcomes[1:]
		}
		return outcome
	})
	p := d.startCommand("apply fix.yaml --yes --load-tstamp keep")
	p.waitForLog("committed batch=2 of=2")
	p.assertExit(exit.Done, "Inserted 2 of 2")
	d.assertGoodEvents("a0 a1")
}

// Athena keeps running a crashed client's INSERT past the timeout setting, so the lock has to outlast the service's own limit.
func testCrashOnAthena(t *testing.T, server engine.Engine) {
	d, service := newAthenaDeployment(t, server, newDailyEvents(1)...)
	started := make(chan *process, 1)
	service.SetIntercept(func(request athena.Request) athena.Outcome {
		if !goodWritePattern.MatchString(request.QueryString) {
			return athena.Outcome{}
		}
		_ = (<-started).command.Process.Kill() // it is waiting for this request
		return athena.Outcome{Hangs: true}
	})
	p := d.startCommand("apply fix.yaml --yes --timeout 10m")
	started <- p
	p.waitForExit()
	rows, err := d.Engine.ReadRows(t.Context(), d.Good.WithName("snowmend_lock_events"))
	d.requireNoError(err)
	expiry, err := time.Parse(time.RFC3339, fmt.Sprint(rows[0]["expires_at"]))
	if err != nil || time.Until(expiry) < 230*time.Minute {
		t.Errorf("the lock expires at %s (%v), expected in over 4 hours\n%s", expiry, err, &p.log)
	}
}
