package main

import (
	"errors"
	"flag"
	"os/exec"
	"runtime/debug"
	"slices"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

var update = flag.Bool("update", false, "rewrite the expected files in the scripts")

// scriptCommands are the commands that scripts may use, besides testscript's own. Test files add theirs.
var scriptCommands = map[string]func(*testscript.TestScript, bool, []string){"exits": assertExitStatus}

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"snowmend": main}) }

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:           "../../testdata/scripts",
		Cmds:          scriptCommands,
		UpdateScripts: *update,
		Condition: func(name string) (bool, error) {
			if name != "duckdb" {
				return false, errors.New("the only added condition is [duckdb]")
			}
			info, _ := debug.ReadBuildInfo()
			return slices.Contains(info.Settings, debug.BuildSetting{Key: "CGO_ENABLED", Value: "1"}), nil
		},
	})
}

// assertExitStatus runs a program and asserts its exit status: exits 2 snowmend test broken.yaml.
func assertExitStatus(script *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 2 {
		script.Fatalf("usage: exits STATUS PROGRAM [ARGUMENT...]")
	}
	err := script.Exec(args[1], args[2:]...)
	status := 0
	if exited, ok := errors.AsType[*exec.ExitError](err); ok {
		status = exited.ExitCode()
	} else {
		script.Check(err)
	}
	if strconv.Itoa(status) != args[0] {
		script.Fatalf("exit status %d, expected %s", status, args[0])
	}
}
