// Package exit attaches a process exit status to an error.
package exit

import (
	"errors"
	"fmt"
)

// Status is the process's exit status.
type Status int

// The statuses, which are part of the command line's contract.
const (
	Done        Status = 0
	Failed      Status = 1
	Usage       Status = 2 // a bad flag, setting or recipe
	Refused     Status = 3 // by a guard, with nothing written
	Locked      Status = 4 // another run holds the lock
	TooManyHeld Status = 5 // committed, but more events were held than allowed
	Interrupted Status = 130
)

var names = map[Status]string{
	Done: "done", Failed: "failed", Usage: "usage", Refused: "refused",
	Locked: "locked", TooManyHeld: "too_many_held", Interrupted: "interrupted",
}

func (s Status) String() string { return names[s] }

// MarkError wraps err with this status, keeping its message and causes. It returns nil for a nil err.
func (s Status) MarkError(err error) error {
	if err == nil {
		return nil
	}
	return statusError{err, s}
}

// Errorf makes an error with this status, as fmt.Errorf does.
func (s Status) Errorf(format string, args ...any) error {
	return s.MarkError(fmt.Errorf(format, args...))
}

// FindStatus returns the outermost status in err's chain.
func FindStatus(err error) (Status, bool) {
	mark, ok := errors.AsType[statusError](err)
	return mark.status, ok
}

type statusError struct {
	error
	status Status
}

func (m statusError) Unwrap() error { return m.error }
