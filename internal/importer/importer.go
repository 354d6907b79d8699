// Package importer loads bad-row files into a table that is shaped like the failed table.
//
// Readers split files into chunks, converters turn those into rows, one collector drops the duplicates and writes batches, and one
// goroutine loads each batch while the next is written.
package importer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"runtime"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/snowmend/snowmend/generate/store"
	"github.com/snowmend/snowmend/internal/datafile"
	"github.com/snowmend/snowmend/schema"
	"github.com/snowmend/snowmend/schema/iglu"
	"github.com/snowmend/snowmend/schema/table"
	"github.com/snowmend/snowmend/templates"
	"github.com/snowmend/snowmend/warehouse"
)

// readerCount hides the latency of a bucket's many small objects.
const readerCount = 8

// Options describe one import.
type Options struct {
	Files    []datafile.File
	Session  warehouse.Warehouse
	Into     table.Name
	Resolver *iglu.Resolver
	// Good, SkipSchemas and LegacySchemas show which columns the good table's loader uses. Good may be nil.
	Good                       *table.Table
	SkipSchemas, LegacySchemas []schema.Criterion
	DryRun                     bool
	BatchRows                  int64 // 0 for the default
	Log                        *slog.Logger
	// ReportProgress, if set, is called from one goroutine with the counts and the number of stored bytes read so far.
	ReportProgress func(counts Counts, byteCount int64)
}

// pipeline is the state of one import.
type pipeline struct {
	Options
	destination        *destination
	planner            *columnPlanner
	temporaryDirectory string
	byteCount          atomic.Int64

	// These belong to the collector.
	report  *Report
	keys    keySet
	pending *batch
}

// ImportFiles loads the bad rows that the table lacks. After an error, the same call loads the rest.
func ImportFiles(ctx context.Context, options Options) (report *Report, err error) {
	p, err := newPipeline(ctx, options)
	if err != nil {
		return nil, err
	}
	if p.temporaryDirectory, err = os.MkdirTemp("", "snowmend-import-"); err != nil {
		return nil, fmt.Errorf("%w; set TMPDIR to a writable directory", err)
	}
	defer func() { err = errors.Join(err, os.RemoveAll(p.temporaryDirectory)) }()
	if err := p.runStages(ctx); err != nil {
		return nil, err
	}
	p.report.sortReasons()
	if p.DryRun || p.report.Window == nil {
		return p.report, nil
	}
	return p.report, p.keys.deleteLaterCopies(ctx)
}

func newPipeline(ctx context.Context, options Options) (*pipeline, error) {
	dialect, err := templates.LoadDialect(options.Session.GetDialectName())
	if err != nil {
		return nil, err
	}
	loader, ok := options.Session.(warehouse.Loader)
	if !ok {
		return nil, fmt.Errorf("the %s driver cannot load files: %w", dialect.Title, errors.ErrUnsupported)
	}
	d := &destination{name: options.Into, dialect: dialect, session: options.Session, loader: loader}
	if err := d.readTable(ctx); err != nil && !errors.Is(err, warehouse.ErrNoTable) {
		return nil, err
	}
	return &pipeline{
		Options: options, destination: d,
		planner: &columnPlanner{
			resolver: options.Resolver, columns: map[columnKey]*column{}, planned: table.Table{Columns: d.listInitialColumns()},
			layout: store.Options{Dialect: dialect, Target: cmp.Or(options.Good, &table.Table{}), SkipSchemas: options.SkipSchemas, LegacySchemas: options.LegacySchemas},
		},
		keys: keySet{destination: d, isTableNew: d.live == nil, hashesByHour: map[int64]map[int64]struct{}{}},
		report: &Report{
			Table: options.Into.String(), DryRun: options.DryRun, FileCount: len(options.Files),
			ReplayReasons: []*Reason{}, UnreadableReasons: []*Reason{}, reasons: map[skipCause]*Reason{},
		},
	}, nil
}

