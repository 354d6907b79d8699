package main

import (
	"cmp"
	"errors"
	"strconv"
	"strings"

	"github.com/snowmend/snowmend/internal/exit"
	"github.com/snowmend/snowmend/internal/manifest"
	"github.com/snowmend/snowmend/internal/manifest/enriched"
)

type manifestCheck struct {
	Path      string        `arg:"" help:"One run's directory of enriched events, local, s3:// or gs://."`
	Manifest  manifestFlags `embed:""`
	Threshold percentage    `placeholder:"P%" default:"5%" help:"Exit with status 3 if more of the events would be dropped (default: 5%)."`
}

func (*manifestCheck) Help() string {
	return `Writes nothing. A few duplicates are normal; many are the sign of a replayed run, whose load is incomplete.

	snowmend manifest check s3://acme/enriched/good/run=2026-03-01-06-00-07 --table event-manifest
	snowmend manifest check run=2026-03-01-06-00-07 --dynamodb-config dynamodb.json --threshold 1%`
}

type percentage float64

func (p *percentage) UnmarshalText(text []byte) error {
	number, hasSign := strings.CutSuffix(string(text), "%")
	value, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	if inRange := value >= 0 && value <= 100; err != nil || !inRange {
		return errors.New("expected a percentage from 0% to 100%, such as 5% or 0.5%")
	}
	if !hasSign && value > 0 && value < 1 {
		return errors.New("that could be a fraction or a percentage; write it with %")
	}
	*p = percentage(value)
	return nil
}

func (c *manifestCheck) Run(a *app) error {
	table, target, err := c.Manifest.openTable(a, manifest.Target{})
	if err != nil {
		return err
	}
	run, err := readRunDirectory(a, target, c.Path)
	if err != nil {
		return err
	}
	defer run.Close()
	counts, err := countManifestItems(a, table, manifest.Selection{Run: run})
	if err != nil {
		return err
	}
	events := run.Events + run.NoFingerprint.Count
	dropped := percentage(100 * float64(counts.OtherRuns) / float64(max(events, 1)))
	if dropped > c.Threshold {
		err = exit.Refused.Errorf("more than %g%% of the events would be dropped, the sign of an incomplete load; "+
			`if one of the other times is a run that failed, give it to "snowmend manifest clean --time"`, c.Threshold)
	}
	report := struct {
		manifestReport
		enriched.Summary
		manifest.Counts
		Dropped   percentage `json:"dropped_percent"`
		Threshold percentage `json:"threshold_percent"`
	}{newManifestReport(a, table, err), run.Summary, counts, dropped, c.Threshold}
	return cmp.Or(a.PrintResult(report, func() {
		printManifestCounts(a, table, run.Summary, counts)
		a.Printf("The loader would drop %d of %d events (%.2f%%) as duplicates.\n", counts.OtherRuns, events, dropped)
	}), err)
}
