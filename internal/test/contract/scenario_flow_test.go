package contract

import "github.com/nifikit/nifikit/nifi"

// flow covers what a drain learns about the flow, also as a caller who may read
// none of its components.
func flow(s *session) {
	const viewer = "CN=flow viewer"
	s.do("grant", viewer, "read", "/flow")
	victim := s.second
	shows := func(identity string, want nifi.FlowTraits) {
		s.t.Helper()
		traits, err := s.client(s.first, identity).FlowTraits(s.ctx)
		s.ok(err)
		remotePorts, err := s.client(s.first, identity).HasRemoteInputPorts(s.ctx, victim.node())
		s.ok(err)
		s.equal([]any{traits, remotePorts}, []any{want, want.RemoteInputPorts})
	}

	s.do("canvas", "edge")
	shows(admin, nifi.FlowTraits{})
	shows(viewer, nifi.FlowTraits{StatelessGroups: !s.isOne()})
	s.do("port", "orders")
	shows(viewer, nifi.FlowTraits{RemoteInputPorts: true, StatelessGroups: !s.isOne()})
	if !s.isOne() {
		s.do("stateless", "transaction")
	}
	shows(admin, nifi.FlowTraits{RemoteInputPorts: true, StatelessGroups: !s.isOne()})

	merge := s.do("merge")
	for _, tt := range []struct {
		identity string
		want     nifi.PendingMerge
	}{
		{admin, nifi.PendingMerge{ID: merge, Name: "MergeContent", Type: "MergeContent", FlowFiles: queued}},
		{viewer, nifi.PendingMerge{ID: merge, FlowFiles: queued}},
	} {
		pending, err := s.client(s.first, tt.identity).PendingMerges(s.ctx, victim.node())
		s.ok(err)
		s.equal(pending, []nifi.PendingMerge{tt.want})
	}
	s.ok(s.client(s.first, viewer).PingNode(s.ctx, victim.ID))
}