func (p *pipeline) runStages(ctx context.Context) error {
	group, ctx := errgroup.WithContext(ctx)
	converterCount := runtime.GOMAXPROCS(0)
	read, converted, batches := make(chan *chunk, converterCount), make(chan *chunk, converterCount), make(chan *batch)
	// A stage closes its output only on success, so that no later stage takes an error for the end of the input.
	group.Go(func() error { return closeOnSuccess(read, p.readFiles(ctx, read)) })
	group.Go(func() error { return closeOnSuccess(converted, p.convertChunks(ctx, converterCount, read, converted)) })
	group.Go(func() error { return closeOnSuccess(batches, p.collectChunks(ctx, converted, batches)) })
	group.Go(func() error {
		return receiveValues(ctx, batches, func(rows *batch) error {
			if err := p.destination.loadBatch(ctx, rows, p.planner.listPlannedColumns()); err != nil {
				return err
			}
			p.Log.Debug("loaded a batch", "rows", rows.rowCount, "bytes", rows.byteCount)
			return os.Remove(rows.file.Name())
		})
	})
	return group.Wait()
}

func closeOnSuccess[T any](channel chan<- T, err error) error {
	if err == nil {
		close(channel)
	}
	return err
}

func receiveValues[T any](ctx context.Context, channel <-chan T, handleValue func(T) error) error {
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case received, isOpen := <-channel:
			if !isOpen {
				return nil
			}
			if err := handleValue(received); err != nil {
				return err
			}
		}
	}
}

func (p *pipeline) readFiles(ctx context.Context, output chan<- *chunk) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(readerCount)
	for _, file := range p.Files {
		group.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			return readChunks(ctx, file, func(byteCount int64) { p.byteCount.Add(byteCount) }, output)
		})
	}
	return group.Wait()
}

func (p *pipeline) convertChunks(ctx context.Context, converterCount int, input <-chan *chunk, output chan<- *chunk) error {
	group, ctx := errgroup.WithContext(ctx)
	importID := time.Now().UnixMicro()
	for range converterCount {
		converter := newConverter(p.planner, importID, p.destination.loader.GetMaxRowBytes())
		group.Go(func() error {
			return receiveValues(ctx, input, func(current *chunk) error {
				if err := converter.convertChunk(ctx, current); err != nil {
					return err
				}
				return sendValue(ctx, output, current)
			})
		})
	}
	return group.Wait()
}

func (p *pipeline) collectChunks(ctx context.Context, input <-chan *chunk, output chan<- *batch) error {
	err := receiveValues(ctx, input, func(current *chunk) error {
		defer chunkPool.Put(current)
		for _, line := range current.skipped {
			p.report.addSkippedLine(line)
		}
		err := p.collectRows(ctx, &current.convertedChunk, output)
		if p.ReportProgress != nil {
			p.ReportProgress(p.report.Counts, p.byteCount.Load())
		}
		return err
	})
	if p.pending == nil {
		return err
	} else if err != nil {
		_ = p.pending.file.Close() // it is not loaded
		return err
	}
	return p.sendBatch(ctx, output)
}

func (p *pipeline) collectRows(ctx context.Context, converted *convertedChunk, output chan<- *batch) (err error) {
	if len(converted.rows) == 0 {
		return nil
	}
	window := converted.computeWindow()
	p.report.extendWindow(window)
	if err := p.keys.coverWindow(ctx, window); err != nil {
		return err
	}
	start, hasColumns := 0, false
	for _, row := range converted.rows {
		text := converted.text[start:row.end]
		start = row.end
		if p.report.Read++; !p.keys.addKey(row.key) {
			p.report.Duplicates++
			continue
		}
		if p.report.Imported++; p.DryRun {
			continue
		}
		if p.pending == nil {
			if p.pending, err = createBatch(p.temporaryDirectory); err != nil {
				return err
			}
		}
		if !hasColumns || p.pending.rowCount == 0 {
			p.pending.addColumns(converted.usedColumns)
			hasColumns = true
		}
		if p.pending.addRow(text); p.pending.rowCount >= cmp.Or(p.BatchRows, defaultBatchRows) || p.pending.byteCount >= maxBatchBytes {
			if err := p.sendBatch(ctx, output); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *pipeline) sendBatch(ctx context.Context, output chan<- *batch) error {
	rows := p.pending
	p.pending = nil
	if err := rows.closeFile(); err != nil {
		return fmt.Errorf("%w; set TMPDIR to a directory with 1 GB free", err)
	}
	return sendValue(ctx, output, rows)
}
