package snowflake

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/snowmend/snowmend/warehouse"
)

// service is a scripted Snowflake that runs no SQL. internal/testing/engine/snowflake tests the driver on one that does.
type service struct {
	url string
	// handlers are keyed by SQL text, or "login". Other requests succeed.
	handlers map[string]http.HandlerFunc

	mu    sync.Mutex
	calls []string // "login", "logout", the paths of other requests, and SQL
	login map[string]any
	binds map[string]struct{ Value string }
}

func newService(t *testing.T, handlers map[string]http.HandlerFunc) *service {
	s := &service{handlers: handlers}
	server := httptest.NewServer(s)
	t.Cleanup(server.Close)
	s.url = server.URL
	return s
}

func (s *service) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var body struct {
		SQLText  string
		Bindings map[string]struct{ Value string }
		Data     map[string]any
	}
	_ = json.NewDecoder(r.Body).Decode(&body) // signing out has no body
	_, _ = io.Copy(io.Discard, r.Body)
	call := r.URL.Path
	s.mu.Lock()
	switch call {
	case "/session/v1/login-request":
		call, s.login = "login", body.Data
	case "/session":
		call = "logout"
	case "/queries/v1/query-request":
		call, s.binds = body.SQLText, body.Bindings
	}
	s.calls = append(s.calls, call)
	s.mu.Unlock()
	if response := s.handlers[call]; response != nil {
		response(w, r)
		return
	}
	fmt.Fprint(w, `{"success": true, "data": {"token": "t", "queryResultFormat": "json", "total": 1,
		"rowtype": [{"type": "text"}, {"type": "text"}], "rowset": [["DB", null]]}}`)
}

// listCallsAfterOpen lists the calls that came after Open's own.
func (s *service) listCallsAfterOpen() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return strings.Join(s.calls[2:], ", ")
}

func respondWithError(code, message string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `{"success": false, "code": %q, "message": %q, "data": {"sqlState": "22000", "queryId": "q1"}}`, code, message)
	}
}

// respondMalformed writes an unparsable response, which the driver does not retry.
func respondMalformed(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<html>") }

// createConfigDirectory sets SNOWFLAKE_HOME to a new directory containing files, and clears the user's Snowflake variables.
func createConfigDirectory(t *testing.T, files map[string]string) string {
	t.Helper()
	for _, setting := range os.Environ() {
		if name, _, _ := strings.Cut(setting, "="); name == "PRIVATE_KEY_PASSPHRASE" ||
			strings.HasPrefix(name, "SNOWFLAKE_") && !strings.HasPrefix(name, "SNOWFLAKE_DISABLE_") {
			t.Setenv(name, "")
		}
	}
	directory := t.TempDir()
	t.Setenv("SNOWFLAKE_HOME", directory)
	for name, text := range files {
		requireNoError(t, os.WriteFile(filepath.Join(directory, name), []byte(strings.ReplaceAll(text, "HOME", directory)), 0o600))
	}
	return directory
}

const plainConnection = "[main]\naccount = 'acme-main'\nuser = 'mender'\n"

func (s *service) openAddress(t *testing.T, address string, options warehouse.Options) (warehouse.Warehouse, error) {
	options.Endpoint = s.url
	session, err := Open(t.Context(), address, options)
	if err == nil {
		t.Cleanup(func() { requireNoError(t, session.Close()) })
	}
	return session, err
}

func (s *service) openSession(t *testing.T) warehouse.Warehouse {
	t.Helper()
	createConfigDirectory(t, map[string]string{"connections.toml": plainConnection + "token = 'pat'"})
	session, err := s.openAddress(t, "snowflake://main", warehouse.Options{})
	requireNoError(t, err)
	return session
}

func requireNoError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
