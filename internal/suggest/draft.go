package suggest

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/snowmend/snowmend/generate/recipe"
	"github.com/snowmend/snowmend/internal/evaluate"
	"github.com/snowmend/snowmend/internal/inspect"
	"github.com/snowmend/snowmend/internal/simulate"
	"github.com/snowmend/snowmend/schema"
)

// draft is a rule under construction, with its samples. A failure matches one rule only, so each schema has one draft.
type draft struct {
	cause               inspect.Cause // of its largest sample group
	match               match
	failureCount        int64
	firstSeen, lastSeen time.Time
	samples             []sample

	tracked       schema.Key // zero unless the failures are of an event's or entity's data; corrected if its URI is malformed
	trackedTarget *target    // the tracked version, if a registry has it
	target        *target
	steps         []*step
	discards      bool // every match, or with a target, the data that is still invalid after the steps
	// conflicts maps the text of each step that would corrupt a sample to the reason.
	conflicts map[string]string

	// firstUsefulMode is the least mode in which the rule repairs a sample. It is lossless until the search ends.
	firstUsefulMode mode
	// evaluations holds the latest outcomes for each mode.
	evaluations [withGuesses + 1]evaluation
	// blockingReason explains why no rule is possible; rejection, why the user's warehouse or settings reject the rule.
	blockingReason, rejection string
	// explanations has an item for each cause that no step repairs.
	explanations []string
	// schemaError describes why Enrich rejects the tracked schema itself.
	schemaError string
	addsColumns bool
}

type evaluation struct {
	yaml     string
	outcomes []evaluate.Outcome
}

type sample struct {
	cause    inspect.Cause
	reported simulate.Problem
	data     any
	weight   float64
}

// step is a candidate that has been added to a draft. Its mode is raised to the least one in which it repairs a sample.
type step struct {
	candidate
	requestedBy []int // indexes of samples
	evaluated   bool
	// unusable is true if the generator rejects the step, if it repairs no sample, or if it drops a value that a guess repairs.
	unusable bool
}

// newDrafts merges groups that have the same match, and sorts the drafts by descending failure count.
func newDrafts(groups []*inspect.SampleGroup) (drafts []*draft) {
	byMatch := map[match]*draft{}
	for _, s := range groups {
		d := newDraft(s.Cause)
		if byMatch[d.match] == nil {
			d.firstSeen, byMatch[d.match], drafts = s.FirstSeen, d, append(drafts, d)
		}
		byMatch[d.match].addGroup(s)
	}
	slices.SortStableFunc(drafts, func(a, b *draft) int { return cmp.Compare(b.failureCount, a.failureCount) })
	return drafts
}

func (d *draft) addGroup(s *inspect.SampleGroup) {
	d.failureCount += s.FailureCount
	if s.FirstSeen.Before(d.firstSeen) {
		d.firstSeen = s.FirstSeen
	}
	if s.LastSeen.After(d.lastSeen) {
		d.lastSeen = s.LastSeen
	}
	for _, example := range s.Samples {
		// Invalid JSON is NULL in the recovery SQL too.
		data, _ := simulate.DecodeJSON(example.Data)
		decoded, _ := simulate.DecodeJSON(example.FirstError)
		reported, isObject := decoded.(simulate.Problem)
		if !isObject {
			reported = simulate.Problem{"source": s.Source}
		}
		d.samples = append(d.samples, sample{cause: s.Cause, reported: reported, data: data, weight: example.Weight})
	}
}

// line is a line of a rule, and the least mode that has it.
type line struct {
	text string
	mode mode
	step *step
}

func (d *draft) listUsableSteps() []*step {
	return slices.DeleteFunc(slices.Clone(d.steps), func(s *step) bool { return s.unusable })
}

// listLines returns the rule's YAML lines, or nil if there is no rule.
func (d *draft) listLines() []line {
	steps := d.listUsableSteps()
	if d.blockingReason != "" || (d.target == nil || d.target.isAtomic()) && !d.discards && len(steps) == 0 {
		return nil
	}
	minimumMode := d.getMinimumMode()
	lines := []line{{text: "  - match: " + d.match.String(), mode: minimumMode}}
	if d.target != nil && !d.target.isAtomic() && d.target.key.String() != d.match.schema {
		lines = append(lines, line{text: "    to: " + inspect.FormatYAMLScalar(d.target.key.String()), mode: minimumMode})
	}
	slices.SortFunc(steps, func(a, b *step) int { return compareCandidates(a.candidate, b.candidate) })
	if len(steps) > 0 {
		lines = append(lines, line{text: "    fix:", mode: max(minimumMode, getLeastMode(steps))})
	}
	for _, s := range steps {
		lines = append(lines, line{text: "      - " + s.text, mode: max(minimumMode, s.mode), step: s})
	}
	switch {
	case d.discards && d.target != nil:
		lines = append(lines, line{text: "    otherwise: discard", mode: withLoss})
	case d.discards:
		lines = append(lines, line{text: "    discard: true", mode: minimumMode})
	}
	return lines
}

func getLeastMode(steps []*step) mode {
	return slices.MinFunc(steps, func(a, b *step) int { return cmp.Compare(a.mode, b.mode) }).mode
}

// getMinimumMode returns the least mode that has the rule.
func (d *draft) getMinimumMode() mode {
	switch steps := d.listUsableSteps(); {
	case d.cause.IsRejectedEvent():
		return lossless // the failure has no data to discard
	case d.target == nil:
		return withLoss
	case d.target.isAtomic() && len(steps) > 0: // such a rule is invalid without a step
		return max(d.firstUsefulMode, getLeastMode(steps))
	case d.target.dropsKeys:
		return max(d.firstUsefulMode, withLoss)
	}
	return d.firstUsefulMode
}

func (d *draft) listModeLines(m mode) []line {
	return slices.DeleteFunc(d.listLines(), func(l line) bool { return l.mode > m })
}

func (d *draft) formatRule(m mode) string {
	var text strings.Builder
	for _, l := range d.listModeLines(m) {
		text.WriteString(l.text + "\n")
	}
	return text.String()
}

// buildRule returns the rule in mode m as a one-item list. Its positions are those of the printed rule, starting at firstRuleLine.
func (d *draft) buildRule(m mode) ([]recipe.Rule, error) {
	return recipe.Parse(draftFile, []byte("rules:\n"+d.formatRule(m)))
}

// getOutcome returns the latest outcome of the sample at index in mode m. It has no rule if that mode has none.
func (d *draft) getOutcome(m mode, index int) evaluate.Outcome {
	if outcomes := d.evaluations[m].outcomes; outcomes != nil {
		return outcomes[index]
	}
	return evaluate.Outcome{Rule: evaluate.NoRule}
}

func isRepaired(outcome evaluate.Outcome) bool {
	return outcome.Rule != evaluate.NoRule && outcome.Held == nil
}

// countRepaired counts the samples that the rule repairs in mode m.
func (d *draft) countRepaired(m mode) (count int) {
	for _, outcome := range d.evaluations[m].outcomes {
		if isRepaired(outcome) {
			count++
		}
	}
	return count
}
