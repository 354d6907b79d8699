package recovery

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/snowmend/snowmend/generate"
	"github.com/snowmend/snowmend/generate/diagnostic"
	"github.com/snowmend/snowmend/internal/ledger"
	"github.com/snowmend/snowmend/schema/table"
	"github.com/snowmend/snowmend/warehouse"
)

// stagingComment is the table comment that identifies a table created by StagePlan.
const stagingComment = "A snowmend staging table. Each run of snowmend stage replaces it."

// CountOutcomes returns the report that plan would produce, without writing.
func CountOutcomes(ctx context.Context, session warehouse.Warehouse, plan *generate.Plan) (*Report, error) {
	return countOutcomes(ctx, session, plan, nil)
}

// countOutcomes first creates work, if it is set, and stores the outcomes there.
func countOutcomes(ctx context.Context, session warehouse.Warehouse, plan *generate.Plan, work *table.Name) (*Report, error) {
	if err := CheckSalt(plan); err != nil {
		return nil, err
	}
	bytes, err := estimateBytes(ctx, session, plan)
	if err != nil {
		return nil, err
	}
	if work != nil {
		if _, err := createWorkTable(ctx, session, plan, *work); err != nil {
			return nil, err
		}
	}
	report, err := queryCounts(ctx, session, plan, work)
	if err != nil {
		return nil, err
	}
	report.Bytes = bytes
	report.addUnmatchedRuleWarnings()
	report.Recovered.setLoadDetails(plan, time.Time{})
	return report, nil
}

// estimateBytes returns the bytes that plan scans as one statement, or 0 if session is not a warehouse.Estimator.
func estimateBytes(ctx context.Context, session warehouse.Warehouse, plan *generate.Plan) (int64, error) {
	estimator, ok := session.(warehouse.Estimator)
	if !ok {
		return 0, nil
	}
	sql, err := plan.Statements.RenderBoundSelect()
	if err != nil {
		return 0, err
	}
	return estimator.EstimateBytes(ctx, BindSalt(plan, sql))
}

// Limits are the guards on a recovery's size. A zero is no limit.
type Limits struct {
	MaxRows, MaxBytes int64
	// priorRowCount is how many rows earlier runs have inserted against MaxRows.
	priorRowCount int64
}

func (l Limits) checkLimits(rows, bytes int64) error {
	switch {
	case l.MaxRows > 0 && rows > 0 && l.priorRowCount+rows > l.MaxRows:
		return diagnostic.Rejection{fmt.Sprintf("this would insert %d events, more than --max-rows %d; narrow the window or raise the limit", l.priorRowCount+rows, l.MaxRows)}
	case l.MaxBytes > 0 && bytes > l.MaxBytes:
		return diagnostic.Rejection{fmt.Sprintf("this would scan %s, more than --max-bytes %s; narrow the window or raise the limit",
			humanize.IBytes(uint64(bytes)), humanize.IBytes(uint64(l.MaxBytes)))}
	}
	return nil
}

// StagingTable returns the default staging table, in the failed table's schema, which already holds equally sensitive data.
func StagingTable(plan *generate.Plan) table.Name {
	return plan.Failed.Name.WithName(plan.Dialect.FoldName("snowmend_staged_") + plan.Good.Name.Name)
}

