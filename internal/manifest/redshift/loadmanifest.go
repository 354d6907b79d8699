package redshift

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/snowmend/snowmend/internal/manifest/enriched"
)

const manifestTable = "manifest"

// A batch schedule starts at most maxAdjacentETLTimes other runs within streamWindow of a run.
const (
	streamWindow        = 10 * time.Minute
	maxAdjacentETLTimes = 4
)

// loadRecord is a row of the load manifest in the format of loader 1.0.0 and later.
type loadRecord struct {
	Base        string
	CountGood   *int64
	First, Last *time.Time
}

// addManifestDeletes deletes the load manifest rows that would prevent reloading the run directory.
func (p *planner) addManifestDeletes(ctx context.Context, events int64) error {
	before := p.CountRows()
	for _, table := range p.tables.listTimedManifests() {
		if err := p.countAndAddDelete(ctx, table, p.renderRunCondition()); err != nil {
			return err
		}
	}
	if p.tables.hasColumns(manifestTable, "base") {
		if found, err := p.addDirectoryDelete(ctx, events); found || err != nil {
			return err
		}
	}
	if events == 0 {
		return nil
	}
	if p.CountRows() == before {
		p.addWarning("no load manifest has a row for this run; if its directory is named for another time, give that row's base in --folder")
	}
	return p.checkBatchRun(ctx)
}

func (p *planner) addDirectoryDelete(ctx context.Context, events int64) (found bool, err error) {
	loads, err := p.findLoads(ctx)
	switch {
	case err != nil:
		return false, fmt.Errorf("reading %s.%s: %w", p.Schema, manifestTable, err)
	case len(loads) == 0 && p.Directory != "":
		return false, fmt.Errorf("%w: %s.%s has no row whose base is %q; check --folder", ErrRefused, p.Schema, manifestTable, p.Directory)
	case len(loads) == 0:
		return false, nil
	}
	base := loads[0].Base
	for _, other := range loads {
		if other.Base != base {
			return false, fmt.Errorf("%w: both %q and %q were loaded; give the run's own in --folder", ErrRefused, base, other.Base)
		}
	}
	if strings.Contains(base, `\`) { // servers differ on whether it is an escape
		return false, fmt.Errorf("%w: the directory %q has a backslash in its name; delete its row in %s.%s first", ErrRefused, base, p.Schema, manifestTable)
	}
	p.addDelete(manifestTable, "base = '"+strings.ReplaceAll(base, "'", "''")+"'", int64(len(loads)))
	return true, p.checkCompleteLoad(ctx, loads[0], events)
}

func (p *planner) findLoads(ctx context.Context) ([]loadRecord, error) {
	countGood := "CAST(NULL AS INTEGER)"
	if p.tables.hasColumns(manifestTable, "count_good") {
		countGood = "count_good"
	}
	condition, directory := "RTRIM(base, '/') = $1", strings.TrimRight(p.Directory, "/")
	if p.Directory == "" {
		condition, directory = "RTRIM(base, '/') LIKE $1", "%/run="+p.Time.Format(enriched.RunLayout)
	}
	rows, _ := p.conn.Query(ctx, // CollectRows reports the error
		"SELECT base, "+countGood+", min_collector_tstamp, max_collector_tstamp FROM "+p.quoteTable(manifestTable)+" WHERE "+condition+" ORDER BY base", directory)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[loadRecord])
}

// checkCompleteLoad fails if some events of directory may remain, because a reload would duplicate them.
// This occurs when streaming Enrich assigns each event its own ETL time.
func (p *planner) checkCompleteLoad(ctx context.Context, directory loadRecord, events int64) error {
	if p.AllowMissing || directory.CountGood != nil && *directory.CountGood <= events {
		return nil
	}
	if directory.CountGood == nil && events > 0 {
		return p.checkBatchRun(ctx)
	}
	condition := p.renderOtherRunsCondition()
	if directory.First != nil && directory.Last != nil {
		condition += " AND collector_tstamp " + renderBetween(*directory.First, *directory.Last)
	}
	others, err := p.queryRowCount(ctx, p.quoteTable(p.Events)+" WHERE "+condition)
	if err != nil || others == 0 {
		return err
	}
	return fmt.Errorf("%w: %s loaded more events than the %d that have this ETL time, and %d in its span of collector times have another, "+
		"so loading it again could duplicate them; if the rest were deleted before, add --allow-missing", ErrRefused, directory.Base, events, others)
}

// checkBatchRun detects a streamed run by its number of adjacent ETL times, when no load manifest has count_good.
func (p *planner) checkBatchRun(ctx context.Context) error {
	if p.AllowMissing {
		return nil
	}
	nearby := renderBetween(p.ETLTime.Add(-streamWindow), p.ETLTime.Add(streamWindow))
	times := "SELECT DISTINCT etl_tstamp FROM " + p.quoteTable(p.Events) + " WHERE etl_tstamp " + nearby + " AND " + p.renderOtherRunsCondition()
	for _, table := range p.tables.listTimedManifests() {
		times += " EXCEPT SELECT etl_tstamp FROM " + p.quoteTable(table)
	}
	adjacentCount, err := p.queryRowCount(ctx, "("+times+") AS adjacent_times")
	if err != nil || adjacentCount <= maxAdjacentETLTimes {
		return err
	}
	return fmt.Errorf("%w: %d other ETL times lie within minutes of this one, as when Enrich runs as a stream, so it is only part of a directory "+
		"and loading that again would duplicate the rest; if it is a whole run, add --allow-missing", ErrRefused, adjacentCount)
}
