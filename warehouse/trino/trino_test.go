package trino

import (
	"context"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/snowmend/snowmend/schema/table"
	"github.com/snowmend/snowmend/templates"
	"github.com/snowmend/snowmend/warehouse"
)

func TestAddressSelectsTheScheme(t *testing.T) {
	for _, testCase := range []struct{ address, password, token, expected string }{
		{"trino://ann@trino.example.com:8443/lake", "", "", "https://trino.example.com:8443"},
		{"trino://ann@example.com@trino.example.com/Lake/", "hunter2", "", "https://trino.example.com"},
		{"trino://ann@localhost.example.com/lake", "", "", "https://localhost.example.com"},
		{"trino://ann@127.0.0.1:8080/lake", "", "", "http://127.0.0.1:8080"},
		{"trino://ann@[::1]:8080/lake", "", "", "http://[::1]:8080"},
		{"trino://ann@localhost:8443/lake?tls=true", "", "", "https://localhost:8443"},
		{"trino://ann@localhost:8443/lake", "", "hunter2", "https://localhost:8443"},
		{"trino://ann@trino.example.com:8080/lake?tls=false", "", "", "http://trino.example.com:8080"},
		{"trino://ann@localhost/lake?tls=false", "hunter2", "", "never sent over plain HTTP"},
		{"trino://ann@localhost/lake?tls=false", "", "hunter2", "never sent over plain HTTP"},
		{"trino://ann@localhost/lake", "hunter2", "hunter2", "unset one"},
		{"trino://ann:hunter2@localhost/lake", "", "", "write the address as"},
		{"trino://localhost/lake", "", "", "write the address as"},
		{"trino://ann@localhost", "", "", "write the address as"},
		{"trino://ann@localhost/lake/atomic", "", "", "write the address as"},
		{"trino://ann@localhost/lake?ssl=true", "", "", "write the address as"},
	} {
		t.Setenv(passwordVariable, testCase.password)
		t.Setenv(tokenVariable, testCase.token)
		actual, config, err := buildConfig(testCase.address, warehouse.Options{})
		if err != nil {
			actual = err.Error()
		}
		if !strings.Contains(actual, testCase.expected) || strings.Contains(actual, "hunter2") || err == nil && config.Catalog != "lake" {
			t.Errorf("buildConfig(%q) = %q, expected %q", testCase.address, actual, testCase.expected)
		}
	}
}

// serveCatalogs answers any statement with the catalog "lake". Its result page is under nextScheme.
func serveCatalogs(w http.ResponseWriter, r *http.Request, nextScheme string) {
	if r.Method == http.MethodPost {
		fmt.Fprintf(w, `{"id": "q1", "nextUri": "%s://%s/page"}`, nextScheme, r.Host)
		return
	}
	fmt.Fprint(w, `{"id": "q1", "columns": [{"name": "c", "type": "varchar", "typeSignature": {"rawType": "varchar"}}], "data": [["lake"]]}`)
}

func TestCredentialsTravelOnlyOverVerifiedTLS(t *testing.T) {
	var nextScheme atomic.Value
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if user, password, _ := r.BasicAuth(); user+":"+password != "ann:p@ss/word" && r.Header.Get("Authorization") != "Bearer valid.jwt" {
			http.Error(w, "rejected "+password, http.StatusUnauthorized)
			return
		}
		serveCatalogs(w, r, nextScheme.Load().(string))
	}))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	plain := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a request was sent over plain HTTP") }))
	defer plain.Close()
	authority := filepath.Join(t.TempDir(), "ca.pem")
	if err := os.WriteFile(authority, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("SSL_CERT_FILE", authority)
	host := server.Listener.Addr().String()
	for _, testCase := range []struct{ path, password, token, nextScheme, expected string }{
		{host + "/lake", "p@ss/word", "", "https", "<nil>"},
		{host + "/lake", "", "valid.jwt\n", "https", "<nil>"},
		{host + "/lake", "hunter2", "", "https", "access denied"},
		{host + "/pond", "", "valid.jwt", "https", `no catalog "pond" that this user can access; it has lake`},
		{host + "/lake", "", "valid.jwt", "http", "process-forwarded"},
		{strings.Replace(host, "127.0.0.1", "localhost", 1) + "/lake", "hunter2", "", "https", "is not trusted"},
		{plain.Listener.Addr().String() + "/lake", "hunter2", "", "https", "answers in plain HTTP"},
	} {
		t.Setenv(passwordVariable, testCase.password)
		t.Setenv(tokenVariable, testCase.token)
		nextScheme.Store(testCase.nextScheme)
		session, err := Open(t.Context(), "trino://ann@"+testCase.path, warehouse.Options{})
		if err == nil {
			session.Close()
		}
		if actual := fmt.Sprint(err); !strings.Contains(actual, testCase.expected) || strings.Contains(actual, "hunter2") {
			t.Errorf("Open(%q) = %s, expected %s", testCase.path, actual, testCase.expected)
		}
	}
}

