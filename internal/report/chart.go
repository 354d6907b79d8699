package report

import (
	"time"

	"github.com/snowmend/snowmend/internal/recovery"
)

const (
	// maxFilledDays bounds the chart, since collector_tstamp can be wrong by years.
	maxFilledDays = 120
	maxLabels     = 8
)

// Chart is a bar for each day. Heights are percentages of MaxCount.
type Chart struct {
	MaxCount int64
	Bars     []bar
}

type bar struct {
	recovery.Day
	Label  string
	Height float64
}

// BuildChart adds an empty bar for each day with no events, unless that exceeds maxFilledDays.
func (p *Page) BuildChart() Chart {
	var c Chart
	for _, day := range fillMissingDays(p.Report.Days) {
		c.MaxCount, c.Bars = max(c.MaxCount, day.Matched), append(c.Bars, bar{Day: day})
	}
	labelInterval := (len(c.Bars) + maxLabels - 1) / maxLabels
	for i := range c.Bars {
		b := &c.Bars[i]
		b.Height = float64(1000*b.Matched/max(c.MaxCount, 1)) / 10
		if date, err := time.Parse(time.DateOnly, b.Date); err == nil && i%labelInterval == 0 {
			b.Label = date.Format("2 Jan")
		}
	}
	return c
}

func fillMissingDays(days []recovery.Day) []recovery.Day {
	var filled []recovery.Day
	for _, day := range days {
		for len(filled) > 0 {
			last, err := time.Parse(time.DateOnly, filled[len(filled)-1].Date)
			if err != nil || len(filled) > maxFilledDays {
				return days
			}
			next := last.AddDate(0, 0, 1).Format(time.DateOnly)
			if next >= day.Date {
				break
			}
			filled = append(filled, recovery.Day{Date: next})
		}
		filled = append(filled, day)
	}
	return filled
}
