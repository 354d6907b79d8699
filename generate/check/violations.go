package check

import (
	"regexp"

	"github.com/snowmend/snowmend/generate/expr"
	"github.com/snowmend/snowmend/schema"
)

// Reason is the code under which an event is held.
type Reason string

// The reasons. Users' programs depend on these values.
const (
	Invalid           Reason = "invalid"
	Unmatched         Reason = "unmatched"
	NotDiscardable    Reason = "not_discardable"
	NoColumn          Reason = "no_column"
	DoesNotFit        Reason = "does_not_fit"
	Expired           Reason = "expired"
	TooLong           Reason = "too_long"
	AmbiguousPII      Reason = "ambiguous_pii"
	BeforeLookback    Reason = "before_lookback"
	PossibleDuplicate Reason = "possible_duplicate"
)

// NewViolation builds the value that encodes an event's hold reason. An empty keyword or path is none.
func NewViolation(reason Reason, keyword, path *expr.Expr) *expr.Expr {
	return expr.NewTuple(expr.Text(string(reason)), keyword, path)
}

// NewConstantViolation is NewViolation for a keyword and a path that the plan knows.
func NewConstantViolation(reason Reason, keyword, path string) *expr.Expr {
	return NewViolation(reason, expr.Text(keyword), expr.Text(path))
}

const undeclaredKeyword = "additionalProperties"

// newUndeclaredKeyViolation keeps the key apart from the path, since it is payload data that may have to be masked.
func newUndeclaredKeyViolation(objectPath schema.Path, key *expr.Expr) *expr.Expr {
	prefix := ""
	if len(objectPath) > 0 {
		prefix = objectPath.String() + "."
	}
	return expr.NewTuple(expr.Text(string(Invalid)), expr.Text(undeclaredKeyword), expr.Text(prefix), key)
}

// SplitViolation reads the parts of a violation, each of which is NULL where it does not apply.
func SplitViolation(re expr.Regex, violation *expr.Expr) (reason, keyword, path *expr.Expr) {
	reason, keyword, path = expr.GetTupleItem(violation, 0), expr.GetTupleItem(violation, 1), expr.GetTupleItem(violation, 2)
	keyPath := expr.Concat(expr.Coalesce(path, expr.Text("")), MaskKey(re, expr.GetTupleItem(violation, 3)))
	return reason, keyword, expr.If(expr.InTexts(keyword, undeclaredKeyword), keyPath, path)
}

// MaskedKey stands for a payload's key that may be personal data.
const MaskedKey = "<masked>"

// A key that a programmer chose matches the first pattern, and has too few digits for the second: an id or a phone number has more.
const (
	identifierPattern = `^[\w$-]{1,64}$`
	manyDigitsPattern = `\d([^\d.]*\d){4}`
)

var identifierRegexp, manyDigitsRegexp = regexp.MustCompile(identifierPattern), regexp.MustCompile(manyDigitsPattern)

// IsIdentifier reports whether a payload's key looks like a name that a programmer chose, and not like an address or an id.
func IsIdentifier(key string) bool {
	return identifierRegexp.MatchString(key) && !manyDigitsRegexp.MatchString(key)
}

// MaskKey is a key that no schema declares if it looks like an identifier, and otherwise MaskedKey.
func MaskKey(re expr.Regex, key *expr.Expr) *expr.Expr {
	isIdentifier := expr.And(re.MatchPattern(key, identifierPattern), expr.Not(re.MatchPattern(key, manyDigitsPattern)))
	return expr.If(isIdentifier, key, expr.Text(MaskedKey))
}

// MaskPath is MaskKey for a path of keys and [*]. Its dots may be part of a key, so it is masked as a whole.
func MaskPath(re expr.Regex, path *expr.Expr) *expr.Expr {
	return expr.If(re.MatchPattern(path, `[^\w$.\[\]*-]|[\w$-]{65}|`+manyDigitsPattern), expr.Text(MaskedKey), path)
}

// Violations are the tests of a value, in order. One with no condition is a violation that is NULL if the value passes.
type Violations []expr.When

// AddKeyword adds a violation of a schema's keyword.
func (v *Violations) AddKeyword(isViolated *expr.Expr, keyword string, path schema.Path) {
	v.AddReason(isViolated, Invalid, keyword, path)
}

// AddReason is AddKeyword for any reason.
func (v *Violations) AddReason(isViolated *expr.Expr, reason Reason, keyword string, path schema.Path) {
	if isViolated != expr.False {
		*v = append(*v, expr.When{If: isViolated, Then: NewConstantViolation(reason, keyword, path.String())})
	}
}

// AddNullable adds a violation that is NULL if the value passes. A nil one is ignored.
func (v *Violations) AddNullable(violation *expr.Expr) {
	if violation != nil {
		*v = append(*v, expr.When{Then: violation})
	}
}

// OnlyWhen makes the tests apply only under a condition.
func (v Violations) OnlyWhen(condition *expr.Expr) Violations {
	if condition == expr.True {
		return v
	}
	var guarded Violations
	guarded.AddNullable(expr.If(condition, v.FindFirst(), nil))
	return guarded
}

// FindFirst is the first violation, NULL with none, or nil when there can be none.
func (v Violations) FindFirst() *expr.Expr {
	var groups []*expr.Expr
	start := 0
	for i, violation := range v {
		if violation.If == nil {
			groups = append(groups, expr.Case(v[start:i], nil), violation.Then)
			start = i + 1
		}
	}
	return expr.Coalesce(append(groups, expr.Case(v[start:], nil))...)
}
