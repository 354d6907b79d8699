//go:build cgo

package e2e

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/snowmend/snowmend/generate/pii"
	"github.com/snowmend/snowmend/generate/recipe"
	"github.com/snowmend/snowmend/internal/simulate"
	"github.com/snowmend/snowmend/internal/testing/engine/engines"
	"github.com/snowmend/snowmend/schema"
	"github.com/snowmend/snowmend/schema/table"
)

var (
	until = time.Date(2026, 3, 10, 0, 0, 0, 0, time.UTC)
	since = until.AddDate(0, 0, -14)
)

// scenario is one recovery: what was tracked, the recipe, and what should become of each event.
type scenario struct {
	rules       []recipe.Rule
	schemas     []*schema.Schema
	unpublished []schema.Key // not yet in the registry when the events were tracked
	broken      []schema.Key // in the registry then, but invalid
	pii         pii.Config
	skip        []schema.Criterion
	events      []event
	columnsFor  []schemaUsage // the good table has these columns even if no event goes in

	tables                                   map[string]string // the good table's name, by engine
	goodOverrides, failedOverrides           tableOverrides
	wide, legacy, addColumns, keepLoadTstamp bool
}

// schemaUsage is a schema URI and whether it is used as an entity.
type schemaUsage struct {
	uri    string
	entity bool
}

// tableOverrides describes how a table differs from one that has loaded every valid payload of the scenario.
type tableOverrides struct {
	Lacks         []string       // column or column.field
	Lengths       map[string]int // of atomic columns
	NotNull       []string       `json:"not_null"`
	Native        bool           // DuckDB's JSON and TIMESTAMPTZ, in place of the loader's text and TIMESTAMP
	PartitionedBy string         `json:"partitioned_by"`
	Reversed      bool           // the order of columns, and of fields at every depth
}

// event is a tracked event and its expected outcome. Without one it is valid, and starts in the good table.
type event struct {
	name     string
	tracked  simulate.Tracked
	loadedAt time.Time

	repaired         *simulate.Tracked // it is inserted as if the tracker had sent this
	stored           map[string]any    // literal expected values of some of that row's columns
	held             string            // "KEYWORD or REASON at PATH", either part alone, or "any"
	duplicate        bool
	unmatched        bool
	anyOutcome       bool              // it may go in or be held
	malformedFailure *simulate.Failure // added to its failures; it may be held or unmatched
}

// newEvent makes the nth event of a scenario.
func newEvent(name string, n, daysAgo int) event {
	loadedAt := until.AddDate(0, 0, -daysAgo).Add(-time.Hour)
	collected := loadedAt.Add(-time.Minute + time.Duration(n)*time.Millisecond)
	return event{name: name, loadedAt: loadedAt, tracked: simulate.Tracked{Atomic: simulate.Row{
		"app_id": "shop", "platform": "web", "event": "page_view", "v_collector": "ssc-3.7.0", "v_etl": "enrich-6.10.0",
		"event_id": fmt.Sprintf("00000000-0000-4000-8000-%012d", n), "event_fingerprint": fmt.Sprintf("f%d", n),
		"collector_tstamp": simulate.FormatTime(collected), "etl_tstamp": simulate.FormatTime(collected.Add(time.Second)),
	}}}
}

// attachPayload returns the tracked event with one payload, as its self-describing event or its only entity.
func attachPayload(tracked simulate.Tracked, item simulate.Data, entity bool) simulate.Tracked {
	if entity {
		tracked.Contexts = simulate.WrapEntities(item)
		return tracked
	}
	tracked.Unstruct, tracked.Atomic = simulate.WrapEvent(item), maps.Clone(tracked.Atomic)
	tracked.Atomic["event"] = "unstruct"
	return tracked
}

// tableFixture is the tables and rows that one loader produces for a scenario.
type tableFixture struct {
	good, failed         *table.Table
	goodRows, failedRows []simulate.Row
	// complete is the good table with nothing lacking, by whose types rows are compared.
	complete  *table.Table
	recovered []simulate.Row // in the order of the repaired events
}

func (s *scenario) getStyle(target *engines.Target) simulate.Style {
	if s.legacy {
		return simulate.BigQueryLegacy
	}
	return target.Style
}

