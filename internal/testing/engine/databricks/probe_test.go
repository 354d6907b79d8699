package databricks

import (
	"strings"
	"testing"

	"github.com/snowmend/snowmend/generate/expr"
	"github.com/snowmend/snowmend/generate/probe"
)

// Printed SQL runs in the user's session, whose zone and mode can be anything.
func TestDialectTemplatesAreIndependentOfSessionSettings(t *testing.T) {
	f := newFixture(t)
	probes := probe.ListProbes(local.dialect)
	sql, err := probe.RenderQuery(local.dialect, probes)
	f.requireNoError(err)
	for _, settings := range []map[string]string{{"timezone": "UTC", "ansi_mode": "true"}, {"timezone": "Asia/Kathmandu", "ansi_mode": "false"}} {
		result := local.run(t.Context(), Statement{SQL: sql, Settings: settings})
		if result.Error != "" {
			t.Fatal(result.Error)
		}
		for i, p := range probes {
			if actual := *result.Rows[0][i]; actual != p.Expected {
				t.Errorf("with %v, %s returned %q, expected %q", settings, p.Name, actual, p.Expected)
			}
		}
	}
}

func TestALongTextDoesNotOverflowAPattern(t *testing.T) {
	f := newFixture(t)
	const pattern = `^(?:(?:(?:[^@]|\\.)+|-)\.)*@`
	var items []expr.Item
	for _, length := range []int{2998, 100_000} {
		text := expr.Text(strings.Repeat("a", length) + ".@")
		items = append(items, expr.Item{Value: expr.MatchRegex(text, pattern)}, expr.Item{Value: expr.Length(expr.Replace(text, pattern, ""))})
	}
	sql, err := local.dialect.Render("probe", items)
	f.requireNoError(err)
	f.assertQueryResult("SELECT to_json(array(struct(*))) FROM ("+sql+") AS found (a, b, c, d)", `[{"a":true,"b":0,"c":false,"d":100002}]`)
}

func TestAPayloadWithAnInfiniteNumberIsUnreadable(t *testing.T) {
	f := newFixture(t)
	for payload, expected := range map[string]string{`[-1e999]`: "", `["1e999",1e300]`: `["1e999",1.0E300]`, `["Infinity"]`: `["Infinity"]`} {
		stored := expr.GetField(expr.NewRecord(expr.Item{Name: "data", Value: expr.Text(payload)}), "data")
		sql, err := local.dialect.Render("probe", []expr.Item{{Value: expr.JSONText(expr.AsJSON(stored))}})
		f.requireNoError(err)
		f.assertQueryResult(sql, expected)
	}
}
