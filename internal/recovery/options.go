package recovery

import (
	"cmp"
	"encoding/json"
	"fmt"
	"reflect"
	"time"

	"github.com/snowmend/snowmend/generate"
	"github.com/snowmend/snowmend/internal/ledger"
	"github.com/snowmend/snowmend/schema"
)

// storedOptions is the ledger's run_options column. Its keys may never change, and an absent key means the zero value.
type storedOptions struct {
	planOptions
	MaxRows       int64   `json:"max_rows,omitempty"`
	BatchRows     int64   `json:"batch_rows,omitempty"`
	RowsPerSecond float64 `json:"rows_per_second,omitempty"`
}

// planOptions are the options in a generate.Input. A new one needs a field of the same name and type, and nothing else.
type planOptions struct {
	Lookback                time.Duration      `json:"lookback_ns,omitempty"`
	KeepLoadTstamp          bool               `json:"keep_load_tstamp,omitempty"`
	AddColumns              bool               `json:"add_columns,omitempty"`
	AllowPossibleDuplicates bool               `json:"allow_possible_duplicates,omitempty"`
	SkipSchemas             []schema.Criterion `json:"skip_schemas,omitempty"`
	LegacySchemas           []schema.Criterion `json:"legacy_schemas,omitempty"`
}

// copyPlanOptions copies the fields that planOptions names from one struct to another.
func copyPlanOptions(target, source any) {
	for field := range reflect.TypeFor[planOptions]().Fields() {
		reflect.ValueOf(target).Elem().FieldByName(field.Name).Set(reflect.ValueOf(source).FieldByName(field.Name))
	}
}

func encodeOptions(in generate.Input, options Options) string {
	stored := storedOptions{MaxRows: options.MaxRows, BatchRows: options.BatchRows, RowsPerSecond: options.RowsPerSecond}
	copyPlanOptions(&stored, in)
	encoded, _ := json.Marshal(stored) // plain data cannot fail
	return string(encoded)
}

// restoreOptions returns in and options as resuming run needs them. The plan options are the run's own, except that
// a longer lookback wins. A limit or rate is the run's own unless options sets one. A run of format 1 stored none.
func restoreOptions(run *ledger.Run, in generate.Input, options Options) (generate.Input, Options, error) {
	in.Window = run.Window
	if run.Options == "" {
		return in, options, nil
	}
	var stored storedOptions
	if err := json.Unmarshal([]byte(run.Options), &stored); err != nil {
		return in, options, fmt.Errorf("reading the ledger's run_options of run %s: %w", run.ID, err)
	}
	stored.Lookback = max(stored.Lookback, in.Lookback)
	copyPlanOptions(&in, stored)
	options.MaxRows = cmp.Or(options.MaxRows, stored.MaxRows)
	options.BatchRows, options.RowsPerSecond = cmp.Or(options.BatchRows, stored.BatchRows), cmp.Or(options.RowsPerSecond, stored.RowsPerSecond)
	return in, options, nil
}
