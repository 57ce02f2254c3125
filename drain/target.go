package drain

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"regexp"
	"slices"
	"strings"

	"github.com/nifikit/nifikit/internal/text"
	"github.com/nifikit/nifikit/nifi"
)

var hostName = regexp.MustCompile(`^[\w.-]+$`)

// A Target pins one node, because platforms reuse names. It can be stored as
// JSON, and built from the same fields of a [nifi.Node].
type Target struct {
	// ID is NiFi's id for the node. A target without one causes no write.
	ID string `json:"id,omitempty"`
	// Address is the host:port of the node's API.
	Address string `json:"address"`
}

// String returns the address, or else the id, safe for a terminal.
func (t Target) String() string { return text.Printable(cmp.Or(t.Address, t.ID)) }

// Resolve pins the node that a name stands for: an id, a host:port, a host or
// a unique first DNS label.
//
// A name that NiFi does not list is no error, because an earlier drain may
// have removed it. Its target has no ID, and an address completed from the
// members' domain and port, where a step can ask whether it is empty. An id
// gives no such address. The same holds for a node that is out of the cluster,
// if one of the client's URLs bears its name and none leads to a connected node.
func (d *Drainer) Resolve(ctx context.Context, name string) (Target, error) {
	name = strings.TrimSpace(name)
	if err := text.CheckName(name); err != nil {
		return Target{}, fmt.Errorf("resolve node %q: %w: %w", name, nifi.ErrInvalid, err)
	}
	nodes, err := d.client.Nodes(ctx)
	if target, found := d.resolveAlone(ctx, name, err); found {
		return target, nil
	}
	if err != nil {
		return Target{}, fmt.Errorf("resolve node %q: %w", name, err)
	}
	node, err := nodes.Find(name)
	if errors.Is(err, nifi.ErrNotFound) {
		return Target{Address: likelyAddress(name, nodes)}, nil
	}
	if err != nil {
		return Target{}, err
	}
	return Target{ID: node.ID, Address: node.Address}, nil
}

// likelyAddress gives a name the domain and the port that it lacks, taking
// them from a member.
func likelyAddress(name string, members nifi.Nodes) string {
	host, port, err := net.SplitHostPort(name)
	if err != nil {
		host, port = name, ""
	}
	for _, member := range members {
		memberHost, memberPort, err := net.SplitHostPort(member.Address)
		if err != nil {
			continue
		}
		full := host
		if !isIP(host) && !isIP(memberHost) && domain(host) == "" {
			full += domain(memberHost)
		}
		if siblings(full, memberHost) {
			return net.JoinHostPort(full, cmp.Or(port, memberPort))
		}
	}
	return name
}

// mayAsk reports whether an unlisted target may be sent a request. An address
// that NiFi never vouched for must resemble the members', so that a mistyped
// name does not carry credentials to a stranger.
func (t Target) mayAsk(members nifi.Nodes) bool {
	host, _, err := net.SplitHostPort(t.Address)
	if err != nil {
		return false
	}
	return t.ID != "" || slices.ContainsFunc(members, func(n nifi.Node) bool { return siblings(host, n.Host()) })
}

// siblings reports whether host could be in one cluster with member.
func siblings(host, member string) bool {
	switch {
	case isIP(host) || isIP(member):
		return isIP(host) && isIP(member)
	case !hostName.MatchString(host):
		return false
	case strings.EqualFold(member, "localhost"):
		return strings.EqualFold(host, member)
	default:
		return strings.EqualFold(domain(host), domain(member))
	}
}

// domain returns what follows a host's first label, with the dot.
func domain(host string) string {
	if i := strings.IndexByte(host, '.'); i >= 0 {
		return host[i:]
	}
	return ""
}

func isIP(host string) bool { return net.ParseIP(host) != nil }
