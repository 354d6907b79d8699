package databricks_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	engine "github.com/snowmend/snowmend/internal/testing/engine/databricks"
	"github.com/snowmend/snowmend/warehouse"
	"github.com/snowmend/snowmend/warehouse/databricks"
)

const (
	address       = "databricks://work/abc123"
	warehousePath = "/sql/1.0/warehouses/abc123"
	secret        = `s3cr.*t+[/?&=%\`
)

// workspace is a fake Databricks on loopback, and a home directory whose profile "work" refers to it.
type workspace struct {
	*testing.T
	url   string
	home  string
	front *engine.Front
	// answer replies to every statement but the one that opens a session.
	answer func(context.Context, engine.Statement) engine.Result
	// intercept receives each request first, and reports whether it handled the request.
	intercept func(call string, w http.ResponseWriter, r *http.Request) bool

	lock       sync.Mutex
	statements []engine.Statement
	requests   []*http.Request
}

func newWorkspace(t *testing.T) *workspace {
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "DATABRICKS_") {
			t.Setenv(name, "")
		}
	}
	w := &workspace{T: t, home: t.TempDir()}
	t.Setenv("HOME", w.home)
	t.Setenv("USERPROFILE", w.home)
	w.answer = func(context.Context, engine.Statement) engine.Result { return engine.Result{} }
	w.intercept = func(string, http.ResponseWriter, *http.Request) bool { return false }
	w.front = &engine.Front{Run: w.runStatement, ExecuteTimeout: time.Minute}
	server := httptest.NewServer(w)
	t.Cleanup(server.Close)
	t.Cleanup(w.front.EndSessions)
	w.url = server.URL
	w.writeConfig("[work]\nhost = URL\ntoken = " + secret)
	return w
}

func (w *workspace) writeConfig(text string) {
	w.requireNoError(os.WriteFile(filepath.Join(w.home, ".databrickscfg"), []byte(strings.ReplaceAll(text, "URL", w.url)), 0o600))
}

func (w *workspace) ServeHTTP(reply http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	r.Body = io.NopCloser(bytes.NewReader(body))
	w.lock.Lock()
	w.requests = append(w.requests, r)
	w.lock.Unlock()
	call := r.URL.Path
	if call == warehousePath {
		call = string(body[8 : 8+body[7]]) // a Thrift message begins with its version, then its name
	}
	if !w.intercept(call, reply, r) {
		w.front.ServeHTTP(reply, r)
	}
}

func (w *workspace) runStatement(ctx context.Context, statement engine.Statement) engine.Result {
	if strings.Contains(statement.SQL, "current_catalog") {
		return newTextResult("Main", "default")
	}
	w.lock.Lock()
	w.statements = append(w.statements, statement)
	w.lock.Unlock()
	return w.answer(ctx, statement)
}

func (w *workspace) listStatements() []engine.Statement {
	w.lock.Lock()
	defer w.lock.Unlock()
	return slices.Clone(w.statements)
}

func (w *workspace) listRequests() []*http.Request {
	w.lock.Lock()
	defer w.lock.Unlock()
	return slices.Clone(w.requests)
}

func (w *workspace) openSession(options warehouse.Options) warehouse.Warehouse {
	w.Helper()
	session, err := databricks.Open(w.Context(), address, options)
	w.requireNoError(err)
	w.Cleanup(func() { session.Close() })
	return session
}

func (w *workspace) requireNoError(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

var classes = []error{
	warehouse.ErrNoTable, warehouse.ErrDenied, warehouse.ErrTransient, warehouse.ErrUnknownOutcome, warehouse.ErrTableChanged,
}

// assertError asserts that err has class and no other, contains text, and omits secret.
func (w *workspace) assertError(err, class error, text string) {
	w.Helper()
	if err == nil {
		w.Fatalf("no error; expected one that contains %q", text)
	}
	for _, other := range classes {
		if errors.Is(err, other) != errors.Is(class, other) {
			w.Errorf("the class of %q should be %v", err, class)
		}
	}
	if !strings.Contains(err.Error(), text) || strings.Contains(err.Error(), secret[:4]) {
		w.Errorf("%q should say %q, and keep the secret", err, text)
	}
}

// newTextResult is a result of one row.
func newTextResult(values ...string) engine.Result {
	result := engine.Result{Rows: make([][]*string, 1)}
	for _, value := range values {
		result.Columns = append(result.Columns, engine.Column{Name: "c", Type: "string"})
		result.Rows[0] = append(result.Rows[0], &value)
	}
	return result
}
