package main

import (
	"cmp"
	"errors"
	"path/filepath"
	"time"

	"github.com/snowmend/snowmend/internal/exit"
	"github.com/snowmend/snowmend/internal/metrics"
	"github.com/snowmend/snowmend/internal/recovery"
	"github.com/snowmend/snowmend/internal/settings"
	"github.com/snowmend/snowmend/warehouse"
)

func init() {
	commands["watch"] = command{help: "Recover unattended, from where it left off.", grammar: &watchCommand{}}
}

type watchCommand struct {
	planFlags
	Since   string       `placeholder:"WHEN" default:"7d" help:"Where to start, the first time only (default: 7d)."`
	Every   settings.Age `placeholder:"AGE" default:"15m" help:"The time between ticks (default: 15m)."`
	Once    bool         `help:"Do one tick and exit, for a scheduler."`
	DryRun  bool         `help:"Count what the next tick would do, write nothing, and exit."`
	Overlap settings.Age `placeholder:"AGE" default:"1h" help:"How far before the cursor to look for rows that were committed late (default: 1h)."`
	Listen  string       `placeholder:"[HOST:]PORT" default:"9464" help:"Where a timer serves /metrics and /healthz, or none (default: 127.0.0.1:9464)."`
	limitFlags
	batchFlags
	lockFlags
	runFlags
}

func (*watchCommand) Help() string {
	return `It never asks. Recipes, schemas and columns are read again on every tick.

	snowmend watch recipes --every 15m
	snowmend watch recipes --once --json --max-held 1% --max-unmatched 100
	snowmend watch recipes --post-run 'jq -r .recovered.dbt | sh'`
}

func (c *watchCommand) Run(a *app) error {
	if !c.Once && !c.DryRun {
		return c.runOnTimer(a)
	}
	progress := stageProgress{app: a}
	report, failure := c.runTick(a, progress.updateStage)
	progress.removeBar()
	if report == nil {
		return failure
	}
	err := a.PrintResult(report, func() {
		if report.Status == recovery.Idle {
			a.Printf("Nothing new up to %s UTC.\n", formatUTC(report.Window.Until))
			a.printUnmatched(report)
			return
		}
		a.printSummary(report)
		a.printDBTHint(report)
	})
	return joinRunErrors(cmp.Or(failure, err), c.checkThresholds(report), c.runPendingPostRuns(a, report))
}

// runPendingPostRuns runs --post-run for report's own run, and for the earlier runs for which it has not succeeded.
func (c *watchCommand) runPendingPostRuns(a *app, report *recovery.Report) error {
	if c.DryRun {
		for _, pending := range report.PendingPostRuns {
			a.Log.Warn("the next tick would run --post-run again", "run", pending.Run)
		}
		return nil
	}
	return c.runPostRuns(a, report.PendingPostRuns, func(runID string) error {
		var tables recovery.Request
		runner, err := c.openRunner(a, &tables, false)
		if err != nil {
			return err
		}
		defer runner.Close()
		return runner.CompletePostRun(a.ctx, tables.GoodName, runID)
	})
}

// runTick opens a new session, so that between ticks a database file is unlocked and the byte limit resets.
func (c *watchCommand) runTick(a *app, progress func(string, int64, int64)) (*recovery.Report, error) {
	request, err := c.buildRequest(a, settings.WindowFlags{Since: c.Since})
	if err != nil {
		return nil, err
	}
	runner, err := c.openRunner(a, &request, c.DryRun)
	if err != nil {
		return nil, err
	}
	defer runner.Close()
	runner.Progress = progress
	watching := recovery.WatchOptions{Recipes: []string{c.Schema}, Overlap: time.Duration(c.Overlap), HasPostRun: c.PostRun != "", DryRun: c.DryRun}
	for _, path := range c.Recipes {
		watching.Recipes = append(watching.Recipes, filepath.ToSlash(filepath.Clean(path)))
	}
	options := c.buildOptions(c.buildLimits(a))
	options.Note = a.RedactSecrets(c.Note)
	report, err := runner.RunTick(a.ctx, request, watching, options)
	if report != nil {
		a.logWarnings(report)
		c.setHeldCommands(a, report)
	}
	return report, err
}

func (c *watchCommand) runOnTimer(a *app) error {
	// Flags and settings are not reloaded between ticks, so errors in them are fatal.
	_, _, sinceErr := settings.WindowFlags{Since: c.Since}.ResolveWindow(time.Now())
	if err := cmp.Or(a.settings.RequireKeys("warehouse", "good", "failed"), sinceErr); err != nil {
		return err
	}
	if _, err := a.loadPIIConfig(); err != nil {
		return err
	}
	if len(c.Recipes) == 0 {
		if _, err := c.loadRules(); err != nil {
			return err
		}
	}
	if c.Every <= 0 {
		return exit.Usage.Errorf("--every must be more than 0")
	}
	monitor := metrics.New()
	if c.Listen != "none" {
		listener, err := monitor.ServeEndpoints(c.Listen)
		if err != nil {
			return exit.Usage.Errorf("--listen: %w; name another port, or none", err)
		}
		defer listener.Close()
		a.Log.Info("serving /metrics and /healthz", "address", listener.Addr().String())
	}
	stopped := a.enableGracefulShutdown()
	ticker := time.NewTicker(time.Duration(c.Every))
	defer ticker.Stop()
	for stopped.Err() == nil {
		c.runMonitoredTick(a, monitor)
		select {
		case <-stopped.Done():
		case <-ticker.C:
		}
	}
	return a.PrintResult(map[string]string{"status": "stopped"}, func() {})
}

func (c *watchCommand) runMonitoredTick(a *app, monitor *metrics.Monitor) {
	report, err := c.runTick(a, func(stage string, _, _ int64) { monitor.RecordStage(stage) })
	advanced, errorStatus := err == nil, ""
	if advanced {
		monitor.RecordStage("post_run")
		err = joinRunErrors(nil, c.checkThresholds(report), c.runPendingPostRuns(a, report))
	}
	if errors.Is(err, recovery.ErrTooManyUnmatched) {
		errorStatus = "too_many_unmatched"
	} else if err != nil {
		errorStatus = resolveExitStatus(err, a.interrupted.Err() != nil).String()
	}
	if errors.Is(err, warehouse.ErrNoTable) || errors.Is(err, warehouse.ErrDenied) || errorStatus == exit.Usage.String() {
		a.hideUnknownTableNames()
	}
	monitor.RecordTick(report, advanced, errorStatus)
	if advanced {
		a.Log.Info("tick", "status", report.Status, "run", report.Run, "until", report.Window.Until,
			"matched", report.Matched, "inserted", report.Inserted, "duplicates", report.Duplicates, "held", report.Held, "unmatched", report.Unmatched)
	}
	if err != nil {
		a.Log.Error("tick", "status", errorStatus, "cursor_moved", advanced, "cause", err)
	}
}
