// Command share runs a command beside one Trino server, so that each test package does not start and warm up its own.
//
//	go run ./internal/testing/engine/trino/share go test ./...
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"

	"github.com/snowmend/snowmend/internal/testing/engine"
	"github.com/snowmend/snowmend/internal/testing/engine/trino"
)

func main() {
	if err := runWithServer(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func runWithServer(arguments []string) error {
	if len(arguments) == 0 {
		return errors.New("usage: share COMMAND [ARGUMENT...]")
	}
	command := exec.Command(arguments[0], arguments[1:]...)
	command.Stdout, command.Stderr = os.Stdout, os.Stderr
	server, err := trino.StartServer(context.Background())
	if errors.Is(err, engine.ErrNotInstalled) {
		return command.Run() // the tests report the missing engine
	} else if err != nil {
		return err
	}
	command.Env = append(os.Environ(), "SNOWMEND_TEST_TRINO="+server.(*trino.Engine).Address)
	return errors.Join(command.Run(), server.Close())
}
