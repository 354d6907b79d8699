package databricks_test

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"golang.org/x/oauth2"

	"github.com/snowmend/snowmend/warehouse"
	"github.com/snowmend/snowmend/warehouse/databricks"
)

func (w *workspace) setEnvironment(variables []string) {
	for _, variable := range variables {
		name, value, _ := strings.Cut(variable, "=")
		w.Setenv("DATABRICKS_"+name, strings.ReplaceAll(value, "URL", w.url))
	}
}

// issueTokens serves OAuth's token endpoint.
func (w *workspace) issueTokens(accept func(*http.Request) bool) {
	w.intercept = func(call string, reply http.ResponseWriter, r *http.Request) bool {
		if call != "/oidc/v1/token" {
			return false
		}
		reply.Header().Set("Content-Type", "application/json")
		if accept(r) {
			fmt.Fprint(reply, `{"access_token": "issued", "token_type": "Bearer", "expires_in": 3600}`)
		} else {
			http.Error(reply, fmt.Sprintf(`{"error": "invalid_client", "error_description": %q}`, secret), http.StatusUnauthorized)
		}
		return true
	}
}

func isServicePrincipal(r *http.Request) bool {
	id, password, _ := r.BasicAuth()
	return id == "robot" && password == "right" && r.FormValue("scope") == "all-apis" && r.FormValue("grant_type") == "client_credentials"
}

// installOnlyProgram makes a shell script the only program on PATH.
func (w *workspace) installOnlyProgram(name, script string) {
	if runtime.GOOS != "linux" {
		w.Skip("stands in for a Linux program")
	}
	w.requireNoError(os.WriteFile(filepath.Join(w.home, name), []byte("#!/bin/sh\n"+script), 0o700))
	w.Setenv("PATH", w.home)
}

func (w *workspace) assertToken(token string) {
	w.Helper()
	requests := w.listRequests()
	if actual := requests[len(requests)-1].Header.Get("Authorization"); actual != "Bearer "+token {
		w.Errorf("signed with %q, expected the token %q", actual, token)
	}
}

func TestFindsCredentials(t *testing.T) {
	for name, c := range map[string]struct {
		profile, file, token string
		env                  []string
	}{
		"profile":              {profile: "work", file: "[work]\nhost = URL\ntoken = a#b ; mine", token: "a#b"},
		"as Windows saves it":  {profile: "work", file: "\ufeff[work]\r\nHost=URL/?o=12\r\n\r\nTOKEN=\"a\"\r\n", token: "a"},
		"default profile":      {profile: "", file: "[DEFAULT]\nhost = URL\ntoken = a", token: "a"},
		"chosen profile":       {profile: "DEFAULT", file: "[x y]\nhost = URL\ntoken = a", env: []string{"CONFIG_PROFILE=x y"}, token: "a"},
		"environment":          {profile: "DEFAULT", env: []string{"HOST=URL", "TOKEN=b\n"}, token: "b"},
		"a named profile wins": {profile: "work", file: "[work]\nhost = URL\ntoken = a", env: []string{"HOST=URL", "TOKEN=b"}, token: "a"},
		"token kept apart":     {profile: "work", file: "[work]\nhost = URL", env: []string{"TOKEN=b"}, token: "b"},
		"service principal":    {profile: "DEFAULT", env: []string{"HOST=URL", "CLIENT_ID=robot", "CLIENT_SECRET=right"}, token: "issued"},
		"secret kept apart":    {profile: "work", file: "[work]\nhost = URL\nclient_id = robot", env: []string{"CLIENT_SECRET=right"}, token: "issued"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorkspace(t)
			w.writeConfig(c.file)
			w.setEnvironment(c.env)
			w.issueTokens(isServicePrincipal)
			session, err := databricks.Open(t.Context(), "databricks://"+c.profile+"/abc123", warehouse.Options{})
			w.requireNoError(err)
			w.requireNoError(session.Close())
			w.assertToken(c.token)
		})
	}
}

