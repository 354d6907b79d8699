package athena

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/athena"
	"github.com/aws/aws-sdk-go-v2/service/athena/types"
	"github.com/dustin/go-humanize"

	"github.com/snowmend/snowmend/templates"
	"github.com/snowmend/snowmend/warehouse"
)

const (
	// placeholderText is how the template parameter_row reads an execution parameter.
	placeholderText    = "to_utf8(?)"
	maxParameterLength = 1024

	minPollInterval = 50 * time.Millisecond
	maxPollInterval = 2 * time.Second
	// uncancelledTimeout bounds the requests that start and stop a query, which ignore cancellation so that no query is left running.
	uncancelledTimeout = 2 * time.Minute
)

func (s *session) RunStatement(ctx context.Context, statement warehouse.Statement) (err error) {
	if statement.SQL, err = s.fillLocation(ctx, statement.SQL); err == nil {
		_, err = s.executeStatement(ctx, statement, warehouse.ErrUnknownOutcome)
	}
	return err
}

func (s *session) RunQuery(ctx context.Context, query warehouse.Statement, handleRow func(warehouse.Row) error) error {
	id, err := s.executeStatement(ctx, query, warehouse.ErrTransient)
	if err != nil {
		return err
	}
	rowIndex := 0
	for pages := athena.NewGetQueryResultsPaginator(s.client, &athena.GetQueryResultsInput{QueryExecutionId: &id}); pages.HasMorePages(); {
		page, err := pages.NextPage(ctx)
		if err != nil {
			if err = wrapRequestError(err, warehouse.ErrTransient, true); rowIndex > 1 && errors.Is(err, warehouse.ErrTransient) {
				return errors.New("the result stream was interrupted: " + err.Error()) // a retry would repeat the first rows
			}
			return err
		}
		for _, result := range page.ResultSet.Rows {
			if rowIndex++; rowIndex == 1 {
				continue // the column names
			}
			row := make(warehouse.Row, len(result.Data))
			for i, cell := range result.Data {
				row[i] = sql.NullString{String: aws.ToString(cell.VarCharValue), Valid: cell.VarCharValue != nil}
			}
			if err := handleRow(row); err != nil {
				return err
			}
		}
	}
	return nil
}

// CompileStatement puts a literal in place of each parameter, since EXPLAIN takes none.
func (s *session) CompileStatement(ctx context.Context, statement warehouse.Statement) error {
	explain := "EXPLAIN " + strings.ReplaceAll(statement.SQL, placeholderText, "to_utf8('placeholder')")
	_, err := s.executeStatement(ctx, warehouse.Statement{SQL: explain, ReadsNoData: true}, warehouse.ErrTransient)
	return err
}

// executeStatement starts a query and waits for its end. interruptedClass is the error class if it may have been stopped at any point.
func (s *session) executeStatement(ctx context.Context, statement warehouse.Statement, interruptedClass error) (id string, err error) {
	input, err := s.buildStartInput(statement)
	if err = errors.Join(err, ctx.Err(), s.checkByteLimit(ctx, 0)); err != nil {
		return "", err
	}
	startCtx, cancel := context.WithTimeout(context.WithoutCancel(ctx), uncancelledTimeout)
	defer cancel()
	started, err := s.client.StartQueryExecution(startCtx, input)
	if err != nil {
		return "", wrapRequestError(err, interruptedClass, statement.ReadsNoData)
	}
	id = aws.ToString(started.QueryExecutionId)
	if s.options.Timeout > 0 {
		ctx, cancel = context.WithTimeout(ctx, s.options.Timeout)
		defer cancel()
	}
	// A stopped write has an unknown outcome, which matters for every table but a new one.
	isStoppable := !errors.Is(interruptedClass, warehouse.ErrUnknownOutcome) || strings.HasPrefix(statement.SQL, "CREATE")
	status, err := s.waitForExecution(ctx, id, isStoppable)
	switch {
	case err != nil:
		stopCtx, cancel := context.WithTimeout(context.WithoutCancel(ctx), uncancelledTimeout)
		defer cancel()
		// If this fails, the service's own timeout ends the query.
		_, _ = s.client.StopQueryExecution(stopCtx, &athena.StopQueryExecutionInput{QueryExecutionId: &id})
		return id, wrapWaitError(ctx, id, err, interruptedClass)
	case status.State != types.QueryExecutionStateSucceeded:
		return id, parseFailure(id, status).ClassifyError(statement, interruptedClass)
	}
	return id, nil
}

func (s *session) buildStartInput(statement warehouse.Statement) (*athena.StartQueryExecutionInput, error) {
	// These lengths are checked here because the service's own error would quote the value.
	if limit := s.Dialect.MaxStatementBytes; len(statement.SQL) > limit {
		return nil, &templates.TooLongError{Warehouse: s.Dialect.Title, Bytes: len(statement.SQL), Limit: limit}
	}
	input := &athena.StartQueryExecutionInput{
		QueryString: &statement.SQL, WorkGroup: &s.workgroup, QueryExecutionContext: &types.QueryExecutionContext{Catalog: &s.catalog},
		// The SDK resends this token with each retry, so a lost response cannot start a second query.
		ClientRequestToken: new(rand.Text() + rand.Text()),
	}
	for name, value := range statement.Params {
		literal := s.Dialect.QuoteText(value)
		if len(literal) > maxParameterLength || len(statement.Params) > 1 {
			return nil, fmt.Errorf("%s cannot be bound: a statement takes one secret on Athena, of at most %d bytes with its quotes", name, maxParameterLength)
		}
		if count := strings.Count(statement.SQL, placeholderText); count > 0 {
			input.ExecutionParameters = slices.Repeat([]string{literal}, count)
		}
	}
	return input, nil
}

// waitForExecution polls until the query has ended, and adds what it scanned to the billed bytes.
func (s *session) waitForExecution(ctx context.Context, id string, isStoppable bool) (*types.QueryExecutionStatus, error) {
	var scannedBytes int64
	defer func() { s.options.Billed.Add(scannedBytes) }()
	for interval := minPollInterval; ; interval = min(interval*3/2, maxPollInterval) {
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(interval):
		}
		output, err := s.client.GetQueryExecution(ctx, &athena.GetQueryExecutionInput{QueryExecutionId: &id})
		if err != nil {
			return nil, err
		}
		if statistics := output.QueryExecution.Statistics; statistics != nil {
			scannedBytes = aws.ToInt64(statistics.DataScannedInBytes)
		}
		if status := output.QueryExecution.Status; status.State != types.QueryExecutionStateQueued && status.State != types.QueryExecutionStateRunning {
			return status, nil
		}
		if err := s.checkByteLimit(ctx, scannedBytes); err != nil && isStoppable {
			return nil, err
		}
	}
}

// checkByteLimit compares what has been scanned with the limit, since Athena gives no estimate.
func (s *session) checkByteLimit(ctx context.Context, runningBytes int64) error {
	total, limit := s.options.Billed.Load()+runningBytes, s.options.MaxBytes
	if limit == 0 || total <= limit || !warehouse.HasByteLimit(ctx) {
		return nil
	}
	return fmt.Errorf("%w: Athena has scanned %s, more than --max-bytes %s; narrow the window or raise the limit",
		warehouse.ErrByteLimitExceeded, humanize.IBytes(uint64(total)), humanize.IBytes(uint64(limit)))
}
