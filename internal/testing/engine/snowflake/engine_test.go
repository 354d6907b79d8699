package snowflake

import (
	"context"
	"log"
	"strings"
	"testing"

	"github.com/snowmend/snowmend/internal/testing/engine"
	"github.com/snowmend/snowmend/warehouse"
)

var (
	shared     engine.Engine
	notStarted error
)

func TestMain(m *testing.M) {
	shared, notStarted = StartServer(context.Background())
	m.Run()
	if shared != nil {
		if err := shared.Close(); err != nil {
			log.Fatal(err)
		}
	}
}

func requireEngine(t *testing.T) engine.Engine {
	t.Helper()
	engine.RequireStarted(t, notStarted)
	return shared
}

func requireNoError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func openSession(t *testing.T) warehouse.Warehouse {
	t.Helper()
	session, err := requireEngine(t).Open(t.Context(), warehouse.Options{})
	requireNoError(t, err)
	t.Cleanup(func() { requireNoError(t, session.Close()) })
	return session
}

func execStatements(t *testing.T, session warehouse.Warehouse, statements ...string) {
	t.Helper()
	for _, sql := range statements {
		requireNoError(t, session.RunStatement(t.Context(), warehouse.Statement{SQL: sql}))
	}
}

// queryText returns a result as text, with "|" between values and ";" between rows.
func queryText(ctx context.Context, session warehouse.Warehouse, sql string) (string, error) {
	var rows []string
	err := session.RunQuery(ctx, warehouse.Statement{SQL: sql}, func(row warehouse.Row) error {
		values := make([]string, len(row))
		for i, value := range row {
			if values[i] = value.String; !value.Valid {
				values[i] = "NULL"
			}
		}
		rows = append(rows, strings.Join(values, "|"))
		return nil
	})
	return strings.Join(rows, ";"), err
}

func assertQueryResult(t *testing.T, session warehouse.Warehouse, sql, expected string) {
	t.Helper()
	if actual, err := queryText(t.Context(), session, sql); err != nil || actual != expected {
		t.Errorf("%s\n actual %s, %v\nwant %s", sql, actual, err, expected)
	}
}
