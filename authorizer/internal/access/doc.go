// Package access is the model that the planner, the two stores and package
// authorizer share: tenants and policies, as stored and as planned. It does no I/O.
//
// A store is read through a [View], which gives a [State]: a [Record] of
// tenants and policies, and what else is known, such as the [Flow]. An
// [Inquiry] turns the state into a [Model], in which ids have become pointers.
// The planner edits that model, [Inquiry.Steps] lists the difference as each
// [Step], and the view applies them.
//
// A live cluster is read only as far as needed. A Request method of the inquiry
// queues a [Question] and reports that it is pending; the view answers it, and
// the decision starts again on a new inquiry. So moving such a call into or out
// of a condition changes which requests are sent.
//
// The rules that more than one package needs are here:
//
//	inheritance.go  Which policy lies above which.
//	effective.go    Who has a permission, through groups and inheritance.
//	nodes.go        What a cluster node must be granted.
//	rights.go       Who can administer, and who may act as a proxy.
//	wiped.go        Which files count as wiped.
//	steps.go        The order of writes.
//	nearmiss.go     Which names are almost the same.
//	registry.go     How NiFi Registry differs.
//
// Package authorizer has the glossary.
package access
