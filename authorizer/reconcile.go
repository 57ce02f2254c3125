package authorizer

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/nifikit/nifikit/authorizer/internal/access"
	"github.com/nifikit/nifikit/authorizer/internal/livestore"
	"github.com/nifikit/nifikit/authorizer/internal/planner"
	"github.com/nifikit/nifikit/nifi"
)

// Options adjust [NewPlan] and [Reconcile]. The zero value is safe.
type Options struct {
	// AllowLockOut switches off the guard that refuses a plan with [ErrLockOut]
	// if it takes away the caller's or the last administrator's rights, takes
	// /proxy from anyone, or leaves files with entries but no administrator.
	AllowLockOut bool
	// AllowProxyLoss names those who may lose /proxy, such as a node that is
	// gone for good, while the rest of the guard stays on. An entry is a user's
	// present identity, the name of a group whose members are not known, or an
	// id without a name. It does not cover a live cluster's last holder of
	// /proxy, nor a user whose common name is the host of a connected node.
	AllowProxyLoss []string
	// MaxRemovals is the most users, groups, memberships and grants that
	// [Spec.Owns] may remove in one plan; more are refused with
	// [ErrTooManyRemovals]. Zero allows five of a kind, or a quarter of those owned.
	MaxRemovals int
	// Strict reads the whole store, as [TakeSnapshot] does, and fills
	// [Plan.Unnamed]. It removes nothing.
	Strict bool
	// Effects fills [Plan.Effects] and [Plan.Digest]. If the plan has changes, a
	// live cluster is asked for the policies around them as well.
	Effects bool
	// Approved is the [Plan.Digest] of a plan that was reviewed. Unless a fresh
	// plan has the same one, it is refused with [ErrNotApproved]. It implies Effects.
	Approved string
	// Complete refuses a plan with [ErrIncomplete] if work is deferred or blocked.
	// That suits CI, but not a start at which the flow may not exist yet.
	Complete bool
	// Source, which [ParseSpecFiles] returned with the spec, lets errors and
	// notes name their file and line. It may be nil.
	Source *SpecSource
	// OnEvent is called after each write, synchronously.
	OnEvent func(Event)
}

// An Event reports a finished write.
type Event struct {
	// Changes are what the write did.
	Changes []Change `json:"changes"`
	// Remaining is the number of changes that are still planned.
	Remaining int `json:"remaining"`
}

// NewPlan returns what [Reconcile] would do now, and writes nothing. A plan that
// would be refused is returned with the refusal: [ErrLockOut],
// [ErrTooManyRemovals], [ErrUnmetExpectation], [ErrIncomplete] or [ErrNotApproved].
func NewPlan(ctx context.Context, store *Store, spec Spec, opts Options) (Plan, error) {
	if err := cmp.Or(spec.Validate(), checkDigest(opts.Approved)); err != nil {
		return Plan{}, err
	}
	v, err := store.open(ctx, access.ForReading)
	if err != nil {
		return Plan{}, err
	}
	defer v.Close()
	r := review{spec: spec, opts: opts}
	in, planned, err := r.after(spec.planFunc(opts)).on(ctx, v)
	if err != nil && !isRefusal(err) {
		return Plan{}, err
	}
	plan := newPlan(in.Flow, planned, in.Steps())
	if refusal := r.conclude(in, &plan, r.plansAgain(in, planned, len(plan.Changes))); refusal != nil {
		err = errors.Join(err, refusal)
	}
	return plan, err
}

// Reconcile makes the store hold what the spec asks for, and nothing changes
// that the spec does not ask for. It is safe to repeat, and to run beside other
// calls on the same store. Deferred and blocked work is listed in the result
// and is no error. After a failure the result lists the finished work, and the
// next call does the rest.
//
// On a live cluster it writes one request at a time, and grants before it
// revokes. Files are replaced atomically under a lock, in an order in which
// every step can boot; a home on which NiFi runs is refused with [ErrRunning].
func Reconcile(ctx context.Context, store *Store, spec Spec, opts Options) (Result, error) {
	if err := cmp.Or(spec.Validate(), checkDigest(opts.Approved)); err != nil {
		return Result{}, err
	}
	r := run{store: store, onEvent: opts.OnEvent, review: review{spec: spec, opts: opts}}
	err := r.converge(ctx, func() (access.View, error) { return store.open(ctx, access.ForWriting) }, spec.planFunc(opts))
	if r.last != nil {
		r.result.UserIDs, r.result.GroupIDs = spec.idsIn(r.last)
	}
	return r.result, err
}

// A planFunc plans changes in an inquiry's model.
type planFunc func(*access.Inquiry) (planner.Outcome, error)

// on plans until the view has answered every question.
func (plan planFunc) on(ctx context.Context, v access.View) (in *access.Inquiry, planned planner.Outcome, err error) {
	in, err = decide(ctx, v, func(attempt *access.Inquiry) (err error) {
		planned, err = plan(attempt)
		return err
	})
	return in, planned, err
}

