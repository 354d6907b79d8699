package suggest

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/iancoleman/strcase"

	"github.com/snowmend/snowmend/generate/check"
	"github.com/snowmend/snowmend/internal/hint"
	"github.com/snowmend/snowmend/internal/simulate"
	"github.com/snowmend/snowmend/naming"
	"github.com/snowmend/snowmend/schema"
	"github.com/snowmend/snowmend/schema/iglu"
	"github.com/snowmend/snowmend/schema/table"
)

// target is a schema that failures might be recovered as.
type target struct {
	key    schema.Key
	schema *schema.Schema // the key's, or the one that supersedes it
	// dropsKeys is true if the schema accepts undeclared properties of the samples, which a loader would not store.
	dropsKeys bool
	// stripsNulls is true if the loader removed the null members of the samples.
	stripsNulls bool
	// atomicColumns and atomicKeyword are set only for the failures of an atomic field.
	atomicColumns []string
	atomicKeyword string
}

// buildPayload returns the payload of s as the first step of a rule reads it.
func (t *target) buildPayload(s sample) any {
	if t.isAtomic() {
		return t.buildAtomicPayload(s)
	}
	return t.restoreNulls(s.data)
}

// diagnoseSample lists the findings of payload, which buildPayload or an evaluation returned.
func (t *target) diagnoseSample(payload any) diagnosis {
	if t.isAtomic() {
		return t.diagnoseAtomic(payload, t.diagnosePayload(payload))
	}
	return t.diagnosePayload(payload)
}

// registry holds the sources of candidate targets.
type registry struct {
	resolver    *iglu.Resolver
	good        *table.Table
	listed      func() []schema.Key
	stripsNulls bool
}

// chooseTarget sets d.target. If the error is in the registries and not the data, it proposes no other name and no discard.
func (r registry) chooseTarget(ctx context.Context, d *draft, redact func(string) string) error {
	found, err := r.listVersions(ctx, d.tracked)
	if err != nil {
		return err
	}
	if len(found) == 0 || found[0].key != d.tracked {
		switch _, err := r.resolver.FetchSchema(ctx, d.tracked); {
		case errors.Is(err, iglu.ErrNoIgluCentral):
			d.blockingReason = "No registry has this schema: " + iglu.ErrNoIgluCentral.Error() + "."
			return nil
		case errors.Is(err, schema.ErrInvalidSchema):
			d.schemaError = "The schema itself is invalid, so the data was never validated: " + redact(err.Error()) + "."
			if d.selectBestTarget(found); d.target == nil {
				d.blockingReason = d.schemaError + " Once it is corrected, run suggest again."
			}
			return nil
		}
	}
	if found == nil {
		found, err = r.findSimilarTargets(ctx, d.tracked)
	}
	if d.selectBestTarget(found); d.target == nil && d.hasMalformedURI() {
		d.blockingReason = `The URI is malformed, and no registry has a schema like it that takes the data. Write a rule that names the right one in "to".`
	}
	return err
}

// findSimilarTargets lists the versions of the schemas whose name the tracked one may be a typo of, the nearest first.
func (r registry) findSimilarTargets(ctx context.Context, tracked schema.Key) (found []target, err error) {
	for _, similarKey := range r.listSimilarKeys(tracked) {
		more, err := r.listVersions(ctx, similarKey)
		if err != nil {
			return nil, err
		}
		found = append(found, more...)
	}
	return found, nil
}

func (r registry) listVersions(ctx context.Context, near schema.Key) (found []target, err error) {
	all := near.ToCriterion()
	all.Version = schema.Version{Model: schema.Any, Revision: schema.Any, Addition: schema.Any}
	// A registry that cannot list is probed, which stops at a gap, so the very version is asked for too.
	for _, criteria := range []schema.Criterion{all, near.ToCriterion()} {
		if slices.ContainsFunc(found, func(t target) bool { return t.key == near }) {
			break
		}
		set, err := r.resolver.CollectSchemas(ctx, []schema.Criterion{criteria})
		if errors.Is(err, iglu.ErrUnreachable) || ctx.Err() != nil {
			return nil, err
		}
		for _, key := range set.ListMatching(criteria) {
			if newer := set.FindSchema(key).SupersededBy; newer == nil {
				found = append(found, target{key: key, schema: set.FindSchema(key), stripsNulls: r.stripsNulls})
			} else if key == near {
				found = append(found, target{key: key, schema: set.FindSchema(key.WithVersion(*newer)), stripsNulls: r.stripsNulls})
			}
		}
	}
	slices.SortFunc(found, func(a, b target) int {
		return slices.Compare(computeVersionDistance(near.Version, a.key.Version), computeVersionDistance(near.Version, b.key.Version))
	})
	return found, nil
}

// computeVersionDistance puts the same model first, as it shares a column, and then later versions before earlier ones.
func computeVersionDistance(from, to schema.Version) []int {
	models := max(to.Model-from.Model, from.Model-to.Model)
	if to.Compare(from) < 0 {
		return []int{models, 1, -to.Revision, -to.Addition}
	}
	return []int{models, 0, to.Revision, to.Addition}
}

