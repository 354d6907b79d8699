package main

import (
	"github.com/alecthomas/kong"
)

// command is one entry of the command line. Each command's file adds its own to commands.
type command struct {
	help string
	// grammar points to a kong struct with a method Run(*app) error, and a method Help() string for examples.
	grammar any
	// standalone commands do not load the settings, so invalid settings do not block them.
	standalone bool
}

var commands = map[string]command{}

// sections order the commands in the help.
var sections = []struct {
	title    string
	commands []string
}{
	{"Get started:", []string{"demo", "init", "doctor"}},
	{"Write a recipe:", []string{"inspect", "suggest", "test", "held"}},
	{"Recover events:", []string{"sql", "stage", "apply", "watch"}},
	{"Look back:", []string{"runs", "undo"}},
	{"More:", []string{"import", "columns", "manifest", "completion"}},
}

const description = `Recover Snowplow failed events with SQL, inside your warehouse.

Try it on a warehouse of its own:

	snowmend demo

Then on yours:

	snowmend init
	snowmend suggest > fix.yaml
	snowmend apply fix.yaml`

func newParser(flags *globalFlags) *kong.Kong {
	options := []kong.Option{
		kong.Name("snowmend"),
		kong.Description(description),
		kong.Vars{"version": "snowmend " + buildVersion()},
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, FlagsLast: true, WrapUpperBound: 120}),
		kong.ExplicitGroups([]kong.Group{
			{Key: "output", Title: "Output:"},
			{Key: "settings", Title: "Settings (--good is also \"good\" in snowmend.yaml, and SNOWMEND_GOOD):"},
		}),
	}
	for _, section := range sections {
		for _, name := range section.commands {
			if command, ok := commands[name]; ok {
				options = append(options, kong.DynamicCommand(name, command.help, section.title, command.grammar))
			}
		}
	}
	return kong.Must(flags, options...)
}
