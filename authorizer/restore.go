package authorizer

import (
	"context"
	"errors"
	"fmt"
)

// RestoreOptions adjust [Restore]. The zero value is safe to use at every start.
type RestoreOptions struct {
	// Force merges the whole snapshot into a store that is not wiped, which
	// revives whatever was revoked since. A live cluster always needs it.
	Force bool
	// ReplaceDamaged treats a file that cannot be parsed as wiped. It is kept
	// beside the new one as a backup.
	ReplaceDamaged bool
	// DryRun returns the changes without making them.
	DryRun bool
	// AllowLockOut restores files even if they would have no administrator.
	AllowLockOut bool
}

// Restore brings back the tenants, memberships and grants in a snapshot. It
// removes nothing, is safe to repeat, and finishes what a failed call began. A
// policy that it brings back copies no inherited members, so it may shut out
// tenants that were added since.
//
// Without Force it fills only a file that is wiped: missing, empty, or holding
// only NiFi's seed. If the snapshot would change anything else, it returns
// [ErrNotWiped]. Files get the snapshot's ids back, and a live cluster chooses
// new ones. If the root group has a new id, it gets the old one's policies.
func Restore(ctx context.Context, store *Store, snapshot *Snapshot, opts RestoreOptions) (Result, error) {
	if snapshot == nil || snapshot.stored.checkHeader() != nil {
		return Result{}, errors.New("restore: no snapshot: use TakeSnapshot, ParseSnapshot or LoadSnapshot")
	}
	r := &restoration{store: store, snapshot: snapshot, opts: opts}
	if !opts.DryRun {
		attempt := run{store: store}
		err := attempt.converge(ctx, func() (view, error) { return r.open(ctx, forWriting) }, r.plan)
		return attempt.result, err
	}
	v, err := r.open(ctx, forReading)
	if err != nil {
		return Result{}, err
	}
	defer v.close()
	p, err := decide(ctx, v, r.plan)
	if err != nil {
		return Result{}, err
	}
	return Result{Plan: p.report(p.steps())}, nil
}

type restoration struct {
	store    *Store
	snapshot *Snapshot
	opts     RestoreOptions

	lost halves
	// remnant is the state before wiped files were discarded. What they held,
	// such as a new node in the seed, is merged back under the snapshot's ids.
	remnant *model
}

func (r *restoration) open(ctx context.Context, why purpose) (view, error) {
	open := r.store.open
	if r.opts.ReplaceDamaged {
		open = r.store.openEvenDamaged
	}
	v, err := open(ctx, why)
	files, ok := v.(*fileView)
	if !ok || files.damage() == nil && !lacksAnyOf(v.state(), r.snapshot) {
		return v, err
	}
	r.lost, r.remnant = lostHalves(v.state(), r.snapshot.model(), explainedSeed), newModel(v.state())
	r.lost.tenants = r.lost.tenants && !v.state().fixedTenants
	// Rewriting a file that gains nothing would make each repeat look like a repair.
	probe := newPlanner(v.state())
	probe.merge(r.snapshot.model(), r.lost, r.snapshot.stored.RootID)
	regainsIDs := r.lost.tenants && r.remnant.danglesFrom(r.snapshot.model())
	if files.damage() == nil && len(probe.steps()) == 0 && !regainsIDs {
		r.lost, r.remnant = halves{}, nil
	}
	files.discard(r.lost)
	return v, nil
}

func (r *restoration) plan(p *planner) error {
	if err := p.checkStartable(); err != nil {
		return err
	}
	if p.lacksTopic(askTree); p.lacksTopic(askAllTenants) {
		return nil
	}
	parts := r.lost
	if r.opts.Force || !parts.any() {
		parts = halves{tenants: true, policies: true}
	}
	if p.merge(r.snapshot.model(), parts, r.snapshot.stored.RootID); p.waiting() {
		return nil
	}
	if changes := countChanges(p.steps()); changes > 0 && !r.opts.Force && !r.lost.any() {
		return fmt.Errorf("%w, and the snapshot would make %d changes that may revive revoked access", ErrNotWiped, changes)
	}
	if r.lost.any() {
		p.merge(r.remnant, halves{tenants: true, policies: true}, "")
		if !p.hasOwnTenants() {
			p.seedTenants(&Spec{})
		}
	}
	for _, gap := range r.snapshot.stored.Gaps {
		p.warn("the snapshot is incomplete", "%s", gap)
	}
	return p.guard(r.opts.AllowLockOut)
}

// lacksAnyOf reports whether restoring the whole snapshot would change files in this state.
func lacksAnyOf(s *state, snapshot *Snapshot) bool {
	p := newPlanner(s)
	p.merge(snapshot.model(), halves{tenants: true, policies: true}, snapshot.stored.RootID)
	return len(p.steps()) > 0
}
