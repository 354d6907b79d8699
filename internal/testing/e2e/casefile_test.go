//go:build cgo

package e2e

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/snowmend/snowmend/generate/pii"
	"github.com/snowmend/snowmend/generate/recipe"
	"github.com/snowmend/snowmend/internal/simulate"
	"github.com/snowmend/snowmend/internal/yamlfile"
	"github.com/snowmend/snowmend/schema"
	"github.com/snowmend/snowmend/schema/table"
)

// caseFile is a directory's case.yaml, as docs/testing.md describes it.
type caseFile struct {
	engineFilter
	Anchors             any
	Schemas             map[string]json.RawMessage
	Unpublished, Broken []string
	IgluCentral         bool     `json:"iglu_central"`
	SkipSchemas         []string `json:"skip_schemas"`
	AddColumns          bool     `json:"add_columns"`
	KeepLoadTstamp      bool     `json:"keep_load_tstamp"`
	Wide, Legacy        bool
	Table               map[string]string
	Good                tableOverrides
	Events              []eventSpec
	Payloads            []payloadGroup
}

type engineFilter struct{ Only, Except []string }

func (e engineFilter) includesEngine(name string) bool {
	return (e.Only == nil || slices.Contains(e.Only, name)) && !slices.Contains(e.Except, name)
}

type eventSpec struct {
	engineFilter
	parts
	Name                 string
	CopyOf               string `json:"copy_of"`
	DaysAgo              *int   `json:"days_ago"`
	Repaired             *parts `json:"mended"`
	Stored               map[string]any
	Held                 string
	Duplicate, Unmatched bool
}

// parts are what a tracker sent. Self-describing data is written {name: payload}.
type parts struct {
	Atomic             simulate.Row
	Params             map[string]string
	Event              map[string]any
	Entities, Derived  []map[string]any
	WrappedEvent       any   `json:"wrapped_event"`
	WrappedEntities    []any `json:"wrapped_entities"`
	Unstruct, Contexts string
	EnrichmentFailures []simulate.EnrichmentFailure `json:"mishaps"`
	ScriptEvent        map[string]any               `json:"script_event"`
	ScriptEntities     []map[string]any             `json:"script_entities"`
	Limits             map[string]int
}

// payloadGroup is the short way to write events that carry one payload each.
type payloadGroup struct {
	Event, Entity, To string
	Each              []struct {
		eventSpec
		Sent     any
		Expected any `json:"want"`
		AsIs     any `json:"as_is"`
	}
}

// readCase reads a directory as the scenario for one engine, or gives nil if the case is not for it.
func readCase(t *testing.T, directory, engine string) *scenario {
	t.Helper()
	path := filepath.Join(directory, "case.yaml")
	var reader yamlfile.Reader
	root := reader.Parse(path, requireValue(os.ReadFile(path)))
	requireNoError(t, reader.GetError())
	decoder := json.NewDecoder(bytes.NewReader(simulate.EncodeJSON(convertToJSON(root))))
	decoder.UseNumber()
	decoder.DisallowUnknownFields()
	var file caseFile
	requireNoError(t, decoder.Decode(&file))
	if !file.includesEngine(engine) {
		return nil
	}

	s := &scenario{
		tables: file.Table, goodOverrides: file.Good, wide: file.Wide, legacy: file.Legacy, addColumns: file.AddColumns, keepLoadTstamp: file.KeepLoadTstamp,
	}
	var err error
	s.rules, err = recipe.Load(requireValue(filepath.Glob(filepath.Join(directory, "recipe*.yaml"))))
	requireNoError(t, err)
	if path := filepath.Join(directory, "pii.json"); requireValue(filepath.Glob(path)) != nil {
		s.pii = *requireValue(pii.Load(path))
	}
	if file.IgluCentral {
		s.schemas = slices.Clone(loadIgluCentral(t))
	}
	for name, document := range file.Schemas {
		s.schemas = append(s.schemas, requireValue(simulate.ParseSchema(expandURI(name), document)))
	}
	for _, name := range file.Unpublished {
		s.unpublished = append(s.unpublished, requireValue(schema.ParseKey(expandURI(name))))
	}
	for _, name := range file.Broken {
		s.broken = append(s.broken, requireValue(schema.ParseKey(expandURI(name))))
	}
	for _, name := range file.SkipSchemas {
		s.skip = append(s.skip, requireValue(schema.ParseCriterion(expandURI(name))))
	}
	for _, spec := range slices.Concat(file.Events, expandPayloads(file.Payloads)) {
		if spec.includesEngine(engine) {
			s.events = append(s.events, spec.buildEvent(s.events))
		}
	}
	if file.Wide {
		fillColumns(s.events[0])
	}
	return s
}

// fillColumns gives each atomic column that Enrich does not work out a value of its own, so that none can be lost or swapped.
func fillColumns(e event) {
	for i, column := range table.ListAtomicColumns() {
		if e.tracked.Atomic[column.Name] != nil || strings.HasPrefix(column.Name, "event_") {
			continue
		}
		var value any = json.Number(fmt.Sprint(i, ".25"))
		switch column.Type.Kind {
		case table.String:
			value = fmt.Sprintf("%02x", i)
		case table.Bool:
			value = i%2 == 0
		case table.Int32:
			value = json.Number(fmt.Sprint(i))
		case table.Timestamp:
			value = simulate.FormatTime(since.Add(time.Duration(i) * time.Millisecond))
		}
		e.tracked.Atomic[column.Name], e.repaired.Atomic[column.Name] = value, value
	}
}

