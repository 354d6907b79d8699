package pseudonym

import (
	"reflect"
	"slices"

	"github.com/snowmend/snowmend/generate/check"
	"github.com/snowmend/snowmend/generate/expr"
	"github.com/snowmend/snowmend/generate/pii"
	"github.com/snowmend/snowmend/generate/recipe"
	"github.com/snowmend/snowmend/generate/step"
	"github.com/snowmend/snowmend/schema"
)

// FindLeak follows the values in covered paths through a rule's steps, and finds one that can end up
// where the target's paths do not cover it. It errs on the side of finding one.
func FindLeak(covered, target []JSONPath, steps []recipe.Step, root *schema.Node) (JSONPath, bool) {
	paths := slices.Concat(covered, target)
	for _, s := range steps {
		if path, found := findBrokenUnion(paths, s); found {
			return path, true
		}
		switch {
		case s.Verb == recipe.Rename:
			// The old path stays on the list, since a rename does not happen when the new one is taken.
			paths = append(paths, movePaths(paths, s.Path, s.To)...)
		case s.From != nil:
			paths = append(paths, movePaths(paths, *s.From, s.Path)...)
		case s.Verb == recipe.SQL:
			// The expression can put what lies inside its value anywhere in its result.
			if inside := slices.DeleteFunc(movePaths(paths, s.Path, s.Path), func(path JSONPath) bool { return len(path) == len(s.Path) }); len(inside) > 0 {
				return toJSONPath(s.Path), true
			}
		case s.When == recipe.Always && s.If == nil && (s.Verb == recipe.Remove || s.Value != nil):
			paths = slices.DeleteFunc(paths, func(path JSONPath) bool { return step.HasPrefix(path.ToSchemaPath(), s.Path) })
		}
	}
	for _, path := range paths {
		if check.GetNodeAt(root, path.getKeyPrefix()) != check.Forbidden && !isCovered(target, path) {
			return path, true
		}
	}
	return nil, false
}

// findBrokenUnion finds a path that selects nothing once a step has taken away one of its RequiredKeys.
func findBrokenUnion(paths []JSONPath, s recipe.Step) (JSONPath, bool) {
	if s.Verb != recipe.Remove && s.Verb != recipe.Rename || len(s.Path) == 0 {
		return nil, false
	}
	removedKey := s.Path[len(s.Path)-1].Key
	for _, path := range paths {
		if last := len(path) - 1; last >= 0 && path[last].Key != removedKey && slices.Contains(path[last].RequiredKeys, removedKey) {
			return path, true
		}
	}
	return nil, false
}

// CanReach reports whether the steps can leave a value from one of the origins in a path.
func CanReach(origins []JSONPath, steps []recipe.Step, path JSONPath) bool {
	return slices.ContainsFunc(followMoves(origins, steps), func(other JSONPath) bool {
		return path.hasSearch() || other.hasSearch() || coversPath(path, other) || coversPath(other, path)
	})
}

// followMoves lists the origins, and the paths to which the steps can move their values.
func followMoves(origins []JSONPath, steps []recipe.Step) []JSONPath {
	origins = slices.Clone(origins)
	for _, s := range steps {
		if from, to, isMove := getMove(s); isMove && s.Verb != recipe.SQL {
			origins = append(origins, movePaths(origins, from, to)...)
		}
	}
	return origins
}

// findParsedText finds a cast that can turn a covered string into objects, whose members that path does not cover.
func findParsedText(covered []JSONPath, steps []recipe.Step, root *schema.Node) (schema.Path, bool) {
	for i, s := range steps {
		if s.Verb != recipe.Cast || !isCovered(followMoves(covered, steps[:i]), toJSONPath(s.Path)) {
			continue
		}
		final, _ := step.TraceDestination(s.Path, steps[i+1:])
		for _, path := range []schema.Path{final, final.AppendItems()} {
			if check.GetLimits(check.GetNodeAt(root, path)).Types&(schema.TypeObject|schema.TypeString) == schema.TypeObject {
				return path, true
			}
		}
	}
	return nil, false
}

// isCovered reports whether one of covers selects all that path does.
func isCovered(covers []JSONPath, path JSONPath) bool {
	return slices.ContainsFunc(covers, func(cover JSONPath) bool { return coversPath(cover, path) })
}

// movePaths returns the new paths of what is selected at or below "from".
func movePaths(paths []JSONPath, from, to schema.Path) []JSONPath {
	var found []JSONPath
	for _, path := range paths {
		for _, rest := range listRemainders(path, toJSONPath(from), overlapsSelector) {
			found = append(found, slices.Concat(toJSONPath(to), rest))
		}
	}
	return found
}

// coversPath reports whether a path selects all that another does.
func coversPath(path, other JSONPath) bool {
	return slices.ContainsFunc(listRemainders(path, other, includesSelector), func(rest JSONPath) bool { return len(rest) == 0 })
}

// listRemainders returns the remainder of a path after each way in which it can match target.
func listRemainders(path, target JSONPath, matches func(own, other pii.Selector) bool) []JSONPath {
	switch {
	case len(target) == 0:
		return []JSONPath{path}
	case len(path) == 0 && len(target) == 1 && (target[0].All || target[0].Index != nil):
		return []JSONPath{nil} // the strings in a selected array are hashed too
	case len(path) == 0:
		return nil
	}
	var rests []JSONPath
	if matches(path[0], target[0]) {
		rests = listRemainders(path[1:], target[1:], matches)
	}
	if path[0].Deep {
		rests = append(rests, listRemainders(path, target[1:], matches)...)
	}
	return rests
}

func includesSelector(own, other pii.Selector) bool {
	if own.RequiredKeys != nil && !slices.Equal(own.RequiredKeys, other.RequiredKeys) {
		return false
	}
	return (own.Deep || !other.Deep) && (own.All || !other.All && own.Key == other.Key && reflect.DeepEqual(own.Index, other.Index))
}

func overlapsSelector(own, other pii.Selector) bool {
	own.RequiredKeys = nil
	return includesSelector(own, other) || other.All && own.Index != nil
}

func toJSONPath(path schema.Path) JSONPath {
	return expr.MapSlice(path, func(s schema.Segment) pii.Selector { return pii.Selector{Key: s.Key, All: s.Each} })
}

// ToSchemaPath formats a path as near as a step's path can.
func (p JSONPath) ToSchemaPath() schema.Path {
	var path schema.Path
	for _, selector := range p {
		if selector.Deep {
			path = path.AppendKey("..")
		}
		path = append(path, schema.Segment{Key: selector.Key, Each: selector.All || selector.Index != nil})
	}
	return path
}

// getKeyPrefix is the start of a path, as far as it names one value.
func (p JSONPath) getKeyPrefix() schema.Path {
	end := slices.IndexFunc(p, func(s pii.Selector) bool { return s.Deep || s.All || s.Index != nil || s.RequiredKeys != nil })
	if end < 0 {
		end = len(p)
	}
	return p[:end].ToSchemaPath()
}
