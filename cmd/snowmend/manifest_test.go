package main

import (
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	mt "github.com/snowmend/snowmend/internal/manifest/manifesttest"
)

func TestManifestCleanLosesNothingToASignal(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs signals")
	}
	for signal, status := range map[os.Signal]int{syscall.SIGTERM: 130, os.Kill: -1} {
		t.Run(signal.String(), func(t *testing.T) {
			fixture := newBatchFixture(t)
			events := mt.GenerateEvents(0, 1000, mt.RunTime(4))
			fixture.PutItems(events)
			clean := []string{"clean", fixture.writeArchive(events), "--table", mt.Table, "--workers", "2", "--backup", "saved.jsonl", "--yes", "--json"}
			var deletes atomic.Int64
			started := make(chan *batchProcess, 1)
			fixture.env["AWS_ENDPOINT_URL_DYNAMODB"] = fixture.StartProxy(func(operation string, _ http.ResponseWriter, _ *http.Request) bool {
				if operation == "DeleteItem" && deletes.Add(1) == 50 {
					_ = (<-started).Process.Signal(signal) // its exit status shows whether this arrived
				}
				return false
			})
			process := fixture.startCommand(clean...)
			started <- process
			process.assertExitStatus(status)
			deleted := len(events) - len(fixture.ListItems())
			if deleted == 0 || deleted == len(events) {
				t.Fatalf("%d items were deleted, so the signal did not arrive during the deletes", deleted)
			}
			if signal == syscall.SIGTERM {
				process.assertJSON(map[string]any{"status": "interrupted", "deleted": deleted, "this_run": deleted})
			}

			fixture.runCommand(3, "restore", "saved.jsonl").assertOutput("pass --yes")
			fixture.runCommand(3, "restore", "saved.jsonl", "--table", "another", "--yes").assertOutput(`not of "another"`)
			fixture.runCommand(0, "restore", "saved.jsonl", "--yes")
			fixture.AssertItems(events)

			fixture.runCommand(0, clean...)
			fixture.AssertItems()
			newer := fixture.ShredEvents(mt.GenerateEvents(0, 10, mt.RunTime(6)))
			fixture.runCommand(0, "restore", "saved.jsonl", "--yes", "--json").assertJSON(map[string]any{"restored": 990})
			fixture.AssertItems(newer, events[10:])
		})
	}
}

func TestManifestSkipsBadLinesAndKeepsItsThreshold(t *testing.T) {
	fixture := newBatchFixture(t)
	events, others := mt.GenerateEvents(0, 20, mt.RunTime(4)), mt.GenerateEvents(0, 1, mt.RunTime(2))
	fixture.PutItems(append(others, events[1:19]...))
	events[19].Fingerprint = ""
	mt.WriteFiles(t, filepath.Join(fixture.dir, "run"), map[string]string{"part-0": "a title\n" + mt.FormatTSV(events)})

	fixture.runCommand(0, "check", "run", "--table", mt.Table).assertOutput("1 of 20 events (5.00%)", "part-0:1: an enriched event has 131", "part-0:21: the event has no")
	fixture.runCommand(3, "check", "run", "--table", mt.Table, "--threshold", "4.9%")
	fixture.runCommand(0, "clean", "run", "--table", mt.Table, "--yes").assertOutput("1 with no fingerprint, 1 malformed", "Deleted 18 items.")
	fixture.AssertItems(others)
}

func TestManifestRejectsInvalidUsage(t *testing.T) {
	fixture := newBatchFixture(t)
	events := mt.GenerateEvents(0, 4, mt.RunTime(4))
	fixture.PutItems(events)
	expand := strings.NewReplacer("RUN", fixture.writeArchive(events), "TABLE", "--table "+mt.Table)
	for line, cause := range map[string]string{
		"clean RUN -y":                                      "name the event manifest",
		"clean archive TABLE -y":                            "contains the subdirectory",
		"clean RUN TABLE -y --time 2026-03-01":              "YYYY-MM-DD-HH-MM-SS",
		"clean RUN TABLE -y --workers 999":                  "from 1 to 256",
		"clean RUN TABLE -y --dynamodb-config x.json":       "can't be used together",
		"clean RUN TABLE -y --backup RUN/saved":             "in the run directory",
		"clean RUN TABLE -y --backup missing/saved":         "--backup",
		"clean RUN TABLE -y --endpoint " + fixture.URL:      "AWS_ENDPOINT_URL",
		"check RUN TABLE --threshold 0.05":                  "write it with %",
		"check RUN TABLE --threshold NaN":                   "from 0% to 100%",
		"restore RUN/part-00000 -y":                         "part-00000:1: not a line",
		"unload --etl-tstamp 2026-03-01-04-00-07":           "give --host",
		"unload --etl-tstamp 2026-03-01-04-00-07 --good ev": "SCHEMA.TABLE",
	} {
		fixture.runCommand(2, strings.Fields(expand.Replace(line))...).assertOutput(cause)
	}
	fixture.env["AWS_REGION"] = ""
	fixture.runCommand(2, strings.Fields(expand.Replace("clean RUN TABLE -y"))...).assertOutput("give --region")
	fixture.AssertItems(events)
}
