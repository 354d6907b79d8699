// Package recoverytest is a small pipeline, with narrow tables, for tests of runs.
package recoverytest

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/snowmend/snowmend/internal/simulate"
	"github.com/snowmend/snowmend/internal/testing/engine"
	"github.com/snowmend/snowmend/schema"
	"github.com/snowmend/snowmend/schema/table"
)

// The one entity that the events carry, and a recipe for ids that were sent as text.
const (
	UserURI    = "iglu:com.acme/user/jsonschema/1-0-0"
	UserSchema = `{"type": "object", "properties": {"id": {"type": "integer", "maximum": 999999}, "email": {"type": "string"}}}`
	UserColumn = "contexts_com_acme_user_1"
	Recipe     = "rules:\n  - match: {schema: \"" + UserURI + "\"}\n    fix: [{cast: id}]\n"
)

// Event is one tracked event. Its name is its event_id.
type Event struct {
	Name string
	// ID is the user id. A number is valid, a string of digits is repairable, and any other string is held.
	ID     any
	Loaded time.Time
	// EnrichDelay is etl_tstamp less collector_tstamp.
	EnrichDelay time.Duration
}

// NewValidEvent is an event that its loader puts in the good table.
func NewValidEvent(name string, loaded time.Time) Event {
	return Event{Name: name, ID: json.Number("1"), Loaded: loaded}
}

// NewRepairableEvent returns a failed event that Recipe repairs.
func NewRepairableEvent(name string, loaded time.Time) Event {
	return Event{Name: name, ID: "7", Loaded: loaded}
}

// NewUnrepairableEvent returns a failed event that Recipe matches and cannot repair.
func NewUnrepairableEvent(name string, loaded time.Time) Event {
	return Event{Name: name, ID: "seven", Loaded: loaded}
}

// NewEventSeries returns n repairable events named prefix0, prefix1 and so on, loaded at intervals of step from first.
func NewEventSeries(prefix string, n int, first time.Time, step time.Duration) []Event {
	events := make([]Event, n)
	for i := range events {
		events[i] = NewRepairableEvent(prefix+strconv.Itoa(i), first.Add(time.Duration(i)*step))
	}
	return events
}

// Fixture is a good and a failed table on an engine.
type Fixture struct {
	Engine       engine.Engine
	Style        simulate.Style
	Good, Failed table.Name
	HasETLTstamp bool
}

// ParseSchemas is a registry with the user schema as a document has it.
func ParseSchemas(document string) *schema.Set {
	user, err := simulate.ParseSchema(UserURI, []byte(document))
	if err != nil {
		panic(err) // the documents are the tests' own
	}
	return schema.NewSet(user)
}

func (s Fixture) newLoader() *simulate.Loader {
	return &simulate.Loader{Style: s.Style, Schemas: ParseSchemas(UserSchema)}
}

// CreateTable makes a table with few atomic columns, and the columns of these entities.
func (s Fixture) CreateTable(ctx context.Context, name table.Name, entities ...string) error {
	loader := s.newLoader()
	for _, uri := range entities {
		if err := loader.AddColumn(uri, true); err != nil {
			return err
		}
	}
	definition := loader.BuildTable(name)
	definition.Columns = slices.DeleteFunc(definition.Columns, func(column table.Field) bool { return s.isOmittedColumn(column.Name) })
	return s.Engine.CreateTable(ctx, definition)
}

func (s Fixture) isOmittedColumn(column string) bool {
	_, atomic := table.LookupAtomicColumn(column)
	return atomic && (column != "etl_tstamp" || !s.HasETLTstamp) && !slices.Contains([]string{"app_id", "event_id", "event_fingerprint", "collector_tstamp", "load_tstamp"}, column)
}

// CreateBoth makes the good and the failed table.
func (s Fixture) CreateBoth(ctx context.Context) error {
	if err := s.CreateTable(ctx, s.Good, UserURI); err != nil {
		return err
	}
	return s.CreateTable(ctx, s.Failed, "iglu:com.snowplowanalytics.snowplow/failure/jsonschema/1-0-0")
}

// Load sends events through Enrich, and each to the table where it belongs.
func (s Fixture) Load(ctx context.Context, events ...Event) error {
	loader, rows := s.newLoader(), map[table.Name][]simulate.Row{}
	for _, event := range events {
		collected := simulate.FormatTime(event.Loaded.Add(-time.Second))
		enrichedAt := simulate.FormatTime(event.Loaded.Add(event.EnrichDelay - time.Second))
		enriched, err := simulate.Enricher{Schemas: loader.Schemas}.EnrichEvent(simulate.Tracked{
			Contexts: simulate.WrapEntities(simulate.Data{Schema: UserURI, Data: map[string]any{"id": event.ID, "email": "ann@example.com"}}),
			Atomic:   simulate.Row{"app_id": "shop", "event_id": event.Name, "event_fingerprint": "f-" + event.Name, "collector_tstamp": collected, "etl_tstamp": enrichedAt},
		})
		if err != nil {
			return err
		}
		row, err := loader.BuildRow(enriched, event.Loaded)
		if err != nil {
			return err
		}
		maps.DeleteFunc(row, func(column string, _ any) bool { return s.isOmittedColumn(column) })
		table := s.Good
		if len(enriched.Failures) > 0 {
			table = s.Failed
		}
		rows[table] = append(rows[table], row)
	}
	for table, batch := range rows {
		if err := s.Engine.Load(ctx, table, batch); err != nil {
			return err
		}
	}
	return nil
}

// ListEventIDs lists a table's event ids in order, once for each row, with spaces between them.
func (s Fixture) ListEventIDs(ctx context.Context, table table.Name) (string, error) {
	rows, err := s.Engine.ReadRows(ctx, table)
	names := make([]string, len(rows))
	for i, row := range rows {
		names[i] = fmt.Sprint(row["event_id"])
	}
	slices.Sort(names)
	return strings.Join(names, " "), err
}
