//go:build cgo

package duckdb

import (
	"errors"
	"path/filepath"
	"testing"

	driver "github.com/duckdb/duckdb-go/v2"

	"github.com/snowmend/snowmend/warehouse"
)

func TestRaisedMemoryLimitLastsWhileTheDatabaseIsOpen(t *testing.T) {
	file := filepath.Join(t.TempDir(), "test.duckdb")
	requireSession := func(opened warehouse.Warehouse, err error) *session {
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { opened.Close() })
		return opened.(*session)
	}
	readLimit := func(s *session) (limit string) {
		if err := s.conn.QueryRowContext(t.Context(), "SELECT current_setting('memory_limit')").Scan(&limit); err != nil {
			t.Fatal(err)
		}
		return limit
	}
	first := requireSession(CreateDatabase(t.Context(), file))
	initialLimit := readLimit(first)
	err := first.retryOnOutOfMemory(t.Context(), func() error {
		if readLimit(first) == initialLimit {
			return &driver.Error{Type: driver.ErrorTypeOutOfMemory}
		}
		return nil
	})
	raisedLimit := readLimit(first)

	second := requireSession(Open(t.Context(), Scheme+file, warehouse.Options{}))
	if actual := readLimit(first); actual != raisedLimit {
		t.Errorf("memory_limit = %s after a second session opened, expected %s", actual, raisedLimit)
	}
	if err := errors.Join(err, first.Close(), second.Close()); err != nil {
		t.Fatal(err)
	}
	if actual := readLimit(requireSession(Open(t.Context(), Scheme+file, warehouse.Options{}))); actual != initialLimit {
		t.Errorf("memory_limit = %s after reopening, expected %s", actual, initialLimit)
	}
}
