// Package postgres runs a throwaway PostgreSQL, the stand-in for Redshift, on the loopback interface.
// Like a cluster it requires a password, and offers TLS under a certificate that no system trusts.
package postgres

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/jackc/pgx/v5"

	"github.com/snowmend/snowmend/internal/testing/engine"
)

// Settings shared by every server.
const (
	Host     = "127.0.0.1"
	User     = "loader"
	Database = "postgres"
)

// Server is a running PostgreSQL.
type Server struct {
	Port     int
	Password string
	// RootCert is the file of the certificate that the server presents.
	RootCert string

	dir     string
	process *exec.Cmd
}

// StartServer returns once the server takes connections.
func StartServer(ctx context.Context) (*Server, error) {
	bin, err := filepath.EvalSymlinks(filepath.Join(engine.GetDirectory("postgres"), "bin"))
	if err != nil {
		return nil, fmt.Errorf("PostgreSQL: %w", engine.ErrNotInstalled)
	}
	owner, err := serverAccount()
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp(owner.tempRoot, "snowmend-postgres-")
	if err != nil {
		return nil, err
	}
	server := &Server{Password: rand.Text(), RootCert: filepath.Join(dir, "server.crt"), dir: dir}
	if err := server.initDataDirectory(bin, owner); err != nil {
		return nil, errors.Join(err, server.Close())
	}
	if err := server.startProcess(ctx, bin, owner); err != nil {
		return nil, errors.Join(err, server.Close())
	}
	return server, nil
}

func (s *Server) initDataDirectory(bin string, owner account) error {
	certificate, key, err := selfSigned()
	if err != nil {
		return err
	}
	for name, content := range map[string][]byte{"server.crt": certificate, "server.key": key, "password": []byte(s.Password)} {
		path := filepath.Join(s.dir, name)
		if err := errors.Join(os.WriteFile(path, content, 0o600), owner.chownPath(path)); err != nil {
			return err
		}
	}
	if err := owner.chownPath(s.dir); err != nil {
		return err
	}
	initdb := s.buildCommand(owner, filepath.Join(bin, "initdb"),
		"--username", User, "--pwfile", "password", "--auth", "scram-sha-256", "--encoding", "UTF8", "--no-locale", "--no-sync")
	if output, err := initdb.CombinedOutput(); err != nil {
		return fmt.Errorf("initdb: %w\n%s", err, output)
	}
	return nil
}

func (s *Server) startProcess(ctx context.Context, bin string, owner account) error {
	probe, err := net.Listen("tcp", Host+":0")
	if err != nil {
		return err
	}
	s.Port = probe.Addr().(*net.TCPAddr).Port
	if err := probe.Close(); err != nil {
		return err
	}
	log, err := os.Create(filepath.Join(s.dir, "log"))
	if err != nil {
		return err
	}
	defer log.Close()
	process := s.buildCommand(owner, filepath.Join(bin, "postgres"), "-h", Host, "-p", strconv.Itoa(s.Port),
		"--unix_socket_directories=", "--fsync=off", "--ssl=on", "--ssl_cert_file=../server.crt", "--ssl_key_file=../server.key",
		"--timezone=Asia/Tokyo",             // not UTC, to show up SQL that depends on the session's zone
		"--standard_conforming_strings=off") // as on Redshift
	process.Stderr = log
	if err := process.Start(); err != nil {
		return err
	}
	s.process = process
	conn, err := backoff.Retry(ctx, func() (*pgx.Conn, error) { return s.OpenSession(ctx) },
		backoff.WithBackOff(backoff.NewConstantBackOff(50*time.Millisecond)), backoff.WithMaxElapsedTime(time.Minute))
	if err != nil {
		output, _ := os.ReadFile(log.Name()) // only adds to the message
		return fmt.Errorf("PostgreSQL did not start: %w\n%s", err, output)
	}
	return conn.Close(ctx)
}

func (s *Server) buildCommand(owner account, program string, args ...string) *exec.Cmd {
	command := exec.Command(program, append([]string{"-D", "data"}, args...)...)
	command.Dir, command.SysProcAttr = s.dir, owner.process
	return command
}

// OpenSession opens a superuser's session.
func (s *Server) OpenSession(ctx context.Context) (*pgx.Conn, error) {
	return pgx.Connect(ctx, fmt.Sprintf("host=%s port=%d user=%s password=%s dbname=%s sslmode=disable",
		Host, s.Port, User, s.Password, Database))
}

// Close stops the server and deletes its files.
func (s *Server) Close() error {
	var stopped error
	if s.process != nil {
		stopped = errors.Join(s.process.Process.Signal(os.Interrupt), s.process.Wait())
	}
	return errors.Join(stopped, os.RemoveAll(s.dir))
}
