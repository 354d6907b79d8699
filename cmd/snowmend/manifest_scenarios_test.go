package main

import (
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	mt "github.com/snowmend/snowmend/internal/manifest/manifesttest"
)

// batchScenario is the initial state of every scenario. One run has loaded events 0 to 99. The next has 100 to 299
// and two true duplicates, and crashed after its shredder had recorded the events up to 219.
type batchScenario struct {
	*batchFixture
	warehouse         *mt.Redshift
	loaded, notLoaded []mt.Event
	failed, replayed  time.Time
}

func (s *batchScenario) shredAndLoad(events []mt.Event) {
	s.warehouse.Load(events[0].ETL, s.ShredEvents(events))
}

func (s *batchScenario) listReplayedEvents() []mt.Event {
	return mt.GenerateEvents(98, 300, s.replayed)
}

// assertFinalState asserts that each event is loaded once, with its child rows and one item under the run that loaded it.
func (s *batchScenario) assertFinalState(later ...mt.Event) {
	s.t.Helper()
	events := slices.Concat(s.loaded, mt.GenerateEvents(100, 300, s.replayed), later)
	var expected []string
	for _, event := range events {
		expected = append(expected, fmt.Sprintf("%s %s 1 2", event.ID, mt.FormatRunTime(event.ETL)))
	}
	actual := s.warehouse.QueryStrings(`SELECT concat_ws(' ', event_id, to_char(etl_tstamp, 'YYYY-MM-DD-HH24-MI-SS'),
		(SELECT COUNT(*) FROM atomic.com_acme_page_1 WHERE root_id = event_id),
		(SELECT COUNT(*) FROM atomic.com_acme_product_1 WHERE root_id = event_id)) FROM atomic.events ORDER BY 1`)
	if diff := cmp.Diff(expected, actual); diff != "" {
		s.t.Errorf("the warehouse differs (-expected +actual):\n%s", diff)
	}
	s.AssertItems(events)
}

func TestManifestScenarios(t *testing.T) {
	server := mt.StartPostgres(t)
	for _, test := range []struct {
		name, shape string
		runScenario func(*batchScenario)
	}{
		{"paused after the failure", mt.TimedManifest, recoverPausedPipeline},
		{"only a re-enriched copy", mt.DirectoryManifest, recoverFromReenrichedCopy},
		{"later runs loaded, old loader", mt.TimedManifest, recoverAfterLaterRuns},
		{"later runs loaded, new loader", mt.DirectoryManifest, recoverAfterLaterRuns},
	} {
		t.Run(test.name, func(t *testing.T) {
			scenario := &batchScenario{
				batchFixture: newBatchFixture(t), warehouse: mt.NewRedshift(t, server, test.shape),
				loaded: mt.GenerateEvents(0, 100, mt.RunTime(2)), notLoaded: mt.GenerateEvents(98, 300, mt.RunTime(4)), failed: mt.RunTime(4), replayed: mt.RunTime(6),
			}
			maps.Copy(scenario.env, scenario.warehouse.ListEnvironment())
			scenario.shredAndLoad(scenario.loaded)
			scenario.ShredEvents(scenario.notLoaded[:122])
			test.runScenario(scenario)
		})
	}
}

func recoverPausedPipeline(s *batchScenario) {
	directory := s.uploadArchive(s.notLoaded)
	s.runCommand(0, "clean", directory, "--table", mt.Table, "--dry-run", "--json").assertJSON(map[string]any{"status": "dry-run"})
	s.runCommand(0, "clean", directory, "--table", mt.Table, "--dry-run").assertOutput("Would delete 120 items.", "2 under 2026-03-01-02-00-07")
	s.runCommand(3, "clean", directory, "--table", mt.Table).assertOutput("pass --yes")
	s.AssertItems(s.loaded, s.notLoaded[2:122])

	s.runCommand(0, "clean", directory, "--table", mt.Table, "--yes").assertOutput("Deleted 120 items.", "snowmend manifest restore manifest-backup-")
	s.runCommand(0, "clean", directory, "--table", mt.Table, "--yes", "--json").assertJSON(map[string]any{"deleted": 0, "backup": nil})
	s.shredAndLoad(s.listReplayedEvents())
	s.assertFinalState()
}

func recoverFromReenrichedCopy(s *batchScenario) {
	directory := s.writeArchive(s.listReplayedEvents())
	mt.WriteFiles(s.t, s.dir, map[string]string{"dynamodb.json": `{
		"schema": "iglu:com.snowplowanalytics.snowplow.storage/amazon_dynamodb_config/jsonschema/2-0-0",
		"data": {"auth": null, "awsRegion": "eu-west-1", "dynamodbTable": "event-manifest"}}`})
	const config = "--dynamodb-config=dynamodb.json"
	s.runCommand(3, "check", directory, config).assertOutput("drop 122 of 202 events", "120 under "+mt.FormatRunTime(s.failed))
	s.runCommand(0, "clean", directory, config).assertOutput("Would delete 0 items.", "give the failed run's time in --time")
	s.runCommand(0, "clean", directory, config, "--time", mt.FormatRunTime(s.failed), "--yes", "--json").assertJSON(map[string]any{"deleted": 120, "other_runs": 2, "absent": 80})
	s.runCommand(0, "check", directory, config).assertOutput("drop 2 of 202 events")
	s.shredAndLoad(s.listReplayedEvents())
	s.assertFinalState()
}

func recoverAfterLaterRuns(s *batchScenario) {
	s.shredAndLoad(s.listReplayedEvents())
	later := mt.GenerateEvents(298, 350, mt.RunTime(8))
	s.shredAndLoad(later)
	incomplete := s.warehouse.DumpRows()
	if loaded := len(s.warehouse.QueryStrings("SELECT event_id FROM atomic.events")); loaded != 350-120 {
		s.t.Fatalf("%d events are loaded, so the replay did not lose the failed run's", loaded)
	}

	directory := s.writeArchive(s.listReplayedEvents())
	s.runCommand(3, "check", directory, "--table", mt.Table, "--json").assertJSON(map[string]any{"status": "refused", "other_runs": 122, "this_run": 80})
	unload := []string{"unload", "--etl-tstamp", mt.FormatRunTime(s.replayed)}
	s.runCommand(0, append(unload, "--dry-run", "--json")...).assertJSON(map[string]any{"status": "dry-run", "rows": 321})
	s.runCommand(0, append(unload, "--dry-run")...).assertOutput(`DELETE FROM "atomic"."events" WHERE etl_tstamp = '2026-03-01 06:00:07.345';`, "Would delete 321 rows.")
	s.runCommand(3, unload...).assertOutput("pass --yes")
	if !slices.Equal(incomplete, s.warehouse.DumpRows()) {
		s.t.Fatal("rows changed without consent")
	}
	s.runCommand(0, append(unload, "--yes", "--json")...).assertJSON(map[string]any{"status": "done", "rows": 321})
	s.runCommand(0, append(unload, "--yes")...).assertOutput("the run is not loaded")
	s.runCommand(0, "clean", directory, "--table", mt.Table, "--time", mt.FormatRunTime(s.failed), "--yes").assertOutput("Deleted 120 items.")
	s.shredAndLoad(s.listReplayedEvents())
	s.assertFinalState(later[2:]...)
}
