package databricks

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/snowmend/snowmend/internal/testing/engine"
	"github.com/snowmend/snowmend/schema/table"
	"github.com/snowmend/snowmend/warehouse"
)

var local *testEngine

func TestMain(m *testing.M) {
	m.Run()
	if local != nil {
		local.Close()
	}
}

// startLocal starts the engine for the first test or benchmark that asks, with that one's Java options.
func startLocal(tb testing.TB, javaOptions ...string) {
	if local != nil {
		return
	}
	started, err := startEngine(context.Background(), javaOptions...)
	engine.RequireStarted(tb, err)
	local = started.(*testEngine)
}

// fixture is a session with a schema of its own. Its SQL calls the table $t.
type fixture struct {
	testing.TB
	session warehouse.Warehouse
	table   table.Name
}

func newFixture(t testing.TB) fixture {
	startLocal(t)
	name, schemaErr := local.NewSchema(t.Context())
	session, err := local.Open(t.Context(), warehouse.Options{})
	f := fixture{t, session, name.WithName("t`${x}'")}
	f.requireNoError(errors.Join(schemaErr, err))
	t.Cleanup(func() { session.Close() })
	return f
}

func (f fixture) requireNoError(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

// queryFirstColumn returns the first column of the result, sorted.
func (f fixture) queryFirstColumn(sql string) (string, error) {
	var values []string
	statement := warehouse.Statement{SQL: strings.ReplaceAll(sql, "$t", local.dialect.QuoteTable(f.table))}
	err := f.session.RunQuery(f.Context(), statement, func(row warehouse.Row) error {
		values = append(values, row[0].String)
		return nil
	})
	slices.Sort(values)
	return strings.Join(values, " "), err
}

func (f fixture) assertQueryResult(sql, expected string) {
	f.Helper()
	if actual, err := f.queryFirstColumn(sql); err != nil || actual != expected {
		f.Fatalf("%s returned %q, %v; expected %q", sql, actual, err, expected)
	}
}

func newField(name string, kind table.Kind) table.Field {
	return table.Field{Name: name, Type: table.Type{Kind: kind}}
}

func TestTablesAndRowsRoundTrip(t *testing.T) {
	f := newFixture(t)
	wide := table.Type{Kind: table.Struct}
	for i := range 40 {
		wide.Fields = append(wide.Fields, newField(fmt.Sprint("f", i), table.String))
	}
	table := &table.Table{
		Name: f.table, Comment: "it's ours", PipelineOwned: true, Partition: table.Partition{Column: "load_tstamp_date", Span: 24 * time.Hour},
		Columns: []table.Field{
			newField("load_tstamp", table.Timestamp), newField("flag", table.Bool), newField("big", table.Int64),
			{Name: "short", Type: table.Type{Kind: table.String, Length: 30}},
			{Name: "money", Type: table.Type{Kind: table.Decimal, Precision: 18, Scale: 2}},
			{Name: "entities", Type: table.Type{Kind: table.Array, Element: &wide}},
			{Name: "load_tstamp_date", Type: table.Type{Kind: table.Date}, NotNull: true, Generated: true},
		},
	}
	f.requireNoError(local.CreateTable(t.Context(), table))
	described, err := f.session.ReadTable(t.Context(), f.table)
	if diff := cmp.Diff(table, described); diff != "" {
		t.Fatal(err, diff)
	}
	if names, err := f.session.FindTablesWithColumn(t.Context(), "Entities"); !slices.Contains(names, f.table) {
		t.Errorf("TablesWith returned %v, %v", names, err)
	}

	row := engine.Row{
		"load_tstamp": "2026-03-01T01:02:03.000456Z", "flag": true, "big": json.Number("9223372036854775807"), "money": json.Number("1.25"),
		"short": "a''b\\n ${x} */\n\x00😀", "entities": []any{map[string]any{"f39": "last"}, nil},
	}
	f.requireNoError(local.Load(t.Context(), f.table, []engine.Row{row}))
	rows, err := local.ReadRows(t.Context(), f.table)
	row["load_tstamp_date"] = "2026-03-01"
	if diff := cmp.Diff([]engine.Row{row}, rows); diff != "" {
		t.Error(err, diff)
	}
}

func TestChangesTablesAsDeltaDoes(t *testing.T) {
	f := newFixture(t)
	if _, err := f.session.ReadTable(t.Context(), f.table); !errors.Is(err, warehouse.ErrNoTable) {
		t.Errorf("a missing table returned %v", err)
	}
	f.assertQueryResult("CREATE TABLE IF NOT EXISTS $t AS SELECT 1 AS n, array(named_struct('a', 1)) AS items", "")
	f.assertQueryResult("CREATE TABLE IF NOT EXISTS $t AS SELECT 9 AS n", "")
	f.assertQueryResult("INSERT INTO $t (n) SELECT n + 1 FROM $t", "")
	f.assertQueryResult("ALTER TABLE $t ADD COLUMNS (items.element.b STRING, note STRING)", "")
	f.assertQueryResult("UPDATE $t SET note = 'x' WHERE n = 1", "")
	f.assertQueryResult("MERGE INTO $t t USING (SELECT 2 AS n UNION ALL SELECT 3) s ON t.n = s.n WHEN NOT MATCHED THEN INSERT (n) VALUES (s.n)", "")
	f.assertQueryResult("DELETE FROM $t t WHERE EXISTS (SELECT 1 FROM $t u WHERE u.n = t.n - 1 AND u.note = 'x')", "")
	f.assertQueryResult("SELECT to_json(struct(*)) FROM $t", `{"n":1,"items":[{"a":1}],"note":"x"} {"n":3}`)
}

func TestOneConcurrentUpdateCommits(t *testing.T) {
	f := newFixture(t)
	f.assertQueryResult("CREATE TABLE $t AS SELECT 0 AS n", "")
	const writerCount = 6
	outcomes := make(chan error)
	for range writerCount {
		go func() {
			outcomes <- local.inSession(t.Context(), func(session warehouse.Warehouse) error {
				return session.RunStatement(t.Context(), warehouse.Statement{SQL: "UPDATE " + local.dialect.QuoteTable(f.table) + " SET n = n + 1"})
			})
		}()
	}
	commitCount := 0
	for range writerCount {
		if err := <-outcomes; err == nil {
			commitCount++
		} else if !errors.Is(err, warehouse.ErrTransient) {
			t.Error(err)
		}
	}
	f.assertQueryResult("SELECT n FROM $t", fmt.Sprint(max(commitCount, 1)))
}

func TestRejectsUnsupportedSQL(t *testing.T) {
	f := newFixture(t)
	f.assertQueryResult("CREATE TABLE $t (at TIMESTAMP NOT NULL, day DATE GENERATED ALWAYS AS (CAST(at AS DATE))) TBLPROPERTIES ('pipelines.pipelineId' = 'p')", "")
	f.assertQueryResult("SELECT 'a''b'", "ab")
	for sql, condition := range map[string]string{
		"WITH a AS (SELECT transform(array('a'), s -> reverse(s))) SELECT * FROM a":            "UNRESOLVED_ROUTINE",
		"SELECT transform(array(1), n -> (SELECT 1))":                                          "HIGHER_ORDER_FUNCTION",
		"DELETE FROM $t WHERE (at, day) IN (SELECT at, day FROM $t)":                           "MULTI_COL_IN_PREDICATE",
		"DELETE FROM $t WHERE at IN (SELECT at FROM $t WHERE day = (SELECT max(day) FROM $t))": "NESTED_SUBQUERY",
		"INSERT INTO $t VALUES (NULL, NULL)":                                                   "NOT_NULL",
		"INSERT INTO $t VALUES (current_timestamp(), DATE '2000-01-01')":                       "VIOLATE_CONSTRAINT",
		"ALTER TABLE $t ADD COLUMNS (more INT)":                                                "STREAMING_TABLE",
	} {
		if _, err := f.queryFirstColumn(sql); err == nil || !strings.Contains(err.Error(), condition) {
			t.Errorf("%s returned %v, expected %s", sql, err, condition)
		}
	}
	f.assertQueryResult("SELECT count(*) FROM $t", "0")
}

func TestBindsSecretsAndHidesValues(t *testing.T) {
	f := newFixture(t)
	params := map[string]string{"salt": `pep'\per`}
	f.requireNoError(f.session.RunStatement(t.Context(), warehouse.Statement{SQL: "CREATE TABLE " + local.dialect.QuoteTable(f.table) + " AS SELECT :salt AS s", Params: params}))
	f.assertQueryResult("SELECT s FROM $t", params["salt"])
	if _, err := f.queryFirstColumn("SELECT CAST(s AS INT) FROM $t"); err == nil || strings.Contains(err.Error(), "pep") {
		t.Errorf("a bad cast returned %v", err)
	}
}
