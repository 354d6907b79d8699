package snowflake

import (
	"cmp"
	"errors"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/snowflakedb/gosnowflake/v2"
)

// authenticators are the driver's, except Okta, which is named by a URL, and TOKENACCESSOR, which needs a Go value.
var authenticators = []gosnowflake.AuthType{
	gosnowflake.AuthTypeSnowflake, gosnowflake.AuthTypeUsernamePasswordMFA, gosnowflake.AuthTypeJwt, gosnowflake.AuthTypePat,
	gosnowflake.AuthTypeExternalBrowser, gosnowflake.AuthTypeOAuth, gosnowflake.AuthTypeOAuthAuthorizationCode,
	gosnowflake.AuthTypeOAuthClientCredentials, gosnowflake.AuthTypeWorkloadIdentityFederation,
}

// configureAuthentication sets config's authenticator and credentials.
func (c connection) configureAuthentication(config *gosnowflake.Config) (err error) {
	if err = errors.Join(c.readAuthenticationFlags(config), c.selectAuthenticator(config)); err != nil {
		return err
	}
	switch config.Authenticator {
	case gosnowflake.AuthTypeOAuth:
		config.Token, err = c.readToken()
		return err
	case gosnowflake.AuthTypeOAuthAuthorizationCode, gosnowflake.AuthTypeOAuthClientCredentials:
		return c.configureOAuthClient(config)
	case gosnowflake.AuthTypeWorkloadIdentityFederation:
		return c.configureWorkloadIdentity(config)
	case gosnowflake.AuthTypeJwt:
		config.PrivateKey, err = c.readPrivateKey()
	case gosnowflake.AuthTypePat:
		config.Token, err = c.readToken()
	case gosnowflake.AuthTypeExternalBrowser:
	default:
		config.Password, config.Passcode = c.getSetting("password"), c.getSetting("passcode", "mfa_passcode")
		if config.Password == "" {
			err = c.newDeniedError("has no credentials; give it private_key_file, token, password, or authenticator = 'externalbrowser'")
		}
	}
	if err == nil && config.User == "" {
		return c.newDeniedError("has no user; add user = 'LOGIN_NAME'")
	}
	return err
}

// readAuthenticationFlags leaves the driver's default in place for a flag that is not set.
func (c connection) readAuthenticationFlags(config *gosnowflake.Config) (err error) {
	readFlag := func(keys ...string) (flag gosnowflake.ConfigBool) {
		found := c.findSetting(keys...)
		switch isTrue, parseErr := strconv.ParseBool(found.value); {
		case found.value == "":
		case parseErr != nil:
			err = errors.Join(err, c.newDeniedError("has a %s that is not a boolean; set it to true or false", found.key))
		case isTrue:
			flag = gosnowflake.ConfigBoolTrue
		default:
			flag = gosnowflake.ConfigBoolFalse
		}
		return flag
	}
	config.ClientRequestMfaToken = readFlag("client_request_mfa_token")
	config.ClientStoreTemporaryCredential = readFlag("client_store_temporary_credential")
	config.DisableConsoleLogin = readFlag("disable_console_login")
	config.WorkloadIdentityAwsUseOutboundToken = readFlag("workload_identity_aws_use_outbound_token")
	config.PasscodeInPassword = readFlag("passcode_in_password") == gosnowflake.ConfigBoolTrue
	config.EnableSingleUseRefreshTokens = readFlag("oauth_enable_single_use_refresh_tokens") == gosnowflake.ConfigBoolTrue
	return err
}

