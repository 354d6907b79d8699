//go:build cgo

package emulator

import (
	"database/sql/driver"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/duckdb/duckdb-go/v2"
)

// term is a piece of DuckDB SQL with its Snowflake type.
type term struct {
	dataType
	sql string
}

// translation is one statement on its way to DuckDB.
type translation struct {
	session     *session
	binds       map[string]string
	began       time.Time
	aliases     int
	programs    []int64
	lambdaDepth int                   // the number of lambdas around the expression being compiled, through subqueries too
	failure     atomic.Pointer[error] // the first that a program raised
}

// newAlias makes a name that nothing else in the statement has.
func (t *translation) newAlias() string {
	t.aliases++
	return fmt.Sprint("s", t.aliases)
}

// emitSQL returns DuckDB SQL for a compiled expression: in general, a call back into Go.
func (c *compiler) emitSQL(e expression) term {
	if e.native != "" {
		return term{e.dataType, e.native}
	}
	if e.hasKind(null) && c.inputs == nil {
		return term{nullType, "NULL"}
	}
	id := c.session.server.programs.registerProgram(&program{e, c.inputs, c.translation})
	c.programs = append(c.programs, id)
	arguments := []string{fmt.Sprint(id)}
	for _, input := range c.inputs {
		arguments = append(arguments, "CAST("+input.sql+" AS VARCHAR)")
	}
	return term{e.dataType, fmt.Sprintf("CAST(evaluate(%s) AS %s)", strings.Join(arguments, ", "), e.getDuckDBType())}
}

// translateExpression translates an expression.
func (s *scope) translateExpression(n node) term {
	c := &compiler{scope: s}
	return c.emitSQL(c.compileNode(n))
}

// coerceTerm brings a term to a type.
func (s *scope) coerceTerm(t term, to dataType) term {
	if t.hasKind(null) {
		return term{to, "CAST(NULL AS " + to.getDuckDBType() + ")"}
	}
	c := &compiler{scope: s}
	return c.emitSQL(coerceExpression(c.addInput(t), to))
}

type program struct {
	expression
	inputs []term
	owner  *translation
}

// programs is the DuckDB function evaluate(id, inputs...), and the programs that it can run.
type programs struct {
	config duckdb.ScalarFuncConfig
	last   atomic.Int64
	byID   sync.Map
}

func newPrograms() (*programs, error) {
	id, err := duckdb.NewTypeInfo(duckdb.TYPE_BIGINT)
	if err != nil {
		return nil, err
	}
	varchar, err := duckdb.NewTypeInfo(duckdb.TYPE_VARCHAR)
	return &programs{config: duckdb.ScalarFuncConfig{
		InputTypeInfos: []duckdb.TypeInfo{id}, VariadicTypeInfo: varchar, ResultTypeInfo: varchar, SpecialNullHandling: true,
	}}, err
}

func (p *programs) registerProgram(compiled *program) int64 {
	id := p.last.Add(1)
	p.byID.Store(id, compiled)
	return id
}

func (p *programs) releasePrograms(t *translation) {
	for _, id := range t.programs {
		p.byID.Delete(id)
	}
}

func (p *programs) Config() duckdb.ScalarFuncConfig { return p.config }

func (p *programs) Executor() duckdb.ScalarFuncExecutor {
	return duckdb.ScalarFuncExecutor{RowExecutor: func(values []driver.Value) (any, error) {
		found, _ := p.byID.Load(values[0])
		return found.(*program).evaluateRow(values[1:])
	}}
}

func (p *program) evaluateRow(encoded []driver.Value) (result any, err error) {
	err = catchError(func() {
		row := &frame{inputs: make([]any, len(encoded))}
		for i, input := range encoded {
			if input != nil {
				row.inputs[i] = decodeValue(input.(string), p.inputs[i].dataType)
			}
		}
		if value := p.eval(row); value != nil {
			result = encodeValue(value, p.dataType)
		}
	})
	if err != nil {
		p.owner.failure.CompareAndSwap(nil, &err)
	}
	return result, err
}
