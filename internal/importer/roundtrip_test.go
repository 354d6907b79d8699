//go:build cgo

package importer_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/snowmend/snowmend/generate"
	"github.com/snowmend/snowmend/generate/query"
	"github.com/snowmend/snowmend/generate/recipe"
	"github.com/snowmend/snowmend/generate/store"
	"github.com/snowmend/snowmend/internal/importer"
	"github.com/snowmend/snowmend/internal/recovery"
	"github.com/snowmend/snowmend/internal/simulate"
	"github.com/snowmend/snowmend/internal/testing/engine"
	"github.com/snowmend/snowmend/internal/testing/engine/engines"
	"github.com/snowmend/snowmend/schema/schematest"
	"github.com/snowmend/snowmend/schema/table"
	"github.com/snowmend/snowmend/warehouse"
)

const roundTripRecipe = `rules:
  - {match: {schema: "` + userURI + `", keyword: type, path: age}, fix: [{cast: age}]}
  - {match: {schema: "` + orderURI + `"}, fix: [{cast: count}]}
  - {match: {schema: "iglu:com.snowplowanalytics.snowplow.badrows/loader_runtime_error/jsonschema/1-*-*"}, discard: true}`

// newOrder returns an event whose numbers are in quotes, and so invalid, if quote is set. Its first user is always valid.
func newOrder(id, quote string) simulate.Tracked {
	return newTracked(id, new(newData(orderURI, `{"contact": "bob@example.com", "count": `+quote+"2"+quote+`}`)),
		newData(pageURI, pageData), newData(userURI, `{"email": "cy@example.com", "age": 3}`), newData(userURI, `{"email": "ann@example.com", "age": `+quote+"7"+quote+`}`))
}

// compareRows ignores the named columns, and the formatting of JSON.
func compareRows(expected, actual engine.Row, ignoredColumns ...string) string {
	ignoredColumns = append(ignoredColumns, simulate.DateColumn, store.ImportID, store.ImportRowHash)
	return cmp.Diff(expected, actual,
		cmpopts.IgnoreMapEntries(func(name string, value any) bool { return value == nil || slices.Contains(ignoredColumns, name) }),
		cmp.Transformer("DecodeJSON", func(text json.RawMessage) any { return schematest.Must(simulate.DecodeJSON(string(text))) }))
}

// loadEvents creates a table as the engine's loader would, with the columns of the events.
func (f *fixture) loadEvents(tableName string, events ...simulate.Enriched) *table.Table {
	loader := simulate.Loader{Style: f.target.Style, Schemas: parseSchemas(false)}
	var rows []engine.Row
	for _, event := range events {
		rows = append(rows, schematest.Must(loader.BuildRow(event, collectedAt.Add(time.Second))))
	}
	name := f.Into.WithName(tableName)
	requireNoError(f.t, f.target.CreateTable(f.t.Context(), loader.BuildTable(name)))
	requireNoError(f.t, f.target.Load(f.t.Context(), name, rows))
	return schematest.Must(f.Session.ReadTable(f.t.Context(), name))
}

func (f *fixture) recoverEvents(failed table.Name, window query.Window) {
	f.t.Helper()
	request := recovery.Request{GoodName: f.Good.Name, FailedName: failed, Input: generate.Input{
		Rules: schematest.Must(recipe.Parse("recipe.yaml", []byte(roundTripRecipe))), Schemas: parseSchemas(false), PII: &piiConfig, Window: window, Lookback: time.Hour,
	}}
	plan, err := request.BuildPlan(f.t.Context(), f.Session)
	requireNoError(f.t, err)
	requireNoError(f.t, f.Session.RunStatement(f.t.Context(), recovery.BindSalt(plan, schematest.Must(plan.Statements.RenderBoundInsert(f.Good.Name, nil)))))
}

