package access

import (
	"slices"

	"github.com/nifikit/nifikit/nifi"
)

// A Record is tenants and policies as a store or a snapshot holds them, with
// any duplicates and dangling ids. Its JSON form is part of the snapshot format.
type Record struct {
	Users    []TenantRecord `json:"users"`
	Groups   []TenantRecord `json:"groups"`
	Policies []PolicyRecord `json:"policies"`
}

// A TenantRecord is a stored user or group. Members are the ids of a group's users.
type TenantRecord struct {
	ID       string   `json:"id"`
	Name     string   `json:"name"`
	External bool     `json:"external,omitempty"`
	Members  []string `json:"members,omitempty"`
}

// A PolicyRecord is a stored policy. Users and Groups are ids.
type PolicyRecord struct {
	ID       string        `json:"id"`
	Resource nifi.Resource `json:"resource"`
	Action   nifi.Action   `json:"action"`
	Users    []string      `json:"users,omitempty"`
	Groups   []string      `json:"groups,omitempty"`

	// Unread is set if the policy is known only from the lists of tenants. Users
	// and Groups are then the proven members. PossibleMembers are the users whose
	// list shows the policy, but who may have it only through a group.
	Unread          bool     `json:"-"`
	PossibleMembers []string `json:"-"`
}

// HasTenants reports whether the users file has entries. NiFi then does not seed it.
func (r *Record) HasTenants() bool {
	own := func(t TenantRecord) bool { return !t.External }
	return slices.ContainsFunc(r.Users, own) || slices.ContainsFunc(r.Groups, own)
}

// Key returns the policy's resource and action.
func (p *PolicyRecord) Key() PolicyKey { return PolicyKey{p.Resource, p.Action} }

// Model returns the model of a record alone.
func (r Record) Model() *Model { return NewModel(&State{Stored: r}) }
