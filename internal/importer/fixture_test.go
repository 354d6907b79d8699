//go:build cgo

package importer_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/snowmend/snowmend/generate/pii"
	"github.com/snowmend/snowmend/internal/datafile"
	"github.com/snowmend/snowmend/internal/importer"
	"github.com/snowmend/snowmend/internal/simulate"
	"github.com/snowmend/snowmend/internal/testing/engine"
	"github.com/snowmend/snowmend/internal/testing/engine/engines"
	"github.com/snowmend/snowmend/schema"
	"github.com/snowmend/snowmend/schema/iglu"
	"github.com/snowmend/snowmend/schema/schematest"
	"github.com/snowmend/snowmend/warehouse"
)

func TestMain(m *testing.M) { os.Exit(engines.RunMain(m)) }

const (
	userURI    = "iglu:com.acme/user/jsonschema/1-0-0"
	orderURI   = "iglu:com.acme/order/jsonschema/1-0-0"
	pageURI    = "iglu:com.acme/webPage/jsonschema/1-0-0"
	newPageURI = "iglu:com.acme/webPage/jsonschema/1-0-1"
	// rawMarker is in every request, and nowhere else.
	rawMarker = "raw-request-marker"

	pageProperties = `"pageId": {"type": "integer"}, "seenAt": {"type": "string", "format": "date-time"}, "day": {"type": "string", "format": "date"},
		"price": {"type": "number", "multipleOf": 0.01, "minimum": 0, "maximum": 1e15}, "ratio": {"type": "number"}, "isNew": {"type": "boolean"},
		"tags": {"type": "array", "items": {"type": ["string", "null"]}}, "extra": {}, "note": {"type": ["string", "null"]},
		"order": {"type": "object", "properties": {"select": {"type": "array", "items": {"type": "object", "properties": {"n": {"type": "integer"}}}}}}`
	pageData = `{"pageId": 9007199254740993, "seenAt": "2026-03-01T12:00:00.123456+02:00", "day": "2026-03-01", "price": 123456789012345.67, "ratio": 1.5e-7, "isNew": true,
		"tags": ["a", null], "extra": {"a": [1, "two"], "b": null}, "note": "it's \\ \"quoted\"\n${x} café 😀", "order": {"select": [{"n": 1}, {}]}}`
)

var (
	schemaDocuments = map[string]string{
		userURI:    schematest.BuildObjectSchema(`"email": {"type": "string", "format": "email"}, "age": {"type": "integer"}`, "age"),
		orderURI:   schematest.BuildObjectSchema(`"contact": {"type": "string", "maxLength": 20}, "count": {"type": "integer"}`),
		pageURI:    schematest.BuildObjectSchema(pageProperties),
		newPageURI: schematest.BuildObjectSchema(pageProperties + `, "added": {"type": "string"}`),
	}
	piiConfig = pii.Config{Hash: "SHA-256", Salt: "pepper", Columns: []string{"user_id"}, Rules: []pii.Rule{
		{Field: "contexts", Schema: schematest.Must(schema.ParseCriterion(userURI)), JSONPath: "$.email"},
		{Field: "unstruct_event", Schema: schematest.Must(schema.ParseCriterion(orderURI)), JSONPath: "$.contact"},
	}}
	collectedAt = time.Date(2026, 3, 1, 10, 0, 0, 250e6, time.UTC)
	rawRequest  = map[string]any{"ipAddress": rawMarker, "headers": []string{"Cookie: " + rawMarker}}
)

