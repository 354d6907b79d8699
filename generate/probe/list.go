package probe

import (
	"github.com/snowmend/snowmend/generate/expr"
	"github.com/snowmend/snowmend/schema"
)

func listArrayProbes() []Probe {
	letters := expr.NewList(expr.Text("c"), expr.Text("a"), expr.Text("b"), expr.Text("a"))
	joinItems := func(list *expr.Expr) *expr.Expr { return expr.JoinTexts(list, "") }
	is := func(letter string) func(*expr.Expr) *expr.Expr {
		return func(x *expr.Expr) *expr.Expr { return expr.InTexts(x, letter) }
	}
	notA := func(x *expr.Expr) *expr.Expr { return expr.Not(is("a")(x)) }
	records := expr.MapItems("x", letters, func(x *expr.Expr) *expr.Expr {
		return expr.NewRecord(expr.Item{Name: "name", Value: x}, expr.Item{Name: "route", Value: expr.If(notA(x), expr.Int(1), nil)},
			expr.Item{Name: "data", Value: expr.If(is("c")(x), parseJSON("null"), nil)}, expr.Item{Name: "errors", Value: expr.NewList(x)})
	})
	tuple, numbers := expr.NewTuple(expr.Text("a"), expr.Text(""), expr.Text("c")), expr.NewList(expr.Int(1), expr.Int(2))
	first := expr.BindValue("first_letter", expr.GetItem(letters, 0))
	appendFirst := func(x *expr.Expr) *expr.Expr { return expr.Concat(x, first) }
	return []Probe{
		{"filtering and mapping", "CB", joinItems(expr.FilterMap("x", letters, notA, expr.Upper))},
		{"nested lambdas", "2", formatNumber(expr.CountItems(expr.FilterMap("x", letters, func(x *expr.Expr) *expr.Expr {
			return expr.Any("x", letters, func(y *expr.Expr) *expr.Expr { return expr.Compare(y, expr.Less, x) })
		}, nil)))},
		{"any", "TFF", formatIsTrue(expr.Any("x", letters, is("b")), expr.Any("x", letters, is("z")), expr.Any("x", expr.TakeItems(letters, 0), is("a")))},
		{"first result", "c NULL", joinWithSpaces(expr.FindFirst("x", letters, func(x *expr.Expr) *expr.Expr { return expr.If(notA(x), x, nil) }),
			expr.FindFirst("x", letters, func(x *expr.Expr) *expr.Expr { return expr.If(is("z")(x), x, nil) }))},
		{"tuples", "a NULL c NULL", joinWithSpaces(expr.GetTupleItem(tuple, 0), expr.GetTupleItem(tuple, 1), expr.GetTupleItem(tuple, 2), expr.GetTupleItem(tuple, 3))},
		{"membership", "TF", formatIsTrue(expr.ContainsNumber(numbers, expr.Int(2)), expr.ContainsNumber(numbers, expr.Int(3)))},
		{"outer values in lambdas", "cc,ac,bc,ac 0", joinWithSpaces(expr.JoinTexts(expr.MapItems("x", letters, appendFirst), ","), formatNumber(expr.CountItems(expr.MapItems("x", expr.TakeItems(letters, 0), appendFirst))))},
		{"positions", "c NULL ca ba caba 0", joinWithSpaces(expr.GetItem(letters, 0), expr.GetItem(letters, 4), joinItems(expr.TakeItems(letters, 2)), joinItems(expr.DropItems(letters, 2)),
			joinItems(expr.TakeItems(letters, 9)), formatNumber(expr.CountItems(expr.DropItems(letters, 9))))},
		{"appending", "cabac caba", joinWithSpaces(joinItems(expr.AppendList(letters, expr.TakeItems(letters, 1))), joinItems(expr.AppendList(expr.Null(letters.Type), letters)))},
		{"distinct items", "3", formatNumber(expr.CountDistinct(letters))},
		{"records", "cFTc,aTNa,bFNb,aTNa", expr.JoinTexts(expr.MapItems("r", records, func(r *expr.Expr) *expr.Expr {
			return expr.Concat(expr.GetField(r, "name"), formatBooleans(expr.IsNull(expr.GetField(r, "route")), expr.IsJSONType(expr.GetField(r, "data"), schema.TypeNull)), expr.GetItem(expr.GetField(r, "errors"), 0))
		}), ",")},
	}
}
