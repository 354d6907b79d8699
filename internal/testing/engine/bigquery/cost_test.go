package bigquery_test

import (
	"log/slog"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/snowmend/snowmend/generate"
	"github.com/snowmend/snowmend/generate/pii"
	"github.com/snowmend/snowmend/generate/query"
	"github.com/snowmend/snowmend/generate/recipe"
	"github.com/snowmend/snowmend/internal/recovery"
	"github.com/snowmend/snowmend/schema/table"
	"github.com/snowmend/snowmend/warehouse"
)

// TestModelledCost measures the bytes that apply's statements read, in scans of the failed table's window.
// Run it with -v for the figures. They leave out BigQuery's minimum of 10 MB a table, which only small tables feel.
func TestModelledCost(t *testing.T) {
	for _, test := range []struct {
		name      string
		batchRows int64
		most      float64 // of the guide's cost
	}{
		{"one batch", 0, 0.2},
		{"four batches", 2 * failedPerDay, 0.205},
	} {
		t.Run(test.name, func(t *testing.T) {
			d := newDataset(t)
			t.Parallel()
			in := newIncident(d)
			estimate := func(sql string) float64 {
				bytes, err := d.session.(warehouse.Estimator).EstimateBytes(t.Context(), warehouse.Statement{SQL: sql})
				requireNoError(t, err)
				return float64(bytes)
			}
			scan, guide := estimate("SELECT * FROM "+in.buildWindowCondition()), 0.0
			for n := range brokenSchemas {
				guide += estimate(in.guideStatement(n))
			}
			keys := []string{"collector_tstamp", "event_id", "event_fingerprint", "load_tstamp"}
			const deviceTimes = "dvce_created_tstamp, dvce_sent_tstamp"
			narrow := estimate("SELECT "+strings.Join(keys, ", ")+", derived_tstamp, "+deviceTimes+", "+table.FailureColumn+" FROM "+in.buildWindowCondition()) +
				estimate("SELECT collector_tstamp, load_tstamp, "+deviceTimes+" FROM "+in.buildWindowCondition())

			run := in.applyRecipe(d, test.batchRows)
			bytes, partitions, jobs := map[string]float64{}, map[string]int{}, 0
			for _, statement := range testEngine.Service.ListStatements() {
				if statement.Labels["snowmend_run"] != run {
					continue
				}
				jobs++
				for _, read := range statement.Reads {
					part := "work table and ledger"
					switch {
					case read.Table == in.good.Name.String():
						part = "good table"
						if !slices.Equal(read.Columns, keys) {
							t.Errorf("read %v of the good table", read.Columns)
						}
					case read.Table == in.failed.Name.String() && strings.HasPrefix(statement.SQL, "INSERT"):
						part = "failed rows, whole"
					case read.Table == in.failed.Name.String():
						part = "failed rows, keys and failures"
					}
					bytes[part] += float64(read.Bytes)
					bytes["all"] += float64(read.Bytes)
					partitions[part] += read.Partitions
				}
			}
			t.Logf("the guide reads %.2f scans; apply sends %d statements", guide/scan, jobs)
			for _, part := range []string{"failed rows, whole", "failed rows, keys and failures", "good table", "work table and ledger", "all"} {
				t.Logf("%-32s %.2f scans", part, bytes[part]/scan)
			}
			if bytes["failed rows, whole"] != scan || bytes["failed rows, keys and failures"] != narrow {
				t.Errorf("read %v; expected the window's %v bytes once, and its %v of keys and failures once more", bytes, scan, narrow)
			}
			if partitions["failed rows, whole"] != windowDays {
				t.Errorf("read %d partitions of the failed table whole, expected %d", partitions["failed rows, whole"], windowDays)
			}
			if guide != brokenSchemas*scan || bytes["all"] > guide*test.most {
				t.Errorf("apply reads %.2f scans and the guide %.2f", bytes["all"]/scan, guide/scan)
			}
		})
	}
}

// applyRecipe recovers the whole incident, and returns the run's id.
func (in incident) applyRecipe(d dataset, batchRows int64) string {
	d.Helper()
	rules, err := recipe.Parse("incident.yaml", []byte(in.recipe))
	requireNoError(d.T, err)
	runner := recovery.Runner{ID: recovery.NewRunID(time.Now()), Log: slog.New(slog.DiscardHandler), Drain: d.Context(), Lease: time.Hour}
	runner.Session, err = testEngine.Open(d.Context(), warehouse.Options{Run: runner.ID})
	requireNoError(d.T, err)
	defer runner.Close()
	report, err := runner.ApplyRequest(d.Context(), recovery.Request{GoodName: in.good.Name, FailedName: in.failed.Name, Input: generate.Input{
		Rules: rules, Schemas: in.schemas, Window: query.Window{Since: since, Until: until}, Lookback: 3 * day, PII: &pii.Config{},
	}}, recovery.Options{BatchRows: batchRows})
	requireNoError(d.T, err)
	if report.Inserted != windowDays*failedPerDay {
		d.Fatalf("inserted %+v", report.Counts)
	}
	return runner.ID
}
