// Package scale keeps the members of a NiFi cluster equal to a list of wanted
// instances: it admits and starts nodes, drains and stops them, reaps members
// whose machine has vanished, and restarts nodes one by one.
//
// The embedder writes a [Provider] for its platform, and calls [Scaler.Step]
// from a reconcile loop, or [Scaler.Run] to wait for the end. [Choose] turns a
// number of replicas into a wanted list, and [Scaler.Plan] says what a step would
// do. Each step reads the live state, so a caller may crash at any point, and one
// node's trouble never holds up another.
//
// # Words
//
//   - Member: a node that NiFi lists.
//   - Instance: a process that the platform lists.
//   - Survivor: a connected node that stays and takes the data.
//   - Ghost: an unwanted, disconnected member without an instance. To reap it is
//     to delete it from NiFi's list.
//   - Stranded: an unwanted, stopped instance whose volume may hold data. To rescue
//     it is to start it, drain it and stop it as empty.
//   - Blocked: the node waits, and goes on once its [Reason] has passed.
//
// # Wanted nodes
//
// In each table the first row that fits applies.
//
//	Seen                                  Step                                 Phase
//	The instance is stopping              Wait.                                restarting
//	The instance has failed               Stop it; a later step starts it.     restarting
//	The instance is stopped               Admit and start it: see Growing.     starting
//	No cluster has answered for 15 min    With ReconnectAfter, restart it if   unknown
//	                                      it has the flow and is disconnected.
//	The cluster does not answer           Wait. A new process shows joining.   unknown
//	CONNECTED, but the process is new     Ask the node whether that is true.   joining
//	CONNECTED                             Nothing, or wait for its restart.    ready, outdated
//	This scaler was draining it           Reconnect it, or else restart it.    joining
//	Starting, or CONNECTING               Wait; blocked after JoinTimeout.     joining
//	Outside for ReconnectAfter            Reconnect it, or else restart it.    joining
//	Anything else                         Report it.                           blocked
//
// # Unwanted nodes
//
//	Seen                                  Step                                 Phase
//	The cluster does not answer           Wait.                                unknown
//	The instance is stopping              Disconnect it, if enough survivors   stopping
//	                                      stay.
//	No listed instance is a member        Remove nothing.                      blocked
//	Stranded                              See Stranded data.
//	No instance, for under GhostGrace     Wait.                                missing
//	No instance, and still CONNECTED      Report it: someone else runs it.     blocked
//	No instance: it is a ghost            Reap it: see Ghosts.                 missing
//	The instance has failed               Stop it, and keep its volume.        stopping
//	Started for a rescue, not yet joined  See Stranded data.
//	Too few survivors, no offload yet     Wait for a wanted node to join.      blocked
//	Anything else                         Take one step of its drain.          draining
//
// What follows from that step:
//
//	The drain says                        Step                                 Phase
//	Deleted earlier, and empty now        Stop it, and release its volume,     stopping
//	                                      but see Stranded data for NiFi 1.
//	Not a member, deleted under 15 s ago  Wait for its count.                  draining
//	Not a member, still starting          Wait, to drain it once it joins.     joining
//	Not a member                          Stop it, and keep its volume.        stopping
//	Deleted in this step, or replaced     Look again at once.                  draining
//	Blocked by the node for AbandonAfter  Stop it, and keep its volume.        stopping
//	Anything else                         Wait.                                draining, blocked
//
// # Growing
//
// A new instance is admitted with [Options.Admit] and then started, because a
// node without rights joins, looks healthy, and breaks the cluster once it is
// the coordinator. A node that has not connected within [Options.JoinTimeout] is
// reported and left running. One that keeps exiting is started three times,
// and from then on ever more rarely.
//
// A node that starts alone elects its own flow, and the others take it when
// they join, even if it is empty. So while no node is connected:
//
//	The instance                              Step
//	Has the flow (Instance.HasFlow)           Start it.
//	No flow, and Options.Bootstrap applies    Start it, as a new cluster.
//	No flow, and stopped                      Wait for a node with the flow; blocked.
//	No flow, and no node with the flow runs   Stop it, whether wanted or not.
//
// The last row needs a step before NiFi's flow election ends, and a provider that
// lists the other instances as ended.
//
// A node that is stuck connecting, as when it dies meanwhile, makes NiFi refuse
// every change to users and policies. It is disconnected after a minute, or
// after the join timeout if its instance may still be starting.
//
// # Shrinking
//
// Unwanted nodes are drained together, as package drain describes, once
// [drain.Options.MinSurvivors] wanted ones are connected. The membership is
// deleted, the node is asked once more whether it is empty, and only then is it
// stopped with [StopRequest.Empty]. Every other stop leaves that false. If the
// survivors lack the disk space for all, the nodes go smallest first.
//
// # Ghosts
//
// A ghost is reaped once it has been both disconnected and without an instance for
// [Options.GhostGrace], by a drain with [drain.Request.Abandon]. That destroys no
// volume: started again, the node rejoins with its data.
//
// A step reaps at most three ghosts, and a provider's list that fails, is empty or
// matches no member removes nothing. Set [Options.Scope] where several providers
// share a cluster.
//
// # Stranded data
//
// A node that dies, or is stopped without [StopRequest.Empty], keeps its FlowFiles
// on its volume. If the provider lists it as [Stopped] with [Instance.MayHoldData],
// it shows in [Status.Stranded], whatever [Status.Done] says. With [Options.Rescue]:
//
//	Seen                                  Step                                 Phase
//	Its last start was refused the flow   Nothing.                             blocked
//	Its volume has no flow                Nothing.                             blocked
//	Another has its address or volume     Nothing.                             blocked
//	Started three times in vain           Try again ever more rarely.          blocked
//	No cluster, or too few survivors      Wait.                                stranded
//	Not a member, before NiFi 2.6         Nothing.                             blocked
//	NiFi still lists it as connected      Wait.                                missing
//	Another unwanted node is under way    Wait, unless that blocks its drain.  stranded
//	Anything else                         Start it.                            starting
//
// A blocked rescue does not hold up Done. Once the instance runs:
//
//	Seen                                  Step                                 Phase
//	The cluster dies before it has joined Stop it, and keep its volume.        blocked
//	It is refused the cluster's flow      Stop it, and keep its volume.        blocked
//	It has not joined yet                 Wait; after JoinTimeout, stop it.    joining
//	It has joined                         Drain it as any unwanted node.       draining
//
// From its start until its drain, the node runs the flow: it takes data in,
// processes its old FlowFiles, and can become the primary node. The first row holds only
// for the Scaler that started it. Another leaves it running, since it may be meant to
// bring the cluster back, and its old flow can then win the election.
//
// NiFi refuses a node that holds data in a connection which the cluster has deleted,
// and the status names that connection. To get the data, run a copy of the volume as
// a standalone NiFi. Never delete its flow.json.gz: it would then join, look empty,
// and be released with its FlowFiles. NiFi refuses to delete a component while it lists
// a node that is not connected, so a ghost that awaits its rescue is not reaped. Changing
// a flow's version gets past that. A new Scaler may
// try a refused node once more, which is harmless.
//
// NiFi 1.28 overlooks a connection that was deleted with its process group: the node
// joins and looks empty. So before 2.6 a node is rescued only while it is still a
// member: have Rescue on before [Options.GhostGrace] ends. Its volume is then kept,
// and shows as stranded until you delete it. A new Scaler cannot tell a rescue from any
// other drain, so with Rescue it releases there only the volume of a node whose process
// it has seen wanted. A node that comes back because it is wanted, or is drained by a
// Scaler without Rescue, has no such protection.
//
// # Disconnected nodes
//
// A wanted node that has left the cluster is only reported, unless
// [Options.ReconnectAfter] is set. NiFi does not record who began a drain, so a
// node that someone else may be draining is left alone for longer:
//
//	NiFi lists the node as          It is brought back after
//	DISCONNECTED                    ReconnectAfter
//	anything else, or not at all    ReconnectAfter, and at least 15 minutes
//
// A node that cannot reconnect, because it was deleted or has missed a change of
// users, is restarted once, provided that it answers. A new Scaler needs this
// option to bring back a node that an earlier one was draining. List an instance
// as [Stopping] while another program drains it.
//
// # Rolling restarts
//
// Instances that are [Instance.Outdated], or that [Scaler.Restart] names, are
// stopped and started without an offload, one at a time and the coordinator
// last. The next one waits until every wanted node is connected and answers,
// and until no drain is moving. An outdated node that is stuck outside the
// cluster goes first, since the restart may fix it.
//
// # Limits
//
// Two scalers may overlap, as when a leader changes, provided that
// [Provider.Stop] honours [Instance.Since]. They should not disagree for long.
//
// The caller needs read and write on /controller and read on /flow, and must
// reach each node directly: see [nifi.WithNodeURL]. With read on /system, free
// disk is checked before an offload.
package scale
