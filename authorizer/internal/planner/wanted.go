package planner

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/nifikit/nifikit/authorizer/internal/access"
	"github.com/nifikit/nifikit/nifi"
)

// A wantedPolicy is all that the expanded spec says about one policy.
type wantedPolicy struct {
	grant, revoke []*access.Tenant
	exclusive     bool
	planned       bool
}

// needsPolicy reports whether the policy must exist. A revocation alone creates none.
func (w *wantedPolicy) needsPolicy() bool { return w.exclusive || len(w.grant) > 0 }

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
	// anyExact is set if some tenant has exactGrants.
	anyExact bool
	// hasUnavailableGrantees is set if a tenant with grants was deferred or blocked.
	hasUnavailableGrantees bool
	// exactGrantChains holds the chains on which tenants with exactGrants have grants.
	exactGrantChains map[tenantChain]bool
	// unresolvedChains holds those on which a tenant has a grant that did not resolve.
	unresolvedChains map[tenantChain]bool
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
			nearest: map[access.PolicyKey]*access.Policy{}, chainsWithNewPolicy: map[access.PolicyKey]bool{},
		}
		if pp.collect(spec); p.IsWaiting() {
			return nil
		}
		if err := pp.checkContradictions(); err != nil {
			return err
		}
		if pp.planEachPolicy(); p.IsWaiting() {
			return nil
		}
		pp.warnOfBlanks(spec)
		pp.warnOfRemainingCopies()
		pp.warnOfInheritedGrants()
		pp.warnOfUnreachedOverrides()
		pp.warnOfExcludedNodes()
		if strict {
			pp.listUnnamed()
		}
		return nil
	}
}

// collect sorts the spec's grants, revocations and exclusive entries by policy.
func (pp *policyPlanner) collect(spec *Input) {
	for _, grant := range spec.Exclusive {
		if w := pp.wantedFor(grant); w != nil {
			w.exclusive = true
		}
	}
	for _, revocation := range spec.Remove.Grants {
		if t := pp.revokedTenant(revocation); t != nil {
			if w := pp.wantedFor(revocation.Grant); w != nil {
				w.revoke = append(w.revoke, t)
			}
		}
	}
	for _, held := range spec.Grants {
		pp.wantGrant(held)
	}
	for d := range spec.declarations {
		if t := pp.Find(d.TenantName); t != nil {
			pp.anyExact = pp.anyExact || t.ExactGrants
			if d.IsNode {
				pp.nodeTenants = append(pp.nodeTenants, t)
			}
		}
	}
	pp.collectNodes()
	pp.collectStored()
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

// wantGrant resolves a grant only if one of its holders will exist.
func (pp *policyPlanner) wantGrant(held HeldGrant) {
	holders := make([]*access.Tenant, 0, len(held.Holders))
	for _, name := range held.Holders {
		if t := pp.Find(name); t != nil {
			holders = append(holders, t)
		} else {
			pp.hasUnavailableGrantees = true
		}
	}
	if len(holders) == 0 {
		return
	}
	w := pp.wantedFor(held.Grant)
	if w != nil {
		w.grant = append(w.grant, holders...)
	}
	for _, t := range holders {
		if w != nil && !t.ExactGrants {
			continue
		}
		on := tenantChain{t, held.Grant.Key().InheritanceChain()}
		pp.exactGrantChains[on] = true
		if w == nil {
			pp.unresolvedChains[on] = true
		}
	}
}

// wantedFor returns the entry for a grant's policy. If "root" or the path does
// not resolve, it defers or blocks the grant and returns nil.
func (pp *policyPlanner) wantedFor(grant access.Grant) *wantedPolicy {
	key, err := pp.Resolve(grant)
	if err == nil {
		return pp.wantedAt(key)
	}
	grant.Action = key.Action
	if errors.Is(err, nifi.ErrAmbiguous) {
		pp.block(grant.Describe(), "%v", err)
	} else {
		pp.deferWork(grant.Describe(), "%v", err)
	}
	pp.PlanAgain = pp.PlanAgain || errors.Is(err, access.ErrNameHidden)
	return nil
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

func (pp *policyPlanner) checkContradictions() error {
	for _, key := range slices.SortedFunc(maps.Keys(pp.wanted), access.PolicyKey.Compare) {
		if len(pp.wanted[key].revoke) == 0 {
			continue
		}
		wanted := access.MemberList{Stored: pp.granteesOf(key)}
		if i := slices.IndexFunc(pp.wanted[key].revoke, wanted.IsStored); i >= 0 {
			return fmt.Errorf("%w: %s is both granted to and revoked from %s", ErrInvalidSpec, pp.Flow.Describe(key), pp.wanted[key].revoke[i])
		}
	}
	return nil
}
