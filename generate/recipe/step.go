package recipe

import (
	"encoding/json"

	"github.com/snowmend/snowmend/schema"
)

// Verb names a kind of step.
type Verb string

// The steps.
const (
	Rename   Verb = "rename"
	Remove   Verb = "remove"
	Prune    Verb = "prune"
	Set      Verb = "set"
	Map      Verb = "map"
	Replace  Verb = "replace"
	Cast     Verb = "cast"
	Truncate Verb = "truncate"
	Clamp    Verb = "clamp"
	Split    Verb = "split"
	Scale    Verb = "scale"
	Lower    Verb = "lower"
	Upper    Verb = "upper"
	Trim     Verb = "trim"
	SQL      Verb = "sql"
)

// When is the condition on the value at a step's path.
type When string

// The conditions.
const (
	Always  When = "always"
	Missing When = "missing" // absent or null
	Invalid When = "invalid" // violates the target schema
)

// Rounding is the rounding mode of cast. Empty disallows rounding.
type Rounding string

// The roundings. Nearest rounds halves away from zero; down and up are floor and ceiling.
const (
	RoundNearest Rounding = "nearest"
	RoundDown    Rounding = "down"
	RoundUp      Rounding = "up"
)

// Epoch is the unit of a Unix time that cast converts.
type Epoch string

// The units.
const (
	EpochSeconds Epoch = "s"
	EpochMillis  Epoch = "ms"
)

// Step is one edit of a payload. Only the arguments of its verb are set.
type Step struct {
	At   Position    `json:"-"`
	Verb Verb        `json:"Verb"`
	Path schema.Path `json:"Path"`
	When When        `json:"When"`

	To      schema.Path  `json:"To"`      // rename
	Value   *Value       `json:"Value"`   // set
	From    *schema.Path `json:"From"`    // set
	Column  string       `json:"Column"`  // set
	Values  []Swap       `json:"Values"`  // map
	Pattern string       `json:"Pattern"` // replace
	With    string       `json:"With"`    // replace
	Round   Rounding     `json:"Round"`   // cast
	Epoch   Epoch        `json:"Epoch"`   // cast
	Length  *int         `json:"Length"`  // truncate
	Expr    string       `json:"Expr"`    // sql

	// These are left out of the JSON when they are empty, so that they do not change the hash of a step without them.
	If        []Condition `json:"If,omitempty"`        // sorted by path
	Offset    string      `json:"Offset,omitempty"`    // cast
	Separator string      `json:"Separator,omitempty"` // split
	Factor    json.Number `json:"Factor,omitempty"`    // scale; a plain decimal with no trailing zeros
	Entity    *EntityPath `json:"Entity,omitempty"`    // set, in place of From
}

// Condition is one entry of a step's "if": the value at Path is one of Values. A null also stands for an absent value.
type Condition struct {
	Path   schema.Path `json:"Path"`
	Values []Value     `json:"Values"`
}

// EntityPath is a path of keys in the event's only valid entity of a schema.
type EntityPath struct {
	Schema schema.Criterion `json:"Schema"`
	Path   schema.Path      `json:"Path"`
}

// Swap is one entry of a map step.
type Swap struct {
	From Value `json:"From"`
	To   Value `json:"To"`
}

// SplitAtArrays cuts a path after its last [*], so that only keys are left.
func SplitAtArrays(path schema.Path) (arrays, keys schema.Path) {
	end := len(path)
	for end > 0 && !path[end-1].Each {
		end--
	}
	return path[:end], path[end:]
}