// listSimilarKeys lists the vendors and names close to a key's, the closest first. Those guessed from columns may not exist.
func (r registry) listSimilarKeys(tracked schema.Key) []schema.Key {
	const maxCandidates = 6
	isSimilar := func(sent, known string) bool {
		_, isNear := hint.FindNearest(normalizeName(sent), []string{normalizeName(known)})
		return isNear
	}
	var keys []schema.Key
	for _, key := range slices.Concat(r.listed(), keysOfColumns(r.good, tracked)) {
		key.Version = tracked.Version
		if key != tracked && isSimilar(tracked.Vendor, key.Vendor) && isSimilar(tracked.Name, key.Name) && !slices.Contains(keys, key) {
			keys = append(keys, key)
		}
	}
	edits := func(key schema.Key) int { return levenshtein.ComputeDistance(tracked.String(), key.String()) }
	slices.SortStableFunc(keys, func(a, b schema.Key) int { return cmp.Compare(edits(a), edits(b)) })
	return keys[:min(len(keys), maxCandidates)]
}

// keysOfColumns infers schema keys from column names, for registries that cannot list their schemas.
// A column does not show where its vendor ends or how it was punctuated, so one half has to be as tracked.
func keysOfColumns(table *table.Table, tracked schema.Key) (keys []schema.Key) {
	selfDescribing := regexp.MustCompile(`^(?:contexts|unstruct_event)_(.+?)(?:_\d+_\d+)?_\d+$`)
	add := func(vendor, name string) {
		keys = append(keys, schema.Key{Vendor: vendor, Name: name, Format: "jsonschema"})
	}
	for _, column := range table.Columns {
		parts := selfDescribing.FindStringSubmatch(strings.ToLower(column.Name))
		if parts == nil {
			continue
		}
		if name, ok := strings.CutPrefix(parts[1], naming.NormalizeVendor(tracked.Vendor)+"_"); ok {
			for _, variant := range []string{name, strings.ReplaceAll(name, "_", "-"), strcase.ToLowerCamel(name), strcase.ToCamel(name)} {
				add(tracked.Vendor, variant)
			}
		}
		if vendor, ok := strings.CutSuffix(parts[1], "_"+naming.NormalizeSchemaName(tracked.Name)); ok {
			add(strings.ReplaceAll(vendor, "_", "."), tracked.Name)
			add(strings.ReplaceAll(strings.Replace(vendor, "_", ".", 1), "_", "-"), tracked.Name)
		}
	}
	return keys
}

// selectBestTarget sets d.target to the highest-scoring target. A lossless repair counts double.
// A tie goes to the tracked version if only its values need converting, and otherwise to a version under which the data is valid.
func (d *draft) selectBestTarget(targets []target) {
	var trackedRoot *schema.Node
	if len(targets) > 0 && targets[0].key == d.tracked {
		trackedRoot, d.trackedTarget = targets[0].schema.Root, &targets[0]
	}
	best := []float64{-1}
	for _, t := range targets {
		score := []float64{0, 0}
		for _, s := range d.samples {
			payload := t.restoreNulls(s.data)
			t.dropsKeys = t.dropsKeys || t.key != d.tracked && t.dropsProperties(payload, trackedRoot)
		}
		if t.dropsKeys && trackedRoot != nil {
			continue
		}
		for _, s := range d.samples {
			found := t.diagnosePayload(t.restoreNulls(s.data))
			repairable, losslessly := found.checkRepairable()
			score[0] += s.weight * (boolToFloat(repairable) + boolToFloat(losslessly && !t.dropsKeys))
			score[1] += s.weight * boolToFloat(len(found) == 0 || t.key == d.tracked && !slices.ContainsFunc(found, finding.indicatesOtherVersion))
		}
		if slices.Compare(score, best) > 0 && (score[0] > 0 || t.key == d.tracked) {
			best, d.target = score, &t
		}
	}
}

// indicatesOtherVersion reports whether f is an undeclared key or a null, which is typical of data sent with the wrong version.
func (f finding) indicatesOtherVersion() bool { return f.Keyword == "additionalProperties" || f.isNull }

func boolToFloat(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}

// dropsProperties reports whether a payload passes the target only by a property being ignored, which the tracked schema, if any, would not ignore.
func (t *target) dropsProperties(payload any, trackedRoot *schema.Node) (drops bool) {
	walkObjects(t.schema.Root, payload, nil, func(o object) {
		for _, undeclaredKey := range o.listUndeclaredKeys() {
			path := o.path.AppendKey(undeclaredKey)
			_, renamed := o.findClosestProperty(undeclaredKey, t.key.Name)
			ignored := len(check.ListDeclaredKeys(o.node)) > 0 && check.GetMemberNode(o.node, undeclaredKey) != check.Forbidden && !renamed && o.members[undeclaredKey] != nil
			drops = drops || ignored && (trackedRoot == nil || isDeclared(trackedRoot, path) || check.GetNodeAt(trackedRoot, path) == check.Forbidden)
		}
	})
	return drops
}

// restoreNulls adds the required nulls that a loader stripped from payload, as that warehouse's SQL assumes them present.
func (t *target) restoreNulls(payload any) any {
	if !t.stripsNulls {
		return payload
	}
	payload = simulate.CloneJSON(payload)
	walkObjects(t.schema.Root, payload, nil, func(o object) {
		for _, name := range check.ListDeclaredKeys(o.node) {
			if o.members[name] == nil && check.RequiresKey(o.node, name) && check.AdmitsNull(check.GetMemberNode(o.node, name)) {
				o.members[name] = nil
			}
		}
	})
	return payload
}
