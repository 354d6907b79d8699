// Package duckdb is the test engine for DuckDB: the product's own driver, on a temporary file.
package duckdb

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"uuid"

	"github.com/snowmend/snowmend/internal/ducktable"
	"github.com/snowmend/snowmend/internal/testing/engine"
	"github.com/snowmend/snowmend/schema/table"
	"github.com/snowmend/snowmend/warehouse"
	"github.com/snowmend/snowmend/warehouse/duckdb"
)

// testEngine holds the file only during a call, so that another process can open it in between.
// Calls are quicker while a test keeps a session open.
type testEngine struct {
	address   string
	directory string // removed by Close; empty for an attached file
}

// StartServer makes an empty database.
func StartServer(ctx context.Context) (engine.Engine, error) {
	directory, err := os.MkdirTemp("", "snowmend-duckdb-")
	if err != nil {
		return nil, err
	}
	file := filepath.Join(directory, "warehouse.duckdb")
	session, err := duckdb.CreateDatabase(ctx, file)
	if err == nil {
		err = session.Close()
	}
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(directory))
	}
	return &testEngine{address: duckdb.Scheme + file, directory: directory}, nil
}

// AttachAccount uses the database file at an address, and leaves it there.
func AttachAccount(ctx context.Context, address string) (engine.Engine, error) {
	e := &testEngine{address: address}
	return e, e.withTables(ctx, func(*ducktable.Tables) error { return nil })
}

func (e *testEngine) Open(ctx context.Context, options warehouse.Options) (warehouse.Warehouse, error) {
	return duckdb.Open(ctx, e.address, options)
}

func (e *testEngine) ListEnvironment(context.Context) ([]string, error) {
	return []string{"SNOWMEND_WAREHOUSE=" + e.address}, nil
}

func (e *testEngine) NewSchema(ctx context.Context) (table.Name, error) {
	session, err := e.Open(ctx, warehouse.Options{})
	if err != nil {
		return table.Name{}, err
	}
	defer session.Close()
	name, err := session.ResolveName("test_" + strings.ReplaceAll(uuid.New().String(), "-", "")[:12] + ".events")
	if err != nil {
		return name, err
	}
	return name.WithName(""), e.withTables(ctx, func(tables *ducktable.Tables) error { return tables.CreateSchema(ctx, name) })
}

func (e *testEngine) CreateTable(ctx context.Context, table *table.Table) error {
	return e.withTables(ctx, func(tables *ducktable.Tables) error {
		return tables.CreateTable(ctx, ducktable.ConvertToLakeTable(table))
	})
}

func (e *testEngine) Load(ctx context.Context, table table.Name, rows []engine.Row) error {
	return e.withTables(ctx, func(tables *ducktable.Tables) error { return tables.Load(ctx, table, rows) })
}

func (e *testEngine) ReadRows(ctx context.Context, table table.Name) (rows []engine.Row, err error) {
	err = e.withTables(ctx, func(tables *ducktable.Tables) error {
		rows, err = tables.ReadRows(ctx, table)
		return err
	})
	return rows, err
}

func (e *testEngine) Close() error { return os.RemoveAll(e.directory) }

func (e *testEngine) withTables(ctx context.Context, do func(*ducktable.Tables) error) error {
	session, err := e.Open(ctx, warehouse.Options{})
	if err != nil {
		return err
	}
	tables, err := ducktable.NewTables(session)
	if err == nil {
		err = do(tables)
	}
	return errors.Join(err, session.Close())
}
