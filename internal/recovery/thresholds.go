package recovery

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/snowmend/snowmend/internal/exit"
)

// Threshold is the value of --max-held or --max-unmatched: an event count, or a percentage.
type Threshold struct {
	Text    string // empty for no limit
	amount  float64
	percent bool
}

// UnmarshalText parses a count such as 100 or a percentage such as 2.5%.
func (t *Threshold) UnmarshalText(text []byte) (err error) {
	t.Text = strings.TrimSpace(string(text))
	number, percent := strings.CutSuffix(t.Text, "%")
	t.percent = percent
	t.amount, err = strconv.ParseFloat(strings.TrimSpace(number), 64)
	if valid := t.amount >= 0 && (percent && t.amount <= 100 || !percent && !strings.ContainsAny(number, ".eEnN")); err != nil || !valid {
		return errors.New("write a number of events such as 100, or a share such as 2.5%")
	}
	return nil
}

func (t Threshold) isExceeded(count, total int64) bool {
	allowed := t.amount
	if t.percent {
		allowed = allowed * float64(total) / 100
	}
	return t.Text != "" && float64(count) > allowed
}

// ErrTooManyUnmatched means that a report exceeds --max-unmatched.
var ErrTooManyUnmatched = errors.New("more than --max-unmatched")

// CheckThresholds returns an exit.TooManyHeld error if r, or a run that it resumed, exceeds maxHeld or maxUnmatched.
func (r *Report) CheckThresholds(maxHeld, maxUnmatched Threshold) error {
	var violations []error
	for _, resumed := range r.Resumed {
		if err := resumed.CheckThresholds(maxHeld, maxUnmatched); err != nil {
			violations = append(violations, fmt.Errorf("in run %s: %w", resumed.Run, err))
		}
	}
	if maxHeld.isExceeded(r.Held, r.Matched) {
		violations = append(violations, fmt.Errorf("%d of %d events are held, more than --max-held %s; to list them, run: %s", r.Held, r.Matched, maxHeld.Text, r.HeldCommand))
	}
	if maxUnmatched.isExceeded(r.Unmatched, r.windowRowCount) {
		violations = append(violations, fmt.Errorf("no rule matches %d of %d failed events, %w %s; \"snowmend inspect\" shows their causes",
			r.Unmatched, r.windowRowCount, ErrTooManyUnmatched, maxUnmatched.Text))
	}
	return exit.TooManyHeld.MarkError(errors.Join(violations...))
}
