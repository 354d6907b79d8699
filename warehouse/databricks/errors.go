package databricks

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strings"

	dbsqlerr "github.com/databricks/databricks-sql-go/errors"

	"github.com/snowmend/snowmend/warehouse"
)

// The driver keeps the operation's state, the error condition and the HTTP status only in its text.
var (
	statePattern     = regexp.MustCompile(`(?s)unexpected operation state (\w+)_STATE: (.*)`)
	conditionPattern = regexp.MustCompile(`^(?:[\w.]+: )*\[([A-Z][A-Z0-9_.]+)\]|^(?:[\w.]+\.)?(\w+Exception|[A-Z][A-Z_]+):`)
	queryTagsPattern = regexp.MustCompile(`(?i)CONFIG_NOT_AVAILABLE.*query_tags`)
	// Older runtimes print the exception under the heading of the plan.
	analysisErrorPattern = regexp.MustCompile(`^== Physical Plan ==\s+[\w.]+Exception:`)
	statusPattern        = regexp.MustCompile(`unexpected HTTP status (\d+)`)
)

var errQueryTagsUnavailable = errors.New("the workspace does not support the session setting QUERY_TAGS")

// rejectionError is an error of syntax, names or types.
type rejectionError struct{ statementFailure }

func (e *rejectionError) Error() string {
	return fmt.Sprintf("the warehouse refused the statement: %s (statement %s)", e.message, e.statementID)
}

// statementFailure is a statement's failure as reported by the warehouse.
type statementFailure struct {
	state, condition, sqlState, message, statementID string
}

func parseFailure(err error) (statementFailure, bool) {
	execution, ok := errors.AsType[dbsqlerr.DBExecutionError](err)
	parts := statePattern.FindStringSubmatch(err.Error())
	if !ok || parts == nil {
		return statementFailure{}, false
	}
	f := statementFailure{state: parts[1], message: strings.TrimSpace(parts[2]), sqlState: execution.SqlState(), statementID: execution.QueryId()}
	f.condition = parseCondition(f.message)
	return f, true
}

func parseCondition(message string) string {
	if names := conditionPattern.FindStringSubmatch(message); names != nil {
		return cmp.Or(names[1], names[2])
	}
	return ""
}

func (f statementFailure) isAccessDenied() bool {
	return f.hasConditionPrefix("INSUFFICIENT_PERMISSIONS", "PERMISSION_DENIED", "UNAUTHORIZED_ACCESS") || f.sqlState == "42501"
}

func (f statementFailure) hasConditionPrefix(prefixes ...string) bool {
	for _, prefix := range prefixes {
		if strings.HasPrefix(f.condition, prefix) {
			return true
		}
	}
	return false
}

// classifyError returns an error with a class and a hint. The server's message can quote data or bound secrets, so it is included only if
// it is about the text of a statement without parameters.
func (f statementFailure) classifyError(statement warehouse.Statement) error {
	message, _, _ := strings.Cut(f.message, "\n")
	redactedMessage := fmt.Sprintf("%s (SQLSTATE %s); the message may quote data, so read it in the query history, under statement %s",
		cmp.Or(f.condition, "error"), cmp.Or(f.sqlState, "unknown"), f.statementID)
	if statement.ReadsNoData {
		redactedMessage = fmt.Sprintf("%s (statement %s)", message, f.statementID)
	}
	switch {
	case f.state == "TIMEDOUT":
		return fmt.Errorf("%w: statement %s exceeded its timeout; raise the timeout or narrow the window: %w",
			warehouse.ErrUnknownOutcome, f.statementID, context.DeadlineExceeded)
	case f.state != "ERROR":
		return fmt.Errorf("%w: statement %s was cancelled in Databricks", warehouse.ErrUnknownOutcome, f.statementID)
	case f.hasConditionPrefix("CONFIG_NOT_AVAILABLE") && queryTagsPattern.MatchString(message):
		return errQueryTagsUnavailable
	case f.hasConditionPrefix("DELTA_METADATA_CHANGED", "MetadataChangedException", "DELTA_SCHEMA_CHANGE_SINCE_ANALYSIS"):
		return fmt.Errorf("%w: %s", warehouse.ErrTableChanged, f.condition)
	case f.hasConditionPrefix("DELTA_CONCURRENT", "Concurrent", "DELTA_PROTOCOL_CHANGED", "ProtocolChangedException") || f.sqlState == "2D521":
		return fmt.Errorf("%w: another write to the table committed first (%s)", warehouse.ErrTransient, f.condition)
	case f.hasConditionPrefix("TABLE_OR_VIEW_NOT_FOUND", "SCHEMA_NOT_FOUND", "NO_SUCH_CATALOG", "CATALOG_NOT_FOUND", "DELTA_TABLE_NOT_FOUND"):
		message, _, _ = strings.Cut(message, ". ")
		return fmt.Errorf("%w: %s; check the name, and that you have USE CATALOG, USE SCHEMA and SELECT", warehouse.ErrNoTable, message)
	case f.isAccessDenied():
		// Its first line is only a heading; the next names the privilege and the object.
		return fmt.Errorf("%w: %s; ask the owner to GRANT it", warehouse.ErrDenied, strings.Join(strings.Fields(f.message), " "))
	case f.hasConditionPrefix("STREAMING_TABLE_OPERATION_NOT_ALLOWED"):
		return fmt.Errorf("%s: a pipeline owns this streaming table; make the change through the pipeline, "+
			"or recover into a Delta table of your own with stage", f.condition)
	case strings.Contains(message, "Max iterations (") && strings.Contains(message, "batch Resolution"):
		return errors.New("the statement nests too deeply for Databricks to analyse; " +
			"run the rule for the most deeply nested schema on its own, with fewer steps inside arrays")
	case f.sqlState != "42000" && strings.HasPrefix(f.sqlState, "42") || strings.HasPrefix(f.sqlState, "0A"):
		// These classes are about syntax, names and types, but for the catch-all 42000.
		if len(statement.Params) > 0 {
			return errors.New("the warehouse refused the statement: " + redactedMessage)
		}
		f.message = message
		return &rejectionError{f}
	case f.sqlState == "" || strings.HasPrefix(f.sqlState, "XX") || strings.HasPrefix(f.sqlState, "08") || strings.HasPrefix(f.sqlState, "58"):
		// A cluster error can occur after the commit.
		return fmt.Errorf("%w: %s", warehouse.ErrUnknownOutcome, redactedMessage)
	}
	return errors.New("the statement failed: " + redactedMessage)
}

