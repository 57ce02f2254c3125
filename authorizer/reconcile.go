package authorizer

import (
	"context"
	"errors"
	"slices"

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
	// Strict reads the whole store, as [TakeSnapshot] does, and fills
	// [Plan.Unnamed]. It removes nothing.
	Strict bool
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

// NewPlan returns what [Reconcile] would do now, and writes nothing. If the
// lock-out guard would refuse the plan, it is returned with [ErrLockOut].
func NewPlan(ctx context.Context, store *Store, spec Spec, opts Options) (Plan, error) {
	if err := spec.Validate(); err != nil {
		return Plan{}, err
	}
	p, err := store.inspect(ctx, func(p *planner) error { return p.planSpec(&spec, opts) })
	if p == nil || err != nil && !errors.Is(err, ErrLockOut) {
		return Plan{}, err
	}
	return p.report(p.steps()), err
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
	if err := spec.Validate(); err != nil {
		return Result{}, err
	}
	r := run{store: store, onEvent: opts.OnEvent}
	err := r.converge(ctx, func() (view, error) { return store.open(ctx, forWriting) },
		func(p *planner) error { return p.planSpec(&spec, opts) })
	if r.last != nil {
		r.result.UserIDs, r.result.GroupIDs = r.last.ids(&spec)
	}
	return r.result, err
}

// maxPasses bounds how often a run plans afresh because another writer was faster.
const maxPasses = 8

// A run plans and applies until nothing is left that it can do.
type run struct {
	store   *Store
	onEvent func(Event)
	result  Result
	last    *planner
}

func (r *run) converge(ctx context.Context, open func() (view, error), decision func(*planner) error) (err error) {
	r.result.Changes = []Change{}
	again := true
	for pass := 0; again && pass < maxPasses; pass++ {
		again, err = r.pass(ctx, open, decision)
	}
	if len(r.result.Changes) > 0 && r.store.client != nil {
		r.noteMissedNodes(ctx)
	}
	return err
}

func (r *run) pass(ctx context.Context, open func() (view, error), decision func(*planner) error) (again bool, err error) {
	v, err := open()
	if err != nil {
		return false, err
	}
	defer v.close()
	p, err := decide(ctx, v, decision)
	if err != nil {
		return false, err
	}
	steps := p.steps()
	r.takeNotes(p)
	remaining := countChanges(steps)
	var writes [][]step
	r.result.Files, err = v.apply(ctx, p, steps, func(done []step) {
		writes, remaining = append(writes, done), remaining-countChanges(done)
		if r.onEvent != nil && len(done) > 0 {
			r.onEvent(Event{Changes: p.changes(done), Remaining: remaining})
		}
	})
	// Files take the steps in another order, but a finished result reads as its plan does.
	if err != nil {
		steps = slices.Concat(writes...)
	}
	r.result.Changes = append(r.result.Changes, p.changes(steps)...)
	return p.isLive() && (isStaleRead(err) || err == nil && p.planAgain && len(steps) > 0), err
}

// takeNotes takes the notes of the newest plan. Warnings are about changes, so earlier ones stay true.
func (r *run) takeNotes(p *planner) {
	plan := p.report(nil)
	plan.Changes = r.result.Changes
	plan.Warnings = sortedNotes(append(plan.Warnings, r.result.Warnings...))
	r.result.Plan, r.last = plan, p
}

// isStaleRead reports whether a write failed because the cluster is no longer as it was read.
func isStaleRead(err error) bool {
	return errors.Is(err, nifi.ErrExists) || errors.Is(err, nifi.ErrNotFound) || errors.Is(err, nifi.ErrDanglingMember)
}

func (r *run) noteMissedNodes(ctx context.Context) {
	var err error
	if r.result.MissedNodes, err = absentNodes(ctx, r.store.client); err != nil {
		r.result.Warnings = append(r.result.Warnings, Note{"nodes", "some may have missed the changes, and would have to be restarted: " + err.Error()})
	}
}

// ids returns the ids of the declared tenants that exist.
func (p *planner) ids(spec *Spec) (users, groups map[string]string) {
	users, groups = make(map[string]string, len(spec.Users)), make(map[string]string, len(spec.Groups))
	for d := range spec.declarations {
		switch t := p.find(d.tenantName); {
		case t == nil || t.created && !t.written:
		case t.isGroup:
			groups[d.name] = t.id
		default:
			users[d.name] = t.id
		}
	}
	return users, groups
}
