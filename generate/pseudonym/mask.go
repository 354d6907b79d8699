package pseudonym

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/snowmend/snowmend/generate/check"
	"github.com/snowmend/snowmend/generate/expr"
	"github.com/snowmend/snowmend/generate/pii"
	"github.com/snowmend/snowmend/generate/recipe"
	"github.com/snowmend/snowmend/generate/route"
	"github.com/snowmend/snowmend/schema"
	"github.com/snowmend/snowmend/schema/table"
)

// MaskedValue replaces a value that may not be shown. Two are equal if their values were.
type MaskedValue struct {
	checksum [sha256.Size]byte
	isDigest bool
}

func (v MaskedValue) String() string {
	if v.isDigest {
		return "(hashed)"
	}
	return "(not shown)"
}

// MarshalText implements encoding.TextMarshaler.
func (v MaskedValue) MarshalText() ([]byte, error) { return []byte(v.String()), nil }

var digestRegexp = regexp.MustCompile(`^"[0-9a-f]{32,}"$`)

// MaskPayloads copies a failure's decoded data, as tracked and as repaired or stored, for display. Each value that a PII rule covers
// before or after the steps becomes a MaskedValue, and each undeclared key that is no identifier is replaced. r is nil for an unmatched failure.
func MaskPayloads(config *pii.Config, r *route.Route, tracked, repaired any) (maskedTracked, maskedRepaired any) {
	m := masker{hasRules: len(config.Columns)+len(config.Rules) > 0, keyAliases: map[string]string{}}
	var root *schema.Node
	var paths []JSONPath
	if r != nil && r.Target != nil {
		root, paths = r.Target.Root, listMaskedPaths(config, r)
	} else if m.hasRules {
		paths = []JSONPath{nil} // it may be any schema's data, a wrapper, raw text or an enrichment's input
	}
	return m.maskValue(tracked, root, paths), m.maskValue(repaired, root, paths)
}

// listMaskedPaths lists where a covered value can be at any step. It takes the PII rules of every source and schema version.
func listMaskedPaths(config *pii.Config, r *route.Route) (paths []JSONPath) {
	isAtomic := r.Action == route.RepairAtomic
	if isAtomic {
		// The parameters after the columns carry encoded payloads.
		for _, name := range slices.Concat(config.Columns, []string{"cx", "co", "ue_px", "ue_pr"}) {
			paths = append(paths, JSONPath{{Key: name}})
		}
	}
	for _, rule := range config.Rules {
		isCovered := func(c schema.Criterion) bool { return c.Vendor == rule.Schema.Vendor && c.Name == rule.Schema.Name }
		for _, s := range r.Rule.Fix {
			if s.Entity != nil && isCovered(s.Entity.Schema) {
				paths = append(paths, toJSONPath(s.Path))
			}
		}
		if isAtomic || !isCovered(r.Target.Key.ToCriterion()) && !isCovered(*r.Match.Schema) && !r.Match.MentionsSchema(rule.Schema.Vendor, rule.Schema.Name) {
			continue
		}
		rulePaths, err := rule.ParsePaths()
		if err != nil {
			return []JSONPath{nil}
		}
		for _, path := range rulePaths {
			paths = append(paths, path)
		}
	}
	for _, s := range slices.Backward(r.Rule.Fix) {
		if from, to, isMove := getMove(s); isMove {
			paths = appendMovedPaths(paths, s.Verb, to, from)
		}
	}
	for _, s := range r.Rule.Fix {
		if from, to, isMove := getMove(s); isMove {
			paths = appendMovedPaths(paths, s.Verb, from, to)
		} else if slices.Contains(config.Columns, s.Column) {
			paths = append(paths, toJSONPath(s.Path))
		}
	}
	if isAtomic {
		for _, path := range slices.Clone(paths) {
			for _, parameter := range table.ListParameterNames(path[0].Key) {
				paths = append(paths, JSONPath{{Key: parameter}})
			}
		}
	}
	return paths
}

