// Package manifesttest models a batch pipeline for tests: its run directories, its shredder and its loader.
package manifesttest

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/snowmend/snowmend/internal/testing/engine"
)

// Event is an enriched event.
type Event struct {
	ID          string
	Fingerprint string
	Collected   time.Time
	ETL         time.Time
}

// RunTime is the ETL time of the run that starts at an hour of the test day. It has milliseconds, as real ones do.
func RunTime(hour int) time.Time { return time.Date(2026, 3, 1, hour, 0, 7, 345e6, time.UTC) }

// FormatRunTime formats etl as in a run directory's name.
func FormatRunTime(etl time.Time) string { return etl.Format("2006-01-02-15-04-05") }

// GenerateEvents enriches the raw events numbered from first up to end. A number always gives the same id and fingerprint.
func GenerateEvents(first, end int, etl time.Time) []Event {
	events := make([]Event, 0, end-first)
	for n := first; n < end; n++ {
		collected := time.Date(2026, 2, 28, 0, 0, n, 0, time.UTC)
		events = append(events, Event{fmt.Sprintf("abcdef00-0000-4000-8000-%012d", n), fmt.Sprintf("%032x", n*7919+1), collected, etl})
	}
	return events
}

// FormatLine is the event as enriched TSV, of a realistic length and without a line end.
func (e Event) FormatLine() string {
	const layout = "2006-01-02 15:04:05.000"
	fields := make([]string, 131)
	fields[0], fields[1], fields[5] = "shop", "web", "page_view"
	fields[2], fields[3], fields[6], fields[129] = e.ETL.Format(layout), e.Collected.Format(layout), e.ID, e.Fingerprint
	fields[52] = `{"note":"` + strings.Repeat("café ", 200) + `"}`
	return strings.Join(fields, "\t")
}

// FormatTSV is the content of a part file.
func FormatTSV(events []Event) string {
	var text strings.Builder
	for _, event := range events {
		text.WriteString(event.FormatLine() + "\n")
	}
	return text.String()
}

// CompressGzip compresses text.
func CompressGzip(text string) string {
	var compressed bytes.Buffer
	writer, _ := gzip.NewWriterLevel(&compressed, gzip.BestSpeed) // a valid level, and memory, cannot fail
	_, _ = writer.Write([]byte(text))
	_ = writer.Close()
	return compressed.String()
}

// WriteFiles writes each content under its slash-separated name in dir, and returns dir.
func WriteFiles(t testing.TB, dir string, files map[string]string) string {
	t.Helper()
	for name, content := range files {
		path := filepath.Join(dir, name)
		RequireNoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
		RequireNoError(t, os.WriteFile(path, []byte(content), 0o600))
	}
	return dir
}

// WriteRun writes a run directory in parent as Spark would, half plain and half gzip, and returns its path.
func WriteRun(t testing.TB, parent string, events []Event) string {
	t.Helper()
	half := len(events) / 2
	return WriteFiles(t, filepath.Join(parent, "run="+FormatRunTime(events[0].ETL)), map[string]string{
		"part-00000": FormatTSV(events[:half]), "part-00001.gz": CompressGzip(FormatTSV(events[half:])), "_SUCCESS": "", ".part-00000.crc": "crc",
	})
}

// RequireNoError ends the test on an error, and skips it if an engine is missing and not required.
func RequireNoError(t testing.TB, err error) {
	t.Helper()
	if errors.Is(err, engine.ErrNotInstalled) && os.Getenv("SNOWMEND_REQUIRE_ENGINES") != "1" {
		t.Skip(err)
	}
	if err != nil {
		t.Fatal(err)
	}
}
