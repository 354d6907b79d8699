package manifest

import (
	"context"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/time/rate"
)

const (
	// DefaultWorkers is enough concurrency to mask request latency.
	DefaultWorkers = 32
	// MaxWorkers is the upper bound of RateLimit.Workers.
	MaxWorkers = 256
	// maxBatchSize is the most keys that BatchGetItem takes.
	maxBatchSize = 100
	// drainTimeout ends a drain before the 30 seconds that ECS and Kubernetes allow between SIGTERM and SIGKILL.
	drainTimeout = 20 * time.Second
)

// RateLimit bounds the load on a table, which the pipeline may be using too.
type RateLimit struct {
	// Workers is the number of requests in flight, from 1 to MaxWorkers.
	Workers int
	// Rate is in events a second; 0 is as fast as the table allows.
	Rate int
	// Abandon cancels in-flight batches when closed, without waiting for drainTimeout.
	Abandon <-chan struct{}
}

// processBatches passes the values from iterate to processBatch, buffering one batch per worker plus one.
// After ctx is cancelled or a batch fails, no batch starts, and in-flight batches have drainTimeout to finish.
func processBatches[T any](ctx context.Context, rateLimit RateLimit, iterate func(func(T) error) error, processBatch func(context.Context, []T) error) error {
	size, limiter := maxBatchSize, rate.NewLimiter(rate.Inf, 0)
	if rateLimit.Rate > 0 {
		size = min(max(rateLimit.Rate/10, 1), maxBatchSize) // 100 ms of events per batch avoids bursts
		limiter = rate.NewLimiter(rate.Limit(rateLimit.Rate), size)
	}
	group, producerCtx := errgroup.WithContext(ctx)
	workerCtx, abandon := context.WithCancel(context.WithoutCancel(ctx))
	defer abandon()
	context.AfterFunc(producerCtx, func() {
		defer abandon()
		select {
		case <-time.After(drainTimeout):
		case <-rateLimit.Abandon:
		case <-workerCtx.Done():
		}
	})

	queue := make(chan []T)
	for range rateLimit.Workers {
		group.Go(func() error {
			for batch := range queue {
				if err := processBatch(workerCtx, batch); err != nil {
					return err
				}
			}
			return nil
		})
	}
	group.Go(func() error {
		defer close(queue)
		return splitBatches(iterate, size, func(batch []T) error {
			if err := limiter.WaitN(producerCtx, len(batch)); err != nil {
				return err
			}
			select {
			case queue <- batch:
				return nil
			case <-producerCtx.Done():
				return producerCtx.Err()
			}
		})
	})
	return group.Wait()
}

func splitBatches[T any](iterate func(func(T) error) error, size int, send func([]T) error) error {
	var batch []T
	err := iterate(func(value T) error {
		if batch = append(batch, value); len(batch) < size {
			return nil
		}
		full := batch
		batch = nil
		return send(full)
	})
	if err != nil || len(batch) == 0 {
		return err
	}
	return send(batch)
}
