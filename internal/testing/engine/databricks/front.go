package databricks

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"sync"
	"time"
	"uuid"

	"github.com/apache/thrift/lib/go/thrift"
)

// Statement is a client's execution request to a Front.
type Statement struct {
	SQL      string
	Params   map[string]string
	Settings map[string]string // of its session
}

// Front serves the calls of Databricks' Thrift API that the driver makes.
// Field numbers are those of the API's TCLIService.
type Front struct {
	// Run answers a statement. Its context ends when the statement is cancelled or times out.
	Run func(context.Context, Statement) Result
	// ExecuteTimeout is how long ExecuteStatement waits for a result before it leaves the client to poll.
	ExecuteTimeout time.Duration
	// RejectQueryTagsIn models a workspace without query tags. It names the call that reports the error:
	// OpenSession, ExecuteStatement or GetOperationStatus.
	RejectQueryTagsIn string

	sessions, operations sync.Map // by handle
}

type frontSession struct {
	ctx      context.Context
	end      context.CancelFunc
	settings map[string]string
	timeout  time.Duration
}

const (
	protocolVersion = 42248 // the first with bound parameters
	statusError     = 3
	longestTimeout  = 48 * time.Hour
)

const queryTagsError = "[CONFIG_NOT_AVAILABLE.WITHOUT_SUGGESTION] Configuration query_tags is not available.  SQLSTATE: 42K0I"

func (f *Front) rejectsQueryTags(method string, session frontSession) bool {
	return f.RejectQueryTagsIn == method && session.settings["QUERY_TAGS"] != ""
}

var success = record{1: 0}

// ServeHTTP answers one Thrift call.
func (f *Front) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	ctx := r.Context()
	protocol := thrift.NewTBinaryProtocolConf(thrift.NewStreamTransport(r.Body, w), nil)
	method, _, sequence, beginErr := protocol.ReadMessageBegin(ctx)
	arguments, err := decodeValue(ctx, protocol, thrift.STRUCT)
	if err := errors.Join(beginErr, err); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	reply := f.handleRequest(ctx, method, getField[record](arguments.(record), 1))
	// A failure here means that the client has gone.
	_ = errors.Join(protocol.WriteMessageBegin(ctx, method, thrift.REPLY, sequence), encodeValue(ctx, protocol, record{0: reply}), protocol.Flush(ctx))
}

// EndSessions drops every session and cancels its statements, as a warehouse does when it stops.
func (f *Front) EndSessions() {
	f.sessions.Range(func(id, _ any) bool {
		f.endSession(id)
		return true
	})
}

func (f *Front) endSession(id any) {
	if session, ok := f.sessions.LoadAndDelete(id); ok {
		session.(frontSession).end()
	}
}

func (f *Front) handleRequest(ctx context.Context, method string, request record) record {
	id := getField[string](request, 1, 1, 1)
	switch method {
	case "OpenSession":
		session := frontSession{settings: getField[map[string]string](request, 4), timeout: longestTimeout}
		if seconds, _ := strconv.Atoi(session.settings["STATEMENT_TIMEOUT"]); seconds > 0 {
			session.timeout = time.Duration(seconds) * time.Second
		}
		if session.timeout > longestTimeout {
			return record{1: record{1: statusError, 5: "STATEMENT_TIMEOUT is out of range"}, 2: protocolVersion}
		}
		if f.rejectsQueryTags(method, session) {
			return record{1: record{1: statusError, 5: queryTagsError}, 2: protocolVersion}
		}
		session.ctx, session.end = context.WithCancel(context.Background())
		return record{1: success, 2: protocolVersion, 3: record{1: registerHandle(&f.sessions, session)}}
	case "CloseSession":
		f.endSession(id)
		return record{1: success}
	case "ExecuteStatement":
		session, ok := f.sessions.Load(id)
		if !ok {
			return newErrorResponse("Invalid SessionHandle: SessionHandle [%x]", id)
		}
		if f.rejectsQueryTags(method, session.(frontSession)) {
			return record{1: record{1: statusError, 5: queryTagsError}}
		}
		return f.executeStatement(ctx, session.(frontSession), request)
	}
	found, ok := f.operations.Load(id)
	if !ok {
		return newErrorResponse("Invalid OperationHandle: OperationHandle [%x]", id)
	}
	operation := found.(*operation)
	switch method {
	case "GetOperationStatus":
		return operation.buildStatus()
	case "GetResultSetMetadata":
		return operation.buildMetadata()
	case "FetchResults":
		return operation.fetchPage(getField[int64](request, 3))
	case "CloseOperation":
		f.operations.Delete(id)
		fallthrough
	case "CancelOperation":
		operation.cancel()
		return record{1: success}
	}
	return newErrorResponse("%s is not served", method)
}

func (f *Front) executeStatement(ctx context.Context, session frontSession, request record) record {
	statement := Statement{SQL: getField[string](request, 2), Settings: session.settings}
	for _, parameter := range getField[[]any](request, 1288) {
		if statement.Params == nil {
			statement.Params = map[string]string{}
		}
		statement.Params[getField[string](parameter.(record), 2)] = getField[string](parameter.(record), 4, 1)
	}
	operation := startOperation(session.ctx, session.timeout, func(ctx context.Context) Result {
		if f.rejectsQueryTags("GetOperationStatus", session) {
			return Result{Error: queryTagsError, State: "42K0I"}
		}
		return f.Run(ctx, statement)
	})
	handle := record{1: registerHandle(&f.operations, operation), 2: 0, 3: true}

	select {
	case <-operation.done:
	case <-time.After(f.ExecuteTimeout):
	case <-ctx.Done(): // the statement runs on without its client
	}
	direct := record{1: operation.buildStatus()}
	if getField[int](direct, 1, 2) == stateFinished {
		direct[2], direct[3] = operation.buildMetadata(), operation.fetchPage(getField[int64](request, 1281, 1))
	}
	return record{1: success, 2: handle, 1281: direct}
}

// registerHandle keeps a value under a new handle.
func registerHandle(handles *sync.Map, value any) record {
	id := uuid.New()
	handles.Store(string(id[:]), value)
	return record{1: string(id[:]), 2: ""}
}

func newErrorResponse(format string, arguments ...any) record {
	return record{1: record{1: statusError, 5: fmt.Sprintf(format, arguments...)}}
}
