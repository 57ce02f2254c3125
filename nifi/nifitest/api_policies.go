package nifitest

import (
	"cmp"
	"net/http"
	"strings"

	"github.com/nifikit/nifikit/nifi"
)

func policyNoun() noun { return noun{"Access policy", "Policy", "policy"} }

func (r *call) policySummary(policy *Policy) entity {
	key := policy.key()
	return r.entity(r.guard(key.resource), &accessDTO{
		ID: policy.ID, Resource: key.resource, Action: key.action, Configurable: true, Reference: r.componentReference(key.resource),
	})
}

// componentReference is nil unless the resource's component exists.
func (r *call) componentReference(resource string) object {
	_, base := splitAspect(r.resolveRoot(resource))
	found := r.components[base]
	if found == nil {
		return nil
	}
	reference := object{"id": found.id, "permissions": r.permissions(base)}
	dto := object{"id": found.id, "name": found.name}
	if found.group != nil {
		reference["parentGroupId"], dto["parentGroupId"] = found.group.id, found.group.id
	}
	if r.permissions(base).CanRead {
		reference["component"] = dto
	}
	return reference
}

// checkResource refuses what NiFi takes for a part of /controller, and cannot
// place: anything below it on NiFi 1, and on NiFi 2 any aspect of that.
func (r *call) checkResource(resource string) *reply {
	aspect, base := splitAspect(resource)
	cannotPlace := aspect != "" || r.version.isOne()
	if strings.HasPrefix(base, "/controller/") && cannotPlace {
		return failure(http.StatusBadRequest, "An unexpected type of resource in this policy /controller")
	}
	return nil
}

func (r *call) policyEntity(id string) entity {
	policy := r.seen().index().policies[id]
	e := r.policySummary(policy)
	if e.Component != nil {
		e.URI = r.uri("/policies/" + id)
		e.Component.Users, e.Component.UserGroups = summaries(policy.Users, r.userSummary), summaries(policy.Groups, r.groupSummary)
	}
	return e
}

// findPolicy refuses a policy that is missing, or not the caller's business.
func (r *call) findPolicy(id string) *reply {
	policy := r.seen().index().policies[id]
	if policy == nil {
		return r.vetoed(failure(http.StatusNotFound, "Unable to find access policy with id '%s'.", id))
	}
	return r.vetoed(r.deny(r.action(), r.guard(string(policy.Resource))))
}

func (r *call) getPolicy() *reply {
	if refusal := r.findPolicy(r.params[0]); refusal != nil {
		return refusal
	}
	return ok(r.policyEntity(r.params[0]))
}

func checkAction(action string) *reply {
	if action != read && action != write {
		return failure(http.StatusBadRequest, "Action must be one of [read, write]")
	}
	return nil
}

// getPolicyFor answers with the resource's own policy, or the nearest above it.
func (r *call) getPolicyFor() *reply {
	action, resource := r.params[0], r.resolveRoot("/"+r.params[1])
	if refusal := cmp.Or(checkAction(action), r.checkResource(resource), r.deny(read, r.guard(resource))); refusal != nil {
		return refusal
	}
	if !r.version.restrictsComponents() && strings.HasPrefix(resource, "/restricted-components/") {
		resource = "/restricted-components"
	}
	for {
		if policy := r.seen().index().policiesByKey[policyKey{resource, action}]; policy != nil {
			return ok(r.policyEntity(policy.ID))
		}
		above := r.parent(resource)
		if above == "" {
			return failure(http.StatusNotFound, "Unable to find access policy for %s on %s", action, resource)
		}
		resource = above
	}
}

// createPolicy stores the resource as it is spelled, whether or not it exists.
func (r *call) createPolicy() *reply {
	s, refusal := r.readCreation(policyNoun())
	if refusal != nil {
		return refusal
	}
	resource, action := s.Component.Resource, s.Component.Action
	if resource == "" {
		return failure(http.StatusBadRequest, "Access policy resource must be specified.")
	}
	if refusal := cmp.Or(checkAction(action), r.vetoed(r.checkResource(resource)), r.vetoed(r.deny(write, r.guard(resource)))); refusal != nil {
		return refusal
	}
	if r.tenants.index().policiesByKey[policyKey{resource, action}] != nil {
		return failure(http.StatusConflict, "Found multiple policies for '%s' with '%s'.", resource, action)
	}
	if strings.Contains(resource, "\n") {
		return cannotSave()
	}
	policy := Policy{r.newID(), nifi.Resource(resource), nifi.Action(action), s.Component.Users.distinct(), s.Component.UserGroups.distinct()}
	t := r.editTenants()
	t.Policies = append(t.Policies, policy)
	// NiFi looks for the members only after it has saved the policy.
	if id, found := r.missingUser(policy.Users); found {
		return noSuchTenant(usersPath, id)
	}
	for _, id := range policy.Groups {
		if t.index().groups[id] == nil {
			return noSuchTenant(groupsPath, id)
		}
	}
	return r.written(http.StatusCreated, r.policyEntity(policy.ID))
}

func (r *call) putPolicy() *reply {
	id := r.params[0]
	s, refusal := r.readUpdate(policyNoun(), id)
	if refusal != nil {
		return refusal
	}
	if refusal := cmp.Or(r.findPolicy(id), r.checkRevision(id, s.Revision.Version, s.Revision.ClientID)); refusal != nil {
		return refusal
	}
	r.update(s, func(t *tenancy) {
		policy := find(t.Policies, id, func(policy Policy) string { return policy.ID })
		policy.Users, policy.Groups = s.Component.Users.distinct(), s.Component.UserGroups.distinct()
	})
	return r.written(http.StatusOK, r.policyEntity(id))
}

func (r *call) deletePolicy() *reply {
	id := r.params[0]
	if refusal := cmp.Or(r.findPolicy(id), r.checkDeletion(id)); refusal != nil {
		return refusal
	}
	// NiFi 1 trips over a guard without a parent, as that of a missing component is.
	if resource := string(r.tenants.index().policies[id].Resource); r.version.isOne() && r.guard(resource) == "/policies" {
		return r.vetoed(unexpected())
	}
	return r.deleted(r.policyEntity(id))
}
