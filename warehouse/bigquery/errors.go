package bigquery

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"reflect"
	"regexp"
	"strings"

	bq "cloud.google.com/go/bigquery"
	"github.com/dustin/go-humanize"
	"google.golang.org/api/googleapi"

	"github.com/snowmend/snowmend/templates"
	"github.com/snowmend/snowmend/warehouse"
)

var rowCountErrorPattern = regexp.MustCompile(rowCountErrorPrefix + `(statement \d+ changed \d+ rows, not \d+)`)

var errTooComplex = errors.New("BigQuery could not plan the statement: too many subqueries or query is too complex. " +
	"Split the rules into two recipes by schema, and run each recipe separately. " +
	"Keep rules that match failures of the same event in one recipe, because an event with an unmatched failure is held. " +
	"\"snowmend doctor RECIPE\" checks a recipe with a dry run")

func getHTTPStatus(err error) int {
	if response, ok := errors.AsType[*googleapi.Error](err); ok {
		return response.Code
	}
	return 0
}

// isRejection reports whether err has an HTTP 4xx status, which means that the request had no effect.
func isRejection(err error) bool {
	return getHTTPStatus(err) >= http.StatusBadRequest && getHTTPStatus(err) < http.StatusInternalServerError
}

// parseErrorReason reads one of the codes in BigQuery's "Error messages" page, from an API call or a finished job.
func parseErrorReason(err error) (reason, message string) {
	if failure, ok := errors.AsType[*bq.Error](err); ok {
		return failure.Reason, failure.Message
	}
	if response, ok := errors.AsType[*googleapi.Error](err); ok && len(response.Errors) > 0 {
		return response.Errors[0].Reason, response.Message
	}
	return "", err.Error()
}

// classifyError maps the errors whose message never quotes data to an error class. It returns nil for other errors.
func classifyError(err error) error {
	reason, message := parseErrorReason(err)
	message = strings.TrimSuffix(message, ".")
	if strings.Contains(message, "query is too complex") { // its reason is resourcesExceeded, or invalidQuery inside a script
		return errTooComplex
	}
	switch reason {
	case "notFound":
		return fmt.Errorf("%w: %s; names are case-sensitive, and all tables must be in one location", warehouse.ErrNoTable, message)
	case "accessDenied", "accessNotConfigured", "billingNotEnabled", "insufficientPermissions":
		return fmt.Errorf("%w: %s; docs/bigquery.md lists the roles to ask for", warehouse.ErrDenied, message)
	case "rateLimitExceeded", "jobRateLimitExceeded", "tableUnavailable":
		return fmt.Errorf("%w: %s", warehouse.ErrTransient, message)
	case "quotaExceeded":
		return fmt.Errorf("%s; wait for the quota to reset, or have it raised", message)
	case "billingTierLimitExceeded", "resourcesExceeded":
		return fmt.Errorf("%s; narrow the window, use fewer rules, or run in a project with a reservation", message)
	}
	if getHTTPStatus(err) == http.StatusUnauthorized {
		return fmt.Errorf("%w: BigQuery refused the credential; run `gcloud auth application-default login` again", warehouse.ErrDenied)
	}
	return nil
}

// wrapCallError explains a failed call that read no rows and changed nothing.
func wrapCallError(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if known := classifyError(err); known != nil {
		return known
	}
	if reason, message := parseErrorReason(err); isRejection(err) || reason == "invalidQuery" {
		return fmt.Errorf("BigQuery refused: %s", message)
	}
	return fmt.Errorf("%w: no response from BigQuery: %w; check the network and the endpoint setting", warehouse.ErrTransient, err)
}

// wrapDryRunError explains a failed dry run.
func (s *session) wrapDryRunError(ctx context.Context, sql string, err error) error {
	if _, tooLong := errors.AsType[*templates.TooLongError](err); tooLong {
		return err
	}
	if reason, _ := parseErrorReason(err); reason == "invalidQuery" {
		for name, known := range s.columns {
			if !strings.Contains(sql, name.Name) {
				continue
			}
			if now, err := s.fetchMetadata(ctx, name); err == nil && !reflect.DeepEqual(known, convertFields(now.Schema)) {
				return fmt.Errorf("%w: %s has changed since it was read", warehouse.ErrTableChanged, name)
			}
		}
	}
	return wrapCallError(ctx, err)
}

// wrapJobError explains a job that BigQuery refused, or finished with an error.
func (s *session) wrapJobError(ctx context.Context, w jobRequest, id string, err error) error {
	reason, message := parseErrorReason(err)
	if known := classifyError(err); known != nil {
		return known
	}
	switch reason {
	case "duplicate":
		if strings.HasPrefix(w.SQL, "CREATE TABLE IF NOT EXISTS") { // two of these can race
			return fmt.Errorf("%w: %s", warehouse.ErrTransient, message)
		}
		return fmt.Errorf("BigQuery refused: %s", message)
	case "stopped", "timeout", "backendError", "internalError", "jobBackendError", "jobInternalError":
		isTimeout := reason == "timeout" || strings.Contains(message, "timed out")
		switch {
		case w.isScript && isTimeout && ctx.Err() == nil: // the job's timeout expired before the client's
			return fmt.Errorf("%w: %w", newUnknownOutcomeError(ctx, id, "it ended with "+reason), errTimeout)
		case w.isScript: // these can occur after the COMMIT
			return newUnknownOutcomeError(ctx, id, "it ended with "+reason)
		case ctx.Err() != nil:
			return context.Cause(ctx)
		case isTimeout:
			return errTimeout
		case reason == "stopped":
			return fmt.Errorf("job %s was cancelled in BigQuery", id)
		}
		return fmt.Errorf("%w: job %s ended with %s", warehouse.ErrTransient, id, reason)
	}
	// Inside a script, all of these have the reason invalidQuery.
	switch count := rowCountErrorPattern.FindStringSubmatch(message); {
	case count != nil:
		return fmt.Errorf("%w: %s", warehouse.ErrRowCount, count[1])
	case strings.Contains(message, "exceeded limit for bytes billed"):
		return fmt.Errorf("%w: the next statement would take this run past %s, of which it has used %s; narrow the window or raise --max-bytes",
			warehouse.ErrByteLimitExceeded, humanize.IBytes(uint64(s.options.MaxBytes)), humanize.IBytes(uint64(s.options.Billed.Load())))
	case strings.Contains(message, "concurrent update"):
		return fmt.Errorf("%w: another transaction changed the same table", warehouse.ErrTransient)
	case strings.Contains(message, "streaming buffer"):
		return fmt.Errorf("%w: BigQuery cannot change rows that were just streamed; try again in 30 minutes", warehouse.ErrTransient)
	}
	if w.ReadsNoData {
		return fmt.Errorf("job %s failed (%s): %s", id, reason, message)
	}
	// An execution error can quote row data, so only a dry run's message is returned.
	for _, part := range w.sourceStatements {
		if _, err := s.dryRun(ctx, w.location, part); err != nil {
			return s.wrapDryRunError(ctx, part.SQL, err)
		}
	}
	return fmt.Errorf("job %s failed (%s) and changed nothing; BigQuery's message may quote event data, so read it with `bq show -j %s:%s`",
		id, reason, s.client.Project(), strings.TrimPrefix(w.location+"."+id, "."))
}

func newUnknownOutcomeError(ctx context.Context, id, reason string) error {
	err := fmt.Errorf("%w: job %s may have committed: %s", warehouse.ErrUnknownOutcome, id, reason)
	if ctx.Err() != nil {
		return fmt.Errorf("%w: %w", err, context.Cause(ctx))
	}
	return err
}
