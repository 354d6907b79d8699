package manifest

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"sync/atomic"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxRecordBytes is well over DynamoDB's limit of 400 KB on an item.
const maxRecordBytes = 4 << 20

// recordPrefix is how every line of a backup begins.
const recordPrefix = `{"table":`

// BackupSummary describes a fully validated backup file.
type BackupSummary struct {
	// Table and Region are where the items came from; they are empty if there are none.
	Table  string
	Region string
	Items  int64
	// TruncatedLines lists the numbers of lines truncated by a killed process. Their items were not deleted.
	TruncatedLines []int

	path string
}

// ReadBackup validates the backup file at path.
func ReadBackup(path string) (*BackupSummary, error) {
	saved := &BackupSummary{path: path}
	err := visitRecords(path, func(lineNumber int, next *backupRecord) error {
		switch {
		case next == nil:
			saved.TruncatedLines = append(saved.TruncatedLines, lineNumber)
			return nil
		case saved.Items > 0 && (next.Table != saved.Table || next.Region != saved.Region):
			return fmt.Errorf("%s:%d: the items from here on are another table's; split the file", path, lineNumber)
		}
		saved.Table, saved.Region = next.Table, next.Region
		saved.Items++
		return nil
	})
	return saved, err
}

// CheckTable fails if the items came from another table.
func (s *BackupSummary) CheckTable(table *Table) error {
	if s.Items > 0 && (s.Table != table.Name || s.Region != table.Region) {
		return fmt.Errorf("%s holds items of %q in %s, not of %q in %s", s.path, s.Table, s.Region, table.Name, table.Region)
	}
	return nil
}

// RestoreResult is the result of RestoreItems, which is partial after an error.
type RestoreResult struct {
	Restored int64 `json:"restored"`
	// Present counts items whose key the table has, under whatever time. They were left as they are.
	Present int64 `json:"present"`
}

// RestoreItems writes the items in saved that the table lacks. It calls progress with item counts, concurrently.
func (t *Table) RestoreItems(ctx context.Context, saved *BackupSummary, progress func(items int64)) (RestoreResult, error) {
	if err := saved.CheckTable(t); err != nil {
		return RestoreResult{}, err
	}
	iterate := func(visit func(item) error) error {
		return visitRecords(saved.path, func(_ int, next *backupRecord) error {
			if next == nil {
				return nil
			}
			return visit(next.Item)
		})
	}
	var restored, present atomic.Int64
	err := processBatches(ctx, t.rateLimit, iterate, func(ctx context.Context, items []item) error {
		defer progress(int64(len(items)))
		return writeItems(ctx, items, t.createItem, &restored, &present)
	})
	return RestoreResult{restored.Load(), present.Load()}, err
}

// visitRecords calls visit for each non-blank line at path, with a nil record for a truncated line.
func visitRecords(path string, visit func(lineNumber int, next *backupRecord) error) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	lines := bufio.NewScanner(transform.NewReader(file, unicode.BOMOverride(transform.Nop)))
	lines.Buffer(nil, maxRecordBytes)
	lineNumber := 1
	for ; lines.Scan(); lineNumber++ {
		text := bytes.TrimSpace(lines.Bytes())
		if len(text) == 0 {
			continue
		}
		next, ok := parseRecord(text)
		if !ok {
			return fmt.Errorf("%s:%d: not a line that `manifest clean` wrote; a backup has one JSON object a line, with table, region and item", path, lineNumber)
		}
		if err := visit(lineNumber, next); err != nil {
			return err
		}
	}
	if err := lines.Err(); errors.Is(err, bufio.ErrTooLong) {
		return fmt.Errorf("%s:%d: the line is over the limit of %d MiB, so `manifest clean` did not write it", path, lineNumber, maxRecordBytes>>20)
	} else if err != nil {
		return fmt.Errorf("%s:%d: %w", path, lineNumber, err)
	}
	return nil
}

func parseRecord(text []byte) (*backupRecord, bool) {
	var next backupRecord
	decoder := json.NewDecoder(bytes.NewReader(text))
	err := decoder.Decode(&next)
	if errors.Is(err, io.ErrUnexpectedEOF) {
		start := min(len(text), len(recordPrefix))
		return nil, string(text[:start]) == recordPrefix[:start]
	}
	_, hasETLTime := next.Item.getETLTime()
	key := next.Item.getKey()
	isComplete := err == nil && decoder.InputOffset() == int64(len(text))
	return &next, isComplete && hasETLTime && key.EventID != "" && key.Fingerprint != "" && next.Table != "" && next.Region != ""
}
