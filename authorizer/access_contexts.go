package authorizer

import (
	"slices"

	flowfile "github.com/nifikit/nifikit/authorizer/internal/flow"
	"github.com/nifikit/nifikit/nifi"
)

const conditionSources = "only with read on every context that it inherits from and on its provider, which could not be seen"

// contextSources maps each parameter context whose sources are known to them:
// the contexts that it inherits from, and its provider.
type contextSources map[nifi.Resource][]nifi.Resource

func sourcesInFile(contexts []flowfile.Context) contextSources {
	byName := map[string]nifi.Resource{}
	for _, c := range contexts {
		byName[c.Name] = nifi.ParameterContext(c.ID)
	}
	all := contextSources{}
	for _, c := range contexts {
		var sources []nifi.Resource
		for _, name := range c.Inherits {
			if inherited, ok := byName[name]; ok {
				sources = append(sources, inherited)
			}
		}
		if c.Provider != "" {
			sources = append(sources, nifi.ParameterProvider(c.Provider))
		}
		all[nifi.ParameterContext(c.ID)] = sources
	}
	return all
}

func sourcesInCluster(contexts []nifi.ParameterContextInfo) contextSources {
	all := contextSources{}
	for _, c := range contexts {
		if !c.Hidden {
			all[nifi.ParameterContext(c.ID)] = c.Sources
		}
	}
	return all
}

func isContext(r nifi.Resource) bool { return r == nifi.ParameterContext(r.ComponentID()) }

// of returns the sources of a context, theirs and so on, and whether that is all.
func (s contextSources) of(context nifi.Resource) (sources []nifi.Resource, complete bool) {
	reached, complete := []nifi.Resource{context}, true
	for i := 0; i < len(reached); i++ {
		direct, known := s[reached[i]]
		complete = complete && (known || !isContext(reached[i]))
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
	policies [][]*policy
	// condition describes those that are not known.
	condition string
}

func (needs prerequisites) metBy(t *tenant) bool {
	for _, policies := range needs.policies {
		if !slices.ContainsFunc(policies, func(p *policy) bool { return p.holds(t) }) {
			return false
		}
	}
	return true
}

// prerequisitesOf is empty but for reading a parameter context, which needs read on its sources.
func (in *inquiry) prerequisitesOf(key policyKey) (needs prerequisites, err error) {
	if key.action != nifi.Read || !isContext(key.resource) || in.requestTopic(askContexts) {
		return needs, nil
	}
	sources, complete := in.contexts.of(key.resource)
	if !complete {
		needs.condition = conditionSources
	}
	for _, source := range sources {
		if in.isMissing(source) { // NiFi passes over a provider that is gone
			continue
		}
		policies, err := in.governing(policyKey{source, nifi.Read})
		if err != nil {
			return needs, err
		}
		needs.policies = append(needs.policies, policies)
	}
	return needs, nil
}
