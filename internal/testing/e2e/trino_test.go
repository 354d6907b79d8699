//go:build cgo

package e2e

import (
	"fmt"
	"testing"

	"github.com/snowmend/snowmend/generate/expr"
	"github.com/snowmend/snowmend/generate/probe"
	"github.com/snowmend/snowmend/internal/simulate"
	"github.com/snowmend/snowmend/internal/testing/engine/engines"
	"github.com/snowmend/snowmend/templates"
	"github.com/snowmend/snowmend/warehouse"
)

func TestTrinoPassesEveryProbe(t *testing.T) {
	t.Parallel()
	session := requireValue(engines.Trino.RequireEngine(t).Open(t.Context(), warehouse.Options{}))
	defer session.Close()
	r := &run{t: t, target: engines.Trino, session: session}
	dialect := requireValue(templates.LoadDialect("trino"))
	probes := probe.ListProbes(dialect)
	var actual []string
	r.runQuery(requireValue(probe.RenderQuery(dialect, probes)), nil, func(row warehouse.Row) { actual = row.ListTexts() })
	for i, p := range probes {
		if actual[i] != p.Expected {
			t.Errorf("%s returned %q, expected %q", p.Name, actual[i], p.Expected)
		}
	}
}

func TestTrinoReadsAPayloadWithAnInfiniteNumberAsNull(t *testing.T) {
	t.Parallel()
	session := requireValue(engines.Trino.RequireEngine(t).Open(t.Context(), warehouse.Options{}))
	defer session.Close()
	r := &run{t: t, target: engines.Trino, session: session}
	for payload, expected := range map[string]string{`[-1e999]`: "", `["1e999",1e300]`: `["1e999",1.0E300]`, `["Infinity"]`: `["Infinity"]`} {
		stored := expr.GetField(expr.NewRecord(expr.Item{Name: "data", Value: expr.Text(payload)}), "data")
		sql := requireValue(requireValue(templates.LoadDialect("trino")).Render("probe", []expr.Item{{Value: expr.AsJSON(stored)}}))
		r.runQuery(sql, nil, func(row warehouse.Row) {
			if row[0].String != expected {
				t.Errorf("%s was read as %q, expected %q", payload, row[0].String, expected)
			}
		})
	}
}

// TestWideSchemaOnTrino has more properties than an ARRAY constructor takes, and more checks than fit in one JVM method.
func TestWideSchemaOnTrino(t *testing.T) {
	t.Parallel()
	const propertyCount = 260
	properties, valid := map[string]any{}, map[string]any{}
	for i := range propertyCount {
		name := fmt.Sprintf("p%03d", i)
		properties[name], valid[name] = map[string]any{"type": "string", "maxLength": 4}, name
	}
	document := simulate.EncodeJSON(map[string]any{"type": "object", "additionalProperties": false, "properties": properties})
	testCase := schemaCase{name: "wide", schema: requireValue(simulate.ParseSchema(expandURI("wide/1-0-0"), document)), entity: true}
	for _, data := range []map[string]any{valid, {"p000": "too long"}, {"p130": true}, {"p259": "too long"}, {"p260": ""}} {
		testCase.samples = append(testCase.samples, sample{sent: data, expected: data, valid: len(data) == propertyCount})
	}
	loadScenario(t, engines.Trino.RequireEngine(t), buildScenario(engines.Trino, testCase)).runPrintedSQL(1)
}
