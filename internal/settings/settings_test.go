package settings

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/snowmend/snowmend/internal/exit"
)

func writeSettingsFile(t *testing.T, path, text string) {
	t.Chdir(t.TempDir())
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestSourcePrecedenceAndRelativePaths(t *testing.T) {
	writeSettingsFile(t, "conf/s.yaml", `
warehouse: DuckDB:data/events.duckdb
good: file.good
failed: file.failed
iglu: [., "https://iglu.example.com/api"]
pii: None
columns: file.csv
endpoint:
max_bytes: 1.5 GB
`)
	t.Setenv("SNOWMEND_GOOD", "env.good")
	t.Setenv("SNOWMEND_FAILED", "env.failed")
	t.Setenv("SNOWMEND_COLUMNS", "a.csv, b.csv")
	t.Setenv("SNOWMEND_PII", "")
	actual, err := Load(Flags{Config: "conf/s.yaml", Good: "flag.good"})
	expected := &Settings{
		File: "conf/s.yaml", Warehouse: "duckdb:" + filepath.FromSlash("conf/data/events.duckdb"), Good: "flag.good", Failed: "env.failed",
		Iglu: []string{"conf", "https://iglu.example.com/api"}, PII: NoPII, Columns: []string{"a.csv", "b.csv"},
		Timeout: time.Hour, MaxBytes: 1_500_000_000,
	}
	if diff := cmp.Diff(expected, actual, cmpopts.IgnoreUnexported(Settings{})); diff != "" {
		t.Fatal(diff, err)
	}
	if err := actual.WrapError("iglu", os.ErrNotExist); !strings.HasPrefix(err.Error(), "conf/s.yaml:5:8: ") {
		t.Errorf("actual %v", err)
	}
}

func TestEveryErrorHasItsPosition(t *testing.T) {
	writeSettingsFile(t, FileName, "warehose: x\ngood: [a, b]\nmax-bytes: 1\nmax_bytes: 1,5TB\n")
	t.Setenv("SNOWMEND_TIMEOUT", "30")
	_, err := Load(Flags{Endpoint: "localhost:9050"})
	expected := `--endpoint: the endpoint must be a URL that starts with https:// or http://
SNOWMEND_TIMEOUT: "30" is not a duration; write a number and s, m, h, d or w, such as 90m or 7d
snowmend.yaml:1:1: there is no setting "warehose"; did you mean "warehouse"?
snowmend.yaml:2:7: good must be text, not a list
snowmend.yaml:3:1: there is no setting "max-bytes"; did you mean "max_bytes"?
snowmend.yaml:4:12: "1,5TB" is not a size; write one such as 500GB or 1.5TiB, or none for no cap`
	if status, _ := exit.FindStatus(err); fmt.Sprint(err) != expected || status != exit.Usage {
		t.Errorf("actual %s:\n%v", status, err)
	}
}

func TestOnlyANamedFileMustExist(t *testing.T) {
	t.Chdir(t.TempDir())
	if _, err := Load(Flags{Config: FileName}); err == nil {
		t.Error("a missing --config was ignored")
	}
	s, err := Load(Flags{Good: "events"})
	if err != nil || s.RequireKeys("good") != nil {
		t.Fatal(err)
	}
	if err := s.RequireKeys("failed"); !strings.Contains(fmt.Sprint(err), "pass --failed or set SNOWMEND_FAILED") {
		t.Errorf("actual %v", err)
	}
}

func TestSyntaxErrorsQuoteNoValue(t *testing.T) {
	for _, text := range []string{"pii: *pepper", "pii: !pepper x", "pii: |pepper\n", "pii:\u00a0pepper", `pii: {"salt": "pepper" pepper}`} {
		writeSettingsFile(t, FileName, text)
		if _, err := Load(Flags{}); err == nil || strings.Contains(err.Error(), "pepper") {
			t.Errorf("%q: error = %v, expected one without the value", text, err)
		}
	}
}
