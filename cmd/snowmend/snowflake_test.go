package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/snowmend/snowmend/internal/simulate"
	"github.com/snowmend/snowmend/internal/testing/engine"
	"github.com/snowmend/snowmend/internal/testing/engine/snowflake"
	"github.com/snowmend/snowmend/schema"
	"github.com/snowmend/snowmend/schema/table"
)

// TestOnSnowflake runs a complete recovery on the emulator.
func TestOnSnowflake(t *testing.T) {
	testEngine, err := snowflake.StartServer(t.Context())
	engine.RequireStarted(t, err)
	t.Cleanup(func() { testEngine.Close() })
	namespace, err := testEngine.NewSchema(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Files:         []string{"../../testdata/snowflake.txtar"},
		UpdateScripts: *update,
		Setup: func(env *testscript.Env) error {
			settings, err := testEngine.ListEnvironment(t.Context())
			env.Vars = append(append(env.Vars, settings...), "SNOWMEND_GOOD="+namespace.Schema+".events", "SNOWMEND_FAILED="+namespace.Schema+".failed")
			return errors.Join(err, loadSnowflake(t, testEngine, namespace))
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits":                 assertExitStatus,
			"inject-internal-error": injectInternalError,
			// stored TABLE prints what is in the table's user column.
			"stored": func(script *testscript.TestScript, _ bool, args []string) {
				rows, err := testEngine.ReadRows(t.Context(), namespace.WithName(args[0]))
				script.Check(err)
				var lines []string
				for _, row := range rows {
					lines = append(lines, fmt.Sprintf("%s %s\n", row["event_id"], simulate.EncodeJSON(row["contexts_com_acme_user_1"])))
				}
				fmt.Fprint(script.Stdout(), strings.Join(slices.Sorted(slices.Values(lines)), ""))
			},
			// keep-run puts the id of the run that was just reported in $RUN.
			"keep-run": func(script *testscript.TestScript, _ bool, _ []string) {
				var report struct{ Run string }
				script.Check(json.Unmarshal([]byte(script.ReadFile("stdout")), &report))
				script.Setenv("RUN", report.Run)
			},
		},
	})
}

// injectInternalError is the script command inject-internal-error PATTERN. It starts a proxy to the emulator, at $PROXY,
// that answers each statement matching PATTERN with error 000603 and a query id that counts them: injected-1, injected-2.
func injectInternalError(script *testscript.TestScript, _ bool, args []string) {
	target, err := url.Parse(script.Getenv("SNOWMEND_ENDPOINT"))
	script.Check(err)
	pattern, proxy := regexp.MustCompile(args[0]), httputil.NewSingleHostReverseProxy(target)
	var errorCount atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var statement struct{ SQLText string }
		if body, err := io.ReadAll(r.Body); err != nil || json.Unmarshal(body, &statement) != nil || !pattern.MatchString(statement.SQLText) {
			r.Body = io.NopCloser(bytes.NewReader(body))
			proxy.ServeHTTP(w, r)
			return
		}
		fmt.Fprintf(w, `{"success": false, "code": "000603", "message": "SQL execution internal error", "data": {"queryId": "injected-%d"}}`, errorCount.Add(1))
	}))
	script.Defer(server.Close)
	script.Setenv("PROXY", server.URL)
}

// loadSnowflake loads one good event, and three whose entity's schema had not been published.
func loadSnowflake(t *testing.T, testEngine engine.Engine, namespace table.Name) error {
	at, schemas := time.Now().Add(-2*time.Hour).Truncate(time.Millisecond), schema.NewSet()
	for table, ids := range map[string][]string{"EVENTS": {""}, "FAILED": {"7", "8", "nine"}} {
		loader := simulate.Loader{Style: simulate.Snowflake, Schemas: schemas}
		var rows []simulate.Row
		for _, id := range ids {
			tracked := simulate.Tracked{Atomic: simulate.Row{
				"event_id": "event" + id, "event": "page_view", "collector_tstamp": simulate.FormatTime(at), "etl_tstamp": simulate.FormatTime(at),
				"v_collector": "collector", "v_etl": "enrich",
			}}
			if id != "" {
				tracked.Contexts = simulate.WrapEntities(simulate.Data{
					Schema: "iglu:com.acme/user/jsonschema/1-0-0", Data: map[string]any{"userId": id, "email": "ann@example.com", "nickname": nil, "undeclared": true},
				})
			}
			enriched, err := simulate.Enricher{Schemas: schemas}.EnrichEvent(tracked)
			if err != nil {
				return err
			}
			row, err := loader.BuildRow(enriched, at)
			if err != nil {
				return err
			}
			rows = append(rows, row)
		}
		if err := errors.Join(testEngine.CreateTable(t.Context(), loader.BuildTable(namespace.WithName(table))), testEngine.Load(t.Context(), namespace.WithName(table), rows)); err != nil {
			return err
		}
	}
	return nil
}
