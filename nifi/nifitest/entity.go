package nifitest

import (
	"cmp"
	"net/http"
	"slices"
	"strconv"
)

// An entity wraps a user, group or policy. One that the caller may not read
// keeps its id, and loses its component.
type entity struct {
	Revision    *revision   `json:"revision,omitempty"`
	ID          string      `json:"id"`
	URI         string      `json:"uri,omitempty"`
	Permissions permissions `json:"permissions"`
	Component   *accessDTO  `json:"component,omitempty"`
}

// accessDTO has the fields of users, groups and policies together.
type accessDTO struct {
	ID             string   `json:"id"`
	Identity       string   `json:"identity,omitempty"`
	Resource       string   `json:"resource,omitempty"`
	Action         string   `json:"action,omitempty"`
	Configurable   bool     `json:"configurable"`
	Users          []entity `json:"users,omitzero"`
	UserGroups     []entity `json:"userGroups,omitzero"`
	AccessPolicies []entity `json:"accessPolicies,omitzero"`
	Reference      object   `json:"componentReference,omitempty"`
}

func (r *call) entity(guard string, dto *accessDTO) entity {
	e := entity{Revision: new(r.seen().revisions[dto.ID]), ID: dto.ID, Permissions: r.permissions(guard)}
	if e.Permissions.CanRead {
		e.Component = dto
	}
	return e
}

// written marks the answer to a write.
func (r *call) written(status int, e entity) *reply {
	e.Revision.LastModifier = r.user
	return success(status, e)
}

// deleted is the answer to a DELETE, which shows the entity as it was.
func (r *call) deleted(e entity) *reply {
	e.Revision, e.URI = nil, ""
	r.editTenants().remove(e.ID)
	return ok(e)
}

// A submission is the body of a POST or PUT.
type submission struct {
	Revision *struct {
		ClientID string `json:"clientId"`
		Version  *int64 `json:"version"`
	} `json:"revision"`
	Component *struct {
		ID         string    `json:"id"`
		Name       string    `json:"name"`
		Identity   string    `json:"identity"`
		Resource   string    `json:"resource"`
		Action     string    `json:"action"`
		Users      memberIDs `json:"users"`
		UserGroups memberIDs `json:"userGroups"`
	} `json:"component"`
}

type memberIDs []struct {
	ID string `json:"id"`
}

func (members memberIDs) distinct() []string {
	var ids []string
	seen := map[string]bool{}
	for _, member := range members {
		if !seen[member.ID] {
			ids, seen[member.ID] = append(ids, member.ID), true
		}
	}
	return ids
}

// A noun is one kind of entity, in the spellings of NiFi's messages.
type noun struct{ sentence, title, lower string }

func (r *call) readCreation(n noun) (s submission, refusal *reply) {
	switch refusal = r.decode(&s); {
	case refusal != nil:
	case s.Component == nil:
		refusal = failure(http.StatusBadRequest, "%s details must be specified.", n.sentence)
	case s.Revision == nil || s.Revision.Version == nil || *s.Revision.Version != 0:
		refusal = failure(http.StatusBadRequest, "A revision of 0 must be specified when creating a new %s.", n.title)
	case s.Component.ID != "":
		refusal = failure(http.StatusBadRequest, "%s ID cannot be specified.", n.sentence)
	}
	return s, refusal
}

func (r *call) readUpdate(n noun, id string) (s submission, refusal *reply) {
	switch refusal = r.decode(&s); {
	case refusal != nil:
	case s.Component == nil:
		refusal = failure(http.StatusBadRequest, "%s details must be specified.", n.sentence)
	case s.Revision == nil:
		refusal = failure(http.StatusBadRequest, "Revision must be specified.")
	case s.Component.ID != id:
		refusal = failure(http.StatusBadRequest, "The %[1]s id (%[2]s) in the request body does not equal the %[1]s id of the requested resource (%[3]s).",
			n.lower, s.Component.ID, id)
	}
	return s, refusal
}

// checkRevision lets a write pass if its version matches, or if it comes from
// the client that wrote last.
func (r *call) checkRevision(id string, version *int64, clientID string) *reply {
	return r.checkVersion(id, r.tenants.revisions[id], version, clientID)
}

func (r *call) checkVersion(id string, current revision, version *int64, clientID string) *reply {
	switch {
	case version == nil:
		return r.vetoed(failure(http.StatusBadRequest, "The revision must be specified."))
	case *version == current.Version, clientID != "" && clientID == current.ClientID:
		return nil
	}
	advice := ". Retrieve the most up-to-date revision and try again."
	if r.version.isOne() {
		advice = ""
	}
	return r.vetoed(failure(http.StatusBadRequest, "[%d, %s, %s] is not the most up-to-date revision. This component appears to have been modified%s",
		*version, cmp.Or(clientID, "null"), id, advice))
}

// checkDeletion reads the revision from the query. NiFi invents a client id.
func (r *call) checkDeletion(id string) *reply {
	var version *int64
	if parsed, err := strconv.ParseInt(r.query.Get("version"), 10, 64); err == nil {
		version = &parsed
	}
	return r.checkRevision(id, version, cmp.Or(r.query.Get("clientId"), r.newID()))
}

// update applies a change, and raises the version even if nothing changed.
func (r *call) update(s submission, change func(*tenancy)) {
	t := r.editTenants()
	change(t)
	t.revisions[s.Component.ID] = revision{ClientID: s.Revision.ClientID, Version: t.revisions[s.Component.ID].Version + 1}
	r.known = nil
}

// find returns the element with an id, which must exist.
func find[T any](list []T, id string, idOf func(T) string) *T {
	return &list[slices.IndexFunc(list, func(element T) bool { return idOf(element) == id })]
}

func cannotSave() *reply {
	return failure(http.StatusInternalServerError, "Unable to save Authorizations")
}
