// Package drain takes nodes out of a NiFi cluster without losing queued data.
//
// [Drainer.Resolve] pins a node. [Drainer.Run] disconnects it, offloads it,
// checks that it is empty and deletes its membership. A reconcile loop calls
// [Drainer.Step] instead, which never waits. Each step starts from NiFi's live
// state, so a crash or a second caller may delay a drain or repeat an event,
// but cannot make it unsafe.
//
// The package stops no process. Stop the node once [Status.SafeToStop] reports
// true, and keep it from restarting: a restarted node joins the cluster again.
//
// The client needs read on /flow, and read and write on /controller. With read
// on /system it also checks the survivors' disks. It should be able to reach
// each node at its advertised address, or through [nifi.WithNodeURL].
//
// # Steps
//
// NiFi deletes a member whatever it holds, and a node that is leaving may
// report the other nodes' queues as its own. So a step goes by both the node
// list and the node's own backlog:
//
//	Listed as     The node itself        Step
//	CONNECTED,                           Disconnect, if enough survivors stay.
//	CONNECTING
//	DISCONNECTED  has not been told      Wait.
//	DISCONNECTED  gives a count, even 0  Offload, which also stops its flow.
//	DISCONNECTED  does not answer        Offload; blocked if known to be dead.
//	OFFLOADING    holds data             Wait; blocked while nothing moves. After
//	                                     an election, first order it again.
//	OFFLOADING    is empty for 5 s       Disconnect and offload again, because
//	                                     NiFi has lost the node's report.
//	OFFLOADING    does not answer        Wait; then blocked.
//	OFFLOADED     is empty               Delete. Drained.
//	OFFLOADED     does not answer        The same; blocked if there are
//	                                     connectors, which an offload skips.
//	OFFLOADED     holds data             Blocked.
//	not listed    is empty and stopped   Drained, by an earlier call.
//	not listed    anything else          Not a member.
//	another id at that address           Replaced.
//
// A survivor is a connected node that is in no request, and whose heartbeat is
// at most 15 seconds older than the newest. Before an offload, each must have
// room in its content repository for one and a half even shares of the data.
//
// From NiFi 2.11 on, the backlog includes connectors' queues. An offload does
// not stop a connector, so stop any that takes data in before you drain.
//
// # Blocks
//
// [PhaseBlocked] is never final: later steps go on once its [Reason] has
// passed. After three offloads that came to nothing, the next waits a minute,
// and each further one twice as long, up to 32 minutes.
//
// No timeout ever deletes a node. Only [Request.Abandon] gives up its data,
// and even that erases nothing: the FlowFiles stay on the node's disks, and
// come back if it restarts. NiFi lists a deleted node again when an offload
// order to it fails, so abandoning first waits for such an order to end, which
// usually takes under a minute.
//
// # Several nodes
//
// Name all nodes that are leaving in one call of [Drainer.StepAll] or
// [Drainer.RunAll], or one may inherit another's data. [Request.Hold] names a
// node without offloading it yet. One Drainer disconnects one node at a time,
// even across goroutines. Separate processes cannot see each other's requests,
// and NiFi's own guard for the last node is not atomic, so they must agree on
// which nodes stay.
package drain
