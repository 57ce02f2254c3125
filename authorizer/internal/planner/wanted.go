package planner

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/nifikit/nifikit/authorizer/internal/access"
)

// A wantedPolicy is all that the expanded spec says about one policy.
type wantedPolicy struct {
	grant, revoke []*access.Tenant
	// bound holds the members that bindings put here and pass on to followers.
	// passed holds those of them that come from above.
	bound, passed []*access.Tenant
	// The origins are those of one line that asks for the policy, and of one under remove.policies.
	grantOrigin, removalOrigin string

	exclusive   bool
	remove      bool // it is under remove.policies
	owned       bool // it lies under an owned path
	lacksPassed bool // some of passed are not members yet
	planned     bool
}

func (w *wantedPolicy) add(holders []*access.Tenant, origin string) {
	w.grant, w.grantOrigin = append(w.grant, holders...), cmp.Or(w.grantOrigin, origin)
}

// needsPolicy reports whether the policy must exist. A revocation alone creates
// one only under an owned path, where the outcome must not depend on what exists.
func (w *wantedPolicy) needsPolicy() bool {
	revokesInOwned := w.owned && len(w.revoke) > 0
	return w.exclusive || len(w.grant) > 0 || revokesInOwned
}

// A tenantChain is a tenant and an inheritance chain on which the spec grants it something.
type tenantChain struct {
	tenant *access.Tenant
	chain  access.PolicyKey
}

// policyPlanner plans grants and revocations.
type policyPlanner struct {
	*planner
	wanted      map[access.PolicyKey]*wantedPolicy
	nodeTenants []*access.Tenant
	// proxies stand in for the nodes if the spec declares none; see findNodes.
	proxies []*access.Tenant
	// leavers holds the users who leave a group. It is built on first use.
	leavers map[*access.Tenant]bool
	// mistakes make the whole spec invalid.
	mistakes []error
	// hasBindings is set if some binding has members to pass down.
	hasBindings bool
	// anyExact is set if some tenant has exactGrants, or is owned.
	anyExact bool
	// hasUnavailableGrantees is set if a tenant with grants was deferred or blocked.
	hasUnavailableGrantees bool
	// exactGrantChains holds the chains on which tenants with exactGrants have grants.
	exactGrantChains map[tenantChain]bool
	// unresolvedChains holds those on which a tenant has a grant that did not resolve.
	unresolvedChains map[tenantChain]bool
	// unresolvedExclusive holds the kinds of policy on which an exclusive entry did not resolve.
	unresolvedExclusive map[access.PolicyKey]bool
	// nearest remembers, for a key without a policy, the planned policy above it.
	nearest map[access.PolicyKey]*access.Policy
	// chainsWithNewPolicy holds the chains in which a process group gets a new policy.
	chainsWithNewPolicy map[access.PolicyKey]bool
}

// planPolicies returns the stage that plans grants and revocations.
func (p *planner) planPolicies(strict bool) func(*Input) error {
	return func(spec *Input) error {
		if p.awaitsSeed {
			return nil
		}
		if strict && p.RequestEverything(true) {
			return nil
		}
		pp := &policyPlanner{
			planner: p, wanted: map[access.PolicyKey]*wantedPolicy{},
			exactGrantChains: map[tenantChain]bool{}, unresolvedChains: map[tenantChain]bool{},
			unresolvedExclusive: map[access.PolicyKey]bool{},
			nearest:             map[access.PolicyKey]*access.Policy{}, chainsWithNewPolicy: map[access.PolicyKey]bool{},
		}
		if pp.collect(spec); p.IsWaiting() {
			return nil
		}
		if err := cmp.Or(joinMistakes(pp.mistakes), pp.checkContradictions(spec)); err != nil {
			return err
		}
		if pp.planEachPolicy(); p.IsWaiting() {
			return nil
		}
		if spec.Owns.hasTenants() || len(spec.Owns.Paths) > 0 {
			p.removals = pp.countOwnedRemovals(spec)
		}
		pp.warnOfBlanks(spec)
		pp.warnOfRemainingCopies()
		pp.warnOfInheritedGrants()
		pp.warnOfUnreachedOverrides()
		pp.warnOfExcludedNodes()
		pp.warnOfOperatorsInRestricted()
		if strict {
			pp.listUnnamed()
		}
		return nil
	}
}

