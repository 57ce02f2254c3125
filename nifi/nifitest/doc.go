// Package nifitest simulates an Apache NiFi cluster, for testing code that uses
// package nifi. It needs no Java, and is as awkward as the real one.
//
// [NewForTest] or [New] returns a connected [Cluster], and [Cluster.Client] a client
// for it. Your code then sends real requests, while your test works behind the API:
//
//   - A [Node] starts, stops, dies, queues FlowFiles, and has things wrong with
//     it: see [NodeConfig].
//   - [Cluster.EditAccess] and [Cluster.AddProcessGroup] set up tenants, policies
//     and the flow.
//   - [Cluster.AddQueue] adds a flow that takes FlowFiles in and consumes them.
//   - [Cluster.Handle] serves endpoints that the simulator lacks.
//   - Package scale/scaletest starts and stops the nodes for package scale.
//   - [Cluster.Intercept] injects a [Fault] before or after a request is applied.
//   - [Cluster.Nodes], [Cluster.Ledger], [Cluster.Access], [Cluster.Allowed] and
//     [Cluster.Requests] tell the truth, whatever the API would say.
//
// # Time and transport
//
// By default requests stay in memory, and the cluster has no goroutines or
// timers: each call first works out what has happened since the last. Create it
// inside [testing/synctest.Test], and a ten-minute join takes no real time.
// With [Config.TLSDir] the nodes listen on loopback, for other processes.
//
//	A node learns that it is disconnected         after 1 s
//	CONNECTING becomes CONNECTED                  after 1 s
//	A coordinator that left is succeeded          after 1 s; a dead one, 10 s
//	Queue figures in the node list are renewed    every 5 s
//	A dead node is disconnected                   after 40 s
//	An order that cannot reach its node fails     after 50 s
//
// # What is recorded
//
// Exchanges with NiFi 1.28.1, 2.6.0 and 2.9.0 are replayed against the simulator,
// which must give the same statuses, error texts, fields and order of states for:
//
//   - The node list, summary, version, current user, status and diagnostics.
//   - The components of process groups, as the status and the list of services show them.
//   - The ends of connections in the metrics, and the size of the thread pool.
//   - How remote input ports and stateless groups show in the flow.
//   - Disconnecting, offloading, reconnecting and deleting, and their refusals.
//     A disconnected coordinator is succeeded.
//   - A node that is out of the cluster: it gives the others' total until it is
//     told, which can be a false zero, and then its own count. It answers with
//     stale tenants, and cannot reconnect once it has missed a write.
//   - A dead node: it breaks merged reads and all writes until it times out.
//     Its offload fails, and lists it again even if it was deleted meanwhile.
//   - Users, groups, policies, revisions, inheritance, denials, hidden entries
//     and a policy's dangling members. Writes wait while a node is connecting.
//   - Policies on missing components, inheritance from /operation/controller and
//     between parameter contexts, and how a NiFi 2 cluster garbles a URL.
//   - Creating, reading and deleting a process group, and listing connectors.
//   - Logins, tokens that work on one node, proxied users, a follower without
//     /proxy, a wrong Host header, and unknown paths.
//
// These were seen on 1.28.1 and 2.6.0, but are not replayed:
//
//   - Starting, stopping, restarting and wiping nodes, a dead coordinator, a
//     coordinator without /proxy, and a node without a flow that starts alone.
//   - Generators, blocked ports, interrupted offloads and lost offload reports.
//   - The first survivor's double share of an offload, and FlowFiles that a
//     stateless group or a site-to-site sender adds after it.
//   - A standalone NiFi, a group's dangling members, and line feeds in names.
//   - That a change of load balancing deals a queue out again, and that a source
//     which was stopped on a disconnected node runs again once it has rejoined.
//
// These come only from NiFi's source:
//
//   - Everything about releases after 2.9.0, and connectors that run or hold data.
//   - The figures of a [Queue] and its processors, and that back pressure holds up
//     load balancing. Partitioned and single-node connections move nothing.
//   - Read-only tenants, expired tokens, and the 503 while there is no coordinator.
//   - Inheritance for parameter providers, registry clients and flow analysis rules.
//   - Reconnecting a node that is still offloading, how a reconnect fails, and
//     that a node that dies while CONNECTING stays so.
//
// # What is not simulated
//
// The API is the part that package nifi uses, with most of the fields that it
// ignores left out. Other parts of NiFi's API answer 501, unless [Cluster.Handle]
// serves them. FlowFiles have no content, and all are 1 KiB. Those that are in no
// [Queue] wait in one connection (see [Cluster.SetConsumer]), whose back pressure
// is 100% at 10,000 and stops nothing. There are no files, no
// identity mapping, no votes between flows and no network partitions. A node that is
// deleted before it learns of its disconnection stays out, where NiFi may call
// it back. A starting node answers at once, where NiFi holds requests: use
// [Fault.Delay]. On loopback a node that is down closes connections instead of
// refusing them.
package nifitest
