package pii

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const hoconParameters = `
  # Only the user id is hashed.
  pii = [
    { pojo.field = user_id }
  ]
  strategy.pseudonymize {
    hashFunction: SHA-256 // as in Enrich
    salt: unused
    salt: ${?PII_TEST_SALT}
  }`

func loadText(t *testing.T, text string) (*Config, error) {
	path := filepath.Join(t.TempDir(), "pii.hocon")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return Load(path)
}

func TestLoadReadsHOCONAndBareParameters(t *testing.T) {
	t.Setenv("PII_TEST_SALT", "pepper123")
	expected := &Config{Hash: "SHA-256", Salt: "pepper123", Columns: []string{"user_id"}, Secrets: []string{"pepper123"}}
	for _, text := range []string{
		hoconParameters,
		"{" + hoconParameters + "}",
		`schema = "iglu:com.snowplowanalytics.snowplow.enrichments/pii_enrichment_config/jsonschema/2-0-0"
		data { enabled = true, parameters {` + hoconParameters + "}}",
	} {
		actual, err := loadText(t, text)
		if diff := cmp.Diff(expected, actual); diff != "" {
			t.Error(text, diff, err)
		}
	}
}

func TestLoadErrorsShowNoSecret(t *testing.T) {
	t.Setenv("PII_TEST_SALT", "pepper123")
	_, err := loadText(t, strings.Replace(hoconParameters, "user_id", "${PII_TEST_SALT}", 1))
	if expected := `pii.hocon: pii[0]: "${PII_TEST_SALT}" is not an atomic column`; !strings.HasSuffix(fmt.Sprint(err), expected) {
		t.Errorf("error = %v, expected %s", err, expected)
	}
	if _, err := Load("pepper123"); err == nil || strings.Contains(err.Error(), "pepper") {
		t.Errorf("error = %v, expected one without the path", err)
	}
}

func TestBareParametersKeepAnonymousOnly(t *testing.T) {
	if config, err := loadText(t, "anonymousOnly = true"+hoconParameters); err != nil || !config.AnonymousOnly {
		t.Errorf("config = %+v, %v; expected AnonymousOnly", config, err)
	}
}
