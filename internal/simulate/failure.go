package simulate

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math/bits"
	"regexp"
	"slices"
	"strconv"

	"github.com/snowmend/snowmend/schema"
	"github.com/snowmend/snowmend/schema/validate"
)

// Failure is one failure entity.
type Failure struct {
	Type     string
	Schema   string // empty for null
	Data     any
	Problems []Problem
}

// Problem is one item of a failure's errors.
type Problem = map[string]any

func (e *enrichment) addFailure(kind, uri string, data any, problems ...Problem) {
	e.Failures = append(e.Failures, Failure{kind, uri, data, problems})
}

func (m EnrichmentFailure) buildFailure() Failure {
	problem := Problem{"message": "the enrichment could not use its input"}
	failure := Failure{Type: "EnrichmentError: " + m.ID, Schema: m.Schema, Problems: []Problem{problem}}
	if m.Field != "" {
		problem["source"] = m.Field
		failure.Data = map[string]any{m.Field: m.Value}
	}
	return failure
}

var versionRegexp = regexp.MustCompile(`\d+\.\d+\.\d+`)

const enrichArtifact = "snowplow-enrich-kinesis"

func (e Enriched) getEnrichVersion() string {
	etlVersion, _ := e.Atomic["v_etl"].(string)
	return cmp.Or(versionRegexp.FindString(etlVersion), "6.10.0")
}

// listDerivedEntities returns the failure entities, which Enrich puts first, and the other derived entities.
func (e Enriched) listDerivedEntities() (entities []Data) {
	for _, failure := range e.Failures {
		entities = append(entities, failure.BuildEntity(e.Atomic["etl_tstamp"], enrichArtifact, e.getEnrichVersion()))
	}
	return append(entities, e.Derived...)
}

// BuildEntity returns the failure entity that a component writes at timestamp.
func (f Failure) BuildEntity(timestamp any, componentName, componentVersion string) Data {
	problems := make([]any, len(f.Problems))
	for i, problem := range f.Problems {
		problems[i] = problem
	}
	data := map[string]any{
		"failureType": f.Type, "errors": problems, "schema": nil, "data": f.Data,
		"timestamp": timestamp, "componentName": componentName, "componentVersion": componentVersion,
	}
	if f.Schema != "" {
		data["schema"] = f.Schema
	}
	return Data{FailureURI, data}
}

var digestRegexp = regexp.MustCompile(`^([0-9a-f]{32}|[0-9a-f]{40}|[0-9a-f]{64}|[0-9a-f]{96}|[0-9a-f]{128})$`)

// ListProblems returns the violations of s by data, in the format of Enrich's validator.
// With exemptsDigests, for data that was valid before it was pseudonymised, a digest passes the keywords for strings.
func ListProblems(s *schema.Schema, data any, source string, exemptsDigests bool) []Problem {
	var problems []Problem
	for _, violation := range validate.FindViolations(s, data) {
		keyword, path, targets := violation.Keyword, violation.Path, []any{}
		if (keyword == "required" || keyword == "additionalProperties") && len(path) > 0 {
			path, targets = path[:len(path)-1], []any{path[len(path)-1].Key}
		}
		at := locateViolation(s, data, violation, path)
		if text, _ := at.value.(string); exemptsDigests && digestRegexp.MatchString(text) && slices.Contains([]string{"format", "pattern", "minLength", "maxLength"}, keyword) {
			continue
		}
		node := FindNode(s.Root, path)
		switch keyword {
		case "type":
			targets = []any{getJSONType(at.value), "another type"}
			if bits.OnesCount8(uint8(node.Types)) > 1 {
				keyword = "unionType"
			}
		case "format":
			targets = []any{node.Format, "pattern"}
			if special, ok := map[string]string{"date": "dateTime", "date-time": "dateTime", "uuid": "uuid", "email": "format"}[node.Format]; ok {
				keyword, targets = special, []any{at.value, node.Format}
			}
		default:
			if limit := formatLimit(node, keyword); limit != "" {
				targets = []any{limit}
			}
		}
		problems = append(problems, Problem{
			"message": fmt.Sprintf("%s: breaks %s %v", at.path, keyword, targets),
			"source":  source, "path": at.path, "keyword": keyword, "targets": targets,
		})
	}
	return problems
}

// pathMatch is one value matched by a path with [*].
type pathMatch struct {
	path            string
	value           any
	isolatedPayload any // the payload, with each array on the path reduced to the matched item
}

// locateViolation finds the array items that a violation is about, since Enrich reports their indexes.
func locateViolation(s *schema.Schema, data any, violation validate.Violation, path schema.Path) pathMatch {
	candidates := findPathMatches(data, path)
	if len(candidates) == 0 {
		return pathMatch{path: "$"}
	}
	found := 0
	if len(candidates) > 1 {
		found = max(0, slices.IndexFunc(candidates, func(candidate pathMatch) bool {
			return slices.ContainsFunc(validate.FindViolations(s, candidate.isolatedPayload), func(other validate.Violation) bool {
				return other.Keyword == violation.Keyword && slices.Equal(other.Path, violation.Path)
			})
		}))
	}
	candidates[found].path = "$" + candidates[found].path
	return candidates[found]
}

func findPathMatches(value any, path schema.Path) []pathMatch {
	if len(path) == 0 {
		return []pathMatch{{value: value, isolatedPayload: value}}
	}
	var found []pathMatch
	if items, ok := value.([]any); ok && path[0].Each {
		for i, item := range items {
			for _, child := range findPathMatches(item, path[1:]) {
				found = append(found, pathMatch{fmt.Sprintf("[%d]%s", i, child.path), child.value, []any{child.isolatedPayload}})
			}
		}
	}
	if members, ok := value.(map[string]any); ok && !path[0].Each {
		key := path[0].Key
		for _, child := range findPathMatches(members[key], path[1:]) {
			isolated := CloneJSON(members).(map[string]any)
			isolated[key] = child.isolatedPayload
			found = append(found, pathMatch{"." + key + child.path, child.value, isolated})
		}
	}
	return found
}

// FindNode returns the schema at path, or an empty schema.
func FindNode(node *schema.Node, path schema.Path) *schema.Node {
	for _, segment := range path {
		if node != nil && segment.Each {
			node = node.Items
		} else {
			node = node.FindProperty(segment.Key)
		}
	}
	if node == nil {
		return &schema.Node{}
	}
	return node
}

func formatLimit(node *schema.Node, keyword string) string {
	counts := map[string]*int{"maxLength": node.MaxLength, "minLength": node.MinLength, "maxItems": node.MaxItems, "minItems": node.MinItems}
	switch {
	case counts[keyword] != nil:
		return strconv.Itoa(*counts[keyword])
	case keyword == "pattern" && node.Pattern != nil:
		return *node.Pattern
	case keyword == "enum":
		return fmt.Sprint(node.Enum)
	}
	return string(map[string]json.Number{"maximum": node.Maximum, "minimum": node.Minimum, "multipleOf": node.MultipleOf}[keyword])
}

func getJSONType(value any) string {
	switch value.(type) {
	case nil:
		return "null"
	case bool:
		return "boolean"
	case json.Number:
		return "number"
	case string:
		return "string"
	case []any:
		return "array"
	}
	return "object"
}

// FormatInteger returns n as a JSON number.
func FormatInteger[N int | int64](n N) json.Number {
	return json.Number(strconv.FormatInt(int64(n), 10))
}
