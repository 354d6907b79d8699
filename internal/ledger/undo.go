package ledger

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/snowmend/snowmend/generate/diagnostic"
	"github.com/snowmend/snowmend/generate/expr"
	"github.com/snowmend/snowmend/generate/query"
	"github.com/snowmend/snowmend/warehouse"
)

// isInsertedKeyOf matches the keys of the rows that runs inserted; keys in other states identify other writers' rows.
func isInsertedKeyOf(runs ...*Run) *expr.Expr {
	return expr.And(isIn("k.run_id", listRunIDs(runs)...), isIn("k.state", committed, deleting))
}

func isMarkedKeyOf(runs ...*Run) *expr.Expr {
	return expr.And(isIn("k.run_id", listRunIDs(runs)...), isIn("k.state", deleting))
}

func listRunIDs(runs []*Run) []string {
	found := make([]string, len(runs))
	for i, run := range runs {
		found[i] = run.ID
	}
	return found
}

// maxClockSkew is how far Enrich's clock may be ahead of a loader's.
const maxClockSkew = 15 * time.Minute

// buildOwnRowJoin is buildKeyJoin for the rows that runs inserted themselves. A kept load_tstamp is not unique
// to its run, so etl_tstamp is compared too: Enrich gives each replay of an event a new one.
func (l *Ledger) buildOwnRowJoin(runs []*Run, keyFilter *expr.Expr, s keySpan) keyJoin {
	view, column := l.buildKeyJoin(keyFilter, s), l.good.FindColumn("etl_tstamp")
	// Only a kept load_tstamp can be earlier than the start of its run.
	if column == nil || !slices.ContainsFunc(runs, func(run *Run) bool { return s.first.Before(run.Started) }) {
		return view
	}
	actual := expr.ToMicros(expr.Column("g", *column))
	stored, isFormat1Key := expr.Null(expr.Int64), expr.True
	if l.HasCurrentFormat() {
		stored, isFormat1Key = expr.ReadAlias("k.etl_micros", expr.Int64), expr.IsNull(expr.ReadAlias("k.collector_tstamp", expr.Timestamp))
	}
	// A key of format 1 has no etl_tstamp, but its failed row was enriched before it was loaded.
	latest := expr.ApplyOperator(expr.Plus, expr.ToMicros(expr.ReadAlias("k.load_tstamp", expr.Timestamp)), expr.Int(maxClockSkew.Microseconds()))
	isReplay := expr.Or(expr.Compare(actual, expr.NotEqual, stored), expr.And(isFormat1Key, expr.Compare(actual, expr.Greater, latest)))
	view.Same = expr.And(view.Same, expr.Not(expr.IsTrue(isReplay)))
	return view
}

// countMarkedRows counts the keys of runs in state deleting whose own rows still exist.
func (l *Ledger) countMarkedRows(ctx context.Context, runs ...*Run) (int64, error) {
	s, err := l.readKeySpan(ctx, isMarkedKeyOf(runs...))
	if err != nil || s.keys == 0 {
		return 0, err
	}
	return l.queryInteger(ctx, "count_rows_per_key", l.buildOwnRowJoin(runs, isMarkedKeyOf(runs...), s))
}

// RemainingCounts counts the keys and rows of some runs that still exist.
type RemainingCounts struct {
	// Keys is how many of their keys the ledger has, and Rows how many of those undo would free.
	Keys, Rows int64
	// Bytes is what deleting the rows would be billed, where the warehouse bills by bytes.
	Bytes int64
}

// CountRemaining counts what undoing runs would delete, or what an interrupted undo has deleted. It returns a diagnostic.Rejection if
// undo could delete a row that runs did not insert.
func (l *Ledger) CountRemaining(ctx context.Context, runs []*Run) (RemainingCounts, error) {
	s, err := l.readKeySpan(ctx, expr.And(isIn("k.run_id", listRunIDs(runs)...), isIn("k.state", committed, deleting, absent)))
	remaining := RemainingCounts{Keys: s.keys}
	if err != nil || s.keys == 0 {
		return remaining, err
	}
	view := l.buildOwnRowJoin(runs, isInsertedKeyOf(runs...), s)
	if remaining.Rows, err = l.countDeletableRows(ctx, view); err != nil {
		return remaining, err
	}
	if remaining.Rows == 0 {
		marked, err := l.readKeySpan(ctx, isMarkedKeyOf(runs...))
		return RemainingCounts{Keys: s.keys, Rows: marked.keys}, err
	}
	estimator, ok := l.session.(warehouse.Estimator)
	if !ok {
		return remaining, nil
	}
	sql, err := l.dialect.Render("delete_rows", view)
	if err == nil {
		remaining.Bytes, err = estimator.EstimateBytes(ctx, warehouse.Statement{SQL: sql})
	}
	return remaining, err
}

