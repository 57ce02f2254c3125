// Package notice turns a platform's termination notices into drains.
//
// A [Source] yields notices, a [Locator] maps their machines to NiFi's names,
// and a [Handler] does the rest. Package drain/aws has the sources for EC2. Run
// one handler for each queue, or one on each machine for its own metadata.
//
// # The life of a notice
//
// The handler keeps one record for each machine, into which repeats merge: the
// earliest deadline, every hook and the newest receipt. It pins the machine's
// nodes by their ids and disconnects them at once, so that they inherit nothing.
// It offloads one node at a time, earliest deadline first. An urgent node does not
// wait, and a stuck one goes to the back. When every node of the machine
// is finished it releases the hooks, and only then acknowledges the messages.
// Hooks and leases are renewed all the while.
//
// Terminations remove the machine's nodes. Advisories and reboots are only
// reported, unless [Options] says otherwise. A withdrawal reconnects the nodes
// that this handler disconnected, unless they have another notice; a node that
// is removed already needs a restart. Messages about another cluster's machines
// are acknowledged, and their hooks are left alone.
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
// nothing may restart it in the moments before its machine goes. A node that
// first joins after [Options.JoinGrace] is drained on the next new notice, or if
// a notice without a Time or a hook is still being shown.
//
// # Restarts
//
// Nothing is stored. A new handler learns of unfinished work from redelivered
// messages, and of its progress from NiFi, so events may repeat but a drain does
// not. It no longer knows which nodes its predecessor disconnected, so a
// withdrawal leaves those as they are. Finished machines are remembered for an
// hour after their last notice, 10,000 at most.
//
// Names pass from one machine to the next. A notice is not applied to a node
// that started after its deadline, nor to one that started after it was issued
// if its hook is settled. NiFi gives a node's start only with a recent heartbeat,
// so beyond that it is the locator that must tell a machine that has gone from
// its successor.
//
// # Other platforms
//
// A source that reports a present state, as Google's metadata does, returns its
// notice on every poll, without a Time, and a withdrawal when the state ends.
// One approval that releases several machines, as on Azure, is a [Message] with
// a notice for each, whose [Receipt] gives the approval.
package notice
