package planner

import (
	"fmt"
	"slices"

	"github.com/nifikit/nifikit/authorizer/internal/access"
)

// fewRemovals of one kind are always allowed.
const fewRemovals = 5

// A tally counts the owned things of one kind, and how many of them a plan removes.
type tally struct{ owned, removed int }

func (t *tally) count(removed bool) {
	t.owned++
	if removed {
		t.removed++
	}
}

func (t *tally) isExcessive() bool { return t.removed > fewRemovals && 4*t.removed > t.owned }

// ownedRemovals counts what goes only because the spec owns it. What the spec
// names under remove is meant, and does not count.
type ownedRemovals struct{ tenants, memberships, grants tally }

// check refuses more than limit removals. Without a limit, each kind is judged by its share.
func (r *ownedRemovals) check(limit int) error {
	total := r.tenants.removed + r.memberships.removed + r.grants.removed
	tooMany := total > limit
	if limit <= 0 {
		tooMany = r.tenants.isExcessive() || r.memberships.isExcessive() || r.grants.isExcessive()
	}
	if !tooMany {
		return nil
	}
	return fmt.Errorf("%w: of what the spec owns, the plan removes %d of %d users and groups, %d of %d memberships and %d of %d grants. "+
		"Check that no file or line is missing. If it is meant, raise the maximum of removals to %d", ErrTooManyRemovals,
		r.tenants.removed, r.tenants.owned, r.memberships.removed, r.memberships.owned, r.grants.removed, r.grants.owned, total)
}

func (pp *policyPlanner) countOwnedRemovals(spec *Input) (r ownedRemovals) {
	named := map[*access.Tenant]bool{}
	for _, name := range spec.Remove.Tenants {
		named[pp.findToRemove(name)] = true
	}
	namedMembers := map[[2]string]bool{}
	for _, membership := range spec.Remove.Members {
		for _, identity := range membership.Users {
			namedMembers[[2]string{membership.Group, identity}] = true
		}
	}
	for t := range pp.Tenants {
		if !t.Owned || t.External || t.Created {
			continue
		}
		if r.tenants.count(t.Deleted); !t.IsGroup || t.Deleted {
			continue
		}
		for _, member := range t.Members.Stored {
			leaves := t.Members.Marks[member] == access.MarkRemoved
			r.memberships.count(leaves && !named[member] && !namedMembers[[2]string{t.Name, member.Name}])
		}
	}
	for key, w := range pp.wanted {
		if p := pp.ByKey[key]; p != nil && !w.remove {
			pp.countOwnedGrants(&r.grants, p, named)
		}
	}
	return r
}

// countOwnedGrants leaves out the nodes and the copies of inherited members. Those
// that stay would make any share look small, and those that go make one revocation look like many.
func (pp *policyPlanner) countOwnedGrants(grants *tally, p *access.Policy, named map[*access.Tenant]bool) {
	w := pp.wanted[p.PolicyKey]
	for _, t := range p.Members.Stored {
		isOwned := w.owned || t.Owned
		if isOwned && !named[t] && !pp.isNode(t) && !slices.Contains(w.revoke, t) && !pp.isCopy(p, t) {
			grants.count(!p.Members.IsPlanned(t))
		}
	}
}

// isCopy reports whether a stored member stays or goes along with its place in the policy above.
func (pp *policyPlanner) isCopy(p *access.Policy, t *access.Tenant) bool {
	if p.Members.IsInSpec(t) || p.Resource.Additive() {
		return false
	}
	above := pp.storedAbove(p.PolicyKey)
	return above != nil && above.Members.IsStored(t) && above.Members.IsPlanned(t) == p.Members.IsPlanned(t)
}
