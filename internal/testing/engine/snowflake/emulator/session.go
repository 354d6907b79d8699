//go:build cgo

package emulator

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"
)

// session is one sign-in, on a DuckDB connection of its own.
type session struct {
	server           *Server
	database, schema string
	abortOnError     bool
	lockTimeout      time.Duration
	statementTimeout time.Duration

	statementMutex sync.Mutex // held while a statement runs; guards the fields below
	conn           *sql.Conn
	variables      map[string]string
	temporary      map[tableName]*table
	stages         map[tableName]string // the directory of each temporary stage
	idleSince      time.Time
	transaction
}

// result is a statement's answer.
type result struct {
	columns []column
	rows    [][]any        // values as Snowflake sends them: text, or nil
	changed bool           // it is a DML statement's count
	upload  map[string]any // the whole answer to a PUT
}

func (s *session) runStatement(ctx context.Context, text string, binds map[string]string) (queryResult result, err error) {
	s.statementMutex.Lock()
	defer s.statementMutex.Unlock()
	ctx, cancel := context.WithTimeout(ctx, s.statementTimeout)
	defer cancel()
	t := &translation{session: s, binds: binds, began: time.Now().UTC().Truncate(time.Millisecond)}
	defer s.server.programs.releasePrograms(t)

	err = catchError(func() {
		var isStageStatement bool
		if queryResult, isStageStatement = (&scope{translation: t}).executeStageStatement(ctx, text); !isStageStatement {
			queryResult = (&scope{translation: t}).executeStatement(ctx, s.server.parser.parseStatement(text))
		}
	})
	if raised := t.failure.Load(); err != nil && raised != nil {
		err = *raised
	}
	if !s.open {
		s.rollbackTransaction()
	} else if err != nil && s.abortOnError {
		s.abortTransaction()
	}
	s.idleSince = time.Now()
	return queryResult, err
}

func (s *scope) executeStatement(ctx context.Context, n node) result {
	session, class := s.session, n.getClass()
	if session.aborted && class != "Rollback" {
		session.aborted = class != "Commit"
		session.open = session.aborted
		raiseError(670, "57014", "Your transaction was aborted, either explicitly or due to an error.")
	}
	switch class {
	case "Select", "Union", "Subquery":
		return session.fetchResult(ctx, s.translateQuery(n))
	case "Insert", "Update", "Delete":
		target, sql := map[string]func(node) (*table, string){"Insert": s.translateInsert, "Update": s.translateUpdate, "Delete": s.translateDelete}[class](n)
		count := session.executeDML(ctx, target, sql, class != "Insert")
		counts := result{columns: []column{{name: "number of rows", term: term{dataType: integerType}}}, rows: [][]any{{fmt.Sprint(count)}}, changed: true}
		if class == "Update" {
			counts.columns = append(counts.columns, column{name: "number of multi-joined rows updated", term: term{dataType: integerType}})
			counts.rows[0] = append(counts.rows[0], "0")
		}
		return counts
	case "Explain":
		return s.explainStatement(ctx, n.getChild("this"))
	case "Transaction":
		session.open = true
	case "Commit":
		session.commitTransaction()
	case "Rollback":
		session.rollbackTransaction()
	case "Set":
		s.executeSet(ctx, n)
	default:
		session.commitTransaction() // as any DDL does
		s.executeCreate(ctx, n)
	}
	return newStatusResult("Statement executed successfully.")
}

// explainStatement compiles a query or an INSERT without running it. The plan has only its first two columns.
func (s *scope) explainStatement(ctx context.Context, n node) result {
	var sql string
	if n.getClass() == "Insert" {
		_, sql = s.translateInsert(n)
	} else {
		sql = s.translateQuery(n).sql
	}
	s.session.execSQL(ctx, "EXPLAIN "+sql) // DuckDB checks grouping
	return result{
		columns: []column{{name: "step", term: term{dataType: integerType}}, {name: "id", term: term{dataType: integerType}}},
		rows:    [][]any{{"1", "0"}},
	}
}

func (s *scope) executeSet(ctx context.Context, n node) {
	for _, item := range n.getList("expressions") {
		assignment := item.getChild("this")
		assigned := s.coerceTerm(s.translateExpression(assignment.getChild("expression")), textType)
		value, ok := s.session.fetchResult(ctx, relation{"SELECT " + assigned.sql, []column{{term: assigned}}}).rows[0][0].(string)
		if !ok {
			rejectStatement("the emulator's variables hold only text that is not NULL")
		}
		s.session.variables[assignment.getChild("this").getChild("this").getName()] = value
	}
}

// raiseDuckDBError raises DuckDB's error as the nearest of Snowflake's.
func raiseDuckDBError(ctx context.Context, err error) {
	switch {
	case err == nil:
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		raiseError(630, "57014", "Statement reached its statement or warehouse timeout and was canceled.")
	case ctx.Err() != nil:
		raiseError(604, "57014", "SQL execution canceled")
	case strings.Contains(err.Error(), "NOT NULL constraint"):
		raiseError(100072, "22000", "NULL result in a non-nullable column")
	default:
		rejectStatement("DuckDB refused the translation: %v", err)
	}
}

func (s *session) execSQL(ctx context.Context, sql string, args ...any) int64 {
	outcome, err := s.conn.ExecContext(ctx, sql, args...)
	raiseDuckDBError(ctx, err)
	count, err := outcome.RowsAffected()
	raiseDuckDBError(ctx, err)
	return count
}

func (s *session) fetchResult(ctx context.Context, query relation) result {
	rows, err := s.conn.QueryContext(ctx, "SELECT CAST(COLUMNS(*) AS VARCHAR) FROM ("+query.sql+")")
	raiseDuckDBError(ctx, err)
	defer rows.Close()
	queryResult := result{columns: query.columns}
	for rows.Next() {
		row, targets := make([]any, len(query.columns)), make([]any, len(query.columns))
		for i := range row {
			targets[i] = &row[i]
		}
		raiseDuckDBError(ctx, rows.Scan(targets...))
		for i, encoded := range row {
			if encoded != nil {
				row[i] = wireValue(encoded.(string), query.columns[i].dataType)
			}
		}
		queryResult.rows = append(queryResult.rows, row)
	}
	raiseDuckDBError(ctx, rows.Err())
	return queryResult
}

func (s *session) closeConnection() {
	s.statementMutex.Lock()
	defer s.statementMutex.Unlock()
	s.rollbackTransaction()
	for _, t := range s.temporary {
		_ = catchError(func() { s.dropTable(context.Background(), t) }) // at worst it stays in memory
	}
	s.dropStages()
	s.conn.Close()
}
