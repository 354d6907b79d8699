package bigquery

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"time"

	bq "cloud.google.com/go/bigquery"
	"github.com/cenkalti/backoff/v5"

	"github.com/snowmend/snowmend/templates"
	"github.com/snowmend/snowmend/warehouse"
)

const (
	callTimeout       = time.Minute      // for one API call, which the client would otherwise retry for ever
	cancelGracePeriod = 15 * time.Second // for reading the final status of a cancelled job
	maxCallAttempts   = 4                // the client does not retry a connection that closes without a reply
)

var (
	errTimeout = fmt.Errorf("the statement exceeded its timeout; raise --timeout or narrow the window: %w", context.DeadlineExceeded)

	invalidLabelPattern = regexp.MustCompile(`[^a-z0-9_-]`)
)

// jobRequest is the input of one job.
type jobRequest struct {
	warehouse.Statement
	location          string
	sourceStatements  []warehouse.Statement // the statements that it was made from
	isWrite, isScript bool
}

// jobSubmitter sends a job to BigQuery, with the same ID on each call.
type jobSubmitter func(context.Context) (*bq.Job, error)

func (s *session) withTimeout(ctx context.Context) (context.Context, context.CancelFunc) {
	if s.options.Timeout <= 0 {
		return context.WithCancel(ctx)
	}
	return context.WithTimeoutCause(ctx, s.options.Timeout, errTimeout)
}

func newJobID(location string) bq.JobIDConfig {
	return bq.JobIDConfig{JobID: "snowmend_" + rand.Text(), Location: location}
}

func (s *session) buildLabels() map[string]string {
	labels := map[string]string{"tool": "snowmend"}
	if run := invalidLabelPattern.ReplaceAllString(strings.ToLower(s.options.Run), "_"); run != "" {
		labels["snowmend_run"] = run[:min(len(run), 63)]
	}
	return labels
}

func (s *session) newQuery(location string, statement warehouse.Statement) (*bq.Query, error) {
	if limit := s.dialect.MaxStatementBytes; len(statement.SQL) > limit {
		return nil, &templates.TooLongError{Warehouse: s.dialect.Title, Bytes: len(statement.SQL), Limit: limit}
	}
	query := s.client.Query(statement.SQL)
	query.JobIDConfig, query.JobTimeout, query.Labels = newJobID(location), s.options.Timeout, s.buildLabels()
	for name, value := range statement.Params {
		query.Parameters = append(query.Parameters, bq.QueryParameter{Name: name, Value: value})
	}
	return query, nil
}

func (s *session) runQueryJob(ctx context.Context, w jobRequest) (*bq.Job, error) {
	query, err := s.newQuery(w.location, w.Statement)
	if err != nil {
		return nil, err
	}
	if s.options.MaxBytes > 0 && warehouse.HasByteLimit(ctx) {
		query.MaxBytesBilled = max(s.options.MaxBytes-s.options.Billed.Load(), 1) // 0 would lift the cap
	}
	return s.runJob(ctx, w, query.JobIDConfig, query.Run, callTimeout)
}

// runJob calls submit, for at most submitTimeout, and waits for the job's completion. If ctx ends first, it cancels the job and waits up to
// cancelGracePeriod, because the job may still have committed.
func (s *session) runJob(ctx context.Context, w jobRequest, id bq.JobIDConfig, submit jobSubmitter, submitTimeout time.Duration) (*bq.Job, error) {
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	graceCtx, cancelGraceCtx := context.WithCancel(context.WithoutCancel(ctx))
	defer cancelGraceCtx()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(cancelGracePeriod, cancelGraceCtx) })()

	job, isRejected, err := s.submitJob(graceCtx, id, submit, submitTimeout)
	if isRejected {
		return nil, s.wrapJobError(ctx, w, id.JobID, err)
	}
	if err == nil {
		err = waitForJob(ctx, graceCtx, job)
	}
	if err != nil {
		if !w.isWrite {
			return nil, wrapCallError(ctx, err)
		}
		return nil, newUnknownOutcomeError(ctx, id.JobID, fmt.Sprintf("the connection was lost (%v)", err))
	}
	status := job.LastStatus()
	if status.Statistics != nil {
		if details, ok := status.Statistics.Details.(*bq.QueryStatistics); ok {
			s.options.Billed.Add(details.TotalBytesBilled)
		}
	}
	if err := status.Err(); err != nil {
		return nil, s.wrapJobError(ctx, w, job.ID(), err)
	}
	return job, nil
}

// submitJob is idempotent because the client generates the job ID: BigQuery returns HTTP 409 if an earlier attempt arrived. isRejected
// means that the job never started.
func (s *session) submitJob(ctx context.Context, id bq.JobIDConfig, submit jobSubmitter, timeout time.Duration) (job *bq.Job, isRejected bool, err error) {
	attemptCount := 0
	job, err = callWithRetryWithin(ctx, timeout, func(ctx context.Context) (*bq.Job, error) {
		attemptCount++
		return submit(ctx)
	})
	if getHTTPStatus(err) != http.StatusConflict {
		return job, attemptCount == 1 && isRejection(err), err
	}
	job, err = callWithRetry(ctx, func(ctx context.Context) (*bq.Job, error) {
		return s.client.JobFromIDLocation(ctx, id.JobID, id.Location)
	})
	return job, false, err
}

func waitForJob(callerCtx, graceCtx context.Context, job *bq.Job) error {
	const maxPollInterval = 2 * time.Second
	cancellation := callerCtx.Done()
	for pollInterval := 10 * time.Millisecond; job.LastStatus() == nil || !job.LastStatus().Done(); pollInterval = min(2*pollInterval, maxPollInterval) {
		select {
		case <-cancellation:
			cancellation = nil
			// If cancellation fails, the job's status still reports the outcome.
			_, _ = callWithRetry(graceCtx, func(ctx context.Context) (any, error) { return nil, job.Cancel(ctx) })
		case <-time.After(pollInterval):
		}
		if _, err := callWithRetry(graceCtx, job.Status); err != nil {
			return err
		}
	}
	return nil
}

// callWithRetry calls request, which must be idempotent, up to maxCallAttempts times within callTimeout.
func callWithRetry[T any](ctx context.Context, request func(context.Context) (T, error)) (T, error) {
	return callWithRetryWithin(ctx, callTimeout, request)
}

func callWithRetryWithin[T any](ctx context.Context, timeout time.Duration, request func(context.Context) (T, error)) (T, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	var lastErr error
	response, _ := backoff.Retry(ctx, func() (response T, err error) {
		if response, lastErr = request(ctx); isRejection(lastErr) {
			return response, backoff.Permanent(lastErr)
		}
		return response, lastErr
	}, backoff.WithMaxTries(maxCallAttempts))
	return response, lastErr // more specific than the context's deadline error
}
