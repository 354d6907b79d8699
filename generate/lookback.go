package generate

import (
	"cmp"
	"slices"
	"time"

	"github.com/snowmend/snowmend/schema/table"
)

const (
	// maxExtendedLookback is how far before the window the duplicate check extends itself.
	maxExtendedLookback = 90 * 24 * time.Hour
	// clockMargin allows for network latency, and for skew between the collector's clock and the loader's.
	clockMargin = time.Hour
)

// getLookbackStart returns the time from which the duplicate check covers the good table.
func (in Input) getLookbackStart() time.Time {
	start := in.Window.Since.Add(-in.Lookback)
	if in.OldestCandidate.IsZero() {
		return start
	}
	extended := slices.MaxFunc([]time.Time{in.OldestCandidate.Add(-clockMargin), in.Window.Since.Add(-maxExtendedLookback)}, time.Time.Compare)
	return slices.MinFunc([]time.Time{start, extended}, time.Time.Compare)
}

// FindOldestCandidate returns the earliest time that the duplicate check has to cover for a matched row, or zero if
// in.Lookback covers them all. queryTime runs a query for one time in microseconds, and returns zero for NULL.
func FindOldestCandidate(in Input, queryTime func(sql string) (time.Time, error)) (oldest time.Time, err error) {
	source, err := in.buildValidSource()
	if err != nil || in.Lookback >= maxExtendedLookback {
		return oldest, err
	}
	// The first query reads a few timestamp columns, and usually shows that the second is not needed.
	for _, render := range []func(*table.Table, time.Time) (string, error){source.RenderOldestRow, source.RenderOldestMatch} {
		sql, err := render(cmp.Or(in.Copy, in.Good), in.Window.Since.Add(-in.Lookback))
		if err != nil {
			return oldest, err
		}
		if oldest, err = queryTime(sql); err != nil || oldest.IsZero() {
			return oldest, err
		}
	}
	return oldest, nil
}
