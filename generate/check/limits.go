package check

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/snowmend/snowmend/schema"
)

// AllTypes is what a schema with no "type" admits.
const AllTypes = schema.TypeNull | schema.TypeBoolean | schema.TypeInteger | schema.TypeNumber |
	schema.TypeString | schema.TypeArray | schema.TypeObject

// GetLimits sums up a schema for the steps that repair data to fit it: its types, format, bounds, maxLength
// and maxItems, through $ref and the combining keywords. Where alternatives differ, it takes the loosest.
func GetLimits(node *schema.Node) schema.Node { return summarizeLimits(node, nil) }

// AdmitsNull reports whether a schema's types and enums let null through.
func AdmitsNull(node *schema.Node) bool { return GetLimits(node).Types&schema.TypeNull != 0 }

func summarizeLimits(node *schema.Node, inside []*schema.Node) schema.Node {
	if node == Forbidden {
		return schema.Node{}
	}
	if node == nil || slices.Contains(inside, node) {
		return schema.Node{Types: AllTypes}
	}
	inside = append(slices.Clip(inside), node)
	sum := *node
	sum.Types = cmp.Or(GetTypes(node), AllTypes)
	if sum.Types&schema.TypeNumber != 0 {
		sum.Types |= schema.TypeInteger
	}
	if node.Enum != nil && node.Nullable {
		sum.Types &= typesOf(node.Enum) | schema.TypeNull
	} else if node.Enum != nil {
		sum.Types &= typesOf(node.Enum)
	}
	for _, part := range listConjuncts(node) {
		sum = intersectLimits(sum, summarizeLimits(part, inside))
	}
	for _, alternatives := range listDisjuncts(node) {
		var loosest schema.Node
		for _, alternative := range alternatives {
			loosest = uniteLimits(loosest, summarizeLimits(alternative, inside))
		}
		sum = intersectLimits(sum, loosest)
	}
	return sum
}

func typesOf(values []any) (types schema.JSONTypes) {
	for _, value := range values {
		switch value := value.(type) {
		case nil:
			types |= schema.TypeNull
		case bool:
			types |= schema.TypeBoolean
		case string:
			types |= schema.TypeString
		case json.Number:
			types |= schema.TypeInteger
			if strings.ContainsAny(string(value), ".eE") {
				types |= schema.TypeNumber
			}
		case []any:
			types |= schema.TypeArray
		default:
			types |= schema.TypeObject
		}
	}
	return types
}

func intersectLimits(a, b schema.Node) schema.Node {
	a.Types &= b.Types
	a.Format = cmp.Or(a.Format, b.Format)
	a.MaxLength, a.MaxItems = minLimit(a.MaxLength, b.MaxLength), minLimit(a.MaxItems, b.MaxItems)
	if a.Minimum == "" || b.Minimum != "" && isLessThan(a.Minimum, b.Minimum) {
		a.Minimum, a.ExclusiveMinimum = b.Minimum, b.ExclusiveMinimum
	}
	if a.Maximum == "" || b.Maximum != "" && isLessThan(b.Maximum, a.Maximum) {
		a.Maximum, a.ExclusiveMaximum = b.Maximum, b.ExclusiveMaximum
	}
	return a
}

// uniteLimits lets an alternative bear on a limit only if it admits the type that the limit is for.
func uniteLimits(a, b schema.Node) schema.Node {
	if b.Types&schema.TypeString != 0 {
		if a.Types&schema.TypeString == 0 {
			a.Format, a.MaxLength = b.Format, b.MaxLength
		}
		if a.MaxLength = maxLimit(a.MaxLength, b.MaxLength); a.Format != b.Format {
			a.Format = ""
		}
	}
	if b.Types&schema.TypeArray != 0 {
		if a.Types&schema.TypeArray == 0 {
			a.MaxItems = b.MaxItems
		}
		a.MaxItems = maxLimit(a.MaxItems, b.MaxItems)
	}
	if b.Types&schema.TypeInteger != 0 {
		first := a.Types&schema.TypeInteger == 0
		if first || b.Minimum == "" || a.Minimum != "" && isLessThan(b.Minimum, a.Minimum) {
			a.Minimum, a.ExclusiveMinimum = b.Minimum, b.ExclusiveMinimum
		}
		if first || b.Maximum == "" || a.Maximum != "" && isLessThan(a.Maximum, b.Maximum) {
			a.Maximum, a.ExclusiveMaximum = b.Maximum, b.ExclusiveMaximum
		}
	}
	a.Types |= b.Types
	return a
}

func minLimit(a, b *int) *int {
	if a == nil || b != nil && *b < *a {
		return b
	}
	return a
}

func maxLimit(a, b *int) *int {
	if b == nil || a != nil && *b > *a {
		return b
	}
	return a
}

func isLessThan(a, b json.Number) bool {
	x, _ := a.Float64() // out of range, they are infinite, which still compares
	y, _ := b.Float64()
	return x < y
}
