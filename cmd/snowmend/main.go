// Snowmend recovers Snowplow failed events with SQL, inside the warehouse.
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
	"github.com/willabides/kongplete"

	"github.com/snowmend/snowmend/generate/recipe"
	"github.com/snowmend/snowmend/internal/console"
	"github.com/snowmend/snowmend/internal/exit"
	"github.com/snowmend/snowmend/internal/ledger"
	"github.com/snowmend/snowmend/internal/recovery"
	"github.com/snowmend/snowmend/internal/settings"
	"github.com/snowmend/snowmend/warehouse"
)

// version is set by the release build.
var version string

// globalFlags are the flags that every command takes.
type globalFlags struct {
	Version  kong.VersionFlag `help:"Print the version."`
	Output   console.Options  `embed:"" group:"output"`
	Settings settings.Flags   `embed:"" group:"settings"`
}

func main() {
	log.SetOutput(io.Discard) // libraries' log lines would be neither JSON nor redacted
	os.Exit(int(runCommandLine(os.Args[1:])))
}

func runCommandLine(args []string) exit.Status {
	var flags globalFlags
	parser := newParser(&flags)
	kongplete.Complete(parser)
	if len(args) == 0 || args[0] == "help" {
		args = append(args[min(len(args), 1):], "--help")
	}
	if args[0] == "version" {
		args[0] = "--version"
	}
	selected, err := parseArguments(parser, args)
	if err != nil {
		options := console.Options{JSON: slices.Contains(args, "--json"), LogJSON: slices.Contains(args, "--log-json")}
		output := console.New(os.Stdin, os.Stdout, os.Stderr, options)
		output.AddSecrets(findSecrets(args)...)
		output.ReportFailure(addHelpHint(err), exit.Usage)
		return exit.Usage
	}

	a := &app{Console: console.New(os.Stdin, os.Stdout, os.Stderr, flags.Output), flags: flags.Settings}
	a.AddSecrets(findSecrets(args)...)
	a.listenForSignals()
	if name, _, _ := strings.Cut(selected.Command(), " "); !commands[name].standalone {
		a.settings, err = settings.Load(a.flags)
	}
	if command, ok := selected.Selected().Target.Addr().Interface().(recipeCommand); ok {
		command.logSkippedRecipes(a)
	}
	if err == nil {
		err = cmp.Or(selected.Run(a), a.GetWriteError())
	}
	if err == nil {
		return exit.Done
	}
	status := resolveExitStatus(err, a.interrupted.Err() != nil)
	if status == exit.Interrupted && err.Error() == context.Canceled.Error() {
		err = errors.New("interrupted")
	}
	if status == exit.Failed || status == exit.Usage {
		a.hideUnknownTableNames()
	}
	a.ReportFailure(err, status)
	return status
}

// resolveExitStatus maps err to an exit status. interrupted is true after a signal.
func resolveExitStatus(err error, interrupted bool) exit.Status {
	status, marked := exit.FindStatus(err)
	_, inRecipe := errors.AsType[recipe.Problems](err)
	switch {
	case interrupted && (!marked || errors.Is(err, context.Canceled)):
		return exit.Interrupted
	case marked:
		return status
	case inRecipe, errors.Is(err, recovery.ErrNoRun):
		return exit.Usage
	case errors.Is(err, warehouse.ErrLocked), errors.Is(err, ledger.ErrHeld), errors.Is(err, ledger.ErrLost):
		return exit.Locked
	case recovery.IsRejection(err):
		return exit.Refused
	}
	return exit.Failed
}

func addHelpHint(err error) error {
	command := "snowmend"
	if parse, ok := errors.AsType[*kong.ParseError](err); ok && parse.Context != nil && parse.Context.Selected() != nil {
		command = parse.Context.Selected().FullPath()
	}
	return fmt.Errorf("%w\nSee \"%s --help\"", err, command)
}

func buildVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" && info.Main.Version != "" {
		return info.Main.Version
	}
	return cmp.Or(version, "(devel)")
}
