package main

import (
	"cmp"
	"errors"
	"fmt"
	"unicode/utf8"

	"github.com/snowmend/snowmend/internal/recovery"
)

const maxNoteLength = 1000

// runFlags are the options of apply and watch that do not affect which rows are inserted.
type runFlags struct {
	Note    string `placeholder:"TEXT" help:"Store this text with the run, for snowmend runs to show."`
	PostRun string `placeholder:"COMMAND" help:"Run this shell command after each run that inserted rows, with the JSON report on its stdin."`
}

// Validate is called by the parser.
func (f runFlags) Validate() error {
	if !utf8.ValidString(f.Note) || utf8.RuneCountInString(f.Note) > maxNoteLength {
		return fmt.Errorf("--note must be UTF-8 text of at most %d characters", maxNoteLength)
	}
	return nil
}

// runPostRuns runs --post-run for each of reports that inserted rows, and then calls recordSuccess. It stops at the first error.
// The warehouse session must be closed, so that the command can open a DuckDB file.
func (f runFlags) runPostRuns(a *app, reports []*recovery.Report, recordSuccess func(runID string) error) error {
	for _, report := range reports {
		if f.PostRun == "" || report.Inserted == 0 {
			continue
		}
		if err := a.interrupted.Err(); err != nil {
			return fmt.Errorf("the rows of run %s are committed, but --post-run was not started: %w", report.Run, err)
		}
		if err := recovery.RunPostRunCommand(a.ctx, f.PostRun, report, a.Log); err != nil {
			return err
		}
		if err := recordSuccess(report.Run); err != nil {
			return fmt.Errorf("recording that --post-run succeeded for run %s: %w", report.Run, err)
		}
	}
	return nil
}

// joinRunErrors keeps the exit status of runErr, or else of thresholdErr. The status of postRunErr comes
// last, because a scheduler retries it, and an idle retry would not repeat thresholdErr.
func joinRunErrors(runErr, thresholdErr, postRunErr error) error {
	if postRunErr == nil {
		return cmp.Or(runErr, thresholdErr)
	}
	return errors.Join(cmp.Or(runErr, thresholdErr), postRunErr)
}
