package main

import (
	"io"
	"strings"

	"github.com/snowmend/snowmend/generate/pii"
	"github.com/snowmend/snowmend/internal/inspect"
	"github.com/snowmend/snowmend/internal/suggest"
)

func init() {
	commands["suggest"] = command{help: "Print a draft recipe for the events that are failing.", grammar: &suggestCommand{}}
}

type suggestCommand struct {
	scopeFlags
	Lossy bool `help:"Leave in the steps that lose data: truncate, clamp, round, prune, set to null and discard. They are otherwise commented out, as guesses always are."`
}

func (*suggestCommand) Help() string {
	return `Samples each kind of failure, evaluates steps in order of data loss, and reports how many samples each rule repairs.
The recipe goes to stdout, and holds no value from a payload. Nothing is written to the warehouse.

	snowmend suggest > fix.yaml
	snowmend suggest --since 30d --app-id ios --lossy > fix.yaml`
}

func (c *suggestCommand) Run(a *app) (err error) {
	if err := a.settings.RequireKeys("warehouse", "good", "failed", "iglu"); err != nil {
		return err
	}
	request := suggest.Request{PII: &pii.Config{}, Lossy: c.Lossy, Stage: c.formatStageCommand(a), Redact: a.RedactSecrets}
	request.SkipSchemas, request.LegacySchemas = a.settings.SkipSchemas, a.settings.LegacyColumns
	if request.Resolver, err = a.newResolver(); err != nil {
		return err
	}
	// suggest writes no rows, so the pii setting is optional.
	if a.settings.PII != "" {
		if request.PII, err = a.loadPIIConfig(); err != nil {
			return err
		}
	}
	return c.withScope(a, func(scope *inspect.Scope) error {
		progress := a.StartProgress("sampling", 0)
		suggestion, err := suggest.Suggest(a.ctx, scope, request)
		progress.RemoveBar()
		if err != nil {
			return err
		}
		suggestion.LogSummary(a.Log)
		return a.PrintResult(suggestion, func() { _, _ = io.WriteString(a.Out, suggestion.Recipe) })
	})
}

func (c *suggestCommand) formatStageCommand(a *app) string {
	return strings.Join(c.startWindowCommand(a, "stage fix.yaml").words, " ")
}
