package access

import (
	"iter"

	"github.com/nifikit/nifikit/nifi"
)

// ParentStatus says what is known about a resource's place in the chain of inheritance.
type ParentStatus int

// What [Inquiry.Parent] may find.
const (
	HasParent     ParentStatus = iota
	HasNoParent                // it is at the top
	NotInFlow                  // its component does not exist
	ParentUnknown              // the group that holds its component cannot be seen
)

// Parent returns the next policy key up the chain, whether or not a policy has it.
func (in *Inquiry) Parent(key PolicyKey) (PolicyKey, ParentStatus) {
	if in.PlacesComponents {
		return in.storedParent(key)
	}
	return in.parentInFlow(key)
}

func (in *Inquiry) parentInFlow(key PolicyKey) (PolicyKey, ParentStatus) {
	holder, found := in.enclosingGroup(key.Resource)
	if found != HasParent {
		return PolicyKey{}, found
	}
	parent, ok := key.Resource.Parent(holder)
	if !ok {
		return PolicyKey{}, HasNoParent
	}
	return PolicyKey{parent, key.Action}, HasParent
}

func (in *Inquiry) enclosingGroup(r nifi.Resource) (string, ParentStatus) {
	if in.IsMissing(r) {
		return "", NotInFlow
	}
	if _, inherits := r.Parent(nifi.RootGroup); !r.InGroup() || !inherits {
		return "", HasParent
	}
	id, isGroup := r.ComponentID(), OnProcessGroup(r)
	switch {
	case id == in.Flow.RootID(), id == in.RootWithoutFlow:
		return "", HasParent
	case isGroup && in.RequestTopic(AskTree), in.Flow == nil, !isGroup && in.Flow.parentIDs == nil:
		return "", ParentUnknown
	case isGroup && in.Flow.Groups[id] != nil:
		return in.Flow.Groups[id].Parent.id, HasParent
	}
	if holder, ok := in.Flow.parentIDs[id]; ok {
		return holder, HasParent
	}
	return "", NotInFlow
}

// storedParent is Parent, but also knows a component's group where a live
// cluster listed it, or named it along with one of the component's policies.
func (in *Inquiry) storedParent(key PolicyKey) (PolicyKey, ParentStatus) {
	parent, found := in.parentInFlow(key)
	if found != ParentUnknown {
		return parent, found
	}
	holder, known := in.holderOf(key.Resource)
	if !known {
		return parent, found
	}
	if resource, ok := key.Resource.Parent(holder); ok {
		return PolicyKey{resource, key.Action}, HasParent
	}
	return PolicyKey{}, HasNoParent
}

// SelfAndAncestors yields key and then each key above it, nearest first, for as
// long as parentOf knows one. It asks for a parent only when the caller goes on,
// because on a live cluster that may queue a question.
func SelfAndAncestors(key PolicyKey, parentOf func(PolicyKey) (PolicyKey, ParentStatus)) iter.Seq[PolicyKey] {
	return func(yield func(PolicyKey) bool) {
		for next, found := key, HasParent; found == HasParent; next, found = parentOf(next) {
			if !yield(next) {
				return
			}
		}
	}
}
