package bigquery_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/snowmend/snowmend/internal/testing/engine/bigquery/service"
	"github.com/snowmend/snowmend/warehouse"
)

const insert = "INSERT INTO $t (note) VALUES ('new')"

func TestQueryPaginatesAndBindsParameters(t *testing.T) {
	f := newFixture(t)
	query := f.buildStatement("SELECT n, @salt, NULL FROM UNNEST(GENERATE_ARRAY(1, 250)) AS n, $t ORDER BY n")
	query.Params = map[string]string{"salt": `'\$1`}
	count := 0
	f.requireNoError(f.openSession(warehouse.Options{Run: "2026-01-02T03:04 Run"}).RunQuery(t.Context(), query, func(row warehouse.Row) error {
		if count++; row[0].String != fmt.Sprint(count) || row[1].String != `'\$1` || row[2].Valid {
			t.Errorf("row %d is %v", count, row)
		}
		return nil
	}))
	if count != 250 {
		t.Errorf("actual %d rows", count)
	}
	if !slices.ContainsFunc(testEngine.Service.ListStatements(), func(s service.Statement) bool {
		return s.SQL == query.SQL && s.Labels["snowmend_run"] == "2026-01-02t03_04_run"
	}) {
		t.Error("the job has no label for its run")
	}
}

func TestTransactionIsAtomic(t *testing.T) {
	f := newFixture(t)
	s := f.openSession(warehouse.Options{})
	update := f.buildStatement("UPDATE $t SET note = 'x' WHERE TRUE -- a comment")
	update.ExpectedRowCount = new(int64(1))
	f.assertError(s.RunTransaction(t.Context(), []warehouse.Statement{f.buildStatement(insert), update}), warehouse.ErrRowCount, "statement 2 changed 2 rows, not 1")
	f.assertError(s.RunTransaction(t.Context(), []warehouse.Statement{f.buildStatement(insert), f.buildStatement("DELETE FROM $t WHERE absent")}), nil, "Unrecognized name: absent")
	f.assertRowCount(1)
	f.requireNoError(s.RunTransaction(t.Context(), []warehouse.Statement{update, f.buildStatement(insert + ";")}))
	f.assertRowCount(2)
}

func TestOneConcurrentTransactionCommits(t *testing.T) {
	f := newFixture(t)
	claim := f.buildStatement("UPDATE $t SET note = 'taken' WHERE note = 'private'")
	claim.ExpectedRowCount = new(int64(1))
	var racers sync.WaitGroup
	for range 8 {
		s := f.openSession(warehouse.Options{})
		racers.Go(func() {
			err := s.RunTransaction(t.Context(), []warehouse.Statement{claim, f.buildStatement(insert)})
			if err != nil && !errors.Is(err, warehouse.ErrTransient) && !errors.Is(err, warehouse.ErrRowCount) {
				t.Error(err)
			}
		})
	}
	racers.Wait()
	f.assertRowCount(2)
}

func TestLostResponsesWriteOnce(t *testing.T) {
	f := newFixture(t)
	f.requireNoError(f.openSession(warehouse.Options{}, dropResponses(1, isJobInsert), dropResponses(2, isJobGet)).RunStatement(t.Context(), f.buildStatement(insert)))
	f.assertRowCount(2)
}

func TestNoResponseIsUnknownOutcome(t *testing.T) {
	f := newFixture(t)
	f.assertError(f.openSession(warehouse.Options{}, dropResponses(99, isJobGet)).RunStatement(t.Context(), f.buildStatement(insert)), warehouse.ErrUnknownOutcome, "job snowmend_")
	f.assertRowCount(2)
}

func TestRejectionAfterLostResponseIsUnknownOutcome(t *testing.T) {
	f := newFixture(t)
	s := f.openSession(warehouse.Options{}, dropResponses(1, isJobInsert), rejectJobs(http.StatusUnauthorized, "authError"))
	f.assertError(s.RunStatement(t.Context(), f.buildStatement(insert)), warehouse.ErrUnknownOutcome, "")
}

// buildSlowTransaction returns statements that run for several seconds.
func (f fixture) buildSlowTransaction() []warehouse.Statement {
	return append([]warehouse.Statement{f.buildStatement(insert)}, slices.Repeat([]warehouse.Statement{f.buildStatement("SELECT 1")}, 1000)...)
}

func TestCancellingStopsTheJob(t *testing.T) {
	f := newFixture(t)
	ctx, interrupt := context.WithCancel(t.Context())
	s := f.openSession(warehouse.Options{}, func(_ http.ResponseWriter, r *http.Request) bool {
		if isJobInsert(r) {
			interrupt()
		}
		return false
	})
	f.assertError(s.RunTransaction(ctx, f.buildSlowTransaction()), context.Canceled, "ended with stopped")
	f.assertRowCount(1)
}

func TestCommitBeforeCancellationSucceeds(t *testing.T) {
	f := newFixture(t)
	ctx, interrupt := context.WithCancel(t.Context())
	s := f.openSession(warehouse.Options{}, func(w http.ResponseWriter, r *http.Request) bool {
		if isJobInsert(r) {
			interrupt()
		}
		job, isCancel := strings.CutSuffix(r.URL.Path, "/cancel")
		if isCancel {
			testEngine.Service.ServeHTTP(httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, strings.Replace(job, "/jobs/", "/queries/", 1)+"?"+r.URL.RawQuery, nil))
			testEngine.Service.ServeHTTP(w, r)
		}
		return isCancel
	})
	f.requireNoError(s.RunStatement(ctx, f.buildStatement(insert)))
	f.assertRowCount(2)
}

