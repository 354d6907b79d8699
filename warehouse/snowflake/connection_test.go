package snowflake

import (
	"crypto"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/snowflakedb/gosnowflake/v2"
	"github.com/youmark/pkcs8"

	"github.com/snowmend/snowmend/warehouse"
)

const secret = `s3cr.t+$&/?%41(`

func generateKeyFiles(t *testing.T) (*rsa.PrivateKey, map[string]string) {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	requireNoError(t, err)
	plain, err := x509.MarshalPKCS8PrivateKey(key)
	requireNoError(t, err)
	encrypted, err := pkcs8.MarshalPrivateKey(key, []byte(secret), nil)
	requireNoError(t, err)
	encode := func(kind string, der []byte) string {
		return string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}))
	}
	return key, map[string]string{
		"plain.p8":     "\uFEFF" + strings.ReplaceAll(encode("PRIVATE KEY", plain), "\n", "\r\n"),
		"encrypted.p8": encode("ENCRYPTED PRIVATE KEY", encrypted),
		"pkcs1.pem":    encode("RSA PRIVATE KEY", x509.MarshalPKCS1PrivateKey(key)),
		"key.pub":      encode("PUBLIC KEY", x509.MarshalPKCS1PublicKey(&key.PublicKey)),
	}
}

func TestKeyPairSignsTheLogin(t *testing.T) {
	key, files := generateKeyFiles(t)
	for _, settings := range []string{
		"private_key_file = 'HOME/plain.p8'",
		"authenticator = 'SNOWFLAKE_JWT'\nprivate_key_path = 'HOME/pkcs1.pem'",
		"private_key_file = 'HOME/encrypted.p8'\nprivate_key_file_pwd = '" + secret + "'",
	} {
		files["connections.toml"] = plainConnection + settings
		createConfigDirectory(t, files)
		service := newService(t, nil)
		_, err := service.openAddress(t, "snowflake://main", warehouse.Options{})
		requireNoError(t, err)
		token := fmt.Sprint(service.login["TOKEN"])
		dot := strings.LastIndexByte(token, '.')
		signature, err := base64.RawURLEncoding.DecodeString(token[dot+1:])
		requireNoError(t, err)
		digest := sha256.Sum256([]byte(token[:dot]))
		requireNoError(t, rsa.VerifyPKCS1v15(&key.PublicKey, crypto.SHA256, digest[:], signature))
	}
}

func TestSettingPrecedence(t *testing.T) {
	type texts = map[string]string
	for name, c := range map[string]struct {
		address    string
		files, env texts
		expected   string
	}{
		"a token file saved on Windows": {"main", texts{
			"connections.toml": "\uFEFF[main]\r\nACCOUNT = 'xy123.eu-west-1'\r\nuser = 'a'\r\ntoken_file_path = 'HOME/t'\r\n", "t": "pat\r\n",
		}, nil, "xy123 a PROGRAMMATIC_ACCESS_TOKEN pat"},
		"config.toml and its default": {"", texts{
			"config.toml": "default_connection_name = 'x'\n[connections.x]\naccount = 'https://acme.snowflakecomputing.com'\nuser = 'b'\nauthenticator = 'oauth'\ntoken = 'o'",
		}, nil, "acme b OAUTH o"},
		"connections.toml before config.toml": {"main", texts{
			"config.toml": "[connections.main]\nuser = 'hidden'", "connections.toml": plainConnection + "token = 'pat'",
		}, nil, "acme-main mender PROGRAMMATIC_ACCESS_TOKEN pat"},
		"only a connection's own variables beat the file": {"main", texts{"connections.toml": plainConnection + "token = 'old'"},
			texts{"SNOWFLAKE_USER": "other", "SNOWFLAKE_CONNECTIONS_MAIN_TOKEN": "new"}, "acme-main mender PROGRAMMATIC_ACCESS_TOKEN new"},
		"no file": {"", nil, texts{"SNOWFLAKE_ACCOUNT": "acme", "SNOWFLAKE_USER": "c", "SNOWFLAKE_TOKEN": secret}, "acme c PROGRAMMATIC_ACCESS_TOKEN " + secret},
	} {
		t.Run(name, func(t *testing.T) {
			createConfigDirectory(t, c.files)
			for variable, value := range c.env {
				t.Setenv(variable, value)
			}
			service := newService(t, nil)
			_, err := service.openAddress(t, "snowflake://"+c.address, warehouse.Options{})
			requireNoError(t, err)
			sent := service.login
			if actual := fmt.Sprintf("%v %v %v %v", sent["ACCOUNT_NAME"], sent["LOGIN_NAME"], sent["AUTHENTICATOR"], sent["TOKEN"]); actual != c.expected {
				t.Errorf("signed in as %s, expected %s", actual, c.expected)
			}
		})
	}
}

