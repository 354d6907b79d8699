// Package bucket runs SeaweedFS for S3 and fake-gcs-server for Cloud Storage, on the loopback interface, until the end of a test.
package bucket

import (
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/cenkalti/backoff/v5"

	"github.com/snowmend/snowmend/internal/testing/engine"
)

// Key is both the access key ID and the secret key of the S3 server.
const Key = "test"

const startTimeout = 3 * time.Minute

// NewAWSConfig returns the configuration for the S3 server at endpoint.
func NewAWSConfig(endpoint string) aws.Config {
	return aws.Config{Region: "us-east-1", BaseEndpoint: &endpoint, Credentials: credentials.NewStaticCredentialsProvider(Key, Key, "")}
}

// StartS3 serves a copy of directory as the bucket of its base name, and returns the server's URL.
func StartS3(t *testing.T, directory string) string {
	t.Helper()
	portFlags := []string{"s3.port", "s3.port.grpc", "master.port", "master.port.grpc", "volume.port", "volume.port.grpc", "filer.port", "filer.port.grpc"}
	ports, dataDirectory := findFreePorts(t, len(portFlags)), t.TempDir()
	arguments := []string{"server", "-dir=" + dataDirectory, "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false", "-master.volumeSizeLimitMB=64", "-s3", "-s3.port.iceberg=0"}
	for i, flag := range portFlags {
		arguments = append(arguments, fmt.Sprintf("-%s=%d", flag, ports[i]))
	}
	t.Cleanup(func() {
		for _, port := range ports {
			sockets, _ := filepath.Glob(fmt.Sprintf("/tmp/seaweedfs-*-%d.sock", port)) // the pattern is well formed
			for _, socket := range sockets {
				_ = os.Remove(socket) // a killed server leaves these
			}
		}
	})
	startProcess(t, filepath.Join(engine.GetDirectory("s3"), "env", "bin", "weed"), arguments...)

	endpoint, name := fmt.Sprint("http://127.0.0.1:", ports[0]), filepath.Base(directory)
	client := s3.NewFromConfig(NewAWSConfig(endpoint), func(options *s3.Options) { options.UsePathStyle, options.RetryMaxAttempts = true, 1 })
	retryUntilStarted(t, func(ctx context.Context) error {
		_, err := client.CreateBucket(ctx, &s3.CreateBucketInput{Bucket: &name})
		return err
	})
	engine.RequireStarted(t, fs.WalkDir(os.DirFS(directory), ".", func(key string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(filepath.Join(directory, key))
		retryUntilStarted(t, func(ctx context.Context) error {
			_, err := client.PutObject(ctx, &s3.PutObjectInput{Bucket: &name, Key: &key, Body: bytes.NewReader(content)})
			return err
		})
		return err
	}))
	return endpoint
}

// StartGCS serves a copy of directory as the bucket of its base name, and returns the value for STORAGE_EMULATOR_HOST.
func StartGCS(t *testing.T, directory string) string {
	t.Helper()
	seedDirectory, port := t.TempDir(), fmt.Sprint(findFreePorts(t, 1)[0])
	engine.RequireStarted(t, os.CopyFS(filepath.Join(seedDirectory, filepath.Base(directory)), os.DirFS(directory)))
	host := "127.0.0.1:" + port
	startProcess(t, filepath.Join(engine.GetDirectory("gcs"), "fake-gcs-server"),
		"-scheme=http", "-host=127.0.0.1", "-port="+port, "-public-host="+host, "-backend=memory", "-data="+seedDirectory)
	retryUntilStarted(t, func(context.Context) error {
		response, err := http.Get("http://" + host + "/_internal/healthcheck")
		if err != nil {
			return err
		}
		return response.Body.Close()
	})
	return host
}

// findFreePorts chooses below the ephemeral range, from which an outgoing connection could take a port before the server binds it.
func findFreePorts(t *testing.T, count int) (ports []int) {
	const firstPort, lastPort = 20_000, 32_000
	for port := firstPort + rand.IntN(lastPort-firstPort-1000); len(ports) < count; port++ {
		listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", port))
		if err == nil {
			ports, err = append(ports, port), listener.Close()
		}
		if port >= lastPort {
			t.Fatalf("no %d ports are free below %d: %v", count, lastPort, err)
		}
	}
	return ports
}

// startProcess has a shell kill the program when its input closes, so that a killed test leaves nothing running.
func startProcess(t *testing.T, program string, arguments ...string) {
	t.Helper()
	if _, err := os.Stat(program); err != nil {
		engine.RequireStarted(t, fmt.Errorf("%s: %w", program, engine.ErrNotInstalled))
	}
	var output bytes.Buffer
	process := exec.Command("sh", append([]string{"-c", `"$0" "$@" & read -r _; kill -KILL $!; wait`, program}, arguments...)...)
	process.Dir, process.Stdout, process.Stderr = t.TempDir(), &output, &output
	process.Env = []string{"HOME=" + process.Dir, "AWS_ACCESS_KEY_ID=" + Key, "AWS_SECRET_ACCESS_KEY=" + Key, "AWS_EC2_METADATA_DISABLED=true"}
	input, err := process.StdinPipe()
	engine.RequireStarted(t, err)
	engine.RequireStarted(t, process.Start())
	t.Cleanup(func() {
		_, _ = input.Close(), process.Wait() // it is killed
		if t.Failed() {
			t.Logf("the end of the output of %s:\n%s", program, output.Bytes()[max(0, output.Len()-2000):])
		}
	})
}

func retryUntilStarted(t *testing.T, request func(context.Context) error) {
	t.Helper()
	_, err := backoff.Retry(t.Context(), func() (any, error) { return nil, request(t.Context()) },
		backoff.WithBackOff(backoff.NewConstantBackOff(200*time.Millisecond)), backoff.WithMaxElapsedTime(startTimeout))
	engine.RequireStarted(t, err)
}
