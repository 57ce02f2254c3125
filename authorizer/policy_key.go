package authorizer

import (
	"cmp"
	"slices"
	"strings"

	"github.com/nifikit/nifikit/nifi"
)

// policyKey names a policy: NiFi allows one for each resource and action.
type policyKey struct {
	resource nifi.Resource
	action   nifi.Action
}

func (k policyKey) compare(other policyKey) int {
	return cmp.Or(cmp.Compare(k.resource, other.resource), cmp.Compare(k.action, other.action))
}

func (k policyKey) String() string { return string(k.action) + " " + string(k.resource) }

// inheritanceChain returns what all keys on one chain of process groups have in common:
// the action, and the aspect such as /data. It is zero outside process groups.
func (k policyKey) inheritanceChain() policyKey {
	if !k.resource.InGroup() {
		return policyKey{}
	}
	return k.onGroup(nifi.RootGroup)
}

// onGroup returns the key of the same aspect and action on a process group.
func (k policyKey) onGroup(groupID string) policyKey {
	resource, _ := k.resource.Parent(groupID)
	return policyKey{resource, k.action}
}

// isData reports whether the policy guards the FlowFiles of a real component.
func (k policyKey) isData() bool {
	return strings.HasPrefix(string(k.resource), "/data/") && k.isMeaningful()
}

// isMeaningful reports whether NiFi ever consults a policy with this key.
func (k policyKey) isMeaningful() bool {
	resource, err := nifi.ParseResource(string(k.resource))
	return err == nil && resource == k.resource && resource.ComponentID() != nifi.RootGroup && slices.Contains(resource.Actions(), k.action)
}

// onProcessGroup reports whether r is a process group or an aspect of one, such as its data.
func onProcessGroup(r nifi.Resource) bool {
	id := r.ComponentID()
	return id != "" && strings.HasSuffix(strings.TrimSuffix(string(r), id), "/process-groups/")
}

// normalizeAction accepts the spellings of NiFi's files and of its REST API.
func normalizeAction(action nifi.Action) nifi.Action {
	switch strings.ToLower(string(action)) {
	case "r", "read":
		return nifi.Read
	case "w", "write":
		return nifi.Write
	case "d", "delete":
		return actionDelete
	}
	return action
}
