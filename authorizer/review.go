package authorizer

import (
	"errors"
	"fmt"
	"strings"

	"github.com/nifikit/nifikit/authorizer/internal/access"
	"github.com/nifikit/nifikit/authorizer/internal/planner"
	"github.com/nifikit/nifikit/internal/text"
)

// A review looks at each plan of one call before anything is written: its
// expectations, effects, digest and completeness. The zero value passes all.
type review struct {
	spec Spec
	opts Options

	// Of the newest plan.
	unmet   []Note
	effects []access.Effect
	gaps    []string

	approval *approval
}

func (r *review) wantsEffects() bool { return r.opts.Effects || r.opts.Approved != "" }

// isRefusal reports whether err refuses a plan that was made to its end, and so can be shown.
func isRefusal(err error) bool {
	return errors.Is(err, ErrLockOut) || errors.Is(err, ErrTooManyRemovals)
}

// after adds to a plan the parts of the review that may have questions for the store.
func (r *review) after(plan planFunc) planFunc {
	return func(in *access.Inquiry) (planner.Outcome, error) {
		planned, err := plan(in)
		if failed := err != nil && !isRefusal(err); failed || in.IsWaiting() {
			return planned, err
		}
		var warnings []planner.Note
		r.unmet, warnings = r.spec.judgeExpectations(in, r.opts.Source)
		planned.Warnings = append(planned.Warnings, warnings...)
		r.effects, r.gaps = nil, nil
		if r.wantsEffects() && len(in.Steps()) > 0 {
			r.effects, r.gaps = in.Effects()
		}
		return planned, err
	}
}

// plansAgain reports whether applying a plan may let the same call do deferred
// work. An approval does not cover that work.
func (r *review) plansAgain(in *access.Inquiry, planned planner.Outcome, changes int) bool {
	return in.IsLive() && planned.PlanAgain && changes > 0 && r.opts.Approved == ""
}

// conclude fills in the newest plan, and returns why it must not be applied.
func (r *review) conclude(in *access.Inquiry, plan *Plan, plansAgain bool) error {
	plan.Unmet = r.unmet
	if r.wantsEffects() {
		plan.Effects, plan.EffectGaps = effectsOf(in.Flow, r.effects), r.gaps
		plan.Digest = digestOf(in.Model, plan.Changes, plan.Effects)
	}
	return errors.Join(r.checkExpectations(), r.checkComplete(plan, plansAgain), r.checkApproved(in, plan))
}

func (r *review) checkExpectations() error {
	if len(r.unmet) == 0 {
		return nil
	}
	return fmt.Errorf("%w: %s", ErrUnmetExpectation, firstNote(r.unmet))
}

func (r *review) checkComplete(plan *Plan, plansAgain bool) error {
	switch {
	case !r.opts.Complete:
	case len(plan.Blocked) > 0:
		return fmt.Errorf("%w: blocked: %s", ErrIncomplete, firstNote(plan.Blocked))
	case len(plan.Deferred) > 0 && !plansAgain:
		return fmt.Errorf("%w: deferred: %s", ErrIncomplete, firstNote(plan.Deferred))
	}
	return nil
}

func (r *review) checkApproved(in *access.Inquiry, plan *Plan) error {
	switch {
	case r.opts.Approved == "":
		return nil
	case r.approval != nil:
		return r.approval.check(in, plan.Changes, r.effects)
	case plan.Digest == r.opts.Approved:
		r.approval = newApproval(plan.Changes, r.effects)
		return nil
	case len(plan.Changes) == 0:
		return fmt.Errorf("%w: there is nothing to do now, unlike in the approved plan, which may have been applied already", ErrNotApproved)
	}
	return fmt.Errorf("%w: the spec or the store has changed since, and a fresh plan has %s: review that one", ErrNotApproved, text.Count(len(plan.Changes), "change"))
}

func firstNote(notes []Note) string {
	first := notes[0].String()
	if len(notes) > 1 {
		return fmt.Sprintf("%s (and %d more)", strings.TrimSuffix(first, "."), len(notes)-1)
	}
	return first
}
