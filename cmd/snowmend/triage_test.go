//go:build cgo

package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/snowmend/snowmend/internal/inspect/inspecttest"
	"github.com/snowmend/snowmend/internal/simulate"
	testduck "github.com/snowmend/snowmend/internal/testing/engine/duckdb"
	"github.com/snowmend/snowmend/schema"
	"github.com/snowmend/snowmend/schema/iglu"
	"github.com/snowmend/snowmend/schema/table"
	"github.com/snowmend/snowmend/warehouse"
	"github.com/snowmend/snowmend/warehouse/duckdb"
)

const triageDatabase = "shop.duckdb"

func TestTriage(t *testing.T) {
	corpus := os.Getenv("SNOWMEND_CORPUS")
	testscript.Run(t, testscript.Params{
		Dir: "../../testdata/triage", UpdateScripts: *update,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": assertExitStatus, "track": loadTraffic, "query": queryShop,
			// central VENDOR/NAME... copies all versions of schemas from Iglu Central.
			"central": func(script *testscript.TestScript, _ bool, names []string) {
				for _, name := range names {
					script.Check(os.CopyFS(script.MkAbs("schemas/"+name), os.DirFS(filepath.Join(corpus, "iglu-central", "schemas", name))))
				}
			},
		},
		Condition: func(name string) (bool, error) {
			if name != "corpus" {
				return false, fmt.Errorf("there is no condition [%s]", name)
			}
			return corpus != "", nil
		},
	})
}

// loadTraffic makes the database, with the tables events and failed_events, from the schemas in the script's directory: track FILE.
func loadTraffic(script *testscript.TestScript, _ bool, args []string) {
	ctx, file := context.Background(), script.MkAbs(triageDatabase)
	resolver, err := iglu.NewResolver([]string{script.MkAbs(".")})
	script.Check(err)
	keys, err := resolver.ListKeys(ctx)
	script.Check(err)
	var required []schema.Criterion
	for _, key := range keys {
		required = append(required, key.ToCriterion())
	}
	schemas, err := resolver.CollectSchemas(ctx, required)
	script.Check(err)
	session, err := duckdb.CreateDatabase(ctx, file)
	script.Check(err)
	defer session.Close()
	engine, err := testduck.AttachAccount(ctx, duckdb.Scheme+file)
	script.Check(err)
	script.Check(inspecttest.Load(ctx, engine, table.Name{Schema: "main"}, simulate.Lake, schemas, script.ReadFile(args[0]), time.Now()))
}

// queryShop runs the statement in its argument, and prints each row's cells with | between them.
func queryShop(script *testscript.TestScript, _ bool, args []string) {
	ctx := context.Background()
	session, err := duckdb.Open(ctx, duckdb.Scheme+script.MkAbs(triageDatabase), warehouse.Options{})
	script.Check(err)
	defer session.Close()
	out := script.Stdout()
	script.Check(session.RunQuery(ctx, warehouse.Statement{SQL: args[0]}, func(row warehouse.Row) error {
		cells := make([]string, len(row))
		for i, cell := range row {
			if cells[i] = cell.String; !cell.Valid {
				cells[i] = "NULL"
			}
		}
		_, err := fmt.Fprintln(out, strings.Join(cells, "|"))
		return err
	}))
}
