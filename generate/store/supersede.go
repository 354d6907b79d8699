package store

import (
	"slices"

	"github.com/snowmend/snowmend/generate/expr"
	"github.com/snowmend/snowmend/generate/route"
	"github.com/snowmend/snowmend/generate/step"
	"github.com/snowmend/snowmend/schema"
	"github.com/snowmend/snowmend/schema/table"
)

// validationInfo is the entity with which Enrich notes that it used a superseding version.
// Enrich needs no registry for it, and so neither does a recovery.
var validationInfo = &schema.Schema{
	Key: schema.Key{Vendor: "com.snowplowanalytics.iglu", Name: "validation_info", Format: "jsonschema", Version: schema.Version{Model: 1}},
	Root: &schema.Node{
		Types: schema.TypeObject, Closed: true, Required: []string{"originalSchema", "validatedWith"},
		Properties: []schema.Property{
			{Name: "originalSchema", Schema: &schema.Node{Types: schema.TypeString}},
			{Name: "validatedWith", Schema: &schema.Node{Types: schema.TypeString}},
		},
	},
}

func (l *Layout) planValidationInfo(routes route.Routes) {
	superseded := routes.FilterBy(func(r *route.Route) bool { return r.Superseded != nil })
	if len(superseded) == 0 {
		return
	}
	d, _ := l.resolveDestination(validationInfo, true) // it is its own whole family
	isUsed := l.Usage == nil || slices.ContainsFunc(superseded, func(r *route.Route) bool { return l.Usage.kindsByRoute[r.ID] != dataKinds{} })
	l.isValidationInfoSkipped, l.validationInfo = d == nil, l.provideColumn(d, superseded[0], isUsed, true)
}

// IsValidationInfoColumn reports whether superseded routes add entities to the column called name.
func (l *Layout) IsValidationInfoColumn(name string) bool { return l.validationInfo.IsColumn(name) }

// BuildValidationInfo returns the entity for a superseded route, and the test of whether the
// row's own list of those entities, which may be nil, names that schema already.
func (l *Layout) BuildValidationInfo(r *route.Route, own *expr.Expr) (entity, isPresent *expr.Expr) {
	original := r.Superseded.String()
	payload := step.NewLiteral(map[string]any{"originalSchema": original, "validatedWith": r.Target.Key.Version.String()})
	entity = l.NewLoader(l.validationInfo).ConvertPayload(payload, l.GetSlot(l.validationInfo, validationInfo))
	if own == nil {
		return entity, expr.False
	}
	return entity, expr.IsTrue(expr.Any("n", own, func(note *expr.Expr) *expr.Expr {
		if note.Type.Kind == table.JSON {
			return expr.InTexts(expr.GetScalarText(expr.GetMember(note, "originalSchema")), original)
		}
		return expr.InTexts(expr.GetField(note, "original_schema"), original)
	}))
}
