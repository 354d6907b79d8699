//go:build cgo

package evaluate

import (
	"strings"
	"testing"

	"github.com/snowmend/snowmend/generate/recipe"
	"github.com/snowmend/snowmend/templates"
)

func TestCheckUserSQLRejectsOnlyInvalidSyntax(t *testing.T) {
	const every = "duckdb bigquery snowflake databricks none"
	for _, testCase := range []struct{ dialects, expression, expectedError string }{
		{every, "UPPER(value", "( is not closed"},
		{every, "UPPER(value))", ") has no opening bracket"},
		{every, "value || 'a", "' is not closed"},
		{every, "value /* a", "/* is not closed"},
		{every, "value; SELECT 1", "semicolon"},
		{every, "value ||", "does not parse"},
		{every, "CONCAT(value,, 'a')", "does not parse"},
		{every, "UPPER(value) value", "does not parse"},
		{every, "CASE WHEN value = 'a' THEN 'b'", "does not parse"},
		{"duckdb", `REPLACE(value, 'it\'s', '')`, "does not parse"},
		{"duckdb", "SAFE_CAST(value AS INT64)", "does not parse"},
		{"duckdb", "UPPER(app_id)", "DuckDB rejects expr"},
		{"bigquery snowflake databricks", `REPLACE(value, '\', '')`, "' is not closed"},

		{every, "CASE WHEN value IN ('(', ';') THEN LEFT(value, 1) END -- it's )", ""},
		{every, "my_function(value)", ""},
		{"bigquery snowflake databricks none", `REPLACE(value, 'it\'s', '')`, ""},
		{"bigquery none", `IF(REGEXP_CONTAINS(value, r'\('), SAFE_CAST(value AS INT64), NULL) # )`, ""},
		{"bigquery", `SPLIT(value, ",")[SAFE_OFFSET(0)]`, ""},
		{"bigquery", `(SELECT AS VALUE x FROM UNNEST(ARRAY<STRING>[value]) x WITH OFFSET)`, ""},
		{"snowflake", `TRY_PARSE_JSON(value):a.b::string || $$'$$`, ""},
		{"snowflake databricks", `IFF(value NOT RLIKE ('a'), 1, 2)`, ""},
		{"databricks", "transform(split(value, ','), x -> x <=> 'a' 'b')", ""},
	} {
		for name := range strings.FieldsSeq(testCase.dialects) {
			dialect, _ := templates.LoadDialect(name) // nil for none
			rules := []recipe.Rule{{Fix: []recipe.Step{{Verb: recipe.SQL, Expr: testCase.expression}}}}
			_, err := CheckUserSQL(t.Context(), rules, dialect)
			if (err == nil) != (testCase.expectedError == "") || err != nil && !strings.Contains(err.Error(), testCase.expectedError) {
				t.Errorf("%s: %s: error = %v, expected %q", name, testCase.expression, err, testCase.expectedError)
			}
		}
	}
}

func FuzzScanExpression(f *testing.F) {
	f.Add("CASE WHEN value = 'a\\'' THEN f(1.5e3)[0] END /* \xff */", true)
	f.Fuzz(func(t *testing.T, text string, hasBackslashEscapes bool) {
		scan := scanExpression(text, hasBackslashEscapes)
		if rescanned := scanExpression(scan.normalized, hasBackslashEscapes); rescanned.problem != "" {
			t.Errorf("%q normalizes to %q, in which %s", text, scan.normalized, rescanned.problem)
		}
	})
}
