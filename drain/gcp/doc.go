// Package gcp provides Compute Engine's notices to package [notice]. It reads the
// metadata server of the VM that it runs on, without an SDK or credentials.
// Notices name their machine by the VM's name.
//
//	Key                   Value                          Kind         Deadline
//	preempted             TRUE                           termination  30 seconds
//	maintenance-event     TERMINATE_ON_HOST_MAINTENANCE  termination  none known
//	maintenance-event     MIGRATE_ON_HOST_MAINTENANCE    no notice: the VM lives on
//	upcoming-maintenance  a window, if the VM is set to  advisory     the start of
//	                      terminate on host maintenance               the window
//
// A notice is withdrawn when a good poll no longer shows it. Host maintenance comes
// up to an hour after its key changes, but the key does not say when that was, so
// the drain starts at once. Sole-tenant VMs get no such signal.
//
// # Thirty seconds move very little
//
// A preemption is the start of the VM's shutdown, which lasts 30 seconds at most and
// stops NiFi too, unless you order the services otherwise. An offload of a small
// backlog takes a few seconds, and one of a flow with remote input ports always more
// than 30. So keep the repositories on a persistent disk that outlives the VM, and
// take the drain for a best effort. A preemption notice duration of 120 seconds
// helps, although the deadline is still reported as 30.
//
// Under GKE's Workload Identity, a pod sees these keys only with hostNetwork.
//
// The formats follow Google's documents, and are tested against a stand-in, not
// against Compute Engine itself.
package gcp
