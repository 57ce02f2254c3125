package contract

import (
	"slices"

	"github.com/nifikit/nifikit/nifi"
)

// components covers what inherits from the controller, and policies on
// components that do not exist.
func components(s *session) {
	const holder = "CN=component holder"
	s.do("grant", holder, "read", "/flow")
	user, err := s.admin().FindUser(s.ctx, holder)
	s.ok(err)
	operationsInherit(s, user)
	contextsInherit(s, user)

	s.do("canvas", "transfers")
	port := nifi.InputPort(s.do("port", "invoices")).DataTransfer()
	s.fails(nifi.ErrNoPolicy, errOf(s.admin().EffectivePolicy(s.ctx, port, nifi.Write)))
	for _, resource := range []nifi.Resource{
		port, nifi.InputPort(unknownID).DataTransfer(), nifi.ParameterContext(unknownID), nifi.ControllerService(unknownID), nifi.Processor(unknownID),
	} {
		missing := resource != port
		exists, err := s.admin().ComponentExists(s.ctx, resource)
		s.ok(err)
		// NiFi stores the policy either way.
		policy, err := s.admin().CreatePolicy(s.ctx, resource, nifi.Write, user)
		s.ok(err)
		s.equal([]any{resource, exists, policy.ComponentMissing}, []any{resource, !missing, missing})

		stays := missing && s.isOne()
		deleteErr := s.admin().DeletePolicy(s.ctx, policy.ID)
		_, readErr := s.admin().PolicyByID(s.ctx, policy.ID)
		s.equal([]any{resource, deleteErr != nil, readErr == nil}, []any{resource, stays, stays})
	}
	s.ok(s.admin().DeleteUser(s.ctx, user))
}

// operationsInherit shows that /operation/controller covers what lives on the
// controller, and that a grant below it keeps its members.
func operationsInherit(s *session, inheritor nifi.User) {
	deputy, err := s.admin().CreateUser(s.ctx, "deputy")
	s.ok(err)
	above := nifi.ResourceController.Operation()
	s.ok(s.admin().Grant(s.ctx, above, nifi.Write, inheritor))
	for _, resource := range []nifi.Resource{
		nifi.ReportingTask(s.do("component", "reporting-tasks", "memory")).Operation(),
		nifi.ControllerService(s.do("component", "controller-services", "tls")).Operation(),
	} {
		policy, err := s.admin().EffectivePolicy(s.ctx, resource, nifi.Write)
		s.ok(err)
		s.equal(policy.Resource, above)
		s.ok(s.admin().Grant(s.ctx, resource, nifi.Write, deputy))
		policy, err = s.admin().Policy(s.ctx, resource, nifi.Write)
		s.ok(err)
		s.equal(names(policy.Users), []string{inheritor.Identity, deputy.Identity})
	}
}

// contextsInherit shows that a parameter context is hidden from whoever may not
// read the one that it inherits from.
func contextsInherit(s *session, reader nifi.User) {
	baseID := s.do("component", "parameter-contexts", "base")
	ownID := s.do("component", "parameter-contexts", "own", baseID)
	base, own := nifi.ParameterContext(baseID), nifi.ParameterContext(ownID)
	exists, err := s.admin().ComponentExists(s.ctx, own)
	s.ok(err)
	policy, err := s.admin().EffectivePolicy(s.ctx, own, nifi.Read)
	s.ok(err)
	s.equal([]any{exists, policy.Resource}, []any{true, nifi.ResourceController})

	for _, step := range []struct {
		grant nifi.Resource
		want  nifi.ParameterContextInfo
	}{
		{own, nifi.ParameterContextInfo{ID: ownID, Hidden: true}},
		{base, nifi.ParameterContextInfo{ID: ownID, Name: "own", Sources: []nifi.Resource{base}}},
	} {
		s.ok(errOf(s.admin().CreatePolicy(s.ctx, step.grant, nifi.Read, reader)))
		contexts, err := s.client(s.first, reader.Identity).ParameterContexts(s.ctx)
		s.ok(err)
		s.equal(slices.DeleteFunc(contexts, func(c nifi.ParameterContextInfo) bool { return c.ID != ownID }), []nifi.ParameterContextInfo{step.want})
	}
}
