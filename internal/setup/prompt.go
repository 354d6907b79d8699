// Package setup prompts for the settings and writes the settings file.
package setup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"

	"github.com/snowmend/snowmend/internal/console"
	"github.com/snowmend/snowmend/internal/exit"
	"github.com/snowmend/snowmend/internal/inspect"
	"github.com/snowmend/snowmend/internal/settings"
	"github.com/snowmend/snowmend/warehouse"
)

const (
	warehouseQuestion = `Which warehouse holds the events?
  bigquery://PROJECT
  snowflake://CONNECTION             a name in connections.toml
  databricks://PROFILE/WAREHOUSE_ID  a profile in .databrickscfg
  trino://USER@HOST:PORT/CATALOG
  athena://WORKGROUP/CATALOG
  duckdb:FILE`
	igluQuestion = "Where are the schemas? Name Enrich's resolver file, a directory that holds schemas/, or a registry's URL."
	piiQuestion  = `Does the pipeline use the PII pseudonymization enrichment?
Failed events hold their data in clear text. If it does, recovered data has to be hashed in the same way.
Name the enrichment's file, or type none.`
)

// Prompter prompts for the settings that Flags and the environment omit.
type Prompter struct {
	*console.Console
	Flags settings.Flags
	// Settings is overwritten after each answer. The functions below read it.
	Settings            *settings.Settings
	Connect             func() (warehouse.Warehouse, error)
	CheckTables         func(warehouse.Warehouse) error
	CheckIglu, CheckPII func() error
}

// Result describes the settings file that was written.
type Result struct {
	Failed string `json:"failed"`
	File   string `json:"file"`
	Good   string `json:"good"`
	Text   string `json:"-"`
}

// WriteSettings resolves and checks each setting, then creates the settings file. It fails if the file exists.
func (p *Prompter) WriteSettings(ctx context.Context) (*Result, error) {
	file := cmp.Or(p.Flags.Config, settings.FileName)
	if _, err := os.Lstat(file); !errors.Is(err, fs.ErrNotExist) {
		return nil, exit.Refused.Errorf(`%s exists already; edit it, or delete it to start again. "snowmend doctor" checks it`, file)
	}
	p.Flags.Config = os.DevNull // ignore every existing settings file
	if err := p.resolveSettings(ctx); err != nil {
		return nil, err
	}
	text, err := formatSettings(p.Settings, filepath.Dir(file))
	if err != nil {
		return nil, err
	}
	return &Result{Failed: p.Settings.Failed, File: file, Good: p.Settings.Good, Text: text}, os.WriteFile(file, []byte(text), 0o644)
}

func (p *Prompter) reloadSettings() error {
	loaded, err := settings.Load(p.Flags)
	if err == nil {
		*p.Settings = *loaded
	}
	return err
}

func (p *Prompter) resolveSettings(ctx context.Context) error {
	if err := p.reloadSettings(); err != nil {
		return err
	}
	var session warehouse.Warehouse
	err := p.resolveSetting(ctx, "warehouse", warehouseQuestion, nil, func(answer string) { p.Flags.Warehouse = answer }, func() (err error) {
		session, err = p.Connect()
		return err
	})
	if err != nil {
		return err
	}
	defer session.Close()
	if err := p.resolveTables(ctx, session); err != nil {
		return err
	}
	err = p.resolveSetting(ctx, "iglu", igluQuestion, nil, func(answer string) { p.Flags.Iglu = []string{answer} }, p.CheckIglu)
	if err != nil {
		return err
	}
	return p.resolveSetting(ctx, "pii", piiQuestion, nil, func(answer string) { p.Flags.PII = answer }, p.CheckPII)
}

func (p *Prompter) resolveTables(ctx context.Context, session warehouse.Warehouse) error {
	var found tableCandidates
	if p.Settings.RequireKeys("good", "failed") != nil {
		progress := p.StartProgress("looking for events tables", 0)
		var err error
		found, err = findTables(ctx, session)
		if progress.RemoveBar(); err != nil {
			p.Log.Warn("cannot look for the tables", "cause", err)
		}
	}
	err := p.resolveSetting(ctx, "failed", "Which table holds the failed events?", found.Failed, func(answer string) { p.Flags.Failed = answer }, func() error {
		_, err := inspect.ReadTable(ctx, session, p.Settings.Failed, true)
		return exit.Usage.MarkError(err)
	})
	if err != nil {
		return err
	}
	return p.resolveSetting(ctx, "good", "Which table holds the good events?", found.Good, func(answer string) { p.Flags.Good = answer }, func() error {
		if _, err := inspect.ReadTable(ctx, session, p.Settings.Good, false); err != nil {
			return exit.Usage.MarkError(err)
		}
		return p.CheckTables(session)
	})
}

// resolveSetting calls check if key is set, and otherwise prompts until an answer passes check.
func (p *Prompter) resolveSetting(ctx context.Context, key, question string, candidates []string, set func(string), check func() error) error {
	try := func(answer string) error {
		set(answer)
		if err := p.reloadSettings(); err != nil {
			return err
		}
		return check()
	}
	for i, candidate := range candidates {
		question += fmt.Sprintf("\n  %d. %s", i+1, candidate)
	}
	switch {
	case p.Settings.RequireKeys(key) == nil:
		return check()
	case !p.CanAsk() && len(candidates) == 1:
		return try(candidates[0])
	case !p.CanAsk():
		return exit.Usage.Errorf("there is no terminal on which to ask, so pass --%s. Nothing was written.\n%s", key, question)
	}
	prompt, fallback := key+":", ""
	if len(candidates) == 1 {
		prompt, fallback = fmt.Sprintf("%s [%s]:", key, candidates[0]), candidates[0]
	} else if len(candidates) > 1 {
		prompt = key + " (a number or a name):"
	}
	for preface := "\n" + question + "\n"; ; {
		answer, err := p.ReadAnswer(ctx, preface+prompt)
		if err != nil {
			return err
		}
		if number, err := strconv.Atoi(answer); err == nil && number >= 1 && number <= len(candidates) {
			answer = candidates[number-1]
		}
		if answer, preface = cmp.Or(answer, fallback), ""; answer == "" {
			continue
		}
		if err = try(answer); err == nil || ctx.Err() != nil {
			return err
		}
		preface = p.RedactSecrets(err.Error()) + "\n"
	}
}
