package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/kballard/go-shellquote"

	"github.com/snowmend/snowmend/internal/console"
	"github.com/snowmend/snowmend/internal/demo"
	"github.com/snowmend/snowmend/internal/exit"
	"github.com/snowmend/snowmend/internal/settings"
)

func init() {
	commands["demo"] = command{help: "Build a small shop's warehouse, and walk through a recovery on it.", grammar: &demoCommand{}, standalone: true}
}

type demoCommand struct {
	Dir string `arg:"" optional:"" default:"snowmend-demo" help:"A new directory, or one that the demo created (default: snowmend-demo)."`
}

func (*demoCommand) Help() string {
	return `It needs no account and no network, and ignores your settings. The directory is kept, with events still to recover.
Run it again to start afresh; a file of the demo's that you have edited is kept as NAME.bak.

	snowmend demo
	cd snowmend-demo && snowmend inspect`
}

const (
	demoRecipe = "recipes/release.yaml"
	demoSQL    = "recover.sql"
)

func (c *demoCommand) Run(a *app) error {
	// An inherited SNOWMEND_WAREHOUSE must not redirect the demo's apply to real tables.
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "SNOWMEND_") {
			_ = os.Unsetenv(name) // fails only for a name that no variable has
		}
	}
	directory := c.Dir // parsing the steps' commands resets c
	size, err := demo.BuildDirectory(a.ctx, directory, time.Now())
	if errors.Is(err, demo.ErrForeignDirectory) {
		return exit.Refused.MarkError(err)
	}
	if err != nil {
		return fmt.Errorf("build the demo: %w", err)
	}
	if err := os.Chdir(directory); err != nil {
		return err
	}
	a.Printf("Built a shop's warehouse in %s: %s good events, and %s that failed.\n",
		directory, humanize.Comma(int64(size.Good)), humanize.Comma(int64(size.Failed)))
	if err := runDemoSteps(a); err != nil {
		return err
	}
	result := struct {
		Directory string    `json:"folder"`
		Events    demo.Size `json:"events"`
	}{directory, size}
	return a.PrintResult(result, func() {
		a.PrintStyled(console.Bold, "\nYour turn. The website's failures and the searches are still to recover:\n")
		if _, err := exec.LookPath("snowmend"); err != nil {
			a.Printf("  go install ./cmd/snowmend    # or put this program on your PATH some other way\n")
		}
		a.Printf("  %s\n  snowmend inspect\n  snowmend apply recipes\n  snowmend suggest > fix.yaml\n  snowmend runs\n",
			shellquote.Join("cd", directory))
	})
}

func runDemoSteps(a *app) error {
	for i, step := range []struct {
		title, line string
		show        func(a *app, args []string) error
	}{
		{"The problem: what failed, and why?", "snowmend inspect", showCommand},
		{"snowmend drafts a recipe from that.", "snowmend suggest", showCommand},
		{"Here is the part about the last release, finished and given examples.", "cat " + demoRecipe, showFile},
		{"The recipe becomes one INSERT, which you can review or run by hand.", "snowmend sql " + demoRecipe + " > " + demoSQL, saveSQL},
		{"Try it in a table of its own.", "snowmend stage " + demoRecipe, showCommand},
		{"Apply it. An event goes in whole and valid, or is held with a reason.", "snowmend apply " + demoRecipe + " --yes", showCommand},
	} {
		a.PrintStyled(console.Bold, "\n%d. %s\n", i+1, step.title)
		a.PrintStyled(console.Green, "$ %s\n", step.line)
		if err := step.show(a, strings.Fields(step.line)[1:]); err != nil {
			return fmt.Errorf("%s: %w", step.line, err)
		}
	}
	return nil
}

func showFile(a *app, args []string) error {
	text, err := os.ReadFile(args[0])
	a.Printf("%s", text)
	return err
}

func showCommand(a *app, args []string) error {
	if a.JSON { // stdout is for the demo's own document
		return runSubcommand(a, args, os.Stderr)
	}
	return runSubcommand(a, args, os.Stdout)
}

// saveSQL runs a command line that ends in "> FILE", and prints the SQL's unindented lines and top-level comments.
func saveSQL(a *app, args []string) error {
	var output bytes.Buffer
	if err := runSubcommand(a, args[:len(args)-2], &output); err != nil {
		return err
	}
	file, lines := args[len(args)-1], strings.Split(strings.TrimSpace(output.String()), "\n")
	for _, line := range lines {
		if !strings.HasPrefix(line, " ") || strings.HasPrefix(line, "  --") {
			a.Printf("%s\n", line)
		}
	}
	a.PrintStyled(console.Faint, "That is its outline; %s has all %d lines.\n", file, len(lines))
	return os.WriteFile(file, output.Bytes(), 0o644)
}

// runSubcommand runs args in this process, with only the working directory's settings.
func runSubcommand(parent *app, args []string, stdout io.Writer) error {
	selected, err := newParser(&globalFlags{}).Parse(args)
	if err != nil {
		return err
	}
	options := parent.Options
	options.JSON, options.Quiet = false, !options.Verbose
	a := &app{Console: console.New(os.Stdin, stdout, os.Stderr, options), ctx: parent.interrupted, interrupted: parent.interrupted}
	if a.settings, err = settings.Load(a.flags); err != nil {
		return err
	}
	return cmp.Or(selected.Run(a), a.GetWriteError())
}
