package report

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/snowmend/snowmend/internal/recovery"
)

func TestFormatPercentageNeverRoundsToZeroOrHundred(t *testing.T) {
	for part, expected := range map[int64]string{0: "0%", 1: "under 0.1%", 250_000: "25%", 666_666: "66.7%", 999_999: "over 99.9%", 1_000_000: "100%"} {
		if actual := formatPercentage(part, 1_000_000); actual != expected {
			t.Errorf("%d in a million is %s, expected %s", part, actual, expected)
		}
	}
}

func TestBuildChartFillsMissingDaysUpToTheLimit(t *testing.T) {
	for first, expected := range map[string]string{
		"2026-02-27": "2026-02-27:25 2026-02-28:0 2026-03-01:100",
		"1970-01-01": "1970-01-01:25 2026-03-01:100",
	} {
		page := Page{Report: &recovery.Report{Days: []recovery.Day{
			{Date: first, Counts: recovery.Counts{Matched: 1}}, {Date: "2026-03-01", Counts: recovery.Counts{Matched: 4}},
		}}}
		var bars []string
		for _, b := range page.BuildChart().Bars {
			bars = append(bars, fmt.Sprint(b.Date, ":", b.Height))
		}
		if actual := strings.Join(bars, " "); actual != expected {
			t.Errorf("actual %s, expected %s", actual, expected)
		}
	}
}

func TestBuildSampleListsOnlyDifferences(t *testing.T) {
	for change, expected := range map[struct{ Param, Before, After string }]Sample{
		{Before: `{"same": "a", "list": [{"n": "1"}], "gone": null}`, After: `{"same": "a", "list": [{"n": 1}]}`}: {
			{Path: "$.gone", Before: "null"}, {Path: "$.list[0].n", Before: `"1"`, After: "1"},
		},
		{Before: `{"se_va": "x", "vp": "y"}`, Param: "se_va"}: {{Path: "$", Before: `{"se_va":"x"}`}},
	} {
		if diff := cmp.Diff(expected, buildSample(decodePayloads(change.Param, change.Before, change.After))); diff != "" {
			t.Error(diff)
		}
	}
}
