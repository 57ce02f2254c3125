package doctor

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"strings"

	"github.com/nifikit/nifikit/nifi"
)

const (
	fixName = "correct the host name, or run where it resolves: a name of a Kubernetes cluster resolves only inside it"
	fixPort = "start NiFi, correct the port, or open the firewall; NiFi listens only on nifi.web.https.host"
)

// cause returns what went wrong, without the request and the fix.
func cause(err error) string {
	if refusal, ok := errors.AsType[*nifi.APIError](err); ok {
		return strings.TrimSpace(fmt.Sprintf("%d %s", refusal.StatusCode, refusal.Message))
	}
	if network, ok := errors.AsType[*net.OpError](err); ok && !isFromTokenSource(err) {
		return network.Err.Error()
	}
	// The client's errors read "operation: request on node: cause (hint)".
	message := strings.TrimSuffix(err.Error(), " ("+nifi.Hint(err)+")")
	for range 2 {
		if _, rest, found := strings.Cut(message, ": "); found {
			message = rest
		}
	}
	return message
}

func isFromTokenSource(err error) bool { return strings.Contains(err.Error(), "token source: ") }

// fixFor says what to do about a failed request.
func fixFor(err error) string {
	refusal, answered := errors.AsType[*nifi.APIError](err)
	switch {
	case answered && strings.Contains(strings.ToLower(refusal.Message), "expired"):
		return "get a new token; if it is new, correct the clock of NiFi or of the token's issuer"
	case answered && strings.Contains(refusal.Message, "no matching key"):
		return "NiFi does not know the token's issuer: NiFi 2 accepts the provider in nifi.security.user.oidc.discovery.url, " +
			"but NiFi 1 only tokens from a login at the same node"
	case errors.Is(err, nifi.ErrNotConnected):
		return "reconnect or restart this node, or name another"
	case errors.Is(err, nifi.ErrUnavailable):
		return "wait until the cluster has started, or has dropped a dead node, and try again"
	case errors.Is(err, nifi.ErrUnreachable):
		return "see whether the node is still starting, and whether it trusts the client's certificate: its logs/nifi-app.log says"
	}
	return cmp.Or(nifi.Hint(err), "see the node's logs/nifi-app.log and logs/nifi-user.log")
}
