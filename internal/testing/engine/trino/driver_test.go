package trino_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/snowmend/snowmend/internal/testing/engine"
	"github.com/snowmend/snowmend/internal/testing/engine/athena"
	"github.com/snowmend/snowmend/internal/testing/engine/trino"
	"github.com/snowmend/snowmend/schema/table"
	"github.com/snowmend/snowmend/templates"
	"github.com/snowmend/snowmend/warehouse"
)

// driverFixture is a session and a new schema.
type driverFixture struct {
	*testing.T
	server  *trino.Engine
	session warehouse.Warehouse
	schema  table.Name
}

func (f *driverFixture) requireNoError(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f *driverFixture) openSession(on engine.Engine, options warehouse.Options) warehouse.Warehouse {
	session, err := on.Open(f.Context(), options)
	f.requireNoError(err)
	f.Cleanup(func() { session.Close() })
	return session
}

// runSQL puts the schema in place of each @.
func (f *driverFixture) runSQL(sql string) {
	f.Helper()
	f.requireNoError(f.server.RunSQL(f.Context(), strings.ReplaceAll(sql, "@", f.schema.String())))
}

func (f *driverFixture) queryText(statement warehouse.Statement) string {
	f.Helper()
	var lines []string
	f.requireNoError(f.session.RunQuery(f.Context(), statement, func(row warehouse.Row) error {
		lines = append(lines, strings.Join(row.ListTexts(), " "))
		return nil
	}))
	return strings.Join(lines, "\n")
}

func (f *driverFixture) readTable(name table.Name) *table.Table {
	f.Helper()
	definition, err := f.session.ReadTable(f.Context(), name)
	f.requireNoError(err)
	return definition
}

func TestDrivers(t *testing.T) {
	server, err := trino.StartServer(t.Context())
	engine.RequireStarted(t, err)
	t.Cleanup(func() { server.Close() })
	for name, test := range map[string]func(*driverFixture){
		"Catalog": testCatalog, "Secrets": testSecrets, "Interruption": testInterruption, "CommitConflict": testCommitConflict,
		"Load": testLoad, "AthenaDDL": testAthenaDDL,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var err error
			f := &driverFixture{T: t, server: server.(*trino.Engine)}
			f.session = f.openSession(server, warehouse.Options{})
			f.schema, err = server.NewSchema(t.Context())
			f.requireNoError(err)
			test(f)
		})
	}
}

func testCatalog(f *driverFixture) {
	f.runSQL(`CREATE TABLE @.events (id VARCHAR NOT NULL COMMENT 'marker', items ARRAY(ROW("order" BIGINT, "Start date" DATE)), tags MAP(VARCHAR, INTEGER))`)
	f.runSQL(`CREATE VIEW @.recent AS SELECT id FROM @.events`)
	name, err := f.session.ResolveName(strings.ToUpper(f.schema.Schema) + `."Events"`)
	f.requireNoError(err)
	item := table.Type{Kind: table.Struct, Fields: []table.Field{{Name: "order", Type: table.Type{Kind: table.Int64}}, {Name: "Start date", Type: table.Type{Kind: table.Date}}}}
	expected := &table.Table{Name: f.schema.WithName("events"), Comment: "marker", Columns: []table.Field{
		{Name: "id", Type: table.Type{Kind: table.String}, NotNull: true},
		{Name: "items", Type: table.Type{Kind: table.Array, Element: &item}},
		{Name: "tags", Type: table.Type{Kind: table.Other, Name: "map(varchar, integer)"}},
	}}
	if actual := f.readTable(name); !reflect.DeepEqual(actual, expected) {
		f.Errorf("ReadTable = %+v, expected %+v", actual, expected)
	}
	if !f.readTable(name.WithName("recent")).View {
		f.Error("a view is not marked")
	}
	if err := warehouse.CheckWritable(f.readTable(table.Name{Catalog: "system", Schema: "runtime", Name: "nodes"})); !errors.Is(err, warehouse.ErrUnsafeWrite) {
		f.Errorf("a table that is not Iceberg's: %v", err)
	}
	for _, missing := range []table.Name{name.WithName("no"), {Catalog: name.Catalog, Schema: "no", Name: "no"}, {Catalog: "no", Schema: "no", Name: "no"}} {
		if _, err := f.session.ReadTable(f.Context(), missing); !errors.Is(err, warehouse.ErrNoTable) {
			f.Errorf("ReadTable(%s) = %v", missing, err)
		}
	}
}

