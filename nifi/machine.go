package nifi

import (
	"errors"
	"net/netip"
	"slices"
	"strings"
)

// OnMachine returns the nodes on a machine that has the given names. A host name
// or IP address matches every node on that host; an id, a host:port or a unique
// first DNS label matches one. Finding none is no error. The error matches
// [ErrAmbiguous] if a name fits nodes that it cannot tell apart, and no other name
// matches.
func (nodes Nodes) OnMachine(names ...string) (Nodes, error) {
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
		} else if errors.Is(err, ErrAmbiguous) {
			ambiguity = err
		}
	}
	if len(found) == 0 {
		return nil, ambiguity
	}
	return slices.DeleteFunc(slices.Clone(nodes), func(n Node) bool { return !found[n.ID] }), nil
}

// sameHost compares addresses by value, since Java writes IPv6 in full.
func sameHost(host, name string) bool {
	if address, err := netip.ParseAddr(name); err == nil {
		other, err := netip.ParseAddr(host)
		return err == nil && address == other
	}
	return name != "" && strings.EqualFold(host, name)
}
