package athena

import (
	"context"
	"crypto/rand"
	"database/sql"
	"encoding/json/v2"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"path"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/trinodb/trino-go-client/trino"
)

const (
	region    = "eu-west-1"
	workgroup = "primary"
	// pageSize is small so that results are paged.
	pageSize = 100
)

// Request is the input of StartQueryExecution.
type Request struct {
	QueryString, ClientRequestToken, WorkGroup string
	ExecutionParameters                        []string
	QueryExecutionContext                      struct{ Catalog string }
}

// Outcome changes how the fake handles one StartQueryExecution.
type Outcome struct {
	// DropsResponse starts the query and closes the connection.
	DropsResponse bool
	// Hangs keeps the query running, with no effect, until it is stopped.
	Hangs bool
	// FailureReason, if set, fails the query with no effect.
	FailureReason string
	ScannedBytes  int64
}

// Service is the fake of Athena's JSON API.
type Service struct {
	database *sql.DB
	catalog  string

	mutex      sync.Mutex
	intercept  func(Request) Outcome
	executions map[string]*execution
	byToken    map[string]*execution
	locations  map[string]string // by DATABASE.TABLE, of the tables created through the fake
}

type execution struct {
	id           string
	request      Request
	scannedBytes int64
	cancel       context.CancelFunc

	state, reason string
	isUserError   bool
	rows          [][]*string // the column names, and then the result
}

// apiError is an HTTP 400 response.
type apiError struct {
	Type    string `json:"__type"`
	Code    string `json:"AthenaErrorCode,omitempty"`
	Message string
}

func (e *apiError) Error() string { return e.Message }

func newInvalidInputError(format string, arguments ...any) error {
	return &apiError{"InvalidRequestException", "INVALID_INPUT", fmt.Sprintf(format, arguments...)}
}

func newService(address *url.URL) (*Service, error) {
	s := &Service{catalog: strings.Trim(address.Path, "/"), executions: map[string]*execution{}, byToken: map[string]*execution{}, locations: map[string]string{}}
	connector, err := trino.NewConnector(&trino.Config{ServerURI: "http://athena@" + address.Host, Catalog: s.catalog, TimeZone: "UTC"})
	if err != nil {
		return nil, err
	}
	s.database = sql.OpenDB(connector)
	return s, nil
}

// SetIntercept sets the function that sees each valid StartQueryExecution, repeated ones included.
func (s *Service) SetIntercept(intercept func(Request) Outcome) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.intercept = intercept
}

// CountQueries counts the queries in state whose text contains substring.
func (s *Service) CountQueries(state, substring string) (count int) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for _, e := range s.executions {
		if e.state == state && strings.Contains(e.request.QueryString, substring) {
			count++
		}
	}
	return count
}

type object = map[string]any

// buildHandler routes the REST form of the API, which the SDK uses.
func (s *Service) buildHandler() http.Handler {
	mux := http.NewServeMux()
	const tables = "GET /data-catalogs/{catalog}/databases/{database}/tables"
	for pattern, handle := range map[string]func(*http.Request) (any, error){
		"GET /workgroups/{name}":             describeWorkgroup,
		tables:                               s.describeTables,
		tables + "/{table}":                  s.describeTables,
		"POST /query-executions":             s.startExecution,
		"GET /query-executions/{id}":         s.handleExecutionAction,
		"GET /query-executions/{id}/results": s.handleExecutionAction,
		"POST /query-executions/{id}/stop":   s.handleExecutionAction,
	} {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			var response any
			var err error = &apiError{Type: "UnrecognizedClientException", Message: "The security token included in the request is invalid."}
			if signature := r.Header.Get("Authorization"); strings.Contains(signature, "=AKIDSNOWMENDTEST/") && strings.Contains(signature, "/"+region+"/athena/") {
				response, err = handle(r)
			}
			if err != nil {
				w.WriteHeader(http.StatusBadRequest)
				response = err
			}
			_ = json.MarshalWrite(w, response) // the client reports a broken reply
		})
	}
	return mux
}

func describeWorkgroup(r *http.Request) (any, error) {
	if name := r.PathValue("name"); name != workgroup {
		return nil, newInvalidInputError("WorkGroup %s is not found.", name)
	}
	return object{"WorkGroup": object{"Name": workgroup, "Configuration": object{"EngineVersion": object{"EffectiveEngineVersion": "Athena engine version 3"}}}}, nil
}

