package recovery

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/snowmend/snowmend/generate"
	"github.com/snowmend/snowmend/generate/check"
	"github.com/snowmend/snowmend/generate/expr"
	"github.com/snowmend/snowmend/generate/query"
	"github.com/snowmend/snowmend/generate/recipe"
	"github.com/snowmend/snowmend/generate/route"
	"github.com/snowmend/snowmend/internal/ledger"
	"github.com/snowmend/snowmend/schema"
	"github.com/snowmend/snowmend/templates"
)

// maxStoredReasons bounds the size of a run's row, which each batch writes as a literal. Further reasons are grouped by code.
const maxStoredReasons = 100

// storedReport is the ledger's run_report column: the parts of a Report that have no column of their own. Its keys may never change.
type storedReport struct {
	Unmatched *int64        `json:"unmatched,omitempty"`
	Rules     []RuleCounts  `json:"rules,omitzero"`
	Reasons   []ReasonCount `json:"reasons,omitzero"`
	// PostRun is stored only for a run that has a post-run command.
	PostRun *postRunInput `json:"post_run,omitempty"`
}

type postRunInput struct {
	Erased       int64    `json:"erased"`
	Foreign      int64    `json:"foreign"`
	Days         []Day    `json:"days"`
	AddedColumns []string `json:"added_columns"`
	// RangeMicros are the four times of Range, in order.
	RangeMicros [4]int64 `json:"range_micros"`
}

// storeReport sets e.run.Report from e.report or, before the window is evaluated, from the plan alone.
func (e *execution) storeReport() {
	stored := storedReport{Rules: newReport(e.plan).Rules}
	if r := e.report; r != nil {
		stored = storedReport{Unmatched: &r.Unmatched, Rules: slices.Clone(r.Rules), Reasons: buildStoredReasons(r.Reasons)}
		if r.Recovered != nil && e.run.PostRunWatch != "" {
			times := *r.Recovered
			times.setLoadDetails(e.plan, append(slices.Clone(e.loadTstamps), e.run.Started)[0]) // no batch is stamped before Started
			stored.PostRun = &postRunInput{r.Erased, r.Foreign, r.Days, r.AddedColumns, [4]int64{
				times.FirstCollected.UnixMicro(), times.LastCollected.UnixMicro(), times.FirstDerived.UnixMicro(), times.FirstLoaded.UnixMicro(),
			}}
		}
	}
	for i, description := range describeRulesWithoutValues(e.plan) {
		for _, step := range e.plan.Rules[i].FixColumns {
			description += fmt.Sprintf(" In the event's columns: %s %s.", step.Verb, step.Path)
		}
		stored.Rules[i].Description = description
	}
	encoded, _ := json.Marshal(stored) // plain data cannot fail
	e.run.Report = string(encoded)
}

// describeRulesWithoutValues leaves out steps and conditions, whose constants may be payload values.
func describeRulesWithoutValues(plan *generate.Plan) []string {
	rules := expr.MapSlice(plan.Rules, func(rule recipe.Rule) *recipe.Rule {
		return &recipe.Rule{Match: rule.Match, To: rule.To, Discard: rule.Discard, OtherwiseDiscard: rule.OtherwiseDiscard}
	})
	return DescribeRules(expr.MapSlice(plan.Routes, func(r *route.Route) *route.Route {
		copied := *r
		copied.Rule = rules[r.RuleIndex]
		return &copied
	}))
}

// DescribeRules returns each rule's sentence in the SQL header, without its number.
func DescribeRules(routes route.Routes) []string {
	return expr.MapSlice(routes.DescribeRules(), func(sentence string) string {
		_, description, _ := strings.Cut(sentence, ": ")
		return description
	})
}

// buildStoredReasons masks each schema that is not an Iglu URI, since a tracker can send any text there.
func buildStoredReasons(reasons []ReasonCount) []ReasonCount {
	counts := map[query.HoldReason]int64{}
	for i, r := range reasons {
		if _, err := schema.ParseKey(r.Schema); err != nil && r.Schema != "" {
			r.Schema = check.MaskedKey
		}
		if i >= maxStoredReasons {
			r.HoldReason = query.HoldReason{Reason: r.Reason}
		}
		counts[r.HoldReason] += r.Events
	}
	return sortReasons(counts)
}

// RunDetails is a run with its rules and reasons as they were. A run of ledger format 1 has neither.
type RunDetails struct {
	*ledger.Run
	storedReport
}

// ParseRunDetails decodes run's stored report.
func ParseRunDetails(run *ledger.Run) (RunDetails, error) {
	stored, err := parseStoredReport(run)
	stored.PostRun = nil
	return RunDetails{run, stored}, err
}

func parseStoredReport(run *ledger.Run) (stored storedReport, err error) {
	if run.Report == "" {
		return stored, nil
	}
	if err := json.Unmarshal([]byte(run.Report), &stored); err != nil {
		return stored, fmt.Errorf("reading the ledger's run_report of run %s: %w", run.ID, err)
	}
	return stored, nil
}

// restoreReport rebuilds the report of a run into tableName that has a post-run command. Its dbt command counts back from now.
func restoreReport(run *ledger.Run, tableName string, dialect *templates.Dialect) (*Report, error) {
	stored, err := parseStoredReport(run)
	report := &Report{Table: tableName, Plan: run.Plan, Window: run.Window, Rules: stored.Rules, Reasons: stored.Reasons}
	report.copyRunState(run)
	for i := range report.Rules {
		report.Rules[i].Description = ""
	}
	if input := stored.PostRun; input != nil {
		report.Unmatched, report.Erased, report.Foreign, report.Days, report.AddedColumns = *stored.Unmatched, input.Erased, input.Foreign, input.Days, input.AddedColumns
		times := expr.MapSlice(input.RangeMicros[:], func(micros int64) time.Time { return time.UnixMicro(micros).UTC() })
		report.Recovered = &Range{FirstCollected: times[0], LastCollected: times[1], FirstDerived: times[2], FirstLoaded: times[3]}
		report.Recovered.setDBTCommand(dialect)
	}
	return report, err
}
