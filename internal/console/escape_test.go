package console

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"github.com/snowmend/snowmend/internal/exit"
)

const controlCharacters = "\x1b\x7f\u0085\u009b\u202e\u2028"

func TestNoOutputHasControlCharacters(t *testing.T) {
	for _, options := range []Options{{}, {JSON: true, LogJSON: true}} {
		var stdout, stderr strings.Builder
		console := New(strings.NewReader(""), &stdout, &stderr, options)
		for _, char := range controlCharacters {
			console.Log.Warn(string(char), "key", string(char))
		}
		if err := console.PrintResult(controlCharacters, func() { console.PrintTable([]string{"KEY"}, [][]string{{controlCharacters}}) }); err != nil {
			t.Fatal(err)
		}
		console.ReportFailure(errors.New(controlCharacters), exit.Failed)
		if output := stdout.String() + stderr.String(); strings.ContainsAny(output, controlCharacters) {
			t.Errorf("%+v: output = %q", options, output)
		}
		var decoded string
		if err := json.Unmarshal([]byte(stdout.String()), &decoded); options.JSON && decoded != controlCharacters {
			t.Errorf("the result decodes to %q, %v", decoded, err)
		}
	}
}

func TestTruncatePath(t *testing.T) {
	key := strings.Repeat("é", 64)
	for path, expected := range map[string]string{
		"items[*]." + key:         "items[*]." + key,
		"a." + key + "x[*].b":     "a." + key + "…[*].b",
		strings.Repeat("a.", 500): strings.Repeat("a.", 128) + "…",
	} {
		if actual := TruncatePath(path); actual != expected {
			t.Errorf("TruncatePath(%q) = %q, expected %q", path, actual, expected)
		}
	}
}
