package contract

import "github.com/nifikit/nifikit/nifi"

// removal takes out a dead node and a live one. The live one's turn fills the
// 50 seconds for which NiFi tries to reach the dead one.
func removal(s *session) {
	s.do("queue")
	dead, live := s.second, s.first
	loseNode(s, dead)

	s.ok(errOf(s.admin().OffloadNode(s.ctx, dead.ID)))
	s.fails(nifi.ErrNodeState, s.admin().DeleteNode(s.ctx, dead.ID))
	s.ok(errOf(s.admin().DisconnectNode(s.ctx, dead.ID)))
	s.ok(s.admin().DeleteNode(s.ctx, dead.ID))

	s.ok(errOf(s.admin().DisconnectNode(s.ctx, live.ID)))
	s.watch(s.opinionOf(live), "speaks for the others", "detached")
	s.fails(nifi.ErrLastNode, errOf(s.admin().DisconnectNode(s.ctx, s.leader.ID)))
	missWrite(s, live)

	// NiFi deletes a member whatever it holds.
	s.ok(s.admin().DeleteNode(s.ctx, live.ID))
	s.fails(nifi.ErrNotFound, errOf(s.admin().ConnectNode(s.ctx, live.ID)))
	backlog, err := s.admin().Backlog(s.ctx, live.node())
	s.ok(err)
	s.equal([]any{backlog.Detached, backlog.FlowFiles}, []any{true, int64(queued)})

	s.watch(s.stateOf(s.leader, dead), "absent", "DISCONNECTED")
	s.happened(dead, nifi.EventOffloadFailed)
}

// loseNode kills a node, which breaks the cluster until its heartbeat times out.
func loseNode(s *session, dead member) {
	s.do("kill", dead.Address)
	s.fails(nifi.ErrUnavailable, errOf(s.admin().RootGroupID(s.ctx)))
	s.fails(nifi.ErrUnavailable, errOf(s.admin().CreateUser(s.ctx, "while dead")))
	s.fails(nifi.ErrUnreachable, errOf(s.admin().Backlog(s.ctx, dead.node())))
	s.watch(s.stateOf(s.leader, dead), "CONNECTED", "DISCONNECTED")
	s.happened(dead, nifi.EventHeartbeatLost)

	// It cannot come, so it stays CONNECTING for long enough to try a write.
	s.ok(errOf(s.admin().ConnectNode(s.ctx, dead.ID)))
	s.fails(nifi.ErrUnavailable, errOf(s.admin().CreateUser(s.ctx, "while connecting")))
	s.ok(errOf(s.admin().DisconnectNode(s.ctx, dead.ID)))
}

// missWrite leaves a disconnected node behind, so that it cannot reconnect.
func missWrite(s *session, away member) {
	user, err := s.admin().CreateUser(s.ctx, "while away")
	s.ok(err)
	s.send(raw{via: away, line: "GET /tenants/search-results?q=while"}, 200, `"users":[]`)
	s.send(raw{via: away, line: "DELETE /tenants/users/" + user.ID + "?version=0"}, 400, "disconnected from its configured cluster")
	s.ok(errOf(s.admin().ConnectNode(s.ctx, away.ID)))
	s.watch(s.stateOf(s.leader, away), "CONNECTING", "DISCONNECTED")
	s.watch(s.opinionOf(away), "speaks for the others", "detached")
}
