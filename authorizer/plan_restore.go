package authorizer

import "fmt"

// A restoration plans how a snapshot comes back. For files, call FindWipedFiles
// or Resume first, and have the store discard the Wiped ones before Plan.
type restoration struct {
	snapshot record
	// rootID is the id that the root group had in the snapshot.
	rootID string
	// force and allowLockOut are those of the public RestoreOptions.
	force, allowLockOut bool
	// wiped says which files are to be filled afresh.
	wiped fileSet

	// discarded is what the wiped files held, such as a new node in the seed.
	// It is merged back under the snapshot's ids.
	discarded []*model
}

// findWipedFiles decides which files are wiped, and have something to gain.
func (r *restoration) findWipedFiles(s *state, damaged bool) {
	if !damaged && !r.wouldChange(s) {
		return
	}
	wiped, current := wipedFiles(s, r.snapshot.model(), explainedSeed), newModel(s)
	wiped.tenants = wiped.tenants && !s.noUsersFile
	// Rewriting a file that gains nothing would make each repeat look like a repair.
	regainsIDs := wiped.tenants && current.refersToLostTenantOf(r.snapshot.model())
	if damaged || regainsIDs || r.mergeChanges(s, wiped) {
		r.wiped, r.discarded = wiped, []*model{current}
	}
}

// resume takes up a restore that was cut short after it had discarded these
// entries. Starting over from the same entries gives the same result.
func (r *restoration) resume(s *state, discarded record) {
	r.wiped = fileSet{tenants: !s.noUsersFile, policies: true}
	r.discarded = []*model{discarded.model(), newModel(s)}
}

// wouldChange reports whether restoring the whole snapshot would change files in this state.
func (r *restoration) wouldChange(s *state) bool { return r.mergeChanges(s, bothFiles()) }

func (r *restoration) mergeChanges(s *state, parts fileSet) bool {
	p := &planner{inquiry: newInquiry(s)}
	p.merge(r.snapshot.model(), parts, r.rootID)
	return len(p.steps()) > 0
}

func bothFiles() fileSet { return fileSet{tenants: true, policies: true} }

// plan plans the restore in the inquiry's model. It stops early if it has
// questions, and the outcome then means nothing.
func (r *restoration) plan(in *inquiry) (outcome, error) {
	p := &planner{inquiry: in}
	err := p.planRestore(r)
	return p.outcome, err
}

func (p *planner) planRestore(r *restoration) error {
	if err := p.checkStartable(); err != nil {
		return err
	}
	if p.requestTopic(askTree); p.requestTopic(askAllTenants) {
		return nil
	}
	parts := r.wiped
	if r.force || !parts.any() {
		parts = bothFiles()
	}
	if p.merge(r.snapshot.model(), parts, r.rootID); p.isWaiting() {
		return nil
	}
	if changes := countChanges(p.steps()); changes > 0 && !r.force && !r.wiped.any() {
		return fmt.Errorf("%w, and the snapshot would make %d changes that may revive revoked access", errNotWiped, changes)
	}
	if r.wiped.any() {
		for _, held := range r.discarded {
			p.merge(held, bothFiles(), "")
		}
		if !p.hasLocalTenants() {
			p.seedTenants(&plannerInput{})
		}
		p.keepSeededLookups()
		p.warnOfStart()
	}
	return p.guard(r.allowLockOut)
}
