//go:build unix && cgo

package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/snowmend/snowmend/internal/demo"
	"github.com/snowmend/snowmend/internal/exit"
	"github.com/snowmend/snowmend/internal/importer"
	mt "github.com/snowmend/snowmend/internal/manifest/manifesttest"
	"github.com/snowmend/snowmend/internal/testing/engine/bucket"
	"github.com/snowmend/snowmend/schema/schematest"
)

// demoRequestAddress is in the raw request of each of the demo's bad rows, and nowhere else.
const demoRequestAddress = "198.51.100.7"

// importFixture is the demo's directory, with a temporary directory of its own.
type importFixture struct {
	*testing.T
	directory, temporaryDirectory string
	env                           []string
}

func newImportFixture(t *testing.T) *importFixture {
	t.Parallel()
	f := &importFixture{T: t, directory: t.TempDir(), temporaryDirectory: t.TempDir()}
	_, err := demo.BuildDirectory(t.Context(), f.directory, time.Now())
	mt.RequireNoError(t, err)
	f.env = []string{"HOME=" + f.directory, "TMPDIR=" + f.temporaryDirectory}
	return f
}

func (f *importFixture) newCommand(arguments ...string) *exec.Cmd {
	command := exec.CommandContext(f.Context(), "snowmend", append([]string{"import", "--into", "imported", "--json"}, arguments...)...)
	command.Dir, command.Env = f.directory, f.env
	return command
}

func (f *importFixture) runImport(paths ...string) (counts importer.Counts) {
	f.Helper()
	output, err := f.newCommand(paths...).Output()
	if err != nil || json.Unmarshal(output, &counts) != nil {
		f.Fatalf("%v: %s", err, output)
	}
	return counts
}

// stopAfterFirstBatch imports the demo's files, and stdin so that the import cannot finish. It returns the exit status after signal.
func (f *importFixture) stopAfterFirstBatch(signal syscall.Signal) int {
	command := f.newCommand("bad-rows", "-", "--batch-rows", "100", "--verbose")
	stdin, log := schematest.Must(command.StdinPipe()), bufio.NewScanner(schematest.Must(command.StderrPipe()))
	defer stdin.Close()
	mt.RequireNoError(f, command.Start())
	for log.Scan() {
		if strings.Contains(log.Text(), "loaded a batch") {
			break
		}
	}
	mt.RequireNoError(f, command.Process.Signal(signal))
	_ = command.Wait() // the caller checks the status
	return command.ProcessState.ExitCode()
}

func TestTheImportPageShowsRealOutput(t *testing.T) {
	replayTranscript(t, "docs/import.md", newImportFixture(t).directory)
}

func TestImportFinishesAfterSignals(t *testing.T) {
	f := newImportFixture(t)
	schematest.AssertEqual(t, f.stopAfterFirstBatch(syscall.SIGINT), int(exit.Interrupted))
	if remaining := schematest.Must(os.ReadDir(f.temporaryDirectory)); len(remaining) > 0 {
		t.Errorf("an interrupt left %v", remaining)
	}
	schematest.Must(demo.BuildDirectory(t.Context(), f.directory, time.Now()))

	f.stopAfterFirstBatch(syscall.SIGKILL)
	if counts := f.runImport("bad-rows"); counts.Duplicates < 100 || counts.Imported == 0 || counts.Duplicates+counts.Imported != 322 {
		t.Errorf("after a kill, the counts are %+v", counts)
	}
	schematest.AssertEqual(t, f.runImport("bad-rows"), importer.Counts{Read: 325, Duplicates: 322, NeedsReplay: 3})
	inspect := exec.CommandContext(t.Context(), "snowmend", "inspect", "--failed", "imported", "--since", "9d")
	inspect.Dir, inspect.Env = f.directory, f.env
	if output := schematest.Must(inspect.Output()); !bytes.Contains(output, []byte("Failed events: 322.")) {
		t.Errorf("expected each row once:\n%s", output)
	}
	mt.RequireNoError(t, filepath.WalkDir(f.temporaryDirectory, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && bytes.Contains(schematest.Must(os.ReadFile(path)), []byte(demoRequestAddress)) {
			t.Errorf("%s holds the raw request", path)
		}
		return err
	}))
}

func TestImportFromBuckets(t *testing.T) {
	f := newImportFixture(t)
	badRows := filepath.Join(f.directory, "bad-rows")
	for name, value := range mt.AWSEnv(bucket.StartS3(t, badRows)) {
		f.env = append(f.env, name+"="+value)
	}
	f.env = append(f.env, "AWS_REGION=", "STORAGE_EMULATOR_HOST="+bucket.StartGCS(t, badRows))
	schematest.AssertEqual(t, f.runImport("s3://bad-rows", "gs://bad-rows"), importer.Counts{Read: 650, Imported: 322, Duplicates: 322, NeedsReplay: 6})
}
