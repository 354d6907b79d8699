//go:build cgo

package importer_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/snowmend/snowmend/generate/query"
	"github.com/snowmend/snowmend/internal/datafile"
	"github.com/snowmend/snowmend/internal/exit"
	"github.com/snowmend/snowmend/internal/importer"
	mt "github.com/snowmend/snowmend/internal/manifest/manifesttest"
	"github.com/snowmend/snowmend/internal/simulate"
	"github.com/snowmend/snowmend/internal/testing/engine/engines"
	"github.com/snowmend/snowmend/schema"
	"github.com/snowmend/snowmend/schema/iglu"
	"github.com/snowmend/snowmend/schema/schematest"
	"github.com/snowmend/snowmend/schema/table"
	"github.com/snowmend/snowmend/warehouse"
)

func newDuckDBFixture(t *testing.T) *fixture { return newFixture(t, engines.DuckDB.RequireEngine(t)) }

// replaceOnce fails the test if line lacks old.
func replaceOnce(t *testing.T, line, old, replacement string) string {
	t.Helper()
	if !strings.Contains(line, old) {
		t.Fatalf("the line lacks %s: %s", old, line)
	}
	return strings.Replace(line, old, replacement, 1)
}

func TestSkippedLinesAreNamedWithoutContent(t *testing.T) {
	valid := formatBadRow("valid", newData(pageURI, `{"pageId": 1}`))
	edit := func(old, replacement string) string { return replaceOnce(t, valid, old, replacement) }
	f := newDuckDBFixture(t)
	f.assertImport(importer.Counts{Imported: 1}, valid)
	for _, testCase := range []struct{ line, kind, reason string }{
		{`{"a": ` + rawMarker, "", "not valid JSON"},
		{valid[:len(valid)-1], "", "not valid JSON"},
		{valid + " " + rawMarker, "", "not valid JSON"},
		{edit("valid", "caf\xe9"), "", "not UTF-8"},
		{`{"schema": "` + rawMarker + `"}`, "", "not a bad row"},
		{`[]`, "", "not a bad row"},
		{edit("schema_violations/jsonschema/2-0-1", "schema_violations/jsonschema/3-0-0"), "", "schema_violations 3-0-0 is an unknown kind or version"},
		{edit("webPage/jsonschema/1-0-0", "webPage/jsonschema/2-0-0"), "", "webPage/jsonschema/2-0-0: schema not found"},
		{edit("iglu:com.acme/webPage", rawMarker), "", "malformed schema URI"},
		{edit(rawMarker, strings.Repeat("x", datafile.MaxLineBytes)), "", "over the limit of 16 MiB"},
		{simulate.FormatBadRow("adapter_failures/jsonschema/1-0-0", "enrich", "6.10.0", nil, rawRequest), "adapter_failures", "no enriched event"},
		{simulate.FormatBadRow("loader_runtime_error/jsonschema/1-0-0", "loader", "1.0.0", "", rawMarker), "loader_runtime_error", "no enriched event"},
		{edit(`"version":"6.10.0"`, `"version":"5.2.0"`), "schema_violations", "Enrich before 5.3.0"},
		{edit(`"version":"6.10.0"`, `"version":null`), "schema_violations", "processor.version"},
		{edit(`"derived_tstamp"`, `"other"`), "schema_violations", "no derived_tstamp"},
		{edit(`"event_id"`, `"other"`), "schema_violations", "no event_id"},
		{edit(`"derived_contexts"`, `"other"`), "schema_violations", "no failure entity"},
		{edit(`\"failureType\"`, `\"other\"`), "schema_violations", "failure entity is malformed"},
		{edit(`"contexts":"{`, `"contexts":"`), "schema_violations", "contexts is not JSON"},
		{edit(`456.78"`, `456.789"`), "schema_violations", "tr_total does not fit"},
		{edit(`"txn_id":"5"`, `"txn_id":"0x5"`), "schema_violations", "txn_id does not fit"},
		{edit(`"br_cookies":1`, `"br_cookies":2`), "schema_violations", "br_cookies does not fit"},
	} {
		expected := importer.Counts{Duplicates: 2, NeedsReplay: 1}
		if testCase.kind == "" {
			expected = importer.Counts{Duplicates: 2, Unreadable: 1}
		}
		report := f.assertImport(expected, valid, "", testCase.line, valid)
		reason := append(report.ReplayReasons, report.UnreadableReasons...)[0]
		if text := string(simulate.EncodeJSON(report)); reason.Kind != testCase.kind || !strings.Contains(reason.Reason, testCase.reason) ||
			!strings.Contains(text, `"input:3`) || strings.Contains(text, rawMarker) {
			t.Errorf("actual %s, expected %q at input:3", text, testCase.reason)
		}
	}
	f.assertRowCount(1)
}

