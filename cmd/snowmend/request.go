package main

import (
	"time"

	"github.com/snowmend/snowmend/generate"
	"github.com/snowmend/snowmend/internal/recovery"
	"github.com/snowmend/snowmend/internal/settings"
	"github.com/snowmend/snowmend/warehouse"
)

const defaultLookback = 3 * 24 * time.Hour

// planFlags are the plan options of held, sql, stage, apply and watch.
type planFlags struct {
	recipeArguments
	Lookback                *settings.Age `placeholder:"AGE" help:"How far before the window to look for duplicates in the good table. With a connection, older events extend it to at most 90d (default: 3d)."`
	AllowPossibleDuplicates bool          `help:"Insert an event although another row has its event_id and collector_tstamp with another fingerprint."`
	AddColumns              bool          `help:"Make the columns and nested fields that the table lacks, as its loader would."`
	LoadTstamp              string        `enum:"now,keep" default:"now" placeholder:"now|keep" help:"Stamp the rows with the time of their recovery, or keep the failed rows' load_tstamp (default: now)."`
}

// buildRequest loads all plan inputs except the tables. It resolves the window first, so that no column is newer than the plan.
func (f planFlags) buildRequest(a *app, window settings.WindowFlags) (request recovery.Request, err error) {
	in := generate.Input{Lookback: defaultLookback, AddColumns: f.AddColumns, KeepLoadTstamp: f.LoadTstamp == "keep", AllowPossibleDuplicates: f.AllowPossibleDuplicates}
	if f.Lookback != nil {
		in.Lookback = time.Duration(*f.Lookback)
	}
	if in.Window.Since, in.Window.Until, err = window.ResolveWindow(time.Now()); err != nil {
		return request, err
	}
	if in.Rules, err = f.loadRules(); err != nil {
		return request, err
	}
	return recovery.NewRequest(a.ctx, in, a.settings, a.AddSecrets)
}

// openRequestSession connects, and resolves the table names into request. The caller closes the session.
func (a *app) openRequestSession(request *recovery.Request, options warehouse.Options) (warehouse.Warehouse, error) {
	session, err := a.openWarehouse(options)
	if err != nil {
		return nil, err
	}
	if request.GoodName, request.FailedName, err = a.resolveTableNames(session.ResolveName); err != nil {
		_ = session.Close() // nothing has been sent
		return nil, err
	}
	return session, nil
}
