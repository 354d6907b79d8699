// Package databricks runs the Databricks dialect for tests: on a local Apache Spark, or on a real account.
//
// Locally, every session goes through the real driver to a Front, which forwards its statements to one Spark process.
// Spark parses, plans and evaluates them. Delta and Unity Catalog behaviour is emulated, in the directory java.
package databricks

import (
	"context"
	"crypto/rand"
	"errors"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/snowmend/snowmend/internal/testing/engine"
	"github.com/snowmend/snowmend/schema/table"
	"github.com/snowmend/snowmend/templates"
	"github.com/snowmend/snowmend/warehouse"
	driver "github.com/snowmend/snowmend/warehouse/databricks"
)

// The local engine's profile has a name that nobody's own would have, and is read from a file of its own.
const localAddress = "databricks://snowmend-local-spark/0123456789abcdef"

type testEngine struct {
	address string
	env     []string
	dialect *templates.Dialect
	stop    func() error
	run     func(context.Context, Statement) Result // past the driver; nil on a real account

	lock    sync.Mutex
	schemas []table.Name
}

// StartServer runs Spark, and points this process's DATABRICKS_CONFIG_FILE at it.
func StartServer(ctx context.Context) (engine.Engine, error) { return startEngine(ctx) }

func startEngine(ctx context.Context, javaOptions ...string) (engine.Engine, error) {
	spark, err := startSpark(ctx, javaOptions)
	if err != nil {
		return nil, err
	}
	// ExecuteTimeout is long, because the driver then polls only once a second.
	volumes := startVolumeServer(filepath.Join(spark.scratch, "volumes"), spark.runStatement)
	front := &Front{Run: volumes.runStatement, ExecuteTimeout: time.Minute}
	server := httptest.NewServer(front)
	config := filepath.Join(spark.scratch, "databrickscfg")
	e := &testEngine{address: localAddress, run: spark.runStatement, env: []string{"DATABRICKS_CONFIG_FILE=" + config}, stop: func() error {
		front.EndSessions()
		err := errors.Join(volumes.stopServer(), spark.stopProcess())
		server.Close()
		return err
	}}
	profile := "[snowmend-local-spark]\nhost = " + server.URL + "\ntoken = local\n"
	if err := errors.Join(os.WriteFile(config, []byte(profile), 0o600), os.Setenv("DATABRICKS_CONFIG_FILE", config)); err != nil {
		return nil, errors.Join(err, e.stop())
	}
	return e.verifyConnection(ctx)
}

// AttachAccount uses a real SQL warehouse. It makes schemas in the default catalog, and Close drops them.
func AttachAccount(ctx context.Context, address string) (engine.Engine, error) {
	e := &testEngine{address: address}
	e.stop = e.dropSchemas
	for _, variable := range os.Environ() {
		if strings.HasPrefix(variable, "DATABRICKS_") || strings.HasPrefix(variable, "HOME=") {
			e.env = append(e.env, variable)
		}
	}
	return e.verifyConnection(ctx)
}

func (e *testEngine) verifyConnection(ctx context.Context) (engine.Engine, error) {
	var err error
	if e.dialect, err = templates.LoadDialect("databricks"); err == nil {
		err = e.inSession(ctx, func(warehouse.Warehouse) error { return nil })
	}
	if err != nil {
		return nil, errors.Join(err, e.stop())
	}
	return e, nil
}

func (e *testEngine) Open(ctx context.Context, options warehouse.Options) (warehouse.Warehouse, error) {
	return driver.Open(ctx, e.address, options)
}

func (e *testEngine) ListEnvironment(context.Context) ([]string, error) {
	return append([]string{"SNOWMEND_WAREHOUSE=" + e.address}, e.env...), nil
}

func (e *testEngine) inSession(ctx context.Context, work func(warehouse.Warehouse) error) error {
	session, err := e.Open(ctx, warehouse.Options{})
	if err != nil {
		return err
	}
	return errors.Join(work(session), session.Close())
}

func (e *testEngine) NewSchema(ctx context.Context) (name table.Name, err error) {
	err = e.inSession(ctx, func(session warehouse.Warehouse) error {
		if name, err = session.ResolveName("snowmend_test_" + rand.Text()[:10] + ".t"); err != nil {
			return err
		}
		name.Name = ""
		e.lock.Lock()
		e.schemas = append(e.schemas, name)
		e.lock.Unlock()
		return session.RunStatement(ctx, warehouse.Statement{SQL: "CREATE SCHEMA " + e.dialect.QuoteTable(name)})
	})
	return name, err
}

func (e *testEngine) dropSchemas() error {
	ctx := context.Background()
	return e.inSession(ctx, func(session warehouse.Warehouse) (err error) {
		for _, name := range e.schemas {
			err = errors.Join(err, session.RunStatement(ctx, warehouse.Statement{SQL: "DROP SCHEMA IF EXISTS " + e.dialect.QuoteTable(name) + " CASCADE"}))
		}
		return err
	})
}

func (e *testEngine) Close() error { return e.stop() }
