package authorizer

import (
	"github.com/nifikit/nifikit/authorizer/internal/access"
	"github.com/nifikit/nifikit/nifi"
)

// A Spec describes wanted access, for one tenant or for all. It only adds,
// except where it says ExactMembers, ExactGrants, Exclusive, Remove or Owns.
// The order of its lists does not matter.
//
// A Spec is plain data that can be embedded in a Kubernetes custom resource.
type Spec struct {
	// Version is the version of the format: 1, which zero means too.
	Version int `json:"version,omitempty" yaml:"version,omitempty"`
	// Roles are the spec's own, beside the built-in ones.
	Roles []RoleDefinition `json:"roles,omitempty" yaml:"roles,omitempty"`
	// Users are created if they are missing.
	Users []User `json:"users,omitempty" yaml:"users,omitempty"`
	// Groups are created if they are missing.
	Groups []Group `json:"groups,omitempty" yaml:"groups,omitempty"`
	// Exclusive lists policies that hold only those to whom this spec grants
	// them, by role or by name, and that copy no inherited members.
	Exclusive []Grant `json:"exclusive,omitempty" yaml:"exclusive,omitempty"`
	// Remove names what must not exist.
	Remove Removals `json:"remove,omitempty,omitzero" yaml:"remove,omitempty"`
	// Owns marks where this spec is the whole truth.
	Owns Ownership `json:"owns,omitempty,omitzero" yaml:"owns,omitempty"`
	// Expect lists what must be true of the planned access.
	Expect []Expectation `json:"expect,omitempty" yaml:"expect,omitempty"`
}

// A User is a person, a program or a node, and what it may do.
type User struct {
	// Identity is the name as NiFi sees it, after identity mapping.
	Identity string `json:"identity" yaml:"identity"`
	// ID is the id to use in files for a user that is created, or external.
	// An existing user keeps its id, and a live cluster chooses its own.
	ID string `json:"id,omitempty" yaml:"id,omitempty"`
	// RenamedFrom is an earlier identity. If that user exists it is renamed,
	// and keeps its id, groups and grants.
	RenamedFrom string `json:"renamedFrom,omitempty" yaml:"renamedFrom,omitempty"`
	// External is true for a user that lives in LDAP or the like: it is
	// granted to, but never created or edited. Unset means false, except in
	// files beside such a provider, where a new name must say which it is.
	External *bool `json:"external,omitempty" yaml:"external,omitempty"`
	// Roles are named sets of grants.
	Roles []Role `json:"roles,omitempty" yaml:"roles,omitempty"`
	// Bindings give roles in process groups and on parameter contexts.
	Bindings []Binding `json:"bindings,omitempty" yaml:"bindings,omitempty"`
	// Grants are given to the user directly.
	Grants []Grant `json:"grants,omitempty" yaml:"grants,omitempty"`
	// ExactGrants revokes the user's other direct grants. A grant that only
	// repeats what the user would inherit is kept.
	ExactGrants bool `json:"exactGrants,omitempty" yaml:"exactGrants,omitempty"`
}

// A Group is a set of users, and what they may do. Groups do not nest.
type Group struct {
	// Name is the group's name as NiFi sees it.
	Name string `json:"name" yaml:"name"`
	// ID is the id to use in files for a group that is created, or external.
	ID string `json:"id,omitempty" yaml:"id,omitempty"`
	// RenamedFrom is an earlier name. If that group exists it is renamed,
	// and keeps its id, members and grants. An external group, which its
	// provider has given a new id, takes over the grants of its old id.
	RenamedFrom string `json:"renamedFrom,omitempty" yaml:"renamedFrom,omitempty"`
	// External is true for a group that lives in LDAP or the like; see
	// [User.External].
	External *bool `json:"external,omitempty" yaml:"external,omitempty"`
	// Members are identities. Each is declared in the spec, or exists already.
	Members []string `json:"members,omitempty" yaml:"members,omitempty"`
	// ExactMembers removes the group's other members.
	ExactMembers bool `json:"exactMembers,omitempty" yaml:"exactMembers,omitempty"`
	// Roles are named sets of grants.
	Roles []Role `json:"roles,omitempty" yaml:"roles,omitempty"`
	// Bindings give roles in process groups and on parameter contexts.
	Bindings []Binding `json:"bindings,omitempty" yaml:"bindings,omitempty"`
	// Grants are given to the group.
	Grants []Grant `json:"grants,omitempty" yaml:"grants,omitempty"`
	// ExactGrants revokes the group's other grants; see [User.ExactGrants].
	ExactGrants bool `json:"exactGrants,omitempty" yaml:"exactGrants,omitempty"`
}

// A Grant names one action on one resource, and so one policy.
type Grant struct {
	// Resource is a resource such as /flow or /data/process-groups/root. The
	// id "root" stands for the root process group, and is never stored.
	Resource nifi.Resource `json:"resource" yaml:"resource"`
	// Path descends from the process group in Resource by the names of child
	// groups, which stay the same between clusters while ids do not.
	Path []string `json:"path,omitempty" yaml:"path,omitempty,flow"`
	// Name names a component in place of its id, which Resource then leaves
	// out, as in /parameter-contexts or /data-transfer/input-ports. A processor,
	// port or service is looked for in the group that Path leads to from the root.
	Name string `json:"name,omitempty" yaml:"name,omitempty"`
	// Action is read or write, or in NiFi Registry's files delete. None implies another.
	Action nifi.Action `json:"action" yaml:"action"`
}

// Removals names what to take away. Removing what is absent succeeds.
type Removals struct {
	// Users are deleted, with their memberships and grants.
	Users []string `json:"users,omitempty" yaml:"users,omitempty"`
	// Groups are deleted, with their grants. Their members remain as users.
	Groups []string `json:"groups,omitempty" yaml:"groups,omitempty"`
	// Members leave their group.
	Members []Membership `json:"members,omitempty" yaml:"members,omitempty"`
	// Grants are revoked. An emptied policy is kept, because deleting it
	// would restore inheritance.
	Grants []Revocation `json:"grants,omitempty" yaml:"grants,omitempty"`
	// Policies are deleted, so that their resources inherit again.
	Policies []Grant `json:"policies,omitempty" yaml:"policies,omitempty"`
}

// A Membership names users in a group.
type Membership struct {
	// Group is the group's name.
	Group string `json:"group" yaml:"group"`
	// Users are identities.
	Users []string `json:"users" yaml:"users"`
}

// A Revocation names a direct grant of either a user or a group.
type Revocation struct {
	// User is an identity.
	User string `json:"user,omitempty" yaml:"user,omitempty"`
	// Group is a group's name.
	Group string `json:"group,omitempty" yaml:"group,omitempty"`
	// Resource is as in [Grant].
	Resource nifi.Resource `json:"resource" yaml:"resource"`
	// Path is as in [Grant].
	Path []string `json:"path,omitempty" yaml:"path,omitempty,flow"`
	// Name is as in [Grant].
	Name string `json:"name,omitempty" yaml:"name,omitempty"`
	// Action is as in [Grant].
	Action nifi.Action `json:"action" yaml:"action"`
}

func (g Grant) describe() string { return access.Grant(g).Describe() }
