package manifest

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	mt "github.com/snowmend/snowmend/internal/manifest/manifesttest"
)

// These tests run on synctest's simulated clock.

func generateNumbers(count int, produced *atomic.Int64) func(func(int) error) error {
	return func(visit func(int) error) error {
		for n := range count {
			produced.Add(1)
			if err := visit(n); err != nil {
				return err
			}
		}
		return nil
	}
}

func TestRateLimitIsEnforced(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var produced, done atomic.Int64
		start := time.Now()
		mt.RequireNoError(t, processBatches(t.Context(), RateLimit{Workers: 8, Rate: 50}, generateNumbers(505, &produced), func(_ context.Context, batch []int) error {
			done.Add(int64(len(batch)))
			return nil
		}))
		assertEqual(t, 505, done.Load())
		assertEqual(t, 10*time.Second, time.Since(start).Round(time.Millisecond))
	})
}

func TestBlockedWorkersApplyBackpressureUntilDrainTimeout(t *testing.T) {
	for abandonAfter, drain := range map[time.Duration]time.Duration{time.Hour: drainTimeout, time.Second: time.Second} {
		synctest.Test(t, func(t *testing.T) {
			var produced atomic.Int64
			ctx, interrupt := context.WithCancel(t.Context())
			time.AfterFunc(time.Hour, interrupt)
			second, cancel := context.WithTimeout(t.Context(), time.Hour+abandonAfter)
			defer cancel()
			start := time.Now()
			err := processBatches(ctx, RateLimit{Workers: 3, Abandon: second.Done()}, generateNumbers(1e6, &produced), func(ctx context.Context, _ []int) error {
				<-ctx.Done()
				return ctx.Err()
			})
			assertEqual(t, true, errors.Is(err, context.Canceled))
			assertEqual(t, 4*maxBatchSize, produced.Load())
			assertEqual(t, time.Hour+drain, time.Since(start))
		})
	}
}
