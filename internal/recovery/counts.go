package recovery

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/snowmend/snowmend/generate"
	"github.com/snowmend/snowmend/generate/query"
	"github.com/snowmend/snowmend/internal/console"
	"github.com/snowmend/snowmend/schema/table"
	"github.com/snowmend/snowmend/warehouse"
)

// maxReasons is the maximum number of distinct hold reasons with a path in a report. Further reasons are grouped without their paths.
const maxReasons = 1000

// queryCounts counts plan's outcomes from work, or from the failed table if work is nil.
func queryCounts(ctx context.Context, session warehouse.Warehouse, plan *generate.Plan, work *table.Name) (*Report, error) {
	sql, err := plan.Statements.RenderCounts(work)
	if err != nil {
		return nil, err
	}
	statement := warehouse.Statement{SQL: sql}
	if work == nil {
		statement = BindSalt(plan, sql)
	}
	t := accumulator{Report: newReport(plan), reasons: map[query.HoldReason]int64{}, days: map[string]*Counts{}}
	err = session.RunQuery(ctx, statement, func(row warehouse.Row) error {
		group, err := plan.Statements.ParseGroup(row.ListTexts())
		if err == nil {
			t.addGroup(group)
		}
		return err
	})
	if err == nil && t.Matched == 0 {
		t.windowRowCount, err = queryRowCount(ctx, session, plan)
	}
	if err != nil {
		return nil, err
	}
	t.finishReport()
	return t.Report, nil
}

func queryRowCount(ctx context.Context, session warehouse.Warehouse, plan *generate.Plan) (rowCount int64, err error) {
	sql, err := plan.Statements.RenderRowCount()
	if err != nil {
		return 0, err
	}
	err = session.RunQuery(ctx, warehouse.Statement{SQL: sql}, func(row warehouse.Row) (err error) {
		rowCount, err = strconv.ParseInt(row[0].String, 10, 64)
		return err
	})
	return rowCount, err
}

// TruncateReason bounds the length of the parts of reason that a tracker controls.
func TruncateReason(reason query.HoldReason) query.HoldReason {
	reason.Path, reason.Schema = console.TruncatePath(reason.Path), console.TruncateValue(reason.Schema)
	return reason
}

func newReport(plan *generate.Plan) *Report {
	r := &Report{
		Plan: plan.Hash, Status: Counted, Table: plan.Target.Name.String(), Window: plan.Window,
		Reasons: []ReasonCount{}, Days: []Day{},
	}
	for _, warning := range plan.Warnings {
		r.Warnings = append(r.Warnings, warning.String())
	}
	for _, rule := range plan.Rules {
		counts := RuleCounts{Rule: rule.FormatName()}
		for _, step := range rule.Fix {
			counts.Steps = append(counts.Steps, StepCount{Step: fmt.Sprintf("%s %s", step.Verb, step.Path)})
		}
		r.Rules = append(r.Rules, counts)
	}
	for _, addition := range plan.Additions {
		var path []string
		for _, parent := range addition.Parents {
			path = append(path, parent.Name)
		}
		r.AddedColumns = append(r.AddedColumns, strings.Join(append(path, addition.Field.Name), "."))
	}
	return r
}

type accumulator struct {
	*Report
	reasons map[query.HoldReason]int64
	days    map[string]*Counts
}

func (c *Counts) addGroup(g query.Group) {
	c.Matched += g.Rows
	switch g.Outcome {
	case query.Inserted:
		c.Inserted += g.Rows
	case query.Duplicate:
		c.Duplicates += g.Rows
	case query.Held:
		c.Held += g.Rows
	}
}

func (t *accumulator) addGroup(g query.Group) {
	date := g.Day.Format(time.DateOnly)
	t.days[date] = cmp.Or(t.days[date], &Counts{})
	t.days[date].addGroup(g)
	t.Counts.addGroup(g)
	t.windowRowCount = g.WindowRowCount
	for _, rule := range g.Matched {
		t.Rules[rule].Matched += g.Rows
	}
	switch {
	case g.Outcome == query.Inserted:
		t.addInserted(g)
	case g.Outcome == query.Held:
		g.Reason = TruncateReason(g.Reason)
		if _, known := t.reasons[g.Reason]; !known && len(t.reasons) >= maxReasons {
			g.Reason.Path = ""
		}
		t.reasons[g.Reason] += g.Rows
		t.hasUnrecordedDuplicates = t.hasUnrecordedDuplicates || g.DuplicateSourceMask == query.InTable
		t.oldestHeld = minTime(t.oldestHeld, g.FirstLoaded)
	case g.DuplicateSourceMask == query.InTable:
		t.Foreign += g.Rows
		t.hasUnrecordedDuplicates = true
	case g.DuplicateSourceMask&(query.InTable|query.IsObserved) == query.InTable|query.IsObserved:
		t.Foreign += g.Rows
	case g.DuplicateSourceMask&(query.InTable|query.InLedger) == query.InLedger:
		t.Erased += g.Rows
	}
}

func (t *accumulator) addInserted(g query.Group) {
	for rule, steps := range g.Changed {
		t.Rules[rule].Changed += g.Rows
		for _, step := range steps {
			t.Rules[rule].Steps[step].Changed += g.Rows
		}
	}
	for _, rule := range g.Discarded {
		t.Rules[rule].Discarded += g.Rows
	}
	if t.Recovered == nil {
		t.Recovered, t.insertedSlice.From = &Range{}, g.FirstSlice
	}
	t.insertedSlice = query.Slice{From: min(t.insertedSlice.From, g.FirstSlice), To: max(t.insertedSlice.To, g.LastSlice+1)}
	r := t.Recovered
	r.FirstCollected, r.FirstDerived = minTime(r.FirstCollected, g.FirstCollected), minTime(r.FirstDerived, g.FirstDerived)
	r.FirstLoaded = minTime(r.FirstLoaded, g.FirstLoaded)
	r.LastCollected = maxTime(g.LastCollected, r.LastCollected)
}

// minTime returns the earlier of a and b, ignoring a zero time.
func minTime(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}

// sortReasons lists counts, most frequent first.
func sortReasons(counts map[query.HoldReason]int64) []ReasonCount {
	reasons := []ReasonCount{}
	for reason, events := range counts {
		reasons = append(reasons, ReasonCount{reason, events})
	}
	slices.SortFunc(reasons, func(a, b ReasonCount) int {
		return cmp.Or(cmp.Compare(b.Events, a.Events), cmp.Compare(fmt.Sprint(a.HoldReason), fmt.Sprint(b.HoldReason)))
	})
	return reasons
}

func (t *accumulator) finishReport() {
	t.Unmatched = t.windowRowCount - t.Matched
	t.Reasons = sortReasons(t.reasons)
	for _, date := range slices.Sorted(maps.Keys(t.days)) {
		t.Days = append(t.Days, Day{date, *t.days[date]})
	}
	if t.Foreign*20 > t.Matched { // more than 5%
		t.Warnings = append(t.Warnings, fmt.Sprintf(
			"%d of the %d matched events were in the table already, and no run put them there: is something else recovering them, such as printed SQL or a replay?",
			t.Foreign, t.Matched))
	}
}
