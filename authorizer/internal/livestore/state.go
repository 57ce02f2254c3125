package livestore

import (
	"cmp"
	"slices"

	"github.com/nifikit/nifikit/authorizer/internal/access"
	"github.com/nifikit/nifikit/nifi"
)

// State turns what has been read into the form that files have.
func (v *liveView) State() *access.State {
	s := v.known
	s.MemberNames, s.HiddenFor = map[access.TenantID]string{}, map[access.TenantID]bool{}
	if v.tree.ID != "" {
		s.Flow = access.NewFlow(withNames(v.tree, groupNames(s.Resources)), nil)
		s.Flow.Components = v.namedComponents()
	}
	for _, user := range v.users {
		s.Stored.Users = append(s.Stored.Users, access.TenantRecord{ID: user.ID, Name: user.Identity, External: user.ReadOnly})
	}
	for _, group := range v.groups {
		s.Stored.Groups = append(s.Stored.Groups, access.TenantRecord{ID: group.ID, Name: group.Name, External: group.ReadOnly, Members: memberIDs(&s, group.Members, false)})
	}
	for key, policy := range v.policies {
		s.Stored.Policies = append(s.Stored.Policies, access.PolicyRecord{
			ID: policy.ID, Resource: key.Resource, Action: key.Action,
			Users: memberIDs(&s, policy.Users, false), Groups: memberIDs(&s, policy.Groups, true),
		})
	}
	for _, policy := range v.unreadPolicies(&s) {
		s.Stored.Policies = append(s.Stored.Policies, *policy)
	}
	byName := func(a, b access.TenantRecord) int { return cmp.Compare(a.Name, b.Name) }
	slices.SortFunc(s.Stored.Users, byName)
	slices.SortFunc(s.Stored.Groups, byName)
	slices.SortFunc(s.Stored.Policies, func(a, b access.PolicyRecord) int { return a.Key().Compare(b.Key()) })
	return &s
}

// memberIDs also remembers the names, so that a member who was not looked up
// is not mistaken for a dangling one.
func memberIDs(s *access.State, members []nifi.Member, group bool) (ids []string) {
	for _, member := range members {
		ids = append(ids, member.ID)
		if !member.Dangling {
			s.MemberNames[access.TenantID{ID: member.ID, IsGroup: group}] = cmp.Or(member.Name, "(hidden) "+member.ID)
		}
	}
	return ids
}

// unreadPolicies works out what the tenants' lists prove about the policies
// that have not been read. A group's list is exact. A user's list mixes in the
// policies of its groups, so it proves a direct grant only if none has it.
func (v *liveView) unreadPolicies(s *access.State) map[access.PolicyKey]*access.PolicyRecord {
	unread := map[access.PolicyKey]*access.PolicyRecord{}
	visit := func(holder access.TenantID, refs []nifi.PolicyRef, add func(*access.PolicyRecord)) {
		for _, ref := range refs {
			key := access.PolicyKey{Resource: ref.Resource, Action: ref.Action}
			if ref.Hidden {
				s.HasHiddenPolicies, s.HiddenFor[holder] = true, true
			}
			if ref.Hidden || s.Answered[access.Question{Topic: access.AskPolicy, Policy: key}] {
				continue
			}
			if unread[key] == nil {
				unread[key], v.listed[key] = &access.PolicyRecord{ID: ref.ID, Resource: ref.Resource, Action: ref.Action, Unread: true}, ref.ID
			}
			add(unread[key])
		}
	}
	held := map[[2]string]bool{} // group id, policy id
	for id, group := range v.groups {
		visit(access.TenantID{ID: id, IsGroup: true}, group.Policies, func(p *access.PolicyRecord) {
			p.Groups = append(p.Groups, id)
			held[[2]string{id, p.ID}] = true
		})
	}
	for _, user := range v.users {
		visit(access.TenantID{ID: user.ID, IsGroup: false}, user.Policies, func(p *access.PolicyRecord) {
			mayExplain := func(group nifi.Member) bool { return v.groups[group.ID].ID == "" || held[[2]string{group.ID, p.ID}] }
			if slices.ContainsFunc(user.Groups, mayExplain) {
				p.PossibleMembers = append(p.PossibleMembers, user.ID)
			} else {
				p.Users = append(p.Users, user.ID)
			}
		})
	}
	return unread
}

// namedComponents joins the lists of components. That of resources has every
// name but no group, so it adds only what lives outside all groups.
func (v *liveView) namedComponents() map[nifi.Resource]access.Component {
	all := make(map[nifi.Resource]access.Component, len(v.components)+len(v.contexts))
	for _, c := range v.components {
		all[c.Resource] = access.Component{Name: c.Name, GroupID: c.GroupID}
	}
	for _, c := range v.contexts {
		all[nifi.ParameterContext(c.ID)] = access.Component{Name: c.Name}
	}
	groupsWereListed := v.known.Answered[access.Question{Topic: access.AskComponents}]
	for _, named := range v.known.Resources {
		r := named.Resource
		if r != r.Component() || !access.CanBeNamed(r) {
			continue
		}
		c, listed := all[r]
		isControllersService := groupsWereListed && r == nifi.ControllerService(r.ComponentID())
		if listed || !r.InGroup() || isControllersService {
			all[r] = access.Component{Name: named.Name, GroupID: c.GroupID}
		}
	}
	return all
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

func sourcesInCluster(contexts []nifi.ParameterContextInfo) access.ContextSources {
	all := access.ContextSources{}
	for _, c := range contexts {
		if !c.Hidden {
			all[nifi.ParameterContext(c.ID)] = c.Sources
		}
	}
	return all
}
