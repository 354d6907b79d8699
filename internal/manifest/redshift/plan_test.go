package redshift

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/jackc/pgx/v5"

	mt "github.com/snowmend/snowmend/internal/manifest/manifesttest"
)

var before, run, after = mt.RunTime(2), mt.RunTime(4), mt.RunTime(6)

// fixture is a warehouse with two other runs in it, and a session opened as the product opens it.
type fixture struct {
	*mt.Redshift
	t       *testing.T
	session *pgx.Conn
	request Request
}

func (f *fixture) buildPlan() *Plan {
	f.t.Helper()
	plan, err := NewPlan(f.t.Context(), f.session, f.request)
	mt.RequireNoError(f.t, err)
	return plan
}

func (f *fixture) unloadRun() *Plan {
	f.t.Helper()
	plan := f.buildPlan()
	mt.RequireNoError(f.t, plan.RunDeletes(f.t.Context(), f.session))
	return plan
}

func (f *fixture) assertRejected(cause string) {
	f.t.Helper()
	if _, err := NewPlan(f.t.Context(), f.session, f.request); !errors.Is(err, ErrRefused) || !strings.Contains(err.Error(), cause) {
		f.t.Errorf("actual %v, expected a rejection with %q", err, cause)
	}
}

func (f *fixture) assertEqual(expected, actual any) {
	f.t.Helper()
	if diff := cmp.Diff(expected, actual); diff != "" {
		f.t.Errorf("(-expected +actual):\n%s", diff)
	}
}

func TestUnload(t *testing.T) {
	server := mt.StartPostgres(t)
	for _, test := range []struct {
		name, shape string
		check       func(*fixture)
	}{
		{"old load manifest", mt.TimedManifest, checkOnlyRunIsDeleted},
		{"new load manifest", mt.DirectoryManifest, checkOnlyRunIsDeleted},
		{"legacy load manifest", mt.TimedManifest, checkLegacyManifest},
		{"empty load", mt.TimedManifest, checkEmptyLoad},
		{"empty load, new manifest", mt.DirectoryManifest, checkEmptyLoad},
		{"event in two runs", mt.DirectoryManifest, checkSharedChildRows},
		{"two times in a second", mt.TimedManifest, checkAmbiguousSecond},
		{"many times in a directory", mt.DirectoryManifest, checkPartialDirectory},
		{"many times, old manifest", mt.TimedManifest, checkStreamedRun},
		{"explicit directory", mt.DirectoryManifest, checkExplicitDirectory},
		{"other tables", mt.DirectoryManifest, checkUnrelatedTables},
		{"late failure", mt.DirectoryManifest, checkRollbackOnError},
		{"rows changed since the plan", mt.DirectoryManifest, checkRollbackOnChange},
		{"missing privilege", mt.DirectoryManifest, checkMissingPrivilege},
		{"TLS and password", mt.DirectoryManifest, checkTLSAndPassword},
	} {
		t.Run(test.name, func(t *testing.T) {
			warehouse := mt.NewRedshift(t, server, test.shape)
			for name, value := range warehouse.ListEnvironment() {
				t.Setenv(name, value)
			}
			session, err := Cluster{}.OpenSession(t.Context())
			mt.RequireNoError(t, err)
			defer session.Close(t.Context())
			warehouse.Load(before, mt.GenerateEvents(0, 10, before))
			warehouse.Load(after, mt.GenerateEvents(20, 30, after))
			test.check(&fixture{warehouse, t, session, Request{Schema: "atomic", Events: "events", Time: run.Truncate(time.Second)}})
		})
	}
}

func checkOnlyRunIsDeleted(f *fixture) {
	events := mt.GenerateEvents(10, 20, run)
	// An event of another run shares its id with one event of this run and its collector time with another.
	partialMatch := mt.Event{ID: events[0].ID, Collected: events[1].Collected, ETL: run.Add(time.Second)}
	f.Load(partialMatch.ETL, []mt.Event{partialMatch})
	baseline := f.DumpRows()
	f.Load(run, events)
	loadedRows := f.DumpRows()

	var tables []string
	var rows []int64
	plan := f.buildPlan()
	for _, statement := range plan.Deletes {
		tables, rows = append(tables, statement.Table), append(rows, statement.Rows)
	}
	f.assertEqual([]string{"atomic.com_acme_page_1", "atomic.com_acme_product_1", "atomic.events", "atomic.manifest"}, tables)
	f.assertEqual([]int64{10, 20, 10, 1}, rows)
	f.assertEqual(run, plan.ETLTime)
	f.assertEqual(loadedRows, f.DumpRows())

	f.assertEqual(0, len(f.unloadRun().Warnings))
	f.assertEqual(baseline, f.DumpRows())
	f.assertEqual(int64(0), f.unloadRun().CountRows())
	f.assertEqual(true, f.Load(run, events))
}

func checkLegacyManifest(f *fixture) {
	f.Load(run, mt.GenerateEvents(10, 20, run))
	f.RunStatement("ALTER TABLE atomic.manifest RENAME TO manifest_legacy; CREATE TABLE atomic.manifest " + mt.DirectoryManifest)
	f.unloadRun()
	f.assertEqual([]string{"02", "06"}, f.QueryStrings("SELECT to_char(etl_tstamp, 'HH24') FROM atomic.manifest_legacy ORDER BY 1"))
}

func checkEmptyLoad(f *fixture) {
	baseline := f.DumpRows()
	f.Load(run, nil)
	f.assertEqual(int64(1), f.unloadRun().CountRows())
	f.assertEqual(baseline, f.DumpRows())
}

