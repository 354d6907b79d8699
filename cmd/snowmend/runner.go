package main

import (
	"context"
	"os"
	"os/user"
	"sync/atomic"
	"time"

	"github.com/snowmend/snowmend/internal/console"
	"github.com/snowmend/snowmend/internal/recovery"
	"github.com/snowmend/snowmend/internal/settings"
	"github.com/snowmend/snowmend/schema/table"
	"github.com/snowmend/snowmend/warehouse"
)

// lockLease is the time after which a crashed run's lock expires.
const lockLease = 5 * time.Minute

// lockFlags are for the commands that write the good table.
type lockFlags struct {
	Wait settings.Age `placeholder:"AGE" help:"Wait this long for another run to finish, rather than exit with status 4."`
}

// limitFlags limit the inserted, held and unmatched row counts.
type limitFlags struct {
	MaxRows      uint32             `placeholder:"N" help:"Refuse to insert more events than this."`
	MaxHeld      recovery.Threshold `placeholder:"N|P%" help:"Exit with status 5 if more events than this are held. The others still go in."`
	MaxUnmatched recovery.Threshold `placeholder:"N|P%" help:"Exit with status 5 if no rule matches more of the window's failed events than this."`
}

func (f limitFlags) checkThresholds(report *recovery.Report) error {
	return report.CheckThresholds(f.MaxHeld, f.MaxUnmatched)
}

func (f limitFlags) buildLimits(a *app) recovery.Limits {
	return recovery.Limits{MaxRows: int64(f.MaxRows), MaxBytes: a.settings.MaxBytes}
}

// batchFlags set the batch size and rate limit.
type batchFlags struct {
	BatchRows uint32 `placeholder:"N" help:"Commit about this many events at a time (default: 250,000 on DuckDB, 5,000,000 elsewhere)."`
	Rate      uint32 `placeholder:"N" help:"Insert at most this many events a second, on average."`
}

func (f batchFlags) buildOptions(limits recovery.Limits) recovery.Options {
	return recovery.Options{Limits: limits, BatchRows: int64(f.BatchRows), RowsPerSecond: float64(f.Rate)}
}

// openRunner connects for one run, and resolves the table names into request. The caller closes the runner.
func (f lockFlags) openRunner(a *app, request *recovery.Request, readOnly bool) (*recovery.Runner, error) {
	r := &recovery.Runner{
		ID: recovery.NewRunID(time.Now()), UserName: getUserName(), Log: a.Log, Drain: a.enableGracefulShutdown(),
		LockTimeout: time.Duration(f.Wait), Lease: lockLease, Timeout: a.settings.Timeout, RetryDelay: time.Second,
	}
	options := warehouse.Options{Run: r.ID, ReadOnly: readOnly, Billed: new(atomic.Int64)}
	r.Connect = func(ctx context.Context) (warehouse.Warehouse, error) {
		return a.reopenSession(ctx, options, request.GoodName)
	}
	err := r.RetryWhileBusy(warehouse.ErrLocked, func() (err error) {
		r.Session, err = a.openRequestSession(request, options)
		return err
	})
	return r, err
}

// reopenSession reads table immediately, because a BigQuery session takes its job location from it.
func (a *app) reopenSession(ctx context.Context, options warehouse.Options, table table.Name) (warehouse.Warehouse, error) {
	session, err := a.openWarehouseWithContext(ctx, options)
	if err != nil {
		return nil, err
	}
	if _, err := session.ReadTable(ctx, table); err != nil {
		_ = session.Close() // it has failed already
		return nil, err
	}
	return session, nil
}

func getUserName() string {
	name := "unknown"
	if current, err := user.Current(); err == nil {
		name = current.Username
	}
	host, _ := os.Hostname() // only a label
	return name + "@" + host
}

// stageProgress shows a run's progress: as a bar on a terminal, and in the log.
type stageProgress struct {
	app   *app
	stage string
	bar   *console.Progress
}

func (s *stageProgress) updateStage(stage string, done, total int64) {
	if stage != s.stage {
		s.removeBar()
		s.stage, s.bar = stage, s.app.StartProgress(stage, total)
		if s.bar == nil {
			s.app.Log.Info(stage)
		}
	}
	s.bar.SetProgress(done)
}

func (s *stageProgress) removeBar() {
	s.bar.RemoveBar()
	s.stage, s.bar = "", nil
}
