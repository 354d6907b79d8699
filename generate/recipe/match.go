package recipe

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/snowmend/snowmend/internal/yamlfile"
	"github.com/snowmend/snowmend/schema"
)

const enrichmentError = "EnrichmentError"

// LoaderError is the type of an imported failure whose data Enrich accepted and pseudonymised, and a loader rejected.
const LoaderError = "LoaderError"

var failureTypes = []string{"ValidationError", "ResolutionError", "NotJSON", "NotIglu", "CriterionMismatch", enrichmentError, LoaderError}

// IsEnrichmentOnly reports whether m matches only enrichment failures.
func (m Match) IsEnrichmentOnly() bool {
	return m.Type != "" && (strings.HasPrefix(enrichmentError, m.Type) || strings.HasPrefix(m.Type, enrichmentError))
}

// keywords are those of JSON Schema, draft 4, that data can violate.
var keywords = []string{
	"type", "enum", "required", "additionalProperties", "format", "pattern", "minLength", "maxLength",
	"minimum", "maximum", "multipleOf", "items", "additionalItems", "minItems", "maxItems", "uniqueItems",
	"properties", "patternProperties", "minProperties", "maxProperties", "dependencies",
	"allOf", "anyOf", "oneOf", "not", "$ref",
}

// enrichKeywords maps Enrich's own keyword names to those of JSON Schema.
var enrichKeywords = map[string]string{
	"unionType": "type", "dateTime": "format", "uuid": "format",
	"atomic_field_length_exceeded": "maxLength", "atomic_field_parse_error": "type",
}

// readMatch takes the rule's "to", which may be nil.
func (p *parser) readMatch(node *yamlfile.Node, to *schema.Key) Match {
	if node != nil && strings.HasPrefix(node.Text, "iglu:") {
		p.AddProblem(node.At, "match must be a map; write {schema: %q}", node.Text)
		return Match{}
	}
	nodes := p.ReadFields(node, "match", "schema", "type", "enrichment", "source", "keyword", "path")
	if node != nil && node.Kind == yamlfile.Map && len(node.Pairs) == 0 {
		p.AddProblem(node.At, "match is empty; give it a schema, type, enrichment, source, keyword or path")
	}
	match := Match{Type: p.readFailureType(nodes["type"]), Path: parseNode(p, nodes["path"], "path", schema.ParsePath)}
	p.readTrackedURI(&match, nodes["schema"], to)
	p.readEnrichment(&match, nodes["enrichment"])
	if strings.HasPrefix(match.Type, enrichmentError) {
		field, _ := p.ReadText(nodes["source"], "source")
		match.Source = Source(field)
	} else {
		match.Source = Source(p.ReadChoice(nodes["source"], "source",
			string(SourceEvent), string(SourceEntity), string(SourceDerived), string(SourceAtomic)))
	}
	if match.MalformedURI == "" && isAtomicSchema(match.Schema) && (match.Source == "" || match.Source == SourceAtomic) {
		match.Schema, match.Source = nil, SourceAtomic
	}
	if match.Source != SourceAtomic {
		match.Keyword = p.readKeyword(nodes["keyword"], "keyword", keywords)
		return match
	}
	match.Keyword = p.readKeyword(nodes["keyword"], "an atomic failure's keyword", []string{"maxLength", "type"})
	if match.Schema != nil {
		p.AddProblem(nodes["schema"].At, `atomic failures never have this schema; leave out "schema" or "source"`)
	}
	if match.Path != nil {
		match.Path = &schema.Path{{Key: p.readAtomicField(nodes["path"])}}
	}
	return match
}

// MaxURILength is the length in characters of the longest malformed URI that can be matched.
const MaxURILength = 512

func (p *parser) readTrackedURI(match *Match, node *yamlfile.Node, to *schema.Key) {
	text, ok := p.ReadText(node, "schema")
	if !ok {
		return
	}
	switch criterion, err := schema.ParseCriterion(text); {
	case err == nil:
		match.Schema = &criterion
	case strings.Contains(text, "*") || utf8.RuneCountInString(text) > MaxURILength:
		p.AddProblem(node.At, "%v", err)
	case to == nil:
		p.AddProblem(node.At, `%v; if it was tracked exactly so, the rule needs "to"`, err)
	default:
		match.Schema, match.MalformedURI = new(to.ToCriterion()), text
	}
}

// FormatSchema returns match.schema as the recipe has it, or "".
func (m Match) FormatSchema() string {
	if m.MalformedURI != "" || m.Schema == nil {
		return m.MalformedURI
	}
	return m.Schema.String()
}

// MentionsSchema reports whether MalformedURI has the vendor and name of a schema, in any letter case.
func (m Match) MentionsSchema(vendor, name string) bool {
	words := strings.FieldsFunc(strings.ToLower(m.MalformedURI), func(r rune) bool { return r != '.' && !schema.IsWordCharacter(r) })
	return slices.Contains(words, strings.ToLower(vendor)) && slices.Contains(words, strings.ToLower(name))
}

// UnnamedEnrichment is match.enrichment for a failure that has no enrichment id, such as an unparsable URL.
const UnnamedEnrichment = "unnamed"

func (p *parser) readEnrichment(match *Match, node *yamlfile.Node) {
	id, ok := p.ReadText(node, "enrichment")
	if !ok {
		return
	}
	failureType := enrichmentError + ": "
	if id != UnnamedEnrichment {
		failureType += id
	}
	if strings.HasPrefix(id, enrichmentError) {
		p.AddProblem(node.At, "enrichment takes only the id that follows %q, or %s", enrichmentError+": ", UnnamedEnrichment)
	} else if !strings.HasPrefix(failureType, match.Type) {
		p.AddProblem(node.At, `"enrichment: %s" contradicts "type: %s"; leave out "type"`, id, match.Type)
	}
	match.Enrichment, match.Type = id, failureType
}

func (p *parser) readFailureType(node *yamlfile.Node) string {
	prefix, ok := p.ReadText(node, "type")
	hasPrefix := func(name string) bool { return strings.HasPrefix(name, prefix) }
	if ok && !slices.ContainsFunc(failureTypes, hasPrefix) && !strings.HasPrefix(prefix, enrichmentError+":") {
		p.AddProblem(node.At, "no failure type starts with %q%s", prefix, yamlfile.FormatHint(prefix, failureTypes))
	}
	return prefix
}

func (p *parser) readKeyword(node *yamlfile.Node, description string, known []string) string {
	if node != nil && enrichKeywords[node.Text] != "" {
		p.AddProblem(node.At, "%q is Enrich's keyword; recipes use JSON Schema's, %q", node.Text, enrichKeywords[node.Text])
		return ""
	}
	return p.ReadChoice(node, description, known...)
}

func (m Match) matchesPIIEnrichment() bool {
	return strings.Contains(strings.ToLower(m.Type), "pii") || m.Schema != nil && m.Schema.Name == "pii_enrichment_config"
}
