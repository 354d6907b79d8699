//go:build cgo && unix

package main

import (
	"cmp"
	"time"
)

// workload describes a pair of tables with their schemas and recipe. withDefaults sets its zero fields.
type workload struct {
	rows     int // failed
	schemas  int // each with a rule and a column of its own
	failing  int // how many of the schemas the failures are spread over
	siblings int // entity columns that only pass through
	goodRows int
	goodDays int // good rows are spread evenly over goodDays; the duplicate check reads the last ten

	dense           bool // every column of every row has a value
	textColumns     int  // if set, a row has only its keys and this many other text columns, and the good table is empty
	failures        int  // in each event
	matchInterval   int  // one row in matchInterval has a failure that the rules match
	padding         int  // more characters in each payload
	nested          bool // the payload has an array of objects with arrays in them
	steps           bool // the rules edit the payload
	growth          *growth
	registryLatency time.Duration
	offline         bool // the tables are known only from a column export
}

func (w workload) withDefaults() workload {
	w.rows, w.schemas, w.siblings = cmp.Or(w.rows, 200_000), cmp.Or(w.schemas, 10), cmp.Or(w.siblings, 20)
	w.goodRows, w.goodDays = cmp.Or(w.goodRows, 20_000), cmp.Or(w.goodDays, 10)
	if w.textColumns > 0 {
		w.goodRows = 0
	}
	w.failing, w.failures, w.matchInterval = cmp.Or(w.failing, w.schemas), cmp.Or(w.failures, 1), cmp.Or(w.matchInterval, 1)
	return w
}

type scenario struct {
	name     string
	workload workload
	commands []string
}

func newGrowthScenario(name string, g *growth) scenario {
	return scenario{name, workload{rows: 5000, goodRows: 1000, schemas: 1, growth: g}, []string{"apply"}}
}

var scenarios = append([]scenario{
	{"ten", workload{}, []string{"apply", "guide", "copy", "rerun", "idle", "dry-run", "held", "stage", "undo", "inspect", "suggest"}},
	{"ten-text", workload{textColumns: 40}, []string{"apply", "guide", "copy"}},
	{"one", workload{schemas: 1}, []string{"apply", "guide", "copy"}},
	{"ten-dense", workload{dense: true}, []string{"apply", "guide", "copy"}},
	{"hundred", workload{schemas: 100, failing: 10}, []string{"apply"}},
	{"hundred-spread", workload{schemas: 100}, []string{"apply"}},
	{"history", workload{goodRows: 2_000_000, goodDays: 1000}, []string{"apply"}},
	{"traffic", workload{goodRows: 2_000_000}, []string{"apply"}},
	{"tall", workload{rows: 2_000_000}, []string{"apply", "rerun", "idle"}},
	{"wide", workload{siblings: 261}, []string{"apply", "copy"}},
	{"wide-tall", workload{siblings: 261, rows: 2_000_000}, []string{"apply"}},
	{"small", workload{rows: 1000, schemas: 1, goodRows: 1000}, []string{"help", "sql", "apply", "held", "inspect", "suggest", "runs", "columns", "doctor"}},
	{"export", workload{rows: 1, goodRows: 1, schemas: 100, siblings: 1771, offline: true}, []string{"sql"}},
	{"steps", workload{steps: true}, []string{"apply"}},
	{"nested", workload{nested: true}, []string{"apply", "inspect", "suggest"}},
	{"big-payloads", workload{rows: 10_000, padding: 100_000}, []string{"apply", "inspect", "suggest"}},
	{"fifty-failures", workload{rows: 20_000, failures: 50}, []string{"apply", "inspect", "suggest"}},
	{"one-percent", workload{rows: 2_000_000, matchInterval: 100}, []string{"apply", "inspect"}},
	newGrowthScenario("casts-5", buildCastGrowth(5)),
	newGrowthScenario("casts-50", buildCastGrowth(50)),
	newGrowthScenario("pii-5", buildPIIGrowth(5)),
	newGrowthScenario("pii-50", buildPIIGrowth(50)),
	newGrowthScenario("map-25", buildMapGrowth(25)),
	newGrowthScenario("map-250", buildMapGrowth(250)),
	newGrowthScenario("depth-6", buildDepthGrowth(6)),
	newGrowthScenario("depth-12", buildDepthGrowth(12)),
	{"slow-registry", workload{rows: 1000, goodRows: 1000, schemas: 100, registryLatency: 200 * time.Millisecond}, []string{"sql"}},
}, stepScenarios...)
