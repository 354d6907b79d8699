package suggest

import (
	"cmp"
	"fmt"
	"log/slog"
	"strconv"
	"strings"

	"github.com/snowmend/snowmend/internal/console"
	"github.com/snowmend/snowmend/internal/inspect"
)

const commentWidth = 100

// Suggestion is a draft recipe, with one Proposal for each kind of failure.
type Suggestion struct {
	Recipe string `json:"recipe"`
	// Stage is the command that tries the recipe. It is empty if no rule is active.
	Stage string     `json:"stage,omitempty"`
	Rules []Proposal `json:"rules"`
}

// Proposal holds the evaluation counts of one rule.
type Proposal struct {
	Match    string `json:"match"`
	Status   Status `json:"status"`
	Failures int64  `json:"failures"`
	Sampled  int    `json:"sampled"`
	// Repaired counts the samples that the printed rule repairs; RepairedLossy, those that it repairs with --lossy.
	Repaired      int `json:"mended"`
	RepairedLossy int `json:"mended_lossy"`
	// Explanations give the reason and the next step for each cause that no step repairs.
	Explanations []string `json:"explanations,omitempty"`
}

// Status is the state of a rule in the recipe.
type Status string

// The statuses.
const (
	Active     Status = "active"
	Lossy      Status = "lossy"   // commented out, because every repair loses data
	Guess      Status = "guess"   // commented out, because every repair is a guess
	Refused    Status = "refused" // commented out, as a guard would refuse it
	Unrepaired Status = "unmended"
)

func (d *draft) getStatus(m mode) Status {
	switch {
	case d.countRepaired(withGuesses) == 0:
		return Unrepaired
	case d.rejection != "":
		return Refused
	case d.getMinimumMode() == withGuesses:
		return Guess
	case d.getMinimumMode() > m:
		return Lossy
	}
	return Active
}

// recipeWriter is a recipe's text.
type recipeWriter struct{ strings.Builder }

func (p *recipeWriter) writeExplanations(indent string, explanations []string) {
	for _, explanation := range explanations {
		p.writeComment(indent, "- "+explanation)
	}
}

// writeComment writes text as wrapped comment lines, with control characters escaped.
func (p *recipeWriter) writeComment(indent, text string) {
	line := indent + "#"
	for word := range strings.FieldsSeq(console.EscapeControls(text)) {
		if len(line)+len(word) >= commentWidth && len(line) > len(indent)+1 {
			p.WriteString(line + "\n")
			line = indent + "#"
		}
		line += " " + word
	}
	p.WriteString(line + "\n")
}

