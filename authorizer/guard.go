package authorizer

import (
	"fmt"
	"slices"

	"github.com/nifikit/nifikit/nifi"
)

// rights is a set of the policies in guardedKeys, by position.
type rights uint8

const (
	adminRights  rights = 0b001111 // enough to repair any access
	callerRights rights = 0b011111 // and to read the flow, as this package must
	proxyRight   rights = 0b100000
)

func guardedKeys() []policyKey {
	return []policyKey{
		{nifi.ResourceTenants, nifi.Read}, {nifi.ResourceTenants, nifi.Write},
		{nifi.ResourcePolicies, nifi.Read}, {nifi.ResourcePolicies, nifi.Write},
		{nifi.ResourceFlow, nifi.Read}, writeProxy,
	}
}

// guard refuses a plan after which access could not be repaired, unless that is allowed.
func (p *planner) guard(allowed bool) error {
	if allowed || p.isLive() && (!p.mayAffectGuard() || p.requestGuardFacts()) {
		return nil
	}
	p.computeRights()
	for _, check := range []func() string{p.startBroken, p.callerLockedOut, p.proxyTaken, p.lastAdminLost, p.filesWithoutAdmin} {
		if reason := check(); reason != "" {
			return fmt.Errorf("%w: %s", errLockOut, reason)
		}
	}
	return nil
}

// mayAffectGuard saves the guard's reads for plans that cannot concern it. Its
// answer must not depend on which policies have been read: an unread one lists
// a group's members as possible, and a read one only the group.
func (p *planner) mayAffectGuard() bool {
	var losing []*tenant
	for t := range p.tenants {
		if t.deleted || t.isRenamed() || t.isGroup && t.members.losesMembers() {
			losing = append(losing, t)
		}
	}
	for _, key := range guardedKeys() {
		held := p.byKey[key]
		mayHold := func(t *tenant) bool { return held.mayHave(t) || held.holds(t) }
		if held != nil && (held.members.losesMembers() || slices.ContainsFunc(losing, mayHold)) {
			return true
		}
	}
	return slices.ContainsFunc(losing, p.holdsHidden)
}

func (r *memberList) losesMembers() bool {
	_, leaving := r.changes()
	return len(leaving) > 0
}

func (p *planner) requestGuardFacts() (pending bool) {
	p.requestTopic(askAllTenants)
	p.requestTopic(askCaller)
	if len(p.mayLoseProxy) > 0 {
		p.requestTopic(askNodes)
	}
	for _, key := range guardedKeys() {
		p.requestPolicy(key)
	}
	return p.isWaiting()
}

// computeRights fills in what each tenant holds before and after the plan,
// directly or through a group.
func (m *model) computeRights() {
	for i, key := range guardedKeys() {
		if held := m.byKey[key]; held != nil {
			held.members.grantRights(1<<i, 1<<i)
		}
	}
	for _, group := range m.groups.all {
		if group.storedRights|group.plannedRights != 0 {
			group.members.grantRights(group.storedRights, group.plannedRights)
		}
	}
}

// grantRights gives rights to the stored and to the planned members.
func (r *memberList) grantRights(before, after rights) {
	for _, t := range r.stored {
		t.storedRights |= before
	}
	for t := range r.planned {
		t.plannedRights |= after
	}
}

// lostRights returns the rights that the tenant's stored name no longer gives.
func (t *tenant) lostRights() rights {
	if t.isRenamed() && !t.isGroup {
		return t.storedRights
	}
	return t.storedRights &^ t.plannedRights
}

func (r rights) first() policyKey {
	for i, key := range guardedKeys() {
		if r&(1<<i) != 0 {
			return key
		}
	}
	return policyKey{}
}

func (p *planner) callerLockedOut() string {
	if p.caller == "" {
		return ""
	}
	var before, after rights
	if i := slices.IndexFunc(p.users.all, func(t *tenant) bool { return t.storedName == p.caller }); i >= 0 {
		caller := p.users.all[i]
		if lost := caller.lostRights() & callerRights; lost != 0 {
			return fmt.Sprintf("the caller, %s, would lose %s", userName(p.caller), lost.first())
		}
		before = caller.storedRights
	}
	if caller := p.find(userName(p.caller)); caller != nil {
		after = caller.plannedRights
	}
	// Rights that no stored membership explains come from a group named in the caller's token.
	for _, group := range p.groups.all {
		lost := group.lostRights() &^ after
		if group.isRenamed() {
			// The token keeps the old name, and a rename is written before any grant.
			lost = group.storedRights &^ before
		}
		if lost &= callerRights; lost != 0 && !group.isDangling() {
			return fmt.Sprintf("%s would lose %s, which the caller may hold only through that group", groupName(group.storedName), lost.first())
		}
	}
	return ""
}

