package recovery

import (
	"encoding/json"
	"fmt"
	"math"
	"time"

	"github.com/snowmend/snowmend/generate"
	"github.com/snowmend/snowmend/templates"
)

// Range is when the inserted events happened, and the load_tstamp that they were given.
type Range struct {
	FirstCollected, LastCollected, FirstDerived, FirstLoaded time.Time
	// DBT is the command that makes Snowplow's dbt models process the events, if it runs within dbtLookbackHours.
	DBT string
}

// MarshalJSON also formats years outside 0 to 9999, which a tracker can send and time.Time rejects.
func (r Range) MarshalJSON() ([]byte, error) {
	formatOptional := func(at time.Time) string {
		if at.IsZero() {
			return ""
		}
		return at.Format(time.RFC3339Nano)
	}
	return json.Marshal(struct {
		FirstCollected string `json:"first_collector_tstamp"`
		LastCollected  string `json:"last_collector_tstamp"`
		FirstDerived   string `json:"first_derived_tstamp,omitempty"`
		FirstLoaded    string `json:"first_load_tstamp,omitempty"`
		DBT            string `json:"dbt"`
	}{r.FirstCollected.Format(time.RFC3339Nano), r.LastCollected.Format(time.RFC3339Nano), formatOptional(r.FirstDerived), formatOptional(r.FirstLoaded), r.DBT})
}

// dbtLookbackHours is the packages' own default lookback, in hours.
const dbtLookbackHours = 6

// setLoadDetails sets FirstLoaded and DBT. stamp is the first batch's load_tstamp, or zero if there is none.
func (r *Range) setLoadDetails(plan *generate.Plan, stamp time.Time) {
	if r == nil {
		return
	}
	if !plan.KeepLoadTstamp {
		r.FirstLoaded = stamp
	}
	r.setDBTCommand(plan.Dialect)
}

func (r *Range) setDBTCommand(dialect *templates.Dialect) {
	first := r.FirstCollected
	if dialect.DBTFiltersDerived {
		first = minTime(first, r.FirstDerived)
	}
	hours := max(0, int(math.Ceil(time.Since(first).Hours()))) + dbtLookbackHours
	r.DBT = fmt.Sprintf("dbt run --selector snowplow_unified --vars '{snowplow__lookback_window_hours: %d}'", hours)
}
