package bigquery_test

import (
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	bq "cloud.google.com/go/bigquery"
	"github.com/google/go-cmp/cmp"

	"github.com/snowmend/snowmend/generate/expr"
	"github.com/snowmend/snowmend/generate/query"
	"github.com/snowmend/snowmend/internal/testing/engine"
	"github.com/snowmend/snowmend/schema/table"
	"github.com/snowmend/snowmend/templates"
	"github.com/snowmend/snowmend/warehouse"
	"github.com/snowmend/snowmend/warehouse/bigquery"
)

func newEntitiesField(name string, fields ...table.Field) table.Field {
	return table.Field{Name: name, Type: table.Type{Kind: table.Array, ElementNotNull: true, Element: &table.Type{Kind: table.Struct, Fields: fields}}}
}

func TestTableReadsTypesAndPartitioning(t *testing.T) {
	f := newFixture(t)
	expected := &table.Table{
		Name: f.table.WithName("events"), Comment: "the good ones",
		Partition: table.Partition{Column: "load_tstamp", Span: 24 * time.Hour, Required: true, Expiry: 90 * 24 * time.Hour},
		Columns: []table.Field{
			newField("load_tstamp", table.Timestamp),
			{Name: "event_id", Type: table.Type{Kind: table.String, Length: 36}, NotNull: true},
			{Name: "total", Type: table.Type{Kind: table.Decimal, Precision: 38, Scale: 9}},
			{Name: "rate", Type: table.Type{Kind: table.Decimal, Precision: 76, Scale: 38}},
			{Name: "place", Type: table.Type{Kind: table.Other, Name: "GEOGRAPHY"}},
			newEntitiesField("only_here", newField("n", table.Int64), newField("x", table.Double), newField("data", table.JSON), newEntitiesField("inner", newField("on", table.Date))),
		},
	}
	f.requireNoError(testEngine.CreateTable(t.Context(), expected))
	s := f.openSession(warehouse.Options{})
	actual, err := s.ReadTable(t.Context(), expected.Name)
	if f.requireNoError(err); !cmp.Equal(expected, actual) {
		t.Error(cmp.Diff(expected, actual))
	}
	_, err = s.ReadTable(t.Context(), f.table.WithName("Events"))
	f.assertError(err, warehouse.ErrNoTable, "letter case")
	names, err := s.FindTablesWithColumn(t.Context(), "ONLY_here")
	if f.requireNoError(err); !slices.Contains(names, expected.Name) || slices.Contains(names, f.table) {
		t.Errorf("found the column in %v", names)
	}
}

func TestLedgerScopeIgnoresCaseInACaseInsensitiveDataset(t *testing.T) {
	f := newFixture(t)
	server := httptest.NewServer(testEngine.Service)
	defer server.Close()
	client, err := bigquery.NewClient(t.Context(), "bigquery://case-project", warehouse.Options{Endpoint: server.URL})
	f.requireNoError(err)
	dialect, err := templates.LoadDialect("bigquery")
	f.requireNoError(err)
	for datasetID, ignoresCase := range map[string]bool{"sensitive": false, "insensitive": true} {
		dataset, s := client.Dataset(datasetID), f.openSession(warehouse.Options{})
		f.requireNoError(dataset.Create(t.Context(), &bq.DatasetMetadata{Location: "europe-west2", IsCaseInsensitive: ignoresCase}))
		f.requireNoError(dataset.Table("EVENTS").Create(t.Context(), &bq.TableMetadata{Schema: bq.Schema{{Name: "id", Type: bq.StringFieldType}}}))
		good, err := s.ReadTable(t.Context(), table.Name{Catalog: "case-project", Schema: datasetID, Name: "EVENTS"})
		f.requireNoError(err)
		sql, err := dialect.Render("probe", []expr.Item{{Name: "is_in_scope", Value: query.BuildLedgerScope(dialect, good, "good_table")}})
		f.requireNoError(err)
		actual := ""
		f.requireNoError(s.RunQuery(t.Context(), warehouse.Statement{SQL: sql + " FROM (SELECT 'events' AS good_table)"}, func(row warehouse.Row) error {
			actual = row[0].String
			return nil
		}))
		if actual != strconv.FormatBool(ignoresCase) {
			t.Errorf("in dataset %s, a key of events is in the scope of EVENTS: %q", datasetID, actual)
		}
	}
}

