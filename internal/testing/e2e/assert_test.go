//go:build cgo

package e2e

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/snowmend/snowmend/internal/simulate"
	"github.com/snowmend/snowmend/schema/table"
)

// reason is why an event is held.
type reason struct{ reason, keyword, path string }

func (r reason) matchesExpectation(expected string) bool {
	word, path, hasPath := strings.Cut(" "+expected, " at ")
	word = strings.TrimSpace(word)
	return (word == "" || word == "any" || word == r.keyword || word == r.reason) && (!hasPath || path == r.path)
}

// assertHeld takes the reasons by event id.
func (r *run) assertHeld(held map[string][]reason) {
	r.t.Helper()
	expectedCounts := map[any]int{}
	for _, e := range r.events {
		if e.held != "" {
			expectedCounts[e.tracked.Atomic["event_id"]]++
		}
	}
	for _, e := range r.events {
		reasons := held[e.tracked.Atomic["event_id"].(string)]
		switch {
		case e.anyOutcome || e.malformedFailure != nil:
		case e.held == "" && len(reasons) > expectedCounts[e.tracked.Atomic["event_id"]]:
			r.t.Errorf("%s: held for %v, and should not be", e.name, reasons)
		case e.held != "" && !slices.ContainsFunc(reasons, func(actual reason) bool { return actual.matchesExpectation(e.held) }):
			r.t.Errorf("%s: held for %v, expected %s", e.name, reasons, e.held)
		}
	}
}

// assertRows asserts that the good table contains exactly its initial rows and the repaired events' rows.
func (r *run) assertRows(held map[string][]reason) {
	r.t.Helper()
	stored, err := r.target.ReadRows(r.t.Context(), r.good.Name)
	requireNoError(r.t, err)
	byKey := map[string][]map[string]any{}
	for _, row := range stored {
		row := r.normalizeRow(row)
		r.checkLoadDate(row)
		byKey[rowKey(row)] = append(byKey[rowKey(row)], row)
	}
	take := func(key string) (rows []map[string]any) {
		rows = byKey[key]
		delete(byKey, key)
		return rows
	}

	for _, row := range r.goodRows {
		expected := r.normalizeRow(row)
		if diff := cmp.Diff([]map[string]any{expected}, take(rowKey(expected))); diff != "" {
			r.t.Errorf("a row that was already there changed:\n%s", diff)
		}
	}
	recovered := r.recovered
	for _, e := range r.events {
		if e.repaired != nil {
			expected := r.normalizeRow(recovered[0])
			recovered = recovered[1:]
			r.assertRow(e, expected, take(rowKey(expected)))
		}
	}
	for _, e := range r.events {
		rows := take(rowKey(e.tracked.Atomic))
		if e.anyOutcome && len(rows)+min(1, len(held[e.tracked.Atomic["event_id"].(string)])) != 1 {
			r.t.Errorf("%s: has %d rows, expected either one row or a hold reason", e.name, len(rows))
		} else if !e.anyOutcome && len(rows) > 0 {
			r.t.Errorf("%s: inserted unexpectedly: %.600s", e.name, simulate.EncodeJSON(rows))
		}
	}
	for key := range byKey {
		r.t.Errorf("no event accounts for the row %s", key)
	}
}

func (r *run) assertRow(e event, expected map[string]any, rows []map[string]any) {
	r.t.Helper()
	if len(rows) != 1 {
		r.t.Errorf("%s: has %d rows, expected 1", e.name, len(rows))
		return
	}
	actual := rows[0]
	if !r.keepLoadTstamp {
		at, err := time.Parse(time.RFC3339Nano, fmt.Sprint(actual["load_tstamp"]))
		if err != nil || at.Before(r.started.Add(-time.Minute)) || time.Until(at) > time.Minute {
			r.t.Errorf("%s: load_tstamp is %v, expected the time of the run in UTC", e.name, actual["load_tstamp"])
		}
		expected["load_tstamp"] = actual["load_tstamp"]
	}
	if diff := cmp.Diff(expected, actual); diff != "" {
		r.t.Errorf("%s: not the loader's row (-expected +actual):\n%s", e.name, diff)
	}
	for column, value := range e.stored {
		if field := r.complete.FindColumn(column); field != nil && (field.Type.Kind == table.JSONArray || field.Type.Kind == table.JSONObject) {
			value = simulate.EncodeJSON(value)
		}
		if diff := cmp.Diff(r.normalizeRow(simulate.Row{column: value})[column], actual[column]); diff != "" {
			r.t.Errorf("%s: %s (-expected +actual):\n%s", e.name, column, diff)
		}
	}
}

// checkLoadDate checks and removes the column that a Delta table generates.
func (r *run) checkLoadDate(row map[string]any) {
	if date, ok := row[simulate.DateColumn].(string); ok && !strings.HasPrefix(fmt.Sprint(row["load_tstamp"]), date) {
		r.t.Errorf("%s is %s where load_tstamp is %v", simulate.DateColumn, date, row["load_tstamp"])
	}
	delete(row, simulate.DateColumn)
}

func (r *run) normalizeRow(row simulate.Row) map[string]any {
	return normalizeRow(row, r.complete, r.getStyle(r.target))
}

func rowKey(row map[string]any) string {
	return fmt.Sprint(row["event_id"], " ", row["event_fingerprint"], " ", row["collector_tstamp"])
}
