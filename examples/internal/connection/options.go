package connection

import (
	"context"
	"fmt"
	"strings"

	"github.com/nifikit/nifikit/internal/keyfile"
	"github.com/nifikit/nifikit/nifi"
)

// Options checks the settings and reads their secrets, and returns the options
// for a client. No flag or context holds a secret itself: every user of a
// machine can see flags, and config files get shared.
func (s Settings) Options(getenv func(string) string) ([]nifi.Option, error) {
	if err := s.Check(); err != nil {
		return nil, err
	}
	opts := []nifi.Option{nifi.WithServerName(s[ServerName])}
	if s.has(CA) {
		opts = append(opts, nifi.WithCAFile(s[CA]))
	}
	if s.has(Cert) {
		opts = append(opts, nifi.WithCertificateFiles(s[Cert], s[CertKey]))
	}
	if s.has(TokenFile) {
		opts = append(opts, nifi.WithTokenFile(s[TokenFile]))
	}
	if s.has(token) {
		opts = append(opts, nifi.WithTokenSource(func(context.Context) (string, error) { return s[token], nil }))
	}
	for _, secured := range []struct {
		key, file Key
		variable  string
		option    func(secret string) (nifi.Option, error)
	}{
		{KeyStore, KeyStorePasswordFile, "NIFI_KEYSTORE_PASSWORD", s.keyStore},
		{TrustStore, TrustStorePasswordFile, "NIFI_TRUSTSTORE_PASSWORD", s.trustStore},
		{User, PasswordFile, "NIFI_PASSWORD", s.userLogin},
		{OIDCTokenURL, OIDCClientSecretFile, "NIFI_OIDC_CLIENT_SECRET", s.clientCredentials},
	} {
		if !s.has(secured.key) {
			continue
		}
		secret, err := s.secret(secured.file, secured.variable, getenv)
		if err != nil {
			return nil, err
		}
		option, err := secured.option(secret)
		if err != nil {
			return nil, err
		}
		opts = append(opts, option)
	}
	return opts, nil
}

func (s Settings) keyStore(password string) (nifi.Option, error) {
	return nifi.WithKeyStore(s[KeyStore], password), nil // a store may have no password
}

func (s Settings) trustStore(password string) (nifi.Option, error) {
	return nifi.WithTrustStore(s[TrustStore], password), nil
}

func (s Settings) userLogin(password string) (nifi.Option, error) {
	if password == "" {
		return nil, fmt.Errorf("--user needs a password in NIFI_PASSWORD, NIFI_PASSWORD_FILE or --%s", PasswordFile)
	}
	return nifi.WithLogin(s[User], password), nil
}

// secret reads the file that a setting names, or else a variable, or the file
// that the same variable with _FILE names. The setting comes first, because it
// belongs to this connection, while the variable may be left from another.
func (s Settings) secret(file Key, variable string, getenv func(string) string) (string, error) {
	value, variableFile := getenv(variable), getenv(variable+"_FILE")
	switch {
	case s.has(file):
		return firstLine(string(file), s[file])
	case variableFile == "":
		return value, nil
	case value != "":
		return "", fmt.Errorf("set %s or %[1]s_FILE, not both", variable)
	}
	return firstLine(variable+"_FILE", variableFile)
}

// firstLine keeps spaces, which a password may have.
func firstLine(namedBy, file string) (string, error) {
	data, err := keyfile.Read(file)
	if err != nil {
		return "", fmt.Errorf("%s: %w", namedBy, err)
	}
	line, _, _ := strings.Cut(string(keyfile.Text(data)), "\n")
	if strings.ContainsAny(line, "\x00\ufffd") { // the second stands for invalid bytes too
		return "", fmt.Errorf("%s: %s is neither UTF-8 nor UTF-16 with a byte order mark: save it as UTF-8", namedBy, file)
	}
	return strings.TrimRight(line, "\r"), nil
}
