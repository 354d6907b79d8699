package main

import (
	"bytes"
	"encoding/json"
	"flag"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	mt "github.com/snowmend/snowmend/internal/manifest/manifesttest"
	"github.com/snowmend/snowmend/internal/testing/engine/bucket"
)

var manifestBinary = flag.String("manifest-binary", "snowmend", "the program that the manifest tests run, such as a release build")

// batchFixture runs the binary in a temporary directory, against emulators of a batch pipeline's services.
type batchFixture struct {
	*mt.Dynamo
	t   *testing.T
	dir string
	env map[string]string
}

func newBatchFixture(t *testing.T) *batchFixture {
	dynamo, dir := mt.StartDynamo(t), t.TempDir()
	env := mt.AWSEnv(dynamo.URL)
	// A time zone far from UTC exposes any time that is parsed as local.
	maps.Copy(env, map[string]string{"TZ": "America/Los_Angeles", "HOME": dir, "PATH": os.Getenv("PATH")})
	return &batchFixture{dynamo, t, dir, env}
}

// writeArchive writes a run directory and returns its path relative to r.dir.
func (r *batchFixture) writeArchive(events []mt.Event) string {
	return "archive/" + filepath.Base(mt.WriteRun(r.t, filepath.Join(r.dir, "archive"), events))
}

// uploadArchive is writeArchive for S3, and returns a URL.
func (r *batchFixture) uploadArchive(events []mt.Event) string {
	path := r.writeArchive(events)
	r.env["AWS_ENDPOINT_URL_S3"] = bucket.StartS3(r.t, filepath.Join(r.dir, "archive"))
	return "s3://" + path
}

type batchProcess struct {
	*exec.Cmd
	t              *testing.T
	stdout, stderr bytes.Buffer
}

func (r *batchFixture) startCommand(args ...string) *batchProcess {
	r.t.Helper()
	process := &batchProcess{Cmd: exec.CommandContext(r.t.Context(), *manifestBinary, append([]string{"manifest"}, args...)...), t: r.t}
	process.Dir, process.Stdout, process.Stderr = r.dir, &process.stdout, &process.stderr
	for name, value := range r.env {
		process.Env = append(process.Env, name+"="+value)
	}
	mt.RequireNoError(r.t, process.Start())
	return process
}

func (r *batchFixture) runCommand(status int, args ...string) *batchProcess {
	r.t.Helper()
	return r.startCommand(args...).assertExitStatus(status)
}

func (p *batchProcess) assertExitStatus(status int) *batchProcess {
	p.t.Helper()
	_ = p.Wait() // the exit status is checked below
	p.t.Logf("%s\n%s%s", strings.Join(p.Args[1:], " "), &p.stdout, &p.stderr)
	if actual := p.ProcessState.ExitCode(); actual != status {
		p.t.Fatalf("exit status %d, expected %d", actual, status)
	}
	return p
}

func (p *batchProcess) assertOutput(parts ...string) {
	p.t.Helper()
	for _, part := range parts {
		if !strings.Contains(p.stdout.String()+p.stderr.String(), part) {
			p.t.Errorf("the output lacks %q", part)
		}
	}
}

// assertJSON checks members of the JSON result, and returns all of it.
func (p *batchProcess) assertJSON(expected map[string]any) (actual map[string]any) {
	p.t.Helper()
	mt.RequireNoError(p.t, json.Unmarshal(p.stdout.Bytes(), &actual))
	for name, value := range expected {
		if count, ok := value.(int); ok {
			value = float64(count)
		}
		if actual[name] != value {
			p.t.Errorf("%s is %v, expected %v", name, actual[name], value)
		}
	}
	return actual
}
