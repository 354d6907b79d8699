package fake

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/snowmend/snowmend/generate/check"
	"github.com/snowmend/snowmend/internal/simulate"
	"github.com/snowmend/snowmend/schema"
	"github.com/snowmend/snowmend/schema/validate"
)

// Mutant is a valid event or entity, and the invalid one that a faulty tracker sends in its place.
type Mutant struct {
	Kind     string
	Location Location
	// LosesInformation is true if Sent does not determine Original.
	LosesInformation bool
	Original, Sent   simulate.Data
}

// Location classifies the path of a mutated value.
type Location string

// The locations.
const (
	TopLevel Location = "top level" // the payload itself, or one of its properties
	Nested   Location = "nested"
	InArray  Location = "in array"
)

// field is a value at a declared path of a payload.
type field struct {
	node     *schema.Node
	limits   schema.Node
	value    any
	location Location
	// replace returns a copy of the payload with another value at the field's path.
	replace func(value any) any
}

// mutator returns a valid value for a field, which may be its current one, and the mutation of that value.
// Either is nil if the mutator does not apply to the field.
type mutator struct {
	kind             string
	losesInformation bool
	mutate           func(Faker, field) (original, sent any)
}

// GenerateMutants returns one mutant for each kind of mutation and each location at which s rejects it, and one with a malformed URI.
func (f Faker) GenerateMutants(s *schema.Schema) (mutants []Mutant) {
	const payloadCount, maxAttempts = 3, 12
	uri := s.Key.String()
	var fields []field
	var payload any
	for range payloadCount {
		if generated, ok := f.GeneratePayload(s); ok {
			payload = generated
			fields = append(fields, listFields(s.Root, payload, nil, simulate.CloneJSON)...)
		}
	}
	if payload == nil {
		return nil
	}
	for _, m := range slices.Concat(losslessMutators, lossyMutators) {
		attempts := map[Location]int{}
		for _, i := range f.Perm(len(fields)) {
			target := fields[i]
			if attempts[target.location] >= maxAttempts {
				continue
			}
			original, sent := m.mutate(f, target)
			if original == nil || sent == nil {
				continue
			}
			attempts[target.location]++
			if original, sent = target.replace(original), target.replace(sent); isValid(s, original) && !isValid(s, sent) {
				attempts[target.location] = maxAttempts
				mutants = append(mutants, Mutant{m.kind, target.location, m.losesInformation, simulate.Data{Schema: uri, Data: original}, simulate.Data{Schema: uri, Data: sent}})
			}
		}
	}
	return append(mutants, Mutant{
		Kind: "malformed URI", Location: TopLevel, Original: simulate.Data{Schema: uri, Data: payload}, Sent: simulate.Data{Schema: f.malformURI(s.Key), Data: payload},
	})
}

func isValid(s *schema.Schema, payload any) bool {
	return len(validate.FindViolations(s, payload)) == 0
}

// listFields lists value and the declared values inside it. replace puts a value at path.
func listFields(node *schema.Node, value any, path schema.Path, replace func(any) any) []field {
	location := TopLevel
	if slices.ContainsFunc(path, func(segment schema.Segment) bool { return segment.Each }) {
		location = InArray
	} else if len(path) > 1 {
		location = Nested
	}
	fields := []field{{node, check.GetLimits(node), value, location, replace}}
	switch container := value.(type) {
	case []any:
		for i, item := range container {
			fields = append(fields, listFields(check.GetItemNode(node), item, path.AppendItems(), func(replacement any) any {
				return replace(slices.Replace(slices.Clone(container), i, i+1, replacement))
			})...)
		}
	case map[string]any:
		for _, key := range check.ListDeclaredKeys(node) {
			if member, present := container[key]; present {
				fields = append(fields, listFields(check.GetMemberNode(node, key), member, path.AppendKey(key), func(replacement any) any {
					return replace(withMember(container, key, replacement))
				})...)
			}
		}
	}
	return fields
}

func withMember(object map[string]any, key string, value any) map[string]any {
	object = maps.Clone(object)
	object[key] = value
	return object
}

func withoutMember(object map[string]any, key string) map[string]any {
	object = maps.Clone(object)
	delete(object, key)
	return object
}

// onValue restricts a mutation to the fields whose value has type T.
func onValue[T any](mutate func(Faker, field, T) (original, sent any)) func(Faker, field) (any, any) {
	return func(f Faker, target field) (any, any) {
		if value, ok := target.value.(T); ok {
			return mutate(f, target, value)
		}
		return nil, nil
	}
}

// onMember applies a mutation to an object and a random declared key for which isEligible holds.
func onMember(isEligible func(target field, key string, member any) bool, mutate func(f Faker, object map[string]any, key string) (original, sent any)) func(Faker, field) (any, any) {
	return onValue(func(f Faker, target field, object map[string]any) (any, any) {
		keys := slices.DeleteFunc(check.ListDeclaredKeys(target.node), func(key string) bool { return !isEligible(target, key, object[key]) })
		if len(keys) == 0 {
			return nil, nil
		}
		return mutate(f, object, simulate.PickOne(f, keys...))
	})
}

// onFormat restricts a mutation to the strings whose schema has format.
func onFormat(format string, mutate func(Faker, string) (original, sent any)) func(Faker, field) (any, any) {
	return onValue(func(f Faker, target field, text string) (any, any) {
		if target.limits.Format != format {
			return nil, nil
		}
		return mutate(f, text)
	})
}

func isInteger(number json.Number) bool { return !strings.ContainsAny(string(number), ".eE") }

func (f Faker) malformURI(key schema.Key) string {
	name, version := key.Vendor+"/"+key.Name, key.Version.String()
	prefix := "iglu:" + name + "/jsonschema/"
	return simulate.PickOne(f,
		name+"/jsonschema/"+version, "iglu://"+name+"/jsonschema/"+version, "Iglu:"+name+"/jsonschema/"+version, "iglu:"+name+"/"+version,
		prefix+strings.ReplaceAll(version, "-", "."), prefix+strings.ReplaceAll(version, "-", "_"), prefix+"v"+version, prefix+version+".json", prefix+version+" ",
		"https://example.com/schemas/"+name+"/jsonschema/"+version)
}
