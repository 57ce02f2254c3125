package nifi

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"html"
	"net"
	"net/http"
	"regexp"
	"strings"

	"github.com/nifikit/nifikit/internal/text"
)

const (
	maxMessageBytes = 512
	// maxScannedBytes bounds the work spent on an error page.
	maxScannedBytes = 8 << 10

	hintHost = "NiFi rejects this Host header: use a name in the node's certificate, set one with WithServerName, " +
		"or add this host and port to nifi.web.proxy.host"
	hintProxy = "whoever forwards a request needs write on /proxy: grant it to every node's identity, " +
		"and to this client's certificate if it acts for another user"
	hintNotAPI      = "this is not NiFi's API: check the URL, its context path and any proxy in between"
	hintContextPath = "add the proxy's context path to nifi.web.proxy.context.path"
	hintUseHTTPS    = "this port speaks TLS: start the URL with https://"
	hintNotJSON     = "this endpoint uses another media type: send an Upload with its ContentType, or receive into an io.Writer"
	hintCredentials = "check the client certificate, the password or the token"
)

// A diagnosis is what a failed response means.
type diagnosis struct {
	kind error
	hint string
	// inDoubt is set when a write that got this response may have been applied.
	inDoubt bool
}

type knownText struct {
	text string
	diagnosis
}

// knownTexts lists NiFi's error texts. They decide before the status does,
// since a cluster rewrites statuses when it relays a node's refusal.
func knownTexts() []knownText {
	return []knownText{
		{"Only a node connected to a cluster", diagnosis{kind: ErrNotConnected}},
		{"disconnected from its configured cluster", diagnosis{kind: ErrNotConnected}},

		{"initializing the Data Flow", diagnosis{kind: ErrUnavailable}},
		{"because the node is not connected", diagnosis{kind: ErrUnavailable}},
		{"is currently connecting", diagnosis{kind: ErrUnavailable}},
		{"Nodes are currently connecting", diagnosis{kind: ErrUnavailable}},
		{"while a node is trying to connect", diagnosis{kind: ErrUnavailable}},
		// A node did not answer when asked whether it could write, so none did.
		{"due to: Unexpected Response Code", diagnosis{kind: ErrUnavailable}},
		{"no Cluster Coordinator elected", diagnosis{kind: ErrUnavailable}},
		{"Signer not configured", diagnosis{kind: ErrUnavailable}},
		{"no nodes are connected", diagnosis{kind: ErrUnavailable, inDoubt: true}},
		{"java.net.", diagnosis{kind: ErrUnavailable, inDoubt: true}},
		{"Request execution failed", diagnosis{kind: ErrUnavailable, inDoubt: true}},

		{"is not the most up-to-date revision", diagnosis{kind: ErrConflict}},
		{"already exists with the identity", diagnosis{kind: ErrExists}},
		{"Found multiple policies for", diagnosis{kind: ErrExists}},
		{"not configured to allow configurable", diagnosis{kind: ErrReadOnly, hint: "authorizers.xml names no provider that NiFi can write to"}},
		{"support modification", diagnosis{kind: ErrReadOnly, hint: "change it in the provider that holds it, such as LDAP"}},

		{"Unable to find access policy for", diagnosis{kind: ErrNoPolicy}},
		{"Unable to find ", diagnosis{kind: ErrNotFound}},
		{"Unable to locate ", diagnosis{kind: ErrNotFound}},
		{"Cannot create group '", diagnosis{kind: ErrNotFound}},
		{"Cannot update group '", diagnosis{kind: ErrNotFound}},
		{"No node exists with ID", diagnosis{kind: ErrNotFound}},
		{"is not part of the cluster", diagnosis{kind: ErrNotFound}},
		{"The specified resource could not be found", diagnosis{kind: errUnknownRoute}},

		{"only node currently connected", diagnosis{kind: ErrLastNode}},
		{"not currently disconnected", diagnosis{kind: ErrNodeState}},
		{"not disconnected or offloaded", diagnosis{kind: ErrNodeState}},

		{"username and password are not valid", diagnosis{kind: ErrUnauthorized}},
		{"Proxy Server not trusted", diagnosis{kind: errUntrustedProxy, hint: hintProxy}},
		{"invalid host header", diagnosis{kind: ErrMisdirected, hint: hintHost}},
		{"Invalid SNI", diagnosis{kind: ErrMisdirected, hint: hintHost}},
		{"The provided context path", diagnosis{kind: ErrMisdirected, hint: hintContextPath}},
		{"Context Path not allowed", diagnosis{kind: ErrMisdirected, hint: hintContextPath}},

		// A NiFi 2.6 cluster adds a length to a request, and keeps the header that says it has none.
		{"Transfer-Encoding and Content-Length", diagnosis{kind: ErrInvalid, hint: "this cluster takes no upload of unknown length: set Upload.Size, or send a file"}},

		// From proxies in front of NiFi.
		{"plain HTTP request was sent to HTTPS port", diagnosis{kind: errScheme, hint: hintUseHTTPS}},
		{"HTTP request to an HTTPS server", diagnosis{kind: errScheme, hint: hintUseHTTPS}},
		{"speaking plain HTTP to an SSL-enabled server", diagnosis{kind: errScheme, hint: hintUseHTTPS}},
	}
}

