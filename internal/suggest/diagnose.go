package suggest

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/snowmend/snowmend/generate/check"
	edit "github.com/snowmend/snowmend/generate/step"
	"github.com/snowmend/snowmend/internal/simulate"
	"github.com/snowmend/snowmend/schema"
	"github.com/snowmend/snowmend/schema/validate"
)

// finding is a violation by one value, with the steps that are predicted to repair it. Only evaluation confirms them.
type finding struct {
	validate.Violation
	// repairs keep the value or a part of it. They are in order of preference.
	repairs []option
	// drop removes the value. It is nil if the schema requires one.
	drop option
	// conflicts are the steps that would make this value valid but wrong. A step applies to every event, so they become guesses.
	conflicts []candidate
	// conflictsIfUnrepaired are further conflicts, which apply only if all of the repairs are guesses.
	conflictsIfUnrepaired []candidate
	// reason explains why repairs is empty, where the keyword alone does not.
	reason string
	isNull bool
}

// diagnosis holds the findings of one payload.
type diagnosis []finding

// checkRepairable reports whether every finding has an option, and whether every one has a lossless option.
func (d diagnosis) checkRepairable() (repairable, losslessly bool) {
	return !slices.ContainsFunc(d, func(f finding) bool { return f.repairs == nil && f.drop == nil }),
		!slices.ContainsFunc(d, func(f finding) bool { return f.repairs == nil || f.repairs[0].getMode() != lossless })
}

// diagnosePayload lists the findings of payload under t.
func (t *target) diagnosePayload(payload any) (found diagnosis) {
	payload = t.restructureValue(t.schema.Root, simulate.CloneJSON(payload), nil, &found)
	violations := validate.FindViolations(t.schema, payload)
	for _, violation := range violations {
		// A failed anyOf or oneOf is repaired through the violations of its closest alternative.
		explained := strings.HasSuffix(violation.Keyword, "Of") && violation.Keyword != "multipleOf" &&
			slices.ContainsFunc(violations, func(other validate.Violation) bool {
				return other.Keyword != violation.Keyword && edit.HasPrefix(other.Path, violation.Path)
			})
		if !explained {
			found = append(found, t.diagnoseViolation(violation, payload)...)
		}
	}
	return found
}

// restructureValue decodes containers and renames keys at and below path, and appends those steps to found.
// Validation of the result then reports the violations inside them.
func (t *target) restructureValue(node *schema.Node, value any, path schema.Path, found *diagnosis) any {
	if decoded, ok := decodeContainer(node, value); ok {
		v := t.newValue(path, value)
		*found = append(*found, finding{
			Violation: validate.Violation{Keyword: "type", Path: path}, repairs: []option{v.listDecodeSteps()}, drop: t.buildDrop(path),
			conflicts: v.listJSONTextConflicts(),
		})
		value = decoded
	}
	switch container := value.(type) {
	case []any:
		for i, item := range container {
			container[i] = t.restructureValue(check.GetItemNode(node), item, path.AppendItems(), found)
		}
	case map[string]any:
		o := object{container, node, path}
		for _, key := range o.listUndeclaredKeys() {
			if name, ok := o.findClosestProperty(key, t.key.Name); ok && t.newValue(path.AppendKey(name), container[key]).isConvertible() {
				*found = append(*found, finding{
					Violation: validate.Violation{Keyword: "additionalProperties", Path: path.AppendKey(key)},
					repairs:   []option{{newCandidate(renames, "rename", path.AppendKey(key), "to: "+formatPath(path.AppendKey(name)))}},
				})
				container[name] = container[key]
				delete(container, key)
			}
		}
		for _, key := range check.ListDeclaredKeys(node) {
			if member, present := container[key]; present {
				container[key] = t.restructureValue(check.GetMemberNode(node, key), member, path.AppendKey(key), found)
			}
		}
	}
	return value
}

func (t *target) diagnoseViolation(violation validate.Violation, payload any) (found diagnosis) {
	root, path := t.schema.Root, violation.Path
	parent := path[:max(len(path)-1, 0)]
	switch {
	case violation.Keyword == "additionalProperties" && isDeclared(root, parent):
		return diagnosis{{Violation: violation, drop: option{newCandidate(prunes, "prune", parent).asLossy()}}}
	case !isDeclared(root, path):
		return diagnosis{{Violation: violation, reason: undeclaredKeyReason}}
	case violation.Keyword == "required" && check.AdmitsNull(check.GetNodeAt(root, path)):
		return diagnosis{{Violation: violation, repairs: []option{{buildMissingNull(path)}}}}
	case violation.Keyword == "required" || violation.Keyword == "dependencies":
		return diagnosis{{Violation: violation}}
	}
	for _, container := range valuesAt(payload, parent) {
		for _, data := range valuesAt(container, path[len(parent):]) {
			v := t.newValue(path, data)
			if v.siblings, _ = container.(map[string]any); v.violatesKeyword(violation.Keyword) {
				found = append(found, v.diagnoseValue(violation.Keyword))
			}
		}
	}
	if found == nil {
		return diagnosis{{Violation: violation, drop: t.buildDrop(path), reason: alternativeReason}}
	}
	return found
}

