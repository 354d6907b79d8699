package redshift

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"
)

// RunDeletes runs the deletes in one transaction, which commits only if each removes the rows that the plan counted.
func (p *Plan) RunDeletes(ctx context.Context, conn *pgx.Conn) error {
	transaction, err := conn.BeginTx(ctx, pgx.TxOptions{IsoLevel: pgx.Serializable})
	if err != nil {
		return err
	}
	cleanupCtx := context.WithoutCancel(ctx)
	defer func() { _ = transaction.Rollback(cleanupCtx) }() // a lost connection rolls back too
	for _, statement := range p.Deletes {
		result, err := transaction.Exec(ctx, statement.SQL)
		if err != nil {
			return fmt.Errorf("rolled back, with nothing deleted: %s: %w", statement.Table, err)
		}
		if result.RowsAffected() != statement.Rows {
			return fmt.Errorf("%w: %s now has %d of the run's rows, not the %d shown; pause the loader and run this again",
				ErrRefused, statement.Table, result.RowsAffected(), statement.Rows)
		}
	}
	if err := transaction.Commit(cleanupCtx); err != nil {
		return fmt.Errorf("the commit was not confirmed, so either all the rows are deleted or none; run this again to see: %w", err)
	}
	return nil
}
