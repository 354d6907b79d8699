//go:build cgo

package probe_test

import (
	"testing"

	"github.com/snowmend/snowmend/generate/probe"
	"github.com/snowmend/snowmend/templates"
	"github.com/snowmend/snowmend/warehouse"
	"github.com/snowmend/snowmend/warehouse/duckdb"
)

func TestDuckDBPassesEveryProbe(t *testing.T) {
	session, err := duckdb.Open(t.Context(), duckdb.Memory, warehouse.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	dialect, err := templates.LoadDialect("duckdb")
	if err != nil {
		t.Fatal(err)
	}
	for _, p := range probe.ListProbes(dialect) {
		sql, err := probe.RenderQuery(dialect, []probe.Probe{p})
		if err != nil {
			t.Fatal(err)
		}
		actual := ""
		err = session.RunQuery(t.Context(), warehouse.Statement{SQL: sql}, func(row warehouse.Row) error {
			actual = row[0].String
			return nil
		})
		if err != nil || actual != p.Expected {
			t.Errorf("%s: actual %q, %v; expected %q\n%s", p.Name, actual, err, p.Expected, sql)
		}
	}
}
