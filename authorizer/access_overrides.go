package authorizer

import "context"

const conditionInGroup = "but it may lie outside the group asked about, since the flow is not known"

// WhoCanWithin is [WhoCan] for a process group and all that is in it. Beside
// those who have the permission on the group itself, it returns the holders of
// each policy that overrides it on a group or component below. Someone who may
// read the /data of one processor sees the group's FlowFiles there, without any
// permission on the group. For other resources there are no overrides.
//
// On a live cluster it also reads each policy of that kind on a component.
func WhoCanWithin(ctx context.Context, store *Store, permission Grant) (onGroup, overrides []Access, err error) {
	err = store.explain(ctx, permission, func(in *inquiry, key policyKey) error {
		entitlements, err := in.accessTo(key, everyone)
		onGroup, overrides = accessList(in.flow, entitlements), accessList(in.flow, in.accessBelow(key))
		return err
	})
	if err != nil {
		return nil, nil, err
	}
	return sortedAccess(onGroup), sortedAccess(overrides), nil
}

// accessBelow explains the policies that override top, if that is on a process group.
func (in *inquiry) accessBelow(top policyKey) (found []entitlement) {
	if !onProcessGroup(top.resource) || in.start.HTTPOnly {
		return nil
	}
	isOperation := top.resource == top.resource.Component().Operation()
	for _, stored := range in.policies {
		key := stored.policyKey
		if isOperation && key.resource == key.resource.Component() {
			key.resource = key.resource.Operation() // write on a component includes operating it
		}
		if key == top || key.inheritanceChain() != top.inheritanceChain() || !key.isMeaningful() || in.isIgnored(key.resource) {
			continue
		}
		if !onProcessGroup(key.resource) && in.requestPolicy(stored.policyKey) { // it tells the component's group
			continue
		}
		below, known := in.isBelow(key, top)
		if outside := known && !below; outside || in.requestPolicy(stored.policyKey) {
			continue
		}
		var condition string
		if !known {
			condition = conditionInGroup
		}
		found = append(found, holdersOf(key, []*policy{stored}, condition, everyone)...)
	}
	return found
}

func (in *inquiry) isBelow(key, top policyKey) (below, known bool) {
	var last policyKey
	for last = range selfAndAncestors(key, in.storedParent) {
		if last == top {
			return true, true
		}
	}
	_, found := in.storedParent(last)
	return false, found != parentUnknown
}
