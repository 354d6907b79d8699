//go:build cgo

package emulator

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

func arrayFunction(name string) builtin {
	switch name {
	case "ARRAY_CONSTRUCT":
		return func(args []expression) expression {
			return newNullableCall(arrayType, args, func(v []any) any { return v })
		}
	case "ARRAY_SIZE":
		return newStrictBuiltin(integerType, 0, listTypes(variantType), func(v []any) any {
			if items, ok := v[0].([]any); ok {
				return newIntegerRat(len(items))
			}
			return nil
		})
	case "ARRAY_CAT":
		return newStrictBuiltin(arrayType, 0, listTypes(arrayType, arrayType), flattenArrays)
	case "ARRAY_APPEND":
		return appendElement
	case "ARRAY_REPEAT":
		return repeatElement
	case "ARRAYS_ZIP":
		return func(args []expression) expression {
			checkArgumentCount(args, 1, math.MaxInt)
			return newStrictBuiltin(arrayType, 0, slices.Repeat(listTypes(arrayType), len(args)), zipArrays)(args)
		}
	case "ARRAY_FLATTEN":
		return newStrictBuiltin(arrayType, 0, listTypes(arrayType), func(v []any) any { return flattenArrays(v[0].([]any)) })
	case "ARRAY_SLICE":
		return newStrictBuiltin(arrayType, 0, listTypes(arrayType, integerType, integerType), func(v []any) any {
			items := v[0].([]any)
			bound := func(i int) int { return max(0, min(selectIf(i < 0, i+len(items), i), len(items))) }
			from, to := bound(intOf(v[1])), bound(intOf(v[2]))
			return items[from:max(from, to)]
		})
	case "ARRAY_DISTINCT":
		return newStrictBuiltin(arrayType, 0, listTypes(arrayType), func(v []any) any {
			distinct := []any{}
			for _, item := range slices.Backward(v[0].([]any)) { // backwards, because no order is promised
				if !containsValue(distinct, item) {
					distinct = append(distinct, item)
				}
			}
			return distinct
		})
	case "ARRAY_COMPACT":
		return newStrictBuiltin(arrayType, 0, listTypes(arrayType), func(v []any) any {
			return slices.DeleteFunc(slices.Clone(v[0].([]any)), func(item any) bool { return item == nil || typeOf(item) == "NULL_VALUE" })
		})
	case "ARRAY_CONTAINS":
		return func(args []expression) expression {
			checkArgumentCount(args, 2, 2)
			args = []expression{coerceExpression(args[0], variantType), coerceExpression(args[1], arrayType)}
			return newNullableCall(booleanType, args, func(v []any) any {
				items, isArray := v[1].([]any)
				if isFound := containsValue(items, v[0]); isArray && (isFound || v[0] != nil) {
					return isFound
				}
				return nil
			})
		}
	case "ARRAY_MIN", "ARRAY_MAX":
		sign := map[string]int{"ARRAY_MIN": 1, "ARRAY_MAX": -1}[name]
		return newStrictBuiltin(variantType, 0, listTypes(arrayType), func(v []any) (extreme any) {
			for _, item := range v[0].([]any) {
				if item != nil && (extreme == nil || sign*compareValues(item, extreme) < 0) {
					extreme = item
				}
			}
			return extreme
		})
	case "ARRAY_TO_STRING":
		return newStrictBuiltin(textType, 0, listTypes(arrayType, textType), func(v []any) any {
			var parts []string
			for _, item := range v[0].([]any) {
				part, _ := convertValue(item, variantType, textType).(string)
				parts = append(parts, part)
			}
			return strings.Join(parts, v[1].(string))
		})
	}
	return nil
}

func appendElement(args []expression) expression {
	checkArgumentCount(args, 2, 2)
	args[0] = coerceExpression(args[0], arrayType)
	return newNullableCall(arrayType, args, func(v []any) any {
		if v[0] == nil {
			return nil
		}
		return slices.Concat(v[0].([]any), v[1:])
	})
}

func repeatElement(args []expression) expression {
	checkArgumentCount(args, 2, 2)
	args[1] = coerceExpression(args[1], integerType)
	return newNullableCall(arrayType, args, func(v []any) any {
		if v[1] == nil {
			return nil
		}
		return slices.Repeat(v[:1], max(0, intOf(v[1])))
	})
}

// zipArrays pads with JSON null. If every input is empty it returns [{}], as Snowflake does.
func zipArrays(arrays []any) any {
	length := 0
	for _, input := range arrays {
		length = max(length, len(input.([]any)))
	}
	if length == 0 {
		return []any{map[string]any{}}
	}
	zipped := make([]any, length)
	for i := range zipped {
		members := map[string]any{}
		for position, input := range arrays {
			var element any = jsonNull{}
			if items := input.([]any); i < len(items) && items[i] != nil {
				element = items[i]
			}
			members[fmt.Sprint("$", position+1)] = element
		}
		zipped[i] = members
	}
	return zipped
}

func containsValue(items []any, target any) bool {
	return slices.ContainsFunc(items, func(item any) bool { return isNullSafeEqual(item, target) })
}

func flattenArrays(arrays []any) any {
	joined := []any{}
	for _, element := range arrays {
		if element == nil {
			return nil
		}
		items, ok := element.([]any)
		if !ok {
			raiseError(100107, "22000", "Not an array: 'Input argument to ARRAY_FLATTEN is not an array of arrays'")
		}
		joined = append(joined, items...)
	}
	return joined
}

// higherOrder compiles TRANSFORM or FILTER.
func (c *compiler) higherOrder(name string, input expression, function node) expression {
	input = coerceExpression(input, arrayType)
	result, apply := c.compileLambda(function, variantType)
	if name == "FILTER" && !result.hasKind(boolean) {
		rejectStatement("%s cannot take a lambda that returns %s", name, result.kind)
	}
	return expression{dataType: arrayType, eval: func(f *frame) any {
		items, ok := input.eval(f).([]any)
		if !ok {
			return nil
		}
		output := make([]any, 0, len(items))
		for _, item := range items {
			if value := apply(f, item); name == "TRANSFORM" {
				output = append(output, value)
			} else if value == true {
				output = append(output, item)
			}
		}
		return output
	}}
}

func (c *compiler) compileReduce(input, initial expression, function node) expression {
	input = coerceExpression(input, arrayType)
	result, apply := c.compileLambda(function, initial.dataType, variantType)
	if result.kind != initial.kind {
		rejectStatement("REDUCE starts with %s but its lambda returns %s", initial.kind, result.kind)
	}
	return expression{dataType: result, eval: func(f *frame) any {
		items, ok := input.eval(f).([]any)
		accumulated := selectIf(ok, initial.eval(f), nil)
		for _, item := range items {
			if accumulated != nil {
				accumulated = apply(f, accumulated, item)
			}
		}
		return accumulated
	}}
}
