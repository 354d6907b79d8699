// Package metrics serves a watch's Prometheus metrics and its health check.
package metrics

import (
	"fmt"
	"net"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/snowmend/snowmend/internal/recovery"
)

// Monitor records ticks. Its methods are safe for concurrent use.
type Monitor struct {
	registry                    *prometheus.Registry
	ticks, events, stageSeconds *prometheus.CounterVec
	foreign                     prometheus.Counter
	held, foreignRatio          prometheus.Gauge
	unmatched, lastSuccess      prometheus.Gauge
	lastFailure                 *prometheus.GaugeVec

	mutex      sync.Mutex
	cursor     time.Time
	errorKind  string // empty while healthy
	stage      string
	stageStart time.Time
}

// New makes a monitor that is healthy until a tick fails.
func New() *Monitor {
	m := &Monitor{registry: prometheus.NewRegistry(), cursor: time.Now()}
	factory := promauto.With(m.registry)
	counter := func(name, help, label string) *prometheus.CounterVec {
		return factory.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, []string{label})
	}
	gauge := func(name, help string) prometheus.Gauge {
		return factory.NewGauge(prometheus.GaugeOpts{Name: name, Help: help})
	}
	m.ticks = counter("snowmend_ticks_total", "Ticks, by how they ended.", "status")
	m.events = counter("snowmend_events_total", "Matched events, by outcome. Overlapping windows count an event again, as duplicate or held.", "outcome")
	m.stageSeconds = counter("snowmend_stage_seconds_total", "Time spent in each stage of a run.", "stage")
	m.foreign = factory.NewCounter(prometheus.CounterOpts{Name: "snowmend_foreign_duplicates_total", Help: "Matched events that something else had put in the good table."})
	m.foreignRatio = gauge("snowmend_foreign_duplicates_ratio", "Their share of the last run's matched events.")
	m.held = gauge("snowmend_held_events", "Events held by the last run.")
	m.unmatched = gauge("snowmend_unmatched_events", "Failed events in the last tick's window that no rule matches.")
	m.lastFailure = factory.NewGaugeVec(prometheus.GaugeOpts{Name: "snowmend_last_failure_timestamp_seconds", Help: "When a tick last ended with this status."}, []string{"status"})
	m.lastSuccess = gauge("snowmend_last_success_timestamp_seconds", "When a tick last went through.")
	factory.NewGaugeFunc(prometheus.GaugeOpts{Name: "snowmend_lag_seconds", Help: "The age of the cursor; until a tick goes through, of the process."}, func() float64 {
		m.mutex.Lock()
		defer m.mutex.Unlock()
		return time.Since(m.cursor).Seconds()
	})
	return m
}

// RecordStage ends the current stage and starts stage, unless that is "".
func (m *Monitor) RecordStage(stage string) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if m.stage != "" {
		m.stageSeconds.WithLabelValues(m.stage).Add(time.Since(m.stageStart).Seconds())
	}
	m.stage, m.stageStart = stage, time.Now()
}

// RecordTick records a tick's result. errorKind is empty on success; report may be nil otherwise.
func (m *Monitor) RecordTick(report *recovery.Report, isCursorAdvanced bool, errorKind string) {
	m.RecordStage("")
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.errorKind = errorKind
	if errorKind != "" {
		m.ticks.WithLabelValues(errorKind).Inc()
		m.lastFailure.WithLabelValues(errorKind).SetToCurrentTime()
	} else {
		m.ticks.WithLabelValues(report.Status).Inc()
	}
	if isCursorAdvanced {
		m.cursor = report.Window.Until
		m.unmatched.Set(float64(report.Unmatched))
		m.lastSuccess.SetToCurrentTime()
	}
	if report == nil || report.Status == recovery.Idle {
		return
	}
	for outcome, events := range map[string]int64{"inserted": report.Inserted, "duplicate": report.Duplicates, "held": report.Held} {
		m.events.WithLabelValues(outcome).Add(float64(max(events, 0)))
	}
	m.held.Set(float64(report.Held))
	m.foreign.Add(float64(report.Foreign))
	m.foreignRatio.Set(float64(report.Foreign) / float64(max(report.Matched, 1)))
}

// ServeEndpoints serves /metrics and /healthz on address until the returned listener is closed. A bare port binds to loopback.
func (m *Monitor) ServeEndpoints(address string) (net.Listener, error) {
	if port := strings.TrimPrefix(address, ":"); !strings.Contains(port, ":") {
		address = "127.0.0.1:" + port
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, err
	}
	routes := http.NewServeMux()
	routes.Handle("GET /metrics", promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{}))
	routes.HandleFunc("GET /healthz", m.serveHealth)
	server := &http.Server{Handler: routes, ReadHeaderTimeout: 10 * time.Second}
	go func() { _ = server.Serve(listener) }() // ends when the listener is closed
	return listener, nil
}

func (m *Monitor) serveHealth(w http.ResponseWriter, _ *http.Request) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if m.errorKind != "" {
		http.Error(w, "the last tick ended with: "+m.errorKind, http.StatusServiceUnavailable)
		return
	}
	_, _ = fmt.Fprintln(w, "ok")
}
