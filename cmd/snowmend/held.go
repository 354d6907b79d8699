package main

import (
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/snowmend/snowmend/generate/check"
	"github.com/snowmend/snowmend/generate/expr"
	"github.com/snowmend/snowmend/generate/query"
	"github.com/snowmend/snowmend/internal/console"
	"github.com/snowmend/snowmend/internal/exit"
	"github.com/snowmend/snowmend/internal/report"
	"github.com/snowmend/snowmend/internal/settings"
	"github.com/snowmend/snowmend/internal/simulate"
	"github.com/snowmend/snowmend/warehouse"
)

func init() {
	commands["held"] = command{help: "List the events that apply would hold, and why.", grammar: &heldCommand{}}
}

type heldCommand struct {
	planFlags
	settings.WindowFlags
	Reason  []check.Reason `placeholder:"REASON" help:"List only the events held for these reasons, such as invalid."`
	Limit   uint32         `default:"50" placeholder:"N" help:"List the oldest N events, or with 0 all of them (default: 50)."`
	Samples bool           `help:"Add each payload, as tracked and as repaired. What the PII rules cover is masked, and the rest is clear text."`
}

func (*heldCommand) Help() string {
	return `It writes nothing. Where stage or apply holds events, it prints the held command that lists them.

	snowmend held fix.yaml
	snowmend held recipes --since 30d --reason invalid --limit 5 --samples`
}

func (c *heldCommand) Run(a *app) error {
	for _, reason := range c.Reason {
		if report.ReasonHints[reason] == "" {
			known := expr.MapSlice(slices.Sorted(maps.Keys(report.ReasonHints)), func(reason check.Reason) string { return string(reason) })
			return exit.Usage.Errorf("--reason %q is not one of %s", reason, strings.Join(known, ", "))
		}
	}
	request, err := c.buildRequest(a, c.WindowFlags)
	if err != nil {
		return err
	}
	session, err := a.openRequestSession(&request, warehouse.Options{ReadOnly: true})
	if err != nil {
		return err
	}
	defer session.Close()
	progress := a.StartProgress("listing", 0)
	defer progress.RemoveBar()
	plan, err := request.BuildPlan(a.ctx, session)
	if err != nil {
		return err
	}
	list, err := report.ListHeld(a.ctx, session, plan, query.HeldFilter{Reasons: c.Reason, Limit: int(c.Limit), HasPayloads: c.Samples})
	if err != nil {
		return err
	}
	progress.RemoveBar()
	for _, warning := range plan.Warnings {
		a.Log.Warn(warning.String())
	}
	return a.PrintResult(list, func() { c.printList(a, list) })
}

func (c *heldCommand) printList(a *app, list *report.HeldList) {
	a.PrintStyled(console.Bold, "Held events: %s", humanize.Comma(list.TotalCount))
	if len(c.Reason) > 0 {
		a.Printf(" with --reason %s", strings.Join(expr.MapSlice(c.Reason, func(reason check.Reason) string { return string(reason) }), ","))
	}
	a.Printf(" in %s, loaded %s to %s UTC.\n", list.Table, formatUTC(list.Window.Since), formatUTC(list.Window.Until))
	if len(list.Events) == 0 {
		return
	}
	header := []string{"EVENT_ID", "COLLECTOR_TSTAMP", "APP_ID", "REASON", "SCHEMA", "PATH", "KEYWORD", "RULE"}
	var rows [][]string
	var reasons []check.Reason
	for _, event := range list.Events {
		rows = append(rows, []string{
			event.EventID, event.Collected, event.AppID, string(event.Reason), strings.TrimPrefix(event.Schema, "iglu:"), event.Path, event.Keyword, event.Rule,
		})
		reasons = expr.AppendOnce(reasons, event.Reason)
	}
	a.Printf("\n")
	if c.Samples {
		for i, event := range list.Events {
			a.printHeldSample(header, rows[i], event)
		}
	} else {
		a.PrintTable(header, rows)
	}
	if omittedCount := list.TotalCount - int64(len(rows)); omittedCount > 0 {
		a.PrintStyled(console.Faint, "and %s more, which --limit 0 lists\n", humanize.Comma(omittedCount))
	}
	a.printReasonHints(reasons)
}

// printHeldSample prints one field per line, because a payload does not fit a table's cell.
func (a *app) printHeldSample(header, row []string, event report.HeldEvent) {
	printField := func(label, text string) {
		if text != "" {
			a.Printf("  %-16s  %s\n", strings.ToLower(label), console.EscapeControls(text))
		}
	}
	a.PrintStyled(console.Bold, "%s\n", console.EscapeControls(event.EventID))
	for i := 1; i < len(row); i++ {
		printField(header[i], row[i])
	}
	if event.Tracked != nil {
		printField("tracked", string(simulate.EncodeJSON(event.Tracked)))
	}
	if event.Repaired != nil {
		printField("repaired", string(simulate.EncodeJSON(event.Repaired)))
	}
	a.Printf("\n")
}
