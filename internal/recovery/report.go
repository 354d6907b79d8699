package recovery

import (
	"fmt"
	"slices"
	"time"

	"github.com/snowmend/snowmend/generate/query"
	"github.com/snowmend/snowmend/internal/ledger"
)

// The statuses that a report can have besides a ledger run's states.
const (
	Counted = "dry-run"
	Staged  = "staged"
	Idle    = "idle"
)

// Report describes what a recovery did, or would do. Matched = Inserted + Duplicates + Held + Remaining.
type Report struct {
	Run    string       `json:"run,omitempty"`
	Plan   string       `json:"plan,omitempty"`
	Status string       `json:"status"`
	Table  string       `json:"table"`
	Window query.Window `json:"window"`
	Counts
	// Remaining counts the recoverable events that an unfinished run did not insert.
	Remaining int64 `json:"remaining,omitempty"`
	// Erased are the duplicates that a run inserted or found in the good table, and that have been deleted from it since.
	Erased int64 `json:"erased"`
	// Foreign are the duplicates that were in the good table without a run having put them there.
	Foreign int64 `json:"foreign"`
	// Unmatched counts the window's failed rows that no rule matches. They are not in Matched.
	Unmatched int64 `json:"unmatched"`

	Rules   []RuleCounts  `json:"rules"`
	Reasons []ReasonCount `json:"reasons"`
	Days    []Day         `json:"days"`

	Recovered    *Range   `json:"recovered,omitempty"`
	AddedColumns []string `json:"added_columns,omitempty"`
	// Bytes is the warehouse's estimate of what the recovery scans, where it bills by that.
	Bytes    int64    `json:"bytes,omitempty"`
	Warnings []string `json:"warnings,omitempty"`
	// Drop is the SQL that drops the staging table, if snowmend made one.
	Drop string `json:"drop,omitempty"`
	// HeldCommand is the command line that lists the held events, if there are any.
	HeldCommand string `json:"held_command,omitempty"`
	// Resumed are the runs that first finished windows which earlier ones had left.
	Resumed []*Report `json:"resumed,omitempty"`
	// PendingPostRuns are the reports of a watch's runs for which its post-run command has yet to succeed, oldest first.
	PendingPostRuns []*Report `json:"-"`

	// hasUnrecordedDuplicates is set if the good table has a matched event, or a possible duplicate of one, for which the ledger has no key.
	hasUnrecordedDuplicates bool

	// windowRowCount counts the window's failed rows. In an idle tick it includes matched rows that Matched does not.
	windowRowCount int64

	oldestHeld    time.Time
	insertedSlice query.Slice // contains all selected rows
}

// ListRuns returns the reports of the runs that r resumed, and then r.
func (r *Report) ListRuns() []*Report { return append(slices.Clone(r.Resumed), r) }

func (r *Report) copyRunState(run *ledger.Run) {
	r.Run, r.Status = run.ID, run.State
	r.Counts = Counts{Matched: run.Matched, Inserted: run.Inserted, Duplicates: run.Duplicates, Held: run.Held}
	r.Remaining = run.Matched - run.Inserted - run.Duplicates - run.Held
}

// Counts split matched rows by their outcome.
type Counts struct {
	Matched    int64 `json:"matched"`
	Inserted   int64 `json:"inserted"`
	Duplicates int64 `json:"duplicates"`
	Held       int64 `json:"held"`
}

// RuleCounts are the rows with a failure that a rule took and, of those inserted, the rows whose data it changed or discarded.
type RuleCounts struct {
	Rule string `json:"rule"`
	// Description is set only in the ledger, which outlives the recipe.
	Description string      `json:"description,omitempty"`
	Matched     int64       `json:"matched"`
	Changed     int64       `json:"changed"`
	Discarded   int64       `json:"discarded"`
	Steps       []StepCount `json:"steps,omitempty"`
}

// StepCount is how many inserted events a step made a difference to.
type StepCount struct {
	Step    string `json:"step"`
	Changed int64  `json:"changed"`
}

// ReasonCount is how many events are held for one reason.
type ReasonCount struct {
	query.HoldReason
	Events int64 `json:"events"`
}

// Day counts the rows by the UTC date of their collector_tstamp.
type Day struct {
	Date string `json:"date"`
	Counts
}

// addUnmatchedRuleWarnings adds a warning for each rule with no match. Ticks skip it, because most of their rules match nothing.
func (r *Report) addUnmatchedRuleWarnings() {
	for _, rule := range r.Rules {
		if warning := fmt.Sprintf("%s matched nothing in this window", rule.Rule); rule.Matched == 0 && !slices.Contains(r.Warnings, warning) {
			r.Warnings = append(r.Warnings, warning)
		}
	}
}
