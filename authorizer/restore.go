package authorizer

import (
	"context"
	"errors"
	"fmt"

	"github.com/nifikit/nifikit/authorizer/internal/safefile"
)

// RestoreOptions adjust [Restore]. The zero value is safe to use at every start.
type RestoreOptions struct {
	// Force merges the whole snapshot into a store that is not wiped, which
	// revives whatever was revoked since. A live cluster always needs it.
	Force bool
	// ReplaceDamaged treats a file that cannot be parsed as wiped, such as one
	// that a kill left cut off or with 0 bytes. It is kept beside the new one,
	// under a name that ends in ".damaged", and a warning says so.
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

	wiped fileSet
	// discarded are the states before wiped files were discarded. What they held,
	// such as a new node in the seed, is merged back under the snapshot's ids.
	discarded []*model
	damaged   []string // the paths of the files that are replaced for that reason
}

func (r *restoration) open(ctx context.Context, why purpose) (view, error) {
	open := r.store.open
	if r.opts.ReplaceDamaged {
		open = r.store.openEvenDamaged
	}
	v, err := open(ctx, why)
	files, ok := v.(*fileView)
	if !ok {
		return v, err
	}
	discarded, resumes := files.unfinishedRestore()
	if resumes {
		// Starting over from the same entries gives the same result.
		r.wiped = fileSet{tenants: !v.state().noUsersFile, policies: true}
		r.discarded = []*model{newModel(&state{record: discarded}), newModel(v.state())}
	} else {
		discarded = v.state().record
		r.findWipedFiles(v.state(), files.damage() != nil)
	}
	r.damaged = files.damagedPaths()
	files.discard(r.wiped, discarded)
	return v, nil
}

// findWipedFiles decides which files are wiped, and have something to gain.
func (r *restoration) findWipedFiles(s *state, damaged bool) {
	if !damaged && !lacksAnyOf(s, r.snapshot) {
		return
	}
	lost, remnant := wipedFiles(s, r.snapshot.model(), explainedSeed), newModel(s)
	lost.tenants = lost.tenants && !s.noUsersFile
	// Rewriting a file that gains nothing would make each repeat look like a repair.
	probe := newPlanner(s)
	probe.merge(r.snapshot.model(), lost, r.snapshot.stored.RootID)
	regainsIDs := lost.tenants && remnant.refersToLostTenantOf(r.snapshot.model())
	if damaged || len(probe.steps()) > 0 || regainsIDs {
		r.wiped, r.discarded = lost, []*model{remnant}
	}
}

func (r *restoration) plan(p *planner) error {
	if err := p.checkStartable(); err != nil {
		return err
	}
	if p.requestTopic(askTree); p.requestTopic(askAllTenants) {
		return nil
	}
	parts := r.wiped
	if r.opts.Force || !parts.any() {
		parts = fileSet{tenants: true, policies: true}
	}
	if p.merge(r.snapshot.model(), parts, r.snapshot.stored.RootID); p.isWaiting() {
		return nil
	}
	if changes := countChanges(p.steps()); changes > 0 && !r.opts.Force && !r.wiped.any() {
		return fmt.Errorf("%w, and the snapshot would make %d changes that may revive revoked access", ErrNotWiped, changes)
	}
	if r.wiped.any() {
		for _, remnant := range r.discarded {
			p.merge(remnant, fileSet{tenants: true, policies: true}, "")
		}
		if !p.hasLocalTenants() {
			p.seedTenants(&Spec{})
		}
		p.keepSeededLookups()
		p.warnOfStart()
	}
	for _, path := range r.damaged {
		p.warn(path, "it is damaged, so the snapshot takes its place, and later changes to it are undone; it is kept under a name that ends in %s", safefile.DamagedSuffix)
	}
	for _, gap := range r.snapshot.stored.Gaps {
		p.warn("the snapshot is incomplete", "%s", gap)
	}
	return p.guard(r.opts.AllowLockOut)
}

// lacksAnyOf reports whether restoring the whole snapshot would change files in this state.
func lacksAnyOf(s *state, snapshot *Snapshot) bool {
	p := newPlanner(s)
	p.merge(snapshot.model(), fileSet{tenants: true, policies: true}, snapshot.stored.RootID)
	return len(p.steps()) > 0
}
