//go:build cgo

package duckdb

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"
	driver "github.com/duckdb/duckdb-go/v2"

	"github.com/snowmend/snowmend/templates"
	"github.com/snowmend/snowmend/warehouse"
)

// Vacuuming would change the row IDs that a run has recorded and rewrite its rows, so it is deferred to the next process. The
// projection_pullup optimizer duplicates each rule's SQL with no benefit.
const settings = `
SET GLOBAL autoinstall_known_extensions = false;
SET GLOBAL max_vacuum_tasks = 0;
SET GLOBAL preserve_insertion_order = false;
SET GLOBAL disabled_optimizers = 'projection_pullup';
SET TimeZone = 'UTC'`

// Open starts a session on duckdb:FILE, which must exist, or on Memory.
func Open(ctx context.Context, address string, options warehouse.Options) (warehouse.Warehouse, error) {
	if address == Memory {
		return newSession(ctx, "", options)
	}
	file, ok := strings.CutPrefix(address, Scheme)
	if !ok || file == "" {
		return nil, warehouse.AddressError("a DuckDB address is duckdb:FILE, such as duckdb:events.duckdb")
	}
	info, err := os.Stat(file)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("the database file %s does not exist; check the warehouse setting, or run snowmend demo to make one", file)
	case err != nil:
		return nil, fmt.Errorf("open the database: %w", err)
	case info.IsDir():
		return nil, fmt.Errorf("%s is a directory; the warehouse setting must name a database file", file)
	}
	return openFile(ctx, file, options)
}

// CreateDatabase makes a database file that does not exist yet, and starts a session on it.
func CreateDatabase(ctx context.Context, file string) (warehouse.Warehouse, error) {
	if _, err := os.Lstat(file); err == nil {
		return nil, fmt.Errorf("create %s: %w", file, fs.ErrExist)
	}
	return openFile(ctx, file, warehouse.Options{})
}

func openFile(ctx context.Context, file string, options warehouse.Options) (warehouse.Warehouse, error) {
	// An absolute path cannot be taken for an extension's prefix, such as md:.
	path, err := filepath.Abs(file)
	if err != nil {
		return nil, err
	}
	// The driver reads the path as a URL, and would open another file.
	if _, err := url.Parse(path); err != nil || strings.Contains(path, "?") {
		return nil, fmt.Errorf("DuckDB cannot open %s, whose path has a ? or a %%; move it, or name a link to it", path)
	}
	if !options.ReadOnly {
		return newSession(ctx, path, options)
	}
	session, err := newSession(ctx, path+"?access_mode=read_only", options)
	if errors.Is(err, errAccessModeConflict) { // this process has it open for writing, which serves a reader too
		return newSession(ctx, path, options)
	}
	return session, err
}

// newConnector waits for a database that this process is still closing, which DuckDB would refuse to open again.
func newConnector(ctx context.Context, source string) (*driver.Connector, error) {
	return backoff.Retry(ctx, func() (*driver.Connector, error) {
		connector, err := driver.NewConnector(source, nil)
		if err != nil && !strings.Contains(err.Error(), "Unique file handle conflict") {
			err = backoff.Permanent(err)
		}
		return connector, err
	}, backoff.WithBackOff(backoff.NewConstantBackOff(20*time.Millisecond)), backoff.WithMaxElapsedTime(10*time.Second))
}

func newSession(ctx context.Context, source string, options warehouse.Options) (warehouse.Warehouse, error) {
	dialect, err := templates.LoadDialect("duckdb")
	if err != nil {
		return nil, err
	}
	connector, err := newConnector(ctx, source)
	if err != nil {
		return nil, wrapOpenError(err)
	}
	s := &session{pool: sql.OpenDB(connector), dialect: dialect, timeout: options.Timeout}
	if s.conn, err = s.pool.Conn(ctx); err != nil {
		return nil, errors.Join(err, s.pool.Close())
	}
	path, _, _ := strings.Cut(source, "?")
	s.budget = acquireBudget(path)
	if _, err = s.conn.ExecContext(ctx, settings); err == nil {
		err = s.applyBudget(ctx)
	}
	if err == nil {
		err = s.conn.QueryRowContext(ctx, "SELECT current_database(), current_schema()").
			Scan(&s.defaults.Catalog, &s.defaults.Schema)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("set up DuckDB: %w", err), s.Close())
	}
	return s, nil
}
