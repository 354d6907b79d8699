// Package failure reads Enrich's failure entities in SQL, whichever loader stored them.
package failure

import (
	"cmp"
	"fmt"
	"regexp"

	"github.com/snowmend/snowmend/generate/expr"
	"github.com/snowmend/snowmend/generate/recipe"
	"github.com/snowmend/snowmend/schema"
	"github.com/snowmend/snowmend/schema/table"
)

// AtomicURI is the schema that Enrich names in the failure of an atomic field.
const AtomicURI = "iglu:com.snowplowanalytics.snowplow/atomic/jsonschema/1-0-0"

const (
	wrapperURIPattern = `^iglu:com\.snowplowanalytics\.snowplow/(contexts|unstruct_event)/`
	usableURIPattern  = `^iglu:[\w.-]{1,128}(/[\w-]{1,128}){2}/[1-9]\d*(-(0|[1-9]\d*)){2}$`
	notIglu           = "NotIglu"
	criterionMismatch = "CriterionMismatch"
	// maxPartCount spaces the indexes of failure entities, so that those of their parts fit between.
	maxPartCount = 10_000_000_000
)

var wrapperURI = regexp.MustCompile(wrapperURIPattern)

// IsWrapperSchema reports whether a schema is one of those around an event's entities, or around its own data.
func IsWrapperSchema(criterion schema.Criterion) bool {
	return wrapperURI.MatchString(criterion.String())
}

// MentionsWrapper reports whether a malformed URI may stand for one of those schemas.
func MentionsWrapper(match recipe.Match) bool {
	const vendor = "com.snowplowanalytics.snowplow"
	return match.MentionsSchema(vendor, "contexts") || match.MentionsSchema(vendor, "unstruct_event")
}

// FindColumn finds a table's failure column.
func FindColumn(definition *table.Table) (table.Field, error) {
	found := cmp.Or(definition.FindColumn(table.FailureColumn), definition.FindColumn(table.FailureColumn+"_0_0"))
	if found == nil {
		return table.Field{}, fmt.Errorf("%s has no column %s, so it is not a failed events table, or no event has failed yet; check the failed setting",
			definition.Name, table.FailureColumn)
	}
	if found.Type.Kind == table.JSONArray {
		return *found, nil
	}
	for _, name := range []string{"schema", "failure_type", "data", "errors"} {
		if found.Type.Kind != table.Array || found.Type.Element.FindField(name) == nil {
			return table.Field{}, fmt.Errorf("%s in %s is not a list of failures with the field %s, as the loaders make it", found.Name, definition.Name, name)
		}
	}
	return *found, nil
}

// ListEntities lists a failed row's failure entities, for ReadEntity.
func ListEntities(definition *table.Table) (*expr.Expr, error) {
	column, err := FindColumn(definition)
	if err != nil {
		return nil, err
	}
	entities := expr.Column("", column)
	if column.Type.Kind == table.JSONArray {
		return expr.ListItems(expr.AsJSON(entities)), nil
	}
	// A table whose loader left legacy mode has its older failures in the older column.
	if legacy := definition.FindColumn(table.FailureColumn + "_0_0"); legacy != nil && legacy.Name != column.Name {
		return expr.AppendList(expr.MapItems("f", expr.Column("", *legacy), normalizeEntity), expr.MapItems("f", entities, normalizeEntity)), nil
	}
	return entities, nil
}

func normalizeEntity(stored *expr.Expr) *expr.Expr {
	entity := ReadEntity(stored)
	return expr.NewRecord(expr.Item{Name: "schema", Value: entity.URI}, expr.Item{Name: "failure_type", Value: entity.Type},
		expr.Item{Name: "data", Value: expr.AsJSON(entity.Data)}, expr.Item{Name: "errors", Value: expr.MapItems("e", entity.Errors, expr.AsJSON)},
		expr.Item{Name: "component_version", Value: entity.EnrichVersion})
}

// Entity is the fields of one failure entity.
type Entity struct {
	URI    *expr.Expr // the schema as tracked, which for a part may be malformed, or NULL
	Type   *expr.Expr
	Data   *expr.Expr // JSON as the table stores it: read it with expr.AsJSON
	Errors *expr.Expr // a list of the same
	// EnrichVersion is NULL where the table does not have it.
	EnrichVersion *expr.Expr
}

