package generate

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"strings"

	"github.com/snowmend/snowmend/generate/expr"
	"github.com/snowmend/snowmend/generate/recipe"
	"github.com/snowmend/snowmend/generate/route"
	"github.com/snowmend/snowmend/generate/store"
	"github.com/snowmend/snowmend/schema"
	"github.com/snowmend/snowmend/schema/table"
)

// ComputeDigest is a short hash of values' JSON.
func ComputeDigest(values ...any) string {
	hash := sha256.New()
	if err := json.NewEncoder(hash).Encode(values); err != nil {
		panic(err) // callers pass only plain data
	}
	return hex.EncodeToString(hash.Sum(nil))[:16]
}

// ComputeRuleHashes returns a hash of each rule that ignores its position, formatting and examples.
func ComputeRuleHashes(rules []recipe.Rule) []string {
	return expr.MapSlice(rules, func(rule recipe.Rule) string { return ComputeDigest(rule) })
}

// ComputeSchemaHash returns a hash of the content of schemas.
func ComputeSchemaHash(schemas *schema.Set) string {
	var documents []any
	for _, key := range schemas.ListKeys() {
		documents = append(documents, key, schemas.FindSchema(key).Raw, schemas.FindSchema(key).SupersededBy)
	}
	return ComputeDigest(documents...)
}

// HasHash reports whether hash is this plan's, computed with or without catalog names, which a column export may lack.
func (p *Plan) HasHash(hash string) bool { return hash == p.Hash || hash == p.hashWithoutCatalogs }

// computePlanHash leaves out the columns that only pass through, since loaders add those at any time.
func computePlanHash(in Input, routes route.Routes, layout *store.Layout, withCatalogs bool) string {
	formatName := func(table table.Name) string {
		if !withCatalogs {
			table.Catalog = ""
		}
		return strings.ToLower(table.String())
	}
	written := map[string]string{}
	for _, r := range routes {
		for _, d := range []*store.Destination{layout.GetColumns(r).Event, layout.GetColumns(r).Entity} {
			if d != nil {
				written[d.Column] = in.Dialect.TypeName(layout.Table.FindColumn(d.Column).Type)
			}
		}
		if r.Action == route.RepairAtomic {
			written[r.Target.Key.Name] += ComputeDigest(r.Target.Root)
		}
	}
	inputs := []any{in.Dialect.Name, ComputeRuleHashes(in.Rules), ComputeSchemaHash(in.Schemas), formatName(in.Good.Name), formatName(in.Failed.Name), written,
		in.Window.Since.UnixMicro(), in.Window.Until.UnixMicro(), in.Lookback, in.PII, in.SkipSchemas, in.KeepLoadTstamp}
	if in.AddColumns { // appended only when set, so that the hashes of other plans stay valid
		inputs = append(inputs, "add_columns")
	}
	if in.AllowPossibleDuplicates {
		inputs = append(inputs, "allow_possible_duplicates")
	}
	return ComputeDigest(inputs...)
}