func requireNoError(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// parseSchemas returns the registry's schemas, or with isPermissive, versions of them that accept any data.
func parseSchemas(isPermissive bool) *schema.Set {
	var schemas []*schema.Schema
	for uri, document := range schemaDocuments {
		if isPermissive {
			document = "{}"
		}
		schemas = append(schemas, schematest.Must(simulate.ParseSchema(uri, []byte(document))))
	}
	return schema.NewSet(schemas...)
}

func newData(uri, text string) simulate.Data {
	return simulate.Data{Schema: uri, Data: schematest.Must(simulate.DecodeJSON(text))}
}

// newTracked returns an event with an atomic column of each type. With no event, it is a page view.
func newTracked(id string, event *simulate.Data, entities ...simulate.Data) simulate.Tracked {
	tracked := simulate.Tracked{Contexts: simulate.WrapEntities(entities...), Atomic: simulate.Row{
		"event": "page_view", "event_id": id, "event_fingerprint": "f", "v_collector": "ssc-3.7.0", "v_etl": "enrich-6.10.0", "user_id": "ann",
		"collector_tstamp": simulate.FormatTime(collectedAt), "etl_tstamp": simulate.FormatTime(collectedAt.Add(time.Second)),
		"txn_id": json.Number("5"), "se_value": json.Number("1E+3"), "tr_total": json.Number("1234567890123456.78"), "geo_latitude": json.Number("53.8"),
		"br_cookies": true, "dvce_ismobile": false, "page_urlport": json.Number("443"), "page_title": "", "se_label": "null", "se_action": `\N`,
	}}
	if event != nil {
		tracked.Atomic["event"], tracked.Unstruct = "unstruct", simulate.WrapEvent(*event)
	}
	return tracked
}

func enrichEvent(tracked simulate.Tracked, isPermissive bool) simulate.Enriched {
	return schematest.Must(simulate.Enricher{Schemas: parseSchemas(isPermissive), PII: piiConfig}.EnrichEvent(tracked))
}

// formatBadRow returns Enrich's bad row for an event with an invalid user, and the valid entities.
func formatBadRow(id string, entities ...simulate.Data) string {
	return enrichEvent(newTracked(id, nil, append(entities, newData(userURI, `{"age": "7"}`))...), false).FormatEnrichBadRow(rawRequest)
}

func formatBadRows(first, end int) (lines []string) {
	template := formatBadRow("EVENT-ID")
	for n := first; n < end; n++ {
		lines = append(lines, strings.Replace(template, "EVENT-ID", fmt.Sprint("event-", n), 1))
	}
	return lines
}

func newFile(name string, lines ...string) datafile.File {
	return datafile.File{Name: name, Open: func(context.Context) (io.ReadCloser, error) {
		return io.NopCloser(strings.NewReader(strings.Join(lines, "\n"))), nil
	}}
}

// fixture is a registry, and a schema for the imported table on an engine.
type fixture struct {
	importer.Options
	t                 *testing.T
	target            *engines.Target
	registryDirectory string
}

func newFixture(t *testing.T, target *engines.Target) *fixture {
	f := &fixture{t: t, target: target, registryDirectory: t.TempDir()}
	for uri, document := range schemaDocuments {
		f.publishSchema(uri, document)
	}
	f.Log = slog.New(slog.DiscardHandler)
	f.Resolver = schematest.Must(iglu.NewResolver([]string{f.registryDirectory}))
	f.Into = schematest.Must(target.NewSchema(t.Context())).WithName("imported")
	f.Session = f.openSession()
	return f
}

func (f *fixture) openSession() warehouse.Warehouse {
	session, err := f.target.Open(f.t.Context(), warehouse.Options{})
	requireNoError(f.t, err)
	f.t.Cleanup(func() { session.Close() })
	return session
}

func (f *fixture) publishSchema(uri, document string) {
	schematest.WriteFile(f.t, filepath.Join(f.registryDirectory, "schemas", strings.TrimPrefix(uri, "iglu:")), document)
}

func (f *fixture) importFiles(files ...datafile.File) (*importer.Report, error) {
	options := f.Options
	options.Files = files
	return importer.ImportFiles(f.t.Context(), options)
}

// assertImport imports lines, and asserts the counts. expected.Read is their sum.
func (f *fixture) assertImport(expected importer.Counts, lines ...string) *importer.Report {
	f.t.Helper()
	report, err := f.importFiles(newFile("input", lines...))
	requireNoError(f.t, err)
	if expected.Read = expected.Imported + expected.Duplicates + expected.NeedsReplay + expected.Unreadable; report.Counts != expected {
		f.t.Fatalf("the report is %s, expected %+v", simulate.EncodeJSON(report), expected)
	}
	return report
}

// readRowsByID fails the test if two rows of the table have one event_id.
func (f *fixture) readRowsByID(tableName string) map[string]engine.Row {
	f.t.Helper()
	rows, err := f.target.ReadRows(f.t.Context(), f.Into.WithName(tableName))
	requireNoError(f.t, err)
	rowsByID := map[string]engine.Row{}
	for _, row := range rows {
		id := row["event_id"].(string)
		if rowsByID[id] != nil {
			f.t.Errorf("%s has several rows for %s", tableName, id)
		}
		rowsByID[id] = row
	}
	return rowsByID
}

func (f *fixture) assertRowCount(expected int) {
	f.t.Helper()
	if actual := len(f.readRowsByID(f.Into.Name)); actual != expected {
		f.t.Errorf("the table has %d events, expected %d", actual, expected)
	}
}