// countDeletableRows counts the rows that view pairs with keys, and refuses if a key has several: no column tells them apart.
func (l *Ledger) countDeletableRows(ctx context.Context, view keyJoin) (rowCount int64, err error) {
	var ambiguousCount int64
	var exampleID string
	err = l.queryTemplate(ctx, "count_rows_per_key", view, func(row warehouse.Row) error {
		return scanRow(row, []field{{"keys", &rowCount}, {"keys", &ambiguousCount}, {"event_id", &exampleID}})
	})
	if err != nil || ambiguousCount == 0 {
		return rowCount, err
	}
	return 0, diagnostic.Rejection{fmt.Sprintf("%s has several rows with the same identity and load_tstamp for %d of these events, such as event_id %q, "+
		"so undo cannot tell which row a run inserted, and deletes none. Move the other rows out of the table, or change their load_tstamp, and run undo again",
		l.good.Name, ambiguousCount, exampleID)}
}

// UndoRuns deletes the runs' rows, in one statement, and frees the keys of the rows that it deleted. A key whose
// row someone else has erased stays, so that the event does not come back, unless forget is set.
// Every step can be repeated, and a key blocks its event until the last.
func (k *Lock) UndoRuns(ctx context.Context, runs []*Run, forget bool) error {
	marked, err := k.markKeysDeleting(ctx, runs)
	if err != nil {
		return err
	}
	writes := k.buildRunUpdates(runs...)
	if marked.keys > 0 {
		view := k.buildOwnRowJoin(runs, isMarkedKeyOf(runs...), marked)
		rowCount, err := k.countDeletableRows(ctx, view)
		if err != nil {
			return err
		}
		deleteRows := k.buildJoinWrite("delete_rows", view, "")
		deleteRows.expectedRowCount = &rowCount
		if k.dialect.DeletesInTransaction && k.hasTransactions() {
			writes = append(writes, deleteRows)
		} else if err := k.deleteWithoutTransaction(ctx, deleteRows, runs); err != nil {
			return err
		}
		// An event that the loader has delivered since stays in the table, so its key goes on blocking it.
		view.Same, view.InRange = k.buildIdentityMatch(), query.IsLoadedBetween(k.good, "g", marked.first, time.Time{})
		writes = append(writes, k.buildJoinWrite("mark_present", view, observed))
	}
	freed := isIn("run_id", listRunIDs(runs)...)
	if !forget {
		freed = expr.And(freed, isIn("state", deleting))
	}
	writes = append(writes, k.buildWrite("delete", tableView{Table: k.keys, Where: k.buildScopeCondition(freed)}))
	for _, run := range runs {
		run.State = Undone
	}
	return k.commitWrites(ctx, append(writes, k.buildRunUpdates(runs...)...)...)
}

// markKeysDeleting sets to deleting the keys of runs whose rows exist, and stores their count in each run's Deleted.
func (k *Lock) markKeysDeleting(ctx context.Context, runs []*Run) (keySpan, error) {
	all, err := k.readKeySpan(ctx, isInsertedKeyOf(runs...))
	if err != nil {
		return all, err
	}
	var writes []write
	for _, run := range runs {
		// If any marked row is left, an earlier attempt deleted none, and those that have gone since were erased.
		presentCount, err := k.countMarkedRows(ctx, run)
		if err != nil {
			return all, err
		}
		if presentCount > 0 {
			writes, run.Deleted = append(writes, k.buildKeyStateUpdate(expr.And(isIn("run_id", run.ID), isIn("state", deleting)), committed)), 0
		}
		if run.State = Undoing; run.UndoneAt.IsZero() {
			run.UndoneAt = k.GetTime()
		}
	}
	writes = append(writes, k.buildRunUpdates(runs...)...)
	if all.keys > 0 {
		writes = append(writes, k.buildJoinWrite("mark_present", k.buildOwnRowJoin(runs, isInsertedKeyOf(runs...), all), deleting))
	}
	if err := k.commitWrites(ctx, writes...); err != nil {
		return all, err
	}
	all.keys = 0
	for _, run := range runs {
		marked, err := k.readKeySpan(ctx, isMarkedKeyOf(run))
		if err != nil {
			return all, err
		}
		// With none marked, an earlier attempt has got past this point and saved its count.
		run.Deleted, all.keys = max(run.Deleted, marked.keys), all.keys+marked.keys
	}
	return all, nil
}

func (k *Lock) deleteWithoutTransaction(ctx context.Context, deleteRows write, runs []*Run) error {
	isDeleted := func(ctx context.Context) (bool, error) {
		presentCount, err := k.countMarkedRows(ctx, runs...)
		return err == nil && presentCount == 0, err
	}
	if err := k.writeWithoutTransaction(ctx, deleteRows, "", isDeleted); err != nil {
		return err
	}
	if done, err := isDeleted(ctx); !done {
		return cmp.Or(err, warehouse.ErrRowCount)
	}
	return nil
}
