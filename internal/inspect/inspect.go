package inspect

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/snowmend/snowmend/generate/expr"
	"github.com/snowmend/snowmend/generate/failure"
	"github.com/snowmend/snowmend/generate/query"
)

// maxCountRows bounds the rows that Inspect reads, one for each cause, app and day. Keys made of ids can make every event a cause.
const maxCountRows = 200_000

// Inspection holds the failure counts of a window.
type Inspection struct {
	Table  string       `json:"table"`
	Window query.Window `json:"window"`
	// Counts includes each failed event once, regardless of its number of causes.
	Counts
	Causes []*Finding `json:"causes"` // by descending count of unrecovered events, then of all events
	// Incomplete is true if rarer causes are omitted.
	Incomplete bool `json:"incomplete"`
}

// Finding is a cause, and the events that have it.
type Finding struct {
	Cause
	Counts
	Samples []Example `json:"samples,omitempty"`
}

// Counts counts rows of the failed table. Its times are their load_tstamp.
type Counts struct {
	Events    int64     `json:"events"`
	Recovered int64     `json:"recovered"`
	FirstSeen time.Time `json:"first_seen,omitzero"`
	LastSeen  time.Time `json:"last_seen,omitzero"`
	// AppIDs counts events by app id, with "" for none.
	AppIDs map[string]int64 `json:"app_ids"`
	// Days counts events by UTC date, and leaves out dates with none.
	Days map[string]int64 `json:"days"`
}

func newCounts() Counts { return Counts{AppIDs: map[string]int64{}, Days: map[string]int64{}} }

func (t *Counts) countUnrecovered() int64 { return t.Events - t.Recovered }

func (t *Counts) addRow(app string, events, recovered int64, first, last time.Time) {
	if t.Events == 0 || first.Before(t.FirstSeen) {
		t.FirstSeen = first
	}
	if last.After(t.LastSeen) {
		t.LastSeen = last
	}
	t.Events, t.Recovered = t.Events+events, t.Recovered+recovered
	t.AppIDs[app] += events
	t.Days[first.Format(time.DateOnly)] += events
}

type inspectView struct {
	Scan  scan
	Limit int
}

// Inspect counts failures by cause, in one query that returns no payload value. It keeps the first limit causes.
func Inspect(ctx context.Context, s *Scope, limit int) (*Inspection, error) {
	scan, err := s.buildScan(s.readAppID(), false, func(pipeline *query.Pipeline, f failure.Failure) []*expr.Expr {
		reported := explodeErrors(pipeline, f)
		return []*expr.Expr{pipeline.AddColumn("cause", s.formatCause(f, reported))}
	})
	if err != nil {
		return nil, err
	}
	view := inspectView{Scan: scan, Limit: maxCountRows}

	result := &Inspection{Table: s.Failed.Name.String(), Window: s.Window, Counts: newCounts(), Causes: []*Finding{}}
	found, rows := map[Cause]*Finding{}, 0
	err = s.runTemplate(ctx, "inspect", view, 2, func(texts []string, n []int64) {
		rows++
		counts := &result.Counts
		if texts[0] != "" {
			cause := parseCause(texts[0])
			if found[cause] == nil {
				found[cause] = &Finding{Cause: cause, Counts: newCounts()}
				result.Causes = append(result.Causes, found[cause])
			}
			counts = &found[cause].Counts
		}
		counts.addRow(texts[1], n[0], n[1], time.UnixMicro(n[2]).UTC(), time.UnixMicro(n[3]).UTC())
	})
	if err != nil {
		return nil, err
	}
	if rows == maxCountRows {
		if len(result.Causes) < 2 {
			return nil, errors.New("the failures have too many app ids and days to count; shorten the window, or pass --app-id")
		}
		result.Causes, result.Incomplete = result.Causes[:len(result.Causes)-1], true // the last cause's rows were truncated
	}
	slices.SortStableFunc(result.Causes, func(a, b *Finding) int {
		return cmp.Or(cmp.Compare(b.countUnrecovered(), a.countUnrecovered()), cmp.Compare(b.Events, a.Events))
	})
	if len(result.Causes) > limit {
		result.Causes, result.Incomplete = result.Causes[:limit], true
	}
	return result, nil
}
