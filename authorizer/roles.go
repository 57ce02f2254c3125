package authorizer

import (
	"github.com/nifikit/nifikit/authorizer/internal/access"
	"github.com/nifikit/nifikit/nifi"
)

// A Role is a named set of grants. What a role grants never changes, though
// later releases may add roles.
type Role string

const (
	// RoleAdmin has what NiFi gives its initial administrator: read on /flow;
	// read and write on /tenants, /policies, /controller, the root group and
	// its /data; and write on /restricted-components. It also has read on
	// /system, and on /resources, which names groups that it may not open.
	RoleAdmin Role = "admin"
	// RoleNode has what a cluster node needs: write on /proxy; read and write
	// on the root group's /data, and a place in every /data policy that
	// overrides it; and, unless NiFi is known to be 1.x, read on /controller.
	// A live cluster does not show policies without members, which deny
	// everyone, so those are joined only when the spec names them.
	RoleNode Role = "node"
	// RoleEditor has read on /flow, and read and write on the root group. It
	// cannot see FlowFiles. Before NiFi 2.10 it cannot use restricted components;
	// later releases restrict none, so an editor can run any code on the nodes.
	RoleEditor Role = "editor"
	// RoleReader has read on /flow and on the root group.
	RoleReader Role = "reader"
)

// grants returns the fixed part of a role, or nil for an unknown role. The
// planner adds the part of RoleNode that depends on the store.
func (r Role) grants() []access.Grant {
	root := nifi.ProcessGroup(nifi.RootGroup)
	switch r {
	case RoleAdmin:
		return access.EveryAction(nifi.ResourceFlow, nifi.ResourceTenants, nifi.ResourcePolicies, nifi.ResourceController,
			nifi.ResourceRestrictedComponents, nifi.ResourceSystem, nifi.ResourceResources, root, root.Data())
	case RoleNode:
		return access.NodeGrants()
	case RoleEditor:
		return access.EveryAction(nifi.ResourceFlow, root)
	case RoleReader:
		return []access.Grant{{Resource: nifi.ResourceFlow, Action: nifi.Read}, {Resource: root, Action: nifi.Read}}
	}
	return nil
}
