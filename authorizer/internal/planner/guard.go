package planner

import (
	"fmt"
	"slices"

	"github.com/nifikit/nifikit/authorizer/internal/access"
)

// guard refuses a plan after which access could not be repaired, unless that is allowed.
func (p *planner) guard(allowed bool) error {
	switch {
	case allowed:
		return nil
	case !p.IsLive(): // files are read whole, so they are always checked
	case !p.mayAffectGuard() || p.requestGuardFacts():
		return nil
	}
	p.ComputeRights()
	for _, check := range []func() string{p.startBroken, p.callerLockedOut, p.proxyTaken, p.lastAdminLost, p.filesWithoutAdmin} {
		if reason := check(); reason != "" {
			return fmt.Errorf("%w: %s", ErrLockOut, reason)
		}
	}
	return nil
}

// mayAffectGuard reports whether the plan may take a guarded right from anyone.
// If not, the guard needs no reads. The answer must not depend on which policies
// have been read: an unread one lists a group's members as possible, and a read
// one only the group.
func (p *planner) mayAffectGuard() bool {
	var losing []*access.Tenant
	for t := range p.Tenants {
		shrinks := t.IsGroup && t.Members.LosesMembers()
		if t.Deleted || t.IsRenamed() || shrinks {
			losing = append(losing, t)
		}
	}
	for _, key := range access.GuardedKeys() {
		held := p.ByKey[key]
		if held == nil {
			continue
		}
		mayHold := func(t *access.Tenant) bool { return held.MayHave(t) || held.Holds(t) }
		if held.Deleted || held.Members.LosesMembers() || slices.ContainsFunc(losing, mayHold) {
			return true
		}
	}
	return slices.ContainsFunc(losing, p.HoldsHidden)
}

func (p *planner) requestGuardFacts() (pending bool) {
	p.RequestTopic(access.AskAllTenants)
	p.RequestTopic(access.AskCaller)
	if len(p.mayLoseProxy) > 0 {
		p.RequestTopic(access.AskNodes)
	}
	for _, key := range access.GuardedKeys() {
		p.RequestPolicy(key)
	}
	return p.IsWaiting()
}

// callerLockedOut and the guard's other checks return why they refuse the plan, or "".
func (p *planner) callerLockedOut() string {
	if p.Caller == "" {
		return ""
	}
	var before, after access.Rights
	if i := slices.IndexFunc(p.Users.All, func(t *access.Tenant) bool { return t.StoredName == p.Caller }); i >= 0 {
		caller := p.Users.All[i]
		if lost := caller.LostRights() & access.CallerRights; lost != 0 {
			return fmt.Sprintf("the caller, %s, would lose %s", access.UserName(p.Caller), lost.First())
		}
		before = caller.StoredRights
	}
	if caller := p.Find(access.UserName(p.Caller)); caller != nil {
		after = caller.PlannedRights
	}
	// Rights that no stored membership explains come from a group named in the caller's token.
	for _, group := range p.Groups.All {
		lost := group.LostRights() &^ after
		if group.IsRenamed() {
			// The token keeps the old name, and a rename is written before any grant.
			lost = group.StoredRights &^ before
		}
		if lost &= access.CallerRights; lost != 0 && !group.IsDangling() {
			return fmt.Sprintf("%s would lose %s, which the caller may hold only through that group", access.GroupName(group.StoredName), lost.First())
		}
	}
	return ""
}

func (p *planner) proxyTaken() string {
	var losing []*access.Tenant
	for t := range p.Tenants {
		// A group whose members are known is judged by what they lose.
		judged := t.IsGroup && len(t.Members.Stored) > 0
		if t.LostRights()&access.ProxyRight != 0 && p.MayExist(t) && !judged {
			losing = append(losing, t)
		}
	}
	slices.SortFunc(losing, (*access.Tenant).Compare)
	for _, t := range losing {
		who, name := t.String(), t.ID
		if t.StoredName != "" {
			who, name = t.WithName(t.StoredName).String(), t.StoredName
		}
		loss := fmt.Sprintf("%s would lose %s, and a cluster coordinator without it refuses every request", who, access.WriteProxy)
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
func (p *planner) stillNeedsProxy(t *access.Tenant) string {
	for _, node := range p.ClusterNodes {
		if node.State.InCluster() && !t.IsGroup && access.CommonName(t.StoredName) == access.Fold(node.Host()) {
			return fmt.Sprintf("it looks like the node %s, which must leave the cluster first", node.Address)
		}
	}
	keepsProxy := func(user *access.Tenant) bool {
		return user.PlannedRights&access.ProxyRight != 0 && !user.IsDangling() && !user.IsRenamed()
	}
	if len(p.ClusterNodes) > 0 && !slices.ContainsFunc(p.Users.All, keepsProxy) {
		return "no user would keep it, and the cluster's nodes need it"
	}
	return ""
}

func (p *planner) lastAdminLost() string {
	if p.FindAdmins((*access.Tenant).RightsAfter) < p.FindAdmins((*access.Tenant).RightsBefore) {
		return "the last administrator would lose read or write on /tenants or /policies"
	}
	return ""
}

func (p *planner) filesWithoutAdmin() string {
	seedsItself := len(p.Policies) == 0 && len(p.Seed.Grants) > 0
	if p.IsLive() || seedsItself {
		return ""
	}
	admins := p.FindAdmins((*access.Tenant).RightsAfter)
	switch {
	case admins == access.StoredAdmin || len(p.Steps()) == 0:
	case admins == access.ClaimedAdmin:
		p.warn("administrators", "only a group without members can administer, which works only if the identity provider names it in its tokens")
	case p.IsRegistry():
		return "the files would have entries but no administrator: give a user read and write on /tenants and /policies"
	default:
		return "the files would have entries but no administrator, and NiFi seeds only empty files: give a user the role admin"
	}
	return ""
}
