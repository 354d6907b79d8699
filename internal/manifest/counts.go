package manifest

import (
	"cmp"
	"slices"
	"time"
)

const (
	// maxDistinctTimes bounds the memory for other runs' times; a loader that stores each event's own can leave very many.
	maxDistinctTimes = 10_000
	maxReportedTimes = 5
)

// Counts classifies a run's events by their manifest items.
type Counts struct {
	// ThisRun counts items under the run's own ETL time.
	ThisRun int64 `json:"this_run"`
	// OtherRuns counts items under any other time: a loader would drop these events as duplicates.
	OtherRuns int64 `json:"other_runs"`
	// Absent counts events with no item.
	Absent int64 `json:"absent"`
	// OtherTimes are the most frequent ETL times among OtherRuns, in descending order of frequency.
	OtherTimes []TimeCount `json:"other_times,omitempty"`
}

// TimeCount is the number of a run's events that the manifest holds under one ETL time.
type TimeCount struct {
	Time   time.Time `json:"time"`
	Events int64     `json:"events"`
}

// countAccumulator accumulates Counts; otherTimes maps Unix seconds to event counts.
type countAccumulator struct {
	Counts
	otherTimes map[int64]int64
}

func (t *countAccumulator) addOtherRunItem(stored item) {
	t.OtherRuns++
	if seconds, ok := stored.getETLTime(); ok && (len(t.otherTimes) < maxDistinctTimes || t.otherTimes[seconds] > 0) {
		t.otherTimes[seconds]++
	}
}

func (t *countAccumulator) buildCounts() Counts {
	var times []TimeCount
	for seconds, events := range t.otherTimes {
		times = append(times, TimeCount{time.Unix(seconds, 0).UTC(), events})
	}
	slices.SortFunc(times, func(a, b TimeCount) int { return cmp.Or(cmp.Compare(b.Events, a.Events), a.Time.Compare(b.Time)) })
	t.OtherTimes = times[:min(len(times), maxReportedTimes)]
	return t.Counts
}
