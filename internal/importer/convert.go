package importer

import (
	"context"
	"encoding/json/jsontext"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/snowmend/snowmend/generate/recipe"
	"github.com/snowmend/snowmend/generate/store"
	"github.com/snowmend/snowmend/internal/simulate"
)

// unreadableError is the reason that a line is counted as unreadable. It quotes no value.
type unreadableError string

func (e unreadableError) Error() string { return string(e) }

// replayError is the reason that a bad row cannot become a faithful failed row. It quotes no value.
type replayError string

func (e replayError) Error() string { return string(e) }

// rowKey identifies a bad row in the table.
type rowKey struct{ loadMicros, hash int64 }

// item is an event's self-describing data, or one of its entities.
type item struct {
	source    recipe.Source
	column    *column
	data      value
	isFailure bool // it is a failure entity
	// start and end locate the encoded data in converter.encoded. They are equal if the data does not fit its column.
	start, end int
}

func (i item) isEncoded() bool { return i.end > i.start }

// converter turns bad rows into rows of the table. Each goroutine has its own, and reuses its buffers for every row.
type converter struct {
	planner     *columnPlanner
	importID    int64
	maxRowBytes int

	columns        map[columnKey]*column
	kinds          map[string]badRowKind
	checkedVersion string

	line, failures document
	wrappers       [len(wrapperFields)]document
	event          event
	items          []item
	encoded        []byte
	hashInput      []byte
}

func newConverter(planner *columnPlanner, importID int64, maxRowBytes int) *converter {
	return &converter{
		planner: planner, importID: importID, maxRowBytes: maxRowBytes,
		columns: map[columnKey]*column{}, kinds: map[string]badRowKind{}, event: make(event, len(eventFields)),
	}
}

func (c *converter) classifyBadRow(root value) (kind badRowKind, err error) {
	uri := root.findMember("schema").getText()
	kind, isKnown := c.kinds[string(uri)]
	if !isKnown {
		if kind, err = classifyBadRow(string(uri)); err == nil {
			c.kinds[string(uri)] = kind
		}
	}
	return kind, err
}

// convertBadRow adds the row for a bad row's data to output. Of the payload it reads only the enriched event.
func (c *converter) convertBadRow(ctx context.Context, kind badRowKind, data value, output *convertedChunk) error {
	payload, failure := data.findMember("payload"), data.findMember("failure")
	var failedAt value
	switch kind.writer {
	case noEvent:
		return replayError("it holds no enriched event")
	case enrichWriter:
		if version := data.findMember("processor").findMember("version").getText(); len(version) == 0 || string(version) != c.checkedVersion {
			if err := checkEnrichVersion(string(version)); err != nil {
				return err
			}
			c.checkedVersion = string(version)
		}
		payload, failedAt, failure = payload.findMember("enriched"), failure.findMember("timestamp"), value{}
	}
	if c.event.readFields(payload); c.event.getField("derived_tstamp").isNull() && kind.writer == enrichWriter {
		return replayError("its event has no derived_tstamp, so its enrichments and PII hashing may not have run")
	}
	loadedAt, err := chooseLoadTime(failedAt, c.event.getField("etl_tstamp"), c.event.getField("collector_tstamp"))
	if err != nil {
		return err
	}
	key := rowKey{loadedAt.UnixMicro(), c.hashEvent(failure)}
	if err := c.readItems(ctx); err != nil {
		return err
	}
	if err := c.completeFailures(ctx, kind, data, loadedAt); err != nil {
		return err
	}

	row := appendTimestamp(appendKey(append(output.text, '{'), store.LoadTstamp), loadedAt)
	row = appendInteger(appendKey(row, store.ImportRowHash), key.hash)
	row = appendInteger(appendKey(row, store.ImportID), c.importID)
	if row, err = c.event.appendAtomicColumns(row, output.isAtomicUsed); err != nil {
		return err
	}
	row = append(c.appendItems(row, output.columnNames), '}', '\n')
	if len(row)-len(output.text) > c.maxRowBytes {
		return unreadableError(fmt.Sprintf("the row is over the limit of %d bytes that this warehouse loads", c.maxRowBytes))
	}
	output.text, output.rows = row, append(output.rows, convertedRow{key, len(row)})
	return nil
}

func appendInteger(buffer []byte, n int64) []byte {
	return append(strconv.AppendInt(append(buffer, '"'), n, 10), '"')
}

