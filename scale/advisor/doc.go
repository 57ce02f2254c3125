// Package advisor says how many nodes a NiFi cluster should have, and why. It
// grows a cluster only where a node would help, and otherwise names what would.
//
// An [Advisor] takes a sample at each [Advisor.Step], and returns [Advice]. Hand
// its count to scale.Choose, or to any autoscaler whose target drains a node
// before it goes. [Advise] is the same decision as a pure function of samples,
// which a [Sampler] takes. Nothing here writes to NiFi.
//
// # Growing
//
// A backlog is a queue that is full, or that holds five seconds of work
// throughout [Options.Window]. Its depth alone never adds a node. A component
// with a full queue behind it is only held back, so the advisor follows full
// queues downstream to the last. That component is a [Bottleneck], and the first
// row that fits it applies:
//
//	Seen                                                Reason
//	It is a funnel that leads nowhere                   parked
//	It is stopped, disabled or invalid                  stopped
//	It finishes nothing                                 stalled
//	It is idle over a quarter of the time, and the      throttled
//	node has threads to spare
//	Each node will clear its part within CatchUp        catchingUp
//	Some nodes get little of the new work               primaryOnly, unbalanced
//	A new node would get too little to do               needsRebalance
//	The last growth brought under a quarter of the      noGain
//	gain that was expected
//	Anything else                                       saturated, atMax
//
// Only a saturated processor grows the cluster, to at most double its size:
//
//	nodes = (inflow / TargetUse + backlog / CatchUp) / what one node finishes
//
// A new node gets a share of the inflow, but nothing that is queued. So unless
// [Options.Rebalances] says that it will, no more nodes are advised than the
// inflow keeps at half of TargetUse. Behind a full queue the true inflow cannot
// be seen, and the cluster grows in steps until it can.
//
// # Shrinking
//
// One node fewer is advised once all this has held for [Options.ShrinkAfter]:
//
//   - On the survivors no processor, and no thread pool, would be busier than TargetUse.
//   - No consumer that runs is falling behind.
//
// The survivors must also have the free disk space for the data of whichever node
// leaves. Unlike a drain, the advisor counts NiFi's content archive as used.
// Growth that was advised is taken back no sooner than ShrinkAfter.
//
// # When it says nothing new
//
//	Seen                                                Reason
//	The sample failed                                   unknown
//	A member is not connected                           changing
//	A node started, joined or left within Settle        settling
//	The samples do not span a Window yet                measuring
//
// The advice is then the last count, or at first the number of members. So a
// dead member holds the count until it is back or deleted, even once it is replaced.
//
// # How it measures
//
// NiFi gives each node's work as sums over five minutes, which lag behind every
// change. But their ratio is the time that a FlowFile takes, however young they
// are; a sum's rise within the window is work that was surely done; and queues and
// threads are counted at the instant. From these, one window shows the rates of a
// young flow, of a new node or after a step. To grow, the advisor takes the low
// estimate, and to shrink the high one.
//
// A sample costs at most four requests, though their answers grow with the flow
// and the number of nodes. The caller needs read on /flow and /controller.
// Without read on /system, it is advised to shrink only while no data is queued.
//
// # Limits
//
//   - It acts on backlogs inside NiFi. A source that lags behind a broker, with no
//     queue after it, is not seen, and a source's own busy time is not held against
//     shrinking, since polling counts as busy. Set Min for such flows.
//   - Set Min also for a processor that its schedule limits: fewer nodes can make it
//     fall behind, and a throttled processor never adds one.
//   - CPU is not read, since in a container NiFi reports the host's. A lack of it
//     shows as busy time, and only once it has happened.
//   - NiFi's status does not give a processor's concurrent tasks. The advisor counts
//     the most that it has seen at once, so it may keep a node that could go.
//   - Before 2.6 NiFi does not show whether a connection is balanced, and the
//     advisor goes by where the work lands. It therefore never grows a single node
//     behind a primary-only source: set Min to 2.
//   - Work inside stateless groups and connectors never adds a node.
package advisor
