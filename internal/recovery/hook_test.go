//go:build cgo

package recovery

import (
	"context"
	"errors"
	"regexp"
	"strings"

	"github.com/snowmend/snowmend/schema/table"
	"github.com/snowmend/snowmend/warehouse"
)

// hook intercepts a run's warehouse calls. A call is executed only if the hook calls sendToWarehouse.
type hook func(c *call) error

// call is a look at the catalog, a query, a write or a transaction.
type call struct {
	sql     string
	writes  bool
	session *hookedSession
	run     func(context.Context, warehouse.Warehouse) error
	ctx     context.Context
}

func (c *call) sendToWarehouse() error { return c.run(c.ctx, c.session.Warehouse) }

var writtenTable = regexp.MustCompile(`(?m)^(INSERT|UPDATE|DELETE|CREATE|DROP|ALTER)[A-Z ]* \S*?([a-zA-Z_]+)[0-9a-fA-F]*["\x60]?(?:\s|$)`)

// describeWrites is what a call does, such as "update lock, insert events".
func (c *call) describeWrites() string {
	if !c.writes {
		return "read"
	}
	var parts []string
	for _, found := range writtenTable.FindAllStringSubmatch(c.sql, -1) {
		table, _, _ := strings.Cut(strings.TrimPrefix(strings.ToLower(found[2]), "snowmend_"), "_")
		if found[1] == "INSERT" && strings.Contains(c.sql, "'observed' AS state") {
			table = "observed"
		}
		parts = append(parts, strings.ToLower(found[1])+" "+table)
	}
	return strings.Join(parts, ", ")
}

func (c *call) hasWrite(shape string) bool { return strings.Contains(c.describeWrites(), shape) }

func (c *call) changesGood() bool { return c.hasWrite("insert events") || c.hasWrite("delete events") }

// detachSession takes the call's session away from the run, which carries on in another, as after a broken connection.
func (c *call) detachSession() warehouse.Warehouse {
	session := c.session.Warehouse
	c.session.Warehouse = requireValue(c.session.env.openSession(c.ctx))
	return session
}

// runBefore runs something ahead of the nth call of a shape, counting from 1. Its error replaces the call.
func runBefore(shape string, n int, do func(*call) error) hook {
	return func(c *call) error {
		if c.hasWrite(shape) {
			if n--; n == 0 {
				if err := do(c); err != nil {
					return err
				}
			}
		}
		return c.sendToWarehouse()
	}
}

var errCrashed = errors.New("the process has crashed")

// withCrash fails every call after h has returned errCrashed, so that the run cannot clean up.
func withCrash(h hook) hook {
	var crashed bool
	return func(c *call) error {
		if crashed {
			return errCrashed
		}
		err := h(c)
		crashed = errors.Is(err, errCrashed)
		return err
	}
}

func crashBefore(*call) error { return errCrashed }

func crashAfter(c *call) error { return errors.Join(c.sendToWarehouse(), errCrashed) }

func loseReply(c *call) error { return errors.Join(c.sendToWarehouse(), warehouse.ErrUnknownOutcome) }

type hookedSession struct {
	warehouse.Warehouse
	env  *fixture
	hook hook
}

type transactorSession struct{ *hookedSession }

type estimatorSession struct{ transactorSession }

func (env *fixture) openSession(ctx context.Context) (warehouse.Warehouse, error) {
	session, err := env.target.Open(ctx, warehouse.Options{})
	if err == nil && env.protocol == bigQuery {
		_, err = session.ReadTable(ctx, env.Good) // tells it where to run its jobs
	}
	return session, err
}

// openHookedSession returns a session that can do all that the engine's own can.
func (env *fixture) openHookedSession(ctx context.Context, h hook) (warehouse.Warehouse, error) {
	inner, err := env.openSession(ctx)
	if err != nil {
		return nil, err
	}
	if h == nil {
		h = (*call).sendToWarehouse
	}
	session := &hookedSession{inner, env, h}
	switch {
	case env.noTransactions:
		return session, nil
	case env.protocol == bigQuery:
		return estimatorSession{transactorSession{session}}, nil
	}
	return transactorSession{session}, nil
}

func (s *hookedSession) invokeHook(ctx context.Context, sql string, writes bool, run func(context.Context, warehouse.Warehouse) error) error {
	return s.hook(&call{sql: sql, writes: writes, session: s, run: run, ctx: ctx})
}

func (s *hookedSession) ReadTable(ctx context.Context, name table.Name) (table *table.Table, err error) {
	err = s.invokeHook(ctx, "", false, func(ctx context.Context, inner warehouse.Warehouse) (err error) {
		table, err = inner.ReadTable(ctx, name)
		return err
	})
	return table, err
}

func (s *hookedSession) RunQuery(ctx context.Context, query warehouse.Statement, each func(warehouse.Row) error) error {
	return s.invokeHook(ctx, query.SQL, false, func(ctx context.Context, inner warehouse.Warehouse) error { return inner.RunQuery(ctx, query, each) })
}

func (s *hookedSession) RunStatement(ctx context.Context, statement warehouse.Statement) error {
	return s.invokeHook(ctx, statement.SQL, true, func(ctx context.Context, inner warehouse.Warehouse) error { return inner.RunStatement(ctx, statement) })
}

func (s *hookedSession) RefreshSession(ctx context.Context) error {
	if inner, ok := s.Warehouse.(warehouse.Refresher); ok {
		return inner.RefreshSession(ctx)
	}
	return nil
}

func (s transactorSession) RunTransaction(ctx context.Context, statements []warehouse.Statement) error {
	var sql string
	for _, statement := range statements {
		sql += statement.SQL + "\n"
	}
	return s.invokeHook(ctx, sql, true, func(ctx context.Context, inner warehouse.Warehouse) error {
		return inner.(warehouse.Transactor).RunTransaction(ctx, statements)
	})
}

func (s estimatorSession) EstimateBytes(ctx context.Context, statement warehouse.Statement) (int64, error) {
	return s.Warehouse.(warehouse.Estimator).EstimateBytes(ctx, statement)
}

func (s estimatorSession) PatchSchema(ctx context.Context, table table.Name, additions []table.Addition) error {
	return s.Warehouse.(warehouse.Patcher).PatchSchema(ctx, table, additions)
}
