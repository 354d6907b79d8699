package query

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/snowmend/snowmend/generate/check"
	"github.com/snowmend/snowmend/generate/expr"
	"github.com/snowmend/snowmend/generate/store"
	"github.com/snowmend/snowmend/schema/table"
)

// Outcome is what becomes of a matched row.
type Outcome string

// The outcomes.
const (
	Inserted  Outcome = "insert"
	Duplicate Outcome = "duplicate"
	Held      Outcome = "held"
)

// HoldReason is why an event is held.
type HoldReason struct {
	Reason  check.Reason `json:"reason"`
	Schema  string       `json:"schema,omitempty"`
	Path    string       `json:"path,omitempty"`
	Keyword string       `json:"keyword,omitempty"`
}

// ParseHoldReason reads the columns reason, schema_uri, keyword and path, with "" for NULL.
func ParseHoldReason(columns []string) HoldReason {
	return HoldReason{Reason: check.Reason(columns[0]), Schema: columns[1], Keyword: columns[2], Path: columns[3]}
}

// Group is a row of the counts: matched rows of one day with the same outcome and effects.
type Group struct {
	Outcome             Outcome
	Reason              HoldReason // if held
	DuplicateSourceMask int        // a sum of InTable, InLedger and InOldLedger
	Day                 time.Time
	Rows                int64

	// Matched, Discarded and Changed are indexes into the plan's rules; Changed has the steps that changed the payload.
	Matched, Discarded []int
	Changed            map[int][]int

	FirstCollected, LastCollected, FirstDerived, FirstLoaded time.Time
	FirstSlice, LastSlice                                    int64
	// WindowRowCount counts all of the window's failed rows, in the same snapshot as the outcomes.
	WindowRowCount int64
}

const discardedMark = "discarded"

// EnrichedMicros is the work table's column with a recovered row's etl_tstamp. It is NULL unless the plan has KeepLoadTstamp.
var EnrichedMicros = expr.ReadAlias("enriched_at", expr.Int64)

// listCountedColumns are what the counts and the ledger's keys read from "deduplicated", besides the identity and the reasons.
func (e *events) listCountedColumns() []expr.Item {
	enriched := expr.Null(expr.Int64)
	if live := e.Layout.Table.FindColumn("etl_tstamp"); e.KeepLoadTstamp && live != nil && e.readTimestamp(live.Name) != nil {
		enriched = expr.ToMicros(e.buildAtomicValue(*live))
	}
	derived := ReadColumn(e.Failed, "", "collector_tstamp")
	if live := e.Layout.Table.FindColumn("derived_tstamp"); live != nil && e.Failed.FindColumn(live.Name) != nil {
		derived = e.buildAtomicValue(*live)
	}
	return []expr.Item{
		{Value: e.effects}, {Name: "derived_at", Value: expr.ToMicros(derived)},
		{Name: "window_row_count", Value: e.buildRowCount()}, {Name: EnrichedMicros.Text, Value: enriched},
	}
}

// buildRowCount is a scalar subquery that counts the window's failed rows, matched or not. It reads only load_tstamp.
func (s Source) buildRowCount() *expr.Expr {
	// An error in this template also fails every statement that reads the window.
	sql, _ := s.Dialect.Render("row_count", Selection{Table: s.Failed.Name, Where: IsLoadedBetween(s.Failed, "", s.Window.Since, s.Window.Until)})
	return expr.NewRawSQL(sql, expr.Int64)
}

// RenderRowCount renders the query for Group.WindowRowCount, for a window that has no group.
func (s *Statements) RenderRowCount() (string, error) {
	return s.recovery.Dialect.Render("probe", []expr.Item{{Name: "window_row_count", Value: s.recovery.buildRowCount()}})
}

// RenderCounts renders the query whose rows ParseGroup reads: from a work table or, with none, from the failed table.
func (s *Statements) RenderCounts(work *table.Name) (string, error) {
	e := s.getBound()
	collected := expr.ToMicros(ReadColumn(e.Failed, "", "collector_tstamp"))
	view := struct {
		Work                             *table.Name
		Outcomes                         *outcomesView
		Day, Collected, Loaded, SliceKey *expr.Expr
	}{Work: work, SliceKey: e.buildSliceKey(), Day: DivideFloor(collected, day.Microseconds()), Collected: collected, Loaded: expr.ToMicros(ReadColumn(e.Failed, "", store.LoadTstamp))}
	if work == nil {
		view.Outcomes = e.compileOutcomes(e.listCountedColumns()...)
	}
	return e.Dialect.Render("counts", view)
}

// ParseGroup reads a row of the counts, with "" for NULL.
func (s *Statements) ParseGroup(row []string) (Group, error) {
	const textCount, numberCount = 6, 10
	if len(row) != textCount+numberCount {
		return Group{}, fmt.Errorf("the counts have %d columns, not %d", len(row), textCount+numberCount)
	}
	var n [numberCount]int64
	for i, text := range row[textCount:] {
		var err error
		if n[i], err = strconv.ParseInt(cmp.Or(text, "0"), 10, 64); err != nil {
			return Group{}, fmt.Errorf("reading the counts: %w", err)
		}
	}
	getTime := func(i int) time.Time {
		if row[textCount+i] == "" {
			return time.Time{}
		}
		return time.UnixMicro(n[i]).UTC()
	}
	g := Group{
		Outcome: Outcome(row[0]), Reason: ParseHoldReason(row[1:5]), DuplicateSourceMask: int(n[0]), Day: time.UnixMicro(n[1] * day.Microseconds()).UTC(), Rows: n[2],
		FirstCollected: getTime(3), LastCollected: getTime(4), FirstDerived: getTime(5), FirstLoaded: getTime(6), FirstSlice: n[7], LastSlice: n[8],
		WindowRowCount: n[9], Changed: map[int][]int{},
	}
	for effect := range strings.FieldsSeq(row[5]) {
		marks := strings.Split(effect, ",")
		rule, err := s.ParseRuleIndex(marks[0])
		if err != nil {
			return Group{}, err
		}
		g.Matched = expr.AppendOnce(g.Matched, rule)
		for _, mark := range marks[1:] {
			if step, err := strconv.Atoi(mark); err == nil {
				g.Changed[rule] = expr.AppendOnce(g.Changed[rule], step)
			} else {
				g.Discarded = expr.AppendOnce(g.Discarded, rule)
			}
		}
	}
	return g, nil
}

// ParseRuleIndex returns the index into the plan's rules for a value of the column rule_id.
func (s *Statements) ParseRuleIndex(routeID string) (int, error) {
	id, _ := strconv.Atoi(routeID) // no route has the id 0
	if r := s.recovery.Routes.FindByID(id); r != nil {
		return r.RuleIndex, nil
	}
	return 0, fmt.Errorf("the warehouse returned the rule_id %q, which the plan does not have", routeID)
}
