package main

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/snowmend/snowmend/internal/console"
	"github.com/snowmend/snowmend/internal/recovery"
	"github.com/snowmend/snowmend/internal/settings"
)

func init() {
	commands["apply"] = command{help: "Recover the events into the good table.", grammar: &applyCommand{}}
}

type applyCommand struct {
	planFlags
	settings.WindowFlags
	console.Consent
	DryRun bool   `help:"Only count."`
	Expect string `placeholder:"HASH" help:"Refuse any other plan than this one, as printed by sql or stage."`
	limitFlags
	batchFlags
	lockFlags
	runFlags
}

func (*applyCommand) Help() string {
	return `It shows the counts and asks first. Running it again never inserts an event twice, and undo takes it back.

	snowmend apply fix.yaml
	snowmend apply recipes --since 2026-03-01 --until 2026-03-08 --yes --max-held 1%`
}

func (c *applyCommand) Run(a *app) error {
	request, err := c.buildRequest(a, c.WindowFlags)
	if err != nil {
		return err
	}
	runner, err := c.openRunner(a, &request, c.DryRun)
	if err != nil {
		return err
	}
	progress := stageProgress{app: a}
	runner.Progress = progress.updateStage

	options := c.buildOptions(c.buildLimits(a))
	options.Expect, options.Note = c.Expect, a.RedactSecrets(c.Note)
	if !c.Yes {
		options.Confirm = func(preview *recovery.Report) error {
			progress.removeBar()
			return c.confirmInsert(a, preview)
		}
	}
	apply := runner.ApplyRequest
	if c.DryRun {
		apply = runner.DryRun
	}
	report, failure := apply(a.ctx, request, options)
	progress.removeBar()
	_ = runner.Close() // the run is recorded already
	if report == nil {
		return failure
	}
	a.logWarnings(report)
	c.setHeldCommands(a, report)
	err = a.PrintResult(report, func() {
		a.printSummary(report)
		if !c.DryRun {
			a.printUndoHint(report.ListRuns())
		}
	})
	var postRunErr error
	if !c.DryRun {
		postRunErr = c.runPostRuns(a, report.ListRuns(), func(string) error { return nil })
	}
	return joinRunErrors(cmp.Or(failure, err), c.checkThresholds(report), postRunErr)
}

// printUndoHint includes resumed runs, which after a crash may have inserted all the rows.
func (a *app) printUndoHint(reports []*recovery.Report) {
	var runs []string
	var earliest *recovery.Report
	for _, report := range reports {
		if report.Inserted == 0 {
			continue
		}
		runs = append(runs, report.Run)
		if earliest == nil || report.Recovered.FirstCollected.Before(earliest.Recovered.FirstCollected) {
			earliest = report
		}
	}
	if earliest != nil {
		a.Printf("\nTo take it back:\n  snowmend undo %s\n", strings.Join(runs, " "))
		a.printDBTHint(earliest)
	}
}

func (c *applyCommand) confirmInsert(a *app, preview *recovery.Report) error {
	c.setHeldCommands(a, preview)
	a.printSummary(preview)
	a.Printf("\n")
	return a.RequireConfirmation(a.interrupted, c.Consent, fmt.Sprintf("Insert %s events into %s?", humanize.Comma(preview.Inserted), preview.Table))
}