func TestSignInErrorsIncludeHints(t *testing.T) {
	denied := warehouse.ErrDenied
	for name, c := range map[string]struct {
		address, file, expectedMessage string
		env                            []string
		class                          error
	}{
		"no id":                 {address: "databricks://work", expectedMessage: "databricks://PROFILE/WAREHOUSE_ID"},
		"a connection string":   {address: "databricks://token:" + secret + "@127.0.0.1/sql", expectedMessage: "databricks://PROFILE/WAREHOUSE_ID"},
		"no file":               {env: []string{"CONFIG_FILE=~/none"}, class: denied, expectedMessage: "databricks auth login"},
		"misspelt profile":      {file: "[works]\nhost = URL", class: denied, expectedMessage: `did you mean "works"`},
		"broken file":           {file: "[work]\n" + secret[:6], expectedMessage: "every line must be"},
		"no host":               {file: "[work]\ntoken = a", class: denied, expectedMessage: "has no host"},
		"no credential":         {file: "[work]\nhost = URL", class: denied, expectedMessage: "lacks a credential"},
		"another host's token":  {file: "[work]\nhost = URL", env: []string{"HOST=other.invalid", "TOKEN=b"}, class: denied, expectedMessage: "lacks a credential"},
		"two credentials":       {file: "[work]\nhost = URL\ntoken = a\nclient_id = b\nclient_secret = c", expectedMessage: "remove one"},
		"unknown way":           {file: "[work]\nhost = URL\nauth_type = azure-cli", expectedMessage: "use pat, oauth-m2m"},
		"no encryption":         {file: "[work]\nhost = http://workspace.invalid", expectedMessage: "by https"},
		"wrong secret":          {file: "[work]\nhost = URL\nclient_id = robot\nclient_secret = " + secret, class: denied, expectedMessage: "has not expired"},
		"the CLI is not there ": {file: "[work]\nhost = URL\nauth_type = databricks-cli", class: denied, expectedMessage: "databricks auth login --profile=work"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorkspace(t)
			t.Setenv("PATH", w.home)
			w.writeConfig(c.file)
			w.setEnvironment(c.env)
			w.issueTokens(isServicePrincipal)
			_, err := databricks.Open(t.Context(), cmp.Or(c.address, address), warehouse.Options{})
			w.assertError(err, c.class, c.expectedMessage)
		})
	}
}

func TestEndpointOverridesHost(t *testing.T) {
	named, private := newWorkspace(t), newWorkspace(t)
	private.writeConfig("[work]\nhost = " + named.url + "\ntoken = a")
	private.openSession(warehouse.Options{Endpoint: private.url})
	private.assertToken("a")
	if len(named.listRequests()) > 0 {
		t.Error("the profile's host was called")
	}
}

func TestUsesCLIToken(t *testing.T) {
	w := newWorkspace(t)
	w.writeConfig("[work]\nhost = URL\nauth_type = databricks-cli")
	w.installOnlyProgram("databricks", `echo "{\"access_token\": \"$*\", \"token_type\": \"Bearer\", \"expiry\": \"2999-01-01T00:00:00Z\"}"`)
	w.openSession(warehouse.Options{})
	w.assertToken("auth token --profile=work")
}

func TestSignsInByBrowserOnce(t *testing.T) {
	w := newWorkspace(t)
	w.writeConfig("[work]\nhost = URL\nauth_type = external-browser")
	w.installOnlyProgram("xdg-open", `echo "$1" >"$HOME/page"`)
	challenge := make(chan string, 1)
	w.issueTokens(func(r *http.Request) bool {
		return r.FormValue("code") == "granted" && oauth2.S256ChallengeFromVerifier(r.FormValue("code_verifier")) == <-challenge
	})
	go func() {
		var shown []byte
		for ; len(shown) == 0 && t.Context().Err() == nil; time.Sleep(10 * time.Millisecond) {
			shown, _ = os.ReadFile(filepath.Join(w.home, "page"))
		}
		authorizationURL, err := url.Parse(strings.TrimSpace(string(shown)))
		if err != nil || authorizationURL.Path != "/oidc/v1/authorize" {
			return
		}
		asked := authorizationURL.Query()
		challenge <- asked.Get("code_challenge")
		for _, query := range []string{"?state=stale&code=other", "?state=" + asked.Get("state") + "&code=granted"} {
			if reply, err := http.Get(strings.Replace(asked.Get("redirect_uri"), "localhost", "127.0.0.1", 1) + query); err == nil {
				reply.Body.Close()
			}
		}
	}()
	w.openSession(warehouse.Options{})
	w.openSession(warehouse.Options{})
	w.assertToken("issued")
}
