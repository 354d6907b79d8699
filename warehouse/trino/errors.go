package trino

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/trinodb/trino-go-client/trino"

	"github.com/snowmend/snowmend/warehouse"
)

// AdditionHint is the next step when a column or field cannot be added.
const AdditionHint = "send one valid event of the schema, so that the loader adds it; for import, name a new table"

// analysisErrors are raised before any data is read, so their messages quote only the statement.
var analysisErrors = []string{
	"SYNTAX_ERROR", "COLUMN_NOT_FOUND", "FUNCTION_NOT_FOUND", "TYPE_MISMATCH", "TYPE_NOT_FOUND", "AMBIGUOUS_NAME", "COLUMN_ALREADY_EXISTS",
	"DUPLICATE_COLUMN_NAME", "EXPRESSION_NOT_AGGREGATE", "TOO_MANY_ARGUMENTS", "INVALID_COLUMN_REFERENCE", "INVALID_SESSION_PROPERTY",
}

// Failure is a statement's failure as reported by Trino, or by a service that runs it.
type Failure struct {
	// Name is Trino's error name, such as TABLE_NOT_FOUND.
	Name, Message, QueryID string
	// Causes is text that names the Java exceptions behind the failure.
	Causes      string
	IsUserError bool
}

func (f Failure) hasName(names ...string) bool { return slices.Contains(names, f.Name) }

func (f Failure) hasCause(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return strings.Contains(f.Causes, name) })
}

// ClassifyError returns an error with a class and a hint. The server's message can quote data or secrets, so it is included only where it
// cannot. Iceberg commits before a query ends, so any failure that is not known to precede the commit has interruptedClass.
func (f Failure) ClassifyError(statement warehouse.Statement, interruptedClass error) error {
	message, _, _ := strings.Cut(f.Message, "\n")
	detail := fmt.Sprintf("%s; the message may quote data, so read it in the query history, under %s", cmp.Or(f.Name, "error"), f.QueryID)
	// The generated SQL raises its own errors with this prefix, and puts no data in them.
	isOwnMessage := f.hasName("GENERIC_USER_ERROR") && strings.HasPrefix(message, "snowmend: ")
	if statement.ReadsNoData || isOwnMessage || f.hasName(analysisErrors...) && len(statement.Params) == 0 {
		detail = fmt.Sprintf("%.600s (%s, query %s)", message, f.Name, f.QueryID)
	}
	switch {
	case f.hasCause("CommitStateUnknownException"):
		return fmt.Errorf("%w: the catalog did not confirm the commit of query %s", interruptedClass, f.QueryID)
	case f.hasName("EXCEEDED_TIME_LIMIT"):
		return fmt.Errorf("%w: query %s exceeded its timeout; raise the timeout or narrow the window: %w", interruptedClass, f.QueryID, context.DeadlineExceeded)
	case f.hasName("EXCEEDED_SCAN_LIMIT"):
		return fmt.Errorf("query %s scanned more bytes than the server allows one query; narrow the window", f.QueryID)
	case f.hasName("USER_CANCELED", "ADMINISTRATIVELY_KILLED", "ADMINISTRATIVELY_PREEMPTED", "ABANDONED_QUERY", "ABANDONED_TASK"):
		return fmt.Errorf("%w: query %s was cancelled on the server (%s)", interruptedClass, f.QueryID, f.Name)
	case f.hasCause("iceberg.exceptions.CommitFailedException", "iceberg.exceptions.ValidationException", "TableAlreadyExistsException"),
		f.hasName("TRANSACTION_CONFLICT", "TABLE_ALREADY_EXISTS", "ALREADY_EXISTS"):
		return fmt.Errorf("%w: another write to the table committed first (%s, query %s)", warehouse.ErrTransient, f.Name, f.QueryID)
	case f.hasName("SERVER_STARTING_UP", "QUERY_QUEUE_FULL", "NO_NODES_AVAILABLE"):
		return fmt.Errorf("%w: the cluster is busy or starting (%s)", warehouse.ErrTransient, f.Name)
	case f.hasName("TABLE_NOT_FOUND", "SCHEMA_NOT_FOUND", "CATALOG_NOT_FOUND"):
		return fmt.Errorf("%w: %s; check the name", warehouse.ErrNoTable, message)
	case f.hasName("PERMISSION_DENIED"):
		return fmt.Errorf("%w: %s; ask an administrator to grant it", warehouse.ErrDenied, strings.TrimPrefix(message, "Access Denied: "))
	case f.hasName("ICEBERG_TOO_MANY_OPEN_PARTITIONS"):
		return fmt.Errorf("%w (query %s); narrow the window, or split the recipes over several runs", warehouse.ErrTooManyPartitions, f.QueryID)
	case f.hasName("COMPILER_ERROR", "QUERY_EXCEEDED_COMPILER_LIMIT", "QUERY_TEXT_TOO_LARGE", "QUERY_HAS_TOO_MANY_STAGES"):
		return fmt.Errorf("the statement is too large to compile (%s, query %s); split the recipes over several runs", f.Name, f.QueryID)
	case f.hasName("EXCEEDED_LOCAL_MEMORY_LIMIT", "EXCEEDED_GLOBAL_MEMORY_LIMIT"):
		return fmt.Errorf("query %s exceeded the cluster's memory limit; narrow the window", f.QueryID)
	case strings.HasPrefix(statement.SQL, "ALTER TABLE") && strings.Contains(statement.SQL, `".element.`):
		return fmt.Errorf("this version of Trino did not add a field inside an array: %.300s; upgrade it, or %s", message, AdditionHint)
	case f.IsUserError:
		return errors.New("the statement failed: " + detail)
	}
	return fmt.Errorf("%w: %s", interruptedClass, detail)
}

