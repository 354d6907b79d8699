//go:build unix

package main

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/snowmend/snowmend/internal/console"
	"github.com/snowmend/snowmend/internal/exit"
)

func TestASignalCancelsACommandThatOnlyReads(t *testing.T) {
	requested := make(chan struct{})
	markRequested := sync.OnceFunc(func() { close(requested) })
	registry := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, request *http.Request) {
		markRequested()
		<-request.Context().Done()
	}))
	defer registry.Close()

	var stdout strings.Builder
	command := exec.Command("snowmend", "test", "--json", "--iglu", registry.URL, "--schema", "iglu:com.acme/user/jsonschema/1-0-0")
	command.Stdout = &stdout
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	ended := make(chan error, 1)
	go func() { ended <- command.Wait() }()
	select {
	case <-requested:
	case err := <-ended:
		t.Fatalf("ended before asking the registry: %v\n%s", err, &stdout)
	}
	if err := command.Process.Signal(syscall.SIGTERM); err != nil {
		t.Fatal(err)
	}
	waitErr := <-ended
	if code := command.ProcessState.ExitCode(); code != int(exit.Interrupted) || !strings.Contains(stdout.String(), `"status": "interrupted"`) {
		t.Errorf("exit status %d (%v)\n%s", code, waitErr, &stdout)
	}
}

func TestSecondSignalCancelsGracefulShutdown(t *testing.T) {
	a := &app{Console: console.New(nil, io.Discard, io.Discard, console.Options{})}
	signals := make(chan os.Signal)
	a.handleSignals(signals)
	drained := a.enableGracefulShutdown()
	signals <- os.Interrupt
	<-drained.Done()
	if a.ctx.Err() != nil {
		t.Error("the first signal cancelled the current operation")
	}
	signals <- os.Interrupt
	<-a.ctx.Done()
}
