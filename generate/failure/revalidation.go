package failure

import (
	"github.com/snowmend/snowmend/generate/expr"
	"github.com/snowmend/snowmend/generate/recipe"
	"github.com/snowmend/snowmend/schema/table"
)

// From 6.4.0, Enrich validates the event or the tracked entities again after pseudonymization, if a JavaScript
// enrichment has set them. The data of such a failure is hashed already, and no field records that.

const (
	// unnamedEnrichment is the type of a failure such as an unparsable URL or an unknown event type.
	unnamedEnrichment = "EnrichmentError: "
	// singleValidationVersions matches the versions of Enrich before 6.4.0.
	singleValidationVersions = `^([0-5]|6\.[0-3])\.`
	enrichedMark             = "E"
)

// Revalidation tests whether a failure of the event or of a tracked entity comes from the second validation or from a loader.
// Neither test is ever NULL.
type Revalidation struct{ IsPossible, IsCertain *expr.Expr }

// MarkEnrichedFailures has a character for each of a row's failure entities, which marks those that are reported after the first validation.
func MarkEnrichedFailures(entities *expr.Expr) *expr.Expr {
	marks := expr.JoinTexts(expr.MapItems("f", entities, func(stored *expr.Expr) *expr.Expr {
		entity := ReadEntity(stored)
		keyword := getMemberText(expr.AsJSON(expr.GetItem(entity.Errors, 0)), "keyword")
		// An unnamed enrichment failure can come from parsing, so it proves nothing.
		isEnrichment := expr.And(expr.StartsWith(entity.Type, unnamedEnrichment), expr.Not(expr.InTexts(entity.Type, unnamedEnrichment)))
		isEnriched := expr.Or(isEnrichment, expr.InTexts(entity.ReadSource(), recipe.SourceDerived), expr.InTexts(keyword, "atomic_field_length_exceeded"))
		return expr.If(isEnriched, expr.Text(enrichedMark), expr.Text("-"))
	}), "")
	return expr.If(expr.Compare(expr.CountItems(entities), expr.Greater, expr.Int(1)), marks, expr.Text(""))
}

// TestRevalidation takes the row's result of MarkEnrichedFailures.
func (f Failure) TestRevalidation(re expr.Regex, failed *table.Table, marks *expr.Expr) Revalidation {
	possible := []*expr.Expr{
		expr.InTexts(f.Type, "ValidationError", "ResolutionError"),
		expr.Not(expr.IsTrue(re.MatchPattern(f.EnrichVersion, singleValidationVersions))),
	}
	if f.IsPart != nil {
		possible = append(possible, expr.Not(f.IsPart))
	}
	isCertain := expr.Contains(expr.Left(marks, f.EntityIndex), expr.Text(enrichedMark))
	if eventType, eventName := failed.FindColumn("event"), failed.FindColumn("event_name"); eventType != nil && eventName != nil {
		// Only an event that passed the first validation has a name.
		isEvent := expr.IsTrue(expr.And(IsEvent(f.Source), expr.InTexts(expr.Column("", *eventType), "unstruct")))
		isCertain = expr.Or(isCertain, expr.And(isEvent, expr.NotNull(expr.Column("", *eventName))))
		possible = append(possible, expr.Or(expr.Not(isEvent), isCertain))
	}
	isLoaderError := expr.InTexts(f.Type, recipe.LoaderError)
	return Revalidation{IsPossible: expr.IsTrue(expr.Or(isLoaderError, expr.And(possible...))), IsCertain: expr.IsTrue(expr.Or(isLoaderError, isCertain))}
}
