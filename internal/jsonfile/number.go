package jsonfile

import (
	"encoding/json"
	"math/big"
	"strconv"
	"strings"
)

// MaxDigits limits a number's length and exponent, because the cost of exact arithmetic grows with both.
const MaxDigits = 1000

// splitNumber reads a number as Java's BigDecimal does: significant digits, times ten to the minus scale.
func splitNumber(number json.Number) (digits string, scale int) {
	mantissa, exponentText, _ := strings.Cut(strings.ToLower(string(number)), "e")
	exponent, _ := strconv.ParseInt(exponentText, 10, 24) // 0 if there is none; saturates
	whole, fraction, _ := strings.Cut(mantissa, ".")
	return strings.TrimLeft(whole+fraction, "-0"), len(fraction) - int(exponent)
}

// IsWithinRange reports whether number fits a float64, and its length and scale are at most MaxDigits.
func IsWithinRange(number json.Number) bool {
	_, scale := splitNumber(number)
	_, overflow := number.Float64()
	return overflow == nil && len(number) <= MaxDigits && max(scale, -scale) <= MaxDigits
}

// CountDecimals counts a number's decimals as it is written, so 0.10 has two.
func CountDecimals(number json.Number) int {
	_, scale := splitNumber(number)
	return scale
}

// CountWholeDigits counts the digits before the point: none for 0.5, and one for 0.
func CountWholeDigits(number json.Number) int {
	digits, scale := splitNumber(number)
	if digits == "" {
		return 1
	}
	return len(digits) - scale
}

// ParseExact reads a number that passes IsWithinRange.
func ParseExact(number json.Number) *big.Rat {
	value, _ := new(big.Rat).SetString(string(number))
	return value
}

// CompareNumbers compares a and b exactly. Both must pass IsWithinRange.
func CompareNumbers(a, b json.Number) int { return ParseExact(a).Cmp(ParseExact(b)) }
