// Package settings merges flags, the environment and snowmend.yaml, and parses times and durations.
package settings

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"net/url"
	"strings"
	"time"
	"unicode"

	"github.com/dustin/go-humanize"

	"github.com/snowmend/snowmend/internal/exit"
	"github.com/snowmend/snowmend/internal/yamlfile"
	"github.com/snowmend/snowmend/schema"
)

// FileName is the settings file that is read from the working directory.
const FileName = "snowmend.yaml"

// NoPII is the pii setting of a pipeline that hashes nothing.
const NoPII = "none"

const (
	defaultTimeout  = time.Hour
	defaultMaxBytes = 1 << 40
)

// Flags are the settings as given on the command line.
type Flags struct {
	Config        string   `placeholder:"FILE" env:"SNOWMEND_CONFIG" help:"The settings file (default: snowmend.yaml, if there is one)."`
	Warehouse     string   `placeholder:"ADDRESS" help:"duckdb:FILE, bigquery://PROJECT, snowflake://CONNECTION, databricks://PROFILE/WAREHOUSE_ID, trino://USER@HOST:PORT/CATALOG or athena://WORKGROUP/CATALOG."`
	Good          string   `placeholder:"TABLE" help:"The good events table, such as atomic.events."`
	Failed        string   `placeholder:"TABLE" help:"The failed events table."`
	Iglu          []string `placeholder:"REGISTRY" help:"A resolver file, a directory that contains schemas/, or a registry's URL."`
	PII           string   `name:"pii" placeholder:"FILE|none" help:"The pipeline's PII enrichment file, or none."`
	SkipSchemas   []string `placeholder:"URI" help:"The good loader's skipSchemas."`
	LegacyColumns []string `placeholder:"URI" help:"The BigQuery loader's legacyColumns."`
	Dialect       string   `placeholder:"NAME" help:"For sql without a connection: duckdb, bigquery, snowflake, databricks, trino or athena."`
	Columns       []string `placeholder:"FILE" help:"For sql without a connection: exports of INFORMATION_SCHEMA.COLUMNS."`
	Endpoint      string   `placeholder:"URL" help:"A private link or emulator, instead of the warehouse's default address."`
	Impersonate   string   `placeholder:"EMAIL" help:"A BigQuery service account to act as."`
	Timeout       string   `placeholder:"DURATION" help:"The longest that one statement may run (default: 1h)."`
	MaxBytes      string   `placeholder:"SIZE|none" help:"The most that BigQuery may bill for a whole run (default: 1TiB)."`
}

// Settings are the values of flags, the environment and the file, in that order of precedence.
// Their paths are relative to the working directory.
type Settings struct {
	File string // the file that was read, if any

	Warehouse, Good, Failed    string
	Iglu                       []string
	PII                        string // a file, or NoPII
	SkipSchemas, LegacyColumns []schema.Criterion
	Dialect                    string
	Columns                    []string
	Endpoint, Impersonate      string
	Timeout                    time.Duration
	MaxBytes                   int64 // 0 for no cap

	origins map[string]yamlfile.Position
}

// Load resolves the settings. Its error lists every invalid value, with its position.
func Load(flags Flags) (*Settings, error) {
	l := loader{origins: map[string]yamlfile.Position{}}
	if err := l.readFile(flags.Config); err != nil {
		return nil, exit.Usage.MarkError(err)
	}
	s := &Settings{
		File:          l.file,
		Warehouse:     resolveValue(&l, "warehouse", flags.Warehouse, "", l.resolveAddress),
		Good:          resolveValue(&l, "good", flags.Good, "", parseVerbatim),
		Failed:        resolveValue(&l, "failed", flags.Failed, "", parseVerbatim),
		Iglu:          resolveList(&l, "iglu", flags.Iglu, l.resolveRegistry),
		PII:           resolveValue(&l, "pii", flags.PII, "", l.resolvePIIPath),
		SkipSchemas:   resolveList(&l, "skip_schemas", flags.SkipSchemas, schema.ParseCriterion),
		LegacyColumns: resolveList(&l, "legacy_columns", flags.LegacyColumns, schema.ParseCriterion),
		Dialect:       resolveValue(&l, "dialect", flags.Dialect, "", parseLowerCase),
		Columns:       resolveList(&l, "columns", flags.Columns, l.resolvePath),
		Endpoint:      resolveValue(&l, "endpoint", flags.Endpoint, "", parseEndpoint),
		Impersonate:   resolveValue(&l, "impersonate", flags.Impersonate, "", parseVerbatim),
		Timeout:       resolveValue(&l, "timeout", flags.Timeout, defaultTimeout, parseTimeout),
		MaxBytes:      resolveValue(&l, "max_bytes", flags.MaxBytes, defaultMaxBytes, parseSize),
		origins:       l.origins,
	}
	l.checkKeys()
	if err := l.GetError(); err != nil {
		return nil, exit.Usage.MarkError(err)
	}
	return s, nil
}

// RequireKeys returns a usage error that explains how to set each of keys that is unset.
func (s *Settings) RequireKeys(keys ...string) error {
	var missing []error
	for _, key := range keys {
		if _, set := s.origins[key]; !set {
			missing = append(missing, fmt.Errorf("%s is not set; add \"%[1]s: %s\" to %s, pass %s or set %s",
				key, examples[key], cmp.Or(s.File, FileName), formatFlagName(key), formatVariableName(key)))
		}
	}
	if len(missing) > 0 && s.File == "" {
		missing = append(missing, errors.New(`there is no `+FileName+` in this directory; "snowmend init" writes one`))
	}
	return exit.Usage.MarkError(errors.Join(missing...))
}

// WrapError wraps err in a usage error prefixed with the position of setting key. It returns nil if err is nil.
func (s *Settings) WrapError(key string, err error) error {
	if err == nil {
		return nil
	}
	return exit.Usage.Errorf("%s: %w", cmp.Or(s.origins[key].String(), key), err)
}

var examples = map[string]string{
	"warehouse": "bigquery://PROJECT", "good": "atomic.events", "failed": "atomic_failed.events",
	"iglu": "resolver.json", "pii": "pii_enrichment.json", "dialect": "bigquery", "columns": "columns.csv",
}

func parseVerbatim(text string) (string, error)  { return text, nil }
func parseLowerCase(text string) (string, error) { return strings.ToLower(text), nil }

func parseEndpoint(text string) (string, error) {
	address, err := url.Parse(text)
	if err != nil || address.Host == "" || address.Scheme != "https" && address.Scheme != "http" {
		return "", errors.New("the endpoint must be a URL that starts with https:// or http://")
	}
	return text, nil
}

func parseTimeout(text string) (time.Duration, error) {
	limit, err := ParseAge(text)
	if err == nil && limit < time.Second {
		err = errors.New("the timeout must be at least 1s")
	}
	return limit, err
}

func parseSize(text string) (int64, error) {
	if strings.EqualFold(text, "none") {
		return 0, nil
	}
	// The parser drops commas, so it would take 1,5TB for 15TB.
	commaBeforeUnit := strings.Contains(text, ",") && strings.ContainsFunc(text, unicode.IsLetter)
	bytes, err := humanize.ParseBytes(text)
	if err != nil || commaBeforeUnit || bytes == 0 || bytes > math.MaxInt64 {
		return 0, fmt.Errorf("%q is not a size; write one such as 500GB or 1.5TiB, or none for no cap", text)
	}
	return int64(bytes), nil
}
