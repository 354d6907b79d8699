package recovery

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/snowmend/snowmend/generate/query"
	"github.com/snowmend/snowmend/internal/hint"
	"github.com/snowmend/snowmend/internal/ledger"
	"github.com/snowmend/snowmend/schema/table"
	"github.com/snowmend/snowmend/warehouse"
)

// ErrNoRun means that the ledger has no run with a given id.
var ErrNoRun = errors.New("no such run")

// UndoReport describes what undo did, or would do.
type UndoReport struct {
	Status string   `json:"status"`
	Table  string   `json:"table"`
	Runs   []string `json:"runs"`
	// Deleted are the rows taken out of the table.
	Deleted int64 `json:"deleted"`
	// Missing are the runs' rows that something else had deleted. Their events stay blocked, unless forgotten.
	Missing   int64 `json:"missing"`
	Forgotten bool  `json:"forgotten"`
	Bytes     int64 `json:"bytes,omitempty"`
}

// UndoOptions configure UndoRuns.
type UndoOptions struct {
	Forget, DryRun bool
	// Confirm, if set, is shown the counts before anything is deleted, and stops the undo with an error.
	Confirm func(*UndoReport) error
}

// FindRuns finds runs by their ids.
func FindRuns(runs []*ledger.Run, ids []string) ([]*ledger.Run, error) {
	known := make([]string, len(runs))
	for i, run := range runs {
		known[i] = run.ID
	}
	for _, id := range ids {
		if !slices.Contains(known, id) {
			return nil, fmt.Errorf("%w: %q; \"snowmend runs\" lists this good table's%s", ErrNoRun, id, hint.FormatSuggestion(id, known))
		}
	}
	return slices.DeleteFunc(slices.Clone(runs), func(run *ledger.Run) bool { return !slices.Contains(ids, run.ID) }), nil
}

// UndoRuns deletes from tableName the rows inserted by the runs with ids.
func (r *Runner) UndoRuns(ctx context.Context, tableName table.Name, ids []string, options UndoOptions) (*UndoReport, error) {
	var good *table.Table
	var result *UndoReport
	previewUndo := func(store *ledger.Ledger) (runs []*ledger.Run, err error) {
		if runs, err = store.ListRuns(ctx); err != nil {
			return nil, err
		}
		if runs, err = FindRuns(runs, ids); err != nil {
			return nil, err
		}
		remaining, err := store.CountRemaining(ctx, runs)
		result = &UndoReport{
			Status: Counted, Table: good.Name.String(), Runs: ids, Forgotten: options.Forget,
			Deleted: remaining.Rows, Missing: remaining.Keys - remaining.Rows, Bytes: remaining.Bytes,
		}
		return runs, err
	}
	err := r.runWithRetry(ctx, func(bool) (err error) {
		if good, err = r.Session.ReadTable(ctx, tableName); err != nil {
			return err
		}
		if err := cmp.Or(warehouse.CheckWritable(good), query.CheckEventsTable(good)); err != nil {
			return err
		}
		if runs, err := ledger.Read(ctx, r.Session, good, previewUndo); runs != nil || err != nil {
			return err
		}
		_, err = FindRuns(nil, ids)
		return err
	})
	if err == nil && !options.DryRun && options.Confirm != nil {
		err = options.Confirm(result)
	}
	if err != nil || options.DryRun {
		return result, err
	}

	err = r.runWithLock(ctx, good, func() error {
		var runs []*ledger.Run
		if err := r.runWithRetry(ctx, func(bool) (err error) { runs, err = previewUndo(r.lock.Ledger); return err }); err != nil {
			return err
		}
		r.reportProgress("deleting", 0, 0)
		return r.runWithRetry(ctx, func(bool) error { return r.lock.UndoRuns(ctx, runs, options.Forget) })
	})
	if err != nil {
		return nil, err
	}
	result.Status = ledger.Undone
	return result, nil
}
