package bigquery

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"maps"
	"strings"

	bq "cloud.google.com/go/bigquery"
	"google.golang.org/api/iterator"

	"github.com/snowmend/snowmend/warehouse"
)

func (s *session) RunQuery(ctx context.Context, query warehouse.Statement, handleRow func(warehouse.Row) error) error {
	return s.runQueryInLocation(ctx, s.location, query, handleRow)
}

func (s *session) runQueryInLocation(ctx context.Context, location string, query warehouse.Statement, handleRow func(warehouse.Row) error) error {
	ctx, cancel := s.withTimeout(ctx)
	defer cancel()
	job, err := s.runQueryJob(ctx, jobRequest{Statement: query, location: location, sourceStatements: []warehouse.Statement{query}})
	if err != nil {
		return err
	}
	rows, err := job.Read(ctx)
	for err == nil {
		var values []bq.Value
		if err = rows.Next(&values); err != nil {
			break
		}
		row := make(warehouse.Row, len(values))
		for i, value := range values {
			if value != nil {
				row[i] = sql.NullString{String: fmt.Sprint(value), Valid: true}
			}
		}
		if err := handleRow(row); err != nil {
			return err
		}
	}
	if errors.Is(err, iterator.Done) {
		return nil
	}
	return wrapCallError(ctx, err)
}

func (s *session) RunStatement(ctx context.Context, statement warehouse.Statement) error {
	ctx, cancel := s.withTimeout(ctx)
	defer cancel()
	_, err := s.runQueryJob(ctx, jobRequest{Statement: statement, location: s.location, sourceStatements: []warehouse.Statement{statement}, isWrite: true})
	return err
}

// rowCountErrorPrefix starts the error with which a script rolls itself back.
const rowCountErrorPrefix = "snowmend row count: "

// RunTransaction sends one script, which BigQuery commits or rolls back even if this process crashes.
func (s *session) RunTransaction(ctx context.Context, statements []warehouse.Statement) error {
	ctx, cancel := s.withTimeout(ctx)
	defer cancel()
	script := []string{"BEGIN TRANSACTION"}
	params := map[string]string{}
	for i, statement := range statements {
		script = append(script, strings.TrimRight(statement.SQL, "; \n"))
		maps.Copy(params, statement.Params)
		if expected := statement.ExpectedRowCount; expected != nil {
			script = append(script, fmt.Sprintf(
				"SELECT IF(@@row_count = %d, TRUE, ERROR(FORMAT('%sstatement %d changed %%d rows, not %[1]d', @@row_count)))",
				*expected, rowCountErrorPrefix, i+1))
		}
	}
	// The semicolon has a line to itself, in case a statement ends in a comment.
	transaction := warehouse.Statement{SQL: strings.Join(append(script, "COMMIT TRANSACTION"), "\n;\n"), Params: params}
	_, err := s.runQueryJob(ctx, jobRequest{Statement: transaction, location: s.location, sourceStatements: statements, isWrite: true, isScript: true})
	return err
}

// EstimateBytes is a dry run, which is free. On a clustered table its figure is an upper bound.
func (s *session) EstimateBytes(ctx context.Context, statement warehouse.Statement) (int64, error) {
	bytes, err := s.dryRun(ctx, s.location, statement)
	if err != nil {
		return 0, s.wrapDryRunError(ctx, statement.SQL, err)
	}
	return bytes, nil
}

// CompileStatement is a dry run too, since BigQuery has no EXPLAIN.
func (s *session) CompileStatement(ctx context.Context, statement warehouse.Statement) error {
	_, err := s.EstimateBytes(ctx, statement)
	return err
}

// dryRun reads no data and sends no parameter values, so its error can quote neither.
func (s *session) dryRun(ctx context.Context, location string, statement warehouse.Statement) (int64, error) {
	query, err := s.newQuery(location, statement)
	if err != nil {
		return 0, err
	}
	query.DryRun = true
	for i := range query.Parameters {
		query.Parameters[i].Value = ""
	}
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	job, err := query.Run(ctx)
	if err != nil {
		return 0, err
	}
	status := job.LastStatus()
	if status.Statistics == nil {
		return 0, status.Err()
	}
	return status.Statistics.TotalBytesProcessed, status.Err()
}
