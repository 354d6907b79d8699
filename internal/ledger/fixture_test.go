//go:build cgo

package ledger

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/snowmend/snowmend/internal/testing/engine"

	"github.com/snowmend/snowmend/internal/testing/engine/engines"
	"github.com/snowmend/snowmend/schema/table"
	"github.com/snowmend/snowmend/templates"
	"github.com/snowmend/snowmend/warehouse"
)

func TestMain(m *testing.M) { os.Exit(engines.RunMain(m)) }

// fixture is a good table in a new schema.
type fixture struct {
	*testing.T
	engine  *engines.Target
	dialect *templates.Dialect
	good    *table.Table
}

func newFixture(t *testing.T, engine *engines.Target) *fixture {
	f := &fixture{T: t, engine: engine.RequireEngine(t), dialect: requireValue(templates.LoadDialect(engine.Name))}
	name := requireValue(engine.NewSchema(t.Context())).WithName(f.dialect.FoldName("events"))
	f.good = &table.Table{Name: name}
	f.createTable("events", "event_id collector_tstamp:time load_tstamp:time")
	return f
}

func requireValue[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (f *fixture) requireNoError(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) resolveName(name string) table.Name {
	return f.good.Name.WithName(f.dialect.FoldName(name))
}

// createTable takes columns as NAME, NAME:int or NAME:time, separated by spaces.
func (f *fixture) createTable(name, columns string, rows ...engine.Row) {
	definition := &table.Table{Name: f.resolveName(name)}
	for column := range strings.FieldsSeq(columns) {
		name, suffix, _ := strings.Cut(column, ":")
		kind := map[string]table.Kind{"": table.String, "int": table.Int64, "time": table.Timestamp}[suffix]
		definition.Columns = append(definition.Columns, table.Field{Name: name, Type: table.Type{Kind: kind}})
	}
	f.requireNoError(f.engine.CreateTable(f.Context(), definition))
	if len(rows) > 0 {
		f.requireNoError(f.engine.Load(f.Context(), definition.Name, rows))
	}
}

func (f *fixture) openLedger() *Ledger {
	session := requireValue(f.engine.Open(f.Context(), warehouse.Options{}))
	f.Cleanup(func() { session.Close() })
	return requireValue(New(session, requireValue(session.ReadTable(f.Context(), f.good.Name))))
}

func (f *fixture) buildLockOptions(runID string) LockOptions {
	return LockOptions{Run: runID, UserName: "ann@laptop", Lease: 5 * time.Minute, Timeout: time.Hour, Log: slog.New(slog.DiscardHandler),
		Connect: func(ctx context.Context) (warehouse.Warehouse, error) { return f.engine.Open(ctx, warehouse.Options{}) }}
}

func (f *fixture) acquireLock(store *Ledger, options LockOptions) *Lock {
	f.Helper()
	lock, err := store.TryLock(f.Context(), options)
	f.requireNoError(err)
	f.Cleanup(func() {
		lock.stopRenewing()
		lock.renewalGroup.Wait()
	})
	return lock
}

var errInjected = errors.New("injected error")

// interceptedSession passes the SQL of each RunStatement to intercept, whose error replaces the call.
type interceptedSession struct {
	warehouse.Warehouse
	intercept func(sql string) error
}

func (s interceptedSession) RunStatement(ctx context.Context, statement warehouse.Statement) error {
	if err := s.intercept(statement.SQL); err != nil {
		return err
	}
	return s.Warehouse.RunStatement(ctx, statement)
}

func (s interceptedSession) RunTransaction(ctx context.Context, statements []warehouse.Statement) error {
	return s.Warehouse.(warehouse.Transactor).RunTransaction(ctx, statements)
}

func (f *fixture) openInterceptedLedger(intercept func(sql string) error) *Ledger {
	store := f.openLedger()
	return store.WithSession(interceptedSession{store.session, intercept})
}
