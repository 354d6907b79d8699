package recovery

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/snowmend/snowmend/internal/exit"
	"github.com/snowmend/snowmend/internal/ledger"
)

// recordRun stores the run's final state, which cause determines, and completes the report.
func (e *execution) recordRun(ctx context.Context, cause error) error {
	e.reportProgress("recording", 0, 0)
	ctx, cancel := newCleanupContext(ctx)
	defer cancel()
	e.run.Ended, e.run.State = e.lock.GetTime(), ledger.Failed
	if cause == nil {
		e.run.State = ledger.Done
	} else if errors.Is(cause, context.Canceled) || errors.Is(cause, ledger.ErrLost) {
		e.run.State = ledger.Interrupted
	}
	e.storeReport()
	cleanupErr := e.runWithRetry(ctx, func(isRetry bool) error { return e.writeFinalState(ctx, cause, isRetry) })
	if errors.Is(cleanupErr, ledger.ErrLost) || errors.Is(cleanupErr, ledger.ErrWriteInProgress) {
		// The next lock holder closes the run; the committed keys still give its inserted row count.
		if inserted, err := e.lock.CountInserted(ctx, e.run); err == nil {
			e.run.Inserted = inserted
		}
		_ = e.lock.DropWorkTable(ctx, e.run) // on failure, the next lock holder drops it
	}
	if cleanupErr != nil && !errors.Is(cause, ledger.ErrLost) && !errors.Is(cause, ledger.ErrWriteInProgress) {
		cause = errors.Join(cause, fmt.Errorf("closing the run in the ledger, which the next run will do: %w", cleanupErr))
	}

	if e.isRejectedBeforeInsert(cause) {
		e.report = nil
		if len(e.addedColumns) > 0 {
			return wrapAsPartial(fmt.Errorf("added %s, and inserted nothing: %w", strings.Join(e.addedColumns, ", "), cause))
		}
	}
	if e.report == nil {
		return cause
	}
	e.report.copyRunState(e.run)
	e.report.AddedColumns = e.addedColumns
	if e.run.Inserted == 0 {
		e.report.Recovered = nil
	} else {
		e.report.Recovered.setLoadDetails(e.plan, e.loadTstamps[0])
	}
	return wrapAsPartial(cause)
}

// isRejectedBeforeInsert reports whether cause is a rejection and no row was inserted. Such a run is not resumed.
func (e *execution) isRejectedBeforeInsert(cause error) bool {
	return IsRejection(cause) && e.run.Inserted == 0
}

func (e *execution) writeFinalState(ctx context.Context, cause error, isReconnected bool) (err error) {
	if cause != nil {
		if !isReconnected {
			if err := e.reconnectSession(ctx); err != nil {
				return err
			}
		}
		inserted, err := e.lock.CountInserted(ctx, e.run)
		if err != nil {
			return err
		}
		e.run.Inserted = inserted
	}
	if err := e.lock.DropWorkTable(ctx, e.run); err != nil {
		return err
	}
	if e.isRejectedBeforeInsert(cause) {
		return e.lock.DiscardRun(ctx, e.run)
	}
	if cause != nil {
		return e.lock.SaveRuns(ctx, e.run)
	}
	left, err := e.lock.ListRuns(ctx, ledger.Interrupted, ledger.Failed)
	if err != nil {
		return err
	}
	left = slices.DeleteFunc(left, func(run *ledger.Run) bool {
		return run.Job != e.run.Job || run.FinishedBy != "" || !containsWindow(e.run.Window, run.Window)
	})
	for _, run := range left {
		run.FinishedBy = e.run.ID
	}
	return e.lock.SaveRuns(ctx, append(left, e.run)...)
}

// ErrPartial means that a guard stopped a run after it had changed the good table.
var ErrPartial = errors.New("stopped part of the way")

// wrapAsPartial converts a rejection, which implies that nothing was written, to ErrPartial.
func wrapAsPartial(err error) error {
	if status, _ := exit.FindStatus(err); IsRejection(err) || status == exit.Refused {
		return fmt.Errorf("%w: %v", ErrPartial, err) //nolint:errorlint // it must not pass for its cause
	}
	return err
}
