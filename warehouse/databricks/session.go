package databricks

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/snowmend/snowmend/schema/table"
	"github.com/snowmend/snowmend/templates"
	"github.com/snowmend/snowmend/warehouse"
)

// startupTimeout is how long a stopped SQL warehouse may take to start.
const startupTimeout = 15 * time.Minute

// session pins one connection, because a pool would silently resend a statement whose connection broke.
type session struct {
	pool     *sql.DB
	conn     *sql.Conn // nil until it is needed
	signer   signer
	dialect  *templates.Dialect
	defaults table.Name
}

func (s *session) GetDialectName() string { return dialectName }

func (s *session) RunStatement(ctx context.Context, statement warehouse.Statement) error {
	return s.sendStatement(ctx, statement, warehouse.ErrUnknownOutcome, func(arguments []any) error {
		_, err := s.conn.ExecContext(ctx, statement.SQL, arguments...)
		return err
	})
}

func (s *session) RunQuery(ctx context.Context, query warehouse.Statement, handleRow func(warehouse.Row) error) error {
	var delivered bool
	var handlerErr error
	err := s.sendStatement(ctx, query, warehouse.ErrTransient, func(arguments []any) error {
		rows, err := s.conn.QueryContext(ctx, query.SQL, arguments...)
		if err != nil {
			return err
		}
		defer rows.Close()
		columns, err := rows.Columns()
		if err != nil {
			return err
		}
		row, cells := make(warehouse.Row, len(columns)), make([]any, len(columns))
		for i := range row {
			cells[i] = &row[i]
		}
		for handlerErr == nil && rows.Next() {
			if err := rows.Scan(cells...); err != nil {
				return err
			}
			delivered, handlerErr = true, handleRow(row)
		}
		return rows.Err()
	})
	if delivered && errors.Is(err, warehouse.ErrTransient) {
		// A retry would pass the first rows to handleRow twice.
		return errors.New("the result stream was interrupted: " + err.Error())
	}
	if handlerErr != nil {
		return handlerErr
	}
	return err
}

// sendStatement runs call on the pinned connection. noResponseClass is the error class if no response arrives.
func (s *session) sendStatement(ctx context.Context, statement warehouse.Statement, noResponseClass error, call func(arguments []any) error) error {
	arguments := make([]any, 0, len(statement.Params))
	for name, value := range statement.Params {
		arguments = append(arguments, sql.Named(name, value))
	}
	for mayRenew := true; ; mayRenew = false {
		if err := s.ensureConnection(ctx); err != nil {
			return err
		}
		err := call(arguments)
		if err == nil {
			return nil
		}
		if failure, ok := parseFailure(err); ok {
			return failure.classifyError(statement)
		}
		// Closing the session is the only way to cancel a statement whose handle has not arrived yet.
		s.closeConnection()
		if !mayRenew || !isSessionExpired(err) {
			return s.wrapRequestError(ctx, err, noResponseClass)
		}
	}
}

// ensureConnection fetches a token before any statement is sent, and opens a session if there is none.
func (s *session) ensureConnection(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if _, err := s.signer.fetchToken(); err != nil || s.conn != nil {
		return err
	}
	conn, err := backoff.Retry(ctx, func() (*sql.Conn, error) {
		conn, err := s.pool.Conn(ctx)
		if err != nil && !isUnavailableError(err) {
			return nil, backoff.Permanent(err)
		}
		return conn, err
	}, backoff.WithMaxElapsedTime(startupTimeout))
	if err != nil {
		return s.wrapRequestError(ctx, err, warehouse.ErrTransient)
	}
	s.conn = conn
	return nil
}

func (s *session) closeConnection() {
	if s.conn != nil {
		s.conn.Close()
		s.conn = nil
	}
}

func (s *session) Close() error {
	s.closeConnection()
	return s.pool.Close()
}
