//go:build unix && cgo

package main

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/snowmend/snowmend/internal/demo"
)

func TestTheReadmeShowsRealOutput(t *testing.T) {
	t.Parallel()
	directory := t.TempDir()
	if _, err := demo.BuildDirectory(t.Context(), directory, time.Now()); err != nil {
		t.Fatal(err)
	}
	replayTranscript(t, "README.md", directory)
}

func TestTheTutorialShowsRealOutput(t *testing.T) {
	t.Parallel()
	replayTranscript(t, "docs/tutorial.md", t.TempDir())
}

var (
	// transcriptBlockPattern is a console block, or a YAML block after a sentence that ends with its file's name.
	transcriptBlockPattern = regexp.MustCompile("(?s)(?:```console|`([^`\n]+)`:\n\n```yaml)\n(.*?)```")
	// variableTokenPattern matches tokens that differ between runs: run ids, hashes, times, ages and bar charts.
	variableTokenPattern = regexp.MustCompile(`\d{8}-\d{6}-\w{6}|\b[0-9a-f]{16}\b|\d{4}-\d\d-\d\d[T ][\d:]+Z?|\d+[smhd] ago|[·▁-█]+`)
)

// transcriptRunner runs the commands of a documentation page and compares their output.
type transcriptRunner struct {
	*testing.T
	directory string
	// actual has this run's ids, hashes and times, by the ones that the page shows.
	actual map[string]string
}

func replayTranscript(t *testing.T, page, directory string) {
	f, commands := transcriptRunner{t, directory, map[string]string{}}, 0
	for _, block := range transcriptBlockPattern.FindAllStringSubmatch(readPage(t, page), -1) {
		if file := block[1]; file != "" {
			f.saveOrCompare(file, block[2])
			continue
		}
		for _, step := range strings.Split("\n"+block[2], "\n$ ")[1:] {
			line, documented, _ := strings.Cut(step, "\n")
			f.runCommand(line, documented)
			commands++
		}
	}
	if commands == 0 {
		t.Fatalf("%s shows no command", page)
	}
}

func (f *transcriptRunner) saveOrCompare(file, documented string) {
	path := filepath.Join(f.directory, file)
	if text, err := os.ReadFile(path); err == nil && string(text) != documented {
		f.Fatalf("%s is not as shown:\n%s", file, text)
	}
	if err := os.WriteFile(path, []byte(documented), 0o644); err != nil {
		f.Fatal(err)
	}
}

func (f *transcriptRunner) runCommand(line, documented string) {
	if directory, ok := strings.CutPrefix(line, "cd "); ok {
		f.directory = filepath.Join(f.directory, directory)
		return
	}
	var logs bytes.Buffer
	shell := exec.CommandContext(f.Context(), "sh", "-c", variableTokenPattern.ReplaceAllStringFunc(line, func(token string) string { return f.actual[token] }))
	shell.Dir, shell.Stderr = f.directory, &logs
	shell.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + f.directory}
	output, err := shell.Output()
	if err != nil {
		f.Fatalf("%s: %v\n%s", line, err, &logs)
	}
	found := compileOutputPattern(documented).FindStringSubmatch(normalizeLines(string(output)))
	if found == nil {
		f.Fatalf("$ %s\nprints\n%s\nbut the page shows\n%s", line, output, documented)
	}
	for i, token := range variableTokenPattern.FindAllString(documented, -1) {
		f.actual[token] = found[i+1]
	}
}

// compileOutputPattern has a group for each varying token, and lets "..." stand for any lines.
func compileOutputPattern(documented string) *regexp.Regexp {
	pattern := variableTokenPattern.ReplaceAllLiteralString(regexp.QuoteMeta(normalizeLines(documented)), "("+variableTokenPattern.String()+")")
	return regexp.MustCompile("^" + strings.ReplaceAll(pattern, `\.\.\.`+"\n", `(?:.*\n)*?`) + "$")
}

// normalizeLines drops blank lines and padding, which depends on the lines left out.
func normalizeLines(text string) (normalized string) {
	for line := range strings.Lines(text) {
		if words := strings.Fields(line); len(words) > 0 {
			normalized += strings.Join(words, " ") + "\n"
		}
	}
	return normalized
}
