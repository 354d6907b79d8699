package inspect

import (
	"github.com/snowmend/snowmend/generate/expr"
	"github.com/snowmend/snowmend/generate/failure"
)

// hashShape hashes all that a row's causes follow from, and no payload value, so that few shapes cover many rows.
// It is several times quicker than computing the causes: nothing is unwrapped, and no pattern is run.
func hashShape(entities *expr.Expr) *expr.Expr {
	return expr.RowHash(expr.MapItems("f", entities, func(stored *expr.Expr) *expr.Expr {
		entity := failure.ReadEntity(stored)
		mayWrap := expr.Or(expr.Contains(entity.URI, expr.Text("/contexts/")), expr.Contains(entity.URI, expr.Text("/unstruct_event/")),
			expr.InTexts(entity.Type, "CriterionMismatch", "NotIglu"))
		return expr.RowHash(entity.URI, entity.Type, expr.MapItems("e", entity.Errors, hashErrorShape), expr.If(mayWrap, hashWrapperShape(entity.Data), nil))
	}))
}

func hashErrorShape(stored *expr.Expr) *expr.Expr {
	reported := expr.BindValue("reported", expr.AsJSON(stored))
	keyword := expr.GetMember(reported, "keyword")
	// The targets of other keywords can be the offending value.
	// Compared as JSON, so that the error is not parsed once more for its members' texts.
	namesProperty := expr.InTexts(expr.JSONText(keyword), `"required"`, `"additionalProperties"`)
	return expr.RowHash(expr.GetMember(reported, "source"), keyword, expr.GetMember(reported, "path"), expr.If(namesProperty, expr.GetMember(reported, "targets"), nil))
}

// hashWrapperShape hashes the schema URIs inside a wrapper.
func hashWrapperShape(stored *expr.Expr) *expr.Expr {
	hashSchema := func(envelope *expr.Expr) *expr.Expr { return expr.RowHash(expr.GetMember(envelope, "schema")) }
	wrapper := expr.AsJSON(stored)
	return expr.RowHash(hashSchema(wrapper), expr.IsNull(expr.GetMember(wrapper, "data")), expr.MapItems("e", expr.ListItems(wrapper), hashSchema))
}
