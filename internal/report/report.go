// Package report writes the page on which a reviewer reads a staged recovery.
package report

import (
	"context"
	"embed"
	"html/template"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/snowmend/snowmend/generate"
	"github.com/snowmend/snowmend/generate/check"
	"github.com/snowmend/snowmend/generate/expr"
	"github.com/snowmend/snowmend/generate/query"
	"github.com/snowmend/snowmend/generate/recipe"
	"github.com/snowmend/snowmend/internal/console"
	"github.com/snowmend/snowmend/internal/recovery"
	"github.com/snowmend/snowmend/warehouse"
)

//go:embed page.html page.css
var files embed.FS

// Page is the data of the page.html template.
type Page struct {
	Plan   *generate.Plan
	Report *recovery.Report
	// Recipes are the texts that the plan's rules were read from.
	Recipes []File
	SQL     string
	// Apply is the command that applies exactly this plan.
	Apply string
	// HeldEvents are the first few of each hold reason.
	HeldEvents []HeldEvent
	// ColumnStepCounts are the events that each step of "fix_columns" changes.
	ColumnStepCounts map[SampleKey]int64
	// Samples are nil unless payload values may be shown.
	Samples   Samples
	CreatedAt time.Time
}

// ReadEvents sets p.HeldEvents, p.ColumnStepCounts and, if hasSamples, p.Samples. Each that is not empty runs the plan once more.
func (p *Page) ReadEvents(ctx context.Context, session warehouse.Warehouse, hasSamples bool) (err error) {
	if p.Report.Held > 0 {
		held, err := ListHeld(ctx, session, p.Plan, query.HeldFilter{LimitPerReason: 5, Limit: 500, HasPayloads: hasSamples})
		if err != nil {
			return err
		}
		p.HeldEvents = held.Events
	}
	if hasSamples {
		if p.Samples, err = ReadSamples(ctx, session, p.Plan); err != nil {
			return err
		}
	}
	p.ColumnStepCounts, err = ReadColumnSteps(ctx, session, p.Plan, p.Samples)
	return err
}

// HasValues reports whether the page may show payload values.
func (p *Page) HasValues() bool { return p.Samples != nil }

// File is a named text.
type File struct{ Name, Text string }

// Write writes one HTML document to w, with no scripts or external resources.
func (p *Page) Write(w io.Writer) error {
	page, err := template.New("page.html").Funcs(template.FuncMap{
		"formatCount":      humanize.Comma,
		"formatTime":       func(at time.Time) string { return at.UTC().Format(time.DateTime) },
		"formatPercentage": formatPercentage,
		"escapeControls":   escapeControls,
		"formatPath":       func(path string) string { return console.EscapeControls(console.TruncatePath(path)) },
		"formatPayload":    func(payload any) string { return formatTruncated(payload, maxPayloadLength) },
		"getHint":          func(reason check.Reason) string { return ReasonHints[reason] },
		"subtractCount":    func(total int64, count int) int64 { return total - int64(count) },
		"countLines":       func(text string) int64 { return int64(strings.Count(text, "\n")) },
	}).ParseFS(files, "*")
	if err != nil {
		return err
	}
	return page.Execute(w, p)
}

// escapeControls escapes the control characters in text, which could hide or reorder it, and keeps line breaks.
func escapeControls(text string) string {
	lines := strings.Split(strings.NewReplacer("\r\n", "\n", "\t", "    ").Replace(text), "\n")
	for i, line := range lines {
		lines[i] = console.EscapeControls(line)
	}
	return strings.Join(lines, "\n")
}

// formatPercentage formats part/total, and never rounds to 0% or 100%.
func formatPercentage(part, total int64) string {
	percent := 100 * float64(part) / float64(max(total, 1))
	switch {
	case part > 0 && percent < 0.1:
		return "under 0.1%"
	case part < total && percent > 99.9:
		return "over 99.9%"
	}
	return humanize.FtoaWithDigits(percent+0.05, 1) + "%"
}

// ListLimits lists the ways in which this plan's rows can differ from those of events that had never failed.
func (p *Page) ListLimits() []string {
	hasRule := func(test func(recipe.Rule) bool) bool { return slices.ContainsFunc(p.Plan.Rules, test) }
	var limits []string
	add := func(applies bool, text string) {
		if applies {
			limits = append(limits, text)
		}
	}
	repairsData := hasRule(func(rule recipe.Rule) bool { return !rule.Discard && !rule.IsAtomic() })
	add(repairsData, "The JavaScript, SQL query and API request enrichments ran without the invalid event or entity, and do not run again.")
	add(repairsData, "So did event specification inference, bot detection and identity: their entities may be absent, or differ.")
	add(repairsData, "A recovered entity comes after the valid ones of its schema, since Enrich does not record where it stood.")
	add(hasRule(func(rule recipe.Rule) bool { return rule.To != nil || len(rule.ListSteps()) > 0 }),
		"event_fingerprint stays that of the event as it was tracked, not of the repaired one.")
	add(hasRule(func(rule recipe.Rule) bool { return rule.IsAtomic() }),
		"Enrichments ran without an atomic value that could not be parsed, and on the whole of one that was too long.")
	add(hasRule(func(rule recipe.Rule) bool { return len(rule.FixColumns) > 0 }),
		"Enrichments ran on the columns as they were before fix_columns, so what they derived from a changed column stays as it was.")
	add(hasRule(func(rule recipe.Rule) bool { return rule.Discard || rule.OtherwiseDiscard }),
		"Discarded data is not in the row. Neither is the output of a failed enrichment, which later enrichments lacked too.")
	add(p.Plan.Dialect.StripsNulls, "The loader removed null members from the failed data, so a property that was null cannot be told from a missing one.")
	add(!p.Plan.KeepLoadTstamp, "load_tstamp is the time of the recovery.")
	return limits
}

// Reason is a hold reason with its count, and the first of its events.
type Reason struct {
	recovery.ReasonCount
	Listed []HeldEvent
}

// ListReasons lists the report's hold reasons, most frequent first.
func (p *Page) ListReasons() []Reason {
	listed := map[query.HoldReason][]HeldEvent{}
	for _, event := range p.HeldEvents {
		listed[event.HoldReason] = append(listed[event.HoldReason], event)
	}
	return expr.MapSlice(p.Report.Reasons, func(count recovery.ReasonCount) Reason { return Reason{count, listed[count.HoldReason]} })
}