// ReadEntity reads an item of ListEntities.
func ReadEntity(stored *expr.Expr) Entity {
	if stored.Type.Kind == table.JSON {
		return Entity{
			URI: getMemberText(stored, "schema"), Type: getMemberText(stored, "failureType"),
			Data: expr.GetMember(stored, "data"), Errors: expr.ListItems(expr.GetMember(stored, "errors")), EnrichVersion: getMemberText(stored, "componentVersion"),
		}
	}
	return Entity{
		URI: expr.GetField(stored, "schema"), Type: expr.GetField(stored, "failure_type"),
		Data: expr.GetField(stored, "data"), Errors: expr.GetField(stored, "errors"),
		EnrichVersion: cmp.Or(expr.GetField(stored, "component_version"), expr.Null(expr.String)),
	}
}

func getMemberText(object *expr.Expr, key string) *expr.Expr {
	return expr.GetScalarText(expr.GetMember(object, key))
}

// ReadSource is a recipe.Source, the name of the field on which an enrichment failed, or NULL.
func (e Entity) ReadSource() *expr.Expr {
	return getMemberText(expr.AsJSON(expr.GetItem(e.Errors, 0)), "source")
}

// Failure is one failure: an entity, or a part of one that is matched on its own.
type Failure struct {
	Entity
	// Index orders the failures of a row.
	Index *expr.Expr
	// EntityIndex is the entity's index in the row's list, from 0 or 1 as the dialect counts.
	EntityIndex *expr.Expr
	Source      *expr.Expr
	// StoredData is all of the entity's data, which for a part of a wrapper includes its siblings.
	StoredData *expr.Expr
	// IsPart is true for a part of an entity.
	IsPart *expr.Expr

	// These are nil unless Splitter.Atomic is set, and NULL for any other failure than an atomic field's.
	Parameter *expr.Expr // the column or tracker parameter
	Keyword   *expr.Expr
	MaxLength *expr.Expr // the limit that Enrich reports for a value that is too long
}

// Splitter selects which entities are split into parts.
type Splitter struct {
	Regex expr.Regex
	// Wrappers makes each event or entity inside a failed wrapper a failure of its own.
	Wrappers bool
	// Atomic makes each atomic field that failed a failure of its own.
	Atomic bool
}

// ParseWrapper is the JSON in a failed wrapper, or the JSON that is not self-describing, and NULL for any other entity.
// It is nil unless Wrappers is set.
func (s Splitter) ParseWrapper(entity Entity) *expr.Expr {
	if !s.Wrappers {
		return nil
	}
	return expr.If(expr.Or(s.Regex.MatchPattern(entity.URI, wrapperURIPattern), expr.InTexts(entity.Type, criterionMismatch, notIglu)), expr.AsJSON(entity.Data), nil)
}

// ReadEnvelopeURI reads the member "schema" of a result of ParseWrapper. It is nil if wrapper is.
func ReadEnvelopeURI(wrapper *expr.Expr) *expr.Expr {
	if wrapper == nil {
		return nil
	}
	return getMemberText(wrapper, "schema")
}

