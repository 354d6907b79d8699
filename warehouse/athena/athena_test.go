package athena_test

import (
	"context"
	"errors"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	fake "github.com/snowmend/snowmend/internal/testing/engine/athena"
	"github.com/snowmend/snowmend/internal/testing/engine/trino"
	"github.com/snowmend/snowmend/templates"
	"github.com/snowmend/snowmend/warehouse"
	"github.com/snowmend/snowmend/warehouse/athena"
)

var deletion = warehouse.Statement{SQL: "DELETE FROM t"}

// openSession starts the fake with no Trino behind it, so intercept has to hang or fail each query.
func openSession(t *testing.T, options warehouse.Options, intercept func(fake.Request) fake.Outcome) (warehouse.Warehouse, *fake.Engine) {
	t.Helper()
	front, err := fake.StartBefore(&trino.Engine{Address: "trino://test@127.0.0.1:0/AwsDataCatalog"})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = front.StopService() })
	front.Service.SetIntercept(intercept)
	session, err := front.Open(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	return session, front
}

func hangQuery(fake.Request) fake.Outcome { return fake.Outcome{Hangs: true, ScannedBytes: 2000} }

func TestOpenRejects(t *testing.T) {
	session, front := openSession(t, warehouse.Options{}, hangQuery)
	if _, err := session.ResolveName("other.atomic.events"); err == nil {
		t.Error("a table of another catalog was resolved")
	}
	for address, expected := range map[string]string{
		"athena://primary": "write the address as",
		"athena://primary/AwsDataCatalog?location=/tmp":        "write the address as",
		"athena://primary/AwsDataCatalog?locaton=s3://a":       "write the address as",
		"athena://key:secret@primary/AwsDataCatalog":           "write the address as",
		"athena://missing/AwsDataCatalog?location=s3://lake/a": `workgroup "missing" in eu-west-1`,
	} {
		front.Address = address
		if _, err := front.Open(t.Context(), warehouse.Options{}); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("Open(%q) = %v, expected %s", address, err, expected)
		}
	}
	// This is the fake's own port, under an address that does not count as loopback.
	endpoint := strings.Replace(front.GetEndpoint(), "127.0.0.1", "0.0.0.0", 1)
	if _, err := athena.Open(t.Context(), "athena://primary/AwsDataCatalog", warehouse.Options{Endpoint: endpoint}); err == nil || !strings.Contains(err.Error(), "must start with https://") {
		t.Errorf("with a plain HTTP endpoint: %v", err)
	}
}

func TestALostResponseStartsNoSecondQuery(t *testing.T) {
	var requestCount atomic.Int64
	session, front := openSession(t, warehouse.Options{}, func(fake.Request) fake.Outcome {
		return fake.Outcome{DropsResponse: requestCount.Add(1) == 1, FailureReason: "ICEBERG_COMMIT_ERROR: Failed to commit Iceberg update"}
	})
	for range 2 {
		if err := session.RunStatement(t.Context(), deletion); !errors.Is(err, warehouse.ErrTransient) {
			t.Errorf("a commit conflict is %v", err)
		}
	}
	if queryCount := front.Service.CountQueries("FAILED", "DELETE"); requestCount.Load() != 3 || queryCount != 2 {
		t.Errorf("%d requests started %d queries, expected 3 and 2", requestCount.Load(), queryCount)
	}
}

func TestTimeoutAndCancellationStopTheQuery(t *testing.T) {
	session, front := openSession(t, warehouse.Options{Timeout: 100 * time.Millisecond}, hangQuery)
	if err := session.RunStatement(t.Context(), deletion); !errors.Is(err, context.DeadlineExceeded) || !errors.Is(err, warehouse.ErrUnknownOutcome) {
		t.Errorf("after the timeout: %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	front.Service.SetIntercept(func(request fake.Request) fake.Outcome { cancel(); return hangQuery(request) })
	if err := session.RunStatement(ctx, deletion); !errors.Is(err, context.Canceled) || !errors.Is(err, warehouse.ErrUnknownOutcome) {
		t.Errorf("after a cancellation during the start: %v", err)
	}
	if count := front.Service.CountQueries("CANCELLED", "DELETE"); count != 2 {
		t.Errorf("%d queries were stopped, expected 2", count)
	}
}

func TestByteLimit(t *testing.T) {
	session, front := openSession(t, warehouse.Options{MaxBytes: 3000}, func(request fake.Request) fake.Outcome {
		if request.QueryString == "SELECT 2" {
			return hangQuery(request)
		}
		return fake.Outcome{FailureReason: "TABLE_NOT_FOUND: no table", ScannedBytes: 2000}
	})
	runQuery := func(ctx context.Context, sql string, expected error) {
		if err := session.RunQuery(ctx, warehouse.Statement{SQL: sql}, nil); !errors.Is(err, expected) {
			t.Errorf("%s: %v, expected %v", sql, err, expected)
		}
	}
	runQuery(t.Context(), "SELECT 1", warehouse.ErrNoTable)
	runQuery(t.Context(), "SELECT 2", warehouse.ErrByteLimitExceeded)
	runQuery(t.Context(), "SELECT 3", warehouse.ErrByteLimitExceeded)
	runQuery(warehouse.WithoutByteLimit(t.Context()), "SELECT 4", warehouse.ErrNoTable)
	if front.Service.CountQueries("CANCELLED", "SELECT 2") != 1 || front.Service.CountQueries("FAILED", "SELECT 3") != 0 {
		t.Error("expected the second query to be stopped, and the third not to start")
	}
}

func TestErrorsQuoteNoValue(t *testing.T) {
	session, _ := openSession(t, warehouse.Options{}, func(fake.Request) fake.Outcome {
		return fake.Outcome{FailureReason: "INVALID_CAST_ARGUMENT: Cannot cast 'pepper' to INT"}
	})
	for expected, statement := range map[string]warehouse.Statement{
		"INVALID_CAST_ARGUMENT": deletion,
		"MALFORMED_QUERY":       {SQL: "MERGE 'pepper'"},
		"at most 1024 bytes":    {SQL: "SELECT 1 WHERE to_utf8(?) IS NULL", Params: map[string]string{"salt": strings.Repeat("pepper", 200)}},
		"Athena takes 262144":   {SQL: "SELECT '" + strings.Repeat("pepper", 50_000) + "'"},
	} {
		err := session.RunStatement(t.Context(), statement)
		_, isTooLong := errors.AsType[*templates.TooLongError](err)
		if err == nil || !strings.Contains(err.Error(), expected) || strings.Contains(err.Error(), "pepper") || isTooLong != (len(statement.SQL) > 262144) {
			t.Errorf("%.200v, expected %s", err, expected)
		}
	}
}
