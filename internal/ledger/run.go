package ledger

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/snowmend/snowmend/generate"
	"github.com/snowmend/snowmend/generate/expr"
	"github.com/snowmend/snowmend/generate/query"
	"github.com/snowmend/snowmend/schema/table"
	"github.com/snowmend/snowmend/templates"
)

// The states of a run.
const (
	Running     = "running"
	Done        = "done"
	Interrupted = "interrupted" // stopped or crashed before the end of its window
	Failed      = "failed"
	Undoing     = "undoing"
	Undone      = "undone"
	// draft rows are never read, so that a delayed INSERT is not mistaken for a crashed run.
	draft = "draft"
)

// Run is one row of the runs table.
type Run struct {
	ID       string `json:"run"`
	State    string `json:"status"`
	Command  string `json:"command"`
	UserName string `json:"who"`

	FailedTable string       `json:"failed"`
	Recipes     string       `json:"recipes"`
	Window      query.Window `json:"window"`
	Plan        string       `json:"plan"`
	RuleHashes  []string     `json:"rule_hashes"`
	SchemaHash  string       `json:"schema_hash"`
	// Job is the same for runs that differ only in their windows.
	Job string `json:"-"`
	// Options is a JSON object of the options that resuming this run needs. It is empty for a run of format 1.
	Options string `json:"-"`
	// ResumedRun is the unfinished run whose window this one took over, if any.
	ResumedRun string `json:"resumed_run,omitempty"`
	Note       string `json:"note,omitempty"`
	// Report is a JSON object with the run's rules and hold reasons. It is empty for a run of format 1.
	Report string `json:"-"`
	// PostRunWatch is the id of the watch whose post-run command has yet to succeed for this run, if any.
	PostRunWatch string `json:"-"`

	Matched    int64 `json:"matched"`
	Inserted   int64 `json:"inserted"`
	Duplicates int64 `json:"duplicates"`
	Held       int64 `json:"held"`
	// Deleted is how many of its rows undo removed.
	Deleted int64 `json:"deleted"`

	Started time.Time `json:"started"`
	Ended   time.Time `json:"ended,omitzero"`
	// UndoneAt is when undo began on it.
	UndoneAt time.Time `json:"undone_at,omitzero"`
	// FinishedBy is the run that went through the rest of an unfinished one's window.
	FinishedBy string `json:"finished_by,omitempty"`

	format int64
}

func (r *Run) listFields() []field {
	return []field{
		{"run_id", &r.ID}, {"format_version", &r.format}, {"state", &r.State}, {"command_name", &r.Command}, {"run_by", &r.UserName},
		{"failed_table", &r.FailedTable}, {"recipe_files", &r.Recipes}, {"window_since", &r.Window.Since}, {"window_until", &r.Window.Until},
		{"plan_hash", &r.Plan}, {"rule_hashes", &r.RuleHashes}, {"schema_hash", &r.SchemaHash}, {"job_hash", &r.Job},
		{"matched_rows", &r.Matched}, {"inserted_rows", &r.Inserted}, {"duplicate_rows", &r.Duplicates}, {"held_rows", &r.Held},
		{"deleted_rows", &r.Deleted}, {"started_at", &r.Started}, {"ended_at", &r.Ended}, {"undone_at", &r.UndoneAt}, {"finished_by", &r.FinishedBy},
		{"run_options", &r.Options}, {"resumed_run_id", &r.ResumedRun}, {"run_note", &r.Note}, {"run_report", &r.Report},
		{"post_run_watch_id", &r.PostRunWatch},
	}
}

// ListRuns returns the runs in any of states, or all runs if states is empty, oldest first.
func (l *Ledger) ListRuns(ctx context.Context, states ...string) ([]*Run, error) {
	if len(states) == 0 {
		return l.selectRuns(ctx, expr.True)
	}
	return l.selectRuns(ctx, isIn("state", states...))
}

// ListDoneRunsAfter returns command's runs in state Done that started at or after the time after.
func (l *Ledger) ListDoneRunsAfter(ctx context.Context, command string, after time.Time) ([]*Run, error) {
	later := query.IsBetween(expr.ReadAlias("started_at", expr.Timestamp), after, time.Time{})
	return l.selectRuns(ctx, expr.And(isIn("state", Done), isIn("command_name", command), later))
}

// ListPendingPostRuns returns the ended runs that inserted rows, were not undone, and have watchID as their PostRunWatch.
func (l *Ledger) ListPendingPostRuns(ctx context.Context, watchID string) ([]*Run, error) {
	if err := l.readFormat(ctx); err != nil || !l.HasCurrentFormat() {
		return nil, err
	}
	hasRows := expr.Compare(expr.ReadAlias("inserted_rows", expr.Int64), expr.Greater, expr.Int(0))
	return l.selectRuns(ctx, expr.And(isIn("post_run_watch_id", watchID), isIn("state", Done, Interrupted, Failed), hasRows))
}

