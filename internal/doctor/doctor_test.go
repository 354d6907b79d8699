//go:build cgo

package doctor

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/snowmend/snowmend/generate/pii"
	"github.com/snowmend/snowmend/generate/probe"
	"github.com/snowmend/snowmend/internal/ducktable"
	"github.com/snowmend/snowmend/internal/simulate"
	"github.com/snowmend/snowmend/internal/testing/engine/engines"
	"github.com/snowmend/snowmend/schema"
	"github.com/snowmend/snowmend/schema/iglu"
	"github.com/snowmend/snowmend/schema/table"
	"github.com/snowmend/snowmend/templates"
	"github.com/snowmend/snowmend/warehouse"
	"github.com/snowmend/snowmend/warehouse/duckdb"
)

func TestMain(m *testing.M) { os.Exit(engines.RunMain(m)) }

func TestValidConfigurationPasses(t *testing.T) {
	// Spark is slow to start, so internal/testing/engine/databricks runs these checks for Databricks.
	for _, target := range []*engines.Target{engines.DuckDB, engines.BigQuery, engines.Snowflake} {
		t.Run(target.Name, func(t *testing.T) {
			t.Parallel()
			target.RequireEngine(t)
			ctx, loader := t.Context(), simulate.Loader{Style: target.Style, Schemas: schema.NewSet()}
			schemaName := requireValue(target.NewSchema(ctx))
			dialect := requireValue(templates.LoadDialect(target.Name))
			good, failed := schemaName.WithName(dialect.FoldName("events")), schemaName.WithName(dialect.FoldName("failed_events"))
			if err := errors.Join(target.CreateTable(ctx, loader.BuildTable(good)),
				loader.AddColumn("iglu:com.snowplowanalytics.snowplow/failure/jsonschema/1-0-0", true), target.CreateTable(ctx, loader.BuildTable(failed))); err != nil {
				t.Fatal(err)
			}
			checkTarget := Target{requireValue(target.Open(ctx, warehouse.Options{})), dialect}
			defer checkTarget.Close()
			if err := checkTarget.CheckConnection(ctx, good, failed); err != nil {
				t.Error(err)
			}
			assertFinding(t, checkTarget.CheckGoodTable(ctx, good), OK, "inserted into")
			assertFinding(t, checkTarget.CheckFailedTable(ctx, failed), OK, "can be read")
			assertFinding(t, checkTarget.CheckFailedTable(ctx, failed.WithName("absent")), Failed, "no such table")
			assertFinding(t, checkTarget.CheckFunctions(ctx), OK, "passes all")
			assertFinding(t, checkTarget.CompileSamples(ctx, good, failed), OK, "compiles generated statements")
			assertFinding(t, checkTarget.CheckLedger(ctx, good), OK, "can be made")
			if remainingTables := requireValue(checkTarget.FindTablesWithColumn(ctx, "unused")); len(remainingTables) > 0 {
				t.Errorf("left behind: %v", remainingTables)
			}
		})
	}
}