func TestTimeout(t *testing.T) {
	f := newFixture(t)
	f.assertError(f.openSession(warehouse.Options{Timeout: 50 * time.Millisecond}).RunTransaction(t.Context(), f.buildSlowTransaction()), context.DeadlineExceeded, "--timeout")
	f.assertRowCount(1)
}

func TestMaxBytesCoversTheRun(t *testing.T) {
	f := newFixture(t)
	options := warehouse.Options{MaxBytes: 20 << 20, Billed: new(atomic.Int64)}
	s := f.openSession(options)
	double := f.buildStatement("INSERT INTO $t SELECT * FROM $t")
	if bytes, err := s.EstimateBytes(t.Context(), double); err != nil || bytes != int64(2+len("private")) {
		t.Errorf("estimated %d bytes, %v", bytes, err)
	}
	f.requireNoError(s.RunStatement(t.Context(), double))
	f.requireNoError(s.RunTransaction(t.Context(), []warehouse.Statement{double}))
	f.assertError(f.openSession(options).RunStatement(t.Context(), double), warehouse.ErrByteLimitExceeded, "past 20 MiB, of which it has used 20 MiB")
	f.assertRowCount(4)
	f.requireNoError(s.RunStatement(warehouse.WithoutByteLimit(t.Context()), double))
}

func TestErrorsQuoteNoDataOrParameter(t *testing.T) {
	f := newFixture(t)
	s := f.openSession(warehouse.Options{})
	for _, sql := range []string{"SELECT CAST(note AS INT64) FROM $t", "SELECT ERROR(@salt)"} {
		statement := f.buildStatement(sql)
		statement.Params = map[string]string{"salt": "private"}
		for _, err := range []error{s.RunStatement(t.Context(), statement), s.RunTransaction(t.Context(), []warehouse.Statement{statement})} {
			if f.assertError(err, nil, "bq show -j test-project:europe-west2.snowmend_"); strings.Contains(fmt.Sprintf("%+v", err), "private") {
				t.Errorf("leaked: %v", err)
			}
		}
	}
}

func TestErrorClasses(t *testing.T) {
	f := newFixture(t)
	for _, test := range []struct {
		fault interceptor
		class error
		text  string
	}{
		{rejectJobs(http.StatusForbidden, "accessDenied"), warehouse.ErrDenied, "Said BigQuery; docs/bigquery.md lists the roles"},
		{rejectJobs(http.StatusUnauthorized, "authError"), warehouse.ErrDenied, "gcloud auth"},
		{rejectJobs(http.StatusForbidden, "quotaExceeded"), nil, "quota"},
		{failJobs("billingTierLimitExceeded", "Too much CPU."), nil, "reservation"},
		{failJobs("jobBackendError", ""), warehouse.ErrTransient, "jobBackendError"},
		{failJobs("invalidQuery", "UPDATE or DELETE statement would affect rows in the streaming buffer"), warehouse.ErrTransient, "30 minutes"},
		{failJobs("invalidQuery", "Transaction is aborted due to concurrent update against table t"), warehouse.ErrTransient, "another transaction"},
	} {
		f.assertError(f.openSession(warehouse.Options{}, test.fault).RunStatement(t.Context(), f.buildStatement(insert)), test.class, test.text)
	}
	script := []warehouse.Statement{f.buildStatement(insert)}
	f.assertError(f.openSession(warehouse.Options{}, failJobs("internalError", "")).RunTransaction(t.Context(), script), warehouse.ErrUnknownOutcome, "")
	s := f.openSession(warehouse.Options{})
	f.assertError(s.RunStatement(t.Context(), f.buildStatement("CREATE TABLE $t (n INT64)")), nil, "Already Exists")
	f.assertError(s.RunStatement(t.Context(), f.buildStatement("SELECT 1 FROM nowhere.notes")), warehouse.ErrNoTable, "nowhere.notes")
	f.assertError(s.RunStatement(t.Context(), f.buildStatement(insert+strings.Repeat(" ", 1<<20))), nil, "split the recipes")
	f.assertRowCount(1)
}

func TestExplainsHowToSplitATooComplexStatement(t *testing.T) {
	f := newFixture(t)
	const message = "Resources exceeded during query execution: Not enough resources for query planning - too many subqueries or query is too complex."
	statement := f.buildStatement("INSERT INTO $t SELECT 'a'")
	for _, reason := range []string{"resourcesExceeded", "invalidQuery"} {
		session := f.openSession(warehouse.Options{}, failJobs(reason, message))
		_, dryRunErr := session.EstimateBytes(t.Context(), statement)
		for _, err := range []error{dryRunErr, session.RunStatement(t.Context(), statement), session.RunTransaction(t.Context(), []warehouse.Statement{statement})} {
			f.assertError(err, nil, "Split the rules into two recipes by schema")
		}
	}
}
