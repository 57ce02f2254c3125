package contract

import (
	"strings"

	"github.com/nifikit/nifikit/nifi"
)

// offload empties a follower and brings it back.
func offload(s *session) {
	s.do("queue")
	victim := s.second
	holds := func(flowFiles int64) {
		s.t.Helper()
		backlog, err := s.admin().Backlog(s.ctx, victim.node())
		s.ok(err)
		s.equal([]any{backlog.Known, backlog.Detached, backlog.FlowFiles, backlog.Running}, []any{true, true, flowFiles, 0})
	}
	becomes := func(want nifi.NodeState) func(nifi.Node, error) {
		return func(node nifi.Node, err error) {
			s.t.Helper()
			s.ok(err)
			s.equal(node.State, want)
		}
	}

	becomes(nifi.Disconnected)(s.admin().DisconnectNode(s.ctx, victim.ID))
	s.watch(s.opinionOf(victim), "speaks for the others", "detached")
	holds(queued)
	s.fails(nifi.ErrNotConnected, errOf(s.client(victim, admin).Users(s.ctx)))
	s.send(raw{via: victim, line: "GET /controller/cluster"}, 404, "Only a node connected to a cluster")
	s.send(raw{line: "GET /flow/process-groups/root/status?clusterNodeId=" + victim.ID}, 409, "the node is not connected")
	s.send(raw{line: "GET /flow/status"}, 200, `"flowFilesQueued":400`)
	load, err := s.admin().Load(s.ctx)
	s.ok(err)
	s.equal([]any{load.Complete, len(load.Nodes)}, []any{false, 2})

	becomes(nifi.Offloading)(s.admin().OffloadNode(s.ctx, victim.ID))
	s.watch(s.stateOf(s.leader, victim), "OFFLOADING", "OFFLOADED")
	holds(0)
	s.send(raw{line: "GET /flow/status"}, 200, `"flowFilesQueued":600`)
	becomes(nifi.Offloaded)(s.admin().OffloadNode(s.ctx, victim.ID))
	s.happened(victim, nifi.EventDisconnected, nifi.EventOffloadRequested, nifi.EventOffloaded)

	// Disconnecting overwrites the evidence.
	becomes(nifi.Disconnected)(s.admin().DisconnectNode(s.ctx, victim.ID))
	holds(0)

	// Orders can overtake each other, so this one must arrive before the next is given.
	s.watch(func() (string, error) {
		nodes, err := s.admin().Nodes(s.ctx)
		if node, _ := nodes.Find(victim.ID); err == nil && !toldOfDisconnection(node) {
			return "ordered", nil
		}
		return "told", err
	}, "ordered", "told")
	becomes(nifi.Connecting)(s.admin().ConnectNode(s.ctx, victim.ID))
	s.watch(s.stateOf(s.leader, victim), "CONNECTING", "CONNECTED")
	s.happened(victim, nifi.EventConnecting, nifi.EventConnected)
}

func toldOfDisconnection(node nifi.Node) bool {
	for _, event := range node.Events {
		if strings.HasPrefix(event.Message, "Disconnection requested") {
			break
		}
		if strings.HasPrefix(event.Message, "Node disconnected due to") {
			return true
		}
	}
	return false
}
