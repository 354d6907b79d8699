package templates

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/snowmend/snowmend/generate/expr"
	"github.com/snowmend/snowmend/schema"
	"github.com/snowmend/snowmend/schema/table"
)

// call is the data of a primitive's template. The template's SQL is one line, and must bind as tightly
// as a function call, since it may stand anywhere; that of a Bool may be a bare predicate.
type call struct {
	A, B, C string   // the operands as SQL; empty where an optional one is absent
	Args    []string // all of them
	Var     string   // the variable that it binds
	Text    string   // not quoted
	Names   []string // not quoted; for json_is, the dialect's names of the types
	Index   int
	Negated bool
	Type    table.Type // of the result
	Of      table.Type // of A
	Expr    *expr.Expr // for the rare template that needs more
}

// IsOperand reports whether A is the result of a primitive.
func (c *call) IsOperand(op expr.Op) bool { return c.Expr.Args[0].Op == op }

// NamedOperands pairs Names with the last operands.
func (c *call) NamedOperands() []namedOperand {
	operands := make([]namedOperand, len(c.Names))
	for i, name := range c.Names {
		operands[i] = namedOperand{Name: name, SQL: c.Args[len(c.Args)-len(c.Names)+i]}
	}
	return operands
}

type namedOperand struct{ Name, SQL string }

// precedence is how tightly a piece of SQL binds.
type precedence int

const (
	orPrecedence precedence = iota
	andPrecedence
	predicatePrecedence
	sumPrecedence
	atomPrecedence
)

func getPrecedence(e *expr.Expr) precedence {
	switch e.Op {
	case expr.OpOr:
		return orPrecedence
	case expr.OpAnd:
		return andPrecedence
	case expr.OpArith, expr.OpConcat:
		return sumPrecedence
	case expr.OpVar, expr.OpColumn, expr.OpToken, expr.OpRaw, expr.OpCase, expr.OpCoalesce:
		return atomPrecedence
	}
	if e.Type.Kind == table.Bool {
		return predicatePrecedence
	}
	return atomPrecedence
}

// renderer renders one tree. It keeps the first error, so that its methods compose.
type renderer struct {
	*Dialect
	variableNames map[*expr.Expr]string // of the variables in scope
	nameCounts    map[string]int        // how many of those requested each name
	// qualifiers replace the table aliases that a statement cannot declare.
	qualifiers map[string]string
	err        error
}

func (d *Dialect) renderExpression(e *expr.Expr) (string, error) { return d.renderQualified(e, nil) }

// renderUnaliased renders e with tableName in place of alias.
func (d *Dialect) renderUnaliased(alias string, tableName table.Name, e *expr.Expr) (string, error) {
	return d.renderQualified(e, map[string]string{alias: protectText(d.QuoteTable(tableName))})
}

func (d *Dialect) renderQualified(e *expr.Expr, qualifiers map[string]string) (string, error) {
	r := renderer{Dialect: d, variableNames: map[*expr.Expr]string{}, nameCounts: map[string]int{}, qualifiers: qualifiers}
	sql := r.renderNode(d.LowerInline(e))
	return sql, r.err
}

func (r *renderer) renderOperand(e *expr.Expr, required precedence) string {
	if e == nil {
		return ""
	}
	if getPrecedence(e) < required {
		return "(" + r.renderNode(e) + ")"
	}
	return r.renderNode(e)
}

func (r *renderer) renderOperands(args []*expr.Expr, required precedence) []string {
	return expr.MapSlice(args, func(arg *expr.Expr) string { return r.renderOperand(arg, required) })
}

// renderNode writes what is the same in all SQL, and leaves the rest to the templates.
func (r *renderer) renderNode(e *expr.Expr) string {
	not := ""
	if e.Negated {
		not = "NOT "
	}
	joinOperands := func(args []*expr.Expr, separator string, required precedence) string {
		return strings.Join(r.renderOperands(args, required), separator)
	}
	switch e.Op {
	case expr.OpText:
		return protectText(r.QuoteText(e.Text))
	case expr.OpToken:
		return e.Text
	case expr.OpColumn:
		return r.renderColumn(e)
	case expr.OpRaw:
		return protectText("(" + e.Text + terminateComment(e.Text) + ")")
	case expr.OpAnd:
		return joinOperands(e.Args, " AND ", andPrecedence)
	case expr.OpOr:
		return joinOperands(e.Args, " OR ", predicatePrecedence)
	case expr.OpNot:
		return "NOT " + r.renderOperand(e.Args[0], predicatePrecedence)
	case expr.OpCompare:
		return joinOperands(e.Args, " "+e.Text+" ", sumPrecedence)
	case expr.OpArith:
		return joinOperands(e.Args, " "+e.Text+" ", atomPrecedence)
	case expr.OpConcat:
		return joinOperands(e.Args, " || ", atomPrecedence)
	case expr.OpIsNull:
		return r.renderOperand(e.Args[0], atomPrecedence) + " IS " + not + "NULL"
	case expr.OpIn:
		return r.renderOperand(e.Args[0], atomPrecedence) + " " + not + "IN (" + joinOperands(e.Args[1:], ", ", orPrecedence) + ")"
	case expr.OpCoalesce:
		return "COALESCE(" + joinOperands(e.Args, ", ", orPrecedence) + ")"
	case expr.OpCase:
		return r.renderCase(e)
	}
	return r.renderPrimitive(e)
}

