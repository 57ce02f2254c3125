// Package nifi is a typed client for the parts of Apache NiFi's REST API that
// run a cluster: nodes, users, groups and policies. It works with NiFi 1.28
// and 2.x, clustered or standalone. [Client.Do] reaches the rest of the API in
// the same way, and streams uploads and downloads.
//
// # Reaching a cluster
//
// Give [NewClient] the URLs of several nodes. A node that has left its cluster
// still answers reads, from its own outdated copy, so a call goes only to a
// node that has shown within the last two seconds that it is connected. That
// check needs read on /flow, or else on /controller. A node that is dead,
// starting or disconnected costs one call at most five seconds, and then
// moves behind the others, as does a URL that does not lead to NiFi or that
// refuses the caller's certificate or token. If no URL is left, the client turns
// to up to three connected members from the last node list that it read.
// [Client.SetURLs] changes the URLs of a client that is in use.
//
// One load balancer works too, if it keeps a connection on one node and drops
// nodes that are not connected. [Client.Backlog] must still reach each node
// directly; see [WithNodeURL].
//
// # Retries
//
// A read, and a write that NiFi is known to have refused, is retried on each
// URL with growing pauses while the cluster reports [ErrUnavailable], for up to
// a minute ([WithRetryTimeout]). When no connected node answers at all, the
// call ends after five rounds. Use a context to bound a call more tightly.
//
// A write that may have been applied, as after a time-out or a 500, is never
// resent blindly. The client reads again, and repeats the write only if it is
// still needed, at most three times. If that settles nothing, the error matches
// [ErrOutcomeUnknown]. Every call is safe to repeat then, except [Client.Do], which
// cannot know what to read, and so reports that error at once.
//
// Changes to members are deltas. [Client.Grant], [Client.Revoke],
// [Client.AddMembers] and [Client.RemoveMembers] read, change and write under
// NiFi's version check, and start again on a conflict, up to 50 times. Nothing
// replaces a whole member list. A node that is disconnected during a write
// misses it, and can rejoin only by a restart.
//
// # Errors
//
// Test errors with [errors.Is] against this package's sentinels. When several
// nodes failed, the error holds each failure and can match several. But while
// one of those may pass, a URL that is wrong shows only in the text. An
// [*APIError] has the request, NiFi's text and, where known, the fix. NiFi
// uses 404 for a node that is not connected too; that is [ErrNotConnected],
// never [ErrNotFound]. What the caller may not read is [ErrHidden] or marked
// Hidden, never reported as absent.
//
// Passwords and tokens reach no error, log or observer. Names are checked
// before they are sent, because NiFi would write a control character into its
// files and corrupt them on every node.
//
// # Names and ids in URLs
//
// A NiFi 2 cluster garbles "+", "&" and decomposed accents as it passes a URL on.
// [Client.FindUser] and [Client.FindGroup] therefore search for a part of the name
// that survives, and find any name. An id with such a character, which only files
// written by hand hold, cannot be addressed there: a write to it is [ErrInvalid].
//
// # Limits
//
// A response may be 256 MiB ([WithResponseLimit]), and a certificate or key
// file 16 MiB.
package nifi
