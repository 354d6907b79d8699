package ledger

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/snowmend/snowmend/generate/expr"
	"github.com/snowmend/snowmend/warehouse"
)

// ErrWriteInProgress means that a write to the good table may still be running.
var ErrWriteInProgress = errors.New("a write to the good table may still be running, so the lock stays until that has timed out; the next run then determines which rows were committed")

// write is a statement that is rendered once its fence is known. The fence is empty inside a transaction.
type write struct {
	render           func(fence string) (string, error)
	expectedRowCount *int64
	// isLongRunning is set where the statement reads or writes events, and so can outlast the lease.
	isLongRunning bool
}

func (l *Ledger) buildWrite(template string, view tableView) write {
	return write{render: func(fence string) (string, error) {
		view.Fence = fence
		return l.dialect.Render(template, view)
	}}
}

func (k *Lock) hasTransactions() bool {
	_, ok := k.session.(warehouse.Transactor)
	return ok
}

// commitWrites executes writes only while this run owns the lock: in one transaction if supported, otherwise sequentially.
func (k *Lock) commitWrites(ctx context.Context, writes ...write) error {
	k.writeMutex.Lock()
	defer k.writeMutex.Unlock()
	transactor, ok := k.session.(warehouse.Transactor)
	if !ok {
		for _, w := range writes {
			if err := k.execFenced(ctx, w, k.buildOwnershipCondition()); err != nil {
				return err
			}
		}
		return k.verifyOwnership(ctx) // a fenced write changes no row and returns no error
	}
	// Updating the lock row first serializes this transaction with a concurrent takeover. It also blocks renewals, and the transaction's
	// clock may be frozen, so a long transaction commits a lease longer than Timeout.
	renewal := k.buildRenewal()
	isLongRunning := slices.ContainsFunc(writes, func(w write) bool { return w.isLongRunning })
	if isLongRunning {
		renewal.Items = []expr.Item{buildLeaseExpiry(k.options.Timeout + k.options.Lease)}
	}
	claim := k.buildWrite("update", renewal)
	claim.expectedRowCount = new(int64(1))
	var statements []warehouse.Statement
	for _, w := range append([]write{claim}, writes...) {
		sql, err := w.render("")
		if err != nil {
			return err
		}
		statements = append(statements, warehouse.Statement{SQL: sql, ExpectedRowCount: w.expectedRowCount})
	}
	err := transactor.RunTransaction(ctx, statements)
	if err == nil && isLongRunning {
		// Shorten the lease again, so that a crash from here on blocks other runs for no longer than Lease.
		k.logRenewalError(ctx, k.runTemplate(ctx, "update", k.buildRenewal()))
	}
	return err
}

func (k *Lock) execFenced(ctx context.Context, w write, lockCondition *expr.Expr) error {
	fence, err := k.dialect.Render("fence", tableView{Table: k.lock, Where: lockCondition})
	if err != nil {
		return err
	}
	sql, err := w.render(fence)
	if err != nil {
		return err
	}
	return k.session.RunStatement(ctx, warehouse.Statement{SQL: sql})
}

// writeWithoutTransaction executes w on the good table. A statement cannot be stopped after its fence check, so the fence requires a
// lease longer than Timeout. If the reply is lost, isCommitted must confirm completion. A nil error means that the statement has ended,
// possibly fenced and with no effect.
func (k *Lock) writeWithoutTransaction(ctx context.Context, w write, batch string, isCommitted func(context.Context) (bool, error)) error {
	k.writeMutex.Lock()
	defer k.writeMutex.Unlock()
	if err := k.advanceGeneration(ctx, buildLeaseExpiry(k.options.Timeout+k.options.Lease), expr.Item{Name: "last_batch", Value: expr.Text(batch)}); err != nil {
		return err
	}
	err := k.execFenced(ctx, w, expr.And(k.buildOwnershipCondition(), expr.Compare(buildNowPlus(k.options.Timeout), expr.Less, buildExpiryColumn())))
	if !errors.Is(err, warehouse.ErrUnknownOutcome) {
		return err
	}
	if isFinished, _ := isCommitted(context.WithoutCancel(ctx)); isFinished { // an error leaves the outcome unknown
		return nil
	}
	k.isWriteInProgress = true
	return fmt.Errorf("%w (%v)", ErrWriteInProgress, err) //nolint:errorlint // the cause must not pass for one that is safe to retry
}
