package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/snowmend/snowmend/internal/simulate"
	"github.com/snowmend/snowmend/internal/testing/engine"
	"github.com/snowmend/snowmend/internal/testing/engine/bigquery"
	"github.com/snowmend/snowmend/schema"
	"github.com/snowmend/snowmend/schema/table"
	"github.com/snowmend/snowmend/warehouse"
)

// TestOnBigQuery runs every command that connects, on tables that require a partition filter.
func TestOnBigQuery(t *testing.T) {
	testEngine, err := bigquery.StartServer(t.Context())
	engine.RequireStarted(t, err)
	t.Cleanup(func() { testEngine.Close() })
	project := &bigQueryProject{t: t, Engine: testEngine}
	testscript.Run(t, testscript.Params{
		Files: []string{"../../testdata/bigquery.txtar"},
		Setup: project.loadFixture,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": assertExitStatus, "users": project.printUsers, "bq-query": project.runPrintedSQL,
			// capture NAME PATTERN sets a variable from the last command's output.
			"capture": func(script *testscript.TestScript, _ bool, args []string) {
				script.Setenv(args[0], regexp.MustCompile(args[1]).FindString(script.ReadFile("stdout")))
			},
		},
	})
}

type bigQueryProject struct {
	engine.Engine
	t       *testing.T
	dataset table.Name
}

// loadFixture loads an event of version 1-0-0, and three of a 1-0-1 that had not been published.
func (p *bigQueryProject) loadFixture(env *testscript.Env) (err error) {
	const user = "iglu:com.acme/user/jsonschema/"
	ctx, at := p.t.Context(), time.Now().Add(-2*time.Hour).Truncate(time.Millisecond)
	if p.dataset, err = p.NewSchema(ctx); err != nil {
		return err
	}
	published, err := simulate.ParseSchema(user+"1-0-0", []byte(`{"type": "object", "properties": {"id": {"type": "integer"}}}`))
	if err != nil {
		return err
	}
	for name, users := range map[string][]simulate.Data{
		"events": {{Schema: user + "1-0-0", Data: map[string]any{"id": json.Number("1")}}},
		"failed": {
			{Schema: user + "1-0-1", Data: map[string]any{"id": "2", "email": "ann@example.com"}},
			{Schema: user + "1-0-1", Data: map[string]any{"id": "3"}},
			{Schema: user + "1-0-1", Data: map[string]any{"id": "four"}},
		},
	} {
		loader := simulate.Loader{Style: simulate.BigQuery, Schemas: schema.NewSet(published)}
		rows := make([]simulate.Row, len(users))
		for i, entity := range users {
			event, err := simulate.Enricher{Schemas: loader.Schemas}.EnrichEvent(simulate.Tracked{Contexts: simulate.WrapEntities(entity), Atomic: simulate.Row{
				"event_id": fmt.Sprint(name, i), "collector_tstamp": simulate.FormatTime(at), "etl_tstamp": simulate.FormatTime(at), "v_collector": "c", "v_etl": "e",
			}})
			if err == nil {
				rows[i], err = loader.BuildRow(event, at)
			}
			if err != nil {
				return err
			}
		}
		table := loader.BuildTable(p.dataset.WithName(name))
		table.Partition.Required = true
		if err := errors.Join(p.CreateTable(ctx, table), p.Load(ctx, table.Name, rows)); err != nil {
			return err
		}
	}
	settings, err := p.ListEnvironment(ctx)
	server := httptest.NewServer(http.HandlerFunc(p.enforceLocationPolicy))
	env.Defer(server.Close)
	env.Vars = append(append(env.Vars, settings...), "SNOWMEND_ENDPOINT="+server.URL,
		"SNOWMEND_GOOD="+p.dataset.Schema+".events", "SNOWMEND_FAILED="+p.dataset.WithName("failed").String())
	return err
}

// enforceLocationPolicy models an organization that forbids the default location, where a job with no location and no dataset runs.
func (p *bigQueryProject) enforceLocationPolicy(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body) // the service rejects a truncated body
	r.Body = io.NopCloser(bytes.NewReader(body))
	if strings.HasSuffix(r.URL.Path, "/jobs") && !bytes.Contains(body, []byte(`"location":`)) && !bytes.Contains(body, []byte(p.dataset.Schema)) {
		http.Error(w, `{"error": {"code": 403, "message": "US violates constraints/gcp.resourceLocations", "errors": [{"reason": "accessDenied"}]}}`, http.StatusForbidden)
		return
	}
	p.Engine.(*bigquery.Engine).Service.ServeHTTP(w, r)
}

// printUsers prints a table's user entities: users TABLE.
func (p *bigQueryProject) printUsers(script *testscript.TestScript, _ bool, args []string) {
	rows, err := p.ReadRows(p.t.Context(), p.dataset.WithName(args[0]))
	script.Check(err)
	var users []string
	for _, row := range rows {
		users = append(users, string(simulate.EncodeJSON(row["contexts_com_acme_user_1"]))+"\n")
	}
	slices.Sort(users)
	fmt.Fprint(script.Stdout(), strings.Join(users, ""))
}

// runPrintedSQL runs the last command's output as the bq tool would: bq-query [PARAMETER VALUE].
func (p *bigQueryProject) runPrintedSQL(script *testscript.TestScript, mustFail bool, args []string) {
	session, err := p.Open(p.t.Context(), warehouse.Options{})
	script.Check(err)
	defer session.Close()
	statement := warehouse.Statement{SQL: script.ReadFile("stdout")}
	if len(args) == 2 {
		statement.Params = map[string]string{args[0]: args[1]}
	}
	if err := session.RunStatement(p.t.Context(), statement); (err != nil) != mustFail {
		script.Fatalf("the printed SQL returned %v", err)
	}
}
