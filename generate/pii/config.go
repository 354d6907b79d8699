// Package pii reads the configuration of Snowplow's PII pseudonymisation enrichment.
package pii

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/snowmend/snowmend/internal/hint"
	"github.com/snowmend/snowmend/internal/hocon"
	"github.com/snowmend/snowmend/schema"
	"github.com/snowmend/snowmend/schema/table"
)

var (
	hashFunctions = []string{"MD2", "MD5", "SHA-1", "SHA-256", "SHA-384", "SHA-512"}
	jsonFields    = []string{"unstruct_event", "contexts", "derived_contexts"}
)

// Config lists the fields that the pipeline hashes, and its hash function. The zero Config hashes nothing.
type Config struct {
	Hash string `json:"Hash"` // MD2, MD5, SHA-1, SHA-256, SHA-384 or SHA-512
	Salt string `json:"-"`    // empty if the file leaves it out
	// AnonymousOnly means that the pipeline hashes only events sent with the SP-Anonymous header.
	AnonymousOnly bool     `json:"AnonymousOnly"`
	Columns       []string `json:"Columns"` // atomic columns
	Rules         []Rule   `json:"Rules"`
	// Secrets are the values that the file takes from the environment, which logs must hide.
	Secrets []string `json:"-"`
}

// Rule selects the values to hash in events or entities of some schemas.
type Rule struct {
	Field    string           `json:"Field"` // unstruct_event, contexts or derived_contexts
	Schema   schema.Criterion `json:"Schema"`
	JSONPath string           `json:"JSONPath"`
}

type document struct {
	Schema string
	Data   struct {
		Enabled       *bool
		AnonymousOnly bool
		Parameters    parameters
	}
}

type parameters struct {
	PII      []entry
	Strategy struct {
		Pseudonymize struct{ HashFunction, Salt string }
	}
}

type entry struct {
	POJO *struct{ Field string }
	JSON *struct{ Field, SchemaCriterion, JSONPath string }
}

// Load reads the enrichment's HOCON or JSON file, or a file with only its parameters object. A disabled enrichment returns an empty Config.
func Load(path string) (*Config, error) {
	source, err := hocon.ReadFile(path)
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		// The path is not shown: it may be the salt, set by mistake.
		return nil, fmt.Errorf(`cannot read the PII enrichment's file: %w; set pii to the file's path, or to none`, pathError.Err)
	} else if err != nil {
		return nil, err
	}
	var file configFile = &document{}
	if !source.HasKey("schema") && !source.HasKey("data") && (source.HasKey("pii") || source.HasKey("strategy")) {
		file = &bareParameters{}
	}
	if err := source.DecodeInto(file); err != nil {
		return nil, err
	}
	config, err := file.buildConfig()
	if err != nil {
		return nil, source.WrapError(err)
	}
	config.Secrets = source.ListSecrets()
	return config, nil
}

// configFile is either form of the file.
type configFile interface{ buildConfig() (*Config, error) }

// bareParameters is the parameters object by itself. It may also have anonymousOnly, which the whole file has outside that object.
type bareParameters struct {
	parameters
	AnonymousOnly bool
}

func (b *bareParameters) buildConfig() (*Config, error) {
	config, err := b.parameters.buildConfig()
	if err == nil {
		config.AnonymousOnly = b.AnonymousOnly
	}
	return config, err
}

func (d *document) buildConfig() (*Config, error) {
	key, err := schema.ParseKey(d.Schema)
	switch {
	case err != nil || key.Name != "pii_enrichment_config" || key.Version.Model != 2:
		return nil, errors.New(`this is not a PII enrichment's configuration: it must have either "pii" and "strategy", ` +
			`or "data" and the "schema" iglu:com.snowplowanalytics.snowplow.enrichments/pii_enrichment_config/jsonschema/2-0-x`)
	case d.Data.Enabled == nil:
		return nil, errors.New(`data.enabled is missing; it must be true or false`)
	case !*d.Data.Enabled:
		return &Config{}, nil
	}
	config, err := d.Data.Parameters.buildConfig()
	if err != nil {
		return nil, fmt.Errorf("data.parameters.%w", err)
	}
	config.AnonymousOnly = d.Data.AnonymousOnly
	return config, nil
}

// buildConfig starts each error with the key that it is about.
func (p *parameters) buildConfig() (*Config, error) {
	if p.PII == nil {
		return nil, errors.New("pii, the list of fields to hash, is missing")
	}
	strategy := p.Strategy.Pseudonymize
	config := &Config{Hash: strategy.HashFunction, Salt: strategy.Salt}
	if !slices.Contains(hashFunctions, config.Hash) {
		return nil, fmt.Errorf("strategy.pseudonymize.hashFunction must be one of %s", strings.Join(hashFunctions, ", "))
	}
	for i, entry := range p.PII {
		if err := config.addEntry(entry); err != nil {
			return nil, fmt.Errorf("pii[%d]: %w", i, err)
		}
	}
	return config, nil
}

func (c *Config) addEntry(entry entry) error {
	if (entry.POJO == nil) == (entry.JSON == nil) {
		return errors.New(`needs either "pojo" or "json"`)
	}
	if entry.POJO != nil {
		if _, ok := table.LookupAtomicColumn(entry.POJO.Field); !ok {
			return fmt.Errorf("%q is not an atomic column", entry.POJO.Field)
		}
		c.Columns = append(c.Columns, strings.ToLower(entry.POJO.Field))
		return nil
	}
	rule := entry.JSON
	if !slices.Contains(jsonFields, rule.Field) {
		return fmt.Errorf("field must be one of %s, not %q%s", strings.Join(jsonFields, ", "), rule.Field, hint.FormatSuggestion(rule.Field, jsonFields))
	}
	criterion, err := schema.ParseCriterion(rule.SchemaCriterion)
	if err != nil {
		return fmt.Errorf("schemaCriterion: %w", err)
	}
	if rule.JSONPath == "" {
		return errors.New("jsonPath is missing")
	}
	c.Rules = append(c.Rules, Rule{Field: rule.Field, Schema: criterion, JSONPath: rule.JSONPath})
	return nil
}
