package recovery

import (
	"slices"

	"github.com/snowmend/snowmend/generate"
	"github.com/snowmend/snowmend/internal/ledger"
	"github.com/snowmend/snowmend/schema/table"
)

// The ledger stores these hashes, so their inputs may never change. hash_test.go pins each value.

// computeJobHash is equal for plans that would process any one event identically.
func computeJobHash(in generate.Input) string {
	return generate.ComputeDigest(generate.ComputeRuleHashes(in.Rules), in.Failed.Name, in.KeepLoadTstamp, in.PII)
}

// computeWatchID distinguishes the watches of one good table.
func computeWatchID(failed table.Name, recipePaths []string) string {
	return generate.ComputeDigest(failed, slices.Sorted(slices.Values(recipePaths)))
}

// computeMatchingHash changes when rows before a watch's cursor may have become recoverable: a wildcard matches
// more once the registry has more versions, and an undo releases events that earlier ticks counted as duplicates.
func computeMatchingHash(in generate.Input, undoneRuns []*ledger.Run) string {
	inputs := []any{generate.ComputeRuleHashes(in.Rules), in.Schemas.ListKeys()}
	for _, run := range undoneRuns {
		if run.State == ledger.Undone && run.Inserted > 0 && run.FailedTable == in.Failed.Name.String() {
			inputs = append(inputs, run.ID)
		}
	}
	return generate.ComputeDigest(inputs...)
}

// computeHoldingHash changes when held events may have become recoverable.
func computeHoldingHash(in generate.Input) string {
	inputs := []any{generate.ComputeSchemaHash(in.Schemas), in.Good.Columns, in.PII, in.SkipSchemas, in.LegacySchemas, in.AddColumns, in.Lookback, in.KeepLoadTstamp}
	if in.AllowPossibleDuplicates {
		inputs = append(inputs, "allow_possible_duplicates")
	}
	return generate.ComputeDigest(inputs...)
}
