package warehouse

import (
	"errors"
	"fmt"

	"github.com/snowmend/snowmend/schema/table"
)

// AddressError describes the expected address format. It never quotes the address, which may contain a password.
type AddressError string

func (e AddressError) Error() string { return string(e) }

// Drivers wrap these error classes with the cause and a hint, so that callers can decide whether to retry.
var (
	// ErrNoTable means that the table is missing, or hidden from this user.
	ErrNoTable = errors.New("no such table")
	// ErrDenied means that a credential or privilege is missing.
	ErrDenied = errors.New("access denied")
	// ErrLocked means that another process has the database file open.
	ErrLocked = errors.New("the database is in use")
	// ErrTransient means that the statement had no effect and may succeed if sent again.
	ErrTransient = errors.New("transient error")
	// ErrUnknownOutcome means that a write may or may not have taken effect.
	ErrUnknownOutcome = errors.New("outcome unknown")
	// ErrTableChanged means that a table's columns changed under the statement, which had no effect.
	ErrTableChanged = errors.New("the table's columns changed")
	// ErrRowCount means that a transaction was rolled back by a statement's ExpectedRowCount.
	ErrRowCount = errors.New("unexpected number of rows changed")
	// ErrOutOfMemory means that the statement needed too much memory, and had no effect.
	ErrOutOfMemory = errors.New("out of memory")
	// ErrByteLimitExceeded means that the statement would exceed Options.MaxBytes, and did not run.
	ErrByteLimitExceeded = errors.New("byte limit exceeded")
	// ErrUnsafeWrite means that a write could corrupt the table, and was not sent.
	ErrUnsafeWrite = errors.New("unsafe to write")
)

// CheckWritable returns ErrUnsafeWrite if table must not be the target of an INSERT, DELETE or ALTER.
func CheckWritable(table *table.Table) error {
	if table.WriteRestriction == "" {
		return nil
	}
	return fmt.Errorf("%s is %w: %s", table.Name, ErrUnsafeWrite, table.WriteRestriction)
}
