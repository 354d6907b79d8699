// Package expr is a small typed expression tree with no dialect in it.
//
// Each Op is a primitive that every dialect renders. The comment on its
// constructor is the contract that its template has to keep. Unless it says
// otherwise, a primitive is NULL when an operand is, and none may ever raise:
// warehouses evaluate in any order, so a guard shields nothing.
package expr

import (
	"strconv"

	"github.com/snowmend/snowmend/schema/table"
)

// Op names a primitive, and the template that renders it.
type Op string

// Expr is a node of the tree. Nodes are never modified after construction, so trees share them.
type Expr struct {
	Op    Op
	Type  table.Type
	Args  []*Expr // an absent optional operand is nil
	Var   *Expr   // the variable that this node binds
	Text  string  // a literal, a name, a key or an operator
	Names []string
	Index int
	// Negated turns IS NULL and IN into their opposites.
	Negated bool
}

// The scalar types.
var (
	String    = table.Type{Kind: table.String}
	Bool      = table.Type{Kind: table.Bool}
	Int64     = table.Type{Kind: table.Int64}
	Double    = table.Type{Kind: table.Double}
	Date      = table.Type{Kind: table.Date}
	Timestamp = table.Type{Kind: table.Timestamp}
	JSON      = table.Type{Kind: table.JSON}
)

// NewDecimalType is the widest exact type with the given number of decimals.
func NewDecimalType(scale int) table.Type {
	return table.Type{Kind: table.Decimal, Precision: 38, Scale: scale}
}

// ListOf is the type of a list.
func ListOf(element table.Type) table.Type {
	return table.Type{Kind: table.Array, Element: &element}
}

// The ops that the renderer, or this package, has to recognise.
const (
	OpVar      Op = "var"
	OpColumn   Op = "column"
	OpRaw      Op = "raw"
	OpText     Op = "text"
	OpToken    Op = "token"
	OpNull     Op = "null"
	OpLet      Op = "let"
	OpAnd      Op = "and"
	OpOr       Op = "or"
	OpNot      Op = "not"
	OpCompare  Op = "compare"
	OpIn       Op = "in"
	OpIsNull   Op = "is_null"
	OpCase     Op = "case"
	OpCoalesce Op = "coalesce"
	OpArith    Op = "arithmetic"
	OpConcat   Op = "concat"
	OpIs       Op = "json_is"

	opBind      Op = "bind"
	opParameter Op = "parameter"
	opSetting   Op = "setting"
	opGet       Op = "get"
	opJSONType  Op = "json_type"
	opScalar    Op = "scalar"
	opExactText Op = "exact_text"
	opConvert   Op = "convert"
	opIsInteger Op = "is_integer"
	opField     Op = "field"
	opSelect    Op = "select"
	opAny       Op = "any"
	opMatches   Op = "matches"
	opReplace   Op = "replace"
)

func newNode(op Op, t table.Type, args ...*Expr) *Expr {
	return &Expr{Op: op, Type: t, Args: args}
}

func (e *Expr) withText(text string) *Expr {
	e.Text = text
	return e
}

// Text is a string literal.
func Text(text string) *Expr { return newNode(OpText, String).withText(text) }

// Int is an integer literal.
func Int[N int | int64](n N) *Expr {
	return newNode(OpToken, Int64).withText(strconv.FormatInt(int64(n), 10))
}

// Float is a literal that compares with doubles as the double n.
func Float(n float64) *Expr {
	if n == float64(int32(n)) {
		return newNode(OpToken, Double).withText(strconv.Itoa(int(n)))
	}
	// With an exponent, no dialect reads it as a decimal.
	return newNode(OpToken, Double).withText(strconv.FormatFloat(n, 'e', -1, 64))
}

// The Boolean literals.
var (
	True  = newNode(OpToken, Bool).withText("TRUE")
	False = newNode(OpToken, Bool).withText("FALSE")
)

// Null is SQL NULL of a type.
func Null(t table.Type) *Expr { return newNode(OpNull, t) }

// Column reads a column. The alias of its table may be empty.
func Column(alias string, column table.Field) *Expr {
	return &Expr{Op: OpColumn, Type: column.Type, Text: column.Name, Names: []string{alias}}
}

// ReadAlias reads something that our own SQL named, such as a column of an earlier CTE.
func ReadAlias(name string, t table.Type) *Expr {
	return &Expr{Op: OpColumn, Type: t, Text: name}
}

// NewRawSQL is SQL that the user wrote.
func NewRawSQL(sql string, t table.Type) *Expr { return newNode(OpRaw, t).withText(sql) }

// NewGuardedSQL is user's SQL, made NULL instead of an error where the dialect can do that.
func NewGuardedSQL(raw *Expr) *Expr { return newNode("guarded", raw.Type, raw) }

// ReadParameter is a secret text that the driver binds.
func ReadParameter(name string) *Expr { return newNode(opParameter, String).withText(name) }

// ReadSetting is a secret text that the user sets before running printed SQL.
// It is the only primitive that must raise when it is unset.
func ReadSetting(name string) *Expr { return newNode(opSetting, String).withText(name) }

// RowID is a number that identifies a row of a table, in dialects that have one.
func RowID() *Expr { return newNode("row_id", Int64) }

// RowHash is a 64-bit hash of values of any type, NULLs included.
func RowHash(values ...*Expr) *Expr { return newNode("row_hash", Int64, values...) }

func newVariable(name string, t table.Type) *Expr { return newNode(OpVar, t).withText(name) }

// BindValue marks a value that is evaluated once, however often the result is used. Lowering turns it into a column of an
// earlier SELECT or, inside a lambda, into a variable. Either way it is evaluated outside any CASE around its uses.
func BindValue(name string, value *Expr) *Expr {
	if value == nil || value.isTrivial() {
		return value
	}
	return newNode(opBind, value.Type, value).withText(name)
}

// isTrivial reports whether e is a literal, a name, or a read of a part of one, and so is cheap to repeat.
func (e *Expr) isTrivial() bool {
	switch e.Op {
	case OpVar, OpColumn, OpText, OpToken, OpNull, opBind:
		return true
	case opGet, opField:
		return e.Args[0].isTrivial()
	}
	return false
}

// BindVariable evaluates body with value in a variable of this name, which is how a user's SQL reads its input.
func BindVariable(name string, value, body *Expr) *Expr {
	return newLet(newVariable(name, value.Type), value, body)
}

func newLet(variable, value, body *Expr) *Expr {
	return &Expr{Op: OpLet, Type: body.Type, Var: variable, Args: []*Expr{value, body}}
}
