package nifitest

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
)

func (r *call) processGroupEntity(group *component) object {
	entity := object{"id": group.id, "permissions": r.permissions(group.resource())}
	if r.permissions(group.resource()).CanRead {
		settings := object{"id": group.id, "name": group.name}
		if group.group != nil {
			settings["parentGroupId"] = group.group.id
		}
		entity["component"] = settings
	}
	r.describeContents(group, entity)
	return entity
}

// findProcessGroup refuses a group that is missing, or not the caller's business.
func (r *call) findProcessGroup() (*component, *reply) {
	group := r.processGroup(r.params[0])
	if group == nil {
		return nil, r.vetoed(noSuchGroup(r.params[0]))
	}
	return group, r.vetoed(r.deny(r.action(), group.resource()))
}

func (r *call) getProcessGroup() *reply {
	group, refusal := r.findProcessGroup()
	if refusal != nil {
		return refusal
	}
	entity := r.processGroupEntity(group)
	entity["revision"] = r.tenants.revisions[group.id]
	return ok(entity)
}

func (r *call) createProcessGroup() *reply {
	s, refusal := r.readCreation(noun{"Process group", "Process group", "process group"})
	if refusal != nil {
		return refusal
	}
	if strings.TrimSpace(s.Component.Name) == "" {
		return failure(http.StatusBadRequest, "The group name is required when the group is not imported from version control.")
	}
	parent, refusal := r.findProcessGroup()
	if refusal != nil {
		return refusal
	}
	group := r.addComponent(parent, "process-groups", s.Component.Name)
	r.editTenants().revisions[group.id] = revision{ClientID: s.Revision.ClientID, Version: 1}
	entity := r.processGroupEntity(group)
	entity["revision"] = revision{ClientID: s.Revision.ClientID, Version: 1, LastModifier: r.user}
	entity["status"] = object{"id": group.id, "name": r.visibleName(group), "aggregateSnapshot": r.briefSnapshot(group, load{})}
	return success(http.StatusCreated, entity)
}

func (r *call) deleteProcessGroup() *reply {
	group, refusal := r.findProcessGroup()
	if refusal != nil {
		return refusal
	}
	if group.group == nil || group == r.queueGroup() || len(r.queuesIn(group)) > 0 {
		return failure(http.StatusNotImplemented, "nifitest does not simulate deleting the root group, or a group that holds a queue")
	}
	if refusal := cmp.Or(r.vetoed(r.deny(write, group.group.resource())), r.checkDeletion(group.id)); refusal != nil {
		return refusal
	}
	entity := r.processGroupEntity(group)
	delete(entity, "status")
	group.group.children = slices.DeleteFunc(group.group.children, func(child *component) bool { return child == group })
	r.removeComponent(group)
	return ok(entity)
}

// removeComponent takes a component's contents and policies with it.
func (c *Cluster) removeComponent(p *component) {
	for _, child := range p.children {
		c.removeComponent(child)
	}
	delete(c.components, p.resource())
	delete(c.parts.remotePorts, p)
	delete(c.parts.statelessGroups, p)
	t := c.editTenants()
	t.Policies = slices.DeleteFunc(t.Policies, func(policy Policy) bool {
		_, base := splitAspect(string(policy.Resource))
		return base == p.resource()
	})
}
