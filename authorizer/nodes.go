package authorizer

import "github.com/nifikit/nifikit/nifi"

// This file says what a cluster node must be granted, which is the role node.

// The global policies that nodes need.
var (
	readController = policyKey{nifi.ResourceController, nifi.Read}
	writeProxy     = policyKey{nifi.ResourceProxy, nifi.Write}
)

// nodeGrants returns what every node needs, whatever the store holds and
// whatever NiFi's version. Their policies are created if they are missing.
func nodeGrants() []grantRef {
	return everyAction(nifi.ResourceProxy, nifi.ProcessGroup(nifi.RootGroup).Data())
}

// nodesJoin reports whether every node must be in this policy if it exists.
// NiFi checks a /data policy for each node that passes a request on.
func nodesJoin(key policyKey) bool { return key.isData() }

// nodeNeeds reports whether a policy is part of the role node in this version of
// NiFi. The zero version needs all that any version does.
func nodeNeeds(key policyKey, version nifi.Version) bool {
	if key == readController {
		return version.Major != 1
	}
	return key == writeProxy || nodesJoin(key)
}
