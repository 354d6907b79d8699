// Package templates renders SQL. The directory "shared" holds the statements and
// the primitives that most warehouses agree on; each other directory is a dialect,
// which states its traits in dialect.yaml and redefines the templates that differ.
package templates

import (
	"embed"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"
	"text/template"

	"github.com/goccy/go-yaml"

	"github.com/snowmend/snowmend/generate/expr"
	"github.com/snowmend/snowmend/schema/table"
)

//go:embed */*.sql */dialect.yaml
var files embed.FS

// Dialect is one warehouse's SQL. It is safe for concurrent use.
type Dialect struct {
	Name string `yaml:"-"`
	Traits
	templates                *template.Template
	nameEscaper, textEscaper *strings.Replacer
}

// Traits are the facts about a warehouse and its loader that decide what SQL is needed.
type Traits struct {
	// Extends, if set, names the dialect whose traits and templates this one starts from. A trait that it sets is replaced whole.
	Extends   string          `yaml:"extends"`
	Title     string          `yaml:"title"`
	Quoting   Quoting         `yaml:"quoting"`
	TypeNames table.TypeNames `yaml:"type_names"`
	// JSONTypes are the names, by JSON Schema's, that the json_is template compares with.
	JSONTypes map[string][]string `yaml:"json_types"`
	// Regex is the flavour of its regular expressions.
	Regex string `yaml:"regex"`
	// MaxRegexInputLength, if set, is the length of text past which a pattern that repeats a group is not evaluated.
	MaxRegexInputLength int `yaml:"max_regex_input_length"`
	// Hashes are the PII enrichment's hash functions that the digest template can do.
	Hashes            []string `yaml:"hashes"`
	MaxStatementBytes int      `yaml:"max_statement_bytes"`
	// RowID is true if tables number their rows.
	RowID       bool `yaml:"row_id"`
	expr.Engine `yaml:",inline"`

	// Loader is the simulate.Style of the loader that writes its tables.
	Loader string `yaml:"loader"`
	// UntypedColumns is true if the loader stores JSON as tracked, and never reads a schema.
	UntypedColumns bool `yaml:"untyped_columns"`
	// StoresJSON is true if the loader gives json fields a JSON type, rather than text.
	StoresJSON bool `yaml:"stores_json"`
	// StripsNulls is true if the loader removes null members, from failures' data too.
	StripsNulls bool `yaml:"strips_nulls"`
	// DropsNullItems is true if a typed array holds no NULL.
	DropsNullItems bool `yaml:"drops_null_items"`
	// LegacyColumns is true if the loader may keep a column for each schema version.
	LegacyColumns bool `yaml:"legacy_columns"`
	// RoundedNumber finds, in JSON text, a number with more digits than the JSON functions keep.
	// It is for loaders that store JSON as text, and so keep them all.
	RoundedNumber string `yaml:"rounded_number"`
	// HidesNestedNotNull is true if a nested field's NOT NULL is neither in the catalog nor enforced. It requires the template passed_tests.
	HidesNestedNotNull bool `yaml:"hides_nested_not_null"`
	// FractionDigits is how many decimals of a second the loader keeps in events and entities.
	FractionDigits int `yaml:"fraction_digits"`

	// BillsPartitions is true if reading any rows of a partition costs as much as reading all of them.
	BillsPartitions bool `yaml:"bills_partitions"`
	// BatchRows, if set, is how many rows to commit at a time.
	BatchRows int64 `yaml:"batch_rows"`
	// DBTFiltersDerived is true if Snowplow's dbt packages also filter on derived_tstamp here.
	DBTFiltersDerived bool `yaml:"dbt_filters_derived"`

	// SingleProcess is true if only one process at a time can have the database open.
	SingleProcess bool `yaml:"single_process"`
	// CaseInsensitiveTables is true if table names that differ only in letter case name one table.
	CaseInsensitiveTables bool `yaml:"case_insensitive_tables"`
	// BareTemporaryNames is true if a temporary table is named with no schema.
	BareTemporaryNames bool `yaml:"bare_temporary_names"`
	// DeletesInTransaction is true if a transaction may delete from a table that a loader is filling.
	DeletesInTransaction bool `yaml:"deletes_in_transaction"`
	// TablesExpire is true if staging tables drop themselves.
	TablesExpire bool `yaml:"tables_expire"`
}

// ListDialects lists the dialects.
func ListDialects() []string {
	paths, _ := fs.Glob(files, "*/dialect.yaml") // the pattern is well formed
	for i, path := range paths {
		paths[i], _, _ = strings.Cut(path, "/")
	}
	return paths
}

var loaded sync.Map

// LoadDialect returns the dialect called name, parsing its templates on first use.
func LoadDialect(name string) (*Dialect, error) {
	if dialect, ok := loaded.Load(name); ok {
		return dialect.(*Dialect), nil
	}
	if !slices.Contains(ListDialects(), name) {
		return nil, fmt.Errorf("unknown dialect %q; use one of %s", name, strings.Join(ListDialects(), ", "))
	}
	dialect, err := parseDialect(name)
	if err != nil {
		return nil, fmt.Errorf("dialect %s: %w", name, err)
	}
	loaded.Store(name, dialect)
	return dialect, nil
}

func parseDialect(name string) (*Dialect, error) {
	d := &Dialect{Name: name}
	patterns, err := d.readTraits(name)
	if err != nil {
		return nil, err
	}
	d.nameEscaper, d.textEscaper = newReplacer(d.Quoting.NameEscapes), newReplacer(d.Quoting.TextEscapes)
	d.templates, err = template.New(name).Funcs(d.listFunctions()).ParseFS(files, patterns...)
	return d, err
}

// readTraits reads a directory's traits over those that it extends, and returns the patterns of their templates, in the same order.
func (d *Dialect) readTraits(directory string) (patterns []string, err error) {
	document, err := files.ReadFile(directory + "/dialect.yaml")
	if err != nil {
		return nil, err
	}
	var own Traits
	if err := yaml.UnmarshalWithOptions(document, &own, yaml.Strict()); err != nil {
		return nil, err
	}
	if patterns = []string{"shared/*.sql"}; own.Extends != "" {
		if patterns, err = d.readTraits(own.Extends); err != nil {
			return nil, err
		}
	}
	return append(patterns, directory+"/*.sql"), yaml.Unmarshal(document, &d.Traits)
}
