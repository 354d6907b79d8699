package suggest

import (
	"encoding/json"
	"maps"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// addLimitRepairs adds the steps for a value past a length or a bound.
func (v pathValue) addLimitRepairs(f *finding) {
	truncate := newCandidate(limits, "truncate", v.path).asLossy()
	switch text, _ := v.data.(string); {
	case f.Keyword == "maxLength" && v.isStructured(text):
		if f.repairs == nil {
			f.reason = structuredReason
			f.conflicts = append(f.conflicts, truncate.asGuess("some of the values are identifiers, numbers, URLs or JSON, which would be cut into wrong ones"))
		}
	case f.Keyword == "maxLength" || f.Keyword == "maxItems":
		f.repairs = append(f.repairs, option{truncate})
	case f.Keyword == "minimum" || f.Keyword == "maximum":
		scale, isLikely := v.buildScale()
		if scale != nil && f.Keyword == "maximum" {
			f.repairs = append(f.repairs, scale)
		}
		if !isLikely || f.Keyword != "maximum" {
			f.repairs = append(f.repairs, option{newCandidate(limits, "clamp", v.path).asLossy()})
		}
	}
}

var (
	structuredText = regexp.MustCompile(`^(` +
		`[-+(]?\d[\d\s.,:xX×*/()TZ+-]{0,200}|` + // numbers, sizes, coordinates, times, phone numbers and IPv4 addresses
		`[\dA-Fa-f:-]{0,127}\d[\dA-Fa-f:-]{0,127}|` + // UUIDs, digests and IPv6 addresses
		`[^@\s]+@[^@\s]+\.\w+|\w+://\S+|eyJ[\w.=-]+` + // email addresses, URLs and base64 JSON
		`)$`)
	identifierName = regexp.MustCompile(`_(ids?|uuid|guid|sku|token|hash|[a-z]*(user|order|click|session)id|ipaddress|currency|country|timezone)_$`)
	urlColumn      = regexp.MustCompile(`^(page|refr)_(url|referrer)`)
)

// isStructured reports whether a prefix of text would be a different value, as opposed to an incomplete one.
func (v pathValue) isStructured(text string) bool {
	const maxCodeLength = 3 // as for a country or currency code
	name := v.getPropertyName()
	if v.target.isAtomic() && urlColumn.MatchString(name) {
		return false // Enrich derived the other URL columns from the whole value
	}
	_, isJSON := decodeJSONContainer(text)
	maxLength, minLength := v.limits.MaxLength, v.limits.MinLength
	isCode := maxLength != nil && (*maxLength <= maxCodeLength || minLength != nil && *minLength == *maxLength)
	return isJSON || isCode || v.limits.Format != "" || v.limits.Pattern != nil || v.limits.Enum != nil ||
		structuredText.MatchString(text) || identifierName.MatchString(formatWords(name))
}

// getPropertyName returns the last key of v.path, or "" if it has none.
func (v pathValue) getPropertyName() string {
	for _, segment := range slices.Backward(v.path) {
		if !segment.Each {
			return segment.Key
		}
	}
	return ""
}

var (
	amountName   = regexp.MustCompile(`_(price|total|subtotal|amount|cost|revenue|tax|shipping|discount|fee)_`)
	durationName = regexp.MustCompile(`_(duration|time|timestamp|seconds|secs?|latency|elapsed)_`)
)

// buildScale guesses that an integer far above the maximum is in a smaller unit. isLikely is true if the schema also suggests
// that unit, in which case clamp would destroy a repairable value.
func (v pathValue) buildScale() (steps option, isLikely bool) {
	number, isNumber := parseNumber(v.data)
	maximum, hasMaximum := parseNumber(v.limits.Maximum)
	if !isNumber || !hasMaximum || !number.IsInt() || number.Cmp(new(big.Rat).Mul(maximum, big.NewRat(3, 2))) < 0 || v.target.isAtomic() {
		return nil, false
	}
	name := formatWords(v.getPropertyName())
	factor, units, isLikely := "0.01", "cents or percent", amountName.MatchString(name) || maximum.Cmp(big.NewRat(1, 1)) == 0
	if durationName.MatchString(name) && !isLikely {
		factor, units = "0.001", "milliseconds"
	}
	multiplier, _ := parseNumber(factor)
	scaled := strings.TrimSuffix(strings.TrimRight(multiplier.Mul(multiplier, number).FloatString(3), "0"), ".")
	if !v.isValid(json.Number(scaled)) {
		return nil, false
	}
	if condition, ok := v.formatCurrencyCondition(); ok && factor == "0.01" {
		return option{newCandidate(scales, "scale", v.path, "factor: "+factor, condition).asGuess("the amounts in this currency may be in cents")}, true
	}
	return option{newCandidate(scales, "scale", v.path, "factor: "+factor, whenInvalid).asGuess("the values may be in " + units +
		`. If so, those within the maximum may be too: select all of them with "if" or "where" instead of "when"`)}, isLikely
}

// formatCurrencyCondition returns an "if" on the currency beside v. It requires an enum, so that the code comes from the schema.
func (v pathValue) formatCurrencyCondition() (string, bool) {
	for _, key := range slices.Sorted(maps.Keys(v.siblings)) {
		if code, isText := v.siblings[key].(string); isText && strings.Contains(formatWords(key), "_currency_") {
			path := v.path[:len(v.path)-1].AppendKey(key)
			if isDeclared(v.target.schema.Root, path) && slices.Contains(v.target.newValue(path, code).listEnumTexts(), code) {
				return formatCondition(path, strconv.Quote(code)), true
			}
		}
	}
	return "", false
}
