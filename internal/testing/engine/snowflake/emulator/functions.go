//go:build cgo

package emulator

import (
	"hash/fnv"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
)

// builtin compiles a call to a function, given its arguments.
type builtin func(args []expression) expression

// findBuiltin finds a function that the emulator lists, and rejects any other.
func findBuiltin(name string) builtin {
	for _, family := range []func(string) builtin{generalFunction, semiStructuredFunction, textFunction, timeFunction} {
		if compile := family(name); compile != nil {
			return func(args []expression) (compiled expression) {
				if err := catchError(func() { compiled = compile(args) }); err != nil {
					rejectStatement("%s: %s", name, strings.TrimPrefix(err.Error(), "SQL compilation error:\n"))
				}
				return compiled
			}
		}
	}
	raiseError(2140, "42601", "SQL compilation error:\nUnknown function %s", name)
	return nil
}

func compileCall(name string, args []expression) expression { return findBuiltin(name)(args) }

// compileFunction compiles a call, with special cases for functions whose arguments are not plain expressions.
func (c *compiler) compileFunction(n node) expression {
	name, args := strings.ToUpper(n.getText("this")), n.getList("expressions")
	switch {
	case aggregates[name] != "":
		return c.compileAggregate(n)
	case (name == "TRANSFORM" || name == "FILTER") && len(args) == 2:
		return c.higherOrder(name, c.compileNode(args[0]), args[1])
	case name == "REDUCE" && len(args) == 3:
		return c.compileReduce(c.compileNode(args[0]), c.compileNode(args[1]), args[2])
	case name == "DATE_PART" && len(args) > 0 && args[0].getClass() == "Column":
		part := newConstant(args[0].getChild("this").getName(), textType)
		return compileCall(name, append([]expression{part}, c.compileAll(args[1:])...))
	case name == "SYSDATE" && len(args) == 0:
		return newConstant(c.began, timestampType)
	case name == "CURRENT_DATABASE" && len(args) == 0:
		return newConstant(selectIf[any](c.session.database == "", nil, c.session.database), textType)
	case name == "CURRENT_SCHEMA" && len(args) == 0:
		return newConstant(selectIf[any](c.session.schema == "", nil, c.session.schema), textType)
	}
	return findBuiltin(name)(c.compileAll(args))
}

// checkArgumentCount checks the number of arguments.
func checkArgumentCount(args []expression, minCount, maxCount int) {
	if len(args) < minCount || len(args) > maxCount {
		rejectStatement("wrong number of arguments: %d", len(args))
	}
}

// newStrictBuiltin is a function that returns NULL for any NULL argument. Its last optional parameters may be left out.
func newStrictBuiltin(result dataType, optional int, parameters []dataType, body func([]any) any) builtin {
	return func(args []expression) expression {
		checkArgumentCount(args, len(parameters)-optional, len(parameters))
		for i := range args {
			args[i] = coerceExpression(args[i], parameters[i])
		}
		return newStrictCall(result, args, body)
	}
}

func listTypes(parameters ...dataType) []dataType { return parameters }

// newConversionBuiltin is a TO_ function without a format, or its TRY_ form.
func newConversionBuiltin(by func(expression, dataType) expression, to dataType) builtin {
	return func(args []expression) expression {
		if to.hasKind(number) && len(args) == 3 {
			return by(args[0], dataType{kind: number, precision: literalInt(args[1]), scale: literalInt(args[2])})
		}
		checkArgumentCount(args, 1, 1)
		return by(args[0], to)
	}
}

func literalInt(e expression) int {
	if _, ok := e.literal.(*big.Rat); !ok {
		rejectStatement("an argument needs to be a constant number")
	}
	return intOf(e.literal)
}

func generalFunction(name string) builtin {
	switch name {
	case "IFF":
		return func(args []expression) expression {
			checkArgumentCount(args, 3, 3)
			return compileCase(args[:1], args[1:])
		}
	case "COALESCE":
		return compileCoalesce
	case "NULLIF":
		return func(args []expression) expression {
			checkArgumentCount(args, 2, 2)
			t, args := unifyTypes(args)
			return newNullableCall(t, args, func(v []any) any { return selectIf(isNullSafeEqual(v[0], v[1]), nil, v[0]) })
		}
	case "LEAST", "GREATEST":
		return func(args []expression) expression {
			checkArgumentCount(args, 1, math.MaxInt)
			t, args := unifyTypes(args)
			return newStrictCall(t, args, func(v []any) any {
				return selectIf(name == "LEAST", slices.MinFunc(v, compareValues), slices.MaxFunc(v, compareValues))
			})
		}
	case "HASH":
		return func(args []expression) expression {
			checkArgumentCount(args, 1, math.MaxInt)
			return newNullableCall(integerType, args, func(v []any) any {
				for i, value := range v {
					if approximate, isFloat := value.(float64); isFloat { // equal numbers have equal hashes, whatever their types
						if exact, ok := fixedPoint(strconv.FormatFloat(approximate, 'f', -1, 64)); ok {
							v[i] = exact
						}
					}
				}
				sum := fnv.New64a()
				sum.Write([]byte(formatJSON(v, storageFormat)))
				return newIntegerRat(int64(sum.Sum64()))
			})
		}
	case "MOD":
		return func(args []expression) expression {
			checkArgumentCount(args, 2, 2)
			return compileArithmetic("Mod", args[0], args[1])
		}
	case "ABS", "FLOOR", "CEIL", "ROUND":
		return func(args []expression) expression { return compileRounding(name, args) }
	case "TO_VARIANT":
		return newConversionBuiltin(castExpression, variantType)
	case "TO_VARCHAR":
		return func(args []expression) expression {
			if len(args) == 2 {
				return compileTimestampFormat(args)
			}
			return newConversionBuiltin(castExpression, textType)(args)
		}
	case "TRY_TO_NUMBER":
		return newConversionBuiltin(tryCast, integerType)
	case "TRY_TO_DOUBLE":
		return newConversionBuiltin(tryCast, floatType)
	}
	return nil
}

func compileCoalesce(args []expression) expression {
	checkArgumentCount(args, 2, math.MaxInt)
	t, args := unifyTypes(args)
	return newNullableCall(t, args, func(v []any) any {
		return v[max(0, slices.IndexFunc(v, func(value any) bool { return value != nil }))]
	})
}

func compileRounding(name string, args []expression) expression {
	checkArgumentCount(args, 1, 1)
	if args[0].hasKind(float) {
		round := map[string]func(float64) float64{"ABS": math.Abs, "FLOOR": math.Floor, "CEIL": math.Ceil, "ROUND": math.Round}[name]
		return newStrictCall(floatType, args, func(v []any) any { return round(v[0].(float64)) })
	}
	args[0] = coerceExpression(args[0], newDecimalType(args[0].scale))
	return newStrictCall(selectIf(name == "ABS", args[0].dataType, integerType), args, func(v []any) any {
		exact := v[0].(*big.Rat)
		floor := new(big.Rat).SetInt(new(big.Int).Div(exact.Num(), exact.Denom()))
		switch {
		case name == "ABS":
			return new(big.Rat).Abs(exact)
		case name == "ROUND" || exact.IsInt():
			return roundToType(exact, integerType)
		case name == "CEIL":
			return floor.Add(floor, newIntegerRat(1))
		}
		return floor
	})
}
