//go:build cgo

package emulator

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// expression is a compiled scalar expression.
type expression struct {
	dataType
	eval    func(*frame) any
	literal any    // its value, if that is known before the statement runs
	native  string // its DuckDB SQL, if it is just an input
}

// frame holds one row's inputs, and the arguments of the lambdas that are running.
type frame struct{ inputs, arguments []any }

// compiler compiles one expression. Its inputs are computed by DuckDB: columns, aggregates and subqueries.
type compiler struct {
	*scope
	inputs     []term
	parameters []column // of the enclosing lambdas, outermost first
	// firstOwnParameter is the index in parameters of the innermost lambda's first argument.
	firstOwnParameter int
}

func newConstant(value any, t dataType) expression {
	return expression{dataType: t, literal: value, eval: func(*frame) any { return value }}
}

func (c *compiler) addInput(t term) expression {
	index := slices.Index(c.inputs, t)
	if index < 0 {
		index, c.inputs = len(c.inputs), append(c.inputs, t)
	}
	return expression{dataType: t.dataType, native: t.sql, eval: func(f *frame) any { return f.inputs[index] }}
}

func (c *compiler) compileAll(nodes []node) []expression {
	compiled := make([]expression, len(nodes))
	for i, n := range nodes {
		compiled[i] = c.compileNode(n)
	}
	return compiled
}

func (c *compiler) compileNode(n node) expression {
	if key, ok := c.groupKey(n); ok && c.parameters == nil {
		return c.addInput(key)
	}
	this := n.getChild("this")
	switch n.getClass() {
	case "Paren":
		return c.compileNode(this)
	case "Null":
		return newConstant(nil, nullType)
	case "Boolean":
		return newConstant(n.hasArg("this"), booleanType)
	case "Literal":
		return compileLiteral(n)
	case "Placeholder":
		c.rejectInLambda("the bind variable :" + n.getText("this"))
		value, bound := c.binds[n.getText("this")]
		if !bound {
			raiseError(2049, "42601", "SQL compilation error:\nBind variable :%s not set.", n.getText("this"))
		}
		return newConstant(value, textType)
	case "Parameter":
		c.rejectInLambda("the session variable $" + this.getName())
		value, set := c.session.variables[this.getName()]
		if !set {
			raiseError(2211, "02000", "SQL compilation error:\nSession variable '$%s' does not exist", this.getName())
		}
		return newConstant(value, textType)
	case "Column":
		return c.compileReference(n)
	case "Cast":
		return castExpression(c.compileNode(this), readType(n.getChild("to")))
	case "TryCast":
		return tryCast(c.compileNode(this), readType(n.getChild("to")))
	case "Array":
		return compileCall("ARRAY_CONSTRUCT", c.compileAll(n.getList("expressions")))
	case "Bracket":
		return compileCall("GET", c.compileAll(append([]node{this}, n.getList("expressions")...)))
	case "JSONExtract":
		value := c.compileNode(this)
		for _, step := range n.getChild("expression").getList("expressions")[1:] {
			value = compileCall("GET", []expression{value, newConstant(step.getText("this"), textType)})
		}
		return value
	case "Anonymous":
		return c.compileFunction(n)
	case "Window", "WithinGroup":
		return c.compileAggregate(n)
	case "Subquery":
		return c.addInput(c.scalarSubquery(this))
	case "Exists":
		return c.addInput(c.translateExists(this, false))
	case "In":
		if n.hasArg("query") {
			return c.addInput(c.inSubquery(n))
		}
	}
	return c.compileOperator(n)
}

// compileLiteral returns a type that is only as wide as its value, which CREATE TABLE AS then keeps.
func compileLiteral(n node) expression {
	written := n.getText("this")
	if n.hasArg("is_string") {
		value := unescapeLiteral(written)
		return newConstant(value, dataType{kind: text, length: max(1, utf8.RuneCountInString(value))})
	}
	if exact, ok := fixedPoint(written); ok {
		return newConstant(exact, dataType{kind: number, precision: min(len(written), 38), scale: scaleOf(exact)})
	}
	approximate, err := strconv.ParseFloat(written, 64)
	if err != nil || !strings.ContainsAny(written, "eE") {
		rejectStatement("Integer literal is out of representable range: %s", written)
	}
	return newConstant(approximate, floatType)
}

