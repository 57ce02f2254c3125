package authorizer

import (
	"cmp"
	"slices"

	"github.com/nifikit/nifikit/nifi"
)

// state turns what has been read into the form that files have.
func (v *liveView) state() *state {
	s := v.known
	s.memberNames, s.hiddenFor = map[tenantID]string{}, map[tenantID]bool{}
	if v.tree.ID != "" {
		s.flow = newFlow(withNames(v.tree, groupNames(s.resources)), nil)
	}
	for _, user := range v.users {
		s.stored.Users = append(s.stored.Users, tenantRecord{ID: user.ID, Name: user.Identity, External: user.ReadOnly})
	}
	for _, group := range v.groups {
		s.stored.Groups = append(s.stored.Groups, tenantRecord{ID: group.ID, Name: group.Name, External: group.ReadOnly, Members: memberIDs(&s, group.Members, false)})
	}
	for key, policy := range v.policies {
		s.stored.Policies = append(s.stored.Policies, policyRecord{
			ID: policy.ID, Resource: key.resource, Action: key.action,
			Users: memberIDs(&s, policy.Users, false), Groups: memberIDs(&s, policy.Groups, true),
		})
	}
	for _, policy := range v.unreadPolicies(&s) {
		s.stored.Policies = append(s.stored.Policies, *policy)
	}
	byName := func(a, b tenantRecord) int { return cmp.Compare(a.Name, b.Name) }
	slices.SortFunc(s.stored.Users, byName)
	slices.SortFunc(s.stored.Groups, byName)
	slices.SortFunc(s.stored.Policies, func(a, b policyRecord) int { return a.key().compare(b.key()) })
	return &s
}

// memberIDs also remembers the names, so that a member who was not looked up
// is not mistaken for a dangling one.
func memberIDs(s *state, members []nifi.Member, group bool) (ids []string) {
	for _, member := range members {
		ids = append(ids, member.ID)
		if !member.Dangling {
			s.memberNames[tenantID{member.ID, group}] = cmp.Or(member.Name, "(hidden) "+member.ID)
		}
	}
	return ids
}

// unreadPolicies works out what the tenants' lists prove about the policies
// that have not been read. A group's list is exact. A user's list mixes in the
// policies of its groups, so it proves a direct grant only if none has it.
func (v *liveView) unreadPolicies(s *state) map[policyKey]*policyRecord {
	unread := map[policyKey]*policyRecord{}
	visit := func(holder tenantID, refs []nifi.PolicyRef, add func(*policyRecord)) {
		for _, ref := range refs {
			key := policyKey{ref.Resource, ref.Action}
			if ref.Hidden {
				s.hasHiddenPolicies, s.hiddenFor[holder] = true, true
			}
			if ref.Hidden || s.answered[question{topic: askPolicy, policy: key}] {
				continue
			}
			if unread[key] == nil {
				unread[key], v.listed[key] = &policyRecord{ID: ref.ID, Resource: ref.Resource, Action: ref.Action, unread: true}, ref.ID
			}
			add(unread[key])
		}
	}
	held := map[[2]string]bool{} // group id, policy id
	for id, group := range v.groups {
		visit(tenantID{id, true}, group.Policies, func(p *policyRecord) {
			p.Groups = append(p.Groups, id)
			held[[2]string{id, p.ID}] = true
		})
	}
	for _, user := range v.users {
		visit(tenantID{user.ID, false}, user.Policies, func(p *policyRecord) {
			mayExplain := func(group nifi.Member) bool { return v.groups[group.ID].ID == "" || held[[2]string{group.ID, p.ID}] }
			if slices.ContainsFunc(user.Groups, mayExplain) {
				p.possibleMembers = append(p.possibleMembers, user.ID)
			} else {
				p.Users = append(p.Users, user.ID)
			}
		})
	}
	return unread
}

func groupNames(resources []nifi.NamedResource) map[nifi.Resource]string {
	names := make(map[nifi.Resource]string, len(resources))
	for _, named := range resources {
		names[named.Resource] = named.Name
	}
	return names
}

// withNames returns a copy of the tree with its hidden names filled in.
func withNames(tree nifi.ProcessGroupTree, names map[nifi.Resource]string) nifi.ProcessGroupTree {
	if name, ok := names[nifi.ProcessGroup(tree.ID)]; ok && tree.Hidden {
		tree.Name, tree.Hidden = name, false
	}
	tree.Children = slices.Clone(tree.Children)
	for i, child := range tree.Children {
		tree.Children[i] = withNames(child, names)
	}
	return tree
}
