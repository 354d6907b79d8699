package simulate

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/snowmend/snowmend/generate/pii"
	"github.com/snowmend/snowmend/schema"
)

// Enrich's names for the parts of an event.
const (
	sourceEvent   = "unstruct"
	sourceEntity  = "contexts"
	sourceDerived = "derived_contexts"
	sourceAtomic  = "atomic_field"
)

// Enricher validates events as Enrich does.
type Enricher struct {
	Schemas *schema.Set  // what its registries have
	Broken  []schema.Key // those that are there, but are not valid JSON Schema
	PII     pii.Config
}

// enrichment is the state of one EnrichEvent call.
type enrichment struct {
	Enricher
	Enriched
	superseded []Data
}

// EnrichEvent parses, validates and pseudonymises an event. It fails only for a PII setting that it cannot model.
func (e Enricher) EnrichEvent(tracked Tracked) (Enriched, error) {
	run := &enrichment{Enricher: e, Enriched: Enriched{Atomic: maps.Clone(tracked.Atomic)}}
	run.parseParams(tracked.Params)
	if inner, ok := run.unwrapPayload(sourceEvent, eventWrapper, tracked.Unstruct); ok {
		if event, ok := run.checkEnvelope(sourceEvent, inner); ok {
			run.Event = &event
		}
	}
	if inner, ok := run.unwrapPayload(sourceEntity, entityWrapper, tracked.Contexts); ok {
		for _, item := range inner.([]any) {
			if entity, ok := run.checkEnvelope(sourceEntity, item); ok {
				run.Entities = append(run.Entities, entity)
			}
		}
	}
	run.describeEvent()
	run.deriveTime()
	for _, enrichmentFailure := range slices.Backward(tracked.EnrichmentFailures) {
		run.Failures = append(run.Failures, enrichmentFailure.buildFailure())
	}
	run.Event = cmp.Or(tracked.ScriptEvent, run.Event)
	if tracked.ScriptEntities != nil {
		run.Entities = slices.Clone(tracked.ScriptEntities)
	}
	// Derived entities are hashed before they are checked, so their failures hold no clear text.
	run.Derived = slices.Clone(tracked.Derived)
	if err := run.applyPIIRules(); err != nil {
		return Enriched{}, err
	}
	run.Derived = run.filterValid(sourceDerived, run.Derived)
	run.checkLengths(tracked.Limits)
	// Data set by a script is also validated after hashing.
	if tracked.ScriptEvent != nil {
		event, isValid := run.validateData(sourceEvent, *run.Event)
		if run.Event = &event; !isValid {
			run.Event = nil
		}
	}
	if tracked.ScriptEntities != nil {
		run.Entities = run.filterValid(sourceEntity, run.Entities)
	}
	run.Derived = append(run.Derived, run.superseded...)
	return run.Enriched, nil
}

func (e *enrichment) filterValid(source string, items []Data) (valid []Data) {
	for _, item := range items {
		if entity, ok := e.validateData(source, item); ok {
			valid = append(valid, entity)
		}
	}
	return valid
}

// unwrapPayload parses text and returns its inner data if it is a valid instance of wrapper.
func (e *enrichment) unwrapPayload(source, wrapper, text string) (any, bool) {
	if text == "" {
		return nil, false
	}
	value, err := DecodeJSON(text)
	if err != nil {
		e.addFailure("NotJSON", "", map[string]any{source: text}, Problem{"message": "invalid json", "source": source})
		return nil, false
	}
	outer, ok := e.parseSelfDescribing(source, value)
	if !ok {
		return nil, false
	}
	if !strings.HasPrefix(outer.Schema, wrapper+"1-") {
		e.addFailure("CriterionMismatch", outer.Schema, outer.Data,
			Problem{"message": "Unexpected schema: " + outer.Schema, "source": source, "criterion": wrapper + "1-*-*"})
		return nil, false
	}
	_, ok = e.validateData(source, outer)
	return outer.Data, ok
}

func (e *enrichment) parseSelfDescribing(source string, value any) (Data, bool) {
	members, _ := value.(map[string]any)
	uri, _ := members["schema"].(string)
	data, hasData := members["data"]
	if _, err := schema.ParseKey(uri); err != nil || !hasData {
		e.addFailure("NotIglu", "", value, Problem{"message": "Invalid Iglu URI or payload", "source": source})
		return Data{}, false
	}
	return Data{uri, data}, true
}

func (e *enrichment) checkEnvelope(source string, value any) (Data, bool) {
	item, ok := e.parseSelfDescribing(source, value)
	if !ok {
		return item, false
	}
	return e.validateData(source, item)
}

// validateData validates data, and gives it the version that it was validated with.
func (e *enrichment) validateData(source string, item Data) (Data, bool) {
	key, _ := schema.ParseKey(item.Schema) // a bad URI is in no registry
	found := selectRegistry(e.Schemas, key).FindSchema(key)
	if found != nil && found.SupersededBy != nil {
		found = e.Schemas.FindSchema(key.WithVersion(*found.SupersededBy))
	}
	if found == nil {
		e.addFailure("ResolutionError", item.Schema, item.Data, Problem{
			"message": "Resolution error: schema " + item.Schema + " not found", "source": source,
			"lookupHistory": []any{map[string]any{
				"repository": "Iglu", "errors": []any{map[string]any{"error": "NotFound"}}, "attempts": FormatInteger(1), "lastAttempt": e.Atomic["etl_tstamp"],
			}},
		})
		return item, false
	}
	if slices.Contains(e.Broken, key) {
		e.addFailure("ValidationError", item.Schema, item.Data, Problem{"message": "Invalid schema: $.type is not a known type", "source": source, "path": "$.type"})
		return item, false
	}
	if problems := ListProblems(found, item.Data, source, false); len(problems) > 0 {
		e.addFailure("ValidationError", item.Schema, item.Data, problems...)
		return item, false
	}
	if found.Key != key {
		e.recordSupersession(item.Schema, found.Key.Version)
	}
	return Data{found.Key.String(), item.Data}, true
}

func (e *enrichment) recordSupersession(original string, by schema.Version) {
	for _, info := range e.superseded {
		if info.Data.(map[string]any)["originalSchema"] == original {
			return
		}
	}
	e.superseded = append(e.superseded, Data{validationInfoURI, map[string]any{"originalSchema": original, "validatedWith": by.String()}})
}

// describeEvent sets event_vendor, event_name, event_format and event_version, except for an invalid event.
func (e *enrichment) describeEvent() {
	key := schema.Key{Vendor: snowplow, Format: "jsonschema", Version: schema.Version{Model: 1}}
	switch kind, _ := e.Atomic["event"].(string); {
	case kind == "unstruct" && e.Event != nil:
		key, _ = schema.ParseKey(e.Event.Schema)
	case kind == "unstruct" || kind == "":
		return
	case kind == "struct":
		key.Vendor, key.Name = "com.google.analytics", "event"
	default:
		key.Name = kind
	}
	maps.Copy(e.Atomic, Row{"event_vendor": key.Vendor, "event_name": key.Name, "event_format": key.Format, "event_version": key.Version.String()})
}
