package service

import (
	"context"
	"errors"
	"fmt"
	"log"
	"strings"
	"time"

	api "google.golang.org/api/bigquery/v2"

	"github.com/snowmend/snowmend/internal/testing/engine/bigquery/zetasql"
)

// script is the running state of a job: one statement or several.
type script struct {
	service     *Service
	job         *api.Job
	transaction *transaction // between BEGIN and COMMIT
	rowCount    string       // @@row_count, as a literal
	result      result
	processed   int64
	billed      int64
}

type result struct {
	fields []*field
	rows   []row
}

const noRowCount = "CAST(NULL AS INT64)"

func (s *Service) newScript(job *api.Job) *script {
	return &script{service: s, job: job, rowCount: noRowCount}
}

func (s *script) runStatements(ctx context.Context) error {
	defer func() {
		if s.transaction != nil {
			s.transaction.releaseLocks()
		}
	}()
	sql := s.job.Configuration.Query.Query
	parsed, err := s.service.evaluator.CallMethod(ctx, "Parse", zetasql.Message{"sql_statement": sql, "allow_script": true, "options": s.service.language})
	if err != nil {
		return err
	}
	for _, syntax := range parsed.GetField("parsed_script", "statement_list_node").GetList("statement_list") {
		if err := s.runStatement(ctx, syntax); err != nil {
			return err
		}
	}
	return nil
}

func (s *script) runStatement(ctx context.Context, syntax zetasql.Node) error {
	if err := context.Cause(ctx); err != nil {
		return err
	}
	switch kind := syntax.GetKind(); {
	case kind == "ASTBeginStatement" && s.transaction == nil:
		s.transaction = s.service.beginTransaction()
		return nil
	case kind == "ASTCommitStatement" && s.transaction != nil:
		open := s.transaction
		s.transaction = nil
		return open.commitWrites()
	case s.transaction != nil:
		return s.executeInTransaction(ctx, s.transaction, syntax)
	}
	for { // a lone statement queues behind a conflicting one
		own := s.service.beginTransaction()
		err := s.executeInTransaction(ctx, own, syntax)
		if err == nil {
			return own.commitWrites()
		}
		own.releaseLocks()
		if !errors.Is(err, errConflict) {
			return err
		}
		time.Sleep(20 * time.Millisecond)
	}
}

func (s *script) executeInTransaction(ctx context.Context, within *transaction, syntax zetasql.Node) error {
	st := &statement{script: s, within: within, syntax: syntax, tables: map[string]*table{}}
	var action func(context.Context) error
	switch kind := syntax.GetKind(); {
	case kind == "ASTQueryStatement":
		action = st.runQuery
	case kind == "ASTInsertStatement":
		action = st.runInsert
	case kind == "ASTUpdateStatement", kind == "ASTDeleteStatement":
		action = st.runUpdateOrDelete
	case s.transaction != nil:
		return fmt.Errorf("%s is not supported in a transaction", strings.TrimPrefix(kind, "AST"))
	case kind == "ASTCreateTableStatement":
		action = st.createTable
	case kind == "ASTAlterTableStatement":
		action = st.addColumns
	case kind == "ASTDropStatement":
		action = st.dropTable
	default:
		return fmt.Errorf("the test engine does not model %s", strings.TrimPrefix(kind, "AST"))
	}
	if err := st.analyzeSQL(ctx); err != nil {
		return err
	}
	if err := st.computeBilledBytes(); err != nil || s.job.Configuration.DryRun {
		return err
	}
	s.result, s.rowCount = result{}, noRowCount
	err := action(ctx)
	if _, known := errors.AsType[*apiError](err); err != nil && !known && !errors.Is(err, errConflict) && ctx.Err() == nil {
		// The driver withholds a message that may quote data, so a failing test needs it from here.
		log.Printf("BigQuery test engine: job %s: %v", s.job.JobReference.JobId, err)
	}
	return err
}
