package main

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/snowmend/snowmend/internal/console"
	"github.com/snowmend/snowmend/internal/doctor"
	"github.com/snowmend/snowmend/internal/exit"
	"github.com/snowmend/snowmend/internal/settings"
	"github.com/snowmend/snowmend/schema/table"
	"github.com/snowmend/snowmend/templates"
	"github.com/snowmend/snowmend/warehouse"
)

func init() {
	commands["doctor"] = command{help: "Check the connection, tables, privileges, generated SQL, registries and PII setting.", grammar: &doctorCommand{}}
}

type doctorCommand struct {
	planFlags
	settings.WindowFlags
}

func (*doctorCommand) Help() string {
	return `Prints a hint for each failed check. It tests, with a SELECT of literals, each warehouse function that the generated SQL uses, and has the warehouse compile generated statements against your tables without running them. With recipes, it also compiles the statement that they generate.

It changes no data: privileges are tried with an INSERT and a DELETE of no rows, and with an empty table beside the good one, which it drops at once. The JSON output has no secret or table data, and is what a bug report needs.

	snowmend doctor
	snowmend doctor fix.yaml --add-columns
	snowmend doctor --config production.yaml --json`
}

type doctorReport struct {
	Status   doctor.Status    `json:"status"`
	Versions doctor.Versions  `json:"versions"`
	Checks   []doctor.Finding `json:"checks"`
}

func (c *doctorCommand) Run(a *app) error {
	progress := a.StartProgress("Checking", 0)
	report := doctorReport{Status: doctor.OK, Versions: doctor.NewVersions(buildVersion())}
	findings, dialect := c.checkWarehouse(a, &report.Versions)
	if resolver, err := a.newResolver(); err != nil {
		findings = append(findings, doctor.NewErrorFinding("iglu", err))
	} else {
		findings = append(findings, doctor.CheckRegistries(a.ctx, resolver))
	}
	if config, err := a.loadPIIConfig(); err != nil {
		findings = append(findings, doctor.NewErrorFinding("pii", err))
	} else {
		findings = append(findings, doctor.CheckPII(config, dialect))
	}
	progress.RemoveBar()
	if err := a.ctx.Err(); err != nil {
		return err
	}

	report.Checks = findings
	if slices.ContainsFunc(findings, func(finding doctor.Finding) bool { return finding.Status == doctor.Failed }) {
		a.hideUnknownTableNames()
	}
	failures, exitStatus := 0, exit.Failed
	for i, finding := range findings {
		findings[i].Detail = a.RedactSecrets(finding.Detail)
		for j, probe := range finding.Probes {
			finding.Probes[j].Error = a.RedactSecrets(probe.Error)
		}
		if finding.Status == doctor.Failed {
			failures++
		}
		if errors.Is(finding.Err, warehouse.ErrUnsafeWrite) {
			exitStatus = exit.Refused
		}
	}
	var failure error
	if failures > 0 {
		report.Status, failure = doctor.Failed, exitStatus.Errorf("%s failed", english.Plural(failures, "check", ""))
	}
	return cmp.Or(a.PrintResult(report, func() { report.printText(a) }), failure)
}

// checkWarehouse returns a nil dialect if the connection cannot be opened.
func (c *doctorCommand) checkWarehouse(a *app, versions *doctor.Versions) ([]doctor.Finding, *templates.Dialect) {
	connectionFailure := func(err error) []doctor.Finding {
		return []doctor.Finding{doctor.NewErrorFinding("warehouse", err), doctor.NewFinding("tables", doctor.Skipped, "there is no connection")}
	}
	session, dialect, err := a.connectWithDialect(warehouse.Options{})
	if err != nil {
		return connectionFailure(err), nil
	}
	defer session.Close()
	target := doctor.Target{Warehouse: session, SQL: dialect}
	var tables []table.Name
	good, failed, namesErr := a.resolveTableNames(session.ResolveName)
	if namesErr == nil {
		tables = []table.Name{good, failed}
	}
	if err := target.CheckConnection(a.ctx, tables...); err != nil {
		return connectionFailure(err), dialect
	}
	versions.Warehouse = target.ReadVersion(a.ctx)
	findings := []doctor.Finding{doctor.NewFinding("warehouse", doctor.OK, "connected to %s", a.settings.Warehouse)}
	if namesErr != nil {
		return append(findings, doctor.NewErrorFinding("tables", namesErr), target.CheckFunctions(a.ctx)), dialect
	}
	findings = append(findings, target.CheckGoodTable(a.ctx, good), target.CheckFailedTable(a.ctx, failed), target.CheckLedger(a.ctx, good),
		target.CheckFunctions(a.ctx), target.CompileSamples(a.ctx, good, failed))
	if len(c.Recipes) == 0 && c.Schema == "" && c.To == "" {
		return findings, dialect
	}
	request, err := c.buildRequest(a, c.WindowFlags)
	if err != nil {
		return append(findings, doctor.NewErrorFinding(doctor.RecipesCheck, err)), dialect
	}
	request.GoodName, request.FailedName = good, failed
	return append(findings, target.CompileRecipes(a.ctx, request)), dialect
}

func (r doctorReport) printText(a *app) {
	styles := map[doctor.Status]console.Style{doctor.OK: console.Green, doctor.Warning: console.Yellow, doctor.Failed: console.Red}
	for _, finding := range r.Checks {
		a.PrintStyled(styles[finding.Status], "%-9s", finding.Status)
		a.Printf("%-11s%s\n", finding.Check, strings.ReplaceAll(finding.Detail, "\n", "\n"+strings.Repeat(" ", 9+11)))
	}
}
