//go:build cgo

package recovery

import (
	"errors"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/snowmend/snowmend/generate/query"
	"github.com/snowmend/snowmend/internal/ledger"
	"github.com/snowmend/snowmend/internal/recovery/recoverytest"
)

var historyCount = flag.Int("history-count", 2, "the number of seeds that TestRandomHistories runs")

const stepsPerHistory = 40

// history applies random steps to the tables, and models what each event's rows may become.
type history struct {
	*fixture
	random *rand.Rand
	// now is the simulated time of the failed table's loader.
	now    time.Time
	events map[string]*modelEvent
	// commands are those that inserted rows and have not been undone completely.
	commands []*modelCommand
}

type modelEvent struct {
	failedLoadTimes []time.Time
	isRepairable    bool
	// hasTimestampIdentity is set if only its timestamps link the event's copies, so that resendEvent cannot make another.
	hasTimestampIdentity bool
	// isRecorded is set once the ledger must remember that the good table has the event.
	isRecorded bool
	// isErased is set by any erasure, and isBlocked by one of a recorded event.
	isErased, isBlocked bool
	// insertedBy is the command whose row of this event has not been undone.
	insertedBy *modelCommand
}

// modelCommand is one apply or tick.
type modelCommand struct {
	runIDs    []string
	rows      []goodRow
	isUndoing bool
}

type goodRow struct{ eventID, loadTstamp, user string }

func TestRandomHistories(t *testing.T) {
	t.Parallel()
	for seed := range uint64(*historyCount) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			runOnProtocols(t, embedded, func(env *fixture) {
				h := &history{fixture: env, random: rand.New(rand.NewPCG(seed, 0)), now: startPlus(time.Hour), events: map[string]*modelEvent{}}
				h.prepareTables()
				steps := []func(){h.loadEvents, h.loadEvents, h.resendEvent, h.eraseEvent, h.runApply, h.runApply, h.runTick, h.runUndo}
				for range stepsPerHistory {
					h.now = h.now.Add(time.Duration(1+h.random.IntN(180)) * time.Minute)
					pickRandom(h, steps)()
				}
			})
		})
	}
}

func pickRandom[T any](h *history, values []T) T { return values[h.random.IntN(len(values))] }

func (h *history) readGoodRows() (rows []goodRow) {
	for _, row := range requireValue(h.target.ReadRows(h.Context(), h.Good)) {
		user := row[recoverytest.UserColumn].([]any)[0].(map[string]any)
		rows = append(rows, goodRow{fmt.Sprint(row["event_id"]), fmt.Sprint(row["load_tstamp"]), fmt.Sprint(user["id"], " ", user["email"])})
	}
	return rows
}

func hasEvent(rows []goodRow, eventID string) bool {
	return slices.ContainsFunc(rows, func(row goodRow) bool { return row.eventID == eventID })
}

// subtractRows is the multiset difference.
func subtractRows(rows, others []goodRow) []goodRow {
	rows = slices.Clone(rows)
	for _, other := range others {
		if i := slices.Index(rows, other); i >= 0 {
			rows = slices.Delete(rows, i, i+1)
		}
	}
	return rows
}

// pickEvent returns "" if no event meets isEligible.
func (h *history) pickEvent(isEligible func(id string, event *modelEvent) bool) string {
	ids := slices.DeleteFunc(slices.Sorted(maps.Keys(h.events)), func(id string) bool { return !isEligible(id, h.events[id]) })
	if len(ids) == 0 {
		return ""
	}
	return pickRandom(h, ids)
}

// resendEvent delivers a failed event again: to the failed table, or, if a run has recovered it, to the good table.
func (h *history) resendEvent() {
	id := h.pickEvent(func(_ string, event *modelEvent) bool {
		return event.isRepairable && !event.isErased && !event.hasTimestampIdentity && h.now.Sub(event.failedLoadTimes[0]) < 2*day
	})
	switch event := h.events[id]; {
	case event == nil:
	case event.insertedBy != nil && !event.insertedBy.isUndoing && h.random.IntN(2) == 0:
		h.Logf("resend %s as valid", id)
		h.loadRows(valid(id, time.Now().Add(time.Second).Truncate(time.Millisecond)))
	default:
		h.Logf("resend %s at %s", id, h.now)
		h.loadFailedCopy(id)
	}
}

func (h *history) eraseEvent() {
	rows := h.readGoodRows()
	if id := h.pickEvent(func(id string, _ *modelEvent) bool { return hasEvent(rows, id) }); id != "" {
		event := h.events[id]
		event.isErased, event.isBlocked = true, event.isRecorded && !event.isBeingUndone()
		h.Logf("erase %s (blocked: %t)", id, event.isBlocked)
		h.eraseRow(id)
	}
}

func (e *modelEvent) isBeingUndone() bool { return e.insertedBy != nil && e.insertedBy.isUndoing }

func (e *modelEvent) countFailedRows(window query.Window) (rowCount int64) {
	for _, loadTime := range e.failedLoadTimes {
		if !loadTime.Before(window.Since) && loadTime.Before(window.Until) {
			rowCount++
		}
	}
	return rowCount
}

