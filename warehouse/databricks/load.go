package databricks

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/databricks/databricks-sql-go/driverctx"

	"github.com/snowmend/snowmend/schema/table"
	"github.com/snowmend/snowmend/warehouse"
)

const (
	volumeName = "snowmend_import"
	// maxRowBytes is below the longest string that Spark's JSON parser takes.
	maxRowBytes   = 16 << 20
	removeTimeout = time.Minute
)

func (s *session) GetMaxRowBytes() int { return maxRowBytes }

// LoadRows uploads file to a volume in the table's schema, and inserts from there. Literals would put the rows in the query history, and
// bound parameters are limited to 1 MB a statement.
func (s *session) LoadRows(ctx context.Context, file warehouse.RowFile) (err error) {
	volume := file.Table.WithName(volumeName)
	remotePath := path.Join("/Volumes", volume.Catalog, volume.Schema, volume.Name, rand.Text()+".json")
	ctx = driverctx.NewContextWithStagingInfo(ctx, []string{filepath.Dir(file.Path)})
	if err := s.RunStatement(ctx, warehouse.Statement{SQL: "CREATE VOLUME IF NOT EXISTS " + s.dialect.QuoteTable(volume), ReadsNoData: true}); err != nil {
		return fmt.Errorf("create the Unity Catalog volume %s: %w", volume, err)
	}
	defer func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), removeTimeout)
		defer cancel()
		if removeErr := s.RunStatement(ctx, warehouse.Statement{SQL: "REMOVE " + s.dialect.QuoteText(remotePath), ReadsNoData: true}); removeErr != nil {
			err = cmp.Or(err, fmt.Errorf("remove %s: %w", remotePath, removeErr))
		}
	}()
	upload := "PUT " + s.dialect.QuoteText(filepath.ToSlash(file.Path)) + " INTO " + s.dialect.QuoteText(remotePath) + " OVERWRITE"
	if err := s.RunStatement(ctx, warehouse.Statement{SQL: upload, ReadsNoData: true}); err != nil {
		return fmt.Errorf("upload to %s, which requires access to the catalog's cloud storage: %w", remotePath, err)
	}
	return s.RunStatement(ctx, warehouse.Statement{SQL: s.renderFileInsert(file, remotePath)})
}

// renderFileInsert parses each line with text at the leaves. ANSI mode makes a cast fail where it would give NULL.
func (s *session) renderFileInsert(file warehouse.RowFile, remotePath string) string {
	var names, values []string
	for _, column := range file.Columns {
		name := s.dialect.QuoteIdentifier(column.Name)
		names, values = append(names, name), append(values, "CAST("+name+" AS "+s.dialect.TypeName(column.Type)+")")
	}
	rowType := s.dialect.TypeName(warehouse.ToTextType(table.Type{Kind: table.Struct, Fields: file.Columns}))
	return fmt.Sprintf("INSERT INTO %s (%s)\nSELECT %s\nFROM (SELECT inline(array(from_json(value, %s, map('mode', 'FAILFAST')))) FROM text.%s) parsed",
		s.dialect.QuoteTable(file.Table), strings.Join(names, ", "), strings.Join(values, ", "), s.dialect.QuoteText(rowType), s.dialect.QuoteIdentifier(remotePath))
}