func checkSharedChildRows(f *fixture) {
	baseline := f.DumpRows()
	f.Load(run, mt.GenerateEvents(9, 20, run))
	plan := f.unloadRun()
	f.assertEqual(int64(1), plan.Shared)
	f.assertEqual(1, len(plan.Warnings))
	remaining := f.DumpRows()
	f.assertEqual(len(baseline)+3, len(remaining))
	f.assertEqual(baseline, slices.DeleteFunc(remaining, func(row string) bool { return strings.Contains(row, mt.FormatRunTime(run)) }))
}

func checkAmbiguousSecond(f *fixture) {
	adjacentTime := run.Add(time.Millisecond)
	f.Load(adjacentTime, mt.GenerateEvents(15, 20, adjacentTime))
	baseline := f.DumpRows()
	f.Load(run, mt.GenerateEvents(10, 15, run))
	f.assertRejected("from 2026-03-01 04:00:07.345 to 2026-03-01 04:00:07.346")
	f.request.Time = run
	f.unloadRun()
	f.assertEqual(baseline, f.DumpRows())
}

func checkPartialDirectory(f *fixture) {
	f.Load(run, slices.Concat(mt.GenerateEvents(10, 15, run), mt.GenerateEvents(15, 20, run.Add(time.Minute))))
	f.assertRejected("could duplicate them")
	f.request.AllowMissing = true
	f.assertEqual(int64(5+10+5+1), f.buildPlan().CountRows())

	f.request.AllowMissing = false
	f.RunStatement("DELETE FROM atomic.events WHERE etl_tstamp = $1", run.Add(time.Minute))
	f.assertEqual(int64(5+10+5+1), f.buildPlan().CountRows())
}

func checkStreamedRun(f *fixture) {
	streamed := mt.GenerateEvents(10, 20, run)
	for i := range streamed {
		streamed[i].ETL = run.Add(-time.Duration(i) * time.Second)
	}
	f.Load(run, streamed)
	f.assertRejected("only part of a directory")

	f.RunStatement("INSERT INTO atomic.manifest SELECT DISTINCT etl_tstamp FROM atomic.events WHERE etl_tstamp <> $1", run)
	f.assertEqual(int64(1+2+1+1), f.buildPlan().CountRows())
}

func checkExplicitDirectory(f *fixture) {
	baseline := f.DumpRows()
	f.Load(run, mt.GenerateEvents(10, 20, run))
	f.RunStatement("INSERT INTO atomic.manifest (base) VALUES ($1)", "s3://other/run="+mt.FormatRunTime(run))
	f.assertRejected("give the run's own in --folder")

	f.RunStatement("DELETE FROM atomic.manifest WHERE count_good IS NULL")
	f.RunStatement("UPDATE atomic.manifest SET base = $1 WHERE base = $2", "s3://acme/o'clock/", mt.FormatBase(run))
	f.assertEqual(1, len(f.buildPlan().Warnings))
	f.request.Directory = "s3://acme/%"
	f.assertRejected("check --folder")
	f.request.Directory = "s3://acme/o'clock"
	f.unloadRun()
	f.assertEqual(baseline, f.DumpRows())
}

func checkUnrelatedTables(f *fixture) {
	f.Load(run, mt.GenerateEvents(10, 20, run))
	f.RunStatement(`CREATE TABLE atomic.page_views AS SELECT root_id, root_tstamp FROM atomic.com_acme_page_1;
		CREATE VIEW atomic.pages AS SELECT * FROM atomic.com_acme_page_1;
		CREATE TABLE atomic."Odd ""name""_1" AS SELECT * FROM atomic.com_acme_page_1;
		CREATE TABLE public.com_acme_page_1 AS SELECT * FROM atomic.com_acme_page_1`)
	f.assertEqual(1, len(f.unloadRun().Warnings))
	for table, rows := range map[string]int{"atomic.page_views": 30, "public.com_acme_page_1": 30, `atomic."Odd ""name""_1"`: 20} {
		f.assertEqual(rows, len(f.QueryStrings("SELECT root_id FROM "+table)))
	}
}

func checkRollbackOnError(f *fixture) {
	f.Load(run, mt.GenerateEvents(10, 20, run))
	f.RunStatement("CREATE TABLE atomic.pins (base VARCHAR(512) REFERENCES atomic.manifest); INSERT INTO atomic.pins SELECT base FROM atomic.manifest")
	loadedRows := f.DumpRows()
	if err := f.buildPlan().RunDeletes(f.t.Context(), f.session); err == nil || !strings.Contains(err.Error(), "rolled back") {
		f.t.Errorf("actual %v", err)
	}
	f.assertEqual(loadedRows, f.DumpRows())
}

func checkRollbackOnChange(f *fixture) {
	f.Load(run, mt.GenerateEvents(10, 19, run))
	plan := f.buildPlan()
	late := mt.GenerateEvents(19, 20, run)[0]
	f.RunStatement("INSERT INTO atomic.events VALUES ($1, $2, $3)", late.ETL, late.Collected, late.ID)
	loadedRows := f.DumpRows()
	f.assertEqual(true, errors.Is(plan.RunDeletes(f.t.Context(), f.session), ErrRefused))
	f.assertEqual(loadedRows, f.DumpRows())
}

func checkMissingPrivilege(f *fixture) {
	f.Load(run, mt.GenerateEvents(10, 20, run))
	_, err := f.session.Exec(f.t.Context(), `CREATE ROLE narrow; GRANT USAGE ON SCHEMA atomic TO narrow;
		GRANT ALL ON atomic.events, atomic.manifest, atomic.com_acme_page_1 TO narrow; SET ROLE narrow`)
	mt.RequireNoError(f.t, err)
	if _, err := NewPlan(f.t.Context(), f.session, f.request); err == nil || !strings.Contains(err.Error(), "com_acme_product_1") {
		f.t.Errorf("actual %v", err)
	}
}
