// Package console writes results to stdout, and logs, prompts and progress to stderr.
package console

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"

	"golang.org/x/term"

	"github.com/snowmend/snowmend/internal/exit"
	"github.com/snowmend/snowmend/internal/yamlfile"
)

// Options are the output flags.
type Options struct {
	JSON    bool `name:"json" help:"Print the result as one JSON document."`
	LogJSON bool `name:"log-json" env:"SNOWMEND_LOG_JSON" help:"Write each log line as JSON."`
	Verbose bool `short:"v" xor:"volume" help:"Log each step."`
	Quiet   bool `short:"q" xor:"volume" help:"Log only warnings and errors."`
}

// Console is a process's three streams.
type Console struct {
	Options
	// Out is stdout, for text that must arrive byte for byte, such as SQL or CSV.
	Out io.Writer
	// Log writes timestamped lines to stderr, with secrets hidden.
	Log *slog.Logger

	in            *bufio.Scanner
	out           *checkedWriter
	err           *errorStream
	width         int  // of the terminal on stdout; 0 for a pipe or file
	usesColor     bool // on stdout
	isInteractive bool
	showsProgress bool // a progress bar, on stderr
	hasResult     bool
}

// New wraps the streams. Those that are not terminals get plain text.
func New(stdin io.Reader, stdout, stderr io.Writer, options Options) *Console {
	c := &Console{Options: options, in: bufio.NewScanner(stdin), out: &checkedWriter{writer: stdout}, err: &errorStream{writer: stderr}}
	c.Out, c.Log = c.out, newLogger(c.err, options)
	supportsANSI := os.Getenv("TERM") != "dumb"
	if isTerminal(stdout) {
		c.width, _, _ = term.GetSize(int(stdout.(*os.File).Fd()))
		c.usesColor = supportsANSI && os.Getenv("NO_COLOR") == ""
	}
	c.isInteractive = isTerminal(stdin) && isTerminal(stderr)
	c.showsProgress = supportsANSI && isTerminal(stderr) && !options.Quiet && !options.LogJSON
	return c
}

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// PrintResult prints a command's single result: document with --json, and otherwise the output of printText.
func (c *Console) PrintResult(document any, printText func()) error {
	c.hasResult = true
	if !c.JSON {
		printText()
		return c.GetWriteError()
	}
	encoder := json.NewEncoder(jsonEscaper{c.Out})
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(document)
}

// GetWriteError reports the first failure to write to stdout, such as a full disk.
func (c *Console) GetWriteError() error { return c.out.err }

// Printf prints text output, with control characters other than newlines escaped.
// With --json it writes to stderr, so that stdout has one document.
func (c *Console) Printf(format string, args ...any) { c.PrintStyled(Plain, format, args...) }

// Style is an ANSI SGR parameter.
type Style string

// The styles.
const (
	Plain  Style = ""
	Bold   Style = "1"
	Faint  Style = "2"
	Red    Style = "31"
	Green  Style = "32"
	Yellow Style = "33"
)

// PrintStyled is Printf in a style, where stdout is a terminal and NO_COLOR is not set.
func (c *Console) PrintStyled(style Style, format string, args ...any) {
	text := escapeControlsPerLine(fmt.Sprintf(format, args...))
	switch {
	case c.JSON:
		_, _ = io.WriteString(c.err, text)
	case c.usesColor && style != Plain:
		_, _ = fmt.Fprintf(c.Out, "\x1b[%sm%s\x1b[0m", style, text)
	default:
		_, _ = io.WriteString(c.Out, text)
	}
}

// ReportFailure reports the error that ends a command. With --json it is also the result, unless there is one already.
func (c *Console) ReportFailure(err error, status exit.Status) {
	message := c.err.redactSecrets(err.Error())
	problems, isProblems := errors.AsType[yamlfile.Problems](err)
	switch {
	case c.LogJSON:
		c.Log.Error(message, "exit_code", int(status))
	case isProblems: // editors look for file:line at the start of a line
		_, _ = fmt.Fprintln(c.err, escapeControlsPerLine(message))
	default:
		_, _ = fmt.Fprintln(c.err, "snowmend:", escapeControlsPerLine(message))
	}
	if c.JSON && !c.hasResult {
		_ = c.PrintResult(failure{Status: status.String(), ExitCode: int(status), Error: message, Problems: c.FormatProblems(problems)}, nil)
	}
}

type failure struct {
	Status   string    `json:"status"`
	ExitCode int       `json:"exit_code"`
	Error    string    `json:"error"`
	Problems []Problem `json:"problems,omitempty"`
}

// Problem is the JSON form of an error at a file position.
type Problem struct {
	File    string `json:"file"`
	Line    int    `json:"line,omitempty"`
	Column  int    `json:"column,omitempty"`
	Message string `json:"message"`
}

// FormatProblems converts problems to their JSON form, with secrets redacted.
func (c *Console) FormatProblems(problems yamlfile.Problems) []Problem {
	list := make([]Problem, len(problems))
	for i, p := range problems {
		list[i] = Problem{File: p.At.File, Line: p.At.Line, Column: p.At.Column, Message: c.RedactSecrets(p.Message)}
	}
	return list
}

// checkedWriter stores its first write error, so that callers need not check each write.
type checkedWriter struct {
	writer io.Writer
	err    error
}

func (w *checkedWriter) Write(text []byte) (n int, err error) {
	if w.err == nil {
		n, w.err = w.writer.Write(text)
	}
	return n, w.err
}
