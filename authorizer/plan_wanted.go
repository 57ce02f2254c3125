package authorizer

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/nifikit/nifikit/nifi"
)

// A wantedPolicy is all that the expanded spec says about one policy.
type wantedPolicy struct {
	grant, revoke []*tenant
	exclusive     bool
	planned       bool
}

// needsPolicy reports whether the wish needs a policy to exist.
func (w *wantedPolicy) needsPolicy() bool { return w.exclusive || len(w.grant) > 0 }

// A tenantChain is a tenant's wish for some policy on one chain of process groups.
type tenantChain struct {
	tenant *tenant
	chain  policyKey
}

// policyPlanner plans grants and revocations.
type policyPlanner struct {
	*planner
	wanted      map[policyKey]*wantedPolicy
	nodeTenants []*tenant
	// anyExact is set if some tenant has exactGrants.
	anyExact bool
	// hasUnavailableGrantees is set if a tenant with grants was deferred or blocked.
	hasUnavailableGrantees bool
	// exactGrantChains holds the chains on which exact tenants have grants, and
	// undecided those on which any tenant has a grant that did not resolve.
	exactGrantChains, unresolvedChains map[tenantChain]bool
	// nearest remembers, for a key without a policy, the planned policy above it.
	nearest map[policyKey]*policy
	// chainsWithNewPolicy holds the families in which a process group gets a new policy.
	chainsWithNewPolicy map[policyKey]bool
}

func (p *planner) planPolicies(strict bool) func(*plannerInput) error {
	return func(spec *plannerInput) error {
		if p.awaitsSeed || strict && p.requestEverything(true) {
			return nil
		}
		pp := &policyPlanner{
			planner: p, wanted: map[policyKey]*wantedPolicy{}, exactGrantChains: map[tenantChain]bool{}, unresolvedChains: map[tenantChain]bool{},
			nearest: map[policyKey]*policy{}, chainsWithNewPolicy: map[policyKey]bool{},
		}
		if pp.collect(spec); p.isWaiting() {
			return nil
		}
		if err := pp.checkContradictions(); err != nil {
			return err
		}
		if pp.planEachPolicy(); p.isWaiting() {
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

// collect expands the spec into wishes.
func (pp *policyPlanner) collect(spec *plannerInput) {
	for _, grant := range spec.exclusive {
		if w := pp.wantedFor(grant); w != nil {
			w.exclusive = true
		}
	}
	for _, revocation := range spec.remove.grants {
		if t := pp.revokedTenant(revocation); t != nil {
			if w := pp.wantedFor(revocation.grant); w != nil {
				w.revoke = append(w.revoke, t)
			}
		}
	}
	for _, held := range spec.grants {
		pp.wantGrant(held)
	}
	for d := range spec.declarations {
		if t := pp.find(d.tenantName); t != nil {
			pp.anyExact = pp.anyExact || t.exactGrants
			if d.isNode {
				pp.nodeTenants = append(pp.nodeTenants, t)
			}
		}
	}
	pp.collectNodes()
	pp.collectStored()
}

// revokedTenant returns whom a revocation means, or nil. A live cluster shows a
// tenant that has vanished from a directory only in the policy itself.
func (pp *policyPlanner) revokedTenant(r plannerRevocation) *tenant {
	if pp.find(r.from) == nil {
		if key, err := pp.resolve(r.grant); err == nil {
			pp.requestProbe(key)
		}
	}
	return pp.findToRemove(r.from)
}

// wantGrant resolves a grant only if one of its holders will exist.
func (pp *policyPlanner) wantGrant(held heldGrant) {
	holders := make([]*tenant, 0, len(held.holders))
	for _, name := range held.holders {
		if t := pp.find(name); t != nil {
			holders = append(holders, t)
		} else {
			pp.hasUnavailableGrantees = true
		}
	}
	if len(holders) == 0 {
		return
	}
	w := pp.wantedFor(held.grant)
	if w != nil {
		w.grant = append(w.grant, holders...)
	}
	for _, t := range holders {
		if w != nil && !t.exactGrants {
			continue
		}
		on := tenantChain{t, held.grant.key().inheritanceChain()}
		pp.exactGrantChains[on] = true
		if w == nil {
			pp.unresolvedChains[on] = true
		}
	}
}

// wantedFor returns nil for a grant that does not resolve, and says why.
func (pp *policyPlanner) wantedFor(grant grantRef) *wantedPolicy {
	key, err := pp.resolve(grant)
	if err == nil {
		return pp.wantedAt(key)
	}
	grant.Action = key.action
	if errors.Is(err, nifi.ErrAmbiguous) {
		pp.block(grant.describe(), "%v", err)
	} else {
		pp.deferWork(grant.describe(), "%v", err)
	}
	pp.planAgain = pp.planAgain || errors.Is(err, errNameHidden)
	return nil
}

func (pp *policyPlanner) wantedAt(key policyKey) *wantedPolicy {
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
	stored := pp.byKey[readController]
	matters := stored == nil || pp.wanted[readController] != nil ||
		slices.ContainsFunc(nodes, func(t *tenant) bool { return t.exactGrants || !stored.members.isStored(t) })
	if matters && pp.requestTopic(askVersion) || !nodeNeeds(readController, pp.version) {
		return
	}
	w := pp.wantedAt(readController)
	w.grant = append(w.grant, nodes...)
}

// collectStored brings in the policies that the spec reaches without naming them.
func (pp *policyPlanner) collectStored() {
	if !pp.anyExact && len(pp.nodeTenants) == 0 {
		return
	}
	unseen := pp.hasHiddenPolicies && len(pp.nodeTenants) > 0
	for t := range pp.tenants {
		unseen = unseen || t.exactGrants && pp.holdsHidden(t)
	}
	if unseen {
		pp.block("exactGrants and the role node", "some policies are hidden, and were left as they are: the caller needs read on /policies")
	}
	for _, policy := range pp.policies {
		if pp.anyExact || nodesJoin(policy.policyKey) {
			pp.wantedAt(policy.policyKey)
		}
	}
}

// granteesOf returns everyone whom the spec grants a policy that exists.
func (pp *policyPlanner) granteesOf(key policyKey) []*tenant {
	if len(pp.nodeTenants) > 0 && nodesJoin(key) {
		return slices.Concat(pp.wanted[key].grant, pp.nodeTenants)
	}
	return pp.wanted[key].grant
}

func (pp *policyPlanner) checkContradictions() error {
	for _, key := range slices.SortedFunc(maps.Keys(pp.wanted), policyKey.compare) {
		if len(pp.wanted[key].revoke) == 0 {
			continue
		}
		wanted := memberList{stored: pp.granteesOf(key)}
		if i := slices.IndexFunc(pp.wanted[key].revoke, wanted.isStored); i >= 0 {
			return fmt.Errorf("%w: %s is both granted to and revoked from %s", errInvalidSpec, pp.flow.describe(key), pp.wanted[key].revoke[i])
		}
	}
	return nil
}
