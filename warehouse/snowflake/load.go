package snowflake

import (
	"context"
	"crypto/rand"
	"fmt"
	"path/filepath"
	"strconv"

	"github.com/snowmend/snowmend/warehouse"
)

// maxRowBytes is the default size of a VARCHAR, OBJECT or ARRAY column.
const maxRowBytes = 16 << 20

// Without NULL_IF, the text \N would become NULL. Of duplicate keys, the pipeline too keeps the last.
const copyOptions = "FILE_FORMAT = (TYPE = JSON NULL_IF = () ALLOW_DUPLICATE = TRUE) MATCH_BY_COLUMN_NAME = CASE_INSENSITIVE ON_ERROR = ABORT_STATEMENT PURGE = TRUE"

// rowsLoadedIndex is the index of rows_loaded in the result of COPY.
const rowsLoadedIndex = 3

func (s *session) GetMaxRowBytes() int { return maxRowBytes }

// LoadRows uploads file to a temporary stage, which Snowflake drops with the session, and copies it into the table.
func (s *session) LoadRows(ctx context.Context, file warehouse.RowFile) error {
	stage := s.dialect.QuoteTable(file.Table.WithName("SNOWMEND_IMPORT"))
	location := s.dialect.QuoteText("@" + stage + "/" + rand.Text() + "/")
	for _, sql := range []string{
		"CREATE TEMPORARY STAGE IF NOT EXISTS " + stage,
		"PUT " + s.dialect.QuoteText("file://"+filepath.ToSlash(file.Path)) + " " + location,
	} {
		if err := s.RunStatement(ctx, warehouse.Statement{SQL: sql}); err != nil {
			return fmt.Errorf("upload to the stage %s: %w", stage, err)
		}
	}
	var loadedRowCount int64
	copyFile := warehouse.Statement{SQL: "COPY INTO " + s.dialect.QuoteTable(file.Table) + " FROM " + location + " " + copyOptions}
	err := s.runQuery(ctx, copyFile, warehouse.ErrUnknownOutcome, func(row warehouse.Row) (err error) {
		if len(row) > rowsLoadedIndex { // with no file to load, the result has only a status
			loadedRowCount, err = strconv.ParseInt(row[rowsLoadedIndex].String, 10, 64)
		}
		return err
	})
	if err == nil && loadedRowCount != file.RowCount {
		return fmt.Errorf("COPY loaded %d of the file's %d rows", loadedRowCount, file.RowCount)
	}
	return err
}
