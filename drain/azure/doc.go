// Package azure provides Azure's Scheduled Events to package [notice]. It reads the
// metadata service of the VM that it runs on, without an SDK or credentials.
// Notices name their machine by the VM's name, which in a uniform scale set is the
// set's name, an underscore and a number. The events of other VMs are ignored.
//
//	Event      Kind                                     Least notice
//	Preempt    termination                              30 seconds, best effort
//	Terminate  termination                              5 minutes
//	Redeploy   termination: ephemeral disks are lost    10 minutes
//	Reboot     reboot                                   15 minutes
//	Freeze     no notice: the VM pauses for seconds
//	any other  advisory
//
// The deadline is the event's NotBefore, and has passed once the event has started.
// A notice is withdrawn when a good poll no longer shows it. A node that was removed
// for a Redeploy joins again when its VM starts. A Redeploy or Reboot that had started
// before it was first seen is ignored, since the VM may be back from it already.
//
// Terminate is sent only for deletions from a scale set with a terminate notification
// profile. The first request turns Scheduled Events on, which can take two minutes.
// From then on even your own restart of the VM waits for its NotBefore.
//
// # Thirty seconds move very little
//
// An offload of a small backlog takes a few seconds, and one of a flow with remote
// input ports always more than 30. So on a spot VM keep the repositories on a managed
// disk, choose the eviction policy Deallocate, and take the drain for a best effort.
//
// The formats follow Microsoft's documents, and are tested against a stand-in, not
// against Azure itself.
package azure
