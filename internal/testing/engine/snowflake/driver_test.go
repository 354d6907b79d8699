package snowflake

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

func newSchema(t *testing.T) table.Name {
	t.Helper()
	schemaName, err := requireEngine(t).NewSchema(t.Context())
	requireNoError(t, err)
	return schemaName
}

func TestEveryKindRoundTrips(t *testing.T) {
	definition := &table.Table{Name: newSchema(t).WithName(`ODD "NAME'\`), Comment: `it's \ ours`}
	row := engine.Row{}
	for _, column := range []struct {
		name  string
		t     table.Type
		value any
	}{
		{"TEXT", table.Type{Kind: table.String}, "a'\\\x00\né😀"},
		{"SHORT", table.Type{Kind: table.String, Length: 3}, ""},
		{"FLAG", table.Type{Kind: table.Bool}, false},
		{"WHOLE", table.Type{Kind: table.Int64}, json.Number("-9223372036854775808")},
		{"REAL", table.Type{Kind: table.Double}, json.Number("0.30000000000000004")},
		{"MONEY", table.Type{Kind: table.Decimal, Precision: 18, Scale: 2}, json.Number("12.35")},
		{"DAY", table.Type{Kind: table.Date}, "2024-02-29"},
		{"AT", table.Type{Kind: table.Timestamp}, "2024-02-29T01:02:03.000456Z"},
		{"ZONED", table.Type{Kind: table.ZonedTimestamp}, "2024-02-29T01:02:03Z"},
		{"ANYTHING", table.Type{Kind: table.JSON}, json.RawMessage(`"text"`)},
		{"EVENT", table.Type{Kind: table.JSONObject}, json.RawMessage(`{"":1,"camelCase":[null,1.5]}`)},
		{"ENTITIES", table.Type{Kind: table.JSONArray}, json.RawMessage(`[]`)},
	} {
		definition.Columns = append(definition.Columns, table.Field{Name: column.name, Type: column.t, NotNull: column.name == "TEXT"})
		row[strings.ToLower(column.name)] = column.value
	}
	requireNoError(t, shared.CreateTable(t.Context(), definition))
	rows := []engine.Row{row, {"text": "only"}}
	requireNoError(t, shared.Load(t.Context(), definition.Name, rows))

	read, err := openSession(t).ReadTable(t.Context(), definition.Name)
	requireNoError(t, err)
	stored, err := shared.ReadRows(t.Context(), definition.Name)
	requireNoError(t, err)
	if diff := cmp.Diff(definition, read) + cmp.Diff(rows, stored); diff != "" {
		t.Error(diff)
	}
}

func TestCatalog(t *testing.T) {
	schemaName, session := newSchema(t), openSession(t)
	name, err := session.ResolveName(strings.ToLower(schemaName.Schema) + ".events")
	requireNoError(t, err)
	if _, err := session.ReadTable(t.Context(), name); name != schemaName.WithName("EVENTS") || !errors.Is(err, warehouse.ErrNoTable) {
		t.Fatalf("resolved %v, with %v", name, err)
	}
	execStatements(t, session,
		fmt.Sprintf("CREATE TABLE %s (n INTEGER, twice INTEGER AS (n * 2))", name),
		fmt.Sprintf("ALTER TABLE %s ADD COLUMN IF NOT EXISTS rare_column OBJECT", name),
		fmt.Sprintf("INSERT INTO %s (n) VALUES (4)", name))
	assertQueryResult(t, session, "SELECT * FROM "+name.String(), "4|8|NULL")
	table, err := session.ReadTable(t.Context(), name)
	requireNoError(t, err)
	if table.FindColumn("n").Generated || !table.FindColumn("twice").Generated {
		t.Errorf("columns = %+v", table.Columns)
	}
	if names, err := session.FindTablesWithColumn(t.Context(), "rare_column"); !slices.Contains(names, name) {
		t.Errorf("TablesWith = %v, %v", names, err)
	}
	if _, err := queryText(t.Context(), session, "SELECT * FROM absent"); !errors.Is(err, warehouse.ErrNoTable) {
		t.Errorf("a missing table returned %v", err)
	}
}

func TestResultsArePagedAndParametersBound(t *testing.T) {
	next := 0
	requireNoError(t, openSession(t).RunQuery(t.Context(), warehouse.Statement{
		SQL:    "SELECT index, :salt FROM TABLE(FLATTEN(INPUT => PARSE_JSON(:zeros))) ORDER BY 1",
		Params: map[string]string{"salt": `'\$1`, "zeros": "[0" + strings.Repeat(",0", 3499) + "]"},
	}, func(row warehouse.Row) error {
		if row[0].String != fmt.Sprint(next) || row[1].String != `'\$1` {
			return fmt.Errorf("row %d is %v", next, row)
		}
		next++
		return nil
	}))
	if next != 3500 {
		t.Errorf("read %d rows", next)
	}
}

func createCounterTable(t *testing.T) string {
	t.Helper()
	name := newSchema(t).WithName("COUNTER").String()
	execStatements(t, openSession(t), "CREATE TABLE IF NOT EXISTS "+name+" AS SELECT 0 AS n")
	return name
}

func TestTransactCommitsAllOrNothing(t *testing.T) {
	name, session := createCounterTable(t), openSession(t)
	transact := func(last warehouse.Statement) error {
		return session.(warehouse.Transactor).RunTransaction(t.Context(), []warehouse.Statement{
			{SQL: "INSERT INTO " + name + " VALUES (7), (8)", ExpectedRowCount: new(int64(2))}, last,
		})
	}
	if err := transact(warehouse.Statement{SQL: "DELETE FROM " + name + " WHERE n > 0", ExpectedRowCount: new(int64(1))}); !errors.Is(err, warehouse.ErrRowCount) {
		t.Errorf("a wrong count returned %v", err)
	}
	if err := transact(warehouse.Statement{SQL: "UPDATE " + name + " SET n = 1 / n"}); err == nil {
		t.Error("a division by zero was committed")
	}
	execStatements(t, session, "CREATE TEMPORARY TABLE commits_whatever_is_open (n INTEGER)")
	assertQueryResult(t, openSession(t), "SELECT n FROM "+name, "0")
	requireNoError(t, transact(warehouse.Statement{SQL: "DELETE FROM " + name + " WHERE n = 7", ExpectedRowCount: new(int64(1))}))
	assertQueryResult(t, openSession(t), "SELECT n FROM "+name+" ORDER BY n", "0;8")
}

func TestOneConcurrentTransactionCommits(t *testing.T) {
	name, outcomes := createCounterTable(t), make(chan error)
	for range 8 {
		session := openSession(t).(warehouse.Transactor)
		go func() {
			outcomes <- session.RunTransaction(t.Context(), []warehouse.Statement{
				{SQL: "UPDATE " + name + " SET n = 1 WHERE n = 0", ExpectedRowCount: new(int64(1))},
				{SQL: "INSERT INTO " + name + " VALUES (2)"},
			})
		}()
	}
	for range 8 {
		if err := <-outcomes; err != nil && !errors.Is(err, warehouse.ErrRowCount) {
			t.Error(err)
		}
	}
	assertQueryResult(t, openSession(t), "SELECT n FROM "+name+" ORDER BY n", "1;2")
}

func TestCancellingStopsAStatementThatIsWaiting(t *testing.T) {
	name, holder, waiter := createCounterTable(t), openSession(t), openSession(t)
	execStatements(t, holder, "BEGIN", "UPDATE "+name+" SET n = 1")
	ctx, cancel := context.WithTimeout(t.Context(), 300*time.Millisecond)
	defer cancel()
	err := waiter.RunStatement(ctx, warehouse.Statement{SQL: "UPDATE " + name + " SET n = 2"})
	if !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("actual %v", err)
	}
	execStatements(t, holder, "COMMIT")
	assertQueryResult(t, waiter, "SELECT n FROM "+name, "1")
}

func TestDDLCommitsAndTemporaryTablesArePrivate(t *testing.T) {
	name, session, other := createCounterTable(t), openSession(t), openSession(t)
	execStatements(t, session, "BEGIN", "UPDATE "+name+" SET n = 1")
	assertQueryResult(t, other, "SELECT n FROM "+name, "0")
	execStatements(t, session, "CREATE TEMPORARY TABLE "+name+" LIKE "+name, "ROLLBACK")
	assertQueryResult(t, other, "SELECT n FROM "+name, "1")
	assertQueryResult(t, session, "SELECT COUNT(*) FROM "+name, "0")
}
