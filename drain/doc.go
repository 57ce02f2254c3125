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
// on /system it also checks the survivors' disks, and with read on the
// processors it can name the merges that an offload disturbs. It should be able
// to reach each node at its advertised address, or through [nifi.WithNodeURL].
//
// # Words
//
//   - Member: a node that NiFi lists.
//   - Survivor: a connected node that stays and takes the data.
//   - Blocked: the drain waits, and goes on once its [Reason] has passed.
//
// # Steps
//
// NiFi deletes a member whatever it holds, and a node that is leaving may
// report the other nodes' queues as its own. So a step goes by both the node
// list and the node's own backlog:
//
//	Listed as     The node itself        Step
//	anything      shares its address     Blocked.
//	CONNECTED,                           Disconnect, if enough survivors stay.
//	CONNECTING
//	DISCONNECTED  has not been told      Wait.
//	DISCONNECTED  gives a count, even 0  Work off, if asked to. Then offload,
//	                                     which also stops its flow.
//	DISCONNECTED  does not answer        Offload; blocked if known to be dead.
//	OFFLOADING    holds data             Wait; blocked while nothing moves. After
//	                                     an election, first order it again.
//	OFFLOADING    is empty for 5 s       Disconnect and offload again, because
//	                                     NiFi has lost the node's report.
//	OFFLOADING    does not answer        Wait; then blocked.
//	OFFLOADED     has threads at work    Wait; then blocked.
//	OFFLOADED     holds data, or runs    Disconnect and offload again; blocked if
//	                                     that does not help.
//	OFFLOADED     is empty and stopped   Wait until no site-to-site sender can
//	                                     still confirm. Delete. Drained.
//	OFFLOADED     does not answer        Delete. Drained. But blocked if the flow
//	                                     has connectors, remote input ports or
//	                                     stateless groups, or on NiFi 2 a group
//	                                     that the caller may not read.
//	not listed    is empty and stopped   The same wait. Drained, by an earlier call.
//	not listed    anything else          Not a member.
//	another id at that address           Replaced.
//
// A node that is out of the cluster does not say who it is. So where two member
// ids have one address, or [nifi.WithNodeURL] gives them one URL, neither is
// disconnected. Remove a stale entry with [Request.Abandon].
//
// # Canceling
//
// [Drainer.Cancel] takes the step in the first row that fits:
//
//	Seen                                   Step                        Phase
//	Another id is at that address          Nothing.                    replaced
//	Not listed                             Nothing.                    restartNeeded
//	CONNECTED                              Nothing.                    canceled
//	CONNECTING                             Wait.                       reconnecting
//	An offload order is on its way         Wait.                       reconnecting
//	Silent, and known to be dead or        Nothing.                    restartNeeded
//	stalled in its offload
//	Starting, or not yet told it is out    Wait.                       reconnecting
//	DISCONNECTED again after our connect   Nothing.                    restartNeeded
//	OFFLOADING, and shares its address     Wait.                       blocked
//	OFFLOADING, with data or for under 5 s Wait: NiFi cannot stop it.  reconnecting
//	Anything else                          Connect it.                 reconnecting
//
// A wait in which nothing moves for [Options.StallTimeout] shows as blocked.
//
// # Data in no queue
//
// An offload ends once the root group's queues are empty. These are the ways in
// which a node can hold data that NiFi does not count then, or get some afterwards:
//
//   - A stateless group in mid-transaction. An offload neither ends its thread
//     nor waits for it. The drain waits until the node shows no active thread,
//     counts again, and offloads what has arrived. If the node does not answer,
//     an idle root group that is itself stateless does not block the drain.
//   - The thread of a port or of a remote process group, such as a site-to-site
//     transfer over a raw socket. The same.
//   - A processor's thread. An offload terminates it, which rolls its session
//     back, but it may linger in a call to another system. The drain waits for
//     terminated threads too. Only a restart ends one that hangs.
//   - A component that is started, even if idle: a processor, a port, or the
//     port of a remote process group. The drain offloads again, which stops it.
//   - A site-to-site transaction over HTTP that is sent and not confirmed. It has
//     no thread, and NiFi takes the confirmation although the port has stopped.
//     If the flow has a remote input port, the node must be seen stopped for three
//     seconds more than [Options.SiteToSiteTimeout], and is then counted again.
//     A new [Drainer] starts that wait again. A sender that keeps extending its
//     transaction, without confirming it, can outlast the wait.
//   - Connectors, from NiFi 2.9. An offload neither stops them nor waits for
//     their queues. The drain is blocked while one runs or holds data on the
//     node, so stop and empty them first.
//
// Some data only seems to be in no queue. FlowFiles that are swapped out, binned
// by a merge, held in a session or on their way to a peer count in their queue
// until the move is committed. A node that is out of the cluster refuses
// load-balanced data, which stays with the peer.
//
// No API shows what a listener such as ListenUDP, ListenTCP or ListenSyslog has
// received into memory and not yet made into FlowFiles. Any stop of the
// processor may drop that, so take the node out of your load balancer first.
//
// # What an empty node keeps
//
// An offload moves queued FlowFiles and nothing else. If you need any of these,
// keep the node's disks:
//
//   - Provenance events and archived content, so the means to trace and replay
//     what passed through the node.
//   - Local state, such as how far TailFile has read or what ListFile has seen on
//     a local disk, and whatever the flow keeps in local files or caches.
//   - Orphaned FlowFiles, whose connection was missing from the flow when the
//     node started, as after flow.json.gz was deleted. They are in no count and no
//     offload. Only the log of that start shows them: "no Queue exists with that ID".
//
// # What an offload changes
//
// NiFi deals each queue out FlowFile by FlowFile. Their order is lost, each gets
// a new uuid, and the fragments of one split reach different nodes, where a
// merge times out and sends them to failure. [Status.Warning] says so, also in a
// [Drainer.Plan], if the node holds data for a [nifi.PendingMerge]. The drain
// goes on.
//
// # Working off first
//
// With [Options.WorkOff], a node processes as much as it can where it is, in order
// and with its fragments together. Once it is disconnected:
//
//	Seen                                   Step                        Phase
//	Nothing runs, or an offload has begun  Offload.                    offloading
//	Half the time to its deadline is gone  Offload.                    offloading
//	Its sources have not been stopped      Stop them, on it alone.     workingOff
//	It is empty, with no thread at work    Offload.                    offloading
//	WorkOff has passed                     Offload.                    offloading
//	Anything else                          Wait.                       workingOff
//
// The offload always follows, so the evidence that the node is empty stays the
// same. The cluster's flow and the other nodes do not change. After
// [Drainer.Cancel], or a restart into the running cluster, the node takes the
// cluster's flow, and its sources run again. But it has saved them as stopped: if
// the whole cluster restarts, start this node after the others, lest its copy of the
// flow be elected. A new [Drainer] counts the time from the disconnect.
//
// The caller needs the right to operate the sources, which [nifi.Client.StopSources]
// defines. [Status.Warning] names those that go on running. Data in front of a
// stopped component, or of one that needs the cluster's state, stays until the time
// is up. A merge must complete its bins within that time. Connections that
// load-balance still send to the other nodes.
//
// # Could a node be lost now?
//
// [Drainer.Forecast] says for each node whether its data fits the survivors, and
// could move within a notice period. How fast an offload is depends on disks,
// network and the size of the FlowFiles, so take the [Rate] from a drain of your own.
//
// # Survivors
//
// A survivor is a connected node that is in no request. One whose heartbeat is
// over 15 seconds older than the newest counts only if the cluster can reach it.
//
// Before an offload, each must have room in its content repository for its share.
// Of s survivors, the one whose address sorts first gets 2/(s+1) of the data, and
// each other 1/(s+1). NiFi frees its content archive as needed, but does not show
// its size. So a volume's room is all that is not queued, unless it is fuller
// than the archive makes it by default, 52% on NiFi 1 and 92% on NiFi 2: then it
// is the free space. That is too hopeful where other files share the volume; a
// full disk then stalls the offload. [Options.SkipDiskCheck] turns the check off.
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
