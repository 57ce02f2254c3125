package access

import (
	"strings"

	"github.com/nifikit/nifikit/nifi"
)

// A Location is what a live cluster has said about one component.
type Location struct {
	Missing bool
	// hasGroup is set if groupID is known. That is empty outside all process groups.
	hasGroup bool
	groupID  string
}

// Locate notes what a policy that was read tells about its component.
func (s *State) Locate(policy nifi.Policy) {
	if component := policy.Resource.Component(); component != "" {
		s.Locations[component] = Location{Missing: policy.ComponentMissing, hasGroup: true, groupID: policy.ParentGroupID}
	}
}

// IsMissing reports whether r is about a component that is known not to exist.
// A live cluster tells that with each stored policy, and after RequestComponent.
func (s *State) IsMissing(r nifi.Resource) bool {
	id := r.ComponentID()
	switch {
	case id == "", id == nifi.RootGroup:
		return false
	case s.IsLive():
		return s.Locations[r.Component()].Missing
	case s.Flow == nil:
		return false
	}
	_, inFlow := s.Flow.parentIDs[id]
	kind, hasKind := s.Flow.Kinds[id]
	ofAnotherKind := hasKind && string(kind) != strings.TrimSuffix(string(r.Component()), id)
	return !inFlow || ofAnotherKind
}

// RequestComponent asks whether the component of a policy exists, unless reading
// the policy has shown that. The tree shows it for process groups.
func (in *Inquiry) RequestComponent(key PolicyKey) (pending bool) {
	component := key.Resource.Component()
	_, inherits := in.InheritsFrom[key]
	_, located := in.Locations[component]
	if component == "" || OnProcessGroup(component) || inherits || located {
		return false
	}
	return in.Request(Question{Topic: AskComponent, Policy: PolicyKey{Resource: component}})
}

// isUnenforced reports whether r is one of NiFi's resources, but has no effect in this release.
func (s *State) isUnenforced(r nifi.Resource) bool {
	return r.Actions() != nil && !r.Enforced(s.Version)
}

// IsIgnored reports whether this release of NiFi ignores policies on r.
// /restricted-components itself does not count, since the role admin grants it
// in any release.
func (s *State) IsIgnored(r nifi.Resource) bool {
	return r != nifi.ResourceRestrictedComponents && s.isUnenforced(r)
}

// RequestVersion asks for NiFi's release if only some releases have the global resource r.
func (in *Inquiry) RequestVersion(r nifi.Resource) (pending bool) {
	inSomeReleases := strings.HasPrefix(string(r), string(nifi.ResourceRestrictedComponents)) || strings.HasSuffix(string(r), string(nifi.ResourceConnectors))
	return inSomeReleases && in.RequestTopic(AskVersion)
}
