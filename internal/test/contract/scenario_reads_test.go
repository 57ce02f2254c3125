package contract

import "github.com/nifikit/nifikit/nifi"

// reads covers what a healthy cluster says about itself.
func reads(s *session) {
	s.do("queue")
	follower := func() *nifi.Client { return s.client(s.first, admin) }

	version, err := follower().Version(s.ctx)
	s.ok(err)
	s.equal(version.String(), s.Version)

	summary, err := follower().Summary(s.ctx)
	s.ok(err)
	s.equal(summary, nifi.Summary{Clustered: true, ConnectedNodes: 3, TotalNodes: 3})

	caller, err := follower().CurrentUser(s.ctx)
	s.ok(err)
	both := nifi.Permissions{Read: true, Write: true}
	s.equal(caller, nifi.Caller{Identity: admin, Controller: both, Tenants: both, Policies: both, System: nifi.Permissions{Read: true}})

	nodes, err := follower().Nodes(s.ctx)
	s.ok(err)
	s.equal(len(nodes), 3)
	for _, m := range s.Members {
		node, err := nodes.Find(m.Address)
		s.ok(err)
		s.equal([]any{node.ID, node.State, node.Coordinator}, []any{m.ID, nifi.Connected, m == s.leader})
		s.equal(node.Queued != nil && node.Started.Unix() > 0 && !node.Heartbeat.Before(node.Started), true)
	}
	s.send(raw{line: "GET /controller/cluster/nodes/" + s.first.ID}, 200, "CONNECTED")

	share := nifi.Queue{FlowFiles: queued, Bytes: queued * flowFileSize}
	load, err := follower().Load(s.ctx)
	s.ok(err)
	s.equal([]any{load.Complete, len(load.Nodes)}, []any{true, 3})
	for _, node := range load.Nodes {
		s.equal([]any{node.Queue, node.BackPressure, node.Disk != nil && node.Disk.FreeBytes > 0}, []any{share, 2, true})
	}

	backlog, err := follower().Backlog(s.ctx, s.first.node())
	s.ok(err)
	s.equal([]any{backlog.Known, backlog.Detached, backlog.Queue}, []any{true, false, share})

	connectors, err := follower().Connectors(s.ctx)
	s.ok(err)
	s.equal(len(connectors), 0)

	root, err := follower().RootGroupID(s.ctx)
	s.ok(err)
	s.equal(root, s.RootID)

	const status = "GET /flow/process-groups/root/status?clusterNodeId="
	s.send(raw{via: s.first, line: "GET /flow/status"}, 200, `"flowFilesQueued":600`)
	s.send(raw{line: status + s.first.ID}, 200, `"flowFilesQueued":200`)
	s.send(raw{line: status + s.first.ID + "&nodewise=true"}, 400, "Nodewise requests cannot be directed")
	s.send(raw{line: status + unknownID}, 404, "node does not exist")
}
