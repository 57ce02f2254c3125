package access

import "github.com/nifikit/nifikit/nifi"

// This file says what a cluster node must be granted, which is the role node.

// The global policies that nodes need.
var (
	ReadController = PolicyKey{nifi.ResourceController, nifi.Read}
	WriteProxy     = PolicyKey{nifi.ResourceProxy, nifi.Write}
)

// NodeGrants returns what every node needs, whatever the store holds and
// whatever NiFi's version. Their policies are created if they are missing.
func NodeGrants() []Grant {
	return EveryAction(nifi.ResourceProxy, nifi.ProcessGroup(nifi.RootGroup).Data())
}

// NodesJoin reports whether every node must be in this policy if it exists.
// NiFi checks a /data policy for each node that passes a request on.
func NodesJoin(key PolicyKey) bool { return key.IsData() }

// NodeNeeds reports whether a policy is part of the role node in this version of
// NiFi. The zero version needs all that any version does.
func NodeNeeds(key PolicyKey, version nifi.Version) bool {
	if key == ReadController {
		return version.Major != 1
	}
	return key == WriteProxy || NodesJoin(key)
}
