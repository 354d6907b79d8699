//go:build cgo

package emulator

import (
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/hex"
	"hash"
	"math"
	"slices"
	"strings"
	"unicode/utf8"
)

func textFunction(name string) builtin {
	switch name {
	case "CONCAT":
		return func(args []expression) expression {
			checkArgumentCount(args, 1, math.MaxInt)
			return newStrictBuiltin(textType, 0, slices.Repeat(listTypes(textType), len(args)), func(v []any) any {
				var joined strings.Builder
				for _, part := range v {
					joined.WriteString(part.(string))
				}
				return joined.String()
			})(args)
		}
	case "LENGTH":
		return newStrictBuiltin(integerType, 0, listTypes(textType), func(v []any) any { return newIntegerRat(utf8.RuneCountInString(v[0].(string))) })
	case "LOWER":
		return newStrictBuiltin(textType, 0, listTypes(textType), func(v []any) any { return strings.ToLower(v[0].(string)) })
	case "UPPER":
		return newStrictBuiltin(textType, 0, listTypes(textType), func(v []any) any { return strings.ToUpper(v[0].(string)) })
	case "STARTSWITH":
		return newStrictBuiltin(booleanType, 0, listTypes(textType, textType), func(v []any) any { return strings.HasPrefix(v[0].(string), v[1].(string)) })
	case "CONTAINS":
		return newStrictBuiltin(booleanType, 0, listTypes(textType, textType), func(v []any) any { return strings.Contains(v[0].(string), v[1].(string)) })
	case "LEFT":
		return newStrictBuiltin(textType, 0, listTypes(textType, integerType), func(v []any) any { return evaluateSubstring([]any{v[0], newIntegerRat(1), v[1]}) })
	case "SUBSTR":
		return newStrictBuiltin(textType, 1, listTypes(textType, integerType, integerType), evaluateSubstring)
	case "SPLIT":
		return newStrictBuiltin(arrayType, 0, listTypes(textType, textType), func(v []any) any {
			if v[1] == "" {
				return []any{v[0]}
			}
			var parts []any
			for part := range strings.SplitSeq(v[0].(string), v[1].(string)) {
				parts = append(parts, part)
			}
			return parts
		})
	case "SPLIT_PART":
		return newStrictBuiltin(textType, 0, listTypes(textType, textType, integerType), func(v []any) any {
			parts := strings.Split(v[0].(string), v[1].(string))
			if index := toZeroBasedIndex(intOf(v[2]), len(parts)); index >= 0 && index < len(parts) {
				return parts[index]
			}
			return ""
		})
	case "MD5":
		return newStrictBuiltin(textType, 0, listTypes(textType), func(v []any) any { return computeDigest(md5.New(), v[0]) })
	case "SHA1":
		return newStrictBuiltin(textType, 0, listTypes(textType), func(v []any) any { return computeDigest(sha1.New(), v[0]) })
	case "SHA2":
		return func(args []expression) expression {
			checkArgumentCount(args, 2, 2)
			start := map[int]func() hash.Hash{256: sha256.New, 384: sha512.New384, 512: sha512.New}[literalInt(args[1])]
			if start == nil {
				rejectStatement("invalid digest size")
			}
			return newStrictBuiltin(textType, 0, listTypes(textType), func(v []any) any { return computeDigest(start(), v[0]) })(args[:1])
		}
	}
	return regexFunction(name)
}

// toZeroBasedIndex turns a position that counts from 1, or from the end when negative, into an index.
func toZeroBasedIndex(counted, size int) int {
	return selectIf(counted < 0, size+counted, max(counted-1, 0))
}

func evaluateSubstring(v []any) any {
	characters := []rune(v[0].(string))
	from := toZeroBasedIndex(intOf(v[1]), len(characters))
	if from < 0 || from > len(characters) {
		return ""
	}
	characters = characters[from:]
	if len(v) == 3 {
		characters = characters[:max(0, min(intOf(v[2]), len(characters)))]
	}
	return string(characters)
}

func computeDigest(sum hash.Hash, value any) string {
	sum.Write([]byte(value.(string)))
	return hex.EncodeToString(sum.Sum(nil))
}
