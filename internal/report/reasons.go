package report

import "github.com/snowmend/snowmend/generate/check"

// ReasonHints has a hint for each hold reason.
var ReasonHints = map[check.Reason]string{
	check.Invalid:           "after the steps, the data breaks this keyword of its schema; add a step, or \"otherwise: discard\"",
	check.DoesNotFit:        "a column would cut, round or refuse a valid value; add a step, or widen the column",
	check.Unmatched:         "the event has another failure, which no rule matches; \"snowmend inspect\" shows it",
	check.NotDiscardable:    "the event itself, its type, and failures of the PII or JavaScript enrichment, are not discarded",
	check.AmbiguousPII:      "a value under a PII rule looks like a digest; add \"digests: keep\" to the rule if a JavaScript enrichment sets this data, and otherwise \"digests: hash\"",
	check.NoColumn:          "the table has no column or field for some of the data; --add-columns adds it",
	check.TooLong:           "a text is too long for this warehouse to match a pattern against; truncate it first",
	check.Expired:           "the table's partition expiry would delete the event at once",
	check.BeforeLookback:    "the event is older than the duplicate check reaches; raise --lookback",
	check.PossibleDuplicate: "another row has its event_id and collector_tstamp, as after a replay; if they are different events, pass --allow-possible-duplicates",
}
