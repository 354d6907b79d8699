package suggest

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/snowmend/snowmend/generate/recipe"
	"github.com/snowmend/snowmend/schema"
	"github.com/snowmend/snowmend/schema/validate"
)

const maxListedViolations = 4

// describeFailures returns the failure count and the most frequent violations.
func (d *draft) describeFailures() string {
	text := english.Plural(int(d.failureCount), "failure", "")
	if d.trackedTarget != nil && !d.trackedTarget.isAtomic() {
		if violations := d.describeViolations(); violations != "" {
			text += ": " + violations
		}
	}
	return text + "."
}

func (d *draft) describeTarget() string {
	switch {
	case d.cause.IsRejectedEvent():
		return "A loader rejected the whole event, and not its data, so discarding the failure loses nothing."
	case d.target == nil && d.tracked != schema.Key{}:
		return d.describeUnrepaired() + " The events can go in without this entity."
	case d.target == nil && strings.HasPrefix(d.match.enrichment, "currency"):
		return "The events can go in without the converted amounts. For transactions that were in the base currency already, narrow a copy of this rule with " +
			"where: {tr_currency: CODE}, and add fix_columns: [{set: tr_total_base, column: tr_total}] and the like."
	case d.target == nil && d.cause.IsEnrichmentFailure():
		return "SQL cannot run an enrichment again. The events can go in without its output."
	case d.target == nil && d.match.failureType != "":
		return "The data is not JSON, or names no usable schema, so no step can read it. The events can go in without it."
	case d.target == nil:
		return "The events can go in without what failed."
	case d.target.isAtomic():
		return ""
	case d.target.key == d.tracked && d.hasMalformedURI():
		return "The URI is malformed, and this is its corrected form."
	case d.target.key == d.tracked && len(d.listModeLines(lossless)) == 1:
		return d.describeValidData()
	case d.target.key == d.tracked:
		return ""
	}
	reason := "This is the nearest version that takes the data."
	if d.target.key.WithVersion(d.tracked.Version) != d.tracked {
		reason = "No registry has the tracked schema; this one is named much like it, and takes the data."
	} else if d.schemaError != "" {
		reason = d.schemaError + " " + reason
	} else if d.trackedTarget == nil {
		reason = "No registry has the tracked version. If it is not going to be published, this is the nearest that takes the data."
	}
	if d.target.dropsKeys {
		reason += " It does not declare all of the data's properties, and a loader may drop those."
	}
	return reason
}

// describeValidData explains why a rule without steps recovers data.
func (d *draft) describeValidData() string {
	switch {
	case d.cause.Type == recipe.LoaderError:
		return "A loader rejected data that is valid: it could not resolve the schema or store the data at the time."
	case d.target.stripsNulls:
		return "Data that failed is valid now: the schema has since been published or loosened, it failed along with its wrapper, or it lacks only properties that may be null."
	}
	return "Data that failed is valid now: the schema has since been published or loosened, or it failed along with its wrapper."
}

func (d *draft) describeUnrepaired() string {
	if d.tracked != (schema.Key{}) && d.trackedTarget == nil && d.target == nil {
		return "No registry has this schema, or one like it that takes the data. Once it is published, a rule that just matches it recovers them."
	}
	return "No repair was found."
}

// describeRepairRate returns the fraction of samples repaired in mode m, and the hold reasons of the rest.
func (d *draft) describeRepairRate(m mode) string {
	repaired, sampled := d.countRepaired(m), len(d.samples)
	text := fmt.Sprintf("%d of %d sampled (%d%%)", repaired, sampled, 100*repaired/sampled)
	var weight, total float64
	discarded := 0
	for i, outcome := range d.evaluations[m].outcomes {
		weight, total = weight+d.samples[i].weight*boolToFloat(isRepaired(outcome)), total+d.samples[i].weight
		discarded += int(boolToFloat(outcome.Discarded))
	}
	if discarded > 0 && d.target != nil {
		text += fmt.Sprintf(", %d of them by discarding the entity", discarded)
	}
	if repaired == sampled {
		return text + "."
	}
	// Rare causes are sampled more than their share, so the whole can differ from the sample.
	if int64(sampled) < d.failureCount {
		text += fmt.Sprintf(", or about %s of the failures", humanize.Comma(int64(math.Round(weight/total*float64(d.failureCount)))))
	}
	return text + ". Still held: " + d.describeHoldReasons(m) + "."
}

// describeHoldReasons lists the most frequent hold reasons in mode m.
func (d *draft) describeHoldReasons(m mode) string {
	counts := map[string]float64{}
	for i, outcome := range d.evaluations[m].outcomes {
		if held := outcome.Held; held != nil {
			path, _ := schema.ParsePath(held.Path) // one that cannot be read is left out
			counts[d.formatViolation(cmp.Or(held.Keyword, string(held.Reason)), path)] += d.samples[i].weight
		}
	}
	return formatMostFrequent(counts)
}

// describeViolations lists the samples' most frequent violations of the tracked schema.
func (d *draft) describeViolations() string {
	counts := map[string]float64{}
	for _, sample := range d.samples {
		for _, violation := range validate.FindViolations(d.trackedTarget.schema, d.trackedTarget.restoreNulls(sample.data)) {
			counts[d.formatViolation(violation.Keyword, violation.Path)] += sample.weight
		}
	}
	return formatMostFrequent(counts)
}

// trimUndeclaredKeys cuts path short of any key that only a payload has, since keys can be ids or addresses.
func (d *draft) trimUndeclaredKeys(path schema.Path) schema.Path {
	for len(path) > 0 && !slices.ContainsFunc([]*target{d.trackedTarget, d.target}, func(t *target) bool { return t != nil && isDeclared(t.schema.Root, path) }) {
		path = path[:len(path)-1]
	}
	return path
}

func (d *draft) formatViolation(keyword string, path schema.Path) string {
	if path = d.trimUndeclaredKeys(path); len(path) == 0 {
		return keyword
	}
	return keyword + " at " + path.String()
}

func formatMostFrequent(counts map[string]float64) string {
	names := sortByWeight(counts)
	if len(names) > maxListedViolations {
		names = append(names[:maxListedViolations], "others")
	}
	return strings.Join(names, ", ")
}

// formatSupersedesHint returns a hint if a tracker keeps sending an old version with the data of a newer one.
func (d *draft) formatSupersedesHint() string {
	const recurring = 24 * time.Hour
	if d.target == nil || d.trackedTarget == nil || d.target.key.Version.Compare(d.tracked.Version) <= 0 || d.countRepaired(lossless) == 0 ||
		slices.ContainsFunc(d.listModeLines(lossless), func(l line) bool { return l.step != nil }) || d.lastSeen.Sub(d.firstSeen) < recurring {
		return ""
	}
	return fmt.Sprintf(`This has recurred for over a day. To have Enrich correct it from now on, add "$supersedes": ["%s"] to version %s.`,
		d.tracked.Version, d.target.key.Version)
}
