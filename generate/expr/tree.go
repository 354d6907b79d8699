package expr

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// VisitNodes visits e and everything below it, once for each use. It enters a bound value only once.
func (e *Expr) VisitNodes(visit func(*Expr)) { e.walkUnvisited(visit, map[*Expr]bool{}) }

func (e *Expr) walkUnvisited(visit func(*Expr), visitedBinds map[*Expr]bool) {
	if e == nil {
		return
	}
	visit(e)
	if e.Op == opBind {
		if visitedBinds[e] {
			return
		}
		visitedBinds[e] = true
	}
	for _, arg := range e.Args {
		arg.walkUnvisited(visit, visitedBinds)
	}
}

// walkAll is VisitNodes over several trees that share bound values.
func walkAll(roots []*Expr, visit func(*Expr)) {
	visitedBinds := map[*Expr]bool{}
	for _, root := range roots {
		root.walkUnvisited(visit, visitedBinds)
	}
}

// mapArgs returns e with transformed operands, or e itself if none changes.
func (e *Expr) mapArgs(transform func(index int, arg *Expr) *Expr) *Expr {
	result := e
	for i, arg := range e.Args {
		if arg == nil {
			continue
		}
		if transformed := transform(i, arg); transformed != arg {
			if result == e {
				result = new(*e)
				result.Args = slices.Clone(e.Args)
			}
			result.Args[i] = transformed
		}
	}
	return result
}

// newRewriter returns a function that rewrites trees from the top. Where replace returns nil, it descends.
// Each node is rewritten once, so nodes that were shared stay shared.
func newRewriter(replace func(*Expr) *Expr) func(*Expr) *Expr {
	rewritten := map[*Expr]*Expr{}
	var rewrite func(*Expr) *Expr
	rewrite = func(e *Expr) *Expr {
		if result, found := rewritten[e]; found || e == nil {
			return result
		}
		result := replace(e)
		if result == nil {
			result = e.mapArgs(func(_ int, arg *Expr) *Expr { return rewrite(arg) })
		}
		rewritten[e] = result
		return result
	}
	return rewrite
}

// listFreeVariables lists the variables that e reads and does not bind. Results are kept in cache.
func (e *Expr) listFreeVariables(cache map[*Expr][]*Expr) []*Expr {
	if e == nil {
		return nil
	}
	if e.Op == OpVar {
		return []*Expr{e}
	}
	free, found := cache[e]
	if found {
		return free
	}
	for _, arg := range e.Args {
		for _, variable := range arg.listFreeVariables(cache) {
			if variable != e.Var && !slices.Contains(free, variable) {
				free = append(free, variable)
			}
		}
	}
	cache[e] = free
	return free
}

// FormatKey returns a text that is equal for two lowered expressions only if they compute the same value.
// It leaves out comments.
func (e *Expr) FormatKey() string {
	var text strings.Builder
	e.VisitNodes(func(n *Expr) {
		text.WriteString(string(n.Op) + strconv.Quote(n.Text) + strconv.Itoa(n.Index) + strconv.FormatBool(n.Negated) + string(n.Type.Kind) + n.Type.Name)
		if n.Type.Precision > 0 || n.Op == OpNull {
			fmt.Fprint(&text, n.Type)
		}
		for _, name := range n.Names {
			if n.Op != OpCase {
				text.WriteString(strconv.Quote(name))
			}
		}
		for _, arg := range n.Args {
			text.WriteString(strconv.FormatBool(arg == nil))
		}
		text.WriteByte(' ')
	})
	return text.String()
}

// MapSlice returns the result of transform for each of items.
func MapSlice[T, R any](items []T, transform func(T) R) []R {
	results := make([]R, len(items))
	for i, item := range items {
		results[i] = transform(item)
	}
	return results
}

// AppendOnce appends item to list, unless list contains it.
func AppendOnce[S ~[]T, T comparable](list S, item T) S {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}
