package main

import (
	"io"

	"github.com/snowmend/snowmend/generate"
	"github.com/snowmend/snowmend/generate/query"
	"github.com/snowmend/snowmend/internal/recovery"
	"github.com/snowmend/snowmend/internal/settings"
	"github.com/snowmend/snowmend/warehouse"
)

func init() {
	commands["sql"] = command{help: "Print the SQL that repairs and inserts the events.", grammar: &sqlCommand{}}
}

type sqlCommand struct {
	planFlags
	settings.WindowFlags
	Select bool `xor:"statement" help:"Print only the SELECT of the rows that would go in."`
	Held   bool `xor:"statement" help:"Print the query for the events that would be held, with their reasons."`
}

func (*sqlCommand) Help() string {
	return `The SQL goes to stdout, and nothing else does. It is safe to run again, one run at a time, but has no undo.

	snowmend sql fix.yaml --since 14d > recover.sql
	snowmend sql --schema iglu:com.acme/user/jsonschema/2-0-1 --to iglu:com.acme/user/jsonschema/2-0-0

With an export of INFORMATION_SCHEMA.COLUMNS it needs no connection:

	snowmend sql fix.yaml --dialect bigquery --columns columns.csv --until 2026-03-31`
}

func (c *sqlCommand) Run(a *app) error {
	plan, err := c.buildPlan(a)
	if err != nil {
		return err
	}
	sql, err := c.renderScript(a, plan)
	if err != nil {
		return err
	}
	for _, warning := range plan.Warnings {
		a.Log.Warn(warning.String())
	}
	return a.PrintResult(struct {
		Plan   string       `json:"plan"`
		Table  string       `json:"table"`
		Window query.Window `json:"window"`
		Apply  string       `json:"apply"`
		SQL    string       `json:"sql"`
	}{plan.Hash, plan.Target.Name.String(), plan.Window, c.formatApplyCommand(a, plan, limitFlags{}), sql}, func() { _, _ = io.WriteString(a.Out, sql) })
}

func (c *sqlCommand) renderScript(a *app, plan *generate.Plan) (string, error) {
	kind := generate.InsertScript
	if c.Select {
		kind = generate.SelectScript
	} else if c.Held {
		kind = generate.HeldScript
	} else if err := warehouse.CheckWritable(plan.Good); err != nil {
		return "", err
	}
	return plan.RenderScript(kind, wrapCommand(c.listApplyArguments(a, plan, limitFlags{})))
}

func (c *sqlCommand) buildPlan(a *app) (*generate.Plan, error) {
	if len(a.settings.Columns) > 0 || a.flags.Dialect != "" {
		return recovery.BuildPlanFromExport(a.settings, c.Until != "", func() (recovery.Request, error) { return c.buildRequest(a, c.WindowFlags) })
	}
	request, err := c.buildRequest(a, c.WindowFlags)
	if err != nil {
		return nil, err
	}
	session, err := a.openRequestSession(&request, warehouse.Options{ReadOnly: true})
	if err != nil {
		return nil, err
	}
	defer session.Close()
	return request.BuildPlan(a.ctx, session)
}
