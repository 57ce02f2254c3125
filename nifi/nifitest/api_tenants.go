package nifitest

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
)

const (
	usersPath  = "users"
	groupsPath = "user-groups"
)

func (r *call) userSummary(id string) entity {
	dto := &accessDTO{ID: id, Identity: "User ID - " + id + " (removed externally)"}
	if user := r.seen().index().users[id]; user != nil {
		dto.Identity, dto.Configurable = user.Identity, !user.ReadOnly
	}
	return r.entity("/tenants", dto)
}

func (r *call) groupSummary(id string) entity {
	dto := &accessDTO{ID: id, Identity: "Group ID - " + id + " (removed externally)"}
	if group := r.seen().index().groups[id]; group != nil {
		dto.Identity, dto.Configurable = group.Name, !group.ReadOnly
	}
	return r.entity("/tenants", dto)
}

func summaries(ids []string, summary func(string) entity) []entity {
	entities := make([]entity, len(ids))
	for i, id := range ids {
		entities[i] = summary(id)
	}
	return entities
}

// tenantEntity describes a user or a group in full. A user's policies include
// those of its groups.
func (r *call) tenantEntity(kind, id string) entity {
	x := r.seen().index()
	e := r.userSummary(id)
	if kind == groupsPath {
		e = r.groupSummary(id)
	}
	e.URI = r.uri("/tenants/" + kind + "/" + id)
	if e.Component == nil {
		return e
	}
	if kind == groupsPath {
		e.Component.Users = summaries(x.groups[id].Members, r.userSummary)
	} else {
		e.Component.UserGroups = []entity{}
		for _, group := range x.groupsOf[id] {
			e.Component.UserGroups = append(e.Component.UserGroups, r.groupSummary(group.ID))
		}
	}
	e.Component.AccessPolicies = []entity{}
	for _, policy := range x.grantsOf(id) {
		e.Component.AccessPolicies = append(e.Component.AccessPolicies, r.policySummary(policy))
	}
	return e
}

func (r *call) listUsers() *reply {
	if refusal := r.deny(read, "/tenants"); refusal != nil {
		return refusal
	}
	users := []entity{}
	for _, user := range slices.Backward(r.seen().Users) { // NiFi promises no order.
		users = append(users, r.tenantEntity(usersPath, user.ID))
	}
	return ok(object{"generated": timeOfDay(r.now), "users": users})
}

func (r *call) listGroups() *reply {
	if refusal := r.deny(read, "/tenants"); refusal != nil {
		return refusal
	}
	groups := []entity{}
	for _, group := range slices.Backward(r.seen().Groups) {
		groups = append(groups, r.tenantEntity(groupsPath, group.ID))
	}
	return ok(object{"userGroups": groups})
}

func (r *call) searchTenants() *reply {
	if refusal := r.deny(read, "/tenants"); refusal != nil {
		return refusal
	}
	wanted := strings.ToLower(r.query.Get("q"))
	matches := func(name string) bool {
		return strings.TrimSpace(wanted) == "" || strings.Contains(strings.ToLower(name), wanted)
	}
	users, groups := []entity{}, []entity{}
	for _, user := range slices.Backward(r.seen().Users) {
		if matches(user.Identity) {
			users = append(users, r.userSummary(user.ID))
		}
	}
	for _, group := range slices.Backward(r.seen().Groups) {
		if matches(group.Name) {
			groups = append(groups, r.groupSummary(group.ID))
		}
	}
	return ok(object{"users": users, "userGroups": groups})
}

func tenantNoun(kind string) noun {
	if kind == groupsPath {
		return noun{"User group", "User Group", "user group"}
	}
	return noun{"User", "User", "user"}
}

func noSuchTenant(kind, id string) *reply {
	return failure(http.StatusNotFound, "Unable to find %s with id '%s'.", tenantNoun(kind).lower, id)
}

// findTenant refuses a tenant that is missing, or that a write cannot change.
func (r *call) findTenant(kind, id string) *reply {
	x := r.seen().index()
	user, group := x.users[id], x.groups[id]
	switch {
	case kind == usersPath && user == nil, kind == groupsPath && group == nil:
		return noSuchTenant(kind, id)
	case r.action() == read:
	case user != nil && user.ReadOnly:
		return failure(http.StatusBadRequest, "The specified user does not support modification.")
	case group != nil && group.ReadOnly:
		return failure(http.StatusBadRequest, "The specified group does not support modification.")
	}
	return nil
}

