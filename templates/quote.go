package templates

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/snowmend/snowmend/schema/table"
)

// Quoting is a dialect's syntax for identifiers and string literals. All quoting is done in this file.
type Quoting struct {
	// Name is the character around an identifier.
	Name        string            `yaml:"name"`
	NameEscapes map[string]string `yaml:"name_escapes"`
	// UpperCase is true if an unquoted identifier stands for its upper-case form.
	UpperCase bool `yaml:"upper_case"`
	// WholePath puts one pair of quotes around all the parts of a table's name.
	WholePath bool `yaml:"whole_path"`

	TextEscapes map[string]string `yaml:"text_escapes"`
	// Control is the format string for a control character's code inside a string literal.
	Control string `yaml:"control"`
	// ControlSplices is true if Control leaves the literal, which then needs parentheses.
	ControlSplices bool `yaml:"control_splices"`
}

func newReplacer(escapes map[string]string) *strings.Replacer {
	var pairs []string
	// A key comes before those that it starts with.
	for _, from := range slices.Backward(slices.Sorted(maps.Keys(escapes))) {
		pairs = append(pairs, from, escapes[from])
	}
	return strings.NewReplacer(pairs...)
}

// isControl includes the Unicode line separators, at which some editors and parsers break a line.
func isControl(r rune) bool { return unicode.IsControl(r) || r == '\u2028' || r == '\u2029' }

// QuoteText quotes a string literal. The result is always on one line.
func (d *Dialect) QuoteText(text string) string {
	text = d.textEscaper.Replace(text)
	if !strings.ContainsFunc(text, isControl) {
		return "'" + text + "'"
	}
	var literal strings.Builder
	for _, r := range text {
		if isControl(r) {
			fmt.Fprintf(&literal, d.Quoting.Control, r)
		} else {
			literal.WriteRune(r)
		}
	}
	if d.Quoting.ControlSplices {
		return "('" + literal.String() + "')"
	}
	return "'" + literal.String() + "'"
}

// QuoteIdentifier quotes an identifier.
func (d *Dialect) QuoteIdentifier(name string) string {
	return d.Quoting.Name + d.nameEscaper.Replace(name) + d.Quoting.Name
}

// backquoteIdentifier quotes an identifier in Hive's DDL, whatever the dialect's quotes in other statements.
func backquoteIdentifier(name string) string { return "`" + strings.ReplaceAll(name, "`", "``") + "`" }

// FoldName returns the name under which the catalog lists an unquoted identifier.
func (d *Dialect) FoldName(name string) string {
	if d.Quoting.UpperCase {
		return strings.ToUpper(name)
	}
	return name
}

// unreserved matches names that no warehouse reserves: the loaders' own, and the fields of our records.
var unreserved = regexp.MustCompile(`^((contexts|unstruct_event)_[a-z0-9_]+|_schema_version|failure_type|` +
	`data|errors|failure_index|name|payload|rule_id|val|member_(types|texts|values))$`)

// quoteIfRequired returns name unquoted if it is known to be unreserved, and quoted otherwise.
func (d *Dialect) quoteIfRequired(name string) string {
	lower := strings.ToLower(name)
	if d.FoldName(lower) == name {
		if _, atomic := table.LookupAtomicColumn(lower); atomic || unreserved.MatchString(lower) {
			return lower
		}
	}
	return d.QuoteIdentifier(name)
}

// QuoteTable quotes a table's name.
func (d *Dialect) QuoteTable(name table.Name) string {
	if d.Quoting.WholePath {
		return d.QuoteIdentifier(name.String())
	}
	var parts []string
	for _, part := range []string{name.Catalog, name.Schema, name.Name} {
		if part != "" {
			parts = append(parts, d.QuoteIdentifier(part))
		}
	}
	return strings.Join(parts, ".")
}

// ParseName reads a table's name as a user types it: up to three parts between dots, each maybe quoted.
func (d *Dialect) ParseName(text string) (table.Name, error) {
	quote := d.Quoting.Name
	rest := strings.TrimSpace(text)
	if d.Quoting.WholePath {
		rest = strings.ReplaceAll(rest, quote, "")
	}
	part := regexp.MustCompile(fmt.Sprintf(`^(?:%[1]s((?:[^%[1]s]|%[1]s%[1]s)+)%[1]s|([^.%[1]s]+))(\.|$)`, quote))
	parts := make([]string, 3)
	for range 3 {
		found := part.FindStringSubmatch(rest)
		if found == nil {
			break
		}
		parts = append(parts[1:], strings.ReplaceAll(found[1], quote+quote, quote)+d.FoldName(found[2]))
		if found[3] == "" {
			return table.Name{Catalog: parts[0], Schema: parts[1], Name: parts[2]}, nil
		}
		rest = rest[len(found[0]):]
	}
	return table.Name{}, fmt.Errorf("%q is not a table's name; write schema.table, with %s around a part that has special characters", text, quote)
}

// formatComment makes text one line comment.
func formatComment(text string) string {
	text = strings.Map(func(r rune) rune {
		if isControl(r) {
			return '?'
		}
		return r
	}, text)
	text = strings.ReplaceAll(text, "${", "$ {") // Spark substitutes variables even in comments
	if strings.HasSuffix(text, `\`) {
		text += " " // Spark would carry the comment on to the next line
	}
	return "-- " + text
}
