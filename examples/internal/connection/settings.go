// Package connection decides which NiFi a program talks to, and as whom. It
// merges flags, variables and the config file's contexts, and turns the result
// into options for a client.
package connection

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// A Key names a setting: it is the flag, and the key in a context.
type Key string

// The settings.
const (
	URL                    Key = "url"
	ServerName             Key = "server-name"
	CA                     Key = "ca"
	TrustStore             Key = "truststore"
	TrustStorePasswordFile Key = "truststore-password-file"
	Cert                   Key = "cert"
	CertKey                Key = "key"
	KeyStore               Key = "keystore"
	KeyStorePasswordFile   Key = "keystore-password-file"
	User                   Key = "user"
	PasswordFile           Key = "password-file"
	TokenFile              Key = "token-file"
	OIDCTokenURL           Key = "oidc-token-url"
	OIDCClientID           Key = "oidc-client-id"
	OIDCClientSecretFile   Key = "oidc-client-secret-file"
	OIDCScope              Key = "oidc-scope"
	OIDCAudience           Key = "oidc-audience"
	OIDCCA                 Key = "oidc-ca"

	// token is a secret, so only a variable can hold it.
	token Key = "token"
)

// A Kind says what a setting's value is.
type Kind int

// The kinds of value.
const (
	Text Kind = iota
	List      // comma-separated
	File
	SecretFile // has no NIFIKIT_ variable, since the secret has variables of its own
)

// A purpose is what settings answer together.
type purpose int

const (
	address purpose = iota
	trust
	login
)

// A Definition describes a setting.
type Definition struct {
	Key   Key
	Kind  Kind
	Usage string

	purpose purpose
	// isMethod marks a setting that chooses how the purpose is met. The others add details.
	isMethod bool
}

// Definitions lists what a flag or a context can set.
func Definitions() []Definition {
	return []Definition{
		{URL, List, "`URLs` of NiFi nodes or of a load balancer, comma-separated", address, false},
		{ServerName, Text, "`host` in the certificate, when --url holds an IP address or a forwarded port", address, false},
		{CA, File, "PEM `file` of the authorities to trust", trust, true},
		{TrustStore, File, "PKCS12 `file` of the authorities to trust", trust, true},
		{TrustStorePasswordFile, SecretFile, "`file` with its password, instead of NIFI_TRUSTSTORE_PASSWORD[_FILE]", trust, false},
		{Cert, File, "PEM `file` of the client certificate", login, true},
		{CertKey, File, "PEM `file` of the client key", login, false},
		{KeyStore, File, "PKCS12 `file` with the client certificate", login, true},
		{KeyStorePasswordFile, SecretFile, "`file` with its password, instead of NIFI_KEYSTORE_PASSWORD[_FILE]", login, false},
		{User, Text, "`name` to log in with", login, true},
		{PasswordFile, SecretFile, "`file` with the user's password, instead of NIFI_PASSWORD[_FILE]", login, false},
		{TokenFile, File, "`file` with a bearer token, read again when it changes", login, true},
		{OIDCTokenURL, Text, "get tokens by client credentials from this `URL`, an OIDC provider's token endpoint", login, true},
		{OIDCClientID, Text, "the OIDC client's `id`", login, false},
		{OIDCClientSecretFile, SecretFile, "`file` with the client's secret, instead of NIFI_OIDC_CLIENT_SECRET[_FILE]", login, false},
		{OIDCScope, List, "`scopes` to ask for, comma-separated", login, false},
		{OIDCAudience, Text, "`audience` to ask for, if the provider needs one", login, false},
		{OIDCCA, File, "PEM `file` of the authorities to trust for the provider", login, false},
	}
}

// definitionsWithToken adds the setting that only a variable can hold.
func definitionsWithToken() []Definition {
	return append(Definitions(), Definition{Key: token, purpose: login, isMethod: true})
}

// LoginFlags names the flags that choose a way to log in.
func LoginFlags() (names []string) {
	for _, d := range Definitions() {
		if d.purpose == login && d.isMethod {
			names = append(names, string(d.Key))
		}
	}
	return names
}

// IsPath reports whether the value names a file.
func (d Definition) IsPath() bool { return d.Kind == File || d.Kind == SecretFile }

// Settings are what one source says about a connection. No value is empty.
type Settings map[Key]string

// FromVariables reads the settings in NIFIKIT_URL, NIFIKIT_SERVER_NAME and so on.
func FromVariables(getenv func(string) string) Settings {
	settings := Settings{}
	for _, d := range definitionsWithToken() {
		name := "NIFIKIT_" + strings.ToUpper(strings.ReplaceAll(string(d.Key), "-", "_"))
		if value := getenv(name); value != "" && d.Kind != SecretFile {
			settings[d.Key] = value
		}
	}
	return settings
}

// List returns the values of a setting of the kind [List].
func (s Settings) List(key Key) []string {
	var values []string
	for value := range strings.SplitSeq(s[key], ",") {
		if value = strings.TrimSpace(value); value != "" {
			values = append(values, value)
		}
	}
	return values
}

func (s Settings) has(key Key) bool { return s[key] != "" }

// Login says how the client proves who it is, and holds no secret.
func (s Settings) Login() string {
	switch {
	case s.has(User):
		return "user " + s[User]
	case s.has(token):
		return "the token in NIFIKIT_TOKEN"
	case s.has(TokenFile):
		return "the token in " + s[TokenFile]
	case s.has(OIDCTokenURL):
		return "OIDC client " + s[OIDCClientID]
	case s.has(Cert), s.has(KeyStore):
		return "the certificate in " + s[Cert] + s[KeyStore]
	}
	return "no credentials"
}

// Check reports settings that are missing, or do not go together.
func (s Settings) Check() error {
	tokenSources := slices.DeleteFunc([]Key{User, token, TokenFile, OIDCTokenURL}, func(key Key) bool { return !s.has(key) })
	switch {
	case len(s.List(URL)) == 0:
		return errors.New("--url is required")
	case s.has(Cert) != s.has(CertKey):
		return errors.New("--cert and --key go together")
	case s.has(Cert) && s.has(KeyStore):
		return errors.New("give --cert or --keystore, not both")
	case s.has(CA) && s.has(TrustStore):
		return errors.New("give --ca or --truststore, not both")
	case len(tokenSources) > 1:
		return fmt.Errorf("%s and %s are two ways to log in: give only one", tokenSources[0], tokenSources[1])
	case s.has(OIDCTokenURL) != s.has(OIDCClientID):
		return errors.New("--oidc-token-url and --oidc-client-id go together")
	}
	for _, pair := range [][2]Key{
		{TrustStorePasswordFile, TrustStore}, {KeyStorePasswordFile, KeyStore}, {PasswordFile, User},
		{OIDCClientSecretFile, OIDCTokenURL}, {OIDCScope, OIDCTokenURL}, {OIDCAudience, OIDCTokenURL}, {OIDCCA, OIDCTokenURL},
	} {
		if detail, method := pair[0], pair[1]; s.has(detail) && !s.has(method) {
			return fmt.Errorf("--%s needs --%s", detail, method)
		}
	}
	return nil
}