func TestOnlyAnAcceptedWriteHasAnUnknownOutcome(t *testing.T) {
	t.Setenv(passwordVariable, "")
	t.Setenv(tokenVariable, "")
	var failingMethod atomic.Value
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == failingMethod.Load() {
			http.Error(w, "ann@example.com", http.StatusInternalServerError)
			return
		}
		serveCatalogs(w, r, "http")
	}))
	defer server.Close()
	session, err := Open(t.Context(), "trino://ann@"+server.Listener.Addr().String()+"/lake", warehouse.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	for method, expected := range map[string]error{http.MethodPost: warehouse.ErrTransient, http.MethodGet: warehouse.ErrUnknownOutcome} {
		failingMethod.Store(method)
		if err := session.RunStatement(t.Context(), warehouse.Statement{SQL: "DELETE FROM t"}); !errors.Is(err, expected) || strings.Contains(err.Error(), "example.com") {
			t.Errorf("after a failed %s: %v, expected %v", method, err, expected)
		}
	}
}

func TestClassifyError(t *testing.T) {
	classes := []error{warehouse.ErrTransient, warehouse.ErrUnknownOutcome, warehouse.ErrTooManyPartitions, context.DeadlineExceeded}
	for _, testCase := range []struct {
		failure  Failure
		expected []error
	}{
		{Failure{Name: "ICEBERG_COMMIT_ERROR", Causes: "org.apache.iceberg.exceptions.ValidationException"}, classes[:1]},
		{Failure{Name: "GENERIC_INTERNAL_ERROR", Causes: "org.apache.iceberg.exceptions.CommitFailedException"}, classes[:1]},
		{Failure{Name: "ICEBERG_COMMIT_ERROR", Causes: "iceberg.exceptions.CommitStateUnknownException iceberg.exceptions.CommitFailedException"}, classes[1:2]},
		{Failure{Name: "ICEBERG_COMMIT_ERROR"}, classes[1:2]},
		{Failure{Name: "REMOTE_TASK_ERROR"}, classes[1:2]},
		{Failure{Name: "ADMINISTRATIVELY_KILLED", IsUserError: true}, classes[1:2]},
		{Failure{Name: "EXCEEDED_TIME_LIMIT"}, []error{warehouse.ErrUnknownOutcome, context.DeadlineExceeded}},
		{Failure{Name: "QUERY_QUEUE_FULL"}, classes[:1]},
		{Failure{Name: "ICEBERG_TOO_MANY_OPEN_PARTITIONS", IsUserError: true}, classes[2:3]},
		{Failure{Name: "COMPILER_ERROR"}, nil},
		{Failure{Name: "INVALID_CAST_ARGUMENT", IsUserError: true}, nil},
		{Failure{Name: "TYPE_MISMATCH", IsUserError: true}, nil},
	} {
		testCase.failure.Message = "Cannot cast 'ann@example.com'"
		err := testCase.failure.ClassifyError(warehouse.Statement{Params: map[string]string{"salt": "pepper"}}, warehouse.ErrUnknownOutcome)
		for _, class := range classes {
			if errors.Is(err, class) != errors.Is(errors.Join(testCase.expected...), class) || strings.Contains(err.Error(), "example.com") {
				t.Errorf("%+v is %q, expected the classes %v and no message", testCase.failure, err, testCase.expected)
			}
		}
	}
}

func TestParseType(t *testing.T) {
	dialect, err := templates.LoadDialect("trino")
	if err != nil {
		t.Fatal(err)
	}
	for text, expected := range map[string]string{
		"array(row(order bigint, start date date, at timestamp(6) with time zone))": `ARRAY(ROW("order" BIGINT, "start date" DATE, "at" TIMESTAMP(6) WITH TIME ZONE))`,
		"row(a row(b c decimal(18,2)), d array(timestamp(6) with time zone))":       `ROW("a" ROW("b c" DECIMAL(18,2)), "d" ARRAY(TIMESTAMP(6) WITH TIME ZONE))`,
		`row("a, b c" varchar, d integer)`:                                          `ROW("a, b c" VARCHAR, "d" INTEGER)`,
		"row(size (cm) double)":                                                     "row(size (cm) double)",
	} {
		parsed := Catalog{Dialect: dialect}.parseType(text)
		if actual := dialect.TypeName(parsed); actual != expected || (parsed.Kind == table.Other) != (text == expected) {
			t.Errorf("parseType(%q) = %s, expected %s", text, actual, expected)
		}
	}
}
