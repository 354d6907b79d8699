package expr

import (
	"slices"
	"strconv"
)

// Engine holds the properties of a SQL engine that decide how expressions are lowered for it.
type Engine struct {
	// ParsesJSONText is set where JSON is text, which each read parses again.
	ParsesJSONText bool `yaml:"parses_json_text"`
	// MaxLambdaDepth, if set, limits the nesting of lambdas, for a planner whose cost doubles with each level.
	MaxLambdaDepth int `yaml:"max_lambda_depth"`
	// CostlyLambdaNesting keeps reads inside a lambda from sharing a parse, since that takes one more lambda.
	CostlyLambdaNesting bool `yaml:"costly_lambda_nesting"`
	// ClosedLambdas is set where a lambda may name only its own argument.
	ClosedLambdas bool `yaml:"closed_lambdas"`
	// MaxExpressionNodes, if set, is the size from which an expression is split over several lambdas.
	MaxExpressionNodes int `yaml:"max_expression_nodes"`
}

// Binding is a bound value that has become a column of an earlier SELECT.
type Binding struct {
	Name  string
	Value *Expr
	// Column stands for it in the lowered expressions. The caller sets Column.Text to a unique name.
	Column *Expr

	layer int
}

// LoweredStage is a SELECT's values, and the columns that they read. A layer reads only the layers before it.
type LoweredStage struct {
	Layers [][]*Binding
	Values []*Expr
}

// LowerStages replaces the bound values in successive SELECTs. Those that read no lambda's variable become
// columns, before the first stage that uses them, and the others become variables. A nil value stays nil.
func (engine Engine) LowerStages(stages [][]*Expr) []LoweredStage {
	roots := slices.Concat(stages...)
	if engine.MaxLambdaDepth > 0 {
		roots = flattenLambdas(roots, engine.MaxLambdaDepth)
	}
	l := engine.newLowering(roots)
	rowScope := &scope{bindings: map[*Expr]*Binding{}}
	lowered, next := make([]LoweredStage, len(stages)), 0
	for i, stage := range stages {
		for range stage {
			lowered[i].Values = append(lowered[i].Values, l.lowerNode(l.roots[next], []*scope{rowScope}))
			next++
		}
		lowered[i].Layers, rowScope.layers = rowScope.layers, nil
		for _, binding := range slices.Concat(lowered[i].Layers...) {
			binding.layer = 0
		}
	}
	return lowered
}

// LowerInline makes e ready to be rendered. Each bound value that is still in it becomes a variable.
func (engine Engine) LowerInline(e *Expr) *Expr {
	l := engine.newLowering([]*Expr{e})
	e = l.lowerBody(l.roots[0], nil, nil)
	if engine.MaxExpressionNodes > 0 {
		e = splitExpression(e, engine.MaxExpressionNodes)
	}
	if engine.ClosedLambdas {
		return closeLambdas(e)
	}
	return e
}

type lowering struct {
	Engine
	roots         []*Expr
	useCounts     map[*Expr]int // of bound values
	freeVariables map[*Expr][]*Expr
}

// scope is a row, or one body of a lambda.
type scope struct {
	variable *Expr // nil for a row
	bindings map[*Expr]*Binding
	layers   [][]*Binding
	// maxLayerRead is the last layer that the value being lowered reads.
	maxLayerRead int
}

func (engine Engine) newLowering(roots []*Expr) *lowering {
	if engine.ParsesJSONText {
		roots = engine.batchMemberReads(roots)
	}
	l := &lowering{Engine: engine, roots: roots, useCounts: map[*Expr]int{}, freeVariables: map[*Expr][]*Expr{}}
	walkAll(roots, func(e *Expr) {
		if e.Op == opBind {
			l.useCounts[e]++
		}
	})
	return l
}

func (l *lowering) lowerNode(e *Expr, scopes []*scope) *Expr {
	switch {
	case e == nil:
		return nil
	case e.Op == opBind:
		return l.lowerBind(e, scopes)
	}
	lowered := e.mapArgs(func(index int, arg *Expr) *Expr {
		if e.Var != nil && index > 0 {
			return l.lowerBody(arg, e.Var, scopes)
		}
		return l.lowerNode(arg, scopes)
	})
	if l.ParsesJSONText && e.Op == opSelect {
		return splitMapping(lowered)
	}
	return lowered
}

// lowerBind puts a bound value in the innermost scope whose variable it reads.
func (l *lowering) lowerBind(e *Expr, scopes []*scope) *Expr {
	depth := len(scopes) - 1
	for free := e.listFreeVariables(l.freeVariables); depth > 0 && !slices.Contains(free, scopes[depth].variable); {
		depth--
	}
	if l.useCounts[e] == 1 && depth == len(scopes)-1 {
		return l.lowerNode(e.Args[0], scopes)
	}
	owner := scopes[depth]
	binding := owner.bindings[e]
	if binding == nil {
		outerMaxLayer := owner.maxLayerRead
		owner.maxLayerRead = 0
		binding = &Binding{Name: e.Text, Value: l.lowerNode(e.Args[0], slices.Clip(scopes[:depth+1])), Column: ReadAlias(e.Text, e.Type)}
		binding.layer, owner.maxLayerRead = owner.maxLayerRead+1, outerMaxLayer
		if binding.layer > len(owner.layers) {
			owner.layers = append(owner.layers, nil)
		}
		owner.bindings[e], owner.layers[binding.layer-1] = binding, append(owner.layers[binding.layer-1], binding)
	}
	owner.maxLayerRead = max(owner.maxLayerRead, binding.layer)
	return binding.Column
}

// lowerBody wraps body in one Let for each layer of the values that are bound in it.
func (l *lowering) lowerBody(body, variable *Expr, outer []*scope) *Expr {
	inner := &scope{variable: variable, bindings: map[*Expr]*Binding{}}
	body = l.lowerNode(body, append(slices.Clip(outer), inner))
	for _, layer := range slices.Backward(inner.layers) {
		if only := layer[0]; len(layer) == 1 {
			*only.Column = *newVariable(only.Name, only.Column.Type)
			body = newLet(only.Column, only.Value, body)
			continue
		}
		fields, nameCounts := make([]Item, len(layer)), map[string]int{}
		for i, binding := range layer {
			fields[i] = Item{binding.Name, binding.Value}
			if nameCounts[binding.Name]++; nameCounts[binding.Name] > 1 {
				fields[i].Name += "_" + strconv.Itoa(nameCounts[binding.Name])
			}
		}
		record := NewRecord(fields...)
		bound := newVariable("bound", record.Type)
		for i, binding := range layer {
			*binding.Column = *GetField(bound, fields[i].Name)
		}
		body = newLet(bound, record, body)
	}
	return body
}

// splitMapping turns a mapping that only binds one value and works on that into two mappings, with no lambda inside another.
func splitMapping(selection *Expr) *Expr {
	let := selection.Args[2]
	if let == nil || let.Op != OpLet {
		return selection
	}
	readsItem := false
	let.Args[1].VisitNodes(func(e *Expr) { readsItem = readsItem || e == selection.Var || e.Op == OpRaw })
	if readsItem {
		return selection
	}
	values := &Expr{Op: opSelect, Type: ListOf(let.Var.Type), Var: selection.Var, Args: []*Expr{selection.Args[0], selection.Args[1], let.Args[0]}}
	return &Expr{Op: opSelect, Type: selection.Type, Var: let.Var, Args: []*Expr{values, nil, let.Args[1]}}
}
