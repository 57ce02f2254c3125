package contract

import (
	"slices"

	"github.com/nifikit/nifikit/nifi"
)

// coordinator disconnects the coordinator, and sees another take over.
func coordinator(s *session) {
	s.ok(errOf(s.admin().DisconnectNode(s.ctx, s.leader.ID)))
	s.watch(s.opinionOf(s.leader), "speaks for the others", "detached")
	s.watch(func() (string, error) {
		nodes, err := s.client(s.first, admin).Nodes(s.ctx)
		if err == nil && !slices.ContainsFunc(nodes, func(n nifi.Node) bool { return n.Coordinator && n.State == nifi.Connected }) {
			err = nifi.ErrUnavailable
		}
		return "succeeded", err
	}, "succeeded")
	s.watch(s.stateOf(s.second, s.leader), "DISCONNECTED")

	s.ok(errOf(s.client(s.first, admin).ConnectNode(s.ctx, s.leader.ID)))
	s.watch(s.stateOf(s.first, s.leader), "CONNECTING", "CONNECTED")
}