func buildSuggestion(s *inspect.Scope, stage string, drafts []*draft, m mode, omittedCount int) *Suggestion {
	suggestion := &Suggestion{Rules: []Proposal{}}
	var rules, unrepaired recipeWriter
	var hasLossyLines, hasGuesses, addsColumns bool
	for _, d := range drafts {
		proposal := Proposal{Match: d.match.String(), Status: d.getStatus(m), Failures: d.failureCount, Sampled: len(d.samples), Explanations: d.explanations}
		if proposal.Status == Active {
			proposal.Repaired, suggestion.Stage, addsColumns = d.countRepaired(m), stage, addsColumns || d.addsColumns
		}
		if proposal.Status == Unrepaired {
			unrepaired.WriteString("\n")
			reason := cmp.Or(d.blockingReason, d.describeUnrepaired())
			unrepaired.writeComment("", fmt.Sprintf("No rule for %s. %s %s", d.match, d.describeFailures(), reason))
			unrepaired.writeExplanations("", d.explanations)
			if d.blockingReason != "" || d.explanations == nil {
				proposal.Explanations = append([]string{reason}, d.explanations...)
			}
		} else {
			proposal.RepairedLossy = d.countRepaired(withLoss)
			if d.writeRule(&rules, m); d.rejection != "" {
				proposal.Explanations = append([]string{d.rejection}, d.explanations...)
			}
			for _, l := range d.listLines() {
				hasLossyLines, hasGuesses = hasLossyLines || l.mode == withLoss && m == lossless, hasGuesses || l.mode == withGuesses
			}
		}
		suggestion.Rules = append(suggestion.Rules, proposal)
	}
	if addsColumns {
		suggestion.Stage += " --add-columns"
	}

	var p recipeWriter
	const minute = "2006-01-02 15:04"
	p.writeComment("", fmt.Sprintf("Drafted by snowmend suggest for the events in %s that are not recovered yet, from %s to %s UTC.",
		s.Failed.Name, s.Window.Since.Format(minute), s.Window.Until.Format(minute)))
	if len(drafts) == 0 {
		p.writeComment("", "There are none.")
	}
	if hasLossyLines {
		p.writeComment("", "Lines that lose data are commented out. To accept one, delete its #; to accept all, pass --lossy.")
	}
	if hasGuesses {
		p.writeComment("", "Guesses are commented out, also with --lossy. Check each one, then delete its # and those of its rule's first lines.")
	}
	if suggestion.Stage != "" {
		p.writeComment("", "An event goes in only when all of its failures are repaired. Read the rules, then try them:")
		p.WriteString("# $ " + console.EscapeControls(suggestion.Stage) + "\n")
	}
	if len(s.AppIDs) > 0 {
		apps := make([]string, len(s.AppIDs))
		for i, app := range s.AppIDs {
			apps[i] = strconv.Quote(app)
		}
		p.WriteString("where: {app_id: [" + strings.Join(apps, ", ") + "]}\n")
	}
	p.WriteString("rules:\n" + strings.TrimPrefix(rules.String(), "\n") + unrepaired.String())
	if omittedCount > 0 {
		p.WriteString("\n")
		p.writeComment("", fmt.Sprintf("Rarer kinds of failure were not looked at: %d or more. Run suggest again once these are recovered, or pass --schema.", omittedCount))
	}
	suggestion.Recipe = p.String()
	return suggestion
}

// writeRule writes the rule and its comments, and comments out the lines beyond mode m.
func (d *draft) writeRule(p *recipeWriter, m mode) {
	p.WriteString("\n")
	notes := []string{d.describeFailures() + " " + d.describeTarget()}
	if d.getMinimumMode() <= m {
		notes = append(notes, "Repairs "+d.describeRepairRate(m))
	}
	if m == lossless && d.formatRule(withLoss) != d.formatRule(lossless) {
		notes = append(notes, "With the lines that lose data, it repairs "+d.describeRepairRate(withLoss))
	}
	if d.formatRule(withGuesses) != d.formatRule(withLoss) {
		notes = append(notes, "With every line, guesses included, it repairs "+d.describeRepairRate(withGuesses))
	}
	if d.addsColumns {
		notes = append(notes, "The good table lacks its column or some of its fields, which --add-columns makes.")
	}
	for _, note := range append(notes, d.formatSupersedesHint(), d.rejection) {
		if note != "" {
			p.writeComment("  ", note)
		}
	}
	p.writeExplanations("  ", d.explanations)
	var lastReason string
	for _, l := range d.listLines() {
		if l.step != nil && l.step.guessReason != "" && l.step.guessReason != lastReason {
			p.writeComment("      ", "Guess: "+l.step.guessReason+".")
		}
		if l.step != nil {
			lastReason = l.step.guessReason
		}
		if l.mode > m || d.rejection != "" {
			p.WriteString("#")
		}
		p.WriteString(l.text + "\n")
	}
}

// LogSummary logs the number of rules by status to logger.
func (suggestion *Suggestion) LogSummary(logger *slog.Logger) {
	count := map[Status]int{}
	for _, rule := range suggestion.Rules {
		count[rule.Status]++
	}
	switch {
	case len(suggestion.Rules) == 0:
		logger.Warn("the recipe has no rules: no event in the window is waiting to be recovered")
	case count[Active] == 0:
		logger.Warn("the recipe has no rules but for those commented out; its comments say why")
	default:
		logger.Info("drafted a recipe; read it, then run: "+suggestion.Stage,
			"rules", count[Active], "commented_out", count[Lossy]+count[Guess]+count[Refused], "unmended", count[Unrepaired])
	}
}
