// Package recipe reads recipes: strict YAML that selects failures and lists the steps that repair them.
package recipe

import (
	"fmt"
	"slices"

	"github.com/snowmend/snowmend/internal/yamlfile"
	"github.com/snowmend/snowmend/schema"
)

// Position is a 1-based line and column in a recipe file.
type Position = yamlfile.Position

// Problem is one error in a recipe.
type Problem = yamlfile.Problem

// Problems is an error with one Problem per line, as file:line:column: message.
type Problems = yamlfile.Problems

// Source is Enrich's name for the part of an event that failed.
type Source string

// The sources that Enrich reports. A failed enrichment may name a field instead.
const (
	SourceEvent   Source = "unstruct"
	SourceEntity  Source = "contexts"
	SourceDerived Source = "derived_contexts"
	SourceAtomic  Source = "atomic_field"
)

// Rule defines the action for the failures that it matches.
// Positions and examples are left out of its JSON, which is input to the plan hash.
type Rule struct {
	At               Position    `json:"-"`
	Where            Where       `json:"Where"` // the file's and the rule's own, combined
	Match            Match       `json:"Match"`
	To               *schema.Key `json:"To"`
	As               Source      `json:"As"` // SourceEvent, SourceEntity or empty
	Fix              []Step      `json:"Fix"`
	Discard          bool        `json:"Discard"`
	OtherwiseDiscard bool        `json:"OtherwiseDiscard"`
	PIITarget        bool        `json:"PIITarget"` // "pii: target"
	Unchecked        []string    `json:"Unchecked"` // schema keywords that are not validated
	Digests          Digests     `json:"Digests,omitempty"`
	FixColumns       []Step      `json:"FixColumns,omitempty"`
	Examples         []Example   `json:"-"`
}

// Digests is a rule's policy for a tracked value that Enrich may have hashed already. If it is empty, the event is held.
type Digests string

// The values of "digests".
const (
	HashDigests Digests = "hash"
	KeepDigests Digests = "keep"
)

// FormatName identifies the rule in reports, as file:line.
func (r *Rule) FormatName() string {
	if r.At.Line == 0 {
		return r.At.File
	}
	return fmt.Sprintf("%s:%d", r.At.File, r.At.Line)
}

// IsAtomic reports whether the rule is about atomic columns.
func (r *Rule) IsAtomic() bool { return r.Match.Source == SourceAtomic }

// ListSteps lists the steps of "fix" and then those of "fix_columns".
func (r *Rule) ListSteps() []Step { return slices.Concat(r.Fix, r.FixColumns) }

// Where limits a rule to some events. All of its parts must hold.
type Where struct {
	Columns []ColumnFilter `json:"Columns"` // sorted by column
	SQL     string         `json:"SQL"`
}

// ColumnFilter keeps the events whose atomic column has one of the values.
type ColumnFilter struct {
	At     Position `json:"-"`
	Column string   `json:"Column"`
	Values []Value  `json:"Values"`
}

// Match selects failures. A zero field matches all.
type Match struct {
	Schema  *schema.Criterion `json:"Schema"`
	Type    string            `json:"Type"` // a prefix of the failure type
	Source  Source            `json:"Source"`
	Keyword string            `json:"Keyword"`
	Path    *schema.Path      `json:"Path"`
	// Enrichment is an enrichment's id, or UnnamedEnrichment. With it, Type is the whole failure type.
	Enrichment string `json:"Enrichment,omitempty"`
	// MalformedURI, if set, is matched exactly in place of Schema, which is then the rule's "to".
	MalformedURI string `json:"MalformedURI,omitempty"`
}

// Example is an input payload and the rule's expected outcome.
type Example struct {
	At      Position
	Data    Value
	Schema  *schema.Key      // the URI that it was tracked with, where the rule matches several
	Columns map[string]Value // atomic columns of its event
	Expect  *Value           // the repaired payload; nil when Held or Discarded is set
	// Entities are the valid entities of its event.
	Entities []ExampleEntity
	// ExpectColumns, if not nil, are all the columns that "fix_columns" changes, with their new values.
	ExpectColumns map[string]Value
	Held          string // the keyword or reason for which it is held
	// Discarded expects the event to be inserted without this data.
	Discarded bool
}

// ExampleEntity is a valid entity of an example's event.
type ExampleEntity struct {
	Schema schema.Key
	Data   Value
}