func (c connection) selectAuthenticator(config *gosnowflake.Config) error {
	name := strings.ToLower(strings.TrimSpace(c.getSetting("authenticator")))
	index := slices.IndexFunc(authenticators, func(candidate gosnowflake.AuthType) bool { return strings.EqualFold(candidate.String(), name) })
	switch oktaURL, err := url.Parse(name); {
	case name == "" || name == "snowflake":
		config.Authenticator = c.inferAuthenticator(name == "")
		// The driver uses a cached MFA token only with this authenticator.
		if config.Authenticator == gosnowflake.AuthTypeSnowflake && config.ClientRequestMfaToken == gosnowflake.ConfigBoolTrue {
			config.Authenticator = gosnowflake.AuthTypeUsernamePasswordMFA
		}
	case index >= 0:
		config.Authenticator = authenticators[index]
	case err == nil && oktaURL.Scheme == "https" && oktaURL.Host != "":
		config.Authenticator, config.OktaURL = gosnowflake.AuthTypeOkta, oktaURL
	default:
		var names []string
		for _, candidate := range authenticators {
			names = append(names, strings.ToLower(candidate.String()))
		}
		return c.newDeniedError("has the unknown authenticator %q; use %s, or an https:// Okta URL", name, strings.Join(names, ", "))
	}
	return nil
}

// inferAuthenticator selects by the credentials that are present: a private key, then a token, then a password.
// The connection's own come first, because a shared variable such as SNOWFLAKE_TOKEN may be for another account.
func (c connection) inferAuthenticator(allowToken bool) gosnowflake.AuthType {
	for _, isShared := range []bool{false, true} {
		isPresent := func(keys ...string) bool {
			found := c.findSetting(keys...)
			return found.value != "" && found.isShared == isShared
		}
		switch {
		case isPresent(privateKeySettings...):
			return gosnowflake.AuthTypeJwt
		case allowToken && isPresent(tokenSettings...):
			return gosnowflake.AuthTypePat
		case isPresent("password"):
			return gosnowflake.AuthTypeSnowflake
		}
	}
	return gosnowflake.AuthTypeSnowflake
}

func (c connection) configureOAuthClient(config *gosnowflake.Config) error {
	config.OauthClientID, config.OauthClientSecret = c.getSetting("oauth_client_id"), c.getSetting("oauth_client_secret")
	config.OauthAuthorizationURL, config.OauthTokenRequestURL = c.getSetting("oauth_authorization_url"), c.getSetting("oauth_token_request_url")
	config.OauthRedirectURI, config.OauthScope = c.getSetting("oauth_redirect_uri"), c.getSetting("oauth_scope")
	switch {
	case config.Authenticator == gosnowflake.AuthTypeOAuthClientCredentials && config.OauthTokenRequestURL == "":
		return c.newDeniedError("has no oauth_token_request_url; set it to the identity provider's token endpoint")
	case cmp.Or(config.OauthClientID, config.OauthClientSecret, config.OauthAuthorizationURL, config.OauthTokenRequestURL) == "":
		// Snowflake's built-in client. The driver has this default too, but rejects empty values before it applies it.
		config.OauthClientID, config.OauthClientSecret = "LOCAL_APPLICATION", "LOCAL_APPLICATION"
	case config.OauthClientID == "" || config.OauthClientSecret == "":
		return c.newDeniedError("has no OAuth client; set both oauth_client_id and oauth_client_secret")
	}
	return nil
}

func (c connection) configureWorkloadIdentity(config *gosnowflake.Config) (err error) {
	config.WorkloadIdentityProvider = strings.ToUpper(c.getSetting("workload_identity_provider"))
	config.WorkloadIdentityEntraResource = c.getSetting("workload_identity_entra_resource")
	config.WorkloadIdentityAzureClientID = c.getSetting("workload_identity_azure_client_id")
	config.WorkloadIdentityHost = c.getSetting("workload_identity_host")
	// The second key is the driver's own name variant.
	path := c.getSetting("workload_identity_impersonation_path", "workload_identity_impersonatin_path")
	config.WorkloadIdentityImpersonationPath = strings.Fields(strings.ReplaceAll(path, ",", " "))
	switch config.WorkloadIdentityProvider {
	case "AWS", "AZURE", "GCP":
	case "OIDC":
		config.Token, err = c.readToken()
	default:
		err = c.newDeniedError("has no valid workload_identity_provider; set it to AWS, AZURE, GCP or OIDC")
	}
	return err
}
