package snowflake

import (
	"testing"

	"github.com/snowmend/snowmend/generate/expr"
	"github.com/snowmend/snowmend/generate/probe"
	"github.com/snowmend/snowmend/templates"
)

func newDialect(t *testing.T) *templates.Dialect {
	t.Helper()
	d, err := templates.LoadDialect("snowflake")
	requireNoError(t, err)
	return d
}

func TestDialectSatisfiesEveryContract(t *testing.T) {
	session, d := openSession(t), newDialect(t)
	for _, p := range probe.ListProbes(d) {
		sql, err := probe.RenderQuery(d, []probe.Probe{p})
		requireNoError(t, err)
		assertQueryResult(t, session, sql, p.Expected)
	}
}

func assertResult(t *testing.T, e *expr.Expr, expected string) {
	t.Helper()
	sql, err := newDialect(t).Render("probe", []expr.Item{{Value: e}})
	requireNoError(t, err)
	assertQueryResult(t, openSession(t), sql, expected)
}

func buildParseJSON(text string) *expr.Expr { return expr.ParseJSON(expr.Text(text)) }

func TestOnlyValidJSONIsParsed(t *testing.T) {
	for _, text := range []string{`{a:1}`, `{'a':1}`, `[1,]`, `[,1]`, `{"a":1,}`, `NaN`, `01`, ``} {
		assertResult(t, expr.JSONText(buildParseJSON(text)), "NULL")
	}
	assertResult(t, expr.JSONText(buildParseJSON(" {\"a\\\",]\" :\n[ {} ,[ ],-0.5, true,{\"b\":null}] } ")), `{"a\",]":[{},[],-0.5,true,{"b":null}]}`)
}

func TestAMemberWithAnEmptyKeyIsKept(t *testing.T) {
	const document = `{"":[1],"a":2}`
	assertResult(t, expr.JSONText(expr.ObjectOf(expr.ListEntries(buildParseJSON(document)))), document)
	assertResult(t, expr.JSONText(expr.GetMember(buildParseJSON(document), "")), "[1]")
	assertResult(t, expr.JSONText(expr.GetMember(buildParseJSON(`{"v":1}`), "")), "NULL")
}
