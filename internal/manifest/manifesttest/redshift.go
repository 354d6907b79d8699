package manifesttest

import (
	"context"
	"strconv"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/snowmend/snowmend/internal/testing/engine/postgres"
)

// The two shapes of the load manifest.
const (
	TimedManifest     = `(etl_tstamp TIMESTAMP NOT NULL, commit_tstamp TIMESTAMP, event_count BIGINT, shredded_cardinality INT)`
	DirectoryManifest = `(base VARCHAR(512) PRIMARY KEY, types VARCHAR(65535), min_collector_tstamp TIMESTAMP, max_collector_tstamp TIMESTAMP, count_good INT)`
)

const shreddedColumns = `(schema_vendor VARCHAR(128), schema_name VARCHAR(128), schema_format VARCHAR(128), schema_version VARCHAR(128),
	root_id CHAR(36) NOT NULL, root_tstamp TIMESTAMP NOT NULL, ref_root VARCHAR(255), ref_tree VARCHAR(1500), ref_parent VARCHAR(255), run TEXT)`

// Redshift is a PostgreSQL with the loader's tables in the schema atomic.
// Each event has one row in com_acme_page_1 and two in com_acme_product_1, marked with the run that loaded them.
type Redshift struct {
	*postgres.Server
	Conn            *pgx.Conn
	t               testing.TB
	manifestColumns string
}

// StartPostgres runs a server until the test ends.
func StartPostgres(t testing.TB) *postgres.Server {
	t.Helper()
	server, err := postgres.StartServer(t.Context())
	RequireNoError(t, err)
	t.Cleanup(func() { RequireNoError(t, server.Close()) })
	return server
}

// NewRedshift makes the schema afresh, with a load manifest of the given shape.
func NewRedshift(t testing.TB, server *postgres.Server, manifestColumns string) *Redshift {
	t.Helper()
	conn, err := server.OpenSession(t.Context())
	RequireNoError(t, err)
	t.Cleanup(func() { RequireNoError(t, conn.Close(context.Background())) })
	r := &Redshift{server, conn, t, manifestColumns}
	r.RunStatement(`DROP SCHEMA IF EXISTS atomic CASCADE; CREATE SCHEMA atomic;
		CREATE TABLE atomic.events (etl_tstamp TIMESTAMP, collector_tstamp TIMESTAMP NOT NULL, event_id CHAR(36) NOT NULL);
		CREATE TABLE atomic.com_acme_page_1 ` + shreddedColumns + `; CREATE TABLE atomic.com_acme_product_1 ` + shreddedColumns + `;
		CREATE TABLE atomic.manifest ` + manifestColumns)
	return r
}

// ListEnvironment is the environment in which a client reaches the server and trusts its certificate.
func (r *Redshift) ListEnvironment() map[string]string {
	return map[string]string{
		"PGHOST": postgres.Host, "PGPORT": strconv.Itoa(r.Port), "PGDATABASE": postgres.Database, "PGUSER": postgres.User,
		"PGPASSWORD": r.Password, "PGSSLROOTCERT": r.RootCert, "PGSSLMODE": "", "PGSERVICE": "",
	}
}

// RunStatement runs a statement that must succeed.
func (r *Redshift) RunStatement(sql string, args ...any) {
	r.t.Helper()
	_, err := r.Conn.Exec(r.t.Context(), sql, args...)
	RequireNoError(r.t, err)
}

// QueryStrings returns a query's one text column.
func (r *Redshift) QueryStrings(sql string) []string {
	r.t.Helper()
	rows, _ := r.Conn.Query(r.t.Context(), sql) // CollectRows reports the error
	values, err := pgx.CollectRows(rows, pgx.RowTo[string])
	RequireNoError(r.t, err)
	return values
}

// FormatBase is the load manifest's name for a run's directory.
func FormatBase(run time.Time) string {
	return "s3://acme/shredded/good/run=" + FormatRunTime(run) + "/"
}

// Load loads a run's shredded events, and like the loader returns false if the load manifest lists the run already.
func (r *Redshift) Load(run time.Time, events []Event) bool {
	r.t.Helper()
	var ids []string
	var collected, etl []time.Time
	for _, event := range events {
		ids, collected, etl = append(ids, event.ID), append(collected, event.Collected), append(etl, event.ETL)
	}
	record, args := `INSERT INTO atomic.manifest SELECT $1::timestamp, NULL, $2
		WHERE NOT EXISTS (SELECT 1 FROM atomic.manifest WHERE etl_tstamp = $1)`, []any{run, len(events)}
	if r.manifestColumns == DirectoryManifest {
		record, args = `INSERT INTO atomic.manifest SELECT $1, '[]', MIN(at), MAX(at), COUNT(*) FROM unnest($2::timestamp[]) at
			ON CONFLICT DO NOTHING`, []any{FormatBase(run), collected}
	}
	result, err := r.Conn.Exec(r.t.Context(), record, args...)
	RequireNoError(r.t, err)
	if result.RowsAffected() == 0 {
		return false
	}
	r.RunStatement(`INSERT INTO atomic.events SELECT * FROM unnest($1::timestamp[], $2::timestamp[], $3::text[])`, etl, collected, ids)
	for _, table := range []string{"com_acme_page_1", "com_acme_product_1", "com_acme_product_1"} {
		r.RunStatement(`INSERT INTO atomic.`+table+` (root_id, root_tstamp, run) SELECT *, $3 FROM unnest($1::text[], $2::timestamp[])`, ids, collected, FormatRunTime(run))
	}
	return true
}

// DumpRows is every row of the loader's tables, sorted.
func (r *Redshift) DumpRows() []string {
	r.t.Helper()
	return r.QueryStrings(`SELECT 'event ' || t::text FROM atomic.events t UNION ALL SELECT 'manifest ' || t::text FROM atomic.manifest t
		UNION ALL SELECT 'page ' || t::text FROM atomic.com_acme_page_1 t UNION ALL SELECT 'product ' || t::text FROM atomic.com_acme_product_1 t ORDER BY 1`)
}
