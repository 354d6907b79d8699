package iglu

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/snowmend/snowmend/internal/jsonfile"
	"github.com/snowmend/snowmend/internal/textfile"
	"github.com/snowmend/snowmend/schema"
)

const (
	requestTimeout = 10 * time.Second
	initialBackoff = 250 * time.Millisecond
	maxAttempts    = 3
	maxRedirects   = 5
	maxListBytes   = 16 << 20
	apikeyHeader   = "apikey"
)

var errNoResponse = errors.New("no response")

// httpRegistry is an Iglu Server or a static registry.
type httpRegistry struct {
	base          *url.URL
	apikey        string
	client        *http.Client
	retryInterval time.Duration
}

func newHTTPRegistry(address, apikey string) (*httpRegistry, error) {
	// Neither the address nor the parser's error is shown, as either may hold a password.
	// An @ past the host means a password with an unescaped /, ? or #, part of which was taken for the host.
	base, err := url.Parse(strings.TrimSpace(address))
	if err != nil || base.Host == "" || base.Scheme != "http" && base.Scheme != "https" ||
		base.User == nil && base.Port() != "" && strings.Contains(address, "@") {
		return nil, errors.New("a registry's URL must be like https://iglu.example.com/api, with any password percent-encoded")
	}
	client := &http.Client{Timeout: requestTimeout, CheckRedirect: checkRedirect}
	return &httpRegistry{base, strings.TrimSpace(apikey), client, initialBackoff}, nil
}

// checkRedirect removes the apikey header on a redirect to another host or port, or from HTTPS to HTTP.
func checkRedirect(next *http.Request, via []*http.Request) error {
	if len(via) > maxRedirects {
		return fmt.Errorf("more redirects than the limit of %d", maxRedirects)
	}
	last := via[len(via)-1]
	if next.URL.Host != last.URL.Host || next.URL.Scheme == "http" && last.URL.Scheme == "https" || last.Header.Get(apikeyHeader) == "" {
		next.Header.Del(apikeyHeader)
	}
	next.Header.Del("Referer")
	return nil
}

func (h *httpRegistry) String() string {
	return h.base.Scheme + "://" + h.base.Host + strings.TrimSuffix(h.base.Path, "/")
}

func (h *httpRegistry) fetchSchema(ctx context.Context, key schema.Key) (*schema.Schema, error) {
	text, err := h.getWithRetry(ctx, key.FormatPath(), jsonfile.MaxBytes)
	if text == nil {
		return nil, err
	}
	fetched, err := schema.ParseLeniently(key, text, h.String()+"/schemas/"+key.FormatPath())
	// A gateway's {"message": "…"} would otherwise be a schema that lets everything through.
	isKeyword := func(name string) bool {
		return slices.Contains([]string{"$schema", "self", "type", "properties"}, name)
	}
	if !json.Valid(text) || err == nil && !slices.ContainsFunc(fetched.Document.Keys, isKeyword) {
		return nil, h.wrapError(errors.New("the response is not a JSON Schema; check the URL, which for an Iglu Server ends in /api"))
	}
	return fetched, err
}

func (h *httpRegistry) listKeys(ctx context.Context, vendor, name string) ([]schema.Key, error) {
	text, err := h.getWithRetry(ctx, strings.TrimSuffix(vendor+"/"+name, "/"), maxListBytes)
	if failure := (*registryError)(nil); ctx.Err() != nil || errors.As(err, &failure) && failure.unresponsive {
		return nil, err
	}
	// A static registry responds with an error status, an index page or an empty body.
	var uris []string
	if json.Unmarshal(text, &uris) != nil {
		return nil, errors.ErrUnsupported
	}
	keys := make([]schema.Key, len(uris))
	for i, uri := range uris {
		if keys[i], err = schema.ParseKey(uri); err != nil {
			return nil, errors.ErrUnsupported
		}
	}
	return keys, nil
}

// getWithRetry fetches at most limit bytes from path, relative to schemas/. It returns nil for a 404.
func (h *httpRegistry) getWithRetry(ctx context.Context, path string, limit int64) ([]byte, error) {
	policy := backoff.NewExponentialBackOff()
	policy.InitialInterval, policy.Multiplier = h.retryInterval, 4
	text, err := backoff.Retry(ctx, func() ([]byte, error) { return h.sendRequest(ctx, path, limit) },
		backoff.WithBackOff(policy), backoff.WithMaxTries(maxAttempts))
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case err != nil:
		return nil, h.wrapError(err)
	}
	return text, nil
}

func (h *httpRegistry) sendRequest(ctx context.Context, path string, limit int64) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, h.base.JoinPath("schemas", path).String(), nil)
	if err != nil {
		return nil, backoff.Permanent(errors.Unwrap(err))
	}
	if h.apikey != "" {
		request.Header.Set(apikeyHeader, h.apikey)
	}
	response, err := h.client.Do(request)
	if err != nil {
		// The outer error only repeats the URL, secrets included.
		return nil, fmt.Errorf("%w: %w", errNoResponse, errors.Unwrap(err))
	}
	defer func() { _ = response.Body.Close() }()
	status := fmt.Errorf("HTTP status %d %s", response.StatusCode, http.StatusText(response.StatusCode))
	switch code := response.StatusCode; {
	case code == http.StatusOK:
		return textfile.DecodeText(response.Body, limit)
	case code >= 500, code == http.StatusTooManyRequests, code == http.StatusRequestTimeout:
		return nil, status
	case h.apikey != "" && response.Request.Header.Get(apikeyHeader) == "":
		status = fmt.Errorf("%w after a redirect to %s, which is not given the apikey; use that address if you trust it", status, response.Request.URL.Host)
	case code == http.StatusNotFound:
		return nil, nil
	case code == http.StatusUnauthorized, code == http.StatusForbidden:
		status = fmt.Errorf("%w; check the apikey, or configure a static registry to return 404 for missing schemas", status)
	}
	return nil, backoff.Permanent(status)
}

func (h *httpRegistry) wrapError(cause error) error {
	detail := fmt.Sprintf("%s: %v", h, cause)
	// A server can echo a secret where an error quotes it, as in a malformed redirect.
	password, _ := h.base.User.Password()
	for _, secret := range []string{h.apikey, password} {
		if secret != "" {
			detail = strings.ReplaceAll(detail, secret, "***")
		}
	}
	return &registryError{detail, errors.Is(cause, errNoResponse)}
}
