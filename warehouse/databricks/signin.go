package databricks

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os/exec"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"github.com/snowmend/snowmend/warehouse"
)

const tokenTimeout = time.Minute

// newTokenSource selects the token source by p.authType, which has the values of Databricks' own tools.
func (p profile) newTokenSource(ctx context.Context, workspace *url.URL) (oauth2.TokenSource, error) {
	// Tokens are renewed long after the call that opened the session has returned.
	refreshCtx := context.WithValue(context.WithoutCancel(ctx), oauth2.HTTPClient, &http.Client{Timeout: tokenTimeout})
	hasToken, hasClient := p.token != "", p.clientID != "" && p.clientSecret != ""
	switch {
	case p.authType == "" && hasToken && hasClient:
		return nil, fmt.Errorf("%s has both a token and a client secret; remove one, or set auth_type to pat or oauth-m2m", p.origin)
	case hasToken && (p.authType == "" || p.authType == "pat"):
		return oauth2.StaticTokenSource(&oauth2.Token{AccessToken: p.token}), nil
	case hasClient && (p.authType == "" || p.authType == "oauth-m2m"):
		clientConfig := clientcredentials.Config{
			ClientID: p.clientID, ClientSecret: p.clientSecret, Scopes: []string{"all-apis"},
			TokenURL: workspace.JoinPath("oidc/v1/token").String(), AuthStyle: oauth2.AuthStyleInHeader,
		}
		return clientConfig.TokenSource(refreshCtx), nil
	case p.authType == "databricks-cli":
		return oauth2.ReuseTokenSource(nil, cliTokenSource{p}), nil
	case p.authType == "external-browser":
		return signInWithBrowser(ctx, refreshCtx, workspace)
	case p.authType == "" || p.authType == "pat" || p.authType == "oauth-m2m":
		return nil, fmt.Errorf("%w: %s lacks a credential; give a token (DATABRICKS_TOKEN), or client_id and client_secret "+
			"(DATABRICKS_CLIENT_ID, DATABRICKS_CLIENT_SECRET), or set auth_type to external-browser", warehouse.ErrDenied, p.origin)
	}
	return nil, fmt.Errorf("%s: auth_type %q is not supported; use pat, oauth-m2m, databricks-cli or external-browser", p.origin, p.authType)
}

// cliTokenSource returns the tokens that `databricks auth login` caches.
type cliTokenSource struct{ profile }

func (c cliTokenSource) Token() (*oauth2.Token, error) {
	selectorFlag := "--profile=" + c.name
	if c.name == "" {
		selectorFlag = "--host=" + c.host
	}
	ctx, cancel := context.WithTimeout(context.Background(), tokenTimeout)
	defer cancel()
	output, err := exec.CommandContext(ctx, "databricks", "auth", "token", selectorFlag).Output()
	var token oauth2.Token
	if err == nil && (json.Unmarshal(output, &token) != nil || token.AccessToken == "") {
		err = errors.New("it printed no token")
	}
	if err != nil {
		return nil, fmt.Errorf("%w: `databricks auth token` failed (%w); run `databricks auth login %s`", warehouse.ErrDenied, err, selectorFlag)
	}
	return &token, nil
}

// signer signs the driver's requests to the SQL warehouse and stops all others. That keeps the token from following a
// redirect, and turns telemetry off: the driver has no option for it, but sends none unless it can fetch a feature flag.
type signer struct {
	tokens     oauth2.TokenSource
	origin     string
	host, path string
}

var errRedirected = errors.New("a request was redirected away from the SQL warehouse")

func (s signer) Authenticate(request *http.Request) error {
	if request.URL.Host != s.host || request.URL.Path != s.path || request.Response != nil {
		return errRedirected
	}
	token, err := s.fetchToken()
	if err != nil {
		return err
	}
	token.SetAuthHeader(request)
	return nil
}

// fetchToken leaves the server's reply out of its errors, since that can echo what was sent.
func (s signer) fetchToken() (*oauth2.Token, error) {
	token, err := s.tokens.Token()
	retrieveErr, hasResponse := errors.AsType[*oauth2.RetrieveError](err)
	switch {
	case err == nil || errors.Is(err, warehouse.ErrDenied):
		return token, err
	case !hasResponse:
		return nil, fmt.Errorf("%w: cannot get an OAuth token: %w", warehouse.ErrTransient, err)
	case retrieveErr.Response.StatusCode >= http.StatusInternalServerError || retrieveErr.Response.StatusCode == http.StatusTooManyRequests:
		return nil, fmt.Errorf("%w: cannot get an OAuth token: HTTP %d", warehouse.ErrTransient, retrieveErr.Response.StatusCode)
	}
	return nil, fmt.Errorf("%w: Databricks refused the OAuth sign-in of %s (HTTP %d); check that the secret or session has not expired, "+
		"and that its owner is in this workspace", warehouse.ErrDenied, s.origin, retrieveErr.Response.StatusCode)
}
