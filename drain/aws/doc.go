// Package aws provides EC2's termination notices to package [notice]. It does
// not use the AWS SDK: the metadata is plain HTTP, and the calls that need
// credentials are behind the interfaces [Queue] and [Lifecycle], for which
// examples/terminator has an adapter.
//
// [NewMetadata] watches the instance that it runs on, and needs no credentials.
// [NewQueueSource] watches a whole cluster from one place. Both may feed one
// handler. Notices name their machine by its instance id.
//
// # What each signal means
//
//	Signal                                   Kind         Deadline
//	spot or reservation interruption         termination  2 minutes; none left if hibernating
//	termination lifecycle hook               termination  none while the hook is renewed
//	target state Terminated or Warmed:*      termination  none known
//	scheduled stop or retirement             termination  the start of its window
//	instance stopping or shutting-down       termination  passed
//	instance stopped or terminated           gone         passed
//	scheduled reboot or system maintenance   reboot       the start of its window
//	spot rebalance recommendation            advisory     none
//	target state Standby or Detached         advisory     none
//
// A notice is withdrawn when a good poll of the metadata no longer shows it, and
// when its Health event is closed or its instance resolved. Test messages and
// launches ask for nothing. A launch hook is never completed.
//
// # What a set-up cannot see
//
// A group that rebalances its availability zones terminates instances as in any
// scale-in. That sends no spot rebalance recommendation, and leaves no time
// unless the group has a termination hook. [Setup.Gaps] lists such blind spots.
// AWS may also omit an event. NiFi then goes on listing a node whose instance has
// ended, which package scale can remove.
//
// The formats follow AWS's documents, and are tested against
// amazon-ec2-metadata-mock and moto, not against AWS itself.
package aws