func testSecrets(f *driverFixture) {
	salt := "pepper'é, " + f.schema.Schema
	dialect, err := templates.LoadDialect("trino")
	f.requireNoError(err)
	parameter, err := dialect.Render("parameter", struct{ Text string }{"salt"})
	f.requireNoError(err)
	params := map[string]string{"salt": salt}
	if actual := f.queryText(warehouse.Statement{SQL: "SELECT " + parameter, Params: params}); actual != salt {
		f.Errorf("the parameter is %q, expected %q", actual, salt)
	}
	if actual := f.queryText(warehouse.Statement{SQL: "SELECT " + parameter}); actual != "" {
		f.Errorf("the next statement sees %q", actual)
	}
	err = f.session.RunStatement(f.Context(), warehouse.Statement{SQL: "SELECT CAST(" + parameter + " AS INTEGER)", Params: params})
	if err == nil || !strings.Contains(err.Error(), "INVALID_CAST_ARGUMENT") || strings.Contains(err.Error(), "pepper") {
		f.Errorf("expected an error with no value: %v", err)
	}
	history := f.queryText(warehouse.Statement{SQL: "SELECT query FROM system.runtime.queries WHERE length(query) < 1000"})
	if !strings.Contains(history, "current_path") || strings.Contains(history, "é, "+f.schema.Schema) || strings.Contains(history, fmt.Sprintf("%x", salt)) {
		f.Error("expected the statement in the query history, without the salt")
	}
}

func testInterruption(f *driverFixture) {
	endless := warehouse.Statement{SQL: "SELECT sum(a * b * 1e0 * c) AS " + f.schema.Schema +
		" FROM UNNEST(sequence(1, 9999)) x (a), UNNEST(sequence(1, 9999)) y (b), UNNEST(sequence(1, 9999)) z (c)"}
	limited, err := f.server.Open(f.Context(), warehouse.Options{Timeout: time.Second})
	for errors.Is(err, context.DeadlineExceeded) && f.Context().Err() == nil { // on a busy machine, the first query can time out too
		limited, err = f.server.Open(f.Context(), warehouse.Options{Timeout: time.Second})
	}
	f.requireNoError(err)
	defer limited.Close()
	err = limited.RunStatement(f.Context(), endless)
	if !errors.Is(err, context.DeadlineExceeded) || !errors.Is(err, warehouse.ErrUnknownOutcome) {
		f.Errorf("after the timeout: %v", err)
	}
	waitUntilStates := func(expected string) {
		query := warehouse.Statement{SQL: "SELECT COALESCE(error_code, state) FROM system.runtime.queries WHERE query LIKE 'SELECT sum%" + f.schema.Schema + "%' ORDER BY created"}
		for deadline := time.Now().Add(2 * time.Minute); !strings.HasSuffix(f.queryText(query), expected); time.Sleep(100 * time.Millisecond) {
			if time.Now().After(deadline) {
				f.Fatalf("the queries are %q, expected %q last", f.queryText(query), expected)
			}
		}
	}
	waitUntilStates("EXCEEDED_TIME_LIMIT")
	ctx, cancel := context.WithCancel(f.Context())
	defer cancel()
	result, other := make(chan error, 1), f.openSession(f.server, warehouse.Options{})
	go func() { result <- other.RunStatement(ctx, endless) }()
	waitUntilStates("RUNNING")
	cancel()
	if err := <-result; !errors.Is(err, context.Canceled) || !errors.Is(err, warehouse.ErrUnknownOutcome) {
		f.Errorf("after the cancellation: %v", err)
	}
	waitUntilStates("USER_CANCELED")
}

// Each UPDATE increments the one row, or fails with no effect.
func testCommitConflict(f *driverFixture) {
	f.runSQL("CREATE TABLE @.counter AS SELECT 0 AS n")
	var successCount, conflictCount int
	for round := 0; round < 10 && conflictCount == 0; round++ {
		results := make([]error, 3)
		var group sync.WaitGroup
		for i := range results {
			group.Go(func() {
				results[i] = f.server.RunSQL(f.Context(), "UPDATE "+f.schema.String()+".counter SET n = n + 1")
			})
		}
		group.Wait()
		for _, err := range results {
			if errors.Is(err, warehouse.ErrTransient) {
				conflictCount++
				continue
			}
			f.requireNoError(err)
			successCount++
		}
	}
	if actual := f.queryText(warehouse.Statement{SQL: "SELECT n FROM " + f.schema.String() + ".counter"}); actual != fmt.Sprint(successCount) || conflictCount == 0 {
		f.Errorf("the counter is %q after %d commits and %d conflicts", actual, successCount, conflictCount)
	}
}

