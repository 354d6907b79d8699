package databricks_test

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"github.com/databricks/databricks-sql-go/logger"
	"github.com/google/go-cmp/cmp"

	engine "github.com/snowmend/snowmend/internal/testing/engine/databricks"
	"github.com/snowmend/snowmend/warehouse"
	"github.com/snowmend/snowmend/warehouse/databricks"
)

var insert = warehouse.Statement{SQL: "INSERT INTO t VALUES (1)"}

func (w *workspace) assertStatementCount(count int) {
	w.Helper()
	if actual := len(w.listStatements()); actual != count {
		w.Errorf("%d statements ran, expected %d", actual, count)
	}
}

// failOnce handles the next call to name with fail.
func (w *workspace) failOnce(name string, fail http.HandlerFunc) {
	var done atomic.Bool
	w.intercept = func(call string, reply http.ResponseWriter, r *http.Request) bool {
		if call != name || done.Swap(true) {
			return false
		}
		fail(reply, r)
		return true
	}
}

func respondWithStatus(code int) http.HandlerFunc {
	return func(reply http.ResponseWriter, _ *http.Request) {
		reply.Header().Set("X-Databricks-Reason-Phrase", secret)
		reply.Header().Set("Location", "/login.html")
		reply.WriteHeader(code)
	}
}

func waitForCancellation(ctx context.Context, _ engine.Statement) engine.Result {
	<-ctx.Done()
	return engine.Result{Error: "cancelled"}
}

func TestSetsSessionSettingsAndSendsNoOtherRequests(t *testing.T) {
	w := newWorkspace(t)
	session := w.openSession(warehouse.Options{Run: "r:1", Timeout: 1500 * time.Millisecond})
	w.requireNoError(session.RunStatement(t.Context(), warehouse.Statement{SQL: "SELECT :salt", Params: map[string]string{"salt": secret}}))
	w.requireNoError(session.Close())

	actual := w.listStatements()[0]
	if tags := actual.Settings["QUERY_TAGS"]; tags != `application:snowmend,snowmend_run:r\:1` && tags != `snowmend_run:r\:1,application:snowmend` {
		t.Errorf("tags are %q", tags)
	}
	delete(actual.Settings, "QUERY_TAGS")
	expected := engine.Statement{SQL: "SELECT :salt", Params: map[string]string{"salt": secret}, Settings: map[string]string{
		"timezone": "UTC", "ansi_mode": "true", "use_cached_result": "false", "STATEMENT_TIMEOUT": "2",
	}}
	if diff := cmp.Diff(expected, actual); diff != "" {
		t.Error(diff)
	}
	for _, request := range w.listRequests() {
		if request.URL.Path != warehousePath {
			t.Errorf("the driver called %s", request.URL)
		}
	}
	if _, ok := session.(warehouse.Transactor); ok {
		t.Error("the session claims to have transactions")
	}
}

func TestPagesThroughResults(t *testing.T) {
	w := newWorkspace(t)
	const count = 25_000
	w.answer = func(context.Context, engine.Statement) engine.Result {
		result := engine.Result{Columns: []engine.Column{{Name: "n", Type: "long"}, {Name: "nothing", Type: "string"}}}
		for i := range count {
			result.Rows = append(result.Rows, []*string{new(strconv.Itoa(i)), nil})
		}
		return result
	}
	session, seen := w.openSession(warehouse.Options{}), 0
	w.requireNoError(session.RunQuery(t.Context(), insert, func(row warehouse.Row) error {
		if row[0].String != strconv.Itoa(seen) || row[1].Valid {
			t.Fatalf("row %d is %v", seen, row)
		}
		seen++
		return nil
	}))
	if seen != count {
		t.Errorf("actual %d rows", seen)
	}

	enough := errors.New("enough")
	w.assertError(session.RunQuery(t.Context(), insert, func(warehouse.Row) error { return enough }), nil, "enough")
	w.failOnce("FetchResults", respondWithStatus(http.StatusBadRequest))
	w.assertError(session.RunQuery(t.Context(), insert, func(warehouse.Row) error { return nil }), nil, "was interrupted")
}