// StagePlan runs a plan into a table of its own, which it makes or replaces.
func StagePlan(ctx context.Context, session warehouse.Warehouse, plan *generate.Plan, tableName table.Name, limits Limits) (*Report, error) {
	existing, err := session.ReadTable(ctx, tableName)
	switch {
	case errors.Is(err, warehouse.ErrNoTable):
	case err != nil:
		return nil, err
	case existing.Comment != stagingComment || existing.Name == plan.Good.Name || existing.Name == plan.Failed.Name:
		return nil, diagnostic.Rejection{fmt.Sprintf("%s exists, and stage replaces only a table that it made; name another with --table, or add rows to it with --into", tableName)}
	default:
		if err := checkNotGood(ctx, session, plan, existing); err != nil {
			return nil, err
		}
	}
	drop, err := plan.Dialect.Render("drop_table", tableName)
	if err != nil {
		return nil, err
	}
	// The name depends only on tableName, so that the next run drops what a killed one left.
	work := ledger.NameWorkTable(plan.Dialect, tableName, tableName.Name)
	if err := dropTable(ctx, session, plan, work); err != nil {
		return nil, err
	}
	report, err := stageRows(ctx, session, plan, tableName, &work, limits, func() error {
		columns := slices.DeleteFunc(slices.Clone(plan.Target.Columns), func(column table.Field) bool { return column.Generated })
		create, err := plan.Dialect.RenderAll("create_staging", table.Table{Name: tableName, Columns: columns, Comment: stagingComment})
		if err != nil {
			return err
		}
		if err := runStatements(ctx, session, append([]string{drop}, create...)...); err != nil {
			return err
		}
		// The catalog decides a new table's format.
		created, err := session.ReadTable(ctx, tableName)
		if err == nil && created.WriteRestriction != "" {
			return errors.Join(warehouse.CheckWritable(created), runStatements(ctx, session, drop))
		}
		return err
	})
	cleanupCtx, cancel := newCleanupContext(ctx)
	defer cancel()
	if err := cmp.Or(err, dropTable(cleanupCtx, session, plan, work)); err != nil {
		return nil, err
	}
	report.Drop = drop
	return report, nil
}

// StageInto runs a request into the user's copy of the good table. It has no work table, so it needs no privilege to create one.
func StageInto(ctx context.Context, session warehouse.Warehouse, request Request, table table.Name, limits Limits) (*Report, error) {
	var err error
	if request.Copy, err = session.ReadTable(ctx, table); err != nil {
		return nil, fmt.Errorf("--into: %w", err)
	}
	plan, err := request.BuildPlan(ctx, session)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(warehouse.CheckWritable(plan.Copy), checkNotGood(ctx, session, plan, plan.Copy)); err != nil {
		return nil, err
	}
	return stageRows(ctx, session, plan, plan.Copy.Name, nil, limits, func() error { return addColumns(ctx, session, plan) })
}

// checkNotGood rejects a table that apply writes: stage uses no lock or ledger, so its rows could be duplicated and not undone.
func checkNotGood(ctx context.Context, session warehouse.Warehouse, plan *generate.Plan, table *table.Table) error {
	applied, err := ledger.Read(ctx, session, table, func(*ledger.Ledger) (bool, error) { return true, nil })
	if applied || table.Name == plan.Good.Name {
		return diagnostic.Rejection{fmt.Sprintf("%s is a good table, not a staging copy; only apply writes to one", table.Name)}
	}
	return err
}

// stageRows evaluates the window once if work is set, and otherwise twice: to count, and to insert.
func stageRows(ctx context.Context, session warehouse.Warehouse, plan *generate.Plan, table table.Name, work *table.Name, limits Limits, prepareTable func() error) (*Report, error) {
	sql, err := plan.Statements.RenderBoundInsert(table, work)
	if err != nil {
		return nil, err
	}
	insert := warehouse.Statement{SQL: sql}
	if work == nil {
		insert = BindSalt(plan, sql)
	}
	report, err := countOutcomes(ctx, session, plan, work)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(limits.checkLimits(report.Inserted, report.Bytes), checkUnchanged(ctx, session, plan.Failed, plan.Good)); err != nil {
		return nil, err
	}
	if err := prepareTable(); err != nil {
		return nil, err
	}
	switch transactor, hasTransactions := session.(warehouse.Transactor); {
	case report.Inserted == 0:
	case hasTransactions && report.Inserted <= plan.Dialect.BatchRows:
		err = transactor.RunTransaction(ctx, []warehouse.Statement{insert}) // a driver can commit faster what fits in one batch
	default:
		err = session.RunStatement(ctx, insert)
	}
	if err != nil {
		return nil, err
	}
	report.Status, report.Table = Staged, table.String()
	return report, nil
}
