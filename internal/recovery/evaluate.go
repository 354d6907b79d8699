package recovery

import (
	"context"
	"fmt"

	"github.com/snowmend/snowmend/generate"
	"github.com/snowmend/snowmend/generate/diagnostic"
)

// beginAttempt records the run in the ledger, and refreshes its plan and inserted row count.
func (e *execution) beginAttempt(ctx context.Context, isRetry bool) (err error) {
	if err := e.Drain.Err(); err != nil {
		return err
	}
	switch {
	case isRetry:
		if e.run.Inserted, err = e.lock.CountInserted(ctx, e.run); err != nil {
			return err
		}
		if err := e.lock.DropWorkTable(ctx, e.run); err != nil {
			return err
		}
		e.plan, err = e.buildCheckedPlan(ctx, e.request, e.options)
	case e.plan.Keys == nil || len(e.plan.Keys.Columns) < len(e.lock.DescribeKeys().Columns):
		// Another run may have made or migrated the ledger, and filled it, since the plan was made.
		in := e.plan.Input
		in.Keys = e.lock.DescribeKeys()
		e.plan, err = generate.New(in)
	}
	if err != nil || len(e.loadTstamps) > 0 {
		return err
	}
	return e.lock.BeginRun(ctx, e.run, isRetry)
}

// evaluateWindow stores each matched row's outcome in the work table, checks the limits, and records observed duplicates.
func (e *execution) evaluateWindow(ctx context.Context) (*Report, error) {
	e.reportProgress("judging", 0, 0)
	work := e.lock.GetWorkTableName(e.run)
	var err error
	if e.shards, err = createWorkTable(ctx, e.Session, e.plan, work); err != nil {
		return nil, err
	}
	// A row that was committed late may have a column that the plan would drop.
	if err := checkUnchanged(ctx, e.Session, e.plan.Failed, e.plan.Good); err != nil {
		return nil, err
	}
	outcomes, err := queryCounts(ctx, e.Session, e.plan, &work)
	if err != nil {
		return nil, err
	}
	e.Log.Info("evaluated the window", "matched", outcomes.Matched, "new", outcomes.Inserted, "duplicates", outcomes.Duplicates, "held", outcomes.Held)
	if err := e.options.checkLimits(e.run.Inserted+outcomes.Inserted, 0); err != nil {
		return nil, err
	}
	if e.isUnconfirmed && outcomes.Inserted > 0 {
		return nil, diagnostic.Rejection{fmt.Sprintf("%d events became recoverable after the count, and inserting them was not confirmed; run the command again", outcomes.Inserted)}
	}
	if outcomes.hasUnrecordedDuplicates {
		if err := e.lock.InsertObservedKeys(ctx, e.run, e.plan); err != nil {
			return nil, err
		}
	}
	e.updateCounts(outcomes)
	return outcomes, nil
}

// updateCounts copies outcomes to the run. outcomes.Duplicates includes the rows that this run has already inserted.
func (e *execution) updateCounts(outcomes *Report) {
	if e.report == nil || e.run.Inserted == 0 {
		e.report = new(*outcomes)
	}
	e.report.Reasons, e.report.oldestHeld = outcomes.Reasons, outcomes.oldestHeld
	e.report.Unmatched, e.report.windowRowCount = outcomes.Unmatched, outcomes.windowRowCount
	e.storeReport()
	e.run.Matched, e.run.Held, e.run.Duplicates = outcomes.Matched, outcomes.Held, outcomes.Duplicates-e.run.Inserted
}
