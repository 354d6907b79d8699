package redshift

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
)

// information_schema would hide the tables that the user may not touch, and their rows would be orphaned unnoticed.
const catalogQuery = `SELECT c.relname, a.attname
FROM pg_catalog.pg_class c
JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
JOIN pg_catalog.pg_attribute a ON a.attrelid = c.oid
WHERE n.nspname = $1 AND c.relkind = 'r' AND a.attnum > 0`

// catalog has the columns of each table in one schema.
type catalog map[string][]string

func readCatalog(ctx context.Context, conn *pgx.Conn, schema string) (catalog, error) {
	rows, _ := conn.Query(ctx, catalogQuery, schema) // ForEachRow reports the error
	tables := catalog{}
	var table, column string
	_, err := pgx.ForEachRow(rows, []any{&table, &column}, func() error {
		if !strings.HasPrefix(table, "mv_tbl__") { // Redshift's storage for a materialised view
			tables[table] = append(tables[table], column)
		}
		return nil
	})
	return tables, err
}

func (c catalog) hasColumns(table string, columns ...string) bool {
	return !slices.ContainsFunc(columns, func(column string) bool { return !slices.Contains(c[table], column) })
}

// listChildTables returns the shredded tables, and the others that refer to events in the same way, such as a data model's.
func (c catalog) listChildTables() (shredded, others []string) {
	for _, table := range slices.Sorted(maps.Keys(c)) {
		switch {
		case !c.hasColumns(table, "root_id", "root_tstamp"):
		case c.hasColumns(table, "schema_vendor", "schema_name", "schema_format", "schema_version", "ref_root", "ref_tree", "ref_parent"):
			shredded = append(shredded, table)
		default:
			others = append(others, table)
		}
	}
	return shredded, others
}

// listTimedManifests returns the load manifests of the shape that loaders before 1.0.0 wrote, with a row for each ETL time.
func (c catalog) listTimedManifests() []string {
	return slices.DeleteFunc([]string{manifestTable, "manifest_legacy"}, func(table string) bool { return !c.hasColumns(table, "etl_tstamp") })
}
