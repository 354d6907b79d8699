// Package simulate models Snowplow's Enrich and loaders in plain Go. It uses no generated SQL, so tests
// can compare a recovered row with the row that a loader would have written.
//
// JSON values are nil, bool, json.Number, string, []any and map[string]any.
package simulate

import (
	"bytes"
	"encoding/json"
	"errors"
	"strings"
)

// Row is a stored row, in the format that engine.Row documents.
type Row = map[string]any

// Data is self-describing JSON.
type Data struct {
	Schema string `json:"schema"`
	Data   any    `json:"data"`
}

// Tracked is an event as it reaches Enrich.
type Tracked struct {
	// Atomic holds the columns that need no parsing, the enrichments' output among them.
	Atomic Row
	// Params are tracker parameters that Enrich parses, such as vp or dtm.
	Params map[string]string
	// Unstruct and Contexts are the wrappers' text, as WrapEvent and WrapEntities make it. Empty means not sent.
	Unstruct, Contexts string
	// Derived are the entities that the enrichments make.
	Derived []Data
	// EnrichmentFailures are the enrichments that fail on this event, in the order that they run.
	EnrichmentFailures []EnrichmentFailure
	// ScriptEvent and ScriptEntities are what a JavaScript enrichment sets in place of the tracked data.
	ScriptEvent    *Data
	ScriptEntities []Data
	// Limits are the atomicFieldsLimits of the Enrich that takes this event.
	Limits map[string]int
}

// EnrichmentFailure is a failed enrichment.
type EnrichmentFailure struct {
	ID     string // such as iab-spiders-and-robots
	Schema string // of the enrichment's configuration; may be empty
	Field  string // the field that it could not use; may be empty
	Value  string
}

// Enriched is what Enrich hands to a loader. With Failures, it goes to the failed table.
type Enriched struct {
	Atomic            Row
	Event             *Data
	Entities, Derived []Data
	Failures          []Failure
}

// WrapEvent returns the text in which a tracker sends a self-describing event.
func WrapEvent(event Data) string {
	return string(EncodeJSON(Data{eventWrapper + "1-0-0", event}))
}

// WrapEntities returns the text in which a tracker sends entities.
func WrapEntities(entities ...Data) string {
	if len(entities) == 0 {
		return ""
	}
	return string(EncodeJSON(Data{entityWrapper + "1-0-1", entities}))
}

// EncodeJSON writes a JSON value compactly.
func EncodeJSON(value any) json.RawMessage {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		panic(err) // only a value that is not JSON can fail
	}
	return bytes.TrimSpace(text.Bytes())
}

// DecodeJSON reads one JSON value, keeping numbers as they are written.
func DecodeJSON(text string) (value any, err error) {
	if !json.Valid([]byte(text)) {
		return nil, errors.New("not JSON")
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	err = decoder.Decode(&value)
	return value, err
}

// CloneJSON copies a JSON value deeply.
func CloneJSON(value any) any { return mapChildren(value, CloneJSON) }

// mapChildren copies an array or object with each child changed, and returns any other value as it is.
func mapChildren(value any, change func(any) any) any {
	switch value := value.(type) {
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = change(item)
		}
		return items
	case map[string]any:
		members := make(map[string]any, len(value))
		for key, member := range value {
			members[key] = change(member)
		}
		return members
	}
	return value
}
