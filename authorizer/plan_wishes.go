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

// A wish is all that the expanded spec says about one policy.
type wish struct {
	grant, revoke []*tenant
	exclusive     bool
	settled       bool
}

// creates reports whether the wish needs a policy to exist.
func (w *wish) creates() bool { return w.exclusive || len(w.grant) > 0 }

// A reach is a tenant's wish for some policy on one chain of process groups.
type reach struct {
	tenant *tenant
	family policyKey
}

// policyPlanner plans grants and revocations.
type policyPlanner struct {
	*planner
	wishes map[policyKey]*wish
	nodes  []*tenant
	// anyExact is set if some tenant has exactGrants.
	anyExact bool
	// lostTenants is set if a tenant with grants was deferred or blocked.
	lostTenants bool
	// reaches holds the chains on which exact tenants have grants, and
	// undecided those on which any tenant has a grant that did not resolve.
	reaches, undecided map[reach]bool
	// nearest remembers, for a key without a policy, the planned policy above it.
	nearest map[policyKey]*policy
	// grown holds the families in which a process group gets a new policy.
	grown map[policyKey]bool
}

func (p *planner) planPolicies(strict bool) func(*Spec) error {
	return func(spec *Spec) error {
		if p.awaitsSeed || strict && p.lacksEverything(true) {
			return nil
		}
		pp := &policyPlanner{
			planner: p, wishes: map[policyKey]*wish{}, reaches: map[reach]bool{}, undecided: map[reach]bool{},
			nearest: map[policyKey]*policy{}, grown: map[policyKey]bool{},
		}
		if pp.collect(spec); p.waiting() {
			return nil
		}
		if err := pp.checkContradictions(); err != nil {
			return err
		}
		if pp.settleAll(); p.waiting() {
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
		if w := pp.wishFor(grant); w != nil {
			w.exclusive = true
		}
	}
	for _, revocation := range spec.Remove.Grants {
		if t := pp.revokedTenant(revocation); t != nil {
			if w := pp.wishFor(revocation.grant()); w != nil {
				w.revoke = append(w.revoke, t)
			}
		}
	}
	roles := map[Role][]*tenant{}
	for d := range spec.declarations {
		t := pp.find(d.tenantName)
		if t == nil {
			pp.lostTenants = pp.lostTenants || len(d.grants)+len(d.roles) > 0
			continue
		}
		pp.anyExact = pp.anyExact || t.exact
		for _, grant := range d.grants {
			pp.wishGrant(grant, t)
		}
		for _, role := range d.roles {
			roles[role] = append(roles[role], t)
		}
	}
	for role, holders := range roles {
		for _, grant := range role.grants() {
			pp.wishGrant(grant, holders...)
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
			pp.lacksProbe(key)
		}
	}
	return pp.findToRemove(r.tenant())
}

func (pp *policyPlanner) wishGrant(grant Grant, to ...*tenant) {
	w := pp.wishFor(grant)
	if w != nil {
		w.grant = append(w.grant, to...)
	}
	for _, t := range to {
		if w != nil && !t.exact {
			continue
		}
		r := reach{t, policyKey{grant.Resource, plainAction(grant.Action)}.family()}
		pp.reaches[r] = true
		if w == nil {
			pp.undecided[r] = true
		}
	}
}

// wishFor returns nil for a grant that does not resolve, and says why.
func (pp *policyPlanner) wishFor(grant Grant) *wish {
	key, err := pp.resolve(grant)
	if err == nil {
		return pp.wishAt(key)
	}
	grant.Action = key.action
	if errors.Is(err, nifi.ErrAmbiguous) {
		pp.block(grant.describe(), "%v", err)
	} else {
		pp.postpone(grant.describe(), "%v", err)
	}
	pp.again = pp.again || errors.Is(err, errNameHidden)
	return nil
}

func (pp *policyPlanner) wishAt(key policyKey) *wish {
	if pp.wishes[key] == nil {
		pp.wishes[key] = &wish{}
	}
	return pp.wishes[key]
}

// collectNodes adds the part of RoleNode that depends on NiFi's version.
func (pp *policyPlanner) collectNodes(nodes []*tenant) {
	pp.nodes = nodes
	if len(nodes) == 0 {
		return
	}
	// Where every node has the grant and would keep it, the version changes nothing.
	stored := pp.byKey[readController]
	matters := stored == nil || pp.wishes[readController] != nil ||
		slices.ContainsFunc(nodes, func(t *tenant) bool { return t.exact || !stored.members.had(t) })
	if matters && pp.lacksTopic(askVersion) || pp.version.Major == 1 {
		return
	}
	w := pp.wishAt(readController)
	w.grant = append(w.grant, nodes...)
}

// collectStored brings in the policies that the spec reaches without naming them.
func (pp *policyPlanner) collectStored() {
	if !pp.anyExact && len(pp.nodes) == 0 {
		return
	}
	unseen := pp.hidden && len(pp.nodes) > 0
	for t := range pp.tenants {
		unseen = unseen || t.exact && pp.holdsHidden(t)
	}
	if unseen {
		pp.block("exactGrants and the role node", "some policies are hidden, and were left as they are: the caller needs read on /policies")
	}
	for _, policy := range pp.policies {
		if pp.anyExact || policy.isData() {
			pp.wishAt(policy.policyKey)
		}
	}
}

// wantedIn returns everyone whom the spec grants a policy that exists.
func (pp *policyPlanner) wantedIn(key policyKey) []*tenant {
	if len(pp.nodes) > 0 && key.isData() {
		return slices.Concat(pp.wishes[key].grant, pp.nodes)
	}
	return pp.wishes[key].grant
}

func (pp *policyPlanner) checkContradictions() error {
	for _, key := range slices.SortedFunc(maps.Keys(pp.wishes), policyKey.compare) {
		if len(pp.wishes[key].revoke) == 0 {
			continue
		}
		wanted := roster{stored: pp.wantedIn(key)}
		if i := slices.IndexFunc(pp.wishes[key].revoke, wanted.had); i >= 0 {
			return fmt.Errorf("%w: %s is both granted to and revoked from %s", ErrInvalidSpec, pp.flow.describe(key), pp.wishes[key].revoke[i])
		}
	}
	return nil
}
