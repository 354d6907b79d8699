package recovery

import (
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/snowmend/snowmend/internal/ledger"
	"github.com/snowmend/snowmend/schema/table"
	"github.com/snowmend/snowmend/warehouse"
)

// Runner executes the operations that require the lock. The caller must call Close.
type Runner struct {
	// Session is replaced by the result of Connect after an error.
	Session warehouse.Warehouse
	Connect func(context.Context) (warehouse.Warehouse, error)
	// ID identifies the run, and UserName the user and host.
	ID, UserName string
	Log          *slog.Logger
	// Drain ends when the run should stop at the next batch.
	Drain context.Context

	// LockTimeout is the timeout for acquiring the lock. Lease and Timeout are those of ledger.LockOptions.
	LockTimeout, Lease, Timeout time.Duration
	// RetryDelay is the initial retry delay, which doubles on each retry.
	RetryDelay time.Duration

	// Progress, if set, is called at the start of each stage and before each batch, with the inserted and total row counts.
	Progress func(stage string, done, total int64)

	lock         *ledger.Lock
	failureCount int // consecutive errors since the step started or a batch was committed
}

// NewRunID sorts by time, and suits every warehouse's labels.
func NewRunID(now time.Time) string {
	return now.UTC().Format("20060102-150405-") + strings.ToLower(rand.Text()[:6])
}

// Close ends the session.
func (r *Runner) Close() error { return r.Session.Close() }

func (r *Runner) reportProgress(stage string, done, total int64) {
	if r.Progress != nil {
		r.Progress(stage, done, total)
	}
}

// maxAttempts is the maximum number of consecutive attempts at one step.
const maxAttempts = 6

func (r *Runner) newBackOff() backoff.BackOff {
	return &backoff.ExponentialBackOff{InitialInterval: r.RetryDelay, RandomizationFactor: 0.5, Multiplier: 2, MaxInterval: 30 * r.RetryDelay}
}

// isRetryableError reports whether err is transient and the ledger can determine the failed statement's outcome.
func isRetryableError(err error) bool {
	for _, kind := range []error{warehouse.ErrTransient, warehouse.ErrUnknownOutcome, warehouse.ErrTableChanged, warehouse.ErrRowCount} {
		if errors.Is(err, kind) {
			return !errors.Is(err, context.DeadlineExceeded) && !errors.Is(err, context.Canceled)
		}
	}
	return false
}

// runWithRetry calls attempt up to maxAttempts times while its error is retryable, with reconnectSession before each retry.
func (r *Runner) runWithRetry(ctx context.Context, attempt func(isRetry bool) error) error {
	backOff := r.newBackOff()
	r.failureCount = 0
	for isRetry := false; ; isRetry = true {
		var err error
		if isRetry {
			err = r.reconnectSession(ctx)
		}
		if err == nil {
			err = attempt(isRetry)
		}
		if r.failureCount++; !isRetryableError(err) || r.failureCount == maxAttempts {
			return err
		}
		if r.failureCount == 1 {
			backOff.Reset()
		}
		r.Log.Warn("retrying", "cause", err)
		if !sleepContext(ctx, backOff.NextBackOff()) {
			return errors.Join(ctx.Err(), err)
		}
	}
}

// reconnectSession replaces r.Session and, if the lock is held, fences the old session's writes and reconciles pending keys.
func (r *Runner) reconnectSession(ctx context.Context) error {
	session, err := r.Connect(ctx)
	if err != nil {
		return err
	}
	_ = r.Session.Close() // it has failed already
	r.Session = session
	if r.lock == nil {
		return nil
	}
	if err := r.lock.ReassertOwnership(ctx, session); err != nil {
		return err
	}
	return r.lock.ReconcilePendingKeys(ctx)
}

func sleepContext(ctx context.Context, pause time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(pause):
		return true
	}
}

// runWithLock acquires good's lock, closes crashed runs, calls work and releases the lock.
func (r *Runner) runWithLock(ctx context.Context, good *table.Table, work func() error) error {
	r.reportProgress("locking", 0, 0)
	if err := r.acquireLock(ctx, good); err != nil {
		return err
	}
	err := r.runWithRetry(ctx, func(bool) error {
		crashed, err := r.lock.CloseCrashedRuns(ctx)
		for _, run := range crashed {
			r.Log.Warn("an earlier run crashed", "run", run.ID, "inserted", run.Inserted)
		}
		return err
	})
	if err == nil {
		err = work()
	}

	cleanupCtx, cancel := newCleanupContext(ctx)
	defer cancel()
	lock := r.lock
	r.lock = nil
	if cleanupErr := r.runWithRetry(cleanupCtx, func(bool) error { return lock.ReleaseLock(cleanupCtx, r.Session) }); cleanupErr != nil {
		r.Log.Warn("the lock was not released, and frees itself when its lease ends", "cause", cleanupErr)
	}
	return err
}

// newCleanupContext returns a context with a 10-minute timeout that ignores ctx's cancellation and byte limit.
func newCleanupContext(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(warehouse.WithoutByteLimit(context.WithoutCancel(ctx)), 10*time.Minute)
}

func (r *Runner) acquireLock(ctx context.Context, good *table.Table) error {
	lockOptions := ledger.LockOptions{Run: r.ID, UserName: r.UserName, Lease: r.Lease, Timeout: r.Timeout, Connect: r.Connect, Log: r.Log}
	return r.RetryWhileBusy(ledger.ErrHeld, func() error {
		return r.runWithRetry(ctx, func(bool) error {
			store, err := ledger.New(r.Session, good)
			if err == nil {
				r.lock, err = store.TryLock(ctx, lockOptions)
			}
			return err
		})
	})
}

// RetryWhileBusy calls try until its error is not busy or r.LockTimeout has elapsed.
func (r *Runner) RetryWhileBusy(busy error, try func() error) error {
	deadline, backOff := time.Now().Add(r.LockTimeout), r.newBackOff()
	for first := true; ; first = false {
		err := try()
		left := time.Until(deadline)
		if !errors.Is(err, busy) || left <= 0 {
			return err
		}
		if first {
			r.Log.Info("waiting", "cause", err)
		}
		if !sleepContext(r.Drain, min(left, backOff.NextBackOff())) {
			return r.Drain.Err()
		}
	}
}
