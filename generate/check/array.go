package check

import (
	"github.com/snowmend/snowmend/generate/expr"
	"github.com/snowmend/snowmend/schema"
)

func (c *Checker) checkArray(s checkedValue, node *schema.Node) Violations {
	var violations Violations
	items := expr.ListItems(s.value)
	size := expr.CountItems(items)
	violations.addBounds(size, "Items", node.MinItems, node.MaxItems, s.path)
	if node.UniqueItems {
		distinct := expr.CountDistinct(expr.MapItems("x", items, expr.FormatCanonical))
		violations.AddKeyword(expr.Compare(distinct, expr.Less, size), "uniqueItems", s.path)
	}
	rest := node.Items
	if node.Tuple != nil {
		rest = node.AdditionalItems
		if node.ClosedItems {
			violations.AddKeyword(expr.Compare(size, expr.Greater, expr.Int(len(node.Tuple))), "additionalItems", s.path)
		}
	}
	for i, item := range node.Tuple {
		violations.AddNullable(c.FindViolation(expr.BindValue("item", expr.GetItem(items, i)), item, s.path.AppendItems()))
	}
	violations.AddNullable(expr.FindFirst("x", expr.DropItems(items, len(node.Tuple)), func(x *expr.Expr) *expr.Expr {
		return c.listViolations(checkedValue{value: x, path: s.path.AppendItems(), present: true}, rest).FindFirst()
	}))
	return violations.OnlyWhen(s.isContainer(node, schema.TypeArray))
}

// isContainer is the condition under which array or object keywords apply. Unlike
// tests of scalars they can be true of null or of an absent value, which has no items.
func (s checkedValue) isContainer(node *schema.Node, container schema.JSONTypes) *expr.Expr {
	switch types := GetTypes(node); {
	case types == container && s.present:
		return expr.True
	case types != 0 && types&container == 0:
		return expr.False
	}
	return expr.IsJSONType(s.value, container)
}