func (p *planner) proxyTaken() string {
	var losing []*tenant
	for t := range p.tenants {
		// A group whose members are known is judged by what they lose.
		judged := t.isGroup && len(t.members.stored) > 0
		if t.lostRights()&proxyRight != 0 && p.mayExist(t) && !judged {
			losing = append(losing, t)
		}
	}
	slices.SortFunc(losing, (*tenant).compare)
	for _, t := range losing {
		who, name := t.String(), t.id
		if t.storedName != "" {
			who, name = t.withName(t.storedName).String(), t.storedName
		}
		loss := fmt.Sprintf("%s would lose %s, and a coordinator without it refuses every request", who, writeProxy)
		if !slices.Contains(p.mayLoseProxy, name) {
			return fmt.Sprintf("%s: if it is no longer a node, allow the loss of /proxy for %q", loss, name)
		}
		if objection := p.stillNeedsProxy(t); objection != "" {
			return loss + ": " + objection
		}
	}
	return ""
}

// stillNeedsProxy returns the evidence that a cluster depends on a tenant's
// /proxy. NiFi does not tell its nodes' identities, so there may be none.
func (p *planner) stillNeedsProxy(t *tenant) string {
	for _, node := range p.clusterNodes {
		if node.State.InCluster() && !t.isGroup && commonName(t.storedName) == fold(node.Host()) {
			return fmt.Sprintf("it looks like the node %s, which must leave the cluster first", node.Address)
		}
	}
	keepsProxy := func(user *tenant) bool {
		return user.plannedRights&proxyRight != 0 && !user.isDangling() && !user.isRenamed()
	}
	if len(p.clusterNodes) > 0 && !slices.ContainsFunc(p.users.all, keepsProxy) {
		return "no user would keep it, and the cluster's nodes need it"
	}
	return ""
}

// mayExist allows for ids that belong to a provider that files do not show.
func (s *state) mayExist(t *tenant) bool { return !t.isDangling() || len(s.externalProviders) > 0 }

// adminEvidence ranks the evidence that somebody can administer.
type adminEvidence int

const (
	noAdmin      adminEvidence = iota
	claimedAdmin               // only a group without stored members, which a token may name
	storedAdmin
)

// findAdmins judges who holds the rights of an administrator, as held returns them.
func (in *inquiry) findAdmins(held func(*tenant) rights) adminEvidence {
	best := noAdmin
	for t := range in.tenants {
		switch {
		case held(t)&adminRights != adminRights || !in.mayExist(t):
		case !t.isGroup, !in.isLive() && (t.external || t.isDangling()):
			return storedAdmin
		default:
			best = claimedAdmin
		}
	}
	return best
}

func (t *tenant) rightsAfter() rights { return t.plannedRights }

func (t *tenant) rightsBefore() rights {
	if t.created {
		return 0
	}
	return t.storedRights
}

func (p *planner) lastAdminLost() string {
	if p.findAdmins((*tenant).rightsAfter) < p.findAdmins((*tenant).rightsBefore) {
		return "the last administrator would lose read or write on /tenants or /policies"
	}
	return ""
}

func (p *planner) filesWithoutAdmin() string {
	seedsItself := len(p.policies) == 0 && len(p.seed.grants) > 0
	if p.isLive() || seedsItself {
		return ""
	}
	admins := p.findAdmins((*tenant).rightsAfter)
	switch {
	case admins == storedAdmin || len(p.steps()) == 0:
	case admins == claimedAdmin:
		p.warn("administrators", "only a group without members can administer, which works only if the identity provider names it in its tokens")
	case p.isRegistry():
		return "the files would have entries but no administrator: give a user read and write on /tenants and /policies"
	default:
		return "the files would have entries but no administrator, and NiFi seeds only empty files: give a user the role admin"
	}
	return ""
}
