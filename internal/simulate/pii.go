package simulate

import (
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/hex"
	"fmt"
	"hash"
	"slices"

	"github.com/snowmend/snowmend/generate/pii"
	"github.com/snowmend/snowmend/schema"
)

var hashes = map[string]func() hash.Hash{
	"MD5": md5.New, "SHA-1": sha1.New, "SHA-256": sha256.New, "SHA-384": sha512.New384, "SHA-512": sha512.New,
}

// applyPIIRules hashes the valid parts of the event. Failure entities keep their clear text.
func (e *enrichment) applyPIIRules() error {
	if len(e.PII.Columns)+len(e.PII.Rules) > 0 && hashes[e.PII.Hash] == nil {
		return fmt.Errorf("the hash %q is not modelled", e.PII.Hash)
	}
	for _, column := range e.PII.Columns {
		if value, ok := e.Atomic[column]; ok {
			e.Atomic[column] = e.hashString(value)
		}
	}
	parts := map[string][]Data{"contexts": e.Entities, "derived_contexts": e.Derived}
	if e.Event != nil {
		parts["unstruct_event"] = []Data{*e.Event}
		e.Event = &parts["unstruct_event"][0]
	}
	for _, rule := range e.PII.Rules {
		paths, err := rule.ParsePaths()
		if err != nil {
			return err
		}
		items := parts[rule.Field]
		for i := range items {
			if key, _ := schema.ParseKey(items[i].Schema); rule.Schema.MatchesKey(key) {
				for _, path := range paths {
					items[i].Data = e.hashPath(items[i].Data, path)
				}
			}
		}
	}
	return nil
}

// hashPath copies a value, with the strings at a path hashed, and those directly in an array there.
func (e *enrichment) hashPath(value any, path []pii.Selector) any {
	if len(path) == 0 {
		if items, ok := value.([]any); ok {
			return mapChildren(items, e.hashString)
		}
		return e.hashString(value)
	}
	step, rest := path[0], path[1:]
	value = mapChildren(value, func(child any) any {
		if step.Deep {
			child = e.hashPath(child, path)
		}
		if step.All {
			child = e.hashPath(child, rest)
		}
		return child
	})
	switch value := value.(type) {
	case []any:
		if step.Index != nil && *step.Index >= 0 && *step.Index < len(value) {
			value[*step.Index] = e.hashPath(value[*step.Index], rest)
		}
	case map[string]any:
		lacksKey := func(key string) bool { _, isPresent := value[key]; return !isPresent }
		if member, ok := value[step.Key]; ok && !slices.ContainsFunc(step.RequiredKeys, lacksKey) && !step.All && step.Index == nil {
			value[step.Key] = e.hashPath(member, rest)
		}
	}
	return value
}

func (e *enrichment) hashString(value any) any {
	text, ok := value.(string)
	if !ok {
		return value
	}
	sum := hashes[e.PII.Hash]()
	sum.Write([]byte(text + e.PII.Salt))
	return hex.EncodeToString(sum.Sum(nil))
}