func (c *compiler) compileReference(n node) expression {
	table, name := n.getChild("table").getName(), n.getChild("this").getName()
	for i, parameter := range slices.Backward(c.parameters) {
		if table == "" && parameter.name == name {
			if i < c.firstOwnParameter {
				c.rejectInLambda("another lambda's argument " + name)
			}
			return expression{dataType: parameter.dataType, eval: func(f *frame) any { return f.arguments[i] }}
		}
	}
	found := c.resolveColumn(table, name)
	if c.parameters != nil && found.derived {
		rejectStatement("a lambda names %s, which comes from a CTE or subquery", name)
	}
	return c.addInput(found.term)
}

// rejectInLambda rejects a reference that Snowflake does not document as visible in a lambda's body.
func (c *compiler) rejectInLambda(reference string) {
	if c.lambdaDepth > 0 {
		rejectStatement("a lambda names %s", reference)
	}
}

// compileLambda compiles a function. An argument that declares no type has the one given.
func (c *compiler) compileLambda(n node, provided ...dataType) (dataType, func(*frame, ...any) any) {
	if n.getClass() != "Lambda" || len(n.getList("expressions")) != len(provided) {
		rejectStatement("expected a lambda with %d arguments", len(provided))
	}
	outer, types := c.parameters, slices.Clone(provided)
	for i, declared := range n.getList("expressions") {
		if declared.getClass() == "Cast" {
			declared, types[i] = declared.getChild("this"), readType(declared.getChild("to"))
		}
		c.parameters = append(c.parameters, column{name: declared.getName(), term: term{dataType: types[i]}})
	}
	outerFirstParameter := c.firstOwnParameter
	c.firstOwnParameter = len(outer)
	c.lambdaDepth++
	body := c.compileNode(n.getChild("this"))
	c.lambdaDepth--
	c.parameters, c.firstOwnParameter = outer, outerFirstParameter
	return body.dataType, func(f *frame, values ...any) any {
		f.arguments = f.arguments[:len(outer)]
		for i, value := range values {
			f.arguments = append(f.arguments, convertValue(value, provided[i], types[i]))
		}
		return body.eval(f)
	}
}

func castExpression(e expression, to dataType) expression {
	if e.dataType == to {
		return e
	}
	if !isCastable(e.dataType, to) {
		rejectStatement("cannot cast %s to %s", e.kind, to.kind)
	}
	return expression{dataType: to, eval: func(f *frame) any { return convertValue(e.eval(f), e.dataType, to) }}
}

func coerceExpression(e expression, to dataType) expression {
	if !isCoercible(e.dataType, to) {
		rejectStatement("Invalid argument types: expected %s but got %s", to.kind, e.kind)
	}
	return castExpression(e, to)
}

func tryCast(e expression, to dataType) expression {
	if !e.hasKind(text) || to.hasKind(variant, object, array) {
		rejectStatement("Function TRY_CAST cannot be used with arguments of types %s and %s", e.kind, to.kind)
	}
	return expression{dataType: to, eval: func(f *frame) (converted any) {
		value := e.eval(f)
		_ = catchError(func() { converted = convertValue(value, textType, to) }) // a failure leaves NULL
		return converted
	}}
}

// unifyTypes brings expressions to their common type.
func unifyTypes(all []expression) (dataType, []expression) {
	t := nullType
	for _, e := range all {
		t = findCommonType(t, e.dataType)
	}
	unified := make([]expression, len(all))
	for i, e := range all {
		unified[i] = coerceExpression(e, t)
	}
	return t, unified
}

// newNullableCall applies body to its arguments' values.
func newNullableCall(result dataType, args []expression, body func([]any) any) expression {
	return expression{dataType: result, eval: func(f *frame) any {
		values := make([]any, len(args))
		for i, arg := range args {
			values[i] = arg.eval(f)
		}
		return body(values)
	}}
}

// newStrictCall is newNullableCall, but returns NULL when any argument is NULL.
func newStrictCall(result dataType, args []expression, body func([]any) any) expression {
	return newNullableCall(result, args, func(values []any) any {
		if slices.Contains(values, nil) {
			return nil
		}
		return body(values)
	})
}
