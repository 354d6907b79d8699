// Package doctor checks a user's configuration and reports each error with a hint.
package doctor

import "fmt"

const bugReportHint = `report this as a bug, with the output of "snowmend doctor --json"`

// Status is the outcome of a check.
type Status string

// The statuses. A warning stops some recoveries, and a failure all.
const (
	OK      Status = "ok"
	Warning Status = "warning"
	Failed  Status = "failed"
	Skipped Status = "skipped"
)

// Finding is the result of one check.
type Finding struct {
	Check  string `json:"check"`
	Status Status `json:"status"`
	Detail string `json:"detail"` // the result and, unless Status is OK, a hint
	// Probes are the results that the sql check summarizes.
	Probes []ProbeResult `json:"probes,omitempty"`
	Err    error         `json:"-"`
}

// NewFinding returns a Finding whose Detail is format applied to args.
func NewFinding(check string, status Status, format string, args ...any) Finding {
	return Finding{Check: check, Status: status, Detail: fmt.Sprintf(format, args...)}
}

// NewErrorFinding makes the finding of a check that ended in an error.
func NewErrorFinding(check string, err error) Finding {
	return Finding{Check: check, Status: Failed, Detail: err.Error(), Err: err}
}
