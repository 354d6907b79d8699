//go:build cgo

package e2e

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	duckdb "github.com/duckdb/duckdb-go/v2"

	"github.com/snowmend/snowmend/generate"
	"github.com/snowmend/snowmend/generate/query"
	"github.com/snowmend/snowmend/generate/store"
	"github.com/snowmend/snowmend/internal/recovery"
	"github.com/snowmend/snowmend/internal/simulate"
	"github.com/snowmend/snowmend/internal/testing/engine/engines"
	"github.com/snowmend/snowmend/schema"
	"github.com/snowmend/snowmend/schema/table"
	"github.com/snowmend/snowmend/templates"
	"github.com/snowmend/snowmend/warehouse"
)

// run is a scenario whose tables are on an engine.
type run struct {
	*scenario
	*tableFixture
	t       *testing.T
	target  *engines.Target
	session warehouse.Warehouse
	started time.Time
}

func loadScenario(t *testing.T, target *engines.Target, s *scenario) *run {
	t.Helper()
	skipUnlessSampled(t, target)
	w, err := s.buildFixture(s.getStyle(target))
	requireNoError(t, err)
	session, err := target.Open(t.Context(), warehouse.Options{})
	requireNoError(t, err)
	t.Cleanup(func() { session.Close() })
	schemaName, err := target.NewSchema(t.Context())
	requireNoError(t, err)
	w.good.Name, w.failed.Name = schemaName.WithName(cmp.Or(s.tables[target.Name], "events")), schemaName.WithName("failed")
	for table, rows := range map[*table.Table][]simulate.Row{w.good: w.goodRows, w.failed: w.failedRows} {
		requireNoError(t, target.CreateTable(t.Context(), table))
		if len(rows) > 0 {
			requireNoError(t, target.Load(t.Context(), table.Name, rows))
		}
	}
	return &run{scenario: s, tableFixture: w, t: t, target: target, session: session, started: time.Now()}
}

func (s *scenario) buildInput(target *engines.Target, good, failed *table.Table) generate.Input {
	return generate.Input{
		Rules: s.rules, Schemas: schema.NewSet(s.schemas...), Dialect: requireValue(templates.LoadDialect(target.Name)), Good: good, Failed: failed,
		Window: query.Window{Since: since, Until: until}, Lookback: 3 * 24 * time.Hour,
		PII: &s.pii, SkipSchemas: s.skip, KeepLoadTstamp: s.keepLoadTstamp, AddColumns: s.addColumns,
	}
}

// buildPlan reads both tables from the engine's catalog, as the product does.
func (r *run) buildPlan() *generate.Plan {
	r.t.Helper()
	good, err := r.session.ReadTable(r.t.Context(), r.good.Name)
	requireNoError(r.t, err)
	failed, err := r.session.ReadTable(r.t.Context(), r.failed.Name)
	requireNoError(r.t, err)
	input := r.buildInput(r.target, good, failed)
	usageQuery, err := generate.RenderColumnUsage(input)
	requireNoError(r.t, err)
	input.Usage = store.NewColumnUsage()
	if usageQuery != "" {
		r.runQuery(usageQuery, nil, func(row warehouse.Row) { input.Usage.AddRow(row[0].String, row[1].String, row[2].String) })
	}
	requireNoError(r.t, recovery.FindNullableFields(r.t.Context(), r.session, input))
	input.OldestCandidate, err = recovery.FindOldestCandidate(r.t.Context(), r.session, input)
	requireNoError(r.t, err)
	plan, err := generate.New(input)
	requireNoError(r.t, err)
	return plan
}

// runPrintedSQL runs the printed SQL as an analyst would, and asserts the resulting rows.
func (r *run) runPrintedSQL(times int) {
	r.t.Helper()
	plan := r.buildPlan()
	r.addTableColumns(plan)
	salt := r.supplySalt(plan)

	sql, err := plan.Statements.RenderHeld()
	requireNoError(r.t, err)
	held := map[string][]reason{}
	r.runQuery("SELECT event_id, reason, keyword, path FROM (\n"+sql+"\n) held", salt, func(row warehouse.Row) {
		held[row[0].String] = append(held[row[0].String], reason{row[1].String, row[2].String, row[3].String})
	})
	r.assertHeld(held)

	sql, err = plan.Statements.RenderInsert()
	requireNoError(r.t, err)
	if r.pii.Salt != "" && strings.Contains(sql, r.pii.Salt[:4]) {
		r.t.Error("the salt is in the SQL")
	}
	for range times {
		r.runStatement(sql, salt)
	}
	r.assertRows(held)
}

func (r *run) addTableColumns(plan *generate.Plan) {
	r.t.Helper()
	if patcher, ok := r.session.(warehouse.Patcher); ok && len(plan.Additions) > 0 {
		requireNoError(r.t, patcher.PatchSchema(r.t.Context(), plan.Target.Name, plan.Additions))
		return
	}
	statements, err := plan.RenderAdditions()
	requireNoError(r.t, err)
	for _, sql := range statements {
		r.runStatement(sql, nil)
	}
}

// supplySalt does what the SQL's header asks for: it sets a session variable, or gives a parameter.
func (r *run) supplySalt(plan *generate.Plan) map[string]string {
	if !plan.Statements.IsSalted() {
		return nil
	}
	if r.target.Style == simulate.Snowflake {
		r.runStatement("SET "+query.SaltParameter+" = "+plan.Dialect.QuoteText(r.pii.Salt), nil)
		return nil
	}
	return map[string]string{query.SaltParameter: r.pii.Salt}
}

func (r *run) runStatement(sql string, params map[string]string) {
	r.t.Helper()
	r.requireStatementSuccess(sql, r.session.RunStatement(r.t.Context(), warehouse.Statement{SQL: sql, Params: params}))
}

func (r *run) runQuery(sql string, params map[string]string, each func(warehouse.Row)) {
	r.t.Helper()
	r.requireStatementSuccess(sql, r.session.RunQuery(r.t.Context(), warehouse.Statement{SQL: sql, Params: params}, func(row warehouse.Row) error {
		each(row)
		return nil
	}))
}

// requireStatementSuccess fails the test on a statement's error, and keeps the SQL where it can be read.
func (r *run) requireStatementSuccess(sql string, err error) {
	r.t.Helper()
	if err == nil {
		return
	}
	if driverErr, ok := errors.AsType[*duckdb.Error](err); ok {
		err = fmt.Errorf("%w\n%.2000s", err, driverErr.Msg) // the driver leaves out what might quote data
	}
	path := filepath.Join(requireValue(os.MkdirTemp("", "snowmend-failed-")), r.target.Name+".sql")
	r.t.Fatalf("%.3000v\nthe statement is in %s", errors.Join(err, os.WriteFile(path, []byte(sql), 0o600)), path)
}
