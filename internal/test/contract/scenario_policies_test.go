package contract

import (
	"fmt"

	"github.com/nifikit/nifikit/nifi"
)

// policies covers inheritance, and members that do not exist.
func policies(s *session) {
	outer, inner := nifi.ProcessGroup(s.do("group", "Finance")), nifi.ProcessGroup(s.do("group", "Finance", "Payments"))
	ann, err := s.admin().CreateUser(s.ctx, "ann")
	s.ok(err)
	auditors, err := s.admin().CreateGroup(s.ctx, "auditors", ann)
	s.ok(err)
	nearest := func(resource nifi.Resource, action nifi.Action) nifi.Policy {
		s.t.Helper()
		policy, err := s.admin().EffectivePolicy(s.ctx, resource, action)
		s.ok(err)
		return policy
	}

	s.equal(nearest(inner, nifi.Read).Resource, nifi.ProcessGroup(s.RootID))
	s.equal(nearest(inner.Policies(), nifi.Read).Resource, nifi.ResourcePolicies)
	s.equal(nearest(nifi.ResourceParameterContexts, nifi.Write).Resource, nifi.ResourceController)
	s.fails(nifi.ErrNoPolicy, errOf(s.admin().EffectivePolicy(s.ctx, inner.ProvenanceData(), nifi.Read)))
	s.fails(nifi.ErrNoPolicy, errOf(s.admin().EffectivePolicy(s.ctx, nifi.ProcessGroup(unknownID), nifi.Read)))

	parent, err := s.admin().CreatePolicy(s.ctx, outer.Data(), nifi.Read, auditors)
	s.ok(err)
	s.fails(nifi.ErrExists, errOf(s.admin().CreatePolicy(s.ctx, outer.Data(), nifi.Read)))
	s.fails(nifi.ErrNotFound, errOf(s.admin().Policy(s.ctx, inner.Data(), nifi.Read)))
	s.fails(nifi.ErrInherited, s.admin().Revoke(s.ctx, inner.Data(), nifi.Read, auditors))

	// A grant below copies what was inherited.
	s.ok(s.admin().Grant(s.ctx, inner.Data(), nifi.Read, ann))
	child := nearest(inner.Data(), nifi.Read)
	s.equal([]any{child.Resource, names(child.Users), names(child.Groups)}, []any{inner.Data(), []string{"ann"}, []string{"auditors"}})
	ann, err = s.admin().FindUser(s.ctx, "ann")
	s.ok(err)
	s.equal(len(ann.Policies), 2) // one of them through her group

	// The second change starts from a stale version, and reads again.
	s.ok(s.admin().Revoke(s.ctx, inner.Data(), nifi.Read, ann))
	child, err = s.admin().ChangePolicy(s.ctx, child, nifi.PolicyChange{Grant: []nifi.Tenant{nifi.User{ID: unknownID}}})
	s.ok(err)
	s.equal(child.Users, []nifi.Member{{ID: unknownID, Dangling: true}})

	s.ok(s.admin().DeletePolicy(s.ctx, child.ID))
	s.equal(nearest(inner.Data(), nifi.Read).ID, parent.ID)
	s.fails(nifi.ErrNotFound, errOf(s.admin().PolicyByID(s.ctx, child.ID)))
	s.send(raw{line: "DELETE /policies/" + child.ID + "?version=0"}, 409, "Unable to find access policy with id")

	// An emptied policy stays.
	s.ok(s.admin().DeleteGroup(s.ctx, auditors))
	s.equal(len(nearest(inner.Data(), nifi.Read).Groups), 0)

	// NiFi answers 404, and saves the policy all the same.
	const entity = `{"revision":{"version":0},"component":{"resource":%q,"action":%q,"users":[{"id":%q}]}}`
	s.send(raw{line: "POST /policies", body: fmt.Sprintf(entity, inner.Operation(), "write", unknownID)}, 404, "Unable to find user")
	s.equal(nearest(inner.Operation(), nifi.Write).Users, []nifi.Member{{ID: unknownID, Dangling: true}})
	s.send(raw{line: "POST /policies", body: fmt.Sprintf(entity, inner, "R", ann.ID)}, 400, "Action must be one of")
}
