//go:build cgo

package duckdb

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync"

	driver "github.com/duckdb/duckdb-go/v2"
)

// Above memory_limit DuckDB spills to a directory next to the file. Memory that cannot spill grows with the thread count, column count
// and value size, but not with the row count.
const (
	megabytesPerThread = 500
	minMegabytes       = 1000
	maxMegabytes       = 16_000
	// Each thread writes row groups of its own, and a batch has only a few.
	maxThreads = 4
)

type budget struct{ threads, megabytes int }

func newInitialBudget() budget {
	threads := min(runtime.GOMAXPROCS(0), maxThreads)
	return budget{threads, max(minMegabytes, threads*megabytesPerThread)}
}

func (b budget) renderSettings() string {
	return fmt.Sprintf("SET GLOBAL threads = %d; SET GLOBAL memory_limit = '%dMB'", b.threads, b.megabytes)
}

// sharedBudget is the budget of one open database. Its settings are global, so all sessions on the database share it.
type sharedBudget struct {
	budget
	path         string
	sessionCount int
}

var (
	// budgetMutex guards budgetsByPath and its values.
	budgetMutex   sync.Mutex
	budgetsByPath = map[string]*sharedBudget{}
)

// acquireBudget returns the budget of the database file at path, or a new one for the empty path of an in-memory database.
func acquireBudget(path string) *sharedBudget {
	budgetMutex.Lock()
	defer budgetMutex.Unlock()
	shared := cmp.Or(budgetsByPath[path], &sharedBudget{budget: newInitialBudget(), path: path})
	if shared.sessionCount++; path != "" {
		budgetsByPath[path] = shared
	}
	return shared
}

func (b *sharedBudget) releaseSession() {
	budgetMutex.Lock()
	defer budgetMutex.Unlock()
	if b.sessionCount--; b.sessionCount == 0 {
		delete(budgetsByPath, b.path)
	}
}

// applyBudget sets the database's threads and memory_limit.
func (s *session) applyBudget(ctx context.Context) error {
	budgetMutex.Lock()
	statements := s.budget.renderSettings()
	budgetMutex.Unlock()
	_, err := s.conn.ExecContext(ctx, statements)
	return err
}

// raiseLimit allows a little more memory, then fewer threads, then much more memory. It returns false at mostMegabytes.
func (b *sharedBudget) raiseLimit() bool {
	budgetMutex.Lock()
	defer budgetMutex.Unlock()
	switch {
	case b.megabytes >= maxMegabytes:
		return false
	case b.budget == newInitialBudget(): // this is enough for several hundred columns
		b.megabytes += b.megabytes * 2 / 5
	case b.threads > 1:
		b.threads /= 2
	default:
		b.megabytes = min(b.megabytes*2, maxMegabytes)
	}
	return true
}

// retryOnOutOfMemory retries operation with a raised limit after an out-of-memory error, which has no effect on the data.
func (s *session) retryOnOutOfMemory(ctx context.Context, operation func() error) error {
	for {
		err := operation()
		cause, isDriverError := errors.AsType[*driver.Error](err)
		if !isDriverError || cause.Type != driver.ErrorTypeOutOfMemory || !s.budget.raiseLimit() || s.applyBudget(ctx) != nil {
			return err
		}
	}
}
