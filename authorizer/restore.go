package authorizer

import (
	"context"
	"fmt"

	"github.com/nifikit/nifikit/authorizer/internal/access"
	"github.com/nifikit/nifikit/authorizer/internal/filestore"
	"github.com/nifikit/nifikit/authorizer/internal/planner"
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
	if err := snapshot.checkUsable(); err != nil {
		return Result{}, fmt.Errorf("restore: %w", err)
	}
	r := &restorer{store: store, opts: opts, restoration: snapshot.restoration(), gaps: snapshot.stored.Gaps}
	r.restoration.Force, r.restoration.AllowLockOut = opts.Force, opts.AllowLockOut
	if !opts.DryRun {
		attempt := run{store: store}
		err := attempt.converge(ctx, func() (access.View, error) { return r.open(ctx, access.ForWriting) }, r.plan)
		return attempt.result, err
	}
	v, err := r.open(ctx, access.ForReading)
	if err != nil {
		return Result{}, err
	}
	defer v.Close()
	in, planned, err := planFunc(r.plan).on(ctx, v)
	if err != nil {
		return Result{}, err
	}
	return Result{Plan: newPlan(in.Flow, planned, in.Steps())}, nil
}

func (s *Snapshot) restoration() *planner.Restoration {
	return &planner.Restoration{Snapshot: s.stored.Record, RootID: s.stored.RootID}
}

// A restorer connects the planning of a restore with the store's files.
type restorer struct {
	store       *Store
	opts        RestoreOptions
	restoration *planner.Restoration
	gaps        []string // of the snapshot
	damaged     []string // the paths of the files that are replaced because they cannot be parsed
}

// open returns a view in which wiped files count as empty.
func (r *restorer) open(ctx context.Context, why access.Purpose) (access.View, error) {
	open := r.store.open
	if r.opts.ReplaceDamaged {
		open = r.store.openEvenDamaged
	}
	v, err := open(ctx, why)
	files, ok := v.(*filestore.View)
	if !ok {
		return v, err
	}
	discarded, resumes := files.UnfinishedRestore()
	if resumes {
		r.restoration.Resume(v.State(), discarded)
	} else {
		discarded = v.State().Stored
		r.restoration.FindWipedFiles(v.State(), files.Damage() != nil)
	}
	r.damaged = files.DamagedPaths()
	files.Discard(r.restoration.Wiped, discarded)
	return v, nil
}

func (r *restorer) plan(in *access.Inquiry) (planner.Outcome, error) {
	planned, err := r.restoration.Plan(in)
	for _, path := range r.damaged {
		planned.Warnings = append(planned.Warnings, planner.Note{Subject: path, Reason: "it is damaged, so the snapshot takes its place, and later changes to it are undone; it is kept under a name that ends in " + safefile.DamagedSuffix})
	}
	for _, gap := range r.gaps {
		planned.Warnings = append(planned.Warnings, planner.Note{Subject: "the snapshot is incomplete", Reason: gap})
	}
	return planned, err
}
