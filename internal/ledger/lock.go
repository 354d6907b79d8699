package ledger

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/snowmend/snowmend/generate/expr"
	"github.com/snowmend/snowmend/warehouse"
)

// ErrHeld means that another run has the lock.
var ErrHeld = errors.New("another run holds the lock")

// ErrLost means that another run took the lock over, after which this one can write nothing.
var ErrLost = errors.New("this run lost its lock to another")

// getProcessID distinguishes this process from a crashed one, where only one process can open the database.
var getProcessID = sync.OnceValue(rand.Text)

// lockRow is the lock table's one row.
type lockRow struct {
	format                 int64
	run, userName, process string // run is empty while the lock is free
	// generation is a fencing token: it only increases, and a write with an older value has no effect.
	generation int64
	expires    time.Time
	// lastBatch is the only batch whose pending keys can have rows.
	lastBatch string
}

func (h *lockRow) listFields() []field {
	return []field{
		{"format_version", &h.format}, {"run_id", &h.run}, {"run_by", &h.userName}, {"process_id", &h.process},
		{"generation", &h.generation}, {"expires_at", &h.expires}, {"last_batch", &h.lastBatch},
	}
}

// LockOptions identify the lock's requester and set its lease.
type LockOptions struct {
	Run, UserName string
	// Lease is the time from the last renewal until the lock expires.
	Lease time.Duration
	// Timeout is the longest that one statement can run.
	Timeout time.Duration
	// Connect opens the session in which the lease is renewed.
	Connect func(context.Context) (warehouse.Warehouse, error)
	Log     *slog.Logger // receives lease renewal errors
}

// Lock grants exclusive write access to a good table and its ledger. Every write verifies ownership in the warehouse, so the lease
// affects only liveness, not safety.
type Lock struct {
	*Ledger
	options LockOptions

	// writeMutex keeps renewals from colliding with writes.
	writeMutex sync.Mutex
	row        lockRow // as last read
	// clockSkew is how far the warehouse's clock is ahead of this machine's.
	clockSkew time.Duration
	// isWriteInProgress keeps the lock until its lease ends, because a statement may still be running.
	isWriteInProgress bool

	stopRenewing context.CancelFunc
	renewalGroup sync.WaitGroup
}

// TryLock acquires the lock if it is free or its holder has crashed, and otherwise returns ErrHeld. It creates or migrates the ledger as
// needed, and is safe to retry after any error.
func (l *Ledger) TryLock(ctx context.Context, options LockOptions) (*Lock, error) {
	if session, ok := l.session.(warehouse.ServerTimeoutReporter); ok {
		options.Timeout = session.GetServerTimeout()
	}
	if err := l.createIfAbsent(ctx); err != nil {
		return nil, err
	}
	previous, err := l.readLockRow(ctx)
	if err != nil {
		return nil, err
	}
	unchanged := compareGeneration(expr.Equal, previous.generation)
	if isHolderCrashed := l.dialect.SingleProcess && previous.process != getProcessID(); previous.run != "" && previous.run != options.Run && !isHolderCrashed {
		// A live holder's row is only read, because an UPDATE would conflict with that holder's transactions.
		if now, err := l.ReadClock(ctx); err != nil || now.Before(previous.expires) {
			return nil, cmp.Or(err, l.wrapWithHolder(ErrHeld, previous))
		}
		unchanged = expr.And(unchanged, expr.Compare(buildExpiryColumn(), expr.AtMost, expr.NewTimeLiteral(previous.expires, expr.Timestamp)))
	}
	if previous.format < Format {
		if err := l.migrateSharedTables(ctx); err != nil {
			return nil, err
		}
	}
	// Add 2, because ReleaseLock matches up to its holder's generation + 1.
	claim := lockRow{format: Format, run: options.Run, userName: options.UserName, process: getProcessID(), generation: previous.generation + 2}
	if err := l.runTemplate(ctx, "update", tableView{Table: l.lock, Items: append(buildLiterals(claim.listFields()[:5]), buildLeaseExpiry(options.Lease)), Where: unchanged}); err != nil {
		return nil, err
	}
	current, err := l.readLockRow(ctx)
	switch {
	case err != nil:
		return nil, err
	case current.run == "":
		return nil, fmt.Errorf("%w: another run took the lock first, and has released it", warehouse.ErrTransient)
	case current.run != options.Run:
		return nil, l.wrapWithHolder(ErrHeld, current)
	}
	l.format = current.format
	lock := &Lock{Ledger: l, options: options, row: *current, clockSkew: time.Until(current.expires) - options.Lease}
	renewal, stop := context.WithCancel(context.WithoutCancel(ctx))
	lock.stopRenewing = stop
	lock.renewalGroup.Go(func() { lock.renewLeasePeriodically(renewal, *l) })
	return lock, nil
}

// GetTime is the warehouse's time, or a little before it, whatever this machine's clock says.
func (k *Lock) GetTime() time.Time {
	return time.Now().Add(k.clockSkew).UTC().Truncate(time.Microsecond)
}

func compareGeneration(comparison expr.Comparison, n int64) *expr.Expr {
	return expr.Compare(expr.ReadAlias("generation", expr.Int64), comparison, expr.Int(n))
}

