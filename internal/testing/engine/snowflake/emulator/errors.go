//go:build cgo

package emulator

import "fmt"

// sqlError is an error as Snowflake reports it. The translator and the compiled
// expressions raise it by panic, and catch returns it at their edges.
type sqlError struct {
	code    int
	state   string
	message string
}

func (f *sqlError) Error() string { return f.message }

func raiseError(code int, state, format string, args ...any) {
	panic(&sqlError{code, state, fmt.Sprintf(format, args...)})
}

// rejectStatement rejects a statement before it runs.
func rejectStatement(format string, args ...any) {
	raiseError(1003, "42000", "SQL compilation error:\n"+format, args...)
}

// raiseInvalidValue fails a running statement. As on Snowflake, the message may quote data.
func raiseInvalidValue(format string, args ...any) {
	raiseError(100071, "22000", format, args...)
}

func catchError(work func()) (err error) {
	defer func() {
		switch caught := recover().(type) {
		case nil:
		case *sqlError:
			err = caught
		default:
			panic(caught)
		}
	}()
	work()
	return nil
}
