package main

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"sync"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/snowmend/snowmend/internal/exit"
	"github.com/snowmend/snowmend/internal/manifest"
	"github.com/snowmend/snowmend/internal/manifest/enriched"
)

func init() {
	commands["manifest"] = command{help: "Recover a batch pipeline that has cross-batch deduplication.", grammar: &manifestCommand{}}
}

type manifestCommand struct {
	Check   manifestCheck   `cmd:"" help:"Count a run directory's events that would be dropped as duplicates."`
	Clean   manifestClean   `cmd:"" help:"Delete a failed run's items from the event manifest."`
	Restore manifestRestore `cmd:"" help:"Put back the items that clean deleted."`
	Unload  manifestUnload  `cmd:"" help:"Delete a run's rows from Redshift, so that its directory can be loaded again."`
}

func (*manifestCommand) Help() string {
	return `The loader records each event in DynamoDB under its run's ETL time, and silently drops it if it comes again under another. Before replaying a failed run, delete its items:

	snowmend manifest clean s3://acme/enriched/good/run=2026-03-01-04-00-07 --table event-manifest`
}

// rejectWarehouseFlags rejects --endpoint and --warehouse, which manifest would ignore while writing to another address.
func rejectWarehouseFlags(a *app) error {
	if a.flags.Endpoint == "" && a.flags.Warehouse == "" {
		return nil
	}
	return exit.Usage.Errorf("--endpoint and --warehouse do not apply to manifest; use AWS_ENDPOINT_URL for DynamoDB and S3, and --host for Redshift")
}

// manifestFlags set the event manifest's table, region and rate limit.
type manifestFlags struct {
	Table          string `placeholder:"NAME" xor:"table" help:"The event manifest's DynamoDB table."`
	Region         string `placeholder:"NAME" xor:"region" help:"The table's AWS region (default: AWS_REGION or the profile's)."`
	DynamoDBConfig string `name:"dynamodb-config" placeholder:"FILE" xor:"table,region" help:"Instead of --table and --region: the pipeline's amazon_dynamodb_config JSON."`
	Workers        int    `placeholder:"N" help:"Requests in flight (default: 32)."`
	Rate           int    `placeholder:"N" help:"The most events a second (default: as many as the table allows)."`
}

// openTable uses fallback for an unset --table or --region.
func (f manifestFlags) openTable(a *app, fallback manifest.Target) (*manifest.Table, manifest.Target, error) {
	target := manifest.Target{Table: cmp.Or(f.Table, fallback.Table), Region: cmp.Or(f.Region, fallback.Region)}
	err := rejectWarehouseFlags(a)
	switch {
	case err != nil:
	case f.Workers < 0 || f.Workers > manifest.MaxWorkers:
		err = fmt.Errorf("--workers must be from 1 to %d", manifest.MaxWorkers)
	case f.Rate < 0:
		err = errors.New("--rate must be at least 1")
	case f.DynamoDBConfig != "":
		target, err = manifest.ReadConfig(f.DynamoDBConfig)
	case target.Table == "":
		err = errors.New("name the event manifest with --table, or pass the pipeline's JSON in --dynamodb-config")
	}
	if err != nil {
		return nil, target, exit.Usage.MarkError(err)
	}
	table, err := target.Open(a.ctx, manifest.RateLimit{Workers: cmp.Or(f.Workers, manifest.DefaultWorkers), Rate: f.Rate, Abandon: a.ctx.Done()})
	return table, target, err
}

// runTime is a flag for one run's ETL time. It requires a precision of seconds.
type runTime struct{ at time.Time }

func (t *runTime) UnmarshalText(text []byte) (err error) {
	t.at, err = enriched.ParseTime(string(text))
	return err
}

// readRunDirectory logs a warning for the lines that it skips.
func readRunDirectory(a *app, target manifest.Target, path string) (*enriched.Run, error) {
	directory, err := target.OpenDirectory(a.ctx, path)
	if err != nil {
		return nil, err
	}
	run, err := runWithProgress(a, "Reading bytes", directory.GetSize(), func(add func(int64)) (*enriched.Run, error) { return directory.Read(a.ctx, add) })
	if err != nil {
		return nil, err
	}
	for _, skipped := range []enriched.Skipped{run.Malformed, run.NoFingerprint} {
		for _, position := range skipped.First {
			a.Log.Warn("skipped " + position.String())
		}
		if more := skipped.Count - int64(len(skipped.First)); more > 0 {
			a.Log.Warn(fmt.Sprintf("skipped %d more such lines", more))
		}
	}
	return run, nil
}

// runWithProgress shows a progress bar while work runs. add is safe for concurrent use.
func runWithProgress[T any](a *app, label string, total int64, work func(add func(int64)) (T, error)) (T, error) {
	bar := a.StartProgress(label, total)
	defer bar.RemoveBar()
	var mutex sync.Mutex
	var done int64
	return work(func(more int64) {
		mutex.Lock()
		defer mutex.Unlock()
		done += more
		bar.SetProgress(done)
	})
}

func countManifestItems(a *app, table *manifest.Table, selection manifest.Selection) (manifest.Counts, error) {
	return runWithProgress(a, "Looking up events", selection.Run.Events, func(add func(int64)) (manifest.Counts, error) {
		return table.CountItems(a.ctx, selection, add)
	})
}

// manifestReport holds the JSON fields common to the event manifest commands.
type manifestReport struct {
	Status    string `json:"status"`
	Table     string `json:"table"`
	Region    string `json:"region"`
	Throttled int64  `json:"throttled"`
}

// newManifestReport derives the status from err, and logs a warning if requests were throttled.
func newManifestReport(a *app, table *manifest.Table, err error) manifestReport {
	status := exit.Done
	if err != nil {
		status = resolveExitStatus(err, a.interrupted.Err() != nil)
	}
	if throttled := table.CountThrottled(); throttled > 0 {
		a.Log.Warn("DynamoDB throttled some requests; if the pipeline is using the table, limit the request rate with --rate", "requests", throttled)
	}
	return manifestReport{status.String(), table.Name, table.Region, table.CountThrottled()}
}

func printManifestCounts(a *app, table *manifest.Table, directory enriched.Summary, counts manifest.Counts) {
	var rows [][]string
	add := func(count int64, description string) {
		rows = append(rows, []string{strconv.FormatInt(count, 10), description})
	}
	add(counts.ThisRun, "under this run's ETL time")
	add(counts.OtherRuns, "under another run's")
	for _, other := range counts.OtherTimes {
		rows = append(rows, []string{"", fmt.Sprintf("  %d under %s", other.Events, other.Time.Format(enriched.RunLayout))})
	}
	add(counts.Absent, "not there")
	a.Printf("Read %d lines in %s: %d events, %d repeats, %d with no fingerprint, %d malformed.\n\n",
		directory.Lines, english.Plural(directory.Files, "file", ""), directory.Events, directory.Repeats, directory.NoFingerprint.Count, directory.Malformed.Count)
	a.PrintTable([]string{"Events", fmt.Sprintf("In %s (%s)", table.Name, table.Region)}, rows)
	a.Printf("\n")
}