// missingUser returns the first of these ids that belongs to no user.
func (r *call) missingUser(ids []string) (id string, found bool) {
	for _, id := range ids {
		if r.seen().index().users[id] == nil {
			return id, true
		}
	}
	return "", false
}

// danglingMember is why NiFi cannot show one group, although its list can.
func (r *call) danglingMember(kind, id string) *reply {
	if group := r.seen().index().groups[id]; kind == groupsPath && group != nil {
		if missing, found := r.missingUser(group.Members); found {
			return noSuchTenant(usersPath, missing)
		}
	}
	return nil
}

func (r *call) getTenant() *reply {
	kind, id := r.params[0], r.params[1]
	if refusal := cmp.Or(r.deny(read, "/tenants"), r.findTenant(kind, id), r.danglingMember(kind, id)); refusal != nil {
		return refusal
	}
	return ok(r.tenantEntity(kind, id))
}

// checkTenant applies the authorizer's rules to a tenant that is to be saved.
func (r *call) checkTenant(kind string, s submission) *reply {
	id, name := s.Component.ID, s.Component.Identity
	// A user and a group may share a name.
	user := r.tenants.index().usersByIdentity[name]
	userClash := kind == usersPath && user != nil && user.ID != id
	groupClash := kind == groupsPath &&
		slices.ContainsFunc(r.tenants.Groups, func(group Group) bool { return group.Name == name && group.ID != id })
	_, missing := r.missingUser(s.Component.Users.distinct())
	switch {
	case strings.TrimSpace(name) == "" && kind == groupsPath:
		return failure(http.StatusBadRequest, "Name can not be null or empty")
	case strings.TrimSpace(name) == "":
		return failure(http.StatusBadRequest, "Identity can not be null or empty")
	case userClash || groupClash:
		return failure(http.StatusConflict, "User/user group already exists with the identity '%s'.", name)
	case missing && kind == groupsPath && id == "":
		return failure(http.StatusConflict, "Cannot create group '%s' with users that don't exist.", name)
	case missing && kind == groupsPath:
		return failure(http.StatusConflict, "Cannot update group '%s' to add users that don't exist.", name)
	case strings.Contains(name, "\n"):
		r.editTenants().torn = true
	}
	if r.tenants.torn {
		return cannotSave()
	}
	return nil
}

func (r *call) createTenant() *reply {
	kind := r.params[0]
	s, refusal := r.readCreation(tenantNoun(kind))
	if refusal != nil {
		return refusal
	}
	if strings.TrimSpace(s.Component.Identity) == "" {
		return failure(http.StatusBadRequest, "%s identity must be specified.", tenantNoun(kind).sentence)
	}
	if refusal := r.deny(write, "/tenants"); refusal != nil {
		return r.vetoed(refusal)
	}
	if refusal := r.checkTenant(kind, s); refusal != nil {
		return refusal
	}
	id, t := r.newID(), r.editTenants()
	if kind == groupsPath {
		t.Groups = append(t.Groups, Group{ID: id, Name: s.Component.Identity, Members: s.Component.Users.distinct()})
	} else {
		t.Users = append(t.Users, User{ID: id, Identity: s.Component.Identity})
	}
	return r.written(http.StatusCreated, r.tenantEntity(kind, id))
}

func (r *call) putTenant() *reply {
	kind, id := r.params[0], r.params[1]
	s, refusal := r.readUpdate(tenantNoun(kind), id)
	if refusal != nil {
		return refusal
	}
	refusal = cmp.Or(r.vetoed(r.deny(write, "/tenants")), r.checkRevision(id, s.Revision.Version, s.Revision.ClientID), r.findTenant(kind, id))
	if refusal != nil {
		return refusal
	}
	if refusal := r.checkTenant(kind, s); refusal != nil {
		return refusal
	}
	r.update(s, func(t *tenancy) {
		if kind == groupsPath {
			group := find(t.Groups, id, func(group Group) string { return group.ID })
			group.Name, group.Members = s.Component.Identity, s.Component.Users.distinct()
		} else {
			find(t.Users, id, func(user User) string { return user.ID }).Identity = s.Component.Identity
		}
	})
	return r.written(http.StatusOK, r.tenantEntity(kind, id))
}

func (r *call) deleteTenant() *reply {
	kind, id := r.params[0], r.params[1]
	if refusal := cmp.Or(r.vetoed(r.deny(write, "/tenants")), r.checkDeletion(id), r.findTenant(kind, id)); refusal != nil {
		return refusal
	}
	if r.tenants.torn {
		return cannotSave()
	}
	return r.deleted(r.tenantEntity(kind, id))
}
