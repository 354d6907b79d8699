//go:build cgo

package duckdb_test

import (
	"encoding/json"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/snowmend/snowmend/internal/testing/engine"
	"github.com/snowmend/snowmend/internal/testing/engine/duckdb"
	"github.com/snowmend/snowmend/schema/table"
)

func TestLoadedRowsRoundTrip(t *testing.T) {
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	testEngine, err := duckdb.StartServer(t.Context())
	check(err)
	defer testEngine.Close()
	name, err := testEngine.NewSchema(t.Context())
	check(err)

	item := table.Type{Kind: table.Struct, Fields: []table.Field{
		{Name: "at", Type: table.Type{Kind: table.Timestamp}},
		{Name: "day", Type: table.Type{Kind: table.Date}},
		{Name: "exact", Type: table.Type{Kind: table.Decimal, Precision: 38, Scale: 2}},
		{Name: "ok", Type: table.Type{Kind: table.Bool}},
	}}
	table := &table.Table{Name: name.WithName("events"), Columns: []table.Field{
		{Name: "items", Type: table.Type{Kind: table.Array, Element: &item}},
		{Name: "raw", Type: table.Type{Kind: table.Other, Name: "JSON"}},
		{Name: "text", Type: table.Type{Kind: table.String}},
		{Name: "zoned", Type: table.Type{Kind: table.ZonedTimestamp}},
	}}
	expected := []engine.Row{{
		"items": []any{nil, map[string]any{
			"at": "2026-01-02T03:04:05.678901Z", "day": "2026-01-02", "exact": json.Number("123456789012345678901234.56"), "ok": false,
		}},
		"raw": json.RawMessage(`"quoted"`), "text": "it's \\ \n 😀", "zoned": "2026-01-02T03:04:05Z",
	}}
	check(testEngine.CreateTable(t.Context(), table))
	check(testEngine.Load(t.Context(), table.Name, expected))
	actual, err := testEngine.ReadRows(t.Context(), table.Name)
	check(err)
	if diff := cmp.Diff(expected, actual); diff != "" {
		t.Error(diff)
	}
}
