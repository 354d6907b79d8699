//go:build cgo

package emulator

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"
)

const (
	rowsPerChunk = 1000
	// The driver distinguishes a query from DML by these statement types.
	queryStatement, dmlStatement = 0x1000, 0x3000
)

// request is one statement. Sent again under its id, it gets the same answer and does not run twice.
type request struct {
	cancel context.CancelFunc
	answer func() (map[string]any, error)
}

func (s *Server) handleQuery(w http.ResponseWriter, r *http.Request) {
	var body struct {
		SQLText  string
		Bindings map[string]struct{ Value string }
	}
	if err := json.NewDecoder(r.Body).Decode(&body); err != nil {
		writeResponse(w, nil, err)
		return
	}
	open, ok := s.sessions.Load(getSessionToken(r))
	if !ok {
		writeResponse(w, nil, &sqlError{390111, "08001", "Session no longer exists. New login required to access the service."})
		return
	}
	binds := map[string]string{}
	for name, bound := range body.Bindings {
		binds[name] = bound.Value
	}
	// As on Snowflake, a statement outlives its client's connection.
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	known, _ := s.requests.LoadOrStore(r.FormValue("requestId"), &request{cancel, sync.OnceValues(func() (map[string]any, error) {
		queryResult, err := open.(*session).runStatement(ctx, body.SQLText, binds)
		return s.buildFirstPage(queryResult), err
	})})
	data, err := known.(*request).answer()
	writeResponse(w, data, err)
}

func (s *Server) handleCancel(w http.ResponseWriter, r *http.Request) {
	var body struct{ RequestID string }
	err := json.NewDecoder(r.Body).Decode(&body)
	if running, ok := s.requests.Load(body.RequestID); ok {
		running.(*request).cancel()
	}
	writeResponse(w, nil, err)
}

// buildFirstPage puts the first rows in the reply, and leaves the rest to be downloaded.
func (s *Server) buildFirstPage(queryResult result) map[string]any {
	if queryResult.upload != nil {
		return queryResult.upload
	}
	var columns, chunks []map[string]any
	for _, c := range queryResult.columns {
		name := map[kind]string{null: "text", number: "fixed", float: "real", zoned: "timestamp_ltz"}[c.kind]
		columns = append(columns, map[string]any{
			"name": c.name, "type": selectIf(name != "", name, strings.ToLower(string(c.kind))), "precision": c.precision, "scale": c.scale,
		})
	}
	first := min(len(queryResult.rows), rowsPerChunk)
	for rows := range slices.Chunk(queryResult.rows[first:], rowsPerChunk) {
		id := rand.Text()
		encoded, _ := json.Marshal(rows) // they hold only text and nil
		s.chunks.Store(id, encoded[1:len(encoded)-1])
		chunks = append(chunks, map[string]any{"url": s.GetURL() + "/chunks/" + id, "rowCount": len(rows)})
	}
	return map[string]any{
		"queryId": rand.Text(), "queryResultFormat": "json", "statementTypeId": selectIf(queryResult.changed, dmlStatement, queryStatement),
		"rowtype": columns, "rowset": queryResult.rows[:first], "returned": first, "total": len(queryResult.rows), "chunks": chunks,
	}
}

func (s *Server) handleChunk(w http.ResponseWriter, r *http.Request) {
	rows, ok := s.chunks.Load(r.PathValue("id"))
	if !ok {
		http.NotFound(w, r)
		return
	}
	_, _ = w.Write(rows.([]byte)) // the client may have gone
}

// wireValue reformats DuckDB's text for a value as Snowflake's JSON results have it.
func wireValue(encoded string, t dataType) string {
	switch t.kind {
	case date:
		return fmt.Sprint(decodeValue(encoded, t).(day).Unix() / 86400)
	case timestamp, zoned:
		instant := decodeValue(encoded, t).(time.Time)
		return fmt.Sprintf("%d.%09d", instant.Unix(), instant.Nanosecond())
	case variant, object, array:
		return formatJSON(decodeValue(encoded, t), wireFormat)
	}
	return encoded
}
