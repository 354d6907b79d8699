package inspect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/snowmend/snowmend/internal/console"
	"github.com/snowmend/snowmend/schema"
	"github.com/snowmend/snowmend/schema/iglu"
)

// Report is the output of the inspect command.
type Report struct {
	*Inspection
	// InvalidSchemas has, by URI, a description of each schema that Enrich rejected.
	InvalidSchemas map[string]string `json:"invalid_schemas,omitempty"`
}

// NewReport truncates the long names in inspection, and describes each schema that Enrich rejected. It calls newResolver only if there is one.
func NewReport(ctx context.Context, inspection *Inspection, newResolver func() (*iglu.Resolver, error), redact func(string) string) Report {
	descriptions := map[string]string{}
	getResolver := sync.OnceValues(newResolver)
	for _, finding := range inspection.Causes {
		key, err := schema.ParseKey(finding.Schema)
		if err != nil || !finding.IsInvalidSchema() || descriptions[finding.Schema] != "" {
			continue
		}
		resolver, err := getResolver()
		if err == nil {
			_, err = resolver.FetchSchema(ctx, key)
		}
		switch {
		case err == nil:
			descriptions[finding.Schema] = "snowmend finds no error in the registry's current copy"
		case errors.Is(err, schema.ErrInvalidSchema):
			descriptions[finding.Schema] = redact(err.Error())
		default:
			descriptions[finding.Schema] = "cannot read the registry's copy: " + redact(err.Error())
		}
	}
	for _, finding := range inspection.Causes {
		finding.Path = console.TruncatePath(finding.Path)
		finding.Schema, finding.Source = console.TruncateValue(finding.Schema), console.TruncateValue(finding.Source)
	}
	return Report{inspection, descriptions}
}

// describeViolation names the keyword and path of a cause.
func describeViolation(cause Cause) string {
	if cause.IsInvalidSchema() {
		return "invalid schema at " + cause.Path
	}
	return cause.FormatViolation()
}

// PrintText writes the report to output as a table of causes, followed by any samples, and suggestCommand if events are unrecovered.
func (report Report) PrintText(output *console.Console, suggestCommand string) {
	inspection := report.Inspection
	const minute = "2006-01-02 15:04"
	window := inspection.Window
	output.Printf("%s, %s to %s UTC\n", inspection.Table, window.Since.Format(minute), window.Until.Format(minute))
	if inspection.Events == 0 {
		output.Printf("No failed events. To look further back, pass --since.\n")
		return
	}
	output.Printf("Failed events: %s. Recovered already: %s.\n\n", humanize.Comma(inspection.Events), humanize.Comma(inspection.Recovered))

	trend := NewTrend(window)
	// An origin is listed twice if only some of its causes have unrecovered events.
	type section struct {
		origin      string
		isRecovered bool
	}
	var sections []section
	rowsBySection := map[section][][]string{}
	for _, finding := range inspection.Causes {
		key := section{finding.FormatOrigin(), finding.countUnrecovered() == 0}
		if rowsBySection[key] == nil {
			sections, rowsBySection[key] = append(sections, key), [][]string{{key.origin}}
		}
		rowsBySection[key] = append(rowsBySection[key], []string{
			"  " + cmp.Or(describeViolation(finding.Cause), "all"), humanize.Comma(finding.Events), humanize.Comma(finding.Recovered),
			trend.RenderSparkline(finding.Days), formatAge(finding.FirstSeen), formatAge(finding.LastSeen), formatTopApps(finding.AppIDs),
		})
	}
	var rows [][]string
	for _, key := range sections {
		rows = append(rows, rowsBySection[key]...)
	}
	output.PrintTable([]string{"CAUSE", "EVENTS", "RECOVERED", strings.ToUpper(trend.FormatTitle()), "FIRST", "LAST", "APPS"}, rows)
	if inspection.Incomplete {
		output.Printf("\nRarer causes are left out. Raise --limit, or narrow with --schema or --app-id.\n")
	}
	for _, uri := range slices.Sorted(maps.Keys(report.InvalidSchemas)) {
		output.Printf("\nEnrich rejected the schema %s itself, and did not validate the data:\n  %s\n", uri, console.EscapeControls(report.InvalidSchemas[uri]))
	}
	printSamples(output, inspection.Causes)
	if inspection.countUnrecovered() > 0 {
		output.PrintStyled(console.Faint, "\nTo draft a recipe: %s > fix.yaml\n", console.EscapeControls(suggestCommand))
	}
}

func printSamples(output *console.Console, findings []*Finding) {
	for _, finding := range findings {
		if len(finding.Samples) > 0 {
			output.PrintStyled(console.Bold, "\n%s\n", console.EscapeControls(strings.TrimSpace(finding.FormatOrigin()+"  "+describeViolation(finding.Cause))))
		}
		for _, sample := range finding.Samples {
			output.Printf("  - %s\n", truncateSample(cmp.Or(string(sample.Data), "no data")))
			if sample.Message != "" {
				output.PrintStyled(console.Faint, "    %s\n", truncateSample(sample.Message))
			}
		}
	}
}

func truncateSample(text string) string {
	const limit = 400
	if runes := []rune(text); len(runes) > limit {
		text = fmt.Sprintf("%s… (%s characters; --json has them all)", string(runes[:limit]), humanize.Comma(int64(len(runes))))
	}
	return console.EscapeControls(text)
}

func formatAge(at time.Time) string {
	switch age := time.Since(at); {
	case age < time.Hour:
		return fmt.Sprintf("%dm ago", age/time.Minute)
	case age < 48*time.Hour:
		return fmt.Sprintf("%dh ago", age/time.Hour)
	default:
		return fmt.Sprintf("%dd ago", age/(24*time.Hour))
	}
}

func formatTopApps(events map[string]int64) string {
	const limit = 3
	apps := slices.SortedFunc(maps.Keys(events), func(a, b string) int { return cmp.Or(cmp.Compare(events[b], events[a]), cmp.Compare(a, b)) })
	if i := slices.Index(apps, ""); i >= 0 {
		apps[i] = "(none)"
	}
	if len(apps) > limit {
		return fmt.Sprintf("%s +%d", strings.Join(apps[:limit], ", "), len(apps)-limit)
	}
	return strings.Join(apps, ", ")
}
