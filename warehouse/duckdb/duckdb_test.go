//go:build cgo

package duckdb_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/snowmend/snowmend/schema/table"
	"github.com/snowmend/snowmend/warehouse"
	"github.com/snowmend/snowmend/warehouse/duckdb"
)

// TestMain doubles as the other process that holds a file.
func TestMain(m *testing.M) {
	address := os.Getenv("HOLD_DATABASE")
	if address == "" {
		os.Exit(m.Run())
	}
	_, err := duckdb.Open(context.Background(), address, warehouse.Options{})
	fmt.Println(err)
	_, _ = io.Copy(io.Discard, os.Stdin)
}

func newFile(t *testing.T, setup string) (address string) {
	t.Helper()
	file := filepath.Join(t.TempDir(), "shop's data.duckdb")
	session, err := duckdb.CreateDatabase(t.Context(), file)
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	runSQL(t, session, setup)
	return duckdb.Scheme + file
}

func openSession(t *testing.T, address string, options warehouse.Options) warehouse.Warehouse {
	t.Helper()
	session, err := duckdb.Open(t.Context(), address, options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { session.Close() })
	return session
}

func runSQL(t *testing.T, session warehouse.Warehouse, sql string) {
	t.Helper()
	if err := session.RunStatement(t.Context(), warehouse.Statement{SQL: sql}); err != nil {
		t.Fatal(err)
	}
}

func assertCell(t *testing.T, session warehouse.Warehouse, query warehouse.Statement, expected string) {
	t.Helper()
	var actual string
	err := session.RunQuery(t.Context(), query, func(row warehouse.Row) error { actual = row[0].String; return nil })
	if err != nil || actual != expected {
		t.Errorf("%s = %q, %v; expected %q", query.SQL, actual, err, expected)
	}
}

func TestInvalidAddressesCreateNoFile(t *testing.T) {
	directory := t.TempDir()
	for address, expected := range map[string]string{
		"duckdb:":                           "duckdb:FILE",
		"duckdb:" + directory:               "is a directory",
		"duckdb:" + directory + "/a.duckdb": "does not exist",
	} {
		if _, err := duckdb.Open(t.Context(), address, warehouse.Options{}); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("Open(%q) = %v, expected %q", address, err, expected)
		}
	}
	if _, err := duckdb.CreateDatabase(t.Context(), directory+"/what?.duckdb"); err == nil {
		t.Error("a path with a ? was accepted")
	}
	if entries, _ := os.ReadDir(directory); len(entries) > 0 {
		t.Errorf("made %v", entries)
	}
}

func TestLockedFileNamesItsHolder(t *testing.T) {
	address := newFile(t, "CREATE TABLE t (n INT)")
	holder := exec.Command(os.Args[0])
	holder.Env = append(os.Environ(), "HOLD_DATABASE="+address)
	release, _ := holder.StdinPipe()
	ready, _ := holder.StdoutPipe()
	if err := holder.Start(); err != nil {
		t.Fatal(err)
	}
	defer func() { release.Close(); _ = holder.Wait() }()
	if line, _ := bufio.NewReader(ready).ReadString('\n'); line != "<nil>\n" {
		t.Fatalf("the holder said %q", line)
	}
	_, err := duckdb.Open(t.Context(), address, warehouse.Options{})
	if !errors.Is(err, warehouse.ErrLocked) || !strings.Contains(err.Error(), fmt.Sprintf("PID %d", holder.Process.Pid)) {
		t.Errorf("actual %v", err)
	}
}

func TestReadOnly(t *testing.T) {
	address := newFile(t, "CREATE TABLE t (n INT)")
	reader := openSession(t, address, warehouse.Options{ReadOnly: true})
	if err := reader.RunStatement(t.Context(), warehouse.Statement{SQL: "INSERT INTO t VALUES (1)"}); err == nil || !strings.Contains(err.Error(), "read-only") {
		t.Errorf("actual %v", err)
	}
	reader.Close()
	runSQL(t, openSession(t, address, warehouse.Options{}), "INSERT INTO t VALUES (1)")
	assertCell(t, openSession(t, address, warehouse.Options{ReadOnly: true}), warehouse.Statement{SQL: "SELECT count(*) FROM t"}, "1")
}

