// Package redshift takes one run's rows out of the tables that Snowplow's RDB Loader fills.
package redshift

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/snowmend/snowmend/internal/exit"
)

const (
	defaultPort    = "5439"
	connectTimeout = 30 * time.Second
)

// ErrSettings means that the connection's settings are incomplete or cannot be read.
var ErrSettings = exit.Usage.Errorf("cannot connect to Redshift")

// Cluster holds connection settings. Empty fields and the password come from the PG* variables and files.
type Cluster struct {
	Host        string
	Port        int
	Database    string
	User        string
	SSLMode     string
	SSLRootCert string
}

func (c Cluster) buildConfig() (*pgx.ConnConfig, error) {
	settings := map[string]string{
		"host": c.Host, "dbname": c.Database, "user": c.User, "sslrootcert": c.SSLRootCert,
		// PostgreSQL's own default, prefer, checks no certificate and falls back to clear text.
		"sslmode": cmp.Or(c.SSLMode, os.Getenv("PGSSLMODE"), "verify-full"),
	}
	hasService := os.Getenv("PGSERVICE") != ""
	switch {
	case c.Host == "" && os.Getenv("PGHOST") == "" && !hasService:
		return nil, fmt.Errorf("%w: give --host, or set PGHOST or PGSERVICE", ErrSettings)
	case strings.ContainsAny(c.Host, "@=") || strings.Contains(c.Host, "://"):
		return nil, fmt.Errorf("%w: --host accepts only a host name; the password goes in PGPASSWORD or ~/.pgpass", ErrSettings)
	case c.Port != 0:
		settings["port"] = strconv.Itoa(c.Port)
	case os.Getenv("PGPORT") == "" && !hasService:
		settings["port"] = defaultPort
	}
	var text strings.Builder
	escape := strings.NewReplacer(`\`, `\\`, `'`, `\'`)
	for key, value := range settings {
		if value != "" {
			fmt.Fprintf(&text, "%s='%s' ", key, escape.Replace(value))
		}
	}
	config, err := pgx.ParseConfig(text.String())
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrSettings, cmp.Or(errors.Unwrap(err), err))
	}
	config.ConnectTimeout = cmp.Or(config.ConnectTimeout, connectTimeout)
	config.DefaultQueryExecMode = pgx.QueryExecModeExec // text values and no statement cache, for Redshift compatibility
	return config, nil
}

// OpenSession opens a session.
func (c Cluster) OpenSession(ctx context.Context) (*pgx.Conn, error) {
	config, err := c.buildConfig()
	if err != nil {
		return nil, err
	}
	conn, err := pgx.ConnectConfig(ctx, config)
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted {
		return nil, fmt.Errorf("%w; use the cluster's own host name, and give its certificate authority in --sslrootcert", err)
	}
	// Redshift's own authentication request for a SHA-256 password hash, which pgx reports only as text.
	if err != nil && strings.Contains(err.Error(), "unknown authentication type: 13") {
		return nil, fmt.Errorf("%w; the password of user %q is stored as a SHA-256 hash, which only Amazon's drivers support; "+
			"set --user to a user whose password is stored as MD5, as CREATE USER name PASSWORD 'text' does", err, config.User)
	}
	var coded interface{ SQLState() string }
	if errors.As(err, &coded) && strings.HasPrefix(coded.SQLState(), "28") { // SQLSTATE class 28: invalid authorization
		return nil, fmt.Errorf("%w; check --user, and the password in PGPASSWORD or ~/.pgpass", err)
	}
	return conn, err
}
