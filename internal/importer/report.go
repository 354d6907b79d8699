package importer

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/snowmend/snowmend/generate/query"
)

const maxLocationsPerReason = 10

// Counts account for the input: Read = Imported + Duplicates + NeedsReplay + Unreadable.
type Counts struct {
	Read        int64 `json:"read"`
	Imported    int64 `json:"imported"`
	Duplicates  int64 `json:"duplicates"`
	NeedsReplay int64 `json:"needs_replay"`
	Unreadable  int64 `json:"unreadable"`
}

// Report is the result of an import.
type Report struct {
	Table     string `json:"table"`
	DryRun    bool   `json:"dry_run"`
	FileCount int    `json:"files"`
	Counts
	// Window covers the imported rows and the duplicates, in whole seconds. It is nil if there are none.
	Window            *query.Window `json:"window"`
	ReplayReasons     []*Reason     `json:"needs_replay_reasons"`
	UnreadableReasons []*Reason     `json:"unreadable_reasons"`

	reasons map[skipCause]*Reason
}

// Reason counts the lines that were not imported for one cause.
type Reason struct {
	Kind   string `json:"kind,omitempty"` // the name of the bad row's schema
	Reason string `json:"reason"`
	Count  int64  `json:"count"`
	// First are the first maxLocationsPerReason lines.
	First []Location `json:"first"`
}

// Location is a line, or a byte in one.
type Location struct {
	File   string
	Line   int
	Column int // 0 for the whole line
}

func (l Location) String() string {
	if l.Column > 0 {
		return fmt.Sprintf("%s:%d:%d", l.File, l.Line, l.Column)
	}
	return fmt.Sprintf("%s:%d", l.File, l.Line)
}

// MarshalText returns FILE:LINE or FILE:LINE:COLUMN.
func (l Location) MarshalText() ([]byte, error) { return []byte(l.String()), nil }

// skipCause is a replayError with the bad row's kind, or any other error for an unreadable line.
type skipCause struct {
	kind string
	err  error
}

type skippedLine struct {
	skipCause
	Location
}

// addSkippedLine keeps the same locations in whatever order the lines arrive.
func (r *Report) addSkippedLine(line skippedLine) {
	count, list := &r.Unreadable, &r.UnreadableReasons
	if line.kind != "" {
		count, list = &r.NeedsReplay, &r.ReplayReasons
	}
	reason := r.reasons[line.skipCause]
	if reason == nil {
		reason = &Reason{Kind: line.kind, Reason: line.err.Error()}
		r.reasons[line.skipCause], *list = reason, append(*list, reason)
	}
	r.Read++
	*count++
	reason.Count++
	index, _ := slices.BinarySearchFunc(reason.First, line.Location, func(a, b Location) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line))
	})
	reason.First = slices.Insert(reason.First, index, line.Location)
	reason.First = reason.First[:min(len(reason.First), maxLocationsPerReason)]
}

func (r *Report) extendWindow(window query.Window) {
	r.Window = new(joinWindows(*cmp.Or(r.Window, &window), window))
}

func joinWindows(a, b query.Window) query.Window {
	times := []time.Time{a.Since, a.Until, b.Since, b.Until}
	return query.Window{Since: slices.MinFunc(times, time.Time.Compare), Until: slices.MaxFunc(times, time.Time.Compare)}
}

// sortReasons puts the most frequent first.
func (r *Report) sortReasons() {
	for _, list := range [][]*Reason{r.ReplayReasons, r.UnreadableReasons} {
		slices.SortFunc(list, func(a, b *Reason) int {
			return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Reason, b.Reason))
		})
	}
}
