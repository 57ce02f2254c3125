package contract

import (
	"fmt"

	"github.com/nifikit/nifikit/nifi"
)

// refusals covers lifecycle calls that change nothing, and requests that miss the API.
func refusals(s *session) {
	s.fails(nifi.ErrNotFound, errOf(s.admin().DisconnectNode(s.ctx, unknownID)))
	s.fails(nifi.ErrNotFound, errOf(s.admin().OffloadNode(s.ctx, unknownID)))
	s.fails(nifi.ErrNotFound, errOf(s.admin().ConnectNode(s.ctx, unknownID)))
	s.fails(nifi.ErrNotFound, s.admin().DeleteNode(s.ctx, unknownID))
	s.fails(nifi.ErrNodeState, errOf(s.admin().OffloadNode(s.ctx, s.first.ID)))
	s.fails(nifi.ErrNodeState, s.admin().DeleteNode(s.ctx, s.first.ID))

	const change = `{"node":{"nodeId":%q,"status":%q}}`
	put := "PUT /controller/cluster/nodes/" + s.first.ID
	s.send(raw{line: "GET /controller/cluster/nodes/" + unknownID}, 500, "An unexpected error")
	s.send(raw{line: put, body: fmt.Sprintf(change, s.first.ID, "DISCONNECTED")}, 200, `"status":"CONNECTED"`)
	s.send(raw{line: put, body: fmt.Sprintf(change, unknownID, "DISCONNECTING")}, 400, "does not equal")
	s.send(raw{line: put, body: "{}"}, 400, "Node details must be specified")

	s.send(raw{line: "GET /nope"}, 404, "could not be found")
	s.send(raw{line: "GET /policies"}, 405, "Method Not Allowed")
	s.send(raw{line: "GET /flow/process-groups/" + unknownID}, 404, "Unable to locate group")

	wrongHost := raw{line: "GET /flow/about", header: map[string]string{"Host": "wrong.example"}}
	wrongPort := raw{line: "GET /flow/about", header: map[string]string{"Host": s.leader.node().Host() + ":9"}}
	if s.isOne() {
		s.send(wrongHost, 200, "invalid host header")
		s.send(wrongPort, 200, "invalid host header")
	} else {
		s.send(wrongHost, 400, "Invalid SNI")
		s.send(wrongPort, 421, "Invalid Port Requested")
	}
}
