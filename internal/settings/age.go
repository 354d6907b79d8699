package settings

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
)

const (
	day    = 24 * time.Hour
	maxAge = 100 * 365 * day
)

// Age is a duration flag, such as 15m or 3d.
type Age time.Duration

// UnmarshalText reads the flag.
func (a *Age) UnmarshalText(text []byte) error {
	age, err := ParseAge(string(text))
	*a = Age(age)
	return err
}

var (
	agePart = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^([0-9]+(?:\.[0-9]+)?) ?([a-zA-Z]+) ?`) })

	ageUnits = map[string]time.Duration{
		"ms": time.Millisecond,
		"s":  time.Second, "sec": time.Second, "second": time.Second,
		"m": time.Minute, "min": time.Minute, "minute": time.Minute,
		"h": time.Hour, "hr": time.Hour, "hour": time.Hour,
		"d": day, "day": day, "w": 7 * day, "week": 7 * day,
	}
)

// ParseAge parses a duration such as 90m, 1d12h or "2 weeks".
func ParseAge(text string) (time.Duration, error) {
	rest, total := strings.TrimSpace(text), 0.0
	if rest == "0" {
		return 0, nil
	}
	for {
		part := agePart().FindStringSubmatch(rest)
		// M is rejected because it can mean minutes or months.
		if part == nil || part[2] == "M" {
			break
		}
		name := strings.ToLower(part[2])
		unit := cmp.Or(ageUnits[name], ageUnits[strings.TrimSuffix(name, "s")])
		count, _ := strconv.ParseFloat(part[1], 64)
		if total += count * float64(unit); unit == 0 || total > float64(maxAge) {
			break
		}
		if rest = rest[len(part[0]):]; rest == "" {
			return time.Duration(total), nil
		}
	}
	return 0, fmt.Errorf("%q is not a duration; write a number and s, m, h, d or w, such as 90m or 7d", text)
}