// getMove returns the path that a step reads, and the one where it puts what it has read.
func getMove(s recipe.Step) (from, to schema.Path, isMove bool) {
	switch {
	case s.Verb == recipe.Rename:
		return s.Path, s.To, true
	case s.From != nil:
		return *s.From, s.Path, true
	}
	return s.Path, s.Path, s.Verb == recipe.SQL
}

// appendMovedPaths adds, once each, the paths that masked values have after a move.
func appendMovedPaths(paths []JSONPath, verb recipe.Verb, from, to schema.Path) []JSONPath {
	moved := movePaths(paths, from, to)
	isWhole := verb == recipe.SQL && len(moved) > 0 // the expression can rearrange its value
	for length := range from {
		isWhole = isWhole || slices.ContainsFunc(movePaths(paths, from[:length], nil), func(rest JSONPath) bool { return len(rest) == 0 })
	}
	if isWhole {
		moved = []JSONPath{toJSONPath(to)}
	}
	for _, path := range moved {
		if !slices.ContainsFunc(paths, func(other JSONPath) bool { return reflect.DeepEqual(other, path) }) {
			paths = append(paths, path)
		}
	}
	return paths
}

type masker struct {
	hasRules bool
	// keyAliases keeps masked keys distinct, and equal in both payloads.
	keyAliases map[string]string
}

// maskValue takes the remainders of the paths that have matched so far. It returns null, and anything that is not JSON, as it is.
func (m masker) maskValue(value any, node *schema.Node, paths []JSONPath) any {
	switch value.(type) {
	case bool, json.Number, string, []any, map[string]any:
	default:
		return value
	}
	if m.hasRules && isEnvelope(value) || slices.ContainsFunc(paths, func(path JSONPath) bool { return masksWholeValue(path, value) }) {
		text, _ := json.Marshal(value) // decoded JSON
		return MaskedValue{sha256.Sum256(text), digestRegexp.Match(text)}
	}
	switch value := value.(type) {
	case []any:
		// A step may shift items, so an index selects them all.
		itemPaths := advancePaths(paths, pii.Selector{All: true})
		return expr.MapSlice(value, func(item any) any { return m.maskValue(item, check.GetItemNode(node), itemPaths) })
	case map[string]any:
		members, declaredKeys := map[string]any{}, check.ListDeclaredKeys(node)
		for _, key := range slices.Sorted(maps.Keys(value)) {
			members[m.maskKey(key, declaredKeys)] = m.maskValue(value[key], check.GetMemberNode(node, key), advancePaths(paths, pii.Selector{Key: key}))
		}
		return members
	}
	return value
}

func (m masker) maskKey(key string, declaredKeys []string) string {
	if check.IsIdentifier(key) || slices.Contains(declaredKeys, key) {
		return key
	}
	if m.keyAliases[key] == "" {
		m.keyAliases[key] = check.MaskedKey
		if count := len(m.keyAliases); count > 1 {
			m.keyAliases[key] += fmt.Sprint(count)
		}
	}
	return m.keyAliases[key]
}

func advancePaths(paths []JSONPath, child pii.Selector) (remainders []JSONPath) {
	for _, path := range paths {
		remainders = append(remainders, listRemainders(path, JSONPath{child}, overlapsSelector)...)
	}
	return remainders
}

// masksWholeValue is true at the end of a path, and where a value has another shape than the
// path expects: the covered value may then be anywhere in it, as in JSON that was sent as text.
func masksWholeValue(path JSONPath, value any) bool {
	if len(path) == 0 {
		return true
	}
	switch value := value.(type) {
	case map[string]any:
		return !path[0].Deep && path[0].Index != nil
	case []any:
		return !path[0].Deep && !path[0].All && path[0].Index == nil
	case string:
		return !path[0].Deep || strings.Contains(value, path[0].Key)
	}
	return !path[0].Deep
}

// isEnvelope reports whether a value is self-describing JSON, which another schema's PII rules may cover.
func isEnvelope(value any) bool {
	members, _ := value.(map[string]any)
	uri, _ := members["schema"].(string)
	return strings.HasPrefix(uri, "iglu:") && members["data"] != nil
}
