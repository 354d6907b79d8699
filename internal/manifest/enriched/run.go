package enriched

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/maphash"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/snowmend/snowmend/internal/datafile"
)

const (
	readerCount = 4
	maxExamples = 10
)

// Summary accounts for a directory's lines: Lines = Events + Repeats + NoFingerprint.Count + Malformed.Count.
type Summary struct {
	Files int   `json:"files"`
	Lines int64 `json:"lines"`
	// Events counts distinct keys.
	Events int64 `json:"events"`
	// Repeats counts lines whose key another line has too.
	Repeats int64 `json:"repeats"`
	// NoFingerprint lines get a random fingerprint in the loader, so their items cannot be looked up and match no event.
	NoFingerprint Skipped `json:"no_fingerprint"`
	Malformed     Skipped `json:"malformed"`
}

// Skipped counts lines of one kind and records the first maxExamples locations.
type Skipped struct {
	Count int64      `json:"count"`
	First []Location `json:"first,omitempty"`
}

// Location is a skipped line.
type Location struct {
	File  string `json:"file"`
	Line  int    `json:"line"`
	Cause string `json:"cause"`
}

func (p Location) String() string { return fmt.Sprintf("%s:%d: %s", p.File, p.Line, p.Cause) }

// addLocation keeps the same examples in whatever order the readers find them.
func (s *Skipped) addLocation(location Location) {
	s.Count++
	index, _ := slices.BinarySearchFunc(s.First, location, func(a, b Location) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line))
	})
	s.First = slices.Insert(s.First, index, location)
	s.First = s.First[:min(len(s.First), maxExamples)]
}

// Run is a directory that has been read to its end.
type Run struct {
	Summary
	// Earliest is the least etl_tstamp of any well-formed line, in Unix seconds.
	Earliest int64

	mutex sync.Mutex
	spool spool
}

// Read goes through the directory once, reporting stored bytes to progress from several goroutines.
// Nothing can be deleted sooner, since the earliest time may be on the last line.
func (f *Directory) Read(ctx context.Context, progress func(bytes int64)) (*Run, error) {
	run := &Run{Summary: Summary{Files: len(f.files)}, spool: spool{seed: maphash.MakeSeed()}}
	if err := run.readFiles(ctx, f, progress); err != nil {
		run.Close()
		return nil, err
	}
	return run, nil
}

func (r *Run) readFiles(ctx context.Context, directory *Directory, progress func(bytes int64)) error {
	group, readCtx := errgroup.WithContext(ctx)
	group.SetLimit(readerCount)
	for _, file := range directory.files {
		group.Go(func() error { return r.readFile(readCtx, file, progress) })
	}
	if err := group.Wait(); err != nil {
		return err
	}
	if r.Lines > 0 && r.Lines == r.Malformed.Count {
		return fmt.Errorf("%s is %w: none of its lines is enriched TSV, plain, gzip or bzip2 (%s)", directory.Path, ErrBadDirectory, r.Malformed.First[0])
	}
	err := r.VisitEvents(func(Event) error {
		r.Events++
		return ctx.Err()
	})
	r.Repeats = r.Lines - r.Events - r.NoFingerprint.Count - r.Malformed.Count
	return err
}

func (r *Run) readFile(ctx context.Context, file datafile.File, progress func(bytes int64)) error {
	for line, err := range file.ReadLines(ctx, progress) {
		if errors.Is(err, datafile.ErrLineTooLong) {
			return fmt.Errorf("%s:%d: %w, so this is %w; remove the line or the file", file.Name, line.Number, err, ErrBadDirectory)
		} else if err != nil {
			return fmt.Errorf("%s:%d: %w", file.Name, line.Number, err)
		}
		if err := r.addLine(file.Name, line.Number, line.Text); err != nil {
			return err
		}
	}
	return nil
}

func (r *Run) addLine(name string, lineNumber int, text []byte) error {
	parsed, err := parseLine(text)
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.Lines++
	if err != nil {
		r.Malformed.addLocation(Location{name, lineNumber, err.Error()})
		return nil //nolint:nilerr // a malformed line stops nothing
	}
	if first := r.Lines == r.Malformed.Count+1; first || parsed.ETLTime < r.Earliest {
		r.Earliest = parsed.ETLTime
	}
	if parsed.Fingerprint == "" {
		r.NoFingerprint.addLocation(Location{name, lineNumber, "the event has no event_fingerprint"})
		return nil
	}
	return r.spool.addLine(parsed)
}

// VisitEvents visits every event once, in no set order, until visit fails.
func (r *Run) VisitEvents(visit func(Event) error) error { return r.spool.visitEvents(visit) }

// Close deletes the temporary files.
func (r *Run) Close() { r.spool.removeFiles() }