func TestClassifiesErrorsAndRedactsData(t *testing.T) {
	var log bytes.Buffer
	logger.SetLogOutput(&log)
	defer logger.SetLogOutput(os.Stderr)
	w := newWorkspace(t)
	session := w.openSession(warehouse.Options{})
	for _, c := range []struct {
		message, state, expectedMessage string
		class                           error
		params                          map[string]string
	}{
		{"[DELTA_CONCURRENT_APPEND.WITH_PARTITION_HINT] ConcurrentAppendException: Files were added to partition [x=" + secret, "2D521", "committed first", warehouse.ErrTransient, nil},
		{"io.delta.exceptions.ConcurrentDeleteReadException: " + secret, "", "committed first", warehouse.ErrTransient, nil},
		{"[DELTA_METADATA_CHANGED] MetadataChangedException: " + secret, "2D521", "columns changed", warehouse.ErrTableChanged, nil},
		{"[TABLE_OR_VIEW_NOT_FOUND] The table or view `a`.`b` cannot be found. Verify", "42P01", "`a`.`b`", warehouse.ErrNoTable, nil},
		{"[INSUFFICIENT_PERMISSIONS] Insufficient privileges:\nUser does not have MODIFY on Table 'a'.", "42501", "MODIFY on Table 'a'", warehouse.ErrDenied, nil},
		{"[STREAMING_TABLE_OPERATION_NOT_ALLOWED.INVALID_ALTER] No.", "42601", "through the pipeline", nil, nil},
		{"\n[PARSE_SYNTAX_ERROR] Syntax error at or near 'x'.\n== SQL ==\n" + secret, "42601", "near 'x'", nil, nil},
		{"[DATATYPE_MISMATCH] Cannot resolve md5(" + secret + ")", "42K09", "DATATYPE_MISMATCH", nil, map[string]string{"salt": secret}},
		{"[CAST_INVALID_INPUT] The value '" + secret + "' cannot be cast", "22018", "query history", nil, nil},
		{"[CAST_INVALID_INPUT] The value '[DELTA_CONCURRENT_APPEND] unexpected HTTP status 503'", "22018", "CAST_INVALID_INPUT", nil, nil},
		{"java.lang.RuntimeException: Max iterations (100) reached for batch Resolution", "", "nests too deeply", nil, nil},
		{"Job aborted: " + secret, "", "query history", warehouse.ErrUnknownOutcome, nil},
	} {
		w.answer = func(context.Context, engine.Statement) engine.Result {
			return engine.Result{Error: c.message, State: c.state}
		}
		w.assertError(session.RunStatement(t.Context(), warehouse.Statement{SQL: insert.SQL, Params: c.params}), c.class, c.expectedMessage)
	}
	if log.Len() > 0 {
		t.Errorf("the driver logged %s", &log)
	}
}

func TestExplainsARefusedConnection(t *testing.T) {
	for _, c := range []struct {
		status          int
		class           error
		expectedMessage string
	}{
		{http.StatusForbidden, warehouse.ErrDenied, "CAN USE"},
		{http.StatusNotFound, nil, "copy the id"},
		{http.StatusSeeOther, warehouse.ErrDenied, "redirect"},
	} {
		w := newWorkspace(t)
		w.intercept = func(_ string, reply http.ResponseWriter, r *http.Request) bool {
			if r.URL.Path != warehousePath {
				t.Errorf("the token was sent to %s", r.URL)
			}
			respondWithStatus(c.status)(reply, r)
			return true
		}
		_, err := databricks.Open(t.Context(), address, warehouse.Options{})
		w.assertError(err, c.class, c.expectedMessage)
	}
}

func TestRetriesOnlyUnacceptedStatements(t *testing.T) {
	w := newWorkspace(t)
	session := w.openSession(warehouse.Options{})
	w.failOnce("ExecuteStatement", respondWithStatus(http.StatusServiceUnavailable))
	w.requireNoError(session.RunStatement(t.Context(), insert))
	w.front.EndSessions()
	w.requireNoError(session.RunStatement(t.Context(), insert))
	w.assertStatementCount(2)
}

func TestLostResponseIsUnknownOutcome(t *testing.T) {
	w := newWorkspace(t)
	session := w.openSession(warehouse.Options{})
	hangUp := func(_ http.ResponseWriter, r *http.Request) {
		w.front.ServeHTTP(httptest.NewRecorder(), r)
		panic(http.ErrAbortHandler)
	}
	w.failOnce("ExecuteStatement", hangUp)
	w.assertError(session.RunStatement(t.Context(), insert), warehouse.ErrUnknownOutcome, "no response")
	w.failOnce("ExecuteStatement", hangUp)
	w.assertError(session.RunQuery(t.Context(), insert, nil), warehouse.ErrTransient, "no response")
	w.failOnce("ExecuteStatement", respondWithStatus(http.StatusBadGateway))
	w.assertError(session.RunStatement(t.Context(), insert), warehouse.ErrUnknownOutcome, "502")
	w.assertStatementCount(2)

	w.front.ExecuteTimeout, w.answer = 0, waitForCancellation
	w.failOnce("GetOperationStatus", respondWithStatus(http.StatusForbidden))
	w.assertError(session.RunStatement(t.Context(), insert), warehouse.ErrUnknownOutcome, "403")
	w.assertStatementCount(3)
}

