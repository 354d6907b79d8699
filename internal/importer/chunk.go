package importer

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/snowmend/snowmend/generate/query"
	"github.com/snowmend/snowmend/internal/datafile"
)

const (
	chunkBytes = 1 << 20
	chunkLines = 4096

	errNotUTF8 = unreadableError("the line is not UTF-8 text")
	errNotJSON = unreadableError("the line is not valid JSON; a file must have one bad row on each line")
)

// chunk is consecutive lines of one file, and the result of converting them. It is the unit of work between goroutines.
type chunk struct {
	fileName string
	input    []byte
	lines    []chunkLine
	skipped  []skippedLine
	convertedChunk
}

type chunkLine struct{ number, end int }

// convertedChunk is rows in the format of warehouse.RowFile.
type convertedChunk struct {
	text []byte
	rows []convertedRow
	usedColumns
}

type convertedRow struct {
	key rowKey
	end int
}

// usedColumns include every column in which some row has a value.
type usedColumns struct {
	isAtomicUsed []bool // by index in eventFields
	columnNames  map[string]bool
}

var chunkPool = sync.Pool{New: func() any {
	return &chunk{convertedChunk: convertedChunk{usedColumns: usedColumns{make([]bool, atomicColumnCount), map[string]bool{}}}}
}}

func acquireChunk(fileName string) *chunk {
	c := chunkPool.Get().(*chunk)
	c.fileName, c.input, c.lines, c.skipped, c.text, c.rows = fileName, c.input[:0], c.lines[:0], c.skipped[:0], c.text[:0], c.rows[:0]
	clear(c.isAtomicUsed)
	clear(c.columnNames)
	return c
}

// readChunks sends the lines of file to output. An error in the file's content is a skipped line; an I/O error ends the import.
func readChunks(ctx context.Context, file datafile.File, addProgress func(byteCount int64), output chan<- *chunk) error {
	current := acquireChunk(file.Name)
	for line, err := range file.ReadLines(ctx, addProgress) {
		if contentErr, ok := errors.AsType[datafile.ContentError](err); ok {
			current.skipped = append(current.skipped, skippedLine{skipCause{err: contentErr}, Location{File: file.Name, Line: line.Number}})
			continue
		} else if err != nil {
			return fmt.Errorf("%s:%d: %w", file.Name, line.Number, err)
		}
		current.input = append(current.input, line.Text...)
		current.lines = append(current.lines, chunkLine{line.Number, len(current.input)})
		if len(current.input) >= chunkBytes || len(current.lines) >= chunkLines {
			if err := sendValue(ctx, output, current); err != nil {
				return err
			}
			current = acquireChunk(file.Name)
		}
	}
	return sendValue(ctx, output, current)
}

func sendValue[T any](ctx context.Context, channel chan<- T, sent T) error {
	select {
	case channel <- sent:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// convertChunk fails only if the import cannot continue.
func (c *converter) convertChunk(ctx context.Context, current *chunk) error {
	start := 0
	for _, line := range current.lines {
		if err := c.convertLine(ctx, current.input[start:line.end], Location{File: current.fileName, Line: line.number}, current); err != nil {
			return err
		}
		start = line.end
	}
	return nil
}

// convertLine accepts several bad rows on a line, as concatenating files that lack their last line feed gives.
func (c *converter) convertLine(ctx context.Context, text []byte, location Location, output *chunk) error {
	skipLine := func(kind string, cause error) {
		output.skipped = append(output.skipped, skippedLine{skipCause{kind, cause}, location})
	}
	if !utf8.Valid(text) {
		skipLine("", errNotUTF8)
		return nil
	}
	for offset := 0; offset < len(text); {
		root, end, isValid := c.line.parseValue(text, offset)
		if offset = end; !isValid || end < len(text) && text[end] != '{' {
			location.Column = end + 1
			skipLine("", errNotJSON)
			return nil
		}
		kind, err := c.classifyBadRow(root)
		if err == nil {
			err = c.convertBadRow(ctx, kind, root.findMember("data"), &output.convertedChunk)
		}
		if cause, ok := errors.AsType[replayError](err); ok {
			skipLine(kind.key.Name, cause)
		} else if cause, ok := errors.AsType[unreadableError](err); ok {
			skipLine("", cause)
		} else if err != nil {
			return err
		}
	}
	return nil
}

// computeWindow returns the smallest window of whole seconds that covers the rows, of which there must be one.
func (c *convertedChunk) computeWindow() query.Window {
	earliest, latest := c.rows[0].key.loadMicros, c.rows[0].key.loadMicros
	for _, row := range c.rows {
		earliest, latest = min(earliest, row.key.loadMicros), max(latest, row.key.loadMicros)
	}
	return query.Window{Since: time.UnixMicro(earliest).UTC().Truncate(time.Second), Until: time.UnixMicro(latest).UTC().Truncate(time.Second).Add(time.Second)}
}