// buildMissingNull sets a required, nullable property where it is absent. A loader stores NULL either way.
func buildMissingNull(path schema.Path) candidate {
	if len(path) == 1 || path[len(path)-2].Each {
		return newCandidate(setsNull, "set", path, "value: null", "when: missing")
	}
	// "when: missing" would also create the parent object where that is absent.
	return newCandidate(setsNull, "set", path, "value: null", whenInvalid, formatCondition(path, "null"))
}

// buildDrop returns the step that drops an invalid value at path, or nil if the schema requires a value there.
func (t *target) buildDrop(path schema.Path) option {
	if step, ok := t.buildNullStep(dropsValue, path, whenInvalid); ok {
		return option{step.asLossy()}
	}
	return nil
}

// buildNullStep returns a step that sets path to null, or else removes it, if the schema allows either.
func (t *target) buildNullStep(phase phase, path schema.Path, arguments ...string) (candidate, bool) {
	if len(path) > 0 && check.AdmitsNull(check.GetNodeAt(t.schema.Root, path)) {
		return newCandidate(phase, "set", path, append([]string{"value: null"}, arguments...)...), true
	}
	return newCandidate(phase, "remove", path, arguments...), t.isOptional(path) || phase == dropsValue && len(path) > 0 && path[len(path)-1].Each
}

func (t *target) isOptional(path schema.Path) bool {
	last := len(path) - 1
	return last >= 0 && !path[last].Each && !check.RequiresKey(check.GetNodeAt(t.schema.Root, path[:last]), path[last].Key)
}

// pathValue is the value at a declared path of a payload.
type pathValue struct {
	target *target
	path   schema.Path
	node   *schema.Node
	limits schema.Node
	data   any
	// siblings are the members of the object that holds data, if that is known.
	siblings map[string]any
}

func (t *target) newValue(path schema.Path, data any) pathValue {
	node := check.GetNodeAt(t.schema.Root, path)
	return pathValue{target: t, path: path, node: node, limits: check.GetLimits(node), data: data}
}

// isValid reports whether data would pass the schema at v.path.
func (v pathValue) isValid(data any) bool {
	return v.node == nil || len(validate.FindViolations(&schema.Schema{Root: v.node}, data)) == 0
}

// violatesKeyword reports whether v may violate keyword, which separates an array's invalid items from its valid ones.
func (v pathValue) violatesKeyword(keyword string) bool {
	if keyword == "type" {
		return !hasType(v.node, v.data)
	}
	return !v.isValid(v.data)
}

// isConvertible reports whether v has the schema's type or can be converted to it.
func (v pathValue) isConvertible() bool {
	_, isContainer := decodeContainer(v.node, v.data)
	return v.data == nil || hasType(v.node, v.data) || isContainer || v.diagnoseValue("type").repairs != nil
}

// nullTexts are the results of converting a missing value to a string in JavaScript, Python and Swift.
var nullTexts = []string{"null", "undefined", "None", "nil"}

func isNullText(text string) bool {
	return slices.ContainsFunc(nullTexts, func(nullText string) bool { return strings.EqualFold(nullText, text) })
}

func (v pathValue) diagnoseValue(keyword string) finding {
	f := finding{Violation: validate.Violation{Keyword: keyword, Path: v.path}, drop: v.target.buildDrop(v.path), isNull: v.data == nil}
	text, isText := v.data.(string)
	_, isNumber := v.data.(json.Number)
	_, isBoolean := v.data.(bool)
	switch {
	case v.data == nil && v.target.isOptional(v.path):
		f.repairs = []option{{newCandidate(setsNull, "remove", v.path, "when: missing")}} // a loader stores both as NULL
	case v.data == nil:
		f.reason = nullReason
	case isText && slices.Contains(nullTexts, text) && !slices.ContainsFunc(v.listEnumTexts(), isNullText):
		condition := formatCondition(v.path, `["`+strings.Join(nullTexts, `", "`)+`"]`)
		if step, ok := v.target.buildNullStep(setsNull, v.path, whenInvalid, condition); ok {
			f.repairs = []option{{step}}
		}
	case isText && !hasType(v.node, text) && v.admitsType(schema.TypeObject) && jsonStart.MatchString(text):
		f.reason = malformedJSONReason
	case isText && !hasType(v.node, text) && v.admitsType(schema.TypeArray):
		v.addListRepairs(&f, text)
	case isText || isNumber || isBoolean:
		v.addScalarRepairs(&f)
	}
	v.addLimitRepairs(&f)
	return f
}

func valuesAt(value any, path schema.Path) (values []any) {
	if len(path) == 0 {
		return []any{value}
	}
	if members, isObject := value.(map[string]any); isObject && !path[0].Each {
		if member, present := members[path[0].Key]; present {
			return valuesAt(member, path[1:])
		}
	}
	if items, isArray := value.([]any); isArray && path[0].Each {
		for _, item := range items {
			values = append(values, valuesAt(item, path[1:])...)
		}
	}
	return values
}
