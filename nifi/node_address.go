package nifi

import (
	"cmp"
	"net"
	"net/url"
	"strings"
)

// SharingAddress returns the other members that a request to node could reach:
// those that advertise its address, or that [WithNodeURL] maps to its URL. A
// node that is out of the cluster does not say who it is, so its answer belongs
// to a member only if there are none. SharingAddress sends nothing.
func (c *Client) SharingAddress(node Node, members Nodes) Nodes {
	var sharing Nodes
	own := c.endpoints.destination(node.Address)
	for _, member := range members {
		if member.ID != node.ID && own != "" && c.endpoints.destination(member.Address) == own {
			sharing = append(sharing, member)
		}
	}
	if node.ID == "" && len(sharing) == 1 {
		return nil // the caller knows that one member by its address alone
	}
	return sharing
}

// destination spells the URL of a node in one way, or is empty if it has none.
func (p *endpointPool) destination(address string) string {
	base, _, err := p.locate(address)
	if err != nil {
		return ""
	}
	host := strings.TrimSuffix(strings.ToLower(base.Hostname()), ".")
	switch host {
	case "127.0.0.1", "::1", "0.0.0.0", "::":
		host = "localhost"
	}
	return net.JoinHostPort(host, portOf(base)) + base.Path
}

func portOf(u *url.URL) string {
	if u.Scheme == "http" {
		return cmp.Or(u.Port(), "80")
	}
	return cmp.Or(u.Port(), "443")
}
