package setup

import (
	"context"
	"slices"
	"strings"

	"github.com/snowmend/snowmend/schema/table"
	"github.com/snowmend/snowmend/templates"
	"github.com/snowmend/snowmend/warehouse"
)

// tableCandidates are the possible good and failed tables, in the syntax of the settings.
type tableCandidates struct{ Good, Failed []string }

// findTables identifies events tables by their columns, and omits snowmend's own.
func findTables(ctx context.Context, session warehouse.Warehouse) (found tableCandidates, err error) {
	dialect, err := templates.LoadDialect(session.GetDialectName())
	if err != nil {
		return found, err
	}
	// Models copy many atomic columns, but seldom the collector's version.
	var events, failed, legacy []table.Name
	for column, names := range map[string]*[]table.Name{"v_collector": &events, table.FailureColumn: &failed, table.FailureColumn + "_0_0": &legacy} {
		if *names, err = session.FindTablesWithColumn(ctx, column); err != nil {
			return found, err
		}
	}
	for _, name := range events {
		switch {
		case strings.HasPrefix(strings.ToLower(name.Name), "snowmend_"):
		case slices.Contains(failed, name) || slices.Contains(legacy, name):
			found.Failed = append(found.Failed, formatTableName(session, dialect, name))
		default:
			found.Good = append(found.Good, formatTableName(session, dialect, name))
		}
	}
	return found, nil
}

// formatTableName returns the shortest form of name, at least schema.table, that session resolves to name.
func formatTableName(session warehouse.Warehouse, dialect *templates.Dialect, name table.Name) string {
	for _, text := range []string{name.Schema + "." + name.Name, name.String()} {
		if resolved, err := session.ResolveName(text); err == nil && resolved == name {
			return text
		}
	}
	return dialect.QuoteTable(name)
}
