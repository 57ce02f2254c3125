package authorizer

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/nifikit/nifikit/nifi"
)

var (
	readController = policyKey{nifi.ResourceController, nifi.Read}
	writeProxy     = policyKey{nifi.ResourceProxy, nifi.Write}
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

func (p *planner) planPolicies(strict bool) func(*Spec) error {
	return func(spec *Spec) error {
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
func (pp *policyPlanner) collect(spec *Spec) {
	for _, grant := range spec.Exclusive {
		if w := pp.wantedFor(grant); w != nil {
			w.exclusive = true
		}
	}
	for _, revocation := range spec.Remove.Grants {
		if t := pp.revokedTenant(revocation); t != nil {
			if w := pp.wantedFor(revocation.grant()); w != nil {
				w.revoke = append(w.revoke, t)
			}
		}
	}
	roles := map[Role][]*tenant{}
	for d := range spec.declarations {
		t := pp.find(d.tenantName)
		if t == nil {
			pp.hasUnavailableGrantees = pp.hasUnavailableGrantees || len(d.grants)+len(d.roles) > 0
			continue
		}
		pp.anyExact = pp.anyExact || t.exactGrants
		for _, grant := range d.grants {
			pp.wantGrant(grant, t)
		}
		for _, role := range d.roles {
			roles[role] = append(roles[role], t)
		}
	}
	for role, holders := range roles {
		for _, grant := range role.grants() {
			pp.wantGrant(grant, holders...)
		}
	}
	pp.collectNodes(roles[RoleNode])
	pp.collectStored()
}

// revokedTenant returns whom a revocation means, or nil. A live cluster shows a
// tenant that has vanished from a directory only in the policy itself.
func (pp *policyPlanner) revokedTenant(r Revocation) *tenant {
	if pp.find(r.tenant()) == nil {
		if key, err := pp.resolve(r.grant()); err == nil {
			pp.requestProbe(key)
		}
	}
	return pp.findToRemove(r.tenant())
}

func (pp *policyPlanner) wantGrant(grant Grant, to ...*tenant) {
	w := pp.wantedFor(grant)
	if w != nil {
		w.grant = append(w.grant, to...)
	}
	for _, t := range to {
		if w != nil && !t.exactGrants {
			continue
		}
		r := tenantChain{t, policyKey{grant.Resource, normalizeAction(grant.Action)}.inheritanceChain()}
		pp.exactGrantChains[r] = true
		if w == nil {
			pp.unresolvedChains[r] = true
		}
	}
}

// wantedFor returns nil for a grant that does not resolve, and says why.
func (pp *policyPlanner) wantedFor(grant Grant) *wantedPolicy {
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

// collectNodes adds the part of RoleNode that depends on NiFi's version.
func (pp *policyPlanner) collectNodes(nodes []*tenant) {
	pp.nodeTenants = nodes
	if len(nodes) == 0 {
		return
	}
	// Where every node has the grant and would keep it, the version changes nothing.
	stored := pp.byKey[readController]
	matters := stored == nil || pp.wanted[readController] != nil ||
		slices.ContainsFunc(nodes, func(t *tenant) bool { return t.exactGrants || !stored.members.isStored(t) })
	if matters && pp.requestTopic(askVersion) || pp.version.Major == 1 {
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
		if pp.anyExact || policy.isData() {
			pp.wantedAt(policy.policyKey)
		}
	}
}

// granteesOf returns everyone whom the spec grants a policy that exists.
func (pp *policyPlanner) granteesOf(key policyKey) []*tenant {
	if len(pp.nodeTenants) > 0 && key.isData() {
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
			return fmt.Errorf("%w: %s is both granted to and revoked from %s", ErrInvalidSpec, pp.flow.describe(key), pp.wanted[key].revoke[i])
		}
	}
	return nil
}
