//go:build cgo

package duckdb

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"github.com/snowmend/snowmend/schema/table"
	"github.com/snowmend/snowmend/templates"
	"github.com/snowmend/snowmend/warehouse"
)

// session keeps one connection, since variables and temporary tables belong to it.
type session struct {
	pool            *sql.DB
	conn            *sql.Conn
	defaults        table.Name
	timeout         time.Duration
	dialect         *templates.Dialect
	budget          *sharedBudget
	boundParameters map[string]string // the parameters that are set
}

func (s *session) GetDialectName() string { return "duckdb" }

func (s *session) Close() error {
	err := s.conn.Close()
	if !errors.Is(err, sql.ErrConnDone) { // or else the session was closed before
		s.budget.releaseSession()
	}
	return errors.Join(err, s.pool.Close())
}

func (s *session) RunQuery(ctx context.Context, query warehouse.Statement, handleRow func(warehouse.Row) error) error {
	return s.runWithParameters(ctx, query, func(ctx context.Context) error {
		var rows *sql.Rows
		err := s.retryOnOutOfMemory(ctx, func() (err error) {
			rows, err = s.conn.QueryContext(ctx, query.SQL)
			return err
		})
		if err != nil {
			return err
		}
		defer rows.Close()
		columns, err := rows.Columns()
		if err != nil {
			return err
		}
		row := make(warehouse.Row, len(columns))
		cells := make([]any, len(columns))
		for i := range row {
			cells[i] = &row[i]
		}
		for rows.Next() {
			if err := rows.Scan(cells...); err != nil {
				return err
			}
			if err := handleRow(row); err != nil {
				return err
			}
		}
		return rows.Err()
	})
}

func (s *session) RunStatement(ctx context.Context, statement warehouse.Statement) error {
	execute := func() error {
		_, err := s.executeStatement(ctx, statement)
		return err
	}
	if statement.IsDivisible {
		return execute()
	}
	return s.retryOnOutOfMemory(ctx, execute)
}

func (s *session) RunTransaction(ctx context.Context, statements []warehouse.Statement) error {
	return s.retryOnOutOfMemory(ctx, func() error { return s.attemptTransaction(ctx, statements) })
}

// By default DuckDB compresses a batch's row groups sequentially at the end of the INSERT. A checkpoint compresses them in parallel, so a
// large transaction buffers its rows and commits by a checkpoint.
const (
	beginBufferedTransaction = "SET enable_optimistic_write = false; BEGIN"
	commitByCheckpoint       = "SET checkpoint_threshold = '0B'; SET auto_checkpoint_skip_wal_threshold = 0; COMMIT"
	resetWriteSettings       = "RESET enable_optimistic_write; RESET checkpoint_threshold; RESET auto_checkpoint_skip_wal_threshold"
	checkpointRowThreshold   = 2048
)

func (s *session) attemptTransaction(ctx context.Context, statements []warehouse.Statement) error {
	// An interrupt must neither leave the transaction open nor hide whether it was committed.
	uncancelledCtx := context.WithoutCancel(ctx)
	defer s.conn.ExecContext(uncancelledCtx, resetWriteSettings) //nolint:errcheck // these bear on speed alone
	if err := s.RunStatement(ctx, warehouse.Statement{SQL: beginBufferedTransaction}); err != nil {
		return err
	}
	commit := "COMMIT"
	for _, statement := range statements {
		affectedRowCount, err := s.executeStatement(ctx, statement)
		if affectedRowCount >= checkpointRowThreshold {
			commit = commitByCheckpoint
		}
		if err == nil && statement.ExpectedRowCount != nil && affectedRowCount != *statement.ExpectedRowCount {
			err = fmt.Errorf("%w: %d, not %d", warehouse.ErrRowCount, affectedRowCount, *statement.ExpectedRowCount)
		}
		if err != nil {
			_, rollbackErr := s.conn.ExecContext(uncancelledCtx, "ROLLBACK")
			return errors.Join(err, classifyError(rollbackErr, nil))
		}
	}
	_, err := s.conn.ExecContext(uncancelledCtx, commit)
	return classifyError(err, nil)
}

func (s *session) executeStatement(ctx context.Context, statement warehouse.Statement) (rows int64, err error) {
	err = s.runWithParameters(ctx, statement, func(ctx context.Context) error {
		result, err := s.conn.ExecContext(ctx, statement.SQL)
		if err == nil {
			rows, err = result.RowsAffected()
		}
		return err
	})
	return rows, err
}

// runWithParameters binds statement.Params, which the SQL reads with getvariable, and calls send with the session's timeout.
func (s *session) runWithParameters(ctx context.Context, statement warehouse.Statement, send func(context.Context) error) error {
	if err := s.bindParameters(ctx, statement.Params); err != nil {
		return classifyError(err, statement.Params)
	}
	if s.timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, s.timeout,
			fmt.Errorf("DuckDB was stopped after %s; narrow the window or raise the timeout: %w", s.timeout, context.DeadlineExceeded))
		defer cancel()
	}
	err := send(ctx)
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return classifyError(err, statement.Params)
}

// bindParameters first clears the last statement's parameters, which an aborted transaction could not have done.
func (s *session) bindParameters(ctx context.Context, params map[string]string) error {
	for name := range s.boundParameters {
		if _, err := s.conn.ExecContext(ctx, "RESET VARIABLE "+s.dialect.QuoteIdentifier(name)); err != nil {
			return err
		}
	}
	s.boundParameters = params
	for name, value := range params {
		if _, err := s.conn.ExecContext(ctx, "SET VARIABLE "+s.dialect.QuoteIdentifier(name)+" = ?", value); err != nil {
			return err
		}
	}
	return nil
}
