package databricks

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"gopkg.in/ini.v1"

	"github.com/snowmend/snowmend/internal/hint"
	"github.com/snowmend/snowmend/internal/textfile"
	"github.com/snowmend/snowmend/warehouse"
)

const (
	defaultProfile = "DEFAULT"
	maxConfigBytes = 1 << 20
)

var addressPattern = regexp.MustCompile(`^databricks://([^/:]*)/([0-9A-Za-z]+)/?$`)

// parseAddress never repeats a bad address, which may be a connection string with a token in it.
func parseAddress(address string) (profileName, warehouseID string, err error) {
	parts := addressPattern.FindStringSubmatch(address)
	if parts == nil {
		return "", "", warehouse.AddressError("the warehouse setting must read databricks://PROFILE/WAREHOUSE_ID: " +
			"PROFILE is a section of ~/.databrickscfg, or DEFAULT, and the id ends the SQL warehouse's HTTP path")
	}
	return cmp.Or(parts[1], defaultProfile), parts[2], nil
}

// profile is a workspace host and its credentials.
type profile struct {
	name   string // empty when it all comes from the environment
	origin string // for messages
	host   string
	credentials
}

type credentials struct {
	authType, token, clientID, clientSecret string
}

// loadProfile never mixes the host of one source with a secret meant for another host.
func loadProfile(name string) (profile, error) {
	environment := profile{origin: "the environment", host: os.Getenv("DATABRICKS_HOST"), credentials: credentials{
		authType:     os.Getenv("DATABRICKS_AUTH_TYPE"),
		token:        strings.TrimSpace(os.Getenv("DATABRICKS_TOKEN")),
		clientID:     strings.TrimSpace(os.Getenv("DATABRICKS_CLIENT_ID")),
		clientSecret: strings.TrimSpace(os.Getenv("DATABRICKS_CLIENT_SECRET")),
	}}
	if name == defaultProfile {
		selectedProfile := os.Getenv("DATABRICKS_CONFIG_PROFILE")
		if selectedProfile == "" && environment.host != "" {
			return environment, nil
		}
		name = cmp.Or(selectedProfile, defaultProfile)
	}
	found, err := readProfile(name)
	if err != nil {
		return profile{}, err
	}
	if environment.host == "" || isSameHost(environment.host, found.host) {
		found.fillMissingValues(environment.credentials)
	}
	return found, nil
}

// fillMissingValues copies from other the secrets that c lacks, without changing c's authentication type.
func (c *credentials) fillMissingValues(other credentials) {
	switch {
	case *c == credentials{}:
		*c = other
	case c.authType == "pat":
		c.token = cmp.Or(c.token, other.token)
	case c.token == "":
		c.clientID = cmp.Or(c.clientID, other.clientID)
		c.clientSecret = cmp.Or(c.clientSecret, other.clientSecret)
	}
}

func readProfile(name string) (profile, error) {
	home, _ := os.UserHomeDir() // with no home, the file is just not found
	path := cmp.Or(os.Getenv("DATABRICKS_CONFIG_FILE"), "~/.databrickscfg")
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		path = filepath.Join(home, rest)
	}
	text, err := textfile.Read(path, maxConfigBytes)
	if errors.Is(err, fs.ErrNotExist) {
		return profile{}, fmt.Errorf("%w: there is no %s; run `databricks auth login`, or set DATABRICKS_HOST "+
			"and DATABRICKS_TOKEN and name the profile DEFAULT", warehouse.ErrDenied, path)
	}
	if err != nil {
		return profile{}, err
	}
	file, err := ini.LoadSources(ini.LoadOptions{SpaceBeforeInlineComment: true, InsensitiveKeys: true}, text)
	if err != nil {
		// The parser's message quotes the line, which may hold a secret.
		return profile{}, fmt.Errorf("%s: every line must be a [profile], a key = value or a comment", path)
	}
	section, err := file.GetSection(name)
	if err != nil {
		return profile{}, fmt.Errorf("%w: %s has no profile [%s]%s", warehouse.ErrDenied, path, name, hint.FormatSuggestion(name, file.SectionStrings()))
	}
	keys := section.KeysHash()
	found := profile{name: name, origin: fmt.Sprintf("profile [%s] of %s", name, path), host: keys["host"], credentials: credentials{
		authType: keys["auth_type"], token: keys["token"], clientID: keys["client_id"], clientSecret: keys["client_secret"],
	}}
	if found.host == "" {
		return profile{}, fmt.Errorf("%w: %s has no host; add host = https://WORKSPACE, or name another profile", warehouse.ErrDenied, found.origin)
	}
	return found, nil
}

// parseWorkspaceURL reduces a host, or an address copied from a browser, to its scheme, host and port.
func parseWorkspaceURL(host string) (*url.URL, error) {
	host = strings.TrimSpace(host)
	if !strings.Contains(host, "://") {
		host = "https://" + host
	}
	parsed, err := url.Parse(host)
	if err != nil || parsed.Hostname() == "" || parsed.User != nil {
		return nil, errors.New("the host must look like https://dbc-a1b2c3.cloud.databricks.com")
	}
	local := parsed.Hostname() == "localhost" || net.ParseIP(parsed.Hostname()).IsLoopback()
	if parsed.Scheme != "https" && (parsed.Scheme != "http" || !local) {
		return nil, fmt.Errorf("%s must be reached by https, or credentials would be sent unencrypted", parsed.Host)
	}
	return &url.URL{Scheme: parsed.Scheme, Host: strings.ToLower(parsed.Host)}, nil
}

func isSameHost(a, b string) bool {
	first, firstErr := parseWorkspaceURL(a)
	second, secondErr := parseWorkspaceURL(b)
	return firstErr == nil && secondErr == nil && *first == *second
}
