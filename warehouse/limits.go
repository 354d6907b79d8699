package warehouse

import (
	"errors"
	"time"
)

// ErrTooManyPartitions means that an INSERT had rows for more partitions than one statement may write, and had no effect.
var ErrTooManyPartitions = errors.New("the rows belong to more partitions than one statement may write")

// ServerTimeoutReporter is a warehouse on which only the client enforces Options.Timeout.
type ServerTimeoutReporter interface {
	// GetServerTimeout returns the longest that a statement can run after its client has crashed.
	GetServerTimeout() time.Duration
}