// isSessionExpired reports that the warehouse had dropped an idle session, and so did not take the statement.
func isSessionExpired(err error) bool {
	return isInitialRequestError(err) && strings.Contains(err.Error(), "Invalid SessionHandle")
}

// isInitialRequestError reports whether err came from opening a session or submitting a statement, and not from polling one. Only a
// rejected initial request proves that nothing ran.
func isInitialRequestError(err error) bool {
	if execution, ok := errors.AsType[dbsqlerr.DBExecutionError](err); ok {
		return execution.QueryId() == ""
	}
	return isConnectError(err)
}

func isConnectError(err error) bool { return strings.Contains(err.Error(), "error connecting") }

// isUnavailableError reports that the warehouse is starting or busy.
func isUnavailableError(err error) bool {
	status := parseHTTPStatus(err)
	return status == "429" || status == "503"
}

func parseHTTPStatus(err error) string {
	if parts := statusPattern.FindStringSubmatch(err.Error()); parts != nil {
		return parts[1]
	}
	return ""
}

// wrapRequestError describes a request for which the warehouse reported no outcome. It includes the server's message only if no statement
// was sent.
func (s *session) wrapRequestError(ctx context.Context, err, noResponseClass error) error {
	if ctx.Err() != nil {
		if errors.Is(noResponseClass, warehouse.ErrUnknownOutcome) {
			return fmt.Errorf("%w: %w", noResponseClass, ctx.Err())
		}
		return ctx.Err()
	}
	first, status := isInitialRequestError(err), parseHTTPStatus(err)
	switch {
	case first && queryTagsPattern.MatchString(err.Error()):
		return errQueryTagsUnavailable
	case first && (status == "401" || status == "403"):
		return fmt.Errorf("%w: %s refused the credentials of %s (HTTP %s); check that they have not expired, and have CAN USE on the SQL warehouse",
			warehouse.ErrDenied, s.signer.host, s.signer.origin, status)
	case first && status == "404":
		return fmt.Errorf("%s has no %s; copy the id from the SQL warehouse's connection details", s.signer.host, s.signer.path)
	case first && errors.Is(err, errRedirected):
		return fmt.Errorf("%w: %s answered with a redirect; check the host, and whether the workspace admits only its private link",
			warehouse.ErrDenied, s.signer.host)
	case first && isUnavailableError(err):
		return fmt.Errorf("%w: the SQL warehouse is busy or starting (HTTP %s)", warehouse.ErrTransient, status)
	case status != "":
		return fmt.Errorf("%w: %s answered HTTP %s", noResponseClass, s.signer.host, status)
	}
	if network, ok := errors.AsType[*url.Error](err); ok {
		return fmt.Errorf("%w: no response from %s (%s); check the host and the network", noResponseClass, s.signer.host, formatRootCause(network))
	}
	if isConnectError(err) {
		return fmt.Errorf("%s refused to open a session: %s", s.signer.host, formatRootCause(err))
	}
	return fmt.Errorf("%w: %s dropped the session, or its response could not be read", noResponseClass, s.signer.host)
}

func formatRootCause(err error) string {
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return err.Error()
}