// runCommand kills one command in three after a random write, and returns whether the command succeeded.
// It asserts that the command does not write the failed table.
func (h *history) runCommand(description string, command func(hook) error) bool {
	writeCount, killIndex := 0, 1+h.random.IntN(12)
	if h.random.IntN(3) > 0 {
		killIndex = 0
	}
	failedRows := requireValue(h.ListEventIDs(h.Context(), h.Failed))
	err := command(withCrash(func(c *call) error {
		if c.writes {
			if writeCount++; writeCount == killIndex {
				return crashAfter(c)
			}
		}
		return c.sendToWarehouse()
	}))
	h.Logf("%s (%d writes): %v", description, writeCount, err)
	isUndoneRule := IsRejection(err) && strings.Contains(err.Error(), "was undone")
	if err != nil && !isUndoneRule && !errors.Is(err, errCrashed) {
		h.Fatal(err)
	}
	if actual := requireValue(h.ListEventIDs(h.Context(), h.Failed)); actual != failedRows {
		h.Fatalf("the failed table has %q, expected %q", actual, failedRows)
	}
	h.advanceLockClock(day)
	return err == nil
}

func (h *history) runApply() {
	h.request.Window = query.Window{Since: maxTime(start, h.now.Add(-time.Duration(1+h.random.IntN(48))*time.Hour)), Until: h.now}
	h.runRecovery("apply since "+h.request.Window.Since.String(), h.request.Window, h.tryApply)
}

func (h *history) runTick() {
	h.runRecovery("tick", query.Window{Since: start, Until: h.now}, func(hook hook) (*Report, error) { return h.tryTick(hook, h.now) })
}

// runRecovery asserts what a command inserts. If it succeeds, no repairable event of window may be left.
func (h *history) runRecovery(description string, window query.Window, run func(hook) (*Report, error)) {
	h.request.KeepLoadTstamp, h.options.BatchRows = h.random.IntN(3) == 0, int64(h.random.IntN(3))
	rowsBefore, runsBefore := h.readGoodRows(), h.listRuns()
	var report *Report
	succeeded := h.runCommand(description, func(hook hook) (err error) {
		report, err = run(hook)
		return err
	})
	rows := h.readGoodRows()
	if deleted := subtractRows(rowsBefore, rows); len(deleted) > 0 {
		h.Fatalf("deleted %v", deleted)
	}
	command := &modelCommand{rows: subtractRows(rows, rowsBefore)}
	for i, row := range command.rows {
		event := h.events[row.eventID]
		switch {
		case hasEvent(rowsBefore, row.eventID) || hasEvent(command.rows[:i], row.eventID):
			h.Fatalf("inserted %s twice", row.eventID)
		case event.isBlocked:
			h.Fatalf("inserted the erased event %s", row.eventID)
		case !event.isRepairable || row.user != "7 ann@example.com":
			h.Fatalf("inserted the wrong row %v", row)
		}
		// Without transactions, the keys of a killed run are pending until the next run.
		event.insertedBy, event.isRecorded = command, succeeded || !h.noTransactions
	}
	for _, run := range h.listRuns() {
		if !slices.ContainsFunc(runsBefore, func(earlier *ledger.Run) bool { return earlier.ID == run.ID }) {
			command.runIDs = append(command.runIDs, run.ID)
		}
	}
	if len(command.rows) > 0 {
		h.commands = append(h.commands, command)
	}
	if !succeeded {
		return
	}
	reports := append(report.Resumed, report)
	if actual := sumInserted(reports); actual != int64(len(command.rows)) {
		h.Fatalf("reported %d inserted rows, and inserted %v", actual, command.rows)
	}
	for _, report := range reports {
		if report.Status == ledger.Done {
			h.assertAccounting(report, rows)
		}
	}
	for id, event := range h.events {
		if event.isRepairable && !event.isErased && !event.isBeingUndone() && event.countFailedRows(window) > 0 && !hasEvent(rows, id) {
			h.Fatalf("%s was not recovered", id)
		}
	}
}

// assertAccounting also marks the events that report counted as duplicates or possible duplicates as recorded.
func (h *history) assertAccounting(report *Report, rows []goodRow) {
	var expected int64
	for id, event := range h.events {
		rowCount := event.countFailedRows(report.Window)
		expected += rowCount
		event.isRecorded = event.isRecorded || rowCount > 0 && hasEvent(rows, id)
	}
	if report.Matched != expected || report.Inserted+report.Duplicates+report.Held != expected {
		h.Fatalf("counts = %+v, expected %d matched rows", report.Counts, expected)
	}
}

func (h *history) runUndo() {
	if len(h.commands) == 0 {
		return
	}
	command, rowsBefore := pickRandom(h, h.commands), h.readGoodRows()
	command.isUndoing = true
	succeeded := h.runCommand(fmt.Sprint("undo ", command.rows), func(hook hook) error {
		_, err := h.tryUndo(hook, UndoOptions{}, command.runIDs...)
		return err
	})
	// An interrupted undo may have freed a key, after which another command can insert an equal row.
	ownedRows := slices.DeleteFunc(slices.Clone(command.rows), func(row goodRow) bool { return h.events[row.eventID].insertedBy != command })
	rows, expected := h.readGoodRows(), subtractRows(rowsBefore, ownedRows)
	if len(subtractRows(expected, rows)) > 0 || len(subtractRows(rows, rowsBefore)) > 0 || succeeded && len(rows) != len(expected) {
		h.Fatalf("the good table has %v, expected %v", rows, expected)
	}
	for _, row := range ownedRows {
		event := h.events[row.eventID]
		event.isRecorded = hasEvent(rows, row.eventID) && succeeded
		if succeeded {
			event.insertedBy = nil
		}
	}
	if succeeded {
		h.commands = slices.DeleteFunc(h.commands, func(other *modelCommand) bool { return other == command })
	}
}
