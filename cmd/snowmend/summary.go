package main

import (
	"cmp"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/snowmend/snowmend/generate/check"
	"github.com/snowmend/snowmend/generate/expr"
	"github.com/snowmend/snowmend/internal/console"
	"github.com/snowmend/snowmend/internal/ledger"
	"github.com/snowmend/snowmend/internal/recovery"
	"github.com/snowmend/snowmend/internal/report"
)

// maxPrintedReasons limits the reasons in text output; --json lists all.
const maxPrintedReasons = 15

func (a *app) logWarnings(report *recovery.Report) {
	for _, warning := range report.Warnings {
		a.Log.Warn(warning)
	}
}

func formatUTC(at time.Time) string { return at.UTC().Format(time.DateTime) }

func (a *app) printSummary(report *recovery.Report) {
	for _, resumed := range report.Resumed {
		a.printSummary(resumed)
		a.Printf("\n")
	}
	verb := cmp.Or(map[string]string{recovery.Counted: "Would insert", recovery.Staged: "Staged"}[report.Status], "Inserted")
	a.PrintStyled(console.Bold, "%s %s of %s matched events", verb, humanize.Comma(report.Inserted), humanize.Comma(report.Matched))
	a.Printf(" in %s: %s duplicates, %s held.\n", report.Table, humanize.Comma(report.Duplicates), humanize.Comma(report.Held))
	a.Printf("Window %s to %s UTC, plan %s", formatUTC(report.Window.Since), formatUTC(report.Window.Until), report.Plan)
	if report.Run != "" {
		a.Printf(", run %s", report.Run)
	}
	a.Printf(".\n")
	if report.Run != "" && report.Status != ledger.Done {
		a.PrintStyled(console.Yellow, "The run is %s, with %s events to go. The same command takes them.\n", report.Status, humanize.Comma(report.Remaining))
	}
	a.printUnmatched(report)
	if report.Erased > 0 {
		a.Printf("Of the duplicates, %s were in the table before and have been deleted since. They stay deleted.\n", humanize.Comma(report.Erased))
	}
	if report.Bytes > 0 {
		a.Printf("It scans about %s.\n", humanize.IBytes(uint64(report.Bytes)))
	}
	if len(report.AddedColumns) > 0 {
		a.Printf("New columns and fields: %s.\n", strings.Join(report.AddedColumns, ", "))
	}
	var rules [][]string
	for _, rule := range report.Rules {
		rules = append(rules, []string{rule.Rule, humanize.Comma(rule.Matched), humanize.Comma(rule.Changed), humanize.Comma(rule.Discarded)})
	}
	a.Printf("\n")
	a.PrintTable([]string{"RULE", "MATCHED", "CHANGED", "DISCARDED"}, rules)
	a.printReasons(report.Reasons)
	if report.HeldCommand != "" {
		a.Printf("\nTo list the held events:\n  %s\n", report.HeldCommand)
	}
}

func (a *app) printUnmatched(report *recovery.Report) {
	if report.Unmatched > 0 {
		a.Printf("Failed events that no rule matches: %s. \"snowmend inspect\" shows their causes.\n", humanize.Comma(report.Unmatched))
	}
}

func (a *app) printReasons(reasons []recovery.ReasonCount) {
	if len(reasons) == 0 {
		return
	}
	var rows [][]string
	var kinds []check.Reason
	for _, r := range reasons[:min(len(reasons), maxPrintedReasons)] {
		rows = append(rows, []string{humanize.Comma(r.Events), string(r.Reason), strings.TrimPrefix(r.Schema, "iglu:"), r.Path, r.Keyword})
		kinds = expr.AppendOnce(kinds, r.Reason)
	}
	a.Printf("\n")
	a.PrintTable([]string{"HELD", "REASON", "SCHEMA", "PATH", "KEYWORD"}, rows)
	if more := len(reasons) - len(rows); more > 0 {
		a.PrintStyled(console.Faint, "and %d more reasons, which --json lists\n", more)
	}
	a.printReasonHints(kinds)
}

func (a *app) printReasonHints(reasons []check.Reason) {
	for _, reason := range reasons {
		a.PrintStyled(console.Faint, "%s: %s\n", reason, report.ReasonHints[reason])
	}
}

func (a *app) printDBTHint(report *recovery.Report) {
	if r := report.Recovered; r != nil {
		a.Printf("\nThe events were collected from %s to %s UTC.\nSnowplow's dbt models will skip them unless, once they are in the good table, you run:\n  %s\n",
			formatUTC(r.FirstCollected), formatUTC(r.LastCollected), r.DBT)
	}
}
