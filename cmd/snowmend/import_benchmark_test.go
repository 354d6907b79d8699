//go:build cgo && linux

package main

import (
	"bufio"
	"encoding/base64"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/snowmend/snowmend/internal/datafile"
	"github.com/snowmend/snowmend/internal/demo"
	"github.com/snowmend/snowmend/internal/importer"
	mt "github.com/snowmend/snowmend/internal/manifest/manifesttest"
	"github.com/snowmend/snowmend/internal/simulate"
	"github.com/snowmend/snowmend/schema/table"
	"github.com/snowmend/snowmend/templates"
	"github.com/snowmend/snowmend/warehouse"
	"github.com/snowmend/snowmend/warehouse/duckdb"
)

var importRowCount = flag.Int("import-rows", 200_000, "the number of bad rows in BenchmarkImport; it imports ten times as many too")

// resourceUsage is in seconds and bytes.
type resourceUsage struct{ wallTime, cpuTime, peakMemory float64 }

// BenchmarkImport compares import with DuckDB's read_json, and with itself on ten times the rows, which take 14 GB of disk.
func BenchmarkImport(b *testing.B) {
	directory := b.TempDir()
	_, err := demo.BuildDirectory(b.Context(), directory, time.Now())
	mt.RequireNoError(b, err)
	b.Chdir(directory)
	samples, faker := readSampleBadRows(b), simulate.NewFaker(1)
	writeBadRowFile(b, "input/0.json", samples, faker, 0)
	// A child's peak memory counts from its parent's, so growth comes before read_json has run in this process.
	b.Run("growth", func(b *testing.B) {
		for part := 1; part < 10; part++ {
			writeBadRowFile(b, fmt.Sprintf("input/%d.json", part), samples, faker, part)
		}
		small, large := measureImport(b, "input/0.json", *importRowCount), measureImport(b, "input", 10**importRowCount)
		b.Logf("import %+v, ten times the rows %+v", small, large)
		b.ReportMetric(large.wallTime/small.wallTime, "wall-growth")
		b.ReportMetric(large.cpuTime/small.cpuTime, "cpu-growth")
		b.ReportMetric(large.peakMemory/small.peakMemory, "memory-growth")
	})
	b.Run("speed", func(b *testing.B) {
		baseline, small := measureReadJSON(b, "input/0.json"), measureImport(b, "input/0.json", *importRowCount)
		b.Logf("read_json %+v, import %+v", baseline, small)
		b.ReportMetric(small.wallTime/baseline.wallTime, "wall/read_json")
		b.ReportMetric(small.cpuTime/baseline.cpuTime, "cpu/read_json")
	})
}

// readSampleBadRows returns the demo's schema violations as format strings, with a request as large as a real one.
// Their arguments are the event's id, fingerprint and time of failure.
func readSampleBadRows(b *testing.B) (samples []string) {
	files, err := datafile.ListFiles(b.Context(), "bad-rows/schema_violations", nil)
	mt.RequireNoError(b, err)
	for line, err := range files[0].ReadLines(b.Context(), func(int64) {}) {
		mt.RequireNoError(b, err)
		var badRow struct {
			Data struct {
				Failure struct{ Timestamp string }
				Payload struct{ Enriched map[string]any }
			}
		}
		mt.RequireNoError(b, json.Unmarshal(line.Text, &badRow))
		event := badRow.Data.Payload.Enriched
		parameters := `"parameters":[{"name":"cx","value":"` + base64.StdEncoding.EncodeToString(fmt.Append(nil, event["derived_contexts"])) + `"}],`
		samples = append(samples, strings.NewReplacer("%", "%%", event["event_id"].(string), "%[1]s", event["event_fingerprint"].(string), "%032[2]x",
			badRow.Data.Failure.Timestamp, "%[3]s", `"raw":{`, `"raw":{`+parameters).Replace(string(line.Text))+"\n")
	}
	return samples
}

func writeBadRowFile(b *testing.B, path string, samples []string, faker simulate.Faker, partIndex int) {
	mt.RequireNoError(b, os.MkdirAll(filepath.Dir(path), 0o700))
	file, err := os.Create(path)
	mt.RequireNoError(b, err)
	defer file.Close()
	writer := bufio.NewWriterSize(file, 1<<20)
	for i := range *importRowCount {
		failedAt := time.Date(2026, 3, 1+partIndex, 0, 0, 0, 0, time.UTC).Add(time.Duration(i) * 123 * time.Millisecond)
		fmt.Fprintf(writer, samples[i%len(samples)], faker.GenerateUUID(), faker.Uint64(), simulate.FormatTime(failedAt))
	}
	mt.RequireNoError(b, writer.Flush())
}

func measureImport(b *testing.B, path string, expectedRowCount int) resourceUsage {
	database := filepath.Join(b.TempDir(), "import.duckdb")
	content, err := os.ReadFile("shop.duckdb")
	mt.RequireNoError(b, err)
	mt.RequireNoError(b, os.WriteFile(database, content, 0o600))
	command := exec.CommandContext(b.Context(), "snowmend", "import", path, "--into", "imported", "--json", "--warehouse", duckdb.Scheme+database)
	command.Stderr = os.Stderr
	startedAt := time.Now()
	output, err := command.Output()
	wallTime, usage := time.Since(startedAt), command.ProcessState.SysUsage().(*syscall.Rusage)
	mt.RequireNoError(b, err)
	var counts importer.Counts
	if mt.RequireNoError(b, json.Unmarshal(output, &counts)); counts.Imported != int64(expectedRowCount) {
		b.Fatalf("%+v, expected %d imported", counts, expectedRowCount)
	}
	return resourceUsage{wallTime.Seconds(), sumCPUSeconds(usage), float64(usage.Maxrss << 10)}
}

// measureReadJSON gives DuckDB the columns' types, and leaves the entities as text.
func measureReadJSON(b *testing.B, path string) resourceUsage {
	dialect, err := templates.LoadDialect("duckdb")
	mt.RequireNoError(b, err)
	fields := "unstruct_event VARCHAR, contexts VARCHAR, derived_contexts VARCHAR"
	for _, column := range table.ListAtomicColumns() {
		fields += ", " + column.Name + " " + dialect.TypeName(column.Type)
	}
	sql := "CREATE TABLE events AS SELECT unnest(data.payload.enriched) FROM read_json('" + path +
		"', format = 'newline_delimited', columns = {data: 'STRUCT(payload STRUCT(enriched STRUCT(" + fields + ")))'})"
	var before, after syscall.Rusage
	mt.RequireNoError(b, syscall.Getrusage(syscall.RUSAGE_SELF, &before))
	startedAt := time.Now()
	session, err := duckdb.CreateDatabase(b.Context(), filepath.Join(b.TempDir(), "baseline.duckdb"))
	mt.RequireNoError(b, err)
	mt.RequireNoError(b, session.RunStatement(b.Context(), warehouse.Statement{SQL: sql}))
	mt.RequireNoError(b, session.Close())
	mt.RequireNoError(b, syscall.Getrusage(syscall.RUSAGE_SELF, &after))
	return resourceUsage{wallTime: time.Since(startedAt).Seconds(), cpuTime: sumCPUSeconds(&after) - sumCPUSeconds(&before)}
}

func sumCPUSeconds(usage *syscall.Rusage) float64 {
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano()).Seconds()
}