func TestUnreadableFilesDoNotStopTheOthers(t *testing.T) {
	f := newDuckDBFixture(t)
	compressed := mt.CompressGzip(strings.Join(formatBadRows(0, 400), "\n"))
	report, err := f.importFiles(newFile("a.lzo", "\x89LZO\x00"), newFile("b.gz", compressed[:len(compressed)/2]), newFile("c", formatBadRows(400, 403)...), newFile("d", slices.Repeat([]string{"x"}, 12)...))
	requireNoError(t, err)
	var actual []string
	for _, reason := range report.UnreadableReasons {
		actual = append(actual, fmt.Sprintf("%d %d %s %.21s", reason.Count, len(reason.First), reason.First[0], reason.Reason))
	}
	schematest.AssertEqual(t, actual, []string{"12 10 d:1:1 the line is not valid", "1 1 a.lzo:1 the file is in the LZ", fmt.Sprintf("1 1 b.gz:%d the file is truncated", report.Imported-2)})
	if f.assertRowCount(int(report.Imported)); report.Imported < 100 {
		t.Errorf("imported %d rows, expected those before the truncation too", report.Imported)
	}
}

func TestReformattedLinesAreDuplicates(t *testing.T) {
	f, lines := newDuckDBFixture(t), formatBadRows(0, 3)
	f.assertImport(importer.Counts{Imported: 3}, "\ufeff"+lines[0]+"\r", lines[1]+lines[2])
	f.assertImport(importer.Counts{Duplicates: 3}, lines[0], replaceOnce(t, lines[1], `"app_id":null,`, " "), replaceOnce(t, lines[2], rawMarker, "redacted"))
	f.assertImport(importer.Counts{Imported: 1}, replaceOnce(t, lines[0], `"app_id":null`, `"app_id":"another"`))
}

func TestWindowCoversRowsInAnyOrder(t *testing.T) {
	f, line := newDuckDBFixture(t), formatBadRow("EVENT-ID")
	var files []datafile.File
	for _, date := range []string{"2026-03-01", "2026-03-02", "2021-01-01", "2026-09-09", "2026-03-05", "2020-02-02"} {
		files = append(files, newFile(date, strings.NewReplacer("EVENT-ID", date, `"timestamp":"2026-03-01`, `"timestamp":"`+date).Replace(line)))
	}
	for _, expected := range []importer.Counts{{Read: 6, Imported: 6}, {Read: 6, Duplicates: 6}} {
		report, err := f.importFiles(files...)
		requireNoError(t, err)
		schematest.AssertEqual(t, report.Counts, expected)
		schematest.AssertEqual(t, *report.Window, query.Window{Since: time.Date(2020, 2, 2, 10, 0, 1, 0, time.UTC), Until: time.Date(2026, 9, 9, 10, 0, 2, 0, time.UTC)})
	}
	schematest.AssertEqual(t, f.readRowsByID("imported")["2021-01-01"]["load_tstamp"], "2021-01-01T10:00:01.25Z")
}

func TestDryRunWritesNothing(t *testing.T) {
	f := newDuckDBFixture(t)
	f.DryRun = true
	f.assertImport(importer.Counts{Imported: 2}, formatBadRows(0, 2)...)
	if _, err := f.Session.ReadTable(t.Context(), f.Into); !errors.Is(err, warehouse.ErrNoTable) {
		t.Errorf("actual %v, expected no table", err)
	}
	f.DryRun = false
	f.assertImport(importer.Counts{Imported: 2}, formatBadRows(0, 2)...)
	f.DryRun = true
	f.assertImport(importer.Counts{Imported: 1, Duplicates: 2}, formatBadRows(0, 3)...)
	f.assertRowCount(2)
}

func TestForeignTableIsRefused(t *testing.T) {
	f := newDuckDBFixture(t)
	f.loadEvents("imported", enrichEvent(newOrder("failed", `"`), false))
	_, err := f.importFiles(newFile("input", formatBadRow("new")))
	if status, _ := exit.FindStatus(err); status != exit.Refused {
		t.Errorf("actual %v, expected a refusal", err)
	}
	f.assertRowCount(1)
}

func TestOversizedAtomicValueBecomesNull(t *testing.T) {
	f, tracked := newDuckDBFixture(t), newTracked("event", nil)
	tracked.Atomic["page_title"], tracked.Atomic["v_collector"] = strings.Repeat("t", 2001), strings.Repeat("c", 101)
	enriched := enrichEvent(tracked, false)
	enriched.Atomic["page_title"] = tracked.Atomic["page_title"] // as Enrich leaves it if its failed stream is off
	f.assertImport(importer.Counts{Imported: 1}, enriched.FormatEnrichBadRow(rawRequest))
	row := f.readRowsByID("imported")["event"]
	schematest.AssertEqual(t, []any{row["page_title"], row["v_collector"]}, []any{nil, tracked.Atomic["v_collector"]})
}

