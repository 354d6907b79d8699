// Package service stands in for BigQuery's REST API. ZetaSQL's evaluator decides types and values;
// jobs, transactions, storage rules and billing are modelled here, from BigQuery's documentation.
package service

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"sync"

	api "google.golang.org/api/bigquery/v2"

	"github.com/snowmend/snowmend/internal/testing/engine/bigquery/zetasql"
)

// Service is an http.Handler that holds datasets, tables and jobs in memory.
type Service struct {
	http.ServeMux
	evaluator *zetasql.Evaluator
	language  zetasql.Message
	rewrites  []string

	mutex    sync.Mutex
	datasets map[string]*api.Dataset // by project.dataset
	tables   map[string]*table       // by project.dataset.table
	mutating map[string]*transaction // the transaction that has updated or deleted in each table
	jobs     map[string]*job
	history  []Statement
}

// New serves an empty BigQuery.
func New(ctx context.Context, evaluator *zetasql.Evaluator) (*Service, error) {
	defaults, err := evaluator.CallMethod(ctx, "GetAnalyzerOptions", nil)
	if err != nil {
		return nil, err
	}
	s := &Service{
		evaluator: evaluator, language: buildLanguageOptions(),
		datasets: map[string]*api.Dataset{}, tables: map[string]*table{},
		mutating: map[string]*transaction{}, jobs: map[string]*job{},
	}
	for _, rewrite := range defaults.GetList("enabled_rewrites") {
		s.rewrites = append(s.rewrites, rewrite.AsText())
	}
	const project = " /bigquery/v2/projects/{project}"
	const tables = project + "/datasets/{dataset}/tables"
	for pattern, handler := range map[string]func(*http.Request) (any, error){
		"GET" + project + "/datasets":              s.listDatasets,
		"POST" + project + "/datasets":             s.insertDataset,
		"GET" + project + "/datasets/{dataset}":    s.getDataset,
		"DELETE" + project + "/datasets/{dataset}": s.deleteDataset,
		"POST" + tables:                            s.insertTable,
		"GET" + tables + "/{table}":                s.getTable,
		"PATCH" + tables + "/{table}":              s.patchTable,
		"GET" + tables + "/{table}/data":           s.listRows,
		"POST /upload" + project[1:] + "/jobs":     s.insertLoadJob,
		"POST" + project + "/jobs":                 s.insertJob,
		"GET" + project + "/jobs/{job}":            s.getJob,
		"POST" + project + "/jobs/{job}/cancel":    s.cancelJob,
		"GET" + project + "/queries/{job}":         s.getResults,
	} {
		s.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			reply, err := handler(r)
			w.Header().Set("Content-Type", "application/json")
			if err != nil {
				cause := asFailure(err)
				w.WriteHeader(cause.status)
				reply = map[string]any{"error": map[string]any{"code": cause.status, "message": cause.message, "errors": []any{cause.toErrorProto()}}}
			}
			_ = json.NewEncoder(w).Encode(reply) // the client may have gone
		})
	}
	return s, nil
}

// apiError is an error as BigQuery reports it.
type apiError struct {
	status          int
	reason, message string
}

func (f *apiError) Error() string { return f.message }

func (f *apiError) toErrorProto() *api.ErrorProto {
	return &api.ErrorProto{Reason: f.reason, Message: f.message}
}

func asFailure(err error) *apiError {
	if known, ok := errors.AsType[*apiError](err); ok {
		return known
	}
	if errors.Is(err, zetasql.ErrBroken) {
		return &apiError{http.StatusBadRequest, "evaluatorFailed", err.Error()}
	}
	return &apiError{http.StatusBadRequest, "invalidQuery", err.Error()}
}

func newInvalidError(format string, arguments ...any) error {
	return &apiError{http.StatusBadRequest, "invalid", fmt.Sprintf(format, arguments...)}
}

func notFound(kind, name string) error {
	return &apiError{http.StatusNotFound, "notFound", fmt.Sprintf("Not found: %s %s", kind, name)}
}

func newDuplicateError(kind, name string) error {
	return &apiError{http.StatusConflict, "duplicate", fmt.Sprintf("Already Exists: %s %s", kind, name)}
}

func decodeRequestBody[T any](r *http.Request) (*T, error) {
	body := new(T)
	if err := json.NewDecoder(r.Body).Decode(body); err != nil {
		return nil, newInvalidError("Invalid JSON payload: %v", err)
	}
	return body, nil
}
