package simulate

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf16"
	"uuid"

	"github.com/snowmend/snowmend/schema/table"
)

// paramColumns maps each tracker parameter to the columns that it sets.
var paramColumns = map[string][]string{
	"e": {"event"}, "p": {"platform"}, "eid": {"event_id"}, "tid": {"txn_id"}, "vid": {"domain_sessionidx"}, "sid": {"domain_sessionid"},
	"dtm": {"dvce_created_tstamp"}, "stm": {"dvce_sent_tstamp"}, "ttm": {"true_tstamp"},
	"res": {"dvce_screenwidth", "dvce_screenheight"}, "vp": {"br_viewwidth", "br_viewheight"}, "ds": {"doc_width", "doc_height"},
	"cookie": {"br_cookies"}, "f_pdf": {"br_features_pdf"}, "f_java": {"br_features_java"}, "se_va": {"se_value"}, "ev_va": {"se_value"},
	"tr_tt": {"tr_total"}, "tr_tx": {"tr_tax"}, "tr_sh": {"tr_shipping"}, "ti_pr": {"ti_price"}, "ti_qu": {"ti_quantity"},
	"pp_mix": {"pp_xoffset_min"}, "pp_max": {"pp_xoffset_max"}, "pp_miy": {"pp_yoffset_min"}, "pp_may": {"pp_yoffset_max"},
	"cx": nil, "ue_px": nil, // given here only when their base64 is broken
}

var eventKinds = map[string]string{
	"pv": "page_view", "pp": "page_ping", "se": "struct", "ue": "unstruct", "tr": "transaction", "ti": "transaction_item",
}

var platforms = []string{"web", "mob", "pc", "srv", "app", "tv", "cnsl", "iot", "headset"}

// FormatTime formats at as a Row value: RFC 3339 in UTC.
func FormatTime(at time.Time) string { return at.UTC().Format(time.RFC3339Nano) }

func (e *enrichment) parseParams(params map[string]string) {
	invalid := map[string]any{}
	var problems []Problem
	for _, param := range slices.Sorted(maps.Keys(params)) {
		values, ok := parseParam(param, params[param])
		for i, column := range paramColumns[param] {
			if ok {
				e.Atomic[column] = values[i]
			} else if column != "event_id" { // the one in Atomic stands for the random id that Enrich makes
				delete(e.Atomic, column)
			}
		}
		if !ok {
			invalid[param] = params[param]
			problems = append(problems, newAtomicProblem("atomic_field_parse_error", param, "Cannot parse "+params[param]))
		}
	}
	if len(problems) > 0 {
		e.addFailure("ValidationError", atomicURI, invalid, problems...)
	}
	if invalid["e"] != nil {
		e.Failures = append(e.Failures, EnrichmentFailure{}.buildFailure())
	}
}

func parseParam(param, text string) ([]any, bool) {
	columns := paramColumns[param]
	switch {
	case len(columns) == 0:
		return nil, false
	case len(columns) == 2:
		width, height, _ := strings.Cut(text, "x")
		x, errX := strconv.ParseUint(width, 10, 31)
		y, errY := strconv.ParseUint(height, 10, 31)
		return []any{FormatInteger(int(x)), FormatInteger(int(y))}, errX == nil && errY == nil
	case param == "e":
		return []any{eventKinds[text]}, eventKinds[text] != ""
	case param == "p":
		return []any{text}, slices.Contains(platforms, text)
	case param == "eid" || param == "sid":
		_, err := uuid.Parse(text)
		return []any{strings.ToLower(text)}, len(text) == 36 && err == nil
	}
	switch column, _ := table.LookupAtomicColumn(columns[0]); column.Type.Kind {
	case table.Timestamp:
		millis, err := strconv.ParseInt(text, 10, 64)
		at := time.UnixMilli(millis).UTC()
		return []any{FormatTime(at)}, err == nil && at.Year() >= 0 && at.Year() <= 9999
	case table.Bool:
		return []any{text == "1"}, text == "0" || text == "1"
	case table.Int32:
		integer, err := strconv.ParseInt(text, 10, 32)
		return []any{FormatInteger(integer)}, err == nil
	}
	return []any{json.Number(text)}, regexp.MustCompile(`^-?(0|[1-9]\d*)(\.\d+)?$`).MatchString(text)
}

func (e *enrichment) deriveTime() {
	read := func(column string) (time.Time, bool) {
		text, _ := e.Atomic[column].(string)
		at, err := time.Parse(time.RFC3339Nano, text)
		return at, err == nil
	}
	derived, _ := read("collector_tstamp")
	created, hasCreated := read("dvce_created_tstamp")
	sent, hasSent := read("dvce_sent_tstamp")
	if trueTime, ok := read("true_tstamp"); ok {
		derived = trueTime
	} else if hasCreated && hasSent && created.Before(sent) {
		derived = derived.Add(created.Sub(sent))
	}
	e.Atomic["derived_tstamp"] = FormatTime(derived)
}

func (e *enrichment) checkLengths(limits map[string]int) {
	oversized := map[string]any{}
	var problems []Problem
	for _, column := range table.ListAtomicColumns() {
		text, _ := e.Atomic[column.Name].(string)
		column.Limit = cmp.Or(limits[column.Name], column.Limit)
		if column.Limit == 0 || len(text) <= column.Limit || len(utf16.Encode([]rune(text))) <= column.Limit {
			continue
		}
		oversized[column.Name] = text
		problems = append(problems, newAtomicProblem("atomic_field_length_exceeded", column.Name,
			fmt.Sprintf("Field is longer than maximum allowed size %d", column.Limit)))
		if !column.NotNull {
			delete(e.Atomic, column.Name)
		}
	}
	if len(problems) > 0 {
		e.addFailure("ValidationError", atomicURI, oversized, problems...)
	}
}

func newAtomicProblem(keyword, path, message string) Problem {
	return Problem{"message": message, "source": sourceAtomic, "path": path, "keyword": keyword, "targets": []any{}}
}
