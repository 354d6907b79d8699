//go:build cgo

package recovery

import (
	"fmt"
	"time"

	"github.com/snowmend/snowmend/schema/table"
)

// eventKinds load a new event's rows. Each kind with a good copy must never be inserted while that copy exists.
var eventKinds = []struct {
	name     string
	loadRows func(h *history, id string)
}{
	{"valid", func(h *history, id string) { h.loadRows(valid(id, h.now)) }},
	{"repairable", (*history).loadFailedCopy},
	{"repairable with a copy", func(h *history, id string) {
		h.loadFailedCopy(id)
		h.loadFailedCopy(id)
	}},
	{"repairable without a fingerprint", func(h *history, id string) {
		h.loadFailedCopy(id)
		h.updateEvent(h.Failed, id, "event_fingerprint = NULL")
		h.events[id].hasTimestampIdentity = true
	}},
	{"unrepairable", func(h *history, id string) {
		h.loadRows(unrepairable(id, h.now))
		h.events[id].failedLoadTimes = []time.Time{h.now}
	}},
	{"duplicate", func(h *history, id string) { h.loadBothCopies(id, time.Hour) }},
	{"replayed with another fingerprint", func(h *history, id string) {
		h.loadBothCopies(id, 0)
		h.updateEvent(h.Good, id, "event_fingerprint = "+pickRandom(h, []string{"'replayed'", "NULL"}))
		h.events[id].hasTimestampIdentity = true
	}},
	{"good copy without load_tstamp", func(h *history, id string) {
		h.loadBothCopies(id, 0)
		h.updateEvent(h.Good, id, "load_tstamp = NULL")
	}},
	{"failed copy loaded 20 days late", func(h *history, id string) {
		h.loadBothCopies(id, 20*day)
		h.updateEvent(h.Failed, id, "collector_tstamp = collector_tstamp - INTERVAL 20 DAY")
		h.events[id].hasTimestampIdentity = true
	}},
	{"resent 6 days after its creation", func(h *history, id string) {
		h.loadBothCopies(id, 6*day)
		h.updateEvent(h.Failed, id, "dvce_sent_tstamp = collector_tstamp, dvce_created_tstamp = collector_tstamp - INTERVAL 6 DAY")
		h.events[id].hasTimestampIdentity = true
	}},
}

// prepareTables adds what eventKinds need to the narrow test tables.
func (h *history) prepareTables() {
	h.runSQL("ALTER TABLE %s ALTER load_tstamp DROP NOT NULL", h.Good)
	for _, table := range []table.Name{h.Good, h.Failed} {
		h.runSQL("ALTER TABLE %s ADD COLUMN dvce_created_tstamp TIMESTAMP", table)
		h.runSQL("ALTER TABLE %s ADD COLUMN dvce_sent_tstamp TIMESTAMP", table)
	}
}

func (h *history) loadEvents() {
	for range 3 {
		kind := pickRandom(h, eventKinds)
		id := fmt.Sprint("e", len(h.events))
		h.now, h.events[id] = h.now.Add(time.Second), &modelEvent{}
		h.Logf("load %s at %s: %s", id, h.now, kind.name)
		kind.loadRows(h, id)
	}
}

func (h *history) loadFailedCopy(id string) {
	h.loadRows(repairable(id, h.now))
	event := h.events[id]
	event.isRepairable, event.failedLoadTimes = true, append(event.failedLoadTimes, h.now)
}

// loadBothCopies loads a good copy that is goodAge older than the failed one.
func (h *history) loadBothCopies(id string, goodAge time.Duration) {
	h.loadRows(valid(id, h.now.Add(-goodAge)))
	h.loadFailedCopy(id)
}
