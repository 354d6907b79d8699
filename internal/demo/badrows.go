package demo

import (
	"bytes"
	"compress/gzip"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/snowmend/snowmend/internal/simulate"
)

// The bad rows are from a beta of the release, which ended before the failed table's first event.
const (
	badRowDirectory = "bad-rows"
	betaEndedAgo    = history + day
	betaVisitCount  = 100
	webhookCount    = 3
)

// writeBadRows writes a gzip file for each kind of bad row, in the S3 Loader's layout.
func writeBadRows(directory string, enricher simulate.Enricher, now time.Time) error {
	beta := &shop{Faker: simulate.NewFaker(2), now: now.Add(-betaEndedAgo).Truncate(time.Millisecond)}
	for i := range betaVisitCount {
		beta.generateVisitEvents(beta.newVisit(beta.now.Add(-day / betaVisitCount * time.Duration(betaVisitCount-i))))
	}
	request := object{"vendor": "com.snowplowanalytics.snowplow", "version": "tp2", "loaderName": "ssc-3.7.0-kinesis", "encoding": "UTF-8", "ipAddress": "198.51.100.7"}
	linesByKind := map[string][]string{}
	addLine := func(line string) {
		kind := strings.Split(line, "/")[1]
		linesByKind[kind] = append(linesByKind[kind], line)
	}
	for _, sent := range beta.events {
		switch enriched, err := enricher.EnrichEvent(sent.Tracked); {
		case err != nil:
			return err
		case len(enriched.Failures) > 0:
			addLine(enriched.FormatEnrichBadRow(request))
		case enriched.Event != nil && enriched.Event.Schema == lateSchema: // the loader's registry did not have it
			addLine(enriched.FormatLoaderBadRow(lateSchema))
		}
	}
	for range webhookCount {
		failure := object{"timestamp": simulate.FormatTime(beta.now), "vendor": "com.example.mailer", "version": "v1", "messages": []any{object{"field": "body", "expectation": "not JSON"}}}
		addLine(simulate.FormatBadRow("adapter_failures/jsonschema/1-0-0", "snowplow-enrich-kinesis", "6.10.0", failure, request))
	}
	for kind, lines := range linesByKind {
		if err := writeGzipLines(filepath.Join(directory, badRowDirectory, kind, "part-1.gz"), lines); err != nil {
			return err
		}
	}
	return nil
}

func writeGzipLines(path string, lines []string) error {
	var compressed bytes.Buffer
	writer := gzip.NewWriter(&compressed)
	_, err := writer.Write([]byte(strings.Join(lines, "\n") + "\n"))
	return errors.Join(err, writer.Close(), os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, compressed.Bytes(), 0o644))
}
