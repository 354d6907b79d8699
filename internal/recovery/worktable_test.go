//go:build cgo

package recovery

import (
	"testing"
	"time"

	"github.com/snowmend/snowmend/warehouse"
)

func TestWindowThatRunsOutOfMemoryIsRecoveredInShards(t *testing.T) {
	runOnProtocols(t, fastProtocols, func(env *fixture) {
		for range 2 { // every event has a copy
			env.loadRows(series("a", 6, startPlus(time.Hour), time.Hour)...)
		}
		var shardStatementCount int
		report, err := env.tryApply(func(c *call) error {
			switch {
			case c.hasWrite("create work") && shardStatementCount == 0:
				shardStatementCount++
				return warehouse.ErrOutOfMemory
			case c.hasWrite("insert work"):
				shardStatementCount++
			}
			return c.sendToWarehouse()
		})
		env.requireNoError(err)
		if env.assertCounts(report, 6, 6, 0); shardStatementCount != shardCount {
			env.Errorf("evaluated %d shards, expected %d", shardStatementCount, shardCount)
		}
		env.assertGoodRows("a0 a1 a2 a3 a4 a5")
		env.assertLedger("a0 a1 a2 a3 a4 a5")
	})
}
