package expr

import "slices"

// flattenLambdas rewrites the lambdas that are nested deeper than maxDepth into a sequence: the items of all inner
// lists are concatenated and mapped outside the outer lambda, which then reads its own items' results by index.
func flattenLambdas(roots []*Expr, maxDepth int) []*Expr {
	f := &flattening{maxDepth: maxDepth, depths: map[*Expr]int{}, freeVariables: map[*Expr][]*Expr{}}
	f.rewrite = newRewriter(func(e *Expr) *Expr {
		switch {
		case f.measureDepth(e) <= maxDepth:
			return e
		case e.Var == nil || e.Op == OpLet:
			return nil
		}
		return f.flattenLambda(e)
	})
	return MapSlice(roots, f.rewrite)
}

type flattening struct {
	maxDepth      int
	rewrite       func(*Expr) *Expr
	depths        map[*Expr]int
	freeVariables map[*Expr][]*Expr
}

// measureDepth is the nesting of the lambdas in e.
func (f *flattening) measureDepth(e *Expr) int {
	depth, found := f.depths[e]
	if found || e == nil {
		return depth
	}
	for i, arg := range e.Args {
		if e.Var != nil && i > 0 {
			depth = max(depth, f.measureDepth(arg)+1)
		} else {
			depth = max(depth, f.measureDepth(arg))
		}
	}
	f.depths[e] = depth
	return depth
}

// splitFilter returns the items that a lambda's last body is evaluated for, and a lambda that has only that body.
func splitFilter(lambda *Expr) (items, unfiltered *Expr) {
	items, unfiltered = lambda.Args[0], new(*lambda)
	unfiltered.Args = slices.Clone(lambda.Args)
	if lambda.Op == opSelect && lambda.Args[1] != nil && lambda.Args[2] != nil {
		items = &Expr{Op: opSelect, Type: items.Type, Var: lambda.Var, Args: []*Expr{items, lambda.Args[1], nil}}
		unfiltered.Args[1] = nil
	}
	return items, unfiltered
}

func newMapping(list, variable, body *Expr) *Expr {
	return &Expr{Op: opSelect, Type: ListOf(body.Type), Var: variable, Args: []*Expr{list, nil, body}}
}

func (f *flattening) flattenLambda(lambda *Expr) *Expr {
	items, outer := splitFilter(lambda)
	items = BindValue("items", f.rewrite(items))
	replaceInner := newRewriter(func(e *Expr) *Expr {
		if f.measureDepth(e) < f.maxDepth {
			return e
		}
		if e.Var == nil {
			return nil
		}
		innerItems, inner := splitFilter(e)
		last := len(inner.Args) - 1
		body := inner.Args[last]
		isOuterVariable := func(variable *Expr) bool { return variable != inner.Var }
		if e.Op == OpLet || body == nil || slices.ContainsFunc(body.listFreeVariables(f.freeVariables), isOuterVariable) {
			return e
		}
		lists := BindValue("item_lists", newMapping(items, outer.Var, innerItems))
		results := BindValue("results", f.rewrite(newMapping(newNode("concatenate_lists", innerItems.Type, lists), inner.Var, body)))
		regrouped := BindValue("result_lists", newNode("regroup", ListOf(results.Type), results, lists, CountItems(results)))
		ownResults := newNode("at_item_index", results.Type, regrouped, outer.Var)
		if inner.Op == opSelect {
			return ownResults
		}
		inner.Var = newVariable("result", body.Type)
		inner.Args[0], inner.Args[last] = ownResults, inner.Var
		return inner
	})
	outer.Args = append([]*Expr{items}, MapSlice(outer.Args[1:], replaceInner)...)
	return outer
}

// ReadsItemIndex reports whether e is a lambda whose body reads the index of its item.
func (e *Expr) ReadsItemIndex() (reads bool) {
	walkAll(e.Args[1:], func(n *Expr) { reads = reads || n.Op == "at_item_index" && n.Args[1] == e.Var })
	return reads
}
