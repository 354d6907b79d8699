package enriched

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/snowmend/snowmend/internal/datafile"
	mt "github.com/snowmend/snowmend/internal/manifest/manifesttest"
)

func readFiles(t *testing.T, files map[string]string) (*Run, error) {
	t.Helper()
	t.Chdir(mt.WriteFiles(t, t.TempDir(), files))
	directory, err := OpenDirectory(t.Context(), ".", nil)
	if err != nil {
		return nil, err
	}
	run, err := directory.Read(t.Context(), func(int64) {})
	if err == nil {
		t.Cleanup(run.Close)
	}
	return run, err
}

func groupTimesByKey(t *testing.T, run *Run) map[Key][]int64 {
	t.Helper()
	actual := map[Key][]int64{}
	mt.RequireNoError(t, run.VisitEvents(func(event Event) error {
		actual[event.Key] = slices.Sorted(slices.Values(append(actual[event.Key], event.ETLTimes...)))
		return nil
	}))
	return actual
}

func assertEvents(t *testing.T, run *Run, events []mt.Event) {
	t.Helper()
	expected := map[Key][]int64{}
	for _, event := range events {
		key := Key{event.ID, event.Fingerprint}
		expected[key] = append(expected[key], event.ETL.Unix())
	}
	if diff := cmp.Diff(expected, groupTimesByKey(t, run)); diff != "" {
		t.Error(diff)
	}
}

func TestEncodingVariantsYieldSameEvents(t *testing.T) {
	events := mt.GenerateEvents(0, 5, mt.RunTime(4))
	clean := mt.FormatTSV(events)
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	mt.RequireNoError(t, err)
	for name, content := range map[string]string{
		"clean":               clean,
		"BOM":                 "\ufeff" + clean,
		"CRLF":                strings.ReplaceAll(clean, "\n", "\r\n"),
		"UTF-16":              utf16,
		"Latin-1":             strings.ReplaceAll(clean, "é", "\xe9"),
		"no last line end":    strings.TrimSuffix(clean, "\n"),
		"blank rows":          "\n" + strings.ReplaceAll(clean, "\n", "\n \n"+strings.Repeat("\t", 130)+"\n"),
		"upper-case ids":      strings.ReplaceAll(clean, "abcdef00-", "ABCDEF00-"),
		"ISO times":           strings.ReplaceAll(clean, "2026-03-01 04:00:07.345", "2026-03-01T04:00:07.345Z"),
		"no milliseconds":     strings.ReplaceAll(clean, ".345", ""),
		"gzip without .gz":    mt.CompressGzip(clean),
		"gzip in two members": mt.CompressGzip(mt.FormatTSV(events[:2])) + mt.CompressGzip(mt.FormatTSV(events[2:])),
		"a long line":         strings.Replace(clean, "café", strings.Repeat("x", datafile.MaxLineBytes-2000), 1),
	} {
		t.Run(name, func(t *testing.T) {
			run, err := readFiles(t, map[string]string{"part-0": content, "part-1": "", "_SUCCESS": "", "_temporary/0/part-9": "x", ".DS_Store": "x"})
			mt.RequireNoError(t, err)
			if diff := cmp.Diff(Summary{Files: 2, Lines: 5, Events: 5}, run.Summary); diff != "" {
				t.Error(diff)
			}
			assertEvents(t, run, events)
		})
	}
}

func TestEveryLineIsAccountedFor(t *testing.T) {
	events := mt.GenerateEvents(0, 3, mt.RunTime(4))
	later, sibling, noFingerprint := events[0], events[1], events[2]
	later.ETL = later.ETL.Add(time.Minute)
	sibling.Fingerprint = "another"
	noFingerprint.Fingerprint, noFingerprint.ETL = "", mt.RunTime(3)
	run, err := readFiles(t, map[string]string{
		"a": "Export of 1 March\n\n" + mt.FormatTSV(events),
		"b": mt.FormatTSV([]mt.Event{events[0], later, sibling, noFingerprint}) + strings.Repeat("malformed\n", 20),
	})
	mt.RequireNoError(t, err)
	assertEvents(t, run, append(events, later, sibling))
	actual := []int64{run.Lines, run.Events, run.Repeats, run.NoFingerprint.Count, run.Malformed.Count, int64(len(run.Malformed.First)), run.Earliest}
	if diff := cmp.Diff([]int64{28, 4, 2, 1, 21, maxExamples, noFingerprint.ETL.Unix()}, actual); diff != "" {
		t.Error(diff)
	}
	for expected, location := range map[string]Location{"a:1: ": run.Malformed.First[0], "b:5: ": run.Malformed.First[1], "b:4: ": run.NoFingerprint.First[0]} {
		if !strings.HasPrefix(location.String(), expected) {
			t.Errorf("actual %s, expected %s", location, expected)
		}
	}
}

func TestInvalidDirectoriesAreRejected(t *testing.T) {
	clean := mt.FormatTSV(mt.GenerateEvents(0, 5, mt.RunTime(4)))
	compressed := mt.CompressGzip(clean)
	for cause, files := range map[string]map[string]string{
		`it contains the subdirectory "run=1"`: {"run=1/part-0": clean, "run=2/part-0": clean},
		"it contains no files":                 {"_SUCCESS": ""},
		"a:1: an enriched event has 131 tab-s": {"a": strings.ReplaceAll(clean, "\t", ",")},
		"truncated or corrupt":                 {"a": clean, "b.gz": compressed[:len(compressed)-20]},
		"b:6: the line is over the limit":      {"b": clean + strings.Repeat("x", datafile.MaxLineBytes+1)},
	} {
		if _, err := readFiles(t, files); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("actual %v, expected %q", err, cause)
		}
	}
	dir := mt.WriteFiles(t, t.TempDir(), map[string]string{"file": clean})
	for _, path := range []string{"file", "missing"} {
		if _, err := OpenDirectory(t.Context(), filepath.Join(dir, path), nil); !errors.Is(err, ErrBadDirectory) {
			t.Errorf("%s: actual %v", path, err)
		}
	}
}

func TestNoTemporaryFileIsLeft(t *testing.T) {
	tempDirectory := t.TempDir()
	t.Setenv("TMPDIR", tempDirectory)
	run, err := readFiles(t, map[string]string{"a": sample.FormatLine()})
	mt.RequireNoError(t, err)
	run.Close()
	if remaining, err := os.ReadDir(tempDirectory); err != nil || len(remaining) > 0 {
		t.Errorf("left %v, %v", remaining, err)
	}
}
