package bigquery_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/snowmend/snowmend/internal/testing/engine"
	local "github.com/snowmend/snowmend/internal/testing/engine/bigquery"
	"github.com/snowmend/snowmend/schema/table"
	"github.com/snowmend/snowmend/warehouse"
)

var (
	testEngine *local.Engine
	errStart   error
)

func TestMain(m *testing.M) {
	started, err := local.StartServer(context.Background())
	if errStart = err; err == nil {
		testEngine = started.(*local.Engine)
		defer testEngine.Close()
	}
	m.Run()
}

// fixture has a table with one row, which its SQL calls $t.
type fixture struct {
	*testing.T
	table table.Name
}

func newFixture(t *testing.T) fixture {
	t.Helper()
	engine.RequireStarted(t, errStart)
	t.Parallel()
	dataset, err := testEngine.NewSchema(t.Context())
	f := fixture{t, dataset.WithName("notes")}
	f.requireNoError(err)
	f.requireNoError(testEngine.CreateTable(t.Context(), &table.Table{Name: f.table, Columns: []table.Field{newField("note", table.String)}}))
	f.requireNoError(testEngine.Load(t.Context(), f.table, []engine.Row{{"note": "private"}}))
	return f
}

func newField(name string, kind table.Kind) table.Field {
	return table.Field{Name: name, Type: table.Type{Kind: kind}}
}

func (f fixture) requireNoError(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f fixture) assertError(err, class error, text string) {
	f.Helper()
	if err == nil || class != nil && !errors.Is(err, class) || !strings.Contains(err.Error(), text) {
		f.Errorf("actual %v\nexpected %v with %q", err, class, text)
	}
}

func (f fixture) assertRowCount(expected int) {
	f.Helper()
	rows, err := testEngine.ReadRows(f.Context(), f.table)
	if f.requireNoError(err); len(rows) != expected {
		f.Errorf("the table holds %v, expected %d rows", rows, expected)
	}
}

func (f fixture) buildStatement(text string) warehouse.Statement {
	return warehouse.Statement{SQL: strings.ReplaceAll(text, "$t", "`"+f.table.String()+"`")}
}

type session interface {
	warehouse.Warehouse
	warehouse.Transactor
	warehouse.Estimator
	warehouse.Patcher
}

// interceptor receives each request before the service, and returns false to forward it.
type interceptor func(http.ResponseWriter, *http.Request) bool

// openSession starts a session that has read the table, as every command does first.
func (f fixture) openSession(options warehouse.Options, interceptors ...interceptor) session {
	f.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for _, intercept := range interceptors {
			if intercept(w, r) {
				return
			}
		}
		testEngine.Service.ServeHTTP(w, r)
	}))
	f.Cleanup(server.Close)
	options.Endpoint = server.URL
	opened, err := testEngine.Open(f.Context(), options)
	f.requireNoError(err)
	_, err = opened.ReadTable(f.Context(), f.table)
	f.requireNoError(err)
	return opened.(session)
}

func isJobInsert(r *http.Request) bool { return strings.HasSuffix(r.URL.Path, "/jobs") }

func isJobGet(r *http.Request) bool {
	return r.Method == http.MethodGet && strings.Contains(r.URL.Path, "/jobs/")
}

// dropResponses forwards the first times matching requests, then closes the connection without a response.
func dropResponses(times int, matches func(*http.Request) bool) interceptor {
	left := make(chan struct{}, times)
	return func(_ http.ResponseWriter, r *http.Request) bool {
		if matches(r) && len(left) < times {
			left <- struct{}{}
			testEngine.Service.ServeHTTP(httptest.NewRecorder(), r)
			panic(http.ErrAbortHandler)
		}
		return false
	}
}

func rejectJobs(status int, reason string) interceptor {
	return func(w http.ResponseWriter, r *http.Request) bool {
		if isJobInsert(r) {
			w.WriteHeader(status)
			fmt.Fprintf(w, `{"error": {"code": %d, "message": "Said BigQuery.", "errors": [{"reason": %q}]}}`, status, reason)
		}
		return isJobInsert(r)
	}
}

func failJobs(reason, message string) interceptor {
	return func(w http.ResponseWriter, r *http.Request) bool {
		if isJobInsert(r) {
			fmt.Fprintf(w, `{"jobReference": {"jobId": "j"}, "configuration": {"query": {}},
				"status": {"state": "DONE", "errorResult": {"reason": %q, "message": %q}}}`, reason, message)
		}
		return isJobInsert(r)
	}
}
