package importer

import (
	"encoding/json"
	"encoding/json/jsontext"
	"time"

	"github.com/snowmend/snowmend/internal/simulate"
	"github.com/snowmend/snowmend/schema/loader"
	"github.com/snowmend/snowmend/schema/table"
	"github.com/snowmend/snowmend/templates"
)

// minStoredIntegerDigits is the range of BigQuery's NUMERIC, which its loader also uses for decimals that are wider.
const minStoredIntegerDigits = 29

// encoder writes what a loader stores for JSON values, in the format of warehouse.RowFile. It never coerces.
type encoder struct {
	dialect  *templates.Dialect
	isLegacy bool
}

// acceptsRoot applies the constraints of a column itself: an entity is an item of an array, and an untyped event is an object.
func (e encoder) acceptsRoot(data value, t *table.Type, isEntity bool) bool {
	if isEntity {
		return !data.isNull() && e.acceptsItems(t)
	}
	return !data.isNull() && (!e.dialect.UntypedColumns || data.getKind() == jsontext.KindBeginObject)
}

// acceptsItems is false for an array of arrays under the loader that drops null items, which declares it as one level.
func (e encoder) acceptsItems(element *table.Type) bool {
	return element.Kind != table.Array || !e.dialect.DropsNullItems
}

// appendValue appends v as a value of the derived type t. schemaVersion is set for an entity's root outside legacy columns.
// If isValid is false, v does not fit t and the buffer's new content is incomplete.
func (e encoder) appendValue(buffer []byte, v value, t *table.Type, schemaVersion string) (_ []byte, isValid bool) {
	switch kind := v.getKind(); {
	case t.Kind == table.JSON:
		return e.appendUntyped(buffer, v, schemaVersion), true
	case t.Kind == table.Struct && kind == jsontext.KindBeginObject:
		return e.appendStruct(buffer, v, t, schemaVersion)
	case t.Kind == table.Array && kind == jsontext.KindBeginArray:
		return e.appendArray(buffer, v, t)
	case t.Kind == table.String && kind == jsontext.KindString, t.Kind == table.Bool && (kind == jsontext.KindTrue || kind == jsontext.KindFalse):
		return append(buffer, v.getJSON()...), true
	case t.Kind == table.Date:
		date, err := time.Parse(time.DateOnly, string(v.getText()))
		return appendQuoted(buffer, v.getText()), err == nil && date.Year() > 0
	case t.Kind == table.Timestamp:
		at, isValid := simulate.ParseTimestamp(string(v.getText()), e.dialect.FractionDigits)
		return appendTimestamp(buffer, at), isValid
	case kind == jsontext.KindNumber && t.Kind == table.Decimal && t.Precision-t.Scale > minStoredIntegerDigits:
		stored, err := e.dialect.GetStoredType(*t)
		if _, fits := simulate.FormatNumber(json.Number(v.getJSON()), stored); err != nil || !fits {
			return buffer, false
		}
		fallthrough
	case kind == jsontext.KindNumber:
		return appendNumber(buffer, v.getJSON(), t)
	}
	return buffer, false
}

func appendNumber(buffer, number []byte, t *table.Type) (_ []byte, isValid bool) {
	text, isValid := simulate.FormatNumber(json.Number(number), *t)
	return appendQuoted(buffer, text), isValid
}

func appendTimestamp(buffer []byte, at time.Time) []byte {
	return append(at.AppendFormat(append(buffer, '"'), time.RFC3339Nano), '"')
}

func (e encoder) appendStruct(buffer []byte, v value, t *table.Type, schemaVersion string) (_ []byte, isValid bool) {
	buffer = append(buffer, '{')
	if schemaVersion != "" {
		buffer = appendQuoted(appendKey(buffer, loader.VersionField), schemaVersion)
	}
	findMember := newMemberFinder(v, len(t.Fields))
	for i := range t.Fields {
		field := &t.Fields[i]
		if schemaVersion != "" && field.Name == loader.VersionField {
			continue
		}
		// Among name variants, the first value that casts is used; otherwise an absent variant makes the field NULL.
		isStored, isAbsent := false, false
		for _, key := range field.Keys {
			member, start := findMember(key), len(buffer)
			if member.isNull() {
				isAbsent = true
				continue
			}
			if buffer, isStored = e.appendValue(appendKey(buffer, field.Name), member, &field.Type, ""); isStored {
				break
			}
			buffer = buffer[:start]
		}
		if !isStored && (!isAbsent || field.NotNull) {
			return buffer, false
		}
	}
	return append(buffer, '}'), true
}

// newMemberFinder indexes object if scanning it lookupCount times would be slower.
func newMemberFinder(object value, lookupCount int) func(name string) value {
	const maxScanCount = 16
	if lookupCount <= maxScanCount {
		return object.findMember
	}
	members := map[string]value{}
	for key, member := range object.listMembers() {
		members[string(key.getText())] = member
	}
	return func(name string) value { return members[name] }
}

func (e encoder) appendArray(buffer []byte, v value, t *table.Type) (_ []byte, isValid bool) {
	buffer = append(buffer, '[')
	for item := range v.listItems() {
		switch {
		case item.isNull() && t.ElementNotNull, !e.acceptsItems(t.Element):
			return buffer, false
		case !item.isNull():
			if buffer, isValid = e.appendValue(appendSeparator(buffer), item, t.Element, ""); !isValid {
				return buffer, false
			}
		case !e.dialect.DropsNullItems:
			buffer = append(appendSeparator(buffer), "null"...)
		}
	}
	return append(buffer, ']'), true
}

// appendUntyped appends v as JSON, or as a string of JSON where the loader stores that.
func (e encoder) appendUntyped(buffer []byte, v value, schemaVersion string) []byte {
	if e.isLegacy && v.getKind() == jsontext.KindString || !e.isLegacy && e.dialect.StoresJSON {
		return e.appendCompact(buffer, v, schemaVersion)
	}
	// The compact text is written after the buffer's end, and then replaced by its quoted form.
	start := len(buffer)
	buffer = e.appendCompact(buffer, v, schemaVersion)
	end := len(buffer)
	buffer, _ = jsontext.AppendQuote(buffer, buffer[start:end]) // the text is valid UTF-8
	return append(buffer[:start], buffer[end:]...)
}

// appendCompact keeps the order of keys and the digits of numbers.
func (e encoder) appendCompact(buffer []byte, v value, schemaVersion string) []byte {
	switch v.getKind() {
	case jsontext.KindBeginArray:
		buffer = append(buffer, '[')
		for item := range v.listItems() {
			buffer = e.appendCompact(appendSeparator(buffer), item, "")
		}
		return append(buffer, ']')
	case jsontext.KindBeginObject:
		buffer = append(buffer, '{')
		if schemaVersion != "" {
			buffer = appendQuoted(appendKey(buffer, loader.VersionField), schemaVersion)
		}
		for key, member := range v.listMembers() {
			if isOmitted := e.dialect.StripsNulls && member.isNull() || schemaVersion != "" && string(key.getText()) == loader.VersionField; !isOmitted {
				buffer = e.appendCompact(append(append(appendSeparator(buffer), key.getJSON()...), ':'), member, "")
			}
		}
		return append(buffer, '}')
	}
	return append(buffer, v.getJSON()...)
}
