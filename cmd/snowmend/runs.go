package main

import (
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/snowmend/snowmend/internal/console"
	"github.com/snowmend/snowmend/internal/ledger"
	"github.com/snowmend/snowmend/internal/recovery"
	"github.com/snowmend/snowmend/warehouse"
)

func init() {
	commands["runs"] = command{help: "List the good table's runs, or show one.", grammar: &runsCommand{}}
}

type runsCommand struct {
	ID    string `arg:"" optional:"" name:"run" help:"The run to show."`
	Limit uint32 `default:"20" placeholder:"N" help:"List the latest N runs, or with 0 all of them (default: 20)."`
}

func (*runsCommand) Help() string {
	return `	snowmend runs
	snowmend runs 20260331-143000-k3v7qa --json`
}

func (c *runsCommand) Run(a *app) error {
	runs, err := a.readRuns()
	if err != nil {
		return err
	}
	if c.ID != "" {
		if runs, err = recovery.FindRuns(runs, []string{c.ID}); err != nil {
			return err
		}
		details, err := recovery.ParseRunDetails(runs[0])
		if err != nil {
			return err
		}
		return a.PrintResult(details, func() { a.printRun(details) })
	}
	slices.Reverse(runs)
	if c.Limit > 0 {
		runs = runs[:min(len(runs), int(c.Limit))]
	}
	return a.PrintResult(map[string]any{"runs": append([]*ledger.Run{}, runs...)}, func() { a.printRuns(runs) })
}

func (a *app) readRuns() ([]*ledger.Run, error) {
	var tables recovery.Request
	session, err := a.openRequestSession(&tables, warehouse.Options{ReadOnly: true})
	if err != nil {
		return nil, err
	}
	defer session.Close()
	good, err := session.ReadTable(a.ctx, tables.GoodName)
	if err != nil {
		return nil, err
	}
	return ledger.Read(a.ctx, session, good, func(runLedger *ledger.Ledger) ([]*ledger.Run, error) { return runLedger.ListRuns(a.ctx) })
}

func (a *app) printRuns(runs []*ledger.Run) {
	if len(runs) == 0 {
		a.Printf("No run has written to %s.\n", a.settings.Good)
		return
	}
	rows := make([][]string, len(runs))
	for i, run := range runs {
		rows[i] = []string{run.ID, run.State, humanize.Comma(run.Inserted), humanize.Comma(run.Duplicates), humanize.Comma(run.Held), run.Recipes}
	}
	a.PrintTable([]string{"RUN", "STATUS", "INSERTED", "DUPLICATES", "HELD", "RECIPES"}, rows)
}

func (a *app) printRun(run recovery.RunDetails) {
	line := func(label, text string) {
		if text != "" {
			a.Printf("%-12s %s\n", label, text)
		}
	}
	line("Run", run.ID+" ("+run.Command+")")
	line("Status", run.State)
	line("Resumed", run.ResumedRun)
	line("Finished by", run.FinishedBy)
	line("Note", console.EscapeControls(run.Note))
	line("By", run.UserName)
	line("Started", formatUTC(run.Started)+" UTC")
	if !run.Ended.IsZero() {
		line("Ended", formatUTC(run.Ended)+" UTC")
	}
	line("From", run.FailedTable)
	line("Window", formatUTC(run.Window.Since)+" to "+formatUTC(run.Window.Until)+" UTC")
	line("Recipes", run.Recipes)
	line("Plan", run.Plan)
	line("Rules", strings.Join(run.RuleHashes, " "))
	line("Schemas", run.SchemaHash)
	line("Matched", humanize.Comma(run.Matched))
	line("Inserted", humanize.Comma(run.Inserted))
	line("Duplicates", humanize.Comma(run.Duplicates))
	line("Held", humanize.Comma(run.Held))
	if run.Unmatched != nil {
		line("Unmatched", humanize.Comma(*run.Unmatched))
	}
	if !run.UndoneAt.IsZero() {
		line("Undone", formatUTC(run.UndoneAt)+" UTC, deleting "+humanize.Comma(run.Deleted))
	}
	for _, rule := range run.Rules {
		a.PrintStyled(console.Bold, "\n%s", console.EscapeControls(rule.Rule))
		a.Printf(": %s\n  matched %s, changed %s, discarded %s\n",
			console.EscapeControls(rule.Description), humanize.Comma(rule.Matched), humanize.Comma(rule.Changed), humanize.Comma(rule.Discarded))
		for _, step := range rule.Steps {
			a.Printf("  %s: changed %s\n", console.EscapeControls(step.Step), humanize.Comma(step.Changed))
		}
	}
	a.printReasons(run.Reasons)
}
