package expr

import (
	"slices"
	"strconv"

	"github.com/snowmend/snowmend/schema/table"
)

// closeLambdas rewrites a lowered expression so that each lambda names only its own argument. Whatever else its body
// reads (an outer variable, a column, the salt) is put in a record, which is paired with each item.
func closeLambdas(e *Expr) *Expr {
	e = e.mapArgs(func(_ int, arg *Expr) *Expr { return closeLambdas(arg) })
	if e.Var == nil {
		return e
	}
	captures := listCaptures(e)
	if len(captures) == 0 {
		return e
	}
	fields := make([]Item, len(captures))
	for i, capture := range captures {
		fields[i] = Item{"v" + strconv.Itoa(i+1), capture}
	}
	environment := NewRecord(fields...)
	// Snowflake's ARRAYS_ZIP uses these field names.
	pairs := NewRecord(Item{"$1", e.Var}, Item{"$2", environment})
	pair := newVariable(e.Var.Text, pairs.Type)
	item := GetField(pair, "$1")
	if e.Op == OpLet {
		pairs.Args[0] = e.Args[0]
	} else {
		pairs = newNode("pair_items", ListOf(pair.Type), e.Args[0], environment)
		if item.Type.Kind == table.JSON {
			item = Coalesce(item, JSONLiteral("null"))
		}
	}
	substitute := newRewriter(func(n *Expr) *Expr {
		if i := slices.IndexFunc(captures, n.isSameName); i >= 0 {
			return GetField(GetField(pair, "$2"), fields[i].Name)
		}
		if n == e.Var {
			return item
		}
		return nil
	})
	closed := *e
	closed.Var, closed.Args = pair, append([]*Expr{pairs}, MapSlice(e.Args[1:], substitute)...)
	if e.Op == opSelect && closed.Args[2] == nil {
		closed.Args[2] = item
	}
	return &closed
}

// listCaptures lists the names that a lambda reads besides its argument. The lambdas inside it are closed already.
func listCaptures(lambda *Expr) (captures []*Expr) {
	var visit func(*Expr)
	visit = func(e *Expr) {
		switch {
		case e == nil || e == lambda.Var:
		case e.Var != nil:
			visit(e.Args[0])
		case e.Op == OpVar || e.Op == OpColumn || e.Op == opParameter || e.Op == opSetting:
			if !slices.ContainsFunc(captures, e.isSameName) {
				captures = append(captures, e)
			}
		default:
			for _, arg := range e.Args {
				visit(arg)
			}
		}
	}
	for _, body := range lambda.Args[1:] {
		visit(body)
	}
	return captures
}

func (e *Expr) isSameName(other *Expr) bool {
	return e == other || e.Op != OpVar && e.Op == other.Op && e.Text == other.Text
}