// collect sorts the spec's grants, revocations and exclusive entries by policy.
func (pp *policyPlanner) collect(spec *Input) {
	for _, target := range spec.Exclusive {
		if w := pp.wantedFor(target); w != nil {
			w.exclusive, w.grantOrigin = true, target.Origin
		} else {
			pp.unresolvedExclusive[kindOfPolicy(target.Key())] = true
		}
	}
	for _, target := range spec.Remove.Policies {
		if w := pp.wantedFor(target); w != nil {
			w.remove, w.removalOrigin = true, target.Origin
		}
	}
	for _, revocation := range spec.Remove.Grants {
		if t := pp.revokedTenant(revocation); t != nil {
			if w := pp.wantedFor(revocation.Target); w != nil {
				w.revoke = append(w.revoke, t)
			}
		}
	}
	var onData []HeldGrant // these wait until the nodes are known
	for _, held := range spec.Grants {
		if held.givesData() {
			onData = append(onData, held)
		} else {
			pp.wantGrant(held)
		}
	}
	for d := range spec.declarations {
		if t := pp.Find(d.TenantName); t != nil && d.IsNode {
			pp.nodeTenants = append(pp.nodeTenants, t)
		}
	}
	for t := range pp.Tenants {
		pp.anyExact = pp.anyExact || t.ExactGrants || t.Owned
	}
	pp.collectNodes()
	pp.collectStored()
	pp.wantData(onData)
	pp.collectSubtrees(spec)
}

// revokedTenant returns whom a revocation means, or nil. A live cluster shows a
// tenant that has vanished from a directory only in the policy itself.
func (pp *policyPlanner) revokedTenant(r Revocation) *access.Tenant {
	if pp.Find(r.From) == nil {
		if key, err := pp.Resolve(r.Grant); err == nil {
			pp.RequestProbe(key)
		}
	}
	return pp.findToRemove(r.From)
}

// holdersOf returns those of a grant's holders that will exist.
func (pp *policyPlanner) holdersOf(held HeldGrant) []*access.Tenant {
	holders := make([]*access.Tenant, 0, len(held.Holders))
	for _, name := range held.Holders {
		if t := pp.Find(name); t != nil {
			holders = append(holders, t)
		} else {
			pp.hasUnavailableGrantees = true
		}
	}
	return holders
}

// wantGrant gives a grant to its holders, and to others along with them. It
// resolves the grant only if one of its holders will exist.
func (pp *policyPlanner) wantGrant(held HeldGrant, others ...*access.Tenant) {
	holders := pp.holdersOf(held)
	if len(holders) == 0 {
		return
	}
	holders = append(holders, others...)
	key, err := pp.resolveHeld(held)
	if err != nil {
		pp.noteUnresolved(held, err)
		pp.markUnresolved(held.Key(), holders)
		return
	}
	w := pp.wantedAt(key)
	w.add(holders, held.Origin)
	if held.BoundTo != nil {
		w.bound = append(w.bound, holders...)
	}
	if held.WithSources {
		pp.wantSources(key, held, holders)
	}
	for _, t := range holders {
		if t.ExactGrants {
			pp.exactGrantChains[tenantChain{t, key.InheritanceChain()}] = true
		}
	}
}

// markUnresolved protects what these tenants hold in any policy that key may turn out to be.
func (pp *policyPlanner) markUnresolved(key access.PolicyKey, holders []*access.Tenant) {
	for _, t := range holders {
		on := tenantChain{t, kindOfPolicy(key)}
		pp.exactGrantChains[on], pp.unresolvedChains[on] = true, true
	}
}

// wantedFor returns the entry for a target's policy. If that does not resolve,
// it says why and returns nil.
func (pp *policyPlanner) wantedFor(target Target) *wantedPolicy {
	key, err := pp.Resolve(target.Grant)
	if err != nil {
		pp.noteUnresolved(HeldGrant{Target: target}, err)
		return nil
	}
	return pp.wantedAt(key)
}

