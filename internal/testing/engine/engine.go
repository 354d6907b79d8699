// Package engine defines the tests' interface to an engine that runs a dialect's SQL.
// Each engine is a subpackage with a Start function.
package engine

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/snowmend/snowmend/schema/table"
	"github.com/snowmend/snowmend/warehouse"
)

// ErrNotInstalled is wrapped by Start when the engine's programs are missing.
var ErrNotInstalled = errors.New("test engine not installed; scripts/test installs it")

// Row is a stored row by lower-case column name; struct fields are in lower case too.
// A value follows its column's kind:
//
//	string                         string
//	bool                           bool
//	int32, int64, double, decimal  json.Number
//	date                           string, 2006-01-02
//	timestamp, zoned_timestamp     string, RFC 3339 in UTC
//	struct                         map[string]any
//	array                          []any
//	json, json_object, json_array  json.RawMessage
//
// SQL NULL is nil, or an absent key.
type Row = map[string]any

// Engine runs one dialect. Its methods are safe for concurrent use.
type Engine interface {
	// Open starts a session of its own.
	Open(ctx context.Context, options warehouse.Options) (warehouse.Warehouse, error)
	// ListEnvironment is the environment, SNOWMEND_WAREHOUSE included, in which the built binary reaches this engine.
	ListEnvironment(ctx context.Context) ([]string, error)
	// NewSchema makes an empty schema, and returns a name in it that lacks only the table's part.
	NewSchema(ctx context.Context) (table.Name, error)
	// CreateTable creates a table, formatting names and kinds as this warehouse's loader does.
	CreateTable(ctx context.Context, table *table.Table) error
	// Load appends rows, as a loader would.
	Load(ctx context.Context, table table.Name, rows []Row) error
	// ReadRows reads a whole table, in any order.
	ReadRows(ctx context.Context, table table.Name) ([]Row, error)
	// Close stops the engine and releases its resources.
	Close() error
}

// GetDirectory is the directory in which scripts/engines/NAME.sh installs an engine.
func GetDirectory(name string) string {
	root := os.Getenv("SNOWMEND_ENGINES")
	if root == "" {
		home, _ := os.UserHomeDir() // with no home, the engine is just not found
		root = filepath.Join(home, ".cache", "snowmend", "engines")
	}
	return filepath.Join(root, name)
}
