// Package planner decides what must change in a store. It does no I/O: it edits
// the model of an [access.Inquiry], whose steps a store then applies. [Plan]
// does that for a spec, and [Restoration] for a snapshot.
//
// A tenant is a user or a group. The seed is what NiFi writes into empty files.
// A dangling id is one that a group or policy lists and no tenant has. Work is
// deferred if it cannot be decided yet, and blocked if it needs a person.
//
// # The stages of Plan
//
//	Stage     Files           What it does
//	Start     start.go        Defers all work if NiFi must fill a file first.
//	Look up   lookup.go       Asks a live cluster for the spec's tenants.
//	Tenants   tenants.go,     Renames and creates users and groups, and chooses
//	          id_assigner.go  their ids in files.
//	Seed      seed.go         Adds NiFi's seed to a file without entries.
//	Owned     owns.go         Deletes the owned tenants that are not declared.
//	Renames   renames.go      Moves the grants of a renamed external group.
//	Removals  removals.go     Deletes tenants, or ends an external one's access.
//	Members   members.go      Plans who joins and who leaves each group.
//	Policies  wanted.go       Sorts grants and revocations by policy.
//	          policies.go     Plans each policy's members.
//	          inherit.go      Gives a new policy the members that it inherited
//	                          until now, unless it is exclusive or additive.
//	          bindings.go     Passes a binding's members down to followers, and
//	          owns.go         makes the policies under an owned path exact.
//	          prune.go        Removes whom exclusive or exactGrants rules out.
//	          warnings.go     Warns of consequences that may surprise.
//	Cap       removal_cap.go  Refuses a plan that removes too much of what is owned.
//	Guard     guard.go        Refuses a plan that would lock someone out.
//
// # Plan, read what is missing, plan again
//
// Files are read whole, so one attempt is enough. Of a live cluster nothing is
// known at first, and package authorizer runs this loop:
//
//	After an attempt                        The caller
//	A question is open                      Drops the attempt, has the store read
//	                                        the answers, and plans again.
//	None is, and there is an error          Returns it. Nothing is written.
//	None is                                 Has the store apply the steps.
//	A write found the cluster changed       Reads afresh, and plans again.
//	Steps were applied, and PlanAgain is    Reads afresh, and plans again: deferred
//	set                                     work may now be decided.
//
// A stage with an open question goes on to its end where it can, so that its
// questions are read side by side.
package planner
