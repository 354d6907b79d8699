package main

import (
	"github.com/snowmend/snowmend/internal/settings"
	"github.com/snowmend/snowmend/internal/setup"
	"github.com/snowmend/snowmend/warehouse"
)

func init() {
	commands["init"] = command{help: "Write snowmend.yaml, finding the tables and asking for the rest.", grammar: &initCommand{}, standalone: true}
}

type initCommand struct{}

func (*initCommand) Help() string {
	return `It asks only for what flags and the environment do not say, checks each answer, and never replaces a file.
With no terminal, it takes a table that it finds only if there is no other candidate.

	snowmend init
	snowmend init --warehouse bigquery://acme --iglu resolver.json --pii pii_enrichment.json`
}

func (*initCommand) Run(a *app) error {
	a.settings = &settings.Settings{}
	prompter := setup.Prompter{
		Console: a.Console, Flags: a.flags, Settings: a.settings,
		Connect: func() (warehouse.Warehouse, error) { return a.openWarehouse(warehouse.Options{ReadOnly: true}) },
		CheckTables: func(session warehouse.Warehouse) error {
			_, _, err := a.resolveTableNames(session.ResolveName)
			return err
		},
		CheckIglu: func() error { _, err := a.newResolver(); return err },
		CheckPII:  func() error { _, err := a.loadPIIConfig(); return err },
	}
	result, err := prompter.WriteSettings(a.ctx)
	if err != nil {
		return err
	}
	return a.PrintResult(result, func() {
		a.Printf("Wrote %s:\n\n%s\nNext:\n  snowmend doctor\n  snowmend inspect\n", result.File, a.RedactSecrets(result.Text))
	})
}
