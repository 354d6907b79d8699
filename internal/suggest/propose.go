package suggest

import (
	"cmp"
	"slices"

	"github.com/snowmend/snowmend/generate/recipe"
	"github.com/snowmend/snowmend/schema"
)

// proposeSteps adds the best untried option for each remaining violation of each sample. It reports whether it added a step.
func (d *draft) proposeSteps(m mode) bool {
	if d.target == nil || d.blockingReason != "" {
		return false
	}
	// A mode starts from the lossless results, so a guess is proposed even for a value that a lossy step repairs.
	base := lossless
	if d.evaluations[m].outcomes != nil {
		base = m
	}
	diagnoses := make([]diagnosis, len(d.samples))
	for i, sample := range d.samples {
		switch outcome := d.getOutcome(base, i); {
		case isRepaired(outcome):
		case outcome.Payload != nil:
			diagnoses[i] = append(d.target.diagnoseSample(outcome.Payload), d.target.diagnoseHeldTime(outcome.Held)...)
		default:
			diagnoses[i] = d.target.diagnoseSample(d.target.buildPayload(sample))
		}
		for _, f := range diagnoses[i] {
			d.addConflicts(f.conflicts)
		}
	}
	stepCount := len(d.steps)
	for i, found := range diagnoses {
		for _, f := range found {
			d.requestOption(d.chooseOption(f, m), i, m)
		}
	}
	return len(d.steps) > stepCount
}

func (d *draft) addConflicts(conflicts []candidate) {
	for _, conflict := range conflicts {
		d.conflicts[conflict.text] = cmp.Or(d.conflicts[conflict.text], conflict.guessReason)
		if s := d.findStep(conflict); s != nil {
			s.candidate = d.applyConflict(s.candidate)
		}
	}
}

// applyConflict makes c a guess if it would corrupt a sample.
func (d *draft) applyConflict(c candidate) candidate {
	if reason := d.conflicts[c.text]; reason != "" {
		return c.asGuess(reason)
	}
	return c
}

// chooseOption returns the first untried option of f that mode m allows, or nil. It drops the value only if no repair is left.
func (d *draft) chooseOption(f finding, m mode) option {
	var untried []option
	for _, repair := range f.repairs {
		repair = slices.Clone(repair)
		for i := range repair {
			repair[i] = d.applyConflict(repair[i])
		}
		if d.isUntried(repair) {
			untried = append(untried, repair)
		}
	}
	isCertain := func(o option) bool { return o.getMode() < withGuesses }
	if len(untried) > 0 && !slices.ContainsFunc(untried, isCertain) {
		d.excludeDrop(f)
		d.addConflicts(f.conflictsIfUnrepaired)
	}
	for _, repair := range untried {
		// The lossy options have had their own rounds.
		if repair.getMode() <= m && (m != withGuesses || repair.getMode() != withLoss) {
			return repair
		}
	}
	if m == withLoss && f.drop != nil && d.isUntried(f.drop) {
		return f.drop
	}
	return nil
}

// isUntried reports whether all of o's steps are usable, and one of them has not been evaluated.
func (d *draft) isUntried(o option) (isUntried bool) {
	for _, c := range o {
		known := d.findStep(c)
		if known != nil && known.unusable {
			return false
		}
		isUntried = isUntried || known == nil || !known.evaluated
	}
	return isUntried
}

// excludeDrop keeps f's drop step out of the rule even if other samples request it, since a guess can still repair f's value.
func (d *draft) excludeDrop(f finding) {
	for _, c := range f.drop {
		if d.findStep(c) == nil {
			d.steps = append(d.steps, &step{candidate: c})
		}
		d.findStep(c).unusable = true
	}
}

func (d *draft) findStep(c candidate) *step {
	if i := slices.IndexFunc(d.steps, func(s *step) bool { return s.text == c.text }); i >= 0 {
		return d.steps[i]
	}
	return nil
}

// requestOption adds the steps of o in mode m, for the sample at sampleIndex.
func (d *draft) requestOption(o option, sampleIndex int, m mode) {
	if len(d.steps)+len(o) > maxSteps {
		return
	}
	for _, c := range o {
		if c.mode = m; d.findStep(c) == nil {
			d.steps = append(d.steps, &step{candidate: c})
		}
		s := d.findStep(c)
		s.requestedBy = append(s.requestedBy, sampleIndex)
	}
}

// finalizeSteps raises each step to the least mode that repairs a sample which requested it, and discards the data that none repairs.
func (d *draft) finalizeSteps() {
	isAtomic := d.match.isAtomic()
	if d.tracked == (schema.Key{}) && !isAtomic {
		return
	}
	// The lossless conversions of one path stay together, since one may keep a value from being corrupted by another.
	isConversion := func(s *step) bool { return s.mode == lossless && s.phase > renames && !s.unusable }
	requestersByPath := map[string][]int{}
	for _, s := range d.steps {
		if isConversion(s) {
			requestersByPath[s.path.String()] = append(requestersByPath[s.path.String()], s.requestedBy...)
		}
	}
	for _, s := range d.steps {
		if isConversion(s) {
			s.requestedBy = requestersByPath[s.path.String()]
		}
		for s.mode <= withGuesses && !slices.ContainsFunc(s.requestedBy, func(i int) bool { return isRepaired(d.getOutcome(s.mode, i)) }) {
			s.mode++
		}
		s.unusable = s.unusable || s.mode > withGuesses
	}
	steps := d.listUsableSteps()
	if isAtomic {
		if !slices.ContainsFunc(steps, func(s *step) bool { return s.phase != dropsValue }) {
			d.trackedTarget, d.target, d.steps, d.discards = d.target, nil, nil, true
		}
	} else if !slices.ContainsFunc(steps, func(s *step) bool { return s.mode == withGuesses }) {
		for i, sample := range d.samples {
			d.discards = d.discards || sample.cause.Source != string(recipe.SourceEvent) && !isRepaired(d.getOutcome(withLoss, i))
		}
	}
	for d.firstUsefulMode < withGuesses && d.countRepaired(d.firstUsefulMode) == 0 {
		d.firstUsefulMode++
	}
	if d.countRepaired(withGuesses) > 0 {
		return
	}
	// The rule is about to lose the outcomes that explain it.
	d.explainCauses()
	d.blockingReason = cmp.Or(d.blockingReason, d.schemaError)
	if d.discards && !d.hasMalformedURI() { // a rule for a malformed URI requires "to"
		d.target = nil
	}
}

func (d *draft) explainCauses() {
	if d.explanations == nil {
		d.explanations = d.listExplanations()
	}
}
