package home

import (
	"slices"

	"github.com/nifikit/nifikit/authorizer/internal/accessxml"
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
func (h *Home) Seed(rootGroupID string) Seed {
	seed := Seed{Users: h.InitialUsers, Groups: h.InitialGroups}
	grant := func(user, group string, grants ...Grant) {
		for _, g := range grants {
			if g.User, g.Group = user, group; user != "" || group != "" {
				seed.Grants = append(seed.Grants, g)
			}
		}
	}
	admin, node := h.adminGrants(rootGroupID), nodeGrants(rootGroupID)
	if h.adminJoinsGroup() {
		seed.Members = []Member{{h.AdminGroup, h.Admin}}
	} else {
		grant(h.Admin, "", admin...)
	}
	grant("", h.AdminGroup, admin...)
	grant("", h.NodeGroup, node...)
	if h.since(0) {
		node = append(node, Grant{Resource: nifi.ResourceController, Action: nifi.Read})
	}
	for _, identity := range h.Nodes {
		grant(identity, "", node...)
	}
	return seed
}

// adminJoinsGroup reports whether NiFi can edit the administrators' group. It
// then makes the administrator a member, and grants to the group alone.
func (h *Home) adminJoinsGroup() bool {
	return h.Admin != "" && h.AdminGroup != "" && (len(h.OtherProviders) == 0 || slices.Contains(h.InitialGroups, h.AdminGroup))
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
	return accessxml.DerivedID(string(r) + action)
}

// seedsGroups reports whether NiFi knows the properties for initial groups,
// which came with 2.5. If only "2" is known, they are taken at their word.
func (h *Home) seedsGroups() bool {
	return h.since(5) || !h.exactVersion && h.Version.Major != 1
}

// mapSeed applies the identity mappings, as NiFi does to all but the node group.
func (h *Home) mapSeed() (err error) {
	mapped := func(name string) string {
		if name != "" && err == nil {
			name, err = nifi.MapIdentity(name, h.IdentityMappings...)
		}
		return name
	}
	h.Admin, h.AdminGroup = mapped(h.Admin), mapped(h.AdminGroup)
	for _, names := range []*[]string{&h.InitialUsers, &h.InitialGroups, &h.Nodes} {
		for i, name := range *names {
			(*names)[i] = mapped(name)
		}
		*names = distinct(*names)
	}
	return err
}
