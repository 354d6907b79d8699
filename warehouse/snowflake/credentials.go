package snowflake

import (
	"cmp"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"os"
	"strings"

	"github.com/youmark/pkcs8"

	"github.com/snowmend/snowmend/internal/textfile"
)

// The settings that hold a credential. The first holds its value, and the others name a file.
var (
	privateKeySettings = []string{"private_key_raw", "private_key_file", "private_key_path"}
	tokenSettings      = []string{"token", "token_file_path"}
)

func (c connection) readToken() (string, error) {
	token, err := c.readSecret(tokenSettings)
	// Snowflake's Python tools take a programmatic access token as the password.
	if token = cmp.Or(token, c.getSetting("password")); token == "" && err == nil {
		return "", c.newDeniedError("has no token; add token_file_path, or set SNOWFLAKE_TOKEN")
	}
	return token, err
}

// readSecret reads a credential from the value of keys[0], or from the file that one of the other keys names.
func (c connection) readSecret(keys []string) (string, error) {
	found := c.findSetting(keys...)
	if found.value == "" || found.key == keys[0] {
		return strings.TrimSpace(found.value), nil
	}
	path := found.value
	text, err := textfile.Read(expandHome(path), maxFileSize)
	if err != nil && !pathExists(expandHome(path)) { // the path is left out, in case it is the secret itself
		return "", c.newDeniedError("names a file that does not exist; correct its %s", found.key)
	}
	if err != nil {
		return "", c.newDeniedError("cannot read its %s: %v", found.key, err)
	}
	return strings.TrimSpace(string(text)), nil
}

func (c connection) readPrivateKey() (*rsa.PrivateKey, error) {
	text, err := c.readSecret(privateKeySettings)
	if err != nil {
		return nil, err
	}
	var key *rsa.PrivateKey
	switch block, _ := pem.Decode([]byte(text)); {
	case block == nil:
	case block.Type == "RSA PRIVATE KEY":
		key, _ = x509.ParsePKCS1PrivateKey(block.Bytes)
	case block.Type == "PRIVATE KEY":
		key, _ = pkcs8.ParsePKCS8PrivateKeyRSA(block.Bytes)
	case block.Type == "ENCRYPTED PRIVATE KEY":
		passphrase := cmp.Or(os.Getenv("PRIVATE_KEY_PASSPHRASE"), c.getSetting("private_key_file_pwd", "private_key_passphrase"))
		if passphrase == "" {
			return nil, c.newDeniedError("has an encrypted key; set PRIVATE_KEY_PASSPHRASE")
		}
		if key, err = pkcs8.ParsePKCS8PrivateKeyRSA(block.Bytes, []byte(passphrase)); err != nil {
			return nil, c.newDeniedError("cannot decrypt its key (%v); check PRIVATE_KEY_PASSPHRASE, and that `openssl pkcs8 -topk8 -v2 aes256` made the key", err)
		}
	}
	if key == nil {
		return nil, c.newDeniedError("has no RSA private key in PEM form; point private_key_file at the .p8 file, not the public key")
	}
	return key, nil
}