func TestLoaderErrorsReplaceOnlyRejectedItems(t *testing.T) {
	const missingURI = "iglu:com.acme/missing/jsonschema/1-0-0"
	f := newDuckDBFixture(t)
	f.SkipSchemas = []schema.Criterion{schematest.Must(schema.ParseCriterion("iglu:com.acme/skipped/jsonschema/*-*-*"))}
	newEvent := func(id string, entities ...simulate.Data) simulate.Enriched {
		event := enrichEvent(newTracked(id, nil), false)
		event.Entities = entities
		return event
	}
	validUser, invalidUser, page := newData(userURI, `{"age": 1}`), newData(userURI, `{"age": "2"}`), newData(pageURI, `{"pageId": 3}`)
	f.assertImport(importer.Counts{Imported: 6},
		newEvent("one of two", validUser, invalidUser, page).FormatLoaderBadRow(userURI),
		newEvent("valid now", validUser, validUser, page).FormatLoaderBadRow(userURI),
		newEvent("not named", invalidUser, page).FormatLoaderBadRow(),
		newEvent("no schema", newData(missingURI, `{"a": 1}`), page).FormatLoaderBadRow(missingURI),
		newEvent("skipped schema", newData("iglu:com.acme/skipped/jsonschema/1-0-0", `{}`), page).FormatLoaderBadRow(),
		replaceOnce(t, newEvent("criterion", validUser, page).FormatLoaderBadRow(userURI), `"schemaKey":"`+userURI, `"schemaCriterion":"iglu:com.acme/user/jsonschema/1-*-*`))
	actual := map[string]string{}
	for id, row := range f.readRowsByID("imported") {
		users, _ := row["contexts_com_acme_user_1"].([]any)
		actual[id] = fmt.Sprint(len(users), " users, ", len(row["contexts_com_acme_web_page_1"].([]any)), " page")
		for _, entity := range row[table.FailureColumn].([]any) {
			failure := entity.(map[string]any)
			actual[id] += fmt.Sprintf("; %s %s %v", failure["failure_type"], strings.Split(failure["schema"].(string), "/")[1], failure["data"])
		}
	}
	schematest.AssertEqual(t, actual, map[string]string{
		"one of two":     `1 users, 1 page; LoaderError user {"age":"2"}`,
		"valid now":      `0 users, 1 page; LoaderError user {"age":1}; LoaderError user {"age":1}`,
		"not named":      `0 users, 1 page; LoaderError user {"age":"2"}`,
		"no schema":      `0 users, 1 page; LoaderError missing {"a":1}`,
		"skipped schema": `0 users, 1 page; LoaderError loader_runtime_error <nil>`,
		"criterion":      `0 users, 1 page; LoaderError user {"age":1}`,
	})
}

func TestChangedSchemaIsNotCoerced(t *testing.T) {
	f := newDuckDBFixture(t)
	f.assertImport(importer.Counts{Imported: 1}, formatBadRow("first", newData(pageURI, `{"pageId": 1}`)))
	f.publishSchema(pageURI, schematest.BuildObjectSchema(`"pageId": {"type": "number"}`))
	report := f.assertImport(importer.Counts{Unreadable: 1}, replaceOnce(t, formatBadRow("second", newData(pageURI, `{"pageId": 1}`)), `\"pageId\":1`, `\"pageId\":1.5`))
	if reason := report.UnreadableReasons[0].Reason; !strings.Contains(reason, "contexts_com_acme_web_page_1 has another type") {
		t.Errorf("the reason is %q", reason)
	}
}

func TestUnreachableRegistryStopsImport(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusForbidden) }))
	defer server.Close()
	f := newDuckDBFixture(t)
	f.Resolver = schematest.Must(iglu.NewResolver([]string{server.URL}))
	if _, err := f.importFiles(newFile("input", formatBadRow("event", newData(pageURI, `{}`)))); !errors.Is(err, iglu.ErrUnreachable) {
		t.Errorf("actual %v, expected %v", err, iglu.ErrUnreachable)
	}
}

// hookedLoader calls afterLoad with each file that it has loaded.
type hookedLoader struct {
	warehouse.Warehouse
	warehouse.Loader
	afterLoad func(warehouse.RowFile) error
}

func (h hookedLoader) LoadRows(ctx context.Context, file warehouse.RowFile) error {
	return errors.Join(h.Loader.LoadRows(ctx, file), h.afterLoad(file))
}

func TestRerunAfterLostReplyLoadsTheRest(t *testing.T) {
	f, temporaryDirectory, lines := newDuckDBFixture(t), t.TempDir(), formatBadRows(0, 25)
	t.Setenv("TMPDIR", temporaryDirectory)
	loadCount := 0
	f.BatchRows, f.Session = 10, hookedLoader{f.Session, f.Session.(warehouse.Loader), func(file warehouse.RowFile) error {
		if content := string(schematest.Must(os.ReadFile(file.Path))); strings.Contains(content, rawMarker) {
			t.Errorf("the request is in a temporary file: %s", content)
		}
		if loadCount++; loadCount == 2 {
			return warehouse.ErrUnknownOutcome
		}
		return nil
	}}
	if _, err := f.importFiles(newFile("input", lines...)); !errors.Is(err, warehouse.ErrUnknownOutcome) {
		t.Fatalf("actual %v, expected the load's error", err)
	}
	f.assertImport(importer.Counts{Imported: 5, Duplicates: 20}, lines...)
	f.assertRowCount(25)
	if remaining := schematest.Must(os.ReadDir(temporaryDirectory)); len(remaining) > 0 {
		t.Errorf("temporary files remain: %v", remaining)
	}
}
