package contract

import "github.com/nifikit/nifikit/nifi"

// connectors covers how they are listed from NiFi 2.9 on, by the cluster and by
// a node that is out of it.
func connectors(s *session) {
	version, err := nifi.ParseVersion(s.Version)
	s.ok(err)
	if version.Major == 1 || version.Minor < 9 {
		s.send(raw{line: "GET /flow/connectors"}, 404, "The specified resource could not be found")
		return
	}
	const viewer = "CN=connector viewer"
	s.do("grant", viewer, "read", "/flow")
	s.do("grant", admin, "read", "/connectors")
	s.do("grant", admin, "write", "/connectors")
	id, victim := s.do("connector"), s.second

	listed, err := s.client(s.first, viewer).Connectors(s.ctx)
	s.ok(err)
	s.equal(len(listed) == 1 && listed[0].ID == id, true)
	backlog, err := s.client(s.first, viewer).Backlog(s.ctx, victim.node())
	s.ok(err)
	s.equal(backlog, nifi.Backlog{Known: true})

	s.ok(errOf(s.admin().DisconnectNode(s.ctx, victim.ID)))
	s.watch(s.opinionOf(victim), "speaks for the others", "detached")
	backlog, err = s.client(s.first, viewer).Backlog(s.ctx, victim.node())
	s.ok(err)
	s.equal(backlog, nifi.Backlog{Known: true, Detached: true})
	s.ok(errOf(s.admin().ConnectNode(s.ctx, victim.ID)))
	s.watch(s.stateOf(s.leader, victim), "CONNECTING", "CONNECTED")
}
