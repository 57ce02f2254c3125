package access

import (
	"slices"

	"github.com/nifikit/nifikit/nifi"
)

const conditionSources = "only with read on every context that it inherits from and on its provider, which could not be seen"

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