func expandPayloads(groups []payloadGroup) []eventSpec {
	var specs []eventSpec
	for _, group := range groups {
		from := cmp.Or(group.Event, group.Entity)
		setPayload := func(p *parts, name string, data any) *parts {
			if group.Event != "" {
				p.Event = map[string]any{name: data}
			} else {
				p.Entities = []map[string]any{{name: data}}
			}
			return p
		}
		for _, payload := range group.Each {
			if payload.AsIs != nil {
				payload.Sent, payload.Expected = payload.AsIs, payload.AsIs
			}
			spec := payload.eventSpec
			spec.Name = fmt.Sprintf("%s %.200s", from, simulate.EncodeJSON(payload.Sent))
			setPayload(&spec.parts, from, payload.Sent)
			if payload.Expected != nil {
				spec.Repaired = setPayload(&parts{}, cmp.Or(group.To, from), payload.Expected)
			}
			specs = append(specs, spec)
		}
	}
	return specs
}

func (spec eventSpec) buildEvent(earlier []event) event {
	e := newEvent(spec.Name, len(earlier), *cmp.Or(spec.DaysAgo, new(1)))
	if spec.CopyOf != "" {
		original := earlier[slices.IndexFunc(earlier, func(e event) bool { return e.name == spec.CopyOf })].tracked.Atomic
		e.tracked.Atomic["event_id"], e.tracked.Atomic["event_fingerprint"] = original["event_id"], original["event_fingerprint"]
	}
	e.tracked = spec.applyOverrides(e.tracked)
	e.stored, e.held, e.duplicate, e.unmatched = spec.Stored, spec.Held, spec.Duplicate, spec.Unmatched
	if spec.Repaired != nil {
		e.repaired = new(spec.Repaired.applyOverrides(e.tracked))
	}
	return e
}

// applyOverrides replaces the parts of tracked that p sets. Atomic columns are merged; enrichment failures and scripts are always replaced.
func (p parts) applyOverrides(tracked simulate.Tracked) simulate.Tracked {
	tracked.Atomic, tracked.EnrichmentFailures = maps.Clone(tracked.Atomic), p.EnrichmentFailures
	maps.Copy(tracked.Atomic, p.Atomic)
	tracked.ScriptEvent, tracked.ScriptEntities = nil, buildDataList(p.ScriptEntities...)
	if p.ScriptEvent != nil {
		tracked.ScriptEvent = &buildDataList(p.ScriptEvent)[0]
	}
	if p.Limits != nil {
		tracked.Limits = p.Limits
	}
	if p.Params != nil {
		tracked.Params = p.Params
	}
	if p.Derived != nil {
		tracked.Derived = buildDataList(p.Derived...)
	}
	switch {
	case p.Event != nil:
		tracked.Unstruct = simulate.WrapEvent(buildDataList(p.Event)[0])
	case p.WrappedEvent != nil:
		tracked.Unstruct = string(simulate.EncodeJSON(simulate.Data{Schema: expandURI("sp/unstruct_event/1-0-0"), Data: p.WrappedEvent}))
	case p.Unstruct != "":
		tracked.Unstruct = p.Unstruct
	}
	switch {
	case p.Entities != nil:
		tracked.Contexts = simulate.WrapEntities(buildDataList(p.Entities...)...)
	case p.WrappedEntities != nil:
		tracked.Contexts = string(simulate.EncodeJSON(simulate.Data{Schema: expandURI("sp/contexts/1-0-1"), Data: p.WrappedEntities}))
	case p.Contexts != "":
		tracked.Contexts = p.Contexts
	}
	if tracked.Unstruct != "" {
		tracked.Atomic["event"] = "unstruct"
	}
	return tracked
}

func buildDataList(items ...map[string]any) []simulate.Data {
	var data []simulate.Data
	for _, item := range items {
		for name, payload := range item {
			data = append(data, simulate.Data{Schema: expandURI(name), Data: payload})
		}
	}
	return data
}

// expandURI expands [vendor/]name/version. The default vendor is com.acme, and sp is Snowplow's.
func expandURI(name string) string {
	parts := strings.Split(name, "/")
	if len(parts) == 2 {
		parts = slices.Insert(parts, 0, "com.acme")
	} else if parts[0] == "sp" {
		parts[0] = "com.snowplowanalytics.snowplow"
	}
	return "iglu:" + strings.Join(slices.Insert(parts, 2, "jsonschema"), "/")
}

// convertToJSON keeps numbers as written, and expands {$repeat: [text, times, …]} into a long string.
func convertToJSON(node *yamlfile.Node) any {
	switch {
	case node.Kind == yamlfile.List:
		items := []any{}
		for _, item := range node.Items {
			items = append(items, convertToJSON(item))
		}
		return items
	case len(node.Pairs) == 1 && node.Pairs[0].Key.Text == "$repeat":
		text := ""
		for pair := range slices.Chunk(node.Pairs[0].Value.Items, 2) {
			text += strings.Repeat(pair[0].Text, int(requireValue(json.Number(pair[1].Text).Int64())))
		}
		return text
	case node.Kind == yamlfile.Map:
		members := map[string]any{}
		for _, pair := range node.Pairs {
			members[pair.Key.Text] = convertToJSON(pair.Value)
		}
		return members
	}
	if value, err := simulate.DecodeJSON(node.Text); node.Plain && err == nil {
		return value
	}
	return node.Text
}