// errUntrustedProxy is a 403 that depends on which node was asked.
var errUntrustedProxy = fmt.Errorf("%w: untrusted proxy", ErrForbidden)

// diagnose classifies a response that is not a success. needs names the policy
// that the request requires.
func diagnose(status int, body, needs string) diagnosis {
	known, found := firstKnownText(body)
	// NiFi 1 refuses a wrong host with status 200.
	isRefusal := status >= http.StatusBadRequest || errors.Is(known.kind, ErrMisdirected)
	switch {
	case status == http.StatusUnauthorized:
		return diagnosis{kind: ErrUnauthorized, hint: hintCredentials}
	case status == http.StatusForbidden && !errors.Is(known.kind, ErrForbidden):
		return diagnosis{kind: ErrForbidden, hint: missingPolicyHint(body, needs)}
	case found && isRefusal:
		return known
	case status == http.StatusMisdirectedRequest:
		return diagnosis{kind: ErrMisdirected, hint: hintHost}
	case status < http.StatusBadRequest, status == http.StatusNotFound:
		return diagnosis{kind: ErrMisdirected, hint: hintNotAPI}
	case status == http.StatusBadRequest:
		return diagnosis{kind: ErrInvalid}
	case status == http.StatusTooManyRequests:
		return diagnosis{kind: ErrUnavailable}
	case status >= http.StatusInternalServerError:
		return diagnosis{kind: ErrUnavailable, inDoubt: true}
	}
	return diagnosis{}
}

// forAnyEndpoint corrects a diagnosis for an endpoint of the caller's choice,
// whose texts and types this package does not know.
func (d diagnosis) forAnyEndpoint(resp response) diagnosis {
	unexplained := d.hint == hintNotAPI
	fromAPI := len(resp.body) > 0 && !looksLikeHTML(resp.body)
	switch {
	case errors.Is(d.kind, errUnknownRoute), resp.status == http.StatusNotImplemented, resp.status == http.StatusMethodNotAllowed:
		// Not ErrNotFound, or a mistyped path would pass for something deleted.
		return diagnosis{kind: ErrInvalid, hint: errUnknownRoute.Error() + ": check the method, the path and NiFi's version"}
	case resp.status == http.StatusNotAcceptable, resp.status == http.StatusUnsupportedMediaType:
		return diagnosis{kind: ErrInvalid, hint: hintNotJSON}
	case unexplained && resp.status == http.StatusNotFound && fromAPI:
		return diagnosis{kind: ErrNotFound}
	case unexplained && resp.isSuccess() && !resp.isPage():
		return diagnosis{kind: ErrInvalid, hint: hintNotJSON, inDoubt: true}
	case unexplained && resp.status < http.StatusBadRequest:
		d.inDoubt = true // a page or a redirect may also be how a write succeeds
	}
	return d
}

