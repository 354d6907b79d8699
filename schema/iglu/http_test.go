package iglu

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/snowmend/snowmend/internal/jsonfile"
	"github.com/snowmend/snowmend/schema"
	"github.com/snowmend/snowmend/schema/schematest"
)

func TestNotFoundRequires404FromEveryRegistry(t *testing.T) {
	healthy := startServer(t, newStaticHandler(buildVersionFiles("healthy", "1-0-0")))
	response := func(body string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprint(w, body) }
	}
	for cause, setting := range map[string]string{
		"503 Service Unavailable": startServer(t, newStatusHandler(503)),
		"check the apikey":        startServer(t, newStatusHandler(403)),
		"no response":             startServer(t, abortConnection),
		"not a JSON Schema":       startServer(t, response("<html>Sign in</html>")),
		"check the URL":           startServer(t, response(`{"message": "no such route"}`)),
		"ends in /api":            startServer(t, response("")),
		"limit of 2.0 MiB":        startServer(t, response(strings.Repeat(" ", jsonfile.MaxBytes+1))),
		"than the limit of 5":     startServer(t, func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, r.URL.Path, http.StatusFound) }),
		"does not exist":          writeResolverFile(t, t.TempDir(), `{"connection": {"embedded": {"path": "/not-copied"}}}`),
	} {
		t.Run(cause, func(t *testing.T) {
			resolver := newTestResolver(setting, healthy)
			schematest.AssertEqual(t, fetchOrigin(t, resolver, "1-0-0"), "healthy")
			_, err := resolver.FetchSchema(t.Context(), schematest.NewKey("1-0-1"))
			assertErrorKind(t, err, ErrUnreachable)
			schematest.AssertError(t, err, cause, "1-0-1")
			_, err = resolver.CollectSchemas(t.Context(), []schema.Criterion{schematest.NewCriterion("1-*-*")})
			assertErrorKind(t, err, ErrUnreachable)
		})
	}
	_, err := newTestResolver(healthy, startServer(t, newStatusHandler(404))).FetchSchema(t.Context(), schematest.NewKey("1-0-1"))
	assertErrorKind(t, err, schema.ErrNotFound)
}

func TestRetries(t *testing.T) {
	for status, expected := range map[int]string{500: "[3 true]", 429: "[3 true]", 400: "[1 false]", 401: "[1 false]"} {
		var requests atomic.Int32
		resolver := newTestResolver(startServer(t, func(w http.ResponseWriter, r *http.Request) {
			if requests.Add(1) < maxAttempts {
				w.WriteHeader(status)
				return
			}
			newStaticHandler(buildVersionFiles("", "1-0-0"))(w, r)
		}))
		_, err := resolver.FetchSchema(t.Context(), schematest.NewKey("1-0-0"))
		schematest.AssertEqual(t, []any{requests.Load(), err == nil}, expected)
	}
}

func TestUnresponsiveRegistryIsSkippedAfterTimeout(t *testing.T) {
	var requests atomic.Int32
	files, criteria := buildManySchemas(200)
	resolver := newTestResolver(startServer(t, func(_ http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		<-r.Context().Done()
	}), writeRegistry(t, t.TempDir(), files))
	resolver.sortRepositories("")[0].registry.(*httpRegistry).client.Timeout = 20 * time.Millisecond
	schematest.AssertEqual(t, len(schematest.Must(resolver.CollectSchemas(t.Context(), criteria)).ListKeys()), 200)
	if requests.Load() > maxConcurrentRequests*maxAttempts {
		t.Errorf("%d requests", requests.Load())
	}
	_, err := resolver.FetchSchema(t.Context(), schematest.NewKey("1-0-0"))
	assertErrorKind(t, err, ErrUnreachable)
}

func TestCancellingIsNeitherError(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	resolver := newTestResolver(startServer(t, func(_ http.ResponseWriter, r *http.Request) {
		cancel()
		<-r.Context().Done()
	}))
	_, err := resolver.FetchSchema(ctx, schematest.NewKey("1-0-0"))
	assertErrorKind(t, err, context.Canceled)
	schematest.AssertError(t, err, "canceled")
}

func TestAPIKeyIsNotSentToOtherHosts(t *testing.T) {
	otherHost := startServer(t, func(w http.ResponseWriter, r *http.Request) {
		if leaked := r.Header.Get("apikey") + r.Header.Get("Authorization") + r.Referer(); leaked != "" {
			t.Errorf("another host was sent %s", leaked)
		}
		if strings.HasPrefix(r.URL.Path, "/hop") {
			http.Redirect(w, r, strings.TrimPrefix(r.URL.Path, "/hop"), http.StatusFound)
			return
		}
		newStaticHandler(buildVersionFiles("elsewhere", "2-0-0"))(w, r)
	})
	baseDirectory := startServer(t, func(w http.ResponseWriter, r *http.Request) {
		switch {
		case strings.HasPrefix(r.URL.Path, "/api"):
			newIgluServerHandler("k3y", buildVersionFiles("home", "1-0-0"))(w, r)
		case strings.HasSuffix(r.URL.Path, "1-0-0"):
			http.Redirect(w, r, "/api"+r.URL.Path, http.StatusFound)
		default:
			http.Redirect(w, r, otherHost+"/hop"+r.URL.Path, http.StatusFound)
		}
	})
	resolver := newTestResolver(writeResolverWithKey(t, strings.Replace(baseDirectory, "://", "://user:pa55word@", 1), "k3y"))
	schematest.AssertEqual(t, fetchOrigin(t, resolver, "1-0-0"), "home")
	schematest.AssertEqual(t, fetchOrigin(t, resolver, "2-0-0"), "elsewhere")
	_, err := resolver.FetchSchema(t.Context(), schematest.NewKey("3-0-0"))
	assertErrorKind(t, err, ErrUnreachable)
	schematest.AssertError(t, err, "not given the apikey")
}

func TestErrorsContainNoSecret(t *testing.T) {
	var errs []error
	for _, handler := range []http.HandlerFunc{abortConnection, newStatusHandler(404), newStatusHandler(401), func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Location", "/%zz"+r.Header.Get("apikey"))
		w.WriteHeader(http.StatusFound)
	}} {
		uri := strings.Replace(startServer(t, handler), "://", "://user:s3cret@", 1) + "/api?token=s3cret"
		_, err := newTestResolver(writeResolverWithKey(t, uri, "s3cret-key")).FetchSchema(t.Context(), schematest.NewKey("1-0-0"))
		errs = append(errs, err)
	}
	for _, setting := range []string{"https://user:s3cret/x@iglu.test", "https://user:123/s3cret@iglu.test", "ftp://user:s3cret@iglu.test", "user:s3cret@iglu.test/api"} {
		_, err := NewResolver([]string{setting})
		errs = append(errs, err)
	}
	for _, err := range errs {
		if err == nil || strings.Contains(err.Error(), "s3cret") || strings.Contains(err.Error(), "-key") {
			t.Errorf("actual %v", err)
		}
	}
}
