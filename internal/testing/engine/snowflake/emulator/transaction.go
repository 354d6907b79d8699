//go:build cgo

package emulator

import (
	"context"
	"time"
)

// abandonedAfter stands for the five minutes for which Snowflake lets an idle transaction block another.
const abandonedAfter = 5 * time.Second

// transaction is a session's uncommitted work. DuckDB's own transaction begins at the
// first write, after any wait for a lock, so that this write sees the commits of the lock's last holder.
type transaction struct {
	open    bool // BEGIN has run
	aborted bool
	writing bool     // DuckDB has a transaction
	locks   []string // tables, by storage name
}

// executeDML runs DML. UPDATE and DELETE lock their table until the transaction ends; INSERT does not.
func (s *session) executeDML(ctx context.Context, target *table, sql string, locks bool) int64 {
	if locks {
		s.lockTable(ctx, target.storage)
	}
	if !s.writing {
		s.execSQL(ctx, "BEGIN")
		s.writing = true
	}
	count := s.execSQL(ctx, sql)
	if !s.open {
		s.commitTransaction()
	}
	return count
}

func (s *session) lockTable(ctx context.Context, storage string) {
	for deadline := time.Now().Add(s.lockTimeout); ; time.Sleep(5 * time.Millisecond) {
		found, _ := s.server.locks.LoadOrStore(storage, s)
		holder := found.(*session)
		if holder == s {
			s.locks = append(s.locks, storage)
			return
		}
		if holder.statementMutex.TryLock() {
			if holder.open && time.Since(holder.idleSince) > abandonedAfter {
				holder.abortTransaction()
			}
			holder.statementMutex.Unlock()
		}
		raiseDuckDBError(ctx, ctx.Err())
		if time.Now().After(deadline) {
			raiseError(625, "57014", "Statement has locked the table and this lock has not yet been released.")
		}
	}
}

func (s *session) commitTransaction() {
	defer s.rollbackTransaction()
	if s.writing {
		s.writing = false
		s.execSQL(context.Background(), "COMMIT")
	}
}

// rollbackTransaction discards uncommitted writes, and releases the locks.
func (s *session) rollbackTransaction() {
	if s.writing {
		_, _ = s.conn.ExecContext(context.Background(), "ROLLBACK") // it fails only if DuckDB has rolled back already
	}
	for _, storage := range s.locks {
		s.server.locks.CompareAndDelete(storage, s)
	}
	s.transaction = transaction{}
}

// abortTransaction rolls back, and fails every statement until the session ends the transaction itself.
func (s *session) abortTransaction() {
	s.rollbackTransaction()
	s.open, s.aborted = true, true
}
