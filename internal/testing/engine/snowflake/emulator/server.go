//go:build cgo

package emulator

import (
	"context"
	"crypto/rand"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/duckdb/duckdb-go/v2"
)

// Server is a running emulator. It listens on loopback and lets anyone sign in.
type Server struct {
	http     *httptest.Server
	db       *sql.DB
	parser   *parser
	programs *programs
	catalog  catalog
	sessions sync.Map // *session by token
	requests sync.Map // *request by request id
	locks    sync.Map // *session by storage name
	chunks   sync.Map // []byte by id
}

// StartServer runs an emulator, given a Python that has sqlglot.
func StartServer(ctx context.Context, python string) (*Server, error) {
	s := &Server{}
	var err error
	if s.db, err = sql.Open("duckdb", "?autoinstall_known_extensions=false&threads=1"); err != nil {
		return nil, err
	}
	if err = s.initDatabase(ctx); err == nil {
		s.parser, err = startParser(python)
	}
	if err != nil {
		return nil, errors.Join(err, s.db.Close())
	}
	routes := http.NewServeMux()
	routes.HandleFunc("POST /session/v1/login-request", s.handleLogin)
	routes.HandleFunc("POST /session", s.handleLogout)
	routes.HandleFunc("POST /session/heartbeat", func(w http.ResponseWriter, _ *http.Request) { writeResponse(w, nil, nil) })
	routes.HandleFunc("POST /queries/v1/query-request", s.handleQuery)
	routes.HandleFunc("POST /queries/v1/abort-request", s.handleCancel)
	routes.HandleFunc("GET /chunks/{id}", s.handleChunk)
	s.http = httptest.NewServer(routes)
	return s, nil
}

func (s *Server) initDatabase(ctx context.Context) error {
	conn, err := s.db.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	s.catalog.schemas.Store("PUBLIC", true)
	for _, view := range views {
		s.catalog.schemas.Store(view.name.schema, true)
		s.catalog.tables.Store(view.name, view)
		if _, err := conn.ExecContext(ctx, view.createSQL()); err != nil {
			return err
		}
	}
	if s.programs, err = newPrograms(); err != nil {
		return err
	}
	return duckdb.RegisterScalarUDF(conn, "evaluate", s.programs)
}

// GetURL is where the emulator listens.
func (s *Server) GetURL() string { return s.http.URL }

// Close cancels running statements and stops the emulator.
func (s *Server) Close() error {
	for _, running := range s.requests.Range {
		running.(*request).cancel()
	}
	s.http.Close()
	for _, open := range s.sessions.Range {
		open.(*session).closeConnection()
	}
	return errors.Join(s.parser.stopProcess(), s.db.Close())
}

func writeResponse(w http.ResponseWriter, data map[string]any, err error) {
	body := map[string]any{"success": err == nil, "data": data}
	if err != nil {
		failure := &sqlError{603, "XX000", err.Error()}
		errors.As(err, &failure)
		body["code"], body["message"] = fmt.Sprintf("%06d", failure.code), failure.message
		body["data"] = map[string]any{"sqlState": failure.state, "queryId": rand.Text()}
	}
	_ = json.NewEncoder(w).Encode(body) // the client may have gone
}

func (s *Server) handleLogin(w http.ResponseWriter, r *http.Request) {
	var body struct {
		Data struct {
			Parameters map[string]any `json:"SESSION_PARAMETERS"`
		}
	}
	if err := json.NewDecoder(r.Body).Decode(&body); err != nil {
		writeResponse(w, nil, err)
		return
	}
	conn, err := s.db.Conn(r.Context())
	if err != nil {
		writeResponse(w, nil, err)
		return
	}
	seconds := func(parameter string, fallback int) time.Duration {
		set, err := strconv.Atoi(fmt.Sprint(body.Data.Parameters[parameter]))
		return time.Duration(selectIf(err == nil, set, fallback)) * time.Second
	}
	token := rand.Text()
	s.sessions.Store(token, &session{
		server: s, conn: conn, variables: map[string]string{}, temporary: map[tableName]*table{}, stages: map[tableName]string{},
		database: strings.ToUpper(r.FormValue("databaseName")), schema: strings.ToUpper(r.FormValue("schemaName")),
		abortOnError: strings.EqualFold(fmt.Sprint(body.Data.Parameters["TRANSACTION_ABORT_ON_ERROR"]), "true"),
		lockTimeout:  seconds("LOCK_TIMEOUT", 43200), statementTimeout: seconds("STATEMENT_TIMEOUT_IN_SECONDS", 172800),
	})
	writeResponse(w, map[string]any{"token": token, "masterToken": token, "sessionId": 1}, nil)
}

func getSessionToken(r *http.Request) string {
	return strings.Trim(strings.TrimPrefix(r.Header.Get("Authorization"), "Snowflake Token="), `"`)
}

func (s *Server) handleLogout(w http.ResponseWriter, r *http.Request) {
	if open, ok := s.sessions.LoadAndDelete(getSessionToken(r)); ok {
		open.(*session).closeConnection()
	}
	writeResponse(w, nil, nil)
}
