package redshift

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/snowmend/snowmend/internal/exit"
)

// TimestampLayout is Redshift's timestamp format.
const TimestampLayout = "2006-01-02 15:04:05.999999"

// ErrRefused means that the run's rows could not be identified unambiguously, so nothing was deleted.
var ErrRefused = exit.Refused.Errorf("nothing was deleted")

// Request names a run.
type Request struct {
	Schema string
	Events string
	// Time is the run's etl_tstamp. Without a fraction it stands for that whole second, as in a run directory's name.
	Time time.Time
	// Directory is the load manifest's base for the run; it is required if the base does not contain Time.
	Directory string
	// AllowMissing skips the check that the run covers its entire directory.
	AllowMissing bool
}

// Plan lists the DELETE statements that remove a run, in execution order.
type Plan struct {
	ETLTime time.Time `json:"etl_tstamp"`
	Deletes []Delete  `json:"deletes"`
	// Shared counts events that another run loaded too, with the same id and collector time.
	// Their child rows cannot be attributed to one run, so they are kept.
	Shared   int64    `json:"shared_events"`
	Warnings []string `json:"warnings,omitempty"`
}

// Delete is one statement, and the number of rows that it must remove.
type Delete struct {
	Table string `json:"table"`
	Rows  int64  `json:"rows"`
	SQL   string `json:"sql"`
}

// CountRows is the number of rows in all the deletes.
func (p *Plan) CountRows() (total int64) {
	for _, statement := range p.Deletes {
		total += statement.Rows
	}
	return total
}

type planner struct {
	Request
	Plan
	conn   *pgx.Conn
	tables catalog
}

// NewPlan finds the run's rows and counts them. It writes nothing.
func NewPlan(ctx context.Context, conn *pgx.Conn, request Request) (*Plan, error) {
	tables, err := readCatalog(ctx, conn, request.Schema)
	if err != nil {
		return nil, fmt.Errorf("reading the catalog: %w", err)
	}
	if !tables.hasColumns(request.Events, "event_id", "collector_tstamp", "etl_tstamp") {
		return nil, fmt.Errorf("database %q has no events table %s.%s; check --database and --good", conn.Config().Database, request.Schema, request.Events)
	}
	p := &planner{Request: request, conn: conn, tables: tables}
	if p.ETLTime, err = p.findExactTime(ctx); err != nil {
		return nil, err
	}
	var events int64
	var first, last *time.Time
	query := "SELECT COUNT(*), MIN(collector_tstamp), MAX(collector_tstamp) FROM " + p.quoteTable(p.Events) + " WHERE " + p.renderRunCondition()
	if err := conn.QueryRow(ctx, query).Scan(&events, &first, &last); err != nil {
		return nil, fmt.Errorf("counting the run's events: %w", err)
	}
	if first != nil {
		if err := p.addChildDeletes(ctx, renderBetween(*first, *last)); err != nil {
			return nil, err
		}
	}
	p.addDelete(p.Events, p.renderRunCondition(), events)
	if err := p.addManifestDeletes(ctx, events); err != nil {
		return nil, err
	}
	return &p.Plan, nil
}

// findExactTime finds the milliseconds that a run directory's name leaves out.
func (p *planner) findExactTime(ctx context.Context) (time.Time, error) {
	if p.Time.Nanosecond() != 0 {
		return p.Time, nil
	}
	var selects []string
	for _, table := range append(p.tables.listTimedManifests(), p.Events) {
		selects = append(selects, fmt.Sprintf("SELECT DISTINCT etl_tstamp FROM %s WHERE etl_tstamp %s",
			p.quoteTable(table), renderBetween(p.Time, p.Time.Add(time.Second-time.Microsecond))))
	}
	rows, _ := p.conn.Query(ctx, strings.Join(selects, " UNION ")) // CollectRows reports the error
	times, err := pgx.CollectRows(rows, pgx.RowTo[time.Time])
	switch {
	case err != nil:
		return time.Time{}, fmt.Errorf("finding the run: %w", err)
	case len(times) == 0:
		return p.Time, nil
	case len(times) == 1:
		return times[0], nil
	}
	slices.SortFunc(times, time.Time.Compare)
	return time.Time{}, fmt.Errorf("%w: that second has %d ETL times, from %s to %s; give --etl-tstamp with its milliseconds",
		ErrRefused, len(times), times[0].Format(TimestampLayout), times[len(times)-1].Format(TimestampLayout))
}

// addChildDeletes bounds every scan by the run's collector times, which are the tables' sort key.
func (p *planner) addChildDeletes(ctx context.Context, collected string) error {
	keys := "SELECT event_id, collector_tstamp FROM " + p.quoteTable(p.Events) + " WHERE collector_tstamp " + collected + " AND "
	runKeys, otherRunKeys := keys+p.renderRunCondition(), keys+p.renderOtherRunsCondition()
	var err error
	if p.Shared, err = p.queryRowCount(ctx, "("+runKeys+" INTERSECT "+otherRunKeys+") AS shared"); err != nil {
		return fmt.Errorf("comparing with other runs: %w", err)
	}
	if p.Shared > 0 {
		p.addWarning("%d of the run's events were loaded by another run too, with the same id and collector time; their child rows stay", p.Shared)
	}
	shredded, others := p.tables.listChildTables()
	if len(others) > 0 {
		p.addWarning("skipped, since they have root_id but not the loader's other columns: %s", strings.Join(others, ", "))
	}
	for _, table := range shredded {
		condition := "root_tstamp " + collected + " AND (root_id, root_tstamp) IN (\n  " + runKeys + "\n  EXCEPT\n  " + otherRunKeys + ")"
		if err := p.countAndAddDelete(ctx, table, condition); err != nil {
			return err
		}
	}
	return nil
}

func (p *planner) countAndAddDelete(ctx context.Context, table, condition string) error {
	rows, err := p.queryRowCount(ctx, p.quoteTable(table)+" WHERE "+condition)
	if err != nil {
		return fmt.Errorf("counting in %s.%s: %w", p.Schema, table, err)
	}
	p.addDelete(table, condition, rows)
	return nil
}

func (p *planner) addDelete(table, condition string, rows int64) {
	p.Deletes = append(p.Deletes, Delete{p.Schema + "." + table, rows, "DELETE FROM " + p.quoteTable(table) + " WHERE " + condition})
}

func (p *planner) queryRowCount(ctx context.Context, from string) (rows int64, err error) {
	err = p.conn.QueryRow(ctx, "SELECT COUNT(*) FROM "+from).Scan(&rows)
	return rows, err
}

func (p *planner) addWarning(format string, args ...any) {
	p.Warnings = append(p.Warnings, fmt.Sprintf(format, args...))
}

func (p *planner) quoteTable(table string) string { return pgx.Identifier{p.Schema, table}.Sanitize() }

func (p *planner) renderRunCondition() string { return "etl_tstamp = " + renderTimestamp(p.ETLTime) }

func (p *planner) renderOtherRunsCondition() string {
	return "(etl_tstamp <> " + renderTimestamp(p.ETLTime) + " OR etl_tstamp IS NULL)"
}

func renderTimestamp(at time.Time) string { return "'" + at.UTC().Format(TimestampLayout) + "'" }

func renderBetween(first, last time.Time) string {
	return "BETWEEN " + renderTimestamp(first) + " AND " + renderTimestamp(last)
}
