// Package snowflake is the test engine for Snowflake's SQL: an emulator or a real account, through the real driver.
package snowflake

import (
	"context"
	"crypto/rand"
	"errors"
	"os"
	"strings"
	"sync"

	"github.com/snowmend/snowmend/internal/testing/engine"
	"github.com/snowmend/snowmend/schema/table"
	"github.com/snowmend/snowmend/templates"
	"github.com/snowmend/snowmend/warehouse"
	driver "github.com/snowmend/snowmend/warehouse/snowflake"
)

// testEngine speaks only plain Snowflake SQL, so it serves the emulator and a real account alike.
type testEngine struct {
	address  string
	endpoint string
	dialect  *templates.Dialect
	env      []string
	stop     func() error

	mu      sync.Mutex
	schemas []table.Name
}

// AttachAccount uses the account at an address such as snowflake://CONNECTION. It makes
// schemas named SNOWMEND_TEST_… in the connection's database, and Close drops them.
func AttachAccount(ctx context.Context, address string) (engine.Engine, error) {
	e := &testEngine{address: address}
	e.stop = e.dropSchemas
	for _, setting := range os.Environ() {
		if strings.HasPrefix(setting, "SNOWFLAKE_") || strings.HasPrefix(setting, "PRIVATE_KEY_PASSPHRASE=") || strings.HasPrefix(setting, "HOME=") {
			e.env = append(e.env, setting)
		}
	}
	if err := e.verifyConnection(ctx); err != nil {
		return nil, err
	}
	return e, nil
}

// verifyConnection makes sure that signing in works.
func (e *testEngine) verifyConnection(ctx context.Context) (err error) {
	if e.dialect, err = templates.LoadDialect("snowflake"); err != nil {
		return err
	}
	return e.withSession(ctx, func(warehouse.Warehouse) error { return nil })
}

func (e *testEngine) Open(ctx context.Context, options warehouse.Options) (warehouse.Warehouse, error) {
	options.Endpoint = e.endpoint
	return driver.Open(ctx, e.address, options)
}

// withSession calls work with a new session, which sees everything that has been committed.
func (e *testEngine) withSession(ctx context.Context, work func(warehouse.Warehouse) error) error {
	session, err := e.Open(ctx, warehouse.Options{Run: "test"})
	if err != nil {
		return err
	}
	return errors.Join(work(session), session.Close())
}

func (e *testEngine) execStatement(ctx context.Context, sql string) error {
	return e.withSession(ctx, func(session warehouse.Warehouse) error {
		return session.RunStatement(ctx, warehouse.Statement{SQL: sql})
	})
}

func (e *testEngine) ListEnvironment(context.Context) ([]string, error) {
	return append([]string{"SNOWMEND_WAREHOUSE=" + e.address}, e.env...), nil
}

func (e *testEngine) NewSchema(ctx context.Context) (name table.Name, err error) {
	err = e.withSession(ctx, func(session warehouse.Warehouse) error {
		if name, err = session.ResolveName("snowmend_test_" + rand.Text()[:12] + ".t"); err != nil {
			return err
		}
		e.mu.Lock()
		e.schemas = append(e.schemas, name)
		e.mu.Unlock()
		return session.RunStatement(ctx, warehouse.Statement{SQL: "CREATE SCHEMA " + e.schemaOf(name)})
	})
	return name.WithName(""), err
}

func (e *testEngine) schemaOf(name table.Name) string {
	return e.dialect.QuoteIdentifier(name.Catalog) + "." + e.dialect.QuoteIdentifier(name.Schema)
}

func (e *testEngine) dropSchemas() (err error) {
	for _, name := range e.schemas {
		err = errors.Join(err, e.execStatement(context.Background(), "DROP SCHEMA IF EXISTS "+e.schemaOf(name)))
	}
	return err
}

func (e *testEngine) Close() error { return e.stop() }
