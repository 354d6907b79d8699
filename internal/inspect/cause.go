package inspect

import (
	"strings"

	"github.com/snowmend/snowmend/generate/expr"
	"github.com/snowmend/snowmend/generate/failure"
	"github.com/snowmend/snowmend/generate/query"
	"github.com/snowmend/snowmend/generate/recipe"
	"github.com/snowmend/snowmend/schema/table"
)

// Cause is the reason for a failure, in the fields of a rule's match.
type Cause struct {
	Schema  string `json:"schema,omitempty"`
	Type    string `json:"type"`
	Source  string `json:"source,omitempty"`
	Keyword string `json:"keyword,omitempty"`
	Path    string `json:"path,omitempty"`
}

// IsAtomic reports whether the cause is an atomic column's value.
func (c Cause) IsAtomic() bool {
	return c.Source == string(recipe.SourceAtomic) && c.Schema == failure.AtomicURI
}

// separator joins texts in SQL. Only the last of them can hold one.
const separator = "\x1f"

// joinFields is the texts with separators between them, and "" for NULL.
func joinFields(texts ...*expr.Expr) *expr.Expr {
	var parts []*expr.Expr
	for _, part := range texts {
		parts = append(parts, expr.Text(separator), expr.Coalesce(part, expr.Text("")))
	}
	return expr.Concat(parts[1:]...)
}

func splitFields(text string, parts int) []string {
	fields := make([]string, parts)
	copy(fields, strings.SplitN(text, separator, parts))
	return fields
}

// formatOrigin and formatViolation are the two halves of a cause's text.
func formatOrigin(f failure.Failure) *expr.Expr { return joinFields(f.URI, f.Type, f.Source) }

func (s *Scope) formatViolation(reported *expr.Expr) *expr.Expr {
	return joinFields(failure.ReadKeyword(reported), failure.ReadMaskedPath(s.getRegex(), reported))
}

func (s *Scope) formatCause(f failure.Failure, reported *expr.Expr) *expr.Expr {
	return expr.Concat(formatOrigin(f), expr.Text(separator), s.formatViolation(reported))
}

// explodeErrors adds a row for each of a failure's errors, and returns that as JSON.
// A failure with none, such as an entity inside a failed wrapper, has one row with NULL.
func explodeErrors(pipeline *query.Pipeline, f failure.Failure) *expr.Expr {
	stored, _ := pipeline.AddExplosion("each_error", "One row for each error.",
		query.Explosion{Item: "stored_error", List: expr.If(expr.NotEmpty(f.Errors), f.Errors, nil), Outer: true})
	pipeline.AddStage("described", "The cause, as text.")
	return expr.BindValue("error_json", expr.AsJSON(stored))
}

func parseCause(text string) Cause {
	fields := splitFields(text, 5)
	cause := Cause{Schema: fields[0], Type: fields[1], Source: fields[2], Keyword: fields[3], Path: fields[4]}
	if parameter, _ := table.LookupParameter(cause.Path); cause.IsAtomic() && len(parameter.Columns) == 1 {
		cause.Path = parameter.Columns[0]
	}
	return cause
}

// FormatOrigin formats the schema, type and source. It omits the schema of atomic and enrichment failures, which is redundant.
func (c Cause) FormatOrigin() string {
	origin := strings.TrimSuffix(c.Type, ": ")
	if c.Source != "" {
		origin += " in " + c.Source
	}
	if c.Schema == "" || c.IsAtomic() || c.IsEnrichmentFailure() {
		return origin
	}
	return c.Schema + "  " + origin
}

// FormatViolation formats the keyword and path; it returns "" if both are empty.
func (c Cause) FormatViolation() string {
	if c.Keyword == "" || c.Path == "" {
		return c.Keyword + c.Path
	}
	return c.Keyword + " at " + c.Path
}

// IsEnrichmentFailure reports whether an enrichment failed, rather than validation.
func (c Cause) IsEnrichmentFailure() bool { return strings.HasPrefix(c.Type, "EnrichmentError") }

// IsRejectedEvent reports whether a loader rejected the whole event, and not one of its parts. Schema is then that of the bad row.
func (c Cause) IsRejectedEvent() bool { return c.Type == recipe.LoaderError && c.Source == "" }

// IsInvalidSchema reports whether Enrich rejected the schema itself. Path then leads into the schema, not into the data.
func (c Cause) IsInvalidSchema() bool {
	return c.Type == "ValidationError" && c.Keyword == "" && c.Path != ""
}
