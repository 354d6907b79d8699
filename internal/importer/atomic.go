package importer

import (
	"bytes"
	"encoding/json/jsontext"
	"fmt"
	"time"

	"github.com/snowmend/snowmend/generate/recipe"
	"github.com/snowmend/snowmend/generate/store"
	"github.com/snowmend/snowmend/internal/simulate"
	"github.com/snowmend/snowmend/schema/table"
)

// eventFields are the keys of a bad row's event: the atomic columns, less load_tstamp, and then those that hold self-describing JSON.
var eventFields, eventFieldIndexes, atomicColumnCount = func() (fields []table.Field, indexes map[string]int, atomicCount int) {
	for _, column := range table.ListAtomicColumns() {
		if column.Name != store.LoadTstamp {
			fields = append(fields, column.Field)
		}
	}
	atomicCount = len(fields)
	for _, wrapper := range wrapperFields {
		fields = append(fields, table.Field{Name: wrapper.name})
	}
	indexes = map[string]int{}
	for i, field := range fields {
		indexes[field.Name] = i
	}
	return fields, indexes, atomicCount
}()

// wrapperFields are in the order in which a loader stores their data.
var wrapperFields = [...]struct {
	name   string
	source recipe.Source
}{{"unstruct_event", recipe.SourceEvent}, {"contexts", recipe.SourceEntity}, {"derived_contexts", recipe.SourceDerived}}

// event holds the values of eventFields.
type event []value

func (e event) readFields(object value) {
	clear(e)
	for key, member := range object.listMembers() {
		if member.isNull() {
			continue
		}
		if i, isField := eventFieldIndexes[string(key.getText())]; isField {
			e[i] = member
		}
	}
}

func (e event) getField(name string) value { return e[eventFieldIndexes[name]] }

// clearOversizedValues sets the columns to NULL that a failure entity reports as too long. Enrich does so only if its failed stream is on.
func (e event) clearOversizedValues(failure value) {
	for problem := range failure.findMember("errors").listItems() {
		if string(problem.findMember("keyword").getText()) != "atomic_field_length_exceeded" {
			continue
		}
		if i, isField := eventFieldIndexes[string(problem.findMember("path").getText())]; isField && i < atomicColumnCount && !eventFields[i].NotNull {
			e[i] = value{}
		}
	}
}

// appendAtomicColumns appends them as members of a row, and marks their indexes in isUsed.
func (e event) appendAtomicColumns(buffer []byte, isUsed []bool) ([]byte, error) {
	for i, v := range e[:atomicColumnCount] {
		field := &eventFields[i]
		if v.document == nil {
			if field.NotNull {
				return buffer, replayError("its event has no " + field.Name)
			}
			continue
		}
		var isValid bool
		if buffer, isValid = appendAtomicValue(appendKey(buffer, field.Name), v, &field.Type); !isValid {
			return buffer, replayError(fmt.Sprintf("its %s does not fit a column of type %s", field.Name, field.Type.Kind))
		}
		isUsed[i] = true
	}
	return buffer, nil
}

// appendAtomicValue takes the forms of Enrich and of the loaders: 0 and 1 are booleans, and a number may be in a string.
func appendAtomicValue(buffer []byte, v value, t *table.Type) (_ []byte, isValid bool) {
	text := v.getJSON()
	switch t.Kind {
	case table.String:
		return append(buffer, text...), v.getKind() == jsontext.KindString
	case table.Timestamp:
		at, isValid := parseAtomicTimestamp(v)
		return appendTimestamp(buffer, at), isValid
	case table.Bool:
		if string(text) == "1" || string(text) == "true" {
			return append(buffer, "true"...), true
		}
		return append(buffer, "false"...), string(text) == "0" || string(text) == "false"
	}
	text = bytes.Trim(text, `"`)
	if end, isNumber := scanNumber(text, 0); !isNumber || end < len(text) {
		return buffer, false
	}
	return appendNumber(buffer, text, t)
}

// parseAtomicTimestamp reads RFC 3339, or Enrich's form, which has a space and no offset.
func parseAtomicTimestamp(v value) (at time.Time, isValid bool) {
	const fractionDigits = 6
	if date, clock, hasSpace := bytes.Cut(v.getText(), []byte(" ")); hasSpace {
		return simulate.ParseTimestamp(string(date)+"T"+string(clock)+"Z", fractionDigits)
	}
	return simulate.ParseTimestamp(string(v.getText()), fractionDigits)
}
