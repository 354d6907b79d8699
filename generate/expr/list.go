package expr

import "github.com/snowmend/snowmend/schema/table"

// Lists keep their order. A primitive that is given a NULL list
// may answer NULL, or as for an empty one: callers allow for both.

// NewList makes a list of one or more values.
func NewList(values ...*Expr) *Expr { return newNode("list", ListOf(values[0].Type), values...) }

// NewEmptyList is a list with no items, for a position in which the dialect can infer its type.
func NewEmptyList(element table.Type) *Expr { return newNode("list", ListOf(element)) }

func newLambda(op Op, name string, list *Expr, bodies ...func(*Expr) *Expr) *Expr {
	e := &Expr{Op: op, Var: newVariable(name, *list.Type.Element), Args: []*Expr{list}}
	for _, body := range bodies {
		var arg *Expr
		if body != nil {
			arg = body(e.Var)
		}
		e.Args = append(e.Args, arg)
	}
	return e
}

// FilterMap keeps the items for which where is true, and maps them. Either function may be nil.
func FilterMap(name string, list *Expr, where, mapping func(*Expr) *Expr) *Expr {
	e := newLambda(opSelect, name, list, where, mapping)
	if e.Args[1] == True {
		e.Args[1] = nil
	}
	if e.Args[2] == e.Var {
		e.Args[2] = nil
	}
	switch {
	case e.Args[2] != nil:
		e.Type = ListOf(e.Args[2].Type)
	case e.Args[1] != nil:
		e.Type = list.Type
	default:
		return list
	}
	return e
}

// MapItems maps every item.
func MapItems(name string, list *Expr, mapping func(*Expr) *Expr) *Expr {
	return FilterMap(name, list, nil, mapping)
}

// Any is true when test is true for some item, and otherwise false or NULL.
func Any(name string, list *Expr, test func(*Expr) *Expr) *Expr {
	e := newLambda(opAny, name, list, test)
	if e.Args[1] == False {
		return False
	}
	e.Type = Bool
	return e
}

// FindFirst maps the items to texts or tuples and returns the first that is not NULL, or NULL.
// It is nil when the mapping is.
func FindFirst(name string, list *Expr, mapping func(*Expr) *Expr) *Expr {
	e := newLambda("find_first", name, list, mapping)
	if e.Args[1] == nil {
		return nil
	}
	e.Type = e.Args[1].Type
	return e
}

// ContainsNumber tests a list of numbers for one.
func ContainsNumber(numbers, n *Expr) *Expr { return newNode("has", Bool, numbers, n) }

// GetItem is the item at an index from 0, or NULL past the end.
func GetItem(list *Expr, index int) *Expr {
	return &Expr{Op: "at", Type: *list.Type.Element, Args: []*Expr{list}, Index: index}
}

// CountItems counts items.
func CountItems(list *Expr) *Expr { return newNode("size", Int64, list) }

// NotEmpty is true for a list with items, and otherwise false or NULL.
func NotEmpty(list *Expr) *Expr { return Compare(CountItems(list), Greater, Int(0)) }

// TakeItems is the first n items.
func TakeItems(list *Expr, n int) *Expr {
	return &Expr{Op: "take", Type: list.Type, Args: []*Expr{list}, Index: n}
}

// DropItems is all but the first n items.
func DropItems(list *Expr, n int) *Expr {
	if n == 0 {
		return list
	}
	return &Expr{Op: "drop", Type: list.Type, Args: []*Expr{list}, Index: n}
}

// AppendList joins two lists. The first may be NULL, which counts as empty; the second may not.
func AppendList(first, second *Expr) *Expr {
	if first == nil {
		return second
	}
	return newNode("append", second.Type, first, second)
}

// CountDistinct counts the different texts in a list with no NULLs.
func CountDistinct(texts *Expr) *Expr { return newNode("count_distinct", Int64, texts) }

// JoinTexts joins a list of texts with no NULLs.
func JoinTexts(texts *Expr, separator string) *Expr {
	return newNode("join", String, texts, Text(separator))
}

// TextTuple is the type of a short, fixed list of texts, in the form that is most concise in the dialect.
var TextTuple = table.Type{Kind: table.Other, Name: "tuple"}

// NewTuple makes a TextTuple of three or four texts that are not NULL.
func NewTuple(texts ...*Expr) *Expr { return newNode("tuple", TextTuple, texts...) }

// GetTupleItem is the text at an index from 0. It is NULL where that is empty or absent.
func GetTupleItem(tuple *Expr, index int) *Expr {
	return &Expr{Op: "tuple_item", Type: String, Args: []*Expr{tuple}, Index: index}
}

// Item is a named value: a field of a record, or a column of a SELECT.
type Item struct {
	Name  string
	Value *Expr
}

// GetValues lists the items' values.
func GetValues(items []Item) []*Expr {
	return MapSlice(items, func(item Item) *Expr { return item.Value })
}

// NewRecord makes a struct, leaving out items whose value is nil.
func NewRecord(items ...Item) *Expr {
	e := newNode("record", table.Type{Kind: table.Struct})
	for _, item := range items {
		if item.Value != nil {
			e.Args = append(e.Args, item.Value)
			e.Names = append(e.Names, item.Name)
			e.Type.Fields = append(e.Type.Fields, table.Field{Name: item.Name, Type: item.Value.Type})
		}
	}
	return e
}

// GetField reads a field of a struct, or is nil when its type has none of that name.
func GetField(record *Expr, name string) *Expr {
	field := record.Type.FindField(name)
	if field == nil {
		return nil
	}
	return newNode(opField, field.Type, record).withText(field.Name)
}
