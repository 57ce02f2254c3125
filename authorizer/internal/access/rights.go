package access

import "github.com/nifikit/nifikit/nifi"

// Rights is a set of the policies in GuardedKeys, by position.
type Rights uint8

// The sets that the lock-out guard asks about.
const (
	adminRights  Rights = 0b001111 // enough to repair any access
	CallerRights Rights = 0b011111 // and to read the flow, as a live store must
	ProxyRight   Rights = 0b100000
)

// GuardedKeys returns the policies that the lock-out guard watches.
func GuardedKeys() []PolicyKey {
	return []PolicyKey{
		{nifi.ResourceTenants, nifi.Read}, {nifi.ResourceTenants, nifi.Write},
		{nifi.ResourcePolicies, nifi.Read}, {nifi.ResourcePolicies, nifi.Write},
		{nifi.ResourceFlow, nifi.Read}, WriteProxy,
	}
}

// ComputeRights fills in what each tenant holds before and after the plan,
// directly or through a group.
func (m *Model) ComputeRights() {
	for i, key := range GuardedKeys() {
		switch held := m.ByKey[key]; {
		case held == nil:
		case held.Deleted:
			held.Members.grantRights(1<<i, 0)
		default:
			held.Members.grantRights(1<<i, 1<<i)
		}
	}
	for _, group := range m.Groups.All {
		if group.StoredRights|group.PlannedRights != 0 {
			group.Members.grantRights(group.StoredRights, group.PlannedRights)
		}
	}
}

// grantRights gives rights to the stored and to the planned members.
func (l *MemberList) grantRights(before, after Rights) {
	for _, t := range l.Stored {
		t.StoredRights |= before
	}
	for t := range l.Planned {
		t.PlannedRights |= after
	}
}

// LostRights returns the rights that the tenant's stored name no longer gives.
func (t *Tenant) LostRights() Rights {
	if t.IsRenamed() && !t.IsGroup {
		return t.StoredRights
	}
	return t.StoredRights &^ t.PlannedRights
}

// First returns one policy of the set, for a message.
func (r Rights) First() PolicyKey {
	for i, key := range GuardedKeys() {
		if r&(1<<i) != 0 {
			return key
		}
	}
	return PolicyKey{}
}

// AdminEvidence ranks the evidence that somebody can administer.
type AdminEvidence int

// The evidence, from the weakest to the strongest.
const (
	NoAdmin      AdminEvidence = iota
	ClaimedAdmin               // only a group without stored members, which a token may name
	StoredAdmin                // a user, or in files an external group
)

// FindAdmins judges who holds the rights of an administrator, as held returns them.
func (in *Inquiry) FindAdmins(held func(*Tenant) Rights) AdminEvidence {
	best := NoAdmin
	for t := range in.Tenants {
		// Files do not show the members of an external group, which presumably has some.
		external := t.External || t.IsDangling()
		switch {
		case held(t)&adminRights != adminRights || !in.MayExist(t):
		case !t.IsGroup, external && !in.IsLive():
			return StoredAdmin
		default:
			best = ClaimedAdmin
		}
	}
	return best
}

// RightsAfter returns the rights that t has once the plan is applied.
func (t *Tenant) RightsAfter() Rights { return t.PlannedRights }

// RightsBefore returns the rights that t can use now. A new tenant has none, even if its id has.
func (t *Tenant) RightsBefore() Rights {
	if t.Created {
		return 0
	}
	return t.StoredRights
}
