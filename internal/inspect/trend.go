package inspect

import (
	"fmt"
	"slices"
	"time"

	"github.com/snowmend/snowmend/generate/query"
)

// maxBars keeps a sparkline on one line of a narrow terminal.
const maxBars = 10

// Trend divides a window into bars of whole UTC days, the last of which ends with the window.
type Trend struct {
	lastDay          time.Time
	bars, daysPerBar int
}

// NewTrend uses one bar per day if window spans at most maxBars days.
func NewTrend(window query.Window) Trend {
	lastDay := window.Until.Add(-time.Microsecond).Truncate(day)
	days := int(lastDay.Sub(window.Since.Truncate(day))/day) + 1
	daysPerBar := (days + maxBars - 1) / maxBars
	return Trend{lastDay: lastDay, bars: (days + daysPerBar - 1) / daysPerBar, daysPerBar: daysPerBar}
}

// FormatTitle returns the period of one bar.
func (t Trend) FormatTitle() string {
	if t.daysPerBar == 1 {
		return "by day"
	}
	return fmt.Sprintf("by %d days", t.daysPerBar)
}

// RenderSparkline renders Counts.Days, with a dot for zero events.
func (t Trend) RenderSparkline(days map[string]int64) string {
	counts := make([]int64, t.bars)
	for date, events := range days {
		at, _ := time.Parse(time.DateOnly, date) // Counts.addRow formatted it
		counts[t.bars-1-int(t.lastDay.Sub(at)/day)/t.daysPerBar] += events
	}
	levels, most := []rune("·▁▂▃▄▅▆▇█"), max(slices.Max(counts), 1)
	line := make([]rune, t.bars)
	for i, events := range counts {
		line[i] = levels[(events*int64(len(levels)-1)+most-1)/most]
	}
	return string(line)
}
