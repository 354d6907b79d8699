//go:build unix && cgo

package main

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/snowmend/snowmend/internal/exit"
	"github.com/snowmend/snowmend/internal/recovery/recoverytest"
	"github.com/snowmend/snowmend/internal/simulate"
	"github.com/snowmend/snowmend/internal/testing/engine"
	"github.com/snowmend/snowmend/internal/testing/engine/bigquery"
	"github.com/snowmend/snowmend/internal/testing/engine/duckdb"
	"github.com/snowmend/snowmend/internal/testing/engine/snowflake"
	"github.com/snowmend/snowmend/templates"
	"github.com/snowmend/snowmend/warehouse"
)

// deployment is a warehouse fixture, with the working directory and environment of the binary.
type deployment struct {
	*testing.T
	recoverytest.Fixture
	directory string
	env       []string
}

func newDeployment(t *testing.T, start func(context.Context) (engine.Engine, error), style simulate.Style, events ...recoverytest.Event) *deployment {
	t.Parallel()
	testEngine, err := start(t.Context())
	engine.RequireStarted(t, err)
	t.Cleanup(func() { testEngine.Close() })
	d := &deployment{T: t, directory: t.TempDir()}
	namespace, err := testEngine.NewSchema(t.Context())
	d.requireNoError(err)
	d.Fixture = recoverytest.Fixture{Engine: testEngine, Style: style, Good: namespace.WithName("EVENTS"), Failed: namespace.WithName("FAILED")}
	d.env, err = testEngine.ListEnvironment(t.Context())
	d.requireNoError(err)
	d.env = append(d.env, "SNOWMEND_GOOD="+d.Good.String(), "SNOWMEND_FAILED="+d.Failed.String())
	d.requireNoError(writeFixtureFiles(d.directory))
	d.requireNoError(d.CreateBoth(t.Context()))
	d.requireNoError(d.Load(t.Context(), events...))
	return d
}

// newDailyEvents returns n repairable events a0, a1 and so on, one per day.
func newDailyEvents(n int) []recoverytest.Event {
	return recoverytest.NewEventSeries("a", n, time.Now().Add(-6*24*time.Hour).Truncate(time.Second), 24*time.Hour)
}

func (d *deployment) requireNoError(err error) {
	d.Helper()
	if err != nil {
		d.Fatal(err)
	}
}

func (d *deployment) assertGoodEvents(expected string) {
	d.Helper()
	if actual, err := d.ListEventIDs(d.Context(), d.Good); actual != expected || err != nil {
		d.Fatalf("the good table has %q (%v), expected %q", actual, err, expected)
	}
}

func (d *deployment) writeRecipe(text string) {
	d.requireNoError(os.WriteFile(filepath.Join(d.directory, "new.yaml"), []byte(text), 0o600))
	d.requireNoError(os.Rename(filepath.Join(d.directory, "new.yaml"), filepath.Join(d.directory, "fix.yaml")))
}

// process is a running snowmend command.
type process struct {
	*deployment
	command     *exec.Cmd
	stderr      *bufio.Scanner
	stdout, log strings.Builder
}

func (d *deployment) startCommand(line string) *process {
	ctx, cancel := context.WithTimeout(d.Context(), 15*time.Minute)
	d.Cleanup(cancel)
	p := &process{deployment: d, command: exec.CommandContext(ctx, "snowmend", strings.Fields(line)...)}
	p.command.Dir, p.command.Env, p.command.Stdout = d.directory, d.env, &p.stdout
	stderr, err := p.command.StderrPipe()
	d.requireNoError(err)
	p.stderr = bufio.NewScanner(stderr)
	d.requireNoError(p.command.Start())
	return p
}

// waitForLog reads the log until pattern matches, and returns the match.
func (p *process) waitForLog(pattern string) string {
	p.Helper()
	for required := regexp.MustCompile(pattern); p.stderr.Scan(); {
		fmt.Fprintln(&p.log, p.stderr.Text())
		if found := required.FindString(p.stderr.Text()); found != "" {
			return found
		}
	}
	p.Fatalf("the log ended with no %q:\n%s", pattern, &p.log)
	return ""
}

func (p *process) signalAfterLog(pattern string, signal os.Signal) *process {
	p.Helper()
	p.waitForLog(pattern)
	p.requireNoError(p.command.Process.Signal(signal))
	return p
}

func (p *process) waitForExit() int {
	for p.stderr.Scan() {
		fmt.Fprintln(&p.log, p.stderr.Text())
	}
	_ = p.command.Wait() // the caller checks the exit status
	return p.command.ProcessState.ExitCode()
}

