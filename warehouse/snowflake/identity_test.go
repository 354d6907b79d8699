package snowflake

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

// identityService fakes Snowflake's login endpoints and an identity provider (SSO, OAuth and Okta) on one TLS server.
// It issues each credential only for a valid request, and records the credentials of each login.
type identityService struct {
	url, certificateFile string

	mu            sync.Mutex
	logins        []string
	codeChallenge string
}

func startIdentityService(t *testing.T) *identityService {
	t.Helper()
	s, routes := &identityService{}, http.NewServeMux()
	routes.Handle("/", &service{})
	routes.HandleFunc("POST /session/v1/login-request", s.handleLogin)
	routes.HandleFunc("POST /session/authenticator-request", s.handleAuthenticatorRequest)
	routes.HandleFunc("GET /sso", func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, "http://127.0.0.1:"+r.FormValue("port")+"/?token=saml-token", http.StatusFound)
	})
	routes.HandleFunc("POST /okta/authn", handleOktaPassword)
	routes.HandleFunc("GET /okta/sso", func(w http.ResponseWriter, r *http.Request) {
		if r.FormValue("onetimetoken") == "okta-session" {
			fmt.Fprintf(w, `<form action="%s/fed/login">`, s.url)
		}
	})
	routes.HandleFunc("GET /oauth/authorize", s.handleAuthorization)
	routes.HandleFunc("POST /oauth/token-request", s.handleTokenRequest)
	server := httptest.NewTLSServer(routes)
	t.Cleanup(server.Close)
	s.url, s.certificateFile = server.URL, filepath.Join(t.TempDir(), "server.pem")
	requireNoError(t, os.WriteFile(s.certificateFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600))
	return s
}

func decodeLoginData(r *http.Request) map[string]any {
	var body struct{ Data map[string]any }
	_ = json.NewDecoder(r.Body).Decode(&body) // a malformed body has no credentials, which fails the test
	return body.Data
}

// handleLogin returns an MFA or ID token only if the session parameters request it.
func (s *identityService) handleLogin(w http.ResponseWriter, r *http.Request) {
	data := decodeLoginData(r)
	var credentials []string
	for _, key := range []string{"AUTHENTICATOR", "PROVIDER", "PASSWORD", "PASSCODE", "TOKEN", "PROOF_KEY", "RAW_SAML_RESPONSE"} {
		if value, isPresent := data[key].(string); isPresent {
			credentials = append(credentials, strings.ReplaceAll(value, s.url, "URL"))
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.logins = append(s.logins, strings.Join(credentials, " "))
	tokens := map[string]string{"token": "session-token"}
	parameters, _ := data["SESSION_PARAMETERS"].(map[string]any)
	if parameters["CLIENT_REQUEST_MFA_TOKEN"] == true {
		tokens["mfaToken"] = "mfa-token"
	}
	if parameters["CLIENT_STORE_TEMPORARY_CREDENTIAL"] == true {
		tokens["idToken"] = "id-token"
	}
	_ = json.NewEncoder(w).Encode(map[string]any{"success": true, "data": tokens})
}

func (s *identityService) handleAuthenticatorRequest(w http.ResponseWriter, r *http.Request) {
	urls := map[string]string{"tokenUrl": s.url + "/okta/authn", "ssoUrl": s.url + "/okta/sso"}
	if port, isBrowser := decodeLoginData(r)["BROWSER_MODE_REDIRECT_PORT"].(string); isBrowser {
		urls = map[string]string{"ssoUrl": s.url + "/sso?port=" + port, "proofKey": "proof-key"}
	}
	_ = json.NewEncoder(w).Encode(map[string]any{"success": true, "data": urls})
}

func handleOktaPassword(w http.ResponseWriter, r *http.Request) {
	var body struct{ Username, Password string }
	if json.NewDecoder(r.Body).Decode(&body) != nil || body.Username != "mender" || body.Password != "okta-password" {
		w.WriteHeader(http.StatusUnauthorized)
		return
	}
	fmt.Fprint(w, `{"sessionToken": "okta-session"}`)
}

func (s *identityService) handleAuthorization(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.codeChallenge = r.FormValue("code_challenge")
	http.Redirect(w, r, r.FormValue("redirect_uri")+"?code="+r.FormValue("scope")+"&state="+r.FormValue("state"), http.StatusFound)
}

// handleTokenRequest issues an access token that names the grant type, the client and the scope.
func (s *identityService) handleTokenRequest(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	w.Header().Set("Content-Type", "application/json")
	clientID, clientSecret, _ := r.BasicAuth()
	expectedSecret, isKnownClient := map[string]string{"client": "client-secret", "LOCAL_APPLICATION": "LOCAL_APPLICATION"}[clientID]
	digest := sha256.Sum256([]byte(r.FormValue("code_verifier")))
	if !isKnownClient || clientSecret != expectedSecret ||
		r.FormValue("grant_type") == "authorization_code" && base64.RawURLEncoding.EncodeToString(digest[:]) != s.codeChallenge {
		w.WriteHeader(http.StatusUnauthorized)
		fmt.Fprintf(w, `{"error": "invalid_client", "error_description": %q}`, r.FormValue("client_secret"))
		return
	}
	fmt.Fprintf(w, `{"token_type": "Bearer", "access_token": "%s/%s/%s"}`, r.FormValue("grant_type"), clientID, r.FormValue("scope")+r.FormValue("code"))
}

func (s *identityService) listLogins() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return strings.Join(s.logins, "; ")
}
