package report

import (
	"context"
	"time"

	"github.com/snowmend/snowmend/generate"
	"github.com/snowmend/snowmend/generate/query"
	"github.com/snowmend/snowmend/internal/console"
	"github.com/snowmend/snowmend/internal/evaluate"
	"github.com/snowmend/snowmend/internal/recovery"
	"github.com/snowmend/snowmend/warehouse"
)

// HeldList is a bounded list of the events that a plan holds.
type HeldList struct {
	Plan   string       `json:"plan"`
	Table  string       `json:"table"`
	Window query.Window `json:"window"`
	// TotalCount includes the events that a limit left out.
	TotalCount int64       `json:"held"`
	Events     []HeldEvent `json:"events"`
}

// HeldEvent is one held failed row.
type HeldEvent struct {
	EventID string `json:"event_id"`
	// Collected is text, because time.Time cannot marshal a year past 9999.
	Collected string `json:"collector_tstamp"`
	AppID     string `json:"app_id"`
	query.HoldReason
	// Rule is empty if no rule matches the failure that holds the event.
	Rule string `json:"rule,omitempty"`
	// Tracked and Repaired are that failure's masked payloads, or nil if they were not read or do not exist.
	Tracked  any `json:"tracked,omitempty"`
	Repaired any `json:"repaired,omitempty"`
}

// ListHeld lists the held events that filter selects, without writing.
func ListHeld(ctx context.Context, session warehouse.Warehouse, plan *generate.Plan, filter query.HeldFilter) (*HeldList, error) {
	if err := recovery.CheckSalt(plan); err != nil {
		return nil, err
	}
	sql, err := plan.Statements.RenderHeldEvents(filter)
	if err != nil {
		return nil, err
	}
	list := &HeldList{Plan: plan.Hash, Table: plan.Failed.Name.String(), Window: plan.Window, Events: []HeldEvent{}}
	return list, session.RunQuery(ctx, recovery.BindSalt(plan, sql), func(row warehouse.Row) error {
		held, err := query.ParseHeldRow(row.ListTexts())
		if err != nil {
			return err
		}
		event, err := buildHeldEvent(plan, held)
		list.TotalCount, list.Events = held.TotalCount, append(list.Events, event)
		return err
	})
}

func buildHeldEvent(plan *generate.Plan, row query.HeldRow) (HeldEvent, error) {
	event := HeldEvent{EventID: console.TruncateValue(row.EventID), AppID: console.TruncateValue(row.AppID), HoldReason: recovery.TruncateReason(row.Reason)}
	if !row.Collected.IsZero() {
		event.Collected = row.Collected.Format(time.RFC3339Nano)
	}
	if row.RouteID != "" {
		ruleIndex, err := plan.Statements.ParseRuleIndex(row.RouteID)
		if err != nil {
			return event, err
		}
		if event.Rule = plan.Rules[ruleIndex].FormatName(); plan.Rules[ruleIndex].Discard {
			row.RepairedText = ""
		}
	}
	tracked, repaired := decodePayloads(row.Parameter, row.TrackedText, row.RepairedText)
	tracked, repaired = plan.Statements.MaskPayloads(row.RouteID, tracked, repaired)
	if tracked != (evaluate.Absent{}) {
		event.Tracked = tracked
	}
	if repaired != (evaluate.Absent{}) {
		event.Repaired = repaired
	}
	return event, nil
}