func buildExpiryColumn() *expr.Expr { return expr.ReadAlias("expires_at", expr.Timestamp) }

func buildNowPlus(duration time.Duration) *expr.Expr {
	return expr.FromMicros(expr.ApplyOperator(expr.Plus, expr.ToMicros(expr.Now()), expr.Int(duration.Microseconds())))
}

func buildLeaseExpiry(lease time.Duration) expr.Item {
	return expr.Item{Name: "expires_at", Value: buildNowPlus(lease)}
}

func (l *Ledger) readLockRow(ctx context.Context) (*lockRow, error) {
	if session, ok := l.session.(warehouse.Refresher); ok {
		if err := session.RefreshSession(ctx); err != nil {
			return nil, err
		}
	}
	rows, err := readRecords[lockRow](ctx, l, l.lock, expr.True)
	if err != nil {
		return nil, err
	}
	if len(rows) != 1 {
		return nil, fmt.Errorf("%s has %d rows where it should have one; drop it while no run is active, and the next run makes it again", l.lock, len(rows))
	}
	return rows[0], checkFormat(rows[0].format, l.lock)
}

func (l *Ledger) wrapWithHolder(cause error, current *lockRow) error {
	if current.run == "" {
		return fmt.Errorf("%w on %s, which has since finished; run again", cause, l.good.Name)
	}
	return fmt.Errorf("%w on %s: run %s by %s. If it has crashed, the lock frees itself at %s",
		cause, l.good.Name, current.run, current.userName, current.expires.Format(time.RFC3339))
}

func (k *Lock) buildOwnershipCondition() *expr.Expr {
	return expr.And(isIn("run_id", k.options.Run), compareGeneration(expr.Equal, k.row.generation))
}

func (k *Lock) buildRenewal() tableView {
	return tableView{Table: k.lock, Items: []expr.Item{buildLeaseExpiry(k.options.Lease)}, Where: k.buildOwnershipCondition()}
}

// logRenewalError ignores the error of a renewal that ctx cancelled.
func (k *Lock) logRenewalError(ctx context.Context, err error) {
	if err != nil && ctx.Err() == nil {
		k.options.Log.Warn("the lock's lease was not renewed; another run can take the lock if it expires", "lease", k.options.Lease, "cause", err)
	}
}

// renewLeasePeriodically only logs failures: a renewal that is missed can at worst lose the lock, which the next write finds out.
func (k *Lock) renewLeasePeriodically(ctx context.Context, renewalLedger Ledger) {
	renewalLedger.session = nil
	defer func() {
		if renewalLedger.session != nil {
			_ = renewalLedger.session.Close()
		}
	}()
	ticker := time.NewTicker(k.options.Lease / 4)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		if renewalLedger.session == nil {
			session, err := k.options.Connect(ctx)
			if err != nil {
				k.logRenewalError(ctx, err)
				continue
			}
			renewalLedger.session = session
		}
		k.writeMutex.Lock()
		if !k.isWriteInProgress {
			if err := renewalLedger.runTemplate(ctx, "update", k.buildRenewal()); err != nil {
				k.logRenewalError(ctx, err)
				_ = renewalLedger.session.Close()
				renewalLedger.session = nil
			}
		}
		k.writeMutex.Unlock()
	}
}

// ReassertOwnership switches to session, verifies ownership and fences this lock's in-flight transactions, so that later ledger reads are
// final.
func (k *Lock) ReassertOwnership(ctx context.Context, session warehouse.Warehouse) error {
	k.writeMutex.Lock()
	defer k.writeMutex.Unlock()
	k.Ledger = k.WithSession(session)
	if k.isWriteInProgress {
		return ErrWriteInProgress
	}
	return k.advanceGeneration(ctx, buildLeaseExpiry(k.options.Lease))
}

// advanceGeneration increments the generation and applies changes, unless an earlier attempt whose reply was lost has done so.
func (k *Lock) advanceGeneration(ctx context.Context, changes ...expr.Item) error {
	changes = append(changes, expr.Item{Name: "generation", Value: expr.Int(k.row.generation + 1)})
	if err := k.runTemplate(ctx, "update", tableView{Table: k.lock, Items: changes, Where: k.buildOwnershipCondition()}); err != nil {
		return err
	}
	return k.verifyOwnership(ctx)
}

func (k *Lock) verifyOwnership(ctx context.Context) error {
	current, err := k.readLockRow(ctx)
	if err != nil {
		return err
	}
	if current.run != k.options.Run {
		return k.wrapWithHolder(ErrLost, current)
	}
	k.row = *current
	return nil
}

// ReleaseLock frees the lock, unless a statement may still be running. It may be called again.
func (k *Lock) ReleaseLock(ctx context.Context, session warehouse.Warehouse) error {
	k.stopRenewing()
	k.renewalGroup.Wait()
	if k.isWriteInProgress {
		return nil
	}
	isOwned := expr.And(isIn("run_id", k.options.Run), compareGeneration(expr.AtMost, k.row.generation+1))
	return k.WithSession(session).runTemplate(ctx, "update", tableView{Table: k.lock, Items: []expr.Item{{Name: "run_id", Value: expr.Text("")}}, Where: isOwned})
}
