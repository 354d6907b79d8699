package recipe

import (
	"encoding/json"
	"fmt"
	"math/big"
	"regexp"
	"slices"
	"strings"

	"github.com/snowmend/snowmend/internal/yamlfile"
	"github.com/snowmend/snowmend/schema"
)

// readConditions reads the "if" of a step on stepPath.
func (p *parser) readConditions(node *yamlfile.Node, stepPath schema.Path, atomic bool) (conditions []Condition) {
	if node != nil && (node.Kind != yamlfile.Map || len(node.Pairs) == 0) {
		p.AddProblem(node.At, "if takes paths and the values that they must have, such as {currency: [EUR, USD]}")
		return nil
	}
	for _, pair := range p.ReadPairs(node, "if") {
		path := p.readPath(pair.Key, "if", atomic)
		if path == nil {
			continue
		}
		if arrays, _ := SplitAtArrays(*path); !slices.Equal(arrays, stepPath[:min(len(arrays), len(stepPath))]) {
			p.AddProblem(pair.Key.At, "%s is in an array that the step's path %s is not in; if reads the same item, or a value outside the array", path, stepPath)
		}
		condition, items := Condition{Path: *path}, []*yamlfile.Node{pair.Value}
		if pair.Value.Kind == yamlfile.List {
			items = pair.Value.Items
		}
		for _, item := range items {
			if item.Kind != yamlfile.Scalar || item.IsNull() && item.Text == "" {
				p.AddProblem(item.At, `%s takes a value or a list of values; write null for an absent value, or "" for empty text`, path)
			}
			condition.Values = append(condition.Values, newValue(item))
		}
		if len(items) == 0 {
			p.AddProblem(pair.Value.At, "the list is empty, so the step would never run")
		}
		conditions = append(conditions, condition)
	}
	slices.SortStableFunc(conditions, func(a, b Condition) int { return strings.Compare(a.Path.String(), b.Path.String()) })
	return conditions
}

func (p *parser) readEntityPath(entity, from *yamlfile.Node) *EntityPath {
	criterion, path := parseNode(p, entity, "entity", schema.ParseCriterion), p.readPath(from, "from", false)
	if from == nil {
		p.AddProblem(entity.At, `"entity" needs "from", the path to read in that entity`)
	}
	if criterion == nil || path == nil {
		return nil
	}
	if arrays, _ := SplitAtArrays(*path); len(arrays) > 0 {
		p.AddProblem(from.At, "from reads one value of the entity, so its path cannot have [*]")
	}
	return &EntityPath{*criterion, *path}
}

func (p *parser) readSeparator(node *yamlfile.Node) string {
	if node == nil {
		return ","
	}
	var separator string
	if p.runWithoutProblems(func() { separator = p.readRawText(node, "separator") }) && separator == "" {
		p.AddProblem(node.At, "separator is empty; give it one or more characters")
	}
	return separator
}

var offsetPattern = regexp.MustCompile(`^(Z|[+-]((0\d|1[0-7]):[0-5]\d|18:00))$`)

// parseOffset returns a zero offset as Z, since Enrich rejects -00:00.
func parseOffset(text string) (string, error) {
	if !offsetPattern.MatchString(text) {
		return "", fmt.Errorf(`offset must be Z, or hours and minutes from UTC such as "+01:00" or "-05:30", not %q`, text)
	}
	if text[1:] == "00:00" {
		return "Z", nil
	}
	return text, nil
}

// maxFactorDigits limits a factor's significant digits, and its digits on each side of the point.
const maxFactorDigits = 15

func parseFactor(text string) (json.Number, error) {
	invalid := fmt.Errorf("factor must be a number other than 0, of at most %d digits, such as 0.01 or 1000, not %q", maxFactorDigits, text)
	number, _ := unquoted(text).parseNumber()
	if nearest, err := number.Float64(); err != nil || nearest == 0 {
		return "", invalid
	}
	exact, _ := new(big.Rat).SetString(string(number)) // within a double's range
	decimalCount, _ := exact.FloatPrec()
	plain := exact.FloatString(decimalCount)
	if digits := strings.TrimLeft(strings.ReplaceAll(plain, ".", ""), "-0"); len(digits) > maxFactorDigits || decimalCount > maxFactorDigits {
		return "", invalid
	}
	return json.Number(plain), nil
}
