package importer

import (
	"fmt"
	"slices"

	"github.com/snowmend/snowmend/schema"
)

const badRowVendor = "com.snowplowanalytics.snowplow.badrows"

// writer is the pipeline component whose format a bad row's event has.
type writer int

const (
	noEvent writer = iota
	enrichWriter
	loaderWriter
)

// eventFormats are the versions that hold an enriched event, by schema name.
var eventFormats = map[string]struct {
	writer   writer
	versions []string
}{
	"schema_violations":    {enrichWriter, []string{"1-0-0", "2-0-0", "2-0-1"}},
	"enrichment_failures":  {enrichWriter, []string{"1-0-0", "2-0-0", "2-0-1"}},
	"loader_iglu_error":    {loaderWriter, []string{"2-0-0", "2-0-1"}},
	"loader_runtime_error": {loaderWriter, []string{"1-0-1"}},
}

// lastVersionsWithoutEvent has, by schema name, the last known version that holds no enriched event.
var lastVersionsWithoutEvent = map[string]schema.Version{
	"adapter_failures":                   {Model: 1},
	"tracker_protocol_violations":        {Model: 1, Addition: 1},
	"collector_payload_format_violation": {Model: 1},
	"size_violation":                     {Model: 1},
	"loader_parsing_error":               {Model: 2},
	"loader_iglu_error":                  {Model: 1},
	"loader_runtime_error":               {Model: 1},
	"loader_recovery_error":              {Model: 1},
	"generic_error":                      {Model: 1},
	"event_forwarding_error":             {Model: 1},
	"recovery_error":                     {Model: 1},
	"relay_failure":                      {Model: 1},
	"snowflake_error":                    {Model: 1},
}

// badRowKind is a known version of a bad-row schema.
type badRowKind struct {
	key    schema.Key
	writer writer
}

func classifyBadRow(uri string) (badRowKind, error) {
	key, err := schema.ParseKey(uri)
	if err != nil || key.Vendor != badRowVendor {
		return badRowKind{}, unreadableError(`the JSON is not a bad row: its "schema" is not one of ` + badRowVendor)
	}
	if format := eventFormats[key.Name]; slices.Contains(format.versions, key.Version.String()) {
		return badRowKind{key, format.writer}, nil
	}
	if last, isKnown := lastVersionsWithoutEvent[key.Name]; isKnown && key.Version.Compare(last) <= 0 {
		return badRowKind{key, noEvent}, nil
	}
	return badRowKind{}, unreadableError(fmt.Sprintf("%.100s %s is an unknown kind or version of bad row; a later snowmend may read it", key.Name, key.Version))
}

// checkEnrichVersion rejects the releases that stop at an event's first failure, before the enrichments and pseudonymization.
func checkEnrichVersion(version string) error {
	var major, minor int
	if _, err := fmt.Sscanf(version, "%d.%d", &major, &minor); err != nil {
		return replayError("processor.version does not show that Enrich 5.3.0 or later wrote it")
	}
	if major < 5 || major == 5 && minor < 3 {
		return replayError("Enrich before 5.3.0 wrote it, so its enrichments and PII hashing may not have run")
	}
	return nil
}
