package main

import (
	"cmp"
	"fmt"
	"time"

	"github.com/snowmend/snowmend/generate"
	"github.com/snowmend/snowmend/internal/exit"
	"github.com/snowmend/snowmend/internal/recovery"
	"github.com/snowmend/snowmend/internal/settings"
	"github.com/snowmend/snowmend/warehouse"
)

func init() {
	commands["stage"] = command{help: "Run a recovery into a staging table.", grammar: &stageCommand{}}
}

type stageCommand struct {
	planFlags
	settings.WindowFlags
	limitFlags
	reportFlags
	Table string `xor:"table" placeholder:"TABLE" help:"The table to make or replace (default: snowmend_staged_GOOD, beside the failed table)."`
	Into  string `xor:"table" placeholder:"TABLE" help:"Add the rows to your own staging copy of the good table instead."`
}

func (*stageCommand) Help() string {
	return `It changes nothing but the staging table, and ends with the command that applies the very same plan.

	snowmend stage fix.yaml
	snowmend stage fix.yaml --report review.html
	snowmend stage fix.yaml --into staging.events`
}

// stageResult is the result of stage.
type stageResult struct {
	*recovery.Report
	Apply string `json:"apply"`
	Page  string `json:"report,omitempty"`
}

func (c *stageCommand) Run(a *app) error {
	request, err := c.buildRequest(a, c.WindowFlags)
	if err != nil {
		return err
	}
	page, err := c.preparePage(request.Rules)
	if err != nil {
		return err
	}
	session, err := a.openRequestSession(&request, warehouse.Options{Run: recovery.NewRunID(time.Now())})
	if err != nil {
		return err
	}
	defer session.Close()
	progress := a.StartProgress("staging", 0)
	defer progress.RemoveBar()
	plan, err := request.BuildPlan(a.ctx, session)
	if err != nil {
		return err
	}
	report, err := c.stageEvents(a, session, request, plan)
	if err != nil {
		return err
	}
	report.Plan = plan.Hash
	c.setHeldCommands(a, report)
	result := stageResult{Report: report, Apply: c.formatApplyCommand(a, plan, c.limitFlags)}
	var pageErr error
	if page != nil {
		if err := c.writePage(a, page, session, plan, result); err != nil {
			pageErr = fmt.Errorf("the events are staged, but %s was not written: %w", c.Report, err)
		} else {
			result.Page = c.Report
		}
	}
	progress.RemoveBar()

	a.logWarnings(report)
	err = a.PrintResult(result, func() {
		a.printSummary(report)
		if c.Into == "" {
			a.printCleanupHint(plan, report)
		}
		if result.Page != "" {
			a.Printf("\nThe page for a reviewer is %s.\n", result.Page)
		}
		a.Printf("\nTo put the same events in %s:\n  %s\n", plan.Good.Name, result.Apply)
		a.printDBTHint(report)
	})
	return cmp.Or(err, pageErr, c.checkThresholds(report))
}

func (c *stageCommand) stageEvents(a *app, session warehouse.Warehouse, request recovery.Request, plan *generate.Plan) (*recovery.Report, error) {
	table := recovery.StagingTable(plan)
	if name := cmp.Or(c.Into, c.Table); name != "" {
		var err error
		if table, err = session.ResolveName(name); err != nil {
			return nil, exit.Usage.MarkError(err)
		}
	}
	if c.Into != "" {
		return recovery.StageInto(a.ctx, session, request, table, c.buildLimits(a))
	}
	return recovery.StagePlan(a.ctx, session, plan, table, c.buildLimits(a))
}

func (a *app) printCleanupHint(plan *generate.Plan, report *recovery.Report) {
	if plan.Dialect.TablesExpire {
		a.Printf("\nThe staging table expires in 7 days.\n")
	} else {
		a.Printf("\nWhen you have done with the staging table:\n  %s;\n", report.Drop)
	}
}
