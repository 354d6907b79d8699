package service

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"net/http"
	"regexp"
	"strings"
	"time"
	"unicode/utf8"

	api "google.golang.org/api/bigquery/v2"
)

const longestQuery = 1024 * 1024

var (
	validJobID = regexp.MustCompile(`^[\w-]+$`)
	validLabel = regexp.MustCompile(`^[a-z][a-z0-9_-]{0,62}=[a-z0-9_-]{0,63}$`)
)

// job is a query or load job. Its script and error may be read once done is closed.
type job struct {
	request *api.Job
	cancel  context.CancelCauseFunc
	done    chan struct{}
	script  *script
	err     error
}

func (s *Service) insertJob(r *http.Request) (any, error) {
	request, err := decodeRequestBody[api.Job](r)
	if err != nil {
		return nil, err
	}
	if utf8.RuneCountInString(request.Configuration.Query.Query) > longestQuery {
		return nil, newInvalidError("The query is too large. The maximum standard SQL query length is 1024.00K characters.")
	}
	return s.startJob(r, request, s.newScript(request), nil)
}

// startJob runs statements as the job of request. If inputErr is set, the job fails with it instead.
func (s *Service) startJob(r *http.Request, request *api.Job, statements *script, inputErr error) (any, error) {
	reference, configuration := request.JobReference, request.Configuration
	reference.JobId = cmp.Or(reference.JobId, rand.Text())
	if !validJobID.MatchString(reference.JobId) {
		return nil, newInvalidError("Invalid job ID %q.", reference.JobId)
	}
	for key, value := range configuration.Labels {
		if !validLabel.MatchString(key + "=" + value) {
			return nil, newInvalidError("Label %q: %q has invalid characters or is too long.", key, value)
		}
	}

	ctx, cancel := context.WithCancelCause(context.Background())
	started := &job{request: request, cancel: cancel, done: make(chan struct{}), script: statements, err: inputErr}
	if configuration.DryRun {
		if started.runScript(ctx); started.err != nil {
			return nil, started.err
		}
		return started.buildResource(), nil
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	name := r.PathValue("project") + ":" + reference.JobId
	if s.jobs[name] != nil {
		cancel(nil)
		return nil, newDuplicateError("Job", name)
	}
	s.jobs[name] = started
	go started.runScript(ctx)
	return started.buildResource(), nil
}

func (j *job) runScript(ctx context.Context) {
	defer close(j.done)
	defer j.cancel(nil)
	if j.err != nil {
		return
	}
	if limit := time.Duration(j.request.Configuration.JobTimeoutMs) * time.Millisecond; limit > 0 {
		timer := time.AfterFunc(limit, func() { j.cancel(newCancelledError("Job timed out after " + limit.String())) })
		defer timer.Stop()
	}
	if j.err = j.script.runStatements(ctx); j.err != nil && ctx.Err() != nil {
		j.err = context.Cause(ctx)
	}
}

func newCancelledError(reason string) error {
	return &apiError{http.StatusBadRequest, "stopped", "Job execution was cancelled: " + reason}
}

func (j *job) buildResource() *api.Job {
	resource := *j.request
	select {
	case <-j.done:
	default:
		resource.Status = &api.JobStatus{State: "RUNNING"}
		return &resource
	}
	resource.Status = &api.JobStatus{State: "DONE"}
	if j.err != nil {
		resource.Status.ErrorResult = asFailure(j.err).toErrorProto()
	}
	resource.Statistics = &api.JobStatistics{
		TotalBytesProcessed: j.script.processed,
		Query:               &api.JobStatistics2{TotalBytesProcessed: j.script.processed, TotalBytesBilled: j.script.billed},
	}
	return &resource
}

// findJob finds a job, which outside the US and EU takes its location too.
func (s *Service) findJob(r *http.Request) (*job, error) {
	name := r.PathValue("project") + ":" + r.PathValue("job")
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if found := s.jobs[name]; found != nil {
		location, requested := cmp.Or(found.request.JobReference.Location, "US"), r.FormValue("location")
		if strings.EqualFold(location, requested) || requested == "" && (location == "US" || location == "EU") {
			return found, nil
		}
	}
	return nil, notFound("Job", name)
}

func (s *Service) getJob(r *http.Request) (any, error) {
	found, err := s.findJob(r)
	if err != nil {
		return nil, err
	}
	// Most jobs end within this, which spares tests the client's pauses between polls.
	select {
	case <-found.done:
	case <-time.After(time.Second):
	case <-r.Context().Done():
	}
	return found.buildResource(), nil
}

func (s *Service) cancelJob(r *http.Request) (any, error) {
	found, err := s.findJob(r)
	if err != nil {
		return nil, err
	}
	found.cancel(newCancelledError("User requested cancellation"))
	return api.JobCancelResponse{Job: found.buildResource()}, nil
}

func (s *Service) getResults(r *http.Request) (any, error) {
	found, err := s.findJob(r)
	if err != nil {
		return nil, err
	}
	select {
	case <-found.done:
	case <-r.Context().Done():
		return nil, errors.New("the client has gone")
	}
	if found.err != nil {
		return nil, found.err
	}
	result := found.script.result
	rows, next := encodeRowPage(r, result.fields, result.rows)
	return &api.GetQueryResultsResponse{
		JobComplete: true, JobReference: found.request.JobReference, Schema: &api.TableSchema{Fields: result.fields},
		Rows: rows, PageToken: next, TotalRows: uint64(len(result.rows)),
	}, nil
}
