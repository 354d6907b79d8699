package manifest

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/snowmend/snowmend/internal/manifest/enriched"
	mt "github.com/snowmend/snowmend/internal/manifest/manifesttest"
)

var earlier, failed, replay = mt.RunTime(2), mt.RunTime(4), mt.RunTime(6)

func ignoreProgress(int64) {}

func openTable(t testing.TB, endpoint string, rateLimit RateLimit) *Table {
	t.Helper()
	mt.UseAWS(t, endpoint)
	table, err := Target{Table: mt.Table}.Open(t.Context(), rateLimit)
	mt.RequireNoError(t, err)
	return table
}

func readDirectory(t testing.TB, path string) *enriched.Run {
	t.Helper()
	directory, err := enriched.OpenDirectory(context.Background(), path, nil)
	mt.RequireNoError(t, err)
	run, err := directory.Read(t.Context(), ignoreProgress)
	mt.RequireNoError(t, err)
	t.Cleanup(run.Close)
	return run
}

func selectRun(t testing.TB, events ...[]mt.Event) Selection {
	t.Helper()
	return Selection{Run: readDirectory(t, mt.WriteRun(t, t.TempDir(), slices.Concat(events...)))}
}

func newBackup(t testing.TB, table *Table) *Backup {
	t.Helper()
	backup, err := NewBackup(filepath.Join(t.TempDir(), "backup.jsonl"), table)
	mt.RequireNoError(t, err)
	t.Cleanup(func() { mt.RequireNoError(t, backup.Close()) })
	return backup
}

func assertEqual[T any](t testing.TB, expected, actual T) {
	t.Helper()
	if diff := cmp.Diff(expected, actual); diff != "" {
		t.Errorf("(-expected +actual):\n%s", diff)
	}
}

func assertErrorContains(t testing.TB, err error, cause string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), cause) {
		t.Errorf("actual %v, expected an error with %q", err, cause)
	}
}

func TestCleanDeletesOnlyTheRunsItems(t *testing.T) {
	dynamo := mt.StartDynamo(t)
	table := openTable(t, dynamo.URL, RateLimit{Workers: 4})
	others := mt.GenerateEvents(0, 30, earlier)
	sameID := mt.GenerateEvents(50, 51, failed)
	sameID[0].Fingerprint = "another event"
	dynamo.PutItems(slices.Concat(others, sameID, mt.GenerateEvents(30, 250, failed)))
	selection := selectRun(t, mt.GenerateEvents(20, 260, failed), mt.GenerateEvents(40, 45, failed))
	counts := Counts{ThisRun: 220, OtherRuns: 10, Absent: 10, OtherTimes: []TimeCount{{earlier.Truncate(time.Second), 10}}}

	counted, err := table.CountItems(t.Context(), selection, ignoreProgress)
	mt.RequireNoError(t, err)
	assertEqual(t, counts, counted)

	var progress atomic.Int64
	cleaned, err := table.DeleteItems(t.Context(), selection, newBackup(t, table), func(events int64) { progress.Add(events) })
	mt.RequireNoError(t, err)
	assertEqual(t, DeleteResult{Counts: counts, Deleted: 220}, cleaned)
	assertEqual(t, 240, progress.Load())
	dynamo.AssertItems(others, sameID)

	backup := newBackup(t, table)
	secondResult, err := table.DeleteItems(t.Context(), selection, backup, ignoreProgress)
	if err != nil || secondResult.Deleted != 0 || backup.HasItems() {
		t.Errorf("a rerun gave %+v, %v", secondResult, err)
	}
}

func TestETLTimeSelection(t *testing.T) {
	start, middle, end := failed, failed.Add(time.Minute), failed.Add(2*time.Minute)
	streamed := slices.Concat(mt.GenerateEvents(0, 5, end), mt.GenerateEvents(5, 10, middle), mt.GenerateEvents(10, 15, start))
	dynamo := mt.StartDynamo(t)
	table := openTable(t, dynamo.URL, RateLimit{Workers: 2})
	for _, test := range []struct {
		name              string
		stored, remaining []mt.Event
		time              time.Time
	}{
		{name: "each line's own", stored: streamed},
		{name: "the batch's earliest", stored: mt.GenerateEvents(0, 15, start)},
		{name: "not another line's", stored: mt.GenerateEvents(0, 15, middle), remaining: slices.Concat(mt.GenerateEvents(0, 5, middle), mt.GenerateEvents(10, 15, middle))},
		{name: "only the given one", stored: slices.Concat(mt.GenerateEvents(0, 10, earlier), streamed[10:]), remaining: streamed[10:], time: earlier},
	} {
		t.Log(test.name)
		dynamo.PutItems(test.stored)
		selection := selectRun(t, streamed)
		selection.Time = test.time
		_, err := table.DeleteItems(t.Context(), selection, newBackup(t, table), ignoreProgress)
		mt.RequireNoError(t, err)
		dynamo.AssertItems(test.remaining)
	}
}

