package step

import (
	"slices"

	"github.com/snowmend/snowmend/generate/check"
	"github.com/snowmend/snowmend/generate/recipe"
	"github.com/snowmend/snowmend/internal/hint"
	"github.com/snowmend/snowmend/schema"
	"github.com/snowmend/snowmend/schema/validate"
)

// LintSteps finds steps whose result the target schema forbids, or can never accept.
func (e *Editor) LintSteps(steps []recipe.Step, target *schema.Schema) {
	for i, step := range steps {
		e.lintConditions(steps[i:], target)
		written, later := step.Path, steps[i+1:]
		switch step.Verb {
		case recipe.Remove, recipe.Prune:
			continue
		case recipe.Rename:
			written = step.To
		}
		final, stays := TraceDestination(written, later)
		s := stepContext{Editor: e, Step: step, node: check.GetNodeAt(e.Root, final)}
		switch {
		case !stays || isEditedLater(later, final):
		case s.node == check.Forbidden:
			s.reportProblem("%s does not allow the property %s%s", target.Key, final, e.nearestProperty(final))
		case step.Value != nil:
			s.lintValue(*step.Value, final, target)
		default:
			for _, swap := range step.Values {
				s.lintValue(swap.To, final, target)
			}
		}
	}
}

// lintConditions finds a path in the "if" of steps[0] at which no payload that ends up valid has a value.
func (e *Editor) lintConditions(steps []recipe.Step, target *schema.Schema) {
	for _, condition := range steps[0].If {
		final, stays := TraceDestination(condition.Path, steps)
		if stays && check.GetNodeAt(e.Root, final) == check.Forbidden && !slices.ContainsFunc(condition.Values, recipe.Value.IsNull) {
			stepContext{Editor: e, Step: steps[0]}.reportProblem("if reads the property %s, which %s does not allow%s", final, target.Key, e.nearestProperty(final))
		}
	}
}

// isEditedLater reports whether a later step works on the value at the path, or inside it.
func isEditedLater(later []recipe.Step, path schema.Path) bool {
	return slices.ContainsFunc(later, func(step recipe.Step) bool {
		return HasPrefix(step.Path, path) || step.Verb == recipe.Rename && HasPrefix(step.To, path)
	})
}

func (e *Editor) nearestProperty(path schema.Path) string {
	for depth, segment := range path {
		if !segment.Each && check.GetNodeAt(e.Root, path[:depth+1]) == check.Forbidden {
			return hint.FormatSuggestion(segment.Key, check.ListDeclaredKeys(check.GetNodeAt(e.Root, path[:depth])))
		}
	}
	return ""
}

// lintValue validates a payload that holds just the value, and minds only what is said of the value itself.
func (s stepContext) lintValue(value recipe.Value, path schema.Path, target *schema.Schema) {
	payload := value.ResolveFor(s.node)
	for depth := len(path) - 1; depth >= 0; depth-- {
		if path[depth].Each {
			payload = []any{payload}
		} else {
			payload = map[string]any{path[depth].Key: payload}
		}
		// Which alternative or tuple position applies depends on the rest of the payload.
		for _, part := range check.ListParts(check.GetNodeAt(s.Root, path[:depth])) {
			if part.AnyOf != nil || part.OneOf != nil || part.Tuple != nil {
				return
			}
		}
	}
	for _, violation := range validate.FindViolations(target, payload) {
		if HasPrefix(violation.Path, path) {
			s.reportProblem("this value can never be valid: it breaks %s at %s in %s", violation.Keyword, violation.Path, target.Key)
			return
		}
	}
}

// IsDeclaredPath reports whether a schema declares each key of a path, or stops declaring properties at a value below its root.
func IsDeclaredPath(root *schema.Node, path schema.Path) bool {
	for depth, segment := range path {
		node := check.GetNodeAt(root, path[:depth])
		keys := check.ListDeclaredKeys(node)
		if depth > 0 && len(keys) == 0 {
			return check.GetNodeAt(root, path) != check.Forbidden
		}
		if !slices.Contains(keys, segment.Key) {
			return false
		}
	}
	return true
}