func TestBrowserAndPrivateLink(t *testing.T) {
	createConfigDirectory(t, nil)
	config, err := connection{entry: map[string]any{
		"account": "acme", "user": "a", "authenticator": "EXTERNALBROWSER", "client_store_temporary_credential": true,
		"host": "acme.privatelink.example", "port": int64(8443),
	}}.buildConfig(warehouse.Options{})
	requireNoError(t, err)
	if config.Authenticator != gosnowflake.AuthTypeExternalBrowser || config.ClientStoreTemporaryCredential != gosnowflake.ConfigBoolTrue ||
		config.Protocol != "https" || config.Host != "acme.privatelink.example" || config.Port != 8443 {
		t.Errorf("config = %+v", config)
	}
}

func TestConfigurationErrorsOmitSecrets(t *testing.T) {
	_, files := generateKeyFiles(t)
	service := newService(t, map[string]http.HandlerFunc{"login": respondWithError("390144", "Token "+secret+" is invalid.")})
	for _, c := range []struct{ address, file, expected string }{
		{"mian", plainConnection, `did you mean "main"?`},
		{"main", "", "snow connection add"},
		{"main", "[connections.main]\naccount = 'a'", "head it [main]"},
		{"user:" + secret + "@acme", plainConnection, "only the name"},
		{"main", plainConnection + "token = " + secret, "connections.toml:4:9: this is not valid TOML"},
		{"main", "[main]\ntoken = 'x'", "has no account"},
		{"main", "[main]\naccount = 'a'\ntoken = 'x'", "has no user"},
		{"main", plainConnection, "has no credentials"},
		{"main", plainConnection + "authenticator = 'http://127.0.0.1'", "or an https:// Okta URL"},
		{"main", plainConnection + "authenticator = 'workload_identity'", "AWS, AZURE, GCP or OIDC"},
		{"main", plainConnection + "authenticator = 'oauth_client_credentials'", "has no oauth_token_request_url"},
		{"main", plainConnection + "authenticator = 'oauth_authorization_code'\noauth_client_id = 'a'", "set both"},
		{"main", plainConnection + "password = 'a'\nclient_request_mfa_token = 'yes'", "client_request_mfa_token that is not a boolean"},
		{"main", plainConnection + "token_file_path = '" + secret + "'", "correct its token_file_path"},
		{"main", plainConnection + "private_key_file = 'HOME/key.pub'", "not the public key"},
		{"main", plainConnection + "private_key_file = 'HOME/encrypted.p8'", "set PRIVATE_KEY_PASSPHRASE"},
		{"main", plainConnection + "private_key_file = 'HOME/encrypted.p8'\nprivate_key_file_pwd = 'x" + secret + "'", "cannot decrypt"},
		{"main", plainConnection + "token = '" + secret + "'", "Token <token> is invalid. Check its user and role"},
	} {
		files["connections.toml"] = c.file
		createConfigDirectory(t, files)
		_, err := service.openAddress(t, "snowflake://"+c.address, warehouse.Options{})
		if err == nil || !strings.Contains(err.Error(), c.expected) || strings.Contains(err.Error(), "s3cr") {
			t.Errorf("actual %v\nexpected %s", err, c.expected)
		}
		if strings.Contains(c.expected, "Check its") && !errors.Is(err, warehouse.ErrDenied) {
			t.Errorf("%v is not ErrDenied", err)
		}
	}
}

func TestRejectsFileWritableByOthers(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no permission bits")
	}
	requireNoError(t, os.Chmod(filepath.Join(createConfigDirectory(t, map[string]string{"connections.toml": plainConnection}), "connections.toml"), 0o666))
	if _, err := findConnection("main"); err == nil || !strings.Contains(err.Error(), "chmod 600") {
		t.Errorf("actual %v", err)
	}
}

func TestSetsSessionParametersAndDisablesDriverSideEffects(t *testing.T) {
	createConfigDirectory(t, map[string]string{"connections.toml": plainConnection + "token = 'pat'\ntimezone = 'Asia/Tokyo'"})
	service := newService(t, nil)
	_, err := service.openAddress(t, "snowflake://main", warehouse.Options{Run: "r1", Timeout: 1500 * time.Millisecond})
	requireNoError(t, err)
	parameters, _ := service.login["SESSION_PARAMETERS"].(map[string]any)
	for name, expected := range map[string]string{
		"TIMEZONE": "UTC", "TRANSACTION_ABORT_ON_ERROR": "true", "AUTOCOMMIT": "true", "LOCK_TIMEOUT": "360",
		"STATEMENT_TIMEOUT_IN_SECONDS": "2", "QUERY_TAG": "snowmend r1", "CLIENT_TELEMETRY_ENABLED": "false",
	} {
		if parameters[name] != expected {
			t.Errorf("%s = %v, expected %s", name, parameters[name], expected)
		}
	}
	environment, _ := service.login["CLIENT_ENVIRONMENT"].(map[string]any)
	if fmt.Sprint(environment["PLATFORM"]) != "[disabled]" || !strings.Contains(fmt.Sprint(environment["CORE_LOAD_ERROR"]), "disabled") {
		t.Errorf("the driver looked around: %v", environment)
	}
	if calls := service.listCallsAfterOpen(); calls != "" {
		t.Errorf("the driver also called %s", calls)
	}
}
