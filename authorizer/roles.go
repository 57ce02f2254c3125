package authorizer

import (
	"github.com/nifikit/nifikit/authorizer/internal/access"
	"github.com/nifikit/nifikit/nifi"
)

// A Role is a named set of grants: a built-in one, or a [RoleDefinition]. What a
// built-in role grants never changes, though later releases may add roles.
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
	// RoleViewer sees a flow and its parameters, but not its FlowFiles. It has
	// read on /flow and on the group, and on each context that a [Binding] names.
	RoleViewer Role = "viewer"
	// RoleOperator is a viewer who also starts and stops: it has write on the
	// group's /operation.
	RoleOperator Role = "operator"
	// RoleDeveloper is a viewer who also builds, runs and debugs. It has write on
	// the group and the contexts, read and write on the group's /data, and read
	// on /provenance and on the group's /provenance-data. See [RoleEditor] about
	// restricted components.
	RoleDeveloper Role = "developer"
)

// isReserved reports whether a spec may not define a role of this name.
func (r Role) isReserved() bool {
	return r == RoleAdmin || r == RoleNode || r == RoleEditor || r == RoleReader
}

// builtIn returns the fixed part of a built-in role, or nothing. None includes another, so
// that a spec's own viewer leaves operator as it is. The planner adds the part
// of RoleNode that depends on the store.
func (r Role) builtIn() RoleDefinition {
	root := nifi.ProcessGroup(nifi.RootGroup)
	reading := []access.Grant{{Resource: nifi.ResourceFlow, Action: nifi.Read}, {Resource: root, Action: nifi.Read}}
	switch r {
	case RoleAdmin:
		return r.define(access.EveryAction(nifi.ResourceFlow, nifi.ResourceTenants, nifi.ResourcePolicies, nifi.ResourceController,
			nifi.ResourceRestrictedComponents, nifi.ResourceSystem, nifi.ResourceResources, root, root.Data()))
	case RoleNode:
		return r.define(access.NodeGrants())
	case RoleEditor:
		return r.define(access.EveryAction(nifi.ResourceFlow, root))
	case RoleReader:
		return r.define(reading)
	case RoleViewer:
		return r.define(reading, nifi.Read)
	case RoleOperator:
		return r.define(append(reading, access.EveryAction(root.Operation())...), nifi.Read)
	case RoleDeveloper:
		return r.define(access.EveryAction(nifi.ResourceFlow, root, root.Data(), nifi.ResourceProvenance, root.ProvenanceData()), nifi.Read, nifi.Write)
	}
	return RoleDefinition{}
}

func (r Role) define(grants []access.Grant, onContexts ...nifi.Action) RoleDefinition {
	definition := RoleDefinition{Name: r, Grants: make([]Grant, len(grants)), OnParameterContexts: onContexts}
	for i, grant := range grants {
		definition.Grants[i] = Grant(grant)
	}
	return definition
}
