package inspect

import (
	"context"
	"encoding/json"
	"time"

	"github.com/snowmend/snowmend/generate/expr"
	"github.com/snowmend/snowmend/generate/failure"
	"github.com/snowmend/snowmend/generate/query"
	"github.com/snowmend/snowmend/schema/table"
)

// The bounds of a sample.
const (
	// One row is sampled from each bucket of a shape and day.
	bucketCount     = 256
	maxGroupSamples = 300
	maxSamples      = 10_000
	// A group's nth sample is kept only if n times its size is at most this many characters.
	maxGroupCharacters = 2_000_000
	ExamplesPerCause   = 3
)

// SampleGroup is the failures of one schema, type and source, or of one atomic column.
type SampleGroup struct {
	Cause
	FailureCount        int64
	FirstSeen, LastSeen time.Time
	Samples             []Sample
}

// Sample is one failure of a sample.
type Sample struct {
	FirstError  string  // its first error as JSON, or an error's message
	Data        string  // JSON, or "" for none
	stratum     string  // its keywords and paths
	Weight      float64 // the number of failures that it represents
	stratumSize float64
}

type sampleView struct {
	Scan                          scan
	Shuffled, Size                *expr.Expr
	PerSubject, Characters, Limit int
}

// sampleOptions selects failures or their errors, by sample group and within that evenly over strata.
type sampleOptions struct {
	// describe starts the pipeline's last stage.
	describe        func(*query.Pipeline, failure.Failure) (group, stratum, reported *expr.Expr)
	maxPerGroup     int
	onlyUnrecovered bool
}

// readSamples returns the sample groups, largest first.
func (s *Scope) readSamples(ctx context.Context, d sampleOptions) ([]*SampleGroup, error) {
	bucket := expr.Abs(expr.Remainder(expr.RowHash(query.ReadColumn(s.Failed, "", "event_id")), expr.Int(bucketCount)))
	scan, err := s.buildScan(bucket, d.onlyUnrecovered, func(pipeline *query.Pipeline, f failure.Failure) []*expr.Expr {
		name, stratum, reported := d.describe(pipeline, f)
		return []*expr.Expr{
			pipeline.AddColumn("sample_group", name), pipeline.AddColumn("stratum", stratum),
			pipeline.AddColumn("reported", expr.Coalesce(reported, expr.Text(""))), pipeline.AddColumn("payload", expr.Coalesce(jsonText(f.Data), expr.Text(""))),
		}
	})
	if err != nil {
		return nil, err
	}
	scan.OnlyUnrecovered = d.onlyUnrecovered
	view := sampleView{
		Scan:       scan,
		Shuffled:   expr.RowHash(readIntegerColumn("bucket_key"), readIntegerColumn("day_number"), readIntegerColumn("earliest"), readTextColumn("payload")),
		Size:       expr.ApplyOperator(expr.Plus, expr.Length(readTextColumn("payload")), expr.Length(readTextColumn("reported"))),
		PerSubject: d.maxPerGroup, Characters: maxGroupCharacters, Limit: maxSamples,
	}

	var groups []*SampleGroup
	byName := map[string]*SampleGroup{}
	err = s.runTemplate(ctx, "sample", view, 4, func(texts []string, n []int64) {
		found := byName[texts[0]]
		if found == nil {
			found = &SampleGroup{Cause: parseCause(texts[0]), FailureCount: n[2], FirstSeen: time.UnixMicro(n[3]).UTC(), LastSeen: time.UnixMicro(n[4]).UTC()}
			byName[texts[0]], groups = found, append(groups, found)
		}
		found.Samples = append(found.Samples, Sample{stratum: texts[1], FirstError: texts[2], Data: texts[3], Weight: float64(n[0]), stratumSize: float64(n[1])})
	})
	for _, found := range groups {
		found.scaleWeights()
	}
	return groups, err
}

// scaleWeights scales the weights of each stratum to sum to its size.
func (s *SampleGroup) scaleWeights() {
	sampledWeights := map[string]float64{}
	for _, example := range s.Samples {
		sampledWeights[example.stratum] += example.Weight
	}
	for i, example := range s.Samples {
		s.Samples[i].Weight *= example.stratumSize / sampledWeights[example.stratum]
	}
}

func jsonText(stored *expr.Expr) *expr.Expr {
	if stored.Type.Kind == table.String {
		return stored
	}
	return expr.JSONText(expr.AsJSON(stored))
}

// SampleUnrecovered samples the failures of the events that are not recovered yet.
func (s *Scope) SampleUnrecovered(ctx context.Context) ([]*SampleGroup, error) {
	describe := func(pipeline *query.Pipeline, f failure.Failure) (group, stratum, reported *expr.Expr) {
		pipeline.AddStage("described", "The cause, as text.")
		first := expr.GetItem(f.Errors, 0)
		group = expr.If(expr.IsNull(f.Parameter), formatOrigin(f), s.formatCause(f, expr.BindValue("first_error", expr.AsJSON(first))))
		violations := expr.MapItems("e", f.Errors, func(stored *expr.Expr) *expr.Expr {
			return s.formatViolation(expr.BindValue("error_json", expr.AsJSON(stored)))
		})
		return group, expr.If(expr.NotEmpty(f.Errors), expr.JoinTexts(violations, separator), expr.Text(separator)), jsonText(first)
	}
	return s.readSamples(ctx, sampleOptions{describe: describe, maxPerGroup: maxGroupSamples, onlyUnrecovered: true})
}

// Example is the message and payload of one failure, in clear text.
type Example struct {
	Message string          `json:"message,omitempty"`
	Data    json.RawMessage `json:"data,omitempty"`
}

// AddSamples reads a few payloads and messages for each cause, with a second query.
func (i *Inspection) AddSamples(ctx context.Context, s *Scope) error {
	describe := func(pipeline *query.Pipeline, f failure.Failure) (group, stratum, reported *expr.Expr) {
		reportedError := explodeErrors(pipeline, f)
		return s.formatCause(f, reportedError), expr.Text(""), expr.GetScalarText(expr.GetMember(reportedError, "message"))
	}
	groups, err := s.readSamples(ctx, sampleOptions{describe: describe, maxPerGroup: ExamplesPerCause})
	byCause := map[Cause][]Example{}
	for _, found := range groups {
		for _, example := range found.Samples {
			byCause[found.Cause] = append(byCause[found.Cause], example.toExample())
		}
	}
	for _, finding := range i.Causes {
		finding.Samples = byCause[finding.Cause]
	}
	return err
}

func (d Sample) toExample() Example {
	example := Example{Message: d.FirstError, Data: json.RawMessage(d.Data)}
	if d.Data != "" && !json.Valid(example.Data) {
		example.Data, _ = json.Marshal(d.Data) // a legacy column holds a string without its quotes
	}
	return example
}
