//go:build unix && cgo

package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/snowmend/snowmend/internal/exit"
	"github.com/snowmend/snowmend/internal/recovery/recoverytest"
	"github.com/snowmend/snowmend/internal/simulate"
	"github.com/snowmend/snowmend/internal/testing/engine"
	"github.com/snowmend/snowmend/internal/testing/engine/trino"
	"github.com/snowmend/snowmend/warehouse"
)

var isExhaustive = flag.Bool("exhaustive", false, "on Trino, kill apply and undo before each of their writes, and run every command through both drivers")

// sharedEngine outlives each deployment.
type sharedEngine struct{ engine.Engine }

func (sharedEngine) Close() error { return nil }

// trinoDeployment reaches Trino through a proxy that can intercept the binary's statements.
type trinoDeployment struct {
	*deployment
	server *trino.Engine
	// intercept, if set, is called before each statement, which is forwarded only if it returns true.
	intercept atomic.Pointer[func(sql string) bool]
}

func newTrinoDeployment(t *testing.T, server engine.Engine, events ...recoverytest.Event) *trinoDeployment {
	start := func(context.Context) (engine.Engine, error) { return sharedEngine{server}, nil }
	d := &trinoDeployment{deployment: newDeployment(t, start, simulate.Lake, events...), server: server.(*trino.Engine)}
	address, err := url.Parse(d.server.Address)
	d.requireNoError(err)
	target := address.Host
	forwarder := &httputil.ReverseProxy{
		Rewrite:      func(request *httputil.ProxyRequest) { request.Out.URL.Scheme, request.Out.URL.Host = "http", target },
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) },
	}
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if intercept := d.intercept.Load(); intercept != nil && request.Method == http.MethodPost {
			sql, err := io.ReadAll(request.Body)
			if err != nil || !(*intercept)(string(sql)) {
				panic(http.ErrAbortHandler)
			}
			request.Body = io.NopCloser(bytes.NewReader(sql))
		}
		forwarder.ServeHTTP(w, request)
	}))
	t.Cleanup(proxy.Close)
	address.Host = proxy.Listener.Addr().String()
	d.env = append(d.env, "SNOWMEND_WAREHOUSE="+address.String())
	return d
}

var (
	writePattern     = regexp.MustCompile(`^(CREATE|INSERT|UPDATE|DELETE|DROP|ALTER) `)
	goodWritePattern = regexp.MustCompile(`^(INSERT INTO|DELETE FROM) \S+\."events"`)
)

// isLeaseRenewal reports whether sql is the one write whose position depends on timing.
func isLeaseRenewal(sql string) bool {
	return strings.HasPrefix(sql, "UPDATE") && strings.Contains(sql, "SET expires_at") && !strings.Contains(sql, "last_batch")
}

// killPoint is the write before which a command is killed: the one at index, counted from the first write that matches origin.
type killPoint struct {
	origin *regexp.Regexp
	index  int
	// isReached is set once the command has been killed there.
	isReached bool
}

// killBeforeWrite runs a command, and kills it with SIGKILL when it sends a write. It returns that write, or "" at the end.
func (d *trinoDeployment) killBeforeWrite(line string, point *killPoint) string {
	started, interceptedSQL := make(chan *process, 1), make(chan string, 1)
	var writeCount atomic.Int64
	d.intercept.Store(new(func(sql string) bool {
		if !writePattern.MatchString(sql) || isLeaseRenewal(sql) || writeCount.Load() == 0 && !point.origin.MatchString(sql) || writeCount.Add(1) != int64(point.index)+1 {
			return true
		}
		interceptedSQL <- sql
		_ = (<-started).command.Process.Kill() // it is waiting for this request
		return false
	}))
	defer d.intercept.Store(nil)
	p := d.startCommand(line)
	started <- p
	status := p.waitForExit()
	if point.isReached = len(interceptedSQL) > 0; !point.isReached {
		if status != 0 || point.origin != writePattern || point.index == 0 {
			d.Fatalf("%s exited with %d after %d writes, before its kill point:\n%s", line, status, writeCount.Load(), &p.log)
		}
		return ""
	}
	sql := <-interceptedSQL
	d.Logf("killed before %.90q", sql)
	return sql
}

