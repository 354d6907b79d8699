//go:build cgo

package store_test

import (
	"testing"

	"github.com/snowmend/snowmend/generate/expr"
	"github.com/snowmend/snowmend/generate/store"
	"github.com/snowmend/snowmend/schema/table"
	"github.com/snowmend/snowmend/templates"
	"github.com/snowmend/snowmend/warehouse"
	"github.com/snowmend/snowmend/warehouse/duckdb"
)

func TestCopyBetweenNumberTypesLosesNothing(t *testing.T) {
	session, err := duckdb.Open(t.Context(), duckdb.Memory, warehouse.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	dialect, _ := templates.LoadDialect("duckdb")
	parseField := func(name string) table.Field {
		parsed, err := table.ParseType(name, dialect.TypeNames)
		if err != nil {
			t.Fatal(err)
		}
		return table.Field{Type: parsed}
	}
	for _, test := range []struct{ value, from, to, expected string }{
		{"7", "INTEGER", "SMALLINT", "7"},
		{"40000", "INTEGER", "SMALLINT", "does_not_fit type $"},
		{"7", "SMALLINT", "BIGINT", "7"},
		{"51.5", "DOUBLE", "FLOAT", "51.5"},
		{"51.5074123456", "DOUBLE", "FLOAT", "does_not_fit type $"},
		{"7", "BIGINT", "INTEGER", "7"},
		{"2147483648", "BIGINT", "INTEGER", "does_not_fit maximum $"},
		{"1.5", "DOUBLE", "BIGINT", "does_not_fit type $"},
		{"1.25", "DOUBLE", "DECIMAL(18,2)", "1.25"},
		{"1.255", "DOUBLE", "DECIMAL(18,2)", "does_not_fit multipleOf $"},
		{"7", "INTEGER", "VARCHAR", "does_not_fit type $"},
	} {
		from, to := parseField(test.from), parseField(test.to)
		value, loader := expr.Cast(expr.Text(test.value), from.Type), store.Loader{Regex: "re2"}
		outcome := expr.Coalesce(formatViolation(loader.CheckCopy(value, from, &to, nil).FindFirst()), expr.Cast(loader.CopyValue(value, to.Type), expr.String))
		sql, err := dialect.Render("probe", []expr.Item{{Value: outcome}})
		actual := ""
		if err == nil {
			err = session.RunQuery(t.Context(), warehouse.Statement{SQL: sql}, func(row warehouse.Row) error { actual = row[0].String; return nil })
		}
		if err != nil || actual != test.expected {
			t.Errorf("%s from %s to %s: got %q, %v; want %q", test.value, test.from, test.to, actual, err, test.expected)
		}
	}
}

func formatViolation(violation *expr.Expr) *expr.Expr {
	if violation == nil {
		return nil
	}
	return expr.Concat(expr.GetTupleItem(violation, 0), expr.Text(" "), expr.GetTupleItem(violation, 1), expr.Text(" "), expr.GetTupleItem(violation, 2))
}