// wrapRequestError describes a request for which the server reported no outcome. A response body can echo the request, so none is quoted.
func (s *session) wrapRequestError(ctx context.Context, err error, isAccepted bool, interruptedClass error) error {
	if !isAccepted {
		interruptedClass = warehouse.ErrTransient // nothing has started, since no result page was requested
	}
	status := 0
	if failed, ok := errors.AsType[*trino.ErrQueryFailed](err); ok {
		status = failed.StatusCode
	}
	network, isNetworkError := errors.AsType[*url.Error](err)
	_, isCertificateError := errors.AsType[*tls.CertificateVerificationError](err)
	switch {
	case ctx.Err() != nil && errors.Is(interruptedClass, warehouse.ErrTransient):
		return ctx.Err()
	case ctx.Err() != nil:
		return fmt.Errorf("%w: %w", interruptedClass, ctx.Err())
	case !isAccepted && (status == http.StatusUnauthorized || status == http.StatusForbidden):
		return fmt.Errorf("%w: %s answered HTTP %d; check the user in the address, and %s or %s", warehouse.ErrDenied, s.server, status, passwordVariable, tokenVariable)
	case !isAccepted && isCertificateError:
		return fmt.Errorf("%s is not trusted (%w); add its certificate authority to the system's, or name it in SSL_CERT_FILE", s.server, network.Err)
	case !isAccepted && errors.Is(err, http.ErrSchemeMismatch):
		return fmt.Errorf("%s answers in plain HTTP; if the network is trusted, add ?tls=false to the address, and unset %s and %s", s.server, passwordVariable, tokenVariable)
	case !isAccepted && status != 0 && status < http.StatusInternalServerError && status != http.StatusTooManyRequests:
		return fmt.Errorf("%s answered HTTP %d; check that it is a Trino coordinator, and add ?tls=true to the address if it serves HTTPS", s.server, status)
	case status != 0:
		return fmt.Errorf("%w: %s answered HTTP %d", interruptedClass, s.server, status)
	case isNetworkError:
		return fmt.Errorf("%w: no response from %s (%v); check the host and the network", interruptedClass, s.server, network.Err) //nolint:errorlint // a dial timeout is no statement timeout
	case errors.Is(err, context.DeadlineExceeded):
		return fmt.Errorf("%w: %s did not end the statement within its timeout: %w", interruptedClass, s.server, context.DeadlineExceeded)
	case strings.Contains(err.Error(), "process-forwarded"):
		return fmt.Errorf("%s redirected the results to plain HTTP; behind a proxy, the coordinator needs http-server.process-forwarded=true", s.server)
	}
	return fmt.Errorf("%w: the response from %s could not be read", interruptedClass, s.server)
}
