package main

import (
	"context"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/snowmend/snowmend/internal/ducktable"
	"github.com/snowmend/snowmend/internal/simulate"
	"github.com/snowmend/snowmend/schema"
	"github.com/snowmend/snowmend/schema/table"
	"github.com/snowmend/snowmend/warehouse/duckdb"
)

func init() { scriptCommands["events-tables"] = createEventsTables }

// createEventsTables makes a DuckDB file with two empty tables, events and failed_events: events-tables FILE.
func createEventsTables(script *testscript.TestScript, _ bool, args []string) {
	ctx := context.Background()
	session, err := duckdb.CreateDatabase(ctx, script.MkAbs(args[0]))
	script.Check(err)
	defer session.Close()
	tables, err := ducktable.NewTables(session)
	script.Check(err)
	loader := simulate.Loader{Style: simulate.Lake, Schemas: schema.NewSet()}
	script.Check(tables.CreateTable(ctx, loader.BuildTable(table.Name{Schema: "main", Name: "events"})))
	script.Check(loader.AddColumn("iglu:com.snowplowanalytics.snowplow/failure/jsonschema/1-0-0", true))
	script.Check(tables.CreateTable(ctx, loader.BuildTable(table.Name{Schema: "main", Name: "failed_events"})))
}
