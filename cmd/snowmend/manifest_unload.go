package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/snowmend/snowmend/internal/console"
	"github.com/snowmend/snowmend/internal/exit"
	"github.com/snowmend/snowmend/internal/manifest/redshift"
	"github.com/snowmend/snowmend/internal/recovery"
)

type manifestUnload struct {
	ETLTstamp    runTime `name:"etl-tstamp" required:"" placeholder:"TIME" help:"The run's time in UTC, as in its directory name or with milliseconds."`
	Directory    string  `name:"folder" placeholder:"URI" help:"The run's base in the load manifest, where the directory is named for another time."`
	AllowMissing bool    `help:"Go on though the run seems to be only part of its directory, as when some of its events were deleted since."`
	DryRun       bool    `help:"Only show the deletes and their counts."`
	console.Consent

	Host        string `placeholder:"NAME" help:"The cluster's host (default: PGHOST)."`
	Port        uint16 `placeholder:"N" help:"Its port (default: PGPORT, or 5439)."`
	Database    string `placeholder:"NAME" help:"The database (default: PGDATABASE)."`
	User        string `placeholder:"NAME" help:"The user (default: PGUSER)."`
	SSLMode     string `name:"sslmode" placeholder:"MODE" help:"disable, allow, prefer, require, verify-ca or verify-full (default: PGSSLMODE, or verify-full)."`
	SSLRootCert string `name:"sslrootcert" placeholder:"FILE" help:"The authorities to trust (default: PGSSLROOTCERT, or the system's)."`
}

func (*manifestUnload) Help() string {
	return `Deletes the run's child rows, its events and its row in the load manifest, in one transaction. The events table is --good (default: atomic.events). The password comes from PGPASSWORD or ~/.pgpass.

	snowmend manifest unload --etl-tstamp 2026-03-01-06-00-07 --host HOST --database snowplow --user loader --dry-run`
}

func (c *manifestUnload) Run(a *app) error {
	if err := rejectWarehouseFlags(a); err != nil {
		return err
	}
	name := strings.Split(strings.ToLower(cmp.Or(a.settings.Good, "atomic.events")), ".")
	if len(name) != 2 {
		return a.settings.WrapError("good", errors.New("for Redshift, give the events table as SCHEMA.TABLE"))
	}
	conn, err := redshift.Cluster{
		Host: c.Host, Port: int(c.Port), Database: c.Database, User: c.User, SSLMode: c.SSLMode, SSLRootCert: c.SSLRootCert,
	}.OpenSession(a.ctx)
	if err != nil {
		return err
	}
	defer conn.Close(a.ctx)
	plan, err := runWithProgress(a, "Counting rows", 0, func(func(int64)) (*redshift.Plan, error) {
		ctx, cancel := context.WithTimeout(a.ctx, a.settings.Timeout)
		defer cancel()
		return redshift.NewPlan(ctx, conn, redshift.Request{
			Schema: strings.Trim(name[0], `"`), Events: strings.Trim(name[1], `"`), Time: c.ETLTstamp.at, Directory: c.Directory, AllowMissing: c.AllowMissing,
		})
	})
	if err != nil {
		return err
	}
	report := struct {
		Status string `json:"status"`
		*redshift.Plan
		Rows int64 `json:"rows"`
	}{exit.Done.String(), plan, plan.CountRows()}
	if c.DryRun {
		report.Status = recovery.Counted
	}
	if plan.CountRows() == 0 {
		return a.PrintResult(report, func() {
			a.Printf("No rows have the ETL time %s (UTC): the run is not loaded.\n", plan.ETLTime.Format(redshift.TimestampLayout))
		})
	}
	printUnloadPlan(a, plan)
	if c.DryRun {
		return a.PrintResult(report, func() { a.Printf("Would delete %d rows.\n", plan.CountRows()) })
	}
	question := fmt.Sprintf("Delete these %d rows from %s on %s? Only loading the directory again brings them back.", plan.CountRows(), conn.Config().Database, conn.Config().Host)
	if err := a.RequireConfirmation(a.ctx, c.Consent, question); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(a.ctx, a.settings.Timeout)
	defer cancel()
	spinner := a.StartProgress("Deleting rows", 0)
	err = plan.RunDeletes(ctx, conn)
	spinner.RemoveBar()
	if err != nil {
		return err
	}
	return a.PrintResult(report, func() { a.Printf("Deleted %d rows.\n", plan.CountRows()) })
}

func printUnloadPlan(a *app, plan *redshift.Plan) {
	var rows [][]string
	for _, statement := range plan.Deletes {
		if statement.Rows > 0 {
			a.PrintStyled(console.Faint, "%s;\n", statement.SQL)
		}
		rows = append(rows, []string{strconv.FormatInt(statement.Rows, 10), statement.Table})
	}
	a.Printf("\n")
	a.PrintTable([]string{"Rows", "Of the run at " + plan.ETLTime.Format(redshift.TimestampLayout)}, rows)
	a.Printf("\n")
	for _, warning := range plan.Warnings {
		a.Log.Warn(warning)
	}
}
