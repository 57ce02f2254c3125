package authorizer

import (
	"github.com/nifikit/nifikit/nifi"
)

// A RoleDefinition is a role of the spec's own. It wins over a built-in role
// of the same name, but admin, node, editor and reader are reserved.
type RoleDefinition struct {
	// Name is what Roles, Includes and a [Binding] call the role.
	Name Role `json:"name" yaml:"name"`
	// Includes are other roles, whose grants this one has too.
	Includes []Role `json:"includes,omitempty" yaml:"includes,omitempty,flow"`
	// Grants are the role's own. Under a binding, "root" is the bound group,
	// and the path of a component starts there.
	Grants []Grant `json:"grants,omitempty" yaml:"grants,omitempty"`
	// OnParameterContexts is what the role may do with each context that a binding names.
	OnParameterContexts []nifi.Action `json:"onParameterContexts,omitempty" yaml:"onParameterContexts,omitempty,flow"`
}

// A Binding gives a role in one process group and everything below it, except
// where a policy further down is narrower than its parent. The role's global
// grants, such as /flow, stay as they are.
type Binding struct {
	// Role is a built-in role or one of the spec's own.
	Role Role `json:"role" yaml:"role"`
	// Path leads to the process group. It is required: Path{} is the root group.
	Path Path `json:"path,omitzero" yaml:"path,flow"`
	// ID is the id that the process group must have. Its developers can rename
	// a group, so a name alone may come to mean another one. If the two
	// disagree, the binding is blocked.
	ID string `json:"id,omitempty" yaml:"id,omitempty"`
	// ParameterContexts are names. Read on a context includes the contexts
	// that it inherits from, without which NiFi refuses it.
	ParameterContexts []string `json:"parameterContexts,omitempty" yaml:"parameterContexts,omitempty,flow"`
}

// A Path descends from the root process group by the names of child groups.
// An empty Path is the root group itself. A nil one is invalid, so that a
// forgotten path never means the whole flow.
type Path []string

// MarshalYAML keeps a nil path apart from an empty one, as JSON does.
func (p Path) MarshalYAML() (any, error) {
	if p == nil {
		return nil, nil
	}
	return []string(p), nil
}

// Ownership marks the part of a store in which the spec is the whole truth, so
// that deleting a line revokes. No state is kept between runs.
//
// In a pattern, * matches any run of characters, and nothing else is special.
type Ownership struct {
	// Users are patterns of identities. An owned user is deleted unless the spec
	// declares it, and has only the declared grants. An external one is never
	// deleted, but loses its other grants.
	Users []string `json:"users,omitempty" yaml:"users,omitempty"`
	// Groups are patterns of names, as for Users. An owned group also has only
	// the declared members.
	Groups []string `json:"groups,omitempty" yaml:"groups,omitempty"`
	// Paths are process groups. In and below them, each policy holds what it
	// would inherit and what the spec grants there, and nobody else.
	Paths []Path `json:"paths,omitempty" yaml:"paths,omitempty,flow"`
}

// An Expectation says who can and who cannot do one thing. It is judged on the
// planned state, and if it does not hold, nothing is written.
type Expectation struct {
	// Resource is as in [Grant].
	Resource nifi.Resource `json:"resource" yaml:"resource"`
	// Path is as in [Grant].
	Path []string `json:"path,omitempty" yaml:"path,omitempty,flow"`
	// Name is as in [Grant].
	Name string `json:"name,omitempty" yaml:"name,omitempty"`
	// Action is as in [Grant].
	Action nifi.Action `json:"action" yaml:"action"`
	// Can lists those who must have the access.
	Can TenantNames `json:"can,omitempty,omitzero" yaml:"can,omitempty"`
	// Cannot lists those who must not have it, here or anywhere below.
	Cannot TenantNames `json:"cannot,omitempty,omitzero" yaml:"cannot,omitempty"`
	// Only, if it is set, lists all who may have it, here or anywhere below.
	// An empty list means nobody. The nodes are not counted.
	Only *TenantNames `json:"only,omitempty" yaml:"only,omitempty"`
}

// TenantNames names users and groups.
type TenantNames struct {
	// Users are identities.
	Users []string `json:"users,omitempty" yaml:"users,omitempty"`
	// Groups are names of groups.
	Groups []string `json:"groups,omitempty" yaml:"groups,omitempty"`
}

func (e Expectation) grant() Grant {
	return Grant{Resource: e.Resource, Path: e.Path, Name: e.Name, Action: e.Action}
}

func (o *Ownership) isEmpty() bool { return len(o.Users)+len(o.Groups)+len(o.Paths) == 0 }
