package main

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"time"

	"github.com/snowmend/snowmend/internal/ledger"
	"github.com/snowmend/snowmend/schema/export"
	"github.com/snowmend/snowmend/schema/table"
	"github.com/snowmend/snowmend/warehouse"
)

func init() {
	commands["columns"] = command{help: "Print the tables' columns as CSV, for sql with no connection.", grammar: &columnsCommand{}}
}

type columnsCommand struct{}

func (*columnsCommand) Help() string {
	return `The export has the good table, the failed table, the ledger's table of keys if there is one, and the time at which it was made. It holds no event data.

	snowmend columns > columns.csv
	snowmend sql fix.yaml --dialect bigquery --columns columns.csv`
}

func (c *columnsCommand) Run(a *app) error {
	exportedAt := time.Now().UTC().Truncate(time.Second) // before the catalog is read, so that no earlier row has a column that it lacks
	session, dialect, err := a.connectWithDialect(warehouse.Options{ReadOnly: true})
	if err != nil {
		return err
	}
	defer session.Close()
	goodName, failedName, err := a.resolveTableNames(session.ResolveName)
	if err != nil {
		return err
	}
	good, err := session.ReadTable(a.ctx, goodName)
	if err != nil {
		return fmt.Errorf("the good table: %w", err)
	}
	failed, err := session.ReadTable(a.ctx, failedName)
	if err != nil {
		return fmt.Errorf("the failed table: %w", err)
	}
	tables := []*table.Table{good, failed}
	if keys, err := session.ReadTable(a.ctx, ledger.KeysTable(dialect, good.Name)); err == nil {
		tables = append(tables, keys)
	} else if !errors.Is(err, warehouse.ErrNoTable) {
		return fmt.Errorf("the ledger: %w", err)
	}

	var columnExport bytes.Buffer
	if err := export.Write(&columnExport, tables, dialect.TypeName, exportedAt); err != nil {
		return err
	}
	rows, err := c.convertCSVToObjects(columnExport.Bytes())
	if err != nil {
		return err
	}
	return a.PrintResult(rows, func() { _, _ = columnExport.WriteTo(a.Out) })
}

// convertCSVToObjects returns the export's JSON form, which sql --columns also accepts.
func (*columnsCommand) convertCSVToObjects(export []byte) ([]map[string]string, error) {
	records, err := csv.NewReader(bytes.NewReader(export)).ReadAll()
	if err != nil {
		return nil, err
	}
	rows := make([]map[string]string, len(records)-1)
	for i, record := range records[1:] {
		rows[i] = map[string]string{}
		for j, name := range records[0] {
			rows[i][name] = record[j]
		}
	}
	return rows, nil
}
