package service

import (
	"errors"
	"fmt"
	"maps"
	"slices"
)

// errConflict cancels the later of two transactions that update or delete in one table. Inserts conflict with nothing.
var errConflict = errors.New("Transaction is aborted due to concurrent update") //nolint:staticcheck // BigQuery's words

// transaction returns snapshot isolation. A statement outside BEGIN TRANSACTION has one to itself.
type transaction struct {
	service  *Service
	snapshot map[string]*table
	tables   map[string]*table // the snapshot with this transaction's own changes
	written  map[string]bool
}

func (s *Service) beginTransaction() *transaction {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return &transaction{s, maps.Clone(s.tables), maps.Clone(s.tables), map[string]bool{}}
}

func (t *transaction) insertRows(name string, rows []row) {
	t.writeRows(name, slices.Concat(t.tables[name].rows, rows))
}

func (t *transaction) writeRows(name string, rows []row) {
	t.tables[name] = &table{metadata: t.tables[name].metadata, rows: rows}
	t.written[name] = true
}

// replaceRows stores the table's rows after an UPDATE or DELETE.
func (t *transaction) replaceRows(name string, rows []row) error {
	s := t.service
	s.mutex.Lock()
	defer s.mutex.Unlock()
	holder, current := s.mutating[name], s.tables[name]
	if holder != nil && holder != t || current == nil || current.mutations != t.snapshot[name].mutations {
		return fmt.Errorf("%w against table %s", errConflict, name)
	}
	s.mutating[name] = t
	t.writeRows(name, rows)
	return nil
}

func (t *transaction) commitWrites() error {
	s := t.service
	defer t.releaseLocks()
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for name := range t.written {
		if s.tables[name] == nil || len(s.tables[name].rows) < len(t.snapshot[name].rows) && s.mutating[name] == t {
			return notFound("Table", name)
		}
	}
	for name := range t.written {
		next, localRows, before := *s.tables[name], t.tables[name].rows, len(t.snapshot[name].rows)
		if s.mutating[name] == t { // others can only have appended since the snapshot
			next.rows = slices.Concat(localRows, next.rows[before:])
			next.mutations++
		} else {
			next.rows = slices.Concat(next.rows, localRows[before:])
		}
		s.tables[name] = &next
	}
	return nil
}

// releaseLocks frees the tables that the transaction holds. Without a commit, that rolls it back.
func (t *transaction) releaseLocks() {
	t.service.mutex.Lock()
	defer t.service.mutex.Unlock()
	maps.DeleteFunc(t.service.mutating, func(_ string, holder *transaction) bool { return holder == t })
}
