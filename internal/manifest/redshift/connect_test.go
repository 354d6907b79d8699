package redshift

import (
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgproto3"

	mt "github.com/snowmend/snowmend/internal/manifest/manifesttest"
)

func checkTLSAndPassword(f *fixture) {
	outcome := func(cluster Cluster) string {
		conn, err := cluster.OpenSession(f.t.Context())
		if err != nil {
			return err.Error()
		}
		defer conn.Close(f.t.Context())
		var state string
		mt.RequireNoError(f.t, conn.QueryRow(f.t.Context(), "SELECT 'ssl=' || ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()").Scan(&state))
		return state
	}
	expected := func(part string, cluster Cluster) {
		f.t.Helper()
		if actual := outcome(cluster); !strings.Contains(actual, part) || strings.Contains(actual, "hush") {
			f.t.Errorf("%+v: actual %q, expected %q", cluster, actual, part)
		}
	}
	f.t.Setenv("PGSSLROOTCERT", "")
	expected("--sslrootcert", Cluster{})
	expected("ssl=true", Cluster{SSLRootCert: f.RootCert})
	expected("ssl=true", Cluster{SSLMode: "require"})
	f.t.Setenv("PGSSLMODE", "disable")
	expected("ssl=false", Cluster{})
	expected("--sslrootcert", Cluster{SSLMode: "verify-full"})

	f.t.Setenv("PGPASSWORD", "hush")
	expected("PGPASSWORD or ~/.pgpass", Cluster{})
	passwords := filepath.Join(f.t.TempDir(), "pgpass")
	mt.RequireNoError(f.t, os.WriteFile(passwords, []byte("*:*:*:*:"+f.Password+"\n"), 0o600))
	f.t.Setenv("PGPASSWORD", "")
	f.t.Setenv("PGPASSFILE", passwords)
	expected("ssl=false", Cluster{})
}

func TestSettings(t *testing.T) {
	for _, name := range []string{"PGHOST", "PGPORT", "PGSERVICE", "PGSSLMODE", "PGSSLROOTCERT"} {
		t.Setenv(name, "")
	}
	config, err := Cluster{Host: "cluster.example", Database: `it's \ odd`}.buildConfig()
	mt.RequireNoError(t, err)
	if config.Port != 5439 || config.Database != `it's \ odd` || config.TLSConfig.InsecureSkipVerify || len(config.Fallbacks) > 0 {
		t.Errorf("actual %+v", config)
	}
	for _, cluster := range []Cluster{{}, {Host: "postgres://u:hush@cluster.example/db"}, {Host: "cluster.example", SSLMode: "maybe"}} {
		if _, err := cluster.buildConfig(); !errors.Is(err, ErrSettings) || strings.Contains(err.Error(), "hush") {
			t.Errorf("%+v: actual %v", cluster, err)
		}
	}
}

func TestExplainsASHA256Password(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	mt.RequireNoError(t, err)
	defer listener.Close()
	go func() {
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		defer conn.Close()
		if _, err := pgproto3.NewBackend(conn, conn).ReceiveStartupMessage(); err == nil {
			// Message type R, its length, and authentication request 13. A failed write fails the assertion below.
			_, _ = conn.Write([]byte{'R', 0, 0, 0, 8, 0, 0, 0, 13})
		}
	}()
	t.Setenv("PGPASSWORD", "hush")
	_, err = Cluster{Host: "127.0.0.1", Port: listener.Addr().(*net.TCPAddr).Port, User: "analyst", SSLMode: "disable"}.OpenSession(t.Context())
	if message := fmt.Sprint(err); !strings.Contains(message, `user "analyst" is stored as a SHA-256 hash`) || strings.Contains(message, "hush") {
		t.Errorf("OpenSession returned %v", err)
	}
}
