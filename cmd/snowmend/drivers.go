package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/snowmend/snowmend/internal/hint"
	"github.com/snowmend/snowmend/schema/table"
	"github.com/snowmend/snowmend/templates"
	"github.com/snowmend/snowmend/warehouse"
	"github.com/snowmend/snowmend/warehouse/athena"
	"github.com/snowmend/snowmend/warehouse/bigquery"
	"github.com/snowmend/snowmend/warehouse/databricks"
	"github.com/snowmend/snowmend/warehouse/duckdb"
	"github.com/snowmend/snowmend/warehouse/snowflake"
	"github.com/snowmend/snowmend/warehouse/trino"
)

// drivers maps an address scheme to its opener.
var drivers = map[string]warehouse.Opener{
	"athena":     athena.Open,
	"bigquery":   bigquery.Open,
	"databricks": databricks.Open,
	"duckdb":     duckdb.Open,
	"snowflake":  snowflake.Open,
	"trino":      trino.Open,
}

// openWarehouse opens the warehouse that the settings name. The caller sets only Run and ReadOnly in options.
func (a *app) openWarehouse(options warehouse.Options) (warehouse.Warehouse, error) {
	return a.openWarehouseWithContext(a.ctx, options)
}

func (a *app) openWarehouseWithContext(ctx context.Context, options warehouse.Options) (warehouse.Warehouse, error) {
	s := a.settings
	if err := s.RequireKeys("warehouse"); err != nil {
		return nil, err
	}
	scheme, _, _ := strings.Cut(s.Warehouse, ":")
	open := drivers[scheme]
	if open == nil {
		return nil, s.WrapError("warehouse", fmt.Errorf("the warehouse must be duckdb:FILE, bigquery://PROJECT, snowflake://CONNECTION, "+
			"databricks://PROFILE/WAREHOUSE_ID, trino://USER@HOST:PORT/CATALOG or athena://WORKGROUP/CATALOG%s",
			hint.FormatSuggestion(scheme, slices.Sorted(maps.Keys(drivers)))))
	}
	options.Endpoint, options.Impersonate = s.Endpoint, s.Impersonate
	options.Timeout, options.MaxBytes = s.Timeout, s.MaxBytes
	session, err := open(ctx, s.Warehouse, options)
	if _, isAddressError := errors.AsType[warehouse.AddressError](err); isAddressError {
		return nil, s.WrapError("warehouse", err)
	}
	return session, err
}

// connectWithDialect is connect, for a command that writes SQL of its own.
func (a *app) connectWithDialect(options warehouse.Options) (warehouse.Warehouse, *templates.Dialect, error) {
	session, err := a.openWarehouse(options)
	if err != nil {
		return nil, nil, err
	}
	dialect, err := templates.LoadDialect(session.GetDialectName())
	if err != nil {
		return nil, nil, errors.Join(err, session.Close())
	}
	return session, dialect, nil
}

// resolveTableNames resolves the good and failed settings, which must be two tables.
func (a *app) resolveTableNames(resolve func(string) (table.Name, error)) (good, failed table.Name, err error) {
	s := a.settings
	if err = s.RequireKeys("good", "failed"); err != nil {
		return good, failed, err
	}
	if good, err = resolve(s.Good); err != nil {
		return good, failed, s.WrapError("good", err)
	}
	if failed, err = resolve(s.Failed); err == nil && strings.EqualFold(failed.String(), good.String()) {
		err = fmt.Errorf("good and failed are both %s; failed events have a table of their own", good)
	}
	return good, failed, s.WrapError("failed", err)
}
