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
	if allowed || p.isLive() && (!p.threatensRights() || p.lacksGuardFacts()) {
		return nil
	}
	p.computeRights()
	for _, check := range []func() string{p.callerLockedOut, p.proxyTaken, p.lastAdminLost, p.filesWithoutAdmin} {
		if reason := check(); reason != "" {
			return fmt.Errorf("%w: %s", ErrLockOut, reason)
		}
	}
	return nil
}

// threatensRights saves the guard's reads for plans that cannot concern it.
func (p *planner) threatensRights() bool {
	var losing []*tenant
	for t := range p.tenants {
		if t.deleted || t.renamed() || t.group && t.members.loses() {
			losing = append(losing, t)
		}
	}
	for _, key := range guardedKeys() {
		if held := p.byKey[key]; held != nil && (held.members.loses() || slices.ContainsFunc(losing, held.mayHave)) {
			return true
		}
	}
	return p.hidden && len(losing) > 0
}

func (r *roster) loses() bool {
	_, leaving := r.changes()
	return len(leaving) > 0
}

func (p *planner) lacksGuardFacts() bool {
	p.lacksTopic(askAllTenants)
	p.lacksTopic(askCaller)
	for _, key := range guardedKeys() {
		p.lacksPolicy(key)
	}
	return p.waiting()
}

// computeRights fills in what each tenant holds before and after the plan,
// directly or through a group.
func (m *model) computeRights() {
	for i, key := range guardedKeys() {
		if held := m.byKey[key]; held != nil {
			held.members.pass(1<<i, 1<<i)
		}
	}
	for _, group := range m.groups.all {
		if group.before|group.after != 0 {
			group.members.pass(group.before, group.after)
		}
	}
}

// pass gives rights to the stored and to the planned members.
func (r *roster) pass(before, after rights) {
	for _, t := range r.stored {
		t.before |= before
	}
	for t := range r.planned {
		t.after |= after
	}
}

// lost returns the rights that the tenant's stored name no longer gives.
func (t *tenant) lost() rights {
	if t.renamed() && !t.group {
		return t.before
	}
	return t.before &^ t.after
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
	unexplained := callerRights
	if i := slices.IndexFunc(p.users.all, func(t *tenant) bool { return t.storedName == p.caller }); i >= 0 {
		caller := p.users.all[i]
		if lost := caller.lost() & callerRights; lost != 0 {
			return fmt.Sprintf("the caller, %s, would lose %s", userName(p.caller), lost.first())
		}
		unexplained &^= caller.after
	}
	// Rights that no stored membership explains come from a group named in the caller's token.
	for _, group := range p.groups.all {
		lost := group.lost()
		if group.renamed() {
			lost = group.before
		}
		if lost &= unexplained; lost != 0 {
			return fmt.Sprintf("%s would lose %s, which the caller may hold only through that group", group, lost.first())
		}
	}
	return ""
}

func (p *planner) proxyTaken() string {
	var losers []*tenant
	for t := range p.tenants {
		// A group whose members are known is judged by what they lose.
		judged := t.group && len(t.members.stored) > 0
		if t.lost()&proxyRight != 0 && p.mayExist(t) && !judged {
			losers = append(losers, t)
		}
	}
	if len(losers) == 0 {
		return ""
	}
	return fmt.Sprintf("%s would lose %s, and a coordinator without it refuses every request", slices.MinFunc(losers, (*tenant).compare), writeProxy)
}

// mayExist allows for ids that belong to a provider that files do not show.
func (s *state) mayExist(t *tenant) bool { return !t.dangling() || len(s.directories) > 0 }

// certainty ranks the evidence that somebody can administer.
type certainty int

const (
	noAdmin      certainty = iota
	claimedAdmin           // only a group without stored members, which a token may name
	storedAdmin
)

// admins judges who holds the rights of an administrator, as held returns them.
func (p *planner) admins(held func(*tenant) rights) certainty {
	best := noAdmin
	for t := range p.tenants {
		switch {
		case held(t)&adminRights != adminRights || !p.mayExist(t):
		case !t.group, !p.isLive() && (t.external || t.dangling()):
			return storedAdmin
		default:
			best = claimedAdmin
		}
	}
	return best
}

func (t *tenant) rightsAfter() rights { return t.after }

func (t *tenant) rightsBefore() rights {
	if t.created {
		return 0
	}
	return t.before
}

func (p *planner) lastAdminLost() string {
	if p.admins((*tenant).rightsAfter) < p.admins((*tenant).rightsBefore) {
		return "the last administrator would lose read or write on /tenants or /policies"
	}
	return ""
}

func (p *planner) filesWithoutAdmin() string {
	seedsItself := len(p.policies) == 0 && len(p.seed.grants) > 0
	if p.isLive() || seedsItself {
		return ""
	}
	admins := p.admins((*tenant).rightsAfter)
	switch {
	case admins == storedAdmin || len(p.steps()) == 0:
	case admins == claimedAdmin:
		p.warn("administrators", "only a group without members can administer, which works only if the identity provider names it in its tokens")
	default:
		return "the files would have entries but no administrator, and NiFi seeds only empty files: give a user the role admin"
	}
	return ""
}
