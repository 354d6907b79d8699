package simulate

import (
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/snowmend/snowmend/schema/table"
)

const badRowPrefix = "iglu:com.snowplowanalytics.snowplow.badrows/"

type object = map[string]any

// FormatBadRow returns a line of a bad-row file, without its line feed. kindAndVersion is such as "size_violation/jsonschema/1-0-0".
func FormatBadRow(kindAndVersion, artifact, version string, failure, payload any) string {
	return string(EncodeJSON(Data{badRowPrefix + kindAndVersion, object{"processor": object{"artifact": artifact, "version": version}, "failure": failure, "payload": payload}}))
}

// FormatEnrichBadRow returns the bad row that Enrich writes for a failed event. raw is the request, which it never pseudonymises.
func (e Enriched) FormatEnrichBadRow(raw any) string {
	event := object{"unstruct_event": nil, "contexts": nil, "derived_contexts": WrapEntities(e.listDerivedEntities()...)}
	if e.Event != nil {
		event["unstruct_event"] = WrapEvent(*e.Event)
	}
	if len(e.Entities) > 0 {
		event["contexts"] = WrapEntities(e.Entities...)
	}
	for _, column := range table.ListAtomicColumns() {
		event[column.Name] = formatEnrichValue(e.Atomic[column.Name], column.Field)
	}
	delete(event, "load_tstamp")
	kind, first := "schema_violations", e.Failures[0]
	if strings.HasPrefix(first.Type, "EnrichmentError") {
		kind = "enrichment_failures"
	}
	failure := object{"timestamp": e.Atomic["etl_tstamp"], "messages": []any{object{"schemaKey": first.Schema, "error": object{"error": first.Type, "dataReports": first.Problems}}}}
	return FormatBadRow(kind+"/jsonschema/2-0-1", enrichArtifact, e.getEnrichVersion(), failure, object{"enriched": event, "raw": raw})
}

func formatEnrichValue(value any, column table.Field) any {
	switch value := value.(type) {
	case bool:
		return map[bool]int{false: 0, true: 1}[value]
	case json.Number:
		if column.Type.Kind == table.Decimal || slices.Contains([]string{"txn_id", "se_value"}, column.Name) {
			return string(value)
		}
	case string:
		if at, err := time.Parse(time.RFC3339Nano, value); err == nil && column.Type.Kind == table.Timestamp {
			return at.Format("2006-01-02 15:04:05.000")
		}
	}
	return value
}

// FormatLoaderBadRow returns the bad row that a loader writes when it rejects the data of rejectedURIs in a valid event.
// With no rejectedURIs, it is a runtime error.
func (e Enriched) FormatLoaderBadRow(rejectedURIs ...string) string {
	event := object{"unstruct_event": nil, "contexts": object{}, "derived_contexts": object{}}
	if e.Event != nil {
		event["unstruct_event"] = json.RawMessage(WrapEvent(*e.Event))
	}
	for name, entities := range map[string][]Data{"contexts": e.Entities, "derived_contexts": e.Derived} {
		if len(entities) > 0 {
			event[name] = json.RawMessage(WrapEntities(entities...))
		}
	}
	for _, column := range table.ListAtomicColumns() {
		event[column.Name] = e.Atomic[column.Name]
	}
	delete(event, "load_tstamp")
	if len(rejectedURIs) == 0 {
		return FormatBadRow("loader_runtime_error/jsonschema/1-0-1", "lake-loader", "0.10.0", "the write failed", event)
	}
	var failure []any
	for _, uri := range rejectedURIs {
		failure = append(failure, object{"schemaKey": uri, "value": "a value", "expected": "another type"})
	}
	return FormatBadRow("loader_iglu_error/jsonschema/2-0-1", "lake-loader", "0.10.0", failure, event)
}
