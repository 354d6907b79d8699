package datafile

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"

	mt "github.com/snowmend/snowmend/internal/manifest/manifesttest"
	"github.com/snowmend/snowmend/internal/testing/engine/bucket"
	"github.com/snowmend/snowmend/schema/schematest"
)

func writeBucket(t *testing.T) string {
	return mt.WriteFiles(t, filepath.Join(t.TempDir(), "bad"), map[string]string{
		"2026/a.gz": mt.CompressGzip("a"), "2026/model=2/b c+é.txt": "b", "2026-copy/c": "c",
		"2026/_SUCCESS": "x", "2026/.temp-beam/d": "x", "2026/e.lzo.index": "x",
	})
}

// assertListings lists and reads a copy of writeBucket at root.
func assertListings(t *testing.T, root string, loadAWSConfig AWSConfigLoader) {
	t.Helper()
	const directory = "a.gz 1:a, model=2/b c+é.txt 1:b"
	for path, expected := range map[string]string{"/2026": directory, "/2026/": directory, "/2026/a.gz": " 1:a", "/2026-copy": "c 1:c", "/202": ""} {
		files, err := ListFiles(t.Context(), root+path, loadAWSConfig)
		if err != nil && (expected != "" || !errors.Is(err, ErrInvalidPath)) {
			t.Fatal(err)
		}
		var actual []string
		for _, file := range files {
			actual = append(actual, file.RelativePath+" "+formatLines(t.Context(), file))
			if !strings.HasSuffix(file.Name, file.RelativePath) || file.Size == 0 {
				t.Errorf("%s: listed %+v", path, file)
			}
		}
		schematest.AssertEqual(t, strings.Join(actual, ", "), expected)
	}
	if files, err := ListFiles(t.Context(), root, loadAWSConfig); len(files) != 3 {
		t.Errorf("%s: listed %d files, expected 3: %v", root, len(files), err)
	}
	_, err := ListFiles(t.Context(), root+"-missing/2026", loadAWSConfig)
	schematest.AssertError(t, err, "bad-missing")
}

func TestListLocalFiles(t *testing.T) {
	root := writeBucket(t)
	mt.RequireNoError(t, os.Symlink(filepath.Join(root, "2026"), filepath.Join(root, "2026", "cycle")))
	assertListings(t, root, nil)
}

func TestListS3(t *testing.T) {
	// The server has no regions, so a proxy redirects as S3 does.
	const region = "us-west-2"
	server := httputil.NewSingleHostReverseProxy(schematest.Must(url.Parse(bucket.StartS3(t, writeBucket(t)))))
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if w.Header().Set("X-Amz-Bucket-Region", region); strings.Contains(r.Header.Get("Authorization"), "/"+region+"/s3/") {
			server.ServeHTTP(w, r)
			return
		}
		w.WriteHeader(http.StatusMovedPermanently)
		fmt.Fprint(w, "<Error><Code>PermanentRedirect</Code></Error>")
	}))
	defer proxy.Close()
	for _, root := range []string{"s3://bad", "S3N://bad"} {
		assertListings(t, root, func(context.Context) (aws.Config, error) { return bucket.NewAWSConfig(proxy.URL), nil })
	}
}

func TestListGCS(t *testing.T) {
	t.Setenv("STORAGE_EMULATOR_HOST", bucket.StartGCS(t, writeBucket(t)))
	assertListings(t, "gs://bad", nil)
}

func TestInvalidURLIsRejectedWithoutItsSecret(t *testing.T) {
	for _, path := range []string{"s3n://id:secret@bad/2026", "s3://", "ftp://bad/secret"} {
		if _, err := ListFiles(t.Context(), path, nil); !errors.Is(err, ErrInvalidPath) || strings.Contains(err.Error(), "secret") {
			t.Errorf("%s: actual %v", path, err)
		}
	}
}
