package main

import (
	"fmt"
	"strings"
	"time"

	"github.com/kballard/go-shellquote"

	"github.com/snowmend/snowmend/generate"
	"github.com/snowmend/snowmend/generate/query"
	"github.com/snowmend/snowmend/internal/recovery"
)

// formatApplyCommand returns the command line that applies exactly plan, with limits.
func (f planFlags) formatApplyCommand(a *app, plan *generate.Plan, limits limitFlags) string {
	return strings.Join(f.listApplyArguments(a, plan, limits), " ")
}

// wrapCommand puts a long command on several lines, for a SQL comment.
func wrapCommand(arguments []string) []string {
	const maxWidth = 112
	lines := []string{arguments[0]}
	for _, argument := range arguments[1:] {
		if last := &lines[len(lines)-1]; len(*last)+1+len(argument) <= maxWidth {
			*last += " " + argument
		} else {
			*last += ` \`
			lines = append(lines, "  "+argument)
		}
	}
	return lines
}

// listApplyArguments returns the shell-quoted arguments of formatApplyCommand, each flag joined to its value.
func (f planFlags) listApplyArguments(a *app, plan *generate.Plan, limits limitFlags) []string {
	line := f.startCommandLine(a, "apply")
	if limits.MaxRows > 0 {
		line.addFlag("max-rows", fmt.Sprint(limits.MaxRows))
	}
	line.addFlag("max-held", limits.MaxHeld.Text)
	line.addFlag("max-unmatched", limits.MaxUnmatched.Text)
	line.addPlanFlags(f, plan.Window)
	line.addFlag("expect", plan.Hash)
	return line.words
}

// setHeldCommands sets HeldCommand in report and in the reports that it resumed, where events are held.
func (f planFlags) setHeldCommands(a *app, report *recovery.Report) {
	for _, report := range report.ListRuns() {
		if report.Held > 0 {
			line := f.startCommandLine(a, "held")
			line.addPlanFlags(f, report.Window)
			report.HeldCommand = strings.Join(line.words, " ")
		}
	}
}

// commandLine is a command for the user to run. Its words are shell-quoted, with secrets redacted.
type commandLine struct {
	app   *app
	words []string
}

func (f planFlags) startCommandLine(a *app, command string) *commandLine {
	line := &commandLine{a, []string{"snowmend " + command}}
	for _, path := range f.Recipes {
		line.words = append(line.words, shellquote.Join(path))
	}
	return line
}

// addFlag adds the flag once for each value that is not empty.
func (l *commandLine) addFlag(flag string, values ...string) {
	for _, value := range values {
		if value != "" {
			l.words = append(l.words, shellquote.Join("--"+flag, l.app.RedactSecrets(value)))
		}
	}
}

// addSettingFlags adds the flags that selected this process's warehouse, tables and registries.
func (l *commandLine) addSettingFlags() {
	flags := l.app.flags
	l.addFlag("config", flags.Config)
	l.addFlag("warehouse", flags.Warehouse)
	l.addFlag("good", flags.Good)
	l.addFlag("failed", flags.Failed)
	l.addFlag("iglu", flags.Iglu...)
	l.addFlag("pii", flags.PII)
	l.addFlag("skip-schemas", flags.SkipSchemas...)
	l.addFlag("legacy-columns", flags.LegacyColumns...)
	l.addFlag("endpoint", flags.Endpoint)
	l.addFlag("impersonate", flags.Impersonate)
}

// addPlanFlags adds the flags that reproduce this process's plan for window.
func (l *commandLine) addPlanFlags(f planFlags, window query.Window) {
	flags := l.app.flags
	l.addFlag("max-bytes", flags.MaxBytes)
	l.addFlag("timeout", flags.Timeout)
	l.addFlag("schema", f.Schema)
	l.addFlag("to", f.To)
	l.addSettingFlags()
	if f.Lookback != nil {
		l.addFlag("lookback", time.Duration(*f.Lookback).String())
	}
	if f.AddColumns {
		l.words = append(l.words, "--add-columns")
	}
	if f.AllowPossibleDuplicates {
		l.words = append(l.words, "--allow-possible-duplicates")
	}
	if f.LoadTstamp == "keep" {
		l.addFlag("load-tstamp", f.LoadTstamp)
	}
	l.addFlag("since", window.Since.Format(time.RFC3339Nano))
	l.addFlag("until", window.Until.Format(time.RFC3339Nano))
}
