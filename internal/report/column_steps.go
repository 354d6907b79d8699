package report

import (
	"context"
	"slices"
	"strconv"

	"github.com/snowmend/snowmend/generate"
	"github.com/snowmend/snowmend/generate/pseudonym"
	"github.com/snowmend/snowmend/internal/recovery"
	"github.com/snowmend/snowmend/warehouse"
)

// ReadColumnSteps returns how many events each step of "fix_columns" changes, and adds their values to samples unless that is nil.
// A StepIndex is an index into the rule's ListSteps. It runs plan once more if a rule has such steps.
func ReadColumnSteps(ctx context.Context, session warehouse.Warehouse, plan *generate.Plan, samples Samples) (map[SampleKey]int64, error) {
	sql, err := plan.Statements.RenderColumnChanges(samples != nil)
	if sql == "" || err != nil {
		return nil, err
	}
	var keys []SampleKey
	var columns []string
	for i, rule := range plan.Rules {
		for j, step := range rule.FixColumns {
			keys, columns = append(keys, SampleKey{i, len(rule.Fix) + j}), append(columns, step.Path[0].Key)
		}
	}
	counts, maskedColumns := map[SampleKey]int64{}, plan.Statements.ListMaskedColumns()
	return counts, session.RunQuery(ctx, recovery.BindSalt(plan, sql), func(row warehouse.Row) error {
		eventCount, err := strconv.ParseInt(row[1].String, 10, 64)
		for i, mark := range row[0].String {
			if mark == '1' {
				counts[keys[i]] += eventCount
			}
		}
		for _, cell := range row[2:] {
			for i, values := range decodeStepPairs(cell.String) {
				if len(values) != 2 {
					continue
				}
				for j, value := range values {
					if value != nil && slices.Contains(maskedColumns, columns[i]) {
						values[j] = pseudonym.MaskedValue{}
					}
				}
				samples.addSample(keys[i], Sample{{Path: columns[i], Before: formatTruncated(values[0], maxValueLength), After: formatTruncated(values[1], maxValueLength)}})
			}
		}
		return err
	})
}
