package authorizer

import (
	"context"
	"errors"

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
	r := &restorer{store: store, opts: opts, restoration: snapshot.restoration(), gaps: snapshot.stored.Gaps}
	r.restoration.force, r.restoration.allowLockOut = opts.Force, opts.AllowLockOut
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
	in, planned, err := planFunc(r.plan).on(ctx, v)
	if err != nil {
		return Result{}, err
	}
	return Result{Plan: newPlan(in.flow, planned, in.steps())}, nil
}

func (s *Snapshot) restoration() *restoration {
	return &restoration{snapshot: s.stored.record, rootID: s.stored.RootID}
}

// A restorer connects the planning of a restore with the store's files.
type restorer struct {
	store       *Store
	opts        RestoreOptions
	restoration *restoration
	gaps        []string // of the snapshot
	damaged     []string // the paths of the files that are replaced because they cannot be parsed
}

// open returns a view in which wiped files count as empty.
func (r *restorer) open(ctx context.Context, why purpose) (view, error) {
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
		r.restoration.resume(v.state(), discarded)
	} else {
		discarded = v.state().stored
		r.restoration.findWipedFiles(v.state(), files.damage() != nil)
	}
	r.damaged = files.damagedPaths()
	files.discard(r.restoration.wiped, discarded)
	return v, nil
}

func (r *restorer) plan(in *inquiry) (outcome, error) {
	planned, err := r.restoration.plan(in)
	for _, path := range r.damaged {
		planned.warnings = append(planned.warnings, plannerNote{path, "it is damaged, so the snapshot takes its place, and later changes to it are undone; it is kept under a name that ends in " + safefile.DamagedSuffix})
	}
	for _, gap := range r.gaps {
		planned.warnings = append(planned.warnings, plannerNote{"the snapshot is incomplete", gap})
	}
	return planned, err
}
