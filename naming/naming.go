// Package naming holds the three different rules by which Snowplow's loaders turn vendors,
// schema names and properties into the names of columns and fields.
package naming

import (
	"strconv"
	"strings"
)

var separators = strings.NewReplacer(".", "_", "-", "_")

// NormalizeVendor formats vendor as it appears in a column name. Camel case is not split.
func NormalizeVendor(vendor string) string {
	return strings.ToLower(separators.Replace(vendor))
}

// NormalizeSchemaName formats a schema name as it appears in a column name. A run of capitals is never split.
func NormalizeSchemaName(name string) string {
	var out strings.Builder
	previous := '_'
	for _, r := range separators.Replace(name) {
		if isUpper(r) && !isUpper(previous) && previous != '_' {
			out.WriteByte('_')
		}
		out.WriteRune(r)
		previous = r
	}
	return strings.ToLower(out.String())
}

// NormalizeProperty returns the field name that the BigQuery, Lake and Databricks loaders create for property.
func NormalizeProperty(property string) string {
	runes := []rune(property)
	var split strings.Builder
	for i, r := range runes {
		if startsWord(runes, i) {
			split.WriteByte('_')
		}
		if r == 'İ' {
			// Java lowers this one letter to two code points, and Go to one.
			split.WriteString("i\u0307")
			continue
		}
		split.WriteRune(r)
	}
	name := strings.Map(func(r rune) rune {
		if isLower(r) || isDigit(r) {
			return r
		}
		return '_'
	}, strings.ToLower(split.String()))
	if name != "" && isDigit(rune(name[0])) {
		return "_" + name
	}
	return name
}

// EventColumn names the column of a self-describing event.
func EventColumn(vendor, name string, model int) string {
	return formatColumnName("unstruct_event", vendor, name, model)
}

// EntityColumn names the column of a tracked or derived entity.
func EntityColumn(vendor, name string, model int) string {
	return formatColumnName("contexts", vendor, name, model)
}

func formatColumnName(prefix, vendor, name string, model int) string {
	return prefix + "_" + NormalizeVendor(vendor) + "_" + NormalizeSchemaName(name) + "_" + strconv.Itoa(model)
}

func startsWord(runes []rune, i int) bool {
	if i == 0 || !isUpper(runes[i]) {
		return false
	}
	before := runes[i-1]
	endsAcronym := isUpper(before) && i+1 < len(runes) && isLower(runes[i+1])
	return isLower(before) || isDigit(before) || endsAcronym
}

func isUpper(r rune) bool { return 'A' <= r && r <= 'Z' }
func isLower(r rune) bool { return 'a' <= r && r <= 'z' }
func isDigit(r rune) bool { return '0' <= r && r <= '9' }
