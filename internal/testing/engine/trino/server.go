package trino

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/snowmend/snowmend/internal/testing/engine"
	"github.com/snowmend/snowmend/warehouse"
	driver "github.com/snowmend/snowmend/warehouse/trino"
)

const startupTimeout = 5 * time.Minute

// The statements are small and each runs once, so the optimizing compiler would cost more than it saves.
var defaultJavaOptions = []string{
	"-Xmx3G", "-XX:+UseG1GC", "-XX:TieredStopAtLevel=1", "-XX:ReservedCodeCacheSize=384M", "-XX:+ExitOnOutOfMemoryError",
	"-Djdk.attach.allowAttachSelf=true", "-Dfile.encoding=UTF-8", "-Duser.timezone=UTC", "-Dconfig=etc/config.properties",
}

const serverProperties = `coordinator=true
node-scheduler.include-coordinator=true
node.environment=test
node.id=test
node.bind-ip=127.0.0.1
node.internal-address=127.0.0.1
http-server.http.port=%[1]d
http-server.log.enabled=false
discovery.uri=http://127.0.0.1:%[1]d
web-ui.enabled=false
plugin.dir=%[2]s/plugin
query.min-expire-age=30s
`

const icebergProperties = `connector.name=iceberg
iceberg.catalog.type=TESTING_FILE_METASTORE
hive.metastore.catalog.dir=file://%s/warehouse
`

// supervisorScript kills the server when its own input closes. That also happens if the test process is killed.
const supervisorScript = `java "$@" >server.log 2>&1 </dev/null & read -r _; kill -9 $!; wait`

// server is a Trino process that listens on the loopback interface only.
type server struct {
	address, directory string
	supervisor         *exec.Cmd
	input              io.Closer
}

func startProcess(ctx context.Context, javaOptions []string) (*server, error) {
	home := filepath.Join(engine.GetDirectory("trino"), "opt", "trino-server")
	if _, err := os.Stat(home); err != nil {
		return nil, fmt.Errorf("%w: no Trino in %s", engine.ErrNotInstalled, home)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	port := listener.Addr().(*net.TCPAddr).Port
	s := &server{address: fmt.Sprintf("trino://test@127.0.0.1:%d/iceberg", port)}
	if s.directory, err = os.MkdirTemp("", "snowmend-trino-"); err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	s.supervisor = exec.Command("sh", slices.Concat([]string{"-c", supervisorScript, "sh"}, defaultJavaOptions, javaOptions,
		[]string{"-Djava.io.tmpdir=" + s.directory, "-cp", filepath.Join(home, "lib", "*"), "io.trino.server.TrinoServer"})...)
	s.supervisor.Dir = s.directory
	s.input, err = s.supervisor.StdinPipe()
	if err = errors.Join(err, listener.Close(), s.writeConfiguration(home, port)); err == nil {
		err = s.supervisor.Start()
	}
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(s.directory))
	}
	if err := s.waitUntilReady(ctx); err != nil {
		log, _ := os.ReadFile(filepath.Join(s.directory, "server.log")) // it only adds detail
		return nil, errors.Join(fmt.Errorf("starting Trino: %w\n%s", err, log[max(0, len(log)-4000):]), s.stopProcess())
	}
	return s, nil
}

func (s *server) writeConfiguration(home string, port int) error {
	join := func(path string) string { return filepath.Join(s.directory, path) }
	return errors.Join(
		os.MkdirAll(join("etc/catalog"), 0o700), os.Mkdir(join("plugin"), 0o700),
		os.Symlink(filepath.Join(home, "plugin", "iceberg"), join("plugin/iceberg")),
		os.WriteFile(join("etc/config.properties"), fmt.Appendf(nil, serverProperties, port, s.directory), 0o600),
		os.WriteFile(join("etc/catalog/iceberg.properties"), fmt.Appendf(nil, icebergProperties, s.directory), 0o600))
}

// waitUntilReady writes a table, since the server answers queries before it has a node for the catalog.
func (s *server) waitUntilReady(ctx context.Context) error {
	_, err := backoff.Retry(ctx, func() (struct{}, error) {
		session, err := driver.Open(ctx, s.address, warehouse.Options{})
		if err != nil {
			return struct{}{}, err
		}
		defer session.Close()
		for _, sql := range []string{"CREATE SCHEMA IF NOT EXISTS startup", "CREATE TABLE IF NOT EXISTS startup.t AS SELECT 1 AS n", "SELECT n FROM startup.t"} {
			err = errors.Join(err, session.RunStatement(ctx, warehouse.Statement{SQL: sql, ReadsNoData: true}))
		}
		return struct{}{}, err
	}, backoff.WithBackOff(backoff.NewConstantBackOff(time.Second)), backoff.WithMaxElapsedTime(startupTimeout))
	return err
}

func (s *server) stopProcess() error {
	return errors.Join(s.input.Close(), s.supervisor.Wait(), os.RemoveAll(s.directory))
}
