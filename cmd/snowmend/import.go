package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/dustin/go-humanize"
	"github.com/kballard/go-shellquote"

	"github.com/snowmend/snowmend/internal/console"
	"github.com/snowmend/snowmend/internal/datafile"
	"github.com/snowmend/snowmend/internal/exit"
	"github.com/snowmend/snowmend/internal/importer"
	"github.com/snowmend/snowmend/internal/recovery"
	"github.com/snowmend/snowmend/warehouse"
)

func init() {
	commands["import"] = command{help: "Load bad-row files into a table that the other commands can recover from.", grammar: &importCommand{}}
}

// importLogInterval is the time between progress lines where there is no terminal.
const importLogInterval = 10 * time.Second

type importCommand struct {
	Paths     []string `arg:"" name:"path" help:"Files, directories, s3:// or gs:// URLs, or - for stdin. Plain, gzip or bzip2."`
	Into      string   `required:"" placeholder:"TABLE" help:"A new table, or one that import created."`
	DryRun    bool     `help:"Only count; write nothing."`
	BatchRows uint32   `placeholder:"N" help:"Load at most this many rows at a time (default: 122,880)."`
}

func (*importCommand) Help() string {
	return `The table is shaped like the failed table, so every other command reads it with --failed TABLE.
A row is stored once however often it is imported, so run the same command again after an interruption.

	snowmend import s3://acme-bad-rows/2026/03 --into atomic_failed.imported
	snowmend inspect --failed atomic_failed.imported --since 2026-03-01`
}

func (c *importCommand) Run(a *app) (err error) {
	if err := a.settings.RequireKeys("warehouse", "iglu"); err != nil {
		return err
	}
	options := importer.Options{Log: a.Log, DryRun: c.DryRun, BatchRows: int64(c.BatchRows), SkipSchemas: a.settings.SkipSchemas, LegacySchemas: a.settings.LegacyColumns}
	if options.Resolver, err = a.newResolver(); err != nil {
		return err
	}
	if options.Files, err = c.listFiles(a.ctx); err != nil {
		return err
	}
	if options.Session, err = a.openWarehouse(warehouse.Options{Run: recovery.NewRunID(time.Now()), ReadOnly: c.DryRun}); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, options.Session.Close()) }()
	if options.Into, err = options.Session.ResolveName(c.Into); err != nil {
		return exit.Usage.Errorf("--into: %w", err)
	}
	if a.settings.Good != "" {
		good, err := options.Session.ResolveName(a.settings.Good)
		if err != nil {
			return a.settings.WrapError("good", err)
		}
		if options.Good, err = options.Session.ReadTable(a.ctx, good); err != nil {
			return fmt.Errorf("the good table: %w", err)
		}
	}
	report, err := importWithProgress(a, options)
	if err != nil {
		return err
	}
	if err := a.PrintResult(report, func() { c.printReport(a, report) }); err != nil || report.Unreadable == 0 {
		return err
	}
	return exit.TooManyHeld.Errorf("%s of the lines could not be read; correct the causes and run the same command again to add them", humanize.Comma(report.Unreadable))
}

func (c *importCommand) listFiles(ctx context.Context) (files []datafile.File, err error) {
	for i, path := range c.Paths {
		if slices.Contains(c.Paths[:i], path) {
			continue
		}
		if path == "-" {
			files = append(files, datafile.File{Name: "stdin", Open: openStdin})
			continue
		}
		listed, err := datafile.ListFiles(ctx, path, func(ctx context.Context) (aws.Config, error) { return config.LoadDefaultConfig(ctx) })
		switch {
		case errors.Is(err, datafile.ErrInvalidPath):
			return nil, exit.Usage.MarkError(err)
		case err != nil:
			return nil, err
		case len(listed) == 0:
			return nil, exit.Usage.Errorf("%s contains no files; check the path", path)
		}
		files = append(files, listed...)
	}
	return files, nil
}

// openStdin copies stdin through a pipe, since a signal cannot interrupt a read of stdin itself.
func openStdin(ctx context.Context) (io.ReadCloser, error) {
	reader, writer := io.Pipe()
	context.AfterFunc(ctx, func() { writer.CloseWithError(ctx.Err()) })
	go func() {
		_, err := io.Copy(writer, os.Stdin)
		writer.CloseWithError(err)
	}()
	return reader, nil
}

func importWithProgress(a *app, options importer.Options) (*importer.Report, error) {
	totalBytes := datafile.SumSizes(options.Files)
	bar := a.StartProgress("importing bytes", totalBytes)
	defer bar.RemoveBar()
	loggedAt := time.Now()
	options.ReportProgress = func(counts importer.Counts, byteCount int64) {
		bar.SetProgress(min(byteCount, totalBytes-1)) // the bar stays while the last batch loads
		if bar == nil && time.Since(loggedAt) >= importLogInterval {
			loggedAt = time.Now()
			a.Log.Info("importing", "read", counts.Read, "bytes", byteCount, "total_bytes", totalBytes)
		}
	}
	return importer.ImportFiles(a.ctx, options)
}

func (c *importCommand) printReport(a *app, report *importer.Report) {
	imported := "imported"
	if report.DryRun {
		imported = "to import (dry run)"
	}
	a.PrintStyled(console.Bold, "%s: %s read: %s %s, %s duplicates, %s need a replay, %s unreadable\n", report.Table, humanize.Comma(report.Read),
		humanize.Comma(report.Imported), imported, humanize.Comma(report.Duplicates), humanize.Comma(report.NeedsReplay), humanize.Comma(report.Unreadable))
	if len(report.ReplayReasons) > 0 {
		a.PrintStyled(console.Bold, "\nThese need a replay through the pipeline:\n")
	}
	for _, reason := range report.ReplayReasons {
		a.Printf("  %s %s: %s (first: %s)\n", humanize.Comma(reason.Count), reason.Kind, reason.Reason, console.EscapeControls(reason.First[0].String()))
	}
	if len(report.UnreadableReasons) > 0 {
		a.PrintStyled(console.Red, "\nThese could not be read:\n")
	}
	for _, reason := range report.UnreadableReasons {
		for _, location := range reason.First {
			a.Printf("%s: %s\n", console.EscapeControls(location.String()), a.RedactSecrets(reason.Reason))
		}
		if unlistedCount := reason.Count - int64(len(reason.First)); unlistedCount > 0 {
			a.Printf("  and %s more with that cause\n", humanize.Comma(unlistedCount))
		}
	}
	if report.Window != nil && !report.DryRun {
		a.Printf("\nNext:\n  %s\n", c.formatInspectCommand(a, report))
	}
}

func (c *importCommand) formatInspectCommand(a *app, report *importer.Report) string {
	words := []string{"snowmend inspect"}
	for _, flag := range [][2]string{
		{"config", a.flags.Config}, {"warehouse", a.flags.Warehouse}, {"endpoint", a.flags.Endpoint}, {"impersonate", a.flags.Impersonate}, {"good", a.flags.Good},
		{"failed", c.Into}, {"since", report.Window.Since.Format(time.RFC3339)}, {"until", report.Window.Until.Format(time.RFC3339)},
	} {
		if flag[1] != "" {
			words = append(words, shellquote.Join("--"+flag[0], a.RedactSecrets(flag[1])))
		}
	}
	return strings.Join(words, " ")
}
