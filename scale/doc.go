// Package scale keeps the members of a NiFi cluster equal to a list of wanted
// instances: it admits and starts nodes, drains and stops them, reaps members
// whose machine has vanished, and restarts nodes one by one.
//
// The embedder writes a [Provider] for its platform, and calls [Scaler.Step]
// from a reconcile loop, or [Scaler.Run] to wait for the end. [Choose] turns a
// number of replicas into a wanted list. Each step reads the live state, so a
// caller may crash at any point, and one node's trouble never holds up another.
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
// they join, even if it is empty. So while no node is connected, only an
// instance that [Instance.HasFlow] is started, and one without is stopped if
// it is seen starting alone. That takes a step before NiFi's flow election ends,
// and a provider that lists the others as ended. The first start of a cluster
// needs [Options.Bootstrap].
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
// A node that is still joining is drained after it has joined. One that NiFi
// does not list, or that has [Failed], is stopped with its data. One that runs
// but does not answer stays blocked, unless [Options.AbandonAfter] is set.
//
// A node that is wanted again mid-drain is reconnected, or restarted if it has
// been deleted or has missed a change of users.
//
// # Ghosts
//
// A ghost is an unwanted member that has been disconnected, and without a
// running instance, for [Options.GhostGrace]. Its membership is deleted, with
// one event. That destroys no volume: started again, the node rejoins with its
// data. A step reaps at most three ghosts, and a provider's list that fails, is
// empty or matches no member removes nothing. Set [Options.Scope] where several
// providers share a cluster.
//
// # Disconnected nodes
//
// A wanted node that has left the cluster is reported. With
// [Options.ReconnectAfter] it is reconnected, or restarted once if it answers
// but cannot rejoin, as when no cluster has answered for 15 minutes. NiFi does
// not record who began a drain, so a new Scaler needs this option to bring back
// a node that an earlier one was draining. List an instance as [Stopping] while
// another program drains it.
//
// # Rolling restarts
//
// Instances that are [Instance.Outdated], or that [Scaler.Restart] names, are
// stopped and started without an offload, one at a time and the coordinator
// last. The next one waits until every wanted node is connected and answers,
// and until no drain is moving. An outdated node that is stuck outside the
// cluster goes first, since the restart may be its cure.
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
