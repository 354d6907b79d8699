package settings

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/snowmend/snowmend/internal/exit"
)

// WindowFlags bound the failed table's load_tstamp. A command embeds them.
type WindowFlags struct {
	Since string `placeholder:"WHEN" default:"7d" help:"The start, by the failed table's load_tstamp: an age, a date or a time, in UTC (default: 7d)."`
	Until string `placeholder:"WHEN" help:"The end, which is excluded (default: now)."`
}

// ResolveWindow converts the flags to UTC times. Ages count back from now, to the second. A future end
// is clamped to now, because rows loaded later may have columns that the plan lacks.
func (f WindowFlags) ResolveWindow(now time.Time) (since, until time.Time, err error) {
	now = now.UTC().Truncate(time.Second)
	if since, err = ParseTime(f.Since, now); err != nil {
		return since, until, exit.Usage.Errorf("--since: %w", err)
	}
	if until, err = ParseTime(cmp.Or(f.Until, "now"), now); err != nil {
		return since, until, exit.Usage.Errorf("--until: %w", err)
	}
	if until.After(now) {
		until = now
	}
	if !since.Before(until) {
		err = exit.Usage.Errorf("the window is empty: it would run from %s to %s; give a --since that is past, and earlier than --until",
			since.Format(time.RFC3339), until.Format(time.RFC3339))
	}
	return since, until, err
}

// ParseTime reads an age before now, a date or a time. Without an offset it is in UTC.
func ParseTime(text string, now time.Time) (time.Time, error) {
	normalized := strings.Join(strings.Fields(text), " ")
	switch strings.ToLower(normalized) {
	case "now":
		return now, nil
	case "today":
		return now.Truncate(day), nil
	case "yesterday":
		return now.Truncate(day).Add(-day), nil
	}
	if age, err := ParseAge(strings.TrimSuffix(normalized, " ago")); err == nil {
		return now.Add(-age), nil
	}
	parts := dateAndTime().FindStringSubmatch(strings.ToUpper(normalized))
	date, err := parseDate(parts[1])
	if err == nil && parts[2] != "" {
		date, err = addTimeOfDay(date, parts[2], parts[3])
	}
	if err != nil {
		return time.Time{}, fmt.Errorf("%q %w", text, err)
	}
	return date, nil
}

var errNoTime = errors.New("is not an age, a date or a time; write one such as 7d, 2026-03-31 or 2026-03-31T14:30:00Z")

// dateAndTime splits any text into a date, and perhaps a clock time and an offset.
var dateAndTime = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(.*?)(?:(?:T|,? )(\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[AP]M)?) ?(?:Z|UTC|GMT)?([-+]\d\d(?::?\d\d)?)?(?: UTC)?)?$`)
})

func parseDate(text string) (time.Time, error) {
	words := strings.Join(strings.FieldsFunc(text, func(char rune) bool { return strings.ContainsRune(" -/.,", char) }), " ")
	var found time.Time
	for _, layout := range []string{
		"2006 1 2", "20060102", "2 1 2006", "1 2 2006",
		"2 Jan 2006", "2 January 2006", "Jan 2 2006", "January 2 2006", "Mon 2 Jan 2006",
	} {
		date, err := time.Parse(layout, words)
		if err != nil {
			continue
		}
		if !found.IsZero() && !found.Equal(date) {
			return found, fmt.Errorf("could be %s or %s; write it one of those ways", found.Format(time.DateOnly), date.Format(time.DateOnly))
		}
		found = date
	}
	if found.Year() < 1970 {
		return found, errNoTime
	}
	return found, nil
}

func addTimeOfDay(date time.Time, clock, offset string) (time.Time, error) {
	offset = (cmp.Or(strings.ReplaceAll(offset, ":", ""), "+00") + "00")[:len("-0700")]
	text := date.Format(time.DateOnly) + " " + strings.ReplaceAll(clock, " ", "") + offset
	for _, layout := range []string{"15:04:05", "15:04", "3:04:05PM", "3:04PM"} {
		if parsed, err := time.Parse(time.DateOnly+" "+layout+"-0700", text); err == nil {
			return parsed.UTC().Truncate(time.Microsecond), nil
		}
	}
	return date, errNoTime
}
