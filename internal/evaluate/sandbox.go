package evaluate

import (
	"errors"
	"time"

	"github.com/snowmend/snowmend/generate"
	"github.com/snowmend/snowmend/generate/pii"
	"github.com/snowmend/snowmend/generate/query"
	"github.com/snowmend/snowmend/generate/recipe"
	"github.com/snowmend/snowmend/internal/simulate"
	"github.com/snowmend/snowmend/schema"
	"github.com/snowmend/snowmend/schema/table"
	"github.com/snowmend/snowmend/templates"
)

const (
	failureURI        = "iglu:com.snowplowanalytics.snowplow/failure/jsonschema/1-0-0"
	validationInfoURI = "iglu:com.snowplowanalytics.iglu/validation_info/jsonschema/1-0-0"
)

// sandbox is a plan over synthetic tables, in which every schema has both its event and its entity column.
type sandbox struct {
	plan   *generate.Plan
	failed *simulate.Loader
}

func newSandbox(dialectName string, rules []recipe.Rule, schemas *schema.Set, piiConfig *pii.Config) (*sandbox, error) {
	dialect, err := templates.LoadDialect(dialectName)
	if err != nil {
		return nil, err
	}
	good := &simulate.Loader{Style: simulate.Style(dialect.Loader), Schemas: schemas}
	failed := &simulate.Loader{Style: good.Style, Schemas: schemas}
	if err := errors.Join(good.AddColumn(validationInfoURI, true), failed.AddColumn(failureURI, true)); err != nil {
		return nil, err
	}
	for _, key := range schemas.ListKeys() {
		// The plan reports a version that no loader could store, with the rule that needs it.
		_, _ = good.AddColumn(key.String(), true), good.AddColumn(key.String(), false)
	}
	for _, rule := range rules {
		for _, step := range rule.ListSteps() {
			if step.Entity != nil {
				for _, key := range schemas.ListMatching(step.Entity.Schema) {
					_ = failed.AddColumn(key.String(), true) // the plan reports this error too
				}
			}
		}
	}
	plan, err := generate.New(generate.Input{
		Rules: rules, Schemas: schemas, Dialect: dialect, PII: piiConfig,
		Good:   good.BuildTable(table.Name{Schema: "main", Name: "events"}),
		Failed: failed.BuildTable(table.Name{Schema: "main", Name: "failed_events"}),
		Window: query.Window{Since: loadedAt, Until: loadedAt.Add(time.Hour)},
	})
	return &sandbox{plan, failed}, err
}
