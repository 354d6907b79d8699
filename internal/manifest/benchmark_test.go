package manifest

import (
	"flag"
	"fmt"
	"runtime/debug"
	"runtime/metrics"
	"testing"
	"time"

	mt "github.com/snowmend/snowmend/internal/manifest/manifesttest"
)

var benchmarkLines = flag.Int("lines", 1_000_000, "line count of BenchmarkClean's run directory")

const (
	linesPerFile = 10_000
	// singleDeletes is how many deletes are timed one at a time, before the clean and again after it.
	singleDeletes = 5_000
)

// BenchmarkClean cleans a tenth of the lines and then all of them, so that the peaks of memory can be compared.
// The time covers reading the gzip files, the lookups, the backup and the deletes.
func BenchmarkClean(b *testing.B) {
	for _, lines := range []int{*benchmarkLines / 10, *benchmarkLines} {
		b.Run(fmt.Sprintf("lines=%d", lines), func(b *testing.B) {
			for b.Loop() {
				benchmarkClean(b, lines)
			}
		})
	}
}

func benchmarkClean(b *testing.B, lines int) {
	dynamo := mt.StartDynamo(b)
	table := openTable(b, dynamo.URL, RateLimit{Workers: DefaultWorkers})
	path := b.TempDir()
	for first := 0; first < lines; first += linesPerFile {
		events := mt.GenerateEvents(first, min(first+linesPerFile, lines), failed)
		dynamo.PutItems(events)
		mt.WriteFiles(b, path, map[string]string{fmt.Sprintf("part-%d.gz", first): mt.CompressGzip(mt.FormatTSV(events))})
	}
	single := deleteSequentially(b, dynamo, table, lines)

	peak := sampleMemory()
	start := time.Now()
	cleaned, err := table.DeleteItems(b.Context(), Selection{Run: readDirectory(b, path)}, newBackup(b, table), ignoreProgress)
	rate := float64(lines) / time.Since(start).Seconds()
	b.ReportMetric(float64(peak())/(1<<20), "peak-MiB")
	mt.RequireNoError(b, err)
	assertEqual(b, int64(lines), cleaned.Deleted)
	dynamo.AssertItems()

	singleRate := 2 * singleDeletes / (single + deleteSequentially(b, dynamo, table, lines)).Seconds()
	b.ReportMetric(0, "ns/op") // it would count the set-up
	b.ReportMetric(rate, "lines/s")
	b.ReportMetric(singleRate, "single-deletes/s")
	b.ReportMetric(rate/singleRate, "speedup")
}

func deleteSequentially(b *testing.B, dynamo *mt.Dynamo, table *Table, first int) time.Duration {
	events := mt.GenerateEvents(first, first+singleDeletes, earlier)
	dynamo.PutItems(events)
	start := time.Now()
	for _, event := range events {
		_, err := table.deleteItem(b.Context(), event.BuildItem())
		mt.RequireNoError(b, err)
	}
	return time.Since(start)
}

// sampleMemory samples what the Go runtime holds of the system's memory, until peak is called.
func sampleMemory() (peak func() uint64) {
	debug.FreeOSMemory()
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	result := make(chan uint64)
	go func() {
		var maxBytes uint64
		for tick := time.Tick(20 * time.Millisecond); ; {
			metrics.Read(samples)
			maxBytes = max(maxBytes, samples[0].Value.Uint64()-samples[1].Value.Uint64())
			select {
			case result <- maxBytes:
				return
			case <-tick:
			}
		}
	}()
	return func() uint64 { return <-result }
}
