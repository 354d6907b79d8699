package recovery

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"os/exec"
	"runtime"
	"time"

	"github.com/snowmend/snowmend/internal/ledger"
	"github.com/snowmend/snowmend/schema/table"
)

// RunPostRunCommand runs command in the system's shell, with report as JSON on its stdin, and logs each line of its output.
// The command may hold a secret, so it is never logged or stored.
func RunPostRunCommand(ctx context.Context, command string, report *Report, log *slog.Logger) error {
	own := *report
	own.Resumed = nil // each of those runs has its own invocation
	input, err := json.Marshal(own)
	if err != nil {
		return err
	}
	shell := []string{"/bin/sh", "-c"}
	if runtime.GOOS == "windows" {
		shell = []string{"cmd", "/C"}
	}
	stdout, stderr := &lineLogger{log: log.Info}, &lineLogger{log: log.Warn}
	process := exec.CommandContext(ctx, shell[0], shell[1], command)
	process.Stdin, process.Stdout, process.Stderr = bytes.NewReader(append(input, '\n')), stdout, stderr
	process.WaitDelay = time.Second // a background child may keep the pipes open
	log.Info("running --post-run", "run", report.Run)
	err = process.Run()
	stdout.flushLine()
	stderr.flushLine()
	if err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		return fmt.Errorf("the rows of run %s are committed, but --post-run failed: %w", report.Run, err)
	}
	return nil
}

// lineLogger logs whole lines, so that a secret is not split before the logger redacts it.
type lineLogger struct {
	log  func(message string, args ...any)
	line []byte
}

func (l *lineLogger) Write(text []byte) (int, error) {
	for part := range bytes.Lines(text) {
		if l.line = append(l.line, part...); bytes.HasSuffix(part, []byte("\n")) {
			l.flushLine()
		}
	}
	return len(text), nil
}

func (l *lineLogger) flushLine() {
	if line := bytes.TrimRight(l.line, "\r\n"); len(line) > 0 {
		l.log("post-run: " + string(line))
	}
	l.line = l.line[:0]
}

// listPendingPostRuns returns the reports for which the watch's post-run command has not succeeded, oldest first.
// current, the tick's own report, replaces its stored copy.
func listPendingPostRuns(ctx context.Context, store *ledger.Ledger, request Request, watchID string, current *Report) (reports []*Report, err error) {
	runs, err := store.ListPendingPostRuns(ctx, watchID)
	if err != nil {
		return nil, err
	}
	for _, run := range runs {
		report := current
		if run.ID != current.Run {
			if report, err = restoreReport(run, current.Table, request.Dialect); err != nil {
				return nil, err
			}
		}
		reports = append(reports, report)
	}
	return reports, nil
}

// CompletePostRun records that the post-run command has succeeded for the run with runID into goodName.
func (r *Runner) CompletePostRun(ctx context.Context, goodName table.Name, runID string) error {
	return r.runWithRetry(ctx, func(bool) error {
		good, err := r.Session.ReadTable(ctx, goodName)
		if err != nil {
			return err
		}
		store, err := ledger.New(r.Session, good)
		if err != nil {
			return err
		}
		return store.CompletePostRun(ctx, runID)
	})
}