// firstKnownText picks the text that comes first in body. NiFi quotes users'
// names after its own words, so a name cannot change the diagnosis.
func firstKnownText(body string) (diagnosis, bool) {
	var first diagnosis
	at := len(body)
	for _, known := range knownTexts() {
		if i := strings.Index(body, known.text); i >= 0 && i < at {
			first, at = known.diagnosis, i
		}
	}
	return first, at < len(body)
}

func missingPolicyHint(body, needs string) string {
	switch {
	case needs == "":
		return ""
	case strings.Contains(body, "No applicable policies could be found"):
		return "the caller needs " + needs + ", and no such policy exists: authorizations.xml may have been lost"
	}
	return "the caller needs " + needs + "; NiFi's user log names the identity that it saw"
}

// diagnoseSilence classifies a request that got no response.
func diagnoseSilence(err error) diagnosis {
	var (
		wrongName x509.HostnameError
		invalid   x509.CertificateInvalidError
		untrusted *tls.CertificateVerificationError
		notTLS    tls.RecordHeaderError
		network   *net.OpError
	)
	switch {
	case errors.As(err, &wrongName):
		return diagnosis{kind: errCertificate, hint: wrongNameHint(wrongName.Certificate)}
	case errors.As(err, &invalid) && invalid.Reason == x509.Expired:
		return diagnosis{kind: errCertificate, hint: "renew the certificate, or correct this machine's clock"}
	case errors.As(err, &untrusted):
		return diagnosis{kind: errCertificate, hint: "trust the node's authority with WithCAFile or WithTrustStore"}
	case errors.As(err, &notTLS), errors.Is(err, http.ErrSchemeMismatch):
		return diagnosis{kind: errScheme, hint: "this port does not speak TLS: use NiFi's HTTPS port, or http:// if it has none"}
	case strings.Contains(err.Error(), tlsAlertForHTTP):
		return diagnosis{kind: errScheme, hint: hintUseHTTPS}
	case !errors.As(err, &network):
		return diagnosis{kind: ErrUnreachable, inDoubt: true}
	case network.Op == "remote error" && strings.Contains(network.Err.Error(), "certificate"):
		return diagnosis{kind: ErrUnauthorized, hint: "the node wants a client certificate from an authority in its truststore"}
	}
	return diagnosis{kind: ErrUnreachable, inDoubt: network.Op != "dial" && network.Op != "proxyconnect"}
}

// tlsAlertForHTTP is how net/http reports the TLS alert with which Jetty answers
// plain HTTP. It has no type for that error.
const tlsAlertForHTTP = `malformed HTTP response "\x15\x03`

func wrongNameHint(cert *x509.Certificate) string {
	if len(cert.DNSNames)+len(cert.IPAddresses) == 0 {
		return "the certificate has no subject alternative names, and its common name does not count: reissue it with the node's host name as one"
	}
	return "use a name in the node's certificate, or set one with WithServerName"
}

var markup = regexp.MustCompile(`(?is)<head.*</head>|<[^>]*>`)

// readable turns a response body into one short line without any of secrets.
func readable(body string, secrets ...string) string {
	for _, secret := range secrets {
		if secret != "" {
			body = strings.ReplaceAll(body, secret, "[redacted]")
		}
	}
	body = body[:min(len(body), maxScannedBytes)]
	if strings.HasPrefix(strings.TrimSpace(body), "<") {
		body = html.UnescapeString(markup.ReplaceAllString(body, " "))
	}
	body = strings.Join(strings.Fields(body), " ")
	if len(body) > maxMessageBytes {
		body = strings.ToValidUTF8(body[:maxMessageBytes], "") + "…"
	}
	return text.Printable(body)
}