func requireValue[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newCheckTarget(t *testing.T) Target {
	session := requireValue(duckdb.Open(t.Context(), duckdb.Memory, warehouse.Options{}))
	t.Cleanup(func() { _ = session.Close() })
	return Target{session, requireValue(templates.LoadDialect("duckdb"))}
}

func assertFinding(t *testing.T, actual Finding, status Status, detail string) {
	t.Helper()
	if actual.Status != status || !strings.Contains(actual.Detail, detail) {
		t.Errorf("actual %+v, expected %s with %q", actual, status, detail)
	}
}

// nonconformingWarehouse lacks CEIL, returns wrong results for UPPER, and denies the statements that start with denied.
type nonconformingWarehouse struct {
	warehouse.Warehouse
	denied string
}

func (w nonconformingWarehouse) RunQuery(ctx context.Context, query warehouse.Statement, each func(warehouse.Row) error) error {
	if strings.Contains(strings.ToUpper(query.SQL), "CEIL(") {
		return errors.New("no function CEIL")
	}
	query.SQL = strings.NewReplacer("UPPER(", "LOWER(", "upper(", "lower(").Replace(query.SQL)
	return w.Warehouse.RunQuery(ctx, query, each)
}

func (w nonconformingWarehouse) RunStatement(ctx context.Context, statement warehouse.Statement) error {
	if strings.HasPrefix(statement.SQL, w.denied) {
		return warehouse.ErrDenied
	}
	return w.Warehouse.RunStatement(ctx, statement)
}

func TestCheckFunctionsReportsEachFailedProbe(t *testing.T) {
	checkTarget := newCheckTarget(t)
	checkTarget.Warehouse = nonconformingWarehouse{Warehouse: checkTarget.Warehouse}
	finding := checkTarget.CheckFunctions(t.Context())
	assertFinding(t, finding, Failed, "no function CEIL")
	assertFinding(t, finding, Failed, ": returned ")
	outcomes := map[string]int{}
	for _, result := range finding.Probes {
		outcomes[fmt.Sprint(result.Status, " ", result.Actual == result.Expected, " ", result.Error)]++
	}
	expectedOutcomes := []string{"failed false ", "failed false no function CEIL", "ok true "}
	if len(finding.Probes) != len(probe.ListProbes(checkTarget.SQL)) || !slices.Equal(slices.Sorted(maps.Keys(outcomes)), expectedOutcomes) {
		t.Errorf("the probes' outcomes are %v", outcomes)
	}
}

// recordingWarehouse records the statements that start with EXPLAIN, and fails those that match rejectedPattern.
type recordingWarehouse struct {
	warehouse.Warehouse
	rejectedPattern *regexp.Regexp
	err             error
	explained       []warehouse.Statement
}

func (w *recordingWarehouse) RunQuery(ctx context.Context, query warehouse.Statement, each func(warehouse.Row) error) error {
	if strings.HasPrefix(query.SQL, "EXPLAIN ") {
		w.explained = append(w.explained, query)
	}
	if w.rejectedPattern != nil && w.rejectedPattern.MatchString(query.SQL) {
		return w.err
	}
	return w.Warehouse.RunQuery(ctx, query, each)
}

func TestCompileSamplesBindsTheSaltAndReportsRejections(t *testing.T) {
	ctx, checkTarget := t.Context(), newCheckTarget(t)
	good, failed := table.Name{Schema: "main", Name: "events"}, table.Name{Schema: "main", Name: "failed_events"}
	tables, loader := requireValue(ducktable.NewTables(checkTarget)), simulate.Loader{Style: simulate.Lake, Schemas: schema.NewSet()}
	if err := errors.Join(tables.CreateTable(ctx, loader.BuildTable(good)),
		loader.AddColumn("iglu:com.snowplowanalytics.snowplow/failure/jsonschema/1-0-0", true), tables.CreateTable(ctx, loader.BuildTable(failed))); err != nil {
		t.Fatal(err)
	}
	recorder := &recordingWarehouse{Warehouse: checkTarget.Warehouse}
	checkTarget.Warehouse = recorder
	assertFinding(t, checkTarget.CompileSamples(ctx, good, failed), OK, "payload array")
	insertPattern := regexp.MustCompile(`(?m)^(EXPLAIN )?INSERT INTO`)
	if len(recorder.explained) != 2 || !strings.Contains(recorder.explained[0].SQL, "recipient") || !insertPattern.MatchString(recorder.explained[1].SQL) {
		t.Fatalf("expected a SELECT for the payload and an INSERT, explained %v", recorder.explained)
	}
	for _, statement := range recorder.explained {
		if !slices.Equal(slices.Collect(maps.Values(statement.Params)), []string{placeholderSalt}) {
			t.Errorf("the bound parameters are %v", statement.Params)
		}
	}

	recorder.rejectedPattern, recorder.err = insertPattern, warehouse.ErrDenied
	assertFinding(t, checkTarget.CompileSamples(ctx, good, failed), OK, "compiles")
	recorder.err = errors.New("query 42 failed")
	assertFinding(t, checkTarget.CompileSamples(ctx, good, failed), Failed, "did not compile the sample atomic column repair: query 42 failed")
	assertFinding(t, checkTarget.CompileSamples(ctx, good.WithName("absent"), failed), Skipped, "cannot be read")
	assertFinding(t, checkTarget.CompileSamples(ctx, failed, good), Failed, "no statement can be generated")
}

func TestPrivilegeChecksChangeNoRows(t *testing.T) {
	ctx, checkTarget, name := t.Context(), newCheckTarget(t), table.Name{Schema: "main", Name: "events"}
	tables := requireValue(ducktable.NewTables(checkTarget))
	const timestamp = "2026-01-01T00:00:00Z"
	row := simulate.Row{"event_id": "a", "collector_tstamp": timestamp, "load_tstamp": timestamp, "v_collector": "c", "v_etl": "e"}
	if err := errors.Join(tables.CreateTable(ctx, new(simulate.Loader).BuildTable(name)), tables.Load(ctx, name, []simulate.Row{row}),
		checkTarget.RunStatement(ctx, warehouse.Statement{SQL: "CREATE VIEW recent AS FROM events"})); err != nil {
		t.Fatal(err)
	}
	assertFinding(t, checkTarget.CheckGoodTable(ctx, name), OK, "inserted into")
	if rows := requireValue(tables.ReadRows(ctx, name)); len(rows) != 1 {
		t.Errorf("%d rows", len(rows))
	}
	assertFinding(t, checkTarget.CheckGoodTable(ctx, name.WithName("recent")), Failed, "is a view")
	denyStatement := func(verb string) Target {
		return Target{nonconformingWarehouse{checkTarget.Warehouse, verb}, checkTarget.SQL}
	}
	assertFinding(t, denyStatement("INSERT").CheckGoodTable(ctx, name), Warning, "not inserted into")
	assertFinding(t, denyStatement("DELETE").CheckGoodTable(ctx, name), Warning, "undo will not work")
	assertFinding(t, denyStatement("CREATE").CheckLedger(ctx, name), Warning, "no table can be made")
	assertFinding(t, denyStatement("DROP").CheckLedger(ctx, name), Warning, "cannot be dropped")
}

func TestRegistries(t *testing.T) {
	for code, expected := range map[int]Status{http.StatusNotFound: Warning, http.StatusUnauthorized: Failed} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(code) }))
		assertFinding(t, CheckRegistries(t.Context(), requireValue(iglu.NewResolver([]string{server.URL}))), expected, "")
		server.Close()
	}
}

func TestPIIWarnsOfUnsupportedSettings(t *testing.T) {
	dialect := requireValue(templates.LoadDialect("duckdb"))
	assertFinding(t, CheckPII(&pii.Config{Hash: "MD2", Salt: "s", Columns: []string{"user_id"}}, dialect), Warning, "cannot do MD2")
	assertFinding(t, CheckPII(&pii.Config{Hash: "MD5", Salt: "s", Rules: []pii.Rule{{JSONPath: "$[?(@.a)]"}}}, dialect), Warning, "cannot be done in SQL")
}
