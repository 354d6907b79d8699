package settings

import (
	"cmp"
	"os"

	"github.com/snowmend/snowmend/generate/pii"
	"github.com/snowmend/snowmend/internal/exit"
	"github.com/snowmend/snowmend/schema/iglu"
)

// NewResolver creates the resolver for the iglu setting and passes its credentials to addSecrets.
func (s *Settings) NewResolver(addSecrets func(...string)) (*iglu.Resolver, error) {
	if err := s.RequireKeys("iglu"); err != nil {
		return nil, err
	}
	resolver, err := iglu.NewResolver(s.Iglu)
	if err != nil {
		return nil, s.WrapError("iglu", err)
	}
	addSecrets(resolver.ListSecrets()...)
	return resolver, nil
}

// LoadPII loads the pii setting, which has no default, and passes its secrets to addSecrets. SNOWMEND_PII_SALT overrides the file's salt.
func (s *Settings) LoadPII(addSecrets func(...string)) (*pii.Config, error) {
	if s.PII == "" {
		return nil, exit.Usage.Errorf("pii is not set. Failed events hold clear text where the good table may hold hashes, " +
			"so say which it is:\n  pii: FILE   the file of the pipeline's PII pseudonymization enrichment\n  pii: none   the pipeline does not use it\n" +
			"Put that in snowmend.yaml, pass --pii or set SNOWMEND_PII")
	}
	if s.PII == NoPII {
		return &pii.Config{}, nil
	}
	config, err := pii.Load(s.PII)
	if err != nil {
		return nil, s.WrapError("pii", err)
	}
	addSecrets(append(config.Secrets, config.Salt)...)
	config.Salt = cmp.Or(os.Getenv("SNOWMEND_PII_SALT"), config.Salt)
	return config, nil
}
