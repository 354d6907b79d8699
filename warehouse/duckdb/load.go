//go:build cgo

package duckdb

import (
	"context"
	"fmt"
	"strings"

	"github.com/snowmend/snowmend/warehouse"
)

// maxRowBytes is read_json's default maximum_object_size.
const maxRowBytes = 16 << 20

var globEscaper = strings.NewReplacer("[", "[[]", "*", "[*]", "?", "[?]")

func (s *session) GetMaxRowBytes() int { return maxRowBytes }

func (s *session) LoadRows(ctx context.Context, file warehouse.RowFile) error {
	columns := make([]string, len(file.Columns))
	for i, column := range file.Columns {
		columns[i] = s.dialect.QuoteText(strings.ToLower(column.Name)) + ": " + s.dialect.QuoteText(s.dialect.TypeName(column.Type))
	}
	sql := fmt.Sprintf("INSERT INTO %s BY NAME FROM read_json(%s, format = 'newline_delimited', hive_partitioning = false, columns = {%s})",
		s.dialect.QuoteTable(file.Table), s.dialect.QuoteText(globEscaper.Replace(file.Path)), strings.Join(columns, ", "))
	if err := s.RunTransaction(ctx, []warehouse.Statement{{SQL: sql, ExpectedRowCount: &file.RowCount}}); err != nil || file.RowCount < checkpointRowThreshold {
		return err
	}
	return s.evictCachedBlocks(ctx)
}

// evictCachedBlocks lowers memory_limit for a moment. DuckDB keeps the blocks that it has written, so memory would grow with the table.
func (s *session) evictCachedBlocks(ctx context.Context) error {
	_, _ = s.conn.ExecContext(ctx, "SET GLOBAL memory_limit = '16MB'") // it fails, with no other effect, if more than that is in use
	return s.applyBudget(context.WithoutCancel(ctx))
}
