package main

import (
	"errors"
	"strings"
	"time"

	"github.com/snowmend/snowmend/internal/exit"
	"github.com/snowmend/snowmend/internal/inspect"
	"github.com/snowmend/snowmend/internal/settings"
	"github.com/snowmend/snowmend/schema"
	"github.com/snowmend/snowmend/warehouse"
)

func init() {
	commands["inspect"] = command{help: "Count failed events by cause.", grammar: &inspectCommand{}}
}

// scopeFlags select the failures that inspect and suggest read.
type scopeFlags struct {
	settings.WindowFlags
	Schema   []string     `placeholder:"URI" help:"Only the failures of these schemas; * stands for any part of a version."`
	AppID    []string     `name:"app-id" placeholder:"ID" help:"Only the events of these apps."`
	Lookback settings.Age `placeholder:"AGE" default:"3d" help:"How long before the window to look for events that are in the good table already (default: 3d)."`
}

// withScope connects, reads both tables' columns, and calls use with the scope.
func (f scopeFlags) withScope(a *app, use func(*inspect.Scope) error) (err error) {
	scope := &inspect.Scope{AppIDs: f.AppID, Lookback: time.Duration(f.Lookback)}
	for _, uri := range f.Schema {
		criterion, err := schema.ParseCriterion(uri)
		if err != nil {
			return exit.Usage.Errorf("--schema: %w", err)
		}
		scope.Schemas = append(scope.Schemas, criterion)
	}
	if scope.Window.Since, scope.Window.Until, err = f.ResolveWindow(time.Now()); err != nil {
		return err
	}
	if err := a.settings.RequireKeys("warehouse", "good", "failed"); err != nil {
		return err
	}
	if scope.Warehouse, err = a.openWarehouse(warehouse.Options{ReadOnly: true}); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, scope.Warehouse.Close()) }()
	if _, _, err := a.resolveTableNames(scope.Warehouse.ResolveName); err != nil {
		return err
	}
	if err := scope.LoadTables(a.ctx, a.settings.Good, a.settings.Failed); err != nil {
		return err
	}
	return use(scope)
}

// startWindowCommand returns command with the settings and the window that the user passed to this one.
func (f scopeFlags) startWindowCommand(a *app, command string) *commandLine {
	line := planFlags{}.startCommandLine(a, command)
	line.addSettingFlags()
	line.addFlag("since", f.Since)
	line.addFlag("until", f.Until)
	return line
}

type inspectCommand struct {
	scopeFlags
	Limit   uint `placeholder:"N" default:"50" help:"How many causes to show, by unrecovered events (default: 50)."`
	Samples bool `help:"Also show a few payloads and error messages for each cause. They are clear text, and may hold personal data."`
}

func (*inspectCommand) Help() string {
	return `Counts every failure of every event, so an event with two causes shows under both.
It writes nothing, and reads no payload value out of the warehouse unless --samples is given.

	snowmend inspect
	snowmend inspect --since 30d --app-id ios
	snowmend inspect --schema "iglu:com.example/product/jsonschema/1-*-*" --samples`
}

func (c *inspectCommand) Run(a *app) error {
	return c.withScope(a, func(scope *inspect.Scope) error {
		progress := a.StartProgress("counting", 0)
		inspection, err := inspect.Inspect(a.ctx, scope, int(min(c.Limit, 1<<30)))
		if err == nil && c.Samples && len(inspection.Causes) > 0 {
			err = inspection.AddSamples(a.ctx, scope)
		}
		progress.RemoveBar()
		if err != nil {
			return err
		}
		report := inspect.NewReport(a.ctx, inspection, a.newResolver, a.RedactSecrets)
		next := c.startWindowCommand(a, "suggest")
		next.addFlag("schema", c.Schema...)
		next.addFlag("app-id", c.AppID...)
		return a.PrintResult(report, func() { report.PrintText(a.Console, strings.Join(next.words, " ")) })
	})
}