func TestTablesInOtherProjectsAndLocations(t *testing.T) {
	f := newFixture(t)
	server := httptest.NewServer(testEngine.Service)
	defer server.Close()
	other, err := bigquery.NewClient(t.Context(), "bigquery://other-project", warehouse.Options{Endpoint: server.URL})
	f.requireNoError(err)
	for dataset, location := range map[string]string{"_near": "europe-west2", "_far": "US"} {
		handle := other.Dataset(f.table.Schema + dataset)
		f.requireNoError(handle.Create(t.Context(), &bq.DatasetMetadata{Location: location}))
		f.requireNoError(handle.Table("t").Create(t.Context(), &bq.TableMetadata{Schema: bq.Schema{{Name: "note", Type: bq.StringFieldType}}}))
	}
	s := f.openSession(warehouse.Options{})
	near := table.Name{Catalog: "other-project", Schema: f.table.Schema + "_near", Name: "t"}
	_, err = s.ReadTable(t.Context(), near)
	f.requireNoError(err)
	f.requireNoError(s.RunStatement(t.Context(), f.buildStatement("INSERT INTO $t SELECT COUNT(*) || '' FROM `"+near.String()+"`")))
	f.assertRowCount(2)
	_, err = s.ReadTable(t.Context(), table.Name{Catalog: "other-project", Schema: f.table.Schema + "_far", Name: "t"})
	f.assertError(err, nil, "is in US and the other tables are in europe-west2")
}

func TestPatchKeepsConcurrentlyAddedColumns(t *testing.T) {
	f := newFixture(t)
	loader := f.openSession(warehouse.Options{})
	users := newEntitiesField("users", newField("id", table.Int64))
	f.requireNoError(loader.PatchSchema(t.Context(), f.table, []table.Addition{{Field: users}}))
	f.requireNoError(testEngine.Load(t.Context(), f.table, []engine.Row{{"users": []any{map[string]any{"id": "1"}}}}))
	stale := f.openSession(warehouse.Options{})

	isPatch := func(r *http.Request) bool { return r.Method == http.MethodPatch }
	var race sync.Once
	s := f.openSession(warehouse.Options{}, func(_ http.ResponseWriter, r *http.Request) bool {
		if isPatch(r) {
			race.Do(func() {
				if err := loader.PatchSchema(t.Context(), f.table, []table.Addition{{Field: newField("added_by_loader", table.Bool)}}); err != nil {
					t.Error(err)
				}
			})
		}
		return false
	}, dropResponses(2, isPatch))
	name := newField("name", table.String)
	name.NotNull = true
	f.requireNoError(s.PatchSchema(t.Context(), f.table, []table.Addition{{Parents: []table.Field{users}, Field: name}, {Field: newField("added_by_patch", table.Date)}}))

	actual, err := s.ReadTable(t.Context(), f.table)
	expected := []table.Field{
		newField("note", table.String), newEntitiesField("users", newField("id", table.Int64), newField("name", table.String)),
		newField("added_by_patch", table.Date), newField("added_by_loader", table.Bool),
	}
	if f.requireNoError(err); !cmp.Equal(expected, actual.Columns) {
		t.Error(cmp.Diff(expected, actual.Columns))
	}
	f.requireNoError(s.RunStatement(t.Context(), f.buildStatement("INSERT INTO $t SELECT * FROM $t WHERE users[SAFE_OFFSET(0)].name IS NULL")))
	f.assertRowCount(4)
	oldShape := []warehouse.Statement{f.buildStatement("INSERT INTO $t (users) SELECT [STRUCT(1 AS id)]")}
	f.assertError(stale.RunTransaction(t.Context(), oldShape), warehouse.ErrTableChanged, f.table.String())
}

func TestResolveName(t *testing.T) {
	s, err := bigquery.Open(t.Context(), "bigquery://billing", warehouse.Options{Endpoint: "http://127.0.0.1:1"})
	if err != nil {
		t.Fatal(err)
	}
	for text, expected := range map[string]string{
		"atomic.Events":            "billing.atomic.Events",
		"my-data.atomic.events":    "my-data.atomic.events",
		"my-data:atomic.events":    "my-data.atomic.events",
		"`my-data.atomic.events`":  "my-data.atomic.events",
		"`my-data`.atomic.`ev en`": "my-data.atomic.ev en",
		"events":                   "names no dataset",
	} {
		name, err := s.ResolveName(text)
		if err == nil && name.String() != expected || err != nil && !strings.Contains(err.Error(), expected) {
			t.Errorf("%s gave %s, %v; expected %s", text, name, err, expected)
		}
	}
}

func TestOpenExplainsBadSettings(t *testing.T) {
	// Naming a file keeps the library from looking anywhere else for credentials.
	t.Setenv("GOOGLE_APPLICATION_CREDENTIALS", filepath.Join(t.TempDir(), "absent.json"))
	for _, test := range []struct{ address, endpoint, expected string }{
		{"bigquery://", "http://127.0.0.1:1", "bigquery://PROJECT"},
		{"bigquery://project/dataset", "http://127.0.0.1:1", "bigquery://PROJECT"},
		{"bigquery://project", "127.0.0.1:1", "https://HOST"},
		{"bigquery://project", "http://bigquery.invalid", "not encrypted"},
		{"bigquery://project", "https://127.0.0.1:1", "gcloud auth application-default login"},
	} {
		if _, err := bigquery.Open(t.Context(), test.address, warehouse.Options{Endpoint: test.endpoint}); err == nil || !strings.Contains(err.Error(), test.expected) {
			t.Errorf("%s at %s gave %v, expected %q", test.address, test.endpoint, err, test.expected)
		}
	}
}