func (r *renderer) renderColumn(e *expr.Expr) string {
	alias, name, isQualified := strings.Cut(e.Text, ".")
	if e.Names != nil {
		alias, name, isQualified = e.Names[0], r.ColumnName(e.Text), true
	}
	switch {
	case !isQualified:
		return e.Text
	case alias == "":
		return name
	}
	return cmp.Or(r.qualifiers[alias], alias) + "." + name
}

// terminateComment keeps a line comment in the user's SQL from extending over the SQL after it.
func terminateComment(sql string) string {
	if strings.Contains(sql, "--") || strings.Contains(sql, "//") || strings.Contains(sql, "#") {
		return "\n"
	}
	return ""
}

// findCaseOperand returns the column that every condition of a CASE compares with a literal, or nil.
func findCaseOperand(e *expr.Expr) (operand *expr.Expr) {
	for i := range e.Names {
		condition := e.Args[1+2*i]
		if condition.Op != expr.OpCompare || condition.Text != string(expr.Equal) || i > 0 && condition.Args[0] != operand {
			return nil
		}
		if operand = condition.Args[0]; operand.Op != expr.OpColumn || len(condition.Args[1].Args) > 0 {
			return nil
		}
	}
	return operand
}

func (r *renderer) renderCase(e *expr.Expr) string {
	words := []string{"CASE"}
	operand := findCaseOperand(e)
	if operand != nil {
		words = append(words, r.renderNode(operand))
	}
	for i, comments := range e.Names {
		for comment := range strings.Lines(comments) {
			words = append(words, protectComment(strings.TrimSuffix(comment, "\n")))
		}
		condition := e.Args[1+2*i]
		if operand != nil {
			condition = condition.Args[1]
		}
		words = append(words, "WHEN", r.renderNode(condition), "THEN", r.renderNode(e.Args[2+2*i]))
	}
	if e.Args[0] != nil {
		words = append(words, "ELSE", r.renderNode(e.Args[0]))
	}
	return strings.Join(append(words, "END"), " ")
}

var jsonTypeNames = []struct {
	types schema.JSONTypes
	name  string
}{
	{schema.TypeObject, "object"}, {schema.TypeArray, "array"}, {schema.TypeString, "string"},
	{schema.TypeNumber, "number"}, {schema.TypeBoolean, "boolean"}, {schema.TypeNull, "null"},
}

func (r *renderer) renderPrimitive(e *expr.Expr) string {
	c := &call{Text: e.Text, Names: e.Names, Index: e.Index, Negated: e.Negated, Type: e.Type, Expr: e}
	switch {
	case e.Op == expr.OpVar:
		c.Var = r.variableNames[e]
	case e.Var != nil:
		// The first operand is outside the variable's scope.
		c.Args = []string{r.renderOperand(e.Args[0], atomPrecedence)}
		c.Var = r.declareVariable(e.Var)
		c.Args = append(c.Args, r.renderOperands(e.Args[1:], orPrecedence)...)
		r.nameCounts[e.Var.Text]--
	default:
		c.Args = r.renderOperands(e.Args, atomPrecedence)
	}
	if e.Op == expr.OpIs {
		for _, known := range jsonTypeNames {
			if schema.JSONTypes(e.Index)&known.types != 0 {
				c.Names = append(c.Names, r.JSONTypes[known.name]...)
			}
		}
	}
	for i, operand := range []*string{&c.A, &c.B, &c.C} {
		if i < len(c.Args) {
			*operand = c.Args[i]
		}
	}
	if len(e.Args) > 0 {
		c.Of = e.Args[0].Type
	}
	sql, err := r.executeTemplate(string(e.Op), c)
	if r.err == nil {
		r.err = err
	}
	return sql
}

// declareVariable names a variable so that it hides none that is in scope.
func (r *renderer) declareVariable(variable *expr.Expr) string {
	r.nameCounts[variable.Text]++
	name := variable.Text
	if count := r.nameCounts[variable.Text]; count > 1 {
		name += strconv.Itoa(count)
	}
	r.variableNames[variable] = name
	return name
}
