//go:build cgo

package duckdb

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	driver "github.com/duckdb/duckdb-go/v2"

	"github.com/snowmend/snowmend/warehouse"
)

var errAccessModeConflict = fmt.Errorf("%w: this process has it open read-only", warehouse.ErrLocked)

// redactedError is an error whose message omits the data that DuckDB's message may quote.
type redactedError struct {
	message string
	causes  []error
}

func (f *redactedError) Error() string   { return f.message }
func (f *redactedError) Unwrap() []error { return f.causes }

func wrapOpenError(err error) error {
	var cause *driver.Error
	if !errors.As(err, &cause) {
		return fmt.Errorf("open the database: %w", err)
	}
	switch {
	case strings.Contains(cause.Msg, "different configuration"):
		return errAccessModeConflict
	case strings.Contains(cause.Msg, "Could not set lock"), strings.Contains(cause.Msg, "File is already open in"):
		holder := "another process"
		if found := regexp.MustCompile(`(?:held in|already open in)\s+(.+?\(PID \d+\))`).FindStringSubmatch(cause.Msg); found != nil {
			holder = found[1]
		}
		return fmt.Errorf("%w by %s; close it there, or wait for it to finish", warehouse.ErrLocked, holder)
	case strings.Contains(cause.Msg, "not a valid DuckDB database"), strings.Contains(cause.Msg, "in-memory database in read-only"):
		// DuckDB takes a CSV, JSON or Parquet file for a database in memory with one view.
		return errors.New("the file is not a DuckDB database; check the warehouse setting")
	case strings.Contains(cause.Msg, "Permission denied"):
		return fmt.Errorf("%w: %w", warehouse.ErrDenied, cause)
	}
	return fmt.Errorf("open the database: %w", cause)
}

// classifyError maps a DuckDB error to a warehouse error class and redacts secrets. It returns other errors unchanged.
func classifyError(err error, secrets map[string]string) error {
	var cause *driver.Error
	if _, done := errors.AsType[*redactedError](err); done || !errors.As(err, &cause) {
		return err
	}
	line, _, _ := strings.Cut(cause.Msg, "\n") // the other lines quote the SQL
	class, detail, _ := strings.Cut(line, ": ")
	for _, secret := range secrets {
		if secret != "" {
			line = strings.ReplaceAll(line, secret, "***")
		}
	}
	newClassifiedError := func(kind error, message string) error {
		return &redactedError{fmt.Sprintf("%v: %s", kind, message), []error{kind, cause}}
	}
	newUnclassifiedError := func(message string) error { return &redactedError{"DuckDB: " + message, []error{cause}} }

	if strings.Contains(cause.Msg, "No space left on device") { // a fatal error if it occurs during a checkpoint
		return newUnclassifiedError("the disk is full; free space on the database file's volume, and run the same command again")
	}
	switch cause.Type {
	case driver.ErrorTypeTransaction:
		if strings.Contains(detail, "has been altered") || strings.Contains(detail, "has altered") {
			return newClassifiedError(warehouse.ErrTableChanged, "another session altered it")
		}
		if regexp.MustCompile(`(?i)conflict|duplicate key`).MatchString(detail) {
			return newClassifiedError(warehouse.ErrTransient, "the write conflicted with another session's")
		}
	case driver.ErrorTypeCatalog:
		if strings.HasPrefix(detail, "Table with name") && strings.Contains(detail, "does not exist") {
			return newClassifiedError(warehouse.ErrNoTable, line)
		}
		return newUnclassifiedError(line)
	case driver.ErrorTypeOutOfMemory:
		return &redactedError{"DuckDB: " + line + "; narrow the window, or lower --batch-rows", []error{warehouse.ErrOutOfMemory, cause}}
	case driver.ErrorTypeParser, driver.ErrorTypeBinder, driver.ErrorTypeIO, driver.ErrorTypePermission,
		driver.ErrorTypeDependency, driver.ErrorTypeMissingExtension, driver.ErrorTypeAutoLoad:
		return newUnclassifiedError(line) // these are about the statement or the file, never about a row
	}
	// The generated SQL raises its own errors with this prefix, and puts no data in them.
	for _, safe := range []string{"snowmend", "NOT NULL constraint failed", "Cannot execute statement of type"} {
		if strings.HasPrefix(detail, safe) {
			return newUnclassifiedError(line)
		}
	}
	return newUnclassifiedError(class + " (its details may quote event data, so they are left out; run the output of snowmend sql in DuckDB to see them)")
}
