package step

import (
	"github.com/snowmend/snowmend/generate/expr"
	"github.com/snowmend/snowmend/generate/recipe"
)

// renameValue moves a value inside an object, unless there is one at the destination. A null there is no value.
func (s stepContext) renameValue(object *expr.Document) objectChange {
	_, from := recipe.SplitAtArrays(s.Path)
	_, to := recipe.SplitAtArrays(s.To)
	if len(to) == 0 {
		return objectChange{when: s.reportProblem("renaming to %s would overwrite what is there; use set with from", s.To).when}
	}
	value := object.Read(from)
	when := expr.And(expr.NotNull(value), s.buildCondition(value))
	if len(from) == 0 {
		empty := expr.JSONLiteral("{}")
		member := s.writeBelow(nil, to[1:], value).to
		return objectChange{when, []assignment{{value: s.putMember(empty, to[0].Key, member)}}}
	}
	sourceAfter := s.editAt(object.Read(from[:1]), from[1:], s.removeValue).to
	destination := object.Read(to[:1])
	// Whether the destination can be written depends on the source being gone only when it lies inside it.
	if !HasPrefix(to, from) {
		when = expr.And(when, isMissing(object.Read(to)), s.writeBelow(destination, to[1:], value).when)
	}
	if from[0] == to[0] {
		return objectChange{when, []assignment{{to[:1], s.writeBelow(sourceAfter, to[1:], value).to}}}
	}
	return objectChange{when, []assignment{{from[:1], sourceAfter}, {to[:1], s.writeBelow(destination, to[1:], value).to}}}
}
