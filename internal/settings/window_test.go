package settings

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

var now = time.Date(2026, 4, 7, 14, 30, 0, 0, time.UTC)

func TestParseTimeAcceptsCommonFormats(t *testing.T) {
	for expected, inputs := range map[string][]string{
		"2026-03-31T14:30:00Z": {
			"7d", "7D", "1w", "168h", "6d24h", "7 days", " 7 days ago", "0.5w 84hrs",
			"2026-03-31T14:30:00Z", "2026-03-31t14:30z", "2026-03-31 14:30", "2026-03-31 14:30:00.000000 UTC",
			"2026-03-31T16:30:00+02:00", "2026-03-31 07:30:00.000 -0700", "2026-03-31 14:30:00+00", "2026-03-31 20:00 GMT+05:30",
			"2026-03-31 14:30:00 +0000 UTC", "3/31/2026 2:30 PM", "Mar 31, 2026, 2:30:00\u202fpm", "Tue, 31 Mar 2026 14:30:00 GMT",
		},
		"2026-03-31T00:00:00Z":    {"2026-03-31", "2026/3/31", "20260331", "31.03.2026", "03/31/2026", "31-Mar-2026", "31 march 2026"},
		"2026-03-03T00:00:00Z":    {"03/03/2026"},
		"2026-03-31T09:05:00.25Z": {"2026-03-31 9:05:00.25"},
		"2026-04-06T00:00:00Z":    {"Yesterday"},
	} {
		for _, text := range inputs {
			if actual, err := ParseTime(text, now); err != nil || actual.Format(time.RFC3339Nano) != expected {
				t.Errorf("%q: actual %v, %v; expected %s", text, actual, err, expected)
			}
		}
	}
}

func TestParseTimeRejectsAmbiguousInput(t *testing.T) {
	for _, text := range []string{"", "7", "1M", "1mo", "1y", "-7d", "1,5d", "999999999999d", "2026", "2026-02-30", "31/03/26", "26-03-31", "2026-03-31 25:00", "2026-03-31 14:30 CET", "14:30", "1774967400"} {
		if actual, err := ParseTime(text, now); err == nil {
			t.Errorf("%q was read as %v", text, actual)
		}
	}
	if _, err := ParseTime("01/02/2026", now); !strings.Contains(fmt.Sprint(err), "could be 2026-02-01 or 2026-01-02") {
		t.Errorf("actual %v", err)
	}
}

func TestWindow(t *testing.T) {
	local := now.Add(time.Millisecond).In(time.FixedZone("", -8*3600))
	since, until, err := WindowFlags{Since: "today", Until: "2030-01-01"}.ResolveWindow(local)
	if err != nil || since != now.Truncate(day) || until != now {
		t.Errorf("actual %v to %v, %v", since, until, err)
	}
	if _, _, err := (WindowFlags{Since: "7d", Until: "2026-01-01"}).ResolveWindow(now); !strings.Contains(fmt.Sprint(err), "empty") {
		t.Errorf("actual %v", err)
	}
}

func FuzzParseTime(f *testing.F) {
	f.Add("2026-03-31T16:30:00.5+02:00")
	f.Add("1d 12h ago")
	f.Fuzz(func(t *testing.T, text string) {
		parsed, err := ParseTime(text, now)
		if err == nil && parsed.Location() != time.UTC {
			t.Errorf("%q is in %v", text, parsed.Location())
		}
	})
}