func (s *Spec) planFunc(opts Options) planFunc {
	input := s.expand(opts.Source)
	return func(in *access.Inquiry) (planner.Outcome, error) {
		if err := cmp.Or(in.CheckDuplicateNames(), opts.Source.report(s.checkProduct(in.Product()))); err != nil {
			return planner.Outcome{}, err
		}
		return planner.Plan(in, input, planner.Options{AllowLockOut: opts.AllowLockOut, AllowProxyLoss: opts.AllowProxyLoss, Strict: opts.Strict, MaxRemovals: opts.MaxRemovals})
	}
}

// maxPasses bounds how often a run plans afresh because another writer was faster.
const maxPasses = 8

// A run plans and applies until nothing is left that it can do.
type run struct {
	store    *Store
	onEvent  func(Event)
	review   review
	result   Result
	last     *access.Model // of the newest plan
	lostRace bool          // the last pass was cut short by another writer
}

func (r *run) converge(ctx context.Context, open func() (access.View, error), plan planFunc) (err error) {
	r.result.Changes = []Change{}
	again := true
	for pass := 0; again && pass < maxPasses; pass++ {
		again, err = r.pass(ctx, open, plan)
	}
	if err != nil { // they are those of work that was not finished
		r.result.Effects, r.result.EffectGaps, r.result.Digest = nil, nil, ""
	}
	if len(r.result.Changes) > 0 && r.store.client != nil {
		r.noteMissedNodes(ctx)
	}
	return err
}

func (r *run) pass(ctx context.Context, open func() (access.View, error), plan planFunc) (again bool, err error) {
	v, err := open()
	if err != nil {
		return false, err
	}
	defer v.Close()
	in, planned, err := r.review.after(plan).on(ctx, v)
	if err != nil {
		return false, err
	}
	steps := in.Steps()
	fresh := newPlan(in.Flow, planned, steps)
	unlocksMore := r.review.plansAgain(in, planned, len(steps))
	r.last = in.Model
	err = r.review.conclude(in, &fresh, unlocksMore)
	if r.takeNotes(fresh); err != nil {
		return false, err
	}
	remaining := access.CountChanges(steps)
	var writes [][]access.Step
	r.result.Files, err = v.Apply(ctx, in.Model, steps, func(done []access.Step) {
		writes, remaining = append(writes, done), remaining-access.CountChanges(done)
		if r.onEvent != nil && len(done) > 0 {
			r.onEvent(Event{Changes: changesOf(in.Flow, done), Remaining: remaining})
		}
	})
	// Files take the steps in another order, but a finished result reads as its plan does.
	if err != nil {
		fresh.Changes = changesOf(in.Flow, slices.Concat(writes...))
	}
	r.result.Changes = append(r.result.Changes, fresh.Changes...)
	if err == nil {
		r.lostRace = false
		return unlocksMore, nil
	}
	r.lostRace = in.IsLive() && isStaleRead(err)
	return r.lostRace, err
}

// takeNotes takes the notes of the newest plan. Warnings are about changes, so earlier ones stay true.
func (r *run) takeNotes(plan Plan) {
	plan.Changes = r.result.Changes
	plan.Warnings = sortedNotes(append(plan.Warnings, r.result.Warnings...))
	if r.lostRace { // the rest of a plan whose effects are known
		plan.Effects = nil
	}
	plan.Effects = append(r.result.Effects, plan.Effects...)
	plan.EffectGaps = slices.Compact(slices.Sorted(slices.Values(slices.Concat(r.result.EffectGaps, plan.EffectGaps))))
	plan.Digest = cmp.Or(r.result.Digest, plan.Digest)
	r.result.Plan = plan
}

// isStaleRead reports whether a write failed because the cluster is no longer as it was read.
func isStaleRead(err error) bool {
	return errors.Is(err, nifi.ErrExists) || errors.Is(err, nifi.ErrNotFound) || errors.Is(err, nifi.ErrDanglingMember)
}

func (r *run) noteMissedNodes(ctx context.Context) {
	var err error
	if r.result.MissedNodes, err = livestore.AbsentNodes(ctx, r.store.client); err != nil {
		r.result.Warnings = append(r.result.Warnings, Note{"nodes", "could not check whether all were connected. Restart any that was not, since it missed the changes: " + err.Error()})
	}
}

// idsIn returns the ids of the declared tenants that exist.
func (s *Spec) idsIn(m *access.Model) (users, groups map[string]string) {
	users, groups = make(map[string]string, len(s.Users)), make(map[string]string, len(s.Groups))
	for d := range s.tenants {
		switch t := m.Find(d.TenantName); {
		case t == nil: // deferred or blocked
		case t.Created && !t.Written: // its write failed, or was not reached
		case t.IsGroup:
			groups[d.Name] = t.ID
		default:
			users[d.Name] = t.ID
		}
	}
	return users, groups
}