// expireLease has the effect of waiting for a crashed run's lease to end.
func (d *trinoDeployment) expireLease() {
	err := d.server.RunSQL(d.Context(), "UPDATE "+d.Good.WithName("snowmend_lock_events").String()+" SET expires_at = TIMESTAMP '2020-01-01 00:00:00 UTC'")
	if !errors.Is(err, warehouse.ErrNoTable) {
		d.requireNoError(err)
	}
}

// deliverLateWrite runs a crashed command's write after other runs have finished, as a slow queue could.
func (d *trinoDeployment) deliverLateWrite(sql string) {
	if err := d.server.RunSQL(d.Context(), sql); !errors.Is(err, warehouse.ErrNoTable) { // its work table may have been dropped
		d.requireNoError(err)
	}
}

func (d *deployment) listRunIDs() string {
	p := d.startCommand("runs --json --limit 0")
	p.assertExit(exit.Done, "")
	ids := regexp.MustCompile(`\d{8}-\d{6}-\w{6}`).FindAllString(p.stdout.String(), -1)
	slices.Sort(ids)
	return strings.Join(slices.Compact(ids), " ")
}

// runAtKillPoints takes one point, counted from the write to the good table, or with -exhaustive each of a command's writes.
func runAtKillPoints(t *testing.T, sampleIndex int, test func(*testing.T, *killPoint)) {
	t.Parallel()
	if !*isExhaustive {
		t.Run("sample", func(t *testing.T) { test(t, &killPoint{origin: goodWritePattern, index: sampleIndex}) })
		return
	}
	for index, isReached := 0, true; isReached; index++ {
		point := &killPoint{origin: writePattern, index: index}
		// The outer subtest waits for the inner one, which is parallel.
		t.Run(fmt.Sprint(index), func(t *testing.T) { t.Run("kill", func(t *testing.T) { test(t, point) }) })
		isReached = point.isReached
	}
}

func TestTrino(t *testing.T) {
	t.Parallel()
	server, err := trino.StartServer(t.Context())
	engine.RequireStarted(t, err)
	t.Cleanup(func() { server.Close() })
	for name, test := range map[string]func(*testing.T, engine.Engine){
		"KilledApply": testKilledApply, "KilledUndo": testKilledUndo, "ConcurrentRuns": testConcurrentRuns, "AppendingLoader": testAppendingLoader,
		"Commands": testCommands, "PartitionLimit": testPartitionLimit, "CrashOnAthena": testCrashOnAthena,
	} {
		t.Run(name, func(t *testing.T) { test(t, server) })
	}
}

func testKilledApply(t *testing.T, server engine.Engine) {
	runAtKillPoints(t, 1, func(t *testing.T, point *killPoint) {
		d := newTrinoDeployment(t, server, newDailyEvents(3)...)
		d.requireNoError(d.Load(t.Context(), recoverytest.NewValidEvent("a0", newDailyEvents(1)[0].Loaded)))
		interceptedSQL := d.killBeforeWrite("apply fix.yaml --yes", point)
		if !point.isReached {
			return
		}
		d.expireLease()
		d.startCommand("apply fix.yaml --yes").assertExit(exit.Done, "of 3 matched")
		d.deliverLateWrite(interceptedSQL)
		d.assertGoodEvents("a0 a1 a2")
		d.assertInsertedCount(2)
		d.startCommand("undo --yes --json "+d.listRunIDs()).assertExit(exit.Done, `"deleted": 2,\s+"missing": 0,`)
		d.assertGoodEvents("a0")
	})
}

