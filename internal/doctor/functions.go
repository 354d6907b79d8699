package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/snowmend/snowmend/generate/probe"
	"github.com/snowmend/snowmend/warehouse"
)

// ProbeResult is the outcome of one probe.
type ProbeResult struct {
	Name     string `json:"name"`
	Status   Status `json:"status"`
	Expected string `json:"expected"`
	Actual   string `json:"actual"`
	Error    string `json:"error,omitempty"` // if the warehouse rejected the probe
}

// CheckFunctions checks, with SELECTs of literals, that the warehouse's functions behave as the generated SQL requires.
func (target Target) CheckFunctions(ctx context.Context) Finding {
	const check = "sql"
	results, err := target.runProbes(ctx, probe.ListProbes(target.SQL))
	if err != nil {
		return NewErrorFinding(check, err)
	}
	var failures []string
	for _, result := range results {
		if result.Status == Failed {
			failures = append(failures, result.Name+": "+cmp.Or(result.Error, fmt.Sprintf("returned %q, expected %q", result.Actual, result.Expected)))
		}
	}
	finding := NewFinding(check, OK, "%s passes all %d probes of its functions", target.SQL.Title, len(results))
	if failures != nil {
		finding = NewFinding(check, Failed, "%s does not behave as snowmend requires, so apply nothing, and %s:\n%s", target.SQL.Title, bugReportHint, strings.Join(failures, "\n"))
	}
	finding.Probes = results
	return finding
}

// runProbes returns a result for each probe. If the warehouse rejects the query, it bisects probes to find the cause.
func (target Target) runProbes(ctx context.Context, probes []probe.Probe) (results []ProbeResult, err error) {
	sql, err := probe.RenderQuery(target.SQL, probes)
	if err != nil {
		return nil, err
	}
	err = target.RunQuery(ctx, warehouse.Statement{SQL: sql, ReadsNoData: true}, func(row warehouse.Row) error {
		for i := range min(len(row), len(probes)) {
			result := ProbeResult{Name: probes[i].Name, Status: OK, Expected: probes[i].Expected, Actual: row[i].String}
			if result.Actual != result.Expected {
				result.Status = Failed
			}
			results = append(results, result)
		}
		return nil
	})
	switch {
	case err == nil && len(results) != len(probes):
		return nil, errors.New("a SELECT of literals returned no row")
	case err == nil || ctx.Err() != nil || errors.Is(err, warehouse.ErrDenied) || errors.Is(err, warehouse.ErrTransient):
		return results, err
	case len(probes) == 1:
		return []ProbeResult{{Name: probes[0].Name, Status: Failed, Expected: probes[0].Expected, Error: err.Error()}}, nil
	}
	first, err := target.runProbes(ctx, probes[:len(probes)/2])
	if err != nil {
		return nil, err
	}
	second, err := target.runProbes(ctx, probes[len(probes)/2:])
	return append(first, second...), err
}
