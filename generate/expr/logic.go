package expr

// And folds away nil and constant operands. With none left it is True.
func And(operands ...*Expr) *Expr { return joinConditions(OpAnd, True, False, operands) }

// Or folds away nil and constant operands. With none left it is False.
func Or(operands ...*Expr) *Expr { return joinConditions(OpOr, False, True, operands) }

func joinConditions(op Op, neutral, decisive *Expr, operands []*Expr) *Expr {
	var kept []*Expr
	for _, operand := range operands {
		switch {
		case operand == decisive:
			return decisive
		case operand == nil || operand == neutral:
		case operand.Op == op:
			kept = append(kept, operand.Args...)
		default:
			kept = append(kept, operand)
		}
	}
	switch len(kept) {
	case 0:
		return neutral
	case 1:
		return kept[0]
	}
	return newNode(op, Bool, kept...)
}

// Comparison is a comparison operator, as SQL writes it.
type Comparison string

// The comparisons.
const (
	Equal    Comparison = "="
	NotEqual Comparison = "<>"
	Less     Comparison = "<"
	AtMost   Comparison = "<="
	Greater  Comparison = ">"
	AtLeast  Comparison = ">="
)

var opposite = map[Comparison]Comparison{
	Equal: NotEqual, NotEqual: Equal, Less: AtLeast, AtLeast: Less, Greater: AtMost, AtMost: Greater,
}

// Not negates, in the shortest form. NULL stays NULL.
func Not(e *Expr) *Expr {
	switch {
	case e == True:
		return False
	case e == False:
		return True
	case e.Op == OpNot:
		return e.Args[0]
	case e.Op == OpCompare:
		return Compare(e.Args[0], opposite[Comparison(e.Text)], e.Args[1])
	case e.Op == OpIn || e.Op == OpIsNull || e.Op == OpIs:
		negated := *e
		negated.Negated = !e.Negated
		return &negated
	}
	return newNode(OpNot, Bool, e)
}

// Compare compares two scalars.
func Compare(a *Expr, comparison Comparison, b *Expr) *Expr {
	return newNode(OpCompare, Bool, a, b).withText(string(comparison))
}

// In tests a scalar against a list of values.
func In(e *Expr, values ...*Expr) *Expr {
	switch len(values) {
	case 0:
		return False
	case 1:
		return Compare(e, Equal, values[0])
	}
	return newNode(OpIn, Bool, append([]*Expr{e}, values...)...)
}

// InTexts tests a text against literals.
func InTexts[S ~string](e *Expr, texts ...S) *Expr {
	return In(e, MapSlice(texts, func(text S) *Expr { return Text(string(text)) })...)
}

// IsNull tests for SQL NULL, which JSON's null is not.
func IsNull(e *Expr) *Expr {
	if e == nil {
		return True
	}
	return newNode(OpIsNull, Bool, e)
}

// NotNull is the opposite of IsNull.
func NotNull(e *Expr) *Expr { return Not(IsNull(e)) }

// IsTrue is a condition with NULL read as false.
func IsTrue(e *Expr) *Expr {
	if e == True || e == False || e.Op == OpIsNull {
		return e
	}
	return Coalesce(e, False)
}

// Coalesce is the first operand that is not NULL. It drops nil operands, and is nil with none left.
func Coalesce(operands ...*Expr) *Expr {
	var kept []*Expr
	for _, operand := range operands {
		switch {
		case operand == nil:
		case operand.Op == OpCoalesce:
			kept = append(kept, operand.Args...)
		default:
			kept = append(kept, operand)
		}
	}
	switch len(kept) {
	case 0:
		return nil
	case 1:
		return kept[0]
	}
	return newNode(OpCoalesce, kept[0].Type, kept...)
}

// When is a branch of a CASE. Its note is printed above it, as a comment.
type When struct {
	If, Then *Expr
	Note     string
}

// Case takes the first branch whose condition is true, or else otherwise, which is NULL if nil.
// It drops branches with no result or a False condition, and with none left is just otherwise.
// Its Args are otherwise, then each condition and result in turn.
func Case(branches []When, otherwise *Expr) *Expr {
	e := &Expr{Op: OpCase, Args: []*Expr{nil}}
	for _, branch := range branches {
		if branch.Then == nil || branch.If == False {
			continue
		}
		if branch.If == True && branch.Note == "" {
			otherwise = branch.Then
			break
		}
		e.Type = branch.Then.Type
		e.Args = append(e.Args, branch.If, branch.Then)
		e.Names = append(e.Names, branch.Note)
	}
	if len(e.Names) == 0 {
		return otherwise
	}
	e.Args[0] = otherwise
	return e
}

// If is a Case of one branch.
func If(condition, then, otherwise *Expr) *Expr {
	return Case([]When{{If: condition, Then: then}}, otherwise)
}
