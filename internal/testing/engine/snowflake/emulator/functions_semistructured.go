//go:build cgo

package emulator

import (
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"
)

func semiStructuredFunction(name string) builtin {
	switch name {
	case "PARSE_JSON", "TRY_PARSE_JSON":
		return newStrictBuiltin(variantType, 0, listTypes(textType), func(v []any) any {
			value, err := readJSON(v[0].(string), wireFormat)
			if err != nil {
				value, err = readJSON(normalizeJSONExtensions(v[0].(string)), storageFormat)
			}
			if err != nil && name == "PARSE_JSON" && strings.TrimSpace(v[0].(string)) != "" {
				raiseError(100069, "22P02", "Error parsing JSON: %v", err)
			}
			return value
		})
	case "TO_JSON":
		return newStrictBuiltin(textType, 0, listTypes(variantType), func(v []any) any { return formatJSON(v[0], toJSON) })
	case "TYPEOF":
		return newStrictBuiltin(textType, 0, listTypes(variantType), func(v []any) any { return typeOf(v[0]) })
	case "STRIP_NULL_VALUE":
		return newStrictBuiltin(variantType, 0, listTypes(variantType), func(v []any) any { return selectIf(v[0] == jsonNull{}, nil, v[0]) })
	case "AS_BOOLEAN":
		return newAsBuiltin(booleanType, "BOOLEAN")
	case "AS_DOUBLE":
		return newAsBuiltin(floatType, "INTEGER", "DECIMAL", "DOUBLE")
	case "AS_ARRAY":
		return newAsBuiltin(arrayType, "ARRAY")
	case "AS_OBJECT":
		return newAsBuiltin(objectType, "OBJECT")
	case "GET":
		return compileGet
	case "OBJECT_CONSTRUCT":
		return objectConstruct
	case "OBJECT_INSERT":
		return objectInsert
	case "OBJECT_DELETE", "OBJECT_PICK":
		return func(args []expression) expression { return compileObjectSubset(args, name == "OBJECT_PICK") }
	case "OBJECT_KEYS":
		return newStrictBuiltin(arrayType, 0, listTypes(objectType), func(v []any) any {
			keys := []any{}
			for _, key := range slices.Sorted(maps.Keys(v[0].(map[string]any))) {
				keys = append(keys, key)
			}
			return keys
		})
	}
	return arrayFunction(name)
}

var jsonToken = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|'[^'"]*'|[A-Za-z_]\w*\s*:|[-+.\w]+|\S`)

// normalizeJSONExtensions rewrites as stored JSON the extensions that PARSE_JSON accepts: unquoted keys, single quotes, keywords in
// any letter case, a trailing comma in an object, and omitted array elements, which are undefined.
func normalizeJSONExtensions(document string) string {
	var tokens []string
	previous := ""
	for _, token := range jsonToken.FindAllString(document, -1) {
		switch keyword := strings.ToLower(token); {
		case token == "," && (previous == "[" || previous == ","), token == "]" && previous == ",":
			tokens = append(tokens, formatJSON(nil, storageFormat))
		case token == "}" && previous == ",":
			tokens = tokens[:len(tokens)-1]
		case keyword == "true", keyword == "false", keyword == "null":
			token = keyword
		case keyword == "undefined":
			token = formatJSON(nil, storageFormat)
		case len(token) > 1 && token[0] == '\'':
			token = `"` + token[1:len(token)-1] + `"`
		case len(token) > 1 && strings.HasSuffix(token, ":"):
			token = `"` + strings.TrimSpace(token[:len(token)-1]) + `":`
		}
		tokens, previous = append(tokens, token), token
	}
	return strings.Join(tokens, " ")
}

// newAsBuiltin is an AS_ function, which returns NULL for any type but those named.
func newAsBuiltin(result dataType, names ...string) builtin {
	return newStrictBuiltin(result, 0, listTypes(variantType), func(v []any) any {
		if !slices.Contains(names, typeOf(v[0])) {
			return nil
		}
		return convertValue(v[0], variantType, result)
	})
}

func compileGet(args []expression) expression {
	checkArgumentCount(args, 2, 2)
	byKey := args[1].hasKind(text)
	if !args[0].hasKind(variant, null, selectIf(byKey, object, array)) || !args[1].hasKind(text, number) {
		rejectStatement("Invalid argument types (%s, %s)", args[0].kind, args[1].kind)
	}
	return newStrictCall(variantType, args, func(v []any) any {
		if byKey {
			if v[1] == "" {
				raiseInvalidValue("GET: the field name must not be an empty string")
			}
			members, _ := v[0].(map[string]any)
			return members[v[1].(string)]
		}
		items, _ := v[0].([]any)
		index := intOf(v[1])
		if index < 0 {
			raiseInvalidValue("Invalid extraction path '%d': array index %[1]d is out of bounds", index)
		}
		if index >= len(items) {
			return nil
		}
		return items[index]
	})
}

func objectConstruct(args []expression) expression {
	if len(args)%2 != 0 {
		rejectStatement("wrong number of arguments: %d", len(args))
	}
	for i := 0; i < len(args); i += 2 {
		args[i] = coerceExpression(args[i], textType)
	}
	return newNullableCall(objectType, args, func(v []any) any {
		members := make(map[string]any, len(v)/2)
		for pair := range slices.Chunk(v, 2) {
			insertMember(members, pair[0], pair[1], false)
		}
		return members
	})
}

// insertMember omits a pair that has a SQL NULL.
func insertMember(members map[string]any, key, value any, update bool) {
	name, named := key.(string)
	switch {
	case !named:
	case members[name] != nil && !update:
		raiseError(100103, "22000", "Duplicate field key '%s'", name)
	case value == nil:
		delete(members, name)
	default:
		members[name] = value
	}
}

func objectInsert(args []expression) expression {
	checkArgumentCount(args, 3, 4)
	args[0], args[1] = coerceExpression(args[0], objectType), coerceExpression(args[1], textType)
	return newNullableCall(objectType, args, func(v []any) any {
		if v[0] == nil {
			return nil
		}
		members := maps.Clone(v[0].(map[string]any))
		insertMember(members, v[1], v[2], len(v) == 4 && v[3] == true)
		return members
	})
}

// compileObjectSubset is OBJECT_PICK or OBJECT_DELETE.
func compileObjectSubset(args []expression, keepsNamed bool) expression {
	checkArgumentCount(args, 2, math.MaxInt)
	parameters := append(listTypes(objectType), slices.Repeat(listTypes(textType), len(args)-1)...)
	return newStrictBuiltin(objectType, 0, parameters, func(v []any) any {
		members := maps.Clone(v[0].(map[string]any))
		maps.DeleteFunc(members, func(key string, _ any) bool { return containsValue(v[1:], key) != keepsNamed })
		return members
	})(args)
}