// assertExit asserts the exit status, and that stdout matches pattern.
func (p *process) assertExit(status exit.Status, pattern string) {
	p.Helper()
	if actual := p.waitForExit(); actual != int(status) || !regexp.MustCompile(pattern).MatchString(p.stdout.String()) {
		p.Fatalf("exit status %d, expected %d and %s\n%s%s", actual, status, pattern, &p.stdout, &p.log)
	}
}

// assertInsertedCount asserts that no run is running, and that the runs' inserted counts sum to expected.
func (d *deployment) assertInsertedCount(expected int) {
	d.Helper()
	p := d.startCommand("runs --json --limit 0")
	p.assertExit(exit.Done, "")
	total := 0
	for _, found := range regexp.MustCompile(`"inserted": \d+`).FindAllString(p.stdout.String(), -1) {
		var n int
		_, err := fmt.Sscanf(found, `"inserted": %d`, &n)
		d.requireNoError(err)
		total += n
	}
	if total != expected || strings.Contains(p.stdout.String(), "running") {
		d.Errorf("the runs should have inserted %d:\n%s", expected, &p.stdout)
	}
}

func TestSIGKILLOnDuckDB(t *testing.T) {
	d := newDeployment(t, duckdb.StartServer, simulate.Lake, newDailyEvents(6)...)
	// None waits for the one before, and so none exits 4.
	for _, step := range []string{"locking", "judging", "inserting", "committed", "committed batch=2", "recording"} {
		d.startCommand("watch fix.yaml --once --batch-rows 1 --rate 20").signalAfterLog(step+"|recording", syscall.SIGKILL).waitForExit()
	}
	d.startCommand("apply fix.yaml --yes").assertExit(exit.Done, "of 6 matched")
	d.assertGoodEvents("a0 a1 a2 a3 a4 a5")
	d.assertInsertedCount(6)
}

func TestSIGKILLOnCloudWarehouse(t *testing.T) {
	t.Parallel()
	for style, start := range map[simulate.Style]func(context.Context) (engine.Engine, error){simulate.BigQuery: bigquery.StartServer, simulate.Snowflake: snowflake.StartServer} {
		t.Run(string(style), func(t *testing.T) {
			d := newDeployment(t, start, style, newDailyEvents(4)...)
			d.startCommand("apply fix.yaml --yes --batch-rows 1 --rate 1").signalAfterLog("committed", syscall.SIGKILL).waitForExit()
			d.startCommand("apply fix.yaml --yes --json").assertExit(exit.Locked, `holds the lock.*run \S+ by \S+@.*frees itself at`)

			session, err := d.Engine.Open(t.Context(), warehouse.Options{})
			d.requireNoError(err)
			defer session.Close()
			dialect, err := templates.LoadDialect(session.GetDialectName())
			d.requireNoError(err)
			lock, err := session.ReadTable(t.Context(), d.Good.WithName(dialect.FoldName("snowmend_lock_")+d.Good.Name))
			d.requireNoError(err)
			past := "CAST('2020-01-01 00:00:00' AS " + dialect.TypeName(lock.FindColumn("expires_at").Type) + ")"
			waiting := d.startCommand("apply fix.yaml --yes --wait 2m")
			waiting.waitForLog("waiting")
			d.requireNoError(session.RunStatement(t.Context(), warehouse.Statement{SQL: "UPDATE " + dialect.QuoteTable(lock.Name) + " SET expires_at = " + past + " WHERE TRUE"}))
			waiting.assertExit(exit.Done, "of 4 matched")
			d.assertGoodEvents("a0 a1 a2 a3")
			d.assertInsertedCount(4)
		})
	}
}

func TestSIGTERMStopsBetweenBatches(t *testing.T) {
	// The rate keeps the second batch waiting for 30 seconds.
	d := newDeployment(t, duckdb.StartServer, simulate.Lake, recoverytest.NewEventSeries("a", 31, time.Now().Add(-time.Hour), time.Second)...)
	d.startCommand("apply fix.yaml --yes --json --batch-rows 30 --rate 1").signalAfterLog("committed", syscall.SIGTERM).
		assertExit(exit.Interrupted, `(?s)"status": "interrupted".*"inserted": 30,.*"remaining": 1,`)
	if rows, err := d.Engine.ReadRows(t.Context(), d.Good); len(rows) != 30 {
		t.Errorf("%d rows were committed (%v)", len(rows), err)
	}
	d.startCommand("apply fix.yaml --yes").assertExit(exit.Done, "Inserted 1 of 31")
	d.assertInsertedCount(31)
}

