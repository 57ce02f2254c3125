// Package rebalance deals queued FlowFiles out evenly over a NiFi cluster, as
// after it has grown. NiFi gives a new node none of the backlog by itself.
//
// A [Rebalancer] switches each selected connection to round robin until its queue
// is even, and then back. [Rebalancer.Run] waits for that, a reconcile loop calls
// [Rebalancer.Step], and [Rebalancer.Plan] says what would move. Nothing is
// stopped, and no FlowFile is lost.
//
// # What to select
//
// Moving a FlowFile changes what it means to some flows, so nothing moves unless a
// [Selection] names it:
//
//   - The order of a queue is lost, and each moved FlowFile gets a new uuid.
//   - The fragments of one split are parted. [ConnectionStatus.Warning] says so where a
//     merge lies downstream.
//   - A FlowFile that refers to a local file, or to a node's state, loses it.
//   - What enters the connection during the switch is dealt out too.
//
// With n nodes, (n-1)/n of each queue crosses the network.
//
// # Steps
//
// A Rebalancer makes one pass. In each table the first row that fits applies. For
// a connection that it has not switched:
//
//	Seen                                    Step              Phase, reason
//	A leftover the caller may not write     Nothing.          incomplete, forbidden
//	A leftover that is not selected         Restore it.       restored
//	It is gone                              Nothing.          skipped, deleted
//	The caller may not read and write it    Nothing.          skipped, forbidden
//	Partitioned by attribute, single-node   Nothing.          skipped, strategy
//	Only one node is connected              Nothing.          skipped, oneNode
//	Even within Options.Tolerance           Nothing.          skipped, even
//	Options.Timeout has passed              Nothing.          skipped, timeout
//	Anything else                           Switch it.        moving
//
// For one that it has switched:
//
//	Seen                                    Step              Phase, reason
//	It is gone                              Nothing.          skipped, deleted
//	Someone else has changed its balancing  Drop the marker.  incomplete, changed
//	Even, and idle or even for 3 s          Restore it.       balanced
//	A leftover is idle, and still uneven    Deal once more.   moving
//	Nothing is on its way any more          Restore it.       incomplete, uneven
//	No more even for Options.StallTimeout   Restore it.       incomplete, stalled
//	Options.Timeout has passed              Restore it.       incomplete, timeout
//	Anything else                           Wait.             moving
//
// A receiver whose queue is at its back-pressure limit takes no more. So with a
// stopped consumer, a queue of more than n times that limit stalls. Restoring is
// safe at any moment: what has not been sent stays where it was.
//
// A connection that is round robin already spreads only new FlowFiles. It is made
// to deal its queue again, and restored in the same step, since restoring it later
// would send everything across once more. It goes on dealing after the pass.
//
// # After a crash
//
// The write that switches a connection also stores its original settings, as a
// marker in the partition attribute, which round robin ignores. So NiFi holds all
// the state. Each pass begins by restoring every such leftover, selected or
// not, and [Restore] does only that. Until then the connection stays round robin.
// Two passes at once are safe, but the later cuts the earlier short.
//
// During a switch, a group under version control shows as locally modified. Do not
// commit it then, which would publish the switch. Nor edit the connection: NiFi's
// interface drops the marker and keeps round robin. A pass that sees this reports
// the original settings.
//
// # Permissions
//
// The caller needs read on /flow, and read and write on the source and the
// destination of each connection. NiFi has no narrower right, and this one also
// allows reconfiguring them. The first step reads each process group that has
// connections; later ones read the status once, and each moving connection.
package rebalance
