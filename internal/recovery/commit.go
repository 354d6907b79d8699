package recovery

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/snowmend/snowmend/generate/query"
	"github.com/snowmend/snowmend/schema/table"
	"github.com/snowmend/snowmend/warehouse"
)

// loaderLag is how long before its commit a loader may have stamped a row.
const loaderLag = 15 * time.Minute

// defaultBatchRows applies where the dialect sets no BatchRows; each statement there has a fixed cost.
const defaultBatchRows = 5_000_000

// maxBuckets is the maximum bucket count of the histogram in splitIntoBatches.
const maxBuckets = 20_000

// batch is a slice of the work table and its selected row count.
type batch struct {
	query.Slice
	rows int64
}

// commitRows adds the plan's columns to the good table, then inserts the rows selected by the evaluation that started at evaluatedAt.
func (e *execution) commitRows(ctx context.Context, outcomes *Report, evaluatedAt time.Time) error {
	work := e.lock.GetWorkTableName(e.run)
	batches, err := e.splitIntoBatches(ctx, work, outcomes)
	if err != nil {
		return err
	}
	if err := e.Drain.Err(); err != nil {
		return err
	}
	if err := addColumns(ctx, e.Session, e.plan); err != nil {
		return err
	}
	e.addedColumns = append(e.addedColumns, outcomes.AddedColumns...)
	if len(e.plan.Additions) > 0 {
		altered, err := e.Session.ReadTable(ctx, e.good.Name)
		if err != nil {
			return err
		}
		e.good = altered
	}
	return e.insertBatches(ctx, batches, query.Batch{Work: work, WrittenSince: evaluatedAt.Add(-loaderLag)})
}

// splitIntoBatches splits the selected rows of work into slices of about equal row count.
func (e *execution) splitIntoBatches(ctx context.Context, work table.Name, outcomes *Report) ([]batch, error) {
	size := cmp.Or(e.options.BatchRows, e.plan.Dialect.BatchRows, defaultBatchRows)
	if rate := e.options.RowsPerSecond; rate > 0 && e.options.BatchRows == 0 {
		size = max(1, min(size, int64(rate*60)))
	}
	size = min(size, cmp.Or(e.maxBatchRows, size))
	whole, granularity := outcomes.insertedSlice, e.plan.Statements.GetSliceGranularity()
	if outcomes.Inserted <= size && len(e.shards) == 1 || granularity == 0 {
		return []batch{{whole, outcomes.Inserted}}, nil
	}
	// width is granularity times a power of two, so that floating-point division is exact.
	width := granularity
	for (whole.To-whole.From)/width > maxBuckets {
		width *= 2
	}
	var batches []batch
	for _, shard := range e.shards {
		shardBatches, err := e.splitShard(ctx, work, shard, width, size)
		if err != nil {
			return nil, err
		}
		batches = append(batches, shardBatches...)
	}
	return batches, nil
}

// splitShard packs the buckets of shard's histogram into batches of up to size rows.
func (e *execution) splitShard(ctx context.Context, work table.Name, shard query.Shard, width, size int64) ([]batch, error) {
	sql, err := e.plan.Statements.RenderHistogram(work, shard, width)
	if err != nil {
		return nil, err
	}
	var batches []batch
	err = e.Session.RunQuery(ctx, warehouse.Statement{SQL: sql}, func(row warehouse.Row) error {
		bucket, bucketErr := strconv.ParseInt(row[0].String, 10, 64)
		rows, rowsErr := strconv.ParseInt(row[1].String, 10, 64)
		if len(batches) == 0 || batches[len(batches)-1].rows+rows > size {
			batches = append(batches, batch{Slice: query.Slice{From: bucket * width, Shard: shard}})
		}
		last := &batches[len(batches)-1]
		last.To, last.rows = (bucket+1)*width, last.rows+rows
		return cmp.Or(bucketErr, rowsErr)
	})
	return batches, err
}

func (e *execution) insertBatches(ctx context.Context, batches []batch, next query.Batch) error {
	startTime, total := time.Now(), e.run.Matched-e.run.Duplicates-e.run.Held
	var sent int64
	for i, b := range batches {
		e.reportProgress("inserting", e.run.Inserted, total)
		if rate := e.options.RowsPerSecond; rate > 0 {
			sleepContext(e.Drain, time.Until(startTime.Add(time.Duration(float64(sent)/rate*float64(time.Second)))))
		}
		if err := e.Drain.Err(); err != nil {
			return err
		}
		next.Slice, next.Earlier, next.Stamp = b.Slice, slices.Clone(e.loadTstamps), computeLoadTstamp(e.lock.GetTime())
		e.loadTstamps = append(e.loadTstamps, next.Stamp)
		if err := e.lock.InsertBatch(ctx, e.run, e.plan, next, b.rows); err != nil {
			return e.reduceBatchSize(err, b.rows)
		}
		sent, e.failureCount = sent+b.rows, 0
		e.Log.Info("committed", "batch", i+1, "of", len(batches), "inserted", e.run.Inserted)
	}
	return nil
}

// reduceBatchSize makes err retryable if a batch of rowCount rows had too many partitions, and a smaller one has not been tried.
func (e *execution) reduceBatchSize(err error, rowCount int64) error {
	reduced := max(1, rowCount/4)
	if !errors.Is(err, warehouse.ErrTooManyPartitions) || e.maxBatchRows > 0 && reduced >= e.maxBatchRows {
		return err
	}
	e.maxBatchRows = reduced
	return fmt.Errorf("%w: %w", warehouse.ErrTransient, err)
}

// computeLoadTstamp returns now with an odd microsecond. Most loaders write whole milliseconds, so undo cannot match their rows.
func computeLoadTstamp(now time.Time) time.Time {
	return time.UnixMicro(now.UnixMicro() | 1).UTC()
}
