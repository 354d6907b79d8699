package failure

import (
	"strconv"
	"strings"

	"github.com/snowmend/snowmend/generate/check"
	"github.com/snowmend/snowmend/generate/expr"
	"github.com/snowmend/snowmend/generate/recipe"
	"github.com/snowmend/snowmend/internal/regex"
	"github.com/snowmend/snowmend/schema"
	"github.com/snowmend/snowmend/schema/table"
)

// enrichKeywords are Enrich's names for JSON Schema keywords.
var enrichKeywords = []struct {
	keyword string
	words   []string
}{
	{"type", []string{"unionType", "atomic_field_parse_error"}},
	{"format", []string{"dateTime", "uuid"}},
	{"maxLength", []string{"atomic_field_length_exceeded"}},
}

// ReadKeyword is the JSON Schema keyword that one of a failure's errors reports, or NULL.
func ReadKeyword(reported *expr.Expr) *expr.Expr {
	word := getMemberText(reported, "keyword")
	var branches []expr.When
	for _, synonym := range enrichKeywords {
		branches = append(branches, expr.When{If: expr.InTexts(word, synonym.words...), Then: expr.Text(synonym.keyword)})
	}
	return expr.Case(branches, word)
}

// readPath is the offending property of one of a failure's errors, formatted as by FormatPath, or NULL.
// For an atomic failure it is the column or tracker parameter. With isMasked, it has no key that may be personal data.
func readPath(re expr.Regex, reported *expr.Expr, isMasked bool) *expr.Expr {
	keyword := getMemberText(reported, "keyword")
	parent := re.ReplacePattern(getMemberText(reported, "path"), `\[\d+\]`, "[*]")
	child := expr.GetScalarText(expr.GetItem(expr.ListItems(expr.GetMember(reported, "targets")), 0))
	undeclared := child
	if isMasked {
		parent, undeclared = check.MaskPath(re, parent), check.MaskKey(re, child)
	}
	child = expr.Case([]expr.When{{If: expr.InTexts(keyword, "required"), Then: child}, {If: expr.InTexts(keyword, "additionalProperties"), Then: undeclared}}, nil)
	return re.ReplacePattern(expr.Concat(parent, expr.Coalesce(expr.Concat(expr.Text("."), child), expr.Text(""))), `^\$\.`, "")
}

// ReadMaskedPath is the offending property of one of a failure's errors, for reports, or NULL.
func ReadMaskedPath(re expr.Regex, reported *expr.Expr) *expr.Expr {
	return readPath(re, reported, true)
}

// FormatPath formats a path as Enrich's validator does, with no quotes around any key.
func FormatPath(path schema.Path) string {
	text := "$"
	for _, segment := range path {
		if segment.Each {
			text += "[*]"
		} else {
			text += "." + segment.Key
		}
	}
	return strings.TrimPrefix(text, "$.")
}

// MatchRule tests a failure against a rule's match.
func (f Failure) MatchRule(re expr.Regex, match recipe.Match) *expr.Expr {
	var tests []*expr.Expr
	if match.MalformedURI != "" {
		tests = append(tests, expr.InTexts(f.URI, match.MalformedURI))
	} else if match.Schema != nil {
		tests = append(tests, MatchesURI(re, f.URI, *match.Schema))
	}
	if match.Enrichment != "" {
		tests = append(tests, expr.InTexts(f.Type, match.Type))
	} else if match.Type != "" {
		tests = append(tests, expr.StartsWith(f.Type, match.Type))
	}
	if match.Source != "" {
		tests = append(tests, expr.InTexts(f.Source, match.Source))
	}
	if match.Keyword != "" || match.Path != nil {
		tests = append(tests, expr.Any("e", f.Errors, func(stored *expr.Expr) *expr.Expr {
			return matchError(re, expr.BindValue("reported", expr.AsJSON(stored)), match)
		}))
	}
	return expr.And(tests...)
}

func matchError(re expr.Regex, reported *expr.Expr, match recipe.Match) *expr.Expr {
	var tests []*expr.Expr
	if match.Keyword != "" {
		tests = append(tests, expr.InTexts(ReadKeyword(reported), match.Keyword))
	}
	if match.Path != nil {
		path := FormatPath(*match.Path)
		names := []string{path}
		if match.Source == recipe.SourceAtomic {
			names = append(names, table.ListParameterNames(path)...)
		}
		tests = append(tests, expr.InTexts(readPath(re, reported, false), names...))
	}
	return expr.And(tests...)
}

// MatchesURI tests a schema's URI against a criterion.
func MatchesURI(re expr.Regex, uri *expr.Expr, criterion schema.Criterion) *expr.Expr {
	if key, exact := criterion.GetExactKey(); exact {
		return expr.InTexts(uri, key.String())
	}
	name := regex.QuoteLiteral("iglu:" + criterion.Vendor + "/" + criterion.Name + "/" + criterion.Format + "/")
	return re.MatchPattern(uri, "^"+name+VersionPattern(criterion.Version)+"$")
}

// VersionPattern matches the versions that a criterion's does.
func VersionPattern(version schema.Version) string {
	formatPart := func(part int, anyPattern string) string {
		if part == schema.Any {
			return anyPattern
		}
		return strconv.Itoa(part)
	}
	const positive, natural = `[1-9]\d*`, `(0|[1-9]\d*)`
	return formatPart(version.Model, positive) + "-" + formatPart(version.Revision, natural) + "-" + formatPart(version.Addition, natural)
}

// IsEventData is true for a failure of the self-describing event, also one that could not be decoded, and of the event's type.
func (f Failure) IsEventData() *expr.Expr {
	if f.Parameter == nil {
		return IsEvent(f.Source)
	}
	return expr.IsTrue(expr.Or(IsEvent(f.Source), expr.And(expr.InTexts(f.Keyword, "type"), expr.InTexts(f.Parameter, "ue_px", "e"))))
}

// IsEssential is true for a failure that no event may go in without: the self-describing event is its
// meaning, and after a failure of the PII or JavaScript enrichment the row may hold what they should have hidden.
func (f Failure) IsEssential(re expr.Regex, match recipe.Match) *expr.Expr {
	const enrichment, javascript = "EnrichmentError", "EnrichmentError: Javascript"
	tests := []*expr.Expr{f.IsEventData()}
	if match.Type == "" || match.IsEnrichmentOnly() {
		guarded := "pii|javascript"
		if strings.HasPrefix(match.Type, javascript) {
			guarded = "pii"
		}
		named := expr.Lower(expr.Concat(f.Type, expr.Text(" "), expr.Coalesce(f.URI, expr.Text(""))))
		tests = append(tests, expr.And(expr.StartsWith(f.Type, enrichment), re.MatchPattern(named, guarded)),
			expr.And(expr.InTexts(f.Type, unnamedEnrichment), expr.InTexts(f.Source, "unstruct_event")))
	}
	return expr.Or(tests...)
}
