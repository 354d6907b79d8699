package evaluate

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
)

// Absent represents a missing value, as distinct from JSON null.
type Absent struct{}

// Difference is a pair of unequal values at Path. Either may be Absent.
type Difference struct {
	Path          string
	Before, After any
}

// DiffJSON compares two decoded JSON values located at path. It descends into objects and into arrays of equal length.
func DiffJSON(path string, before, after any) (differences []Difference) {
	oldMembers, wasObject := before.(map[string]any)
	newMembers, isObject := after.(map[string]any)
	oldItems, wasArray := before.([]any)
	newItems, isArray := after.([]any)
	switch {
	case wasObject && isObject:
		allMembers := maps.Clone(oldMembers)
		maps.Copy(allMembers, newMembers)
		for _, key := range slices.Sorted(maps.Keys(allMembers)) {
			differences = append(differences, DiffJSON(path+"."+key, getMember(oldMembers, key), getMember(newMembers, key))...)
		}
	case wasArray && isArray && len(oldItems) == len(newItems):
		for i := range oldItems {
			differences = append(differences, DiffJSON(fmt.Sprintf("%s[%d]", path, i), oldItems[i], newItems[i])...)
		}
	case !reflect.DeepEqual(before, after):
		return []Difference{{path, before, after}}
	}
	return differences
}

func getMember(object map[string]any, key string) any {
	if value, ok := object[key]; ok {
		return value
	}
	return Absent{}
}
