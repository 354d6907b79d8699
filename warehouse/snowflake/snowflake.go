// Package snowflake runs snowmend's SQL on Snowflake, through gosnowflake.
package snowflake

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"

	"github.com/pkg/browser"
	"github.com/snowflakedb/gosnowflake/v2"

	"github.com/snowmend/snowmend/schema/table"
	"github.com/snowmend/snowmend/templates"
	"github.com/snowmend/snowmend/warehouse"
)

const dialectName = "snowflake"

// session holds one Snowflake session at a time. After a write with an unknown outcome it is closed, so that the write cannot be
// committed later, and the next call signs in again.
type session struct {
	connection connection
	options    warehouse.Options
	dialect    *templates.Dialect
	defaults   table.Name // the current database and schema
	db         *sql.DB
	conn       *sql.Conn // nil between sessions
}

// customLogger hides the default logger's type. gosnowflake reconfigures a default logger from
// any sf_client_config.json that it finds, which would turn the log back on.
type customLogger struct{ gosnowflake.SFLogger }

// configureDriver stops gosnowflake from probing cloud metadata addresses, from loading a native
// library, from logging Snowflake's messages, which can quote event data, and from writing to stdout.
var configureDriver = sync.OnceValue(func() error {
	browser.Stdout = os.Stderr
	logger := customLogger{gosnowflake.CreateDefaultLogger()}
	logger.SetOutput(io.Discard)
	return errors.Join(
		os.Setenv("SNOWFLAKE_DISABLE_PLATFORM_DETECTION", "true"),
		os.Setenv("SF_DISABLE_MINICORE", "true"),
		logger.SetLogLevel("off"),
		gosnowflake.SetLogger(logger),
	)
})

