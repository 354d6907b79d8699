package trino

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"github.com/trinodb/trino-go-client/trino"

	"github.com/snowmend/snowmend/schema/table"
	"github.com/snowmend/snowmend/warehouse"
)

type session struct {
	Catalog
	pool   *sql.DB
	server string
	// icebergTables are the tables whose format has been checked.
	icebergTables map[table.Name]bool
}

func (s *session) Close() error { return s.pool.Close() }

func (s *session) RunStatement(ctx context.Context, statement warehouse.Statement) error {
	return s.sendStatement(ctx, statement, warehouse.ErrUnknownOutcome, func(conn *sql.Conn, arguments []any) error {
		_, err := conn.ExecContext(ctx, statement.SQL, arguments...)
		return err
	})
}

func (s *session) RunQuery(ctx context.Context, query warehouse.Statement, handleRow func(warehouse.Row) error) error {
	var isDelivered bool
	var handlerErr error
	err := s.sendStatement(ctx, query, warehouse.ErrTransient, func(conn *sql.Conn, arguments []any) error {
		rows, err := conn.QueryContext(ctx, query.SQL, arguments...)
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
			if handlerErr = rows.Scan(cells...); handlerErr == nil {
				isDelivered, handlerErr = true, handleRow(row)
			}
		}
		return rows.Err()
	})
	switch {
	case handlerErr != nil:
		return handlerErr
	case isDelivered && errors.Is(err, warehouse.ErrTransient):
		// A retry would pass the first rows to handleRow twice.
		return errors.New("the result stream was interrupted: " + err.Error())
	}
	return err
}

// queryTracker receives a statement's id, which the client reports only with its progress.
type queryTracker struct{ id atomic.Pointer[string] }

func (t *queryTracker) Update(progress trino.QueryProgressInfo) { t.id.Store(&progress.QueryId) }

// sendStatement runs call on one connection, because a pool may resend a statement. interruptedClass is the error class of a statement
// that may have been stopped at any point.
func (s *session) sendStatement(ctx context.Context, statement warehouse.Statement, interruptedClass error, call func(*sql.Conn, []any) error) error {
	conn, err := s.pool.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	var tracker queryTracker
	arguments := []any{sql.Named("X-Trino-Progress-Callback", &tracker), sql.Named("X-Trino-Progress-Callback-Period", time.Hour)}
	if len(statement.Params) > 0 {
		// A bound parameter would become a literal in the query text, so the SQL reads secrets from current_path.
		var entries []string
		for name, value := range statement.Params {
			entries = append(entries, fmt.Sprintf("%s.x%x", name, value))
		}
		arguments = append(arguments, sql.Named("X-Trino-Path", strings.Join(entries, ", ")))
	}
	if err = call(conn, arguments); err == nil {
		return nil
	}
	id := tracker.id.Load()
	if reported, ok := errors.AsType[*trino.ErrTrino](err); ok {
		failure := Failure{Name: reported.ErrorName, Message: reported.Message, IsUserError: reported.ErrorType == "USER_ERROR"}
		for cause := &reported.FailureInfo; cause != nil; cause = cause.Cause {
			failure.Causes += cause.Type + " "
		}
		if id != nil {
			failure.QueryID = *id
		}
		return failure.ClassifyError(statement, interruptedClass)
	}
	return s.wrapRequestError(ctx, err, id != nil, interruptedClass)
}
