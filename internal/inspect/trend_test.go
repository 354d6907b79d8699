package inspect

import (
	"testing"
	"time"

	"github.com/snowmend/snowmend/generate/query"
)

func TestSparkline(t *testing.T) {
	until := time.Date(2026, 3, 31, 0, 0, 0, 0, time.UTC)
	days := map[string]int64{"2026-03-30": 1000, "2026-03-29": 500, "2026-03-27": 1}
	for span, expected := range map[time.Duration]string{5 * day: "by day ·▁·▄█", 30 * day: "by 3 days ········▁█"} {
		trend := NewTrend(query.Window{Since: until.Add(-span), Until: until})
		if actual := trend.FormatTitle() + " " + trend.RenderSparkline(days); actual != expected {
			t.Errorf("actual %s, expected %s", actual, expected)
		}
	}
}
