package query

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/snowmend/snowmend/generate/expr"
	"github.com/snowmend/snowmend/generate/recipe"
	"github.com/snowmend/snowmend/generate/route"
	"github.com/snowmend/snowmend/templates"
)

func newTestPipeline(t *testing.T, routeCount int) *Pipeline {
	t.Helper()
	dialect, err := templates.LoadDialect("duckdb")
	if err != nil {
		t.Fatal(err)
	}
	p := NewPipeline(dialect, "source")
	p.routeID = expr.ReadAlias("rule_id", expr.Int64)
	for i := range routeCount {
		p.routes = append(p.routes, &route.Route{ID: i + 1, RuleIndex: i, Rule: &recipe.Rule{}, Action: route.Discard})
	}
	return p
}

func renderStages(t *testing.T, p *Pipeline, consumers ...*expr.Expr) string {
	t.Helper()
	stages, _ := p.CompileStages(consumers...)
	sql, err := p.dialect.Render("stages", stages)
	if err != nil {
		t.Fatal(err)
	}
	return sql
}

// addDoubledColumn adds a column that uses a bound value twice. The value is the same for routes whose IDs have the same remainder.
func addDoubledColumn(p *Pipeline, modulus int) *expr.Expr {
	p.AddStage("doubled", "Twice.")
	return p.addRouteColumn("result", nil, func(r *route.Route) *expr.Expr {
		half := expr.BindValue("half", expr.Upper(expr.Text(fmt.Sprint(r.ID%modulus))))
		return expr.Concat(half, half)
	})
}

func TestRoutesShareColumnsAndEqualBranches(t *testing.T) {
	p := newTestPipeline(t, 3)
	expected := `, doubled_inputs_1 AS (
  -- Values that doubled uses more than once.
  SELECT *,
    CASE
      -- Rule 1: discarded
      -- Rule 3: discarded
      WHEN rule_id IN (1, 3) THEN upper('1')
      -- Rule 2: discarded
      WHEN rule_id = 2 THEN upper('0')
    END AS half
  FROM source
), doubled AS (
  -- Twice.
  SELECT *,
    CASE
      -- Rule 1: discarded
      -- Rule 2: discarded
      -- Rule 3: discarded
      WHEN rule_id IN (1, 2, 3) THEN half || half
    END AS result
  FROM doubled_inputs_1
)`
	if diff := cmp.Diff(expected, renderStages(t, p, addDoubledColumn(p, 2))); diff != "" {
		t.Error(diff)
	}
}

func TestChainLengthDoesNotDependOnTheRouteCount(t *testing.T) {
	for _, routeCount := range []int{1, 200} {
		p := newTestPipeline(t, routeCount)
		sql := renderStages(t, p, addDoubledColumn(p, routeCount))
		if cteCount, columnCount := strings.Count(sql, " AS (\n"), strings.Count(sql, "END AS "); cteCount != 2 || columnCount != 2 {
			t.Errorf("%d routes make %d CTEs with %d columns, expected 2 with 2", routeCount, cteCount, columnCount)
		}
	}
}

func TestUnreadColumnsAndStagesAreLeftOut(t *testing.T) {
	p := newTestPipeline(t, 0)
	p.AddStage("first", "First.")
	read := p.AddColumn("is_read", expr.Upper(expr.ReadAlias("input", expr.String)))
	p.AddColumn("is_unread", expr.Lower(expr.ReadAlias("other_input", expr.String)))
	p.AddStage("second", "Second.")
	p.AddColumn("also_unread", expr.Lower(read))
	stages, inputs := p.CompileStages(read)
	if sql := renderStages(t, p, read); stages.Last != "first" || strings.Contains(sql, "unread") || !inputs.names["input"] || inputs.names["other_input"] {
		t.Errorf("the last CTE is %s and the inputs are %v in\n%s", stages.Last, inputs.names, sql)
	}
}

func TestAnIntermediateColumnAvoidsTheTablesNames(t *testing.T) {
	p := newTestPipeline(t, 1)
	p.takenNames["half"] = true
	if sql := renderStages(t, p, addDoubledColumn(p, 1)); !strings.Contains(sql, "half_2 || half_2") {
		t.Error(sql)
	}
}

func TestParseGroupMapsRoutesToRules(t *testing.T) {
	s := &Statements{recovery: Recovery{Source: Source{Routes: route.Routes{{ID: 1}, {ID: 2, RuleIndex: 1}, {ID: 3}}}}}
	row := []string{"held", "invalid", "iglu:a/b/jsonschema/1-0-0", "required", `["a key"]`, "1,0,2 3,0 2,discarded", "", "1", "7", "", "", "", "", "4", "5", "9"}
	actual, err := s.ParseGroup(row)
	expected := Group{
		Outcome: Held, Reason: HoldReason{Reason: "invalid", Schema: "iglu:a/b/jsonschema/1-0-0", Keyword: "required", Path: `["a key"]`},
		Day: actual.Day, Rows: 7, Matched: []int{0, 1}, Discarded: []int{1}, Changed: map[int][]int{0: {0, 2}}, FirstSlice: 4, LastSlice: 5, WindowRowCount: 9,
	}
	if diff := cmp.Diff(expected, actual); diff != "" || err != nil || actual.Day.Unix() != 86400 {
		t.Error(diff, err, actual.Day)
	}
}