// CompletePostRun clears a run's PostRunWatch. It needs no lock: if a lock holder overwrites the row, the command only runs again.
func (l *Ledger) CompletePostRun(ctx context.Context, runID string) error {
	cleared := []expr.Item{{Name: "post_run_watch_id", Value: expr.Text("")}}
	return l.runTemplate(ctx, "update", tableView{Table: l.runs, Items: cleared, Where: l.buildScopeCondition(isIn("run_id", runID))})
}

func (l *Ledger) selectRuns(ctx context.Context, condition *expr.Expr) ([]*Run, error) {
	runs, err := readRecords[Run](ctx, l, l.runs, l.buildScopeCondition(condition, expr.Not(isIn("state", draft))))
	for _, run := range runs {
		err = cmp.Or(err, checkFormat(run.format, l.runs))
	}
	slices.SortFunc(runs, func(a, b *Run) int { return cmp.Or(a.Started.Compare(b.Started), cmp.Compare(a.ID, b.ID)) })
	// Without transactions, a retried INSERT can produce a duplicate row.
	return slices.CompactFunc(runs, func(a, b *Run) bool { return a.ID == b.ID }), err
}

// BeginRun records a run. It is safe to repeat.
func (k *Lock) BeginRun(ctx context.Context, run *Run, isRetry bool) error {
	run.format = Format
	row := *run
	var before, after []write
	if isRetry {
		before = []write{k.buildRunDelete(run)}
	}
	if !k.hasTransactions() {
		row.State, after = draft, k.buildRunUpdates(run)
	}
	insert := k.buildWrite("insert_row", tableView{Table: k.runs, Items: k.addScopeColumn(buildLiterals(row.listFields()))})
	return k.commitWrites(ctx, slices.Concat(before, []write{insert}, after)...)
}

// SaveRuns overwrites the stored rows of runs.
func (k *Lock) SaveRuns(ctx context.Context, runs ...*Run) error {
	return k.commitWrites(ctx, k.buildRunUpdates(runs...)...)
}

func (k *Lock) buildRunUpdates(runs ...*Run) []write {
	writes := make([]write, len(runs))
	for i, run := range runs {
		writes[i] = k.buildWrite("update", tableView{Table: k.runs, Items: buildLiterals(run.listFields()), Where: k.buildScopeCondition(isIn("run_id", run.ID))})
	}
	return writes
}

// DiscardRun takes a run that inserted nothing out of the ledger.
func (k *Lock) DiscardRun(ctx context.Context, run *Run) error {
	return k.commitWrites(ctx, k.buildWrite("delete", tableView{Table: k.keys, Where: k.buildScopeCondition(isIn("run_id", run.ID), isIn("state", observed))}), k.buildRunDelete(run))
}

func (k *Lock) buildRunDelete(run *Run) write {
	return k.buildWrite("delete", tableView{Table: k.runs, Where: k.buildScopeCondition(isIn("run_id", run.ID))})
}

// NameWorkTable returns the name of the work table with id, in the schema of target.
func NameWorkTable(dialect *templates.Dialect, target table.Name, id string) table.Name {
	name := dialect.FoldName("snowmend_work_" + generate.ComputeDigest(id))
	if dialect.BareTemporaryNames {
		return table.Name{Name: name}
	}
	return target.WithName(name)
}

// GetWorkTableName returns the table that stores run's row outcomes.
func (l *Ledger) GetWorkTableName(run *Run) table.Name {
	return NameWorkTable(l.dialect, l.good.Name, run.ID)
}

// DropWorkTable drops a run's work table, if it has one.
func (l *Ledger) DropWorkTable(ctx context.Context, run *Run) error {
	return l.runTemplate(ctx, "drop_table", l.GetWorkTableName(run))
}

// CloseCrashedRuns reconciles pending keys, sets the runs in state Running to Interrupted, and returns them.
func (k *Lock) CloseCrashedRuns(ctx context.Context) ([]*Run, error) {
	if err := k.ReconcilePendingKeys(ctx); err != nil {
		return nil, err
	}
	crashedRuns, err := k.ListRuns(ctx, Running)
	if err != nil || len(crashedRuns) == 0 {
		return nil, err
	}
	for _, run := range crashedRuns {
		run.State = Interrupted
		if run.Inserted, err = k.CountInserted(ctx, run); err != nil {
			return nil, err
		}
		if err := k.DropWorkTable(ctx, run); err != nil {
			return nil, err
		}
	}
	return crashedRuns, k.SaveRuns(ctx, crashedRuns...)
}