// ListParts lists a wrapper's envelopes, or the errors of atomic fields. It is NULL for an entity that
// is not split, such as a wrapper with nothing in it to recover, and nil where none is. uri is from ReadEnvelopeURI.
func (s Splitter) ListParts(entity Entity, source, wrapper, uri *expr.Expr) *expr.Expr {
	var branches []expr.When
	if s.Wrappers {
		envelopes := expr.ListItems(wrapper)
		// An envelope in the other kind's wrapper would escape the PII rules for its own kind.
		otherWrapperName := expr.If(IsEvent(source), expr.Text("contexts"), expr.Text("unstruct_event"))
		isOwnKind := expr.Compare(expr.SplitPart(entity.URI, "/", 2), expr.NotEqual, otherWrapperName)
		// Without "iglu:", a member "schema" may be a payload's own, unless an envelope is known to be here.
		isEnvelope := expr.Or(expr.StartsWith(uri, "iglu:"), expr.And(IsEvent(source), expr.NotNull(uri), s.Regex.MatchPattern(entity.URI, wrapperURIPattern)))
		isMalformed := expr.And(expr.Not(s.Regex.MatchPattern(uri, usableURIPattern)), expr.NotNull(expr.GetMember(wrapper, "data")))
		branches = append(branches,
			expr.When{If: expr.InTexts(entity.Type, notIglu), Then: expr.If(isMalformed, expr.NewList(wrapper), nil)},
			expr.When{If: expr.And(expr.Not(IsEvent(source)), expr.NotEmpty(envelopes)), Then: envelopes},
			expr.When{If: expr.And(isEnvelope, isOwnKind), Then: expr.NewList(wrapper)})
	}
	if s.Atomic {
		isAtomic := expr.And(expr.InTexts(source, recipe.SourceAtomic), expr.InTexts(entity.URI, AtomicURI))
		branches = append(branches, expr.When{If: isAtomic, Then: expr.MapItems("e", entity.Errors, expr.AsJSON)})
	}
	return expr.Case(branches, nil)
}

// ReadPart replaces the fields of a whole entity by those of its part, where partIndex is not NULL.
func (s Splitter) ReadPart(whole Failure, wrapper, part, partIndex *expr.Expr) Failure {
	f := whole
	f.IsPart = expr.NotNull(partIndex)
	f.Index = expr.ApplyOperator(expr.Plus, expr.ApplyOperator(expr.Times, whole.Index, expr.Int(int64(maxPartCount))), expr.Coalesce(partIndex, expr.Int(0)))
	isAtomic := f.IsPart
	if s.Wrappers {
		isEnvelope := f.IsPart
		if s.Atomic {
			isEnvelope, isAtomic = expr.And(f.IsPart, expr.NotNull(wrapper)), expr.And(f.IsPart, expr.IsNull(wrapper))
		}
		uri := getMemberText(part, "schema")
		isUsable, data := s.Regex.MatchPattern(uri, usableURIPattern), expr.GetMember(part, "data")
		isShortText := expr.And(expr.IsJSONType(expr.GetMember(part, "schema"), schema.TypeString), expr.Compare(expr.Length(uri), expr.AtMost, expr.Int(recipe.MaxURILength)))
		if whole.Data.Type.Kind == table.String {
			data = expr.JSONText(data)
		}
		f.URI = expr.If(isEnvelope, expr.If(isShortText, uri, nil), whole.URI)
		f.Type = expr.If(expr.And(isEnvelope, expr.Not(expr.IsTrue(isUsable))), expr.Text(notIglu), whole.Type)
		f.Data = expr.If(isEnvelope, data, whole.Data)
		f.Errors = expr.If(expr.Not(isEnvelope), whole.Errors, nil) // the wrapper's errors do not apply to this data
	}
	if s.Atomic {
		ownError := part
		if whole.Errors.Type.Element.Kind == table.String {
			ownError = expr.JSONText(part)
		}
		f.Errors = expr.If(isAtomic, expr.NewList(ownError), f.Errors)
		f.Parameter = expr.If(isAtomic, getMemberText(part, "path"), nil)
		f.Keyword = expr.If(isAtomic, ReadKeyword(part), nil)
		f.MaxLength = expr.If(isAtomic, s.readMaxLength(getMemberText(part, "message")), nil)
	}
	return f
}

// readMaxLength reads the limit from Enrich's message, since the pipeline can override the default.
func (s Splitter) readMaxLength(message *expr.Expr) *expr.Expr {
	const pattern = `^Field is longer than maximum allowed size (\d{1,9})$`
	return expr.If(s.Regex.MatchPattern(message, pattern), expr.Convert(expr.ParseNumber(s.Regex.ReplacePattern(message, `\D+`, "")), expr.Int64), nil)
}

// IsEvent tests a failure's source for the self-describing event.
func IsEvent(source *expr.Expr) *expr.Expr { return expr.InTexts(source, recipe.SourceEvent) }

// IsEntity tests a failure's source for a tracked or derived entity.
func IsEntity(source *expr.Expr) *expr.Expr {
	return expr.InTexts(source, recipe.SourceEntity, recipe.SourceDerived)
}
