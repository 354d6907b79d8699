package query

import (
	"slices"
	"sync"

	"github.com/snowmend/snowmend/generate/diagnostic"
	"github.com/snowmend/snowmend/generate/expr"
	"github.com/snowmend/snowmend/schema/table"
)

// Statements renders the SQL of one recovery. All of its statements share the CTEs that decide each row's outcome.
type Statements struct {
	recovery Recovery
	// printed reads the salt from a setting of the user's, and getBound's from a parameter that the driver binds.
	printed  *events
	getBound func() *events
}

// NewStatements compiles a recovery, and reports to diagnostics what cannot be done.
func NewStatements(rec Recovery, diagnostics *diagnostic.Collector) (*Statements, error) {
	c, err := rec.buildChain(expr.ReadSetting(SaltParameter), diagnostics)
	if err != nil {
		return nil, err
	}
	s := &Statements{recovery: rec, printed: c.buildEvents(diagnostics)}
	s.getBound = sync.OnceValue(func() *events {
		if !c.isSalted {
			return s.printed
		}
		return s.buildBoundEvents()
	})
	return s, nil
}

// buildBoundEvents returns a new value, to which a query may add its own stages and aggregates.
func (s *Statements) buildBoundEvents() *events {
	reported := &diagnostic.Collector{}
	bound, _ := s.recovery.buildChain(expr.ReadParameter(SaltParameter), reported) // it differs from the printed chain only in the salt
	return bound.buildEvents(reported)
}

// IsSalted reports whether the statements hash anything, and so need the salt.
func (s *Statements) IsSalted() bool { return s.printed.isSalted }

// rowsView is the data of the templates "rows" and "insert".
type rowsView struct {
	assembly
	Target, Failed   table.Name
	RowKey, InWindow *expr.Expr
	// HasCopies is set where one row_key can stand for several failed rows.
	HasCopies bool

	// One of these provides the CTE "deduplicated".
	Outcomes *outcomesView
	Work     *table.Name
	Batch    *batchView
}

// ListColumns is the select list.
func (v rowsView) ListColumns() []expr.Item { return slices.Concat(v.Changed, v.Copied) }

func (e *events) buildRows(loadTstamp *expr.Expr) *rowsView {
	return &rowsView{assembly: e.assembleRow(loadTstamp), Target: e.Layout.Table.Name, Failed: e.Failed.Name, RowKey: e.rowKey, InWindow: e.isInWindow(e.Window), HasCopies: !e.hasRowIDs()}
}

func (e *events) renderRows(template string, target table.Name, work *table.Name) (string, error) {
	view := e.buildRows(expr.Now())
	if view.Target, view.Work = target, work; work == nil {
		view.Outcomes = e.compileOutcomes(view.Results...)
	}
	return e.Dialect.Render(template, view)
}

// RenderInsert renders the whole recovery as one statement, to be printed.
func (s *Statements) RenderInsert() (string, error) {
	return s.printed.renderRows("insert", s.recovery.Layout.Table.Name, nil)
}

// RenderSelect renders the query for the rows that RenderInsert would insert.
func (s *Statements) RenderSelect() (string, error) {
	return s.printed.renderRows("rows", table.Name{}, nil)
}

// RenderBoundSelect is RenderSelect with the salt bound.
func (s *Statements) RenderBoundSelect() (string, error) {
	return s.getBound().renderRows("rows", table.Name{}, nil)
}

// RenderBoundInsert is RenderInsert with the salt bound, into any table that is shaped like the target.
// If work is set, it reads the outcomes from there, and has no parameter.
func (s *Statements) RenderBoundInsert(target table.Name, work *table.Name) (string, error) {
	return s.getBound().renderRows("insert", target, work)
}

// RenderHeld renders the query for the held events, with the reason for each.
func (s *Statements) RenderHeld() (string, error) {
	return s.recovery.Dialect.Render("held", s.printed.compileOutcomes())
}

// ListChangedColumns names the columns that the recovery writes rather than copies.
func (s *Statements) ListChangedColumns() []string {
	return s.printed.assembleRow(expr.Now()).changedNames
}
