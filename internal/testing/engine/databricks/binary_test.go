package databricks

import (
	"bytes"
	"encoding/json"
	"testing"

	"github.com/snowmend/snowmend/internal/exit"
	"github.com/snowmend/snowmend/internal/testing/workload"
)

func TestTheBinaryStagesAppliesUndoesAndWatches(t *testing.T) {
	w := newWorkload(t, workload.Size{Rows: 12, Schemas: 1})
	w.ExecuteTemplate("create_failed", "")
	w.ExecuteTemplate("fill_failed", "")
	w.ExecuteTemplate("create_good", "")
	runRecovery := func(arguments string, inserted, duplicates int) (run string) {
		t.Helper()
		var report struct {
			Run                  string
			Inserted, Duplicates int
		}
		output := w.RunSnowmend(arguments + " recipe.yaml --json")
		if err := json.Unmarshal(output, &report); err != nil || report.Inserted != inserted || report.Duplicates != duplicates {
			t.Fatalf("%s printed %s, %v; expected %d inserted and %d duplicates", arguments, output, err, inserted, duplicates)
		}
		return report.Run
	}

	w.assertExit("doctor recipe.yaml --json", exit.Done, `"warehouse": "Databricks 2026.10"`)
	w.WriteFile("invalid.yaml", `rules: [{match: {schema: "iglu:com.example/thing0/jsonschema/1-0-0"}, fix: [{sql: name, expr: no_such_column}]}]`)
	w.assertExit("doctor invalid.yaml", exit.Failed, "[UNRESOLVED_COLUMN")
	for _, command := range []string{"inspect", "suggest"} {
		if output := w.RunSnowmend(command); !bytes.Contains(output, []byte("com.example/thing0/jsonschema/1-0-1")) {
			t.Errorf("%s does not name the failing schema:\n%s", command, output)
		}
	}

	runRecovery("stage", 12, 0)
	w.AssertEventCount("snowmend_staged_events", 12)
	w.AssertEventCount("events", 0)

	run := runRecovery("apply --yes --since 3d", 5, 0)
	runRecovery("watch --once", 7, 5)
	w.AssertEventCount("events", 12)
	w.assertQueryResult("SELECT sum(contexts_com_example_thing0_1[0].id) FROM "+w.SchemaName+".events", "66")

	w.RunSnowmend("undo --yes " + run)
	w.assertQueryResult("SELECT min(contexts_com_example_thing0_1[0].id) FROM "+w.SchemaName+".events", "5")
	w.AssertEventCount("events", 7)
}
