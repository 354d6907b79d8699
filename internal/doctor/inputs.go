package doctor

import (
	"context"
	"errors"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/snowmend/snowmend/generate/pii"
	"github.com/snowmend/snowmend/schema"
	"github.com/snowmend/snowmend/schema/iglu"
	"github.com/snowmend/snowmend/templates"
)

// CheckRegistries checks that every registry responds.
func CheckRegistries(ctx context.Context, resolver *iglu.Resolver) Finding {
	const check = "iglu"
	// No registry has this schema, so each of them is asked.
	if _, err := resolver.FetchSchema(ctx, sampleKey); err != nil && !errors.Is(err, schema.ErrNotFound) {
		return NewErrorFinding(check, err)
	}
	keys, err := resolver.ListKeys(ctx)
	switch {
	case err != nil:
		return NewFinding(check, Warning, "every registry responds, but not all list their schemas: %v", err)
	case len(keys) == 0:
		return NewFinding(check, Warning, "every registry responds, but none lists a schema. A static registry never does; an Iglu Server hides them from a wrong apikey")
	}
	return NewFinding(check, OK, "every registry responds; they list %s", english.Plural(len(keys), "schema", ""))
}

// CheckPII checks that recovered data can be hashed as the pipeline does it. The dialect is nil if it is not known.
func CheckPII(config *pii.Config, dialect *templates.Dialect) Finding {
	const check = "pii"
	if len(config.Rules)+len(config.Columns) == 0 {
		return NewFinding(check, OK, "the pipeline hashes nothing, so recovered data is stored as it was tracked")
	}
	if config.Salt == "" {
		return NewFinding(check, Warning, "there is no salt, so data that needs hashing cannot be staged or applied; set SNOWMEND_PII_SALT")
	}
	if dialect != nil && !slices.Contains(dialect.Hashes, config.Hash) {
		return NewFinding(check, Warning, "%s cannot do %s, so a rule whose data needs hashing will be refused", dialect.Title, config.Hash)
	}
	for _, rule := range config.Rules {
		if _, err := rule.ParsePaths(); err != nil {
			return NewFinding(check, Warning, "%v. Rules for that schema will be refused until your copy of the file has a simpler JSON path", err)
		}
	}
	return NewFinding(check, OK, "%s, on %s and %s", config.Hash, english.Plural(len(config.Columns), "column", ""), english.Plural(len(config.Rules), "JSON path", ""))
}