func TestCatalog(t *testing.T) {
	session := openSession(t, newFile(t, `CREATE SCHEMA atomic;
		CREATE TABLE atomic.Events (id VARCHAR NOT NULL, items STRUCT("order" DECIMAL(9,2))[], twice VARCHAR AS (id || id));
		COMMENT ON TABLE atomic.events IS 'good'; CREATE VIEW latest AS SELECT id FROM atomic.events`), warehouse.Options{})
	name, err := session.ResolveName("ATOMIC.events")
	if err != nil {
		t.Fatal(err)
	}
	actual, err := session.ReadTable(t.Context(), name)
	if err != nil {
		t.Fatal(err)
	}
	item := table.Type{Kind: table.Struct, Fields: []table.Field{{Name: "order", Type: table.Type{Kind: table.Decimal, Precision: 9, Scale: 2}}}}
	expected := &table.Table{Name: table.Name{Catalog: "shop's data", Schema: "atomic", Name: "Events"}, Comment: "good", Columns: []table.Field{
		{Name: "id", Type: table.Type{Kind: table.String}, NotNull: true},
		{Name: "items", Type: table.Type{Kind: table.Array, Element: &item}},
		{Name: "twice", Type: table.Type{Kind: table.String}, Generated: true},
	}}
	if diff := cmp.Diff(expected, actual); diff != "" {
		t.Error(diff)
	}
	if view, err := session.ReadTable(t.Context(), table.Name{Name: "latest"}); err != nil || !view.View {
		t.Errorf("view: %v, %v", view, err)
	}
	if with, err := session.FindTablesWithColumn(t.Context(), "ITEMS"); err != nil || !cmp.Equal(with, []table.Name{expected.Name}) {
		t.Errorf("TablesWith: %v, %v", with, err)
	}
	_, err = session.ReadTable(t.Context(), expected.Name.WithName("Evnts"))
	if !errors.Is(err, warehouse.ErrNoTable) || !strings.Contains(err.Error(), `did you mean "atomic.Events"`) {
		t.Errorf("actual %v", err)
	}
}

func TestParametersLastOneStatement(t *testing.T) {
	session := openSession(t, duckdb.Memory, warehouse.Options{})
	read := "SELECT coalesce(getvariable('salt'), 'unset')"
	assertCell(t, session, warehouse.Statement{SQL: read, Params: map[string]string{"salt": `it's \ ?`}}, `it's \ ?`)
	assertCell(t, session, warehouse.Statement{SQL: read}, "unset")
}

func TestErrorsQuoteNoData(t *testing.T) {
	session := openSession(t, duckdb.Memory, warehouse.Options{})
	runSQL(t, session, "CREATE TABLE t (v VARCHAR PRIMARY KEY); INSERT INTO t VALUES ('private')")
	for sql, expected := range map[string]string{
		"SELECT v::INT FROM t":                   "Conversion Error",
		"SELECT v::JSON FROM t":                  "Conversion Error",
		"INSERT INTO t FROM t":                   "Constraint Error",
		"SELECT nothing, 'private' FROM t":       "nothing",
		"SELECT 'private' FROM gone":             "no such table",
		"FROM query_table(getvariable('salt'))":  "***",
		"SELECT error('snowmend: set the salt')": "set the salt",
	} {
		err := session.RunStatement(t.Context(), warehouse.Statement{SQL: sql, Params: map[string]string{"salt": "private"}})
		if err == nil || strings.Contains(err.Error(), "private") || !strings.Contains(err.Error(), expected) {
			t.Errorf("%s: actual %v, expected %q", sql, err, expected)
		}
	}
}

