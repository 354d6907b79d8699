package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/snowmend/snowmend/internal/recovery/recoverytest"
	"github.com/snowmend/snowmend/internal/settings"
	"github.com/snowmend/snowmend/internal/simulate"
	engine "github.com/snowmend/snowmend/internal/testing/engine/duckdb"
	"github.com/snowmend/snowmend/schema/table"
	"github.com/snowmend/snowmend/warehouse"
	"github.com/snowmend/snowmend/warehouse/duckdb"
)

const fixtureDatabase = "site.duckdb"

// These commands work on a DuckDB file with two narrow tables, events and failed.
func init() {
	for name, run := range map[string]func(*testscript.TestScript, []string){
		"new-fixture": createFixture, "fixture-load": loadFixtureEvents, "fixture-has": assertFixtureEvents, "fixture-sql": queryFixture, "fixture-lock": lockFixture,
		"remember": captureVariable, "echoing-registry": startEchoingRegistry,
	} {
		scriptCommands[name] = func(script *testscript.TestScript, _ bool, args []string) { run(script, args) }
	}
}

// writeFixtureFiles writes a recipe, fix.yaml, with its schema and settings.
func writeFixtureFiles(directory string) error {
	schemas := filepath.Join(directory, "iglu", "schemas", filepath.FromSlash(strings.TrimPrefix(recoverytest.UserURI, "iglu:")))
	return errors.Join(
		os.MkdirAll(filepath.Dir(schemas), 0o700),
		os.WriteFile(schemas, []byte(recoverytest.UserSchema), 0o600),
		os.WriteFile(filepath.Join(directory, "fix.yaml"), []byte(recoverytest.Recipe), 0o600),
		os.WriteFile(filepath.Join(directory, "snowmend.yaml"), []byte("warehouse: duckdb:"+fixtureDatabase+"\ngood: events\nfailed: failed\niglu: iglu\npii: none\n"), 0o600))
}

func qualifyTableName(name string) table.Name {
	return table.Name{Schema: "main", Name: name}
}

func attachFixture(script *testscript.TestScript) recoverytest.Fixture {
	attached, err := engine.AttachAccount(context.Background(), duckdb.Scheme+script.MkAbs(fixtureDatabase))
	script.Check(err)
	return recoverytest.Fixture{Engine: attached, Style: simulate.Lake, Good: qualifyTableName("events"), Failed: qualifyTableName("failed")}
}

// createFixture makes the file and its settings: new-fixture.
func createFixture(script *testscript.TestScript, _ []string) {
	session, err := duckdb.CreateDatabase(context.Background(), script.MkAbs(fixtureDatabase))
	script.Check(err)
	defer session.Close()
	script.Check(errors.Join(attachFixture(script).CreateBoth(context.Background()), writeFixtureFiles(script.MkAbs("."))))
}

// loadFixtureEvents loads events of an age: fixture-load 2h valid:a broken:b unrepairable:c.
func loadFixtureEvents(script *testscript.TestScript, args []string) {
	age, err := settings.ParseAge(args[0])
	script.Check(err)
	kinds := map[string]func(string, time.Time) recoverytest.Event{"valid": recoverytest.NewValidEvent, "broken": recoverytest.NewRepairableEvent, "unrepairable": recoverytest.NewUnrepairableEvent}
	var events []recoverytest.Event
	for _, arg := range args[1:] {
		kind, name, _ := strings.Cut(arg, ":")
		events = append(events, kinds[kind](name, time.Now().Add(-age).Truncate(time.Millisecond)))
	}
	script.Check(attachFixture(script).Load(context.Background(), events...))
}

// assertFixtureEvents asserts the table's event names, in sorted order: fixture-has TABLE [NAME...].
func assertFixtureEvents(script *testscript.TestScript, args []string) {
	actual, err := attachFixture(script).ListEventIDs(context.Background(), qualifyTableName(args[0]))
	script.Check(err)
	if expected := strings.Join(args[1:], " "); actual != expected {
		script.Fatalf("%s has %q, expected %q", args[0], actual, expected)
	}
}

// queryFixture runs SQL and prints its rows. Each %s is a file's text, less its last semicolon: fixture-sql SQL [FILE...].
func queryFixture(script *testscript.TestScript, args []string) {
	sql := args[0]
	for _, file := range args[1:] {
		sql = strings.Replace(sql, "%s", strings.TrimSuffix(strings.TrimSpace(script.ReadFile(file)), ";")+"\n", 1)
	}
	session, err := attachFixture(script).Engine.Open(context.Background(), warehouse.Options{})
	script.Check(err)
	defer session.Close()
	out := script.Stdout()
	script.Check(session.RunQuery(context.Background(), warehouse.Statement{SQL: sql}, func(row warehouse.Row) error {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = cell.String
		}
		_, err := fmt.Fprintln(out, strings.Join(cells, " "))
		return err
	}))
}

// lockFixture keeps the file open, as another program would, for so long or to the script's end: fixture-lock AGE.
func lockFixture(script *testscript.TestScript, args []string) {
	age, err := settings.ParseAge(args[0])
	script.Check(err)
	session, err := attachFixture(script).Engine.Open(context.Background(), warehouse.Options{})
	script.Check(err)
	timer := time.AfterFunc(age, func() { session.Close() })
	script.Defer(func() {
		if timer.Stop() {
			session.Close()
		}
	})
}

// captureVariable sets NAME to the match of PATTERN in the last command's stdout: remember NAME PATTERN.
func captureVariable(script *testscript.TestScript, args []string) {
	found := regexp.MustCompile(args[1]).FindString(script.ReadFile("stdout"))
	if found == "" {
		script.Fatalf("stdout has no %s", args[1])
	}
	script.Setenv(args[0], found)
}

// startEchoingRegistry sets $REGISTRY to a server that rejects every request and echoes its credentials.
func startEchoingRegistry(script *testscript.TestScript, _ []string) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		_, password, _ := request.BasicAuth()
		http.Error(w, password+request.Header.Get("apikey"), http.StatusForbidden)
	}))
	script.Defer(server.Close)
	script.Setenv("REGISTRY", server.Listener.Addr().String())
}
