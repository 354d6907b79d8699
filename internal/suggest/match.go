package suggest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/snowmend/snowmend/generate/recipe"
	"github.com/snowmend/snowmend/internal/inspect"
	"github.com/snowmend/snowmend/schema"
)

// match is the part of a cause that a rule matches on.
type match struct {
	schema, failureType, enrichment, source, keyword, path string
}

func (m match) isAtomic() bool { return m.source == string(recipe.SourceAtomic) && m.path != "" }

// String formats m as a YAML flow map.
func (m match) String() string {
	var pairs []string
	for _, pair := range [][2]string{
		{"schema", m.schema}, {"type", m.failureType}, {"enrichment", m.enrichment}, {"source", m.source}, {"keyword", m.keyword}, {"path", m.path},
	} {
		if pair[1] != "" {
			pairs = append(pairs, fmt.Sprintf("%s: %s", pair[0], inspect.FormatYAMLScalar(pair[1])))
		}
	}
	return "{" + strings.Join(pairs, ", ") + "}"
}

// rankGenerality sorts a match after those that it could shadow.
func (m match) rankGenerality() int {
	switch {
	case m.schema != "" || m.isAtomic():
		return 0
	case m.source != "":
		return 1
	}
	return 2
}

const resendHint = " Correct the tracker; these events can only be sent again."

// newDraft chooses the match for c, and whether its rule repairs data, discards it, or cannot exist.
func newDraft(c inspect.Cause) *draft {
	d := &draft{cause: c, match: match{schema: c.Schema}, conflicts: map[string]string{}}
	key, err := schema.ParseKey(c.Schema)
	correctedKey, isCorrectable := correctURI(c.Schema)
	isEventData := c.Source == string(recipe.SourceEvent)
	switch {
	case c.IsAtomic():
		d.match = match{source: c.Source, keyword: c.Keyword, path: c.Path}
		if slices.Contains([]string{"event", "event_id", "ue_px"}, c.Path) {
			d.blockingReason = "Without this value the row would not be the event that was tracked." + resendHint
		}
	case c.IsEnrichmentFailure():
		d.setEnrichmentMatch()
	case c.IsRejectedEvent():
		d.discards = true
	case err != nil && isCorrectable:
		d.tracked = correctedKey
	case err != nil:
		if d.match, d.discards = (match{failureType: c.Type, source: c.Source}), true; isEventData {
			d.blockingReason = "The event's data is not JSON or names no usable schema, and an event cannot go in without its data. " +
				`If inspect shows a malformed URI, match it as the schema, and name the right one in "to".`
		}
	case isWrapper(key):
		// A wrapper is listed only if it holds nothing to recover, or was sent in place of the other one.
		if d.discards = true; isEventData {
			d.blockingReason = "The event's data is a wrapper with no single event in it, and storing it would skip validation and PII hashing." + resendHint
		}
	default:
		d.tracked = key
	}
	return d
}

func (d *draft) hasMalformedURI() bool {
	return d.tracked != schema.Key{} && d.tracked.String() != d.match.schema
}

func (d *draft) setEnrichmentMatch() {
	c := d.cause
	d.match, d.discards = match{enrichment: strings.TrimSpace(strings.TrimPrefix(c.Type, "EnrichmentError:"))}, true
	switch id := strings.ToLower(d.match.enrichment); {
	case strings.Contains(id, "javascript") || strings.Contains(id, "pii"):
		d.blockingReason = "The rows may hold what this enrichment should have hidden, so letting them in is for you to decide. " +
			"Read some with inspect --samples. A rule with discard: true can let in those of a JavaScript enrichment."
	case id == "":
		d.match = match{enrichment: recipe.UnnamedEnrichment, source: c.Source}
		if slices.Contains([]string{"event", "e", "unstruct_event"}, c.Source) {
			d.blockingReason = "Enrich could not determine the type of these events, so the rows would have no event or no event_name." + resendHint
		}
	}
}
