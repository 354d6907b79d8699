package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/kballard/go-shellquote"

	"github.com/snowmend/snowmend/internal/console"
	"github.com/snowmend/snowmend/internal/exit"
	"github.com/snowmend/snowmend/internal/manifest"
	"github.com/snowmend/snowmend/internal/manifest/enriched"
	"github.com/snowmend/snowmend/internal/recovery"
)

type manifestClean struct {
	Path     string        `arg:"" help:"One run's directory of enriched events, local, s3:// or gs://."`
	Manifest manifestFlags `embed:""`
	Time     runTime       `placeholder:"YYYY-MM-DD-HH-MM-SS" help:"The failed run's ETL time in UTC, where the directory is a re-enriched copy."`
	Backup   string        `placeholder:"FILE" help:"Where to save the items first; a backup that exists is added to (default: manifest-backup-TIME.jsonl)."`
	DryRun   bool          `help:"Only count."`
	console.Consent
}

func (*manifestClean) Help() string {
	return `Deletes an item only if its ETL time is the failed run's, and only once it is in the backup file. Safe to run again.

	snowmend manifest clean s3://acme/enriched/good/run=2026-03-01-04-00-07 --table event-manifest --dry-run
	snowmend manifest clean run=2026-03-01-06-00-07 --dynamodb-config dynamodb.json --time 2026-03-01-04-00-07`
}

type cleanReport struct {
	manifestReport
	enriched.Summary
	manifest.DeleteResult
	Backup string `json:"backup,omitempty"`
}

func (c *manifestClean) Run(a *app) error {
	table, target, err := c.Manifest.openTable(a, manifest.Target{})
	if err != nil {
		return err
	}
	backup, err := c.openBackup(table)
	if err != nil {
		return exit.Usage.MarkError(err)
	}
	defer backup.Close()
	run, err := readRunDirectory(a, target, c.Path)
	if err != nil {
		return err
	}
	defer run.Close()
	selection := manifest.Selection{Run: run, Time: c.Time.at}
	if c.Yes && !c.DryRun {
		return c.deleteItems(a, table, selection, backup)
	}

	counts, err := countManifestItems(a, table, selection)
	if err != nil {
		return err
	}
	printManifestCounts(a, table, run.Summary, counts)
	if c.DryRun || counts.ThisRun == 0 {
		report := cleanReport{newManifestReport(a, table, nil), run.Summary, manifest.DeleteResult{Counts: counts}, ""}
		if c.DryRun {
			report.Status = recovery.Counted
		}
		return a.PrintResult(report, func() { c.printOutcome(a, "Would delete", counts.ThisRun, counts) })
	}
	if err := a.RequireConfirmation(a.ctx, c.Consent, fmt.Sprintf("Delete this run's %d items from %s?", counts.ThisRun, table.Name)); err != nil {
		return err
	}
	return c.deleteItems(a, table, selection, backup)
}

func (c *manifestClean) openBackup(table *manifest.Table) (*manifest.Backup, error) {
	c.Backup = cmp.Or(c.Backup, "manifest-backup-"+time.Now().UTC().Format(enriched.RunLayout)+".jsonl")
	backupDirectory, err := os.Stat(filepath.Dir(c.Backup))
	if err != nil {
		return nil, fmt.Errorf("--backup: %w", err)
	}
	if directory, err := os.Stat(c.Path); err == nil && os.SameFile(backupDirectory, directory) && !c.DryRun {
		return nil, errors.New("the backup file would be in the run directory, where the loader would read it as events; set --backup to another path")
	}
	return manifest.NewBackup(c.Backup, table)
}

func (c *manifestClean) deleteItems(a *app, table *manifest.Table, selection manifest.Selection, backup *manifest.Backup) error {
	a.Log.Info("cleaning", "table", table.Name, "region", table.Region, "backup", c.Backup)
	cleaned, err := runWithProgress(a, "Cleaning events", selection.Run.Events, func(add func(int64)) (manifest.DeleteResult, error) {
		return table.DeleteItems(a.enableGracefulShutdown(), selection, backup, add)
	})
	if err != nil && !backup.HasItems() {
		return err
	}
	report := cleanReport{newManifestReport(a, table, err), selection.Run.Summary, cleaned, ""}
	if backup.HasItems() {
		report.Backup = c.Backup
	}
	return cmp.Or(a.PrintResult(report, func() {
		if c.Yes && err == nil {
			printManifestCounts(a, table, report.Summary, cleaned.Counts)
		}
		c.printOutcome(a, "Deleted", cleaned.Deleted, cleaned.Counts)
		if cleaned.Changed > 0 {
			a.Printf("Left %d that changed after they were read.\n", cleaned.Changed)
		}
		if backup.HasItems() {
			a.Printf("To put them back: %s\n", c.formatRestoreCommand())
		}
	}), addRerunHint(err))
}

func (c *manifestClean) printOutcome(a *app, verb string, items int64, counts manifest.Counts) {
	a.Printf("%s %d items.\n", verb, items)
	if c.Time.at.IsZero() && counts.OtherRuns > counts.ThisRun+counts.Absent {
		a.Printf("Most events are under other times. If this directory is a re-enriched copy, give the failed run's time in --time.\n")
	}
}

func (c *manifestClean) formatRestoreCommand() string {
	words := []string{"snowmend", "manifest", "restore"}
	if c.Manifest.DynamoDBConfig != "" {
		words = append(words, "--dynamodb-config", c.Manifest.DynamoDBConfig)
	}
	return shellquote.Join(append(words, c.Backup)...)
}

// addRerunHint adds a rerun hint to the error of a partial write. It returns nil if err is nil.
func addRerunHint(err error) error {
	if err == nil {
		return nil
	}
	if errors.Is(err, context.Canceled) {
		return exit.Interrupted.Errorf("interrupted; run the same command again to finish")
	}
	return fmt.Errorf("%w\nThe command did not finish; fix the cause, then run the same command again", err)
}
