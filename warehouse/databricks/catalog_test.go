package databricks_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	engine "github.com/snowmend/snowmend/internal/testing/engine/databricks"
	"github.com/snowmend/snowmend/schema/table"
	"github.com/snowmend/snowmend/warehouse"
)

var describedName = table.Name{Catalog: "a", Schema: "b", Name: "c"}

// readDescribedTable reads a table for which a query has the row type rowType, and DESCRIBE AS JSON returns document.
func (w *workspace) readDescribedTable(rowType, document string) (*table.Table, error) {
	w.answer = func(_ context.Context, statement engine.Statement) engine.Result {
		if strings.HasPrefix(statement.SQL, "DESCRIBE") {
			return newTextResult(document)
		}
		return newTextResult(rowType)
	}
	return w.openSession(warehouse.Options{}).ReadTable(w.Context(), describedName)
}

func TestResolveNameIsCanonical(t *testing.T) {
	w := newWorkspace(t)
	session := w.openSession(warehouse.Options{})
	for text, expected := range map[string]string{
		"Events": "main.default.events", "atomic.`EVENTS`": "main.atomic.events", "`My-Lake`.atomic.`a``b`": "my-lake.atomic.a`b",
	} {
		if name, err := session.ResolveName(text); err != nil || name.String() != expected {
			t.Errorf("%s resolves to %s, %v", text, name, err)
		}
	}
}

func TestReadsDatabricksSpecificMetadata(t *testing.T) {
	w := newWorkspace(t)
	definition, err := w.readDescribedTable("struct<load_tstamp_date:date,LOCAL:timestamp_ntz,tags:map<string,float>,name:string collate UTF8_LCASE>", `{"type": "MATERIALIZED_VIEW", "partition_columns": ["name"], "columns": [
		{"name": "name", "type": {"name": "varchar", "length": 9}, "nullable": false},
		{"name": "load_tstamp_date", "type": {"name": "date"}, "nullable": true},
		{"name": "local", "type": {"name": "timestamp_ntz"}},
		{"name": "tags", "type": {"name": "map", "key_type": {"name": "string"}, "value_type": {"name": "float"}}}]}`)
	w.requireNoError(err)
	expected := &table.Table{Name: definition.Name, View: true, Columns: []table.Field{
		{Name: "name", Type: table.Type{Kind: table.String, Length: 9}, NotNull: true},
		{Name: "load_tstamp_date", Type: table.Type{Kind: table.Date}},
		{Name: "local", Type: table.Type{Kind: table.Other, Name: "TIMESTAMP_NTZ"}},
		{Name: "tags", Type: table.Type{Kind: table.Other, Name: "MAP<STRING, FLOAT>"}},
	}}
	if diff := cmp.Diff(expected, definition); diff != "" {
		t.Error(diff)
	}
}

func TestRejectsIncompleteDescription(t *testing.T) {
	w := newWorkspace(t)
	for _, document := range []string{
		``,
		`{"columns": [{"name": "a", "type": {"name": "str`,
		`{"columns": [{"name": "a", "type": {"name": "struct"}}]}`,
		`{"columns": [{"name": "a", "type": {"name": "array"}}]}`,
		`{"columns": [{"name": "a", "type": {"name": "struct<b:int,... 3 more fields>"}}]}`,
	} {
		_, err := w.readDescribedTable("struct<a:int>", document)
		w.assertError(err, nil, "a.b.c is incomplete")
	}
}

func TestRestrictsWritesToExternalTablesOnS3(t *testing.T) {
	w := newWorkspace(t)
	for _, testCase := range []struct {
		tableType, location string
		isRestricted        bool
	}{
		{"EXTERNAL", "s3://lake/events", true},
		{"EXTERNAL", "S3A://lake/events", true},
		{"EXTERNAL", "s3n://lake/events", true},
		{"EXTERNAL", "dbfs:/mnt/lake/events", true},
		{"EXTERNAL", "", true},
		{"EXTERNAL", "abfss://lake@account.dfs.core.windows.net/events", false},
		{"EXTERNAL", "gs://lake/events", false},
		{"MANAGED", "s3://metastore/tables/1", false},
		{"STREAMING_TABLE", "s3://metastore/tables/2", false},
	} {
		table, err := w.readDescribedTable("struct<a:int>",
			fmt.Sprintf(`{"type": %q, "location": %q, "columns": [{"name": "a", "type": {"name": "int"}}]}`, testCase.tableType, testCase.location))
		w.requireNoError(err)
		if err := warehouse.CheckWritable(table); errors.Is(err, warehouse.ErrUnsafeWrite) != testCase.isRestricted {
			t.Errorf("%+v: CheckWritable returned %v", testCase, err)
		}
	}
}

func TestRereadsATableThatChangesBetweenItsTwoQueries(t *testing.T) {
	w := newWorkspace(t)
	const document = `{"columns": [{"name": "a", "type": {"name": "int"}}, {"name": "b", "type": {"name": "int"}}]}`
	callbacks := []string{"struct<a:int>", document, "struct<a:int,b:int>", document}
	w.answer = func(context.Context, engine.Statement) engine.Result {
		return newTextResult(callbacks[len(w.listStatements())-1])
	}
	if table, err := w.openSession(warehouse.Options{}).ReadTable(t.Context(), describedName); err != nil || len(table.Columns) != 2 {
		t.Errorf("Table returned %+v, %v; expected 2 columns", table, err)
	}
}

func TestRejectsAnIncompleteInformationSchemaOnAnOldRuntime(t *testing.T) {
	w := newWorkspace(t)
	for expectedMessage, columns := range map[string]engine.Result{
		"a.b.c is incomplete":                 newTextResult("a", "struct<b:int,... 3 more fields>", "YES", "0", "MANAGED", "", ""),
		"register the table in Unity Catalog": {},
	} {
		w.answer = func(_ context.Context, statement engine.Statement) engine.Result {
			if strings.HasPrefix(statement.SQL, "DESCRIBE") {
				return engine.Result{Error: "[PARSE_SYNTAX_ERROR] Syntax error at or near 'JSON'.", State: "42601"}
			}
			if strings.Contains(statement.SQL, "information_schema") {
				return columns
			}
			return newTextResult("struct<a:int>")
		}
		_, err := w.openSession(warehouse.Options{}).ReadTable(t.Context(), describedName)
		w.assertError(err, nil, expectedMessage)
	}
}
