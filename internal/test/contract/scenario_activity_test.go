package contract

import "github.com/nifikit/nifikit/nifi"

// activity covers what the advisor reads, also as a caller who may read no component.
func activity(s *session) {
	const viewer = "CN=activity viewer"
	s.do("grant", viewer, "read", "/flow")
	s.do("pipelines")

	wiring, err := s.client(s.first, viewer).Wiring(s.ctx)
	s.ok(err)
	s.equal(len(wiring), 2)

	named, err := s.client(s.first, admin).Activity(s.ctx)
	s.ok(err)
	hidden, err := s.client(s.first, viewer).Activity(s.ctx)
	s.ok(err)
	s.equal([]int{len(named), len(hidden)}, []int{3, 3})
	share := nifi.Queue{FlowFiles: queued, Bytes: queued * flowFileSize}
	for i, node := range named {
		s.equal(node.Queue, share)
		bySource := map[string]nifi.ConnectionActivity{}
		for id, ends := range wiring {
			connection, source, consumer := node.Connections[id], node.Components[ends.Source], node.Components[ends.Destination]
			connection.Path = nil
			bySource[source.Name] = connection
			s.equal(consumer, nifi.ComponentActivity{Name: connection.Destination})
			s.equal([]bool{source.Running, source.PrimaryOnly}, []bool{false, source.Name == "listing source"})

			unnamed := hidden[i].Connections[id]
			s.equal([]any{unnamed.Source, unnamed.Destination, unnamed.In}, []any{ends.Source, ends.Destination, connection.In})
			s.equal(hidden[i].Components[ends.Source].PrimaryOnly, source.PrimaryOnly)
		}
		s.equal(bySource, map[string]nifi.ConnectionActivity{
			"orders source":  {Source: "orders source", Destination: "orders consumer", Queue: share, In: queued, BackPressure: 2, Available: true},
			"listing source": {Source: "listing source", Destination: "listing consumer", Balanced: !s.isOne()},
		})
	}

	threads, err := s.client(s.first, admin).ThreadPoolSize(s.ctx)
	s.ok(err)
	s.equal(threads, 10)
	s.fails(nifi.ErrForbidden, errOf(s.client(s.first, viewer).ThreadPoolSize(s.ctx)))

	disks, err := s.client(s.first, admin).Disks(s.ctx)
	s.ok(err)
	s.equal([]any{len(disks), disks[s.second.ID].FreeBytes > 0}, []any{3, true})
}
