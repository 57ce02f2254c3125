package planner

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/nifikit/nifikit/authorizer/internal/access"
	"github.com/nifikit/nifikit/nifi"
)

// A foundGroup is what a subtree's path led to.
type foundGroup struct {
	group *access.ProcessGroup
	err   error
}

// findSubtree remembers its answer, since a binding has several grants.
func (p *planner) findSubtree(s *Subtree) (*access.ProcessGroup, error) {
	found, known := p.subtreeTops[s]
	if !known {
		found.group, found.err = p.FindGroup(s.Path, s.ID)
		p.subtreeTops[s] = found
	}
	return found.group, found.err
}

// resolveHeld returns the policy that a grant means.
func (p *planner) resolveHeld(held HeldGrant) (access.PolicyKey, error) {
	if held.BoundTo == nil {
		return p.Resolve(held.Grant)
	}
	top, err := p.findSubtree(held.BoundTo)
	if err != nil {
		return held.Key(), err
	}
	return p.ResolveFrom(top, held.Grant)
}

// describe names a subtree for the subject of a note.
func (s *Subtree) describe() string { return "[" + strings.Join(s.Path, " > ") + "]" }

// noteUnresolved says why a grant has no policy. A binding whose group is not
// found gets one note for all its grants.
func (pp *policyPlanner) noteUnresolved(held HeldGrant, err error) {
	grant := held.Grant
	grant.Action = access.NormalizeAction(grant.Action)
	subject := grant.Describe()
	if held.BoundTo != nil {
		binding := "the binding to " + held.BoundTo.describe()
		if top, _ := pp.findSubtree(held.BoundTo); top == nil {
			subject = binding
		} else {
			subject += ", in " + binding
		}
	}
	// A plain path that fits two groups blocks only its own grant.
	if isPlain := held.BoundTo == nil && grant.Name == ""; isPlain && errors.Is(err, nifi.ErrAmbiguous) {
		pp.block(subject, "%v%s", err, access.Cite(held.Origin))
		return
	}
	pp.noteNotFound(subject, held.Origin, err)
}

// noteNotFound defers or blocks what a path or a name does not lead to. If it
// could mean two things, the whole spec is refused.
func (pp *policyPlanner) noteNotFound(subject, origin string, err error) {
	switch {
	case errors.Is(err, nifi.ErrAmbiguous):
		pp.mistakes = append(pp.mistakes, fmt.Errorf("%w: %s: %w%s", ErrInvalidSpec, subject, err, access.Cite(origin)))
	case errors.Is(err, access.ErrOtherGroup):
		pp.block(subject, "%v%s", err, access.Cite(origin))
	default:
		pp.deferWork(subject, "%v%s", err, access.Cite(origin))
	}
	pp.PlanAgain = pp.PlanAgain || errors.Is(err, access.ErrNameHidden) || errors.Is(err, access.ErrComponentHidden)
}

// joinMistakes returns one error that has each mistake once, in a fixed order.
func joinMistakes(mistakes []error) error {
	slices.SortFunc(mistakes, func(a, b error) int { return strings.Compare(a.Error(), b.Error()) })
	return errors.Join(slices.CompactFunc(mistakes, func(a, b error) bool { return a.Error() == b.Error() })...)
}

// kindOfPolicy returns what a key has in common with every other that an
// unresolved grant could turn out to mean.
func kindOfPolicy(key access.PolicyKey) access.PolicyKey {
	if key.Resource.InGroup() {
		return key.InheritanceChain()
	}
	if key.Resource.ComponentID() != "" {
		key.Resource = key.Resource.WithComponentID(nifi.RootGroup)
	}
	return key
}
