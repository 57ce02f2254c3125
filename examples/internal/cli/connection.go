package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"github.com/nifikit/nifikit/internal/keyfile"
	"github.com/nifikit/nifikit/nifi"
)

// Connection is the flags that say where NiFi is and who is asking.
type Connection struct {
	env                                                   Env
	urls                                                  *[]string
	ca, cert, key, keystore, truststore, user, serverName *string
	// SkipVersionCheck saves a request, for a program that is run as a probe.
	SkipVersionCheck bool
}

// Connection defines the connection flags.
func (f *Flags) Connection() *Connection {
	return &Connection{
		env:        f.env,
		urls:       f.List("url", "`URLs` of NiFi nodes or of a load balancer, comma-separated"),
		ca:         f.String("ca", "", "PEM `file` of the authorities to trust"),
		cert:       f.String("cert", "", "PEM `file` of the client certificate"),
		key:        f.String("key", "", "PEM `file` of the client key"),
		keystore:   f.String("keystore", "", "PKCS12 `file` with the client certificate; password in NIFI_KEYSTORE_PASSWORD[_FILE]"),
		truststore: f.String("truststore", "", "PKCS12 `file` of the authorities to trust; password in NIFI_TRUSTSTORE_PASSWORD[_FILE]"),
		user:       f.String("user", "", "`name` to log in with; password in NIFI_PASSWORD[_FILE]"),
		serverName: f.String("server-name", "", "`host` in the certificate, when -url holds an IP address or a forwarded port"),
	}
}

// Given reports whether any connection flag is set.
func (c *Connection) Given() bool {
	return len(*c.urls) > 0 || *c.ca+*c.cert+*c.key+*c.keystore+*c.truststore+*c.user+*c.serverName != ""
}

// Client returns a client, and a function to defer that logs it out even
// after ctx has ended. If NiFi has answered by then, that function also warns
// of a release that is too old: asking first would delay the work in an outage.
func (c *Connection) Client(ctx context.Context, extra ...nifi.Option) (*nifi.Client, func(), error) {
	if err := c.check(); err != nil {
		return nil, nil, err
	}
	opts, err := c.options()
	if err != nil {
		return nil, nil, err
	}
	var answered atomic.Bool
	opts = append(opts, nifi.WithObserver(func(x nifi.Exchange) { answered.Store(x.StatusCode > 0 && !errors.Is(x.Err, nifi.ErrUnauthorized)) }))
	client, err := nifi.NewClient(*c.urls, append(opts, extra...)...)
	if err != nil {
		return nil, nil, Exit(ExitUsage, err)
	}
	return client, func() {
		if answered.Load() && !c.SkipVersionCheck {
			c.env.WarnOfOldNiFi(ctx, client)
		}
		if err := client.Close(context.WithoutCancel(ctx)); err != nil {
			c.env.Progressf("warning: a token stays valid until it expires: %v", err)
		}
	}, nil
}

// WarnOfOldNiFi says so if NiFi is older than is supported. It is silent if
// the version cannot be read at once.
func (e Env) WarnOfOldNiFi(ctx context.Context, client *nifi.Client) {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	if version, err := client.Version(ctx); err == nil && version.CheckSupported() != nil {
		e.Progressf("warning: %v", version.CheckSupported())
	}
}

func (c *Connection) check() error {
	switch {
	case len(*c.urls) == 0:
		return Usagef("-url is required")
	case (*c.cert == "") != (*c.key == ""):
		return Usagef("-cert and -key go together")
	case *c.cert != "" && *c.keystore != "":
		return Usagef("give -cert or -keystore, not both")
	case *c.ca != "" && *c.truststore != "":
		return Usagef("give -ca or -truststore, not both")
	}
	return nil
}

func (c *Connection) options() ([]nifi.Option, error) {
	opts := []nifi.Option{nifi.WithServerName(*c.serverName)}
	if *c.ca != "" {
		opts = append(opts, nifi.WithCAFile(*c.ca))
	}
	if *c.cert != "" {
		opts = append(opts, nifi.WithCertificateFiles(*c.cert, *c.key))
	}
	for _, secured := range []struct {
		value, variable string
		option          func(value, password string) nifi.Option
	}{
		{*c.keystore, "NIFI_KEYSTORE_PASSWORD", nifi.WithKeyStore},
		{*c.truststore, "NIFI_TRUSTSTORE_PASSWORD", nifi.WithTrustStore},
		{*c.user, "NIFI_PASSWORD", nifi.WithLogin},
	} {
		if secured.value == "" {
			continue
		}
		password, err := c.env.password(secured.variable)
		if err != nil {
			return nil, err
		}
		if password == "" && secured.variable == "NIFI_PASSWORD" { // a store may have none
			return nil, Usagef("-user needs a password in NIFI_PASSWORD or NIFI_PASSWORD_FILE")
		}
		opts = append(opts, secured.option(secured.value, password))
	}
	return opts, nil
}

// password reads a variable, or the first line of the file that the same name
// with _FILE points to. Spaces count. Flags are not offered, since every user
// of a machine can see them.
func (e Env) password(variable string) (string, error) {
	value, file := e.Getenv(variable), e.Getenv(variable+"_FILE")
	if file == "" {
		return value, nil
	}
	if value != "" {
		return "", Usagef("set %s or %[1]s_FILE, not both", variable)
	}
	data, err := keyfile.Read(file)
	if err != nil {
		return "", Exit(ExitUsage, fmt.Errorf("%s_FILE: %w", variable, err))
	}
	line, _, _ := strings.Cut(string(keyfile.Text(data)), "\n")
	if strings.ContainsAny(line, "\x00\ufffd") { // the second stands for invalid bytes too
		return "", Usagef("%s_FILE: %s is neither UTF-8 nor UTF-16 with a byte order mark: save it as UTF-8", variable, file)
	}
	return strings.TrimRight(line, "\r"), nil
}
