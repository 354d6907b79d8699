//go:build cgo

package ledger

import (
	"context"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/snowmend/snowmend/internal/testing/engine/engines"
	"github.com/snowmend/snowmend/warehouse"
)

func TestLongTransactionCommitsALeaseThatOutlastsTheTimeout(t *testing.T) {
	for _, engine := range []*engines.Target{engines.DuckDB, engines.BigQuery, engines.Snowflake} {
		t.Run(engine.Name, func(t *testing.T) {
			f := newFixture(t, engine)
			readLease := func() time.Duration { return time.Until(requireValue(f.openLedger().readLockRow(t.Context())).expires) }
			var isLocked bool
			var committedLease time.Duration
			options := f.buildLockOptions("run")
			lock := f.acquireLock(f.openInterceptedLedger(func(string) error {
				if isLocked {
					committedLease = readLease()
				}
				return nil
			}), options)
			isLocked = true
			statement := lock.buildKeyStateUpdate(isIn("state", pending), committed)
			statement.isLongRunning = true
			f.requireNoError(lock.commitWrites(t.Context(), statement))
			if finalLease := readLease(); committedLease < options.Timeout || finalLease > options.Lease || finalLease <= 0 {
				t.Errorf("the lease is %s at the commit and %s after it", committedLease, finalLease)
			}
		})
	}
}

// channelWriter sends each write to the channel, and drops it if the channel is full.
type channelWriter chan string

func (c channelWriter) Write(line []byte) (int, error) {
	select {
	case c <- string(line):
	default:
	}
	return len(line), nil
}

func TestRenewalErrorsAreLogged(t *testing.T) {
	for _, failingCall := range []string{"connect", "update"} {
		t.Run(failingCall, func(t *testing.T) {
			f, lines := newFixture(t, engines.DuckDB), make(channelWriter, 1)
			options := f.buildLockOptions("run")
			options.Lease, options.Log = 4*time.Millisecond, slog.New(slog.NewTextHandler(lines, nil))
			options.Connect = func(ctx context.Context) (warehouse.Warehouse, error) {
				if failingCall == "connect" {
					return nil, errInjected
				}
				session, err := f.engine.Open(ctx, warehouse.Options{})
				return interceptedSession{session, func(string) error { return errInjected }}, err
			}
			f.acquireLock(f.openLedger(), options)
			if line := <-lines; !strings.Contains(line, "WARN") || !strings.Contains(line, errInjected.Error()) {
				t.Errorf("logged %q", line)
			}
		})
	}
}
