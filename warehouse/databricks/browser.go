package databricks

import (
	"context"
	"crypto/rand"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"sync"
	"time"

	"github.com/pkg/browser"
	"golang.org/x/oauth2"

	"github.com/snowmend/snowmend/warehouse"
)

// Every workspace has this public OAuth client, whose redirect URL uses browserPort.
const (
	browserClientID      = "databricks-cli"
	browserPort          = "8020"
	browserSignInTimeout = 5 * time.Minute
)

// browserSessions caches token sources, so that a process signs in once per host.
var browserSessions = struct {
	sync.Mutex
	byHost map[string]oauth2.TokenSource
}{byHost: map[string]oauth2.TokenSource{}}

// signInWithBrowser runs the OAuth authorization code flow. The driver's own flow would print to stdout, which is for results.
func signInWithBrowser(ctx, refreshCtx context.Context, workspace *url.URL) (oauth2.TokenSource, error) {
	browserSessions.Lock()
	defer browserSessions.Unlock()
	if tokens := browserSessions.byHost[workspace.Host]; tokens != nil {
		return tokens, nil
	}
	config := oauth2.Config{
		ClientID:    browserClientID,
		RedirectURL: "http://localhost:" + browserPort,
		Scopes:      []string{"all-apis", "offline_access"},
		Endpoint: oauth2.Endpoint{
			AuthURL:   workspace.JoinPath("oidc/v1/authorize").String(),
			TokenURL:  workspace.JoinPath("oidc/v1/token").String(),
			AuthStyle: oauth2.AuthStyleInParams,
		},
	}
	state, verifier := rand.Text(), oauth2.GenerateVerifier()
	code, err := awaitCode(ctx, config.AuthCodeURL(state, oauth2.S256ChallengeOption(verifier)), state)
	if err != nil {
		return nil, err
	}
	token, err := config.Exchange(refreshCtx, code, oauth2.VerifierOption(verifier))
	if err != nil {
		return nil, fmt.Errorf("%w: %s returned no token for the browser's sign-in; try again", warehouse.ErrDenied, workspace.Host)
	}
	browserSessions.byHost[workspace.Host] = config.TokenSource(refreshCtx, token)
	return browserSessions.byHost[workspace.Host], nil
}

func awaitCode(ctx context.Context, authorizationURL, state string) (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:"+browserPort)
	if err != nil {
		return "", fmt.Errorf("signing in by browser needs port %s; close the program that has it: %w", browserPort, err)
	}
	callbacks := make(chan url.Values, 1)
	server := http.Server{ReadHeaderTimeout: tokenTimeout, Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Query().Get("state") != state {
			http.NotFound(w, r)
			return
		}
		fmt.Fprintln(w, "You can close this page and go back to snowmend.")
		select {
		case callbacks <- r.URL.Query():
		default:
		}
	})}
	go func() { _ = server.Serve(listener) }() // it returns when it is shut down
	defer func() {
		// Leave time for the page to be sent, but none for a browser's idle spare connections.
		shutdownCtx, cancel := context.WithTimeout(ctx, time.Second)
		defer cancel()
		_ = server.Shutdown(shutdownCtx)
		server.Close()
	}()

	fmt.Fprintf(os.Stderr, "Sign in to Databricks at %s\n", authorizationURL)
	browser.Stdout = os.Stderr
	go func() { _ = browser.OpenURL(authorizationURL) }() // with no browser, the printed address serves

	select {
	case reply := <-callbacks:
		if reply.Get("code") == "" {
			return "", fmt.Errorf("%w: the browser's sign-in ended with %q", warehouse.ErrDenied, reply.Get("error"))
		}
		return reply.Get("code"), nil
	case <-time.After(browserSignInTimeout):
		return "", fmt.Errorf("%w: browser sign-in timed out after %s; unattended runs need a service principal", warehouse.ErrDenied, browserSignInTimeout)
	case <-ctx.Done():
		return "", ctx.Err()
	}
}
