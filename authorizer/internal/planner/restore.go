package planner

import (
	"fmt"

	"github.com/nifikit/nifikit/authorizer/internal/access"
)

// A Restoration plans how a snapshot comes back. For files, call FindWipedFiles
// or Resume first, and have the store discard the Wiped ones before Plan.
type Restoration struct {
	Snapshot access.Record
	// RootID is the id that the root group had in the snapshot.
	RootID string
	// Force and AllowLockOut are those of the public RestoreOptions.
	Force, AllowLockOut bool
	// Wiped says which files are to be filled afresh.
	Wiped access.FileSet

	// discarded is what the wiped files held, such as a new node in the seed.
	// It is merged back under the snapshot's ids.
	discarded []*access.Model
}

// FindWipedFiles decides which files are wiped, and have something to gain.
func (r *Restoration) FindWipedFiles(s *access.State, damaged bool) {
	if !damaged && !r.WouldChange(s) {
		return
	}
	wiped, current := access.WipedFiles(s, r.Snapshot.Model(), access.ExplainedSeed), access.NewModel(s)
	wiped.Tenants = wiped.Tenants && !s.NoUsersFile
	// Rewriting a file that gains nothing would make each repeat look like a repair.
	regainsIDs := wiped.Tenants && current.RefersToLostTenantOf(r.Snapshot.Model())
	if damaged || regainsIDs || r.mergeChanges(s, wiped) {
		r.Wiped, r.discarded = wiped, []*access.Model{current}
	}
}

// Resume takes up a restore that was cut short after it had discarded these
// entries. Starting over from the same entries gives the same result.
func (r *Restoration) Resume(s *access.State, discarded access.Record) {
	r.Wiped = access.FileSet{Tenants: !s.NoUsersFile, Policies: true}
	r.discarded = []*access.Model{discarded.Model(), access.NewModel(s)}
}

// WouldChange reports whether restoring the whole snapshot would change files in this state.
func (r *Restoration) WouldChange(s *access.State) bool { return r.mergeChanges(s, bothFiles()) }

func (r *Restoration) mergeChanges(s *access.State, parts access.FileSet) bool {
	p := &planner{Inquiry: access.NewInquiry(s)}
	p.merge(r.Snapshot.Model(), parts, r.RootID)
	return len(p.Steps()) > 0
}

func bothFiles() access.FileSet { return access.FileSet{Tenants: true, Policies: true} }

// Plan plans the restore in the inquiry's model. It stops early if it has
// questions, and the outcome then means nothing.
func (r *Restoration) Plan(in *access.Inquiry) (Outcome, error) {
	p := &planner{Inquiry: in}
	err := p.planRestore(r)
	return p.Outcome, err
}

func (p *planner) planRestore(r *Restoration) error {
	if err := p.CheckStartable(); err != nil {
		return err
	}
	if p.RequestTopic(access.AskTree); p.RequestTopic(access.AskAllTenants) {
		return nil
	}
	parts := r.Wiped
	if r.Force || !parts.Any() {
		parts = bothFiles()
	}
	if p.merge(r.Snapshot.Model(), parts, r.RootID); p.IsWaiting() {
		return nil
	}
	if changes := access.CountChanges(p.Steps()); changes > 0 && !r.Force && !r.Wiped.Any() {
		return fmt.Errorf("%w, and the snapshot would make %d changes that may revive revoked access", ErrNotWiped, changes)
	}
	if r.Wiped.Any() {
		for _, held := range r.discarded {
			p.merge(held, bothFiles(), "")
		}
		if !p.HasLocalTenants() {
			p.seedTenants(&Input{})
		}
		p.keepSeededLookups()
		p.warnOfStart()
	}
	return p.guard(r.AllowLockOut)
}
