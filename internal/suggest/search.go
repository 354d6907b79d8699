package suggest

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/snowmend/snowmend/generate"
	"github.com/snowmend/snowmend/generate/diagnostic"
	"github.com/snowmend/snowmend/generate/recipe"
	"github.com/snowmend/snowmend/generate/store"
	"github.com/snowmend/snowmend/internal/evaluate"
	"github.com/snowmend/snowmend/internal/simulate"
)

const (
	// maxRounds limits the chain of steps on one value, such as cast, then clamp, then set to null.
	maxRounds = 5
	maxSteps  = 100
	draftFile = "draft"
	// firstRuleLine is the line after "rules:".
	firstRuleLine = 2
)

// search alternates between proposing steps for invalid samples and evaluating all rules together.
type search struct {
	plan   generate.Input // the user's own, but for the rules
	drafts []*draft
}

var modes = []mode{lossless, withLoss, withGuesses}

func (s *search) findSteps(ctx context.Context) error {
	for _, m := range modes {
		pending := s.drafts
		for round := 0; round < maxRounds && len(pending) > 0; round++ {
			var changed []*draft
			for _, d := range pending {
				if d.proposeSteps(m) || round == 0 {
					changed = append(changed, d)
				}
			}
			if err := s.evaluateChanged(ctx, m); err != nil {
				return err
			}
			pending = changed
		}
	}
	// A conflict that is found in a later mode changes the rules of the earlier ones. The printed counts must come from the final rules.
	for _, finish := range []func(*draft){(*draft).finalizeSteps, (*draft).explainCauses} {
		for _, m := range modes {
			if err := s.evaluateChanged(ctx, m); err != nil {
				return err
			}
		}
		for _, d := range s.drafts {
			finish(d)
		}
	}
	return nil
}

// evaluateChanged measures the rules that have changed.
func (s *search) evaluateChanged(ctx context.Context, m mode) error {
	var changed []*draft
	for _, d := range s.drafts {
		if _, isKnown := d.findEvaluation(m); !isKnown {
			s.validateDraft(d, m)
		}
		if known, isKnown := d.findEvaluation(m); isKnown {
			d.evaluations[m] = known
		} else {
			changed = append(changed, d)
		}
	}
	err := s.evaluateDrafts(ctx, m, changed)
	if !isRejection(err) {
		return err
	}
	// DuckDB refuses one of the rules, which the user's warehouse may not have.
	for _, d := range changed {
		if err := s.evaluateDrafts(ctx, m, []*draft{d}); isRejection(err) {
			d.blockingReason = "No rule can run: " + withoutPositions(err)
		} else if err != nil {
			return err
		}
	}
	return nil
}

// findEvaluation returns the outcomes of d's rule in mode m, if it is empty or any mode has evaluated the same text.
func (d *draft) findEvaluation(m mode) (evaluation, bool) {
	yaml := d.formatRule(m)
	if i := slices.IndexFunc(d.evaluations[:], func(e evaluation) bool { return e.yaml == yaml }); i >= 0 {
		return d.evaluations[i], true
	}
	return evaluation{}, yaml == ""
}

func (s *search) evaluateDrafts(ctx context.Context, m mode, drafts []*draft) error {
	if len(drafts) == 0 {
		return nil
	}
	var rules []recipe.Rule
	var cases []evaluate.Case
	for _, d := range drafts {
		rule, err := d.buildRule(m)
		if err != nil {
			return err
		}
		rules = append(rules, rule...)
		for _, sample := range d.samples {
			failure := simulate.Failure{Type: sample.cause.Type, Schema: sample.cause.Schema, Data: sample.data, Problems: []simulate.Problem{sample.reported}}
			if d.target != nil && !d.target.isAtomic() {
				// Out of its wrapper already, it must not be unwrapped again.
				failure.Type, failure.Data = "ValidationError", d.target.buildPayload(sample)
			}
			cases = append(cases, evaluate.Case{Failure: failure})
		}
	}
	outcomes, err := evaluate.Run(ctx, rules, s.plan.Schemas, cases)
	if err != nil {
		return err
	}
	for _, d := range drafts {
		d.evaluations[m], outcomes = evaluation{d.formatRule(m), outcomes[:len(d.samples)]}, outcomes[len(d.samples):]
		for _, step := range d.steps {
			step.evaluated = step.evaluated || step.mode <= m
		}
	}
	return nil
}

// validateDraft plans a rule on the user's own tables, and takes out the steps that cannot be done.
func (s *search) validateDraft(d *draft, m mode) {
	for {
		lines := d.listModeLines(m)
		if len(lines) == 0 {
			return
		}
		problems, _ := errors.AsType[recipe.Problems](s.planRule(d, m))
		if len(problems) == 0 {
			return
		}
		if i := problems[0].At.Line - firstRuleLine; i >= 0 && i < len(lines) && lines[i].step != nil {
			lines[i].step.unusable = true
		} else {
			d.blockingReason = "No rule can run: " + withoutPositions(problems)
		}
	}
}

// planRule also notes whether the rule needs columns made for it.
func (s *search) planRule(d *draft, m mode) (err error) {
	in := s.plan
	if in.Rules, err = d.buildRule(m); err != nil {
		return err
	}
	if d.target != nil && !d.target.isAtomic() { // replaces the column usage query
		in.Rules[0].As = recipe.SourceEntity
		if d.cause.Source == string(recipe.SourceEvent) {
			in.Rules[0].As = recipe.SourceEvent
		}
	}
	in.AddColumns, in.Usage = true, store.NewColumnUsage()
	plan, err := generate.New(in)
	if d.addsColumns = err == nil && len(plan.Additions) > 0; err != nil {
		// A table that cannot be altered may do as it is.
		in.AddColumns = false
		if _, again := generate.New(in); again == nil {
			return nil
		}
	}
	return err
}

func isRejection(err error) bool {
	_, isProblem := errors.AsType[recipe.Problems](err)
	_, isPlanRejection := errors.AsType[diagnostic.Rejection](err)
	return isProblem || isPlanRejection
}

func withoutPositions(err error) string {
	first, _, _ := strings.Cut(err.Error(), "\n")
	return regexp.MustCompile(`^`+draftFile+`[:\d]* `).ReplaceAllString(first, "") + "."
}
