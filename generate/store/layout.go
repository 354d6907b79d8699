package store

import (
	"cmp"
	"slices"
	"strings"

	"github.com/snowmend/snowmend/generate/diagnostic"
	"github.com/snowmend/snowmend/generate/recipe"
	"github.com/snowmend/snowmend/generate/route"
	"github.com/snowmend/snowmend/schema"
	"github.com/snowmend/snowmend/schema/table"
	"github.com/snowmend/snowmend/templates"
)

// The columns that a load writes itself.
const (
	LoadTstamp = "load_tstamp"
	// LoadDate is the Lake Loader's partition column, which it has the warehouse derive from load_tstamp.
	LoadDate = "load_tstamp_date"
)

// The columns that only an imported table has. They are never copied.
const (
	// ImportRowHash identifies a bad row among those with its load_tstamp.
	ImportRowHash = "snowmend_row_hash"
	// ImportID is the start time, in Unix microseconds, of the import that stored the row.
	ImportID = "snowmend_import_id"
)

// EventColumns are what Enrich splits the event's schema into, in the order of its URI.
var EventColumns = []string{"event_vendor", "event_name", "event_format", "event_version"}

// Options are what decides a Layout.
type Options struct {
	Dialect        *templates.Dialect
	Schemas        *schema.Set
	Failed, Target *table.Table
	SkipSchemas    []schema.Criterion
	LegacySchemas  []schema.Criterion
	AddColumns     bool
	// Usage is nil when the failed table was not queried.
	Usage *ColumnUsage
}

// Layout says which column of the target takes each route's payloads, and each column of the failed row.
type Layout struct {
	Options
	// Table is the target after the Additions.
	Table     *table.Table
	Additions []table.Addition

	diagnostics *diagnostic.Collector
	columns     map[*route.Route]RouteColumns
	passThrough map[string]passThroughColumn // by lower-case name
	// validationInfo is the column of those entities, where the plan adds any and there is one.
	validationInfo          *Destination
	isValidationInfoSkipped bool
}

// RouteColumns are where a route's data goes. A destination is nil where the table has no column.
type RouteColumns struct {
	Event, Entity *Destination
	// IsSkipped is set if the loader leaves this data out of the row.
	IsSkipped bool
}

func newLayout(options Options, diagnostics *diagnostic.Collector) *Layout {
	table := *options.Target
	table.Columns = slices.Clone(table.Columns)
	return &Layout{Options: options, Table: &table, diagnostics: diagnostics, columns: map[*route.Route]RouteColumns{}}
}

// PlanLayout finds, or plans to add, the columns that a recovery writes.
func PlanLayout(options Options, routes route.Routes, diagnostics *diagnostic.Collector) *Layout {
	l := newLayout(options, diagnostics)
	for _, r := range routes {
		if r.Action == route.RepairData {
			l.columns[r] = l.planRouteColumns(r)
		}
	}
	l.planValidationInfo(routes)
	l.planPassThrough()
	if l.Dialect.HidesNestedNotNull {
		l.assumeNotNull(routes)
	}
	return l
}

// GetColumns returns where a route's data goes.
func (l *Layout) GetColumns(r *route.Route) RouteColumns { return l.columns[r] }

// ListStoredSources lists where the data of a route that reaches the table can come from.
func (l *Layout) ListStoredSources(r *route.Route) (sources []recipe.Source) {
	if r.Action == route.RepairAtomic {
		sources = append(sources, recipe.SourceAtomic)
	}
	if l.columns[r].Event != nil {
		sources = append(sources, recipe.SourceEvent)
	}
	if l.columns[r].Entity != nil {
		sources = append(sources, recipe.SourceEntity, recipe.SourceDerived)
	}
	return slices.DeleteFunc(sources, func(source recipe.Source) bool { return r.Match.Source != "" && source != r.Match.Source })
}

func (l *Layout) planRouteColumns(r *route.Route) RouteColumns {
	event, entity := l.resolveDestinations(r)
	if event == nil && entity == nil {
		return RouteColumns{IsSkipped: true}
	}
	hasNoColumn := !l.hasColumn(event) && !l.hasColumn(entity)
	kinds, isKnown := l.resolveKinds(r, hasNoColumn)
	if !isKnown && hasNoColumn {
		l.diagnostics.ReportProblem(r.Rule.At,
			"%s has no column for %s, and with no connection nothing tells whether that is an event or an entity; add \"as: event\" or \"as: entity\" to the rule",
			l.Table.Name, r.Target.Key)
	}
	if as := r.Rule.As; as != "" && l.Usage == nil && !l.AddColumns && !hasNoColumn && !l.hasColumn(map[bool]*Destination{true: event, false: entity}[kinds.event]) {
		l.diagnostics.RejectPlan("%s: the rule's \"as\" disagrees with %s, which has only the other kind of column for %s; if that column is the right one, remove \"as\"",
			r.Rule.At, l.Table.Name, r.Target.Key)
	}
	// With one of the two columns there, data of the other kind is held rather than stopping the run, unless the rule names that kind.
	columns := RouteColumns{
		Event:  l.provideColumn(event, r, kinds.event, hasNoColumn || r.Rule.As == recipe.SourceEvent),
		Entity: l.provideColumn(entity, r, kinds.entity, hasNoColumn || r.Rule.As == recipe.SourceEntity),
	}
	for _, filter := range r.Rule.Where.Columns {
		if columns.Event != nil && slices.Contains(EventColumns, filter.Column) {
			l.diagnostics.AddWarning(filter.At, "Enrich leaves %s NULL when the event itself is invalid, so this filter passes over those events; match.schema picks them", filter.Column)
		}
	}
	return columns
}

