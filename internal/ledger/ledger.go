// Package ledger maintains the snowmend_* tables in a good table's schema: runs, inserted keys, the writer lock and watch cursors.
package ledger

import (
	"context"
	"errors"
	"strconv"
	"time"

	"github.com/snowmend/snowmend/generate/expr"
	"github.com/snowmend/snowmend/generate/query"
	"github.com/snowmend/snowmend/schema/table"
	"github.com/snowmend/snowmend/templates"
	"github.com/snowmend/snowmend/warehouse"
)

// Format is the version of the tables' layout and meaning.
const Format = 2

// Ledger is one good table's ledger, through one session.
type Ledger struct {
	session warehouse.Warehouse
	dialect *templates.Dialect
	good    *table.Table

	runs, keys, watches, lock table.Name
	// format is the lock row's format_version as last read, or 0 without a lock table.
	format int64
}

// New returns the ledger of a good table, whether or not its tables exist yet.
func New(session warehouse.Warehouse, good *table.Table) (*Ledger, error) {
	dialect, err := templates.LoadDialect(session.GetDialectName())
	if err != nil {
		return nil, err
	}
	resolveName := func(name string) table.Name { return good.Name.WithName(dialect.FoldName(name)) }
	return &Ledger{
		session: session, dialect: dialect, good: good,
		runs: resolveName("snowmend_runs"), keys: KeysTable(dialect, good.Name), watches: resolveName("snowmend_watches"),
		lock: good.Name.WithName(dialect.FoldName("snowmend_lock_") + good.Name.Name),
	}, nil
}

// Read returns readValue's result for good's ledger, or the zero value if that ledger does not exist.
func Read[T any](ctx context.Context, session warehouse.Warehouse, good *table.Table, readValue func(*Ledger) (T, error)) (found T, err error) {
	store, err := New(session, good)
	if err != nil {
		return found, err
	}
	if exists, err := store.CheckExists(ctx); !exists {
		return found, err
	}
	return readValue(store)
}

// KeysTable names the table of keys for a good table.
func KeysTable(dialect *templates.Dialect, good table.Name) table.Name {
	return good.WithName(dialect.FoldName("snowmend_keys"))
}

// WithSession returns the same ledger in another session.
func (l *Ledger) WithSession(session warehouse.Warehouse) *Ledger {
	other := *l
	other.session = session
	return &other
}

// FindKeysTable reads the table of keys from the catalog, or is nil if there is none.
func (l *Ledger) FindKeysTable(ctx context.Context) (*table.Table, error) {
	table, err := l.session.ReadTable(ctx, l.keys)
	if errors.Is(err, warehouse.ErrNoTable) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return table, l.readFormat(ctx)
}

// DescribeKeys returns the table of keys as the current format has it.
func (l *Ledger) DescribeKeys() *table.Table {
	return new(l.describeSharedTable(l.keys, new(key).listFields()))
}

// CheckExists reports whether a run has ever written this ledger, and refuses one of a newer format.
func (l *Ledger) CheckExists(ctx context.Context) (bool, error) {
	if err := l.readFormat(ctx); err != nil || l.format != 0 {
		return err == nil, err
	}
	// The lock table may have been dropped. The shared tables may hold only other good tables' rows.
	if runs, err := l.ListRuns(ctx); err != nil || len(runs) > 0 {
		return err == nil, err
	}
	watches, err := readRecords[Watch](ctx, l, l.watches, l.buildScopeCondition())
	return len(watches) > 0, err
}

// ReadClock reads the warehouse's clock, the only one that all runs and the loader's stamps can be compared by.
func (l *Ledger) ReadClock(ctx context.Context) (time.Time, error) {
	micros, err := l.queryInteger(ctx, "probe", []expr.Item{{Name: "now_micros", Value: expr.ToMicros(expr.Now())}})
	return time.UnixMicro(micros).UTC(), err
}

// tableView is the data of the templates that read or write one table.
type tableView struct {
	Table table.Name
	Items []expr.Item
	Where *expr.Expr
	Fence string
}

// buildScopeCondition restricts conditions to this good table's rows.
func (l *Ledger) buildScopeCondition(conditions ...*expr.Expr) *expr.Expr {
	return expr.And(append([]*expr.Expr{query.BuildLedgerScope(l.dialect, l.good, "good_table")}, conditions...)...)
}

func (l *Ledger) addScopeColumn(items []expr.Item) []expr.Item {
	return append([]expr.Item{{Name: "good_table", Value: expr.Text(l.good.Name.Name)}}, items...)
}

// isIn builds the condition that a text column equals one of values.
func isIn[S ~string](column string, values ...S) *expr.Expr {
	return expr.InTexts(expr.ReadAlias(column, expr.String), values...)
}

func (l *Ledger) runTemplate(ctx context.Context, template string, view any) error {
	sql, err := l.dialect.Render(template, view)
	if err != nil {
		return err
	}
	return l.session.RunStatement(ctx, warehouse.Statement{SQL: sql})
}

func (l *Ledger) queryTemplate(ctx context.Context, template string, view any, handleRow func(warehouse.Row) error) error {
	sql, err := l.dialect.Render(template, view)
	if err != nil {
		return err
	}
	return l.session.RunQuery(ctx, warehouse.Statement{SQL: sql}, handleRow)
}

func (l *Ledger) queryInteger(ctx context.Context, template string, view any) (n int64, err error) {
	err = l.queryTemplate(ctx, template, view, func(row warehouse.Row) (err error) {
		n, err = strconv.ParseInt(row[0].String, 10, 64)
		return err
	})
	return n, err
}