func (pp *policyPlanner) wantedAt(key access.PolicyKey) *wantedPolicy {
	if pp.wanted[key] == nil {
		pp.wanted[key] = &wantedPolicy{}
	}
	return pp.wanted[key]
}

// collectNodes adds the part of the role node that depends on NiFi's version.
func (pp *policyPlanner) collectNodes() {
	nodes := pp.nodeTenants
	if len(nodes) == 0 {
		return
	}
	// Where every node has the grant and would keep it, the version changes nothing.
	stored := pp.ByKey[access.ReadController]
	matters := stored == nil || pp.wanted[access.ReadController] != nil ||
		slices.ContainsFunc(nodes, func(t *access.Tenant) bool { return t.ExactGrants || !stored.Members.IsStored(t) })
	if matters && pp.RequestTopic(access.AskVersion) {
		return
	}
	if access.NodeNeeds(access.ReadController, pp.Version) {
		w := pp.wantedAt(access.ReadController)
		w.grant = append(w.grant, nodes...)
	}
}

// collectStored adds the stored policies that the spec changes without naming
// them: any for exactGrants, and those on /data for the role node.
func (pp *policyPlanner) collectStored() {
	if !pp.anyExact && len(pp.nodeTenants) == 0 {
		return
	}
	concernsHidden := pp.HasHiddenPolicies && len(pp.nodeTenants) > 0
	for t := range pp.Tenants {
		if t.ExactGrants && pp.HoldsHidden(t) {
			concernsHidden = true
		}
	}
	if concernsHidden {
		pp.block("exactGrants and the role node", "some policies are hidden, and were left as they are: the caller needs read on /policies")
	}
	for _, policy := range pp.Policies {
		if pp.anyExact || access.NodesJoin(policy.PolicyKey) {
			pp.wantedAt(policy.PolicyKey)
		}
	}
}

// granteesOf returns those whom the spec puts into a policy, given that it exists.
func (pp *policyPlanner) granteesOf(key access.PolicyKey) []*access.Tenant {
	if len(pp.nodeTenants) > 0 && access.NodesJoin(key) {
		return slices.Concat(pp.wanted[key].grant, pp.nodeTenants)
	}
	return pp.wanted[key].grant
}

func (pp *policyPlanner) checkContradictions(spec *Input) error {
	if len(spec.Remove.Grants)+len(spec.Remove.Policies) == 0 {
		return nil
	}
	for _, key := range slices.SortedFunc(maps.Keys(pp.wanted), access.PolicyKey.Compare) {
		w := pp.wanted[key]
		isNamed := w.exclusive || len(w.grant) > 0
		if w.remove && isNamed {
			return fmt.Errorf("%w: the policy to %s is both granted or exclusive%s and under remove.policies%s: keep one of the two",
				ErrInvalidSpec, pp.Flow.Describe(key), access.Cite(w.grantOrigin), access.Cite(w.removalOrigin))
		}
		if len(w.revoke) == 0 {
			continue
		}
		wanted := access.MemberList{Stored: pp.granteesOf(key)}
		if i := slices.IndexFunc(w.revoke, wanted.IsStored); i >= 0 {
			return fmt.Errorf("%w: %s is both granted to and revoked from %s%s", ErrInvalidSpec, pp.Flow.Describe(key), w.revoke[i], pp.citeBoth(spec, key, w.revoke[i]))
		}
	}
	return nil
}

// citeBoth names the lines that give a tenant a permission and take it away.
func (pp *policyPlanner) citeBoth(spec *Input, key access.PolicyKey, t *access.Tenant) string {
	var origins []string
	consider := func(held HeldGrant) {
		if found, err := pp.resolveHeld(held); err == nil && found == key && held.Origin != "" && slices.Contains(held.Holders, t.TenantName) {
			origins = append(origins, held.Origin)
		}
	}
	for _, held := range spec.Grants {
		consider(held)
	}
	for _, r := range spec.Remove.Grants {
		consider(HeldGrant{Target: r.Target, Holders: []access.TenantName{r.From}})
	}
	return access.Cite(strings.Join(origins, " and "))
}