// chooseLoadTime returns the first of candidates that is set. A loader's bad row has no time of its own.
func chooseLoadTime(candidates ...value) (time.Time, error) {
	for _, candidate := range candidates {
		if at, isValid := parseAtomicTimestamp(candidate); isValid && at.After(earliestLoadTime) && at.Before(latestLoadTime) {
			return at, nil
		}
	}
	return time.Time{}, replayError("its event has no valid collector_tstamp")
}

// hashEvent covers the event and the schemas that a loader's failure names. Tables store the result, so its input must never change.
func (c *converter) hashEvent(loaderFailure value) int64 {
	input := c.hashInput[:0]
	for i, v := range c.event {
		if v.document != nil {
			input = append(append(append(input, eventFields[i].Name...), 0), v.getJSON()...)
		}
	}
	for problem := range loaderFailure.listItems() {
		input = append(input, readRejectedSchema(problem)...)
	}
	c.hashInput = input
	return int64(xxhash.Sum64(input))
}

// readItems unwraps and encodes the event's self-describing data and entities.
func (c *converter) readItems(ctx context.Context) error {
	c.items, c.encoded = c.items[:0], c.encoded[:0]
	for i, field := range wrapperFields {
		wrapper := c.event[atomicColumnCount+i]
		if wrapper.getKind() == jsontext.KindString {
			document := &c.wrappers[i]
			root, end, isValid := document.parseValue(wrapper.appendText(document.text[:0]), 0)
			if wrapper = root; !isValid || end < len(document.text) {
				return replayError("its " + field.name + " is not JSON")
			}
		}
		content := wrapper.findMember("data")
		switch {
		case wrapper.isNull() || wrapper.isEmptyObject():
		case field.source == recipe.SourceEvent:
			if err := c.addItem(ctx, field.source, content); err != nil {
				return err
			}
		case content.getKind() != jsontext.KindBeginArray:
			return replayError("its " + field.name + " is not a list of entities")
		default:
			for envelope := range content.listItems() {
				if err := c.addItem(ctx, field.source, envelope); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (c *converter) addItem(ctx context.Context, source recipe.Source, envelope value) (err error) {
	uri, data := envelope.findMember("schema").getText(), envelope.findMember("data")
	if uri == nil || data.document == nil {
		return replayError("an event or entity in it is not self-describing JSON")
	}
	isEntity := source != recipe.SourceEvent
	added := item{source: source, column: c.columns[columnKey{string(uri), isEntity}], data: data, start: len(c.encoded), end: len(c.encoded)}
	if added.column == nil {
		key := columnKey{string(uri), isEntity}
		if added.column, err = c.planner.resolveColumn(ctx, key); err != nil {
			return err
		}
		c.columns[key] = added.column
	}
	if column := added.column; column.name != "" && column.encoder.acceptsRoot(data, &column.derived, isEntity) {
		if encoded, isValid := column.encoder.appendValue(c.encoded, data, &column.derived, column.schemaVersion); isValid {
			c.encoded, added.end = encoded, len(encoded)
		}
	}
	added.isFailure = source == recipe.SourceDerived && string(uri) == simulate.FailureURI
	c.items = append(c.items, added)
	return nil
}

// appendItems appends a member for each column of the encoded items, and adds its name to columnNames.
func (c *converter) appendItems(row []byte, columnNames map[string]bool) []byte {
	items := slices.DeleteFunc(c.items, func(i item) bool { return !i.isEncoded() })
	slices.SortStableFunc(items, func(a, b item) int { return strings.Compare(a.column.name, b.column.name) })
	for len(items) > 0 {
		first, count := items[0], 1
		for count < len(items) && items[count].column.name == first.column.name {
			count++
		}
		group := items[:count]
		items, columnNames[first.column.name], row = items[count:], true, appendKey(row, first.column.name)
		if first.source == recipe.SourceEvent {
			row = append(row, c.encoded[first.start:first.end]...)
			continue
		}
		row = append(row, '[')
		for _, entity := range group {
			// The loader of untyped columns replaces the tracked entities of a column by its derived ones.
			if !entity.column.encoder.dialect.UntypedColumns || entity.source == group[count-1].source {
				row = append(appendSeparator(row), c.encoded[entity.start:entity.end]...)
			}
		}
		row = append(row, ']')
	}
	return row
}