// The rows need two statements.
func testLoad(f *driverFixture) {
	f.runSQL(`CREATE TABLE @.loaded (text VARCHAR, total DECIMAL(18,2), items ARRAY(ROW("Big one" BIGINT, "at" TIMESTAMP(6) WITH TIME ZONE, day DATE, flag BOOLEAN)))`)
	expected := engine.Row{
		"text": "'\\\n\u007f😀" + strings.Repeat("x", 300_000), "total": json.Number("1234567890123456.78"),
		"items": []any{nil, map[string]any{"big one": json.Number("9223372036854775807"), "at": "2026-03-01T10:00:00.000001Z", "day": "2026-03-01", "flag": true}},
	}
	f.requireNoError(f.server.Load(f.Context(), f.schema.WithName("loaded"), []engine.Row{expected, expected, expected}))
	actual, err := f.server.ReadRows(f.Context(), f.schema.WithName("loaded"))
	if !reflect.DeepEqual(actual, []engine.Row{expected, expected, expected}) {
		f.Errorf("read %.100v, %v; expected three times %.100v", actual, err, expected)
	}
}

func testAthenaDDL(f *driverFixture) {
	front, err := athena.StartBefore(f.server)
	f.requireNoError(err)
	defer func() { _ = front.StopService() }()
	f.session = f.openSession(front, warehouse.Options{})
	dialect, err := templates.LoadDialect("athena")
	f.requireNoError(err)
	instant := table.Field{Name: "seen`at", Type: table.Type{Kind: table.Timestamp}}
	createTable := func(name string) error {
		sql, err := dialect.Render("create_if_absent", table.Table{Name: f.schema.WithName(name), Columns: []table.Field{{Name: "id", Type: table.Type{Kind: table.String}}}})
		f.requireNoError(err)
		return f.session.RunStatement(f.Context(), warehouse.Statement{SQL: sql})
	}
	assertError := func(err error, expected string) {
		f.Helper()
		if err == nil || !strings.Contains(err.Error(), expected) {
			f.Errorf("%v, expected %s", err, expected)
		}
	}
	assertError(createTable("own"), "?location=s3://")
	f.runSQL("CREATE TABLE @.events (event_fingerprint VARCHAR, load_tstamp TIMESTAMP(6) WITH TIME ZONE)")
	f.requireNoError(createTable("own"))
	patcher := f.session.(warehouse.Patcher)
	f.requireNoError(patcher.PatchSchema(f.Context(), f.schema.WithName("own"), []table.Addition{{Field: instant}}))
	if columns := f.readTable(f.schema.WithName("own")).Columns; !reflect.DeepEqual(columns[1:], []table.Field{instant}) {
		f.Errorf("the columns are %+v, expected %+v last", columns, instant)
	}
	assertError(patcher.PatchSchema(f.Context(), f.schema.WithName("events"), []table.Addition{{Field: instant}}), "timestamp with time zone")
	assertError(patcher.PatchSchema(f.Context(), f.schema.WithName("own"), []table.Addition{{Parents: []table.Field{instant}, Field: instant}}), "nested field")
	f.runSQL("CREATE TABLE @.delta_events (id VARCHAR)")
	assertError(warehouse.CheckWritable(f.readTable(f.schema.WithName("delta_events"))), "not an Iceberg table")
	if actual := strings.Split(f.queryText(warehouse.Statement{SQL: "SELECT n FROM UNNEST(sequence(1, 250)) t (n) ORDER BY n"}), "\n"); len(actual) != 250 || actual[0] != "1" {
		f.Errorf("the result pages have %v, expected 1 to 250", actual)
	}
	front.Address += "?location=s3://other/prefix/"
	f.session = f.openSession(front, warehouse.Options{})
	f.requireNoError(createTable("moved"))
	for name, prefix := range map[string]string{"own": "s3://lake/snowmend/", "moved": "s3://other/prefix/"} {
		if actual := front.Service.GetLocation(f.schema.Schema + "." + name); !strings.HasPrefix(actual, prefix+f.schema.Schema+"/"+name+"-") {
			f.Errorf("%s is at %s, expected under %s", name, actual, prefix)
		}
	}
}
