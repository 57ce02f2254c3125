package authorizer

import (
	"strings"

	"github.com/nifikit/nifikit/nifi"
)

// A location is what a live cluster has said about one component.
type location struct {
	missing bool
	// hasGroup is set if groupID is known. That is empty outside all process groups.
	hasGroup bool
	groupID  string
}

// locate notes what a policy that was read tells about its component.
func (s *state) locate(policy nifi.Policy) {
	if component := policy.Resource.Component(); component != "" {
		s.locations[component] = location{missing: policy.ComponentMissing, hasGroup: true, groupID: policy.ParentGroupID}
	}
}

// isMissing reports whether r is about a component that is known not to exist.
// A live cluster tells that with each stored policy, and after requestComponent.
func (s *state) isMissing(r nifi.Resource) bool {
	id := r.ComponentID()
	switch {
	case id == "", id == nifi.RootGroup:
		return false
	case s.isLive():
		return s.locations[r.Component()].missing
	case s.flow == nil:
		return false
	}
	_, inFlow := s.flow.parentIDs[id]
	kind, hasKind := s.flow.kinds[id]
	ofAnotherKind := hasKind && kind+nifi.Resource(id) != r.Component()
	return !inFlow || ofAnotherKind
}

// requestComponent asks whether the component of a policy exists, unless reading
// the policy has shown that. The tree shows it for process groups.
func (in *inquiry) requestComponent(key policyKey) (pending bool) {
	component := key.resource.Component()
	_, inherits := in.inheritsFrom[key]
	_, located := in.locations[component]
	if component == "" || onProcessGroup(component) || inherits || located {
		return false
	}
	return in.request(question{topic: askComponent, policy: policyKey{resource: component}})
}

// storedParent is parent, with the help of what a live cluster has told along
// with the component's stored policies.
func (in *inquiry) storedParent(key policyKey) (policyKey, parentStatus) {
	parent, found := in.parent(key)
	at := in.locations[key.resource.Component()]
	if found != parentUnknown || !at.hasGroup {
		return parent, found
	}
	if resource, ok := key.resource.Parent(at.groupID); ok {
		return policyKey{resource, key.action}, hasParent
	}
	return policyKey{}, hasNoParent
}

// isUnenforced reports whether r is one of NiFi's resources, but has no effect in this release.
func (s *state) isUnenforced(r nifi.Resource) bool {
	return r.Actions() != nil && !r.Enforced(s.version)
}

// isIgnored is isUnenforced, but for /restricted-components as a whole, which the
// role admin grants in any release.
func (s *state) isIgnored(r nifi.Resource) bool {
	return r != nifi.ResourceRestrictedComponents && s.isUnenforced(r)
}

// requestVersion asks for NiFi's release if only some releases have the global resource r.
func (in *inquiry) requestVersion(r nifi.Resource) (pending bool) {
	inSomeReleases := strings.HasPrefix(string(r), string(nifi.ResourceRestrictedComponents)) || strings.HasSuffix(string(r), string(nifi.ResourceConnectors))
	return inSomeReleases && in.requestTopic(askVersion)
}

// skipsCreation reports whether a policy is not to be created because NiFi
// would ignore it, or because that is still to be found out.
func (p *planner) skipsCreation(key policyKey) bool {
	switch {
	case p.requestVersion(key.resource):
	case !p.isIgnored(key.resource):
		return false
	case key.resource.ComponentID() != "" && key.resource.Enforced(nifi.Version{}):
		// This release has no components of that kind.
		p.deferWork(p.flow.describe(key), "%s", reasonNotInFlow)
	default:
		p.warn(p.flow.describe(key), "not created, since it would have no effect in this NiFi: take it out of the spec")
	}
	return true
}

// defersGrant reports whether t must wait for its place in a stored policy,
// because the policy's component does not exist.
func (p *planner) defersGrant(stored *policy, t *tenant) bool {
	if stored.members.isStored(t) || !p.isMissing(stored.resource) {
		return false
	}
	p.deferWork(p.flow.describe(stored.policyKey), "%s", reasonNotInFlow)
	return true
}
