package pseudonym

import (
	"cmp"
	"errors"
	"slices"

	"github.com/snowmend/snowmend/generate/check"
	"github.com/snowmend/snowmend/generate/expr"
	"github.com/snowmend/snowmend/generate/pii"
	"github.com/snowmend/snowmend/schema"
)

// expandSearch replaces each ".." by all the ways down that the schema has. SQL cannot search to any depth.
func expandSearch(path JSONPath, node *schema.Node, inside []*schema.Node) ([]JSONPath, error) {
	deep := slices.IndexFunc(path, func(s pii.Selector) bool { return s.Deep })
	if deep < 0 {
		return []JSONPath{path}, nil
	}
	if deep > 0 {
		rest, err := expandSearch(path[1:], selectNode(node, path[0]), inside)
		return prependSelector(path[0], rest), err
	}
	types := check.GetLimits(node).Types
	if types&(schema.TypeObject|schema.TypeArray) == 0 {
		return nil, nil
	}
	hasPatterns := func(part *schema.Node) bool { return len(part.PatternProperties) > 0 }
	open := types&schema.TypeObject != 0 && (len(check.ListClosedParts(node)) == 0 || slices.ContainsFunc(check.ListParts(node), hasPatterns))
	if open || slices.Contains(inside, node) {
		return nil, errOpenSearch
	}
	inside = append(slices.Clip(inside), node)

	here := slices.Clone(path)
	here[0].Deep = false
	paths, err := expandSearch(here, node, nil)
	ways := []pii.Selector{{All: true}}
	if types&schema.TypeObject != 0 {
		if types&schema.TypeArray != 0 {
			return nil, errOpenSearch
		}
		ways = expr.MapSlice(check.ListDeclaredKeys(node), func(name string) pii.Selector { return pii.Selector{Key: name} })
	}
	for _, way := range ways {
		below, failed := expandSearch(path, selectNode(node, way), inside)
		paths, err = append(paths, prependSelector(way, below)...), cmp.Or(err, failed)
	}
	return paths, err
}

var errOpenSearch = errors.New("it searches with .. where the schema allows any keys or depth; list the exact paths instead")

func selectNode(node *schema.Node, selector pii.Selector) *schema.Node {
	switch {
	case !selector.All && selector.Index == nil:
		return check.GetMemberNode(node, selector.Key)
	case selector.All && check.GetLimits(node).Types&schema.TypeObject != 0:
		return nil
	}
	return check.GetItemNode(node)
}

func prependSelector(first pii.Selector, paths []JSONPath) []JSONPath {
	for i, path := range paths {
		paths[i] = slices.Concat(JSONPath{first}, path)
	}
	return paths
}