func TestConcurrentlyReplacedItemIsNotDeleted(t *testing.T) {
	dynamo := mt.StartDynamo(t)
	events, newer := mt.GenerateEvents(0, 10, failed), mt.GenerateEvents(0, 4, replay)
	dynamo.PutItems(events)
	replace := sync.OnceFunc(func() { dynamo.PutItems(newer) })
	table := openTable(t, dynamo.StartProxy(func(operation string, _ http.ResponseWriter, _ *http.Request) bool {
		if operation == "DeleteItem" {
			replace()
		}
		return false
	}), RateLimit{Workers: 1})
	cleaned, err := table.DeleteItems(t.Context(), selectRun(t, events), newBackup(t, table), ignoreProgress)
	mt.RequireNoError(t, err)
	assertEqual(t, DeleteResult{Counts{ThisRun: 10}, 6, 4}, cleaned)
	dynamo.AssertItems(newer)
}

func TestThrottlingAndTransientErrorsAreRetried(t *testing.T) {
	dynamo := mt.StartDynamo(t)
	events := mt.GenerateEvents(0, 12, failed)
	dynamo.PutItems(events)
	var reads, deletes atomic.Int64
	table := openTable(t, dynamo.StartProxy(func(operation string, w http.ResponseWriter, r *http.Request) bool {
		if operation == "BatchGetItem" && reads.Add(1) == 1 {
			var request struct{ RequestItems json.RawMessage }
			_ = json.NewDecoder(r.Body).Decode(&request)
			_, _ = fmt.Fprintf(w, `{"UnprocessedKeys": %s}`, request.RequestItems)
			return true
		}
		if operation != "DeleteItem" {
			return false
		}
		switch deletes.Add(1) {
		case 2, 3, 4:
			return mt.WriteError(w, http.StatusBadRequest, "ProvisionedThroughputExceededException")
		case 7:
			return mt.WriteError(w, http.StatusBadRequest, "ThrottlingException")
		case 9:
			return mt.WriteError(w, http.StatusInternalServerError, "InternalServerError")
		}
		return false
	}), RateLimit{Workers: 1})
	cleaned, err := table.DeleteItems(t.Context(), selectRun(t, events), newBackup(t, table), ignoreProgress)
	mt.RequireNoError(t, err)
	assertEqual(t, DeleteResult{Counts: Counts{ThisRun: 12}, Deleted: 12}, cleaned)
	assertEqual(t, 5, table.CountThrottled())
	dynamo.AssertItems()
}

func TestInterruptDeletesAllBackedUpItems(t *testing.T) {
	dynamo := mt.StartDynamo(t)
	events := mt.GenerateEvents(0, 600, failed)
	dynamo.PutItems(events)
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	table := openTable(t, dynamo.StartProxy(func(operation string, _ http.ResponseWriter, _ *http.Request) bool {
		if operation == "DeleteItem" {
			interrupt()
		}
		return false
	}), RateLimit{Workers: 2})
	backup := newBackup(t, table)
	cleaned, err := table.DeleteItems(ctx, selectRun(t, events), backup, ignoreProgress)
	if !errors.Is(err, context.Canceled) || cleaned.Deleted == 0 || cleaned.Deleted > 200 {
		t.Fatalf("actual %+v, %v", cleaned, err)
	}
	saved, err := ReadBackup(backup.path)
	mt.RequireNoError(t, err)
	assertEqual(t, cleaned.Deleted, saved.Items)
	assertEqual(t, 600-int(cleaned.Deleted), len(dynamo.ListItems()))
}

func TestFailuresDeleteNothingAndNameTheCause(t *testing.T) {
	dynamo := mt.StartDynamo(t)
	events := mt.GenerateEvents(0, 250, failed)
	dynamo.PutItems(events)
	selection := selectRun(t, events)

	table := openTable(t, dynamo.URL, RateLimit{Workers: 2})
	backup := newBackup(t, table)
	mt.RequireNoError(t, os.Remove(filepath.Dir(backup.path)))
	_, err := table.DeleteItems(t.Context(), selection, backup, ignoreProgress)
	assertErrorContains(t, err, "no item is deleted without a backup")

	table.Name = "missing"
	_, err = table.CountItems(t.Context(), selection, ignoreProgress)
	assertErrorContains(t, err, `no DynamoDB table "missing" in eu-west-1`)

	table = openTable(t, dynamo.StartProxy(func(operation string, w http.ResponseWriter, _ *http.Request) bool {
		return operation == "DeleteItem" && mt.WriteError(w, http.StatusBadRequest, "AccessDeniedException")
	}), RateLimit{Workers: 2})
	_, err = table.DeleteItems(t.Context(), selection, newBackup(t, table), ignoreProgress)
	assertErrorContains(t, err, "AccessDeniedException")
	dynamo.AssertItems(events)
}
