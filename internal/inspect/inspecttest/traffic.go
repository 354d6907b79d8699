// Package inspecttest fills a good and a failed table from a short description of tracked events.
package inspecttest

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/snowmend/snowmend/generate/recipe"
	"github.com/snowmend/snowmend/internal/simulate"
	"github.com/snowmend/snowmend/internal/testing/engine"
	"github.com/snowmend/snowmend/schema"
	"github.com/snowmend/snowmend/schema/table"
)

// eventSpec is one JSON document of a description. In its text, "@9000" stands for that many
// characters, sp/ for Snowplow's own vendor, and a schema may be written vendor/name/1-0-0.
type eventSpec struct {
	ID                string // the event's id and fingerprint; made up if empty
	Event             *simulate.Data
	Entities          []simulate.Data
	Contexts          string // in place of Entities, the wrapper's text
	Params            map[string]string
	Columns           simulate.Row
	EnrichmentFailure *simulate.EnrichmentFailure
	Early             bool   // no schema was published yet
	InvalidSchema     string // the URI of a schema that Enrich rejected
	// LoaderError is an entity that a loader rejected, as import stores it. Without data, the loader rejected the whole event.
	LoaderError *simulate.Data
	DaysAgo     int
	Times       int
}

var (
	longText = regexp.MustCompile(`"@(\d+)"`)
	shortURI = regexp.MustCompile(`"([\w.]+/\w+)/(\d+-\d+-\d+)"`)
)

// Load runs the described events through Enrich and a loader, into the tables events and failed_events of a schema.
// The latest are loaded a minute before now.
func Load(ctx context.Context, engine engine.Engine, schemaName table.Name, style simulate.Style, schemas *schema.Set, description string, now time.Time) error {
	description = longText.ReplaceAllStringFunc(description, func(text string) string {
		length, _ := strconv.Atoi(strings.Trim(text, `"@`))
		return `"` + strings.Repeat("é", length) + `"`
	})
	description = shortURI.ReplaceAllString(strings.ReplaceAll(description, `"sp/`, `"com.snowplowanalytics.snowplow/`), `"iglu:$1/jsonschema/$2"`)
	decoder := json.NewDecoder(strings.NewReader(description))
	decoder.UseNumber()
	decoder.DisallowUnknownFields()

	loaders := map[bool]*simulate.Loader{false: {Style: style, Schemas: schemas}, true: {Style: style, Schemas: schemas}}
	rows := map[bool][]simulate.Row{}
	for number := 0; ; {
		var s eventSpec
		if err := decoder.Decode(&s); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
		for range max(s.Times, 1) {
			number++
			at := now.Truncate(time.Second).Add(-time.Minute).AddDate(0, 0, -s.DaysAgo)
			enriched, err := s.enrichEvent(schemas, cmp.Or(s.ID, fmt.Sprintf("00000000-0000-4000-8000-%012d", number)), at)
			if err != nil {
				return err
			}
			failed := len(enriched.Failures) > 0
			row, err := loaders[failed].BuildRow(enriched, at)
			if err != nil {
				return err
			}
			rows[failed] = append(rows[failed], row)
		}
	}
	for failed, table := range map[bool]string{false: "events", true: "failed_events"} {
		name := schemaName.WithName(table)
		if style == simulate.Snowflake {
			name.Name = strings.ToUpper(table)
		}
		if err := engine.CreateTable(ctx, loaders[failed].BuildTable(name)); err != nil {
			return err
		}
		if len(rows[failed]) > 0 {
			if err := engine.Load(ctx, name, rows[failed]); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s eventSpec) enrichEvent(schemas *schema.Set, id string, at time.Time) (simulate.Enriched, error) {
	tracked := simulate.Tracked{Params: s.Params, Contexts: s.Contexts, Atomic: simulate.Row{
		"event": "page_view", "app_id": "web", "event_id": id, "event_fingerprint": id, "v_collector": "collector", "v_etl": "enrich",
		"collector_tstamp": simulate.FormatTime(at), "etl_tstamp": simulate.FormatTime(at),
	}}
	maps.Copy(tracked.Atomic, s.Columns)
	if s.Event != nil {
		tracked.Atomic["event"], tracked.Unstruct = "unstruct", simulate.WrapEvent(*s.Event)
	}
	if s.Entities != nil {
		tracked.Contexts = simulate.WrapEntities(s.Entities...)
	}
	if s.EnrichmentFailure != nil {
		tracked.EnrichmentFailures = []simulate.EnrichmentFailure{*s.EnrichmentFailure}
	}
	if s.Early {
		schemas = schema.NewSet()
	}
	enricher := simulate.Enricher{Schemas: schemas}
	if key, err := schema.ParseKey(s.InvalidSchema); err == nil {
		enricher.Broken = []schema.Key{key}
	}
	enriched, err := enricher.EnrichEvent(tracked)
	if rejected := s.LoaderError; rejected != nil {
		problem := simulate.Problem{"message": "rejected by the loader"}
		if rejected.Data != nil {
			problem["source"] = string(recipe.SourceEntity)
		}
		enriched.Failures = append(enriched.Failures, simulate.Failure{Type: recipe.LoaderError, Schema: rejected.Schema, Data: rejected.Data, Problems: []simulate.Problem{problem}})
	}
	return enriched, err
}
