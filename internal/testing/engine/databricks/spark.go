package databricks

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/snowmend/snowmend/internal/testing/engine"
)

//go:embed java
var javaFiles embed.FS

// functionList has a function that Databricks' SQL reference documents on each line. Spark is made to reject all others.
//
//go:embed functions.txt
var functionList string

// metadataFunctions are the documented functions that only the driver and doctor call.
var metadataFunctions = []string{"current_version", "typeof"}

// spark is the Java process that runs statements.
type spark struct {
	process *exec.Cmd
	scratch string
	ended   chan struct{}
	waiting sync.Map // request id to chan Result

	inputLock sync.Mutex
	input     io.WriteCloser
}

type sparkRequest struct {
	ID     string            `json:"id"`
	Cancel bool              `json:"cancel,omitempty"`
	SQL    string            `json:"sql,omitempty"`
	Params map[string]string `json:"params,omitempty"`
	Zone   string            `json:"zone,omitempty"`
	ANSI   bool              `json:"ansi,omitempty"`
}

// startSpark takes Java options that override those in java/options.
func startSpark(ctx context.Context, options []string) (*spark, error) {
	home := engine.GetDirectory("databricks")
	if _, err := os.Stat(filepath.Join(home, "jars")); err != nil {
		return nil, fmt.Errorf("%w: no Spark in %s", engine.ErrNotInstalled, home)
	}
	jars := filepath.Join(home, "jars", "*")
	build, err := compileJavaSources(ctx, home, jars)
	if err != nil {
		return nil, err
	}
	s := &spark{ended: make(chan struct{})}
	if s.scratch, err = os.MkdirTemp("", "snowmend-spark-"); err != nil {
		return nil, err
	}
	s.process = exec.Command("java", slices.Concat([]string{"@" + filepath.Join(build, "java", "options")}, options, []string{
		"-Dlog4j2.configurationFile=" + filepath.Join(build, "java", "log4j2.properties"),
		"-Djava.io.tmpdir=" + s.scratch,
		"-cp", build + string(os.PathListSeparator) + jars, "Server",
	}, strings.Fields(functionList), metadataFunctions)...)
	s.process.Dir = s.scratch
	s.process.Env = append(os.Environ(), "SPARK_LOCAL_IP=127.0.0.1", "SPARK_LOCAL_HOSTNAME=localhost")
	s.process.Stderr = os.Stderr
	input, inputErr := s.process.StdinPipe()
	output, outputErr := s.process.StdoutPipe()
	if err := errors.Join(inputErr, outputErr, s.process.Start()); err != nil {
		return nil, errors.Join(err, os.RemoveAll(s.scratch))
	}
	s.input = input
	go s.dispatchResults(output)
	return s, nil
}

// compileJavaSources builds the Java sources, once for each version of them.
func compileJavaSources(ctx context.Context, home, jars string) (string, error) {
	names, _ := fs.Glob(javaFiles, "java/*") // fails only on a bad pattern
	digest := sha256.New()
	arguments := []string{"-J-XX:TieredStopAtLevel=1", "-proc:none", "-nowarn", "-d", ".", "-cp", jars}
	for _, name := range names {
		source, _ := javaFiles.ReadFile(name) // it is embedded
		digest.Write(source)
		if strings.HasSuffix(name, ".java") {
			arguments = append(arguments, name)
		}
	}
	build := filepath.Join(home, fmt.Sprintf("build-%.8x", digest.Sum(nil)))
	if _, err := os.Stat(build); err == nil {
		return build, nil
	}
	draft, err := os.MkdirTemp(home, "draft-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(draft)
	if err := os.CopyFS(draft, javaFiles); err != nil {
		return "", err
	}
	javac := exec.CommandContext(ctx, "javac", arguments...)
	javac.Dir = draft
	if output, err := javac.CombinedOutput(); err != nil {
		return "", fmt.Errorf("javac: %w\n%s", err, output)
	}
	if err := os.Rename(draft, build); err != nil && !errors.Is(err, fs.ErrExist) { // another process may have built it too
		return "", err
	}
	return build, nil
}

func (s *spark) dispatchResults(output io.Reader) {
	defer close(s.ended)
	for replies := json.NewDecoder(output); ; {
		var reply struct {
			ID string
			Result
		}
		if replies.Decode(&reply) != nil {
			return
		}
		if waiter, ok := s.waiting.LoadAndDelete(reply.ID); ok {
			waiter.(chan Result) <- reply.Result
		}
	}
}

// runStatement applies non-default time zone and mode settings, as a workspace can, unless the session sets them.
func (s *spark) runStatement(ctx context.Context, statement Statement) Result {
	id, reply := rand.Text(), make(chan Result, 1)
	s.waiting.Store(id, reply)
	s.sendRequest(sparkRequest{
		ID: id, SQL: statement.SQL, Params: statement.Params,
		Zone: cmp.Or(statement.Settings["timezone"], "America/Los_Angeles"), ANSI: statement.Settings["ansi_mode"] == "true",
	})
	defer context.AfterFunc(ctx, func() { s.sendRequest(sparkRequest{ID: id, Cancel: true}) })()
	select {
	case result := <-reply:
		return result
	case <-s.ended:
		return Result{Error: "[SPARK_HAS_DIED] This is a fault of the test engine.", State: "XX000"}
	}
}

func (s *spark) sendRequest(request sparkRequest) {
	s.inputLock.Lock()
	defer s.inputLock.Unlock()
	_ = json.NewEncoder(s.input).Encode(request) // if Spark has died, run learns of it from ended
}

// stopProcess closes Spark's input. That also happens if this process is killed, so Spark never outlives it.
func (s *spark) stopProcess() error {
	s.input.Close()
	<-s.ended
	return errors.Join(s.process.Wait(), os.RemoveAll(s.scratch))
}
