package console

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"regexp"
	"strings"
	"testing"

	"github.com/snowmend/snowmend/internal/exit"
)

func newTestConsole(input string, options Options) (c *Console, stdout, stderr *strings.Builder) {
	stdout, stderr = &strings.Builder{}, &strings.Builder{}
	return New(strings.NewReader(input), stdout, stderr, options), stdout, stderr
}

func TestTable(t *testing.T) {
	for width, expected := range map[int]string{
		0: "events  schema                  note\n" +
			" 1,200  iglu:com.acme/checkout  \\x1b[2J\\n\n" +
			"     7  日本                    x\n",
		34: "events  schema           note\n" +
			" 1,200  iglu:com.acme/c  \\x1b[2J\\n\n" +
			"        heckout\n" +
			"     7  日本             x\n",
	} {
		c, stdout, _ := newTestConsole("", Options{})
		c.width = width
		c.PrintTable([]string{"events", "schema", "note"}, [][]string{{"1,200", "iglu:com.acme/checkout", "\x1b[2J\n"}, {"7", "日本", "x"}})
		if stdout.String() != expected {
			t.Errorf("width %d:\n%s", width, stdout)
		}
	}
}

func TestHeadingsSpanTheTableAndCellsWrapAtSpaces(t *testing.T) {
	c, stdout, _ := newTestConsole("", Options{})
	c.width = 18
	c.PrintTable([]string{"cause", "n"}, [][]string{{"a heading that is long"}, {"  required product name", "7"}})
	expected := "cause            n\n" + "a heading that is\nlong\n" + "  required       7\n" + "  product name\n"
	if stdout.String() != expected {
		t.Errorf("actual\n%s", stdout)
	}
}

func TestSecretsAreRedactedInAllOutput(t *testing.T) {
	const secret = `pep"per`
	for _, options := range []Options{{}, {JSON: true, LogJSON: true}} {
		c, stdout, stderr := newTestConsole("", options)
		c.AddSecrets(secret, "")
		err := errors.New("sent " + secret + " to https://me:hunter2@example.com/")
		c.Log.With("with", secret).Warn("about "+secret, "error", err)
		c.ReportFailure(err, exit.Failed)
		if all := stdout.String() + stderr.String(); strings.Contains(all, "pep") || strings.Contains(all, "hunter2") || !strings.Contains(all, "example.com") {
			t.Errorf("%+v: %s", options, all)
		}
	}
}

func TestLogLines(t *testing.T) {
	c, _, stderr := newTestConsole("", Options{})
	c.Log.Debug("not shown")
	c.Log.Info("batch\ndone", "rows", 3)
	if !regexp.MustCompile(`^\d{4}-\d\d-\d\dT[\d:]{8}Z INFO  batch\\ndone rows=3\n$`).MatchString(stderr.String()) {
		t.Errorf("actual %q", stderr)
	}
}

func TestJSONIsOneDocumentEvenIfTheCommandThenFails(t *testing.T) {
	c, stdout, stderr := newTestConsole("", Options{JSON: true})
	c.Printf("counts\n")
	if err := c.PrintResult(map[string]int{"held": 5}, nil); err != nil {
		t.Fatal(err)
	}
	c.ReportFailure(errors.New("too many held"), exit.TooManyHeld)
	if !json.Valid([]byte(stdout.String())) || stderr.String() != "counts\nsnowmend: too many held\n" {
		t.Errorf("stdout %q, stderr %q", stdout, stderr)
	}
}

func TestPrintResultReturnsWriteError(t *testing.T) {
	reader, writer := io.Pipe()
	_ = reader.Close()
	c := New(nil, writer, io.Discard, Options{})
	if err := c.PrintResult(nil, func() { c.Printf("lost") }); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("actual %v", err)
	}
}

func TestConfirm(t *testing.T) {
	for _, test := range []struct {
		input                 string
		terminal, yes, agreed bool
	}{
		{"Y\r\n", true, false, true}, {"yes\n", true, false, true}, {"", false, true, true},
		{"\n", true, false, false}, {"yep\n", true, false, false}, {"", true, false, false}, {"y\n", false, false, false},
	} {
		c, _, _ := newTestConsole(test.input, Options{})
		c.isInteractive = test.terminal
		err := c.RequireConfirmation(t.Context(), Consent{Yes: test.yes}, "Insert?")
		if status, _ := exit.FindStatus(err); (err == nil) != test.agreed || (status == exit.Refused) == test.agreed {
			t.Errorf("%+v: actual %v", test, err)
		}
	}
}

func TestPromptCanBeCancelled(t *testing.T) {
	blockedReader, writer := io.Pipe()
	defer writer.Close()
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := New(blockedReader, io.Discard, io.Discard, Options{}).ReadAnswer(ctx, "Insert?"); !errors.Is(err, context.Canceled) {
		t.Errorf("actual %v", err)
	}
}

func TestNoLogLineIsLostAroundAProgressBar(t *testing.T) {
	c, _, stderr := newTestConsole("", Options{})
	c.showsProgress = true
	progress := c.StartProgress("Inserting", 2)
	c.Log.Info("first")
	progress.SetProgress(2)
	c.Log.Info("second")
	progress.RemoveBar()
	progress.RemoveBar()
	c.Log.Info("third")
	if !regexp.MustCompile(`(?s)first.*second.*third`).MatchString(stderr.String()) {
		t.Errorf("actual %q", stderr)
	}
}
