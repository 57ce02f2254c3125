// Package notice turns a platform's termination notices into drains.
//
// A [Source] yields notices, a [Locator] maps their machines to NiFi's names,
// and a [Handler] does the rest. The packages aws, gcp, azure and taint beside this
// one have the sources. Run one handler for each queue, or one on each machine for
// its own metadata.
//
// # Words
//
//   - Machine: what the platform stops, such as an EC2 instance. It may run
//     several nodes.
//   - Member: a node that NiFi lists.
//   - Survivor: a connected node that stays and takes the data.
//   - Hook: the platform's promise to wait before it stops the machine.
//   - Lease: a queue's promise to hide a message from other consumers.
//   - Stranger: a machine of another cluster.
//
// # Responses
//
//	Kind         Response
//	termination  Remove: disconnect, offload and delete the machine's nodes.
//	gone         Remove those that were offloaded; report the others as undrained.
//	reboot       Options.Reboots: Report, or Offload and keep the membership.
//	advisory     Options.Advisories: Report, Offload or Remove.
//	withdrawal   Reconnect the nodes that this handler disconnected, unless they
//	             have another notice. One that is removed already needs a restart.
//
// The handler keeps one record for each machine. A repeated notice merges into
// it and starts no second drain: the record keeps the earliest deadline and the
// newest receipt. It has one hook for each [Notice.ID]. A repeat that comes after
// the drain is only acknowledged, unless it was issued later, is postponed, has
// only now become due, or a node may have joined the machine since. The rules are
// in merged_notice.go.
//
// The handler identifies the machine's nodes by their ids and disconnects them at
// once, so that they receive no other node's data. It offloads one node at a time,
// earliest deadline first. An urgent node does not wait, and a stuck one goes to
// the back. When every node of the machine is finished it releases the hooks, and
// only then acknowledges the messages. Hooks and leases are renewed all the while.
//
// # Outcomes
//
// The first row that fits applies.
//
//	Seen                                        Outcome     The hooks are
//	The machine is another cluster's            stranger    left alone
//	Its notices were called off during a drain  withdrawn   left alone
//	Every node is finished, and all are empty   drained or  released as safe
//	                                            offloaded
//	Every node is finished, but one died or     undrained   released as unsafe
//	was deleted without proof that it is empty
//	Overdue, with Options.ReleaseOverdue        undrained   released as unsafe
//	A node is unfinished, or a lookup fails     none yet    renewed
//	No member, but a node answers that holds    undrained   released as unsafe
//	data or still runs its flow
//	No member, after an earlier final outcome   the same    as they were then
//	No member within Options.JoinGrace          notMember   released as safe
//
// # Rescheduled maintenance
//
// A newer notice with the same ID postpones the deadline if its own is more than
// ten minutes ahead; a notice without a Time must show it for 30 seconds first.
// The handler reports it again, acknowledges the older message, and with
// [Options.Lead] reconnects the nodes that it took out too early.
//
// # When time runs out
//
// A failure is retried and never releases a hook. When a deadline passes, an
// [EventOverdue] says what is left, and the drain goes on. A machine that dies
// first ends with one [EventFinished] of [OutcomeUndrained], which names its
// nodes and what they last held. The handler never deletes such a node: keep its
// volume, and leave its membership to package scale.
//
// Before it lets a machine go, the handler also asks for a node under each of its
// names that NiFi does not list, on the members' port unless the name has one. A
// node that was deleted with its data makes the outcome [OutcomeUndrained]. If
// nothing is listed and nothing answers, the machine is taken for one that never
// joined: it ends as [OutcomeNotMember], and its hooks are released as safe.
//
// The handler does not stop NiFi. A removed node rejoins if it restarts, so
// nothing may restart it in the moments before its machine goes.
//
// A node that first joins after [Options.JoinGrace] is drained only if:
//
//   - a new notice arrives, such as "shutting-down" after a spot warning; or
//   - a notice without a Time and without a hook is still being shown, such as
//     the target state in EC2's metadata.
//
// # Restarts
//
// Nothing is stored. A new handler learns of unfinished work from redelivered
// messages, and of its progress from NiFi, so events may repeat but a drain does
// not. It no longer knows which nodes its predecessor disconnected, so a
// withdrawal leaves those as they are. Finished machines are remembered for an
// hour after their last notice, 10,000 at most.
//
// # Reused names
//
// A new machine may get the name of one that has gone, and a late notice must not
// drain it. So the handler compares the notice with when the node started:
//
//	The node started                       The notice
//	after the notice's deadline            is not applied
//	after a notice with a hook was issued  is applied only if the hook is active
//	at any other time                      is applied
//
// NiFi gives a node's start only with a recent heartbeat. Beyond that, the locator
// must tell the two machines apart, with [Machine.Gone].
//
// # Other platforms
//
// A source that reports a present state, as a metadata service does, returns its
// notice on every poll, without a Time, and a withdrawal when the state ends.
// One approval that releases several machines is a [Message] with a notice for
// each, whose [Receipt] gives the approval.
package notice
