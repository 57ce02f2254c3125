package nifi

import (
	"cmp"
	"slices"
	"strings"
)

// revisionJSON leaves out NiFi's clientId on purpose: sending back the last
// writer's switches the version check off, and loses updates.
type revisionJSON struct {
	Version int64 `json:"version"`
}

// entityWrite is the body of every POST and PUT of a tenant or policy. NiFi
// takes a list that is left out for an empty one.
type entityWrite struct {
	Revision  revisionJSON   `json:"revision"`
	Component componentWrite `json:"component"`
}

type componentWrite struct {
	ID       string   `json:"id,omitempty"`
	Identity string   `json:"identity,omitempty"`
	Resource Resource `json:"resource,omitempty"`
	Action   Action   `json:"action,omitempty"`
	Users    []idJSON `json:"users,omitempty"`
	Groups   []idJSON `json:"userGroups,omitempty"`
}

type idJSON struct {
	ID string `json:"id"`
}

func newEntity(version int64, component componentWrite) entityWrite {
	return entityWrite{Revision: revisionJSON{Version: version}, Component: component}
}

func idList(ids []string) []idJSON {
	return mapSlice(ids, func(id string) idJSON { return idJSON{ID: id} })
}

// tenantsReply is a list of users, a list of groups, or a search result with both.
type tenantsReply struct {
	Users  []tenantJSON `json:"users"`
	Groups []tenantJSON `json:"userGroups"`
	kind   tenantKind
}

func (r *tenantsReply) list() []tenantJSON {
	if r.kind == userKind {
		return r.Users
	}
	return r.Groups
}

func (r *tenantsReply) check() error {
	for _, tenant := range r.list() {
		if err := tenant.check(); err != nil {
			return err
		}
	}
	return require(r.list() != nil)
}

// tenantJSON is a user or group. It has no component if the caller may not read it.
type tenantJSON struct {
	Revision  revisionJSON `json:"revision"`
	ID        string       `json:"id"`
	Component *struct {
		Identity     string       `json:"identity"`
		Configurable *bool        `json:"configurable"`
		Users        []tenantJSON `json:"users"`
		Groups       []tenantJSON `json:"userGroups"`
		Policies     []policyJSON `json:"accessPolicies"`
	} `json:"component"`

	garbled bool // a URL with its id did not lead to it
}

func (t *tenantJSON) check() error { return checkEntity(t.ID, t.Component != nil) }

func checkEntity(id string, readable bool) error {
	if id != "" && !readable {
		return ErrHidden
	}
	return require(id != "")
}

func (t *tenantJSON) readOnly() bool { return isFalse(t.Component.Configurable) }

func isFalse(b *bool) bool { return b != nil && !*b }

func userOf(t tenantJSON) User {
	return User{
		ID: t.ID, Identity: t.Component.Identity, ReadOnly: t.readOnly(),
		Groups: members(t.Component.Groups), Policies: policyRefs(t.Component.Policies),
	}
}

func groupOf(t tenantJSON) Group {
	return Group{
		ID: t.ID, Name: t.Component.Identity, ReadOnly: t.readOnly(),
		Members: members(t.Component.Users), Policies: policyRefs(t.Component.Policies),
	}
}

func members(tenants []tenantJSON) []Member {
	list := mapSlice(tenants, func(t tenantJSON) Member {
		switch {
		case t.Component == nil:
			return Member{ID: t.ID, Hidden: true}
		case strings.HasSuffix(t.Component.Identity, " ID - "+t.ID+" (removed externally)"):
			return Member{ID: t.ID, Dangling: true}
		}
		return Member{ID: t.ID, Name: t.Component.Identity}
	})
	slices.SortFunc(list, func(a, b Member) int { return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.ID, b.ID)) })
	return list
}

func memberIDsOf(tenants []tenantJSON) []string {
	return mapSlice(tenants, func(t tenantJSON) string { return t.ID })
}

// policyJSON is a policy. It has no component if the caller may not read it.
type policyJSON struct {
	Revision  revisionJSON `json:"revision"`
	ID        string       `json:"id"`
	Component *struct {
		Resource     Resource     `json:"resource"`
		Action       Action       `json:"action"`
		Configurable *bool        `json:"configurable"`
		Users        []tenantJSON `json:"users"`
		Groups       []tenantJSON `json:"userGroups"`
		// Reference is there if the resource's component exists, even one that may not be read.
		Reference *struct {
			ParentGroupID string `json:"parentGroupId"`
		} `json:"componentReference"`
	} `json:"component"`
}

func (p *policyJSON) check() error { return checkEntity(p.ID, p.Component != nil) }

func policyOf(p policyJSON) Policy {
	policy := Policy{
		ID: p.ID, Resource: p.Component.Resource, Action: p.Component.Action, ReadOnly: isFalse(p.Component.Configurable),
		Users: members(p.Component.Users), Groups: members(p.Component.Groups),
		read: &policyAsRead{id: p.ID, version: p.Revision.Version, members: policyMembers{
			users: memberIDsOf(p.Component.Users), groups: memberIDsOf(p.Component.Groups),
		}},
	}
	if p.Component.Reference != nil {
		policy.ParentGroupID = p.Component.Reference.ParentGroupID
	} else {
		policy.ComponentMissing = policy.Resource.Component() != ""
	}
	return policy
}

func policyRefs(policies []policyJSON) []PolicyRef {
	list := mapSlice(policies, func(p policyJSON) PolicyRef {
		if p.Component == nil {
			return PolicyRef{ID: p.ID, Hidden: true}
		}
		return PolicyRef{ID: p.ID, Resource: p.Component.Resource, Action: p.Component.Action}
	})
	slices.SortFunc(list, func(a, b PolicyRef) int {
		return cmp.Or(cmp.Compare(a.Resource, b.Resource), cmp.Compare(a.Action, b.Action), cmp.Compare(a.ID, b.ID))
	})
	return list
}

// mapSlice keeps an empty list nil, so that results compare equal to literals.
func mapSlice[From, To any](from []From, convert func(From) To) []To {
	if len(from) == 0 {
		return nil
	}
	to := make([]To, len(from))
	for i, v := range from {
		to[i] = convert(v)
	}
	return to
}
