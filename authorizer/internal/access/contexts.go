package access

import (
	"slices"

	"github.com/nifikit/nifikit/nifi"
)

const (
	conditionSources = "only with read on every context that it inherits from and on its provider, which could not be seen"
	conditionGroups  = "only with read on every context that it inherits from and on its provider, which depends on groups whose members are not known"
	conditionUnmet   = "but NiFi refuses it, for want of read on a context that it inherits from or on its provider"
)

// ContextSources maps a parameter context to its sources: the contexts that it
// inherits from, and its provider. A context that may not be read has no entry.
type ContextSources map[nifi.Resource][]nifi.Resource

func isContext(r nifi.Resource) bool { return r == nifi.ParameterContext(r.ComponentID()) }

// Of returns the sources of a context, theirs and so on, and whether that is all.
func (s ContextSources) Of(context nifi.Resource) (sources []nifi.Resource, complete bool) {
	reached, complete := []nifi.Resource{context}, true
	for i := 0; i < len(reached); i++ {
		direct, known := s[reached[i]]
		if !known && isContext(reached[i]) {
			complete = false
		}
		for _, source := range direct {
			if !slices.Contains(reached, source) {
				reached = append(reached, source)
			}
		}
	}
	return reached[1:], complete
}

// prerequisites are the permissions that NiFi checks along with another.
type prerequisites struct {
	// policies has, for each permission, the policies of which any one gives it.
	policies [][]*Policy
	// condition describes those that are not known.
	condition string
}

func (needs prerequisites) metBy(t *Tenant) bool {
	for _, policies := range needs.policies {
		if !slices.ContainsFunc(policies, func(p *Policy) bool { return p.Holds(t) }) {
			return false
		}
	}
	return true
}

// mayMeet is metBy, but allows that a group without stored members may have any.
// So it is with one that a token names, and in files with one of a directory.
func (in *Inquiry) mayMeet(needs prerequisites, t *Tenant) bool {
	mayHoldAnyone := func(t *Tenant) bool { return t.IsGroup && len(t.Members.Stored) == 0 && in.MayExist(t) }
	mayHold := func(p *Policy) bool {
		return p.Holds(t) || slices.ContainsFunc(p.Members.Stored, mayHoldAnyone) || mayHoldAnyone(t) && slices.ContainsFunc(p.Members.Stored, in.MayExist)
	}
	return !slices.ContainsFunc(needs.policies, func(policies []*Policy) bool { return !slices.ContainsFunc(policies, mayHold) })
}

// withConditions marks the holders who are not known to meet the prerequisites.
func (in *Inquiry) withConditions(needs prerequisites, holders []Entitlement) []Entitlement {
	for i, e := range holders {
		switch {
		case needs.metBy(e.Holder):
		case in.mayMeet(needs, e.Holder):
			holders[i].Condition = conditionGroups
		default:
			holders[i].Condition = conditionUnmet
		}
	}
	return holders
}

// prerequisitesOf is empty but for reading a parameter context, which needs read on its sources.
func (in *Inquiry) prerequisitesOf(key PolicyKey) (needs prerequisites, err error) {
	if key.Action != nifi.Read || !isContext(key.Resource) || in.RequestTopic(AskContexts) {
		return needs, nil
	}
	sources, complete := in.Contexts.Of(key.Resource)
	if !complete {
		needs.condition = conditionSources
	}
	for _, source := range sources {
		if in.IsMissing(source) { // NiFi passes over a provider that is gone
			continue
		}
		policies, err := in.Governing(PolicyKey{source, nifi.Read})
		if err != nil {
			return needs, err
		}
		needs.policies = append(needs.policies, policies)
	}
	return needs, nil
}
