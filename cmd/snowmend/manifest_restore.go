package main

import (
	"cmp"
	"fmt"

	"github.com/snowmend/snowmend/internal/console"
	"github.com/snowmend/snowmend/internal/exit"
	"github.com/snowmend/snowmend/internal/manifest"
)

type manifestRestore struct {
	File     string        `arg:"" help:"A backup file that clean wrote."`
	Manifest manifestFlags `embed:""`
	console.Consent
}

func (*manifestRestore) Help() string {
	return `The file names its table and region. An item that the table has, under whatever time, is never overwritten. Safe to run again.

	snowmend manifest restore manifest-backup-2026-03-01-09-30-00.jsonl`
}

func (c *manifestRestore) Run(a *app) error {
	saved, err := manifest.ReadBackup(c.File)
	if err != nil {
		return exit.Usage.MarkError(err)
	}
	for _, line := range saved.TruncatedLines {
		a.Log.Warn(fmt.Sprintf("skipped %s:%d: the line is cut short, as when clean is killed before it deletes that item", c.File, line))
	}
	if saved.Items == 0 {
		return exit.Usage.Errorf("%s holds no items", c.File)
	}
	table, _, err := c.Manifest.openTable(a, manifest.Target{Table: saved.Table, Region: saved.Region})
	if err != nil {
		return err
	}
	if err := saved.CheckTable(table); err != nil {
		return exit.Refused.MarkError(err)
	}
	question := fmt.Sprintf("Put back into %s (%s) those of the %d items that it lacks?", table.Name, table.Region, saved.Items)
	if err := a.RequireConfirmation(a.ctx, c.Consent, question); err != nil {
		return err
	}
	restored, err := runWithProgress(a, "Restoring items", saved.Items, func(add func(int64)) (manifest.RestoreResult, error) {
		return table.RestoreItems(a.enableGracefulShutdown(), saved, add)
	})
	report := struct {
		manifestReport
		Items int64 `json:"items"`
		manifest.RestoreResult
	}{newManifestReport(a, table, err), saved.Items, restored}
	return cmp.Or(a.PrintResult(report, func() {
		a.Printf("Put back %d of %d items; left %d that the table has already.\n", restored.Restored, saved.Items, restored.Present)
	}), addRerunHint(err))
}