func TestTransactionIsAtomic(t *testing.T) {
	session := openSession(t, duckdb.Memory, warehouse.Options{Timeout: time.Second})
	runSQL(t, session, "CREATE TABLE t (n BIGINT)")
	insert := warehouse.Statement{SQL: "INSERT INTO t VALUES (1)", ExpectedRowCount: new(int64(1))}
	for _, test := range []struct {
		last     warehouse.Statement
		expected error
	}{
		{warehouse.Statement{SQL: "DELETE FROM t WHERE n = 2", ExpectedRowCount: new(int64(1))}, warehouse.ErrRowCount},
		{warehouse.Statement{SQL: "INSERT INTO gone VALUES (1)", Params: map[string]string{"salt": "pepper"}}, warehouse.ErrNoTable},
		{warehouse.Statement{SQL: "INSERT INTO t SELECT max(hash(range) // 4) FROM range(1e15::BIGINT)"}, context.DeadlineExceeded},
		{insert, nil},
	} {
		if err := session.(warehouse.Transactor).RunTransaction(t.Context(), []warehouse.Statement{insert, test.last}); !errors.Is(err, test.expected) {
			t.Errorf("%s: actual %v, expected %v", test.last.SQL, err, test.expected)
		}
	}
	assertCell(t, session, warehouse.Statement{SQL: "SELECT count(*) FROM t"}, "2")
}

// Such a transaction commits by a checkpoint, which another session's open transaction may keep from happening.
func TestALargeTransactionIsOnDiskOnceCommitted(t *testing.T) {
	for _, meanwhile := range []string{"SELECT 1", "BEGIN; SELECT count(*) FROM t"} {
		address := newFile(t, "CREATE TABLE t (n BIGINT); CREATE TABLE runs AS SELECT 0 AS n")
		session := openSession(t, address, warehouse.Options{})
		runSQL(t, openSession(t, address, warehouse.Options{}), meanwhile)
		err := session.(warehouse.Transactor).RunTransaction(t.Context(), []warehouse.Statement{
			{SQL: "INSERT INTO t FROM range(200000)"}, {SQL: "UPDATE runs SET n = 1"},
		})
		if err != nil {
			t.Fatal(err)
		}
		assertCell(t, session, warehouse.Statement{SQL: "SELECT current_setting('checkpoint_threshold')"}, "16.0 MiB")

		// A copy of the open files is what a crash would leave.
		file, crashed := strings.TrimPrefix(address, duckdb.Scheme), t.TempDir()
		if err := os.CopyFS(crashed, os.DirFS(filepath.Dir(file))); err != nil {
			t.Fatal(err)
		}
		after := openSession(t, duckdb.Scheme+filepath.Join(crashed, filepath.Base(file)), warehouse.Options{})
		assertCell(t, after, warehouse.Statement{SQL: "SELECT count(*) || ' ' || (FROM runs) FROM t"}, "200000 1")
	}
}

func TestAFileOpensWhileItsLastSessionCloses(t *testing.T) {
	address := newFile(t, "CREATE TABLE t (n BIGINT)")
	var users sync.WaitGroup
	for range 2 {
		users.Go(func() {
			for range 40 {
				session, err := duckdb.Open(t.Context(), address, warehouse.Options{})
				if err == nil {
					err = errors.Join(session.RunStatement(t.Context(), warehouse.Statement{SQL: "INSERT INTO t VALUES (1)"}), session.Close())
				}
				if err != nil {
					t.Error(err)
				}
			}
		})
	}
	users.Wait()
	assertCell(t, openSession(t, address, warehouse.Options{}), warehouse.Statement{SQL: "SELECT count(*) FROM t"}, "80")
}

func TestSessionsShareAFile(t *testing.T) {
	address := newFile(t, "CREATE TABLE t AS SELECT 1 AS n")
	first, second := openSession(t, address, warehouse.Options{}), openSession(t, address, warehouse.Options{})

	runSQL(t, first, "BEGIN; UPDATE t SET n = 2")
	if err := second.RunStatement(t.Context(), warehouse.Statement{SQL: "UPDATE t SET n = 3"}); !errors.Is(err, warehouse.ErrTransient) {
		t.Errorf("conflict: %v", err)
	}
	runSQL(t, first, "COMMIT")
	assertCell(t, second, warehouse.Statement{SQL: "FROM t"}, "2")

	runSQL(t, first, "BEGIN; INSERT INTO t VALUES (4)")
	runSQL(t, second, "ALTER TABLE t ADD COLUMN m INT")
	if err := first.RunStatement(t.Context(), warehouse.Statement{SQL: "COMMIT"}); !errors.Is(err, warehouse.ErrTableChanged) {
		t.Errorf("altered: %v", err)
	}
}
