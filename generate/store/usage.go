package store

import (
	"slices"
	"strconv"
	"strings"

	"github.com/snowmend/snowmend/generate/diagnostic"
	"github.com/snowmend/snowmend/generate/expr"
	"github.com/snowmend/snowmend/generate/recipe"
	"github.com/snowmend/snowmend/generate/route"
)

// ColumnUsage is what the window's failures say about the columns that a plan requires.
type ColumnUsage struct {
	kindsByRoute map[int]dataKinds
	// overflowingColumns are the failed table's columns with data that the target has no column or field for.
	overflowingColumns map[string]bool
	// FindNullableFields sets these: the nested fields that are NULL in copied data, and those that are NULL in the target.
	copiedNulls nestedPaths
	storedNulls map[string]bool
}

type dataKinds struct{ event, entity bool }

// NewColumnUsage is the usage of a window with no rows.
func NewColumnUsage() *ColumnUsage {
	return &ColumnUsage{kindsByRoute: map[int]dataKinds{}, overflowingColumns: map[string]bool{}}
}

// AddRow reads a row of the column usage query.
func (u *ColumnUsage) AddRow(routeID, source, overflowingColumns string) {
	id, _ := strconv.Atoi(routeID) // 0 is no route
	kinds := u.kindsByRoute[id]
	switch recipe.Source(source) {
	case recipe.SourceEvent:
		kinds.event = true
	case recipe.SourceEntity, recipe.SourceDerived:
		kinds.entity = true
	}
	u.kindsByRoute[id] = kinds
	for name := range strings.FieldsSeq(overflowingColumns) {
		u.overflowingColumns[name] = true
	}
}

// BuildOverflowList names, for AddRow, the columns of a failed row that overflow the target.
// It is nil when the layout does not depend on the window's rows.
func BuildOverflowList(options Options, routes route.Routes) *expr.Expr {
	l := newLayout(options, &diagnostic.Collector{})
	names := []*expr.Expr{expr.Text("")}
	if l.AddColumns {
		for _, column := range l.listPassThroughColumns() {
			if overflows := l.testOverflow(column); isLoaderColumn(column.Name) && overflows != expr.False {
				names = append(names, expr.If(overflows, expr.Text(" "+strings.ToLower(column.Name)), expr.Text("")))
			}
		}
	}
	if len(names) == 1 && !slices.ContainsFunc(routes, l.dependsOnUsage) {
		return nil
	}
	return expr.JoinTexts(expr.NewList(names...), "")
}

// testOverflow is true for a row whose value in the column requires a column or field that the target lacks.
func (l *Layout) testOverflow(column passThroughColumn) *expr.Expr {
	live := l.Table.FindColumn(column.Name)
	if live == nil {
		return HasData(column.value)
	}
	if _, additions := ExtendColumn(*live, column.Type); len(additions) == 0 {
		return expr.False
	}
	return expr.NotNull(l.NewLoader(nil).CheckCopy(column.value, column.Field, live, nil).FindFirst())
}

func (l *Layout) dependsOnUsage(r *route.Route) bool {
	if r.Action != route.RepairData {
		return false
	}
	if r.Superseded != nil {
		if d, _ := l.resolveDestination(validationInfo, true); d != nil && !l.hasColumn(d) {
			return true
		}
	}
	event, entity := l.resolveDestinations(r)
	if r.Match.Source != "" || event == nil && entity == nil {
		return false
	}
	lacksEvent, lacksEntity := !l.hasColumn(event), !l.hasColumn(entity)
	return lacksEvent && (l.AddColumns || r.Rule.As == recipe.SourceEvent) ||
		lacksEntity && (l.AddColumns || r.Rule.As == recipe.SourceEntity) || lacksEvent && lacksEntity
}
