package snowflake

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"testing"

	"github.com/snowmend/snowmend/warehouse"
)

type handlerMap = map[string]http.HandlerFunc

var classes = []error{warehouse.ErrNoTable, warehouse.ErrDenied, warehouse.ErrTransient, warehouse.ErrUnknownOutcome}

func findErrorClass(err error) (class error) {
	for _, candidate := range classes {
		if errors.Is(err, candidate) {
			class = errors.Join(class, candidate)
		}
	}
	return class
}

func assertErrorClass(t *testing.T, err, expected error) {
	t.Helper()
	if actual := findErrorClass(err); err == nil || (actual == nil) != (expected == nil) || actual != nil && actual.Error() != expected.Error() {
		t.Errorf("%v has the class %v, expected %v", err, actual, expected)
	}
}

func TestErrorsAreClassifiedAndQuoteNoData(t *testing.T) {
	for _, c := range []struct {
		answer   http.HandlerFunc
		class    error
		expected string
	}{
		{respondWithError("002003", "SQL compilation error:\nObject 'T' does not exist or not authorized."), warehouse.ErrNoTable, "Object 'T'"},
		{respondWithError("003001", "SQL access control error:\nInsufficient privileges to operate on table 'T'"), warehouse.ErrDenied, "Grant the role"},
		{respondWithError("000606", "No active warehouse selected"), warehouse.ErrDenied, "set its warehouse"},
		{respondWithError("000625", "Statement has locked table"), warehouse.ErrTransient, "SHOW LOCKS"},
		{respondWithError("390111", "Session no longer exists."), warehouse.ErrTransient, "ended the session"},
		{respondWithError("000630", "Statement reached its timeout"), nil, "exceeded its timeout"},
		{respondWithError("100038", "Numeric value 'ann@example.com' is not recognized"), nil, "Snowflake error 100038"},
		{respondWithError("001003", "SQL compilation error:\nnear '"+secret+"'"), nil, "near '<salt>'"},
		{respondWithError("000603", "SQL execution internal error: ann@example.com"), nil, "internal error 000603"},
		{respondMalformed, warehouse.ErrUnknownOutcome, "did not report"},
	} {
		err := newService(t, handlerMap{"WRITE": c.answer}).openSession(t).RunStatement(t.Context(),
			warehouse.Statement{SQL: "WRITE", Params: map[string]string{"salt": secret}})
		assertErrorClass(t, err, c.class)
		if text := err.Error(); !strings.Contains(text, c.expected) || strings.Contains(text, "ann@") || strings.Contains(text, secret) {
			t.Errorf("actual %v\nexpected %s", err, c.expected)
		}
		if isLostReply := errors.Is(err, warehouse.ErrUnknownOutcome); !isLostReply && !strings.Contains(err.Error(), "query q1") {
			t.Errorf("error %q has no query id", err)
		}
	}
}

func TestQueryWithLostResponseIsRetryable(t *testing.T) {
	session := newService(t, handlerMap{"READ": respondMalformed}).openSession(t)
	assertErrorClass(t, session.RunQuery(t.Context(), warehouse.Statement{SQL: "READ"}, nil), warehouse.ErrTransient)
}

func TestInternalErrorInAQueryIsNotRetryable(t *testing.T) {
	session := newService(t, handlerMap{"READ": respondWithError("000603", "SQL execution internal error")}).openSession(t)
	assertErrorClass(t, session.RunQuery(t.Context(), warehouse.Statement{SQL: "READ"}, nil), nil)
}

func TestATransactionIsNeverLeftOpen(t *testing.T) {
	refused := respondWithError("100072", "NULL result in a non-nullable column")
	for _, c := range []struct {
		handlers handlerMap
		class    error
		calls    string
	}{
		{handlerMap{"B": refused}, nil, "BEGIN, A, B, ROLLBACK, NEXT"},
		{handlerMap{"B": refused, "ROLLBACK": respondMalformed}, nil, "BEGIN, A, B, ROLLBACK, logout, login, NEXT"},
		{handlerMap{"A": respondMalformed}, warehouse.ErrTransient, "BEGIN, A, logout, login, NEXT"},
		{handlerMap{"A": respondWithError("000603", "SQL execution internal error")}, nil, "BEGIN, A, logout, login, NEXT"},
		{handlerMap{"COMMIT": respondWithError("000603", "SQL execution internal error")}, warehouse.ErrUnknownOutcome, "BEGIN, A, B, COMMIT, logout, login, NEXT"},
		{handlerMap{"COMMIT": respondMalformed}, warehouse.ErrUnknownOutcome, "BEGIN, A, B, COMMIT, logout, login, NEXT"},
		{handlerMap{"COMMIT": respondWithError("390111", "Session no longer exists.")}, warehouse.ErrUnknownOutcome, "BEGIN, A, B, COMMIT, logout, login, NEXT"},
	} {
		service := newService(t, c.handlers)
		session := service.openSession(t)
		assertErrorClass(t, session.(warehouse.Transactor).RunTransaction(t.Context(), []warehouse.Statement{{SQL: "A"}, {SQL: "B"}}), c.class)
		requireNoError(t, session.RunStatement(t.Context(), warehouse.Statement{SQL: "NEXT"}))
		if calls := service.listCallsAfterOpen(); calls != c.calls {
			t.Errorf("actual  %s\nexpected %s", calls, c.calls)
		}
	}
}

func TestCancellingAWriteAbortsItAndLeavesItUnknown(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	service := newService(t, handlerMap{"WRITE": func(_ http.ResponseWriter, r *http.Request) {
		cancel()
		<-r.Context().Done()
	}})
	err := service.openSession(t).RunStatement(ctx, warehouse.Statement{SQL: "WRITE"})
	assertErrorClass(t, err, warehouse.ErrUnknownOutcome)
	if calls := service.listCallsAfterOpen(); !errors.Is(err, context.Canceled) || calls != "WRITE, /queries/v1/abort-request, logout" {
		t.Errorf("actual %v, after %s", err, calls)
	}
}

func TestOnlyTheParametersThatAreNamedAreSent(t *testing.T) {
	service := newService(t, nil)
	requireNoError(t, service.openSession(t).RunStatement(t.Context(), warehouse.Statement{SQL: "SELECT :used", Params: map[string]string{"used": secret, "spare": "x"}}))
	if len(service.binds) != 1 || service.binds["used"].Value != secret {
		t.Errorf("sent %v", service.binds)
	}
}

func TestResolveName(t *testing.T) {
	session := newService(t, nil).openSession(t)
	for text, expected := range map[string]string{"atomic.events": "DB.ATOMIC.EVENTS", `other."Mixed".events`: "OTHER.Mixed.EVENTS"} {
		if name, err := session.ResolveName(text); err != nil || name.String() != expected {
			t.Errorf("Resolve(%s) = %v, %v", text, name, err)
		}
	}
	if _, err := session.ResolveName("events"); err == nil || !strings.Contains(err.Error(), "DATABASE.SCHEMA.TABLE") {
		t.Errorf("with no current schema: %v", err)
	}
}
