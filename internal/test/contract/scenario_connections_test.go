package contract

import (
	"errors"
	"fmt"

	"github.com/nifikit/nifikit/nifi"
)

// connections covers changing a connection's load balancing, and stopping a source
// on one node.
func connections(s *session) {
	const viewer = "CN=connection viewer"
	s.do("grant", viewer, "read", "/flow")
	group := s.do("canvas", "pipeline")
	id, source := s.do("connection"), s.do("connection source")

	plain := nifi.Connection{ID: id, Writable: true, LoadBalancing: nifi.LoadBalancing{Strategy: nifi.DoNotLoadBalance}}
	for _, tt := range []struct {
		identity string
		want     nifi.Connection
	}{{admin, plain}, {viewer, nifi.Connection{ID: id, Hidden: true}}} {
		listed, err := s.client(s.first, tt.identity).Connections(s.ctx, group)
		s.ok(err)
		s.equal(listed, []nifi.Connection{tt.want})
	}
	s.fails(nifi.ErrForbidden, errOf(s.client(s.first, viewer).Connection(s.ctx, id)))
	s.fails(nifi.ErrNotFound, errOf(s.admin().Connection(s.ctx, unknownID)))
	for _, want := range []nifi.LoadBalancing{
		{Strategy: nifi.RoundRobin, Attribute: new("unused: ü")},
		{Strategy: nifi.DoNotLoadBalance, Attribute: new("")},
		plain.LoadBalancing,
	} {
		changed, err := s.client(s.first, admin).ChangeLoadBalancing(s.ctx, id, func(nifi.LoadBalancing) nifi.LoadBalancing { return want })
		s.ok(err)
		s.equal(changed.LoadBalancing, want)
	}

	victim := s.second
	s.fails(nifi.ErrNodeState, errOf(s.admin().StopSources(s.ctx, victim.node())))
	s.ok(errOf(s.admin().DisconnectNode(s.ctx, victim.ID)))
	s.watch(s.opinionOf(victim), "speaks for the others", "detached")
	sources, err := s.client(s.first, viewer).StopSources(s.ctx, victim.node())
	s.ok(err)
	s.equal(len(sources) == 1 && errors.Is(sources[0].Err, nifi.ErrForbidden), true)
	for _, want := range [][]nifi.Source{{{ID: source, Name: "work source"}}, nil} {
		sources, err = s.admin().StopSources(s.ctx, victim.node())
		s.ok(err)
		s.equal(append([]nifi.Source(nil), sources...), want)
	}
	s.ok(errOf(s.admin().ConnectNode(s.ctx, victim.ID)))
	s.watch(s.stateOf(s.leader, victim), "CONNECTING", "CONNECTED")
	// The revision that the node had while it was out is worth nothing in the cluster.
	stop := `{"revision":{"version":%d},"state":"STOPPED","disconnectedNodeAcknowledged":true}`
	line := "PUT /processors/" + source + "/run-status"
	s.send(raw{via: victim, line: line, body: fmt.Sprintf(stop, 3)}, 409, "is not the most up-to-date revision")

	s.do("merge")
	queues, err := s.client(s.first, admin).ConnectionQueues(s.ctx)
	s.ok(err)
	var waiting []nifi.Queue
	for _, queue := range queues {
		if queue.Merge == "MergeContent" && queue.Destination == "MergeContent" {
			for _, node := range queue.Nodes {
				waiting = append(waiting, node.Queue)
			}
		}
	}
	each := nifi.Queue{FlowFiles: queued, Bytes: queued * flowFileSize}
	s.equal(waiting, []nifi.Queue{each, each, each})
}
