//go:build cgo

package e2e

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/snowmend/snowmend/generate/query"
	"github.com/snowmend/snowmend/internal/recovery"
	"github.com/snowmend/snowmend/internal/testing/engine/duckdb"
	"github.com/snowmend/snowmend/internal/testing/engine/engines"
)

// binaryCases go through each real driver. On DuckDB every case does.
var binaryCases = []string{"pii"}

// TestBinary runs cases through the built command: apply, in small batches, and then apply again.
func TestBinary(t *testing.T) {
	binary := filepath.Join(t.TempDir(), "snowmend.exe")
	if output, err := exec.Command("go", "build", "-o", binary, "../../../cmd/snowmend").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	engines.RunOnEach(t, func(t *testing.T, target *engines.Target) {
		for _, entry := range requireValue(os.ReadDir(casesDirectory)) {
			if target != engines.DuckDB && !slices.Contains(binaryCases, entry.Name()) {
				continue
			}
			t.Run(entry.Name(), func(t *testing.T) {
				t.Parallel()
				directory := requireValue(filepath.Abs(filepath.Join(casesDirectory, entry.Name())))
				s := readCase(t, directory, target.Name)
				if s == nil {
					t.Skip("this case is about another warehouse")
				}
				r := loadScenario(t, isolateDatabase(t, target), s)
				requireNoError(t, r.session.Close())
				apply := r.buildApplyCommand(binary, directory)
				first := apply()
				r.assertCounts(first)
				if again := apply(); again.Inserted != 0 || again.Duplicates != first.Duplicates+first.Inserted || again.Held != first.Held {
					t.Errorf("after %+v, the second run gave %+v", first, again)
				}
				r.assertRows(nil)
			})
		}
	})
}

// isolateDatabase gives DuckDB a file that no other test has open, so that another process can open it.
func isolateDatabase(t *testing.T, target *engines.Target) *engines.Target {
	if target != engines.DuckDB {
		return target
	}
	engine, err := duckdb.StartServer(t.Context())
	requireNoError(t, err)
	t.Cleanup(func() { engine.Close() })
	return &engines.Target{Engine: engine, Name: target.Name, Style: target.Style}
}

func (r *run) buildApplyCommand(binary, directory string) func() recovery.Counts {
	home := r.t.TempDir()
	for _, s := range r.schemas {
		path := filepath.Join(home, "schemas", strings.TrimPrefix(s.Key.String(), "iglu:"))
		requireNoError(r.t, os.MkdirAll(filepath.Dir(path), 0o755))
		requireNoError(r.t, os.WriteFile(path, s.Raw, 0o600))
	}
	dialect := r.buildInput(r.target, nil, nil).Dialect
	args := slices.Concat([]string{
		"apply", "--yes", "--json", "--iglu", home, "--good", dialect.QuoteTable(r.good.Name), "--failed", dialect.QuoteTable(r.failed.Name),
		"--since", since.Format(time.RFC3339), "--until", until.Format(time.RFC3339),
		"--pii", append(requireValue(filepath.Glob(filepath.Join(directory, "pii.json"))), "none")[0],
	}, requireValue(filepath.Glob(filepath.Join(directory, "recipe*.yaml"))))
	for _, skipped := range r.skip {
		args = append(args, "--skip-schemas", skipped.String())
	}
	for flag, isEnabled := range map[string]bool{"--add-columns": r.addColumns, "--load-tstamp=keep": r.keepLoadTstamp, "--batch-rows=15": r.target.Name == "duckdb"} {
		if isEnabled {
			args = append(args, flag)
		}
	}
	// The developer's own settings and credentials are only for a real account.
	base := []string{"HOME=" + home}
	if os.Getenv("SNOWMEND_TEST_WAREHOUSE") != "" {
		base = os.Environ()
	}
	env, err := r.target.ListEnvironment(r.t.Context())
	requireNoError(r.t, err)

	return func() (counts recovery.Counts) {
		var log bytes.Buffer
		command := exec.CommandContext(r.t.Context(), binary, append(args, "--verbose")...)
		command.Dir, command.Env, command.Stderr = home, slices.Concat(base, env), &log
		output, err := command.Output()
		if err != nil {
			r.t.Fatalf("%v: %.3000s", err, log.String())
		}
		if r.pii.Salt != "" && strings.Contains(log.String()+string(output), r.pii.Salt[:4]) {
			r.t.Errorf("the value of %s is in the output", query.SaltParameter)
		}
		requireNoError(r.t, json.Unmarshal(output, &counts))
		return counts
	}
}

func (r *run) assertCounts(actual recovery.Counts) {
	r.t.Helper()
	var expected recovery.Counts
	for _, e := range r.events {
		switch {
		case e.repaired != nil:
			expected.Inserted++
		case e.duplicate:
			expected.Duplicates++
		case e.held != "":
			expected.Held++
		}
	}
	if expected.Matched = expected.Inserted + expected.Duplicates + expected.Held; actual != expected {
		r.t.Errorf("reported %+v, expected %+v", actual, expected)
	}
}
