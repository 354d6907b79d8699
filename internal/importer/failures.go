package importer

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"strings"
	"time"

	"github.com/snowmend/snowmend/generate/recipe"
	"github.com/snowmend/snowmend/internal/simulate"
	"github.com/snowmend/snowmend/schema"
)

const (
	maxMessageBytes     = 1000
	typeMismatchMessage = "the data does not fit the column that its schema defines"
)

// completeFailures replaces each item that a loader rejected, or would reject, by a failure entity of type LoaderError.
func (c *converter) completeFailures(ctx context.Context, kind badRowKind, badRow value, failedAt time.Time) error {
	var loaderFailure value
	if kind.writer == loaderWriter {
		loaderFailure = badRow.findMember("failure")
	}
	rejections := c.findRejections(loaderFailure)
	var failures []simulate.Failure
	hasFailureEntity := false
	for i := range c.items {
		item := &c.items[i]
		rejection, isRejected := rejections[i]
		switch fitsColumn := item.isEncoded() || item.column.name == ""; {
		case item.isFailure && !fitsColumn:
			return replayError("its failure entity is malformed")
		case item.isFailure:
			hasFailureEntity = true
			c.event.clearOversizedValues(item.data)
		case isRejected:
			failures, item.end = append(failures, rejection), item.start
		case item.column.err != nil:
			return item.column.err
		case !fitsColumn:
			failures = append(failures, item.buildFailure(typeMismatchMessage))
		}
	}
	switch {
	case kind.writer == enrichWriter && !hasFailureEntity:
		return replayError("its event has no failure entity")
	case len(failures) == 0 && kind.writer == enrichWriter:
		return nil
	case len(failures) == 0:
		// The whole event was rejected. The bad row's schema lets a rule match such a failure and no other.
		failures = append(failures, simulate.Failure{Type: recipe.LoaderError, Schema: kind.key.String(), Problems: []simulate.Problem{{"message": formatMessage(loaderFailure)}}})
	}
	return c.addFailureEntities(ctx, failures, badRow.findMember("processor"), failedAt)
}

// findRejections returns, by index in c.items, the failures of the items that loaderFailure is about. That names only schemas, so among
// the items of one schema those with the strongest evidence count: a value that does not fit its column, then a violation of the schema.
func (c *converter) findRejections(loaderFailure value) map[int]simulate.Failure {
	var messages map[schema.Criterion]string
	for problem := range loaderFailure.listItems() {
		if criterion, err := schema.ParseCriterion(string(readRejectedSchema(problem))); err == nil && messages[criterion] == "" {
			if messages == nil {
				messages = map[schema.Criterion]string{}
			}
			messages[criterion] = formatMessage(problem)
		}
	}
	if messages == nil {
		return nil
	}
	rejections, evidence, strongest := map[int]simulate.Failure{}, map[int]int{}, map[schema.Key]int{}
	for i, item := range c.items {
		key := item.column.key
		message := cmp.Or(messages[key.ToCriterion()], messages[toModelCriterion(key)])
		if message == "" || item.isFailure {
			continue
		}
		rejections[i] = item.buildFailure(message)
		if !item.isEncoded() {
			evidence[i] = 2
		} else if rejections[i].Problems[0]["keyword"] != nil {
			evidence[i] = 1
		}
		strongest[key] = max(strongest[key], evidence[i])
	}
	maps.DeleteFunc(rejections, func(i int, _ simulate.Failure) bool { return evidence[i] < strongest[c.items[i].column.key] })
	return rejections
}

func readRejectedSchema(problem value) []byte {
	if uri := problem.findMember("schemaKey").getText(); uri != nil {
		return uri
	}
	return problem.findMember("schemaCriterion").getText()
}

func formatMessage(loaderFailure value) string {
	message := loaderFailure.getText()
	if message == nil {
		message = loaderFailure.getJSON()
	}
	return strings.ToValidUTF8(string(message[:min(len(message), maxMessageBytes)]), "")
}

// buildFailure has Enrich's errors if the data violates its schema, so that rules can match their keyword and path, and otherwise message.
func (i item) buildFailure(message string) simulate.Failure {
	failure := simulate.Failure{Type: recipe.LoaderError, Schema: i.column.key.String(), Data: json.RawMessage(i.data.getJSON())}
	if data, err := simulate.DecodeJSON(string(i.data.getJSON())); err == nil && i.column.schema != nil {
		failure.Problems = simulate.ListProblems(i.column.schema, data, string(i.source), true)
	}
	if len(failure.Problems) == 0 {
		failure.Problems = []simulate.Problem{{"message": message, "source": string(i.source)}}
	}
	return failure
}

func (c *converter) addFailureEntities(ctx context.Context, failures []simulate.Failure, processor value, failedAt time.Time) error {
	entities := make([]simulate.Data, len(failures))
	for i, failure := range failures {
		entities[i] = failure.BuildEntity(simulate.FormatTime(failedAt), string(processor.findMember("artifact").getText()), string(processor.findMember("version").getText()))
	}
	list, _, isValid := c.failures.parseValue(simulate.EncodeJSON(entities), 0)
	if !isValid {
		return replayError("its rejected data is nested too deeply")
	}
	for envelope := range list.listItems() {
		if err := c.addItem(ctx, recipe.SourceDerived, envelope); err != nil {
			return err
		}
	}
	return nil
}
