package loader

import (
	"encoding/json"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/snowmend/snowmend/internal/jsonfile"
	"github.com/snowmend/snowmend/naming"
	"github.com/snowmend/snowmend/schema"
)

// FormatColumnName names the column that holds a key's model, as an entity or as an event.
func FormatColumnName(key schema.Key, entity bool) string {
	if entity {
		return naming.EntityColumn(key.Vendor, key.Name, key.Version.Model)
	}
	return naming.EventColumn(key.Vendor, key.Name, key.Version.Model)
}

// FormatLegacyColumnName names the column that BigQuery's legacy mode makes for exactly this version.
func FormatLegacyColumnName(key schema.Key, entity bool) string {
	return fmt.Sprintf("%s_%d_%d", FormatColumnName(key, entity), key.Version.Revision, key.Version.Addition)
}

// FormatRecoveredPrefix is the name of a breaking version's column, up to its hash.
func FormatRecoveredPrefix(key schema.Key, entity bool) string {
	v := key.Version
	return fmt.Sprintf("%s_recovered_%d_%d_%d_", FormatColumnName(key, entity), v.Model, v.Revision, v.Addition)
}

// ComputeRecoveredColumnName returns the name of a breaking version's column, which ends in a hash of the schema as the loader
// serializes it. isExact is false if that depends on Scala's collection order or number formatting.
func ComputeRecoveredColumnName(s *schema.Schema, entity bool) (name string, isExact bool) {
	var w serializer
	w.writeSchema(s.Document)
	var hash uint32
	for _, unit := range utf16.Encode([]rune(w.String())) {
		hash = 31*hash + uint32(unit)
	}
	return fmt.Sprintf("%s%08x", FormatRecoveredPrefix(s.Key, entity), hash), !w.ambiguous
}

// Scala's maps and sets keep the order of up to this many entries.
const maxOrderedEntries = 4

var serializedKeywords = []string{
	"multipleOf", "minimum", "maximum", "maxLength", "minLength", "pattern", "format", "$schema",
	"items", "additionalItems", "minItems", "maxItems", "properties", "additionalProperties", "required",
	"patternProperties", "type", "enum", "oneOf", "anyOf", "description",
}

// serializer serializes a schema as the loaders do before they hash it.
type serializer struct {
	strings.Builder
	ambiguous bool
}

// writeSchema writes a schema, a list of schemas, or the boolean that stands for one.
func (w *serializer) writeSchema(e *jsonfile.Element) {
	switch {
	case e.IsArray:
		w.writeArray(e, w.writeSchema)
	case e.IsObject:
		w.writeObject(serializedKeywords, func(name string) { w.writeKeyword(name, e.Members[name]) })
	default:
		w.writeValue(e)
	}
}

func (w *serializer) writeKeyword(name string, e *jsonfile.Element) {
	if e == nil {
		w.WriteString("null")
		return
	}
	switch name {
	case "items", "additionalItems", "additionalProperties", "oneOf", "anyOf":
		w.writeSchema(e)
	case "properties", "patternProperties":
		w.ambiguous = w.ambiguous || len(e.Keys) > maxOrderedEntries
		w.writeObject(e.Keys, func(key string) { w.writeSchema(e.Members[key]) })
	case "type":
		w.ambiguous = w.ambiguous || len(e.Items) > maxOrderedEntries || len(e.Items) == 1
		w.writeValue(e)
	default:
		w.writeValue(e)
	}
}

func (w *serializer) writeValue(e *jsonfile.Element) {
	switch token := e.Token.(type) {
	case string:
		w.writeQuoted(token)
	case json.Number:
		text := string(token)
		w.ambiguous = w.ambiguous || strings.ContainsAny(text, "eE") || strings.Contains(text, "0.000000") ||
			text == "-0" || strings.Contains(text, ".") && strings.HasSuffix(text, "0")
		w.WriteString(text)
	case json.Delim:
		if e.IsArray {
			w.writeArray(e, w.writeValue)
		} else {
			w.writeObject(e.Keys, func(key string) { w.writeValue(e.Members[key]) })
		}
	default:
		w.Write(e.FormatCanonical())
	}
}

func (w *serializer) writeQuoted(text string) {
	// JSON printers differ on whether to escape these.
	w.ambiguous = w.ambiguous || strings.ContainsFunc(text, func(r rune) bool {
		return r > '~' && unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp)
	})
	w.WriteString(schema.QuoteJSON(text))
}

func (w *serializer) writeArray(e *jsonfile.Element, item func(*jsonfile.Element)) {
	w.WriteByte('[')
	for i := range e.Items {
		if i > 0 {
			w.WriteByte(',')
		}
		item(e.Items[i])
	}
	w.WriteByte(']')
}

func (w *serializer) writeObject(keys []string, member func(key string)) {
	w.WriteByte('{')
	for i, key := range keys {
		if i > 0 {
			w.WriteByte(',')
		}
		w.writeQuoted(key)
		w.WriteByte(':')
		member(key)
	}
	w.WriteByte('}')
}
