// Package table describes warehouse tables and column types.
package table

import (
	"strings"
	"time"
)

// Name locates a table. Catalog is a database, project or catalog, and may be empty.
type Name struct {
	Catalog string `json:"Catalog"`
	Schema  string `json:"Schema"`
	Name    string `json:"Name"`
}

// String joins the non-empty parts with dots, for display. SQL uses the dialect's quoting instead.
func (n Name) String() string {
	parts := make([]string, 0, 3)
	for _, part := range []string{n.Catalog, n.Schema, n.Name} {
		if part != "" {
			parts = append(parts, part)
		}
	}
	return strings.Join(parts, ".")
}

// WithName names another table in the same schema.
func (n Name) WithName(name string) Name {
	n.Name = name
	return n
}

// Table is a table's catalog metadata.
type Table struct {
	Name      Name
	Columns   []Field // in table order
	Partition Partition
	Comment   string
	View      bool
	// IgnoresCase is true if Name may resolve in any letter case, although the dialect's names are case-sensitive by default.
	IgnoresCase bool
	// PipelineOwned marks a table that only its pipeline may alter, such as a Databricks streaming table.
	PipelineOwned bool
	// WriteRestriction, if set, is the reason that a write could corrupt the table, and the next step.
	WriteRestriction string
}

// Partition describes partitioning by time. The zero value means none is known.
type Partition struct {
	Column   string        // a timestamp or date column, or a pseudo-column of ingestion time
	Span     time.Duration // the maximum time range of one partition
	Required bool          // the warehouse rejects a query that does not filter on Column
	Expiry   time.Duration // partitions older than this are deleted; 0 for never
}

// FindColumn finds a column whatever its letter case, or returns nil.
func (t *Table) FindColumn(name string) *Field {
	return findField(t.Columns, name)
}
