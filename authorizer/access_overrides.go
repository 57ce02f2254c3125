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
func WhoCanWithin(ctx context.Context, store *Store, permission Grant) (access, overrides []Access, err error) {
	err = store.explain(ctx, permission, func(p *planner, key policyKey) (err error) {
		access, err = p.accessTo(key, everyone)
		overrides = p.accessBelow(key)
		return err
	})
	if err != nil {
		return nil, nil, err
	}
	return sortedAccess(access), sortedAccess(overrides), nil
}

// accessBelow explains the policies that override top, if that is on a process group.
func (p *planner) accessBelow(top policyKey) (found []Access) {
	if !onProcessGroup(top.resource) || p.start.HTTPOnly {
		return nil
	}
	isOperation := top.resource == top.resource.Component().Operation()
	for _, stored := range p.policies {
		key := stored.policyKey
		if isOperation && key.resource == key.resource.Component() {
			key.resource = key.resource.Operation() // write on a component includes operating it
		}
		if key == top || key.inheritanceChain() != top.inheritanceChain() || !key.isMeaningful() || p.isIgnored(key.resource) {
			continue
		}
		if !onProcessGroup(key.resource) && p.requestPolicy(stored.policyKey) { // it tells the component's group
			continue
		}
		below, known := p.isBelow(key, top)
		if outside := known && !below; outside || p.requestPolicy(stored.policyKey) {
			continue
		}
		var condition string
		if !known {
			condition = conditionInGroup
		}
		found = append(found, p.holdersOf(key, []*policy{stored}, condition, everyone)...)
	}
	return found
}

func (p *planner) isBelow(key, top policyKey) (below, known bool) {
	for key != top {
		var found parentStatus
		if key, found = p.storedParent(key); found != hasParent {
			return false, found != parentUnknown
		}
	}
	return true, true
}