// TestRoundTrip sends one event through each path into the good table, and expects the row of the valid event, with its hashes, from all.
func TestRoundTrip(t *testing.T) {
	runRoundTrip := func(t *testing.T, target *engines.Target) {
		f := newFixture(t, target)
		failedBoth := enrichEvent(newOrder("both", `"`), false)
		f.Good = f.loadEvents("good", enrichEvent(newOrder("valid", ""), false))
		failed := f.loadEvents("failed", enrichEvent(newOrder("failed table", `"`), false), failedBoth)
		report := f.assertImport(importer.Counts{Imported: 4},
			failedBoth.FormatEnrichBadRow(rawRequest),
			enrichEvent(newOrder("enrich", `"`), false).FormatEnrichBadRow(rawRequest),
			enrichEvent(newOrder("loader", `"`), true).FormatLoaderBadRow(userURI, orderURI),
			enrichEvent(newOrder("runtime error", ""), false).FormatLoaderBadRow())

		imported := f.readRowsByID(f.Into.Name)
		if diff := compareRows(f.readRowsByID("failed")["both"], imported["both"], table.FailureColumn+"_0_0", table.FailureColumn); diff != "" {
			t.Errorf("the imported row differs from the failed table's:\n%s", diff)
		}
		if text := fmt.Sprintf("%s", imported); strings.Contains(text, rawMarker) {
			t.Errorf("the request is in the table: %s", text)
		}

		f.recoverEvents(failed.Name, *report.Window)
		f.recoverEvents(f.Into, *report.Window)
		good := f.readRowsByID("good")
		schematest.AssertEqual(t, slices.Sorted(maps.Keys(good)), []string{"both", "enrich", "failed table", "loader", "runtime error", "valid"})
		for id, row := range good {
			if diff := compareRows(good["valid"], row, "event_id", "load_tstamp"); diff != "" {
				t.Errorf("the row of %q differs from the valid event's:\n%s", id, diff)
			}
		}
	}
	t.Run("legacy columns", func(t *testing.T) {
		t.Parallel()
		runRoundTrip(t, &engines.Target{Engine: engines.BigQuery.RequireEngine(t).Engine, Name: engines.BigQuery.Name, Style: simulate.BigQueryLegacy})
	})
	t.Run("engines", func(t *testing.T) { engines.RunOnEach(t, runRoundTrip) })
}

// TestLaterImportExtendsTable covers the statements that only a second import runs.
func TestLaterImportExtendsTable(t *testing.T) {
	engines.RunOnEach(t, func(t *testing.T, target *engines.Target) {
		f := newFixture(t, target)
		if target.Name == "athena" { // it stores a new table beside an events table
			f.loadEvents("events", enrichEvent(newTracked("valid", nil), false))
		}
		first := formatBadRow("first", newData(pageURI, `{"pageId": 1}`))
		f.assertImport(importer.Counts{Imported: 1, Duplicates: 1}, first, first)

		// Another import stores a row after this one has read the table's keys.
		second := formatBadRow("second", newData(newPageURI, `{"added": "later version"}`), newData(userURI, `{"age": 123456}`))
		raced, concurrent := formatBadRow("raced"), *f
		concurrent.Session = f.openSession()
		f.ReportProgress = func(importer.Counts, int64) {
			if _, err := concurrent.importFiles(newFile("concurrent", raced)); err != nil {
				t.Error(err)
			}
		}
		f.assertImport(importer.Counts{Imported: 2, Duplicates: 1}, first, raced, second)
		f.assertRowCount(3)
		f.assertRowContains("second", "later version", "123456")

		// Only a version that is published after the column was made requires a new nested field.
		f.ReportProgress = nil
		f.publishSchema(strings.Replace(newPageURI, "1-0-1", "1-0-2", 1), schematest.BuildObjectSchema(`"newer": {"type": "string"}`))
		third := strings.NewReplacer("second", "third", "webPage/jsonschema/1-0-1", "webPage/jsonschema/1-0-2", "added", "newer").Replace(second)
		if target.Name == "trino" || target.Name == "athena" {
			_, err := f.importFiles(newFile("input", third))
			schematest.AssertError(t, err, "new table")
			f.assertRowCount(3)
			return
		}
		f.assertImport(importer.Counts{Imported: 1}, third)
		f.assertRowContains("third", "newer", "later version")
	})
}

func (f *fixture) assertRowContains(id string, parts ...string) {
	f.t.Helper()
	text := fmt.Sprintf("%s", f.readRowsByID(f.Into.Name)[id])
	for _, part := range parts {
		if !strings.Contains(text, part) {
			f.t.Errorf("the row of %q lacks %q: %s", id, part, text)
		}
	}
}

// TestLoadRowsRejectsInvalidValue expects no driver to store NULL instead, or to quote the value.
func TestLoadRowsRejectsInvalidValue(t *testing.T) {
	engines.RunOnEach(t, func(t *testing.T, target *engines.Target) {
		f := newFixture(t, target)
		columns := []table.Field{{Name: "event_id", Type: table.Type{Kind: table.String}}, {Name: "n", Type: table.Type{Kind: table.Int64}}}
		requireNoError(t, target.CreateTable(t.Context(), &table.Table{Name: f.Into, Columns: columns}))
		err := f.Session.(warehouse.Loader).LoadRows(t.Context(), warehouse.RowFile{
			Path:  schematest.WriteFile(t, filepath.Join(t.TempDir(), "rows.json"), `{"event_id":"a","n":"`+rawMarker+`"}`+"\n"),
			Table: f.Into, Columns: schematest.Must(f.Session.ReadTable(t.Context(), f.Into)).Columns, RowCount: 1,
		})
		if err == nil || strings.Contains(err.Error(), rawMarker) {
			t.Errorf("actual %v, expected an error without the value", err)
		}
		f.assertRowCount(0)
	})
}
