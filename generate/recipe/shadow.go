package recipe

import (
	"slices"
	"strings"
)

// checkShadows finds the rules that can never match, since only the first matching rule applies to a failure.
func (p *parser) checkShadows(rules []Rule) {
	for i := range rules {
		for j := range i {
			if earlier, later := &rules[j], &rules[i]; earlier.Match.coversMatch(&later.Match) && !earlier.leavesUnpublishedVersions(later) && earlier.Where.coversWhere(later.Where) {
				p.AddProblem(later.At, "this rule can never match, because the rule at %s takes all of its failures; put this one first, or join their steps in one rule", earlier.FormatName())
				break
			}
		}
	}
}

// leavesUnpublishedVersions reports whether later applies to unpublished schema versions that r, a wildcard with no "to", skips.
func (r *Rule) leavesUnpublishedVersions(later *Rule) bool {
	if r.Match.Schema == nil || r.To != nil || r.Discard {
		return false
	}
	_, exact := r.Match.Schema.GetExactKey()
	return !exact && (later.To != nil || later.Discard)
}

func (m *Match) coversMatch(other *Match) bool {
	coversSchema := m.Schema == nil || other.Schema != nil && m.MalformedURI == other.MalformedURI && (m.MalformedURI != "" || m.Schema.CoversCriterion(*other.Schema))
	return coversSchema &&
		(m.Enrichment == "" || m.Enrichment == other.Enrichment) &&
		strings.HasPrefix(other.Type, m.Type) &&
		(m.Source == "" || m.Source == other.Source) &&
		(m.Keyword == "" || m.Keyword == other.Keyword) &&
		(m.Path == nil || other.Path != nil && slices.Equal(*m.Path, *other.Path))
}

func (w Where) coversWhere(other Where) bool {
	for _, filter := range w.Columns {
		if !slices.ContainsFunc(other.Columns, filter.coversFilter) {
			return false
		}
	}
	return w.SQL == "" || w.SQL == other.SQL
}

func (f ColumnFilter) coversFilter(other ColumnFilter) bool {
	return f.Column == other.Column && len(f.listAllowedValues(other.Values)) == len(other.Values)
}

// listAllowedValues returns those of values that are among the filter's.
func (f ColumnFilter) listAllowedValues(values []Value) []Value {
	allowedTexts := map[string]bool{}
	for _, value := range f.Values {
		text, _ := value.GetText()
		allowedTexts[text] = true
	}
	return slices.DeleteFunc(slices.Clone(values), func(value Value) bool {
		text, _ := value.GetText()
		return !allowedTexts[text]
	})
}
