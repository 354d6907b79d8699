package snowflake

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/snowflakedb/gosnowflake/v2"

	"github.com/snowmend/snowmend/warehouse"
)

// TestMain also serves as the client and the browser that runClient starts. The client is a process of its own
// because the driver locates its token cache, and Go its trusted certificates, once per process.
func TestMain(m *testing.M) {
	var err error
	switch filepath.Base(os.Args[0]) {
	case "client":
		err = signInTwice()
	case "xdg-open":
		fmt.Println("Opening in existing browser session.")
		err = exec.Command("browser", os.Args[1]).Start() // the driver waits for xdg-open before it accepts the redirect
	case "browser":
		var response *http.Response
		if response, err = (&http.Client{Timeout: time.Minute}).Get(os.Args[1]); err == nil {
			err = response.Body.Close()
		}
	default:
		m.Run()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// signInTwice opens a session and refreshes it, as reading the ledger's lock does.
func signInTwice() error {
	ctx := context.Background()
	session, err := Open(ctx, "snowflake://main", warehouse.Options{Endpoint: os.Getenv("ENDPOINT")})
	if err != nil {
		return err
	}
	return errors.Join(session.(warehouse.Refresher).RefreshSession(ctx), session.Close())
}

// skipUnlessLoopbackOnly skips t unless loopback is the only network interface that is up.
func skipUnlessLoopbackOnly(t *testing.T) {
	t.Helper()
	interfaces, err := net.Interfaces()
	requireNoError(t, err)
	for _, candidate := range interfaces {
		if candidate.Flags&net.FlagUp != 0 && candidate.Flags&net.FlagLoopback == 0 {
			t.Skipf("the driver binds 0.0.0.0 in this flow and interface %s is up; run this test in a loopback-only network namespace", candidate.Name)
		}
	}
}

// runClient signs in to identity twice with settings, in which URL stands for identity's URL. It asserts that stdout stays empty,
// and that the driver writes no log.
func runClient(t *testing.T, identity *identityService, settings string, env ...string) (stderr string, err error) {
	t.Helper()
	if runtime.GOOS != "linux" {
		t.Skip("the fake browser, the token cache and SSL_CERT_FILE need Linux")
	}
	if strings.Contains(settings, "externalbrowser") || strings.Contains(settings, "oauth_authorization_code") {
		skipUnlessLoopbackOnly(t)
	}
	directory := createConfigDirectory(t, map[string]string{
		"connections.toml":      plainConnection + strings.ReplaceAll(settings, "URL", identity.url),
		"token":                 "file-token\n",
		"sf_client_config.json": `{"common": {"log_level": "DEBUG", "log_path": "HOME"}}`,
	})
	executable, err := os.Executable()
	requireNoError(t, err)
	for _, name := range []string{"client", "xdg-open", "browser"} {
		requireNoError(t, os.Symlink(executable, filepath.Join(directory, name)))
	}
	client := exec.CommandContext(t.Context(), filepath.Join(directory, "client"))
	client.Dir = directory
	client.Env = append([]string{
		"HOME=" + directory, "SNOWFLAKE_HOME=" + directory, "PATH=" + directory, "ENDPOINT=" + identity.url,
		"SSL_CERT_FILE=" + identity.certificateFile, "SF_CLIENT_CONFIG_FILE=" + filepath.Join(directory, "sf_client_config.json"),
	}, env...)
	var stdoutText, stderrText strings.Builder
	client.Stdout, client.Stderr = &stdoutText, &stderrText
	err = client.Run()
	if stdoutText.Len() > 0 {
		t.Errorf("stdout is %.300q, expected it to be empty", stdoutText.String())
	}
	if pathExists(filepath.Join(directory, "go", "snowflake.log")) {
		t.Error("sf_client_config.json turned on the driver's log")
	}
	return stderrText.String(), err
}

const oauthClientSettings = "oauth_client_id = 'client'\noauth_token_request_url = 'URL/oauth/token-request'\n"

func TestEveryAuthenticatorSignsIn(t *testing.T) {
	encode := func(part string) string { return base64.RawURLEncoding.EncodeToString([]byte(part)) }
	oidcToken := encode(`{"alg":"RS256"}`) + "." + encode(`{"iss":"issuer","sub":"subject"}`) + "." + encode("signature")
	for name, testCase := range map[string]struct {
		settings                string
		env                     []string
		firstLogin, secondLogin string // secondLogin defaults to firstLogin
	}{
		"password":              {settings: "password = 'pw'", firstLogin: "pw"},
		"MFA without the cache": {settings: "authenticator = 'username_password_mfa'\npassword = 'pw'", firstLogin: "pw"},
		"MFA with the cache": {
			settings:   "authenticator = 'username_password_mfa'\npassword = 'pw'\npasscode = '012345'\nclient_request_mfa_token = true",
			firstLogin: "pw 012345", secondLogin: "pw mfa-token",
		},
		"MFA cache without an authenticator": {settings: "password = 'pw'\nclientRequestMfaToken = true", firstLogin: "pw", secondLogin: "pw mfa-token"},
		"browser":                            {settings: "authenticator = 'externalbrowser'", firstLogin: "EXTERNALBROWSER saml-token proof-key"},
		"browser with the cache": {
			settings:   "authenticator = 'externalbrowser'\nclient_store_temporary_credential = true",
			firstLogin: "EXTERNALBROWSER saml-token proof-key", secondLogin: "ID_TOKEN id-token",
		},
		"Okta":        {settings: "authenticator = 'URL'\npassword = 'okta-password'", firstLogin: `<form action="URL/fed/login">`},
		"OAuth token": {settings: "authenticator = 'oauth'\ntoken_file_path = 'HOME/token'", firstLogin: "OAUTH file-token"},
		"OAuth client credentials": {
			settings:   "authenticator = 'OAUTH_CLIENT_CREDENTIALS'\noauth_client_secret = 'client-secret'\noauth_scope = 'recovery'\n" + oauthClientSettings,
			firstLogin: "client_credentials/client/recovery",
		},
		"OAuth authorization code": {
			settings: "authenticator = 'oauth_authorization_code'\noauth_client_secret = 'client-secret'\noauth_scope = 'recovery'\n" +
				"oauth_authorization_url = 'URL/oauth/authorize'\n" + oauthClientSettings,
			firstLogin: "authorization_code/client/recovery",
		},
		"OAuth authorization code with the built-in client": {
			settings: "authenticator = 'oauth_authorization_code'\nrole = 'R'", firstLogin: "authorization_code/LOCAL_APPLICATION/session:role:R",
		},
		// OIDC is the one provider that contacts no cloud metadata address.
		"workload identity": {
			settings: "authenticator = 'workload_identity'\nworkload_identity_provider = 'oidc'\ntoken = '" + oidcToken + "'",
			env:      []string{"SNOWFLAKE_WIF_ALLOWED_HOST_SUFFIXES=127.0.0.1"}, firstLogin: "WORKLOAD_IDENTITY OIDC " + oidcToken,
		},
	} {
		t.Run(name, func(t *testing.T) {
			identity := startIdentityService(t)
			if stderr, err := runClient(t, identity, testCase.settings, testCase.env...); err != nil {
				t.Fatalf("%v: %s", err, stderr)
			}
			expected := testCase.firstLogin + "; " + cmp.Or(testCase.secondLogin, testCase.firstLogin)
			if actual := identity.listLogins(); actual != expected {
				t.Errorf("logins are %q, expected %q", actual, expected)
			}
		})
	}
}

func TestIdentityProviderErrorsAreDeniedWithoutSecrets(t *testing.T) {
	for _, testCase := range []struct {
		settings        string
		env             []string
		expectedMessage string
	}{
		{"authenticator = 'oauth_client_credentials'\noauth_client_secret = 's3cret'\n" + oauthClientSettings, nil, `HTTP 401, "invalid_client"`},
		{"authenticator = 'URL'\npassword = 's3cret'", nil, "through Okta"},
		{"authenticator = 'externalbrowser'", []string{"PATH="}, "needs a browser"},
		{"authenticator = 'workload_identity'\nworkload_identity_provider = 'OIDC'\ntoken = 's3cret'", nil, "any host or endpoint"},
	} {
		t.Run(testCase.expectedMessage, func(t *testing.T) {
			identity := startIdentityService(t)
			stderr, _ := runClient(t, identity, testCase.settings, testCase.env...)
			if !strings.HasPrefix(stderr, warehouse.ErrDenied.Error()) || !strings.Contains(stderr, testCase.expectedMessage) || strings.Contains(stderr, "s3cret") {
				t.Errorf("stderr is %q, expected ErrDenied with %q and no secret", stderr, testCase.expectedMessage)
			}
			if logins := identity.listLogins(); logins != "" {
				t.Errorf("logins are %q, expected none", logins)
			}
		})
	}
}

// The cloud providers contact metadata addresses, so this test builds the configuration and does not connect.
func TestWorkloadIdentitySettingsReachTheDriver(t *testing.T) {
	createConfigDirectory(t, nil)
	config, err := connection{entry: map[string]any{
		"account": "acme", "authenticator": "workload_identity", "workload_identity_provider": "aws",
		"workload_identity_impersonation_path": []any{"role/a", "role/b"}, "workload_identity_aws_use_outbound_token": true,
		"workload_identity_entra_resource": "resource", "workloadIdentityAzureClientId": "client", "workload_identity_host": "host",
	}}.buildConfig(warehouse.Options{})
	requireNoError(t, err)
	actual := []any{
		config.Authenticator, config.WorkloadIdentityProvider, fmt.Sprint(config.WorkloadIdentityImpersonationPath), config.WorkloadIdentityAwsUseOutboundToken,
		config.WorkloadIdentityEntraResource, config.WorkloadIdentityAzureClientID, config.WorkloadIdentityHost,
	}
	expected := []any{gosnowflake.AuthTypeWorkloadIdentityFederation, "AWS", "[role/a role/b]", gosnowflake.ConfigBoolTrue, "resource", "client", "host"}
	if !slices.Equal(actual, expected) {
		t.Errorf("settings are %v, expected %v", actual, expected)
	}
}

func TestOwnCredentialsPrecedeSharedVariables(t *testing.T) {
	_, files := generateKeyFiles(t)
	for _, testCase := range []struct{ settings, variable, expectedKey, expectedValue string }{
		{"password = 'own'", "SNOWFLAKE_TOKEN", "PASSWORD", "own"},
		{"password = 'own'", "SNOWFLAKE_PRIVATE_KEY_FILE", "PASSWORD", "own"},
		{"token = 'own'", "SNOWFLAKE_PRIVATE_KEY_RAW", "TOKEN", "own"},
		{"token_file_path = 'HOME/token'", "SNOWFLAKE_TOKEN", "TOKEN", "own"},
		{"private_key_file = 'HOME/plain.p8'", "SNOWFLAKE_PRIVATE_KEY_RAW", "AUTHENTICATOR", "SNOWFLAKE_JWT"},
		{"", "SNOWFLAKE_TOKEN", "TOKEN", "variable"},
		{"authenticator = 'oauth'", "SNOWFLAKE_TOKEN", "TOKEN", "variable"},
		{"password = 'own'", "SNOWFLAKE_CONNECTIONS_MAIN_TOKEN", "TOKEN", "variable"},
	} {
		files["connections.toml"], files["token"] = plainConnection+testCase.settings, "own"
		createConfigDirectory(t, files)
		t.Setenv(testCase.variable, "variable")
		service := newService(t, nil)
		_, err := service.openAddress(t, "snowflake://main", warehouse.Options{})
		if actual := service.login[testCase.expectedKey]; err != nil || actual != testCase.expectedValue {
			t.Errorf("%+v: the login has %v, with error %v", testCase, actual, err)
		}
	}
}

func TestRotatedTokenFileIsReadAtTheNextSignIn(t *testing.T) {
	directory := createConfigDirectory(t, map[string]string{"connections.toml": plainConnection + "token_file_path = 'HOME/token'", "token": "old"})
	service := newService(t, nil)
	session, err := service.openAddress(t, "snowflake://main", warehouse.Options{})
	requireNoError(t, err)
	requireNoError(t, os.WriteFile(filepath.Join(directory, "token"), []byte("new"), 0o600))
	requireNoError(t, session.(warehouse.Refresher).RefreshSession(t.Context()))
	if actual := service.login["TOKEN"]; actual != "new" {
		t.Errorf("token is %v, expected new", actual)
	}
}
