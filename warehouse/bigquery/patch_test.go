package bigquery_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/snowmend/snowmend/schema/table"
	"github.com/snowmend/snowmend/templates"
	"github.com/snowmend/snowmend/warehouse"
)

// callTablesAPI bypasses the client library, and returns the fields of the table in the reply.
func (f fixture) callTablesAPI(method, suffix, body string) any {
	f.Helper()
	recorder := httptest.NewRecorder()
	path := fmt.Sprintf("/bigquery/v2/projects/%s/datasets/%s/tables%s", f.table.Catalog, f.table.Schema, suffix)
	testEngine.Service.ServeHTTP(recorder, httptest.NewRequest(method, path, strings.NewReader(body)))
	var table struct{ Schema struct{ Fields any } }
	if err := json.Unmarshal(recorder.Body.Bytes(), &table); err != nil || recorder.Code != http.StatusOK {
		f.Fatalf("%s %s returned %s", method, path, recorder.Body)
	}
	return table.Schema.Fields
}

func TestPatchKeepsPolicyTagsAndDataPolicies(t *testing.T) {
	f := newFixture(t)
	const fieldsFormat = `[
		{"name": "user_id", "type": "STRING", "policyTags": {"names": ["pii"]}, "description": "hashed"},
		{"name": "ip", "type": "STRING", "dataPolicies": [{"name": "mask"}]},
		{"name": "users", "type": "RECORD", "mode": "REPEATED", "fields": [
			{"name": "email", "type": "STRING", "policyTags": {"names": ["pii"]}}%s]}%s]`
	f.callTablesAPI(http.MethodPost, "", `{"tableReference": {"tableId": "tagged"}, "schema": {"fields": `+fmt.Sprintf(fieldsFormat, "", "")+`}}`)

	f.requireNoError(f.openSession(warehouse.Options{}).PatchSchema(t.Context(), f.table.WithName("tagged"), []table.Addition{
		{Parents: []table.Field{{Name: "users"}}, Field: newField("age", table.Int64)}, {Field: newField("day", table.Date)},
	}))

	var expected any
	f.requireNoError(json.Unmarshal(fmt.Appendf(nil, fieldsFormat, `, {"name": "age", "type": "INTEGER"}`, `, {"name": "day", "type": "DATE", "mode": "NULLABLE"}`), &expected))
	if diff := cmp.Diff(expected, f.callTablesAPI(http.MethodGet, "/tagged", "")); diff != "" {
		t.Error(diff)
	}
}

func TestAddingColumnsIsRepeatableAndSendsNoSchema(t *testing.T) {
	f := newFixture(t)
	session := f.openSession(warehouse.Options{}, func(_ http.ResponseWriter, r *http.Request) bool {
		if r.Method == http.MethodPatch {
			t.Error("the schema was resent")
		}
		return false
	})
	dialect, err := templates.LoadDialect("bigquery")
	f.requireNoError(err)
	printedDDL, err := dialect.Render("add_column", map[string]any{"Table": f.table, "Field": newField("printed", table.Bool)})
	f.requireNoError(err)
	users := newEntitiesField("users", table.Field{Name: "id", Type: table.Type{Kind: table.Int64}, NotNull: true})
	for range 2 {
		f.requireNoError(session.RunStatement(t.Context(), warehouse.Statement{SQL: printedDDL}))
		f.requireNoError(session.PatchSchema(t.Context(), f.table, []table.Addition{{Field: users}, {Field: newField("day", table.Date)}}))
	}
	definition, err := session.ReadTable(t.Context(), f.table)
	f.requireNoError(err)
	expected := []table.Field{newField("note", table.String), newField("printed", table.Bool), users, newField("day", table.Date)}
	if diff := cmp.Diff(expected, definition.Columns); diff != "" {
		t.Error(diff)
	}
	f.assertError(session.RunStatement(t.Context(), warehouse.Statement{SQL: "ALTER TABLE `" + f.table.String() + "` ADD COLUMN day DATE", ReadsNoData: true}),
		nil, "Column already exists")
}

func TestDecimalColumnsHaveTheLoadersTypeInDDLAndPatches(t *testing.T) {
	f := newFixture(t)
	session := f.openSession(warehouse.Options{})
	dialect, err := templates.LoadDialect("bigquery")
	f.requireNoError(err)
	items := newEntitiesField("items", newField("id", table.Int64))
	f.requireNoError(session.PatchSchema(t.Context(), f.table, []table.Addition{{Field: items}}))
	for i, testCase := range []struct {
		precision, scale int
		expectedType     string
	}{{38, 0, "NUMERIC"}, {38, 2, "NUMERIC"}, {18, 9, "NUMERIC"}, {18, 10, "BIGNUMERIC"}, {50, 2, "BIGNUMERIC"}} {
		field := table.Field{Name: fmt.Sprint("amount", i), Type: table.Type{Kind: table.Decimal, Precision: testCase.precision, Scale: testCase.scale}}
		f.requireNoError(session.PatchSchema(t.Context(), f.table, []table.Addition{{Field: field}, {Parents: []table.Field{items}, Field: field}}))
		definition, err := session.ReadTable(t.Context(), f.table)
		f.requireNoError(err)
		expected, err := table.ParseType(testCase.expectedType, dialect.TypeNames)
		f.requireNoError(err)
		byDDL, byPatch := definition.FindColumn(field.Name).Type, definition.FindColumn("items").Type.Element.FindField(field.Name).Type
		printedPatch, err := dialect.Render("patch_field", field)
		if f.requireNoError(err); !cmp.Equal(expected, byDDL) || !cmp.Equal(expected, byPatch) || !strings.Contains(printedPatch, `"`+testCase.expectedType+`"`) {
			t.Errorf("%+v: DDL made %+v, the patch made %+v, and the printed patch is %s", testCase, byDDL, byPatch, printedPatch)
		}
	}
}