func (s *Service) startExecution(r *http.Request) (any, error) {
	var request Request
	if err := json.UnmarshalRead(r.Body, &request); err != nil {
		return nil, newInvalidInputError("%v", err)
	}
	if err := s.validateRequest(request); err != nil {
		return nil, err
	}
	translated, err := translateStatement(request)
	if err != nil {
		return nil, &apiError{"InvalidRequestException", "MALFORMED_QUERY", err.Error()}
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	var outcome Outcome
	if s.intercept != nil {
		outcome = s.intercept(request)
	}
	e := s.byToken[request.ClientRequestToken]
	if e == nil {
		ctx, cancel := context.WithCancel(context.Background())
		e = &execution{id: rand.Text(), request: request, state: "RUNNING", cancel: cancel, scannedBytes: outcome.ScannedBytes}
		s.executions[e.id], s.byToken[request.ClientRequestToken] = e, e
		switch {
		case outcome.FailureReason != "":
			e.state, e.reason = "FAILED", outcome.FailureReason
		case translated.location != "" && slices.Contains(slices.Collect(maps.Values(s.locations)), translated.location):
			e.state, e.reason, e.isUserError = "FAILED", "ICEBERG_FILESYSTEM_ERROR: Cannot create a table on a non-empty location", true
		case !outcome.Hangs:
			go s.runExecution(ctx, e, translated)
		}
	} else if !reflect.DeepEqual(e.request, request) {
		return nil, &apiError{"InvalidRequestException", "IDEMPOTENT_PARAMETER_MISMATCH", "Idempotent parameters do not match"}
	}
	if outcome.DropsResponse {
		panic(http.ErrAbortHandler)
	}
	return object{"QueryExecutionId": e.id}, nil
}

func (s *Service) validateRequest(request Request) error {
	switch length := len(request.ClientRequestToken); {
	case length < 32 || length > 128:
		return newInvalidInputError("clientRequestToken must have a length between 32 and 128")
	case len(request.QueryString) > 262144:
		return newInvalidInputError("Value '%s' at 'queryString' must have length less than or equal to 262144", request.QueryString)
	case request.WorkGroup != workgroup || !strings.EqualFold(request.QueryExecutionContext.Catalog, s.catalog):
		return newInvalidInputError("WorkGroup %s or catalog %s was not found", request.WorkGroup, request.QueryExecutionContext.Catalog)
	case request.ExecutionParameters != nil && len(request.ExecutionParameters) == 0,
		slices.ContainsFunc(request.ExecutionParameters, func(value string) bool { return value == "" || len(value) > 1024 }):
		return newInvalidInputError("Value '%s' at 'executionParameters' must have a length between 1 and 1024", request.ExecutionParameters)
	}
	return nil
}

func (s *Service) runExecution(ctx context.Context, e *execution, translated statement) {
	rows, err := s.queryTrino(ctx, translated.sql)
	s.mutex.Lock()
	defer s.mutex.Unlock()
	reported, isReported := errors.AsType[*trino.ErrTrino](err)
	switch {
	case err == nil:
		if e.state, e.rows = "SUCCEEDED", rows; translated.location != "" {
			s.locations[translated.table] = translated.location
		}
	case isReported:
		e.state, e.reason, e.isUserError = "FAILED", reported.ErrorName+": "+reported.Message, reported.ErrorType == "USER_ERROR"
	case ctx.Err() == nil:
		e.state, e.reason = "FAILED", "INTERNAL_ERROR_QUERY_ENGINE: "+err.Error()
	}
}

// queryTrino returns the column names, and then the rows.
func (s *Service) queryTrino(ctx context.Context, query string) ([][]*string, error) {
	rows, err := s.database.QueryContext(ctx, query)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	names, err := rows.Columns()
	result := [][]*string{nil}
	for i := range names {
		result[0] = append(result[0], &names[i])
	}
	for err == nil && rows.Next() {
		row, cells := make([]*string, len(names)), make([]any, len(names))
		for i := range row {
			cells[i] = &row[i]
		}
		result, err = append(result, row), rows.Scan(cells...)
	}
	return result, errors.Join(err, rows.Err())
}

func (s *Service) handleExecutionAction(r *http.Request) (any, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	switch e, action := s.executions[r.PathValue("id")], path.Base(r.Pattern); {
	case e == nil:
		return nil, newInvalidInputError("QueryExecution %s was not found", r.PathValue("id"))
	case action == "stop":
		if e.cancel(); e.state == "RUNNING" {
			e.state, e.reason = "CANCELLED", "Query cancelled by user"
		}
		return object{}, nil
	case action == "{id}":
		status := object{"State": e.state, "StateChangeReason": e.reason}
		if e.state == "FAILED" {
			status["AthenaError"] = object{"ErrorCategory": map[bool]int{false: 1, true: 2}[e.isUserError]}
		}
		return object{"QueryExecution": object{"Status": status, "Statistics": object{"DataScannedInBytes": e.scannedBytes}}}, nil
	case action == "results" && e.state == "SUCCEEDED":
		return buildResultPage(e.rows, r.URL.Query().Get("NextToken")), nil
	}
	return nil, newInvalidInputError("Query did not finish successfully")
}

func buildResultPage(rows [][]*string, token string) object {
	start, _ := strconv.Atoi(token) // the first page has none
	end := min(start+pageSize, len(rows))
	encoded := []object{}
	for _, row := range rows[start:end] {
		cells := make([]object, len(row))
		for i, cell := range row {
			if cells[i] = (object{}); cell != nil {
				cells[i]["VarCharValue"] = *cell
			}
		}
		encoded = append(encoded, object{"Data": cells})
	}
	page := object{"ResultSet": object{"Rows": encoded}}
	if end < len(rows) {
		page["NextToken"] = strconv.Itoa(end)
	}
	return page
}
