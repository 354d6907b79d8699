package enriched

import (
	"bytes"
	"errors"
	"fmt"
	"time"
	"unicode/utf8"
	"uuid"
)

// Zero-based field indexes in the enriched TSV.
const (
	etlField         = 2
	idField          = 6
	fingerprintField = 129
	fieldCount       = 131
)

// maxFingerprint is DynamoDB's limit on a range key, in bytes.
const maxFingerprint = 1024

// Key is an event's primary key in the event manifest.
type Key struct {
	EventID     string
	Fingerprint string
}

// line is the part of an enriched event that deduplication reads. Its fingerprint may be empty.
type line struct {
	Key
	ETLTime int64 // Unix seconds
}

// parseLine never quotes the text in an error, since it may be personal data.
func parseLine(text []byte) (line, error) {
	if count := 1 + bytes.Count(text, []byte{'\t'}); count != fieldCount {
		return line{}, fmt.Errorf("an enriched event has %d tab-separated fields, and this line has %d", fieldCount, count)
	}
	var fields [fieldCount][]byte
	for i := range fields {
		fields[i], text, _ = bytes.Cut(text, []byte{'\t'})
	}
	id, err := uuid.Parse(string(fields[idField]))
	if err != nil {
		return line{}, fmt.Errorf("event_id (field %d) is not a UUID", idField+1)
	}
	etlTime, ok := parseTimestamp(string(fields[etlField]))
	if !ok {
		return line{}, fmt.Errorf("etl_tstamp (field %d) is not a time like 2026-03-01 04:00:00.000", etlField+1)
	}
	fingerprint := fields[fingerprintField]
	if len(fingerprint) > maxFingerprint || !utf8.Valid(fingerprint) {
		return line{}, fmt.Errorf("event_fingerprint (field %d) is not UTF-8 text of at most %d bytes", fingerprintField+1, maxFingerprint)
	}
	return line{Key{id.String(), string(fingerprint)}, etlTime.Unix()}, nil
}

// RunLayout is the time format of a run directory's name.
const RunLayout = "2006-01-02-15-04-05"

// ParseTime parses text as a run directory name or an etl_tstamp. It is UTC unless text has an offset.
func ParseTime(text string) (time.Time, error) {
	for _, layout := range []string{RunLayout, "run=" + RunLayout, "run=" + RunLayout + "/"} {
		if parsed, err := time.Parse(layout, text); err == nil {
			return parsed, nil
		}
	}
	if parsed, ok := parseTimestamp(text); ok {
		return parsed, nil
	}
	return time.Time{}, errors.New("expected a UTC time to the second, as YYYY-MM-DD-HH-MM-SS or YYYY-MM-DD HH:MM:SS.sss")
}

func parseTimestamp(text string) (time.Time, bool) {
	for _, layout := range []string{time.DateTime, time.RFC3339, "2006-01-02T15:04:05"} {
		if parsed, err := time.Parse(layout, text); err == nil {
			return parsed.UTC(), true
		}
	}
	return time.Time{}, false
}
