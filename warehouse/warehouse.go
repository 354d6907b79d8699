// Package warehouse defines the driver interfaces. Each driver is a subpackage.
package warehouse

import (
	"context"
	"database/sql"
	"sync/atomic"
	"time"

	"github.com/snowmend/snowmend/schema/table"
)

// Warehouse is one session. It is not safe for concurrent use.
// Ending a call's context cancels its statement in the warehouse too.
type Warehouse interface {
	// GetDialectName returns the name to pass to templates.LoadDialect.
	GetDialectName() string
	// ResolveName reads a table name as a user types it, with the warehouse's rules for
	// quotes and letter case, and fills in the connection's defaults. The table need not exist.
	ResolveName(name string) (table.Name, error)
	// ReadTable reads the catalog. It returns ErrNoTable for a table that is missing or hidden.
	ReadTable(ctx context.Context, name table.Name) (*table.Table, error)
	// FindTablesWithColumn lists the visible tables that have the column.
	FindTablesWithColumn(ctx context.Context, column string) ([]table.Name, error)
	// RunQuery calls handleRow for each result row. The row is valid only during that call.
	RunQuery(ctx context.Context, query Statement, handleRow func(Row) error) error
	// RunStatement runs statement outside a transaction.
	RunStatement(ctx context.Context, statement Statement) error
	Close() error
}

// Transactor is a warehouse that can commit several DML statements together.
type Transactor interface {
	// RunTransaction commits all of the statements or none. It rolls back with ErrRowCount
	// when one changes another number of rows than its ExpectedRowCount.
	RunTransaction(ctx context.Context, statements []Statement) error
}

// Refresher is a warehouse whose session may not see what others committed after it began.
type Refresher interface {
	// RefreshSession makes all earlier commits visible, and drops temporary tables.
	RefreshSession(ctx context.Context) error
}

// Estimator is a warehouse that bills by bytes and can price a statement without running it.
type Estimator interface {
	EstimateBytes(ctx context.Context, statement Statement) (bytes int64, err error)
}

// Compiler is a warehouse on which a plain EXPLAIN does not report an invalid statement as an error.
type Compiler interface {
	// CompileStatement analyses statement without running it. The values of statement.Params are not sent.
	CompileStatement(ctx context.Context, statement Statement) error
}

// Patcher is a warehouse whose DDL cannot add nested fields, so its driver makes all additions.
type Patcher interface {
	PatchSchema(ctx context.Context, table table.Name, additions []table.Addition) error
}

// Statement is SQL and its bound parameters.
type Statement struct {
	SQL string
	// Params are secret texts by name. They never reach SQL text, logs or errors.
	Params map[string]string
	// ExpectedRowCount, inside RunTransaction, is the required number of affected rows.
	ExpectedRowCount *int64
	// ReadsNoData marks a statement that reads no table data and binds no secret, so its error message can be shown in full.
	ReadsNoData bool
	// IsDivisible means that the caller answers ErrOutOfMemory with smaller statements, so the driver should not raise its limit.
	IsDivisible bool
}

// Row is a result row as text. Queries select only strings and integers, which all drivers format identically; timestamps are Unix
// microseconds.
type Row []sql.NullString

// ListTexts returns the cells, with "" for NULL.
func (r Row) ListTexts() []string {
	texts := make([]string, len(r))
	for i, cell := range r {
		texts[i] = cell.String
	}
	return texts
}

// Options are the settings that drivers share. A driver ignores those that do not apply.
type Options struct {
	Endpoint    string        // an emulator or private link, in place of the vendor's address
	Timeout     time.Duration // for each statement
	MaxBytes    int64         // billed over the whole session; 0 for no cap
	Billed      *atomic.Int64 // if set, the counter compared with MaxBytes, shared by the sessions of one run
	Impersonate string        // a service account
	Run         string        // labels or tags the statements
	ReadOnly    bool          // the command writes nothing, so a database file can be shared
}

type noByteLimitKey struct{}

// WithoutByteLimit exempts statements from MaxBytes, so that a run which has reached it can still update its ledger.
func WithoutByteLimit(ctx context.Context) context.Context {
	return context.WithValue(ctx, noByteLimitKey{}, true)
}

// HasByteLimit reports whether MaxBytes applies.
func HasByteLimit(ctx context.Context) bool { return ctx.Value(noByteLimitKey{}) == nil }

// Opener connects to the warehouse at an address, which is the whole "warehouse" setting.
type Opener func(ctx context.Context, address string, options Options) (Warehouse, error)