func testKilledUndo(t *testing.T, server engine.Engine) {
	runAtKillPoints(t, 0, func(t *testing.T, point *killPoint) {
		d := newTrinoDeployment(t, server, append(newDailyEvents(2), recoverytest.NewValidEvent("loaded", time.Now()))...)
		d.startCommand("apply fix.yaml --yes").assertExit(exit.Done, "Inserted 2 of 2")
		undo := "undo --yes --json " + d.listRunIDs()
		interceptedSQL := d.killBeforeWrite(undo, point)
		if !point.isReached {
			return
		}
		d.expireLease()
		d.startCommand(undo).assertExit(exit.Done, `"status": "undone"`)
		d.assertGoodEvents("loaded")
		d.startCommand("apply fix.yaml --yes").assertExit(exit.Done, "Inserted 2 of 2")
		d.deliverLateWrite(interceptedSQL)
		d.assertGoodEvents("a0 a1 loaded")
	})
}

// The runs race to create the ledger, and their first claims of the lock are released together, so that those commits conflict.
func testConcurrentRuns(t *testing.T, server engine.Engine) {
	const runCount = 4
	d := newTrinoDeployment(t, server, newDailyEvents(4)...)
	var claimCount atomic.Int64
	allClaimed := make(chan struct{})
	d.intercept.Store(new(func(sql string) bool {
		if strings.HasPrefix(sql, "UPDATE") && strings.Contains(sql, "process_id = ") {
			if claimCount.Add(1) == runCount {
				close(allClaimed)
			}
			select {
			case <-allClaimed:
			case <-t.Context().Done():
			}
		}
		return true
	}))
	var processes []*process
	for range runCount {
		processes = append(processes, d.startCommand("apply fix.yaml --yes --json --wait 10m --batch-rows 2"))
	}
	insertedCount := 0
	for _, p := range processes {
		p.assertExit(exit.Done, `"matched": 4,`)
		var report struct{ Inserted int }
		d.requireNoError(json.Unmarshal([]byte(p.stdout.String()), &report))
		insertedCount += report.Inserted
		t.Log(regexp.MustCompile(`retrying.*`).FindAllString(p.log.String(), -1))
	}
	if insertedCount != 4 {
		t.Errorf("the runs report %d inserted events, expected 4", insertedCount)
	}
	d.assertGoodEvents("a0 a1 a2 a3")
	d.assertInsertedCount(4)
}

// The loader delivers one of the run's own events after the evaluation, and appends others throughout apply and the first DELETE of undo.
func testAppendingLoader(t *testing.T, server engine.Engine) {
	events := newDailyEvents(3)
	d := newTrinoDeployment(t, server, events...)
	var goodWriteCount atomic.Int64
	appended := make(chan []string, 100)
	var pendingCount atomic.Int64
	d.intercept.Store(new(func(sql string) bool {
		if !goodWritePattern.MatchString(sql) {
			return true
		}
		writeIndex := goodWriteCount.Add(1)
		if writeIndex == 1 {
			late := recoverytest.NewValidEvent("a1", time.Now().Truncate(time.Millisecond))
			if err := d.Load(t.Context(), late); err != nil {
				t.Error(err)
			}
		}
		if writeIndex > 3 {
			return true // a loader pauses between its windows
		}
		pendingCount.Add(1)
		go func() {
			var names []string
			for i := range 3 {
				event := recoverytest.NewValidEvent(fmt.Sprintf("new%d%d", writeIndex, i), time.Now().Truncate(time.Millisecond))
				if d.Load(t.Context(), event) == nil { // a loader's own commit can lose a conflict too
					names = append(names, event.Name)
				}
			}
			appended <- names
		}()
		return true
	}))
	var loaded []string
	assertEvents := func(recovered string) {
		t.Helper()
		for ; pendingCount.Load() > 0; pendingCount.Add(-1) {
			loaded = append(loaded, <-appended...)
		}
		slices.Sort(loaded)
		d.assertGoodEvents(recovered + " " + strings.Join(loaded, " "))
	}
	d.startCommand("apply fix.yaml --yes").assertExit(exit.Done, "Inserted 2 of 3")
	assertEvents("a0 a1 a2")
	undo := d.startCommand("undo --yes --json " + d.listRunIDs())
	undo.assertExit(exit.Done, `"deleted": 2,`)
	t.Log(regexp.MustCompile(`retrying.*`).FindAllString(undo.log.String(), -1))
	assertEvents("a1")
}
