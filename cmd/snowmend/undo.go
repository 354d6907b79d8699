package main

import (
	"fmt"

	"github.com/dustin/go-humanize"

	"github.com/snowmend/snowmend/internal/console"
	"github.com/snowmend/snowmend/internal/recovery"
)

func init() {
	commands["undo"] = command{help: "Delete the rows that runs inserted.", grammar: &undoCommand{}}
}

type undoCommand struct {
	Runs []string `arg:"" name:"run" help:"The runs, as snowmend runs lists them."`
	console.Consent
	DryRun bool `help:"Only count."`
	Forget bool `help:"Also let events come back that the runs inserted or found, and whose rows are gone, as after restoring the table. Erased events would return."`
	lockFlags
}

func (*undoCommand) Help() string {
	return `It shows the count and asks first. The events can then be recovered again.

	snowmend undo 20260331-143000-k3v7qa`
}

func (c *undoCommand) Run(a *app) error {
	var tables recovery.Request
	runner, err := c.openRunner(a, &tables, c.DryRun)
	if err != nil {
		return err
	}
	defer runner.Close()
	progress := stageProgress{app: a}
	runner.Progress = progress.updateStage

	options := recovery.UndoOptions{Forget: c.Forget, DryRun: c.DryRun}
	if !c.Yes {
		options.Confirm = func(preview *recovery.UndoReport) error {
			a.printUndoSummary("Would delete", preview)
			return a.RequireConfirmation(a.interrupted, c.Consent, fmt.Sprintf("Delete %s events from %s?", humanize.Comma(preview.Deleted), preview.Table))
		}
	}
	undone, err := runner.UndoRuns(a.ctx, tables.GoodName, c.Runs, options)
	progress.removeBar()
	if err != nil {
		return err
	}
	return a.PrintResult(undone, func() { a.printUndoSummary(map[bool]string{true: "Would delete", false: "Deleted"}[c.DryRun], undone) })
}

func (a *app) printUndoSummary(verb string, undone *recovery.UndoReport) {
	a.PrintStyled(console.Bold, "%s %s events", verb, humanize.Comma(undone.Deleted))
	a.Printf(" from %s.\n", undone.Table)
	if undone.Missing > 0 {
		hint := "They stay blocked, in case they were erased on purpose; --forget frees them."
		if undone.Forgotten {
			hint = "A new run can recover them again."
		}
		a.Printf("Another %s had been deleted already. %s\n", humanize.Comma(undone.Missing), hint)
	}
	if undone.Bytes > 0 {
		a.Printf("It scans about %s.\n", humanize.IBytes(uint64(undone.Bytes)))
	}
}
