package importer

import (
	"bufio"
	"errors"
	"maps"
	"os"

	"github.com/snowmend/snowmend/generate/store"
)

const (
	// defaultBatchRows is one row group in DuckDB. Its daily quota of load jobs lets BigQuery take 180 million rows in such batches.
	defaultBatchRows = 122_880
	maxBatchBytes    = 512 << 20
)

// batch is a temporary file of rows, which one bulk load appends.
type batch struct {
	file                *os.File
	writer              *bufio.Writer
	rowCount, byteCount int64
	columnNames         map[string]bool
}

func createBatch(directory string) (*batch, error) {
	file, err := os.CreateTemp(directory, "rows-*.json")
	if err != nil {
		return nil, err
	}
	columnNames := map[string]bool{store.LoadTstamp: true, store.ImportRowHash: true, store.ImportID: true}
	return &batch{file: file, writer: bufio.NewWriterSize(file, chunkBytes), columnNames: columnNames}, nil
}

func (b *batch) addColumns(used usedColumns) {
	maps.Copy(b.columnNames, used.columnNames)
	for i, isUsed := range used.isAtomicUsed {
		if isUsed {
			b.columnNames[eventFields[i].Name] = true
		}
	}
}

func (b *batch) addRow(row []byte) {
	_, _ = b.writer.Write(row) // closeFile returns the error
	b.rowCount++
	b.byteCount += int64(len(row))
}

func (b *batch) closeFile() error { return errors.Join(b.writer.Flush(), b.file.Close()) }
