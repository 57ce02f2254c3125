// Package nodename finds a machine's nodes by the names that a platform gives it.
package nodename

import (
	"errors"
	"net/netip"
	"slices"
	"strings"

	"github.com/nifikit/nifikit/nifi"
)

// Match finds the nodes on a machine with the given names. An ambiguous name is
// an error only if no other name settles the matter.
func Match(nodes nifi.Nodes, names ...string) ([]nifi.Node, error) {
	found := map[string]bool{}
	var ambiguity error
	for _, name := range names {
		name = strings.TrimSuffix(strings.TrimSpace(name), ".")
		for _, n := range nodes {
			if sameHost(n.Host(), name) {
				found[n.ID] = true
			}
		}
		if n, err := nodes.Find(name); err == nil {
			found[n.ID] = true
		} else if errors.Is(err, nifi.ErrAmbiguous) {
			ambiguity = err
		}
	}
	if len(found) == 0 {
		return nil, ambiguity
	}
	return slices.DeleteFunc(slices.Clone(nodes), func(n nifi.Node) bool { return !found[n.ID] }), nil
}

// sameHost compares addresses by value, since Java writes IPv6 in full.
func sameHost(host, name string) bool {
	if address, err := netip.ParseAddr(name); err == nil {
		other, err := netip.ParseAddr(host)
		return err == nil && address == other
	}
	return name != "" && strings.EqualFold(host, name)
}
