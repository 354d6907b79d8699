package bigquery_test

import (
	"encoding/json"
	"testing"

	"github.com/snowmend/snowmend/generate/expr"
	"github.com/snowmend/snowmend/generate/probe"
	"github.com/snowmend/snowmend/templates"
	"github.com/snowmend/snowmend/warehouse"
)

func (d dataset) queryFirstValue(sql string) (actual string) {
	d.Helper()
	if err := d.session.RunQuery(d.Context(), warehouse.Statement{SQL: sql}, func(row warehouse.Row) error {
		actual = row[0].String
		return nil
	}); err != nil {
		d.Errorf("%v\n%s", err, sql)
	}
	return actual
}

func TestDialectSatisfiesEveryContract(t *testing.T) {
	d := newDataset(t)
	dialect, err := templates.LoadDialect("bigquery")
	requireNoError(t, err)
	for _, p := range probe.ListProbes(dialect) {
		sql, err := probe.RenderQuery(dialect, []probe.Probe{p})
		requireNoError(t, err)
		if actual := d.queryFirstValue(sql); actual != p.Expected {
			t.Errorf("%s: actual %q, expected %q\n%s", p.Name, actual, p.Expected, sql)
		}
	}
}

// BigQuery's JSON paths cannot express every key.
func TestEditsSupportAnyKey(t *testing.T) {
	d := newDataset(t)
	dialect, err := templates.LoadDialect("bigquery")
	requireNoError(t, err)
	for _, key := range []string{"", `\`, `a\`, `a\"b`, `a\\b`, `"`, `"a"`, "a\nb", "0", "*", "$", "a[0]"} {
		document, err := json.Marshal(map[string]int{key: 1, "other": 2})
		requireNoError(t, err)
		object := expr.JSONLiteral(string(document))
		set := expr.SetMember(object, key, expr.JSONLiteral("3"))
		sql, err := dialect.Render("probe", []expr.Item{{Value: expr.Concat(
			expr.GetScalarText(expr.GetMember(object, key)), expr.GetScalarText(expr.GetMember(set, "other")), expr.GetScalarText(expr.GetMember(set, key)),
			expr.JSONText(expr.RemoveMember(object, key)),
		)}})
		requireNoError(t, err)
		if actual := d.queryFirstValue(sql); actual != `123{"other":2}` {
			t.Errorf("key %q returned %s", key, actual)
		}
	}
}
