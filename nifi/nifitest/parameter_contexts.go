package nifitest

import (
	"fmt"
	"maps"
	"slices"
)

// InheritParameters lets a parameter context take parameters from another
// context, or from a parameter provider. Reading it then needs read on that too.
func (c *Cluster) InheritParameters(contextID, sourceID string) error {
	defer c.lock()()
	context, source := c.components["/parameter-contexts/"+contextID], c.components["/parameter-contexts/"+sourceID]
	if source == nil {
		source = c.components["/parameter-providers/"+sourceID]
	}
	switch {
	case context == nil:
		return fmt.Errorf("nifitest: no parameter context has the id %q", contextID)
	case source == nil:
		return fmt.Errorf("nifitest: no parameter context or provider has the id %q", sourceID)
	case source.takesFrom(context):
		return fmt.Errorf("nifitest: the parameter context %q would inherit from itself", contextID)
	}
	context.sources = append(context.sources, source)
	return nil
}

func (p *component) takesFrom(other *component) bool {
	return p == other || slices.ContainsFunc(p.sources, func(source *component) bool { return source.takesFrom(other) })
}

func (r *call) getParameterContexts() *reply {
	contexts := []object{}
	for _, resource := range slices.Sorted(maps.Keys(r.components)) {
		p := r.components[resource]
		if p.kind != "parameter-contexts" {
			continue
		}
		entity := object{"id": p.id, "permissions": r.permissions(resource)}
		if r.permissions(resource).CanRead {
			entity["component"] = r.contextDTO(p)
		}
		contexts = append(contexts, entity)
	}
	return ok(object{"parameterContexts": contexts})
}

func (r *call) contextDTO(p *component) object {
	dto, inherited := object{"id": p.id, "name": p.name}, []object{}
	for _, source := range p.sources {
		if source.kind == p.kind {
			inherited = append(inherited, object{
				"id": source.id, "permissions": r.permissions(source.resource()), "component": object{"id": source.id, "name": source.name},
			})
		} else {
			dto["parameterProviderConfiguration"] = object{"id": source.id}
		}
	}
	dto["inheritedParameterContexts"] = inherited
	return dto
}
