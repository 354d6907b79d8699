// Package trino runs the Trino dialect for tests, on a real Trino server with Iceberg tables.
package trino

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
	driver "github.com/snowmend/snowmend/warehouse/trino"
)

// Engine is a Trino server, with an Iceberg catalog in which tests create schemas.
type Engine struct {
	// Address is the value of the warehouse setting.
	Address string
	dialect *templates.Dialect
	// session serves all goroutines, which is safe for statements and ReadColumns.
	session warehouse.Warehouse
	catalog driver.Catalog
	stop    func() error

	schemasMutex sync.Mutex
	schemas      []table.Name
}

// StartServer starts Trino, or uses the running server whose address is in SNOWMEND_TEST_TRINO.
func StartServer(ctx context.Context) (engine.Engine, error) { return StartWithJavaOptions(ctx) }

// StartWithJavaOptions is StartServer with JVM options that override the defaults.
func StartWithJavaOptions(ctx context.Context, javaOptions ...string) (engine.Engine, error) {
	if address := os.Getenv("SNOWMEND_TEST_TRINO"); address != "" {
		return AttachAccount(ctx, address)
	}
	server, err := startProcess(ctx, javaOptions)
	if err != nil {
		return nil, err
	}
	e := &Engine{Address: server.address, stop: server.stopProcess}
	return e.openSession(ctx)
}

// AttachAccount uses a running server. It makes schemas in the address's catalog, and Close drops them.
func AttachAccount(ctx context.Context, address string) (engine.Engine, error) {
	e := &Engine{Address: address}
	e.stop = e.dropSchemas
	return e.openSession(ctx)
}

func (e *Engine) openSession(ctx context.Context) (_ engine.Engine, err error) {
	if e.dialect, err = templates.LoadDialect("trino"); err == nil {
		e.session, err = e.Open(ctx, warehouse.Options{})
	}
	if err != nil {
		return nil, errors.Join(err, e.stop())
	}
	e.catalog = driver.Catalog{Dialect: e.dialect, Runner: e.session}
	return e, nil
}

// Open implements engine.Engine.
func (e *Engine) Open(ctx context.Context, options warehouse.Options) (warehouse.Warehouse, error) {
	return driver.Open(ctx, e.Address, options)
}

// ListEnvironment implements engine.Engine.
func (e *Engine) ListEnvironment(context.Context) ([]string, error) {
	variables := []string{"SNOWMEND_WAREHOUSE=" + e.Address}
	for _, variable := range os.Environ() {
		if strings.HasPrefix(variable, "TRINO_") || strings.HasPrefix(variable, "SSL_CERT_") {
			variables = append(variables, variable)
		}
	}
	return variables, nil
}

// RunSQL runs a statement, whose error has the server's message.
func (e *Engine) RunSQL(ctx context.Context, sql string) error {
	return e.session.RunStatement(ctx, warehouse.Statement{SQL: sql, ReadsNoData: true})
}

// NewSchema implements engine.Engine.
func (e *Engine) NewSchema(ctx context.Context) (table.Name, error) {
	name, err := e.session.ResolveName("snowmend_test_" + rand.Text()[:10] + ".t")
	if err != nil {
		return name, err
	}
	name.Name = ""
	e.schemasMutex.Lock()
	e.schemas = append(e.schemas, name)
	e.schemasMutex.Unlock()
	return name, e.RunSQL(ctx, "CREATE SCHEMA "+e.dialect.QuoteTable(name))
}

func (e *Engine) dropSchemas() (err error) {
	for _, name := range e.schemas {
		err = errors.Join(err, e.RunSQL(context.Background(), "DROP SCHEMA IF EXISTS "+e.dialect.QuoteTable(name)+" CASCADE"))
	}
	return err
}

// Close implements engine.Engine.
func (e *Engine) Close() error { return errors.Join(e.stop(), e.session.Close()) }