func (s *scenario) buildFixture(style simulate.Style) (*tableFixture, error) {
	currentEnricher := simulate.Enricher{Schemas: schema.NewSet(s.schemas...), PII: s.pii}
	originalEnricher := simulate.Enricher{PII: s.pii, Broken: s.broken, Schemas: schema.NewSet(slices.DeleteFunc(slices.Clone(s.schemas),
		func(late *schema.Schema) bool { return slices.Contains(s.unpublished, late.Key) })...)}
	good := &simulate.Loader{Style: style, Schemas: currentEnricher.Schemas, Skip: s.skip}
	failed := &simulate.Loader{Style: style, Schemas: currentEnricher.Schemas}
	for _, column := range s.columnsFor {
		if err := good.AddColumn(column.uri, column.entity); err != nil {
			return nil, err
		}
	}
	if err := failed.AddColumn(expandURI("sp/failure/1-0-0"), true); err != nil {
		return nil, err
	}
	w := &tableFixture{}
	load := func(loader *simulate.Loader, enriched simulate.Enriched, e event, rows *[]simulate.Row) error {
		row, err := loader.BuildRow(enriched, e.loadedAt)
		*rows = append(*rows, row)
		return err
	}
	add := func(e event) error {
		enriched, err := originalEnricher.EnrichEvent(e.tracked)
		if err != nil {
			return err
		}
		if e.malformedFailure != nil {
			enriched.Failures = append(enriched.Failures, *e.malformedFailure)
		}
		hasOutcome := e.repaired != nil || e.held != "" || e.duplicate || e.unmatched || e.anyOutcome || e.malformedFailure != nil
		if hasOutcome != (len(enriched.Failures) > 0) {
			return fmt.Errorf("an event has an expected outcome if and only if it fails, and its failures are %v", enriched.Failures)
		}
		if !hasOutcome {
			return load(good, enriched, e, &w.goodRows)
		}
		if err := load(failed, enriched, e, &w.failedRows); err != nil {
			return err
		}
		if e.repaired == nil {
			enriched.Failures = nil
			return load(good, enriched, e, new([]simulate.Row)) // for the columns of its valid parts
		}
		if enriched, err = currentEnricher.EnrichEvent(*e.repaired); err != nil || len(enriched.Failures) > 0 {
			return fmt.Errorf("the repaired event is not valid: %v, %v", enriched.Failures, err) //nolint:errorlint // it may be nil
		}
		return load(good, enriched, e, &w.recovered)
	}
	for _, e := range s.events {
		if err := add(e); err != nil {
			return nil, fmt.Errorf("%s: %w", e.name, err)
		}
	}

	w.complete, w.good, w.failed = good.BuildTable(table.Name{}), good.BuildTable(table.Name{}), failed.BuildTable(table.Name{})
	if !s.wide {
		w.dropUnusedColumns()
	}
	w.good.Columns, w.failed.Columns = s.goodOverrides.applyToFields(w.good.Columns, ""), s.failedOverrides.applyToFields(w.failed.Columns, "")
	if s.goodOverrides.PartitionedBy != "" {
		w.good.Partition = table.Partition{Column: s.goodOverrides.PartitionedBy, Span: 24 * time.Hour, Required: true}
	}
	return w, nil
}

// dropUnusedColumns drops the atomic columns that nothing uses, which makes every engine quicker.
func (w *tableFixture) dropUnusedColumns() {
	used := map[string]bool{}
	for _, name := range strings.Fields(`load_tstamp event_vendor event_name event_format event_version dvce_created_tstamp dvce_sent_tstamp true_tstamp`) {
		used[name] = true
	}
	for _, row := range slices.Concat([]simulate.Row{newEvent("", 0, 0).tracked.Atomic}, w.goodRows, w.failedRows, w.recovered) {
		for name := range row {
			used[name] = true
		}
	}
	for _, definition := range []*table.Table{w.good, w.failed} {
		definition.Columns = slices.DeleteFunc(definition.Columns, func(column table.Field) bool {
			_, atomic := table.LookupAtomicColumn(column.Name)
			return atomic && !used[column.Name]
		})
	}
}

func (s tableOverrides) applyToFields(fields []table.Field, prefix string) []table.Field {
	var shaped []table.Field
	for _, field := range fields {
		if path := prefix + field.Name; !slices.Contains(s.Lacks, path) {
			field.Type = s.applyToType(field.Type, path)
			field.NotNull = field.NotNull || slices.Contains(s.NotNull, path)
			shaped = append(shaped, field)
		}
	}
	if s.Reversed {
		slices.Reverse(shaped)
	}
	return shaped
}

func (s tableOverrides) applyToType(t table.Type, path string) table.Type {
	if s.Native && t.Kind == table.JSON {
		return table.Type{Kind: table.Other, Name: "JSON"}
	}
	if s.Native && t.Kind == table.Timestamp {
		t.Kind = table.ZonedTimestamp
	}
	if t.Element != nil {
		t.Element = new(s.applyToType(*t.Element, path))
	}
	t.Fields, t.Length = s.applyToFields(t.Fields, path+"."), s.Lengths[path]
	return t
}
