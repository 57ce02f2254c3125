package home

import (
	"slices"

	"github.com/nifikit/nifikit/authorizer/internal/access"
	"github.com/nifikit/nifikit/nifi"
)

// Seed is what NiFi writes into files without entries. Each file is seeded on
// its own: Users and Groups go with users.xml, the rest with authorizations.xml.
type Seed struct {
	Users, Groups []string
	Members       []Member
	Grants        []Grant
}

// Member is a user in a group, both by name.
type Member struct{ Group, User string }

// Grant lets either a user or a group, by name, act on a resource.
type Grant struct {
	Resource    nifi.Resource
	Action      nifi.Action
	User, Group string
}

// Seed returns what this version of NiFi would seed. Without a flow there is
// no rootGroupID, and nothing is granted on the canvas.
// storedGroups are the names of the groups in the users file.
func (h *Home) Seed(rootGroupID string, storedGroups ...string) Seed {
	seed := Seed{Users: h.InitialUsers, Groups: h.InitialGroups}
	grant := func(user, group string, grants ...Grant) {
		for _, g := range grants {
			if g.User, g.Group = user, group; user != "" || group != "" {
				seed.Grants = append(seed.Grants, g)
			}
		}
	}
	admin, node := h.adminGrants(rootGroupID), nodeGrants(rootGroupID)
	if h.adminJoinsGroup(storedGroups) {
		seed.Members = []Member{{h.AdminGroup, h.Admin}}
	} else {
		grant(h.Admin, "", admin...)
	}
	grant("", h.AdminGroup, admin...)
	grant("", h.NodeGroup, node...)
	if h.since(0) && !h.milestone {
		node = append(node, Grant{Resource: nifi.ResourceController, Action: nifi.Read})
	}
	for _, identity := range h.Nodes {
		grant(identity, "", node...)
	}
	return seed
}

// adminJoinsGroup reports whether NiFi can edit the administrators' group. It
// then makes the administrator a member, and grants to the group alone.
func (h *Home) adminJoinsGroup(storedGroups []string) bool {
	if h.Admin == "" || h.AdminGroup == "" || !h.editsTenants {
		return false
	}
	onlySource := len(h.OtherProviders)+len(h.otherUsersFiles) == 0
	return onlySource || slices.Contains(h.InitialGroups, h.AdminGroup) || slices.Contains(storedGroups, h.AdminGroup)
}

func (h *Home) adminGrants(rootGroupID string) []Grant {
	grants := []Grant{{Resource: nifi.ResourceFlow, Action: nifi.Read}}
	if rootGroupID != "" {
		root := nifi.ProcessGroup(rootGroupID)
		grants = append(grants, readWrite(root.Data(), root)...)
	}
	if !h.since(10) {
		grants = append(grants, Grant{Resource: nifi.ResourceRestrictedComponents, Action: nifi.Write})
	}
	return append(grants, readWrite(nifi.ResourceTenants, nifi.ResourcePolicies, nifi.ResourceController)...)
}

func nodeGrants(rootGroupID string) []Grant {
	grants := []Grant{{Resource: nifi.ResourceProxy, Action: nifi.Write}}
	if rootGroupID != "" {
		grants = append(grants, readWrite(nifi.ProcessGroup(rootGroupID).Data())...)
	}
	return grants
}

func readWrite(resources ...nifi.Resource) (grants []Grant) {
	for _, r := range resources {
		grants = append(grants, Grant{Resource: r, Action: nifi.Read}, Grant{Resource: r, Action: nifi.Write})
	}
	return grants
}

// PolicyID returns the id that this version of NiFi gives to a seeded policy.
func (h *Home) PolicyID(r nifi.Resource, a nifi.Action) string {
	action := "R"
	if h.since(7) {
		action = string(a)
	} else if a == nifi.Write {
		action = "W"
	}
	return access.DerivedID(string(r) + action)
}