func (l *Layout) resolveDestinations(r *route.Route) (event, entity *Destination) {
	event, err := l.resolveDestination(r.Target, false)
	if err != nil {
		l.diagnostics.ReportProblem(r.Rule.At, "%v", err)
		return nil, nil
	}
	entity, _ = l.resolveDestination(r.Target, true) // fails only if the event's does
	return event, entity
}

func (l *Layout) hasColumn(d *Destination) bool {
	return d != nil && l.Table.FindColumn(d.Column) != nil
}

// resolveKinds says whether a route's data is events, or entities. The failures in the window overrule the rule's "as".
// With none in the window, "as" adds no second column for a schema.
func (l *Layout) resolveKinds(r *route.Route, hasNoColumn bool) (kinds dataKinds, isKnown bool) {
	if l.Usage != nil && (l.Usage.kindsByRoute[r.ID] != (dataKinds{}) || !hasNoColumn && r.Match.Source == "") {
		return l.Usage.kindsByRoute[r.ID], true
	}
	if source := cmp.Or(r.Match.Source, r.Rule.As); source != "" {
		return dataKinds{event: source == recipe.SourceEvent, entity: source != recipe.SourceEvent}, true
	}
	return dataKinds{}, l.Usage != nil
}

// provideColumn returns the destination if its column is there or will be.
func (l *Layout) provideColumn(d *Destination, r *route.Route, isUsed, isRequired bool) *Destination {
	exists := l.hasColumn(d)
	if d == nil || !exists && (!isUsed || !isRequired && !l.AddColumns) {
		return nil
	}
	if exists && d.entity && !slices.Contains([]table.Kind{table.Array, table.JSON, table.JSONArray}, l.Table.FindColumn(d.Column).Type.Kind) {
		l.diagnostics.RejectPlan("%s in %s is not an array, so it cannot hold entities", d.Column, l.Table.Name)
		return nil
	}
	if exists && !l.AddColumns {
		return d
	}
	required, err := l.deriveColumnType(d)
	switch {
	case err != nil:
		l.diagnostics.RejectPlan("%s: %v", r.Rule.At, err)
	case !exists && d.unnamed:
		l.diagnostics.RejectPlan("%s: %s breaks its model, so it needs a column whose name ends in a hash that only the loader knows; send one valid event to have it made",
			r.Rule.At, r.Target.Key)
	case !l.AddColumns:
		statement, _ := RenderAddition(l.Dialect, l.Table.Name, l.newColumn(d.Column, required)) // shown only
		l.diagnostics.RejectPlan("%s: %s has no column %s; --add-columns makes it:\n  %s", r.Rule.At, l.Table.Name, d.Column, strings.ReplaceAll(statement, "\n", "\n  "))
	default:
		l.planAdditions(d.Column, required)
		return d
	}
	return nil
}

func (l *Layout) newColumn(name string, t table.Type) table.Addition {
	return table.Addition{Field: table.Field{Name: l.Dialect.FoldName(strings.ToLower(name)), Type: t}}
}

// planAdditions plans the additions that let a column take values of the required type.
func (l *Layout) planAdditions(name string, required table.Type) {
	plannedCount := len(l.Additions)
	if live := l.Table.FindColumn(name); live != nil {
		var additions []table.Addition
		*live, additions = ExtendColumn(*live, required)
		// A column that is still to be made is made whole.
		if i := slices.IndexFunc(l.Additions, func(a table.Addition) bool { return a.Parents == nil && a.Field.Name == live.Name }); i >= 0 {
			l.Additions[i].Field, additions = *live, nil
		}
		l.Additions = append(l.Additions, additions...)
	} else {
		addition := l.newColumn(name, required)
		l.Table.Columns, l.Additions = append(l.Table.Columns, addition.Field), append(l.Additions, addition)
	}
	if len(l.Additions) > plannedCount && l.Table.PipelineOwned {
		l.diagnostics.RejectPlan("%s is a streaming table that only its pipeline may alter, and it lacks a column or field for %s; send one valid event with that data so that the pipeline adds it, then run again without --add-columns",
			l.Table.Name, name)
	}
}

// RenderAddition renders the DDL for an addition to a table. Where the warehouse has none, it is a comment with the schema patch.
func RenderAddition(dialect *templates.Dialect, tableName table.Name, addition table.Addition) (string, error) {
	template := "add_column"
	if len(addition.Parents) > 0 {
		template = "add_field"
	}
	return dialect.Render(template, struct {
		Table table.Name
		table.Addition
	}{tableName, addition})
}