func TestCancelsInTheWarehouse(t *testing.T) {
	for name, directResultTimeout := range map[string]time.Duration{"before the handle arrives": time.Minute, "while polling": 0} {
		t.Run(name, func(t *testing.T) {
			w := newWorkspace(t)
			session, ended := w.openSession(warehouse.Options{}), make(chan struct{})
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			w.front.ExecuteTimeout = directResultTimeout
			w.answer = func(ctx context.Context, statement engine.Statement) engine.Result {
				defer close(ended)
				time.AfterFunc(100*time.Millisecond, cancel)
				return waitForCancellation(ctx, statement)
			}
			err := session.RunStatement(ctx, insert)
			w.assertError(err, warehouse.ErrUnknownOutcome, "canceled")
			<-ended

			w.answer = func(context.Context, engine.Statement) engine.Result { return engine.Result{} }
			w.requireNoError(session.RunStatement(t.Context(), insert))
		})
	}
}

func TestTheWarehouseEnforcesTheTimeout(t *testing.T) {
	w := newWorkspace(t)
	w.answer = waitForCancellation
	w.assertError(w.openSession(warehouse.Options{Timeout: time.Second}).RunStatement(t.Context(), insert), warehouse.ErrUnknownOutcome, "timeout")
	_, err := databricks.Open(t.Context(), address, warehouse.Options{Timeout: 72 * time.Hour})
	w.assertError(err, nil, "STATEMENT_TIMEOUT is out of range")
}

func TestReconnectsWithoutUnsupportedQueryTags(t *testing.T) {
	for _, method := range []string{"OpenSession", "ExecuteStatement", "GetOperationStatus"} {
		t.Run(method, func(t *testing.T) {
			w := newWorkspace(t)
			w.front.RejectQueryTagsIn = method
			session := w.openSession(warehouse.Options{Run: "r1"})
			w.front.EndSessions() // a renewed session must omit the tags too
			w.requireNoError(session.RunStatement(t.Context(), insert))
			expected := []engine.Statement{{SQL: insert.SQL, Settings: map[string]string{"timezone": "UTC", "ansi_mode": "true", "use_cached_result": "false"}}}
			if diff := cmp.Diff(expected, w.listStatements()); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestCompileReportsErrorsAndSendsNoSecret(t *testing.T) {
	w := newWorkspace(t)
	compiler := w.openSession(warehouse.Options{}).(warehouse.Compiler)
	statement := warehouse.Statement{SQL: "SELECT x || :salt", Params: map[string]string{"salt": secret}}
	for expectedMessage, result := range map[string]engine.Result{
		"[UNRESOLVED_COLUMN] No x. (statement ":  newTextResult("Error occurred during query planning: \n[UNRESOLVED_COLUMN] No x.\n'Project"),
		"AnalysisException: No x. (statement ":   newTextResult("== Physical Plan ==\norg.apache.spark.sql.AnalysisException: No x."),
		"[PARSE_SYNTAX_ERROR] At x. (statement ": {Error: "[PARSE_SYNTAX_ERROR] At x.", State: "42601"},
	} {
		w.answer = func(context.Context, engine.Statement) engine.Result { return result }
		err := compiler.CompileStatement(t.Context(), statement)
		w.assertError(err, nil, expectedMessage)
		if !regexp.MustCompile(`\(statement [0-9a-f-]{36}\)$`).MatchString(err.Error()) {
			t.Errorf("%q has no statement id", err)
		}
	}
	w.answer = func(context.Context, engine.Statement) engine.Result {
		return newTextResult("Error occurred during query planning: \n[INSUFFICIENT_PERMISSIONS] Insufficient privileges:\nUser does not have MODIFY")
	}
	w.assertError(compiler.CompileStatement(t.Context(), statement), warehouse.ErrDenied, "MODIFY")
	for _, statement := range w.listStatements() {
		if statement.SQL != "EXPLAIN SELECT x || :salt" || statement.Params["salt"] != "placeholder" {
			t.Errorf("CompileStatement sent %+v", statement)
		}
	}
}
