package access

import (
	"cmp"
	"slices"
	"strings"

	"github.com/nifikit/nifikit/nifi"
)

// PolicyKey names a policy: NiFi allows one for each resource and action.
type PolicyKey struct {
	Resource nifi.Resource
	Action   nifi.Action
}

// Compare orders keys by resource, and then by action.
func (k PolicyKey) Compare(other PolicyKey) int {
	return cmp.Or(cmp.Compare(k.Resource, other.Resource), cmp.Compare(k.Action, other.Action))
}

// String returns text such as "read /flow".
func (k PolicyKey) String() string { return string(k.Action) + " " + string(k.Resource) }

// InheritanceChain returns the key that this one would have on "root". Keys can
// inherit from each other only if that is equal. It is zero outside process
// groups.
func (k PolicyKey) InheritanceChain() PolicyKey {
	if !k.Resource.InGroup() {
		return PolicyKey{}
	}
	return k.OnGroup(nifi.RootGroup)
}

// OnGroup returns the key of the same aspect and action on a process group.
func (k PolicyKey) OnGroup(groupID string) PolicyKey {
	resource, _ := k.Resource.Parent(groupID)
	return PolicyKey{resource, k.Action}
}

// IsData reports whether the policy guards the FlowFiles of a real component.
func (k PolicyKey) IsData() bool {
	return strings.HasPrefix(string(k.Resource), "/data/") && k.IsMeaningful()
}

// IsMeaningful reports whether NiFi ever consults a policy with this key.
func (k PolicyKey) IsMeaningful() bool {
	resource, err := nifi.ParseResource(string(k.Resource))
	return err == nil && resource == k.Resource && resource.ComponentID() != nifi.RootGroup && slices.Contains(resource.Actions(), k.Action)
}

// OnProcessGroup reports whether r is a process group or an aspect of one, such as its data.
func OnProcessGroup(r nifi.Resource) bool {
	id := r.ComponentID()
	return id != "" && strings.HasSuffix(strings.TrimSuffix(string(r), id), "/process-groups/")
}

// NormalizeAction accepts the spellings of NiFi's files and of its REST API.
func NormalizeAction(action nifi.Action) nifi.Action {
	switch strings.ToLower(string(action)) {
	case "r", "read":
		return nifi.Read
	case "w", "write":
		return nifi.Write
	case "d", "delete":
		return ActionDelete
	}
	return action
}

// ActionDelete exists only in NiFi Registry.
const ActionDelete nifi.Action = "delete"

// ActionCode returns an action's initial, by which files name it.
func ActionCode(action nifi.Action) string { return strings.ToUpper(string(action[:1])) }