// Open signs in to snowflake://CONNECTION, which names an entry in connections.toml or config.toml.
// The result is a warehouse.Transactor too.
func Open(ctx context.Context, address string, options warehouse.Options) (warehouse.Warehouse, error) {
	name, ok := strings.CutPrefix(address, "snowflake://")
	if name = strings.TrimSuffix(name, "/"); !ok || strings.ContainsAny(name, ":@/?") {
		return nil, warehouse.AddressError("a Snowflake address is snowflake://CONNECTION, with only the name of an entry in connections.toml")
	}
	if err := configureDriver(); err != nil {
		return nil, err
	}
	s := &session{options: options}
	var err error
	if s.dialect, err = templates.LoadDialect(dialectName); err != nil {
		return nil, err
	}
	if s.connection, err = findConnection(name); err != nil {
		return nil, err
	}
	err = s.RunQuery(ctx, warehouse.Statement{SQL: "SELECT CURRENT_DATABASE(), CURRENT_SCHEMA()"}, func(row warehouse.Row) error {
		s.defaults = table.Name{Catalog: row[0].String, Schema: row[1].String}
		return nil
	})
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func (s *session) GetDialectName() string { return dialectName }

// signIn pins a connection, because temporary tables and transactions belong to a session.
func (s *session) signIn(ctx context.Context) error {
	if s.conn != nil {
		return nil
	}
	config, err := s.connection.buildConfig(s.options) // read each time, because a token file can be rotated during a run
	if err != nil {
		return err
	}
	db := sql.OpenDB(gosnowflake.NewConnector(gosnowflake.SnowflakeDriver{}, config))
	conn, err := db.Conn(ctx)
	if err != nil {
		return errors.Join(s.wrapSignInError(ctx, err, &config), db.Close())
	}
	s.db, s.conn = db, conn
	return nil
}

// RefreshSession starts a new session, because only that is promised to see all that other sessions have committed.
// Temporary tables are lost.
func (s *session) RefreshSession(ctx context.Context) error {
	if err := s.Close(); err != nil {
		return err
	}
	return s.signIn(ctx)
}

// Close signs out, which rolls back whatever is uncommitted.
func (s *session) Close() error {
	if s.conn == nil {
		return nil
	}
	defer func() { s.db, s.conn = nil, nil }()
	return errors.Join(s.conn.Close(), s.db.Close())
}

func (s *session) RunQuery(ctx context.Context, query warehouse.Statement, handleRow func(warehouse.Row) error) error {
	return s.runQuery(ctx, query, warehouse.ErrTransient, handleRow)
}

// runQuery runs a statement that returns rows. noResponseClass is the error class if Snowflake reports no outcome.
func (s *session) runQuery(ctx context.Context, query warehouse.Statement, noResponseClass error, handleRow func(warehouse.Row) error) error {
	if err := s.signIn(ctx); err != nil {
		return err
	}
	rows, err := s.conn.QueryContext(ctx, query.SQL, bindArguments(query)...)
	if err != nil {
		return s.wrapStatementError(ctx, err, query, noResponseClass)
	}
	defer rows.Close()
	columns, err := rows.Columns()
	row, targets := make(warehouse.Row, len(columns)), make([]any, len(columns))
	for i := range row {
		targets[i] = &row[i]
	}
	for err == nil && rows.Next() {
		if err = rows.Scan(targets...); err == nil {
			err = handleRow(row)
		}
	}
	if rows.Err() != nil {
		// Not ErrTransient, because handleRow has received some rows. The driver's message contains a signed result URL.
		return errors.Join(errors.New("the download of a Snowflake result was interrupted; run the command again"), ctx.Err())
	}
	return err
}

func (s *session) RunStatement(ctx context.Context, statement warehouse.Statement) error {
	if err := s.signIn(ctx); err != nil {
		return err
	}
	_, err := s.executeWrite(ctx, statement, warehouse.ErrUnknownOutcome)
	return err
}

// executeWrite runs statement. noResponseClass is the error class if Snowflake reports no outcome.
func (s *session) executeWrite(ctx context.Context, statement warehouse.Statement, noResponseClass error) (sql.Result, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	result, err := s.conn.ExecContext(ctx, statement.SQL, bindArguments(statement)...)
	if err == nil {
		return result, nil
	}
	explained := s.wrapStatementError(ctx, err, statement, noResponseClass)
	if findServerError(err) == nil {
		explained = errors.Join(explained, s.Close())
	}
	return nil, explained
}

func (s *session) RunTransaction(ctx context.Context, statements []warehouse.Statement) error {
	if err := s.signIn(ctx); err != nil {
		return err
	}
	for _, statement := range append([]warehouse.Statement{{SQL: "BEGIN"}}, statements...) {
		if err := s.executeInTransaction(ctx, statement); err != nil {
			return errors.Join(err, s.rollBack(ctx))
		}
	}
	commit := warehouse.Statement{SQL: "COMMIT"}
	if _, err := s.conn.ExecContext(context.WithoutCancel(ctx), commit.SQL); err != nil {
		cause := s.wrapStatementError(context.WithoutCancel(ctx), err, commit, errNoOutcome)
		return errors.Join(fmt.Errorf("%w: COMMIT failed: %s", warehouse.ErrUnknownOutcome, cause.Error()), s.Close())
	}
	return nil
}

// executeInTransaction runs statement, which has no effect until COMMIT, and checks its affected row count.
func (s *session) executeInTransaction(ctx context.Context, statement warehouse.Statement) error {
	result, err := s.executeWrite(ctx, statement, warehouse.ErrTransient)
	if err != nil || statement.ExpectedRowCount == nil {
		return err
	}
	affectedRowCount, err := result.RowsAffected()
	if err == nil && affectedRowCount != *statement.ExpectedRowCount {
		return fmt.Errorf("%w: %d, not %d", warehouse.ErrRowCount, affectedRowCount, *statement.ExpectedRowCount)
	}
	return err
}

// rollBack closes the session if ROLLBACK fails: the next DDL statement would commit an open transaction.
func (s *session) rollBack(ctx context.Context) error {
	if s.conn == nil {
		return nil
	}
	if _, err := s.conn.ExecContext(context.WithoutCancel(ctx), "ROLLBACK"); err != nil {
		return s.Close()
	}
	return nil
}

// bindArguments binds only the parameters that the statement names, since Snowflake may keep them in its history.
func bindArguments(statement warehouse.Statement) []any {
	var bound []any
	for name, value := range statement.Params {
		if strings.Contains(statement.SQL, ":"+name) {
			bound = append(bound, sql.Named(name, value))
		}
	}
	return bound
}