func TestASecondSignalCancelsTheStatement(t *testing.T) {
	d := newDeployment(t, duckdb.StartServer, simulate.Lake, newDailyEvents(1)...)
	d.writeRecipe("where: {sql: \"(SELECT max(hash(range)) FROM range(1000000000000)) > 0\"}\n" + recoverytest.Recipe)
	// With this lookback, planning does not read the failed table.
	d.startCommand("apply fix.yaml --yes --json --lookback 90d").signalAfterLog("judging", syscall.SIGINT).signalAfterLog("interrupt again", syscall.SIGINT).
		assertExit(exit.Interrupted, `"status": "interrupted"`)
	d.assertGoodEvents("")
	d.assertInsertedCount(0)
}

func TestWatchOnATimer(t *testing.T) {
	d := newDeployment(t, duckdb.StartServer, simulate.Lake, append(newDailyEvents(2), recoverytest.NewUnrepairableEvent("held", time.Now().Add(-2*time.Hour)))...)
	d.requireNoError(d.Load(t.Context(), recoverytest.NewValidEvent("a0", newDailyEvents(1)[0].Loaded)))
	p := d.startCommand("watch fix.yaml --every 300ms --listen 0")
	address := p.waitForLog(`127\.0\.0\.1:\d+`)
	p.waitForLog("status=idle")
	d.assertResponse(address+"/healthz", http.StatusOK, "ok")
	d.assertResponse(address+"/metrics", http.StatusOK, `^snowmend_events_total\{outcome="inserted"\} 1$`, `^snowmend_held_events 1$`, `^snowmend_ticks_total\{status="done"\} 1$`,
		`^snowmend_foreign_duplicates_ratio 0\.33`, `^snowmend_stage_seconds_total\{stage="judging"\} \d`, `^snowmend_lag_seconds \d`, `^snowmend_last_success_timestamp_seconds 1\.\d+e\+09$`)

	d.writeRecipe("rules: [")
	p.waitForLog("status=usage cursor_moved=false")
	d.assertResponse(address+"/healthz", http.StatusServiceUnavailable, "usage")
	d.requireNoError(d.Load(t.Context(), recoverytest.NewRepairableEvent("b", time.Now().Add(-time.Second))))
	d.writeRecipe(recoverytest.Recipe)
	p.waitForLog("status=done")
	d.assertResponse(address+"/healthz", http.StatusOK, "ok")
	p.signalAfterLog("status=idle", syscall.SIGTERM).assertExit(exit.Done, "")
	d.assertGoodEvents("a0 a1 b")
}

func TestATimerReportsUnmatchedEventsAndRepeatsAFailedPostRun(t *testing.T) {
	unmatched := recoverytest.Event{Name: "unmatched", ID: json.Number("1000000"), Loaded: time.Now().Add(-time.Minute)}
	d := newDeployment(t, duckdb.StartServer, simulate.Lake, append(newDailyEvents(1), unmatched)...)
	d.writeRecipe(strings.Replace(recoverytest.Recipe, `"}`, `", keyword: type}`, 1))
	d.requireNoError(os.WriteFile(filepath.Join(d.directory, "hook"), []byte("#!/bin/sh\n[ -e failed ] || { : > failed; exit 7; }\necho succeeded\n"), 0o700))
	p := d.startCommand("watch fix.yaml --every 300ms --listen 0 --max-unmatched 0 --post-run ./hook")
	address := p.waitForLog(`127\.0\.0\.1:\d+`)
	p.waitForLog("status=too_many_unmatched cursor_moved=true .*--post-run failed: exit status 7")
	p.waitForLog("post-run: succeeded")
	p.waitForLog("status=too_many_unmatched")
	d.assertResponse(address+"/metrics", http.StatusOK, `^snowmend_unmatched_events 1$`, `^snowmend_last_failure_timestamp_seconds\{status="too_many_unmatched"\} 1\.\d+e\+09$`)
	p.signalAfterLog("status=too_many_unmatched", syscall.SIGTERM).assertExit(exit.Done, "")
	if count := strings.Count(p.log.String(), "running --post-run"); count != 2 {
		t.Errorf("the command ran %d times, expected 2", count)
	}
}

func (d *deployment) assertResponse(address string, status int, patterns ...string) {
	d.Helper()
	reply, err := http.Get("http://" + address)
	d.requireNoError(err)
	defer reply.Body.Close()
	body, err := io.ReadAll(reply.Body)
	d.requireNoError(err)
	for _, pattern := range patterns {
		if reply.StatusCode != status || !regexp.MustCompile("(?m)"+pattern).Match(body) {
			d.Fatalf("%s returned %d, expected %d and %s:\n%s", address, reply.StatusCode, status, pattern, body)
		}
	}
}
